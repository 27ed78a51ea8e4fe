//! Formats that list every cell of a rectangle.

pub(crate) mod json;
pub(crate) mod npy;
pub(crate) mod pbm;
mod symbols;
pub(crate) mod text;
mod text_row;

use crate::error::Result;
use crate::scanner::reserve;
use std::io::{self, Write};
use swarlife_core::Board;

/// A grid whose size is not known until it has been read.
#[derive(Default)]
struct Growing {
    words: Vec<u64>,
    /// Cells so far in the row that is being added.
    column: usize,
    /// The cells that do not fill a word yet.
    partial: u64,
}

impl Growing {
    #[inline]
    fn push(&mut self, alive: bool) -> Result<()> {
        self.partial |= u64::from(alive) << (self.column % 64);
        self.column += 1;
        if self.column.is_multiple_of(64) { self.flush() } else { Ok(()) }
    }

    /// Adds up to 64 cells at the start of a word.
    #[inline]
    fn push_word(&mut self, bits: u64, cells: usize) -> Result<()> {
        (self.partial, self.column) = (bits, self.column + cells);
        if cells == 64 { self.flush() } else { Ok(()) }
    }

    /// Returns the row's width.
    fn end_row(&mut self) -> Result<usize> {
        if !self.column.is_multiple_of(64) {
            self.flush()?;
        }
        Ok(std::mem::take(&mut self.column))
    }

    fn flush(&mut self) -> Result<()> {
        reserve(&mut self.words, 1, "the grid")?;
        self.words.push(std::mem::take(&mut self.partial));
        Ok(())
    }

    /// Every row must have had this width.
    fn finish(mut self, width: usize) -> Result<Board> {
        self.words.shrink_to_fit();
        Ok(Board::from_words(width, self.words)?)
    }
}

/// Writes rows at a byte a cell, with an optional byte between cells.
pub(crate) struct RowWriter {
    /// The bytes for each value of eight cells, each cell followed by any separator.
    table: Vec<[u8; 16]>,
    cell_bytes: usize,
}

impl RowWriter {
    pub fn new(dead: u8, live: u8, separator: Option<u8>) -> Self {
        let cell_bytes = 1 + usize::from(separator.is_some());
        let byte = |cells: usize, index: usize| match separator {
            Some(separator) if index % 2 == 1 => separator,
            _ => [dead, live][cells >> (index / cell_bytes) & 1],
        };
        Self {
            table: (0..256).map(|cells| std::array::from_fn(|index| byte(cells, index))).collect(),
            cell_bytes,
        }
    }

    /// Writes the first `cells` cells of `words`.
    pub fn write(&self, out: &mut dyn Write, words: &[u64], cells: usize) -> io::Result<()> {
        let mut text = [0; 128];
        // No separator follows the last cell.
        let mut left = (cells - 1) * self.cell_bytes + 1;
        for word in words {
            for (index, eight) in word.to_le_bytes().into_iter().enumerate() {
                text[index * 8 * self.cell_bytes..][..16]
                    .copy_from_slice(&self.table[usize::from(eight)]);
            }
            let count = left.min(64 * self.cell_bytes);
            out.write_all(&text[..count])?;
            left -= count;
        }
        Ok(())
    }

    /// Writes every row, each followed by `ending`.
    pub fn write_all(&self, out: &mut dyn Write, board: &Board, ending: &[u8]) -> io::Result<()> {
        (0..board.height()).try_for_each(|y| {
            self.write(out, board.row_words(y), board.width()).and_then(|()| out.write_all(ending))
        })
    }
}
