//! The options that would get a file read, as data. Each program spells them in its own way.

use crate::Format;
use std::fmt;

/// One of the [`ReadOptions`](crate::ReadOptions), with a value if a particular one is meant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Suggestion {
    /// This format.
    Format(Format),
    /// These live characters, or if none are given, the user's own choice.
    Live(Option<String>),
    /// A rule of the user's choice.
    Rule,
    /// This size, or one of the user's choice.
    Size(Option<(usize, usize)>),
    /// A place of the user's choice.
    At,
    /// Clipping.
    Clip,
    /// Dropping this many opening lines.
    SkipLines(u64),
    /// This many characters for each cell.
    CellWidth(usize),
}

/// In the words of the library's options.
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

/// One way past an [`Error`](crate::Error).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remedy {
    /// When it applies, or what it is for: such as "for a pattern with ragged rows".
    pub purpose: String,
    /// The options to give, all together.
    pub suggestions: Vec<Suggestion>,
}
