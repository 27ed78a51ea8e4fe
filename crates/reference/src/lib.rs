//! A cell-by-cell simulator of Life and its relatives, short enough to check by eye.
//!
//! Every swarlife engine is tested against it, so it shares no code with them and makes no
//! attempt to be fast.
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
mod plane;

pub use edges::Edges;
pub use plane::{Extent, Plane};

use std::collections::BTreeSet;

const EIGHT_NEIGHBOURS: [(i64, i64); 8] =
    [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

/// A cell and the eight around it: three rows from the top, each from the left.
pub type Block = [[bool; 3]; 3];

/// What decides a cell's next state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    birth: Vec<usize>,
    survival: Vec<usize>,
    neighbours: Vec<(i64, i64)>,
    /// If it is given, it decides in place of the counts: the blocks whose middle cell lives next.
    blocks: Option<BTreeSet<Block>>,
}

impl Rule {
    /// A rule on the eight cells around each cell: the numbers of live ones with which a cell is
    /// born, and with which it survives.
    pub fn new(birth: &[usize], survival: &[usize]) -> Self {
        Self {
            birth: birth.to_vec(),
            survival: survival.to_vec(),
            neighbours: EIGHT_NEIGHBOURS.to_vec(),
            blocks: None,
        }
    }

    /// A rule that may also care where the live neighbours are.
    pub fn from_fn(lives: impl Fn(Block) -> bool) -> Self {
        let block = |number: usize| {
            [0, 3, 6].map(|row| [0, 1, 2].map(|column| number >> (row + column) & 1 == 1))
        };
        Self {
            blocks: Some((0..512).map(block).filter(|&block| lives(block)).collect()),
            ..Self::new(&[], &[])
        }
    }

    /// The same counts, of only the cells to the north, east, south and west.
    pub fn on_four_neighbours(self) -> Self {
        Self { neighbours: vec![(0, -1), (1, 0), (0, 1), (-1, 0)], ..self }
    }

    /// The same counts, of all eight cells but those to the north-east and south-west.
    pub fn on_six_neighbours(self) -> Self {
        Self { neighbours: vec![(-1, -1), (0, -1), (1, 0), (1, 1), (0, 1), (-1, 0)], ..self }
    }

    /// `is_alive(dx, dy)` tells of the cell that far to the right and down.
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
    /// A grid whose cell (x, y) is alive where `is_alive(x, y)`.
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

    /// Whether the cell is alive. There are no live cells outside the grid.
    pub fn get(&self, x: usize, y: usize) -> bool {
        x < self.width && y < self.height && self.cells[y * self.width + x]
    }

    /// The next generation.
    pub fn next(&self, rule: &Rule, edges: Edges) -> Self {
        Self::from_fn(self.width, self.height, |x, y| {
            rule.next_state(|dx, dy| self.looks_alive(x as i64 + dx, y as i64 + dy, edges))
        })
    }

    /// The state seen at a place that may be one step outside the grid.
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
