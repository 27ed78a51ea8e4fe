//! The traits that engines implement: [`Engine`] for a bounded board, [`PlaneEngine`] for the
//! infinite plane, and [`RowEngine`] for one process's part of a board.

use crate::{Board, DeviceInfo, Halt, Isa, Observer, Plane, Result, Sampler, Workers};
use std::any::Any;
use std::ops::Range;
use std::time::Duration;

/// An algorithm that holds a bounded board and advances it.
///
/// An engine may keep the cells in any form between calls, so it should be asked for many
/// generations at once, and for its board only when that is needed.
///
/// A GPU can fail, and lose the cells. Then [`Engine::try_board`], [`Engine::try_population`] and
/// [`Engine::try_into_board`] return an error, while their counterparts without `try_` panic. On
/// the CPU both kinds always succeed.
pub trait Engine: Send {
    /// Returns the engine's name, as it appears in the summary of a run.
    fn name(&self) -> &str;

    /// Advances the board by `generations`, or by fewer if `observer` asks to stop, and returns the
    /// number of generations done.
    ///
    /// Afterwards all of the board is at the same generation, even after an error.
    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64>;

    /// Returns the board at the current generation.
    fn board(&mut self) -> &Board;

    /// Advances the board by `generations`.
    fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_observed(generations, &()).map(drop)
    }

    /// Advances the board as [`Engine::advance_observed`] does, and gives `sampler` the populations
    /// that it asks for.
    ///
    /// The default implementation pauses at each sample to count. An engine that can count while it
    /// runs should override it.
    fn advance_sampled(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        let advance =
            |engine: &mut Self, generations| match engine.advance_observed(generations, observer) {
                Ok(done) => (done, Ok(())),
                Err(error) => (0, Err(error)),
            };
        let (done, outcome) =
            sampler.drive(self, generations, advance, |engine| Ok(engine.try_population()?.into()));
        outcome.map(|()| done)
    }

    /// Advances the board as [`Engine::advance_sampled`] does, but an error also tells how many
    /// generations were done, so that the work can be saved.
    ///
    /// The default implementation reports that number as unknown. An engine that can fail midway
    /// should override it.
    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        self.advance_sampled(generations, sampler, observer).map_err(Halt::at_an_unknown_generation)
    }

    /// Returns the number of live cells.
    fn population(&mut self) -> u64 {
        self.board().population(&Workers::one())
    }

    /// Consumes the engine and returns its board, without copying it.
    fn into_board(self: Box<Self>) -> Board;

    /// Returns the board as [`Engine::board`] does, or an error if the GPU has failed.
    fn try_board(&mut self) -> Result<&Board> {
        Ok(self.board())
    }

    /// Returns the number of live cells, or an error if the GPU has failed.
    fn try_population(&mut self) -> Result<u64> {
        Ok(self.population())
    }

    /// Consumes the engine and returns its board, or an error if the GPU has failed.
    fn try_into_board(self: Box<Self>) -> Result<Board> {
        Ok(self.into_board())
    }

    /// Returns the GPU that the engine runs on, or `None` if it runs on the CPU.
    fn device(&self) -> Option<&DeviceInfo> {
        None
    }

    /// Returns the instruction set that the engine uses.
    fn isa(&self) -> Isa {
        Isa::Portable
    }

    /// Returns the most threads that the engine uses.
    fn threads(&self) -> usize {
        1
    }

    /// Returns whether the engine has skipped cells instead of computing them all. If so, its rate
    /// of cell updates is only an effective rate.
    fn has_skipped_cells(&self) -> bool {
        false
    }

    /// Returns how much of the time in this engine's calls so far has gone into compiling kernels,
    /// so that a timing can leave that out.
    #[doc(hidden)]
    fn time_spent_compiling(&self) -> Duration {
        Duration::ZERO
    }
}

/// An engine whose rows can be read and replaced a few at a time, while the rest of its board stays
/// where it is.
///
/// Rows pass through the *host board*, which is in ordinary memory. The dense engine computes on
/// that board itself. A GPU computes on a copy, so rows must be fetched before they are read there,
/// and sent after they have been changed.
pub trait RowEngine: Engine + Any {
    /// Returns the copy of the board that is in CPU memory. Only the rows fetched since the last
    /// change are up to date.
    fn host_board(&self) -> &Board;

    /// Returns the copy of the board that is in CPU memory, for writing. Changes take effect once
    /// their rows are sent to the engine.
    fn host_board_mut(&mut self) -> &mut Board;

    /// Brings `rows` of the board's copy in CPU memory up to date.
    fn fetch_rows(&mut self, rows: Range<usize>) -> Result<()>;

    /// Replaces the engine's `rows` with those of the board's copy in CPU memory.
    fn send_rows(&mut self, rows: Range<usize>) -> Result<()>;

    /// Replaces the engine's rows from `first_row` on with `rows` of `source`, without a trip
    /// through CPU memory. The two engines must have the same width and the same device.
    fn copy_rows(
        &mut self,
        first_row: usize,
        source: &dyn RowEngine,
        rows: Range<usize>,
    ) -> Result<()>;

    /// Advances as [`Engine::advance_sampled`] does, but each population counts only
    /// `counted_rows`.
    fn advance_counting(
        &mut self,
        counted_rows: Range<usize>,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64>;
}

/// An algorithm that holds cells on the infinite plane and advances them. [`Engine`] is its
/// counterpart for a bounded board.
pub trait PlaneEngine: Send {
    /// Returns the engine's name, as it appears in the summary of a run.
    fn name(&self) -> &str;

    /// Advances the cells by `generations`, or by fewer if `observer` asks to stop, and returns the
    /// number of generations done.
    ///
    /// After an error, such as a lack of memory, the cells are at some earlier whole generation.
    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64>;

    /// Returns a copy of the current cells, in whichever form suits the engine.
    fn cells(&mut self) -> Result<Plane>;

    /// Advances the cells by `generations`.
    fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_observed(generations, &()).map(drop)
    }

    /// Advances the cells as [`PlaneEngine::advance_observed`] does, and gives `sampler` the
    /// populations that it asks for. See [`Engine::advance_sampled`].
    fn advance_sampled(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        let advance =
            |engine: &mut Self, generations| match engine.advance_observed(generations, observer) {
                Ok(done) => (done, Ok(())),
                Err(error) => (0, Err(error)),
            };
        let (done, outcome) = sampler.drive(self, generations, advance, Self::population);
        outcome.map(|()| done)
    }

    /// Advances the cells as [`PlaneEngine::advance_sampled`] does, but an error also tells how
    /// many generations were done, if the engine knows. See [`Engine::try_advance`].
    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        self.advance_sampled(generations, sampler, observer).map_err(Halt::at_an_unknown_generation)
    }

    /// Returns the number of live cells.
    fn population(&mut self) -> Result<u128> {
        Ok(self.cells()?.population())
    }

    /// Returns the instruction set that the engine uses.
    fn isa(&self) -> Isa {
        Isa::Portable
    }

    /// Returns the most threads that the engine uses.
    fn threads(&self) -> usize {
        1
    }
}

/// Writes `advance_observed` and `advance_sampled` in terms of `try_advance`, so that an [`Engine`]
/// or a [`PlaneEngine`] needs to write only that one method.
///
/// The traits' own defaults lead the other way, and engines outside the project rely on that.
#[doc(hidden)]
#[macro_export]
macro_rules! advance_through_try_advance {
    () => {
        fn advance_observed(
            &mut self,
            generations: u64,
            observer: &dyn $crate::Observer,
        ) -> $crate::Result<u64> {
            self.advance_sampled(generations, &mut $crate::Sampler::never(), observer)
        }

        fn advance_sampled(
            &mut self,
            generations: u64,
            sampler: &mut $crate::Sampler<'_>,
            observer: &dyn $crate::Observer,
        ) -> $crate::Result<u64> {
            Ok(self.try_advance(generations, sampler, observer)?)
        }
    };
}
