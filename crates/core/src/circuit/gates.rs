//! Circuits as data, for programs that print or compile them.

use super::recorder;
use crate::AnyRule;

/// Any function of up to three signals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Gate {
    /// The output is bit `4x + 2y + z` of this, where x, y and z are the inputs.
    pub table: u8,
    /// The numbers of the signals x, y and z. The table ignores any that the gate does not need.
    pub inputs: [usize; 3],
}

/// Gates in an order in which they can be evaluated.
///
/// Signals are numbered from 0: first the list's inputs, and then the result of each gate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GateList {
    pub(super) inputs: usize,
    pub(super) gates: Vec<Gate>,
    pub(super) outputs: Vec<usize>,
}

impl GateList {
    /// The gates.
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// The outputs for these inputs, where `gate(table, [x, y, z])` gives the result of one gate.
    ///
    /// Panics unless there are as many inputs as the list has.
    pub fn evaluate<T: Copy>(&self, inputs: &[T], mut gate: impl FnMut(u8, [T; 3]) -> T) -> Vec<T> {
        assert_eq!(inputs.len(), self.inputs, "the number of a gate list's inputs");
        let mut signals = inputs.to_vec();
        for Gate { table, inputs } in &self.gates {
            signals.push(gate(*table, inputs.map(|input| signals[input])));
        }
        self.outputs.iter().map(|&output| signals[output]).collect()
    }
}

/// A rule as two lists of gates. They come from the circuits that the engines of the CPU run.
///
/// A *line* is three cells side by side. [`line`](Self::line) turns a line into a few signals, and
/// [`pair`](Self::pair) turns the signals of four lines, one below another, into the next states
/// of the two cells in the middle. A later release may have other gates and other signals.
///
/// ```
/// use swarlife_core::{AnyRule, RuleCircuit};
///
/// let life = RuleCircuit::with_three_inputs(&AnyRule::default());
/// let gate = |table: u8, [x, y, z]: [u8; 3]| table >> (4 * x + 2 * y + z) & 1;
/// let blinker = [[0, 0, 0], [0, 0, 0], [1, 1, 1], [0, 0, 0]];
/// let signals = blinker.map(|cells| life.line().evaluate(&cells, gate)).concat();
/// assert_eq!(life.pair().evaluate(&signals, gate), [1, 1]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RuleCircuit {
    pub(super) line: GateList,
    pub(super) pair: GateList,
}

impl RuleCircuit {
    /// The circuit for hardware whose gates have two inputs.
    pub fn with_two_inputs(rule: &AnyRule) -> Self {
        recorder::record::<false>(rule)
    }

    /// The circuit for hardware on which a gate of three inputs costs no more than one of two.
    pub fn with_three_inputs(rule: &AnyRule) -> Self {
        recorder::record::<true>(rule)
    }

    /// From three cells, left to right, to the signals of their line.
    pub fn line(&self) -> &GateList {
        &self.line
    }

    /// From the signals of four lines, top to bottom, to the middle cells of the second and the third.
    pub fn pair(&self) -> &GateList {
        &self.pair
    }
}
