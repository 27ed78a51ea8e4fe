//! Stacks: many boards of one size, stored as a NumPy array of shape (boards, rows, columns).

use super::npy::{self, ArrayHeader};
use super::{RowWriter, Rows, SizedGrid};
use crate::error::Result;
use crate::input::{self, scanner::Scanner};
use std::io::{self, Read, Write};
use swarlife_core::{AnyRule, BitPlanes, Board, ensure_memory, planes_for};

/// An iterator over the boards in a NumPy array of shape (boards, rows, columns), gzipped or not.
/// It ends after its first error.
///
/// Boards are read one at a time, unless the array is in Fortran order. Its boards are then
/// interleaved, so they are all read at the start, and stored as packed boards.
pub struct StackReader<'a> {
    scanner: Scanner<'a>,
    array: ArrayHeader,
    size: (usize, usize),
    /// The number of states that a cell can have.
    states: usize,
    /// The indices of the boards that have yet to be returned.
    remaining: std::ops::Range<usize>,
    /// The boards of an array in Fortran order, which were all read at the start.
    read_ahead: std::vec::IntoIter<Board>,
}

impl<'a> StackReader<'a> {
    /// Reads the array's header from `source`, which needs no buffer. An array in Fortran order is
    /// read in full. Every element must be 0 or 1.
    pub fn new(source: impl Read + 'a) -> Result<Self> {
        Self::for_rule(source, &AnyRule::default())
    }

    /// Does what [`StackReader::new`] does, for an array whose elements may be any states of `rule`.
    pub fn for_rule(source: impl Read + 'a, rule: &AnyRule) -> Result<Self> {
        let states = rule.states();
        let mut scanner = input::unzipped(source)?;
        let array = ArrayHeader::read(&mut scanner)?;
        let [count @ (1..), height @ (1..), width @ (1..)] = array.shape[..] else {
            return Err(
                array.wrong_dimensions("boards, rows and columns, with at least one of each")
            );
        };
        let mut boards = Vec::new();
        if array.is_fortran_order {
            let bytes = (height as u128)
                .saturating_mul(8 * width.div_ceil(64) as u128)
                .saturating_add(64)
                .saturating_mul(count as u128 * planes_for(states) as u128);
            ensure_memory(bytes, || format!("{count} boards of {width}x{height}"))?;
            boards = (0..count).map(|_| Board::new(width, height)).collect::<Result<_, _>>()?;
            for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
                let add = |board: usize, state| Ok(boards[board].set_state(x, y, state)?);
                array.read_live(&mut scanner, count, states, |board| vec![board, y, x], add)?;
            }
        }
        Ok(Self {
            scanner,
            array,
            size: (width, height),
            states,
            remaining: 0..count,
            read_ahead: boards.into_iter(),
        })
    }

    /// Returns the width and height of each board.
    pub fn size(&self) -> (usize, usize) {
        self.size
    }

    /// Returns the number of boards that the header promises.
    pub fn boards(&self) -> usize {
        self.remaining.end
    }

    /// Reads the next board of an array in C order. `index` is its number, for error messages.
    fn read_board(&mut self, index: usize) -> Result<Board> {
        let (width, height) = self.size;
        let mut grid = SizedGrid::Whole(Board::new(width, height)?);
        for y in 0..height {
            self.array
                .read_row(&mut self.scanner, &mut grid, y, self.states, |x| vec![index, y, x])?;
        }
        let SizedGrid::Whole(board) = grid else { unreachable!("the grid was made whole") };
        Ok(board)
    }
}

impl Iterator for StackReader<'_> {
    type Item = Result<Board>;

    fn next(&mut self) -> Option<Self::Item> {
        let index = self.remaining.next()?;
        let mut board = self.read_ahead.next().map_or_else(|| self.read_board(index), Ok);
        if self.remaining.is_empty() {
            board = board.and_then(|board| npy::check_end(&mut self.scanner).map(|()| board));
        }
        if board.is_err() {
            self.remaining.start = self.remaining.end;
        }
        Some(board)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining.len().min(1), Some(self.remaining.len()))
    }
}

/// A writer of boards as a NumPy array of `uint8`, of shape (boards, rows, columns). Write the
/// [`header`](Self::header) first, and then each board.
pub struct StackWriter {
    size: (usize, usize),
    rows: RowWriter,
}

impl StackWriter {
    /// Creates a writer for boards of this width and height.
    pub fn new(width: usize, height: usize) -> Self {
        Self { size: (width, height), rows: RowWriter::new(0, 1, None) }
    }

    /// Returns the file's header for this many boards. Its length does not depend on their number,
    /// so it can be overwritten as the file grows.
    pub fn header(&self, boards: u64) -> Vec<u8> {
        let (width, height) = (self.size.0 as u64, self.size.1 as u64);
        npy::header(&[boards, height, width], npy::header(&[u64::MAX, height, width], 0).len())
    }

    /// Writes `board` with one byte for each cell, which is its state. `out` should be buffered. Fails if the board is
    /// not of the array's size.
    pub fn write(&self, mut out: impl Write, board: &Board) -> io::Result<()> {
        if (board.width(), board.height()) != self.size {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "the board is not of the array's size",
            ));
        }
        if !board.higher_planes().is_empty() {
            return Rows::Board(board).write_states(&mut out);
        }
        self.rows.write_all(&mut out, Rows::Board(board), b"")
    }
}
