//! Locks on the files that a run changes in place, so that no two runs write the same file.
//!
//! A file is locked before it is read or truncated, and stays locked until it is closed. On a file
//! system that has no locks, work goes on without the protection.

use anyhow::{Context, Result, anyhow, ensure};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;
use swarlife_universe::file_claims::{is_at, is_locked};
use swarlife_universe::printing::name_of;

/// An ordinary file that is open for reading and writing, and that no other run can lock.
pub struct LockedFile {
    /// The cleanup comes before `file`, so that the file is removed while it is still locked.
    created: RemoveOnDrop,
    file: File,
    path: PathBuf,
}

/// The path of a file to remove when this value is dropped, if there is one.
struct RemoveOnDrop(Option<PathBuf>);

impl Drop for RemoveOnDrop {
    fn drop(&mut self) {
        if let Some(path) = &self.0 {
            fs::remove_file(path).ok();
        }
    }
}

impl LockedFile {
    /// Opens and locks the file at `path` without changing it. Fails if another run has locked it.
    ///
    /// A missing file is created, and is removed again unless `keep` is called.
    pub fn open(path: &Path) -> Result<Self> {
        // A run that only checks whether the file is in use holds its lock for a moment.
        const TRIES: u32 = 20;
        const PAUSE: Duration = Duration::from_millis(5);
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        for _ in 0..TRIES {
            let is_new = path.symlink_metadata().is_err();
            let file =
                options.open(path).with_context(|| format!("cannot write {}", name_of(path)))?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
                // The last holder renamed or removed the file after it was opened here.
                Ok(()) if !is_at(&file, path) => {}
                Ok(()) | Err(TryLockError::Error(_)) => {
                    let created = RemoveOnDrop(is_new.then(|| path.to_owned()));
                    return Ok(Self { created, file, path: path.to_owned() });
                }
            }
        }
        Err(in_use(path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Returns the open file. On Windows, a locked file cannot be read through any other handle.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Returns the length of the file in bytes, or 0 if it cannot be found out.
    pub fn length(&self) -> u64 {
        self.file.metadata().map_or(0, |found| found.len())
    }

    /// Returns the path and the open file, which stays locked and is no longer removed on drop.
    pub(crate) fn keep(mut self) -> (PathBuf, File) {
        self.created.0 = None;
        (self.path, self.file)
    }
}

fn in_use(path: &Path) -> anyhow::Error {
    anyhow!("{} is being written by a run that is still going", name_of(path))
}

/// Fails if another run has locked the file at `path`.
pub(crate) fn check_unused(path: &Path) -> Result<()> {
    ensure!(!is_locked(path), in_use(path));
    Ok(())
}
