//! The populations of a run, as rows of CSV and as a plot.

use crate::checkpoint::record::{Schedule, StatsRecord};
use crate::output::Destination;
use crate::report::messages::say;
use anyhow::{Context, Result, bail, ensure};
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Read, Write};
use std::num::NonZeroU64;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use swarlife_pictures::trend::Trend;
use swarlife_universe::shared::files::{is_descriptor, is_in_use};
use swarlife_universe::shared::words::name_of;
use twox_hash::XxHash3_64;

const HEADING: &[u8] = b"generation,population\n";
const MOST_DEFAULT_ROWS: u64 = 100_000;

impl Schedule {
    /// Without `every`, it takes the smallest power of ten that gives a manageable file.
    pub fn new(generations: Range<u64>, every: Option<NonZeroU64>) -> Self {
        let least = (generations.end - generations.start).div_ceil(MOST_DEFAULT_ROWS);
        let power = (0..19).map(|power| 10u64.pow(power)).find(|&power| power >= least);
        let every = every.or(power.and_then(NonZeroU64::new)).unwrap_or(NonZeroU64::MIN);
        Self { every, next: Some(generations.start), last: None }
    }
}

pub struct Statistics {
    pub schedule: Schedule,
    pub table: Option<Table>,
    pub trend: Option<Trend>,
    pub plot: Option<Destination>,
}

impl Statistics {
    pub fn add(&mut self, generation: u64, population: u128) -> Result<()> {
        let Schedule { every, next, last } = &mut self.schedule;
        if *next == Some(generation) {
            *next = generation.checked_add(every.get());
        }
        if last.replace(generation) == Some(generation) {
            return Ok(());
        }
        if let Some(trend) = &mut self.trend {
            trend.add((generation, population as f64));
        }
        self.table.as_mut().map_or(Ok(()), |table| table.add(generation, population))
    }
}

/// A CSV file that grows as the run goes, and knows the length and hash of what it has written.
pub struct Table {
    pub path: PathBuf,
    file: File,
    pending: Vec<u8>,
    flushed: Instant,
    bytes: u64,
    hasher: XxHash3_64,
}

impl Table {
    fn new(path: &Path, file: File) -> Self {
        // The lock only tells other runs that the file is in use. Some file systems have no locks.
        file.try_lock().ok();
        let (pending, hasher) = Default::default();
        Self { path: path.to_owned(), file, pending, flushed: Instant::now(), bytes: 0, hasher }
    }

    pub fn check_unused(path: &Path) -> Result<()> {
        ensure!(
            !is_in_use(path),
            "{} is being written by a run that is still going",
            name_of(path)
        );
        Ok(())
    }

    pub fn create(path: &Path) -> Result<Self> {
        Self::check_unused(path)?;
        let file = File::create(path).with_context(|| format!("cannot write {}", name_of(path)))?;
        let mut table = Self { pending: HEADING.to_vec(), ..Self::new(path, file) };
        table.flush()?;
        Ok(table)
    }

    /// Cuts the file back to where the checkpoint left it, once it has proved to be that file.
    pub fn reopen(path: &Path, record: &StatsRecord) -> Result<Self> {
        let name = name_of(path);
        Self::check_unused(path)?;
        if path.symlink_metadata().is_err() && path.extension().is_some_and(|end| end == "csv") {
            say(format_args!("warning: {name} is gone, so it starts again with the next row"));
            return Self::create(path);
        }
        let reopened = || -> Result<Self> {
            let mut table = Self::new(path, File::options().read(true).append(true).open(path)?);
            if !table.file.metadata()?.is_file() || !table.starts_with(record)? {
                bail!("it does not start with the rows that the run had written");
            }
            table.file.set_len(record.bytes)?;
            Ok(table)
        };
        reopened().map_err(|error| {
            anyhow::anyhow!(
                "cannot continue {name}: {error}; put it back, or name a new file with --stats"
            )
        })
    }

    fn starts_with(&mut self, record: &StatsRecord) -> io::Result<bool> {
        let (mut rest, mut chunk) = ((&self.file).take(record.bytes), Vec::new());
        while rest.by_ref().take(1 << 20).read_to_end(&mut chunk)? > 0 {
            if self.bytes == 0 && !chunk.starts_with(HEADING) {
                return Ok(false);
            }
            self.hasher.write(&chunk);
            self.bytes += std::mem::take(&mut chunk).len() as u64;
        }
        Ok(self.bytes > 0 && (self.bytes, self.hasher.finish()) == (record.bytes, record.hash))
    }

    fn add(&mut self, generation: u64, population: u128) -> Result<()> {
        writeln!(self.pending, "{generation},{population}")?;
        // Soon enough for someone who follows the file.
        if self.pending.len() > 32 << 10 || self.flushed.elapsed() > Duration::from_secs(1) {
            self.flush()?;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        self.file.write_all(&self.pending).with_context(|| self.failure())?;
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
        if !self.file.metadata()?.is_file() || is_descriptor(&self.path) {
            return Ok(None);
        }
        self.file.sync_data().with_context(|| self.failure())?;
        Ok(Some((self.bytes, self.hasher.finish())))
    }
}
