//! A lock-free hash table that *interns* keys: it assigns each distinct key a number, and returns
//! that number whenever the key is seen again.
//!
//! The table is written here, rather than taken from a crate, because cache misses would otherwise
//! take nearly all of HashLife's time. A thread queues dozens of keys with
//! [`InternTable::enqueue`], and then looks them all up with [`InternTable::intern`]. Both
//! prefetch, so the misses overlap.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use swarlife_core::prefetch;

/// How many entry numbers a thread reserves at a time. The entries that it leaves unused stay all
/// zeros.
const RESERVED_AT_ONCE: usize = 64;

/// How many keys ahead of the current one memory is prefetched. It is about as many cache misses as
/// a core can have in flight.
const PREFETCH_DISTANCE: usize = 24;

/// The error that a table has no space for another entry.
pub(crate) struct Full;

/// A view of a hash table that maps keys to entry numbers, which many threads can use at once.
///
/// An entry has `WORDS` words, of which the first `KEY` are its key. Entry 0 stands for the key of
/// all zeros.
#[derive(Clone, Copy)]
pub(crate) struct InternTable<'a, const KEY: usize, const WORDS: usize> {
    /// The entries, indexed by number.
    pub entries: &'a [[AtomicU64; WORDS]],
    /// The hash slots, which use linear probing and are at most half full. A slot is 0 if it is
    /// empty. Otherwise it holds an entry's number, and in the spare bits a *tag*, which is part of
    /// the key's hash.
    pub slots: &'a [AtomicU32],
    /// A mask of the bits of a slot that hold the entry's number.
    pub number_mask: u32,
    /// The count of entry numbers that threads have reserved. It may exceed the number of entries.
    pub reserved: &'a AtomicUsize,
}

/// One thread's private state for one table: its pending look-ups and its reserved entry numbers.
#[derive(Default)]
pub(crate) struct InternQueue<const KEY: usize> {
    /// The keys that are waiting to be looked up, each with its hash.
    keys: Vec<([u64; KEY], u64)>,
    /// The entry numbers that this thread has reserved and not yet used.
    free: Range<usize>,
}

/// Folds two words into a well-mixed hash.
#[inline(always)]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9E37_79B9_7F4A_7C15) * u128::from(b ^ 0xD1B5_4A32_D192_ED03);
    product as u64 ^ (product >> 64) as u64
}

/// Returns the hash of a key of two or four words.
#[inline(always)]
fn hash<const KEY: usize>(key: &[u64; KEY]) -> u64 {
    let rest = if KEY > 2 { mix(key[KEY - 2], key[KEY - 1]).rotate_left(23) } else { 0 };
    mix(mix(key[0], key[1]), rest)
}

impl<const KEY: usize, const WORDS: usize> InternTable<'_, KEY, WORDS> {
    /// Returns the key of entry `number`.
    #[inline(always)]
    pub fn key(&self, number: u32) -> [u64; KEY] {
        let entry = &self.entries[number as usize];
        std::array::from_fn(|word| entry[word].load(Relaxed))
    }

    /// Prefetches entry `number` into the cache.
    #[inline(always)]
    pub fn prefetch(&self, number: u32) {
        let entry = &self.entries[number as usize];
        prefetch(&entry[0]);
        // An entry of this size may lie across two cache lines.
        if !WORDS.is_power_of_two() {
            prefetch(&entry[WORDS - 1]);
        }
    }

    /// Returns the position of the slot at which the search for `hash` starts.
    #[inline(always)]
    fn home_slot(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    /// Returns the position of the slot that is probed after `position`, wrapping at the end.
    #[inline(always)]
    fn next_slot(&self, position: usize) -> usize {
        if position + 1 == self.slots.len() { 0 } else { position + 1 }
    }

    /// Returns whether the hash bits stored in `slot` match `hash`. If not, the keys must differ.
    #[inline(always)]
    fn tag_matches(&self, slot: u32, hash: u64) -> bool {
        (slot ^ hash as u32) & !self.number_mask == 0
    }

    /// Adds `key` to `queue` for the next call of [`InternTable::intern`], and prefetches its slot.
    #[inline(always)]
    pub fn enqueue(&self, queue: &mut InternQueue<KEY>, key: [u64; KEY]) {
        let hash = hash(&key);
        prefetch(&self.slots[self.home_slot(hash)]);
        queue.keys.push((key, hash));
    }

    /// Prefetches the entry at which the search for `hash` will probably end: the first of three
    /// slots whose tag matches. It has no branches, since they would often be mispredicted.
    #[inline(always)]
    fn prefetch_likely(&self, hash: u64) {
        let likely = |position: usize, otherwise: u32| {
            let slot = self.slots[position].load(Relaxed);
            select_unpredictable(self.tag_matches(slot, hash), slot & self.number_mask, otherwise)
        };
        let (first, second) = (self.home_slot(hash), self.next_slot(self.home_slot(hash)));
        self.prefetch(likely(first, likely(second, likely(self.next_slot(second), 0))));
    }

    /// Looks up the queued keys in order, adds those that are new, and calls `found` with the entry
    /// number of each. Fails if the table fills up. The queue is left empty either way.
    #[inline(always)]
    pub fn intern(
        &self,
        InternQueue { keys, free }: &mut InternQueue<KEY>,
        mut found: impl FnMut(u32),
    ) -> Result<(), Full> {
        keys.iter().take(PREFETCH_DISTANCE).for_each(|&(_, hash)| self.prefetch_likely(hash));
        let outcome = keys.iter().enumerate().try_for_each(|(index, &(key, hash))| {
            if let Some(&(_, later)) = keys.get(index + PREFETCH_DISTANCE) {
                self.prefetch_likely(later);
            }
            let is_empty = key.iter().fold(0, |any, word| any | word) == 0;
            found(if is_empty { 0 } else { self.find_or_add(key, hash, free)? });
            Ok(())
        });
        keys.clear();
        outcome
    }

    /// Returns the number of the entry for `key`, and adds one if there is none. A new entry takes
    /// its number from `free`, which is refilled when it is empty.
    ///
    /// An entry is written before its slot is claimed, so a thread that sees the slot sees the
    /// whole key.
    #[inline(always)]
    fn find_or_add(
        &self,
        key: [u64; KEY],
        hash: u64,
        free: &mut Range<usize>,
    ) -> Result<u32, Full> {
        let mut position = self.home_slot(hash);
        loop {
            let slot = self.slots[position].load(Acquire);
            if slot != 0 {
                let number = slot & self.number_mask;
                let differences = |stored: [u64; KEY]| {
                    stored.iter().zip(key).fold(0, |any, (one, other)| any | (one ^ other))
                };
                if self.tag_matches(slot, hash) && differences(self.key(number)) == 0 {
                    return Ok(number);
                }
                position = self.next_slot(position);
                continue;
            }
            if free.start == free.end {
                *free = self.reserve_numbers()?;
            }
            let write = |key: [u64; KEY]| {
                for (word, value) in self.entries[free.start].iter().zip(key) {
                    word.store(value, Relaxed);
                }
            };
            write(key);
            if self.claim(position, hash, free.start) {
                free.start += 1;
                return Ok(free.start as u32 - 1);
            }
            // Another thread has just taken the slot, perhaps for this very key.
            write([0; KEY]);
        }
    }

    /// Tries to point the slot at `position` to entry `number`. Returns false if the slot is not
    /// empty.
    #[inline(always)]
    fn claim(&self, position: usize, hash: u64, number: usize) -> bool {
        let slot = hash as u32 & !self.number_mask | number as u32;
        self.slots[position].compare_exchange(0, slot, Release, Relaxed).is_ok()
    }

    /// Reserves a range of unused entry numbers for the calling thread. Fails if none are left.
    #[cold]
    fn reserve_numbers(&self) -> Result<Range<usize>, Full> {
        let start = self.reserved.fetch_add(RESERVED_AT_ONCE, Relaxed);
        let free = start..self.entries.len().min(start + RESERVED_AT_ONCE);
        if free.is_empty() { Err(Full) } else { Ok(free) }
    }

    /// Inserts the entries in `numbers` into the hash slots, skipping unused ones. The entries must
    /// have no slots yet, and their keys must all differ.
    pub fn rehash(&self, numbers: Range<usize>) {
        for number in numbers.clone() {
            let later = (number + PREFETCH_DISTANCE).min(numbers.end - 1);
            prefetch(&self.slots[self.home_slot(hash(&self.key(later as u32)))]);
            let key = self.key(number as u32);
            let (hash, is_unused) = (hash(&key), key == [0; KEY]);
            let mut position = self.home_slot(hash);
            while !is_unused
                && (self.slots[position].load(Relaxed) != 0 || !self.claim(position, hash, number))
            {
                position = self.next_slot(position);
            }
        }
    }
}
