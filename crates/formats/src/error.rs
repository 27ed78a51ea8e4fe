//! The error for a file that cannot be read, and the position in the file that it refers to.

use crate::{Remedy, Suggestion};
use std::fmt;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A position in a file. For a gzipped file, it refers to the decompressed content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Position {
    /// A position in text. The line and the column both count from 1.
    Text {
        /// The line number.
        line: u64,
        /// The column number, counted in characters rather than bytes.
        column: u64,
    },
    /// An offset in binary data, in bytes from the start, which is byte 0.
    Byte(u64),
}

impl Position {
    /// Returns the position of `text[index]`, given that `text` starts at this position and holds
    /// no line break.
    pub(crate) fn after(self, text: &[u8], index: usize) -> Self {
        match self {
            Self::Text { line, column } => {
                Self::Text { line, column: column + characters(&text[..index]) }
            }
            Self::Byte(offset) => Self::Byte(offset + index as u64),
        }
    }

    /// Returns the start of the line that is `lines` lines below this position.
    pub(crate) fn below(self, lines: u64) -> Self {
        Self::Text { line: self.line() + lines, column: 1 }
    }

    /// Returns the line number of this position, or 0 for a position in binary data.
    pub(crate) fn line(self) -> u64 {
        if let Self::Text { line, .. } = self { line } else { 0 }
    }

    /// Returns an error with `message` at this position.
    pub(crate) fn error(self, message: impl ToString) -> Error {
        Error::new(message).at(self)
    }

    /// Returns the error "expected `what`, found X" at this position, where X describes the first
    /// character of `rest`.
    pub(crate) fn expected(self, what: &str, rest: &[u8]) -> Error {
        let first_chunk = rest[..rest.len().min(4)].utf8_chunks().next();
        let found = match first_chunk.map(|chunk| chunk.valid().chars().next()) {
            None | Some(Some('\n')) => "the end of the line".to_owned(),
            Some(Some(character)) => format!("{character:?}"),
            Some(None) => format!("the byte {:#04x}", rest[0]),
        };
        self.error(format!("expected {what}, found {found}"))
    }
}

/// Returns the number of characters in the UTF-8 `text`, by counting the bytes that start one.
pub(crate) fn characters(text: &[u8]) -> u64 {
    text.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u64
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text { line, column } => write!(f, "line {line}, column {column}"),
            Self::Byte(offset) => write!(f, "byte {offset}"),
        }
    }
}

/// The reason why a file could not be read. Its text quotes no control characters from the file.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.explain(|suggestions| suggestions.iter().map(Suggestion::to_string).collect::<Vec<_>>().join(" and ")))]
pub struct Error {
    position: Option<Position>,
    message: String,
    remedies: Vec<Remedy>,
    is_out_of_memory: bool,
}

impl Error {
    /// Creates an error with `message`, and with no position or suggested options.
    pub(crate) fn new(message: impl ToString) -> Self {
        Self {
            position: None,
            message: message.to_string(),
            remedies: Vec::new(),
            is_out_of_memory: false,
        }
    }

    /// Adds a way to get the file read (a remedy): the options in `suggestions`, which are to be
    /// given together, and a phrase that says when they apply. A remedy must lead to the right
    /// board, and not merely to one that can be read.
    pub(crate) fn suggest(
        mut self,
        purpose: &str,
        suggestions: impl Into<Vec<Suggestion>>,
    ) -> Self {
        self.remedies.push(Remedy { purpose: purpose.to_owned(), suggestions: suggestions.into() });
        self
    }

    /// Returns this error with `remedies`, the options that it suggests trying, in place of its
    /// own.
    pub(crate) fn with_remedies(self, remedies: Vec<Remedy>) -> Self {
        Self { remedies, ..self }
    }

    /// Returns the ways to get the file read by giving other options. There may be none.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }

    /// Returns whether the file was refused for lack of memory, rather than for a fault in it.
    pub fn is_out_of_memory(&self) -> bool {
        self.is_out_of_memory
    }

    /// Returns the full text of the error: its position, its message and its remedies (sets of
    /// options to try). `spell` turns the options of one remedy into text, so that each program can
    /// use its own option names.
    pub fn explain(&self, spell: impl Fn(&[Suggestion]) -> String) -> String {
        let position = self.position.map(|position| format!("{position}: ")).unwrap_or_default();
        let remedy = |it: &Remedy| format!("; {}, use {}", it.purpose, spell(&it.suggestions));
        position + &self.message + &self.remedies.iter().map(remedy).collect::<String>()
    }

    /// Returns where in the file the error is, or `None` if it concerns the file as a whole.
    pub fn position(&self) -> Option<Position> {
        self.position
    }

    /// Sets the error's position to `position`, unless it already has one.
    pub(crate) fn at(self, position: Position) -> Self {
        Self { position: self.position.or(Some(position)), ..self }
    }
}

impl From<swarlife_core::Error> for Error {
    fn from(error: swarlife_core::Error) -> Self {
        let is_out_of_memory = matches!(error, swarlife_core::Error::OutOfMemory { .. });
        Self { is_out_of_memory, ..Self::new(error) }
    }
}

/// Returns a message for an I/O error from the input or from the gzip decoder that wraps it.
pub(crate) fn describe_io(error: &std::io::Error) -> String {
    match error.kind() {
        std::io::ErrorKind::UnexpectedEof => "the gzip data is cut off".to_owned(),
        std::io::ErrorKind::InvalidInput | std::io::ErrorKind::InvalidData => {
            format!("the gzip data is damaged: {error}")
        }
        _ => format!("could not read: {error}"),
    }
}
