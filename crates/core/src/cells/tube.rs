//! Worlds that are bounded in one direction and infinite in the other.

use crate::{Area, Edges, Error, Result};
use std::fmt;
use std::num::NonZeroU32;
use std::ops::RangeInclusive;

/// A world that is infinite in one direction, and lies between a pair of edges in the other.
///
/// As in Golly, the origin is midway between the edges.
///
/// A tube prints as the suffix of a Golly rule without the colon, such as `T0,68`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Tube {
    /// The pair of edges that bounds the world.
    pub edges: Edges,
    /// The number of cells from one edge to the other.
    pub girth: NonZeroU32,
    /// Whether the two edges are joined. If not, every cell beyond them is dead.
    pub is_joined: bool,
}

impl Tube {
    /// Creates a world with `girth` cells between `edges`, which are joined if `is_joined`.
    pub fn new(edges: Edges, girth: NonZeroU32, is_joined: bool) -> Self {
        Self { edges, girth, is_joined }
    }

    /// Returns `"tube"` if the edges are joined, and `"strip"` if they are not.
    pub fn name(self) -> &'static str {
        if self.is_joined { "tube" } else { "strip" }
    }

    /// Returns the ranges of x and of y that lie between the edges. The range on the infinite axis
    /// is `None`.
    pub fn extents(self) -> [Option<RangeInclusive<i64>>; 2] {
        let girth = i64::from(self.girth.get());
        [Edges::LeftRight, Edges::TopBottom]
            .map(|edges| (edges == self.edges).then(|| -(girth / 2)..=girth - girth / 2 - 1))
    }

    /// Checks that `area`, the bounding box of some cells, lies between the world's two edges.
    /// `None` stands for no cells, and always passes.
    pub fn check_holds(self, area: Option<Area>) -> Result<()> {
        let Some(Area { left, top, width, height }) = area else { return Ok(()) };
        for (extent, (name, first, length)) in
            self.extents().into_iter().zip([('x', left, width), ('y', top, height)])
        {
            let last = first.saturating_add_unsigned(length.saturating_sub(1));
            if let Some(extent) = extent.filter(|it| !it.contains(&first) || !it.contains(&last)) {
                let (from, to) = extent.into_inner();
                return Err(Error::Invalid(format!(
                    "the cells reach from {name} = {first} to {last}, but :{self} only from {from} to {to}"
                )));
            }
        }
        Ok(())
    }
}

impl fmt::Display for Tube {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (letter, girth) = (if self.is_joined { 'T' } else { 'P' }, self.girth);
        match self.edges {
            Edges::LeftRight => write!(f, "{letter}{girth},0"),
            Edges::TopBottom => write!(f, "{letter}0,{girth}"),
        }
    }
}
