//! Journals: files that grow during a run and can be continued after an interruption.
//!
//! A journal holds CSV rows, or boards in a NumPy array. It keeps the length and hash of what it
//! has written, and a checkpoint stores both. On resuming, the file is checked against them and
//! truncated to that length, so that no row is missing or repeated.

use crate::args::UsageError;
use crate::locked_file::{LockedFile, check_unused};
use crate::output::open_stream;
use crate::paths::stored_path;
use crate::report::messages::say;
use crate::stream::Stream;
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use std::fmt::Display;
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use swarlife_core::Board;
use swarlife_formats::StackWriter;
use swarlife_universe::file_claims::is_same_file;
use swarlife_universe::printing::name_of;
use swarlife_universe::safe_files::is_descriptor;
use twox_hash::XxHash3_64;

/// The reason for refusing to continue a file that has been changed or replaced.
const NOT_AS_WRITTEN: &str = "it does not start with what the run had written";

/// The part of a `--stats` or `--frames` file that had been written when a checkpoint was saved.
/// Checkpoints store this type, so its fields must keep their names and meanings.
#[derive(Serialize, Deserialize)]
pub(crate) struct JournalRecord {
    /// The file's path, in the form that [`stored_path`] returns.
    pub path: String,
    /// The length of the content, not counting a NumPy header.
    pub bytes: u64,
    /// The XXH3 hash of that content.
    pub hash: u64,
}

/// The kind of data that a run appends to a `--stats` or `--frames` file.
pub enum JournalContent {
    /// Lines of CSV, the first of which is `heading`.
    Rows { heading: String },
    /// A NumPy array of boards of `cells` bytes each. Its header holds the number of boards, so it
    /// is rewritten whenever the file has grown.
    Boards { writer: StackWriter, cells: u64 },
}

impl JournalContent {
    /// Describes a NumPy array of boards of this width and height.
    pub fn boards((width, height): (usize, usize)) -> Self {
        Self::Boards {
            writer: StackWriter::new(width, height),
            cells: (width as u64).saturating_mul(height as u64).max(1),
        }
    }

    /// Returns the header of a file with `bytes` bytes of content, which do not include the header.
    /// It is empty for CSV, whose heading counts as content.
    fn header(&self, bytes: u64) -> Vec<u8> {
        match self {
            Self::Rows { .. } => Vec::new(),
            Self::Boards { writer, cells } => writer.header(bytes / cells),
        }
    }

    /// Returns a reader of the content of an existing CSV or NumPy file of this kind. Fails if
    /// `file` has another heading or board size.
    pub fn reader<'a>(&self, file: &'a LockedFile) -> Result<BufReader<&'a File>> {
        let (mut file, header, mut start) = (file.file(), self.header(0), Vec::new());
        file.rewind()?;
        let heading_bytes = if let Self::Rows { heading } = self { heading.len() } else { 0 };
        file.take((1 << 10) + heading_bytes as u64).read_to_end(&mut start)?;
        // A header may differ in its number of boards, which is the first number in its shape.
        let after_count = |header: &[u8]| {
            let text = String::from_utf8_lossy(header).into_owned();
            text.split_once('(').and_then(|(before, shape)| {
                Some((before.to_owned(), shape.split_once(',')?.1.trim_end().to_owned()))
            })
        };
        let starts_well = match self {
            Self::Rows { heading } => start.starts_with(format!("{heading}\n").as_bytes()),
            Self::Boards { .. } => start
                .get(..header.len())
                .is_some_and(|own| after_count(own) == after_count(&header)),
        };
        ensure!(starts_well, NOT_AS_WRITTEN);
        file.seek(SeekFrom::Start(header.len() as u64))?;
        Ok(BufReader::new(file))
    }

    /// Hashes the first `bytes` bytes of the content of `file`, or returns `None` if it has fewer.
    /// Fails if it has another heading or board size.
    pub fn hash_start(&self, file: &LockedFile, bytes: u64) -> Result<Option<XxHash3_64>> {
        let mut rest = self.reader(file)?.take(bytes);
        let (mut chunk, mut hasher) = (Vec::new(), XxHash3_64::new());
        while rest.by_ref().take(1 << 20).read_to_end(&mut chunk)? > 0 {
            hasher.write(&chunk);
            chunk.clear();
        }
        Ok((rest.limit() == 0).then_some(hasher))
    }

    /// Checks that a CSV or NumPy file of this kind may replace `path`. Fails if another run is
    /// writing the file, if it holds a different kind of data, or if an array would go to a stream.
    /// `option` is the command-line option to name in the error.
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

/// An open file of CSV rows or boards that a run appends to.
pub struct Journal {
    content: JournalContent,
    tail: JournalWriter,
}

/// The buffered writer of a file that a run appends to, which counts and hashes the bytes that it
/// writes out.
struct JournalWriter {
    path: PathBuf,
    out: Sink,
    /// The bytes that have been added but not yet written out.
    pending: Vec<u8>,
    /// The length of the content that has been written out.
    bytes: u64,
    /// The running hash of the content that has been written out.
    hasher: XxHash3_64,
    /// The time at which the file was last flushed.
    flushed: Instant,
}

/// The file or stream that a run's CSV rows or boards go to.
enum Sink {
    File(File),
    Stream(Stream),
}

/// Returns whether `path` can only be written as a stream: it is `-`, names an open file
/// descriptor, or exists and is not an ordinary file.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
        || is_descriptor(path)
        || path.metadata().is_ok_and(|found| !found.is_file())
}

impl Journal {
    /// Wraps an open output that already has `bytes` bytes of content, which `hasher` has hashed.
    fn new(
        path: PathBuf,
        content: JournalContent,
        out: Sink,
        (bytes, hasher): (u64, XxHash3_64),
    ) -> Self {
        // The heading of a table counts as content, so an empty table still needs one.
        let pending = match &content {
            JournalContent::Rows { heading } if bytes == 0 => format!("{heading}\n").into_bytes(),
            _ => Vec::new(),
        };
        let flushed = Instant::now();
        Self { content, tail: JournalWriter { path, out, pending, bytes, hasher, flushed } }
    }

    /// Starts an empty file of CSV rows or boards at `path`, replacing any file there. `-` means
    /// standard output. Fails if another run is writing the file.
    pub fn create(path: &Path, content: JournalContent) -> Result<Self> {
        if !is_stream(path) {
            return Self::overwrite(LockedFile::open(path)?, content);
        }
        check_unused(path)?;
        let out = match path == Path::new("-") {
            true => Stream::new(|| Ok(io::stdout())),
            false => open_stream(path),
        };
        let out = out.with_context(|| format!("cannot write {}", name_of(path)))?;
        Ok(Self::new(path.to_owned(), content, Sink::Stream(out), Default::default()))
    }

    /// Starts writing CSV rows or boards to `file`, and discards whatever it held.
    pub fn overwrite(file: LockedFile, content: JournalContent) -> Result<Self> {
        let (path, mut file) = file.keep();
        (file.set_len(0).and_then(|()| file.rewind()))
            .and_then(|()| file.write_all(&content.header(0)))
            .with_context(|| format!("cannot write {}", name_of(&path)))?;
        Ok(Self::new(path, content, Sink::File(file), Default::default()))
    }

    /// Reopens the file of CSV rows or boards that a checkpoint's `record` describes, checks its
    /// content against the record, and truncates it to the recorded length.
    ///
    /// If the file is gone and has the usual extension, this warns and starts a new one. `option`
    /// is the command-line option to name in an error.
    pub(crate) fn reopen(
        path: &Path,
        content: JournalContent,
        record: &JournalRecord,
        option: &str,
    ) -> Result<Self> {
        let extension = if matches!(content, JournalContent::Rows { .. }) { "csv" } else { "npy" };
        let name = name_of(path);
        if path.symlink_metadata().is_err() && path.extension().is_some_and(|end| end == extension)
        {
            say(format_args!("warning: {name} is gone, so it starts again with the next row"));
            return Self::create(path, content);
        }
        let refusal = |cause: &dyn Display| {
            anyhow!(
                "cannot continue {name}: {cause}; put it back, or name a new file with {option}"
            )
        };
        ensure!(!is_stream(path), refusal(&"it is not an ordinary file"));
        path.metadata().map_err(|error| refusal(&error))?;
        Self::continue_after(LockedFile::open(path)?, content, record.bytes, Some(record.hash))
            .map_err(|error| refusal(&error))
    }

    /// Continues an existing file of CSV rows or boards after its first `bytes` bytes of content,
    /// and discards the rest. Fails if the file is shorter, has another heading or board size, or
    /// does not match a given `hash`.
    pub fn continue_after(
        file: LockedFile,
        content: JournalContent,
        bytes: u64,
        hash: Option<u64>,
    ) -> Result<Self> {
        let hasher = (content.hash_start(&file, bytes)?)
            .filter(|hasher| hash.is_none_or(|hash| hash == hasher.finish()))
            .context(NOT_AS_WRITTEN)?;
        let (path, mut file) = file.keep();
        file.set_len(content.header(bytes).len() as u64 + bytes)?;
        file.seek(SeekFrom::End(0))?;
        Ok(Self::new(path, content, Sink::File(file), (bytes, hasher)))
    }

    /// Returns the length and the XXH3 hash of the content that has been written out.
    pub fn written(&self) -> (u64, u64) {
        (self.tail.bytes, self.tail.hasher.finish())
    }

    /// Returns whether the rows or boards go to standard output, as `-` or by another path to the
    /// same file.
    pub fn is_standard_output(&self) -> bool {
        let [own, standard] =
            [&self.tail.path, Path::new("/dev/stdout")].map(|path| path.metadata().ok());
        self.tail.path == Path::new("-")
            || own.zip(standard).is_some_and(|(own, standard)| is_same_file(&own, &standard))
    }

    /// Buffers one line of CSV, to be written at the next flush.
    pub fn add_row(&mut self, row: impl Display) -> Result<()> {
        Ok(writeln!(self.tail.pending, "{row}")?)
    }

    /// Appends a board to the array. Fails if the file holds CSV rows.
    pub fn add_board(&mut self, board: &Board) -> Result<()> {
        let JournalContent::Boards { writer, .. } = &self.content else {
            bail!("it holds no boards")
        };
        writer.write(&mut self.tail, board).with_context(|| self.failure())
    }

    /// Returns whether it is time to flush: over 32 KiB is buffered, or a second has passed. This
    /// keeps the file fresh for someone who is following it.
    pub fn needs_flush(&self) -> bool {
        self.tail.pending.len() > 32 << 10 || self.tail.flushed.elapsed() > Duration::from_secs(1)
    }

    /// Writes out the buffered content, and updates the number of boards in a NumPy header.
    pub fn flush(&mut self) -> Result<()> {
        let flushed = self.tail.flush().and_then(|()| {
            match (&mut self.tail.out, self.content.header(self.tail.bytes)) {
                (Sink::File(file), header) if !header.is_empty() => {
                    file.rewind().and_then(|()| file.write_all(&header))?;
                    file.seek(SeekFrom::End(0)).map(drop)
                }
                _ => Ok(()),
            }
        });
        self.tail.flushed = Instant::now();
        flushed.with_context(|| self.failure())
    }

    /// Returns the message for a failed write.
    fn failure(&self) -> String {
        format!("cannot write {}", name_of(&self.tail.path))
    }

    /// Flushes the file, syncs it to the disk, and returns the record to store in the checkpoint at
    /// `checkpoint`. Returns `None` for a pipe or a device, which cannot be continued, and for a
    /// path that cannot be stored.
    pub(crate) fn sync_and_record(&mut self, checkpoint: &Path) -> Result<Option<JournalRecord>> {
        self.flush()?;
        let JournalWriter { out: Sink::File(file), path, bytes, hasher, .. } = &self.tail else {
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

impl Write for JournalWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // Write a large board out in pieces, so that the buffer stays small.
        if self.pending.len() > 1 << 20 {
            self.flush()?;
        }
        self.pending.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.out {
            Sink::File(file) => file.write_all(&self.pending),
            Sink::Stream(stream) => stream.write_all(&self.pending),
        }?;
        self.hasher.write(&self.pending);
        self.bytes += self.pending.len() as u64;
        self.pending.clear();
        Ok(())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_locked_cannot_become_a_journal() {
        let path = std::env::temp_dir().join(format!("swarlife-{}.csv", std::process::id()));
        let first = LockedFile::open(&path).unwrap();
        first.file().write_all(b"a\n1\n").unwrap();
        let second = Journal::create(&path, JournalContent::Rows { heading: "a".to_owned() });
        assert!(second.is_err_and(|error| error.to_string().contains("still going")));
        assert_eq!(std::fs::read(&path).unwrap(), b"a\n1\n");
        drop(first);
        assert!(!path.exists());
    }
}
