//! What a checkpoint remembers about its run, beside the cells and the target.
//!
//! It is stored, so its fields keep their names and meanings, and a new one needs a default.

use super::origin::Origin;
use crate::report::statistics::Column;
use serde::{Deserialize, Serialize};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};
use swarlife_pictures::trend::Point;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub checkpoint_every: Option<Duration>,
    /// The format of the run's input, or none for a soup.
    pub input_format: Option<String>,
    pub output: Option<Promised>,
    pub output_format: Option<String>,
    pub prints_board: bool,
    pub cycle: Option<CycleRecord>,
    pub samples: Option<Schedule>,
    pub stats: Option<JournalRecord>,
    pub plot: Option<Promised>,
    pub trend: Vec<Point>,
    /// Those of the statistics, after the first two.
    pub columns: Vec<Column>,
    pub frames: Option<JournalRecord>,
    /// Its left, top, width and height.
    pub crop: Option<(i64, i64, u64, u64)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CycleRecord {
    /// The generation at which the search began.
    pub first: u64,
    pub digests: Vec<u64>,
    pub period: Option<u64>,
    /// The least and the most that the transient can be, counted from `first`, once there is a period.
    #[serde(default)]
    pub transients: Option<(u64, u64)>,
    /// Kept until those two are the same.
    #[serde(default)]
    pub origin: Option<Origin>,
}

impl CycleRecord {
    /// The first generation that lies on the cycle, if it is known.
    pub fn transient(&self) -> Option<u64> {
        self.transients
            .filter(|(least, most)| least == most)
            .map(|(_, most)| self.first.saturating_add(most))
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Schedule {
    pub every: NonZeroU64,
    /// The generation of the next regular row. None if it would be past 2^64 - 1.
    pub next: Option<u64>,
    /// That of the last row so far.
    pub last: Option<u64>,
}

/// How much of a growing file goes with the checkpoint.
#[derive(Serialize, Deserialize)]
pub struct JournalRecord {
    pub path: String,
    pub bytes: u64,
    pub hash: u64,
}

/// A file that the run is to write at its end.
#[derive(Clone, Serialize, Deserialize)]
pub struct Promised {
    pub path: String,
    /// The length and time of the file that the user agreed to replace, if there was one.
    pub replaces: Option<(u64, Duration)>,
}

pub fn stamp(path: &Path) -> Option<(u64, Duration)> {
    let found = path.metadata().ok()?;
    Some((found.len(), found.modified().ok()?.duration_since(UNIX_EPOCH).ok()?))
}

fn folder_of(checkpoint: &Path) -> &Path {
    checkpoint.parent().unwrap_or(Path::new(""))
}

/// `path` as it is stored: relative if it is under the checkpoint's folder, so that they can move together.
pub fn stored_path(path: &Path, checkpoint: &Path) -> Option<String> {
    let [path, checkpoint] = [path, checkpoint].map(std::path::absolute);
    let (path, checkpoint) = (path.ok()?, checkpoint.ok()?);
    path.strip_prefix(folder_of(&checkpoint)).unwrap_or(&path).to_str().map(str::to_owned)
}

pub fn restored_path(stored: &str, checkpoint: &Path) -> PathBuf {
    folder_of(checkpoint).join(stored)
}
