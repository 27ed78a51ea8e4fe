//! Makes moved, turned, flipped and pasted copies of a universe.

use crate::states::{check_states, for_each_live_cell, put_in_pattern, put_on_board};
use crate::{Error, Result, Universe};
use swarlife_core::{Area, Board, Pattern, Topology};
use swarlife_formats::{Cells, CellsView};

/// The x and y of a cell, in integers so wide that no sum of coordinates overflows.
type WidePoint = (i128, i128);

/// The editing methods leave the universe unchanged, and return a new one with the same rule,
/// generation and settings. Each cell keeps its state. A cell that would fall off a board comes back
/// on the other side of a plain torus, and is an error on any other board.
impl Universe {
    /// Returns a copy in which every cell is moved right by `dx` and down by `dy`.
    pub fn moved(&mut self, dx: i64, dy: i64) -> Result<Self> {
        self.transformed(false, |(x, y), _| (x + i128::from(dx), y + i128::from(dy)))
    }

    /// Returns a copy that is turned clockwise by `quarters` right angles. A board turns as a
    /// whole. A pattern on the infinite plane keeps the top left corner of its bounding box.
    pub fn turned(&mut self, quarters: i64) -> Result<Self> {
        self.transformed(quarters % 2 != 0, |(x, y), (right, bottom)| {
            match quarters.rem_euclid(4) {
                0 => (x, y),
                1 => (bottom - y, x),
                2 => (right - x, bottom - y),
                _ => (y, right - x),
            }
        })
    }

    /// Returns a copy with left and right exchanged, within the board or the bounding box.
    pub fn flipped_left_right(&mut self) -> Result<Self> {
        self.transformed(false, |(x, y), (right, _)| (right - x, y))
    }

    /// Returns a copy with top and bottom exchanged, within the board or the bounding box.
    pub fn flipped_top_bottom(&mut self) -> Result<Self> {
        self.transformed(false, |(x, y), (_, bottom)| (x, bottom - y))
    }

    /// Returns a copy to which the live cells of `other` are added, each moved right by `dx` and
    /// down by `dy`. They replace the cells that they land on. Fails if one of them is in a state that
    /// this universe's rule lacks.
    pub fn pasted(&mut self, other: &mut Self, dx: i64, dy: i64) -> Result<Self> {
        check_states(other.view()?, &self.rule())?;
        let cells = match self.view()?.try_clone()? {
            Cells::Tree(tree) => Cells::Pattern(tree.to_pattern()?),
            cells => cells,
        };
        self.with_added(cells, other.view()?, |(x, y)| (x + i128::from(dx), y + i128::from(dy)))
    }

    /// Returns a copy in which each live cell is moved to the place that `map` gives.
    ///
    /// `map` takes the cell and the bottom right corner. Both, and its result, count from the top
    /// left corner of the board or bounding box. `swaps_sides` exchanges a board's width and
    /// height.
    fn transformed(
        &mut self,
        swaps_sides: bool,
        map: impl Fn(WidePoint, WidePoint) -> WidePoint,
    ) -> Result<Self> {
        let Area { left, top, width, height } = self.area()?;
        let cells = match self.bounds() {
            Some(it) if swaps_sides => Cells::Board(Board::new(it.height, it.width)?),
            Some(it) => Cells::Board(Board::new(it.width, it.height)?),
            None => Cells::Pattern(Pattern::default()),
        };
        let (left, top) = (i128::from(left), i128::from(top));
        let last = (i128::from(width) - 1, i128::from(height) - 1);
        let model = self.with_other_cells(Cells::Pattern(Pattern::default()));
        model.with_added(cells, self.view()?, |(x, y)| {
            let (x, y) = map((x - left, y - top), last);
            (x + left, y + top)
        })
    }

    /// Returns a universe with this one's settings that holds `cells`, and also each live cell of
    /// `added` at the place that `map` gives. `cells` must not be a quadtree.
    fn with_added(
        &self,
        mut cells: Cells,
        added: CellsView<'_>,
        map: impl Fn(WidePoint) -> WidePoint,
    ) -> Result<Self> {
        let topology = self.metadata.topology;
        for_each_live_cell(added, |x, y, state| {
            let (x, y) = map((x.into(), y.into()));
            match &mut cells {
                Cells::Board(board) => set_live(board, topology, (x, y), state),
                Cells::Pattern(pattern) => {
                    let [x, y] = [x, y].map(|it| it.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
                    put_in_pattern(pattern, x, y, state)
                }
                Cells::Tree(_) => Ok(()),
            }
        })?;
        if let Cells::Board(board) = &cells {
            topology.check_size(board.width(), board.height())?;
        }
        crate::universe::check_tube(&self.metadata, &cells)?;
        Ok(self.with_other_cells(cells))
    }
}

/// Puts a live cell in `state` on the board. A place outside it wraps around a plain torus, and is an
/// error on any other topology.
fn set_live(board: &mut Board, topology: Topology, (x, y): WidePoint, state: u8) -> Result<()> {
    let (width, height) = (board.width() as i128, board.height() as i128);
    if topology != Topology::Torus && !((0..width).contains(&x) && (0..height).contains(&y)) {
        return Err(Error::Invalid(format!(
            "a live cell would fall at x = {x}, y = {y}, outside the {width}x{height} board"
        )));
    }
    put_on_board(board, x.rem_euclid(width) as usize, y.rem_euclid(height) as usize, state)
}
