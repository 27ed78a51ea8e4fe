//! Allocates large buffers so that a lack of memory is an error, and not the end of the process.
//!
//! Start at [`ensure_memory`], which checks a request against what the machine and the process's
//! control groups (cgroups) have left.

use crate::{Error, Result};
use memmap2::MmapMut;
use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use sysinfo::System;

/// The smallest request that is compared with [`available_memory`]. Smaller ones are not worth the
/// fraction of a millisecond that the query takes.
const CHECKED_FROM_BYTES: u128 = 32 << 20;
/// The smallest allocation that is always tested first by mapping that much address space, which
/// takes only microseconds.
const PROBED_FROM_BYTES: u128 = 64 << 10;
/// The total size of the smaller allocations that a thread may make between two checks that address
/// space remains.
const MOST_UNPROBED_BYTES: u128 = 1 << 20;
/// The least that an allocation counts towards the total that triggers a check of the address
/// space. Near a limit, the allocator may be unable to give a thread a heap, and then takes a whole
/// page for each allocation.
const PAGE_BYTES: u128 = 4 << 10;
/// The extra bytes that a check of the address space maps, which leaves space for small, unchecked
/// allocations.
const HEADROOM_BYTES: usize = 8 << 20;
/// The smallest buffer that is memory-mapped instead of put on the heap. It is one huge page.
const MAPPED_FROM_BYTES: usize = 2 << 20;

/// Checks that `bytes` more can be used without swapping.
///
/// A system that overcommits grants almost any request, and kills the process later when the
/// pages are touched. Asking first turns that into an error, which mentions `purpose`.
///
/// Small requests are added up and checked now and then, so one can fail because of those before it.
pub fn ensure_memory(bytes: u128, purpose: impl FnOnce() -> String) -> Result<()> {
    if !is_probe_due(bytes) {
        return Ok(());
    }
    let available = if bytes < CHECKED_FROM_BYTES { None } else { available_memory() };
    if bytes > available.map_or(isize::MAX as u128, u128::from) {
        return Err(Error::OutOfMemory { purpose: purpose(), needed: bytes, available });
    }
    if !has_address_space(bytes as usize) {
        return Err(Error::OutOfMemory { purpose: purpose(), needed: bytes, available: None });
    }
    Ok(())
}

/// Records a request for `bytes`, and returns whether it is large, or completes a large total of
/// small requests on this thread.
fn is_probe_due(bytes: u128) -> bool {
    thread_local!(static UNPROBED_BYTES: Cell<u128> = const { Cell::new(0) });
    let total = UNPROBED_BYTES.get().saturating_add(bytes.max(PAGE_BYTES));
    let is_due = bytes >= PROBED_FROM_BYTES || total > MOST_UNPROBED_BYTES;
    UNPROBED_BYTES.set(if is_due { 0 } else { total });
    is_due
}

/// Returns whether the address space has room for `bytes` more, and some headroom. A limit on it
/// shows only when it is reached, so this makes a trial mapping, which is never touched.
pub(crate) fn has_address_space(bytes: usize) -> bool {
    MmapMut::map_anon(bytes.saturating_add(HEADROOM_BYTES)).is_ok()
}

/// Returns an empty vector with room for `count` items, or an error that mentions `purpose`.
///
/// Prefer this to [`ensure_memory`] followed by an ordinary allocation, which aborts if another
/// thread takes the memory in between.
pub fn try_with_capacity<T>(count: u128, purpose: impl Fn() -> String) -> Result<Vec<T>> {
    let needed = count.saturating_mul(size_of::<T>() as u128);
    ensure_memory(needed, &purpose)?;
    let mut items = Vec::new();
    match items.try_reserve_exact(count as usize) {
        Ok(()) => Ok(items),
        Err(_) => Err(Error::OutOfMemory { purpose: purpose(), needed, available: None }),
    }
}

/// Returns the number of bytes that can be used without swapping, or `None` if the system does not
/// report it. The limits of a container or a control group are taken into account.
pub fn available_memory() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory();
    // Zero means that the system does not say.
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0)?;
    // A container's page cache can be dropped, so only its resident memory counts as taken.
    let container =
        system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let job = available_in_cgroups(Path::new("/sys/fs/cgroup"), &groups);
    [Some(machine), container, job].into_iter().flatten().min()
}

/// Returns the fewest bytes left under the memory limit of any control group that `groups` lists,
/// or of any of their ancestors. Returns `None` if no limit is found.
///
/// `groups` is the text of `/proc/self/cgroup`, and `root` is where the groups are mounted. A
/// scheduler such as Slurm sets a job's limit there.
fn available_in_cgroups(root: &Path, groups: &str) -> Option<u64> {
    let available_in = |folder: PathBuf, limits: &[&str], usage_keys: [&str; 2]| {
        let read = |name: &str| std::fs::read_to_string(folder.join(name)).ok();
        let limit: u64 = limits.iter().filter_map(|name| read(name)?.trim().parse().ok()).min()?;
        let statistics = read("memory.stat")?;
        let bytes =
            |kind| statistics.lines().find_map(|line| line.strip_prefix(kind)?.parse::<u64>().ok());
        Some(limit.saturating_sub(usage_keys.into_iter().filter_map(bytes).sum()))
    };
    let least_available = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        // An empty list of controllers means cgroup v2. Above `memory.high` a job all but stops.
        // Files in a tmpfs (`shmem`) count as used, because they cannot be evicted as others can.
        let (limits, usage_keys): (&[&str], _) = match controllers {
            "" => (&["memory.max", "memory.high"], ["anon ", "shmem "]),
            "memory" => (&["memory.limit_in_bytes"], ["total_rss ", "total_shmem "]),
            _ => return None,
        };
        let folders = Path::new(group).ancestors().map(|group| root.join(controllers).join(group));
        folders.filter_map(|folder| available_in(folder, limits, usage_keys)).min()
    };
    groups.lines().filter_map(least_available).min()
}

/// A buffer of bytes that is mapped straight from the operating system, on huge pages where it has
/// them. The buffer is page-aligned, and takes no memory until it is touched.
pub struct Pages(MmapMut);

impl Pages {
    /// Maps `bytes` zeroed bytes, or returns `None` if the system refuses.
    ///
    /// Most systems grant any request, so call [`ensure_memory`] first.
    pub fn zeroed(bytes: usize) -> Option<Self> {
        let map = MmapMut::map_anon(bytes).ok()?;
        // This is only advice: without huge pages everything still works.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok();
        Some(Self(map))
    }
}

impl Deref for Pages {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl DerefMut for Pages {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

/// A buffer of words whose allocation fails with an error rather than an abort.
pub(crate) enum Words {
    Heap(Vec<u64>),
    Mapped(Pages),
}

impl Words {
    /// Allocates `count` words of zeros. If that fails, the error mentions `purpose`.
    ///
    /// A large buffer is left untouched, so that each page is placed in the memory nearest to the
    /// thread that first writes it.
    pub fn zeroed(count: u128, purpose: impl Fn() -> String) -> Result<Self> {
        let needed = count.saturating_mul(8);
        if needed < MAPPED_FROM_BYTES as u128 {
            let mut words = try_with_capacity(count, purpose)?;
            words.resize(count as usize, 0);
            return Ok(Self::Heap(words));
        }
        ensure_memory(needed, &purpose)?;
        let refused = || Error::OutOfMemory { purpose: purpose(), needed, available: None };
        Pages::zeroed(needed as usize).map(Self::Mapped).ok_or_else(refused)
    }
}

/// A scratch buffer of words that starts on a cache line, so that no aligned vector straddles two.
pub(crate) struct AlignedWords(Words);

impl AlignedWords {
    const CACHE_LINE_WORDS: usize = 8;

    /// Allocates at least `count` words of zeros. If that fails, the error mentions `purpose`.
    pub fn zeroed(count: u128, purpose: &str) -> Result<Self> {
        Words::zeroed(count + Self::CACHE_LINE_WORDS as u128, || purpose.to_owned()).map(Self)
    }

    /// Returns the buffer from its first cache-line boundary on. It has at least as many words as
    /// were requested.
    pub fn get(&mut self) -> &mut [u64] {
        let skipped = (self.0.as_ptr().addr() / 8).wrapping_neg() % Self::CACHE_LINE_WORDS;
        &mut self.0[skipped..]
    }
}

impl Deref for Words {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Self::Heap(words) => words,
            Self::Mapped(map) => bytemuck::cast_slice(map),
        }
    }
}

impl DerefMut for Words {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Self::Heap(words) => words,
            Self::Mapped(map) => bytemuck::cast_slice_mut(map),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_small_requests_lead_to_a_probe() {
        assert!(is_probe_due(PROBED_FROM_BYTES));
        let probes = |bytes| (0..1000).filter(|_| is_probe_due(bytes)).count();
        // A megabyte is 256 pages, or 32 requests of 32 KiB.
        assert_eq!(probes(1), 1000 / 257);
        assert_eq!(probes(PROBED_FROM_BYTES), 1000);
        assert_eq!(probes(32 << 10), 1000 / 33);
    }

    #[test]
    fn the_limit_of_a_job_binds_the_steps_inside_it() {
        let root = tempfile::tempdir().unwrap();
        for (group, limit) in [("job", "1000\n"), ("job/step", "max\n")] {
            let folder = root.path().join(group);
            std::fs::create_dir(&folder).unwrap();
            std::fs::write(folder.join("memory.max"), limit).unwrap();
            std::fs::write(folder.join("memory.stat"), "anon 300\nfile 600\nshmem 50\n").unwrap();
        }
        assert_eq!(available_in_cgroups(root.path(), "1:cpu:/job\n0::/job/step\n"), Some(650));
        std::fs::write(root.path().join("job/step/memory.high"), "400\n").unwrap();
        assert_eq!(available_in_cgroups(root.path(), "0::/job/step\n"), Some(50));
        assert_eq!(available_in_cgroups(root.path(), "0::/\n"), None);
    }
}
