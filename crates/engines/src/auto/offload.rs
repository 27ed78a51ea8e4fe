//! Whether a GPU would repay its start. That must be guessed before any driver is loaded.

use super::costs::busy_threads;
use swarlife_core::{Device, Isa, Settings};

/// Loading a driver, compiling the kernels and checking them.
const START_SECONDS: f64 = 1.0;
/// To the GPU and back.
const CELLS_MOVED_A_SECOND: f64 = 8e9;
/// Until a GPU has been timed, it is taken to be a middling one.
const GUESSED_UPDATES_A_SECOND: f64 = 1e13;
/// However small the board, launches take this long for each generation.
const LEAST_SECONDS: f64 = 1e-6;
/// A busy board may soon settle or repeat. It is trusted to stay busy for as long again as it has
/// been, or else for this many generations, which a soup does.
const LEAST_TRUSTED_GENERATIONS: u64 = 2048;
/// A timing needs this many seconds or generations, or the compiling of a kernel would distort it.
const LEAST_TIMED_SECONDS: f64 = 2.0;
const LEAST_TIMED_GENERATIONS: u64 = 1 << 17;

pub struct Offload {
    /// False if no GPU may be used, or once that has turned out to be a bad idea.
    pub is_possible: bool,
    /// A GPU that the user has named takes the place of the dense engine, whatever it costs.
    pub is_named: bool,
    /// For one generation. The first is an estimate, and so is the second until it has been timed.
    dense_seconds: f64,
    gpu_seconds: f64,
    moving_seconds: f64,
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
            // Sixteen threads give about eight times the speed of one.
            dense_seconds: cells / one_thread / busy_threads(cells, settings).powf(0.75),
            gpu_seconds: (cells / GUESSED_UPDATES_A_SECOND).max(LEAST_SECONDS),
            moving_seconds: START_SECONDS + cells / CELLS_MOVED_A_SECOND,
        }
    }

    /// The time of a generation on the GPU, over that of a dense one.
    pub fn cost(&self) -> f64 {
        let cost = self.gpu_seconds / self.dense_seconds;
        if self.is_named { cost.min(0.5) } else { cost }
    }

    /// The same with the move there shared out, for a run that is `age` generations old and has
    /// `left` to go.
    pub fn cost_with_move(&self, age: u64, left: u64) -> f64 {
        let generations = left.min(age.max(LEAST_TRUSTED_GENERATIONS)) as f64;
        match (self.is_possible, self.is_named) {
            (false, _) => f64::INFINITY,
            (true, true) => self.cost(),
            (true, false) => self.cost() + self.moving_seconds / self.dense_seconds / generations,
        }
    }

    pub fn record_timing(&mut self, generations: u64, seconds: f64) {
        if generations > 0
            && (seconds >= LEAST_TIMED_SECONDS || generations >= LEAST_TIMED_GENERATIONS)
        {
            self.gpu_seconds = seconds / generations as f64;
        }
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
    fn a_timing_counts_only_if_it_is_long_enough() {
        let mut offload = Offload::new(1e9, &settings());
        offload.record_timing(8, 0.5);
        assert!(offload.cost() < 1.0);
        offload.record_timing(240, 2.4);
        assert!(offload.cost() > 1.0);
    }
}
