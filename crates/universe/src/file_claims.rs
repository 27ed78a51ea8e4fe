//! Tells other processes that a file is in use, with a lock on a small file beside it.
//!
//! The file itself cannot carry the lock. A checkpoint is replaced again and again, and on Windows
//! and SMB a lock would also block the other processes that are meant to write to a file.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

pub(crate) const MARKER_SUFFIX: &str = ".lock";
/// The longest file name, in bytes, that is used whole in the name of its lock file. With its dot
/// and suffix, that name must not exceed 255 bytes.
const LONGEST_NAME: usize = 245;

/// An exclusive claim on a file, which other processes can see. The claim lasts until it is
/// dropped, or the process ends in any way.
pub struct Claim {
    /// The path of the lock file, and the open file. The field is `None` where files cannot be
    /// locked, and work then goes on without the protection.
    marker: Option<(PathBuf, File)>,
}

impl Claim {
    /// Marks `path` as in use by this process, with a lock file beside it. Returns `None` if a
    /// running process has already claimed it.
    pub fn take(path: &Path) -> Option<Self> {
        let marker = marker_of(path);
        for _ in 0..10 {
            let Ok(file) = File::options().write(true).create(true).truncate(false).open(&marker)
            else {
                break;
            };
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return None,
                // The last holder removed the marker after it was opened here, so try again.
                Ok(()) if !is_at(&file, &marker) => {}
                Ok(()) | Err(TryLockError::Error(_)) => {
                    return Some(Self { marker: Some((marker, file)) });
                }
            }
        }
        (!Self::exists(path)).then_some(Self { marker: None })
    }

    /// Returns whether a running process has marked `path` as in use. Nothing is written.
    pub fn exists(path: &Path) -> bool {
        is_locked(&marker_of(path))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some((marker, _)) = &self.marker {
            fs::remove_file(marker).ok();
        }
    }
}

/// Returns whether `path` is a regular file that a running process has locked.
pub fn is_locked(path: &Path) -> bool {
    let is_locked = |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
    path.is_file() && File::open(path).is_ok_and(is_locked)
}

/// Returns whether `path` still leads to the open `file`.
pub fn is_at(file: &File, path: &Path) -> bool {
    file.metadata().is_ok_and(|own| path.metadata().is_ok_and(|found| is_same_file(&own, &found)))
}

/// Returns whether two sets of metadata describe the same file.
#[cfg(unix)]
pub fn is_same_file(one: &fs::Metadata, other: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    (one.dev(), one.ino()) == (other.dev(), other.ino())
}

#[cfg(not(unix))]
pub fn is_same_file(one: &fs::Metadata, other: &fs::Metadata) -> bool {
    one.created().ok() == other.created().ok()
}

/// Returns the path of the hidden lock file that marks `path` as in use.
fn marker_of(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default();
    let mut marker =
        OsString::from(if name.as_encoded_bytes().starts_with(b".") { "" } else { "." });
    if name.len() <= LONGEST_NAME {
        marker.push(name);
    } else {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        marker.push(format!("{:016x}", hasher.finish()));
    }
    marker.push(MARKER_SUFFIX);
    path.with_file_name(marker)
}
