//! NumPy's `.npy` files, for arrays whose elements are all 0 or 1, or all states of a rule.

use super::{RowWriter, Rows, SizedGrid};
use crate::error::Result;
use crate::input::scanner::Scanner;
use crate::planes::state_of_number;
use crate::reader::Reader;
use crate::{Error, Position};
use std::io::{self, Write};

const MAGIC: &[u8] = b"\x93NUMPY";

/// The type of an array's elements. Its values are given as the integers that result from reading
/// an element's bytes in little-endian order, whatever the array's own byte order.
#[derive(Clone, Copy)]
struct ElementType {
    /// The size of an element, in bytes.
    bytes: usize,
    /// The bit pattern of the value 1.
    one: u64,
    /// The bit pattern of a float's -0.0, which also counts as 0. It is 0 for other types.
    negative_zero: u64,
    /// Whether the type is `bool`, for which any byte but 0 is true. Pillow stores true as 255.
    is_bool: bool,
    is_signed_integer: bool,
    is_big_endian: bool,
}

impl ElementType {
    /// Parses a NumPy type string such as `<f4`. Returns `None` for a type that is not supported.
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
            is_signed_integer: kind.starts_with('i'),
            is_big_endian: description.starts_with('>'),
        })
    }

    /// Returns the value of the element whose bytes are `element`.
    #[inline]
    fn value(self, element: &[u8]) -> f64 {
        let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        let bits = if self.is_big_endian {
            element.iter().fold(0, append)
        } else {
            element.iter().rev().fold(0, append)
        };
        let (is_float, spare_bits) = (self.negative_zero != 0, 64 - 8 * self.bytes);
        match self.bytes {
            _ if self.is_bool => f64::from(bits != 0),
            _ if self.is_signed_integer => ((bits << spare_bits) as i64 >> spare_bits) as f64,
            _ if !is_float => bits as f64,
            // The fields of a 16-bit float are moved to their places in a 32-bit one, and the product
            // makes up for the different bias of the exponent.
            2 => {
                let moved = (bits & 0x8000) << 16 | (bits & 0x7FFF) << 13;
                f64::from(f32::from_bits(moved as u32)) * (1u128 << 112) as f64
            }
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// Decodes up to 64 elements of `BYTES` bytes each. Returns two masks with a bit for each
    /// element: those that are live, and those that are neither 0 nor 1.
    fn decode<const BYTES: usize>(self, data: &[u8]) -> (u64, u64) {
        let (mut live, mut wrong) = (0, 0);
        for (index, element) in data.as_chunks::<BYTES>().0.iter().enumerate() {
            let value = element.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
            live |= u64::from(value == self.one) << index;
            wrong |= u64::from(value != self.one && value & !self.negative_zero != 0) << index;
        }
        if self.is_bool { (live | wrong, 0) } else { (live, wrong) }
    }

    /// Reads `count` elements, at most 64, and returns them as bits. For error messages,
    /// `index_of(i)` returns the array index of the i-th of them.
    fn read(
        self,
        scanner: &mut Scanner<'_>,
        count: usize,
        index_of: impl Fn(usize) -> Vec<usize>,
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
        let hint = if wrong == 0 { "" } else { "; higher states need a rule that has them" };
        Err(scanner.position().error(format!("{trouble} element {:?}{hint}", index_of(good))))
    }
}

/// The element type, order and shape that a NumPy file's header states.
pub(super) struct ArrayHeader {
    element: ElementType,
    /// Whether the first index changes fastest, as in Fortran.
    pub is_fortran_order: bool,
    pub shape: Vec<usize>,
    /// The position of the header's text, for error messages.
    pub position: Position,
}

impl ArrayHeader {
    /// Reads the header at the start of a NumPy file.
    pub fn read(scanner: &mut Scanner<'_>) -> Result<Self> {
        let (header, position) = read_header(scanner)?;
        let (element, is_fortran_order, shape) =
            parse_header(&header).map_err(|message| position.error(message))?;
        Ok(Self { element, is_fortran_order, shape, position })
    }

    /// Returns the error for an array whose shape is not the one that `expected` describes.
    pub fn wrong_dimensions(&self, expected: &str) -> Error {
        let sides: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        self.position.error(format!(
            "expected an array of {expected}, found the shape ({})",
            sides.join(", ")
        ))
    }

    /// Reads the next `count` elements into `words`, at one bit each. For error messages,
    /// `index_of(i)` returns the array index of the i-th of them.
    fn read_bits(
        &self,
        scanner: &mut Scanner<'_>,
        count: usize,
        words: &mut [u64],
        index_of: impl Fn(usize) -> Vec<usize>,
    ) -> Result<()> {
        for (word, first) in words.iter_mut().zip((0..count).step_by(64)) {
            let length = (count - first).min(64);
            *word = self.element.read(scanner, length, |index| index_of(first + index))?;
        }
        Ok(())
    }

    /// Reads the next element as one of so many `states`. For error messages, `index()` returns its
    /// array index.
    #[inline]
    fn read_state(
        &self,
        scanner: &mut Scanner<'_>,
        states: usize,
        index: impl FnOnce() -> Vec<usize>,
    ) -> Result<u8> {
        let bytes = self.element.bytes;
        let value = scanner.peek(bytes)?.get(..bytes).map(|element| self.element.value(element));
        if let Some(state) = value.and_then(|value| state_of_number(value, states)) {
            scanner.consume(bytes);
            return Ok(state);
        }
        let (highest, index) = (states - 1, index());
        Err(scanner.position().error(match value {
            Some(value) => {
                format!("expected a state from 0 to {highest} in element {index:?}, found {value}")
            }
            None => format!("the file is cut off at element {index:?}"),
        }))
    }

    /// Reads the next row of `grid`, which is row `y`, as cells with this many `states`. For error
    /// messages, `index_of(x)` returns the array index of the cell in column x.
    pub fn read_row(
        &self,
        scanner: &mut Scanner<'_>,
        grid: &mut SizedGrid<'_>,
        y: usize,
        states: usize,
        index_of: impl Fn(usize) -> Vec<usize>,
    ) -> Result<()> {
        if states > 2 {
            return grid
                .fill_row_with_states(y, |x| self.read_state(scanner, states, || index_of(x)));
        }
        let (width, _) = grid.size();
        grid.fill_row(y, |row| self.read_bits(scanner, width, row, index_of))
    }

    /// Reads the next `count` elements as cells with this many `states`, and calls `visit(i, state)`
    /// unless the i-th of them is 0. For error messages, `index_of(i)` returns that element's array
    /// index.
    pub fn read_live(
        &self,
        scanner: &mut Scanner<'_>,
        count: usize,
        states: usize,
        index_of: impl Fn(usize) -> Vec<usize>,
        mut visit: impl FnMut(usize, u8) -> Result<()>,
    ) -> Result<()> {
        if states > 2 {
            return (0..count).try_for_each(|i| {
                match self.read_state(scanner, states, || index_of(i))? {
                    0 => Ok(()),
                    state => visit(i, state),
                }
            });
        }
        for first in (0..count).step_by(64) {
            let length = (count - first).min(64);
            let mut live = self.element.read(scanner, length, |index| index_of(first + index))?;
            while live != 0 {
                visit(first + live.trailing_zeros() as usize, 1)?;
                live &= live - 1;
            }
        }
        Ok(())
    }
}

/// Fails if anything follows the array in the file.
pub(super) fn check_end(scanner: &mut Scanner<'_>) -> Result<()> {
    match scanner.peek_byte()? {
        Some(_) => scanner.expected("the end of the file after the array"),
        None => Ok(()),
    }
}

/// Reads a whole NumPy file that holds a two-dimensional array as a grid.
pub(crate) fn read<'a>(reader: &mut Reader<'a>) -> Result<SizedGrid<'a>> {
    let array = ArrayHeader::read(&mut reader.scanner)?;
    let [height, width] = array.shape[..] else {
        return Err(array.wrong_dimensions("two dimensions"));
    };
    let mut grid = reader.grid((width, height), None).map_err(|error| error.at(array.position))?;
    let (scanner, states) = (&mut reader.scanner, reader.options.states_of_given_rule());
    if array.is_fortran_order {
        for x in 0..width {
            let add = |y, state| grid.add_cell(x, y, state);
            array.read_live(scanner, height, states, |y| vec![y, x], add)?;
        }
    } else {
        for y in 0..height {
            array.read_row(scanner, &mut grid, y, states, |x| vec![y, x])?;
        }
    }
    check_end(scanner).map(|()| grid)
}

/// Reads the magic bytes, the version and the header. Returns the header's text and its position.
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

/// Parses the header's text, which is a Python dictionary with three keys. Returns the element
/// type, whether the array is in Fortran order, and its shape.
fn parse_header(header: &str) -> Result<(ElementType, bool, Vec<usize>), String> {
    let header = header.replace('"', "'").replace(char::is_whitespace, "");
    let value = |key: &str, opening: &str, closing: &[char]| {
        let rest = header.split_once(&format!("'{key}':{opening}")).map(|(_, rest)| rest);
        rest.and_then(|rest| rest.split(closing).next())
            .ok_or(format!("expected a simple '{key}' in the header"))
    };
    let description = value("descr", "'", &['\''])?;
    let element = ElementType::parse(description)
        .ok_or(format!("expected bool, integer or float elements, found {description:?}"))?;
    let is_fortran_order = match value("fortran_order", "", &[',', '}'])? {
        "True" => true,
        "False" => false,
        other => {
            return Err(format!("expected True or False for 'fortran_order', found {other:?}"));
        }
    };
    let shape = value("shape", "(", &[')'])?;
    let sides = shape.split_terminator(',').map(|side| side.trim_end_matches('L').parse());
    let impossible = |_| format!("the shape ({}) is not a possible size", shape.escape_debug());
    Ok((element, is_fortran_order, sides.collect::<Result<_, _>>().map_err(impossible)?))
}

/// Returns the header for an array of this `shape`. The type is `uint8`, which sums and plots as
/// numbers do. The header is padded to a multiple of 64 bytes, and to at least `least_bytes`.
pub(super) fn header(shape: &[u64], least_bytes: usize) -> Vec<u8> {
    let sides: Vec<_> = shape.iter().map(u64::to_string).collect();
    let text =
        format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}), }}", sides.join(", "));
    let length = (10 + text.len() + 1).next_multiple_of(64).max(least_bytes) - 10;
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), format!("{text:<0$}\n", length - 1).as_bytes()]
        .concat()
}

/// Writes `board`, whose cells can have this many `states`, as a two-dimensional array of `uint8`.
pub(crate) fn write(out: &mut dyn Write, board: Rows<'_>, states: usize) -> io::Result<()> {
    out.write_all(&header(&[board.height() as u64, board.width() as u64], 0))?;
    if states > 2 {
        return board.write_states(out);
    }
    RowWriter::new(0, 1, None).write_all(out, board, b"")
}
