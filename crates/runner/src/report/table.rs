//! The CSV file of a run's statistics. It grows as the run goes, and can be continued from a checkpoint.

use crate::args::UsageError;
use crate::checkpoint::record::StatsRecord;
use crate::output::open_stream;
use crate::report::messages::say;
use crate::stream::Stream;
use anyhow::{Context, Result, bail, ensure};
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use swarlife_universe::shared::claim::{is_locked, is_same_file};
use swarlife_universe::shared::files::is_descriptor;
use swarlife_universe::shared::words::name_of;
use twox_hash::XxHash3_64;

const HEADING: &[u8] = b"generation,population\n";

pub struct Table {
    pub path: PathBuf,
    out: Out,
    pending: Vec<u8>,
    flushed: Instant,
    /// The length and hash of what has been written.
    bytes: u64,
    hasher: XxHash3_64,
}

enum Out {
    File(File),
    Stream(Stream),
}

fn is_stream(path: &Path) -> bool {
    is_descriptor(path) || path.metadata().is_ok_and(|found| !found.is_file())
}

impl Table {
    fn new(path: &Path, out: Out) -> Self {
        if let Out::File(file) = &out {
            // The lock only tells other runs that the file is in use. Some file systems have no locks.
            file.try_lock().ok();
        }
        let (pending, hasher) = Default::default();
        Self { path: path.to_owned(), out, pending, flushed: Instant::now(), bytes: 0, hasher }
    }

    /// Refuses a file that another run is writing, or that holds anything but statistics.
    pub fn check(path: &Path) -> Result<()> {
        if is_stream(path) {
            return Ok(());
        }
        let (name, mut start) = (name_of(path), Vec::new());
        ensure!(!is_locked(path), "{name} is being written by a run that is still going");
        let heading = HEADING.trim_ascii_end();
        File::open(path)
            .and_then(|file| file.take(heading.len() as u64).read_to_end(&mut start))
            .ok();
        ensure!(
            heading.starts_with(&start),
            UsageError::new(format!(
                "--stats would replace {name}, which is not a file of statistics"
            ))
        );
        Ok(())
    }

    pub fn create(path: &Path) -> Result<Self> {
        Self::check(path)?;
        let out = if is_stream(path) {
            open_stream(path).map(Out::Stream)
        } else {
            File::create(path).map(Out::File)
        };
        let out = out.with_context(|| format!("cannot write {}", name_of(path)))?;
        Ok(Self { pending: HEADING.to_vec(), ..Self::new(path, out) })
    }

    /// Cuts the file back to where the checkpoint left it, once it has proved to be that file.
    pub fn reopen(path: &Path, record: &StatsRecord) -> Result<Self> {
        let name = name_of(path);
        ensure!(!is_locked(path), "{name} is being written by a run that is still going");
        if path.symlink_metadata().is_err() && path.extension().is_some_and(|end| end == "csv") {
            say(format_args!("warning: {name} is gone, so it starts again with the next row"));
            return Self::create(path);
        }
        let reopened = || -> Result<Self> {
            ensure!(!is_stream(path), "it is not an ordinary file");
            // Windows would not shorten a file that was opened for appending. Reading the rows
            // leaves its position at their end.
            let file = File::options().read(true).write(true).open(path)?;
            let Some(hasher) = hash_of_rows(&file, record)? else {
                bail!("it does not start with the rows that the run had written");
            };
            file.set_len(record.bytes)?;
            Ok(Self { bytes: record.bytes, hasher, ..Self::new(path, Out::File(file)) })
        };
        reopened().map_err(|error| {
            anyhow::anyhow!(
                "cannot continue {name}: {error}; put it back, or name a new file with --stats"
            )
        })
    }

    pub fn is_standard_output(&self) -> bool {
        let [own, standard] =
            [&self.path, Path::new("/dev/stdout")].map(|path| path.metadata().ok());
        own.zip(standard).is_some_and(|(own, standard)| is_same_file(&own, &standard))
    }

    pub fn add(&mut self, generation: u64, population: u128) -> Result<()> {
        writeln!(self.pending, "{generation},{population}")?;
        // Soon enough for someone who follows the file.
        if self.pending.len() > 32 << 10 || self.flushed.elapsed() > Duration::from_secs(1) {
            self.flush()?;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        match &mut self.out {
            Out::File(file) => file.write_all(&self.pending),
            Out::Stream(stream) => stream.write_all(&self.pending),
        }
        .with_context(|| self.failure())?;
        self.hasher.write(&self.pending);
        (self.bytes, self.flushed) = (self.bytes + self.pending.len() as u64, Instant::now());
        self.pending.clear();
        Ok(())
    }

    fn failure(&self) -> String {
        format!("cannot write {}", name_of(&self.path))
    }

    /// Puts the rows on the disk, and gives their length and hash. A pipe or device has neither.
    pub fn secure(&mut self) -> Result<Option<(u64, u64)>> {
        self.flush()?;
        let Out::File(file) = &self.out else { return Ok(None) };
        file.sync_data().with_context(|| self.failure())?;
        Ok(Some((self.bytes, self.hasher.finish())))
    }
}

/// Reads the rows that `record` describes. None if the file starts with anything else.
fn hash_of_rows(file: &File, record: &StatsRecord) -> io::Result<Option<XxHash3_64>> {
    let (mut rest, mut chunk, mut hasher) =
        (file.take(record.bytes), Vec::new(), XxHash3_64::new());
    let mut has_heading = None;
    while rest.by_ref().take(1 << 20).read_to_end(&mut chunk)? > 0
        && *has_heading.get_or_insert(chunk.starts_with(HEADING))
    {
        hasher.write(&chunk);
        chunk.clear();
    }
    Ok((has_heading == Some(true) && rest.limit() == 0 && hasher.finish() == record.hash)
        .then_some(hasher))
}
