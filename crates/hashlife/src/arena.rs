//! Entries that are numbered as they come, and found again by their keys.

use bytemuck::Pod;
use std::marker::PhantomData;
use swarlife_core::Pages;

pub(crate) trait Entry: Pod {
    type Key: PartialEq;

    fn new(key: Self::Key) -> Self;
    fn key(&self) -> &Self::Key;
    fn hash(key: &Self::Key) -> u32;
}

/// Folds two words into a well-mixed hash.
#[inline]
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9E37_79B9_7F4A_7C15) * u128::from(b ^ 0xD1B5_4A32_D192_ED03);
    product as u64 ^ (product >> 64) as u64
}

/// Entry 0 is all zeros, and is never looked up.
///
/// The table is written out here, rather than taken from a crate, because nearly all of HashLife's
/// time is its cache misses: this one costs a single miss, on huge pages.
pub(crate) struct Arena<T> {
    entries: Pages,
    pub len: usize,
    capacity: usize,
    /// Open addressing, at most half full. A slot holds a hash above a number, or 0.
    slots: Pages,
    entry: PhantomData<T>,
}

impl<T: Entry> Arena<T> {
    pub const BYTES_EACH: usize = size_of::<T>() + 16;
    pub const LEAST_CAPACITY: usize = 1 << 10;

    pub fn new() -> Option<Self> {
        let capacity = Self::LEAST_CAPACITY;
        Some(Self {
            entries: Pages::zeroed(capacity * size_of::<T>())?,
            len: 1,
            capacity,
            slots: Pages::zeroed(16 * capacity)?,
            entry: PhantomData,
        })
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn bytes(&self) -> usize {
        self.capacity * Self::BYTES_EACH
    }

    #[inline(always)]
    pub fn entries(&self) -> &[T] {
        bytemuck::cast_slice(&self.entries)
    }

    #[inline(always)]
    pub fn entries_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.entries)
    }

    /// The entry that a look-up with this hash would try first. Reading it ahead of time warms the cache.
    #[inline(always)]
    pub fn likely(&self, hash: u32) -> &T {
        let slots: &[u64] = bytemuck::cast_slice(&self.slots);
        let slot = slots[home(hash, slots.len())];
        // Without a branch, which would wait for the slot.
        &self.entries()
            [std::hint::select_unpredictable((slot >> 32) as u32 == hash, slot as u32, 0) as usize]
    }

    /// The number of the entry with this key and its hash, which is added if need be. None if it is full.
    #[inline(always)]
    pub fn intern(&mut self, key: T::Key, hash: u32) -> Option<u32> {
        let slots: &mut [u64] = bytemuck::cast_slice_mut(&mut self.slots);
        let entries: &mut [T] = bytemuck::cast_slice_mut(&mut self.entries);
        let mut place = home(hash, slots.len());
        while slots[place] != 0 {
            let slot = slots[place];
            if (slot >> 32) as u32 == hash && *entries[slot as u32 as usize].key() == key {
                return Some(slot as u32);
            }
            place = if place + 1 == slots.len() { 0 } else { place + 1 };
        }
        *entries.get_mut(self.len)? = T::new(key);
        slots[place] = u64::from(hash) << 32 | self.len as u64;
        self.len += 1;
        Some(self.len as u32 - 1)
    }

    /// False, with nothing changed, if the system refuses.
    pub fn resize(&mut self, capacity: usize) -> bool {
        let (Some(mut entries), Some(mut slots)) =
            (Pages::zeroed(capacity * size_of::<T>()), Pages::zeroed(16 * capacity))
        else {
            return false;
        };
        let used = self.len * size_of::<T>();
        entries[..used].copy_from_slice(&self.entries[..used]);
        self.entries = entries;
        // Slots are in the order of their hashes, so this writes the new table from end to end.
        for &slot in bytemuck::cast_slice::<_, u64>(&self.slots).iter().filter(|&&slot| slot != 0) {
            insert(bytemuck::cast_slice_mut(&mut slots), slot);
        }
        (self.slots, self.capacity) = (slots, capacity);
        true
    }

    /// Keeps the entries for which `keep(number, entry)`, which may also change them.
    pub fn retain(&mut self, mut keep: impl FnMut(usize, &mut T) -> bool) {
        self.slots.fill(0);
        for old in 1..std::mem::replace(&mut self.len, 1) {
            let mut entry = self.entries()[old];
            if keep(old, &mut entry) {
                let new = self.len;
                self.entries_mut()[new] = entry;
                insert(
                    bytemuck::cast_slice_mut(&mut self.slots),
                    u64::from(T::hash(entry.key())) << 32 | new as u64,
                );
                self.len += 1;
            }
        }
    }
}

#[inline]
fn home(hash: u32, slots: usize) -> usize {
    ((u64::from(hash) * slots as u64) >> 32) as usize
}

fn insert(slots: &mut [u64], slot: u64) {
    let mut place = home((slot >> 32) as u32, slots.len());
    while slots[place] != 0 {
        place = if place + 1 == slots.len() { 0 } else { place + 1 };
    }
    slots[place] = slot;
}

#[cfg(test)]
mod tests {
    use super::*;
    use swarlife_core::Square;

    fn intern(arena: &mut Arena<Square>, value: u16) -> Option<u32> {
        arena.intern([value; 16], Square::hash(&[value; 16]))
    }

    #[test]
    fn entries_are_found_again_after_growing_and_after_a_collection() {
        let mut arena = Arena::<Square>::new().unwrap();
        let full = arena.capacity() as u16;
        assert!((1..full).all(|value| intern(&mut arena, value) == Some(value.into())));
        assert_eq!([intern(&mut arena, full), intern(&mut arena, 7)], [None, Some(7)]);

        assert!(arena.resize(3000));
        assert!((1..2000).all(|value| intern(&mut arena, value) == Some(value.into())));

        arena.retain(|number, _| number % 2 == 0);
        assert!((1..1000).all(|half| intern(&mut arena, 2 * half) == Some(half.into())));
        assert_eq!(intern(&mut arena, 7), Some(1000));
    }
}
