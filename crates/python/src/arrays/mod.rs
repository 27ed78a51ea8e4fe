//! Reads and writes cells directly in a NumPy array's memory, whatever the array's numeric type,
//! strides, alignment and byte order.
//!
//! A row is passed in and out as *bits*: a byte for every eight cells, with the leftmost cell in
//! the lowest bit. Contiguous one-byte elements are converted eight at a time, and all others one
//! by one. Start reading at [`BoardArray::read_bits`] and [`BoardArray::write_row`]. Rules with more
//! than two states go through [`states`] instead.
#![expect(
    unsafe_code,
    reason = "typed views would refuse unaligned, byte-swapped or overlapping arrays"
)]

mod states;

use crate::errors::{Result, invalid};
use numpy::npyffi::NPY_ARRAY_WRITEABLE;
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use std::marker::PhantomData;
use swarlife::{AnyRule, Board};
use swarlife_core::BitPlanes;

/// A word in which the lowest bit of each byte is set.
const ONES: u64 = 0x0101_0101_0101_0101;

/// A borrowed NumPy array, seen as a sequence of boards. A two-dimensional array is one board.
pub struct BoardArray<'a> {
    /// The address of element [0, 0, 0].
    data: *mut u8,
    /// The number of boards.
    pub count: usize,
    pub height: usize,
    pub width: usize,
    /// The distances in bytes between consecutive boards, rows and columns.
    strides: [isize; 3],
    element: ElementLayout,
    /// Whether the array has three dimensions, so that an index in a message names the board too.
    is_stack: bool,
    is_writable: bool,
    array: PhantomData<&'a ()>,
}

// SAFETY: it only holds an address in an array that the borrow keeps alive. As with NumPy's own
// functions, a program must not change an array on one thread while another is using it.
unsafe impl Send for BoardArray<'_> {}
// SAFETY: as above. Writing takes `&mut self`.
unsafe impl Sync for BoardArray<'_> {}

/// The way in which an array stores one element. Bit patterns are given as the integer that results
/// from reading the element's bytes in little-endian order.
#[derive(Clone, Copy)]
struct ElementLayout {
    bytes: usize,
    /// The bit pattern of the value 1.
    one: u64,
    /// The sign bit of a float, which may be set in a zero. The field is 0 for other types.
    sign: u64,
    /// Whether the elements are bools, for which any byte but 0 means true.
    is_bool: bool,
    /// Whether an element's most significant byte comes first in memory.
    is_big_endian: bool,
    /// The number of bits in a float's fraction. The field is 0 for other types.
    fraction_bits: u32,
    /// The highest state that an element can hold.
    highest_state: u8,
}

impl ElementLayout {
    /// Returns the layout of the elements of `array`, or `None` if their type is not supported.
    fn of(array: &Bound<'_, PyUntypedArray>) -> Option<Self> {
        let dtype = array.dtype();
        let (bytes, kind) = (dtype.itemsize(), dtype.kind());
        let (one, sign, fraction_bits): (u64, u64, u32) = match (kind, bytes) {
            (b'b' | b'i' | b'u', 1 | 2 | 4 | 8) => (1, 0, 0),
            (b'f', 2) => (0x3C00, 1 << 15, 10),
            (b'f', 4) => (1f32.to_bits().into(), 1 << 31, 23),
            (b'f', 8) => (1f64.to_bits(), 1 << 63, 52),
            _ => return None,
        };
        let is_big_endian =
            dtype.is_native_byteorder().is_some_and(|native| native == cfg!(target_endian = "big"));
        let stored =
            |value: u64| if is_big_endian { value.swap_bytes() >> (64 - 8 * bytes) } else { value };
        let highest_state = match (kind, bytes) {
            (b'b', _) => 1,
            (b'i', 1) => 127,
            _ => u8::MAX,
        };
        Some(Self {
            bytes,
            one: stored(one),
            sign: stored(sign),
            is_bool: kind == b'b',
            is_big_endian,
            fraction_bits,
            highest_state,
        })
    }
}

impl<'a> BoardArray<'a> {
    /// Borrows `array` for reading. Fails if its type or number of dimensions is unsuitable, with a
    /// message that calls it `name`.
    pub fn new(array: &'a Bound<'_, PyUntypedArray>, name: &str) -> Result<Self> {
        let wrong_type = || {
            PyTypeError::new_err(format!(
                "{name} must hold bools, integers or floats of up to 64 bits, not {}",
                array.dtype()
            ))
        };
        let element = ElementLayout::of(array).ok_or_else(wrong_type)?;
        let ([count, height, width], strides) = match (array.shape(), array.strides()) {
            (&[height, width], &[down, across]) => ([1, height, width], [0, down, across]),
            (&[count, height, width], &[between, down, across]) => {
                ([count, height, width], [between, down, across])
            }
            (shape, _) => {
                return Err(invalid(format!(
                    "{name} must have the shape (rows, columns) or (boards, rows, columns), and has {} dimensions",
                    shape.len()
                )));
            }
        };
        // SAFETY: a bound array points to a living array object, and the GIL is held.
        let (data, flags) = unsafe {
            ((*array.as_array_ptr()).fields.data.cast(), (*array.as_array_ptr()).fields.flags)
        };
        Ok(Self {
            data,
            count,
            height,
            width,
            strides,
            element,
            is_stack: array.ndim() == 3,
            is_writable: flags & NPY_ARRAY_WRITEABLE != 0,
            array: PhantomData,
        })
    }

    /// Borrows `array` for writing. This is like [`BoardArray::new`], but also refuses a read-only
    /// array.
    pub fn writable(array: &'a Bound<'_, PyUntypedArray>, name: &str) -> Result<Self> {
        let boards = Self::new(array, name)?;
        if boards.is_writable { Ok(boards) } else { Err(invalid(format!("{name} is read-only"))) }
    }

    /// Splits the boards into a first and a second half, for two threads to write. Returns `None`
    /// if there is only one board, or if the boards are interleaved in memory.
    pub fn halves(&mut self) -> Option<[BoardArray<'_>; 2]> {
        let [between, down, across] = self.strides.map(isize::unsigned_abs);
        let board_bytes = (self.height - 1) * down + (self.width - 1) * across + self.element.bytes;
        let middle = self.count / 2;
        (middle > 0 && between >= board_bytes).then(|| {
            [
                BoardArray { count: middle, ..*self },
                BoardArray {
                    data: self.address(middle, 0, 0),
                    count: self.count - middle,
                    ..*self
                },
            ]
        })
    }

    /// Returns the total number of cells in all the boards.
    pub fn cells(&self) -> f64 {
        self.count as f64 * self.height as f64 * self.width as f64
    }

    /// Returns the address of an element. Panics if the element is outside the array.
    #[inline]
    fn address(&self, board: usize, y: usize, x: usize) -> *mut u8 {
        assert!(board < self.count && y < self.height && x < self.width);
        let [between, down, across] = self.strides;
        self.data
            .wrapping_offset(board as isize * between + y as isize * down + x as isize * across)
    }

    /// Returns the bit pattern of an element. `BYTES` must be the size of the array's elements.
    #[inline]
    fn load<const BYTES: usize>(&self, board: usize, y: usize, x: usize) -> u64 {
        debug_assert_eq!(BYTES, self.element.bytes);
        // SAFETY: the address is that of an element, which has this many bytes.
        let bytes = unsafe { self.address(board, y, x).cast::<[u8; BYTES]>().read() };
        bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }

    /// Sets the bit pattern of an element. `BYTES` must be the size of the array's elements, and the
    /// array must be writable.
    #[inline]
    fn store<const BYTES: usize>(&mut self, board: usize, y: usize, x: usize, value: u64) {
        debug_assert!(BYTES == self.element.bytes && self.is_writable);
        let value = value.to_le_bytes();
        // SAFETY: the address is that of an element, which has this many bytes and may be written.
        unsafe {
            self.address(board, y, x)
                .cast::<[u8; BYTES]>()
                .write(std::array::from_fn(|index| value[index]))
        };
    }

    /// Returns an element's index as it is written between Python's square brackets.
    fn place(&self, board: usize, y: usize, x: usize) -> String {
        if self.is_stack { format!("{board}, {y}, {x}") } else { format!("{y}, {x}") }
    }

    /// Returns how many cells at the start of a row can be loaded or stored eight at a time.
    #[inline]
    fn packed_cells(&self) -> usize {
        if self.element.bytes == 1 && self.strides[2] == 1 { self.width / 8 * 8 } else { 0 }
    }

    /// Reads row `y` of a board into `bits`. If a cell is neither 0 nor 1, the error is the first
    /// such column.
    #[inline]
    fn read_bits(&self, board: usize, y: usize, bits: &mut [u8]) -> std::result::Result<(), usize> {
        /// A multiplier that gathers the lowest bit of each byte of a word into its highest byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let (packed, mut all) = (self.packed_cells(), 0);
        // SAFETY: these bytes are the row's first elements, which lie side by side.
        let cells = unsafe { std::slice::from_raw_parts(self.address(board, y, 0), packed) };
        for (bits, eight) in bits.iter_mut().zip(cells.as_chunks().0) {
            let eight = u64::from_le_bytes(*eight);
            *bits = (eight.wrapping_mul(GATHER) >> 56) as u8;
            all |= eight;
        }
        // If any byte was neither 0 nor 1, read the whole row again one element at a time.
        let first = if all & !ONES == 0 { packed } else { 0 };
        match self.element.bytes {
            _ if first == self.width => Ok(()),
            1 => self.read_elements::<1>(board, y, first, bits),
            2 => self.read_elements::<2>(board, y, first, bits),
            4 => self.read_elements::<4>(board, y, first, bits),
            _ => self.read_elements::<8>(board, y, first, bits),
        }
    }

    /// Reads a row into `bits` one element at a time, from column `first`, which must be a multiple
    /// of 8. The error is as for [`BoardArray::read_bits`].
    fn read_elements<const BYTES: usize>(
        &self,
        board: usize,
        y: usize,
        first: usize,
        bits: &mut [u8],
    ) -> std::result::Result<(), usize> {
        let ElementLayout { one, sign, is_bool, .. } = self.element;
        for (left, bits) in (first..self.width).step_by(8).zip(&mut bits[first / 8..]) {
            *bits = 0;
            for x in left..self.width.min(left + 8) {
                let value = self.load::<BYTES>(board, y, x);
                let is_live = value & !sign != 0;
                if is_live & (value != one) & !is_bool {
                    return Err(x);
                }
                *bits |= u8::from(is_live) << (x % 8);
            }
        }
        Ok(())
    }

    /// Reads row `y` of a board into `bits`. An error gives the index of the bad cell, and calls
    /// the array `name`.
    #[inline]
    fn read_row(&self, name: &str, board: usize, y: usize, bits: &mut [u8]) -> Result<()> {
        self.read_bits(board, y, bits)
            .map_err(|x| invalid(format!("{name}[{}] is neither 0 nor 1", self.place(board, y, x))))
    }

    /// Writes `bits` to row `y` of a board.
    #[inline]
    pub fn write_row(&mut self, board: usize, y: usize, bits: &[u8]) {
        /// A table that expands each byte of bits into eight bytes that are 0 or 1.
        const SPREAD: [[u8; 8]; 256] = {
            let (mut table, mut index) = ([[0; 8]; 256], 0);
            while index < 8 * 256 {
                table[index / 8][index % 8] = ((index / 8) >> (index % 8)) as u8 & 1;
                index += 1;
            }
            table
        };
        assert!(self.is_writable);
        let packed = self.packed_cells();
        // SAFETY: these bytes are the row's first elements, which lie side by side and may be written.
        let cells = unsafe { std::slice::from_raw_parts_mut(self.address(board, y, 0), packed) };
        for (eight, &bits) in cells.as_chunks_mut().0.iter_mut().zip(bits) {
            *eight = SPREAD[usize::from(bits)];
        }
        match self.element.bytes {
            _ if packed == self.width => {}
            1 => self.write_elements::<1>(board, y, packed, bits),
            2 => self.write_elements::<2>(board, y, packed, bits),
            4 => self.write_elements::<4>(board, y, packed, bits),
            _ => self.write_elements::<8>(board, y, packed, bits),
        }
    }

    /// Writes `bits` to a row one element at a time, from column `first`.
    fn write_elements<const BYTES: usize>(
        &mut self,
        board: usize,
        y: usize,
        first: usize,
        bits: &[u8],
    ) {
        for x in first..self.width {
            let value = u64::from(bits[x / 8] >> (x % 8) & 1) * self.element.one;
            self.store::<BYTES>(board, y, x, value);
        }
    }

    /// Returns a view in which each board is one long row, or `None` if joining the rows would
    /// change their bits. One long row is converted faster than many short ones.
    fn with_joined_rows(&self) -> Option<Self> {
        let [_, down, across] = self.strides;
        let can_join =
            self.width.is_multiple_of(8) && across.checked_mul(self.width as isize) == Some(down);
        can_join.then_some(Self { width: self.width * self.height, height: 1, ..*self })
    }

    /// Reads all the rows of board number `board` into `bits`, where each row takes a whole number of bytes.
    /// Error messages call the array `name`.
    pub fn read_rows(&self, name: &str, board: usize, bits: &mut [u8]) -> Result<()> {
        if self.with_joined_rows().is_some_and(|joined| joined.read_bits(board, 0, bits).is_ok()) {
            return Ok(());
        }
        let mut rows = (0..self.height).zip(bits.chunks_exact_mut(self.width.div_ceil(8)));
        rows.try_for_each(|(y, bits)| self.read_row(name, board, y, bits))
    }

    /// Writes all the rows of a board from `bits`, where each row takes a whole number of bytes.
    pub fn write_rows(&mut self, board: usize, bits: &[u8]) {
        if let Some(mut joined) = self.with_joined_rows() {
            return joined.write_row(board, 0, bits);
        }
        let rows = (0..self.height).zip(bits.chunks_exact(self.width.div_ceil(8)));
        rows.for_each(|(y, bits)| self.write_row(board, y, bits));
    }

    /// Copies board number `index` into a new [`Board`], and fails if a cell is not one of the states
    /// of `rule`. Messages call the array `name`.
    pub fn read_board(&self, name: &str, index: usize, rule: &AnyRule) -> Result<Board> {
        if rule.states() > 2 {
            return self.read_states(name, index, rule);
        }
        let mut board = Board::new(self.width, self.height)?;
        for y in 0..self.height {
            board.edit_row_words(y, |words| {
                let bits = &mut bytemuck::cast_slice_mut(words)[..self.width.div_ceil(8)];
                self.read_row(name, index, y, bits)
            })?;
        }
        Ok(board)
    }

    /// Copies `board` over board number `index`, which must have the same size. The caller must
    /// have made sure with [`BoardArray::check_holds`] that the array can hold the board's states.
    pub fn write_board(&mut self, index: usize, board: &Board) {
        if !board.higher_planes().is_empty() {
            return self.write_states(index, board);
        }
        (0..self.height).for_each(|y| self.write_row(index, y, bits_of(board, y)));
    }
}

/// Returns row `y` of `board` as bits.
fn bits_of(board: &Board, y: usize) -> &[u8] {
    const {
        assert!(
            cfg!(target_endian = "little"),
            "a board's words are taken as bytes, from the lowest"
        )
    };
    &bytemuck::cast_slice(board.row_words(y))[..board.width().div_ceil(8)]
}
