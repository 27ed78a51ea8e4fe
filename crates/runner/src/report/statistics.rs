//! What is recorded along a run: rows of CSV, a plot, and the board itself.

use super::exit::is_closed_pipe;
use crate::checkpoint::record::Schedule;
use crate::journal::{Content, Journal};
use crate::output::Destination;
use crate::signals::is_interruption;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::fmt::Write;
use std::num::NonZeroU64;
use std::ops::Range;
use swarlife_core::Board;
use swarlife_pictures::trend::Trend;
use swarlife_universe::Changes;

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

/// One that the user may add.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Column {
    Births,
    Deaths,
}

pub fn table_content(columns: &[Column]) -> Content {
    let name = |column: &Column| if *column == Column::Births { ",births" } else { ",deaths" };
    Content::Rows {
        heading: columns
            .iter()
            .map(name)
            .fold("generation,population".to_owned(), |all, name| all + name),
    }
}

pub struct Statistics {
    pub schedule: Schedule,
    pub table: Option<Journal>,
    pub columns: Vec<Column>,
    pub frames: Option<Journal>,
    pub trend: Option<Trend>,
    pub plot: Option<Destination>,
    /// Whether the run is pointless once nobody reads the table.
    pub is_only_result: bool,
}

impl Statistics {
    /// Its files are opened later.
    pub fn new(
        schedule: Schedule,
        columns: Vec<Column>,
        trend: Option<Trend>,
        plot: Option<Destination>,
    ) -> Self {
        Self { schedule, table: None, columns, frames: None, trend, plot, is_only_result: false }
    }

    /// Whether a row needs more than the population, so that the engine must stop for it.
    pub fn needs_the_cells(&self) -> bool {
        self.frames.is_some() || !self.columns.is_empty()
    }

    /// `changes` are those of the one generation that led to this one.
    pub fn add(
        &mut self,
        generation: u64,
        population: u128,
        changes: Changes,
        frame: Option<&Board>,
    ) -> Result<()> {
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
        if let Some((frames, frame)) = self.frames.as_mut().zip(frame) {
            frames.add_board(frame)?;
        }
        let mut more = String::new();
        for column in &self.columns {
            write!(
                more,
                ",{}",
                if *column == Column::Births { changes.births } else { changes.deaths }
            )?;
        }
        self.with_table(|table| table.add_row(format_args!("{generation},{population}{more}")))?;
        if self.table.iter().chain(&self.frames).any(Journal::is_due) {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.frames.as_mut().map_or(Ok(()), Journal::flush)?;
        self.with_table(Journal::flush).map(drop)
    }

    /// Does `work` on the table, if there is one. If that is a pipe whose reader has gone, or has
    /// stalled while a signal waits, the run goes on without it.
    pub fn with_table<R>(
        &mut self,
        work: impl FnOnce(&mut Journal) -> Result<R>,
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
