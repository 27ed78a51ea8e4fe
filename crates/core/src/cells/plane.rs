//! The infinite plane, in either of its forms.

use crate::{Area, Digest, Pattern, Quadtree, Result};

/// The cells of the infinite plane, in either form.
#[derive(Debug)]
pub enum Plane {
    /// Block by block.
    Pattern(Pattern),
    /// With each repeated square held once.
    Tree(Quadtree),
}

impl Plane {
    /// The number of live cells.
    pub fn population(&self) -> u128 {
        match self {
            Self::Pattern(pattern) => pattern.population().into(),
            Self::Tree(tree) => tree.population(),
        }
    }

    /// The smallest area that holds the live cells. None if there are none.
    pub fn bounding_box(&self) -> Option<Area> {
        match self {
            Self::Pattern(pattern) => pattern.bounding_box(),
            Self::Tree(tree) => tree.bounding_box(),
        }
    }

    /// The fingerprint of the cells and their places, which is the same in both forms.
    pub fn digest(&self) -> Result<Digest> {
        match self {
            Self::Pattern(pattern) => pattern.digest(),
            Self::Tree(tree) => Ok(tree.digest()),
        }
    }

    /// The cells block by block. Fails if a tree would not fit in memory in that form.
    pub fn into_pattern(self) -> Result<Pattern> {
        match self {
            Self::Pattern(pattern) => Ok(pattern),
            Self::Tree(tree) => tree.to_pattern(),
        }
    }
}
