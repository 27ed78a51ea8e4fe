//! What the machine is, and what it can do at most.

use crate::ceiling;
use serde::Serialize;
use std::time::Instant;
use swarlife_core::ensure_memory;
use sysinfo::{CpuRefreshKind, System};

/// More than most caches.
const STREAMED_WORDS: usize = 32 << 20;

#[derive(Serialize)]
pub(crate) struct Machine {
    pub cpu: String,
    pub cores: usize,
    pub memory_bytes: u64,
    pub system: String,
    /// In cell updates a second, on one core.
    pub logic_ceiling: Option<f64>,
    /// Bytes read plus bytes written, a second, by all threads together.
    pub memory_bandwidth: Option<f64>,
}

impl Machine {
    pub fn measure(threads: usize) -> Self {
        let mut system = System::new();
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        system.refresh_memory();
        let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|it| !it.is_empty());
        Self {
            cpu: brand.unwrap_or("an unknown processor").to_owned(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            memory_bytes: system.total_memory(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            logic_ceiling: ceiling::measure(),
            memory_bandwidth: bandwidth(threads),
        }
    }

    /// A neighbour may have had the core the first time.
    pub fn measure_ceiling_again(&mut self) {
        self.logic_ceiling =
            self.logic_ceiling.into_iter().chain(ceiling::measure()).reduce(f64::max);
    }
}

/// Changes a large buffer in place, as a generation changes a board.
fn bandwidth(threads: usize) -> Option<f64> {
    ensure_memory(8 * STREAMED_WORDS as u128, String::new).ok()?;
    let mut words = vec![0u64; STREAMED_WORDS];
    let mut pass = || {
        let start = Instant::now();
        std::thread::scope(|scope| {
            words.chunks_mut(STREAMED_WORDS.div_ceil(threads)).try_for_each(|share| {
                let invert =
                    || std::hint::black_box(share).iter_mut().for_each(|word| *word = !*word);
                std::thread::Builder::new().spawn_scoped(scope, invert).ok().map(drop)
            })
        })?;
        Some(16.0 * STREAMED_WORDS as f64 / start.elapsed().as_secs_f64())
    };
    (0..6).map_while(|_| pass()).reduce(f64::max)
}
