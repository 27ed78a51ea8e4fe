//! A logic circuit over the seven signals that decide a cell, simulated on all inputs at once.

/// One bit for each of the 128 combinations of the seven inputs.
pub type Table = u128;

/// The inputs, in the order of their signal numbers. `a` is the outer line of three cells,
/// and `b` and `c` are the two lines that a pair of adjacent cells has in common.
pub const INPUTS: [&str; 7] = ["a.ones", "a.twos", "b.ones", "b.twos", "c.ones", "c.twos", "me"];

/// Gate functions as truth tables: bit `4x + 2y + z` is the output for the inputs x, y, z.
pub const AND: u8 = 0xC0;
pub const OR: u8 = 0xFC;
pub const XOR: u8 = 0x3C;
pub const AND_NOT: u8 = 0x30;

/// A gate. One with two inputs repeats the second as its third.
#[derive(Clone, Copy)]
pub struct Gate {
    pub function: u8,
    pub inputs: [usize; 3],
}

impl Gate {
    pub fn binary(function: u8, x: usize, y: usize) -> Self {
        Self { function, inputs: [x, y, y] }
    }

    pub fn evaluate(self, signals: &[Table]) -> Table {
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

/// Where the three signals spell `row` in binary.
pub fn minterm([x, y, z]: [Table; 3], row: u8) -> Table {
    let literal = |signal: Table, bit: u8| if row & bit == 0 { !signal } else { signal };
    literal(x, 4) & literal(y, 2) & literal(z, 1)
}

/// The table of a predicate on the input combination.
pub fn table_of(predicate: impl Fn(u32) -> bool) -> Table {
    (0..128).filter(|&row| predicate(row)).fold(0, |table, row| table | 1 << row)
}

/// Gates in order of evaluation. Gate `i` is signal `7 + i`, and the last is the output.
#[derive(Clone, Default)]
pub struct Circuit {
    pub gates: Vec<Gate>,
}

impl Circuit {
    /// Appends a gate and returns its signal.
    pub fn push(&mut self, gate: Gate) -> usize {
        self.gates.push(gate);
        INPUTS.len() + self.gates.len() - 1
    }

    /// Every signal's table, with the gate `inverted` giving the opposite of its answer.
    pub fn simulate(&self, inputs: &[Table], inverted: Option<usize>) -> Vec<Table> {
        let mut signals = Vec::with_capacity(128);
        signals.extend_from_slice(inputs);
        for (index, gate) in self.gates.iter().enumerate() {
            let table = gate.evaluate(&signals);
            signals.push(if inverted == Some(index) { !table } else { table });
        }
        signals
    }

    /// Which signals depend on any of `sources`, the sources included.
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

    /// Gates for two adjacent cells: one that reads only `b` and `c` serves both.
    pub fn cost(&self) -> usize {
        let unshared = self.downstream(&[0, 1, 6]);
        unshared[INPUTS.len()..].iter().map(|&own| 1 + usize::from(own)).sum()
    }

    /// The gates that `output` needs, back in order of evaluation.
    pub fn pruned(&self, output: usize) -> Self {
        let mut renamed = vec![None; self.gates.len()];
        let mut pruned = Self::default();
        self.copy_into(&mut pruned, output, &mut renamed);
        pruned
    }

    fn copy_into(&self, copy: &mut Self, signal: usize, renamed: &mut [Option<usize>]) -> usize {
        let Some(index) = signal.checked_sub(INPUTS.len()) else { return signal };
        if let Some(name) = renamed[index] {
            return name;
        }
        let gate = self.gates[index];
        let inputs = gate.inputs.map(|input| self.copy_into(copy, input, renamed));
        *renamed[index].insert(copy.push(Gate { inputs, ..gate }))
    }

    /// The circuit as the body of a Rust function.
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
