//! What can be asked about a universe's cells.

use crate::{Result, Universe};
use swarlife_core::{Area, Board, Density, Digest, Pattern, Viewport, Workers};
use swarlife_formats::{Bounds, Cells, CellsView};

impl Universe {
    /// A fingerprint of the cells, which is the same on every engine, machine and release.
    pub fn digest(&mut self) -> Result<Digest> {
        let workers = self.settings.workers.clone();
        Ok(self.view()?.digest(&workers)?)
    }

    /// The smallest area that holds the live cells. None if there are none.
    pub fn bounding_box(&mut self) -> Result<Option<Area>> {
        Ok(match self.view()? {
            CellsView::Board(board) => {
                let row = |y| {
                    (0..)
                        .step_by(64)
                        .zip(board.row_words(y))
                        .map(move |(x, &bits)| (x, y as i64, bits))
                };
                Area::around((0..board.height()).flat_map(row))
            }
            CellsView::Pattern(pattern) => pattern.bounding_box(),
            CellsView::Tree(tree) => tree.bounding_box(),
        })
    }

    /// The whole board, or on the infinite plane the bounding box, which may be empty.
    pub fn area(&mut self) -> Result<Area> {
        Ok(match self.bounds() {
            Some(Bounds { width, height, .. }) => {
                Area { left: 0, top: 0, width: width as u64, height: height as u64 }
            }
            None => self.bounding_box()?.unwrap_or_default(),
        })
    }

    /// A copy of the cells in `area`. Whatever lies outside a bounded board is dead.
    pub fn window(&mut self, area: Area) -> Result<Board> {
        let mut window = Window::new(area)?;
        match self.view()? {
            CellsView::Board(board) => {
                window.add_rows_of_board((board.width(), board.height()), |y| board.row_words(y))
            }
            CellsView::Pattern(pattern) => {
                for ((column, row), block) in pattern.blocks() {
                    (64 * row..).zip(block).for_each(|(y, &bits)| window.add(64 * column, y, bits));
                }
            }
            CellsView::Tree(tree) => {
                let meets = |start: i64, side: u64, from: i64, length: u64| {
                    (1 - i128::from(side)..length.into())
                        .contains(&(i128::from(start) - i128::from(from)))
                };
                let is_wanted = |x, y, side| {
                    meets(x, side, area.left, area.width) && meets(y, side, area.top, area.height)
                };
                let Ok(()) = tree.for_each_leaf(is_wanted, |x, top, cells| {
                    (top..)
                        .zip(cells.to_le_bytes())
                        .for_each(|(y, row)| window.add(x, y, row.into()));
                    Ok::<(), std::convert::Infallible>(())
                });
            }
        }
        Ok(window.into_board())
    }

    /// The live cells in each pixel of `view`, row by row. A pixel that a board's edge cuts counts
    /// as if the rest of it were as dense.
    pub fn density(&mut self, view: Viewport) -> Result<Vec<f32>> {
        let workers = self.settings.workers.clone();
        let bytes = 4 * view.columns as u128 * view.rows as u128;
        swarlife_core::ensure_memory(bytes, || {
            format!("a picture of {}x{} pixels", view.columns, view.rows)
        })?;
        Ok(match self.view()? {
            CellsView::Board(board) => density_of_board(board, view, &workers),
            CellsView::Pattern(pattern) => Density::of_pattern(pattern, view).into_counts(),
            CellsView::Tree(tree) => Density::of_tree(tree, view).into_counts(),
        })
    }

    /// A second universe with the same cells and choices. There is no `Clone`, because it may not fit.
    pub fn try_clone(&mut self) -> Result<Self> {
        let cells = copy_of(self.view()?)?;
        Ok(self.with_other_cells(cells))
    }
}

/// A copy in the same form.
pub fn copy_of(cells: CellsView<'_>) -> swarlife_core::Result<Cells> {
    Ok(match cells {
        CellsView::Board(board) => Cells::Board(board.try_clone()?),
        CellsView::Tree(tree) => Cells::Tree(tree.clone()),
        CellsView::Pattern(pattern) => {
            let mut copy = Pattern::default();
            pattern
                .blocks()
                .try_for_each(|((x, y), block)| copy.add_rows(64 * x, 64 * y, block))?;
            Cells::Pattern(copy)
        }
    })
}

/// A board that is being filled with the cells of an area.
#[doc(hidden)]
pub struct Window {
    board: Board,
    area: Area,
}

#[allow(missing_docs, reason = "it has no users outside the workspace")]
impl Window {
    pub fn new(area: Area) -> swarlife_core::Result<Self> {
        Ok(Self { board: Board::new(area.width as usize, area.height as usize)?, area })
    }

    /// Asks for those rows of a board of this width and height that are in the area.
    pub fn add_rows_of_board<Row: AsRef<[u64]>>(
        &mut self,
        (width, height): (usize, usize),
        row_words: impl Fn(usize) -> Row,
    ) {
        let within = |start: i64, length: u64, most: usize| {
            let clamped = |at: i128| at.clamp(0, most as i128) as usize;
            clamped(start.into())..clamped(i128::from(start) + i128::from(length))
        };
        let columns = within(self.area.left, self.area.width, width);
        for y in within(self.area.top, self.area.height, height) {
            let row = row_words(y);
            for word in columns.start / 64..columns.end.div_ceil(64) {
                self.add(64 * word as i64, y as i64, row.as_ref()[word]);
            }
        }
    }

    pub fn into_board(self) -> Board {
        self.board
    }

    /// Adds those of the 64 cells from (x, y) that are in the area.
    fn add(&mut self, x: i64, y: i64, bits: u64) {
        let (x, y) =
            (i128::from(x) - i128::from(self.area.left), i128::from(y) - i128::from(self.area.top));
        if bits != 0
            && (-63..self.area.width.into()).contains(&x)
            && (0..self.area.height.into()).contains(&y)
        {
            self.board.add(x.max(0) as usize, y as usize, bits >> (-x).max(0));
        }
    }
}

fn density_of_board(board: &Board, view: Viewport, workers: &Workers) -> Vec<f32> {
    let weights = |start: i64, pixels: usize, length: usize| -> Vec<f32> {
        let side = i128::from(view.side.max(1));
        let edge = |pixel: i128| (i128::from(start) + pixel * side).clamp(0, length as i128);
        (0..pixels as i128)
            .map(|at| side as f32 / (edge(at + 1) - edge(at)).max(1) as f32)
            .collect()
    };
    let across = weights(view.left, view.columns, board.width());
    let mut counts = Density::of_board(board, view, workers).into_counts();
    for (row, down) in
        counts.chunks_mut(view.columns.max(1)).zip(weights(view.top, view.rows, board.height()))
    {
        row.iter_mut().zip(&across).for_each(|(count, across)| *count *= across * down);
    }
    counts
}
