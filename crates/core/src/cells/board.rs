//! [`Board`], a bounded rectangle of cells that is stored row by row, with one bit for each cell.

use super::planes::{are_same_planes, has_bit_planes};
use crate::system::memory::Words;
use crate::{BitPlanes, Error, Result};
use bitvec::prelude::{BitSlice, Lsb0};
use bitvec::view::BitView;
use std::fmt;

/// A rectangle of cells, at least 1x1. `x` grows to the right and `y` downwards, from 0.
///
/// Each row takes a whole number of `u64` words, with the leftmost cell in the least significant
/// bit. The bits past the width are always 0.
///
/// Under a rule with more than two states, a cell is *alive* if its state is not 0, and the rows hold
/// only that. [`Board::state`] and [`Board::set_state`] read and write the states.
///
/// Like indexing a slice, a method that is given a cell or a row outside the board panics.
pub struct Board {
    width: usize,
    height: usize,
    words: Words,
    /// The further bits of each cell, if there are more than two states.
    higher: Vec<Board>,
}

has_bit_planes!(Board);

impl Board {
    /// Creates a board of dead cells.
    ///
    /// Fails if a side is 0, or if the board would not fit in memory.
    pub fn new(width: usize, height: usize) -> Result<Self> {
        if width == 0 || height == 0 {
            return Err(Error::EmptyBoard { width, height });
        }
        let count = width.div_ceil(64) as u128 * height as u128;
        let words = Words::zeroed(count, || format!("a {width}x{height} board"))?;
        Ok(Self { width, height, words, higher: Vec::new() })
    }

    /// Creates a board that is `width` cells wide from packed rows, without copying `words`.
    ///
    /// Bits past the width are cleared. Fails unless `words` holds one or more whole rows.
    pub fn from_words(width: usize, words: Vec<u64>) -> Result<Self> {
        let height = words.len().checked_div(width.div_ceil(64)).unwrap_or(0);
        if height == 0 {
            return Err(Error::EmptyBoard { width, height });
        }
        if height * width.div_ceil(64) != words.len() {
            return Err(Error::Invalid(format!(
                "{} words are not whole rows of {width} cells",
                words.len()
            )));
        }
        let mut board = Self { width, height, words: Words::Heap(words), higher: Vec::new() };
        for y in 0..height {
            board.edit_row_words(y, |_| ());
        }
        Ok(board)
    }

    /// Returns a copy of the board, or an error if the copy would not fit in memory.
    ///
    /// `Board` does not implement `Clone`, because a second large board may well not fit.
    pub fn try_clone(&self) -> Result<Self> {
        self.try_map_planes(|plane| {
            let mut copy = Self::new(self.width, self.height)?;
            copy.words.copy_from_slice(&plane.words);
            Ok(copy)
        })
    }

    /// Returns the number of cells in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Returns the number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Returns whether the cell at (`x`, `y`) is alive.
    #[inline]
    pub fn get(&self, x: usize, y: usize) -> bool {
        self.row(y)[x]
    }

    /// Makes the cell at (`x`, `y`) alive or dead, which are the states 1 and 0.
    #[inline]
    pub fn set(&mut self, x: usize, y: usize, alive: bool) {
        self.row_mut(y).set(x, alive);
        self.higher.iter_mut().for_each(|plane| plane.row_mut(y).set(x, false));
    }

    /// Makes the cell at (`x` + i, `y`) alive for each bit i that is set in `bits`.
    ///
    /// Other cells are unchanged, and bits that fall past the end of the row are ignored.
    #[inline]
    pub fn add(&mut self, x: usize, y: usize, bits: u64) {
        self.edit_row_words(y, |row| {
            let spread = u128::from(bits) << (x % 64);
            row[x / 64] |= spread as u64;
            if let Some(next) = row.get_mut(x / 64 + 1) {
                *next |= (spread >> 64) as u64;
            }
        });
    }

    /// Returns the cells of row `y`, from left to right.
    #[inline]
    pub fn row(&self, y: usize) -> &BitSlice<u64, Lsb0> {
        &self.row_words(y).view_bits()[..self.width]
    }

    /// Returns the cells of row `y`, from left to right, as a mutable bit slice.
    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut BitSlice<u64, Lsb0> {
        let width = self.width;
        &mut self.row_words_mut(y).view_bits_mut()[..width]
    }

    /// Returns the words that hold live cells, in reading order. Each item is `(x, y, bits)`, in
    /// which bit i is the cell at (x + i, y), as in [`Pattern::words`](crate::Pattern::words).
    #[doc(hidden)]
    pub fn live_words(&self) -> impl Iterator<Item = (i64, i64, u64)> {
        let rows = (0..).zip(self.words().chunks(self.stride()));
        let words =
            rows.flat_map(|(y, row)| (0..).zip(row).map(move |(at, &bits)| (64 * at, y, bits)));
        words.filter(|&(_, _, bits)| bits != 0)
    }

    /// Returns row `y` as packed words, with the leftmost cell in the lowest bit of the first.
    #[inline]
    pub fn row_words(&self, y: usize) -> &[u64] {
        &self.words[y * self.stride()..][..self.stride()]
    }

    /// Calls `edit` on the packed words of row `y`, clears any bits past the width, and returns the
    /// result of `edit`.
    #[inline]
    pub fn edit_row_words<R>(&mut self, y: usize, edit: impl FnOnce(&mut [u64]) -> R) -> R {
        let width = self.width;
        let row = self.row_words_mut(y);
        let result = edit(row);
        clear_padding(row, width);
        result
    }

    #[inline]
    fn row_words_mut(&mut self, y: usize) -> &mut [u64] {
        let stride = self.stride();
        &mut self.words[y * stride..][..stride]
    }

    /// Returns the number of `u64` words in each row.
    #[inline]
    pub(crate) fn stride(&self) -> usize {
        self.width.div_ceil(64)
    }

    /// Returns the packed words of all rows, from the top row down.
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    /// Returns the packed words of all rows as a mutable slice. The caller must leave the bits past
    /// the width at 0.
    pub(crate) fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    /// Returns the packed words of every bit plane, as [`Board::words_mut`] does for plane 0.
    pub(crate) fn words_of_planes_mut(&mut self) -> impl Iterator<Item = &mut [u64]> {
        std::iter::once(&mut *self.words).chain(self.higher.iter_mut().map(Self::words_mut))
    }
}

/// Clears the bits past `width` in the last word of a row.
#[inline]
pub(crate) fn clear_padding(row: &mut [u64], width: usize) {
    if let Some(last) = row.last_mut() {
        *last &= last_word_mask(width);
    }
}

/// Returns a mask of the bits that hold cells in the last word of a row of `width` cells.
#[inline]
pub(crate) fn last_word_mask(width: usize) -> u64 {
    u64::MAX >> (width.wrapping_neg() % 64)
}

impl PartialEq for Board {
    fn eq(&self, other: &Self) -> bool {
        let is_empty = |plane: &Self| plane.words.iter().all(|&word| word == 0);
        self.width == other.width
            && *self.words == *other.words
            && are_same_planes([&self.higher, &other.higher], is_empty)
    }
}

impl Eq for Board {}

/// Prints the board's size, and a picture of up to 96x32 cells at its top left corner.
impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board {}x{}", self.width, self.height)?;
        for y in 0..self.height.min(32) {
            let symbol = |x| match self.state(x, y) {
                0 => '.',
                1 => '*',
                state => char::from_digit(state.into(), 36).unwrap_or('#'),
            };
            let row: String = (0..self.width.min(96)).map(symbol).collect();
            write!(f, "\n{row}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Workers;

    #[test]
    fn bits_past_the_width_stay_clear() {
        let mut board = Board::from_words(65, vec![u64::MAX; 4]).unwrap();
        assert_eq!(board.row_words(1), [u64::MAX, 1]);
        board.edit_row_words(0, |row| row.fill(6));
        assert_eq!(board.row_words(0), [6, 0]);
    }

    #[test]
    fn impossible_sizes_are_errors() {
        assert!(matches!(Board::new(0, 5), Err(Error::EmptyBoard { .. })));
        assert!(matches!(Board::from_words(0, vec![1]), Err(Error::EmptyBoard { .. })));
        assert!(matches!(Board::from_words(65, vec![1; 3]), Err(Error::Invalid(_))));
        assert!(matches!(Board::new(usize::MAX, usize::MAX), Err(Error::OutOfMemory { .. })));
        let message = Board::new(1 << 26, 1 << 26).unwrap_err().to_string();
        assert!(message.contains("needs 512.0 TiB"), "{message}");
    }

    #[test]
    fn cells_beyond_two_to_the_32_have_their_own_bits() {
        let mut board = Board::new(65_537, 65_537).unwrap();
        board.set(65_536, 65_536, true);
        assert!(board.get(65_536, 65_536));
        assert_eq!(board.population(&Workers::all()), 1);
    }
}
