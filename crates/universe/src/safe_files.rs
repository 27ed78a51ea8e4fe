//! Replaces files whole or not at all, by writing under a temporary name and then renaming.
//!
//! Call [`replaceable_file`] first, to find a bad path before any work is done, and then
//! [`replace`] to write.

use crate::file_claims::{Claim, MARKER_SUFFIX};
use crate::printing::name_of;
use flate2::Compression;
use flate2::write::GzEncoder;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const TEMPORARY_LETTERS: usize = 6;
const TEMPORARY_SUFFIX: &str = ".partial";

/// Checks that `path` can be written, and returns the regular file that it leads to, which may not
/// exist yet. Returns `None` for a pipe or a device, which renaming cannot replace.
pub fn replaceable_file(path: &Path) -> io::Result<Option<PathBuf>> {
    let target = match fs::metadata(path) {
        Ok(found) if found.is_dir() => return Err(io::Error::other("it is a directory")),
        Ok(found) if !found.is_file() || is_descriptor(path) => return Ok(None),
        // Renaming would replace a read-only file without any error.
        Ok(_) => File::options().write(true).open(path).and_then(|_| path.canonicalize())?,
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        Err(_)
            if path.as_os_str().is_empty()
                || path.to_string_lossy().ends_with(std::path::is_separator) =>
        {
            return Err(io::Error::other("it is not a file's name"));
        }
        Err(_) => end_of_links(path),
    };
    if !directory_of(&target).is_dir() {
        let message = format!("there is no directory {}", name_of(directory_of(&target)));
        return Err(io::Error::new(io::ErrorKind::NotFound, message));
    }
    if Claim::exists(&target) {
        return Err(in_use());
    }
    remove_leftovers(&target);
    temporary_beside(&target).map_err(|error| io::Error::from(error.kind()))?;
    Ok(Some(target))
}

/// Returns the error for a file that another process has marked as in use.
pub fn in_use() -> io::Error {
    io::Error::new(io::ErrorKind::ResourceBusy, "it is the checkpoint of a run that is still going")
}

/// Follows symbolic links as far as they go, even if nothing is at their end.
pub fn end_of_links(path: &Path) -> PathBuf {
    /// The most links that are followed. Systems give up sooner, so only a loop reaches this.
    const MOST_LINKS: usize = 256;
    let next = |path: &PathBuf| Some(directory_of(path).join(fs::read_link(path).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default()
}

/// Replaces the file at `path` with what `fill` writes. `fill` gets a temporary file and its path,
/// and that file is then renamed to `path`.
///
/// If `is_durable` is true, the new file survives a power cut once this function has returned.
pub fn replace(
    path: &Path,
    is_durable: bool,
    fill: impl FnOnce(&File, &Path) -> io::Result<()>,
) -> io::Result<()> {
    let temporary = temporary_beside(path)?;
    // The claim keeps another run from deleting the temporary file as a leftover.
    let _claim = Claim::take(temporary.path());
    fill(temporary.as_file(), temporary.path())?;
    let old = fs::metadata(path).ok();
    if let Some(old) = &old {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    if old.is_some() || is_durable {
        // Without this, a power cut could leave neither the old content nor the new.
        temporary.as_file().sync_all()?;
    }
    temporary.persist(path)?;
    if is_durable {
        // Some file systems cannot sync a folder. The file is whole under either name.
        File::open(directory_of(path)).and_then(|folder| folder.sync_all()).ok();
    }
    Ok(())
}

/// Returns whether the name of `path` ends in `.gz`.
pub fn is_gzipped(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Calls `fill` to write to `out`, through a gzip encoder if `path` ends in `.gz`, and flushes.
pub fn gzipped_if_named_so(
    path: &Path,
    out: &mut dyn Write,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    if !is_gzipped(path) {
        return fill(out).and_then(|()| out.flush());
    }
    let mut zipped = GzEncoder::new(out, Compression::new(3));
    fill(&mut zipped).and_then(|()| zipped.finish()?.flush())
}

/// Returns whether `path` names one of this process's open files, as `/dev/stdout` does. That may
/// be a regular file, but the shell has it open, so it must be written in place.
pub fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
        .iter()
        .any(|name| path.starts_with(name))
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn temporary_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!(".{}.", name.chars().take(56).collect::<String>())
}

/// Creates a temporary file in the directory of `path`. The file gets the permissions of any new
/// file, not the private ones that temporary files usually have.
fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(&temporary_prefix(path))
        .rand_bytes(TEMPORARY_LETTERS)
        .suffix(TEMPORARY_SUFFIX)
        .make_in(directory_of(path), |path| File::create_new(path))
}

/// Removes the temporary files of any run that was killed while it wrote `path`.
fn remove_leftovers(path: &Path) {
    let prefix = temporary_prefix(path);
    // If the prefix holds only part of the name, the leftovers might belong to another file.
    if path.file_name().is_none_or(|name| name.len() + 2 != prefix.len()) {
        return;
    }
    for entry in directory_of(path).read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_str().map(|name| name.strip_suffix(MARKER_SUFFIX).unwrap_or(name));
        let letters =
            name.and_then(|name| name.strip_prefix(&prefix)?.strip_suffix(TEMPORARY_SUFFIX));
        let temporary = path.with_file_name(name.unwrap_or_default());
        if letters.map(str::len) == Some(TEMPORARY_LETTERS)
            && let Some(_claim) = Claim::take(&temporary)
        {
            fs::remove_file(temporary).ok();
        }
    }
}
