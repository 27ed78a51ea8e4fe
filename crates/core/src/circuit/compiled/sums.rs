//! Lays out the dense engine's loop for a circuit that reads the sums of lines.
//!
//! The loop has the shape that [`plan`](super::plan) describes. Here the values that are carried
//! from round to round are simply the sums of the last two columns.

use super::plan::{Address, Base, LoopPlan, ONES};
use crate::circuit::simplify::{X, Y, only_needed_gates};
use crate::circuit::{Gate, GateList};

/// The number of carried words: two digits for each of two lines in each of two columns.
const CARRIED: usize = 8;
/// The number of words of cells that a round can read: four rows of four columns.
const CELLS: usize = 16;
/// The signal of the word of all ones, which is read after the cells and the carried words.
const ONES_SIGNAL: usize = CELLS + CARRIED;

/// The signals of the low and high digits of a line's sum.
type Sum = [usize; 2];

/// Plans the three loops that [`for_pairs`](super::plan::for_pairs) does, for a `circuit` from
/// [`anneal`](crate::circuit::anneal). `ternary` is whether its gates may have three inputs.
pub(super) fn for_pairs(circuit: &GateList, ternary: bool) -> [LoopPlan; 3] {
    let new_round = || Round { circuit, ternary, gates: Vec::new(), writes: Vec::new() };
    let mut prologue = new_round();
    let mut main = new_round();
    let mut epilogue = new_round();
    for row in 0..2 {
        let first_columns = [0, 1].map(|column| prologue.sum(column, row));
        prologue.carry(row, first_columns);

        let [a, b] = [0, 2].map(|digit| [0, 1].map(|next| CELLS + 4 * row + digit + next));
        let c = main.sum(2, row);
        main.decide(1, row, [a, b, c]);
        let d = main.sum(3, row);
        main.decide(2, row, [d, b, c]);
        main.carry(row, [c, d]);

        let c = epilogue.sum(2, row);
        epilogue.decide(1, row, [a, b, c]);
    }
    [prologue.finish([0, 0]), main.finish([4, 4]), epilogue.finish([0, 0])]
}

/// The gates and writes of one round of a loop, while they are being listed. Signal `4x + y` is the
/// cell in row y of column x.
struct Round<'a> {
    circuit: &'a GateList,
    ternary: bool,
    gates: Vec<Gate>,
    /// Each signal to be stored, with its address.
    writes: Vec<(usize, Address)>,
}

impl Round<'_> {
    /// Returns the signal of a gate, which is added unless an equal one is there already.
    fn gate(&mut self, table: u8, inputs: [usize; 3]) -> usize {
        if !self.ternary && table & 1 == 1 {
            // No instruction of two inputs inverts its result.
            let inverse = self.gate(!table, inputs);
            return self.gate(X ^ Y, [inverse, ONES_SIGNAL, ONES_SIGNAL]);
        }
        let gate = Gate { table, inputs };
        let index = self.gates.iter().position(|known| *known == gate).unwrap_or_else(|| {
            self.gates.push(gate);
            self.gates.len() - 1
        });
        ONES_SIGNAL + 1 + index
    }

    /// Sums the three cells of `column` that start at `row`, which is 0 or 1. The gates are those of
    /// the precompiled circuits' full adder.
    fn sum(&mut self, column: usize, row: usize) -> Sum {
        let [x, y, z] = [3 * row, 1, 2].map(|row| 4 * column + row);
        if self.ternary {
            let ones = self.gate(0x96, [x, y, z]);
            return [ones, self.gate(0x8E, [ones, y, z])];
        }
        let (either, both) = (self.gate(X ^ Y, [y, z, z]), self.gate(X & Y, [y, z, z]));
        let carried = self.gate(X & Y, [either, x, x]);
        [self.gate(X ^ Y, [either, x, x]), self.gate(X | Y, [both, carried, carried])]
    }

    /// Computes the cell in the middle of the line that starts at `row` of `column`, from the sums of
    /// its three lines, and stores it one row higher.
    fn decide(&mut self, column: usize, row: usize, sums: [Sum; 3]) {
        let inputs = [sums.as_flattened(), &[4 * column + row + 1]].concat();
        let next_state =
            self.circuit.evaluate(&inputs, |table, inputs| self.gate(table, inputs))[0];
        self.writes.push((next_state, (Base::First, 2 * column + row)));
    }

    /// Passes the sums that start at `row` of two columns on to the next round.
    fn carry(&mut self, row: usize, sums: [Sum; 2]) {
        let slots = (4 * row..).map(|slot| (Base::CarriedOut, slot));
        self.writes.extend(sums.into_iter().flatten().zip(slots));
    }

    fn finish(self, strides: [usize; 2]) -> LoopPlan {
        let cells = (0..CELLS).map(|cell| {
            (if cell % 4 < 2 { Base::First } else { Base::Second }, cell / 4 * 2 + cell % 2)
        });
        let carried = (0..CARRIED).map(|slot| (Base::CarriedIn, slot));
        let reads: Vec<Address> = cells.chain(carried).chain([ONES]).collect();
        let (outputs, writes) = self.writes.into_iter().unzip();
        let list = only_needed_gates(&GateList { inputs: reads.len(), gates: self.gates, outputs });
        LoopPlan { reads, list, writes, strides }
    }
}
