//! The two kinds of leaf, and the base case of the recursion for each.
//!
//! With two states, a leaf is 16x16 bits, and four leaves are advanced by the rule's circuit. With more,
//! the first half of the same 32 bytes holds 4x4 states, and four leaves are advanced cell by cell.

use swarlife_core::{Result, Settings, Square, SquareStepper, StateRule};

/// The level of a leaf with two states. Four such leaves of 16x16 cells fill the vector registers.
pub(crate) const BIT_LEAF_LEVEL: u8 = 4;
/// The level of a leaf with more than two states, which has 4x4 cells.
pub(crate) const STATE_LEAF_LEVEL: u8 = 2;

/// The states of a leaf of 4x4 cells, row by row.
pub(crate) type LeafStates = [[u8; 4]; 4];

/// Returns the states that `leaf` holds.
pub(crate) fn states_of(leaf: Square) -> LeafStates {
    bytemuck::cast::<_, [LeafStates; 2]>(leaf)[0]
}

/// Returns the leaf that holds these `states`.
pub(crate) fn leaf_of(states: LeafStates) -> Square {
    bytemuck::cast([states, [[0; 4]; 4]])
}

/// The code that advances a square of four leaves.
pub(crate) enum LeafStepper {
    Bits(SquareStepper),
    States(StateRule),
}

impl LeafStepper {
    pub fn new(settings: &Settings) -> Result<Self> {
        match settings.any_rule().as_many_states() {
            Some(rule) => Ok(Self::States(rule.clone())),
            None => SquareStepper::new(settings).map(Self::Bits),
        }
    }

    /// Returns the base-2 logarithm of a leaf's side.
    pub fn leaf_level(&self) -> u8 {
        match self {
            Self::Bits(_) => BIT_LEAF_LEVEL,
            Self::States(_) => STATE_LEAF_LEVEL,
        }
    }

    /// Returns the number of states that a cell can have.
    pub fn states(&self) -> usize {
        if let Self::States(rule) = self { rule.states() } else { 2 }
    }

    /// Counts some more squares as advanced. Enough of them repay a search for a smaller circuit.
    pub fn add_work(&mut self, squares: usize) {
        if let Self::Bits(stepper) = self {
            stepper.add_work(squares);
        }
    }

    /// Returns the leaf in the middle of four `leaves`, which are in reading order, after `generations`.
    /// That is at most half of a leaf's side.
    #[inline(always)]
    pub fn centre_after(&self, leaves: [Square; 4], generations: u32) -> Square {
        match self {
            Self::Bits(stepper) => stepper.centre_after(leaves.each_ref(), generations),
            Self::States(rule) => leaf_of(states_after(rule, leaves.map(states_of), generations)),
        }
    }
}

/// Returns the middle 4x4 cells of four `leaves` after `generations`, which is at most 2.
fn states_after(rule: &StateRule, leaves: [LeafStates; 4], generations: u32) -> LeafStates {
    let mut rows = [[0; 8]; 8];
    for (y, row) in rows.iter_mut().enumerate() {
        row[..4].copy_from_slice(&leaves[y / 4 * 2][y % 4]);
        row[4..].copy_from_slice(&leaves[y / 4 * 2 + 1][y % 4]);
    }
    // Each generation needs one cell less on every side.
    for margin in 3 - generations as usize..=2 {
        let old = rows;
        for (y, row) in (margin..).zip(&mut rows[margin..8 - margin]) {
            let around = [y - 1, y, y + 1].map(|y| &old[y][margin - 1..]);
            rule.step_row(around, &mut row[margin..8 - margin]);
        }
    }
    std::array::from_fn(|y| std::array::from_fn(|x| rows[y + 2][x + 2]))
}
