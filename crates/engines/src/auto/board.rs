//! The `auto` engine on a bounded board. The dense engine or a GPU runs the board while it is busy,
//! and the sparse engine takes over once it has settled. A very small job goes to a classic engine.
//!
//! The run is cut into *stretches* of generations. After each stretch, the engines are
//! compared by their cost, whose unit is the time of one dense generation. Start reading at
//! `AutoBoard::choose`.

use super::costs::{handover_cost, sparse_cost};
use super::offload::Offload;
use super::repeats::RepeatWatch;
use super::small_jobs::is_small;
use crate::sparse_board::{SparseEngine, start_sparse};
use std::time::Instant;
use swarlife_core::{
    Activity, Board, Dense, DeviceInfo, Engine, Error, Halt, Isa, Observer, Result, Sampler,
    Settings,
};

/// The cell updates that the dense engine does before the choice of engine is reconsidered. Fewer
/// would not repay measuring the board's activity afterwards.
const UPDATES_IN_A_STRETCH: f64 = 2e9;
/// The board's activity is not measured when the rest of the run has fewer cell updates than this.
const LEAST_UPDATES_LEFT: f64 = 1e8;
/// The sparse engine is quickest to stop at a multiple of this many generations.
const SPARSE_STEP: u64 = 6;
/// The generations that a GPU first runs before the choice of engine is reconsidered. That interval
/// doubles up to `FULL_GPU_STRETCH`. The board is downloaded and sampled only after intervals of
/// full length, because that takes as long as some 5,000 generations.
const FIRST_GPU_STRETCH: u64 = 48;
const FULL_GPU_STRETCH: u64 = 245_760;
/// The run leaves the sparse engine or a GPU only for an engine that is this many times as fast.
const CLEAR_GAIN: f64 = 1.3;
/// Runs with this many generations to go are watched for a cycle.
const LONG_RUN: u64 = 1 << 17;
/// A board of at most this many cells soon settles and is cheap to copy, so it is always watched for
/// a cycle.
const SMALL_BOARD: f64 = 65_536.0;
/// The most cells that a classic engine is given, since it may need a second board.
const MOST_CLASSIC_CELLS: f64 = 7e7;

/// The engine that holds the board now.
enum OnBoard {
    /// The sparse engine keeps its type, because it is asked how active the board is.
    Sparse(Box<dyn SparseEngine>),
    Other(Choice, Box<dyn Engine>),
}

/// A kind of engine that the board can be moved to.
#[derive(Clone, Copy, PartialEq)]
enum Choice {
    /// The SWAR engine, or the lookup engine if the rule is not outer-totalistic.
    Classic,
    Dense,
    Sparse,
    Gpu,
}

impl OnBoard {
    fn dense(board: Board, settings: &Settings) -> Result<Self> {
        Ok(Self::Other(Choice::Dense, Box::new(Dense::new(board, settings)?)))
    }

    fn engine(&self) -> &dyn Engine {
        match self {
            Self::Sparse(engine) => &**engine,
            Self::Other(_, engine) => &**engine,
        }
    }

    fn engine_mut(&mut self) -> &mut dyn Engine {
        match self {
            Self::Sparse(engine) => &mut **engine,
            Self::Other(_, engine) => &mut **engine,
        }
    }

    fn into_engine(self) -> Box<dyn Engine> {
        match self {
            Self::Sparse(engine) => engine,
            Self::Other(_, engine) => engine,
        }
    }

    fn choice(&self) -> Choice {
        match self {
            Self::Sparse(_) => Choice::Sparse,
            Self::Other(choice, _) => *choice,
        }
    }
}

const HAS_A_STATE: &str = "the state is missing only during a switch";

/// The engine that runs a bounded board by moving it to whichever other engine is fastest.
pub(crate) struct AutoBoard {
    state: Option<OnBoard>,
    settings: Settings,
    cells: f64,
    /// The number of cells when each row is rounded up to whole `u64`s.
    padded_cells: f64,
    /// Roughly how many times longer the dense engine may take for a cell than under Life.
    slowness: f64,
    has_many_states: bool,
    /// Whether the sparse engine may be chosen. This becomes false once it has refused the world or
    /// run out of memory.
    may_go_sparse: bool,
    offload: Offload,
    /// The GPU that the run was last on, for the warning if it proves slower than the CPU.
    last_gpu: Option<DeviceInfo>,
    has_skipped_cells: bool,
    /// The number of generations that all calls so far have computed.
    age: u64,
    /// The number of generations from the last choice of engine to the next.
    stretch: u64,
    /// The generations that remain until the engine is next chosen.
    left_in_stretch: u64,
}

impl AutoBoard {
    pub fn new(board: Board, settings: &Settings) -> Result<Self> {
        let cells = board.width() as f64 * board.height() as f64;
        Ok(Self {
            has_many_states: settings.any_rule().states() > 2,
            slowness: if settings.any_rule().is_life_like() { 1.0 } else { 100.0 },
            padded_cells: board.width().next_multiple_of(64) as f64 * board.height() as f64,
            state: Some(OnBoard::dense(board, settings)?),
            settings: settings.clone(),
            cells,
            may_go_sparse: crate::sparse().supports(settings).is_ok(),
            offload: Offload::new(cells, settings),
            last_gpu: None,
            has_skipped_cells: false,
            age: 0,
            stretch: 0,
            left_in_stretch: 0,
        })
    }

    fn state(&self) -> &OnBoard {
        self.state.as_ref().expect(HAS_A_STATE)
    }

    fn engine(&mut self) -> &mut dyn Engine {
        self.state.as_mut().expect(HAS_A_STATE).engine_mut()
    }

    /// Returns whether reading the whole board now would cost little beside the generations since
    /// the engine was last chosen.
    fn is_board_cheap_to_read(&self) -> bool {
        match self.state().choice() {
            Choice::Classic | Choice::Dense => true,
            // With two states the sparse engine finds cycles itself, and is never read.
            Choice::Sparse => self.has_many_states && self.left_in_stretch == 0,
            Choice::Gpu => self.stretch == FULL_GPU_STRETCH && self.left_in_stretch == 0,
        }
    }

    /// Moves the cells to the chosen engine, or to the dense engine if the chosen one refuses them.
    fn switch(&mut self, choice: Choice, observer: &dyn Observer) -> Result<()> {
        // A GPU that fails here stays in place, to give its error to every later call.
        self.engine().try_board()?;
        let board = self.state.take().expect(HAS_A_STATE).into_engine().try_into_board()?;
        let started = match choice {
            Choice::Dense => Err(board),
            Choice::Classic => {
                let classic = crate::table::classic_for(&self.settings.any_rule());
                match board.try_clone().and_then(|copy| classic.start(copy, &self.settings)) {
                    Ok(engine) => Ok(OnBoard::Other(choice, engine)),
                    Err(_) => Err(board),
                }
            }
            Choice::Sparse => match start_sparse(board, &self.settings) {
                Ok(engine) => Ok(OnBoard::Sparse(engine)),
                Err((board, _)) => {
                    self.may_go_sparse = false;
                    Err(board)
                }
            },
            Choice::Gpu => match swarlife_gpu::try_start(board, &self.settings) {
                Ok(engine) => {
                    self.last_gpu = engine.device().cloned();
                    Ok(OnBoard::Other(choice, engine))
                }
                Err((board, error)) => {
                    self.offload.is_possible = false;
                    // Most machines have no GPU, and their users need not hear of it.
                    if self.offload.is_named || !matches!(error, Error::NoGpu(_)) {
                        observer.warned(&format!("{error}; using the CPU"));
                    }
                    Err(board)
                }
            },
        };
        self.has_skipped_cells |= matches!(started, Ok(OnBoard::Sparse(_)));
        // Dense passed its checks when the run began, so it cannot fail now.
        self.state = Some(started.or_else(|board| OnBoard::dense(board, &self.settings))?);
        Ok(())
    }

    /// Returns the time of a generation with the sparse engine relative to the dense one, including
    /// a share of the move there if another engine has the cells. An unknown cost is returned as
    /// infinity.
    fn cost_of_sparse(&mut self, left: u64, sampler: &Sampler<'_>) -> Result<f64> {
        if let OnBoard::Sparse(sparse) = self.state() {
            return Ok(sparse_cost(sparse.activity(), self.cells, &self.settings, sampler));
        }
        if !self.may_go_sparse
            || !self.is_board_cheap_to_read()
            || self.cells * self.slowness * left as f64 <= LEAST_UPDATES_LEFT
        {
            return Ok(f64::INFINITY);
        }
        let settings = self.settings.clone();
        let activity = Activity::sample(self.engine().try_board()?, &settings);
        self.may_go_sparse = activity.is_ok();
        Ok(activity.map_or(f64::INFINITY, |activity| {
            sparse_cost(activity, self.cells, &settings, sampler) + handover_cost(activity, left)
        }))
    }

    /// Returns whether a classic engine would do the `left` generations sooner than the dense one.
    fn suits_a_classic(&self, left: u64) -> bool {
        let rule = self.settings.any_rule();
        let [earlier, now] = [self.age, left].map(|count| self.padded_cells * count as f64);
        // Row by row, the many logic gates of a rule without symmetry are slower than a table.
        let goes_row_by_row = !Dense::has_deep_halos(&self.settings);
        self.padded_cells <= MOST_CLASSIC_CELLS
            && rule.is_life_like()
            && (is_small(&rule, earlier, now)
                || goes_row_by_row && rule.as_outer_totalistic().is_none())
    }

    /// Moves to the fastest engine for the `left` generations to go, and sets when to choose again.
    fn choose(&mut self, left: u64, sampler: &Sampler<'_>, observer: &dyn Observer) -> Result<()> {
        let current = self.state().choice();
        let gpu = match current {
            Choice::Gpu => self.offload.cost(),
            _ => self.offload.cost_with_move(self.age, left),
        };
        let sparse = self.cost_of_sparse(left, sampler)?;
        // The current engine gets a discount, so that near ties do not cause moves.
        let mut best = Choice::Dense;
        let mut least_cost = 1.0;
        for (choice, cost) in [(Choice::Sparse, sparse), (Choice::Gpu, gpu)] {
            let cost = if choice == current { cost / CLEAR_GAIN } else { cost };
            if cost < least_cost {
                best = choice;
                least_cost = cost;
            }
        }
        let may_go_classic = current == Choice::Classic || self.age == 0;
        if best == Choice::Dense && may_go_classic && self.suits_a_classic(left) {
            best = Choice::Classic;
        }
        if best == Choice::Dense
            && self.offload.has_gpu_proved_slower()
            && let Some(device) = self.last_gpu.take()
        {
            self.offload.is_possible = false;
            observer.warned(&format!(
                "{device} is slower than the CPU here, or is busy; using the CPU"
            ));
        }
        if best != current {
            self.switch(best, observer)?;
        }

        self.stretch = match (self.state().choice(), best == current) {
            (Choice::Classic, _) => left.min(3840),
            // A dense stretch is a whole number of passes. On a small board, it is also a multiple
            // of the commonest periods, once the board is no longer young.
            (Choice::Dense, _) if self.cells <= SMALL_BOARD && self.age < 3840 => 256,
            (Choice::Dense, _) => ((UPDATES_IN_A_STRETCH / self.cells / self.slowness)
                .clamp(256.0, 3840.0) as u64)
                .next_multiple_of(256),
            (Choice::Sparse, false) => 8 * SPARSE_STEP,
            // The board is read after each of these stretches, to be compared for a cycle.
            (Choice::Sparse, true) if self.has_many_states => {
                240 * (1 + self.cells as u64 / 200_000)
            }
            // The sparse engine tracks its activity as it runs, so frequent comparisons cost
            // nothing.
            (Choice::Sparse, true) => 40 * SPARSE_STEP,
            (Choice::Gpu, false) => FIRST_GPU_STRETCH,
            (Choice::Gpu, true) => FULL_GPU_STRETCH.min(2 * self.stretch),
        };
        self.left_in_stretch = self.stretch;
        Ok(())
    }

    /// Advances until the engine is next to be chosen, and returns the generations done. The sparse
    /// engine runs for longer each time that it is kept, since it finds cycles only within one
    /// call.
    fn advance_one_stretch(
        &mut self,
        left: u64,
        done: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        let generations = match self.state() {
            _ if self.has_many_states => self.left_in_stretch,
            OnBoard::Sparse(sparse) if sparse.activity().awake < 0.02 && done > LONG_RUN => left,
            OnBoard::Sparse(_) => self.left_in_stretch.max(done / 4 / SPARSE_STEP * SPARSE_STEP),
            _ => self.left_in_stretch,
        };
        let engine = self.engine();
        let (start, compiling_before) = (Instant::now(), engine.time_spent_compiling());
        let outcome = engine.try_advance(generations.min(left), sampler, observer);
        let time = start.elapsed().saturating_sub(engine.time_spent_compiling() - compiling_before);
        match (outcome, self.state().choice()) {
            (Ok(advanced), Choice::Dense) => {
                self.offload.dense_timings.record(advanced, time);
                Ok(advanced)
            }
            (Ok(advanced), Choice::Gpu) => {
                self.offload.gpu_timings.record(advanced, time);
                Ok(advanced)
            }
            // The sparse engine has run out of memory, and the dense engine needs no more.
            (Err(Halt { generations: Some(advanced), .. }), Choice::Sparse) => {
                self.may_go_sparse = false;
                Halt::check((advanced, self.switch(Choice::Dense, observer)))
            }
            (outcome, _) => outcome,
        }
    }
}

impl Engine for AutoBoard {
    fn name(&self) -> &str {
        self.state().engine().name()
    }

    swarlife_core::advance_through_try_advance!();

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        // This takes a sample that is due at the start.
        self.engine().try_advance(0, sampler, observer)?;
        let mut done = 0;
        let mut watch = RepeatWatch::default();
        let max_memory = self.settings.max_memory;
        while done < generations && !observer.should_stop() {
            if self.left_in_stretch == 0 {
                // Only a GPU that has failed makes this fail.
                self.choose(generations - done, sampler, observer)
                    .map_err(Halt::at_an_unknown_generation)?;
            }
            let advanced = self
                .advance_one_stretch(generations - done, done, sampler, observer)
                .map_err(|halt| halt.preceded_by(done))?;
            done += advanced;
            self.left_in_stretch = self.left_in_stretch.saturating_sub(advanced);
            self.age = self.age.saturating_add(advanced);
            if self.is_board_cheap_to_read()
                && done < generations
                && (self.cells <= SMALL_BOARD || done >= 4096 && generations - done >= LONG_RUN)
                && let Some(period) = watch.compare(
                    self.engine().try_board().map_err(Halt::at_an_unknown_generation)?,
                    done,
                    max_memory,
                )
            {
                let before_sample =
                    sampler.until_next().map_or(u64::MAX, |left| left.saturating_sub(1));
                let skipped = (generations - done).min(before_sample) / period * period;
                sampler.advanced(skipped, []);
                observer.progressed(skipped as f64);
                done += skipped;
                self.has_skipped_cells = true;
            }
        }
        Ok(done)
    }

    fn board(&mut self) -> &Board {
        self.engine().board()
    }

    fn population(&mut self) -> u64 {
        self.engine().population()
    }

    fn into_board(self: Box<Self>) -> Board {
        self.state.expect(HAS_A_STATE).into_engine().into_board()
    }

    fn try_board(&mut self) -> Result<&Board> {
        self.engine().try_board()
    }

    fn try_population(&mut self) -> Result<u64> {
        self.engine().try_population()
    }

    fn try_into_board(self: Box<Self>) -> Result<Board> {
        self.state.expect(HAS_A_STATE).into_engine().try_into_board()
    }

    fn device(&self) -> Option<&DeviceInfo> {
        self.state().engine().device()
    }

    fn isa(&self) -> Isa {
        self.settings.isa
    }

    fn threads(&self) -> usize {
        self.settings.workers.count()
    }

    fn has_skipped_cells(&self) -> bool {
        self.has_skipped_cells
    }
}
