//! The orders that the leader broadcasts to all ranks.

use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::num::NonZeroU64;
use swarlife_runner::Origin;

/// A step that every MPI process carries out on its rows of the board. Any answer is summed over
/// the processes.
#[derive(Serialize, Deserialize)]
pub enum Order {
    /// Make or read this process's rows of the board, as the command line says.
    Load,
    /// Exchange edge rows with the neighbouring processes, and advance by `generations`, which is
    /// at most the number of rows that each sends. The answer is the populations at `first_sample`,
    /// counted from now, and then at intervals of `every`.
    Round {
        generations: u64,
        first_sample: Option<u64>,
        every: NonZeroU64,
    },
    Population,
    /// Count the cells in each of the rule's states, from state 1 on.
    CellsByState,
    DigestTerms,
    /// Find the smallest divisor of this number that is a period. The answer is empty if there is
    /// none.
    FindPeriod(u64),
    /// Advance by one generation. The answer is its births and its deaths.
    CountChanges,
    /// Set this process's rows aside, and go on with these cells until [`Order::Restore`].
    Restart(Origin),
    Restore,
    /// Write this process's rows into a file that process 0 has made, with the metadata that has
    /// changed.
    Write {
        path: OsString,
        is_snapshot: bool,
        generation: u64,
        target: Option<u64>,
        run: Option<String>,
    },
    /// Bring the rows from the GPUs to their hosts, which [`Order::SendRows`] needs first.
    Fetch,
    /// Send this row, and some that follow, from the MPI process that holds them to process 0.
    SendRows(usize),
    Finish,
}
