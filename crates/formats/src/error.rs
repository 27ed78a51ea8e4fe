//! What is wrong with a file, and where.

use crate::{Remedy, Suggestion};
use std::fmt;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// A place in a file, after it has been unzipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Position {
    /// In text. Both count from 1, and the column counts characters.
    Text {
        /// The line.
        line: u64,
        /// The column.
        column: u64,
    },
    /// In binary data, counting from 0.
    Byte(u64),
}

impl Position {
    /// The place of `text[index]`, if `text` starts here and is on one line.
    pub(crate) fn after(self, text: &[u8], index: usize) -> Self {
        match self {
            Self::Text { line, column } => {
                Self::Text { line, column: column + characters(&text[..index]) }
            }
            Self::Byte(offset) => Self::Byte(offset + index as u64),
        }
    }

    /// The start of a later line.
    pub(crate) fn below(self, lines: u64) -> Self {
        Self::Text { line: self.line() + lines, column: 1 }
    }

    /// 0 in binary data.
    pub(crate) fn line(self) -> u64 {
        if let Self::Text { line, .. } = self { line } else { 0 }
    }

    pub(crate) fn error(self, message: impl ToString) -> Error {
        Error::new(message).at(self)
    }

    /// "expected `what`, found" the first character of `rest`.
    pub(crate) fn expected(self, what: &str, rest: &[u8]) -> Error {
        let found = match rest[..rest.len().min(4)]
            .utf8_chunks()
            .next()
            .map(|chunk| chunk.valid().chars().next())
        {
            None | Some(Some('\n')) => "the end of the line".to_owned(),
            Some(Some(character)) => format!("{character:?}"),
            Some(None) => format!("the byte {:#04x}", rest[0]),
        };
        self.error(format!("expected {what}, found {found}"))
    }
}

/// The characters in some UTF-8.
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

/// Why a file could not be read. Its text quotes no control characters from the file.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.explain(|suggestions| suggestions.iter().map(Suggestion::to_string).collect::<Vec<_>>().join(" and ")))]
pub struct Error {
    position: Option<Position>,
    message: String,
    remedies: Vec<Remedy>,
    is_out_of_memory: bool,
}

impl Error {
    pub(crate) fn new(message: impl ToString) -> Self {
        Self {
            position: None,
            message: message.to_string(),
            remedies: Vec::new(),
            is_out_of_memory: false,
        }
    }

    /// Adds a remedy. It must lead to the right board, and not merely to one that can be read.
    pub(crate) fn suggest(
        mut self,
        purpose: &str,
        suggestions: impl Into<Vec<Suggestion>>,
    ) -> Self {
        self.remedies.push(Remedy { purpose: purpose.to_owned(), suggestions: suggestions.into() });
        self
    }

    pub(crate) fn without_remedies(self) -> Self {
        Self { remedies: Vec::new(), ..self }
    }

    /// The options that may get the file read.
    pub fn remedies(&self) -> &[Remedy] {
        &self.remedies
    }

    /// Whether the file is too large for the memory, rather than wrong.
    pub fn is_out_of_memory(&self) -> bool {
        self.is_out_of_memory
    }

    /// Its text, with the options of each remedy as `spell` gives them.
    pub fn explain(&self, spell: impl Fn(&[Suggestion]) -> String) -> String {
        let position = self.position.map(|position| format!("{position}: ")).unwrap_or_default();
        let remedy = |it: &Remedy| format!("; {}, use {}", it.purpose, spell(&it.suggestions));
        position + &self.message + &self.remedies.iter().map(remedy).collect::<String>()
    }

    /// Where the trouble is, unless it is with the file as a whole.
    pub fn position(&self) -> Option<Position> {
        self.position
    }

    /// Adds `position` if there is none yet.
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

/// What went wrong in the source or in the gzip layer above it.
pub(crate) fn describe_io(error: &std::io::Error) -> String {
    match error.kind() {
        std::io::ErrorKind::UnexpectedEof => "the gzip data is cut off".to_owned(),
        std::io::ErrorKind::InvalidInput | std::io::ErrorKind::InvalidData => {
            format!("the gzip data is damaged: {error}")
        }
        _ => format!("could not read: {error}"),
    }
}
