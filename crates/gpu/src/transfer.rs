//! Moves cells between a board and its tiles, a piece at a time. The GPU changes their layout.

use crate::card::Card;
use crate::driver::{Driver, Launch};
use crate::kernel::{CopyKernel, Kernel, Packing};
use crate::plan::Plan;
use crate::tiles::{Span, Tile, Tiles, copy_piece};
use std::ops::Range;
use swarlife_core::{Board, Result};

/// A small buffer on the GPU that holds some rows as a [`Board`] does.
pub struct Staging<D: Driver> {
    buffer: D::Buffer,
    words: usize,
}

/// The `u64`s of a board's row that hold a tile's own cells.
fn own_words(tile: &Tile) -> Range<usize> {
    tile.across.owned.start / 64..tile.across.owned.end.div_ceil(64)
}

impl<D: Driver> Staging<D> {
    /// The size that its buffer needs. No tile is larger than the first.
    pub fn words(plan: &Plan, tiles: &Tiles) -> usize {
        let (row, rows) = (2 * own_words(&tiles.all[0]).len(), tiles.all[0].down.owned.len());
        plan.staging_words.clamp(row, row * rows)
    }

    pub fn new(buffer: D::Buffer, words: usize) -> Self {
        Self { buffer, words }
    }

    fn pieces(&self, tile: &Tile) -> impl Iterator<Item = Tile> {
        let (rows, most) = (tile.down.owned.clone(), self.words / (2 * own_words(tile).len()));
        rows.clone().step_by(most).map(move |top| Tile {
            across: Span::without_margins(tile.across.owned.clone()),
            down: Span::without_margins(top..rows.end.min(top + most)),
            packing: Packing::PLAIN,
        })
    }

    pub fn upload(
        &self,
        card: &Card<D>,
        board: &Board,
        tile: &Tile,
        buffer: &D::Buffer,
    ) -> Result<()> {
        let mut words = Vec::new();
        for piece in self.pieces(tile) {
            words.clear();
            for y in piece.down.owned.clone() {
                words.extend_from_slice(&board.row_words(y)[own_words(tile)]);
            }
            card.call(|driver| driver.write(&self.buffer, bytemuck::cast_slice(&words)))?;
            let top = tile.down.before + piece.down.owned.start - tile.down.owned.start;
            convert(card, (&piece, &self.buffer), (tile, buffer), top..top + piece.down.length)?;
        }
        Ok(())
    }

    pub fn download(
        &self,
        card: &Card<D>,
        board: &mut Board,
        tile: &Tile,
        buffer: &D::Buffer,
    ) -> Result<()> {
        let mut words = Vec::new();
        for piece in self.pieces(tile) {
            convert(card, (tile, buffer), (&piece, &self.buffer), 0..piece.down.length)?;
            words.resize(piece.buffer_words() / 2, 0u64);
            card.call(|driver| driver.read(&self.buffer, bytemuck::cast_slice_mut(&mut words)))?;
            for (y, new) in piece.down.owned.zip(words.chunks(own_words(tile).len())) {
                board.edit_row_words(y, |row| row[own_words(tile)].copy_from_slice(new));
            }
        }
        Ok(())
    }
}

fn convert<D: Driver>(
    card: &Card<D>,
    (source, from): (&Tile, &D::Buffer),
    (target, to): (&Tile, &D::Buffer),
    target_rows: Range<usize>,
) -> Result<()> {
    let arguments = copy_piece(target, target_rows, source);
    let launch = Launch {
        program: card
            .program(Kernel::Copy(CopyKernel { from: Some(source.packing), to: target.packing }))?,
        buffers: vec![from, to],
        arguments: arguments.words(),
        blocks: arguments.blocks(),
    };
    card.call(|driver| driver.run(&[launch]))
}
