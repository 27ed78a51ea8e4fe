//! A cell-by-cell simulator of Life and its relatives, short enough to check by eye.
//!
//! Every swarlife engine is tested against this crate, so it shares no code with them and makes no
//! attempt to be fast. Start at [`Grid::next`], which advances a bounded grid. [`Plane`] is the
//! infinite plane, [`StateRule`] has the rules with more than two states, and [`RangeRule`] is
//! Larger than Life.
//!
//! ```
//! use swarlife_reference::{Edges, Grid, Rule};
//!
//! let blinker = Grid::from_fn(3, 3, |_, y| y == 1);
//! let next = blinker.next(&Rule::new(&[3], &[2, 3]), Edges::Dead);
//! assert_eq!(next, Grid::from_fn(3, 3, |x, _| x == 1));
//! ```
#![forbid(unsafe_code)]

mod edges;
mod noise;
mod plane;
mod range;
mod states;

pub use edges::Edges;
pub use noise::{Noise, random_cells};
pub use plane::{Extent, Plane};
pub use range::RangeRule;
pub use states::{StateBlock, StatePlane, StateRule};

use std::collections::BTreeSet;

const EIGHT_NEIGHBOURS: [(i64, i64); 8] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// A cell and the eight around it, as three rows from the top, each from left to right.
pub type Block = [[bool; 3]; 3];

/// A two-state rule, which decides a cell's next state from the 3x3 block around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    birth: Vec<usize>,
    survival: Vec<usize>,
    /// The offsets (dx, dy) of the cells that count as neighbours.
    neighbours: Vec<(i64, i64)>,
    /// The blocks whose middle cell is alive in the next generation. If this is set, it decides
    /// instead of `birth` and `survival`.
    blocks: Option<BTreeSet<Block>>,
}

impl Rule {
    /// Creates a rule that counts the live cells among all eight neighbours. `birth` lists the
    /// counts with which a cell is born, and `survival` those with which it survives.
    pub fn new(birth: &[usize], survival: &[usize]) -> Self {
        Self {
            birth: birth.to_vec(),
            survival: survival.to_vec(),
            neighbours: EIGHT_NEIGHBOURS.to_vec(),
            blocks: None,
        }
    }

    /// Creates a rule under which a cell is alive next if `lives` is true of the block around it.
    /// Such a rule can depend on where the live neighbours are.
    pub fn from_fn(lives: impl Fn(Block) -> bool) -> Self {
        let block = |number: usize| {
            [0, 3, 6].map(|row| [0, 1, 2].map(|column| number >> (row + column) & 1 == 1))
        };
        Self {
            blocks: Some((0..512).map(block).filter(|&block| lives(block)).collect()),
            ..Self::new(&[], &[])
        }
    }

    /// Returns this rule, changed to count only the cells to the north, east, south and west.
    pub fn on_four_neighbours(self) -> Self {
        Self { neighbours: vec![(0, -1), (1, 0), (0, 1), (-1, 0)], ..self }
    }

    /// Returns this rule, changed to count all neighbours but the north-east and south-west ones.
    pub fn on_six_neighbours(self) -> Self {
        Self { neighbours: vec![(-1, -1), (0, -1), (1, 0), (1, 1), (0, 1), (-1, 0)], ..self }
    }

    /// Returns whether a cell is alive in the next generation. `is_alive(dx, dy)` must return the
    /// state of the cell that far to the right of it and below it.
    fn next_state(&self, is_alive: impl Fn(i64, i64) -> bool) -> bool {
        if let Some(blocks) = &self.blocks {
            return blocks.contains(&[-1, 0, 1].map(|dy| [-1, 0, 1].map(|dx| is_alive(dx, dy))));
        }
        let live_neighbours = self.neighbours.iter().filter(|&&(dx, dy)| is_alive(dx, dy)).count();
        if is_alive(0, 0) { &self.survival } else { &self.birth }.contains(&live_neighbours)
    }
}

/// A rectangle of cells. `x` grows to the right and `y` downwards, from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    width: usize,
    height: usize,
    cells: Vec<bool>,
}

impl Grid {
    /// Creates a grid whose cell (x, y) is alive if `is_alive(x, y)` is true.
    pub fn from_fn(
        width: usize,
        height: usize,
        mut is_alive: impl FnMut(usize, usize) -> bool,
    ) -> Self {
        let mut cells = Vec::with_capacity(width * height);
        for y in 0..height {
            for x in 0..width {
                cells.push(is_alive(x, y));
            }
        }
        Self { width, height, cells }
    }

    /// Returns whether the cell at (`x`, `y`) is alive. Every cell outside the grid is dead.
    pub fn get(&self, x: usize, y: usize) -> bool {
        x < self.width && y < self.height && self.cells[y * self.width + x]
    }

    /// Returns the grid's next generation under `rule`, with its edges joined as `edges` says.
    pub fn next(&self, rule: &Rule, edges: Edges) -> Self {
        Self::from_fn(self.width, self.height, |x, y| {
            rule.next_state(|dx, dy| self.looks_alive(x as i64 + dx, y as i64 + dy, edges))
        })
    }

    /// Returns whether a live cell appears at (`x`, `y`), which may be one step outside the grid.
    fn looks_alive(&self, x: i64, y: i64, edges: Edges) -> bool {
        let (width, height) = (self.width as i64, self.height as i64);
        if (0..width).contains(&x) && (0..height).contains(&y) {
            return self.get(x as usize, y as usize);
        }
        edges
            .cell_seen_at(x, y, width, height)
            .is_some_and(|(x, y)| self.get(x as usize, y as usize))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(rows: &[&str]) -> Grid {
        Grid::from_fn(rows[0].len(), rows.len(), |x, y| rows[y].as_bytes()[x] == b'*')
    }

    fn life_after(start: &Grid, edges: Edges, generations: usize) -> Grid {
        (0..generations).fold(start.clone(), |grid, _| grid.next(&Rule::new(&[3], &[2, 3]), edges))
    }

    #[test]
    fn a_glider_moves_one_cell_diagonally_in_four_generations() {
        let start = grid(&[".*...", "..*..", "***..", ".....", "....."]);
        let moved = grid(&[".....", "..*..", "...*.", ".***.", "....."]);
        assert_eq!(life_after(&start, Edges::Dead, 4), moved);
    }

    #[test]
    fn a_glider_circles_a_torus_but_becomes_a_block_in_a_corner() {
        let start = grid(&[".*...", "..*..", "***..", ".....", "....."]);
        assert_eq!(life_after(&start, Edges::Torus, 20), start);
        assert_eq!(
            life_after(&start, Edges::Dead, 20),
            grid(&[".....", ".....", ".....", "...**", "...**"])
        );
    }

    #[test]
    fn a_rule_that_copies_the_cell_to_the_north_east_moves_everything_south_west() {
        let rule = Rule::from_fn(|block| block[0][2]);
        assert_eq!(grid(&["..*", "..."]).next(&rule, Edges::Dead), grid(&["...", ".*."]));
    }

    #[test]
    fn the_only_cell_of_a_torus_is_all_eight_of_its_neighbours() {
        assert_eq!(grid(&["*"]).next(&Rule::new(&[], &[8]), Edges::Torus), grid(&["*"]));
        assert_eq!(grid(&["*"]).next(&Rule::new(&[], &[8]), Edges::Dead), grid(&["."]));
    }
}
