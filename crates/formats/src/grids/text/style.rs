//! Writes text grids, with the same characters as the grid that was read.

use super::spacing::Spacing;
use super::split::is_separator;
use super::symbols::usual_dead;
use crate::grids::{RowWriter, Rows};
use crate::{Format, Metadata};
use std::io::{self, Write};

/// The characters with which a text grid is written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    dead: char,
    live: char,
    separator: Option<u8>,
}

impl Style {
    /// Creates the set of characters for writing a text grid, or returns `None` if a grid with
    /// these characters could not be read back.
    pub(super) fn new(dead: char, live: char, separator: Option<u8>) -> Option<Self> {
        let is_legible = !dead.is_control() && !live.is_control() && dead != live;
        is_legible.then_some(Self { dead, live, separator })
    }

    /// Returns the dead character, the live one and any separator, as a snapshot stores them.
    pub fn characters(self) -> String {
        [self.dead, self.live].into_iter().chain(self.separator.map(char::from)).collect()
    }

    /// Parses what [`Style::characters`] returns.
    pub fn from_characters(characters: &str) -> Option<Self> {
        let mut characters = characters.chars();
        let (dead, live) = (characters.next()?, characters.next()?);
        let separator = characters.next().and_then(|it| u8::try_from(it).ok());
        Self::new(dead, live, separator.filter(|&byte| is_separator(byte)))
    }
}

/// Writes a board as `text`, `counted`, `csv` or `tsv`. The formats `text` and `counted` keep the
/// characters of the input.
pub(crate) fn write(
    out: &mut dyn Write,
    format: Format,
    board: Rows<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    let Style { mut dead, live, separator } = match (format, metadata.style) {
        (Format::Csv, _) => Style { dead: '0', live: '1', separator: Some(b',') },
        (Format::Tsv, _) => Style { dead: '0', live: '1', separator: Some(b'\t') },
        (Format::Text, Some((_, style))) | (Format::Counted, Some((Format::Counted, style))) => {
            style
        }
        _ => Style { dead: '.', live: '*', separator: None },
    };
    if dead == ' ' && !can_be_drawn_with_spaces(board) {
        dead = usual_dead(live);
    }
    if format == Format::Counted {
        writeln!(out, "{} {}", board.height(), board.width())?;
    }
    if dead.is_ascii() && live.is_ascii() {
        return RowWriter::new(dead as u8, live as u8, separator).write_all(out, board, b"\n");
    }
    let characters = [dead.to_string(), live.to_string()];
    RowWriter::new(0, 1, separator).write_all(&mut Widening { out, characters }, board, b"\n")
}

/// Returns whether `board`, drawn with spaces, could be read back with no doubt about the width of
/// a cell.
fn can_be_drawn_with_spaces(board: Rows<'_>) -> bool {
    let mut spacing = Spacing::default();
    (0..board.height()).any(|y| {
        let words = board.row_words(y);
        spacing.add_row((0..board.width()).filter(|x| words[x / 64] >> (x % 64) & 1 == 1));
        spacing.is_settled()
    })
}

/// A writer that puts characters of several bytes in place of the bytes 0 and 1.
struct Widening<'a> {
    out: &'a mut dyn Write,
    characters: [String; 2],
}

impl Write for Widening<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for byte in bytes {
            let character = self.characters.get(usize::from(*byte));
            self.out.write_all(character.map_or(std::slice::from_ref(byte), String::as_bytes))?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
