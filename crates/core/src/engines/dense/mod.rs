//! The dense engine, which computes every cell of every generation with SIMD instructions.
//! `docs/architecture.md` explains it with pictures. Start reading at `Stepper::advance` below.
//!
//! Between calls the board is in its plain layout: rows of `u64`, a bit for each cell. A [`pass`]
//! advances it by many generations in one trip through memory:
//!
//! - [`plan`] chooses how many generations, and how to cut the board into tiles;
//! - each [`tile`] saves its halo (the cells around it), so that all tiles can then work in place
//!   at the same time;
//! - a tile's rows stream through a cache-sized [`window`], where they are in an interleaved
//!   [`layout`] that needs no bit shifts;
//! - the [`kernel`] advances the rows in the window, and a [`tally`] counts their live cells if a
//!   population is wanted.
//!
//! On a twisted topology, such as a Klein bottle, the halos come from the [`unrolled`] board.
//!
//! A few generations do not repay the change of layout, so they go [`row by row`](rows). So does a
//! twisted board whose rule is not symmetric enough to unroll. A small plane or torus needs no
//! tiles, and is converted [`whole`].
//!
//! Under noise the board goes row by row too, in [`noisy_rows`], except that [`rare_flips`] alone can
//! be applied in tiles.
//!
//! A rule with more than two [`states`] has a stepper of its own, which uses the same tiles if it can.
//! Larger than Life has one in [`range`](super::range).
//!
//! In this module, a *word* is a SIMD vector of type `W`, and a *part* is one of its `u64`s.

mod access;
mod ends;
pub(super) mod kernel;
pub(super) mod kernels;
mod layout;
mod noisy_rows;
mod pass;
mod piece;
mod plan;
mod rare_flips;
mod request;
mod row_kernel;
mod rows;
mod states;
mod tally;
#[cfg(test)]
mod tests;
mod tile;
mod tiling;
mod unrolled;
mod whole;
mod window;

use crate::engines::range::RangeStepper;
use crate::engines::row_by_row::RowByRow;
use crate::noise::NoiseSource;
use crate::simd::{Word, WordJob};
use crate::{Board, Engine, Halt, Isa, Observer, Result, RowEngine, Sampler, Settings};
use kernels::{DenseKernelCache, build_kernel};
use noisy_rows::PlacedNoise;
use plan::{PlanInput, StepMethod, TilingPlan};
use request::AdvanceRequest;
use rows::KernelStepper;
use states::StateStepper;
use std::ops::Range;
use std::time::Duration;
use tiling::Tiling;
use whole::WholeBoard;

/// The fastest engine for a busy board. It computes every cell of every generation, in place.
pub struct Dense {
    board: Board,
    /// The settings, whose generation is kept up to date.
    settings: Settings,
    noise: NoiseSource,
    stepper: Box<dyn AnyStepper>,
}

impl Dense {
    /// Creates an engine that owns `board`. Fails if the processor lacks the instruction set in
    /// `settings`, or the topology or the rule does not suit the board's size.
    pub fn new(mut board: Board, settings: &Settings) -> Result<Self> {
        settings.check_board(board.width(), board.height())?;
        settings.check_isa()?;
        board.fit_to_states(settings.any_rule().states())?;
        Ok(Self {
            board,
            settings: settings.clone(),
            noise: NoiseSource::new(settings.noise),
            stepper: settings.isa.run(NewStepper(settings))?,
        })
    }

    /// Advances as [`Engine::try_advance`] does, but each population counts only `counted_rows`.
    fn advance_rows(
        &mut self,
        counted_rows: Range<usize>,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        let settings = &self.settings;
        let noise = PlacedNoise::new(&self.noise, settings, &self.board);
        let request = AdvanceRequest { settings, noise, generations, observer, counted_rows };
        let (done, outcome) = self.stepper.advance(&mut self.board, &request, sampler);
        self.settings.generation = noise.after(done).generation;
        Halt::check((done, outcome))
    }

    /// Returns whether the engine can do many generations in one trip through memory. It cannot on a
    /// twisted board whose rule lacks the twist's symmetry.
    #[doc(hidden)]
    pub fn has_deep_halos(settings: &Settings) -> bool {
        unrolled::can_unroll(settings.topology, &settings.any_rule())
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
        Ok(self.advance_rows(counted_rows, generations, sampler, observer)?)
    }
}

impl Engine for Dense {
    fn name(&self) -> &str {
        "dense"
    }

    crate::advance_through_try_advance!();

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        self.advance_rows(0..self.board.height(), generations, sampler, observer)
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

/// The engine's inner loops and buffers (a [`Stepper`]) for any SIMD type, so that the instruction
/// set can be chosen at run time.
trait AnyStepper: Send {
    /// Advances `board` as `request` asks, and reports to `sampler` the populations that it wants.
    /// Returns the number of generations done, which is fewer if the observer stopped the run,
    /// with the error if there was one.
    fn advance(
        &mut self,
        board: &mut Board,
        request: &AdvanceRequest<'_>,
        sampler: &mut Sampler<'_>,
    ) -> (u64, Result<()>);

    /// Returns the total time spent so far in building kernels for the rule.
    fn time_spent_compiling(&self) -> Duration;
}

impl AnyStepper for RangeStepper {
    fn advance(
        &mut self,
        board: &mut Board,
        request: &AdvanceRequest<'_>,
        sampler: &mut Sampler<'_>,
    ) -> (u64, Result<()>) {
        sampler.drive(
            &mut (self, board),
            request.generations,
            |(stepper, board), count| stepper.advance_unsampled(board, count, request.observer),
            |(_, board)| Ok(request.population(board)),
        )
    }

    fn time_spent_compiling(&self) -> Duration {
        Duration::ZERO
    }
}

/// A callback that creates a [`Stepper`] for the SIMD type of the chosen instruction set.
struct NewStepper<'a>(&'a Settings);

impl WordJob for NewStepper<'_> {
    type Output = Result<Box<dyn AnyStepper>>;

    fn run<W: Word>(self) -> Self::Output {
        if let Some(rule) = self.0.any_rule().as_larger_than_life() {
            return Ok(Box::new(RangeStepper::new(rule, self.0)));
        }
        if let Some(rule) = self.0.any_rule().as_many_states() {
            return Ok(Box::new(StateStepper::<W>::new(rule)?));
        }
        let kernels = DenseKernelCache::<W>::new(&self.0.any_rule(), build_kernel)?;
        Ok(Box::new(Stepper { kernels, prepared: None }))
    }
}

/// The state that the engine keeps between calls: the rule's kernel, and the buffers for running it
/// on words of type `W`.
struct Stepper<W: Word> {
    kernels: DenseKernelCache<W>,
    /// The number of generations in the last call, and the method that was prepared for it. The
    /// method is reused if the next call asks for the same number, as callers tend to.
    prepared: Option<(u64, PreparedMethod<W>)>,
}

/// A method of advancing the board, with its buffers allocated.
enum PreparedMethod<W: Word> {
    Rows(RowByRow),
    Whole(WholeBoard<W>),
    Tiles(Tiling<W>),
}

impl<W: Word> PreparedMethod<W> {
    /// Chooses the fastest way to advance `board` for `request` (row by row, whole or in tiles),
    /// and allocates its buffers.
    fn new(board: &Board, request: &AdvanceRequest<'_>) -> Result<Self> {
        let settings = request.settings;
        let (noise, mut input) = (request.noise.source, PlanInput::new::<W>(board, settings));
        input.allows_whole = request.counted_rows.len() == board.height() && !noise.has_effect();
        if noise.has_effect() {
            input.has_deep_halos =
                noise.only_rare_flips().is_some() && !unrolled::is_twisted(settings.topology);
        }
        Ok(match TilingPlan::best(&input, request.generations) {
            StepMethod::Tiles(plan) => Self::Tiles(Tiling::new(board, settings.topology, plan)?),
            StepMethod::Whole => Self::Whole(WholeBoard::new(board, settings.topology)?),
            StepMethod::RowByRow => {
                let height = RowByRow::band_height(board, settings);
                Self::Rows(rows::new_bands(board, height, settings.noise)?)
            }
        })
    }
}

impl<W: Word> AnyStepper for Stepper<W> {
    fn time_spent_compiling(&self) -> Duration {
        self.kernels.time_spent_compiling()
    }

    fn advance(
        &mut self,
        board: &mut Board,
        request: &AdvanceRequest<'_>,
        sampler: &mut Sampler<'_>,
    ) -> (u64, Result<()>) {
        // The only possible failure is an allocation before the first generation.
        self.try_advance(board, request, sampler)
            .map_or_else(|error| (0, Err(error)), |done| (done, Ok(())))
    }
}

impl<W: Word> Stepper<W> {
    /// Advances `board` as [`AnyStepper::advance`] does.
    fn try_advance(
        &mut self,
        board: &mut Board,
        request: &AdvanceRequest<'_>,
        sampler: &mut Sampler<'_>,
    ) -> Result<u64> {
        let &AdvanceRequest { settings, generations, observer, .. } = request;
        let population = |board: &Board| request.population(board);
        if sampler.until_next() == Some(0) {
            sampler.advanced(0, [population(board)]);
        }
        if generations == 0 {
            return Ok(0);
        }
        // A method that does not suit is freed before the next one is allocated.
        let reusable = self.prepared.take().filter(|(planned, _)| *planned == generations);
        let prepared = match reusable {
            Some(prepared) => prepared,
            None => (generations, PreparedMethod::new(board, request)?),
        };
        let updates = board.width() as f64 * board.height() as f64 * generations as f64;
        self.kernels.add_work(updates);
        let kernel = &**self.kernels.get();
        match &mut self.prepared.insert(prepared).1 {
            PreparedMethod::Rows(bands) => {
                let advance = |(bands, board, done): &mut (&mut RowByRow, &mut Board, u64),
                               count| {
                    let noise = request.noise.after(*done);
                    let stepper = |steps| KernelStepper { kernel, noise: noise.after(steps) };
                    let advanced = bands.advance(board, stepper, settings, count, observer);
                    *done += advanced;
                    (advanced, Ok(()))
                };
                let (done, outcome) =
                    sampler.drive(&mut (bands, board, 0), generations, advance, |(_, board, _)| {
                        Ok(population(board))
                    });
                outcome.map(|()| done)
            }
            PreparedMethod::Whole(whole) => {
                Ok(whole.advance(board, kernel, generations, sampler, observer))
            }
            PreparedMethod::Tiles(tiling) => Ok(tiling.advance(board, kernel, request, sampler)),
        }
    }
}
