//! Two-dimensional NumPy arrays of 0 and 1.

use super::{Grid, RowWriter, Rows};
use crate::Position;
use crate::error::Result;
use crate::input::scanner::Scanner;
use crate::reader::Reader;
use std::io::{self, Write};

const MAGIC: &[u8] = b"\x93NUMPY";

/// How an element is stored, as the little-endian integers that its bytes spell.
#[derive(Clone, Copy)]
struct Element {
    bytes: usize,
    one: u64,
    /// A float's sign bit, which a zero may have.
    negative_zero: u64,
    /// NumPy takes any byte but 0 for true, and Pillow stores 255.
    is_bool: bool,
}

impl Element {
    fn parse(description: &str) -> Option<Self> {
        let kind = description.trim_start_matches(['<', '>', '|', '=']);
        let (bytes, one, negative_zero) = match kind {
            "b1" | "?" | "i1" | "u1" => (1, 1, 0),
            "i2" | "u2" => (2, 1, 0),
            "i4" | "u4" => (4, 1, 0),
            "i8" | "u8" => (8, 1, 0),
            "f2" => (2, 0x3C00, 1 << 15),
            "f4" => (4, 1f32.to_bits().into(), 1 << 31),
            "f8" => (8, 1f64.to_bits(), 1 << 63),
            _ => return None,
        };
        let stored = |value: u64| {
            if description.starts_with('>') {
                value.swap_bytes() >> (64 - 8 * bytes)
            } else {
                value
            }
        };
        Some(Self {
            bytes,
            one: stored(one),
            negative_zero: stored(negative_zero),
            is_bool: matches!(kind, "b1" | "?"),
        })
    }

    /// The cells that are alive, and those that are neither 0 nor 1.
    fn decode<const BYTES: usize>(self, data: &[u8]) -> (u64, u64) {
        let (mut live, mut wrong) = (0, 0);
        for (index, element) in data.as_chunks::<BYTES>().0.iter().enumerate() {
            let value = element.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
            live |= u64::from(value == self.one) << index;
            wrong |= u64::from(value != self.one && value & !self.negative_zero != 0) << index;
        }
        if self.is_bool { (live | wrong, 0) } else { (live, wrong) }
    }

    /// Reads up to 64 elements. `index_of` names one of them for a message.
    fn read(
        self,
        scanner: &mut Scanner<'_>,
        count: usize,
        index_of: impl Fn(usize) -> (usize, usize),
    ) -> Result<u64> {
        let data = scanner.peek(count * self.bytes)?;
        let data = &data[..data.len().min(count * self.bytes)];
        let (live, wrong) = match self.bytes {
            1 => self.decode::<1>(data),
            2 => self.decode::<2>(data),
            4 => self.decode::<4>(data),
            _ => self.decode::<8>(data),
        };
        let good = (data.len() / self.bytes).min(wrong.trailing_zeros() as usize);
        scanner.consume(good * self.bytes);
        if good == count {
            return Ok(live);
        }
        let trouble = if wrong == 0 { "the file is cut off at" } else { "expected 0 or 1 in" };
        let (row, column) = index_of(good);
        Err(scanner.position().error(format!("{trouble} element [{row}, {column}]")))
    }
}

pub(crate) fn read<'a>(reader: &mut Reader<'a>) -> Result<Grid<'a>> {
    let (header, position) = read_header(&mut reader.scanner)?;
    let (element, by_column, width, height) =
        parse_header(&header).map_err(|message| position.error(message))?;
    let mut grid = reader.grid((width, height), None).map_err(|error| error.at(position))?;
    let scanner = &mut reader.scanner;
    if by_column {
        for x in 0..width {
            for top in (0..height).step_by(64) {
                let mut live =
                    element.read(scanner, (height - top).min(64), |index| (top + index, x))?;
                while live != 0 {
                    grid.add_cell(x, top + live.trailing_zeros() as usize)?;
                    live &= live - 1;
                }
            }
        }
    } else {
        for y in 0..height {
            grid.fill_row(y, |row| {
                for (word, left) in row.iter_mut().zip((0..width).step_by(64)) {
                    *word =
                        element.read(scanner, (width - left).min(64), |index| (y, left + index))?;
                }
                Ok(())
            })?;
        }
    }
    match scanner.peek_byte()? {
        Some(_) => scanner.expected("the end of the file after the array"),
        None => Ok(grid),
    }
}

fn read_header(scanner: &mut Scanner<'_>) -> Result<(String, Position)> {
    let (length, start) = match scanner.peek(12)?.strip_prefix(MAGIC) {
        Some(&[1, _, a, b, ..]) => (u16::from_le_bytes([a, b]).into(), 10),
        Some(&[2 | 3, _, a, b, c, d, ..]) => (u32::from_le_bytes([a, b, c, d]) as usize, 12),
        _ => {
            return Err(
                Position::Byte(0).error("expected the start of a NumPy file of version 1, 2 or 3")
            );
        }
    };
    scanner.consume(start);
    let position = scanner.position();
    let header = scanner
        .peek(length.min(Scanner::MOST_LOOKAHEAD))?
        .get(..length)
        .map(|text| String::from_utf8_lossy(text).into_owned());
    let header = header.ok_or_else(|| {
        position.error(format!("the header of {length} bytes is cut off, or absurdly long"))
    })?;
    scanner.consume(length);
    Ok((header, position))
}

/// The header is a Python dictionary with three keys. Gives the element, the order, the width and the height.
fn parse_header(header: &str) -> Result<(Element, bool, usize, usize), String> {
    let header = header.replace('"', "'").replace(char::is_whitespace, "");
    let value = |key: &str, opening: &str, closing: &[char]| {
        let rest = header.split_once(&format!("'{key}':{opening}")).map(|(_, rest)| rest);
        rest.and_then(|rest| rest.split(closing).next())
            .ok_or(format!("expected a simple '{key}' in the header"))
    };
    let description = value("descr", "'", &['\''])?;
    let element = Element::parse(description)
        .ok_or(format!("expected bool, integer or float elements, found {description:?}"))?;
    let by_column = match value("fortran_order", "", &[',', '}'])? {
        "True" => true,
        "False" => false,
        other => {
            return Err(format!("expected True or False for 'fortran_order', found {other:?}"));
        }
    };
    let shape = value("shape", "(", &[')'])?;
    let sides: Vec<_> =
        shape.split_terminator(',').map(|side| side.trim_end_matches('L').parse()).collect();
    match sides[..] {
        [Ok(height), Ok(width)] => Ok((element, by_column, width, height)),
        [_, _] => Err(format!("the shape ({}) is not a possible size", shape.escape_debug())),
        _ => Err(format!(
            "expected an array of two dimensions, found the shape ({})",
            shape.escape_debug()
        )),
    }
}

/// Writes `uint8`, which sums and plots as numbers do.
pub(crate) fn write(out: &mut dyn Write, board: Rows<'_>) -> io::Result<()> {
    let header = format!(
        "{{'descr': '|u1', 'fortran_order': False, 'shape': ({}, {}), }}",
        board.height(),
        board.width()
    );
    // The data starts at a multiple of 64 bytes.
    let length = (10 + header.len() + 1).next_multiple_of(64) - 10;
    out.write_all(&[MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
    writeln!(out, "{header:<0$}", length - 1)?;
    RowWriter::new(0, 1, None).write_all(out, board, b"")
}
