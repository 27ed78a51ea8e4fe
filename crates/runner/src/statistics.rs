//! The statistics that are recorded during a run: CSV rows, the points of a plot, and frames, which
//! are copies of the board.

use crate::args::values::Column;
use crate::journal::{Journal, JournalContent};
use crate::output::Destination;
use crate::report::exit::is_closed_pipe;
use crate::signals::is_interruption;
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::fmt::Write;
use std::num::NonZeroU64;
use std::ops::Range;
use swarlife_core::Board;
use swarlife_pictures::trend::Trend;
use swarlife_universe::Changes;

/// The most intervals between rows that a run is divided into when `--every` is not given.
const MOST_DEFAULT_ROWS: u64 = 100_000;

/// The generations at which a run records a row of statistics. Checkpoints store this type, so its
/// fields must keep their names and meanings.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Schedule {
    /// The number of generations between rows.
    pub every: NonZeroU64,
    /// The generation of the next regular row, or `None` if it would be past 2^64 - 1.
    pub next: Option<u64>,
    /// The generation of the latest row, or `None` before the first.
    pub last: Option<u64>,
}

impl Schedule {
    /// Makes a schedule whose first row is at the start of `generations`. If `every` is `None`, the
    /// interval is the smallest power of ten that stays within [`MOST_DEFAULT_ROWS`].
    pub fn new(generations: Range<u64>, every: Option<NonZeroU64>) -> Self {
        let least = (generations.end - generations.start).div_ceil(MOST_DEFAULT_ROWS);
        let power = (0..19).map(|power| 10u64.pow(power)).find(|&power| power >= least);
        let every = every.or(power.and_then(NonZeroU64::new)).unwrap_or(NonZeroU64::MIN);
        Self { every, next: Some(generations.start), last: None }
    }
}

/// Describes the CSV file of `--stats`, with `columns` after the generation and the population.
/// `states` is the rule's number of states.
pub fn table_content(columns: &[Column], states: usize) -> JournalContent {
    let name = |column: &Column| match column {
        Column::Births => ",births".to_owned(),
        Column::Deaths => ",deaths".to_owned(),
        Column::States => (1..states).map(|state| format!(",state_{state}")).collect(),
    };
    let extra_names: String = columns.iter().map(name).collect();
    JournalContent::Rows { heading: format!("generation,population{extra_names}") }
}

/// The recorder of a run's statistics, which feeds `--stats`, `--frames` and `--plot`.
pub struct Statistics {
    pub schedule: Schedule,
    /// The CSV file of `--stats`.
    pub table: Option<Journal>,
    /// The table's columns after the generation and the population.
    pub columns: Vec<Column>,
    /// The NumPy file of `--frames`.
    pub frames: Option<Journal>,
    /// The population samples that are kept for the plot.
    pub trend: Option<Trend>,
    /// The file that the plot is written to when the run ends.
    pub plot: Option<Destination>,
    /// Whether the CSV of `--stats` is the run's only output, so that the run should end if its
    /// reader goes away.
    pub is_only_result: bool,
}

impl Statistics {
    /// Makes a recorder with no open files. The caller opens `table` and `frames` later.
    pub fn new(
        schedule: Schedule,
        columns: Vec<Column>,
        trend: Option<Trend>,
        plot: Option<Destination>,
    ) -> Self {
        Self { schedule, table: None, columns, frames: None, trend, plot, is_only_result: false }
    }

    /// Returns whether a row of statistics needs more than the population, so that the engine must
    /// stop for it.
    pub fn needs_the_cells(&self) -> bool {
        self.frames.is_some() || !self.columns.is_empty()
    }

    /// Returns whether the rows show births or deaths.
    pub fn needs_changes(&self) -> bool {
        self.columns.iter().any(|column| matches!(column, Column::Births | Column::Deaths))
    }

    /// Records `generation` in the outputs of `--stats`, `--plot` and `--frames`, unless it is
    /// already the latest row. `changes` holds the births and deaths of the single step that led to
    /// it, and `cells_by_state` the counts for the columns of the states.
    pub fn add(
        &mut self,
        generation: u64,
        population: u128,
        changes: Changes,
        cells_by_state: &[u128],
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
        let mut extra = String::new();
        for column in &self.columns {
            let counts = match column {
                Column::Births => &[changes.births],
                Column::Deaths => &[changes.deaths],
                Column::States => cells_by_state,
            };
            counts.iter().try_for_each(|count| write!(extra, ",{count}"))?;
        }
        self.with_table(|table| table.add_row(format_args!("{generation},{population}{extra}")))?;
        if self.table.iter().chain(&self.frames).any(Journal::needs_flush) {
            self.flush()?;
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        self.frames.as_mut().map_or(Ok(()), Journal::flush)?;
        self.with_table(Journal::flush).map(drop)
    }

    /// Calls `work` on the CSV table of `--stats`, or returns `None` if there is none.
    ///
    /// The table is dropped, and `None` returned, if it is a pipe that stalls after a signal, or
    /// one whose reader has gone while the run has other outputs. The run then goes on without it.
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
