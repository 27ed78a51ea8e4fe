//! A grid while it is being read: kept whole, or passed on row by row.

use crate::canvas::Canvas;
use crate::error::Result;
use crate::input::scanner::reserve;
use swarlife_core::Board;

pub(crate) enum Grid<'a> {
    Whole(Board),
    /// On the first of two readings there is no canvas, and it is only measured.
    Passing {
        size: (usize, usize),
        row: Vec<u64>,
        canvas: Option<Canvas<'a>>,
    },
}

impl<'a> Grid<'a> {
    pub fn passing(size: (usize, usize), canvas: Option<Canvas<'a>>) -> Result<Self> {
        let mut row = Vec::new();
        reserve(&mut row, size.0.div_ceil(64), "a row")?;
        row.resize(size.0.div_ceil(64), 0);
        Ok(Self::Passing { size, row, canvas })
    }

    pub fn size(&self) -> (usize, usize) {
        match self {
            Self::Whole(board) => (board.width(), board.height()),
            Self::Passing { size, .. } => *size,
        }
    }

    /// Lets `fill` set bits in the words of a row. Those of several calls add up.
    pub fn fill_row(
        &mut self,
        y: usize,
        fill: impl FnOnce(&mut [u64]) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Whole(board) => board.edit_row_words(y, fill),
            Self::Passing { size: (width, _), row, canvas } => {
                row.fill(0);
                fill(row)?;
                if let Some(last) = row.last_mut() {
                    *last &= u64::MAX >> (width.wrapping_neg() % 64);
                }
                canvas.as_mut().map_or(Ok(()), |canvas| canvas.add_row(y, row))
            }
        }
    }

    /// Makes one cell alive.
    pub fn add_cell(&mut self, x: usize, y: usize) -> Result<()> {
        match self {
            Self::Whole(board) => board.add(x, y, 1),
            Self::Passing { canvas: Some(canvas), .. } => canvas.add(x as i64, y as i64, 1)?,
            Self::Passing { .. } => {}
        }
        Ok(())
    }
}

/// A grid whose size is not known until it has been read.
#[derive(Default)]
pub(crate) struct Growing<'a> {
    words: Vec<u64>,
    /// Cells so far in the row that is being added.
    pub column: usize,
    /// The cells that do not fill a word yet.
    partial: u64,
    /// The rows so far and their canvas, if they are passed on.
    passing: Option<(usize, Option<Canvas<'a>>)>,
}

impl<'a> Growing<'a> {
    pub fn passing(canvas: Option<Canvas<'a>>) -> Self {
        Self { passing: Some((0, canvas)), ..Self::default() }
    }

    #[inline]
    pub fn push(&mut self, alive: bool) -> Result<()> {
        self.partial |= u64::from(alive) << (self.column % 64);
        self.column += 1;
        if self.column.is_multiple_of(64) { self.flush() } else { Ok(()) }
    }

    /// Adds up to 64 cells at the start of a word.
    #[inline]
    pub fn push_word(&mut self, bits: u64, cells: usize) -> Result<()> {
        (self.partial, self.column) = (bits, self.column + cells);
        if cells == 64 { self.flush() } else { Ok(()) }
    }

    /// Returns the row's width.
    pub fn end_row(&mut self) -> Result<usize> {
        if !self.column.is_multiple_of(64) {
            self.flush()?;
        }
        if let Some((rows, canvas)) = &mut self.passing {
            if let Some(canvas) = canvas {
                canvas.add_row(*rows, &self.words)?;
                canvas.cover(self.column as i64, *rows as i64);
            }
            *rows += 1;
            self.words.clear();
        }
        Ok(std::mem::take(&mut self.column))
    }

    fn flush(&mut self) -> Result<()> {
        reserve(&mut self.words, 1, "the grid")?;
        self.words.push(std::mem::take(&mut self.partial));
        Ok(())
    }

    /// Adds dead cells until the row is this wide.
    pub fn pad(&mut self, width: usize) -> Result<()> {
        (self.column..width).try_for_each(|_| self.push(false))
    }

    /// The canvas that the rows were passed on to.
    pub fn into_canvas(self) -> Option<Canvas<'a>> {
        self.passing?.1
    }

    /// Every row must have had this width.
    pub fn finish(mut self, width: usize) -> Result<Grid<'a>> {
        match self.passing {
            Some((rows, canvas)) if width > 0 => Grid::passing((width, rows), canvas),
            _ => {
                self.words.shrink_to_fit();
                Ok(Grid::Whole(Board::from_words(width, self.words)?))
            }
        }
    }
}
