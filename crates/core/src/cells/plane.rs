//! [`Plane`], which holds the cells of the infinite plane as either a pattern or a quadtree.

use crate::{Area, Digest, Pattern, Quadtree, Result};

/// The live cells of the infinite plane, stored as either a [`Pattern`] or a [`Quadtree`].
#[derive(Debug)]
pub enum Plane {
    /// Cells that are stored as blocks of 64x64.
    Pattern(Pattern),
    /// Cells that are stored as a quadtree, which holds each repeated square only once.
    Tree(Quadtree),
}

impl Plane {
    /// Returns the number of live cells.
    pub fn population(&self) -> u128 {
        match self {
            Self::Pattern(pattern) => pattern.population().into(),
            Self::Tree(tree) => tree.population(),
        }
    }

    /// Returns the smallest rectangle that holds all live cells, or `None` if there are none.
    pub fn bounding_box(&self) -> Option<Area> {
        match self {
            Self::Pattern(pattern) => pattern.bounding_box(),
            Self::Tree(tree) => tree.bounding_box(),
        }
    }

    /// Returns a hash of the live cells and their positions, which is the same in both forms.
    pub fn digest(&self) -> Result<Digest> {
        match self {
            Self::Pattern(pattern) => pattern.digest(),
            Self::Tree(tree) => Ok(tree.digest()),
        }
    }

    /// Converts the cells to a [`Pattern`]. Fails if a tree would not fit in memory in that form.
    pub fn into_pattern(self) -> Result<Pattern> {
        match self {
            Self::Pattern(pattern) => Ok(pattern),
            Self::Tree(tree) => tree.to_pattern(),
        }
    }
}
