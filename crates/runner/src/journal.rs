//! A file that grows as a run goes, and can be continued after a break: rows of CSV, or boards in an array.

use crate::args::UsageError;
use crate::checkpoint::record::{JournalRecord, stored_path};
use crate::output::open_stream;
use crate::report::messages::say;
use crate::stream::Stream;
use anyhow::{Context, Result, bail, ensure};
use std::fmt::Display;
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use swarlife_core::Board;
use swarlife_formats::StackWriter;
use swarlife_universe::shared::claim::{is_locked, is_same_file};
use swarlife_universe::shared::files::is_descriptor;
use swarlife_universe::shared::words::name_of;
use twox_hash::XxHash3_64;

/// What a journal holds.
pub enum Content {
    /// Lines, of which this is the first.
    Rows { heading: String },
    /// A NumPy array, whose header is written again whenever the file has grown.
    Boards { writer: StackWriter, cells: u64 },
}

impl Content {
    pub fn boards((width, height): (usize, usize)) -> Self {
        Self::Boards {
            writer: StackWriter::new(width, height),
            cells: (width as u64).saturating_mul(height as u64).max(1),
        }
    }

    /// What comes before this many bytes of content, and is not counted among them.
    fn preface(&self, bytes: u64) -> Vec<u8> {
        match self {
            Self::Rows { .. } => Vec::new(),
            Self::Boards { writer, cells } => writer.header(bytes / cells),
        }
    }

    /// Refuses a file that another run is writing, or that `option` would never have written.
    pub fn check_replaceable(&self, path: &Path, option: &str) -> Result<()> {
        let (signature, what): (&[u8], _) = match self {
            Self::Rows { heading } => (
                &heading.as_bytes()[..heading.len().min("generation,population".len())],
                "a file of statistics",
            ),
            Self::Boards { .. } => (b"\x93NUMPY", "a NumPy array"),
        };
        let (name, mut start) = (name_of(path), Vec::new());
        if is_stream(path) {
            let refusal =
                UsageError::new(format!("{option} needs an ordinary file, and {name} is none"));
            return if matches!(self, Self::Rows { .. }) { Ok(()) } else { Err(refusal.into()) };
        }
        check_unused(path)?;
        File::open(path)
            .and_then(|file| file.take(signature.len() as u64).read_to_end(&mut start))
            .ok();
        ensure!(
            signature.starts_with(&start),
            UsageError::new(format!("{option} would replace {name}, which is not {what}"))
        );
        Ok(())
    }
}

pub struct Journal {
    content: Content,
    tail: Tail,
}

/// The growing end of the file.
struct Tail {
    path: PathBuf,
    out: Out,
    pending: Vec<u8>,
    /// The length and hash of the content that has been written.
    bytes: u64,
    hasher: XxHash3_64,
    flushed: Instant,
}

enum Out {
    File(File),
    Stream(Stream),
}

pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
        || is_descriptor(path)
        || path.metadata().is_ok_and(|found| !found.is_file())
}

pub fn check_unused(path: &Path) -> Result<()> {
    ensure!(!is_locked(path), "{} is being written by a run that is still going", name_of(path));
    Ok(())
}

impl Journal {
    fn new(path: &Path, content: Content, out: Out, (bytes, hasher): (u64, XxHash3_64)) -> Self {
        if let Out::File(file) = &out {
            // The lock only tells other runs that the file is in use. Some file systems have no locks.
            file.try_lock().ok();
        }
        Self {
            content,
            tail: Tail {
                path: path.to_owned(),
                out,
                pending: Vec::new(),
                bytes,
                hasher,
                flushed: Instant::now(),
            },
        }
    }

    /// `-` is standard output.
    pub fn create(path: &Path, content: Content) -> Result<Self> {
        check_unused(path)?;
        let out = match is_stream(path) {
            true if path == Path::new("-") => Stream::new(|| Ok(io::stdout())).map(Out::Stream),
            true => open_stream(path).map(Out::Stream),
            false => File::create(path)
                .and_then(|mut file| file.write_all(&content.preface(0)).map(|()| Out::File(file))),
        };
        let out = out.with_context(|| format!("cannot write {}", name_of(path)))?;
        let mut journal = Self::new(path, content, out, Default::default());
        if let Content::Rows { heading } = &journal.content {
            writeln!(journal.tail.pending, "{heading}")?;
        }
        Ok(journal)
    }

    /// Cuts the file back to where a checkpoint left it, once it has proved to be that file.
    pub(crate) fn reopen(
        path: &Path,
        content: Content,
        record: &JournalRecord,
        option: &str,
    ) -> Result<Self> {
        let extension = if matches!(content, Content::Rows { .. }) { "csv" } else { "npy" };
        let name = name_of(path);
        if path.symlink_metadata().is_err() && path.extension().is_some_and(|end| end == extension)
        {
            say(format_args!("warning: {name} is gone, so it starts again with the next row"));
            return Self::create(path, content);
        }
        check_unused(path)?;
        Self::continue_after(path, content, record.bytes, Some(record.hash)).map_err(|error| {
            anyhow::anyhow!(
                "cannot continue {name}: {error}; put it back, or name a new file with {option}"
            )
        })
    }

    /// Keeps this many bytes of content, which must have `hash` if that is given.
    pub fn continue_after(
        path: &Path,
        content: Content,
        bytes: u64,
        hash: Option<u64>,
    ) -> Result<Self> {
        ensure!(!is_stream(path), "it is not an ordinary file");
        // Windows would not shorten a file that was opened for appending.
        let mut file = File::options().read(true).write(true).open(path)?;
        let (preface, mut start) = (content.preface(bytes), Vec::new());
        (&file).take(1 << 10).read_to_end(&mut start)?;
        // A header may differ in its number of boards, which is the first number in its shape.
        let after_count = |header: &[u8]| {
            let text = String::from_utf8_lossy(header).into_owned();
            text.split_once('(').and_then(|(before, shape)| {
                Some((before.to_owned(), shape.split_once(',')?.1.trim_end().to_owned()))
            })
        };
        let starts_well = match &content {
            Content::Rows { heading } => {
                start.starts_with(format!("{heading}\n").as_bytes()) && bytes > 0
            }
            Content::Boards { .. } => start
                .get(..preface.len())
                .is_some_and(|own| after_count(own) == after_count(&preface)),
        };
        file.seek(SeekFrom::Start(preface.len() as u64))?;
        let (mut rest, mut chunk, mut hasher) =
            ((&file).take(bytes), Vec::new(), XxHash3_64::new());
        while starts_well && rest.by_ref().take(1 << 20).read_to_end(&mut chunk)? > 0 {
            hasher.write(&chunk);
            chunk.clear();
        }
        if !starts_well || rest.limit() > 0 || hash.is_some_and(|hash| hash != hasher.finish()) {
            bail!("it does not start with what the run had written");
        }
        file.set_len(preface.len() as u64 + bytes)?;
        Ok(Self::new(path, content, Out::File(file), (bytes, hasher)))
    }

    pub fn is_standard_output(&self) -> bool {
        let [own, standard] =
            [&self.tail.path, Path::new("/dev/stdout")].map(|path| path.metadata().ok());
        self.tail.path == Path::new("-")
            || own.zip(standard).is_some_and(|(own, standard)| is_same_file(&own, &standard))
    }

    pub fn add_row(&mut self, row: impl Display) -> Result<()> {
        Ok(writeln!(self.tail.pending, "{row}")?)
    }

    pub fn add_board(&mut self, board: &Board) -> Result<()> {
        let Content::Boards { writer, .. } = &self.content else { bail!("it holds no boards") };
        writer.write(&mut self.tail, board).with_context(|| self.failure())
    }

    /// Soon enough for someone who follows the file.
    pub fn is_due(&self) -> bool {
        self.tail.pending.len() > 32 << 10 || self.tail.flushed.elapsed() > Duration::from_secs(1)
    }

    pub fn flush(&mut self) -> Result<()> {
        let flushed = self.tail.flush().and_then(|()| {
            match (&mut self.tail.out, self.content.preface(self.tail.bytes)) {
                (Out::File(file), preface) if !preface.is_empty() => {
                    file.rewind().and_then(|()| file.write_all(&preface))?;
                    file.seek(SeekFrom::End(0)).map(drop)
                }
                _ => Ok(()),
            }
        });
        self.tail.flushed = Instant::now();
        flushed.with_context(|| self.failure())
    }

    fn failure(&self) -> String {
        format!("cannot write {}", name_of(&self.tail.path))
    }

    /// Puts it all on the disk, and says what a checkpoint must remember. A pipe or device cannot be continued.
    pub(crate) fn secure(&mut self, checkpoint: &Path) -> Result<Option<JournalRecord>> {
        self.flush()?;
        let Tail { out: Out::File(file), path, bytes, hasher, .. } = &self.tail else {
            return Ok(None);
        };
        file.sync_data().with_context(|| self.failure())?;
        Ok(stored_path(path, checkpoint).map(|path| JournalRecord {
            path,
            bytes: *bytes,
            hash: hasher.finish(),
        }))
    }
}

/// A large board goes out in pieces.
impl Write for Tail {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pending.len() > 1 << 20 {
            self.flush()?;
        }
        self.pending.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.out {
            Out::File(file) => file.write_all(&self.pending),
            Out::Stream(stream) => stream.write_all(&self.pending),
        }?;
        self.hasher.write(&self.pending);
        self.bytes += self.pending.len() as u64;
        self.pending.clear();
        Ok(())
    }
}
