//! What a file holds.

use crate::grids::text::Style;
use crate::live::board_area;
use crate::{Bounds, Comment, Format, WorldRule};
use swarlife_core::{
    AnyRule, Area, Board, Digest, Pattern, Plane, Quadtree, Rule, Settings, Topology, Tube, Workers,
};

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
    /// How it was understood, where that is not obvious: such as that a title was skipped.
    pub notes: Vec<String>,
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

impl From<Plane> for Cells {
    fn from(plane: Plane) -> Self {
        match plane {
            Plane::Pattern(pattern) => Self::Pattern(pattern),
            Plane::Tree(tree) => Self::Tree(tree),
        }
    }
}

impl CellsView<'_> {
    /// A board's size, with `topology`. None on the infinite plane.
    pub fn bounds(self, topology: Topology) -> Option<Bounds> {
        let Self::Board(board) = self else { return None };
        Some(Bounds { width: board.width(), height: board.height(), topology })
    }

    /// The number of live cells.
    pub fn population(self, workers: &Workers) -> u128 {
        match self {
            Self::Board(board) => board.population(workers).into(),
            Self::Pattern(pattern) => pattern.population().into(),
            Self::Tree(tree) => tree.population(),
        }
    }

    /// Their fingerprint. That of a pattern takes memory for a tree.
    pub fn digest(self, workers: &Workers) -> swarlife_core::Result<Digest> {
        Ok(match self {
            Self::Board(board) => board.digest(workers),
            Self::Pattern(pattern) => pattern.digest()?,
            Self::Tree(tree) => tree.digest(),
        })
    }

    /// A whole board, or the bounding box of a pattern, in Golly's coordinates.
    pub fn area(self) -> Area {
        match self {
            Self::Board(board) => board_area(board.width(), board.height()),
            Self::Pattern(pattern) => pattern.bounding_box().unwrap_or_default(),
            Self::Tree(tree) => tree.bounding_box().unwrap_or_default(),
        }
    }
}

/// What goes with the cells. Each format keeps what it has room for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Metadata {
    /// The rule, if it only counts neighbours. [`Metadata::any_rule`] gives a rule of any family.
    pub rule: Rule,
    /// One that `rule` only stands in for.
    pub(crate) other_rule: Option<AnyRule>,
    /// The edges that the infinite plane has after all.
    pub tube: Option<Tube>,
    /// How the edges are joined, if the world is bounded.
    pub topology: Topology,
    /// The generation that the cells are at.
    pub generation: u64,
    /// The comments, in order.
    pub comments: Vec<Comment>,
    /// The generation that a run was heading for. Only a snapshot has one.
    pub target: Option<u64>,
    /// What else a program needs to take up that run. A snapshot keeps it, without looking inside.
    pub run: Option<String>,
    /// The characters of a text grid, which are kept when it is written in the same format.
    pub(crate) style: Option<(Format, Style)>,
}

impl Metadata {
    /// The rule. Unless [`ReadOptions::takes_any_world`](crate::ReadOptions::takes_any_world) was set, it is the same as the field.
    pub fn any_rule(&self) -> AnyRule {
        self.other_rule
            .clone()
            .filter(|other| other.stand_in() == self.rule)
            .unwrap_or(self.rule.into())
    }

    /// Sets a rule of any family.
    pub fn set_any_rule(&mut self, rule: AnyRule) {
        (self.rule, self.other_rule) = (rule.stand_in(), Some(rule));
    }

    /// Sets the rule, and the topology or the tube of its suffix.
    pub fn set_world(&mut self, world: &WorldRule) {
        self.set_any_rule(world.rule.clone());
        (self.topology, self.tube) =
            (world.bounds.map(|bounds| bounds.topology).unwrap_or_default(), world.tube);
    }

    /// The rule with its suffix, on a board or else on the infinite plane.
    pub fn world(&self, bounds: Option<Bounds>) -> WorldRule {
        WorldRule { rule: self.any_rule(), bounds, tube: self.tube.filter(|_| bounds.is_none()) }
    }

    /// `settings` with this rule, topology and tube.
    pub fn applied_to(&self, settings: Settings) -> Settings {
        settings.with_any_rule(self.any_rule()).with_topology(self.topology).with_tube(self.tube)
    }
}
