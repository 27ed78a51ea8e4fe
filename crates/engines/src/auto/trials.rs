//! How much time HashLife gets to prove itself. All times are in seconds.
//!
//! Nothing short of running HashLife tells whether it will pay. So it earns *credit*, a small share
//! of sparse's time. A trial spends that, and ends when it is gone. Whatever HashLife saves
//! adds to it, so HashLife keeps the run for as long as it is ahead.

/// Credit is this share of the time that sparse has had, and this share of what it would still need.
const SHARE_OF_PAST: f64 = 0.04;
const SHARE_OF_FUTURE: f64 = 0.02;
/// The future is only a guess, so its credit is at most this many times the past, plus a little.
const MOST_FUTURE_FOR_PAST: f64 = 4.0;
const FUTURE_WITHOUT_A_PAST: f64 = 0.05;
/// A young pattern may yet grow, and slow sparse down. That possibility earns at most this much.
const MOST_CREDIT_FOR_GROWTH: f64 = 0.006;
/// Moving a live cell to HashLife and back. A trial must be several times as long as the move.
const MOVING_A_CELL: f64 = 4e-8;
const FIRST_TRIAL: f64 = 1e-3;
/// No engine is asked to run for less.
pub const LEAST_SLICE: f64 = 2e-4;

#[derive(Default)]
pub struct Trials {
    sparse_seconds: f64,
    sparse_generations: f64,
    /// Sparse's latest generations a second. None if sparse cannot run these cells, so that
    /// HashLife has no rival.
    sparse_rate: Option<f64>,
    /// What HashLife has cost beyond what it saved.
    lost_seconds: f64,
    credit: f64,
    /// The next trial waits until it can have this long.
    least_trial: f64,
}

impl Trials {
    /// How long sparse runs before a trial is next considered.
    pub fn sparse_slice(&self) -> f64 {
        self.sparse_seconds / 3.0
    }

    pub fn hashlife_slice(&self) -> f64 {
        if self.sparse_rate.is_some() { self.credit } else { f64::MAX }
    }

    /// Takes a slice of sparse, after which `left` generations remain, and says whether HashLife
    /// should now have a trial. The population is asked for only if it matters.
    pub fn after_sparse(
        &mut self,
        done: u64,
        seconds: f64,
        left: u64,
        population: impl FnOnce() -> u128,
    ) -> bool {
        self.sparse_seconds += seconds;
        if done == 0 || left == 0 {
            return false;
        }
        let (rate, left) = (done as f64 / seconds, left as f64);
        self.sparse_rate = Some(rate);
        self.sparse_generations += done as f64;
        let if_steady = SHARE_OF_FUTURE * left / rate;
        let if_growing = if_steady * (1.0 + left / self.sparse_generations / 2.0);
        let future = (if_steady.max(if_growing.min(MOST_CREDIT_FOR_GROWTH)))
            .min(MOST_FUTURE_FOR_PAST * self.sparse_seconds + FUTURE_WITHOUT_A_PAST);
        self.credit = SHARE_OF_PAST * self.sparse_seconds + future - self.lost_seconds;

        self.least_trial = self.least_trial.max(FIRST_TRIAL);
        if self.credit >= self.least_trial {
            self.least_trial = self.least_trial.max(3.0 * MOVING_A_CELL * population() as f64);
        }
        let is_due = self.credit >= self.least_trial;
        if is_due {
            self.least_trial *= 2.0;
        }
        is_due
    }

    /// Takes the time of a move to HashLife. The way back will take about as long.
    pub fn after_move(&mut self, seconds: f64) {
        self.lost_seconds += 2.0 * seconds;
    }

    /// Takes a slice of HashLife, and says whether its credit is used up.
    pub fn after_hashlife(&mut self, done: u64, seconds: f64) -> bool {
        let Some(rate) = self.sparse_rate else { return false };
        let saved = done as f64 / rate - seconds;
        self.credit += saved;
        self.lost_seconds = (self.lost_seconds - saved).max(0.0);
        self.credit < LEAST_SLICE
    }

    /// Sparse cannot take the cells, so HashLife keeps them whatever it costs.
    pub fn end(&mut self) {
        self.sparse_rate = None;
    }
}
