//! One row of a text grid.

use super::Growing;
use super::symbols::{IS_NEW, Symbols};
use crate::Position;
use crate::error::Result;

/// A space, or a separator that a spreadsheet writes.
pub(super) fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';')
}

/// A line's cells, without the spaces and empty fields around them.
pub(super) struct Row<'a> {
    pub text: &'a [u8],
    pub position: Position,
    /// What was cut from the left.
    pub margin: &'a [u8],
}

impl<'a> Row<'a> {
    /// None for a line with no cells.
    pub fn new(mut line: &'a [u8], position: Position) -> Option<Self> {
        // Web pages add no-break spaces, and DOS ends a file with Control-Z.
        while let [rest @ .., b' ' | b'\t' | b',' | b';' | 0x1A] | [rest @ .., 0xC2, 0xA0] = line {
            line = rest;
        }
        let start = line.iter().position(|&byte| !is_separator(byte))?;
        Some(Self {
            text: &line[start..],
            position: position.after(line, start),
            margin: &line[..start],
        })
    }

    pub fn position_of(&self, index: usize) -> Position {
        self.position.after(self.text, index)
    }

    /// What separates its cells, if anything does.
    pub fn separator(&self) -> Option<u8> {
        let found = b";\t, ".iter().copied().find(|separator| self.text.contains(separator));
        // A single column from a spreadsheet or from NumPy has fields, but nothing between them.
        let is_word = self.text.starts_with(b"\"")
            || self.text.contains(&b'e')
            || self.text.contains(&b'E')
            || matches!(self.text, b"0.0" | b"1.0");
        found.or((is_word && field_symbol(self.text).is_some()).then_some(b','))
    }

    /// Adds cells that have nothing between them. Stops after `most`, and returns where.
    pub fn push_packed(
        &self,
        symbols: &mut Symbols,
        grid: &mut Growing<'_>,
        most: usize,
    ) -> Result<Option<Position>> {
        let text = &self.text[..self.text.len().min(most)];
        for (start, cells) in (0..).step_by(64).zip(text.chunks(64)) {
            let (mut bits, mut meanings) = (0, 0);
            for (index, &byte) in cells.iter().enumerate() {
                let meaning = symbols.meaning[usize::from(byte)];
                bits |= u64::from(meaning & 1) << index;
                meanings |= meaning;
            }
            if meanings & IS_NEW != 0 {
                for index in 0..cells.len() {
                    bits |= u64::from(symbols.is_live(&self.text[start + index..], || {
                        self.position_of(start + index)
                    })?) << index;
                }
            }
            grid.push_word(bits, cells.len()).map_err(|error| error.at(self.position))?;
        }
        Ok((self.text.len() > most).then(|| self.position_of(most)))
    }

    /// Adds cells that have `separator` between them. Stops after `most`, and returns where.
    pub fn push_separated(
        &self,
        separator: u8,
        symbols: &mut Symbols,
        grid: &mut Growing<'_>,
        most: usize,
    ) -> Result<Option<Position>> {
        let mut next = 0;
        for padded in
            self.text.split(|&byte| byte == separator || (separator == b' ' && byte == b'\t'))
        {
            let (start, field) =
                (next + padded.len() - padded.trim_ascii_start().len(), padded.trim_ascii());
            next += padded.len() + 1;
            let position = || self.position_of(start);
            let alive = match field {
                [] if separator == b' ' => continue,
                [] => {
                    return Err(position()
                        .error("expected a cell, found an empty field; write a dead cell as 0"));
                }
                _ if grid.column == most => return Ok(Some(position())),
                [_] => symbols.is_live(field, position)?,
                _ => match field_symbol(field) {
                    Some(symbol) => symbols.is_live(&[symbol], position)?,
                    None => {
                        symbols.is_live(field, position)?;
                        let found = String::from_utf8_lossy(&field[..field.len().min(20)]);
                        return Err(position().error(format!(
                            "expected one cell between each {:?} and the next, found {found:?}",
                            char::from(separator)
                        )));
                    }
                },
            };
            grid.push(alive).map_err(|error| error.at(self.position))?;
        }
        Ok(None)
    }
}

/// The one character that a longer field stands for: `"X"`, `TRUE`, `1.000e+00` or `0,0`.
fn field_symbol(field: &[u8]) -> Option<u8> {
    let field =
        field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field);
    let text = str::from_utf8(field).ok()?.to_ascii_lowercase();
    match (field, text.as_str()) {
        ([symbol], _) => Some(*symbol),
        (_, "true") => Some(b'1'),
        (_, "false") => Some(b'0'),
        // Without its point, `01` is more likely two cells than a number.
        ([b'0' | b'1', b'.' | b',' | b'e' | b'E', _, ..] | [b'-', b'0', ..], _) => {
            let number: f64 = text.replace(',', ".").parse().ok()?;
            (number == 0.0 || number == 1.0).then_some(b'0' + u8::from(number == 1.0))
        }
        _ => None,
    }
}
