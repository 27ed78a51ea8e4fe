//! The populations of a run, as rows of CSV and as a plot.

use super::exit::is_closed_pipe;
use super::table::Table;
use crate::checkpoint::record::Schedule;
use crate::output::Destination;
use crate::signals::is_interruption;
use anyhow::Result;
use std::num::NonZeroU64;
use std::ops::Range;
use swarlife_pictures::trend::Trend;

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
    /// Whether the run is pointless once nobody reads the table.
    pub is_only_result: bool,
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
        self.with_table(|table| table.add(generation, population)).map(drop)
    }

    /// Does `work` on the table, if there is one. If that is a pipe whose reader has gone, or has
    /// stalled while a signal waits, the run goes on without it.
    pub fn with_table<R>(
        &mut self,
        work: impl FnOnce(&mut Table) -> Result<R>,
    ) -> Result<Option<R>> {
        match self.table.as_mut().map(work).transpose() {
            Err(error)
                if is_interruption(&error) || (is_closed_pipe(&error) && !self.is_only_result) =>
            {
                self.table = None;
                Ok(None)
            }
            outcome => outcome,
        }
    }
}
