//! Reads and writes the cells of an array under a rule with more than two states.
//!
//! A row is passed in and out with a byte for each cell, which is the cell's state.

use super::{BoardArray, ElementLayout};
use crate::errors::{Result, invalid};
use pyo3::exceptions::PyTypeError;
use swarlife::{AnyRule, Board};
use swarlife_core::try_with_capacity;

impl ElementLayout {
    /// Converts between an element's bit pattern in memory and the pattern of its value.
    #[inline]
    fn reordered(self, bits: u64) -> u64 {
        if self.is_big_endian { bits.swap_bytes() >> (64 - 8 * self.bytes) } else { bits }
    }

    /// Returns the bit pattern with which an element stores `state`.
    #[inline]
    fn encode(self, state: u8) -> u64 {
        let (state, fraction_bits) = (u64::from(state), self.fraction_bits);
        if fraction_bits == 0 || state == 0 {
            return self.reordered(state);
        }
        let exponent = state.ilog2();
        let fraction = (state - (1 << exponent)) << (fraction_bits - exponent);
        self.reordered(self.reordered(self.one) + (u64::from(exponent) << fraction_bits) + fraction)
    }

    /// Returns the state that an element with this bit pattern holds, or `None` unless its value is a
    /// whole number from 0 to 255.
    #[inline]
    fn decode(self, stored: u64) -> Option<u8> {
        if self.is_bool || stored & !self.sign == 0 {
            return Some(u8::from(stored & !self.sign != 0));
        }
        let (bits, fraction_bits) = (self.reordered(stored), self.fraction_bits);
        if fraction_bits == 0 {
            return u8::try_from(bits).ok().filter(|&state| state <= self.highest_state);
        }
        let exponent = bits.checked_sub(self.reordered(self.one))? >> fraction_bits;
        let exponent = u32::try_from(exponent).ok().filter(|&exponent| exponent < u8::BITS)?;
        let fraction = bits & ((1 << fraction_bits) - 1);
        let whole_part = ((1 << exponent) + (fraction >> (fraction_bits - exponent))) as u8;
        (self.encode(whole_part) == stored).then_some(whole_part)
    }
}

impl BoardArray<'_> {
    /// Fails unless the array's elements can hold every state of `rule`. The message starts with
    /// `subject`, which says where the array's type came from.
    #[inline]
    pub fn check_holds(&self, subject: &str, rule: &AnyRule) -> Result<()> {
        let states = rule.states();
        if states - 1 <= usize::from(self.element.highest_state) {
            return Ok(());
        }
        let dtype = if self.element.is_bool { "bool" } else { "int8" };
        Err(PyTypeError::new_err(format!(
            "{subject} is {dtype}, which cannot hold the {states} states of {rule}; use uint8"
        ))
        .into())
    }

    /// Returns whether the elements of a row are integers of one byte that lie side by side.
    fn has_rows_of_bytes(&self) -> bool {
        self.element.bytes == 1 && self.strides[2] == 1 && !self.element.is_bool
    }

    /// Copies board number `index` into a new [`Board`], and fails if a cell is not one of the states
    /// of `rule`. Messages call the array `name`.
    pub(super) fn read_states(&self, name: &str, index: usize, rule: &AnyRule) -> Result<Board> {
        let mut board = Board::new(self.width, self.height)?;
        let mut row = try_with_capacity(self.width as u128, || "a row of cells".to_owned())?;
        row.resize(self.width, 0);
        let last = (rule.states() - 1) as u8;
        for y in 0..self.height {
            match self.element.bytes {
                1 => self.read_state_row::<1>(index, y, last, &mut row),
                2 => self.read_state_row::<2>(index, y, last, &mut row),
                4 => self.read_state_row::<4>(index, y, last, &mut row),
                _ => self.read_state_row::<8>(index, y, last, &mut row),
            }
            .map_err(|x| {
                let place = self.place(index, y, x);
                invalid(format!("{name}[{place}] is not a state of {rule}, which has 0 to {last}"))
            })?;
            board.write_states(y, &row)?;
        }
        Ok(board)
    }

    /// Reads row `y` of a board into `states`. If a cell is not a state from 0 to `last`, the error is
    /// the first such column.
    fn read_state_row<const BYTES: usize>(
        &self,
        board: usize,
        y: usize,
        last: u8,
        states: &mut [u8],
    ) -> std::result::Result<(), usize> {
        if self.has_rows_of_bytes() {
            // SAFETY: these bytes are the row's elements, which lie side by side.
            let row = unsafe { std::slice::from_raw_parts(self.address(board, y, 0), self.width) };
            states.copy_from_slice(row);
            if states.iter().copied().fold(0, u8::max) <= last.min(self.element.highest_state) {
                return Ok(());
            }
        }
        for (x, state) in states.iter_mut().enumerate() {
            let decoded = self.element.decode(self.load::<BYTES>(board, y, x));
            *state = decoded.filter(|&state| state <= last).ok_or(x)?;
        }
        Ok(())
    }

    /// Copies the states of `board` over board number `index`, which must have the same size.
    pub(super) fn write_states(&mut self, index: usize, board: &Board) {
        assert!(self.is_writable);
        for y in 0..self.height {
            for left in (0..self.width).step_by(64) {
                let states = &board.states_of_word(left / 64, y)[..(self.width - left).min(64)];
                match self.element.bytes {
                    1 => self.write_state_run::<1>(index, y, left, states),
                    2 => self.write_state_run::<2>(index, y, left, states),
                    4 => self.write_state_run::<4>(index, y, left, states),
                    _ => self.write_state_run::<8>(index, y, left, states),
                }
            }
        }
    }

    /// Writes `states` to row `y` of a board, from column `left`.
    fn write_state_run<const BYTES: usize>(
        &mut self,
        board: usize,
        y: usize,
        left: usize,
        states: &[u8],
    ) {
        if self.has_rows_of_bytes() {
            // SAFETY: these bytes are the row's elements, which lie side by side and may be written.
            let row =
                unsafe { std::slice::from_raw_parts_mut(self.address(board, y, 0), self.width) };
            return row[left..][..states.len()].copy_from_slice(states);
        }
        for (x, &state) in (left..).zip(states) {
            self.store::<BYTES>(board, y, x, self.element.encode(state));
        }
    }
}
