//! Detects the sizes of this machine's CPU caches.

use std::sync::OnceLock;

/// The sizes of one core's level 1 and level 2 data caches, in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caches {
    pub level_1: usize,
    pub level_2: usize,
}

impl Caches {
    /// The sizes that nearly every 64-bit core has at least. They are the fallback for a machine
    /// that does not report its own.
    pub const MODEST: Self = Self { level_1: 32 << 10, level_2: 256 << 10 };

    /// Returns this machine's cache sizes, clamped to a plausible range. They are detected once.
    pub fn of_this_machine() -> Self {
        static CACHES: OnceLock<Caches> = OnceLock::new();
        // Emulators and hypervisors sometimes report nonsense.
        let size =
            |level, least: usize, most| data_cache_size(level).unwrap_or(least).clamp(least, most);
        *CACHES.get_or_init(|| Self {
            level_1: size(1, Self::MODEST.level_1, 256 << 10),
            level_2: size(2, Self::MODEST.level_2, 4 << 20),
        })
    }
}

/// Returns the size in bytes of the data cache at `level`, if the CPUID instruction reports it.
#[cfg(target_arch = "x86_64")]
fn data_cache_size(level: u8) -> Option<usize> {
    let cache = raw_cpuid::CpuId::new().get_cache_parameters()?.find(|cache| {
        cache.level() == level && cache.cache_type() != raw_cpuid::CacheType::Instruction
    })?;
    Some(
        cache.associativity()
            * cache.physical_line_partitions()
            * cache.coherency_line_size()
            * cache.sets(),
    )
}

/// Returns the size in bytes of the data cache at `level`, if Linux lists it in sysfs. Processors
/// other than x86 have no instruction to ask with.
#[cfg(not(target_arch = "x86_64"))]
fn data_cache_size(level: u8) -> Option<usize> {
    (0..4).find_map(|index| {
        let read = |name: &str| {
            std::fs::read_to_string(format!(
                "/sys/devices/system/cpu/cpu0/cache/index{index}/{name}"
            ))
            .ok()
        };
        let wanted =
            read("level")?.trim().parse() == Ok(level) && read("type")?.trim() != "Instruction";
        let kibibytes: usize = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
        wanted.then_some(kibibytes << 10)
    })
}
