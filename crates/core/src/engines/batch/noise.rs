//! Applies random updates and flips to boards that are advanced together, each with its own noise.

use super::sheet::{Sheet, SheetShape, lane_offset};
use crate::noise::{BLOCK_SIDE, NoiseSource, RandomCells};
use crate::simd::{Portable, Word, transpose_bits};

/// The random cells of one 64x64 block of one board. The padding keeps the same row of different boards
/// from competing for one set of the cache.
type PaddedBlock = [u64; BLOCK_SIDE + 8];

/// The noise of each of the boards that share the bit positions of a grid of SIMD words.
#[derive(Default)]
pub(super) struct GroupNoise {
    sources: Vec<NoiseSource>,
    /// Scratch space for one block of each board.
    blocks: Vec<PaddedBlock>,
}

impl GroupNoise {
    /// Creates the noise of the boards in the bit positions from 0 on.
    pub fn new(sources: Vec<NoiseSource>) -> Self {
        Self { blocks: vec![[0; _]; sources.len()], sources }
    }

    /// Returns whether any board leaves cells out of an update, which needs their old states.
    pub fn skips_updates(&self) -> bool {
        self.sources.iter().any(|source| source.updates.is_some())
    }

    /// Adds the noise of `generation` to `sheet`, which the rule has just advanced from there. If updates
    /// are skipped, `previous` must hold the earlier cells, row by row.
    pub fn apply<W: Word>(
        &mut self,
        sheet: &mut Sheet<W>,
        shape: SheetShape,
        previous: &[W],
        generation: u64,
    ) {
        if self.skips_updates() {
            let restore = |x: usize, y: usize, cell: &mut W, updated: W| {
                *cell = (*cell & updated) | previous[y * shape.width + x].and_not(updated);
            };
            self.with_masks(sheet, shape, generation, (|it| &it.updates, u64::MAX), restore);
        }
        if self.sources.iter().filter_map(|it| it.flips.as_ref()).all(RandomCells::is_rare) {
            return self.flip_one_by_one(sheet, shape, generation);
        }
        let flip = |_, _, cell: &mut W, flipped: W| *cell = *cell ^ flipped;
        self.with_masks(sheet, shape, generation, (|it| &it.flips, 0), flip);
    }

    /// Lists the rare flips of each board, and inverts those cells of `sheet`.
    fn flip_one_by_one<W: Word>(&self, sheet: &mut Sheet<W>, shape: SheetShape, generation: u64) {
        let mut cells = Vec::new();
        for (lane, source) in self.sources.iter().enumerate() {
            let Some(flips) = &source.flips else { continue };
            for stripe in 0..shape.height.div_ceil(BLOCK_SIDE) {
                let columns = 0..shape.width.div_ceil(BLOCK_SIDE);
                flips.list::<Portable<1>>(generation, (columns, stripe), &mut cells);
            }
            for (x, y) in cells.drain(..).filter(|&(x, y)| x < shape.width && y < shape.height) {
                let parts: &mut [u64] = bytemuck::cast_slice_mut(&mut sheet.row(y)[2 * x..]);
                parts[lane / 64] ^= 1 << (lane % 64);
            }
        }
    }

    /// Calls `change(x, y, word, mask)` for each word of `sheet`, where `mask` has the bits of the boards
    /// for which that cell is chosen. `choice` picks a board's set of random cells, and a board that has
    /// none gets `default` in every row.
    fn with_masks<W: Word>(
        &mut self,
        sheet: &mut Sheet<W>,
        shape: SheetShape,
        generation: u64,
        (choice, default): (fn(&NoiseSource) -> &Option<RandomCells>, u64),
        change: impl Fn(usize, usize, &mut W, W),
    ) {
        let stripes = 0..shape.height.div_ceil(BLOCK_SIDE);
        let columns = 0..shape.width.div_ceil(BLOCK_SIDE);
        for (column, stripe) in stripes.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let (left, top) = (BLOCK_SIDE * column, BLOCK_SIDE * stripe);
            let rows = (shape.height - top).min(BLOCK_SIDE);
            W::enabled(
                #[inline(always)]
                || {
                    for (source, block) in self.sources.iter().zip(&mut self.blocks) {
                        match (choice(source), block.first_chunk_mut()) {
                            (Some(cells), Some(block)) => {
                                cells.fill_block::<W>(generation, (column, stripe), 0..rows, block)
                            }
                            _ => block.fill(default),
                        }
                    }
                    for row in 0..rows {
                        let mut masks = [W::splat(0); 64];
                        let parts: &mut [u64] = bytemuck::cast_slice_mut(&mut masks);
                        for (lane, block) in self.blocks.iter().enumerate() {
                            parts[lane_offset::<W>(lane)] = block[row];
                        }
                        transpose_bits(&mut masks);
                        let cells = sheet.row(top + row)[2 * left..].iter_mut().step_by(2);
                        for (x, (cell, mask)) in (left..).zip(cells.zip(&masks)) {
                            change(x, top + row, cell, *mask);
                        }
                    }
                },
            );
        }
    }
}
