//! Large buffers of words, and the check that they will fit.

use crate::{Error, Result};
use memmap2::MmapMut;
use std::ops::{Deref, DerefMut};
use sysinfo::System;

/// Smaller amounts are not worth the fraction of a millisecond that a check takes.
const CHECKED_FROM_BYTES: u128 = 32 << 20;
/// A trial mapping takes only microseconds.
const PROBED_FROM_BYTES: u128 = 64 << 10;
/// Left over for the small allocations that nobody checks.
const HEADROOM_BYTES: usize = 8 << 20;
/// One huge page.
const MAPPED_FROM_BYTES: usize = 2 << 20;

/// Checks that `bytes` more can be used without swapping.
///
/// A system that overcommits grants almost any request, and kills the process later when the
/// pages are touched. Asking first turns that into an error, which mentions `purpose`.
pub fn ensure_memory(bytes: u128, purpose: impl FnOnce() -> String) -> Result<()> {
    if bytes < PROBED_FROM_BYTES {
        return Ok(());
    }
    let available = if bytes < CHECKED_FROM_BYTES { None } else { available_memory() };
    if bytes > available.map_or(isize::MAX as u128, u128::from) {
        return Err(Error::OutOfMemory { purpose: purpose(), needed: bytes, available });
    }
    // A limit on the address space shows only when it is reached. This mapping is never touched.
    if MmapMut::map_anon(bytes as usize + HEADROOM_BYTES).is_err() {
        return Err(Error::OutOfMemory { purpose: purpose(), needed: bytes, available: None });
    }
    Ok(())
}

/// The bytes that can be used without swapping, if the system says.
pub fn available_memory() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory();
    // Zero means that the system does not say.
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0)?;
    // A container's page cache can be dropped, so only its resident memory counts as taken.
    let container =
        system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    Some(container.map_or(machine, |container| container.min(machine)))
}

/// A buffer of words whose allocation fails with an error rather than an abort.
pub(crate) enum Words {
    Heap(Vec<u64>),
    Mapped(MmapMut),
}

impl Words {
    /// A large buffer stays untouched, so each page lands near the thread that first writes it.
    pub fn zeroed(count: u128, purpose: impl Fn() -> String) -> Result<Self> {
        let needed = count.saturating_mul(8);
        ensure_memory(needed, &purpose)?;
        let refused = || Error::OutOfMemory { purpose: purpose(), needed, available: None };
        let bytes = usize::try_from(needed).map_err(|_| refused())?;
        if bytes < MAPPED_FROM_BYTES {
            let mut words = Vec::new();
            words.try_reserve_exact(bytes / 8).map_err(|_| refused())?;
            words.resize(bytes / 8, 0);
            return Ok(Self::Heap(words));
        }
        let map = MmapMut::map_anon(bytes).map_err(|_| refused())?;
        // Only advice: without huge pages everything still works.
        #[cfg(target_os = "linux")]
        map.advise(memmap2::Advice::HugePage).ok();
        Ok(Self::Mapped(map))
    }
}

/// Scratch space that starts on a cache line, so that no aligned vector straddles two.
pub(crate) struct AlignedWords(Words);

impl AlignedWords {
    const LINE_WORDS: usize = 8;

    pub fn zeroed(count: u128, purpose: &str) -> Result<Self> {
        Words::zeroed(count + Self::LINE_WORDS as u128, || purpose.to_owned()).map(Self)
    }

    /// At least as many words as were asked for.
    pub fn get(&mut self) -> &mut [u64] {
        let skipped = (self.0.as_ptr().addr() / 8).wrapping_neg() % Self::LINE_WORDS;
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
