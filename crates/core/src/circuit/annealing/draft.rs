//! A logic circuit over the seven signals that decide a cell, simulated on all inputs at once.

use crate::circuit::Gate;

/// A signal's truth table: one bit for each of the 128 combinations of the seven inputs.
pub(super) type SignalTable = u128;

/// The number of input signals. They are the low and high digits of the sums of the lines `a`, `b`
/// and `c`, and the cell itself. Two adjacent cells have `b` and `c` in common.
pub(super) const INPUTS: usize = 7;

/// The function of an AND gate. Like the constants below it, this is a truth table in which bit
/// `4x + 2y + z` is the output for the inputs x, y and z.
pub(super) const AND: u8 = 0xC0;
pub(super) const OR: u8 = 0xFC;
pub(super) const XOR: u8 = 0x3C;
pub(super) const AND_NOT: u8 = 0x30;

/// Returns a gate of two inputs. Such a gate repeats its second input as its third.
pub(super) fn binary_gate(table: u8, x: usize, y: usize) -> Gate {
    Gate { table, inputs: [x, y, y] }
}

/// Returns the truth table of the output of `gate`, given those of all earlier signals.
pub(super) fn evaluate(gate: Gate, signals: &[SignalTable]) -> SignalTable {
    let [x, y, z] = gate.inputs.map(|input| signals[input]);
    match gate.table {
        AND => x & y,
        OR => x | y,
        XOR => x ^ y,
        AND_NOT => x & !y,
        table => {
            let row = |row: u8| SignalTable::from(table >> row & 1).wrapping_neg();
            let choose = |switch: SignalTable, if_off, if_on| (!switch & if_off) | (switch & if_on);
            let [a, b, c, d] = [0, 2, 4, 6].map(|even| choose(z, row(even), row(even + 1)));
            choose(x, choose(y, a, b), choose(y, c, d))
        }
    }
}

/// Returns the input combinations for which the signals x, y and z are the binary digits of `row`,
/// with x the highest.
pub(super) fn minterm([x, y, z]: [SignalTable; 3], row: u8) -> SignalTable {
    let literal = |signal: SignalTable, bit: u8| if row & bit == 0 { !signal } else { signal };
    literal(x, 4) & literal(y, 2) & literal(z, 1)
}

/// Returns the truth table of `predicate`, which is called with each input combination from 0 to
/// 127.
pub(super) fn table_of(predicate: impl Fn(u32) -> bool) -> SignalTable {
    (0..128).filter(|&row| predicate(row)).fold(0, |table, row| table | 1 << row)
}

/// A circuit, as its gates in order of evaluation. Gate `i` is signal `7 + i`, and the last gate is
/// the output.
#[derive(Clone, Default)]
pub(super) struct DraftCircuit {
    pub gates: Vec<Gate>,
}

impl DraftCircuit {
    /// Appends a gate and returns its signal.
    pub fn push(&mut self, gate: Gate) -> usize {
        self.gates.push(gate);
        INPUTS + self.gates.len() - 1
    }

    /// Returns the truth table of every signal. If `inverted` is the index of a gate, that gate's
    /// output is flipped, which shows where it affects later signals.
    pub fn simulate(&self, inputs: &[SignalTable], inverted: Option<usize>) -> Vec<SignalTable> {
        let mut signals = Vec::with_capacity(128);
        signals.extend_from_slice(inputs);
        for (index, gate) in self.gates.iter().enumerate() {
            let table = evaluate(*gate, &signals);
            signals.push(if inverted == Some(index) { !table } else { table });
        }
        signals
    }

    /// Returns, for each signal, whether it is one of `sources` or depends on one.
    pub fn downstream(&self, sources: &[usize]) -> Vec<bool> {
        let mut reached = vec![false; INPUTS + self.gates.len()];
        for &source in sources {
            reached[source] = true;
        }
        for (index, gate) in self.gates.iter().enumerate() {
            reached[INPUTS + index] |= gate.inputs.iter().any(|&input| reached[input]);
        }
        reached
    }

    /// Returns the number of gates that two adjacent cells need. A gate that depends only on the
    /// lines `b` and `c` serves both cells, and every other gate counts twice.
    pub fn cost(&self) -> usize {
        let unshared = self.downstream(&[0, 1, 6]);
        unshared[INPUTS..].iter().map(|&own| 1 + usize::from(own)).sum()
    }

    /// Returns a circuit of only the gates that the signal `output` needs, sorted back into order
    /// of evaluation.
    pub fn pruned(&self, output: usize) -> Self {
        let mut renamed = vec![None; self.gates.len()];
        let mut pruned = Self::default();
        self.copy_into(&mut pruned, output, &mut renamed);
        pruned
    }

    /// Appends the gates that `signal` needs to `copy`, and returns its signal number there.
    /// `renamed` holds the new signal number of each gate that has been copied already.
    fn copy_into(&self, copy: &mut Self, signal: usize, renamed: &mut [Option<usize>]) -> usize {
        let Some(index) = signal.checked_sub(INPUTS) else { return signal };
        if let Some(name) = renamed[index] {
            return name;
        }
        let gate = self.gates[index];
        let inputs = gate.inputs.map(|input| self.copy_into(copy, input, renamed));
        *renamed[index].insert(copy.push(Gate { inputs, ..gate }))
    }
}
