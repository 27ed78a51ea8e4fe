//! The rows of a tile that are in the cache.
//!
//! The kernel writes each new row over the old row above it, so the tile drifts up by one row a
//! generation. Every generation trails the one before it by a pair of rows, and all of them are
//! under way at once, in a ring that holds little more than one pair for each.

use crate::Result;
use crate::memory::Words;
use crate::simd::Word;
use std::marker::PhantomData;
use std::ops::Range;

/// Two rows, word by word: a *ghost* word, the rows' own, and another ghost.
///
/// The ghosts hold the left neighbours of the first word and the right neighbours of the last.
pub(super) type Pair<W> = [[W; 2]];

/// Pairs of rows. Pair number p is in slot p modulo the number of slots.
pub(super) struct Ring<'a, W> {
    words: &'a mut Pair<W>,
    pair_len: usize,
    slots: usize,
}

impl<W: Word> Ring<'_, W> {
    #[inline(always)]
    pub fn slot_of(&self, pair: usize) -> usize {
        pair % self.slots
    }

    /// The pair in `slot`, which then moves on to the next.
    #[inline(always)]
    pub fn pair(&mut self, slot: &mut usize) -> &mut Pair<W> {
        let start = *slot * self.pair_len;
        *slot = if *slot + 1 == self.slots { 0 } else { *slot + 1 };
        &mut self.words[start..start + self.pair_len]
    }

    /// The pair in `slot`, which then moves on, and the pair after it.
    #[inline(always)]
    pub fn pair_and_next(&mut self, slot: &mut usize) -> (&mut Pair<W>, &Pair<W>) {
        let start = *slot * self.pair_len;
        let (before, after) = self.words.split_at_mut(start + self.pair_len);
        if after.is_empty() {
            *slot = 0;
            let (first, last) = before.split_at_mut(start);
            (last, first)
        } else {
            *slot += 1;
            (&mut before[start..], after)
        }
    }
}

/// The memory for a ring.
pub(super) struct Window<W> {
    words: Words,
    slots: usize,
    word: PhantomData<W>,
}

impl<W: Word> Window<W> {
    /// A cache line, and the widest word.
    const ALIGNMENT: usize = 64;

    pub fn new(slots: usize, longest_row: usize) -> Result<Self> {
        let count = slots * (longest_row + 2) * 2 * W::PARTS + Self::ALIGNMENT / 8;
        Ok(Self { words: Words::zeroed(count as u128, || "a thread's window".to_owned())?, slots, word: PhantomData })
    }

    pub fn ring(&mut self, row_len: usize) -> Ring<'_, W> {
        let pair_len = row_len + 2;
        let misalignment = self.words.as_ptr().addr().wrapping_neg() % Self::ALIGNMENT / 8;
        let words = bytemuck::cast_slice_mut(&mut self.words[misalignment..][..self.slots * pair_len * 2 * W::PARTS]);
        Ring { words, pair_len, slots: self.slots }
    }
}

/// How the ends of a tile's rows are treated after each generation.
///
/// The neighbours of a lane's end are in the next lane: one bit along, or in another part.
pub(super) struct Ends<W> {
    /// For each part, the part that holds the cells to its left, and to its right.
    neighbours: [W; 2],
    /// The bit that each part takes from those neighbours, unless there is nothing there.
    carries: [W; 2],
    /// Whether any part has a neighbour.
    linked: bool,
    /// The word with the dead column beyond a plane's right edge, and that column's bits.
    wall: Option<(usize, W)>,
}

impl<W: Word> Ends<W> {
    /// A row is `parts` consecutive parts of `row_len` words. If it `wraps`, its ends are joined.
    /// `dead_column` counts cells from its start.
    pub fn new(parts: usize, row_len: usize, wraps: bool, dead_column: Option<usize>) -> Self {
        let neighbour = |step: usize| W::from_fn(|part| W::part_name(part / parts * parts + (part + step) % parts));
        let carry = |end: usize, bit: u64| W::from_fn(|part| if wraps || part % parts != end { bit } else { 0 });
        let wall = dead_column.map(|x| {
            let lane = x / row_len;
            (1 + x % row_len, W::from_fn(|part| u64::from(part % parts == lane / 64) << (lane % 64)))
        });
        Self {
            neighbours: [neighbour(parts - 1), neighbour(1)],
            carries: [carry(0, 1), carry(parts - 1, 1 << 63)],
            linked: wraps || parts > 1,
            wall,
        }
    }

    /// Readies `pairs` to be read by the kernel.
    #[inline(always)]
    pub fn mend(&self, ring: &mut Ring<W>, pairs: Range<usize>) {
        let Self { neighbours, carries, linked, wall } = *self;
        let mut slot = ring.slot_of(pairs.start);
        for _ in pairs {
            let pair = ring.pair(&mut slot);
            if let Some((word, dead)) = wall {
                pair[word] = [pair[word][0].and_not(dead), pair[word][1].and_not(dead)];
            }
            let end = pair.len() - 1;
            let (first, last) = (pair[1], pair[end - 1]);
            for side in 0..2 {
                let (mut left, mut right) = (last[side].shift_left(1), first[side].shift_right(1));
                if linked {
                    left = left | (last[side].permute(neighbours[0]).shift_right(63) & carries[0]);
                    right = right | (first[side].permute(neighbours[1]).shift_left(63) & carries[1]);
                }
                (pair[0][side], pair[end][side]) = (left, right);
            }
        }
    }
}
