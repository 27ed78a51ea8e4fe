//! Live cells as a sorted list of positions, and the step that advances such a list.
//!
//! Each new row comes from merging three old rows, so no hashing is needed. The `set` engine and the
//! analysis of small objects both use this step.

use std::convert::Infallible;
use std::ops::{Add, Mul, Sub};

/// The position of a cell, or an offset between two positions. Positions are ordered by row and
/// then by column, and lists of cells are kept in that order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Coord {
    /// The row, which grows downwards.
    pub y: i64,
    /// The column, which grows to the right.
    pub x: i64,
}

/// A rule as a table: the next state of the middle cell of each 3x3 block. The cell at (x, y) in
/// the block is bit 3y + x of the index.
pub type Outcomes = [bool; 512];

impl Add for Coord {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { y: self.y + other.y, x: self.x + other.x }
    }
}

impl Sub for Coord {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { y: self.y - other.y, x: self.x - other.x }
    }
}

impl Mul<i64> for Coord {
    type Output = Self;

    fn mul(self, times: i64) -> Self {
        Self { y: self.y * times, x: self.x * times }
    }
}

impl Coord {
    /// Returns the nine positions of the 3x3 block around this one, in the order of their bits in
    /// an index of [`Outcomes`].
    pub fn block(self) -> impl Iterator<Item = Self> {
        (0..9).map(move |bit| self + Self { y: bit / 3 - 1, x: bit % 3 - 1 })
    }
}

/// Lists the live cells in some words of 64 cells. Each word is the x of its lowest bit, its y, and
/// its bits. The words must be in reading order for the list to be sorted.
pub fn of_words(words: impl Iterator<Item = (i64, i64, u64)>) -> Vec<Coord> {
    let mut cells = Vec::new();
    append_words(&mut cells, words);
    cells
}

/// Appends to `cells` the live cells in `words`, which are as in [`of_words`].
pub(crate) fn append_words(cells: &mut Vec<Coord>, words: impl Iterator<Item = (i64, i64, u64)>) {
    for (left, y, mut bits) in words {
        while bits != 0 {
            cells.push(Coord { y, x: left + i64::from(bits.trailing_zeros()) });
            bits &= bits - 1;
        }
    }
}

/// Returns the next generation of the sorted list `cells`, also sorted. The rule must not have B0.
pub fn step(cells: &[Coord], outcomes: &Outcomes) -> Vec<Coord> {
    let mut next = Vec::with_capacity(cells.len() + 8);
    let Ok(()) = step_into(cells, outcomes, &mut next, |_, _| Ok::<(), Infallible>(()));
    next
}

/// Appends the next generation of `cells` to `next`. Before each row, `reserve(next, count)` is told
/// the most cells that the row can have, and may fail.
pub(crate) fn step_into<E>(
    cells: &[Coord],
    outcomes: &Outcomes,
    next: &mut Vec<Coord>,
    reserve: impl Fn(&mut Vec<Coord>, usize) -> Result<(), E>,
) -> Result<(), E> {
    let mut rest = cells;
    // The live cells of the rows `y - 1`, `y` and `y + 1`.
    let mut rows = [&[][..]; 3];
    let mut y = 0;
    loop {
        y = match rest.first() {
            _ if !(rows[1].is_empty() && rows[2].is_empty()) => y + 1,
            Some(first) => first.y - 1,
            None => return Ok(()),
        };
        let count_below = rest.iter().take_while(|cell| cell.y == y + 1).count();
        rows = [rows[1], rows[2], &rest[..count_below]];
        rest = &rest[count_below..];
        reserve(next, 3 * rows.iter().map(|row| row.len()).sum::<usize>())?;
        step_row(rows, y, outcomes, next);
    }
}

/// Appends to `next` the live cells of row `y` in the next generation, given the live cells of the
/// rows above, at and below it. A 3x3 block slides along the rows, and jumps ahead whenever it is
/// empty.
fn step_row(mut rows: [&[Coord]; 3], y: i64, outcomes: &Outcomes, next: &mut Vec<Coord>) {
    let head = |row: &[Coord]| row.first().map_or(i64::MAX, |cell| cell.x);
    // `x` is the block's right column.
    let (mut block, mut x) = (0, 0);
    loop {
        block = block >> 1 & 0b011_011_011;
        x = if block == 0 { head(rows[0]).min(head(rows[1])).min(head(rows[2])) } else { x + 1 };
        if x == i64::MAX {
            return;
        }
        for (index, row) in rows.iter_mut().enumerate() {
            let is_live = usize::from(head(row) == x);
            block |= is_live << (3 * index + 2);
            *row = &row[is_live..];
        }
        // Every cell is pushed, and a dead one is taken off again. That is quicker than a branch,
        // which the processor could not predict.
        next.push(Coord { y, x: x - 1 });
        next.truncate(next.len() - usize::from(!outcomes[block % 512]));
    }
}
