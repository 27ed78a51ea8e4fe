//! What a file holds.

use crate::grids::text::Style;
use crate::live::{board_area, bounding_box};
use crate::{Comment, Format};
use swarlife_core::{Area, Board, Pattern, Plane, Quadtree, Rule, Topology};

/// A file that has been read.
#[derive(Debug)]
#[non_exhaustive]
pub struct Document {
    /// The format that it was in.
    pub format: Format,
    /// Its cells, in their world.
    pub cells: Cells,
    /// Everything else that a file can carry.
    pub metadata: Metadata,
    /// What its user should be told, though it could be read.
    pub warnings: Vec<String>,
}

/// The cells of a world.
#[derive(Debug)]
pub enum Cells {
    /// A bounded world.
    Board(Board),
    /// The infinite plane.
    Pattern(Pattern),
    /// The infinite plane, from a macrocell file or HashLife.
    Tree(Quadtree),
}

/// Borrowed [`Cells`], to be written.
#[derive(Clone, Copy, Debug)]
pub enum CellsView<'a> {
    /// A bounded world.
    Board(&'a Board),
    /// The infinite plane.
    Pattern(&'a Pattern),
    /// The infinite plane, from a macrocell file or HashLife.
    Tree(&'a Quadtree),
}

impl Cells {
    /// Borrows them.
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

impl CellsView<'_> {
    /// A whole board, or the bounding box of a pattern, in Golly's coordinates.
    pub fn area(self) -> Area {
        match self {
            Self::Board(board) => board_area(board),
            _ => bounding_box(self),
        }
    }
}

/// What goes with the cells. Each format keeps what it has room for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Metadata {
    /// The rule.
    pub rule: Rule,
    /// How the edges are joined, if the world is bounded.
    pub topology: Topology,
    /// The generation that the cells are at.
    pub generation: u64,
    /// The comments, in order.
    pub comments: Vec<Comment>,
    /// The characters of a text grid, which are kept when it is written in the same format.
    pub(crate) style: Option<(Format, Style)>,
}
