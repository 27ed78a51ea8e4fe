//! What the leader can ask of all ranks.

use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::num::NonZeroU64;
use swarlife_runner::Origin;

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Make or read a band, as the command line says.
    Load,
    /// One exchange, and at most as many generations as that lasts. The answer is the populations
    /// at `first_sample`, counted from now, and then at intervals of `every`.
    Round {
        generations: u64,
        first_sample: Option<u64>,
        every: NonZeroU64,
    },
    Population,
    DigestTerms,
    /// The answer is the smallest divisor of this that is a period, if there is one.
    FindPeriod(u64),
    /// One generation. The answer is its births and its deaths.
    CountChanges,
    /// Set the band aside, and go on with these cells until [`Order::Restore`].
    Restart(Origin),
    Restore,
    /// Write a band into a file that the leader has made, with the metadata that has changed.
    Write {
        path: OsString,
        is_snapshot: bool,
        generation: u64,
        target: Option<u64>,
        run: Option<String>,
    },
    /// Bring the rows from the GPUs to their hosts, which [`Order::SendRows`] needs first.
    Fetch,
    /// Whoever has this row sends it, and some that follow, to the leader.
    SendRows(usize),
    Finish,
}
