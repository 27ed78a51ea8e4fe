//! Estimates an engine's speed from its recent timings.

use std::collections::VecDeque;
use std::time::Duration;

/// Shorter calls of an engine are added up until they reach this length, which makes one sample of
/// its speed.
const SAMPLE_LENGTH: Duration = Duration::from_millis(50);
/// The number of recent timings from which an engine's speed is estimated.
const SAMPLES: usize = 3;

/// The recent timings of one engine on one run.
#[derive(Default)]
pub struct Timings {
    /// The seconds for one generation in each recent sample, from the oldest.
    samples: VecDeque<f64>,
    /// The work and the time that are still too short to count as a timing.
    generations: u64,
    time: Duration,
}

impl Timings {
    /// Notes that the engine has done `generations` in `time`, apart from any compiling.
    pub fn record(&mut self, generations: u64, time: Duration) {
        self.generations += generations;
        self.time += time;
        if self.time < SAMPLE_LENGTH || self.generations == 0 {
            return;
        }
        if self.samples.len() == SAMPLES {
            self.samples.pop_front();
        }
        self.samples.push_back(self.time.as_secs_f64() / self.generations as f64);
        self.generations = 0;
        self.time = Duration::ZERO;
    }

    /// Returns the time of one generation, or `None` until there are enough samples. It is the
    /// least of them, since a Ctrl-Z or another program can only make a sample longer.
    pub fn seconds_a_generation(&self) -> Option<f64> {
        self.samples.iter().copied().reduce(f64::min).filter(|_| self.samples.len() == SAMPLES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_sample_decides_nothing_and_one_pause_spoils_nothing() {
        let mut timings = Timings::default();
        timings.record(8, Duration::from_secs(600));
        assert_eq!(timings.seconds_a_generation(), None);
        (0..4).for_each(|_| timings.record(8, Duration::from_micros(31_250)));
        assert_eq!(timings.seconds_a_generation(), Some(1.0 / 256.0));
    }
}
