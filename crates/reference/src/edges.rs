//! What lies beyond the edges of a grid.

/// How the edges of a grid are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edges {
    /// Everything outside is dead.
    Dead,
    /// Left joins right, and top joins bottom.
    Torus,
}

impl Edges {
    /// The cell of the grid that is seen at (x, y), one step outside it.
    pub(crate) fn cell_seen_at(self, x: i64, y: i64, width: i64, height: i64) -> Option<(i64, i64)> {
        match self {
            Self::Dead => None,
            Self::Torus => Some((x.rem_euclid(width), y.rem_euclid(height))),
        }
    }
}
