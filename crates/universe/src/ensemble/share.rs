//! One thread's share of an ensemble: some boards with one rule, in a batch or one by one.
//!
//! Either way a board has the same fate.

use super::{Ensemble, Fate, Source};
use crate::{Error, Result};
use swarlife_core::{Batch, Board, Cycle, Engine, Observer, Settings, Topology};
use swarlife_engines::{CycleFinder, find_transient, smallest_period};

/// In a run of this many generations, small boards have mostly settled long before the end. So a
/// batch first looks for cycles in this share of it, and jumps ahead through those that it finds.
const LONG_RUN: u64 = 1 << 16;
const SEARCHED_SHARE: u64 = 16;

pub(super) fn searches(ensemble: &Ensemble) -> bool {
    ensemble.until_cycle || ensemble.generations >= LONG_RUN
}

/// Whether a batch is quicker for this many boards than one engine for each.
pub(super) fn suits_a_batch(ensemble: &Ensemble, boards: usize) -> bool {
    let Ensemble { size: (width, height), settings, .. } = ensemble;
    let cells = width.saturating_mul(*height);
    // The speed of one board alone, in hundredths of a full batch's. A search looks at every generation.
    let speed_alone = match settings.topology {
        _ if ensemble.until_cycle => 5,
        Topology::Plane | Topology::Torus => 10 + cells / 200,
        _ => 2 + cells / 2000,
    };
    ensemble.engine == swarlife_engines::auto()
        && !settings.device.names_a_gpu()
        && cells <= 1 << 16
        && 100 * boards > speed_alone * Batch::capacity(settings)
}

pub(super) struct Share<'a> {
    pub ensemble: &'a Ensemble,
    pub settings: Settings,
    pub observer: &'a dyn Observer,
}

impl Share<'_> {
    /// None if it was stopped.
    pub fn run(&self, cells: Vec<Source>) -> Result<Option<Vec<Fate>>> {
        let (width, height) = self.ensemble.size;
        let board = |cells: Source| match cells {
            Source::Soup(soup) => Ok(soup.board(width, height, &self.settings.workers)?),
            Source::Board(board) if (board.width(), board.height()) == (width, height) => Ok(board),
            Source::Board(board) => Err(Error::Invalid(format!(
                "a board is {}x{}, and the ensemble's are {width}x{height}",
                board.width(),
                board.height()
            ))),
        };
        if self.observer.should_stop() {
            return Ok(None);
        }
        if suits_a_batch(self.ensemble, cells.len()) {
            return self.run_batch(cells.into_iter().map(board).collect::<Result<_>>()?);
        }
        cells.into_iter().map(|cells| self.run_alone(board(cells)?)).collect()
    }

    fn fate(&self, board: Board, generation: u64, cycle: Option<Cycle>) -> Fate {
        Fate { population: board.population(&self.settings.workers), board, generation, cycle }
    }

    fn run_batch(&self, mut boards: Vec<Board>) -> Result<Option<Vec<Fate>>> {
        let &Ensemble { size: (width, height), generations: limit, until_cycle, .. } =
            self.ensemble;
        let mut batch = Batch::new(width, height, &self.settings)?;
        let searched = match searches(self.ensemble) {
            true if until_cycle => limit,
            true => limit / SEARCHED_SHARE,
            false => {
                let is_done = batch.advance(&mut boards, limit, self.observer)?;
                return Ok(is_done.then(|| {
                    boards.into_iter().map(|board| self.fate(board, limit, None)).collect()
                }));
            }
        };
        let Some(cycles) = batch.advance_to_cycles(&mut boards, searched, self.observer)? else {
            return Ok(None);
        };
        let finder = CycleFinder::new(width, height, &[]);
        let seen_at =
            |cycle: &Option<Cycle>| finder.end_of_search(cycle.filter(|_| until_cycle)?, limit);
        let ends: Vec<Option<u64>> = cycles.iter().map(seen_at).collect();
        let to_go = cycles.iter().zip(&ends).map(|(cycle, end)| match cycle {
            Some(cycle) => (end.unwrap_or(limit) - cycle.first_repeat()) % cycle.period,
            None => limit - searched,
        });
        let is_done = batch.advance_each(boards.iter_mut().zip(to_go), self.observer)?;
        let fate = |((board, cycle), end): ((Board, Option<Cycle>), Option<u64>)| {
            self.fate(board, end.unwrap_or(limit), end.and(cycle))
        };
        Ok(is_done.then(|| boards.into_iter().zip(cycles).zip(ends).map(fate).collect()))
    }

    fn run_alone(&self, board: Board) -> Result<Option<Fate>> {
        let (limit, start) = (
            self.ensemble.generations,
            self.ensemble.until_cycle.then(|| board.try_clone()).transpose()?,
        );
        let mut engine = self.ensemble.engine.start(board, &self.settings)?;
        let ending = match start {
            Some(start) => self.search(&mut *engine, &start),
            None => self.advance(&mut *engine, limit).map(|()| (limit, None)),
        };
        match ending {
            Ok((generation, cycle)) => {
                Ok(Some(self.fate(engine.try_into_board()?, generation, cycle)))
            }
            Err(error) => error.map_or(Ok(None), |error| Err(error.into())),
        }
    }

    /// An error of None means that it was stopped.
    fn advance(
        &self,
        engine: &mut dyn Engine,
        generations: u64,
    ) -> Result<(), Option<swarlife_core::Error>> {
        if engine.advance_observed(generations, self.observer)? < generations {
            Err(None)
        } else {
            Ok(())
        }
    }

    fn search(
        &self,
        engine: &mut dyn Engine,
        start: &Board,
    ) -> Result<(u64, Option<Cycle>), Option<swarlife_core::Error>> {
        let (settings, limit) = (&self.settings, self.ensemble.generations);
        let digest_after = |engine: &mut dyn Engine, generations| {
            self.advance(engine, generations)?;
            Ok::<_, Option<_>>(engine.try_board()?.digest(&settings.workers))
        };
        let (mut finder, mut generation) =
            (CycleFinder::new(start.width(), start.height(), &[]), 0);
        loop {
            let next = finder.next_look().min(limit);
            let digest = digest_after(engine, next - generation)?;
            generation = next;
            if let Some(distance) = finder.look(generation, digest)
                && let Some(period) = smallest_period(engine.try_board()?, settings, distance)?
            {
                let transient = find_transient(
                    finder.possible_transients(generation, distance, period),
                    period,
                    |generations| {
                        let (mut again, mut at) =
                            (self.ensemble.engine.start(start.try_clone()?, settings)?, 0);
                        generations
                            .iter()
                            .map(|&next| {
                                digest_after(&mut *again, next - std::mem::replace(&mut at, next))
                            })
                            .collect()
                    },
                )?;
                return Ok((generation, Some(Cycle::new(transient, period))));
            }
            if generation == limit {
                return Ok((limit, None));
            }
        }
    }
}
