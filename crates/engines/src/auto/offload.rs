//! Decides whether a GPU or the dense engine should have a busy board.
//!
//! Before any driver is loaded, the speed of each must be guessed. Once an engine has run, its
//! timings on this very board and rule take the place of the guess.

use super::costs::busy_threads;
use super::timings::Timings;
use swarlife_core::{Device, Isa, Settings};

/// The time to load a driver, and to compile and check the kernels.
const START_SECONDS: f64 = 1.0;
/// The rate at which a board goes to the GPU and back.
const CELLS_MOVED_A_SECOND: f64 = 8e9;
/// Until a GPU has been timed, it is taken to be a middling one.
const GUESSED_UPDATES_A_SECOND: f64 = 1e13;
/// The least time of a generation on a GPU. Kernel launches take this long on any board.
const LEAST_SECONDS: f64 = 1e-6;
/// The CPU may be this many times as fast as was guessed before it was timed. If a GPU is no faster
/// than that, the CPU must be timed too.
const MOST_UNDERESTIMATE: f64 = 2.5;
/// A busy board may soon settle or repeat. It is trusted to stay busy for as long again as it has
/// been, or else for this many generations, which a soup does.
const LEAST_TRUSTED_GENERATIONS: u64 = 2048;

/// What is known of the speed of the dense engine and of the GPU on one run.
pub struct Offload {
    /// Whether a GPU may be chosen. This is false if the settings rule one out, and becomes false
    /// once the GPU has failed to start or has proved slower.
    pub is_possible: bool,
    /// Whether the user has named a GPU. A named GPU replaces the dense engine, whatever it costs.
    pub is_named: bool,
    pub dense_timings: Timings,
    pub gpu_timings: Timings,
    /// The seconds for one generation with the dense engine that are assumed until it has been
    /// timed.
    dense_guess: f64,
    gpu_guess: f64,
    copying_seconds: f64,
}

impl Offload {
    pub fn new(cells: f64, settings: &Settings) -> Self {
        let one_thread = match settings.isa {
            Isa::Avx512 => 1.5e11,
            Isa::Avx2 => 1e11,
            _ => 4e10,
        };
        Self {
            is_possible: settings.device != Device::Cpu && crate::gpu().supports(settings).is_ok(),
            is_named: settings.device.names_a_gpu(),
            dense_timings: Timings::default(),
            gpu_timings: Timings::default(),
            // Sixteen threads give about eight times the speed of one.
            dense_guess: cells / one_thread / busy_threads(cells, settings).powf(0.75),
            gpu_guess: (cells / GUESSED_UPDATES_A_SECOND).max(LEAST_SECONDS),
            copying_seconds: cells / CELLS_MOVED_A_SECOND,
        }
    }

    /// Returns the measured seconds for a generation with the dense engine and on the GPU.
    fn measured(&self) -> [Option<f64>; 2] {
        [&self.dense_timings, &self.gpu_timings].map(Timings::seconds_a_generation)
    }

    /// Returns the time of a generation on the GPU, divided by that of a dense one.
    pub fn cost(&self) -> f64 {
        let cost = match self.measured() {
            [None, Some(gpu)] => gpu / self.dense_guess * MOST_UNDERESTIMATE,
            [dense, gpu] => gpu.unwrap_or(self.gpu_guess) / dense.unwrap_or(self.dense_guess),
        };
        if self.is_named { cost.min(0.5) } else { cost }
    }

    /// Returns [`Offload::cost`] with the move to the GPU shared out over the generations to come,
    /// for a run that is `age` generations old and has `left` to go.
    pub fn cost_with_move(&self, age: u64, left: u64) -> f64 {
        if !self.is_possible {
            return f64::INFINITY;
        }
        if self.is_named {
            return self.cost();
        }
        let [dense, gpu] = self.measured();
        let start_seconds = if gpu.is_some() { 0.0 } else { START_SECONDS };
        let generations = left.min(age.max(LEAST_TRUSTED_GENERATIONS)) as f64;
        let seconds_a_generation = (start_seconds + self.copying_seconds) / generations;
        self.cost() + seconds_a_generation / dense.unwrap_or(self.dense_guess)
    }

    /// Returns whether both engines have been timed, and the GPU was the slower.
    pub fn has_gpu_proved_slower(&self) -> bool {
        matches!(self.measured(), [Some(dense), Some(gpu)] if gpu > dense)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use swarlife_core::{Topology, Workers};

    fn settings() -> Settings {
        let workers = Workers::new(16.try_into().unwrap());
        Settings::default().with_isa(Isa::Avx512).with_workers(workers).with_device(Device::Auto)
    }

    fn pays(side: f64, age: u64, left: u64, settings: &Settings) -> bool {
        Offload::new(side * side, settings).cost_with_move(age, left) < 1.0
    }

    #[test]
    fn only_a_long_run_of_a_large_board_repays_the_start() {
        assert!(pays(65_536.0, 0, 100_000, &settings()));
        assert!(!pays(65_536.0, 0, 100, &settings()));
        assert!(!pays(4096.0, 0, u64::MAX, &settings()), "it may settle first");
        assert!(pays(4096.0, 1 << 17, u64::MAX, &settings()));
        assert!(!pays(100.0, u64::MAX, u64::MAX, &settings()));
    }

    #[test]
    fn the_device_and_the_topology_have_the_last_word() {
        assert!(pays(10.0, 0, 1, &settings().with_device(Device::Cuda(None))));
        assert!(!pays(65_536.0, 0, 100_000, &settings().with_device(Device::Cpu)));
        assert!(!pays(65_536.0, 0, 100_000, &settings().with_topology(Topology::Sphere)));
    }

    #[test]
    fn a_gpu_is_judged_against_the_cpus_measured_rate_for_the_rule() {
        let time = |timings: &mut Timings, seconds| {
            (0..3).for_each(|_| timings.record(1000, std::time::Duration::from_secs_f64(seconds)));
        };
        let mut offload = Offload::new(1e9, &settings());
        // The GPU is slower than the guess for Life, so the CPU gets a trial, but there is no verdict.
        time(&mut offload.gpu_timings, 2.0);
        assert!(offload.cost() > 1.0 && !offload.has_gpu_proved_slower());
        time(&mut offload.dense_timings, 6.0);
        assert!(offload.cost_with_move(2000, 100_000) < 0.4 && !offload.has_gpu_proved_slower());
        time(&mut offload.dense_timings, 1.0);
        assert!(offload.has_gpu_proved_slower());
    }
}
