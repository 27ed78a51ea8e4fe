//! The ends of the rows in a window: the only place where the dense kernel needs shifts.

use super::window::Pair;
use crate::simd::Word;

/// How the ends of a tile's rows are treated after each generation.
///
/// The neighbours of a lane's end are in the next lane: one bit along, or in another part.
#[derive(Clone, Copy)]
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
        let neighbour = |step: usize| {
            W::from_fn(|part| W::part_name(part / parts * parts + (part + step) % parts))
        };
        let carry = |end: usize, bit: u64| {
            W::from_fn(|part| if wraps || part % parts != end { bit } else { 0 })
        };
        let wall = dead_column.map(|x| {
            let lane = x / row_len;
            (
                1 + x % row_len,
                W::from_fn(|part| u64::from(part % parts == lane / 64) << (lane % 64)),
            )
        });
        Self {
            neighbours: [neighbour(parts - 1), neighbour(1)],
            carries: [carry(0, 1), carry(parts - 1, 1 << 63)],
            linked: wraps || parts > 1,
            wall,
        }
    }

    /// Clears the column beyond a plane's right edge, and fills the ghost words at both ends of a pair.
    #[inline(always)]
    pub fn refresh(&self, pair: &mut Pair<W>) {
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
