//! Cells in NumPy's memory, of any plain type, stride, alignment and byte order, with no copy.
#![expect(
    unsafe_code,
    reason = "typed views would refuse unaligned, byte-swapped or overlapping arrays"
)]

use crate::errors::{Result, invalid};
use numpy::npyffi::NPY_ARRAY_WRITEABLE;
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use std::marker::PhantomData;
use swarlife::Board;

/// The lowest bit of each byte.
const ONES: u64 = 0x0101_0101_0101_0101;

/// An array of boards. One of two dimensions counts as one board.
///
/// A row is passed as *bits*: a byte for every eight cells, with the leftmost in the lowest bit.
pub struct Boards<'a> {
    /// The address of element [0, 0, 0].
    data: *mut u8,
    pub count: usize,
    pub height: usize,
    pub width: usize,
    /// In bytes: between boards, rows and columns.
    strides: [isize; 3],
    element: Element,
    is_stack: bool,
    is_writable: bool,
    array: PhantomData<&'a ()>,
}

// SAFETY: it only holds an address in an array that the borrow keeps alive. As with NumPy's own
// functions, a program must not change an array on one thread while another is using it.
unsafe impl Send for Boards<'_> {}
// SAFETY: as above. Writing takes `&mut self`.
unsafe impl Sync for Boards<'_> {}

/// How an element is stored, as the little-endian integer that its bytes spell.
#[derive(Clone, Copy)]
struct Element {
    bytes: usize,
    one: u64,
    /// A float's sign bit, which a zero may have.
    sign: u64,
    /// Any byte but 0 is true.
    is_bool: bool,
}

impl Element {
    fn of(array: &Bound<'_, PyUntypedArray>) -> Option<Self> {
        let dtype = array.dtype();
        let (bytes, kind) = (dtype.itemsize(), dtype.kind());
        let (one, sign): (u64, u64) = match (kind, bytes) {
            (b'b' | b'i' | b'u', 1 | 2 | 4 | 8) => (1, 0),
            (b'f', 2) => (0x3C00, 1 << 15),
            (b'f', 4) => (1f32.to_bits().into(), 1 << 31),
            (b'f', 8) => (1f64.to_bits(), 1 << 63),
            _ => return None,
        };
        let is_big_endian =
            dtype.is_native_byteorder().is_some_and(|native| native == cfg!(target_endian = "big"));
        let stored =
            |value: u64| if is_big_endian { value.swap_bytes() >> (64 - 8 * bytes) } else { value };
        Some(Self { bytes, one: stored(one), sign: stored(sign), is_bool: kind == b'b' })
    }
}

impl<'a> Boards<'a> {
    /// Messages call it `name`.
    pub fn new(array: &'a Bound<'_, PyUntypedArray>, name: &str) -> Result<Self> {
        let wrong_type = || {
            PyTypeError::new_err(format!(
                "{name} must hold bools, integers or floats of up to 64 bits, not {}",
                array.dtype()
            ))
        };
        let element = Element::of(array).ok_or_else(wrong_type)?;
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
        let (is_stack, is_writable) = (array.ndim() == 3, flags & NPY_ARRAY_WRITEABLE != 0);
        Ok(Self {
            data,
            count,
            height,
            width,
            strides,
            element,
            is_stack,
            is_writable,
            array: PhantomData,
        })
    }

    /// Like [`Boards::new`], for an array that is to be written.
    pub fn writable(array: &'a Bound<'_, PyUntypedArray>, name: &str) -> Result<Self> {
        Some(Self::new(array, name)?)
            .filter(|it| it.is_writable)
            .ok_or_else(|| invalid(format!("{name} is read-only")))
    }

    /// Its first boards and its last, for two threads to write. None unless they lie wholly apart in memory.
    pub fn halves(&mut self) -> Option<[Boards<'_>; 2]> {
        let [between, down, across] = self.strides.map(isize::unsigned_abs);
        let board_bytes = (self.height - 1) * down + (self.width - 1) * across + self.element.bytes;
        let middle = self.count / 2;
        (middle > 0 && between >= board_bytes).then(|| {
            [
                Boards { count: middle, ..*self },
                Boards { data: self.address(middle, 0, 0), count: self.count - middle, ..*self },
            ]
        })
    }

    pub fn cells(&self) -> f64 {
        self.count as f64 * self.height as f64 * self.width as f64
    }

    /// The address of an element, which it checks to be in the array.
    #[inline]
    fn address(&self, board: usize, y: usize, x: usize) -> *mut u8 {
        assert!(board < self.count && y < self.height && x < self.width);
        let [between, down, across] = self.strides;
        self.data
            .wrapping_offset(board as isize * between + y as isize * down + x as isize * across)
    }

    /// The cells of a row that come eight at a time in one load or store.
    #[inline]
    fn packed_cells(&self) -> usize {
        if self.element.bytes == 1 && self.strides[2] == 1 { self.width / 8 * 8 } else { 0 }
    }

    /// Sets the bits of a row. An error is the first column that is neither 0 nor 1.
    #[inline]
    fn read_bits(&self, board: usize, y: usize, bits: &mut [u8]) -> std::result::Result<(), usize> {
        /// Multiplying by this brings the lowest bit of each byte to the highest byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let (packed, mut all) = (self.packed_cells(), 0);
        // SAFETY: these bytes are the row's first elements, which lie side by side.
        let cells = unsafe { std::slice::from_raw_parts(self.address(board, y, 0), packed) };
        for (bits, eight) in bits.iter_mut().zip(cells.as_chunks().0) {
            let eight = u64::from_le_bytes(*eight);
            (*bits, all) = ((eight.wrapping_mul(GATHER) >> 56) as u8, all | eight);
        }
        // With any other value among them, the slow way sorts it out.
        let first = if all & !ONES == 0 { packed } else { 0 };
        match self.element.bytes {
            _ if first == self.width => Ok(()),
            1 => self.read_elements::<1>(board, y, first, bits),
            2 => self.read_elements::<2>(board, y, first, bits),
            4 => self.read_elements::<4>(board, y, first, bits),
            _ => self.read_elements::<8>(board, y, first, bits),
        }
    }

    /// `first` is a multiple of 8.
    fn read_elements<const BYTES: usize>(
        &self,
        board: usize,
        y: usize,
        first: usize,
        bits: &mut [u8],
    ) -> std::result::Result<(), usize> {
        let Element { one, sign, is_bool, .. } = self.element;
        for (left, bits) in (first..self.width).step_by(8).zip(&mut bits[first / 8..]) {
            *bits = 0;
            for x in left..self.width.min(left + 8) {
                // SAFETY: the address is that of an element, which has this many bytes.
                let bytes = unsafe { self.address(board, y, x).cast::<[u8; BYTES]>().read() };
                let value = bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
                let is_live = value & !sign != 0;
                if is_live & (value != one) & !is_bool {
                    return Err(x);
                }
                *bits |= u8::from(is_live) << (x % 8);
            }
        }
        Ok(())
    }

    #[inline]
    fn read_row(&self, name: &str, board: usize, y: usize, bits: &mut [u8]) -> Result<()> {
        self.read_bits(board, y, bits).map_err(|x| {
            let index =
                if self.is_stack { format!("{board}, {y}, {x}") } else { format!("{y}, {x}") };
            invalid(format!("{name}[{index}] is neither 0 nor 1"))
        })
    }

    #[inline]
    pub fn write_row(&mut self, board: usize, y: usize, bits: &[u8]) {
        /// The eight bytes for each eight bits.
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

    fn write_elements<const BYTES: usize>(
        &mut self,
        board: usize,
        y: usize,
        first: usize,
        bits: &[u8],
    ) {
        for x in first..self.width {
            let value = (u64::from(bits[x / 8] >> (x % 8) & 1) * self.element.one).to_le_bytes();
            // SAFETY: the address is that of an element, which has this many bytes and may be written.
            unsafe {
                self.address(board, y, x)
                    .cast::<[u8; BYTES]>()
                    .write(std::array::from_fn(|index| value[index]))
            };
        }
    }

    /// The same boards with each as one long row, if that has the same bits. Short rows are slow.
    fn with_joined_rows(&self) -> Option<Self> {
        let [_, down, across] = self.strides;
        let can_join =
            self.width.is_multiple_of(8) && across.checked_mul(self.width as isize) == Some(down);
        can_join.then_some(Self { width: self.width * self.height, height: 1, ..*self })
    }

    /// Sets the bits of all of a board's rows.
    pub fn read_rows(&self, name: &str, board: usize, bits: &mut [u8]) -> Result<()> {
        if self.with_joined_rows().is_some_and(|joined| joined.read_bits(board, 0, bits).is_ok()) {
            return Ok(());
        }
        let mut rows = bits.chunks_exact_mut(self.width.div_ceil(8)).enumerate();
        rows.try_for_each(|(y, bits)| self.read_row(name, board, y, bits))
    }

    pub fn write_rows(&mut self, board: usize, bits: &[u8]) {
        if let Some(mut joined) = self.with_joined_rows() {
            return joined.write_row(board, 0, bits);
        }
        let rows = bits.chunks_exact(self.width.div_ceil(8)).enumerate();
        rows.for_each(|(y, bits)| self.write_row(board, y, bits));
    }

    pub fn read_board(&self, name: &str, index: usize) -> Result<Board> {
        let mut board = Board::new(self.width, self.height)?;
        for y in 0..self.height {
            board.edit_row_words(y, |words| {
                let bits = &mut bytemuck::cast_slice_mut(words)[..self.width.div_ceil(8)];
                self.read_row(name, index, y, bits)
            })?;
        }
        Ok(board)
    }

    /// The board must have the array's size.
    pub fn write_board(&mut self, index: usize, board: &Board) {
        (0..self.height).for_each(|y| self.write_row(index, y, bits_of(board, y)));
    }
}

fn bits_of(board: &Board, y: usize) -> &[u8] {
    const {
        assert!(
            cfg!(target_endian = "little"),
            "a board's words are taken as bytes, from the lowest"
        )
    };
    &bytemuck::cast_slice(board.row_words(y))[..board.width().div_ceil(8)]
}
