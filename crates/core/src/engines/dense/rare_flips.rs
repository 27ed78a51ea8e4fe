//! Flips a few random cells of a tile in the middle of a pass, so that rare noise keeps the speed of
//! many generations in one trip through memory.
//!
//! A flip depends only on its place and generation. So a tile also flips the copies of its neighbours'
//! cells that it holds, and stays in step with them.

use super::noisy_rows::PlacedNoise;
use super::piece::OpenPiece;
use super::tile::DenseTile;
use super::window::PairRing;
use crate::noise::{BLOCK_SIDE, RandomCells};
use crate::simd::Word;
use std::ops::Range;

/// The flips of one rectangle of the board in one generation that have been drawn but not yet applied.
/// They are drawn 64 rows at a time, but rows are advanced a few at a time.
#[derive(Clone)]
struct PendingFlips {
    /// The row of the rectangle before which all flips have been drawn.
    drawn_until: isize,
    /// The column and the row of each flip. Columns count from the start of the tile's rows, and rows
    /// from the top of the rectangle.
    cells: Vec<(usize, isize)>,
}

/// The state of the random flips in one tile, while the tile is advanced by several generations.
pub(super) struct TileFlips<'a> {
    noise: PlacedNoise<'a>,
    flips: &'a RandomCells,
    /// The flips that are waiting, for each generation and within that for each rectangle of the tile.
    pending: Vec<PendingFlips>,
    /// A buffer for the flips of some blocks, in the board's coordinates.
    drawn: Vec<(usize, usize)>,
}

impl<'a> TileFlips<'a> {
    /// Prepares to flip cells in a tile of this many `pieces` (rectangles) for `depth` generations.
    /// Returns `None` if `noise` has no rare flips.
    pub fn new(noise: PlacedNoise<'a>, depth: usize, pieces: usize) -> Option<Self> {
        let flips = noise.source.only_rare_flips()?;
        let none = PendingFlips { drawn_until: isize::MIN, cells: Vec::new() };
        Some(Self { noise, flips, pending: vec![none; depth * pieces], drawn: Vec::new() })
    }

    /// Flips the cells in the row pairs numbered `pairs` of `ring`, which have just been advanced for
    /// time number `step` of this trip through the board, counted from 0. Pair 0 starts with row
    /// `first_row` of each of `pieces`, the tile's rectangles.
    pub fn apply<W: Word>(
        &mut self,
        tile: &DenseTile<W>,
        pieces: &[OpenPiece<'_>],
        ring: &mut PairRing<'_, W>,
        step: usize,
        (first_row, pairs): (isize, &Range<usize>),
    ) {
        let rows = first_row + 2 * pairs.start as isize..first_row + 2 * pairs.end as isize;
        for (index, piece) in pieces.iter().enumerate() {
            let slot = step * pieces.len() + index;
            self.draw::<W>(slot, piece, self.noise.after(step as u64).generation, &rows);
            self.pending[slot].cells.retain(|&(column, row)| {
                if rows.contains(&row) {
                    let (place, lane) = ((row - first_row) as usize, column / tile.row_len);
                    let pair = ring.pair(place / 2);
                    let word = &mut pair[1 + column % tile.row_len][place % 2];
                    let parts: &mut [u64] = bytemuck::cast_slice_mut(std::slice::from_mut(word));
                    parts[index * tile.parts_per_piece + lane / 64] ^= 1 << (lane % 64);
                    W::enabled(
                        #[inline(always)]
                        || tile.ends.refresh(pair),
                    );
                }
                row >= rows.end
            });
        }
    }

    /// Draws the flips of `generation` in the `rows` of `piece` that have none yet, and adds them to
    /// `self.pending[slot]`.
    fn draw<W: Word>(
        &mut self,
        slot: usize,
        piece: &OpenPiece<'_>,
        generation: u64,
        rows: &Range<isize>,
    ) {
        let pending = &mut self.pending[slot];
        let existing = piece.piece.rows_with_halo();
        pending.drawn_until = pending.drawn_until.max(rows.start).max(existing.start);
        while pending.drawn_until < rows.end.min(existing.end) {
            let start = pending.drawn_until;
            let (top, count) =
                self.noise.row_and_rest_of_stripe(piece.piece.top() as i64 + start as i64);
            let count = count.min((existing.end - start) as usize);
            for (first, columns) in &piece.strip.board_columns {
                let blocks = columns.start / BLOCK_SIDE..columns.end.div_ceil(BLOCK_SIDE);
                self.drawn.clear();
                W::enabled(
                    #[inline(always)]
                    || {
                        self.flips.list::<W>(
                            generation,
                            (blocks, top / BLOCK_SIDE),
                            &mut self.drawn,
                        )
                    },
                );
                for &(x, y) in &self.drawn {
                    if columns.contains(&x) && (top..top + count).contains(&y) {
                        pending.cells.push((first + x - columns.start, start + (y - top) as isize));
                    }
                }
            }
            pending.drawn_until += count as isize;
        }
    }
}
