//! What a checkpoint stores about its run, besides the cells and the target generation.
//!
//! These types are serialised as JSON and read by later releases. Their fields must therefore keep
//! their names and meanings, and a new field needs a default.

use super::origin::Origin;
use crate::args::values::Column;
use crate::journal::JournalRecord;
use crate::statistics::Schedule;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use swarlife_pictures::trend::Point;

/// The options and partial results of a run, which `resume` needs in order to finish it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRecord {
    pub checkpoint_every: Option<Duration>,
    /// The name of the format of the run's input, or `None` for a soup.
    pub input_format: Option<String>,
    /// The file that the final board goes to, if that is an ordinary file.
    pub output: Option<PlannedFile>,
    /// The name of the format of the final board, or `None` if no board is written.
    pub output_format: Option<String>,
    /// Whether the final board goes to standard output.
    pub prints_board: bool,
    /// The state of the search for a cycle, if the run has `--until-cycle`.
    pub cycle: Option<CycleRecord>,
    /// The generations at which statistics are sampled, if the run collects any.
    pub samples: Option<Schedule>,
    /// How much of the `--stats` file had been written when the checkpoint was saved.
    pub stats: Option<JournalRecord>,
    /// The file that `--plot` named.
    pub plot: Option<PlannedFile>,
    /// The points of the population plot so far.
    pub trend: Vec<Point>,
    /// The columns of the `--stats` file that follow the generation and the population.
    pub columns: Vec<Column>,
    /// How much of the `--frames` file had been written when the checkpoint was saved.
    pub frames: Option<JournalRecord>,
    /// The rectangle of `--crop`, as its left, top, width and height.
    pub crop: Option<(i64, i64, u64, u64)>,
}

/// The state of a search for a cycle, which compares hashes of the board at chosen generations.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CycleRecord {
    /// The generation at which the search began.
    pub first: u64,
    /// The hashes of the board at the generations that have been sampled so far, in order.
    pub digests: Vec<u64>,
    /// The period of the cycle, or `None` until one is found.
    pub period: Option<u64>,
    /// The lower and upper bounds on the number of generations from `first` to the start of the
    /// cycle. `None` until a period is found.
    #[serde(default)]
    pub transients: Option<(u64, u64)>,
    /// The starting board, which is kept for a replay until the two bounds in `transients` meet.
    #[serde(default)]
    pub origin: Option<Origin>,
}

impl CycleRecord {
    /// Returns the first generation that lies on the cycle, if it is known exactly.
    pub fn transient(&self) -> Option<u64> {
        self.transients
            .filter(|(least, most)| least == most)
            .map(|(_, most)| self.first.saturating_add(most))
    }
}

/// A file that the run will write when it ends.
#[derive(Clone, Serialize, Deserialize)]
pub struct PlannedFile {
    /// The file's path, in the form that [`crate::paths::stored_path`] returns.
    pub path: String,
    /// The length and modification time of the file that the user agreed to replace, or `None` if
    /// there was no file at the path.
    pub replaces: Option<(u64, Duration)>,
}
