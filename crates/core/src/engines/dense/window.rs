//! The rows of a tile that are in the cache.
//!
//! The kernel writes each new row over the old row above it, so the tile drifts up by one row a
//! generation. Every generation trails the one before it by a pair of rows, and all of them are
//! under way at once, in a ring that holds little more than one pair for each.

use crate::Result;
use crate::simd::Word;
use crate::system::memory::AlignedWords;
use std::marker::PhantomData;
use std::ops::Range;

/// Two rows, word by word: a *ghost* word, the rows' own, and another ghost.
///
/// The ghosts hold the left neighbours of the first word and the right neighbours of the last.
pub(super) type Pair<W> = [[W; 2]];

/// Pairs of rows. Pair number p is in slot p modulo the number of slots.
pub(super) struct Ring<'a, W> {
    /// The slots, and a spare one after them.
    words: &'a mut [[W; 2]],
    pub pair_len: usize,
    slots: usize,
}

impl<W: Word> Ring<'_, W> {
    #[inline(always)]
    pub fn pair(&mut self, number: usize) -> &mut Pair<W> {
        &mut self.words[number % self.slots * self.pair_len..][..self.pair_len]
    }

    /// Takes from the front of `pairs` those that are consecutive in memory, and returns them
    /// with the pair that follows them, which is for reading only.
    #[inline(always)]
    pub fn take_run(&mut self, pairs: &mut Range<usize>) -> &mut [[W; 2]] {
        let first = pairs.start % self.slots;
        let end = self.slots.min(first + pairs.len());
        if end == self.slots {
            self.words.copy_within(..self.pair_len, end * self.pair_len);
        }
        pairs.start += end - first;
        &mut self.words[first * self.pair_len..(end + 1) * self.pair_len]
    }
}

/// The memory for a ring.
pub(super) struct Window<W> {
    words: AlignedWords,
    slots: usize,
    word: PhantomData<W>,
}

impl<W: Word> Window<W> {
    pub fn new(slots: usize, longest_row: usize) -> Result<Self> {
        let count = (slots + 1) * (longest_row + 2) * 2 * W::PARTS;
        Ok(Self {
            words: AlignedWords::zeroed(count as u128, "a thread's window")?,
            slots,
            word: PhantomData,
        })
    }

    pub fn ring(&mut self, row_len: usize) -> Ring<'_, W> {
        let pair_len = row_len + 2;
        let words = bytemuck::cast_slice_mut(
            &mut self.words.get()[..(self.slots + 1) * pair_len * 2 * W::PARTS],
        );
        Ring { words, pair_len, slots: self.slots }
    }
}
