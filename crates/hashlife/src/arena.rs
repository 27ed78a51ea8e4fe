//! The memory behind a [`Table`]. It grows and shrinks only while no thread is using it.

use crate::table::Table;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use swarlife_core::{Pages, Workers, ensure_memory};
use zerocopy::FromBytes;

const LEAST_CAPACITY: usize = 1 << 10;
/// Pages cost nothing until they are touched, so the entries get room for this many times their number,
/// and seldom have to be moved.
const SPARE_ROOM: usize = 8;

pub(crate) struct Arena<const KEY: usize, const WORDS: usize> {
    entries: Pages,
    slots: Pages,
    capacity: usize,
    taken: AtomicUsize,
}

impl<const KEY: usize, const WORDS: usize> Arena<KEY, WORDS> {
    const SLOT_BYTES: usize = 2 * size_of::<u32>();
    const BYTES_EACH: usize = 8 * WORDS + Self::SLOT_BYTES;

    pub fn new() -> Option<Self> {
        let capacity = LEAST_CAPACITY;
        let (entries, slots) =
            (Pages::zeroed(capacity * 8 * WORDS)?, Pages::zeroed(capacity * Self::SLOT_BYTES)?);
        Some(Self { entries, slots, capacity, taken: 1.into() })
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    pub fn len(&mut self) -> usize {
        self.capacity.min(*self.taken.get_mut())
    }

    pub fn bytes(&self) -> usize {
        self.capacity * Self::BYTES_EACH
    }

    pub fn entries(&self) -> &[[u64; WORDS]] {
        bytemuck::cast_slice(&self.entries).as_chunks().0
    }

    fn entries_mut(&mut self) -> &mut [[u64; WORDS]] {
        bytemuck::cast_slice_mut(&mut self.entries).as_chunks_mut().0
    }

    pub fn table(&mut self) -> Table<'_, KEY, WORDS> {
        const FITS: &str = "pages are aligned, and hold whole entries and slots";
        let entries = &mut self.entries[..self.capacity * 8 * WORDS];
        Table {
            entries: <[_]>::mut_from_bytes(entries).expect(FITS),
            slots: <[_]>::mut_from_bytes(&mut self.slots).expect(FITS),
            number_bits: (self.capacity.next_power_of_two() - 1) as u32,
            taken: &self.taken,
        }
    }

    /// Makes room for `wanted` entries, or as many as fit in `most_bytes`. False, with nothing changed, if that
    /// would be hardly more than it has.
    pub fn grow(&mut self, wanted: usize, most_bytes: usize, workers: &Workers) -> bool {
        // While it grows, its old and new slots both exist.
        let room = most_bytes.saturating_sub(self.slots.len()) / Self::BYTES_EACH;
        let capacity = wanted.min(room).min(i32::MAX as usize);
        let is_granted = |bytes: usize| ensure_memory(bytes as u128, String::new).is_ok();
        let added = capacity.saturating_sub(self.capacity);
        if added < self.capacity / 8 || !is_granted(added * Self::BYTES_EACH) {
            return false;
        }
        let Some(slots) = Pages::zeroed(capacity * Self::SLOT_BYTES) else { return false };
        let (len, least) = (self.len(), capacity * 8 * WORDS);
        if self.entries.len() < least {
            // A limit on the address space counts untouched pages too, so much is left over for others.
            let generous = Some((SPARE_ROOM * capacity).min(room) * 8 * WORDS)
                .filter(|&bytes| is_granted(3 * bytes));
            let Some(mut entries) = Pages::zeroed(generous.unwrap_or(least)) else { return false };
            entries[..len * 8 * WORDS].copy_from_slice(&self.entries[..len * 8 * WORDS]);
            self.entries = entries;
        }
        (self.slots, self.capacity, self.taken) = (slots, capacity, len.into());
        index(&self.table(), 1..len, workers);
        true
    }

    /// Keeps the entries for which `keep(number, entry)`, which may also change them. Numbers that threads
    /// have taken and not yet used are no longer theirs.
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
                (entries[len], len) = (entry, len + 1);
            }
        }
        entries[len..old_len].fill([0; WORDS]);
        self.slots.fill(0);
        self.taken = len.into();
        index(&self.table(), 1..len, workers);
    }
}

fn index<const KEY: usize, const WORDS: usize>(
    table: &Table<'_, KEY, WORDS>,
    numbers: Range<usize>,
    workers: &Workers,
) {
    const MOST_FOR_ONE_THREAD: usize = 1 << 16;
    if numbers.len() <= MOST_FOR_ONE_THREAD {
        return table.index(numbers);
    }
    let middle = numbers.start.midpoint(numbers.end);
    workers.join(
        || index(table, numbers.start..middle, workers),
        || index(table, middle..numbers.end, workers),
    );
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Client;

    fn intern(table: &Table<'_, 2, 3>, client: &mut Client<2>, value: u64) -> Option<u32> {
        let mut found = None;
        table.want(client, [value, 7]);
        table.intern(client, |number| found = Some(number)).ok().and(found)
    }

    #[test]
    fn entries_are_found_again_after_growing_and_after_a_collection() {
        let (mut arena, client, workers) =
            (Arena::<2, 3>::new().unwrap(), &mut Client::default(), &Workers::one());
        let full = arena.capacity() as u64;
        assert!((1..full).all(|value| intern(&arena.table(), client, value) == Some(value as u32)));
        assert_eq!([full, 7].map(|value| intern(&arena.table(), client, value)), [None, Some(7)]);

        assert!(arena.grow(3000, usize::MAX, workers));
        assert!((1..2000).all(|value| intern(&arena.table(), client, value) == Some(value as u32)));

        arena.retain(workers, |number, _| number % 2 == 0 && number < 2000);
        let client = &mut Client::default();
        assert!(
            (1..1000).all(|half| intern(&arena.table(), client, 2 * half) == Some(half as u32))
        );
        assert_eq!(intern(&arena.table(), client, 7), Some(1000));
    }

    #[test]
    fn threads_that_race_to_add_the_same_keys_agree_on_their_numbers() {
        const KEYS: u64 = 200_000;
        let mut arena = Arena::<2, 3>::new().unwrap();
        assert!(arena.grow(KEYS as usize + 1000, usize::MAX, &Workers::one()));
        let table = &arena.table();
        let add_all = || {
            let client = &mut Client::default();
            (0..KEYS).map(|value| intern(table, client, value).unwrap()).collect::<Vec<_>>()
        };
        let numbers = std::thread::scope(|scope| {
            [(); 7].map(|()| scope.spawn(add_all)).map(|it| it.join().unwrap())
        });
        assert!(numbers.iter().all(|found| *found == numbers[0]));
        assert!((0..).zip(&numbers[0]).all(|(value, &number)| table.key(number) == [value, 7]));
    }
}
