//! The memory behind an [`InternTable`]. It is grown and compacted only while no thread is using
//! the table.

use crate::table::InternTable;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use swarlife_core::{Pages, Workers, ensure_memory};
use zerocopy::FromBytes;

/// The number of entries that a new hash table has memory for.
const MIN_CAPACITY: usize = 1 << 10;
/// The factor by which the allocation for entries exceeds their capacity, if memory allows. Pages
/// cost nothing until they are touched, and the entries then seldom have to be moved.
const OVERALLOCATION: usize = 8;
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// The owner of a hash table's entries and slots. An entry has `WORDS` words, of which the first
/// `KEY` are its key.
pub(crate) struct Arena<const KEY: usize, const WORDS: usize> {
    entries: Pages,
    slots: Pages,
    /// The number of entries that the table may use. `entries` may have space for more.
    capacity: usize,
    /// The count of entry numbers that threads have reserved, including entry 0. It may exceed
    /// `capacity`.
    reserved: AtomicUsize,
}

impl<const KEY: usize, const WORDS: usize> Arena<KEY, WORDS> {
    /// The bytes of hash slots for each entry. Two slots an entry keep the table at most half full.
    const SLOT_BYTES: usize = 2 * size_of::<u32>();
    const BYTES_PER_ENTRY: usize = 8 * WORDS + Self::SLOT_BYTES;

    /// Returns the memory for an empty hash table of the minimum capacity, or `None` if it cannot
    /// be allocated.
    pub fn new() -> Option<Self> {
        let capacity = MIN_CAPACITY;
        let entries = Pages::zeroed(capacity * 8 * WORDS)?;
        let slots = Pages::zeroed(capacity * Self::SLOT_BYTES)?;
        Some(Self { entries, slots, capacity, reserved: 1.into() })
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Returns the number of entries in use, including entry 0 and those that threads have reserved
    /// but not yet filled.
    pub fn len(&mut self) -> usize {
        self.capacity.min(*self.reserved.get_mut())
    }

    /// Returns the memory that the hash table takes when it is filled to its present capacity.
    pub fn bytes(&self) -> usize {
        self.capacity * Self::BYTES_PER_ENTRY
    }

    pub fn entries(&self) -> &[[u64; WORDS]] {
        bytemuck::cast_slice(&self.entries).as_chunks().0
    }

    fn entries_mut(&mut self) -> &mut [[u64; WORDS]] {
        bytemuck::cast_slice_mut(&mut self.entries).as_chunks_mut().0
    }

    /// Returns a view of this memory as a hash table that many threads can share.
    pub fn table(&mut self) -> InternTable<'_, KEY, WORDS> {
        const FITS: &str = "pages are aligned, and hold whole entries and slots";
        let entries = &mut self.entries[..self.capacity * 8 * WORDS];
        let slots = &mut self.slots[..self.capacity * Self::SLOT_BYTES];
        InternTable {
            entries: <[_]>::mut_from_bytes(entries).expect(FITS),
            slots: <[_]>::mut_from_bytes(slots).expect(FITS),
            number_mask: (self.capacity.next_power_of_two() - 1) as u32,
            reserved: &self.reserved,
        }
    }

    /// Grows the capacity to `wanted` entries, or to as many as fit in `max_bytes`. Entries keep
    /// their numbers.
    ///
    /// Returns false, with nothing changed, if that would add less than an eighth to the capacity,
    /// or if the memory is not available.
    pub fn grow(&mut self, wanted: usize, max_bytes: usize, workers: &Workers) -> bool {
        // The old and the new slots both exist while the arena grows.
        let max_capacity = max_bytes.saturating_sub(self.slots.len()) / Self::BYTES_PER_ENTRY;
        let capacity = wanted.min(max_capacity).min(i32::MAX as usize);
        let is_granted = |bytes: usize| ensure_memory(bytes as u128, String::new).is_ok();
        let added = capacity.saturating_sub(self.capacity);
        if added < self.capacity / 8 || !is_granted(added * Self::BYTES_PER_ENTRY) {
            return false;
        }
        // Where memory is plentiful, one huge page is quicker to get than a few dozen small ones.
        let unit = if max_bytes > 64 * HUGE_PAGE_BYTES { HUGE_PAGE_BYTES } else { 1 };
        let pages = |bytes: usize| {
            Pages::zeroed(if bytes < unit / 16 { bytes } else { bytes.next_multiple_of(unit) })
        };
        let Some(slots) = pages(capacity * Self::SLOT_BYTES) else { return false };
        let len = self.len();
        let needed = capacity * 8 * WORDS;
        if self.entries.len() < needed {
            // A limit on the address space counts untouched pages too, so overallocate only if that
            // leaves plenty for the rest of the process.
            let generous = (OVERALLOCATION * capacity).min(max_capacity) * 8 * WORDS;
            let bytes = if is_granted(3 * generous) { generous } else { needed };
            let Some(mut entries) = pages(bytes) else { return false };
            entries[..len * 8 * WORDS].copy_from_slice(&self.entries[..len * 8 * WORDS]);
            self.entries = entries;
        }
        self.slots = slots;
        self.capacity = capacity;
        self.reserved = len.into();
        rehash(&self.table(), 1..len, workers);
        true
    }

    /// Keeps only the entries for which `keep(number, entry)` returns true, and renumbers them
    /// consecutively in the same order. `keep` may also change the entry.
    ///
    /// Numbers that threads have reserved and not yet used become invalid, so every
    /// [`InternQueue`](crate::table::InternQueue) must be discarded.
    pub fn retain(
        &mut self,
        workers: &Workers,
        mut keep: impl FnMut(usize, &mut [u64; WORDS]) -> bool,
    ) {
        let (old_len, mut len) = (self.len(), 1);
        let entries = self.entries_mut();
        for old in 1..old_len {
            let mut entry = entries[old];
            if keep(old, &mut entry) {
                entries[len] = entry;
                len += 1;
            }
        }
        entries[len..old_len].fill([0; WORDS]);
        self.slots.fill(0);
        self.reserved = len.into();
        rehash(&self.table(), 1..len, workers);
    }
}

/// Inserts the entries in `numbers` into the hash slots of `table`, on several threads if there are
/// many.
fn rehash<const KEY: usize, const WORDS: usize>(
    table: &InternTable<'_, KEY, WORDS>,
    numbers: Range<usize>,
    workers: &Workers,
) {
    const MAX_FOR_ONE_THREAD: usize = 1 << 16;
    if numbers.len() <= MAX_FOR_ONE_THREAD {
        return table.rehash(numbers);
    }
    let middle = numbers.start.midpoint(numbers.end);
    workers.join(
        || rehash(table, numbers.start..middle, workers),
        || rehash(table, middle..numbers.end, workers),
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::InternQueue;

    /// Returns the number of the entry for a key made from `value`, or `None` if the table is full.
    fn intern(
        table: &InternTable<'_, 2, 3>,
        queue: &mut InternQueue<2>,
        value: u64,
    ) -> Option<u32> {
        let mut found = None;
        table.enqueue(queue, [value, 7]);
        table.intern(queue, |number| found = Some(number)).ok().and(found)
    }

    #[test]
    fn entries_are_found_again_after_growing_and_after_a_collection() {
        let (mut arena, queue, workers) =
            (Arena::<2, 3>::new().unwrap(), &mut InternQueue::default(), &Workers::one());
        let full = arena.capacity() as u64;
        assert!((1..full).all(|value| intern(&arena.table(), queue, value) == Some(value as u32)));
        assert_eq!([full, 7].map(|value| intern(&arena.table(), queue, value)), [None, Some(7)]);

        assert!(arena.grow(3000, usize::MAX, workers));
        assert!((1..2000).all(|value| intern(&arena.table(), queue, value) == Some(value as u32)));

        arena.retain(workers, |number, _| number % 2 == 0 && number < 2000);
        let queue = &mut InternQueue::default();
        assert!((1..1000).all(|half| intern(&arena.table(), queue, 2 * half) == Some(half as u32)));
        assert_eq!(intern(&arena.table(), queue, 7), Some(1000));
    }

    #[test]
    fn threads_that_race_to_add_the_same_keys_agree_on_their_numbers() {
        const KEYS: u64 = 200_000;
        let mut arena = Arena::<2, 3>::new().unwrap();
        assert!(arena.grow(KEYS as usize + 1000, usize::MAX, &Workers::one()));
        let table = &arena.table();
        let add_all = || {
            let queue = &mut InternQueue::default();
            (0..KEYS).map(|value| intern(table, queue, value).unwrap()).collect::<Vec<_>>()
        };
        let numbers = std::thread::scope(|scope| {
            [(); 7].map(|()| scope.spawn(add_all)).map(|thread| thread.join().unwrap())
        });
        assert!(numbers.iter().all(|found| *found == numbers[0]));
        assert!((0..).zip(&numbers[0]).all(|(value, &number)| table.key(number) == [value, 7]));
    }
}
