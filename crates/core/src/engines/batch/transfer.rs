//! Copies many boards into a sheet, where each has one bit position of every word, and back.
//!
//! Each round takes one `u64` from every board, and transposes those into a word for each of 64 cells.

use super::sheet::{Sheet, SheetShape, lane_offset};
use crate::simd::{Word, transpose_bits};
use std::ops::Range;

/// The way in which one board's cells lie in a sequence of `u64`s: row by row from the lowest bit, with
/// unused bits at the end of each row.
#[derive(Clone, Copy)]
pub(super) struct BitLayout {
    shape: SheetShape,
    /// The distance in bits between the starts of two rows.
    row_bits: usize,
}

impl BitLayout {
    /// Returns the layout of a [`Board`](crate::Board), in which each row starts a new `u64`.
    pub fn of_board(shape: SheetShape) -> Self {
        Self { shape, row_bits: shape.width.next_multiple_of(64) }
    }

    /// Returns the layout in which each row starts a new byte.
    pub fn packed(shape: SheetShape) -> Self {
        Self { shape, row_bits: shape.width.next_multiple_of(8) }
    }

    /// Returns the number of `u64`s that one board takes.
    pub fn words(self) -> usize {
        (self.row_bits * self.shape.height).div_ceil(64)
    }

    /// Returns the parts of rows that lie in a board's `u64` number `index`, each as its y, its first x and
    /// its bits.
    #[inline(always)]
    fn runs_of_cells(self, index: usize) -> impl Iterator<Item = (usize, usize, Range<usize>)> {
        let (start, end) = (64 * index, 64 * index + 64);
        let rows = start / self.row_bits..end.div_ceil(self.row_bits).min(self.shape.height);
        rows.filter_map(move |y| {
            let row = y * self.row_bits;
            let (first, last) = (row.max(start), (row + self.shape.width).min(end));
            (first < last).then(|| (y, first - row, first - start..last - start))
        })
    }

    /// Copies `boards` into `sheet`, one to each bit position from 0 on. Any further positions get empty
    /// boards.
    pub fn load<W: Word>(self, sheet: &mut Sheet<W>, boards: Vec<&[u64]>) {
        W::enabled(
            #[inline(always)]
            || {
                for index in 0..self.words() {
                    let mut block = [W::splat(0); 64];
                    let parts: &mut [u64] = bytemuck::cast_slice_mut(&mut block);
                    for (lane, words) in boards.iter().enumerate() {
                        parts[lane_offset::<W>(lane)] = words[index];
                    }
                    transpose_bits(&mut block);
                    for (y, x, bits) in self.runs_of_cells(index) {
                        let cells = sheet.row(y)[2 * x..].iter_mut().step_by(2);
                        cells.zip(&block[bits]).for_each(|(cell, word)| *cell = *word);
                    }
                }
            },
        );
    }

    /// Overwrites each of `boards` with the board in `sheet` whose bit position it is paired with. The unused
    /// bits become 0.
    pub fn store<'a, W: Word>(
        self,
        sheet: &mut Sheet<W>,
        boards: impl Iterator<Item = (usize, &'a mut [u64])>,
    ) {
        let mut boards: Vec<_> = boards.map(|(lane, it)| (lane_offset::<W>(lane), it)).collect();
        W::enabled(
            #[inline(always)]
            || {
                for index in 0..self.words() {
                    let mut block = [W::splat(0); 64];
                    for (y, x, bits) in self.runs_of_cells(index) {
                        let cells = sheet.row(y)[2 * x..].iter().step_by(2);
                        block[bits].iter_mut().zip(cells).for_each(|(word, cell)| *word = *cell);
                    }
                    transpose_bits(&mut block);
                    let parts: &[u64] = bytemuck::cast_slice(&block);
                    for (offset, words) in &mut boards {
                        words[index] = parts[*offset];
                    }
                }
            },
        );
    }
}
