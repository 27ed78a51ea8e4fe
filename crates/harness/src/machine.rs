//! Describes the machine that a benchmark runs on, and measures the limits of its speed.

use crate::ceiling;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Instant;
use swarlife_core::{Isa, ensure_memory};
use sysinfo::{CpuRefreshKind, System};

/// The number of `u64`s in the buffer that measures memory bandwidth: 256 MiB, which is larger than
/// most caches.
const STREAMED_WORDS: usize = 32 << 20;

/// The hardware and operating system of a benchmark, as they are saved in its report.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Machine {
    pub cpu: String,
    /// The number of threads that this process can run at once.
    pub cores: usize,
    pub memory_bytes: u64,
    /// The operating system and architecture, such as `linux x86_64`.
    pub system: String,
    pub host: Option<String>,
    /// The speed of one core that executes only the logic gates that compute Life's rule, in cell
    /// updates a second, for the instruction set whose gates have two inputs (AVX2 or NEON). `None`
    /// if the processor has neither.
    pub logic_ceiling: Option<f64>,
    /// The cell updates a second that one core would reach if it executed only Life's logic gates,
    /// for each SIMD instruction set by name.
    #[serde(default)]
    pub logic_ceilings: BTreeMap<String, f64>,
    /// The bytes read plus the bytes written in a second, by all threads together. `None` if that
    /// could not be measured.
    pub memory_bandwidth: Option<f64>,
}

impl Machine {
    /// Describes this machine, and measures one core's peak speed at Life's logic gates, and the
    /// memory bandwidth with `threads` threads.
    pub fn measure(threads: usize) -> Self {
        let mut system = System::new();
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        system.refresh_memory();
        let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|it| !it.is_empty());
        let mut machine = Self {
            cpu: brand.unwrap_or("an unknown processor").to_owned(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            memory_bytes: system.total_memory(),
            system: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            host: System::host_name(),
            logic_ceiling: None,
            logic_ceilings: BTreeMap::new(),
            memory_bandwidth: measure_bandwidth(threads),
        };
        machine.measure_ceilings();
        machine
    }

    /// Measures one core's peak speed at Life's logic gates with each instruction set, and keeps
    /// the best value seen so far, since another process may have shared the core during an earlier
    /// measurement.
    pub fn measure_ceilings(&mut self) {
        for isa in Isa::available() {
            let Some(ceiling) = ceiling::measure(isa) else { continue };
            let best = self.logic_ceilings.entry(isa.name().to_owned()).or_default();
            *best = best.max(ceiling);
            if isa != Isa::Avx512 {
                self.logic_ceiling = Some(*best);
            }
        }
    }

    /// Returns the cell updates a second that one core would reach if it executed only Life's logic
    /// gates, with the instruction set named `isa`. Portable code, which has no figure of its own,
    /// gets that for gates of two inputs.
    pub fn ceiling_of(&self, isa: &str) -> Option<f64> {
        let fallback = self.logic_ceiling.filter(|_| isa != Isa::Avx512.name());
        self.logic_ceilings.get(isa).copied().or(fallback)
    }
}

/// Returns the bytes read plus written in a second while `threads` threads invert a large buffer in
/// place, as a generation updates a board. Takes the best of six passes. Returns `None` if the
/// memory or the threads are not available.
fn measure_bandwidth(threads: usize) -> Option<f64> {
    ensure_memory(8 * STREAMED_WORDS as u128, String::new).ok()?;
    let mut words = vec![0u64; STREAMED_WORDS];
    let mut pass = || {
        let start = Instant::now();
        std::thread::scope(|scope| {
            words.chunks_mut(STREAMED_WORDS.div_ceil(threads)).try_for_each(|chunk| {
                let invert =
                    || std::hint::black_box(chunk).iter_mut().for_each(|word| *word = !*word);
                std::thread::Builder::new().spawn_scoped(scope, invert).ok().map(drop)
            })
        })?;
        Some(16.0 * STREAMED_WORDS as f64 / start.elapsed().as_secs_f64())
    };
    (0..6).map_while(|_| pass()).reduce(f64::max)
}
