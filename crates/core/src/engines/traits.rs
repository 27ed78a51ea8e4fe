//! What every engine offers.

use crate::{Board, DeviceInfo, Halt, Isa, Observer, Plane, Result, Sampler, Workers};
use std::any::Any;
use std::ops::Range;
use std::time::Duration;

/// An algorithm that holds a bounded board and advances it.
///
/// An engine may keep the cells in any form between calls, so it should be asked for many
/// generations at once, and for its board only when that is needed.
///
/// A GPU can fail, and take the cells with it. Then [`Engine::try_board`] and its like return an
/// error, while [`Engine::board`] and its like panic. On the CPU both kinds always succeed.
pub trait Engine: Send {
    /// Its name, as in a summary.
    fn name(&self) -> &str;

    /// Advances by `generations`, or by fewer if `observer` asks to stop, and returns how many.
    ///
    /// The board is at a whole generation afterwards, after an error too.
    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64>;

    /// The board as it is now.
    fn board(&mut self) -> &Board;

    /// Advances by `generations`.
    fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_observed(generations, &()).map(drop)
    }

    /// Like [`Engine::advance_observed`], and gives `sampler` the populations that it asks for.
    ///
    /// By default it stops at each. An engine that can count on the way does better.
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

    /// Like [`Engine::advance_sampled`], but a failure tells how far it had come, so that the work
    /// can be saved. By default that is unknown. An engine that can fail midway should say.
    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        self.advance_sampled(generations, sampler, observer).map_err(Halt::at_an_unknown_generation)
    }

    /// The number of live cells.
    fn population(&mut self) -> u64 {
        self.board().population(&Workers::one())
    }

    /// Ends the engine and gives its board back, with no copy.
    fn into_board(self: Box<Self>) -> Board;

    /// [`Engine::board`], or the error of a device that has failed.
    fn try_board(&mut self) -> Result<&Board> {
        Ok(self.board())
    }

    /// [`Engine::population`], or the error of a device that has failed.
    fn try_population(&mut self) -> Result<u64> {
        Ok(self.population())
    }

    /// [`Engine::into_board`], or the error of a device that has failed.
    fn try_into_board(self: Box<Self>) -> Result<Board> {
        Ok(self.into_board())
    }

    /// The GPU that it runs on, or none on the CPU.
    fn device(&self) -> Option<&DeviceInfo> {
        None
    }

    /// The instruction set that it runs on.
    fn isa(&self) -> Isa {
        Isa::Portable
    }

    /// The most threads that it uses.
    fn threads(&self) -> usize {
        1
    }

    /// Whether it has left out work, so that its rate of cell updates is only an effective one.
    fn has_skipped_cells(&self) -> bool {
        false
    }

    /// Returns how much of its calls' time so far has gone into compiling kernels, so that a timing
    /// can leave that out.
    #[doc(hidden)]
    fn time_spent_compiling(&self) -> Duration {
        Duration::ZERO
    }
}

/// An engine that can hand over and take a few rows, while the rest of its board stays where it is.
///
/// Rows pass through the *host board*, which is in ordinary memory. The dense engine computes on
/// that board itself. A GPU computes on a copy, so rows must be fetched before they are read there,
/// and sent after they have been changed.
pub trait RowEngine: Engine + Any {
    /// Returns the host board. Only the rows that were fetched since the last change are up to date.
    fn host_board(&self) -> &Board;

    /// Returns the host board for changes, which take effect once their rows are sent.
    fn host_board_mut(&mut self) -> &mut Board;

    /// Brings `rows` of the host board up to date.
    fn fetch_rows(&mut self, rows: Range<usize>) -> Result<()>;

    /// Replaces the engine's `rows` with those of the host board.
    fn send_rows(&mut self, rows: Range<usize>) -> Result<()>;

    /// Replaces the engine's rows from `first_row` on with `rows` of `source`, without a trip
    /// through the host. The two engines must have the same width and the same device.
    fn copy_rows(
        &mut self,
        first_row: usize,
        source: &dyn RowEngine,
        rows: Range<usize>,
    ) -> Result<()>;

    /// Advances as [`Engine::advance_sampled`] does, but each sample counts only `counted_rows`.
    fn advance_counting(
        &mut self,
        counted_rows: Range<usize>,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64>;
}

/// An algorithm that holds cells on the infinite plane and advances them. See [`Engine`] too.
pub trait PlaneEngine: Send {
    /// Its name, as in a summary.
    fn name(&self) -> &str;

    /// Advances by `generations`, or by fewer if `observer` asks to stop, and returns how many.
    ///
    /// After an error, such as a lack of memory, the cells are at some earlier whole generation.
    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64>;

    /// A copy of the cells as they are now, in whichever form suits the engine.
    fn cells(&mut self) -> Result<Plane>;

    /// Advances by `generations`.
    fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_observed(generations, &()).map(drop)
    }

    /// See [`Engine::advance_sampled`].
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

    /// See [`Engine::try_advance`].
    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        self.advance_sampled(generations, sampler, observer).map_err(Halt::at_an_unknown_generation)
    }

    /// The number of live cells.
    fn population(&mut self) -> Result<u128> {
        Ok(self.cells()?.population())
    }

    /// The instruction set that it runs on.
    fn isa(&self) -> Isa {
        Isa::Portable
    }

    /// The most threads that it uses.
    fn threads(&self) -> usize {
        1
    }
}
