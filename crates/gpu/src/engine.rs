//! The GPU engine. Its cells stay on the GPU, and are downloaded only when they are asked for.

use crate::card::Card;
use crate::check::check;
use crate::driver::Driver;
use crate::fork::{LeakAfterFork, ensure_not_forked};
use crate::kernel::{Shape, Sides, StepKernel};
use crate::plan::Plan;
use crate::resident::Resident;
use crate::tiles::Tiles;
use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};
use swarlife_core::{
    AnyRule, Board, DeviceInfo, Engine, Error, Halt, Observer, Result, RowEngine, Sampler,
    Settings, Topology,
};

/// The GPU engine: a board on the GPU, and a copy on the host that may be out of date.
pub struct Gpu<D: Driver> {
    resident: LeakAfterFork<Resident<D>>,
    settings: Settings,
    board: Board,
    is_board_current: bool,
    /// The GPU's first error, which every later call returns, since its results cannot be trusted.
    failure: Option<String>,
    /// A warning that is kept until the engine is given a progress observer to report it to.
    warning: Option<String>,
}

/// Checks the kernels against the CPU, and then copies `board` to the GPU.
pub fn prepare<D: Driver>(
    card: Arc<Card<D>>,
    plan: &Plan,
    board: &Board,
    settings: &Settings,
) -> Result<Resident<D>> {
    let tiles =
        Tiles::new(plan, (board.width(), board.height()), settings.topology == Topology::Torus);
    let kernel = StepKernel {
        circuit: D::circuit(&settings.any_rule()),
        shape: plan.shape,
        generations: plan.shape.depth,
        masked_words: masked_words(plan.shape, &settings.any_rule(), &tiles),
        counts: false,
    };
    check(&card, &kernel, &tiles, settings, false)?;
    Resident::new(card, plan, tiles, kernel, board)
}

/// Returns [`StepKernel::masked_words`]: the words that must be masked to keep the outside dead.
///
/// Without B0 it is enough to keep the two columns beside a plane dead, since nothing can then be
/// born further out. A torus has copies of its opposite edges there instead.
fn masked_words(Shape { words, sides, .. }: Shape, rule: &AnyRule, tiles: &Tiles) -> u32 {
    let for_width = |width: usize| {
        let right = 1 << (width % words as usize);
        match sides {
            _ if rule.has_b0() => (1 << words) - 1,
            // A whole unit of padding stays dead by itself.
            Sides::Shuffled if width.is_multiple_of(32 * words as usize) => 0,
            Sides::Shuffled => right,
            Sides::Overlapped => 1 << (words - 1) | right,
        }
    };
    tiles.widths_at_the_right_edge().fold(0, |masked, width| masked | for_width(width))
}

impl<D: Driver> Gpu<D> {
    /// Creates the engine. `resident`, the board on the GPU, must be the result of [`prepare`] for
    /// `board`.
    pub fn new(resident: Resident<D>, board: Board, settings: &Settings) -> Self {
        Self {
            resident: resident.into(),
            settings: settings.clone(),
            board,
            is_board_current: true,
            failure: None,
            warning: None,
        }
    }

    pub fn with_warning(self, warning: Option<String>) -> Self {
        Self { warning, ..self }
    }

    /// Runs `work` unless the GPU has failed or the process has forked, and remembers any error.
    fn unless_failed<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        ensure_not_forked()?;
        if let Some(failure) = &self.failure {
            return Err(Error::Device(failure.clone()));
        }
        work(self).inspect_err(|error| self.failure = Some(error.to_string()))
    }

    /// Compiles and checks the kernels that count cells. Most runs count nothing on the GPU, so
    /// this is put off until they are needed.
    fn check_counting(&mut self) -> Result<()> {
        let start = Instant::now();
        let Resident { card, kernel, tiles, .. } = &*self.resident;
        check(card, kernel, tiles, &self.settings, true)?;
        self.resident.time_spent_compiling += start.elapsed();
        Ok(())
    }

    /// Counts the live cells in `rows`. The host counts a whole board if its copy is current.
    fn population_of(&mut self, rows: Range<usize>) -> Result<u64> {
        if self.is_board_current && rows.len() == self.board.height() {
            return Ok(self.board.population(&self.settings.workers));
        }
        self.check_counting()?;
        Ok(self.resident.population(rows)? as u64)
    }
}

impl<D: Driver> RowEngine for Gpu<D> {
    fn host_board(&self) -> &Board {
        &self.board
    }

    fn host_board_mut(&mut self) -> &mut Board {
        &mut self.board
    }

    fn fetch_rows(&mut self, rows: Range<usize>) -> Result<()> {
        self.unless_failed(|gpu| {
            if !gpu.is_board_current {
                gpu.resident.download(&mut gpu.board, rows.clone())?;
                gpu.is_board_current = rows.len() == gpu.board.height();
            }
            Ok(())
        })
    }

    fn send_rows(&mut self, rows: Range<usize>) -> Result<()> {
        self.unless_failed(|gpu| gpu.resident.upload(&gpu.board, rows))
    }

    fn copy_rows(
        &mut self,
        first_row: usize,
        source: &dyn RowEngine,
        rows: Range<usize>,
    ) -> Result<()> {
        let source = (source as &dyn Any).downcast_ref::<Self>();
        let source =
            source.filter(|source| Arc::ptr_eq(&source.resident.card, &self.resident.card));
        let source =
            source.ok_or_else(|| Error::Invalid("the rows are on another device".into()))?;
        self.is_board_current = false;
        self.unless_failed(|gpu| gpu.resident.copy_rows(first_row, &source.resident, rows))
    }

    fn advance_counting(
        &mut self,
        counted_rows: Range<usize>,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        // A call for no generations may come with an observer that passes nothing on.
        if let Some(warning) = self.warning.take_if(|_| generations > 0) {
            observer.warned(&warning);
        }
        self.unless_failed(|gpu| {
            if sampler.until_next().is_some_and(|until| until < generations) {
                gpu.check_counting()?;
            }
            let mut done = 0;
            while done < generations && !observer.should_stop() {
                gpu.is_board_current = false;
                let (advanced, populations) = gpu.resident.advance_a_while(
                    generations - done,
                    counted_rows.clone(),
                    sampler,
                )?;
                sampler.advanced(advanced, populations);
                observer.progressed(advanced as f64);
                done += advanced;
            }
            if sampler.until_next() == Some(0) {
                sampler.advanced(0, [gpu.population_of(counted_rows)?.into()]);
            }
            Ok(done)
        })
    }
}

impl<D: Driver> Engine for Gpu<D> {
    fn name(&self) -> &str {
        "gpu"
    }

    swarlife_core::advance_through_try_advance!();

    /// Advances the board. A GPU that fails loses the cells, so an error never says how many
    /// generations were done.
    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        self.advance_counting(0..self.board.height(), generations, sampler, observer)
            .map_err(Halt::at_an_unknown_generation)
    }

    fn try_board(&mut self) -> Result<&Board> {
        self.fetch_rows(0..self.board.height())?;
        Ok(&self.board)
    }

    fn try_population(&mut self) -> Result<u64> {
        self.unless_failed(|gpu| gpu.population_of(0..gpu.board.height()))
    }

    fn time_spent_compiling(&self) -> Duration {
        self.resident.time_spent_compiling
    }

    fn try_into_board(mut self: Box<Self>) -> Result<Board> {
        self.try_board()?;
        Ok(self.board)
    }

    fn board(&mut self) -> &Board {
        self.try_board().expect("only try_board can report a GPU's failure")
    }

    fn population(&mut self) -> u64 {
        self.try_population().expect("only try_population can report a GPU's failure")
    }

    fn into_board(self: Box<Self>) -> Board {
        self.try_into_board().expect("only try_into_board can report a GPU's failure")
    }

    fn device(&self) -> Option<&DeviceInfo> {
        Some(&self.resident.card.info)
    }
}
