//! `auto` on a bounded board: dense or a GPU while it is busy, and sparse once it has settled.
//!
//! The run goes in *stretches*. After each, the three are compared by their cost, whose unit is the
//! time of one dense generation.

use super::costs::{handover_cost, sparse_cost};
use super::offload::Offload;
use super::repeats::RepeatWatch;
use std::time::Instant;
use swarlife_core::{
    Activity, Board, Dense, DeviceInfo, Engine, Error, Halt, Isa, Observer, Result, Sampler,
    Settings, Sparse,
};

/// A dense stretch of fewer cell updates would not repay the look at the board after it.
const UPDATES_IN_A_STRETCH: f64 = 2e9;
/// A rest of the run with fewer cell updates is not worth a look.
const LEAST_UPDATES_LEFT: f64 = 1e8;
/// The sparse engine is quickest to stop at a multiple of this many generations.
const SPARSE_STEP: u64 = 6;
/// Stretches on a GPU double from the first of these to the second. Only after those of full length
/// is the board fetched and looked at, which takes as long as some 5,000 generations.
const FIRST_GPU_STRETCH: u64 = 48;
const FULL_GPU_STRETCH: u64 = 245_760;
/// Sparse or a GPU is left only for an engine that is this many times as fast.
const CLEAR_GAIN: f64 = 1.3;
/// Runs with this many generations to go are watched for a cycle.
const LONG_RUN: u64 = 1 << 17;

enum State {
    Dense(Box<Dense>),
    Sparse(Box<Sparse>),
    Gpu(Box<dyn Engine>),
}

#[derive(Clone, Copy, PartialEq)]
enum Choice {
    Dense,
    Sparse,
    Gpu,
}

impl State {
    fn engine(&self) -> &dyn Engine {
        match self {
            Self::Dense(engine) => &**engine,
            Self::Sparse(engine) => &**engine,
            Self::Gpu(engine) => &**engine,
        }
    }

    fn engine_mut(&mut self) -> &mut dyn Engine {
        match self {
            Self::Dense(engine) => &mut **engine,
            Self::Sparse(engine) => &mut **engine,
            Self::Gpu(engine) => &mut **engine,
        }
    }

    fn into_engine(self) -> Box<dyn Engine> {
        match self {
            Self::Dense(engine) => engine,
            Self::Sparse(engine) => engine,
            Self::Gpu(engine) => engine,
        }
    }

    fn choice(&self) -> Choice {
        match self {
            Self::Dense(_) => Choice::Dense,
            Self::Sparse(_) => Choice::Sparse,
            Self::Gpu(_) => Choice::Gpu,
        }
    }
}

const HAS_A_STATE: &str = "the state is missing only during a switch";

pub(crate) struct AutoBoard {
    state: Option<State>,
    settings: Settings,
    cells: f64,
    /// False once the sparse engine has refused the world, or run out of memory.
    may_go_sparse: bool,
    offload: Offload,
    /// The GPU that the run was last on, for the warning if it proves slower than the CPU.
    last_gpu: Option<DeviceInfo>,
    has_skipped_cells: bool,
    /// The generations of all calls so far.
    age: u64,
    /// The generations of this stretch, and those of them that are still to do.
    stretch: u64,
    until_look: u64,
}

impl AutoBoard {
    pub fn new(board: Board, settings: &Settings) -> Result<Self> {
        let cells = board.width() as f64 * board.height() as f64;
        Ok(Self {
            state: Some(State::Dense(Box::new(Dense::new(board, settings)?))),
            settings: settings.clone(),
            cells,
            may_go_sparse: true,
            offload: Offload::new(cells, settings),
            last_gpu: None,
            has_skipped_cells: false,
            age: 0,
            stretch: 0,
            until_look: 0,
        })
    }

    fn state(&self) -> &State {
        self.state.as_ref().expect(HAS_A_STATE)
    }

    fn engine(&mut self) -> &mut dyn Engine {
        self.state.as_mut().expect(HAS_A_STATE).engine_mut()
    }

    /// Whether looking at the whole board now would cost little beside the stretch before.
    fn is_board_at_hand(&self) -> bool {
        match self.state() {
            State::Dense(_) => true,
            State::Sparse(_) => false,
            State::Gpu(_) => self.stretch == FULL_GPU_STRETCH && self.until_look == 0,
        }
    }

    /// Moves the cells to another engine. If that one cannot take them, they go to dense.
    fn switch(&mut self, choice: Choice, observer: &dyn Observer) -> Result<()> {
        // A GPU that fails here stays in place, to give its error to every later call.
        self.engine().try_board()?;
        let board = self.state.take().expect(HAS_A_STATE).into_engine().try_into_board()?;
        let started = match choice {
            Choice::Dense => Err(board),
            Choice::Sparse => match Sparse::try_new(board, &self.settings) {
                Ok(engine) => Ok(State::Sparse(Box::new(engine))),
                Err((board, _)) => {
                    self.may_go_sparse = false;
                    Err(board)
                }
            },
            Choice::Gpu => match swarlife_gpu::try_start(board, &self.settings) {
                Ok(engine) => {
                    self.last_gpu = engine.device().cloned();
                    Ok(State::Gpu(engine))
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
        self.has_skipped_cells |= matches!(started, Ok(State::Sparse(_)));
        // Dense passed its checks when the run began, so it cannot fail now.
        let dense = |board| Dense::new(board, &self.settings).map(|it| State::Dense(Box::new(it)));
        self.state = Some(started.or_else(dense)?);
        Ok(())
    }

    /// The cost of going on with sparse, or of moving there. It is infinite where it is unknown.
    fn cost_of_sparse(&mut self, left: u64, sampler: &Sampler<'_>) -> Result<f64> {
        if let State::Sparse(sparse) = self.state() {
            return Ok(sparse_cost(sparse.activity(), self.cells, &self.settings, sampler));
        }
        if !self.may_go_sparse
            || !self.is_board_at_hand()
            || self.cells * left as f64 <= LEAST_UPDATES_LEFT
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

    /// Changes engine if that pays, with `left` generations to go, and starts a new stretch.
    fn look(&mut self, left: u64, sampler: &Sampler<'_>, observer: &dyn Observer) -> Result<()> {
        let current = self.state().choice();
        let gpu = match current {
            Choice::Gpu => self.offload.cost(),
            _ => self.offload.cost_with_move(self.age, left),
        };
        let sparse = self.cost_of_sparse(left, sampler)?;
        let weighed = |(choice, cost): (Choice, f64)| {
            (
                choice,
                if choice == current && choice != Choice::Dense { cost / CLEAR_GAIN } else { cost },
            )
        };
        let others = [(Choice::Sparse, sparse), (Choice::Gpu, gpu)].map(weighed).into_iter();
        let (best, _) =
            others.fold((Choice::Dense, 1.0), |best, it| if it.1 < best.1 { it } else { best });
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
            // Whole passes of the dense engine. On a small board, a multiple of the commonest periods too.
            (Choice::Dense, _) => ((UPDATES_IN_A_STRETCH / self.cells).clamp(256.0, 3840.0) as u64)
                .next_multiple_of(256),
            (Choice::Sparse, false) => 8 * SPARSE_STEP,
            // It keeps count as it goes, so a look costs nothing.
            (Choice::Sparse, true) => 40 * SPARSE_STEP,
            (Choice::Gpu, false) => FIRST_GPU_STRETCH,
            (Choice::Gpu, true) => FULL_GPU_STRETCH.min(2 * self.stretch),
        };
        self.until_look = self.stretch;
        Ok(())
    }

    /// Advances up to the next look. The sparse engine goes on for longer each time that it is
    /// kept, since it finds cycles only within a call.
    fn advance_a_while(
        &mut self,
        left: u64,
        done: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        let generations = match self.state() {
            State::Sparse(sparse) if sparse.activity().awake < 0.02 && done > LONG_RUN => left,
            State::Sparse(_) => self.until_look.max(done / 4 / SPARSE_STEP * SPARSE_STEP),
            _ => self.until_look,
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
            // It has run out of memory, and dense needs none.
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
        let (mut done, mut watch, max_memory) =
            (0, RepeatWatch::default(), self.settings.max_memory);
        while done < generations && !observer.should_stop() {
            if self.until_look == 0 {
                // Only a GPU that has failed makes this fail.
                self.look(generations - done, sampler, observer)
                    .map_err(Halt::at_an_unknown_generation)?;
            }
            let advanced = self
                .advance_a_while(generations - done, done, sampler, observer)
                .map_err(|halt| halt.preceded_by(done))?;
            (done, self.until_look) = (done + advanced, self.until_look.saturating_sub(advanced));
            self.age = self.age.saturating_add(advanced);
            if self.is_board_at_hand()
                && done >= 4096
                && generations - done >= LONG_RUN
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
                (done, self.has_skipped_cells) = (done + skipped, true);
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
