//! Mutable access to disjoint rectangles of one board, from several threads at once.
#![expect(unsafe_code, reason = "rectangles of one slice on several threads")]

use crate::Board;
use std::marker::PhantomData;
use std::ops::Range;

/// An exclusive borrow of a rectangle of a board: a range of `u64`s in each of a range of rows.
///
/// The rows of neighbouring rectangles alternate in memory, so safe splitting of a slice cannot
/// produce one.
pub(super) struct RectangleMut<'a> {
    first_word: *mut u64,
    /// The distance from one row of the board to the next, in `u64`s.
    stride: usize,
    /// The width of the rectangle, in `u64`s.
    width: usize,
    height: usize,
    borrow: PhantomData<&'a mut [u64]>,
}

// SAFETY: a rectangle is the only way to its words, like a `&mut [u64]`.
unsafe impl Send for RectangleMut<'_> {}

/// Splits `0..len` into `count` consecutive ranges of nearly equal length, and returns the one
/// numbered `index`.
pub(super) fn even_share(len: usize, count: usize, index: usize) -> Range<usize> {
    assert!(index < count);
    let boundary = |index: usize| (index as u128 * len as u128 / count as u128) as usize;
    boundary(index)..boundary(index + 1)
}

impl<'a> RectangleMut<'a> {
    /// Cuts `board` into a grid that is `strips` rectangles wide and `bands` rectangles tall, at
    /// the boundaries that [`even_share`] chooses. Yields the strips from left to right, each from
    /// the top down.
    pub fn cut(board: &'a mut Board, strips: usize, bands: usize) -> impl Iterator<Item = Self> {
        let (stride, height) = (board.stride(), board.height());
        let origin = board.words_mut().as_mut_ptr();
        (0..strips * bands).map(move |index| {
            let words = even_share(stride, strips, index / bands);
            let rows = even_share(height, bands, index % bands);
            let first_word = origin.wrapping_add(rows.start * stride + words.start);
            Self { first_word, stride, width: words.len(), height: rows.len(), borrow: PhantomData }
        })
    }

    /// Returns row `y`, counted from the rectangle's top, or `None` if `y` is outside the
    /// rectangle.
    #[inline(always)]
    pub fn row(&mut self, y: isize) -> Option<&mut [u64]> {
        let y = usize::try_from(y).ok().filter(|&y| y < self.height)?;
        // SAFETY: `cut` borrowed the whole board, and made rectangles that lie within it and do
        // not overlap.
        Some(unsafe {
            std::slice::from_raw_parts_mut(self.first_word.add(y * self.stride), self.width)
        })
    }
}
