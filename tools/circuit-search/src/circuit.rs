//! A logic circuit over the seven signals that decide a cell, simulated on all inputs at once.

/// A signal's truth table: one bit for each of the 128 combinations of the seven inputs.
pub type TruthTable = u128;

/// The names of the inputs, in the order of their signal numbers. `a` is the outer line of three
/// cells, and `b` and `c` are the two lines that a pair of adjacent cells has in common. `ones` and
/// `twos` are the binary digits of a line's sum, and `me` is the cell itself.
pub const INPUTS: [&str; 7] = ["a.ones", "a.twos", "b.ones", "b.twos", "c.ones", "c.twos", "me"];

/// The function of an AND gate. Like the constants below it, this is a truth table in which bit
/// `4x + 2y + z` is the output for the inputs x, y and z.
pub const AND: u8 = 0xC0;
pub const OR: u8 = 0xFC;
pub const XOR: u8 = 0x3C;
pub const AND_NOT: u8 = 0x30;

/// A gate, as its function and the numbers of the signals that it reads. A gate of two inputs
/// repeats the second as its third.
#[derive(Clone, Copy)]
pub struct SearchGate {
    pub function: u8,
    pub inputs: [usize; 3],
}

impl SearchGate {
    pub fn binary(function: u8, x: usize, y: usize) -> Self {
        Self { function, inputs: [x, y, y] }
    }

    /// Returns the truth table of the gate's output, given those of all earlier signals.
    pub fn evaluate(self, signals: &[TruthTable]) -> TruthTable {
        let [x, y, z] = self.inputs.map(|input| signals[input]);
        match self.function {
            AND => x & y,
            OR => x | y,
            XOR => x ^ y,
            AND_NOT => x & !y,
            function => (0..8)
                .filter(|row| function >> row & 1 == 1)
                .fold(0, |table, row| table | minterm([x, y, z], row)),
        }
    }
}

/// Returns the input combinations for which the signals x, y and z are the binary digits of `row`,
/// with x the highest.
pub fn minterm([x, y, z]: [TruthTable; 3], row: u8) -> TruthTable {
    let literal = |signal: TruthTable, bit: u8| if row & bit == 0 { !signal } else { signal };
    literal(x, 4) & literal(y, 2) & literal(z, 1)
}

/// Returns the truth table of `predicate`, which is called with each input combination from 0 to
/// 127.
pub fn table_of(predicate: impl Fn(u32) -> bool) -> TruthTable {
    (0..128).filter(|&row| predicate(row)).fold(0, |table, row| table | 1 << row)
}

/// A circuit, as its gates in order of evaluation. Gate `i` is signal `7 + i`, and the last gate is
/// the output.
#[derive(Clone, Default)]
pub struct Netlist {
    pub gates: Vec<SearchGate>,
}

impl Netlist {
    /// Appends a gate and returns its signal.
    pub fn push(&mut self, gate: SearchGate) -> usize {
        self.gates.push(gate);
        INPUTS.len() + self.gates.len() - 1
    }

    /// Returns the truth table of every signal. If `inverted` is the index of a gate, that gate's
    /// output is flipped, which shows where it affects later signals.
    pub fn simulate(&self, inputs: &[TruthTable], inverted: Option<usize>) -> Vec<TruthTable> {
        let mut signals = Vec::with_capacity(128);
        signals.extend_from_slice(inputs);
        for (index, gate) in self.gates.iter().enumerate() {
            let table = gate.evaluate(&signals);
            signals.push(if inverted == Some(index) { !table } else { table });
        }
        signals
    }

    /// Returns, for each signal, whether it is one of `sources` or depends on one.
    pub fn downstream(&self, sources: &[usize]) -> Vec<bool> {
        let mut reached = vec![false; INPUTS.len() + self.gates.len()];
        for &source in sources {
            reached[source] = true;
        }
        for (index, gate) in self.gates.iter().enumerate() {
            reached[INPUTS.len() + index] |= gate.inputs.iter().any(|&input| reached[input]);
        }
        reached
    }

    /// Returns the number of gates that two adjacent cells need. A gate that depends only on the
    /// lines `b` and `c` serves both cells, and every other gate counts twice.
    pub fn cost(&self) -> usize {
        let unshared = self.downstream(&[0, 1, 6]);
        unshared[INPUTS.len()..].iter().map(|&own| 1 + usize::from(own)).sum()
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
        let Some(index) = signal.checked_sub(INPUTS.len()) else { return signal };
        if let Some(name) = renamed[index] {
            return name;
        }
        let gate = self.gates[index];
        let inputs = gate.inputs.map(|input| self.copy_into(copy, input, renamed));
        *renamed[index].insert(copy.push(SearchGate { inputs, ..gate }))
    }

    /// Formats the circuit as the body of a Rust function.
    pub fn to_rust(&self) -> String {
        let name = |signal: usize| match signal.checked_sub(INPUTS.len()) {
            Some(index) => format!("g{index}"),
            None => INPUTS[signal].to_owned(),
        };
        let lines = self.gates.iter().enumerate().map(|(index, gate)| {
            let [x, y, z] = gate.inputs.map(name);
            let value = match gate.function {
                AND => format!("{x} & {y}"),
                OR => format!("{x} | {y}"),
                XOR => format!("{x} ^ {y}"),
                AND_NOT => format!("{x}.and_not({y})"),
                function => format!("W::ternary::<{function:#04X}>({x}, {y}, {z})"),
            };
            if index + 1 == self.gates.len() { value } else { format!("let g{index} = {value};") }
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}
