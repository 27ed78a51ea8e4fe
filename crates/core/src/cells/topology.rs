//! [`Topology`], which says how the edges of a board are joined.

use crate::{Error, Result};

/// The way in which the edges of a board are joined. These match Golly's bounded grids exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// A board with no joined edges. Every cell outside it is always dead.
    #[default]
    Plane,
    /// A torus: the left edge joins the right, and the top joins the bottom.
    Torus,
    /// A torus with one pair of edges slid along each other.
    ShiftedTorus {
        /// The pair of opposite edges that is joined with an offset.
        edges: Edges,
        /// The distance of the slide, in cells. What leaves by the bottom comes back this much
        /// further right, or what leaves by the right comes back this much further down.
        shift: i64,
    },
    /// A Klein bottle: a torus with one pair of edges joined in reverse.
    Klein {
        /// The pair of edges that is joined in reverse.
        twisted: Edges,
        /// Whether crossing the twisted pair also moves a cell one step towards coordinate 0. The
        /// twisted edges must then have an even length.
        ///
        /// The direction is that of the Golly program. The picture in Golly's help shows the other
        /// direction.
        shifted: bool,
    },
    /// A cross-surface: both pairs of opposite edges are joined in reverse.
    CrossSurface,
    /// A sphere: the top edge joins the left, and the right joins the bottom. The board must be
    /// square.
    Sphere,
}

/// A pair of opposite edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edges {
    /// The top and bottom edges.
    TopBottom,
    /// The left and right edges.
    LeftRight,
}

impl Topology {
    /// The topologies that a user can choose by [`Topology::name`]. The others can only be given as
    /// a suffix of the rule, in Golly's notation.
    #[doc(hidden)]
    pub const NAMED: [Self; 5] = [
        Self::Plane,
        Self::Torus,
        Self::Klein { twisted: Edges::TopBottom, shifted: false },
        Self::CrossSurface,
        Self::Sphere,
    ];

    /// Returns the topology's name on the command line and in summaries. The name does not include
    /// the shift, or which edges are twisted.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plane => "plane",
            Self::Torus | Self::ShiftedTorus { .. } => "torus",
            Self::Klein { .. } => "klein",
            Self::CrossSurface => "cross",
            Self::Sphere => "sphere",
        }
    }

    /// Checks that a board of `width` x `height` cells can have this topology.
    pub fn check_size(self, width: usize, height: usize) -> Result<()> {
        let length = |edges| if edges == Edges::TopBottom { width } else { height };
        let requirement = match self {
            Self::Sphere if width != height => "a sphere must be square",
            Self::Klein { twisted, shifted: true } if length(twisted) % 2 == 1 => {
                "a Klein bottle with a shift needs twisted edges of even length"
            }
            _ => return Ok(()),
        };
        Err(Error::Invalid(format!("{requirement}, but the board is {width}x{height}")))
    }

    /// Returns the cell of a `width` x `height` board that appears at (`x`, `y`), a position one
    /// step outside the board. Returns `None` if the edges are not joined, so that it is dead.
    pub(crate) fn cell_seen_at(
        self,
        x: i64,
        y: i64,
        width: i64,
        height: i64,
    ) -> Option<(usize, usize)> {
        // On each axis, the position is before the board (-1), within it (0) or after it (1).
        let beyond_x = i64::from(x >= width) - i64::from(x < 0);
        let beyond_y = i64::from(y >= height) - i64::from(y < 0);
        let (nearest_x, nearest_y) = (x - beyond_x, y - beyond_y);
        let (x, y) = match self {
            Self::Plane => return None,
            Self::ShiftedTorus { edges: Edges::TopBottom, shift } => {
                (x + beyond_y * (shift % width), y)
            }
            Self::ShiftedTorus { edges: Edges::LeftRight, shift } => {
                (x, y + beyond_x * (shift % height))
            }
            Self::Klein { twisted: Edges::TopBottom, shifted } if beyond_y != 0 => {
                (-1 - x - i64::from(shifted), y)
            }
            Self::Klein { twisted: Edges::LeftRight, shifted } if beyond_x != 0 => {
                (x, -1 - y - i64::from(shifted))
            }
            Self::Torus | Self::Klein { .. } => (x, y),
            Self::CrossSurface | Self::Sphere if beyond_x != 0 && beyond_y != 0 => {
                (nearest_x, nearest_y)
            }
            Self::CrossSurface if beyond_y != 0 => (-1 - x, y),
            Self::CrossSurface => (x, -1 - y),
            Self::Sphere => (nearest_y, nearest_x),
        };
        Some((x.rem_euclid(width) as usize, y.rem_euclid(height) as usize))
    }
}
