//! `auto` on a bounded board: dense while it is hot, and sparse once it has cooled.

use swarlife_core::{
    Activity, Board, Dense, Engine, Error, Isa, Observer, Result, Sampler, Settings, Sparse,
};

/// What a generation of the sparse engine costs with every tile awake, in dense generations.
const SPARSE_COST: f64 = 2.6;
/// What a tile with cells costs to move into the sparse engine and back, likewise.
const HANDOVER_COST: f64 = 40.0;
/// What counting the cells costs in the sparse and in the dense engine, in their own generations.
const SAMPLE_COSTS: [f64; 2] = [10.0, 0.5];
/// A dense call shorter than this many cell updates would not repay the look at the board after it.
const UPDATES_BETWEEN_LOOKS: f64 = 2e9;
/// The sparse engine is quickest to stop at a multiple of this many generations.
const SPARSE_STEP: u64 = 6;
/// Dense runs with this many generations to go are watched for a cycle.
const LONG_RUN: u64 = 1 << 17;

/// The time of a sparse generation over that of a dense one, on a board of this many cells. Part
/// of a sparse step is on one thread, so more threads favour dense. So do frequent samples.
pub(crate) fn relative_cost(
    activity: Activity,
    cells: f64,
    settings: &Settings,
    sampler: &Sampler<'_>,
) -> f64 {
    let threads = (settings.workers.count() as f64).min(cells / 1e6).max(1.0);
    let [sparse, dense] = SAMPLE_COSTS.map(|cost| 1.0 + cost / sampler.every().get() as f64);
    activity.awake * SPARSE_COST * (0.6 + 0.4 * threads) * sparse / dense
}

enum State {
    Dense(Box<Dense>),
    Sparse(Box<Sparse>),
}

impl State {
    fn into_board(self) -> Board {
        match self {
            Self::Dense(engine) => engine.into_board(),
            Self::Sparse(engine) => engine.into_board(),
        }
    }
}

pub(crate) struct AutoBoard {
    /// None only while it changes.
    state: Option<State>,
    settings: Settings,
    cells: f64,
    /// False once the sparse engine has refused the world, or run out of memory.
    may_go_sparse: bool,
    has_skipped_cells: bool,
    /// Generations until the board is next looked at.
    until_look: u64,
}

impl AutoBoard {
    pub fn new(board: Board, settings: &Settings) -> Result<Self> {
        let cells = board.width() as f64 * board.height() as f64;
        let state = Some(State::Dense(Box::new(Dense::new(board, settings)?)));
        Ok(Self {
            state,
            settings: settings.clone(),
            cells,
            may_go_sparse: true,
            has_skipped_cells: false,
            until_look: 0,
        })
    }

    fn engine(&mut self) -> &mut dyn Engine {
        match self.state.as_mut().expect("there is always a state between calls") {
            State::Dense(engine) => &mut **engine,
            State::Sparse(engine) => &mut **engine,
        }
    }

    fn switch(&mut self, to_sparse: bool) -> Result<()> {
        let Some(mut board) = self.state.take().map(State::into_board) else { return Ok(()) };
        if to_sparse {
            match Sparse::try_new(board, &self.settings) {
                Ok(engine) => {
                    (self.state, self.has_skipped_cells) =
                        (Some(State::Sparse(Box::new(engine))), true);
                    return Ok(());
                }
                Err((unchanged, _)) => (board, self.may_go_sparse) = (unchanged, false),
            }
        }
        // This passed the same checks when the run began.
        self.state = Some(State::Dense(Box::new(Dense::new(board, &self.settings)?)));
        Ok(())
    }

    /// Changes engine if that pays, with `left` generations to go, and says when to look again.
    fn look(&mut self, left: u64, sampler: &Sampler<'_>) -> Result<()> {
        // Whole passes of the dense engine. On a small board, a multiple of the commonest periods too.
        self.until_look = ((UPDATES_BETWEEN_LOOKS / self.cells).clamp(256.0, 3840.0) as u64)
            .next_multiple_of(256);
        match &mut self.state {
            Some(State::Dense(dense)) if self.may_go_sparse && self.cells * left as f64 > 1e8 => {
                let Ok(activity) = Activity::sample(dense.board(), &self.settings) else {
                    self.may_go_sparse = false;
                    return Ok(());
                };
                if left as f64
                    * (1.0 - relative_cost(activity, self.cells, &self.settings, sampler))
                    > 1.0 + HANDOVER_COST * activity.occupied
                {
                    self.until_look = 8 * SPARSE_STEP;
                    self.switch(true)?;
                }
            }
            Some(State::Sparse(sparse)) => {
                let activity = sparse.activity();
                if relative_cost(activity, self.cells, &self.settings, sampler) > 1.3 {
                    self.switch(false)?;
                } else {
                    // It keeps count as it goes, so a look costs nothing.
                    self.until_look = 40 * SPARSE_STEP;
                }
            }
            _ => {}
        }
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
    ) -> Result<u64> {
        let Some(State::Sparse(sparse)) = &mut self.state else {
            let generations = left.min(self.until_look);
            return self.engine().advance_sampled(generations, sampler, observer);
        };
        let is_cold = sparse.activity().awake < 0.02 && done > LONG_RUN;
        let generations = if is_cold {
            left
        } else {
            left.min(self.until_look.max(done / 4 / SPARSE_STEP * SPARSE_STEP))
        };
        let outcome = sampler.drive(
            sparse,
            generations,
            |sparse, generations| sparse.advance_while_able(generations, observer),
            |sparse| Ok(sparse.population().into()),
        );
        match outcome {
            (done, Err(Error::OutOfMemory { .. })) => {
                self.may_go_sparse = false;
                self.switch(false).map(|()| done)
            }
            (done, outcome) => outcome.map(|()| done),
        }
    }
}

/// Brent's method on whole boards, for worlds that stay with the dense engine.
#[derive(Default)]
struct Mark {
    board: Option<Board>,
    generation: u64,
    period: Option<u64>,
}

impl Mark {
    /// A period, once a board has been the marked one.
    fn compare(&mut self, board: &Board, generation: u64, max_memory: Option<u64>) -> Option<u64> {
        if self.period.is_none() && self.board.as_ref() == Some(board) {
            self.period = Some(generation - self.generation).filter(|&period| period > 0);
        } else if self.period.is_none() && generation / 2 >= self.generation {
            // With no room for a copy, the run simply takes its time.
            let is_allowed = max_memory
                .is_none_or(|limit| (board.width().div_ceil(8) * board.height()) as u64 <= limit);
            self.board = None;
            self.board = is_allowed.then(|| board.try_clone().ok()).flatten();
            self.generation = generation;
        }
        self.period
    }
}

impl Engine for AutoBoard {
    fn name(&self) -> &str {
        if matches!(self.state, Some(State::Sparse(_))) { "sparse" } else { "dense" }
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
        // This takes a sample that is due at the start.
        self.engine().advance_sampled(0, sampler, observer)?;
        let (mut done, mut mark) = (0, Mark::default());
        while done < generations && !observer.should_stop() {
            if self.until_look == 0 {
                self.look(generations - done, sampler)?;
            }
            let advanced = self.advance_a_while(generations - done, done, sampler, observer)?;
            (done, self.until_look) = (done + advanced, self.until_look.saturating_sub(advanced));
            if let Some(State::Dense(dense)) = &mut self.state
                && done >= 4096
                && generations - done >= LONG_RUN
                && let Some(period) = mark.compare(dense.board(), done, self.settings.max_memory)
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
        self.state.expect("there is always a state between calls").into_board()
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
