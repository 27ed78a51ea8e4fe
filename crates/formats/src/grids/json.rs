//! A JSON array of rows of 0 and 1.

use super::{Grid, Growing, RowWriter};
use crate::Position;
use crate::error::Result;
use crate::reader::Reader;
use crate::scanner::Scanner;
use serde::de::{self, DeserializeSeed, Deserializer, SeqAccess, Unexpected, Visitor};
use std::fmt;
use std::io::{self, BufReader, Read, Write};

pub(crate) fn read<'a>(reader: &mut Reader<'a>) -> Result<Grid<'a>> {
    let (mut grid, scanner) = (reader.growing()?, &mut reader.scanner);
    let mut json =
        serde_json::Deserializer::from_reader(BufReader::new(UntilString { scanner, left: None }));
    let width = json
        .deserialize_seq(Rows(&mut grid))
        .and_then(|width| json.end().map(|()| width))
        .map_err(|error| {
            let text = error.to_string();
            let position = Position::Text {
                line: error.line().max(1) as u64,
                // When a value is refused, the parser has already read the character after it.
                column: error.column().saturating_sub(text.starts_with("invalid ").into()).max(1)
                    as u64,
            };
            position
                .error(text.rsplit_once(" at line ").map_or(text.as_str(), |(message, _)| message))
        })?;
    grid.finish(width)
}

/// Ends the input soon after a quotation mark. A matrix has no strings, and the parser would
/// hold one of any length in memory just to quote it in its message.
struct UntilString<'a, 'b> {
    scanner: &'a mut Scanner<'b>,
    left: Option<usize>,
}

impl Read for UntilString<'_, '_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let most = self.left.take().unwrap_or(usize::MAX).min(output.len());
        let count = self.scanner.read(&mut output[..most])?;
        self.left = (most == 0 || output[..count].contains(&b'"')).then_some(0);
        Ok(count)
    }
}

/// Gives the width.
struct Rows<'a, 'b>(&'a mut Growing<'b>);

impl<'de> Visitor<'de> for Rows<'_, '_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of rows, such as [[0,1],[1,0]]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<usize, A::Error> {
        let width = rows.next_element_seed(Row { grid: self.0, width: None })?;
        let width = width.ok_or_else(|| de::Error::custom("expected at least one row"))?;
        while rows.next_element_seed(Row { grid: self.0, width: Some(width) })?.is_some() {}
        Ok(width)
    }
}

struct Row<'a, 'b> {
    grid: &'a mut Growing<'b>,
    width: Option<usize>,
}

impl<'de> DeserializeSeed<'de> for Row<'_, '_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<usize, D::Error> {
        json.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Row<'_, '_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a row, such as [0,1]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<usize, A::Error> {
        while let Some(alive) = cells.next_element_seed(Cell)? {
            self.grid.push(alive).map_err(de::Error::custom)?;
        }
        match (self.grid.end_row().map_err(de::Error::custom)?, self.width) {
            (0, None) => Err(de::Error::custom("expected at least one cell in a row")),
            (found, Some(width)) if found != width => Err(de::Error::custom(format!(
                "expected {width} cells, as in the first row, found {found}"
            ))),
            (found, _) => Ok(found),
        }
    }
}

struct Cell;

impl<'de> DeserializeSeed<'de> for Cell {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<bool, D::Error> {
        json.deserialize_any(self)
    }
}

impl Visitor<'_> for Cell {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("0 or 1")
    }

    fn visit_bool<E>(self, alive: bool) -> Result<bool, E> {
        Ok(alive)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<bool, E> {
        if value <= 1 {
            Ok(value == 1)
        } else {
            Err(E::invalid_value(Unexpected::Unsigned(value), &self))
        }
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<bool, E> {
        if value == 0.0 || value == 1.0 {
            Ok(value == 1.0)
        } else {
            Err(E::invalid_value(Unexpected::Float(value), &self))
        }
    }
}

pub(crate) fn write(out: &mut dyn Write, board: super::Rows<'_>) -> io::Result<()> {
    let rows = RowWriter::new(b'0', b'1', Some(b','));
    for y in 0..board.height() {
        out.write_all(if y == 0 { b"[\n[" } else { b"],\n[" })?;
        rows.write(out, &board.row_words(y), board.width())?;
    }
    out.write_all(b"]\n]\n")
}
