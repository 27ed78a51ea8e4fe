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
/// A pattern whose population stays the same has settled, and at most sends out spaceships. That suits
/// HashLife so well that it gets this share of the future instead.
const SHARE_OF_A_SETTLED_FUTURE: f64 = 0.4;
/// A pattern that is growing will slow sparse down. That earns at most this much.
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
    /// After sparse's last two slices, and the greatest after any.
    populations: [u128; 2],
    record_population: u128,
    /// What HashLife has cost beyond what it saved.
    lost_seconds: f64,
    credit: f64,
    /// The next trial waits until it can have this long.
    least_trial: f64,
}

impl Trials {
    /// How long sparse runs before a trial is next considered.
    pub fn sparse_slice(&self) -> f64 {
        self.sparse_seconds / 6.0
    }

    pub fn hashlife_slice(&self) -> f64 {
        if self.sparse_rate.is_some() { self.credit } else { f64::MAX }
    }

    /// Takes a slice of sparse, after which `left` generations remain, and says whether HashLife
    /// should now have a trial.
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
        let population = population();
        let share = match self.populations {
            earlier if earlier == [population; 2] => SHARE_OF_A_SETTLED_FUTURE,
            // A soup that is dying down is chaotic, and will need less than its present rate suggests.
            [older, old] if older > old && old > population => 0.0,
            _ => SHARE_OF_FUTURE,
        };
        let mut future = share * left / rate;
        if population > self.record_population {
            let if_growing = future * (1.0 + left / self.sparse_generations / 2.0);
            future = future.max(if_growing.min(MOST_CREDIT_FOR_GROWTH));
        }
        self.populations = [self.populations[1], population];
        self.record_population = self.record_population.max(population);
        future = future.min(MOST_FUTURE_FOR_PAST * self.sparse_seconds + FUTURE_WITHOUT_A_PAST);
        self.credit = SHARE_OF_PAST * self.sparse_seconds + future - self.lost_seconds;

        self.least_trial =
            self.least_trial.max(FIRST_TRIAL).max(3.0 * MOVING_A_CELL * population as f64);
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Three slices of a millisecond, which leave 20 more to do.
    fn earns_a_trial(populations: [u128; 3]) -> bool {
        let mut trials = Trials { record_population: 1000, ..Trials::default() };
        populations.iter().any(|&population| trials.after_sparse(600, 1e-3, 12_000, || population))
    }

    #[test]
    fn a_short_run_earns_a_trial_by_settling_or_by_growing() {
        assert!(!earns_a_trial([500, 400, 400]));
        assert!(earns_a_trial([400, 400, 400]));
        assert!(earns_a_trial([500, 900, 1500]));
    }
}
