//! Reads a board as a part of an endless world, at any coordinates.

use crate::Board;

/// What lies beyond the edges of a board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Beyond {
    /// Empty space, in which cells can be born.
    Space,
    /// Cells that always stay in state 0.
    Walls,
    /// Copies of the board, as on a torus.
    Copies,
}

/// A board, with what surrounds it and where it lies in its world.
#[derive(Clone, Copy)]
pub(super) struct World<'a> {
    pub board: &'a Board,
    pub beyond: Beyond,
    /// The world's y of the board's top row, where the board's left column has x = 0. A triangular rule
    /// needs it to tell whether a cell's x + y is odd.
    pub first_row: i64,
    /// The height at which the world's y wraps around to 0.
    pub row_period: i64,
}

impl World<'_> {
    /// Returns the row of the board that appears at `y`, if any does.
    #[inline]
    pub fn row_at(&self, y: i64) -> Option<usize> {
        let height = self.board.height() as i64;
        match (0..height).contains(&y) {
            true => Some(y as usize),
            false => (self.beyond == Beyond::Copies).then(|| y.rem_euclid(height) as usize),
        }
    }

    /// Returns whether the row at `y` on the board has an odd y in the world.
    pub fn is_row_odd(&self, y: i64) -> bool {
        (self.first_row + y).rem_euclid(self.row_period) % 2 == 1
    }

    /// Returns the mask of the 64 columns from `x` that have an odd x in the world.
    pub fn odd_columns(&self, x: i64) -> u64 {
        let width = self.board.width() as i64;
        if self.beyond != Beyond::Copies || width % 2 == 0 {
            return 0xAAAA_AAAA_AAAA_AAAA >> (x & 1);
        }
        (0..64).map(|bit| ((x + bit).rem_euclid(width) as u64 & 1) << bit).sum()
    }

    /// Returns the mask of the 64 columns from `x` that lie on the board.
    pub fn inner_columns(&self, x: i64) -> u64 {
        let below = |column: i64| ((1u128 << (column - x).clamp(0, 64)) - 1) as u64;
        below(self.board.width() as i64) & !below(0)
    }

    /// Fills `cells` with those from `x` rightwards, in a row of the board that has these `words`.
    #[inline(always)]
    pub fn read_row(&self, words: &[u64], x: i64, cells: &mut [u64]) {
        // The words that come from neither end of the board's row need no checks.
        let (first, shift, len) = (x >> 6, x & 63, cells.len() as i64);
        let start = (-first).clamp(0, len);
        let end = (words.len() as i64 - 2 - first).clamp(start, len);
        if start < end {
            let from = &words[(first + start) as usize..=(first + end) as usize];
            let pairs = from.iter().zip(&from[1..]);
            for (cells, (low, high)) in cells[start as usize..].iter_mut().zip(pairs) {
                *cells = low >> shift | high << 1 << (63 - shift);
            }
        }
        for index in 0..start {
            cells[index as usize] = self.cells_at(words, x + 64 * index);
        }
        for index in end..len {
            cells[index as usize] = self.cells_at(words, x + 64 * index);
        }
    }

    /// Returns the 64 cells from `x` rightwards, in a row of the board that has these `words`.
    #[inline(always)]
    fn cells_at(&self, words: &[u64], x: i64) -> u64 {
        let width = self.board.width() as i64;
        if self.beyond != Beyond::Copies || (0..=width - 64).contains(&x) {
            return bits_at(words, x);
        }
        let (mut cells, mut x) = (0, x.rem_euclid(width));
        while x > -64 {
            cells |= bits_at(words, x);
            x -= width;
        }
        cells
    }
}

/// Returns the 64 bits from number `first` of `words`. Those outside the slice are 0.
#[inline(always)]
fn bits_at(words: &[u64], first: i64) -> u64 {
    let word = |index: i64| u128::from(words.get(index as usize).copied().unwrap_or(0));
    ((word(first >> 6) | word((first >> 6) + 1) << 64) >> (first & 63)) as u64
}
