//! What the machine is, and what it can do at most.

use crate::ceiling;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Instant;
use swarlife_core::{Isa, ensure_memory};
use sysinfo::{CpuRefreshKind, System};

/// More than most caches.
const STREAMED_WORDS: usize = 32 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Machine {
    pub cpu: String,
    pub cores: usize,
    pub memory_bytes: u64,
    pub system: String,
    pub host: Option<String>,
    /// In cell updates a second, on one core, with gates of two inputs.
    pub logic_ceiling: Option<f64>,
    /// The same for each instruction set.
    #[serde(default)]
    pub logic_ceilings: BTreeMap<String, f64>,
    /// Bytes read plus bytes written, a second, by all threads together.
    pub memory_bandwidth: Option<f64>,
}

impl Machine {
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
            memory_bandwidth: bandwidth(threads),
        };
        machine.measure_ceilings();
        machine
    }

    /// Keeps the best so far, since a neighbour may have had the core before.
    pub fn measure_ceilings(&mut self) {
        for (isa, ceiling) in Isa::available().filter_map(|isa| Some((isa, ceiling::measure(isa)?)))
        {
            let best = self.logic_ceilings.entry(isa.name().to_owned()).or_default();
            *best = best.max(ceiling);
            self.logic_ceiling = Some(*best).filter(|_| isa != Isa::Avx512).or(self.logic_ceiling);
        }
    }

    /// Portable words are held to the ceiling of gates with two inputs.
    pub fn ceiling_of(&self, isa: &str) -> Option<f64> {
        self.logic_ceilings
            .get(isa)
            .copied()
            .or(self.logic_ceiling.filter(|_| isa != Isa::Avx512.name()))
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
