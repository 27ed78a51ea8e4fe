//! Formats that list every cell of a rectangle.

mod grid;
pub(crate) mod json;
pub(crate) mod netpbm;
pub(crate) mod npy;
pub(crate) mod png;
pub(crate) mod stack;
pub(crate) mod text;

pub(crate) use grid::{Grid, Growing};

use std::borrow::Cow;
use std::io::{self, Write};
use swarlife_core::Board;

/// A grid that is to be written.
#[derive(Clone, Copy)]
pub(crate) enum Rows<'a> {
    Board(&'a Board),
    /// Its width and height, and what gives the words of a row.
    Fetched((usize, usize), &'a dyn Fn(usize) -> Vec<u64>),
}

impl<'a> Rows<'a> {
    pub fn width(self) -> usize {
        match self {
            Self::Board(board) => board.width(),
            Self::Fetched((width, _), _) => width,
        }
    }

    pub fn height(self) -> usize {
        match self {
            Self::Board(board) => board.height(),
            Self::Fetched((_, height), _) => height,
        }
    }

    pub fn row_words(self, y: usize) -> Cow<'a, [u64]> {
        match self {
            Self::Board(board) => board.row_words(y).into(),
            Self::Fetched(_, fetch) => fetch(y).into(),
        }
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
    pub fn write_all(&self, out: &mut dyn Write, board: Rows<'_>, ending: &[u8]) -> io::Result<()> {
        (0..board.height()).try_for_each(|y| {
            self.write(out, &board.row_words(y), board.width()).and_then(|()| out.write_all(ending))
        })
    }
}
