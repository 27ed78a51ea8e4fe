//! Moves rows between the host and the tiles on a GPU, or between the tiles of two boards.
//!
//! Rows cross the bus a piece at a time, through a small *staging buffer* that holds them as a
//! [`Board`] does. The copying kernel changes their layout on the GPU.

use crate::driver::Driver;
use crate::kernel::{CopyKernel, Kernel, Packing};
use crate::resident::Resident;
use crate::tiles::{Span, Tile, copy_shared_cells};
use std::ops::Range;
use swarlife_core::{Board, Result};

impl<D: Driver> Resident<D> {
    /// Cuts the rows among `rows` that a tile advances into pieces that fit the buffer for
    /// transfers to and from the GPU.
    fn pieces(&self, tile: &Tile, rows: &Range<usize>) -> impl Iterator<Item = Tile> {
        let rows = tile.narrowed_to(rows).down.owned;
        let most_rows = self.staging_words / (2 * tile.own_words().len());
        rows.clone().step_by(most_rows).map(move |top| Tile {
            across: Span::without_margins(tile.across.owned.clone()),
            down: Span::without_margins(top..rows.end.min(top + most_rows)),
            packing: Packing::PLAIN,
        })
    }

    /// Copies `rows` of `board` to the GPU.
    pub fn upload(&mut self, board: &Board, rows: Range<usize>) -> Result<()> {
        self.forget_margins();
        let mut words = Vec::new();
        for (tile, buffer) in self.current_tiles() {
            for piece in self.pieces(tile, &rows) {
                words.clear();
                for y in piece.down.owned.clone() {
                    words.extend_from_slice(&board.row_words(y)[tile.own_words()]);
                }
                self.card
                    .call(|driver| driver.write(&self.staging, bytemuck::cast_slice(&words)))?;
                self.copy((&piece, &self.staging), (tile, buffer))?;
            }
        }
        Ok(())
    }

    /// Copies `rows` from the GPU into `board`. After an error they are a mixture of old and new.
    pub fn download(&self, board: &mut Board, rows: Range<usize>) -> Result<()> {
        let mut words = Vec::new();
        for (tile, buffer) in self.current_tiles() {
            for piece in self.pieces(tile, &rows) {
                self.copy((tile, buffer), (&piece, &self.staging))?;
                words.resize(piece.buffer_words() / 2, 0u64);
                self.card.call(|driver| {
                    driver.read(&self.staging, bytemuck::cast_slice_mut(&mut words))
                })?;
                for (y, new) in piece.down.owned.zip(words.chunks(tile.own_words().len())) {
                    board.edit_row_words(y, |row| row[tile.own_words()].copy_from_slice(new));
                }
            }
        }
        Ok(())
    }

    /// Copies `rows` of another board on the same GPU to this board's rows from `first_row` on.
    pub fn copy_rows(&mut self, first_row: usize, source: &Self, rows: Range<usize>) -> Result<()> {
        self.forget_margins();
        for (tile, from) in source.current_tiles() {
            let mut moved = tile.narrowed_to(&rows);
            if moved.down.owned.is_empty() {
                continue;
            }
            let top = first_row + moved.down.owned.start - rows.start;
            moved.down.owned = top..top + moved.down.owned.len();
            for target in self.current_tiles() {
                self.copy((&moved, from), target)?;
            }
        }
        Ok(())
    }

    /// Copies the cells that two tiles have in common, if there are any.
    fn copy(
        &self,
        (source, from): (&Tile, &D::Buffer),
        (target, to): (&Tile, &D::Buffer),
    ) -> Result<()> {
        let Some(arguments) = copy_shared_cells(target, source) else { return Ok(()) };
        let kernel = CopyKernel { from: Some(source.packing), to: target.packing };
        let program = self.card.program(Kernel::Copy(kernel))?;
        let launch =
            self.receipts.launch(program, vec![from, to], arguments.words(), arguments.blocks());
        self.card.call(|driver| self.receipts.run(driver, &[launch], 1))
    }
}
