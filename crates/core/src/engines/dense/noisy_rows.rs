//! Applies random updates and flips to a board that is advanced row by row.

use crate::noise::{BLOCK_SIDE, NoiseSource, RandomCells};
use crate::simd::Word;
use crate::{Board, Settings};
use std::ops::Range;

/// The noise of one board, and where that board stands in time and space.
#[derive(Clone, Copy)]
pub(super) struct PlacedNoise<'a> {
    pub source: &'a NoiseSource,
    /// The number of the generation that the board is advanced from.
    pub generation: u64,
    /// The number of the board's top row on the whole board, of which it may be one process's part,
    /// and the height of the whole board.
    pub place: (i64, i64),
}

impl<'a> PlacedNoise<'a> {
    /// Places `source` at the generation and the rows that `settings` give for `board`.
    pub fn new(source: &'a NoiseSource, settings: &Settings, board: &Board) -> Self {
        let place = settings.place_of_band.unwrap_or((0, board.height() as i64));
        Self { source, generation: settings.generation, place }
    }

    /// Returns this noise as it is after some more `generations`.
    pub fn after(self, generations: u64) -> Self {
        Self { generation: self.generation.wrapping_add(generations), ..self }
    }

    /// Returns the number on the whole board of this board's row `y`, and how many rows from it on are
    /// in the same stripe of 64x64 blocks. Rows beyond an edge wrap around.
    #[inline(always)]
    pub fn row_and_rest_of_stripe(&self, y: i64) -> (usize, usize) {
        let (top, height) = self.place;
        let row = (top + y).rem_euclid(height) as usize;
        (row, (BLOCK_SIDE - row % BLOCK_SIDE).min(height as usize - row))
    }
}

/// The masks of the updated and the flipped cells for up to 64 rows at a time, as one thread works down
/// its rows of the board.
pub(super) struct RowMasks<'a> {
    noise: PlacedNoise<'a>,
    /// The rows of the mask of updated cells, and those of the mask of flipped cells.
    masks: [&'a mut [u64]; 2],
    /// The distance from one row of a mask to the next, in `u64`s.
    pitch: usize,
    /// The rows of the board whose masks have been drawn.
    drawn: Range<usize>,
    /// The row after the last that this thread advances.
    end: usize,
}

impl<'a> RowMasks<'a> {
    /// Returns the number of rows of scratch space that a thread needs for `height` rows of the board.
    pub fn scratch_rows(height: usize) -> usize {
        2 * height.min(BLOCK_SIDE)
    }

    /// Creates the masks for the board's `rows`, in `scratch`, whose rows have `pitch` words each.
    pub fn new(
        noise: PlacedNoise<'a>,
        rows: Range<usize>,
        scratch: &'a mut [u64],
        pitch: usize,
    ) -> Self {
        let (updates, flips) = scratch.split_at_mut(scratch.len() / pitch / 2 * pitch);
        Self { noise, masks: [updates, flips], pitch, drawn: rows.start..rows.start, end: rows.end }
    }

    /// Replaces the old cells of the board's row `y`, which are in `row`, with its next generation.
    /// `computed` is what the rule alone gives. Rows must be finished from the top down.
    pub fn finish_row<W: Word>(&mut self, y: usize, row: &mut [u64], computed: &[u64]) {
        let NoiseSource { updates, flips } = self.noise.source;
        if y == self.drawn.end {
            let (first, count) = self.noise.row_and_rest_of_stripe(y as i64);
            self.drawn = y..self.end.min(y + count);
            let rows = first..first + self.drawn.len();
            for (cells, mask) in [updates, flips].into_iter().zip(&mut self.masks) {
                if let Some(cells) = cells {
                    draw::<W>(cells, self.noise.generation, row.len(), &rows, mask, self.pitch);
                }
            }
        }
        let [updated, flipped] =
            self.masks.each_ref().map(|mask| &mask[(y - self.drawn.start) * self.pitch..]);
        W::enabled(
            #[inline(always)]
            || {
                // The scratch space starts as zeros, so a mask of flips that is never drawn has none.
                let always = u64::from(updates.is_none()).wrapping_neg();
                for (((cell, new), updated), flipped) in
                    row.iter_mut().zip(computed).zip(updated).zip(flipped)
                {
                    *cell ^= ((*cell ^ new) & (updated | always)) ^ flipped;
                }
            },
        );
    }
}

/// Fills `mask`, whose rows are `pitch` words apart, with the chosen `cells` in the first `columns` words
/// of `rows`. Those rows must lie in one stripe of 64x64 blocks.
fn draw<W: Word>(
    cells: &RandomCells,
    generation: u64,
    columns: usize,
    rows: &Range<usize>,
    mask: &mut [u64],
    pitch: usize,
) {
    let (stripe, first) = (rows.start / BLOCK_SIDE, rows.start % BLOCK_SIDE);
    let rows = first..first + rows.len();
    W::enabled(
        #[inline(always)]
        || {
            let mut block = [0; BLOCK_SIDE];
            for column in 0..columns {
                cells.fill_block::<W>(generation, (column, stripe), rows.clone(), &mut block);
                for (y, &word) in block[rows.clone()].iter().enumerate() {
                    mask[y * pitch + column] = word;
                }
            }
        },
    );
}
