//! Decides from timings how much work goes to the GPU at once, and in how many blocks.
//!
//! A *round* is one launch on each tile, and a *batch* is the rounds between two calls to the
//! observer. The best number of blocks depends on much that no driver reports, so the first batches
//! of a run are a *trial* of each number in turn. They do real work, and every number gives the
//! same cells.

use std::mem::take;
use std::time::Duration;

/// The time that one submission of launches to the GPU should take. It is far below the two seconds
/// after which a desktop resets its GPU, and far above the cost of waiting for a submission.
const SUBMISSION: Duration = Duration::from_millis(100);
/// The duration of a batch of launches while different numbers of thread blocks are being timed.
/// Batches of under half of this are added up into one timing.
const TRIAL_BATCH: Duration = Duration::from_millis(4);
/// The number of times that each number of blocks is tried. The first pass may come while the GPU's
/// clock is still rising.
const TRIAL_PASSES: usize = 2;
/// The most kernel launches between two reports of progress, unless one launch for each tile is
/// already more.
pub const MOST_LAUNCHES: usize = 2048;

/// The timings of one run on a GPU, which decide how many launches go between reports of progress,
/// and how many thread blocks each has.
pub struct Pace {
    tiles: usize,
    /// The numbers of thread blocks to choose from, each with its least time so far for one launch
    /// on every tile.
    candidates: Vec<(usize, Duration)>,
    trials_done: usize,
    /// The time so far with the number of thread blocks that is being tried, and the rounds (one
    /// launch on every tile) done in it.
    trial_time: Duration,
    trial_rounds: f64,
    /// The time that one launch on every tile took in the last batch of launches. At first it is
    /// taken to be very long.
    round_time: Duration,
}

impl Pace {
    pub fn new(tiles: usize, block_counts: Vec<usize>) -> Self {
        let candidates = block_counts.into_iter().map(|blocks| (blocks, Duration::MAX)).collect();
        Self {
            tiles,
            candidates,
            trials_done: 0,
            trial_time: Duration::ZERO,
            trial_rounds: 0.0,
            round_time: Duration::MAX,
        }
    }

    /// Returns the index of the number of thread blocks that is being timed, or `None` once all
    /// have been tried.
    fn on_trial(&self) -> Option<usize> {
        let count = self.candidates.len();
        (count > 1 && self.trials_done < TRIAL_PASSES * count).then(|| self.trials_done % count)
    }

    /// Returns the number of thread blocks for each launch until the next report of progress.
    pub fn blocks(&self) -> usize {
        let fastest = || self.candidates.iter().min_by_key(|(_, time)| *time);
        self.on_trial().map(|index| &self.candidates[index]).or_else(fastest).map_or(1, |it| it.0)
    }

    fn most_rounds(&self) -> usize {
        (MOST_LAUNCHES / self.tiles).max(1)
    }

    /// Returns how many times to launch the kernel on every tile before the next report of
    /// progress.
    pub fn rounds(&self) -> usize {
        let time = if self.on_trial().is_some() { TRIAL_BATCH } else { SUBMISSION };
        (time.div_duration_f64(self.round_time) as usize).clamp(1, self.most_rounds())
    }

    /// Returns the most launches to submit at once. On a very large board, even one launch for each
    /// tile takes several submissions.
    pub fn launches_in_a_submission(&self) -> usize {
        ((SUBMISSION.div_duration_f64(self.round_time) * self.tiles as f64) as usize).max(1)
    }

    /// Records the time of a batch of launches, and its work in rounds, where a round is one launch
    /// of the most generations on every tile. Lighter launches count as fractions of a round, so
    /// they can only make the next batch shorter.
    pub fn record(&mut self, time: Duration, rounds: f64) {
        self.round_time = time.div_f64(rounds);
        let Some(index) = self.on_trial() else { return };
        self.trial_time += time;
        self.trial_rounds += rounds;
        if self.trial_time >= TRIAL_BATCH / 2 || self.trial_rounds >= self.most_rounds() as f64 {
            let round_time = take(&mut self.trial_time).div_f64(take(&mut self.trial_rounds));
            self.candidates[index].1 = self.candidates[index].1.min(round_time);
            self.trials_done += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_trial_finds_the_fastest_number_of_blocks_and_no_submission_is_long() {
        for (tiles, microseconds) in [(1, 1), (1, 700), (3, 20_000), (500, 30_000)] {
            let launch_time = |blocks: usize| {
                Duration::from_micros(microseconds) * if blocks == 264 { 2 } else { 3 }
            };
            let mut pace = Pace::new(tiles, vec![132, 264, 528]);
            for _ in 0..20 {
                let (launches, each) = (pace.rounds() * tiles, launch_time(pace.blocks()));
                let submitted = launches.min(pace.launches_in_a_submission());
                assert!(each * submitted as u32 <= 2 * SUBMISSION);
                pace.record(
                    each * launches as u32 + Duration::from_micros(20),
                    pace.rounds() as f64,
                );
            }
            assert_eq!((pace.on_trial(), pace.blocks()), (None, 264));
            let batch = launch_time(264) * (pace.rounds() * tiles) as u32;
            assert!(batch > SUBMISSION / 2 || pace.rounds() == MOST_LAUNCHES);
        }
    }

    #[test]
    fn calls_of_a_single_short_round_finish_the_trial_too() {
        let mut pace = Pace::new(1, vec![132, 264, 528]);
        for _ in 0..200 {
            pace.record(Duration::from_micros(if pace.blocks() == 264 { 100 } else { 200 }), 1.0);
        }
        assert_eq!((pace.on_trial(), pace.blocks()), (None, 264));
    }
}
