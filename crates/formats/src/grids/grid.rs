//! The destinations for a grid's cells while it is read. A grid is either stored whole, or streamed
//! to a canvas one row at a time.

use crate::canvas::Canvas;
use crate::error::Result;
use crate::input::scanner::reserve;
use crate::planes::{packed, plane_of_board, plane_of_pattern, planes_of};
use swarlife_core::{Area, BitPlanes, Board, Pattern};

/// A grid of known size that a parser is filling.
#[allow(clippy::large_enum_variant, reason = "there is only one for each file")]
pub(crate) enum SizedGrid<'a> {
    /// A grid that is stored as a board.
    Whole(Board),
    /// A grid that holds only the current row, and sends each row on to `canvas`. On the first of
    /// two passes over a file there is no canvas, and the grid is only measured.
    Streamed { size: (usize, usize), row: Vec<u64>, canvas: Option<Canvas<'a>> },
}

impl<'a> SizedGrid<'a> {
    /// Creates a grid of this width and height that sends its rows to `canvas`, or discards them if
    /// there is none.
    pub fn streamed(size: (usize, usize), canvas: Option<Canvas<'a>>) -> Result<Self> {
        let mut row = Vec::new();
        reserve(&mut row, size.0.div_ceil(64), "a row")?;
        row.resize(size.0.div_ceil(64), 0);
        Ok(Self::Streamed { size, row, canvas })
    }

    /// Returns the width and height of the grid.
    pub fn size(&self) -> (usize, usize) {
        match self {
            Self::Whole(board) => (board.width(), board.height()),
            Self::Streamed { size, .. } => *size,
        }
    }

    /// Calls `fill` to set bits in the words of row `y`. Bits past the width are dropped. Live
    /// cells from several calls for the same row accumulate.
    pub fn fill_row(
        &mut self,
        y: usize,
        fill: impl FnOnce(&mut [u64]) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Whole(board) => board.edit_row_words(y, fill),
            Self::Streamed { size: (width, _), row, canvas } => {
                row.fill(0);
                fill(row)?;
                if let Some(last) = row.last_mut() {
                    *last &= u64::MAX >> (width.wrapping_neg() % 64);
                }
                canvas.as_mut().map_or(Ok(()), |canvas| canvas.add_row(0, y, row))
            }
        }
    }

    /// Sets the cell at (x + i, y) in bit plane number `plane` for each bit i that is set in `bits`.
    /// Bits past the width are dropped.
    pub fn add_to_plane(&mut self, plane: usize, x: usize, y: usize, bits: u64) -> Result<()> {
        match self {
            _ if bits == 0 => {}
            Self::Whole(board) => plane_of_board(board, plane)?.add(x, y, bits),
            Self::Streamed { canvas: Some(canvas), size: (width, _), .. } => {
                let inside = u64::MAX >> 64usize.saturating_sub(*width - x);
                canvas.add_to_plane(plane, x as i64, y as i64, bits & inside)?;
            }
            Self::Streamed { .. } => {}
        }
        Ok(())
    }

    /// Puts the cell at (x, y), which was in state 0, in `state`.
    pub fn add_cell(&mut self, x: usize, y: usize, state: u8) -> Result<()> {
        planes_of(state).try_for_each(|plane| self.add_to_plane(plane, x, y, 1))
    }

    /// Fills row `y` with the states that `state_at(x)` returns. It is called for each x from the left.
    pub fn fill_row_with_states(
        &mut self,
        y: usize,
        mut state_at: impl FnMut(usize) -> Result<u8>,
    ) -> Result<()> {
        let (width, _) = self.size();
        for left in (0..width).step_by(64) {
            let mut states = [0; 64];
            for (x, state) in (left..width).zip(&mut states) {
                *state = state_at(x)?;
            }
            packed(&states)
                .try_for_each(|(plane, bits)| self.add_to_plane(plane, left, y, bits))?;
        }
        Ok(())
    }
}

/// A grid that is built by appending cells and rows, because its size is not known in advance.
#[derive(Default)]
pub(crate) struct Growing<'a> {
    /// The finished words of all rows so far, or only of the current row if rows are streamed.
    words: Vec<u64>,
    /// The number of cells so far in the current row.
    pub column: usize,
    /// The last cells of the current row, which do not fill a word yet.
    partial: u64,
    /// The number of rows so far and the destination (canvas) that receives them, if rows are
    /// streamed rather than stored. The canvas is `None` while the grid is only being measured.
    passing: Option<(usize, Option<Canvas<'a>>)>,
    /// The number of rows that have ended, if rows are stored.
    stored_rows: usize,
    /// A pattern whose higher bit planes are those of the stored rows. Its plane 0 is empty.
    higher: Pattern,
}

impl<'a> Growing<'a> {
    /// Creates a grid that sends each finished row to `canvas` instead of storing it. With no
    /// canvas, the rows are only counted.
    pub fn passing(canvas: Option<Canvas<'a>>) -> Self {
        Self { passing: Some((0, canvas)), ..Self::default() }
    }

    /// Appends one cell to the current row.
    #[inline]
    pub fn push(&mut self, alive: bool) -> Result<()> {
        self.partial |= u64::from(alive) << (self.column % 64);
        self.column += 1;
        if self.column.is_multiple_of(64) { self.flush() } else { Ok(()) }
    }

    /// Appends one cell in `state` to the current row.
    #[inline]
    pub fn push_state(&mut self, state: u8) -> Result<()> {
        if state > 1 {
            self.add_to_higher_planes(state)?;
        }
        self.push(state > 0)
    }

    /// Sets the bits that the next cell has above plane 0 if it is in `state`.
    fn add_to_higher_planes(&mut self, state: u8) -> Result<()> {
        let x = self.column as i64;
        planes_of(state).skip(1).try_for_each(|plane| match &mut self.passing {
            Some((y, Some(canvas))) => canvas.add_to_plane(plane, x, *y as i64, 1),
            Some((_, None)) => Ok(()),
            None => {
                Ok(plane_of_pattern(&mut self.higher, plane).add(x, self.stored_rows as i64, 1)?)
            }
        })
    }

    /// Appends `cells` cells, at most 64, from the low end of `bits`. The row so far must be a
    /// whole number of words.
    #[inline]
    pub fn push_word(&mut self, bits: u64, cells: usize) -> Result<()> {
        self.partial = bits;
        self.column += cells;
        if cells == 64 { self.flush() } else { Ok(()) }
    }

    /// Ends the current row, and returns its width.
    pub fn end_row(&mut self) -> Result<usize> {
        if !self.column.is_multiple_of(64) {
            self.flush()?;
        }
        if let Some((rows, canvas)) = &mut self.passing {
            if let Some(canvas) = canvas {
                canvas.add_row(0, *rows, &self.words)?;
                canvas.cover(self.column as i64, *rows as i64);
            }
            *rows += 1;
            self.words.clear();
        } else {
            self.stored_rows += 1;
        }
        Ok(std::mem::take(&mut self.column))
    }

    /// Appends the word of cells that is being built to the finished words.
    fn flush(&mut self) -> Result<()> {
        reserve(&mut self.words, 1, "the grid")?;
        self.words.push(std::mem::take(&mut self.partial));
        Ok(())
    }

    /// Appends dead cells until the current row is `width` cells wide.
    pub fn pad(&mut self, width: usize) -> Result<()> {
        (self.column..width).try_for_each(|_| self.push(false))
    }

    /// Returns the destination that the rows were streamed to, if there is one.
    pub fn into_canvas(self) -> Option<Canvas<'a>> {
        self.passing?.1
    }

    /// Returns the finished grid. Every row must have been `width` cells wide.
    pub fn finish(mut self, width: usize) -> Result<SizedGrid<'a>> {
        match self.passing {
            Some((rows, canvas)) if width > 0 => SizedGrid::streamed((width, rows), canvas),
            _ => {
                self.words.shrink_to_fit();
                let mut board = Board::from_words(width, self.words)?;
                let (width, height) = (width as u64, board.height() as u64);
                for plane in self.higher.higher_planes() {
                    let plane = plane.to_board(Area { left: 0, top: 0, width, height })?;
                    board.higher_planes_mut().push(plane);
                }
                Ok(SizedGrid::Whole(board))
            }
        }
    }
}
