//! Helpers for cells with more than two states, which are stored as several two-state bit planes.
//!
//! Plane 0 has the cells whose state is not 0, and the higher planes have the binary digits of the
//! state minus 1. A reader adds to each plane on its own, and a plane is made when it is first needed.

use crate::Error;
use crate::error::Result;
use swarlife_core::{BitPlanes, Board, MOST_PLANES, Pattern, pack_states, plane_bits};

/// Returns the numbers of the planes in which a cell in `state` has its bit set.
#[inline]
pub(crate) fn planes_of(state: u8) -> impl Iterator<Item = usize> {
    let mut bits = plane_bits(state);
    std::iter::from_fn(move || {
        let plane = (bits != 0).then_some(bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(plane)
    })
}

/// Returns the number and the word of each plane in which some of 64 cells in these `states` have
/// their bits set.
pub(crate) fn packed(states: &[u8; 64]) -> impl Iterator<Item = (usize, u64)> + use<> {
    pack_states(states, MOST_PLANES).into_iter().enumerate().filter(|&(_, bits)| bits != 0)
}

/// Returns plane number `index` of `board`, after making any planes that it lacks up to that one.
#[inline]
pub(crate) fn plane_of_board(board: &mut Board, index: usize) -> Result<&mut Board> {
    while board.higher_planes().len() < index {
        let plane = Board::new(board.width(), board.height())?;
        board.higher_planes_mut().push(plane);
    }
    Ok(board.plane_mut(index))
}

/// Returns plane number `index` of `pattern`, after making any planes that it lacks up to that one.
#[inline]
pub(crate) fn plane_of_pattern(pattern: &mut Pattern, index: usize) -> &mut Pattern {
    if pattern.higher_planes().len() < index {
        pattern.higher_planes_mut().resize_with(index, Pattern::default);
    }
    pattern.plane_mut(index)
}

/// Returns the error for a cell in `state`, which a rule with this many `states` lacks.
pub(crate) fn beyond_rule(state: usize, states: usize) -> Error {
    Error::new(format!(
        "state {state} is beyond the rule, which has only the states 0 to {}",
        states - 1
    ))
}

/// Returns `number` as a state, or `None` unless it is a whole number below `states`.
#[inline]
pub(crate) fn state_of_number(number: f64, states: usize) -> Option<u8> {
    let state = number as u8;
    (f64::from(state) == number && usize::from(state) < states).then_some(state)
}
