//! Where a program writes: a file, a pipe or standard output. A signal stops the writing.

use crate::args::UsageError;
use crate::checkpoint::record::stamp;
use crate::signals;
use crate::stream::Stream;
use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use swarlife_universe::shared::files;
use swarlife_universe::shared::words::name_of;

/// Somewhere that was found to be writable.
#[derive(Clone)]
pub struct Destination {
    kind: Kind,
    /// As the user gave it.
    path: PathBuf,
    /// For messages.
    pub name: String,
    /// The length and time of what was there when it was checked.
    pub(crate) stamp: Option<(u64, Duration)>,
    /// A checkpoint is written to its end in spite of a signal, and made to survive a power cut.
    is_checkpoint: bool,
}

#[derive(Clone)]
enum Kind {
    StandardOutput,
    /// An ordinary file, which may not exist yet. Links to it have been followed.
    File(PathBuf),
    /// A pipe or a device, which cannot be replaced by renaming.
    Stream,
}

impl Destination {
    /// Checks now, before any long computation, that `path` can be written. `-` is standard output.
    pub fn check(path: &Path) -> Result<Self> {
        let (kind, name) = if path == Path::new("-") {
            (Kind::StandardOutput, "standard output".to_owned())
        } else {
            let name = name_of(path);
            let file =
                files::replaceable_file(path).with_context(|| format!("cannot write {name}"))?;
            (file.map_or(Kind::Stream, Kind::File), name)
        };
        Ok(Self { kind, path: path.to_owned(), name, stamp: stamp(path), is_checkpoint: false })
    }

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
        matches!(self.kind, Kind::StandardOutput)
    }

    pub fn is_gzipped(&self) -> bool {
        files::is_gzipped(&self.path)
    }

    /// The ordinary file that it is, if it is one.
    pub fn replaced_file(&self) -> Option<&Path> {
        match &self.kind {
            Kind::File(path) => Some(path),
            _ => None,
        }
    }

    /// Lets `fill` write the content. If anything fails, a file that was there stays as it was.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let fill = |out: &mut dyn Write| files::gzipped_if_named_so(&self.path, out, fill);
        match &self.kind {
            Kind::StandardOutput if !signals::are_deferred() => fill(&mut io::stdout().lock()),
            Kind::StandardOutput => {
                Stream::new(|| Ok(io::stdout())).and_then(|out| fill(&mut UntilSignal(out)))
            }
            Kind::Stream => open_stream(&self.path).and_then(|mut out| fill(&mut out)),
            Kind::File(_) if self.is_checkpoint => {
                return self.replace(|mut file, _| fill(&mut file));
            }
            Kind::File(_) => return self.replace(|file, _| fill(&mut UntilSignal(file))),
        }
        .with_context(|| format!("cannot write {}", self.name))
    }

    /// Lets `fill` write a temporary file, which it gets with its path, and then renames that.
    pub fn replace(&self, fill: impl FnOnce(&File, &Path) -> io::Result<()>) -> Result<()> {
        // A signal now unwinds instead, which removes the temporary file.
        let _deferred = signals::defer();
        let replace = |path| files::replace(path, self.is_checkpoint, fill);
        (self.replaced_file().map_or(Err(io::Error::other("it is no ordinary file")), replace))
            .with_context(|| format!("cannot write {}", self.name))
    }
}

/// A pipe, a device, or a file that the shell has opened.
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

/// Tries `named("")`, `named("+")`, `named("++")` and so on, and gives the first that does not exist.
pub(crate) fn first_free(named: impl Fn(&str) -> PathBuf) -> Result<PathBuf> {
    let mut paths = (0..100).map(|copy| named(&"+".repeat(copy)));
    paths.find(|path| path.symlink_metadata().is_err()).context("no name is free")
}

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
