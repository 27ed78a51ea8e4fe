//! The three forms in which cells are held, and the one way to read them whatever their form.
//!
//! Code outside this file should ask a [`CellsView`] for what it needs, and name a variant only to
//! tell a bounded board from the infinite plane.

use crate::Bounds;
use crate::live::board_area;
use std::convert::Infallible;
use swarlife_core::{
    Area, BitPlanes, Board, Density, Digest, Pattern, Plane, Quadtree, Result, Topology, Viewport,
    Window, Workers, ensure_memory,
};

/// The cells of a world.
#[derive(Debug)]
pub enum Cells {
    /// A bounded board.
    Board(Board),
    /// A pattern on the infinite plane.
    Pattern(Pattern),
    /// A quadtree on the infinite plane, from a macrocell file or HashLife.
    Tree(Quadtree),
}

/// A borrowed view of [`Cells`], which is what the writers take.
#[derive(Clone, Copy, Debug)]
pub enum CellsView<'a> {
    /// A bounded board.
    Board(&'a Board),
    /// A pattern on the infinite plane.
    Pattern(&'a Pattern),
    /// A quadtree on the infinite plane, from a macrocell file or HashLife.
    Tree(&'a Quadtree),
}

impl Cells {
    /// Returns a borrowed view of these cells.
    pub fn view(&self) -> CellsView<'_> {
        match self {
            Self::Board(board) => CellsView::Board(board),
            Self::Pattern(pattern) => CellsView::Pattern(pattern),
            Self::Tree(tree) => CellsView::Tree(tree),
        }
    }
}

impl<'a> From<&'a Plane> for CellsView<'a> {
    fn from(plane: &'a Plane) -> Self {
        match plane {
            Plane::Pattern(pattern) => Self::Pattern(pattern),
            Plane::Tree(tree) => Self::Tree(tree),
        }
    }
}

impl From<Plane> for Cells {
    fn from(plane: Plane) -> Self {
        match plane {
            Plane::Pattern(pattern) => Self::Pattern(pattern),
            Plane::Tree(tree) => Self::Tree(tree),
        }
    }
}

impl CellsView<'_> {
    /// Returns the board's size together with `topology`, or `None` on the infinite plane.
    pub fn bounds(self, topology: Topology) -> Option<Bounds> {
        let Self::Board(board) = self else { return None };
        Some(Bounds { width: board.width(), height: board.height(), topology })
    }

    /// Returns the number of live cells.
    pub fn population(self, workers: &Workers) -> u128 {
        match self {
            Self::Board(board) => board.population(workers).into(),
            Self::Pattern(pattern) => pattern.population().into(),
            Self::Tree(tree) => tree.population(),
        }
    }

    /// Returns the number of cells in each state from 1 on, up to the highest that any cell has. Fails if
    /// memory is short.
    pub fn cells_by_state(self) -> Result<Vec<u128>> {
        match self {
            Self::Board(board) => Ok(board.cells_by_state()),
            Self::Pattern(pattern) => Ok(pattern.cells_by_state()),
            Self::Tree(tree) => tree.cells_by_state(),
        }
    }

    /// Returns a hash of the cells. For a pattern this builds a quadtree, so it can fail for lack
    /// of memory.
    pub fn digest(self, workers: &Workers) -> Result<Digest> {
        Ok(match self {
            Self::Board(board) => board.digest(workers),
            Self::Pattern(pattern) => pattern.digest()?,
            Self::Tree(tree) => tree.digest(),
        })
    }

    /// Returns the area of the whole board, or the bounding box of a pattern or tree. It is in
    /// Golly's coordinates, which put the middle of a board at the origin.
    pub fn area(self) -> Area {
        match self {
            Self::Board(board) => board_area(board.width(), board.height()),
            Self::Pattern(pattern) => pattern.bounding_box().unwrap_or_default(),
            Self::Tree(tree) => tree.bounding_box().unwrap_or_default(),
        }
    }
}

/// In these methods a board's top left cell is at (0, 0).
#[doc(hidden)]
impl CellsView<'_> {
    /// Returns a view of each bit plane of the cells. The first is `self`, and has the cells whose state
    /// is not 0.
    pub fn planes(self) -> Vec<Self> {
        match self {
            Self::Board(board) => board.planes().map(Self::Board).collect(),
            Self::Pattern(pattern) => pattern.planes().map(Self::Pattern).collect(),
            Self::Tree(tree) => tree.planes().map(Self::Tree).collect(),
        }
    }

    /// Returns the smallest area that holds the live cells, or `None` if there are none.
    pub fn bounding_box(self) -> Option<Area> {
        match self {
            Self::Board(board) => Area::around(board.live_words()),
            Self::Pattern(pattern) => pattern.bounding_box(),
            Self::Tree(tree) => tree.bounding_box(),
        }
    }

    /// Calls `read` with the cells as a pattern, which is made first if they have another form.
    pub fn with_pattern<R>(self, read: impl FnOnce(&Pattern) -> R) -> Result<R> {
        Ok(match self {
            Self::Board(board) => read(&Pattern::from_board(board, 0, 0)?),
            Self::Pattern(pattern) => read(pattern),
            Self::Tree(tree) => read(&tree.to_pattern()?),
        })
    }

    /// Calls `read` with the words that hold live cells, in reading order. Each is `(x, y, bits)`,
    /// in which bit i is the cell at (x + i, y). Fails if a quadtree is too large to expand.
    pub fn with_live_words<R>(
        self,
        read: impl FnOnce(&mut dyn Iterator<Item = (i64, i64, u64)>) -> R,
    ) -> Result<R> {
        match self {
            Self::Board(board) => Ok(read(&mut board.live_words())),
            _ => self.with_pattern(|pattern| read(&mut pattern.words())),
        }
    }

    /// Returns a copy of the cells in `area`. Whatever lies outside a board is dead.
    pub fn window(self, area: Area) -> Result<Board> {
        if let Self::Pattern(pattern) = self {
            return pattern.to_board(area);
        }
        let planes = self.planes().into_iter().map(|plane| plane.window_of_one_plane(area));
        planes.collect::<Result<_>>().map(Board::from_planes)
    }

    /// Does what [`CellsView::window`] does for a board or a tree, but ignores any states above 1.
    fn window_of_one_plane(self, area: Area) -> Result<Board> {
        let mut window = Window::new(area)?;
        if let Self::Board(board) = self {
            window.add_rows_of_board((board.width(), board.height()), |y| board.row_words(y));
        } else if let Self::Tree(tree) = self {
            let meets = |start: i64, side: u64, from: i64, length: u64| {
                (1 - i128::from(side)..length.into())
                    .contains(&(i128::from(start) - i128::from(from)))
            };
            let is_wanted = |x, y, side| {
                meets(x, side, area.left, area.width) && meets(y, side, area.top, area.height)
            };
            let Ok(()) = tree.for_each_leaf(is_wanted, |x, top, cells| {
                (top..).zip(cells.to_le_bytes()).for_each(|(y, row)| window.add(x, y, row.into()));
                Ok::<(), Infallible>(())
            });
        }
        Ok(window.into_board())
    }

    /// Counts the live cells in each pixel of `view`. Fails if the counts do not fit in memory.
    pub fn density(self, view: Viewport, workers: &Workers) -> Result<Density> {
        let empty = Density::try_empty(view)?;
        Ok(match self {
            Self::Board(board) => empty.with_board(board, workers),
            Self::Pattern(pattern) => empty.with_pattern(pattern),
            Self::Tree(tree) => {
                // Counting needs a growing list with the population of each node.
                ensure_memory(8 * tree.nodes().len() as u128, || "a picture".to_owned())?;
                empty.with_tree(tree)
            }
        })
    }

    /// Returns a copy of the cells in the same form. Fails if it does not fit in memory.
    pub fn try_clone(self) -> Result<Cells> {
        Ok(match self {
            Self::Board(board) => Cells::Board(board.try_clone()?),
            Self::Tree(tree) => Cells::Tree(tree.clone()),
            Self::Pattern(pattern) => {
                Cells::Pattern(pattern.try_map_planes(|plane| -> Result<_> {
                    let mut copy = Pattern::default();
                    for ((column, row), block) in plane.blocks() {
                        copy.add_rows(64 * column, 64 * row, block)?;
                    }
                    Ok(copy)
                })?)
            }
        })
    }
}

impl Cells {
    /// Returns the cells as those of the infinite plane, or else the bounded board that they are.
    #[doc(hidden)]
    pub fn into_plane(self) -> Result<Plane, Board> {
        match self {
            Self::Board(board) => Err(board),
            Self::Pattern(pattern) => Ok(Plane::Pattern(pattern)),
            Self::Tree(tree) => Ok(Plane::Tree(tree)),
        }
    }
}
