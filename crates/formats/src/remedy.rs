//! Suggested options that would get a refused file read. They are data rather than text, because
//! each program spells its options in its own way.

use crate::Format;
use std::fmt;

/// A suggestion to set one of the [`ReadOptions`](crate::ReadOptions), with a value if a particular
/// one is meant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Suggestion {
    /// Read the file as this format.
    Format(Format),
    /// Treat these characters as live cells. `None` leaves the choice of characters to the user.
    Live(Option<String>),
    /// Replace the file's rule with one of the user's choice.
    Rule,
    /// Use a board of this width and height. `None` leaves the size to the user.
    Size(Option<(usize, usize)>),
    /// Put the pattern at a position of the user's choice.
    At,
    /// Drop the cells that fall outside the world.
    Clip,
    /// Skip this many lines at the start of the file.
    SkipLines(u64),
    /// Read this many characters as one cell.
    CellWidth(usize),
}

/// Writes the suggestion with the field names of [`ReadOptions`](crate::ReadOptions).
impl fmt::Display for Suggestion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Format(format) => write!(f, "format = {format}"),
            Self::Live(Some(characters)) => write!(f, "live = {characters:?}"),
            Self::Size(Some((width, height))) => write!(f, "size = {width}x{height}"),
            Self::Live(None) => f.write_str("the option live"),
            Self::Rule => f.write_str("the option rule"),
            Self::Size(None) => f.write_str("the option size"),
            Self::At => f.write_str("the option at"),
            Self::Clip => f.write_str("the option clip"),
            Self::SkipLines(lines) => write!(f, "skip_lines = {lines}"),
            Self::CellWidth(characters) => write!(f, "cell_width = {characters}"),
        }
    }
}

/// A set of options that may get a file read after an [`Error`](crate::Error), and when to use it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remedy {
    /// A phrase that says when these options apply, such as "for a pattern with ragged rows".
    pub purpose: String,
    /// The options to give, all together.
    pub suggestions: Vec<Suggestion>,
}
