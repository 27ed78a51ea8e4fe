//! Runs one thread's share of an ensemble: some boards with one rule, either together in a batch or
//! one by one. A board has the same fate either way.

use super::{BoardSource, Ensemble, Fate};
use crate::states::check_states;
use crate::{Error, Result};
use swarlife_core::Error as CoreError;
use swarlife_core::{Batch, Board, Cycle, Observer, Settings, Topology};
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
    ensemble.until_cycle || ensemble.generations >= LONG_RUN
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
    // The speed of one board alone, as a percentage of a full batch's. A search is slowest alone,
    // because it looks at every generation.
    let speed_alone = match settings.topology {
        _ if ensemble.until_cycle => 5 + cells / 2500,
        Topology::Plane | Topology::Torus => 10 + cells / 200,
        _ => 2 + cells / 2000,
    };
    speed_alone * Batch::capacity(settings) / 100 + 1
}

/// The context in which one thread runs the boards that it has taken from a run of many.
pub(super) struct Share<'a> {
    pub ensemble: &'a Ensemble,
    pub settings: Settings,
    pub observer: &'a dyn Observer,
}

impl Share<'_> {
    /// Runs the boards, and returns their final cells, populations and cycles. Fails with
    /// [`Error::Stopped`] if the observer asks.
    pub fn run(&self, cells: Vec<BoardSource>) -> Result<Vec<Fate>> {
        let (width, height) = self.ensemble.size;
        let board = |cells: BoardSource| match cells {
            BoardSource::Soup(soup) => Ok(soup.board(width, height, &self.settings.workers)?),
            BoardSource::Board(board) if (board.width(), board.height()) == (width, height) => {
                check_states(CellsView::Board(&board), &self.settings.any_rule())?;
                Ok(board)
            }
            BoardSource::Board(board) => Err(Error::Invalid(format!(
                "a board is {}x{}, and the ensemble's are {width}x{height}",
                board.width(),
                board.height()
            ))),
        };
        if self.observer.should_stop() {
            return Err(Error::Stopped);
        }
        if self.settings.any_rule().is_life_like() && suits_a_batch(self.ensemble, cells.len()) {
            return self.run_batch(cells.into_iter().map(board).collect::<Result<_>>()?);
        }
        cells.into_iter().map(|cells| self.run_alone(board(cells)?)).collect()
    }

    fn fate(&self, board: Board, generation: u64, cycle: Option<Cycle>) -> Fate {
        Fate { population: board.population(&self.settings.workers), board, generation, cycle }
    }

    /// Runs `boards` together in a [`Batch`]. After a search for cycles, each board is advanced to
    /// the phase that it would have had at the end of a run on its own. The last few boards of a
    /// search start again, each with an engine of its own.
    fn run_batch(&self, mut boards: Vec<Board>) -> Result<Vec<Fate>> {
        let &Ensemble { size: (width, height), generations: limit, until_cycle, .. } =
            self.ensemble;
        let mut batch = Batch::new(width, height, &self.settings)?;
        let searched = match searches(self.ensemble) {
            true if until_cycle => limit,
            true => limit / SEARCH_DIVISOR,
            false => {
                CoreError::stopped_unless(batch.advance(&mut boards, limit, self.observer)?)?;
                return Ok(boards.into_iter().map(|board| self.fate(board, limit, None)).collect());
            }
        };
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
            None if given_up.contains(&index) => self.run_alone(board),
            None => Ok(self.fate(board, limit, None)),
        };
        boards.into_iter().enumerate().map(fate).collect()
    }

    /// Runs one board with an engine of its own.
    fn run_alone(&self, board: Board) -> Result<Fate> {
        let &Ensemble { engine, generations: limit, until_cycle, .. } = self.ensemble;
        if until_cycle {
            let (board, generation, cycle) =
                find_cycle(engine, &board, &self.settings, limit, self.observer)?;
            return Ok(self.fate(board, generation, cycle));
        }
        let mut engine = engine.start(board, &self.settings)?;
        CoreError::stopped_unless(engine.advance_observed(limit, self.observer)? == limit)?;
        Ok(self.fate(engine.try_into_board()?, limit, None))
    }
}
