//! Files that are replaced whole or not at all.

use crate::messages::name_of;
use crate::record::stamp;
use crate::signals;
use anyhow::{Context, Result, bail};
use flate2::Compression;
use flate2::write::GzEncoder;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::NamedTempFile;

const TEMPORARY_LETTERS: usize = 6;
const TEMPORARY_SUFFIX: &str = ".partial";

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
            (kind_of(path).with_context(|| format!("cannot write {name}"))?, name)
        };
        Ok(Self { kind, path: path.to_owned(), name, stamp: stamp(path), is_checkpoint: false })
    }

    pub(crate) fn for_checkpoint(path: &Path) -> Result<Self> {
        Ok(Self { is_checkpoint: true, ..Self::check(path)? })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_standard_output(&self) -> bool {
        matches!(self.kind, Kind::StandardOutput)
    }

    pub fn is_gzipped(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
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
        let fill = |out: &mut dyn Write| {
            if !self.is_gzipped() {
                return fill(out).and_then(|()| out.flush());
            }
            let mut zipped = GzEncoder::new(out, Compression::new(3));
            fill(&mut zipped).and_then(|()| zipped.finish()?.flush())
        };
        match &self.kind {
            Kind::StandardOutput => fill(&mut UntilSignal(io::stdout().lock())),
            Kind::Stream => {
                File::options().append(true).open(&self.path).and_then(|mut out| fill(&mut out))
            }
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
        let replace = |path: &Path| -> io::Result<()> {
            let temporary = temporary_beside(path)?;
            // So that another run does not take it for a leftover.
            temporary.as_file().try_lock().ok();
            fill(temporary.as_file(), temporary.path())?;
            let old = fs::metadata(path).ok();
            if let Some(old) = &old {
                temporary.as_file().set_permissions(old.permissions())?;
            }
            if old.is_some() || self.is_checkpoint {
                // Or a power cut could leave neither the old content nor the new.
                temporary.as_file().sync_all()?;
            }
            temporary.persist(path)?;
            if self.is_checkpoint {
                // Some file systems cannot sync a folder. The file is whole under either name.
                File::open(directory_of(path)).and_then(|folder| folder.sync_all()).ok();
            }
            Ok(())
        };
        (self.replaced_file().map_or(Err(io::Error::other("it is no ordinary file")), replace))
            .with_context(|| format!("cannot write {}", self.name))
    }
}

fn kind_of(path: &Path) -> Result<Kind> {
    let target = match fs::metadata(path) {
        Ok(found) if found.is_dir() => bail!("it is a directory"),
        Ok(found) if !found.is_file() || is_descriptor(path) => return Ok(Kind::Stream),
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
    remove_leftovers(&target);
    temporary_beside(&target).map_err(|error| io::Error::from(error.kind()))?;
    Ok(Kind::File(target))
}

/// The first path that nothing has yet, of those that `named` makes with a growing mark in them.
pub(crate) fn first_free(named: impl Fn(&str) -> PathBuf) -> Result<PathBuf> {
    let mut paths = (0..100).map(|copy| named(&"+".repeat(copy)));
    paths.find(|path| path.symlink_metadata().is_err()).context("no name is free")
}

/// A shell may have pointed such a name at an ordinary file, which it still has open.
pub(crate) fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name))
}

/// Whether a living process has locked this ordinary file.
pub(crate) fn is_in_use(path: &Path) -> bool {
    let is_locked =
        |file: File| matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock));
    path.is_file() && File::open(path).is_ok_and(is_locked)
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn temporary_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!(".{}.", name.chars().take(56).collect::<String>())
}

/// It gets the permissions of any new file, not the private ones of a temporary file.
fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(&temporary_prefix(path))
        .rand_bytes(TEMPORARY_LETTERS)
        .suffix(TEMPORARY_SUFFIX)
        .make_in(directory_of(path), |path| File::create_new(path))
}

/// What a run that was killed while writing `path` has left.
fn remove_leftovers(path: &Path) {
    let prefix = temporary_prefix(path);
    // With a shortened name, they might be another file's.
    if path.file_name().is_none_or(|name| name.len() + 2 != prefix.len()) {
        return;
    }
    for entry in directory_of(path).read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let letters = name.to_str().and_then(|name| name.strip_prefix(&prefix));
        if letters.and_then(|it| it.strip_suffix(TEMPORARY_SUFFIX)).map(str::len)
            == Some(TEMPORARY_LETTERS)
            && !is_in_use(&entry.path())
        {
            fs::remove_file(entry.path()).ok();
        }
    }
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
