//! Entries that are numbered as they come, and found again by their keys, by many threads at once.
//!
//! The table is written out here, rather than taken from a crate, because nearly all of HashLife's time would
//! otherwise be its cache misses. This one takes keys by the dozen, and waits for all of their misses at once.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};
use swarlife_core::prefetch;

/// The numbers that a thread takes at a time. Those that it leaves unused stay all zeros.
const NUMBERS_AT_ONCE: usize = 64;

/// About as many cache misses as a core can have under way.
const AHEAD: usize = 24;

/// There is no room for another entry.
pub(crate) struct Full;

/// An entry has `WORDS` words, of which the first `KEY` are its key. Entry 0 stands for a key of all zeros.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a, const KEY: usize, const WORDS: usize> {
    pub entries: &'a [[AtomicU64; WORDS]],
    /// Open addressing, at most half full. A slot is 0, or an entry's number with some of its hash in the spare bits.
    pub slots: &'a [AtomicU32],
    /// The bits of a slot that are the number.
    pub number_bits: u32,
    /// The numbers that threads have taken. It may pass the number of entries.
    pub taken: &'a AtomicUsize,
}

/// What one thread keeps for one table.
#[derive(Default)]
pub(crate) struct Client<const KEY: usize> {
    /// Those that are to be looked up next, each with its hash.
    keys: Vec<([u64; KEY], u64)>,
    free: Range<usize>,
}

/// Folds two words into a well-mixed hash.
#[inline(always)]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9E37_79B9_7F4A_7C15) * u128::from(b ^ 0xD1B5_4A32_D192_ED03);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
fn hash<const KEY: usize>(key: &[u64; KEY]) -> u64 {
    mix(
        mix(key[0], key[1]),
        if KEY > 2 { mix(key[KEY - 2], key[KEY - 1]).rotate_left(23) } else { 0 },
    )
}

impl<const KEY: usize, const WORDS: usize> Table<'_, KEY, WORDS> {
    #[inline(always)]
    pub fn key(&self, number: u32) -> [u64; KEY] {
        let entry = &self.entries[number as usize];
        std::array::from_fn(|word| entry[word].load(Relaxed))
    }

    #[inline(always)]
    pub fn prefetch(&self, number: u32) {
        let entry = &self.entries[number as usize];
        prefetch(&entry[0]);
        // It may lie across two cache lines.
        if !WORDS.is_power_of_two() {
            prefetch(&entry[WORDS - 1]);
        }
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn after(&self, place: usize) -> usize {
        if place + 1 == self.slots.len() { 0 } else { place + 1 }
    }

    #[inline(always)]
    fn agrees(&self, slot: u32, hash: u64) -> bool {
        (slot ^ hash as u32) & !self.number_bits == 0
    }

    /// Notes a key for [`Table::intern`], and sends for its slot.
    #[inline(always)]
    pub fn want(&self, client: &mut Client<KEY>, key: [u64; KEY]) {
        let hash = hash(&key);
        prefetch(&self.slots[self.home(hash)]);
        client.keys.push((key, hash));
    }

    /// Sends for the entry that a look-up will probably end at. A branch here would often be mispredicted.
    #[inline(always)]
    fn prefetch_likely(&self, hash: u64) {
        let likely = |place: usize, otherwise: u32| {
            let slot = self.slots[place].load(Relaxed);
            select_unpredictable(self.agrees(slot, hash), slot & self.number_bits, otherwise)
        };
        let (first, second) = (self.home(hash), self.after(self.home(hash)));
        self.prefetch(likely(first, likely(second, likely(self.after(second), 0))));
    }

    /// Takes the keys that the client wants, and gives `found` the number of each. Those that are new are added.
    #[inline(always)]
    pub fn intern(
        &self,
        Client { keys, free }: &mut Client<KEY>,
        mut found: impl FnMut(u32),
    ) -> Result<(), Full> {
        keys.iter().take(AHEAD).for_each(|&(_, hash)| self.prefetch_likely(hash));
        let outcome = keys.iter().enumerate().try_for_each(|(index, &(key, hash))| {
            if let Some(&(_, later)) = keys.get(index + AHEAD) {
                self.prefetch_likely(later);
            }
            let is_empty = key.iter().fold(0, |any, word| any | word) == 0;
            found(if is_empty { 0 } else { self.find_or_add(key, hash, free)? });
            Ok(())
        });
        keys.clear();
        outcome
    }

    /// An entry is written before its slot is claimed, so whoever sees the slot sees the whole key.
    #[inline(always)]
    fn find_or_add(
        &self,
        key: [u64; KEY],
        hash: u64,
        free: &mut Range<usize>,
    ) -> Result<u32, Full> {
        let mut place = self.home(hash);
        loop {
            let slot = self.slots[place].load(Acquire);
            if slot != 0 {
                let number = slot & self.number_bits;
                let differences = || {
                    self.key(number)
                        .iter()
                        .zip(key)
                        .fold(0, |any, (one, other)| any | (one ^ other))
                };
                if self.agrees(slot, hash) && differences() == 0 {
                    return Ok(number);
                }
                place = self.after(place);
                continue;
            }
            if free.start == free.end {
                *free = self.take_numbers()?;
            }
            let write = |key: [u64; KEY]| {
                self.entries[free.start]
                    .iter()
                    .zip(key)
                    .for_each(|(word, value)| word.store(value, Relaxed));
            };
            write(key);
            if self.claim(place, hash, free.start) {
                free.start += 1;
                return Ok(free.start as u32 - 1);
            }
            // Another thread has just taken the slot, perhaps for this very key.
            write([0; KEY]);
        }
    }

    #[inline(always)]
    fn claim(&self, place: usize, hash: u64, number: usize) -> bool {
        let slot = hash as u32 & !self.number_bits | number as u32;
        self.slots[place].compare_exchange(0, slot, Release, Relaxed).is_ok()
    }

    #[cold]
    fn take_numbers(&self) -> Result<Range<usize>, Full> {
        let start = self.taken.fetch_add(NUMBERS_AT_ONCE, Relaxed);
        Some(start..self.entries.len().min(start + NUMBERS_AT_ONCE))
            .filter(|free| !free.is_empty())
            .ok_or(Full)
    }

    /// Gives slots to entries that have none. All of their keys differ.
    pub fn index(&self, numbers: Range<usize>) {
        for number in numbers.clone() {
            let later = (number + AHEAD).min(numbers.end - 1);
            prefetch(&self.slots[self.home(hash(&self.key(later as u32)))]);
            let key = self.key(number as u32);
            let (hash, is_unused) = (hash(&key), key == [0; KEY]);
            let mut place = self.home(hash);
            while !is_unused
                && (self.slots[place].load(Relaxed) != 0 || !self.claim(place, hash, number))
            {
                place = self.after(place);
            }
        }
    }
}
