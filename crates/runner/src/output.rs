//! Writing a result to a file, a pipe or standard output, in a way that a signal can interrupt.

use crate::args::UsageError;
use crate::locked_file::check_unused;
use crate::paths::stamp;
use crate::signals;
use crate::stream::Stream;
use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use swarlife_universe::printing::name_of;
use swarlife_universe::safe_files;

/// A place to write to that has been checked in advance: a file, a stream or standard output.
#[derive(Clone)]
pub struct Destination {
    kind: DestinationKind,
    /// The path as the user gave it.
    path: PathBuf,
    /// The name to show in messages.
    pub name: String,
    /// The length and modification time of the file that was at the path when it was checked, if
    /// any.
    pub(crate) stamp: Option<(u64, Duration)>,
    /// Whether this is a checkpoint, which is written to its end in spite of a signal, and synced
    /// to the disk so that it survives a power cut.
    is_checkpoint: bool,
}

#[derive(Clone)]
enum DestinationKind {
    StandardOutput,
    /// An ordinary file, which may not exist yet. Links to it have been followed.
    File(PathBuf),
    /// A pipe or a device, which cannot be replaced by renaming.
    Stream,
}

impl Destination {
    /// Checks that `path` can be written, so that a mistake shows before any long computation. `-`
    /// means standard output. A file that another run is writing is refused.
    pub fn check(path: &Path) -> Result<Self> {
        let (kind, name) = if path == Path::new("-") {
            (DestinationKind::StandardOutput, "standard output".to_owned())
        } else {
            let name = name_of(path);
            let file = safe_files::replaceable_file(path)
                .with_context(|| format!("cannot write {name}"))?;
            file.as_deref().map_or(Ok(()), |_| check_unused(path))?;
            (file.map_or(DestinationKind::Stream, DestinationKind::File), name)
        };
        Ok(Self { kind, path: path.to_owned(), name, stamp: stamp(path), is_checkpoint: false })
    }

    /// Checks `path` as the destination of checkpoints. A pipe is refused, since it cannot be read
    /// back.
    pub(crate) fn for_checkpoint(path: &Path) -> Result<Self> {
        let checkpoint = Self { is_checkpoint: true, ..Self::check(path)? };
        ensure!(
            !is_pipe(path),
            UsageError::new(format!(
                "{} is a pipe, and a checkpoint must be a file that can be read again",
                checkpoint.name
            ))
        );
        Ok(checkpoint)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_standard_output(&self) -> bool {
        matches!(self.kind, DestinationKind::StandardOutput)
    }

    pub fn is_gzipped(&self) -> bool {
        safe_files::is_gzipped(&self.path)
    }

    /// Returns the ordinary file that writing will create or replace, with links followed. Returns
    /// `None` for standard output, a pipe or a device.
    pub fn replaced_file(&self) -> Option<&Path> {
        match &self.kind {
            DestinationKind::File(path) => Some(path),
            _ => None,
        }
    }

    /// Calls `fill` to write the content, which is gzipped if the name ends in `.gz`. If anything
    /// fails, an existing file stays as it was.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let fill = |out: &mut dyn Write| safe_files::gzipped_if_named_so(&self.path, out, fill);
        match &self.kind {
            DestinationKind::StandardOutput if !signals::are_deferred() => {
                fill(&mut io::stdout().lock())
            }
            DestinationKind::StandardOutput => {
                Stream::new(|| Ok(io::stdout())).and_then(|out| fill(&mut UntilSignal(out)))
            }
            DestinationKind::Stream => open_stream(&self.path).and_then(|mut out| fill(&mut out)),
            DestinationKind::File(_) if self.is_checkpoint => {
                return self.replace(|mut file, _| fill(&mut file));
            }
            DestinationKind::File(_) => {
                return self.replace(|file, _| fill(&mut UntilSignal(file)));
            }
        }
        .with_context(|| format!("cannot write {}", self.name))
    }

    /// Replaces the file atomically: calls `fill` with a temporary file and its path, and then
    /// renames that file into place. Fails if the destination is not an ordinary file.
    pub fn replace(&self, fill: impl FnOnce(&File, &Path) -> io::Result<()>) -> Result<()> {
        // With signals deferred, an interruption returns an error instead of ending the process, so
        // the temporary file is removed.
        let _deferred = signals::defer();
        let replace = |path| safe_files::replace(path, self.is_checkpoint, fill);
        (self.replaced_file().map_or(Err(io::Error::other("it is no ordinary file")), replace))
            .with_context(|| format!("cannot write {}", self.name))
    }
}

/// Opens a pipe, a device, or a file that the shell already has open, for appending.
pub(crate) fn open_stream(path: &Path) -> io::Result<Stream> {
    let path = path.to_owned();
    Stream::new(|| File::options().append(true).open(path))
}

#[cfg(unix)]
fn is_pipe(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path.metadata().is_ok_and(|found| found.file_type().is_fifo() || found.file_type().is_socket())
}

#[cfg(not(unix))]
fn is_pipe(path: &Path) -> bool {
    path.starts_with(r"\\.\pipe")
}

/// A writer that fails once a signal has been received.
struct UntilSignal<W>(W);

impl<W: Write> Write for UntilSignal<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        signals::check().map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
