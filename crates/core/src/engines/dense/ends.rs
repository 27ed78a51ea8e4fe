//! The ends of the rows in a window: the only place where the dense kernel needs shifts.

use super::window::RowPair;
use crate::simd::Word;

/// The masks and permutations that give the first and last words of a tile's rows their outer
/// neighbours after each generation.
///
/// In the interleaved [`layout`](super::layout), each bit position holds a *lane* of consecutive
/// cells. The neighbour of a lane's first or last cell is in the adjacent lane, which is one bit
/// along or in another part of the word. These neighbours are copied into a *ghost* word at each
/// end of the row.
#[derive(Clone, Copy)]
pub(super) struct RowEnds<W> {
    /// The two permutations that bring to each `u64` of a SIMD word the `u64` that holds the cells
    /// to its left, and the one that holds the cells to its right.
    neighbours: [W; 2],
    /// The masks of the bit that each `u64` of a SIMD word takes from its left and from its right
    /// neighbour. A mask is zero in a `u64` that has no neighbour on that side.
    carries: [W; 2],
    /// Whether a row of cells spans several `u64`s of a SIMD word or wraps round, so that bits must
    /// be carried between them.
    linked: bool,
    /// The column just beyond a plane's right edge, which must stay dead: the index of its word in
    /// a pair of rows, and the mask of its bits. `None` if the rows do not include that column.
    wall: Option<(usize, W)>,
}

impl<W: Word> RowEnds<W> {
    /// Creates the masks and permutations for the ends of rows of `row_len` SIMD words, where each
    /// row of cells takes `parts` consecutive `u64`s of every word.
    ///
    /// If `wraps` is true, the two ends of a row are joined. `dead_column` is a column to keep
    /// dead, in cells from the start of the row.
    pub fn new(parts: usize, row_len: usize, wraps: bool, dead_column: Option<usize>) -> Self {
        let neighbour = |step: usize| {
            W::from_fn(|part| W::part_name(part / parts * parts + (part + step) % parts))
        };
        let carry = |end: usize, bit: u64| {
            W::from_fn(|part| if wraps || part % parts != end { bit } else { 0 })
        };
        let wall = dead_column.map(|x| {
            let (lane, word) = (x / row_len, 1 + x % row_len);
            let mask = W::from_fn(|part| u64::from(part % parts == lane / 64) << (lane % 64));
            (word, mask)
        });
        Self {
            neighbours: [neighbour(parts - 1), neighbour(1)],
            carries: [carry(0, 1), carry(parts - 1, 1 << 63)],
            linked: wraps || parts > 1,
            wall,
        }
    }

    /// Clears the column beyond a plane's right edge, and fills the extra word at each end of a
    /// pair of rows with the neighbours of the first and last words.
    #[inline(always)]
    pub fn refresh(&self, pair: &mut RowPair<W>) {
        if let Some((word, dead)) = self.wall {
            pair[word] = [pair[word][0].and_not(dead), pair[word][1].and_not(dead)];
        }
        let end = pair.len() - 1;
        let (first, last) = (pair[1], pair[end - 1]);
        for side in 0..2 {
            let (mut left, mut right) = (last[side].shift_left(1), first[side].shift_right(1));
            if self.linked {
                left = left
                    | (last[side].permute(self.neighbours[0]).shift_right(63) & self.carries[0]);
                right = right
                    | (first[side].permute(self.neighbours[1]).shift_left(63) & self.carries[1]);
            }
            (pair[0][side], pair[end][side]) = (left, right);
        }
    }
}
