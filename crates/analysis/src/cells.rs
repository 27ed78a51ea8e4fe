//! Small patterns, as lists of cells. A few dozen cells step more quickly like this than an engine starts.

use std::ops::{Add, Mul, Sub};
use swarlife_core::{Area, Error, Pattern, Result, ensure_memory};

/// Lists of cells are kept in this order: by row, and then by column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell {
    pub y: i64,
    pub x: i64,
}

/// The next state of the middle of each 3x3 block, whose (x, y) is bit 3y + x.
pub(crate) type Outcomes = [bool; 512];

impl Add for Cell {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { y: self.y + other.y, x: self.x + other.x }
    }
}

impl Sub for Cell {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { y: self.y - other.y, x: self.x - other.x }
    }
}

impl Mul<i64> for Cell {
    type Output = Self;

    fn mul(self, times: i64) -> Self {
        Self { y: self.y * times, x: self.x * times }
    }
}

impl Cell {
    /// The nine cells of its block, in the order of their bits.
    pub fn block(self) -> impl Iterator<Item = Self> {
        (0..9).map(move |bit| self + Self { y: bit / 3 - 1, x: bit % 3 - 1 })
    }
}

/// Checks that there is memory to analyse so many cells.
pub(crate) fn ensure_room(cells: u128) -> Result<()> {
    ensure_memory(cells.saturating_mul(160), || format!("the analysis of {cells} cells"))
}

/// Each word comes as the x of its lowest bit, its y and its bits, in the order of a list.
pub(crate) fn of_words(words: impl Iterator<Item = (i64, i64, u64)>) -> Vec<Cell> {
    let mut cells = Vec::new();
    for (left, y, mut bits) in words {
        while bits != 0 {
            cells.push(Cell { y, x: left + i64::from(bits.trailing_zeros()) });
            bits &= bits - 1;
        }
    }
    cells
}

pub(crate) fn of_pattern(pattern: &Pattern) -> Result<Vec<Cell>> {
    /// It leaves room for sums and differences of coordinates.
    const REACH: i64 = 1 << 60;
    ensure_room(pattern.population().into())?;
    if pattern.blocks().any(|((column, row), _)| 64 * column.abs().max(row.abs()) > REACH) {
        return Err(Error::Invalid(
            "objects are only found within 2^60 cells of the origin".to_owned(),
        ));
    }
    Ok(of_words(pattern.words()))
}

/// The top left and the bottom right corner of the cells' bounding box.
pub(crate) fn corners(cells: impl IntoIterator<Item = Cell>) -> [Cell; 2] {
    let widen = |[least, most]: [Cell; 2], [cell, _]: [Cell; 2]| {
        [
            Cell { y: least.y.min(cell.y), x: least.x.min(cell.x) },
            Cell { y: most.y.max(cell.y), x: most.x.max(cell.x) },
        ]
    };
    cells.into_iter().map(|cell| [cell; 2]).reduce(widen).unwrap_or_default()
}

pub(crate) fn area_of([least, most]: [Cell; 2]) -> Area {
    Area {
        left: least.x,
        top: least.y,
        width: most.x.abs_diff(least.x) + 1,
        height: most.y.abs_diff(least.y) + 1,
    }
}

/// How far `cells` are from `start`, if they are a copy of it.
pub(crate) fn displacement(start: &[Cell], cells: &[Cell]) -> Option<Cell> {
    let shift = *cells.first()? - *start.first()?;
    (cells.len() == start.len() && start.iter().zip(cells).all(|(&old, &new)| old + shift == new))
        .then_some(shift)
}

/// The cells of all the lists, in order and once each.
pub(crate) fn union(cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    let mut all: Vec<Cell> = cells.into_iter().collect();
    all.sort();
    all.dedup();
    all
}

/// The next generation. Each row of it comes from merging three rows into a block that slides to the right.
pub(crate) fn step(cells: &[Cell], outcomes: &Outcomes) -> Vec<Cell> {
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
                next.push(Cell { y, x: x - 1 });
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
