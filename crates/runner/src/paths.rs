//! Helpers for the paths of a run's files: storing them in a checkpoint, noticing that a file has
//! changed, and finding an unused name.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

/// Returns the length of the file at `path` and its modification time since the Unix epoch, which
/// together show whether it has changed. Returns `None` if they cannot be read.
pub fn stamp(path: &Path) -> Option<(u64, Duration)> {
    let found = path.metadata().ok()?;
    Some((found.len(), found.modified().ok()?.duration_since(UNIX_EPOCH).ok()?))
}

fn folder_of(checkpoint: &Path) -> &Path {
    checkpoint.parent().unwrap_or(Path::new(""))
}

/// Returns `path` in the form that the checkpoint at `checkpoint` stores. It is relative if it is
/// under the checkpoint's folder, so that the files can be moved together, and otherwise absolute.
/// Returns `None` if it cannot be made absolute or is not UTF-8.
pub fn stored_path(path: &Path, checkpoint: &Path) -> Option<String> {
    let [path, checkpoint] = [path, checkpoint].map(std::path::absolute);
    let (path, checkpoint) = (path.ok()?, checkpoint.ok()?);
    path.strip_prefix(folder_of(&checkpoint)).unwrap_or(&path).to_str().map(str::to_owned)
}

/// Turns a path from [`stored_path`] back into a usable one, given where the checkpoint is now.
pub fn restored_path(stored: &str, checkpoint: &Path) -> PathBuf {
    folder_of(checkpoint).join(stored)
}

/// Tries `named("")`, `named("+")`, `named("++")` and so on, and returns the first path that does
/// not exist. Fails after 100 tries.
pub fn first_free(named: impl Fn(&str) -> PathBuf) -> Result<PathBuf> {
    let mut paths = (0..100).map(|copy| named(&"+".repeat(copy)));
    paths.find(|path| path.symlink_metadata().is_err()).context("no name is free")
}
