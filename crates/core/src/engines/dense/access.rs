//! The ways of reaching memory that safe Rust does not offer.
#![expect(unsafe_code, reason = "rectangles of one slice on several threads")]

use crate::Board;
use std::marker::PhantomData;
use std::ops::Range;

/// Exclusive access to some words of some rows of a board, which no split of a slice can give.
pub(super) struct Rectangle<'a> {
    first_word: *mut u64,
    stride: usize,
    width: usize,
    height: usize,
    borrow: PhantomData<&'a mut [u64]>,
}

// SAFETY: a rectangle is the only way to its words, like a `&mut [u64]`.
unsafe impl Send for Rectangle<'_> {}

/// Range `index` of the `count` nearly equal ones that make up `0..len`.
pub(super) fn share(len: usize, count: usize, index: usize) -> Range<usize> {
    assert!(index < count);
    let boundary = |index: usize| (index as u128 * len as u128 / count as u128) as usize;
    boundary(index)..boundary(index + 1)
}

impl<'a> Rectangle<'a> {
    /// Cuts a board into even [`share`]s of its words and rows: strip by strip, each from the top.
    pub fn cut(board: &'a mut Board, strips: usize, bands: usize) -> impl Iterator<Item = Self> {
        let (stride, height, origin) =
            (board.stride(), board.height(), board.words_mut().as_mut_ptr());
        (0..strips * bands).map(move |index| {
            let (words, rows) =
                (share(stride, strips, index / bands), share(height, bands, index % bands));
            let first_word = origin.wrapping_add(rows.start * stride + words.start);
            Self { first_word, stride, width: words.len(), height: rows.len(), borrow: PhantomData }
        })
    }

    /// Row `y`, counted from the rectangle's top, if it has that row.
    #[inline(always)]
    pub fn row(&mut self, y: isize) -> Option<&mut [u64]> {
        let y = usize::try_from(y).ok().filter(|&y| y < self.height)?;
        // SAFETY: `cut` borrowed the whole board, and made rectangles that lie within it and do not overlap.
        Some(unsafe {
            std::slice::from_raw_parts_mut(self.first_word.add(y * self.stride), self.width)
        })
    }
}
