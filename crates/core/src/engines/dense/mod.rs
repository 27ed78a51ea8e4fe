//! The tuned engine. `docs/architecture.md` explains it with pictures.
//!
//! The board stays in its plain layout. A [`pass`] advances it by many generations:
//!
//! - [`plan`] chooses how many, and how to cut the board into tiles;
//! - each [`tile`] saves the cells around it, so that all tiles can then work in place at once;
//! - a tile's rows stream through a cache-sized [`window`], in the shift-free [`layout`];
//! - the [`kernel`] advances the rows in the window, and a [`tally`] counts them if that is asked for.
//!
//! A few generations do not repay the change of layout, so they go [`row by row`](rows). So do
//! the topologies other than plane and torus, whose halos are not simply copies of rows. A small
//! board needs no tiles, and is converted [`whole`].

mod access;
mod ends;
pub(super) mod kernel;
pub(super) mod kernels;
mod layout;
mod pass;
mod piece;
mod plan;
mod row_kernel;
mod rows;
mod tally;
#[cfg(test)]
mod tests;
mod tile;
mod tiling;
mod whole;
mod window;

use crate::engines::row_by_row::RowByRow;
use crate::simd::{Word, WordJob};
use crate::{Board, Engine, Halt, Isa, Observer, Result, RowEngine, Sampler, Settings};
use kernels::Kernels;
use plan::{Plan, Problem, Way};
use rows::RowStepper;
use std::ops::Range;
use std::time::Duration;
use tiling::Tiling;
use whole::Whole;

/// The fastest engine for a busy board. It computes every cell of every generation, in place.
pub struct Dense {
    board: Board,
    settings: Settings,
    stepper: Box<dyn Advance>,
}

impl Dense {
    /// Takes over `board`. Fails if the processor lacks the instruction set in `settings`, or the
    /// topology does not suit the board's size.
    pub fn new(board: Board, settings: &Settings) -> Result<Self> {
        settings.topology.check_size(board.width(), board.height())?;
        settings.check_isa()?;
        Ok(Self {
            board,
            settings: settings.clone(),
            stepper: settings.isa.run(NewStepper(settings)),
        })
    }
}

impl RowEngine for Dense {
    fn host_board(&self) -> &Board {
        &self.board
    }

    fn host_board_mut(&mut self) -> &mut Board {
        &mut self.board
    }

    fn fetch_rows(&mut self, _: Range<usize>) -> Result<()> {
        Ok(())
    }

    fn send_rows(&mut self, _: Range<usize>) -> Result<()> {
        Ok(())
    }

    fn copy_rows(
        &mut self,
        first_row: usize,
        source: &dyn RowEngine,
        rows: Range<usize>,
    ) -> Result<()> {
        for (to, from) in (first_row..).zip(rows) {
            self.board
                .edit_row_words(to, |row| row.copy_from_slice(source.host_board().row_words(from)));
        }
        Ok(())
    }

    fn advance_counting(
        &mut self,
        counted_rows: Range<usize>,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        let request = Request { settings: &self.settings, generations, observer, counted_rows };
        self.stepper.advance(&mut self.board, &request, sampler)
    }
}

impl Engine for Dense {
    fn name(&self) -> &str {
        "dense"
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        self.advance_sampled(generations, &mut Sampler::never(), observer)
    }

    fn advance_sampled(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        self.advance_counting(0..self.board.height(), generations, sampler, observer)
    }

    /// It can fail only in finding memory, which it does before the first generation.
    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        self.advance_sampled(generations, sampler, observer).map_err(|error| Halt::after(0, error))
    }

    fn board(&mut self) -> &Board {
        &self.board
    }

    fn population(&mut self) -> u64 {
        self.board.population(&self.settings.workers)
    }

    fn into_board(self: Box<Self>) -> Board {
        self.board
    }

    fn isa(&self) -> Isa {
        self.settings.isa
    }

    fn threads(&self) -> usize {
        self.settings.workers.count()
    }

    fn time_spent_compiling(&self) -> Duration {
        self.stepper.time_spent_compiling()
    }
}

/// What one call asks for.
struct Request<'a> {
    settings: &'a Settings,
    generations: u64,
    observer: &'a dyn Observer,
    /// The rows whose cells make up a sample.
    counted_rows: Range<usize>,
}

/// Hides the word type of a [`Stepper`].
trait Advance: Send {
    fn advance(
        &mut self,
        board: &mut Board,
        request: &Request<'_>,
        sampler: &mut Sampler<'_>,
    ) -> Result<u64>;

    fn time_spent_compiling(&self) -> Duration;
}

struct NewStepper<'a>(&'a Settings);

impl WordJob for NewStepper<'_> {
    type Output = Box<dyn Advance>;

    fn run<W: Word>(self) -> Self::Output {
        Box::new(Stepper { kernels: Kernels::<W>::new(self.0.any_rule()), prepared: None })
    }
}

struct Stepper<W: Word> {
    kernels: Kernels<W>,
    /// The last number of generations that was asked for, and what was prepared for it. Callers tend
    /// to ask for the same number again.
    prepared: Option<(u64, Stepping<W>)>,
}

enum Stepping<W: Word> {
    Rows(RowByRow),
    Whole(Whole<W>),
    Tiles(Tiling<W>),
}

impl<W: Word> Stepping<W> {
    fn new(board: &Board, request: &Request<'_>) -> Result<Self> {
        let settings = request.settings;
        let counts_every_row = request.counted_rows.len() == board.height();
        let problem = Problem { counts_every_row, ..Problem::new::<W>(board, settings) };
        Ok(match Plan::best(&problem, request.generations) {
            Way::Tiles(plan) => Self::Tiles(Tiling::new(board, settings.topology, plan)?),
            Way::Whole => Self::Whole(Whole::new(&problem)?),
            Way::RowByRow => Self::Rows(RowByRow::new::<RowStepper<W>>(
                board,
                RowByRow::band_height(board, settings),
            )?),
        })
    }
}

impl<W: Word> Advance for Stepper<W> {
    fn time_spent_compiling(&self) -> Duration {
        self.kernels.time_spent_compiling
    }

    fn advance(
        &mut self,
        board: &mut Board,
        request: &Request<'_>,
        sampler: &mut Sampler<'_>,
    ) -> Result<u64> {
        let &Request { settings, generations, observer, ref counted_rows } = request;
        let population =
            |board: &Board| board.population_of(counted_rows.clone(), &settings.workers).into();
        if sampler.until_next() == Some(0) {
            sampler.advanced(0, [population(board)]);
        }
        if generations == 0 {
            return Ok(0);
        }
        let reusable =
            self.prepared.take().filter(|(prepared_for, _)| *prepared_for == generations);
        let prepared = match reusable {
            Some(prepared) => prepared,
            None => (generations, Stepping::new(board, request)?),
        };
        let kernel = self
            .kernels
            .for_updates(board.width() as f64 * board.height() as f64 * generations as f64);
        match &mut self.prepared.insert(prepared).1 {
            Stepping::Rows(bands) => {
                let stepper = RowStepper(kernel);
                let (done, outcome) = sampler.drive(
                    &mut (bands, board),
                    generations,
                    |(bands, board), count| {
                        (bands.advance(board, &stepper, settings, count, observer), Ok(()))
                    },
                    |(_, board)| Ok(population(board)),
                );
                outcome.map(|()| done)
            }
            Stepping::Whole(whole) => {
                Ok(whole.advance(board, kernel, generations, sampler, observer))
            }
            Stepping::Tiles(tiling) => Ok(tiling.advance(board, kernel, request, sampler)),
        }
    }
}
