//! Files that are replaced whole or not at all.

use crate::messages::name_of;
use crate::signals;
use anyhow::{Context, Result, bail};
use flate2::Compression;
use flate2::write::GzEncoder;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Somewhere that was found to be writable.
pub struct Destination {
    kind: Kind,
    /// As the user gave it.
    pub name: String,
    is_gzipped: bool,
}

enum Kind {
    StandardOutput,
    /// An ordinary file, which may not exist yet. Links to it have been followed.
    File(PathBuf),
    /// A pipe or a device, which cannot be replaced by renaming.
    Stream(PathBuf),
}

impl Destination {
    /// Checks now, before any long computation, that `path` can be written. `-` is standard output.
    pub fn check(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self {
                kind: Kind::StandardOutput,
                name: "standard output".to_owned(),
                is_gzipped: false,
            });
        }
        let name = name_of(path);
        let kind = kind_of(path).with_context(|| format!("cannot write {name}"))?;
        Ok(Self {
            kind,
            name,
            is_gzipped: path
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("gz")),
        })
    }

    pub fn is_standard_output(&self) -> bool {
        matches!(self.kind, Kind::StandardOutput)
    }

    /// Lets `fill` write the content. If anything fails, a file that was there stays as it was.
    pub fn write(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let fill = |out: &mut dyn Write| {
            if !self.is_gzipped {
                return fill(out).and_then(|()| out.flush());
            }
            let mut zipped = GzEncoder::new(out, Compression::new(3));
            fill(&mut zipped).and_then(|()| zipped.finish()?.flush())
        };
        match &self.kind {
            Kind::StandardOutput => fill(&mut io::stdout().lock()),
            Kind::Stream(path) => {
                File::options().append(true).open(path).and_then(|mut stream| fill(&mut stream))
            }
            Kind::File(path) => replace(path, fill),
        }
        .with_context(|| format!("cannot write {}", self.name))
    }
}

fn kind_of(path: &Path) -> Result<Kind> {
    let target = match fs::metadata(path) {
        Ok(found) if found.is_dir() => bail!("it is a directory"),
        // A shell may have pointed /dev/stdout at an ordinary file, which it still has open.
        Ok(found)
            if !found.is_file()
                || path.starts_with("/dev/stdout")
                || path.starts_with("/dev/fd") =>
        {
            return Ok(Kind::Stream(path.to_owned()));
        }
        // Renaming would replace a read-only file without a word.
        Ok(_) => File::options().write(true).open(path).and_then(|_| path.canonicalize())?,
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error.into()),
        Err(_)
            if path.as_os_str().is_empty()
                || path.to_string_lossy().ends_with(std::path::is_separator) =>
        {
            bail!("it is not a file's name")
        }
        Err(_) => fs::read_link(path).map_or(path.to_owned(), |link| directory_of(path).join(link)),
    };
    if !directory_of(&target).is_dir() {
        bail!("there is no directory {}", name_of(directory_of(&target)));
    }
    temporary_beside(&target).map_err(|error| io::Error::from(error.kind()))?;
    Ok(Kind::File(target))
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// It gets the permissions of any new file, not the private ones of a temporary file.
fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(".swarlife-")
        .suffix(".tmp")
        .make_in(directory_of(path), |path| File::create_new(path))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    // A signal now unwinds instead, which removes the temporary file.
    let _deferred = signals::Deferred::new();
    let temporary = temporary_beside(path)?;
    fill(&mut UntilSignal(temporary.as_file()))?;
    if let Ok(old) = fs::metadata(path) {
        temporary.as_file().set_permissions(old.permissions())?;
        // Or a power cut could leave neither the old content nor the new.
        temporary.as_file().sync_all()?;
    }
    temporary.persist(path)?;
    Ok(())
}

struct UntilSignal<'a>(&'a File);

impl Write for UntilSignal<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if signals::received().is_some() {
            Err(io::Error::other("interrupted"))
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
