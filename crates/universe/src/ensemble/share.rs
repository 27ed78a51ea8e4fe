//! Runs one thread's share of an ensemble: some boards, either together in a batch or
//! one by one. A board has the same fate either way.

use super::{BoardSource, Ensemble, Fate, Start};
use crate::states::check_states;
use crate::{Error, Result};
use swarlife_core::Error as CoreError;
use swarlife_core::{
    AnyRule, Batch, Board, CellCounts, Cycle, Engine, History, Noise, Observer, Settings, Topology,
    Workers,
};
use swarlife_engines::{CycleFinder, find_cycle};
use swarlife_formats::CellsView;

/// The fewest generations of a run in which small boards have mostly settled long before the end.
/// In such a run boards that are advanced together are first searched for cycles, and jump ahead
/// through those that are found.
const LONG_RUN: u64 = 1 << 16;
/// A long run's generations are divided by this number to give those that are searched for cycles.
const SEARCH_DIVISOR: u64 = 16;

/// Returns whether boards that are advanced together are searched for cycles, either because they
/// are wanted or to save time.
pub(super) fn searches(ensemble: &Ensemble) -> bool {
    ensemble.until_cycle
        || (ensemble.generations >= LONG_RUN && ensemble.recording.times.is_empty())
}

/// Returns whether advancing this number of boards together is quicker than an engine for each.
pub(super) fn suits_a_batch(ensemble: &Ensemble, boards: usize) -> bool {
    let Ensemble { size: (width, height), settings, .. } = ensemble;
    ensemble.engine == swarlife_engines::auto()
        && !settings.device.names_a_gpu()
        && width.saturating_mul(*height) <= 1 << 16
        && boards >= fewest_for_a_batch(ensemble)
}

/// Returns the fewest boards for which a batch is quicker than an engine for each.
fn fewest_for_a_batch(ensemble: &Ensemble) -> usize {
    let Ensemble { size: (width, height), settings, .. } = ensemble;
    let cells = width * height;
    let records_often = 16 * ensemble.recording.times.len() as u64 > ensemble.generations;
    // The speed of one board alone, as a percentage of a full batch's. A search is slowest alone,
    // because it looks at every generation, and so may a recording.
    let speed_alone = match settings.topology {
        _ if ensemble.until_cycle || records_often => 5 + cells / 2500,
        Topology::Plane | Topology::Torus => 10 + cells / 200,
        _ => 2 + cells / 2000,
    };
    speed_alone * Batch::capacity(settings) / 100 + 1
}

/// The context in which one thread runs the boards that it has taken from a run of many.
pub(super) struct Share<'a> {
    pub ensemble: &'a Ensemble,
    pub workers: &'a Workers,
    pub observer: &'a dyn Observer,
}

impl Share<'_> {
    /// Runs the boards, and returns their final cells, populations and cycles. Fails with
    /// [`Error::Stopped`] if the observer asks.
    pub fn run(&self, starts: Vec<Start>) -> Result<Vec<Fate>> {
        if self.observer.should_stop() {
            return Err(Error::Stopped);
        }
        if starts[0].rule.is_life_like() && suits_a_batch(self.ensemble, starts.len()) {
            return self.run_batch(starts);
        }
        let run_alone = |Start { rule, cells, noise }| {
            self.run_alone(self.board(cells, &rule)?, &self.settings(&rule, noise)?)
        };
        starts.into_iter().map(run_alone).collect()
    }

    /// Returns the settings for a board under `rule` and `noise`. Fails if such a board cannot be run.
    fn settings(&self, rule: &AnyRule, noise: Noise) -> Result<Settings> {
        Ok(self.ensemble.settings_for(rule, noise)?.with_workers(self.workers.clone()))
    }

    /// Returns the starting board that `cells` describes. Fails if it is of another size, or has a state that
    /// `rule` lacks.
    fn board(&self, cells: BoardSource, rule: &AnyRule) -> Result<Board> {
        let (width, height) = self.ensemble.size;
        match cells {
            BoardSource::Soup(soup) => Ok(soup.board(width, height, self.workers)?),
            BoardSource::Board(board) if (board.width(), board.height()) == (width, height) => {
                check_states(CellsView::Board(&board), rule)?;
                Ok(board)
            }
            BoardSource::Board(board) => Err(Error::Invalid(format!(
                "a board is {}x{}, and the ensemble's are {width}x{height}",
                board.width(),
                board.height()
            ))),
        }
    }

    fn fate(&self, board: Board, generation: u64, cycle: Option<Cycle>) -> Fate {
        let population = board.population(self.workers);
        Fate { population, board, generation, cycle, counts: Vec::new(), frames: Vec::new() }
    }

    /// Returns the result for a `board` that has run to the last generation, with what was recorded of it.
    fn recorded_fate(&self, board: Board, History { counts, frames }: History) -> Fate {
        Fate { counts, frames, ..self.fate(board, self.ensemble.generations, None) }
    }

    /// Runs the boards of `starts` together in a [`Batch`].
    fn run_batch(&self, starts: Vec<Start>) -> Result<Vec<Fate>> {
        let Ensemble { size: (width, height), generations, recording, .. } = self.ensemble;
        let noises: Vec<Noise> = starts.iter().map(|start| start.noise).collect();
        let noisy = noises.iter().copied().find(|noise| noise.has_effect());
        let settings = self.settings(&starts[0].rule, noisy.unwrap_or_default())?;
        let mut rules = Vec::new();
        if starts.iter().any(|start| start.rule != starts[0].rule) {
            rules.extend(starts.iter().map(|start| start.rule.stand_in()));
        }
        let mut batch = Batch::new(*width, *height, &settings)?.with_rules(rules.clone());
        let boards = starts.into_iter().map(|start| self.board(start.cells, &start.rule));
        let mut boards = boards.collect::<Result<Vec<_>>>()?;
        if searches(self.ensemble) && noisy.is_none() {
            let settings_of = |index: usize| match rules.get(index) {
                Some(&rule) => settings.clone().with_rule(rule),
                None => settings.clone(),
            };
            return self.search_batch(batch, boards, settings_of);
        }
        let noise = (&noises[..], settings.generation);
        let histories =
            batch.advance_recording(&mut boards, noise, *generations, recording, self.observer)?;
        Ok(boards
            .into_iter()
            .zip(histories)
            .map(|(it, past)| self.recorded_fate(it, past))
            .collect())
    }

    /// Searches `boards` for cycles in `batch`, and advances each to the phase that it would have had at
    /// the end of a run on its own. The last few boards of a search start again, each with an engine of its
    /// own and with the settings that `settings_of` gives for its index.
    fn search_batch(
        &self,
        mut batch: Batch,
        mut boards: Vec<Board>,
        settings_of: impl Fn(usize) -> Settings,
    ) -> Result<Vec<Fate>> {
        let &Ensemble { size: (width, height), generations: limit, until_cycle, .. } =
            self.ensemble;
        let searched = if until_cycle { limit } else { limit / SEARCH_DIVISOR };
        let fewest = fewest_for_a_batch(self.ensemble);
        let (cycles, given_up) =
            batch.search_for_cycles(&mut boards, searched, fewest, self.observer)?;
        let finder = CycleFinder::new(width, height, &[]);
        let seen_at =
            |cycle: &Option<Cycle>| finder.end_of_search(cycle.filter(|_| until_cycle)?, limit);
        let ends: Vec<Option<u64>> = cycles.iter().map(seen_at).collect();
        let to_go = |index: usize| match cycles[index] {
            Some(cycle) => (ends[index].unwrap_or(limit) - cycle.first_repeat()) % cycle.period,
            None if given_up.contains(&index) => 0,
            None => limit - searched,
        };
        let jobs = boards.iter_mut().zip((0..cycles.len()).map(to_go));
        CoreError::stopped_unless(batch.advance_each(jobs, self.observer)?)?;
        let fate = |(index, board): (usize, Board)| match ends[index] {
            Some(end) => Ok(self.fate(board, end, cycles[index])),
            None if given_up.contains(&index) => self.run_alone(board, &settings_of(index)),
            None => Ok(self.fate(board, limit, None)),
        };
        boards.into_iter().enumerate().map(fate).collect()
    }

    /// Runs one board with an engine of its own.
    fn run_alone(&self, board: Board, settings: &Settings) -> Result<Fate> {
        let &Ensemble { engine, generations: limit, until_cycle, ref recording, .. } =
            self.ensemble;
        if until_cycle {
            let (board, generation, cycle) =
                find_cycle(engine, &board, settings, limit, self.observer)?;
            return Ok(self.fate(board, generation, cycle));
        }
        let advance = |engine: &mut dyn Engine, generations| {
            let done = engine.advance_observed(generations, self.observer)?;
            CoreError::stopped_unless(done == generations)
        };
        let (mut engine, mut history) = (engine.start(board, settings)?, recording.new_history()?);
        let mut done = 0;
        for &time in &recording.times {
            if recording.keeps_counts {
                advance(&mut *engine, (time - done).saturating_sub(1))?;
                let before = engine.try_board()?.try_clone()?;
                advance(&mut *engine, (time - done).min(1))?;
                history.counts.push(CellCounts::of(engine.try_board()?, &before));
            } else {
                advance(&mut *engine, time - done)?;
                history.frames.push(engine.try_board()?.try_clone()?);
            }
            done = time;
        }
        advance(&mut *engine, limit - done)?;
        Ok(self.recorded_fate(engine.try_into_board()?, history))
    }
}
