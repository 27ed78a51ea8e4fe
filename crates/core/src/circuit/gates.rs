//! Circuits as data, for programs that print or compile them.

/// A logic gate that computes any Boolean function of up to three signals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Gate {
    /// The gate's truth table: bit `4x + 2y + z` is the output for the inputs x, y and z.
    pub table: u8,
    /// The numbers of the signals that are the inputs x, y and z. If the gate needs fewer than
    /// three, its table ignores the rest.
    pub inputs: [usize; 3],
}

/// Gates in an order in which they can be evaluated.
///
/// Signals are numbered from 0: first the list's inputs, and then the result of each gate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct GateList {
    /// The number of input signals.
    pub(super) inputs: usize,
    pub(super) gates: Vec<Gate>,
    /// The signal number of each output.
    pub(super) outputs: Vec<usize>,
}

impl GateList {
    /// Returns the gates, in order of evaluation.
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// Evaluates the gates on `inputs`, and returns the list's outputs. The callback
    /// `gate(table, [x, y, z])` computes the result of one gate.
    ///
    /// Panics if the length of `inputs` is not the list's number of inputs.
    pub fn evaluate<T: Copy>(&self, inputs: &[T], mut gate: impl FnMut(u8, [T; 3]) -> T) -> Vec<T> {
        assert_eq!(inputs.len(), self.inputs, "the number of a gate list's inputs");
        let mut signals = inputs.to_vec();
        for Gate { table, inputs } in &self.gates {
            signals.push(gate(*table, inputs.map(|input| signals[input])));
        }
        self.outputs.iter().map(|&output| signals[output]).collect()
    }
}
