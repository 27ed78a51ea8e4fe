//! How the edges of a board are joined.

use crate::{Error, Result};

/// How the edges of a board are joined. These are Golly's bounded grids, cell for cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Everything outside the board is dead, always.
    #[default]
    Plane,
    /// Left joins right, and top joins bottom.
    Torus,
    /// A torus with one pair of edges slid along each other.
    ShiftedTorus {
        /// The pair that is slid.
        edges: Edges,
        /// What leaves by the bottom comes back this much further right, or what leaves by the
        /// right comes back this much further down.
        shift: i64,
    },
    /// A torus with one pair of edges joined in reverse.
    Klein {
        /// The pair that is reversed.
        twisted: Edges,
        /// Whether crossing that pair also moves one cell towards 0, as in the Golly program; the
        /// picture in its help shows the other direction. The pair's length must then be even.
        shifted: bool,
    },
    /// Both pairs of edges are joined in reverse.
    CrossSurface,
    /// Top joins left, and right joins bottom. The board must be square.
    Sphere,
}

/// A pair of opposite edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edges {
    /// The top and the bottom.
    TopBottom,
    /// The left and the right.
    LeftRight,
}

impl Topology {
    /// The name on the command line and in summaries. It does not tell shifts or twists apart.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plane => "plane",
            Self::Torus | Self::ShiftedTorus { .. } => "torus",
            Self::Klein { .. } => "klein",
            Self::CrossSurface => "cross",
            Self::Sphere => "sphere",
        }
    }

    /// Checks that a board of this size can be joined in this way.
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

    /// The cell of the board that is seen at (x, y), one step outside it.
    pub(crate) fn cell_seen_at(
        self,
        x: i64,
        y: i64,
        width: i64,
        height: i64,
    ) -> Option<(usize, usize)> {
        // Which edges lie between the place and the board: -1, 0 or 1 on each axis.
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
