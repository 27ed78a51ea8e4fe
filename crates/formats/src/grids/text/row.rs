//! One row of a text grid, once it has been narrowed to a byte for each character.

use super::symbols::{IS_NEW, Symbols};
use crate::Position;
use crate::error::Result;
use crate::grids::Growing;

/// In the order in which they are looked for, since `0,0;1,0` has decimal commas and `0, 1` padding.
const SEPARATORS: &[u8] = b";|\t, ";

pub(super) fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';' | b'|')
}

/// What separates the cells of a row, if anything does.
pub(super) fn separator_in(text: &[u8]) -> Option<u8> {
    let found = SEPARATORS.iter().copied().find(|separator| text.contains(separator));
    // A single column from a spreadsheet or from NumPy has fields, but nothing between them.
    let is_word = || {
        (text.iter().any(|byte| b"\"eE".contains(byte)) || matches!(text, b"0.0" | b"1.0"))
            && text.len() > 1
    };
    found.or((is_word() && field_symbol(text).is_some()).then_some(b','))
}

/// The fields between separators, without padding, and each with its index.
#[inline]
pub(super) fn fields(text: &[u8], separator: u8) -> impl Iterator<Item = (usize, &[u8])> {
    let padded = text.split(move |&byte| byte == separator || (separator == b' ' && byte == b'\t'));
    let mut next = 0;
    let indexed = padded.map(move |padded| {
        let start = next + padded.len() - padded.trim_ascii_start().len();
        next += padded.len() + 1;
        (start, padded.trim_ascii())
    });
    indexed.filter(move |(_, field)| separator != b' ' || !field.is_empty())
}

/// The text of a row, and its place in the file.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub text: &'a [u8],
    pub position: Position,
}

impl<'a> Row<'a> {
    /// What is to the left of its first cell, and the row without the spaces and empty fields around it.
    pub fn trimmed(self) -> (&'a [u8], Self) {
        let end =
            self.text.iter().rposition(|&byte| !is_separator(byte)).map_or(0, |last| last + 1);
        let start = self.text[..end].iter().take_while(|&&byte| is_separator(byte)).count();
        (&self.text[..start], Self { text: &self.text[..end], ..self }.from(start))
    }

    /// The part from `index` on.
    pub fn from(self, index: usize) -> Self {
        Self { text: &self.text[index..], position: self.position_of(index) }
    }

    pub fn position_of(&self, index: usize) -> Position {
        self.position.after(self.text, index)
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
            let bits = match pack_two_kinds(cells, symbols.first)
                .or_else(|| pack_known(cells, symbols))
            {
                Some(bits) => bits,
                None => {
                    cells.iter().enumerate().try_fold(0, |bits, (index, &byte)| -> Result<u64> {
                        Ok(bits
                            | u64::from(symbols.is_live(byte, || self.position_of(start + index))?)
                                << index)
                    })?
                }
            };
            grid.push_word(bits, cells.len()).map_err(|error| error.at(self.position))?;
        }
        Ok((self.text.len() > most).then(|| self.position_of(most)))
    }

    /// Like `push_packed`, for cells of `width` characters: one that is repeated, or has spaces beside it.
    pub fn push_wide(
        &self,
        width: usize,
        symbols: &mut Symbols,
        grid: &mut Growing<'_>,
        most: usize,
    ) -> Result<Option<Position>> {
        for (index, cell) in self.text.chunks(width).enumerate() {
            let position = || self.position_of(index * width);
            let byte = cell.iter().copied().find(|&byte| byte != b' ').unwrap_or(b' ');
            if index == most {
                return Ok(Some(position()));
            }
            if cell.iter().any(|other| ![byte, b' '].contains(other)) {
                return Err(position().error(format!(
                    "expected these {width} characters to be one cell, but they differ"
                )));
            }
            grid.push(symbols.is_live(byte, position)?).map_err(|error| error.at(self.position))?;
        }
        Ok(None)
    }

    /// Like `push_packed`, for cells that have `separator` between them. An empty field counts as a space.
    pub fn push_separated(
        &self,
        separator: u8,
        symbols: &mut Symbols,
        grid: &mut Growing<'_>,
        most: usize,
    ) -> Result<Option<Position>> {
        for (start, field) in fields(self.text, separator) {
            let position = || self.position_of(start);
            let symbol = match field {
                _ if grid.column == most => return Ok(Some(position())),
                [symbol] if symbols.meaning[usize::from(*symbol)] != IS_NEW => *symbol,
                _ => match field_symbol(field) {
                    Some(b' ') if symbols.first[0] != Some(b' ') => {
                        return Err(position().error(
                            "expected a cell, found an empty field; write a dead cell as 0",
                        ));
                    }
                    Some(symbol) => symbol,
                    None => {
                        let found: String =
                            field.iter().take(20).map(|&byte| symbols.character(byte)).collect();
                        return Err(position().error(format!(
                            "expected one cell between each {:?} and the next, found {found:?}",
                            char::from(separator)
                        )));
                    }
                },
            };
            grid.push(symbols.is_live(symbol, position)?)
                .map_err(|error| error.at(self.position))?;
        }
        Ok(None)
    }
}

/// The bits of up to 64 cells, eight at a time, if each is one of the bytes `dead` and `live`.
#[inline]
fn pack_two_kinds(cells: &[u8], [dead, live]: [Option<u8>; 2]) -> Option<u64> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    /// Multiplying by this brings the lowest bit of each byte to the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (dead, difference) = (dead?, dead? ^ live?);
    let mut padded = [dead; 64];
    let cells = <&[u8; 64]>::try_from(cells).unwrap_or_else(|_| {
        padded[..cells.len()].copy_from_slice(cells);
        &padded
    });
    let (mut bits, mut strays) = (0, 0);
    for (index, eight) in cells.as_chunks::<8>().0.iter().enumerate() {
        // A dead byte becomes 0, and a live one becomes `difference`.
        let changes = u64::from_le_bytes(*eight) ^ (ONES * u64::from(dead));
        let alive = changes >> difference.trailing_zeros() & ONES;
        strays |= changes ^ (alive * u64::from(difference));
        bits |= alive.wrapping_mul(GATHER) >> 56 << (8 * index);
    }
    (strays == 0).then_some(bits)
}

/// The bits of up to 64 cells, if each is a byte that has been seen before.
#[inline]
fn pack_known(cells: &[u8], symbols: &Symbols) -> Option<u64> {
    let (mut bits, mut meanings) = (0, 0);
    for (index, &byte) in cells.iter().enumerate() {
        let meaning = symbols.meaning[usize::from(byte)];
        bits |= u64::from(meaning & 1) << index;
        meanings |= meaning;
    }
    (meanings & IS_NEW == 0).then_some(bits)
}

/// The one character that a field stands for: `X`, `"X"`, `TRUE`, `1.000e+00` or `0,0`. If it is
/// empty, that is a space.
pub(crate) fn field_symbol(field: &[u8]) -> Option<u8> {
    match field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field) {
        [] => Some(b' '),
        [symbol] => Some(*symbol),
        word if word.eq_ignore_ascii_case(b"true") => Some(b'1'),
        word if word.eq_ignore_ascii_case(b"false") => Some(b'0'),
        // Without its point, `01` is more likely two cells than a number.
        number @ ([b'0' | b'1', b'.' | b',' | b'e' | b'E', _, ..] | [b'-', b'0', ..]) => {
            let number: f64 = str::from_utf8(number).ok()?.replace(',', ".").parse().ok()?;
            (number == 0.0 || number == 1.0).then_some(b'0' + u8::from(number == 1.0))
        }
        _ => None,
    }
}
