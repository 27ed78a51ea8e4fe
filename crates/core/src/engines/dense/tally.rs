//! Counts a tile's live cells in the middle of a pass, without changing their layout back.

use super::window::Ring;
use crate::simd::Word;
use std::ops::Range;

/// Which bits of a tile's window are cells to be counted, and not halo or padding.
pub(super) struct Tally<W> {
    /// For each word of a row.
    columns: Vec<W>,
    /// For each piece, its rows and its parts.
    rows: Vec<(Range<isize>, W)>,
    /// The rows that count in every piece.
    common_rows: Range<isize>,
}

impl<W: Word> Tally<W> {
    /// A piece's row is `parts` parts of `row_len` words, of which `cells` count. So do `rows` of
    /// each piece.
    pub fn new(parts: usize, row_len: usize, cells: Range<usize>, rows: Vec<Range<isize>>) -> Self {
        // In word i, lane j holds cell j * row_len + i.
        let lanes_before = |cell: usize, word: usize, part: usize| {
            let lanes = cell.saturating_sub(word).div_ceil(row_len);
            let bits = lanes.saturating_sub(64 * (part % parts)).min(64);
            ((1u128 << bits) - 1) as u64
        };
        let column = |word| {
            W::from_fn(|part| match rows.get(part / parts) {
                Some(_) => {
                    lanes_before(cells.end, word, part) & !lanes_before(cells.start, word, part)
                }
                None => 0,
            })
        };
        let common_rows = rows.iter().fold(isize::MIN..isize::MAX, |common, rows| {
            common.start.max(rows.start)..common.end.min(rows.end)
        });
        let parts_of = |piece| W::from_fn(|part| if part / parts == piece { u64::MAX } else { 0 });
        Self {
            columns: (0..row_len).map(column).collect(),
            rows: rows.into_iter().zip((0..).map(parts_of)).collect(),
            common_rows,
        }
    }

    /// The live cells in `pairs` of a ring whose pair 0 starts with row `first_row`.
    #[inline(always)]
    pub fn count(&self, ring: &mut Ring<'_, W>, pairs: Range<usize>, first_row: isize) -> u64 {
        let mut counter = Counter::new();
        for number in pairs {
            let y = first_row + 2 * number as isize;
            let pair = &ring.pair(number)[1..=self.columns.len()];
            if self.common_rows.contains(&y) && self.common_rows.contains(&(y + 1)) {
                counter.add_pair(pair, &self.columns);
                continue;
            }
            for (rows, parts) in &self.rows {
                for side in (0..2).filter(|&side| rows.contains(&(y + side as isize))) {
                    for (both, &columns) in pair.iter().zip(&self.columns) {
                        counter.carried += ones(both[side] & columns & *parts);
                    }
                }
            }
        }
        counter.total()
    }
}

/// Harley and Seal's counter: a binary number in every bit position, of which only the carries out
/// of the top are counted one by one. That takes five gates a word.
struct Counter<W> {
    digits: [W; 4],
    carried: u64,
}

impl<W: Word> Counter<W> {
    #[inline(always)]
    fn new() -> Self {
        Self { digits: [W::splat(0); 4], carried: 0 }
    }

    /// Adds two words to a digit, and returns the carry.
    #[inline(always)]
    fn add(&mut self, digit: usize, a: W, b: W) -> W {
        let (either, old) = (a ^ b, self.digits[digit]);
        self.digits[digit] = either ^ old;
        (a & b) | (either & old)
    }

    /// Adds `pair[at]` and `pair[at + 1]`, and returns the carry of weight 4.
    #[inline(always)]
    fn add_four(&mut self, pair: &[[W; 2]], masks: &[W], at: usize) -> W {
        let first = self.add(0, pair[at][0] & masks[at], pair[at][1] & masks[at]);
        let second = self.add(0, pair[at + 1][0] & masks[at + 1], pair[at + 1][1] & masks[at + 1]);
        self.add(1, first, second)
    }

    #[inline(always)]
    fn add_pair(&mut self, pair: &[[W; 2]], masks: &[W]) {
        let ((blocks, rest), (block_masks, rest_masks)) =
            (pair.as_chunks::<8>(), masks.as_chunks::<8>());
        for (block, masks) in blocks.iter().zip(block_masks) {
            let (a, b) = (self.add_four(block, masks, 0), self.add_four(block, masks, 2));
            let first = self.add(2, a, b);
            let (a, b) = (self.add_four(block, masks, 4), self.add_four(block, masks, 6));
            let second = self.add(2, a, b);
            self.carried += 16 * ones(self.add(3, first, second));
        }
        for (both, &mask) in rest.iter().zip(rest_masks) {
            self.carried += 2 * ones(self.add(0, both[0] & mask, both[1] & mask));
        }
    }

    #[inline(always)]
    fn total(&self) -> u64 {
        let [a, b, c, d] = self.digits;
        self.carried + ones(a) + 2 * ones(b) + 4 * ones(c) + 8 * ones(d)
    }
}

#[inline(always)]
fn ones<W: Word>(word: W) -> u64 {
    let mut count = 0;
    for part in word.parts() {
        count += u64::from(part.count_ones());
    }
    count
}
