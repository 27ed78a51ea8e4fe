//! Small patterns as sorted lists of live cells. Stepping a few dozen cells in this form takes less
//! time than starting an engine.

use std::ops::{Add, Mul, Sub};
use swarlife_core::{Area, Error, Pattern, Result, ensure_memory};

/// The position of a cell, or an offset between two positions. Positions are ordered by row and
/// then by column, and lists of cells are kept in that order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Coord {
    pub y: i64,
    pub x: i64,
}

/// A rule as a table: the next state of the middle cell of each 3x3 block. The cell at (x, y) in
/// the block is bit 3y + x of the index.
pub(crate) type Outcomes = [bool; 512];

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

/// Fails unless there is enough memory to analyse this number of live cells.
pub(crate) fn ensure_memory_for(cells: u128) -> Result<()> {
    ensure_memory(cells.saturating_mul(160), || format!("the analysis of {cells} cells"))
}

/// Lists the live cells in some words of 64 cells. Each word is the x of its lowest bit, its y, and
/// its bits. The words must be in reading order for the list to be sorted.
pub(crate) fn of_words(words: impl Iterator<Item = (i64, i64, u64)>) -> Vec<Coord> {
    let mut cells = Vec::new();
    for (left, y, mut bits) in words {
        while bits != 0 {
            cells.push(Coord { y, x: left + i64::from(bits.trailing_zeros()) });
            bits &= bits - 1;
        }
    }
    cells
}

/// Returns the live cells of `pattern` as a sorted list. Fails if there is too little memory to
/// analyse them, or if they lie more than 2^60 cells from the origin.
pub(crate) fn of_pattern(pattern: &Pattern) -> Result<Vec<Coord>> {
    /// The largest coordinate allowed, which leaves room for sums and differences in an `i64`.
    const REACH: i64 = 1 << 60;
    ensure_memory_for(pattern.population().into())?;
    if pattern.blocks().any(|((column, row), _)| 64 * column.abs().max(row.abs()) > REACH) {
        return Err(Error::Invalid(
            "objects are only found within 2^60 cells of the origin".to_owned(),
        ));
    }
    Ok(of_words(pattern.words()))
}

/// Returns the top left and bottom right corners of the bounding box of `cells`, both inclusive.
/// Both are the origin if there are no cells.
pub(crate) fn corners(cells: impl IntoIterator<Item = Coord>) -> [Coord; 2] {
    let widen = |[least, most]: [Coord; 2], [cell, _]: [Coord; 2]| {
        [
            Coord { y: least.y.min(cell.y), x: least.x.min(cell.x) },
            Coord { y: most.y.max(cell.y), x: most.x.max(cell.x) },
        ]
    };
    cells.into_iter().map(|cell| [cell; 2]).reduce(widen).unwrap_or_default()
}

/// Converts the inclusive corners of a bounding box to an [`Area`].
pub(crate) fn area_of([least, most]: [Coord; 2]) -> Area {
    Area {
        left: least.x,
        top: least.y,
        width: most.x.abs_diff(least.x) + 1,
        height: most.y.abs_diff(least.y) + 1,
    }
}

/// Returns the offset from `start` to `cells` if `cells` is a shifted copy of `start`, or `None` if
/// it is not or both are empty. Both lists must be sorted.
pub(crate) fn displacement(start: &[Coord], cells: &[Coord]) -> Option<Coord> {
    let shift = *cells.first()? - *start.first()?;
    (cells.len() == start.len() && start.iter().zip(cells).all(|(&old, &new)| old + shift == new))
        .then_some(shift)
}

/// Collects `cells` into a sorted list without duplicates.
pub(crate) fn union(cells: impl IntoIterator<Item = Coord>) -> Vec<Coord> {
    let mut all: Vec<Coord> = cells.into_iter().collect();
    all.sort();
    all.dedup();
    all
}

/// Returns the next generation of the sorted list `cells`, also sorted. The rule must not have B0.
///
/// Each new row comes from merging three old rows into a 3x3 block that slides to the right, and
/// jumps over empty space.
pub(crate) fn step(cells: &[Coord], outcomes: &Outcomes) -> Vec<Coord> {
    let (mut next, mut rest) = (Vec::with_capacity(cells.len() + 8), cells);
    let mut y = i64::MIN;
    while let Some(first) = rest.first() {
        y = y.max(first.y - 1);
        let mut unread = rest;
        let mut rows = [y - 1, y, y + 1].map(|y| {
            let count = unread.iter().take_while(|cell| cell.y == y).count();
            unread.split_off(..count).unwrap_or_default()
        });
        rest = &rest[rows[0].len()..];
        // `x` is the block's right column.
        let (mut block, mut x) = (0, 0);
        loop {
            block = block >> 1 & 0b011_011_011;
            x += 1;
            if block == 0 {
                let Some(leftmost) =
                    rows.iter().filter_map(|row| row.first()).map(|cell| cell.x).min()
                else {
                    break;
                };
                x = leftmost;
            }
            for (index, row) in rows.iter_mut().enumerate() {
                if row.first().is_some_and(|cell| cell.x == x) {
                    block |= 4 << (3 * index);
                    *row = &row[1..];
                }
            }
            if outcomes[block] {
                next.push(Coord { y, x: x - 1 });
            }
        }
        y += 1;
    }
    next
}

#[cfg(test)]
mod tests {
    use super::*;
    use swarlife_core::{AnyRule, NaivePlane, Plane, PlaneEngine, Settings, Soup};

    #[test]
    fn a_list_steps_as_the_reference_does() {
        for (seed, rule) in
            (0..).zip(["Life", "Seeds", "B1/S0", "B2/S34H", "B2-a/S12", "MAPOZx1Lg"])
        {
            let rule: AnyRule = rule.parse().unwrap();
            let settings = Settings::default().with_any_rule(rule.clone());
            let soup = Soup::new(seed)
                .with_density(0.2)
                .unwrap()
                .board(70, 30, &settings.workers)
                .unwrap();
            let pattern = Pattern::from_board(&soup, -9, -20).unwrap();
            let mut cells = of_pattern(&pattern).unwrap();
            let mut reference = NaivePlane::new(Plane::Pattern(pattern), &settings).unwrap();
            for _ in 0..20 {
                cells = step(&cells, &rule.outcomes());
                reference.advance(1).unwrap();
                assert_eq!(
                    cells,
                    of_pattern(&reference.cells().unwrap().into_pattern().unwrap()).unwrap()
                );
            }
        }
    }
}
