//! The *window*: a ring buffer for the rows of a tile that are in the cache during a pass.
//!
//! The kernel writes each new row over the old row above it, so the tile drifts up by one row a
//! generation. Every generation trails the one before it by a pair of rows, and all of them are
//! under way at once, in a ring that holds little more than one pair for each.

use crate::Result;
use crate::simd::Word;
use crate::system::memory::AlignedWords;
use std::marker::PhantomData;
use std::ops::Range;

/// Two rows stored word by word, so that `pair[x]` holds word x of the upper and of the lower row.
///
/// The first and last elements are *ghost* words. They hold the left neighbours of the rows' first
/// word, and the right neighbours of their last.
pub(super) type RowPair<W> = [[W; 2]];

/// A ring buffer of row pairs. Pair number p is in slot p modulo the number of slots.
pub(super) struct PairRing<'a, W> {
    /// The slots, followed by a spare one that takes a copy of slot 0 when consecutive pairs reach
    /// the end of the ring.
    words: &'a mut [[W; 2]],
    /// The length of one pair of rows in the buffer. Each element holds a word of both rows, and
    /// there is an extra element at each end for the cells beyond the rows' ends.
    pub pair_len: usize,
    slots: usize,
}

impl<W: Word> PairRing<'_, W> {
    /// Returns the slot that holds the pair numbered `number`.
    #[inline(always)]
    pub fn pair(&mut self, number: usize) -> &mut RowPair<W> {
        &mut self.words[number % self.slots * self.pair_len..][..self.pair_len]
    }

    /// Returns the slot that holds the pair numbered `number`, and for reading the slot of the next pair.
    #[inline(always)]
    pub fn pair_and_next(&mut self, number: usize) -> (&mut RowPair<W>, &RowPair<W>) {
        let start = number % self.slots * self.pair_len;
        let (before, rest) = self.words[..self.slots * self.pair_len].split_at_mut(start);
        let (pair, after) = rest.split_at_mut(self.pair_len);
        (pair, &(if after.is_empty() { before } else { after })[..self.pair_len])
    }

    /// Removes from the front of the range `pairs` as many pairs as are consecutive in memory.
    /// Returns those pairs, and the pair that follows them, which is for reading only.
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

/// One thread's scratch memory for a [`PairRing`], which is reused from tile to tile.
pub(super) struct TileWindow<W> {
    words: AlignedWords,
    slots: usize,
    word: PhantomData<W>,
}

impl<W: Word> TileWindow<W> {
    /// Allocates the memory for a ring buffer of `slots` pairs of rows of up to `longest_row`
    /// words.
    pub fn new(slots: usize, longest_row: usize) -> Result<Self> {
        let count = (slots + 1) * (longest_row + 2) * 2 * W::PARTS;
        Ok(Self {
            words: AlignedWords::zeroed(count as u128, "a thread's window")?,
            slots,
            word: PhantomData,
        })
    }

    /// Returns the memory as a ring buffer for rows of `row_len` words. Its old contents are not
    /// cleared.
    pub fn ring(&mut self, row_len: usize) -> PairRing<'_, W> {
        let pair_len = row_len + 2;
        let words = bytemuck::cast_slice_mut(
            &mut self.words.get()[..(self.slots + 1) * pair_len * 2 * W::PARTS],
        );
        PairRing { words, pair_len, slots: self.slots }
    }
}
