//! How the edges of a board are joined.

/// How the edges of a board are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Everything outside the board is dead, always.
    #[default]
    Plane,
    /// Left joins right, and top joins bottom.
    Torus,
}

impl Topology {
    /// The name on the command line and in summaries.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plane => "plane",
            Self::Torus => "torus",
        }
    }
}
