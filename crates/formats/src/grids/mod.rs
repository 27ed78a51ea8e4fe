//! Formats that list every cell of a rectangle.

mod grid;
pub(crate) mod json;
pub(crate) mod netpbm;
pub(crate) mod npy;
pub(crate) mod png;
pub(crate) mod stack;
pub(crate) mod text;

pub(crate) use grid::{Growing, SizedGrid};

use std::borrow::Cow;
use std::io::{self, Write};
use swarlife_core::{BitPlanes, Board, MOST_PLANES, PlaneWords, unpack_states};

/// The rows of a board that is to be written, which is either in memory or fetched row by row.
#[derive(Clone, Copy)]
pub(crate) enum Rows<'a> {
    Board(&'a Board),
    /// A board that is held elsewhere: its width and height, and a function that returns the words
    /// of row y in each bit plane in turn.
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

    /// Returns the live cells of row `y`, packed 64 to a word.
    pub fn row_words(self, y: usize) -> Cow<'a, [u64]> {
        match self {
            Self::Board(board) => board.row_words(y).into(),
            Self::Fetched((width, _), fetch) => {
                let mut words = fetch(y);
                words.truncate(width.div_ceil(64));
                words.into()
            }
        }
    }

    /// Returns the words of every bit plane for each 64 cells of row `y`.
    pub fn plane_words(self, y: usize) -> Vec<PlaneWords> {
        let mut row = vec![[0; MOST_PLANES]; self.width().div_ceil(64)];
        let length = row.len();
        let add = |(plane, words): (usize, &[u64])| {
            row.iter_mut().zip(words).for_each(|(planes, &word)| planes[plane] = word);
        };
        match self {
            Self::Board(board) => {
                board.planes().map(|it| it.row_words(y)).enumerate().for_each(add)
            }
            Self::Fetched(_, fetch) => {
                fetch(y).chunks(length).take(MOST_PLANES).enumerate().for_each(add)
            }
        }
        row
    }

    /// Returns the state of each cell in row `y`.
    pub fn states(self, y: usize) -> Vec<u8> {
        let words = self.plane_words(y);
        let mut states =
            words.iter().map(|it| unpack_states(it)).collect::<Vec<_>>().into_flattened();
        states.truncate(self.width());
        states
    }

    /// Writes the state of each cell as one byte, row after row.
    pub fn write_states(self, out: &mut dyn Write) -> io::Result<()> {
        (0..self.height()).try_for_each(|y| out.write_all(&self.states(y)))
    }
}

/// A writer of rows that uses one byte for each cell, with an optional separator byte between
/// cells.
pub(crate) struct RowWriter {
    /// A lookup table from eight packed cells to their output bytes, with any separator after each
    /// cell.
    table: Vec<[u8; 16]>,
    /// The number of output bytes for each cell: 2 with a separator, and otherwise 1.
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

    /// Writes the first `cells` cells of `words` as one row, with no line ending.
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

    /// Writes every row of `board`, each followed by `ending`.
    pub fn write_all(&self, out: &mut dyn Write, board: Rows<'_>, ending: &[u8]) -> io::Result<()> {
        (0..board.height()).try_for_each(|y| {
            self.write(out, &board.row_words(y), board.width()).and_then(|()| out.write_all(ending))
        })
    }
}
