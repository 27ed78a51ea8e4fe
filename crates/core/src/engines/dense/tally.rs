//! Counts a tile's live cells in the middle of a pass, without changing their layout back.

use super::window::PairRing;
use crate::simd::Word;
use std::ops::Range;

/// A counter of one tile's live cells. It holds the masks that tell the cells to be counted from
/// the neighbouring cells and the padding that are buffered with them.
pub(super) struct TileTally<W> {
    /// The mask of the bits to count, for each word of a row.
    columns: Vec<W>,
    /// The rows to count in each of the tile's rectangles, with the mask of the `u64`s of a SIMD
    /// word that the rectangle occupies.
    rows: Vec<(Range<isize>, W)>,
    /// The rows that count in every one of the tile's rectangles.
    common_rows: Range<isize>,
}

impl<W: Word> TileTally<W> {
    /// Creates a counter for a tile whose rectangles each take `parts` of the `u64`s in each of
    /// `row_len` SIMD words. It counts the columns `cells` of every rectangle, and the rows
    /// `rows[i]` of rectangle i.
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

    /// Returns the number of the tile's own live cells in the row pairs numbered `pairs`. Pair 0 of
    /// `ring` starts with row `first_row` of each of the tile's rectangles.
    #[inline(always)]
    pub fn count(&self, ring: &mut PairRing<'_, W>, pairs: Range<usize>, first_row: isize) -> u64 {
        let mut counter = BitCounter::new();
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
                        counter.carried += count_ones(both[side] & columns & *parts);
                    }
                }
            }
        }
        counter.total()
    }
}

/// A Harley-Seal population counter. It keeps a four-digit binary number in every bit position, and
/// needs a popcount only for the carries out of the top digit. That takes five gates a word.
struct BitCounter<W> {
    /// The binary digits of each bit position's count, least significant first.
    digits: [W; 4],
    /// The part of the total that is not in `digits`.
    carried: u64,
}

impl<W: Word> BitCounter<W> {
    #[inline(always)]
    fn new() -> Self {
        Self { digits: [W::splat(0); 4], carried: 0 }
    }

    /// Adds the words `a` and `b` to the digit numbered `digit`, and returns the carry to the next
    /// digit.
    #[inline(always)]
    fn add(&mut self, digit: usize, a: W, b: W) -> W {
        let (either, old) = (a ^ b, self.digits[digit]);
        self.digits[digit] = either ^ old;
        (a & b) | (either & old)
    }

    /// Adds the four masked words in `pair[at]` and `pair[at + 1]`, and returns the carry of weight
    /// 4.
    #[inline(always)]
    fn add_four(&mut self, pair: &[[W; 2]], masks: &[W], at: usize) -> W {
        let first = self.add(0, pair[at][0] & masks[at], pair[at][1] & masks[at]);
        let second = self.add(0, pair[at + 1][0] & masks[at + 1], pair[at + 1][1] & masks[at + 1]);
        self.add(1, first, second)
    }

    /// Adds the bits of both rows of `pair` that `masks` selects.
    #[inline(always)]
    fn add_pair(&mut self, pair: &[[W; 2]], masks: &[W]) {
        let ((blocks, rest), (block_masks, rest_masks)) =
            (pair.as_chunks::<8>(), masks.as_chunks::<8>());
        for (block, masks) in blocks.iter().zip(block_masks) {
            let (a, b) = (self.add_four(block, masks, 0), self.add_four(block, masks, 2));
            let first = self.add(2, a, b);
            let (a, b) = (self.add_four(block, masks, 4), self.add_four(block, masks, 6));
            let second = self.add(2, a, b);
            self.carried += 16 * count_ones(self.add(3, first, second));
        }
        for (both, &mask) in rest.iter().zip(rest_masks) {
            self.carried += 2 * count_ones(self.add(0, both[0] & mask, both[1] & mask));
        }
    }

    #[inline(always)]
    fn total(&self) -> u64 {
        let [a, b, c, d] = self.digits;
        self.carried + count_ones(a) + 2 * count_ones(b) + 4 * count_ones(c) + 8 * count_ones(d)
    }
}

/// Returns the number of set bits in `word`.
#[inline(always)]
fn count_ones<W: Word>(word: W) -> u64 {
    let mut count = 0;
    for part in word.parts() {
        count += u64::from(part.count_ones());
    }
    count
}
