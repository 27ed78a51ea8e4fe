//! Decides how much time HashLife gets to prove itself. All times are in seconds.
//!
//! The only way to tell whether HashLife will be faster is to run it. So HashLife earns *credit*,
//! which is a small share of the sparse engine's time. A trial spends the credit, and ends when it
//! is gone. Any time that HashLife saves is added to the credit, so HashLife keeps the run for as
//! long as it is faster than the sparse engine was. Start reading at `Trials::after_sparse`.

/// The share of the sparse engine's time so far that may be spent on trying whether HashLife is
/// faster.
const SHARE_OF_PAST: f64 = 0.04;
/// The share of the sparse engine's expected remaining time that may be spent on trying whether
/// HashLife is faster.
const SHARE_OF_FUTURE: f64 = 0.02;
/// The limit on the time for trying HashLife that comes from the run's expected remaining time,
/// which is only a guess. It is this many times the time so far, plus `FUTURE_WITHOUT_A_PAST`.
const MOST_FUTURE_FOR_PAST: f64 = 4.0;
const FUTURE_WITHOUT_A_PAST: f64 = 0.05;
/// The share that replaces `SHARE_OF_FUTURE` when the population stays the same. Such a pattern has
/// settled and at most sends out spaceships, which suits HashLife very well. It is also the most that
/// a growing pattern gets.
const SHARE_OF_A_SETTLED_FUTURE: f64 = 0.15;
/// The most seconds of trials of HashLife that a pattern earns by growing, which will slow the sparse
/// engine down.
const MOST_CREDIT_FOR_GROWTH: f64 = 0.006;
/// The factor by which the sparse engine's speed must rise between two time slices to show that its
/// remaining time cannot be predicted yet.
const SPEEDING_UP: f64 = 1.15;
/// The time to move one live cell to HashLife and back. HashLife must be tried for several times as
/// long as the move.
const MOVING_A_CELL: f64 = 4e-8;
const FIRST_TRIAL: f64 = 1e-3;
/// The shortest time for which an engine is asked to run.
pub const LEAST_SLICE: f64 = 2e-4;

/// The account of HashLife's *credit* during one run: the seconds that may be spent on trying
/// whether it is faster than the sparse engine.
#[derive(Default)]
pub struct Trials {
    sparse_seconds: f64,
    sparse_generations: f64,
    /// The sparse engine's latest speed, in generations a second. This is `None` if the sparse
    /// engine cannot run these cells, so that HashLife has no rival.
    sparse_rate: Option<f64>,
    /// The populations after the sparse engine's last two time slices, the older first.
    populations: [u128; 2],
    /// The greatest population after any of the sparse engine's time slices.
    record_population: u128,
    /// The time that HashLife has cost beyond what it has saved.
    lost_seconds: f64,
    credit: f64,
    /// The seconds that must be available for trying HashLife before it is next tried.
    least_trial: f64,
}

impl Trials {
    /// Returns how long the sparse engine should run before trying HashLife is next considered.
    pub fn sparse_slice(&self) -> f64 {
        self.sparse_seconds / 6.0
    }

    /// Returns how long HashLife may run before the next check that it is still worth its time.
    pub fn hashlife_slice(&self) -> f64 {
        if self.sparse_rate.is_some() { self.credit } else { f64::MAX }
    }

    /// Records that the sparse engine did `done` generations in `seconds`, with `left` still to go.
    /// Returns whether HashLife should now be tried.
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
        let is_speeding_up = self.sparse_rate.is_none_or(|earlier| rate > SPEEDING_UP * earlier);
        self.sparse_rate = Some(rate);
        self.sparse_generations += done as f64;
        let population = population();
        let share = match self.populations {
            _ if is_speeding_up => 0.0,
            earlier if earlier == [population; 2] => SHARE_OF_A_SETTLED_FUTURE,
            // A soup that is dying down is chaotic, and will need less than its present rate suggests.
            [older, old] if older > old && old > population => 0.0,
            _ => SHARE_OF_FUTURE,
        };
        let mut future = share * left / rate;
        if population > self.record_population {
            let if_growing = future * (1.0 + left / self.sparse_generations / 2.0);
            let most = MOST_CREDIT_FOR_GROWTH.min(SHARE_OF_A_SETTLED_FUTURE * left / rate);
            future = future.max(if_growing.min(most));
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

    /// Records the time of a move to HashLife. It counts twice, as the move back takes about as
    /// long.
    pub fn after_move(&mut self, seconds: f64) {
        self.lost_seconds += 2.0 * seconds;
    }

    /// Records that HashLife did `done` generations in `seconds`. Returns whether it has used up
    /// the time that it was allowed for proving itself faster.
    pub fn after_hashlife(&mut self, done: u64, seconds: f64) -> bool {
        let Some(rate) = self.sparse_rate else { return false };
        let saved = done as f64 / rate - seconds;
        self.credit += saved;
        self.lost_seconds = (self.lost_seconds - saved).max(0.0);
        self.credit < LEAST_SLICE
    }

    /// Stops comparing HashLife with the sparse engine, because the sparse engine cannot take the
    /// cells. HashLife then keeps them whatever it costs.
    pub fn end(&mut self) {
        self.sparse_rate = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns whether HashLife is tried after the sparse engine has run for three slices of a
    /// millisecond, with these populations and 20 more slices to go.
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
