//! The function that a rule's circuit must compute, and an unoptimised circuit to start from.

use super::draft::{
    AND, AND_NOT, DraftCircuit, INPUTS, OR, SignalTable, XOR, binary_gate, table_of,
};

/// The signal number of the cell's own state.
const ME: usize = 6;

/// A rule as a function of the seven inputs.
pub(super) struct RuleSpec {
    /// The truth table of each input.
    pub inputs: Vec<SignalTable>,
    /// The cell's next state.
    pub target: SignalTable,
    /// The input combinations that can occur. The circuit's output for the others does not matter.
    pub possible: SignalTable,
}

/// Returns the number of live cells in line 0, 1 or 2 of the input combination `row`.
fn line_sum(row: u32, line: u32) -> u32 {
    row >> (2 * line) & 3
}

impl RuleSpec {
    /// Describes the rule under which `next_state(is_alive, live_neighbours)` is a cell's next state.
    pub fn new(next_state: impl Fn(bool, usize) -> bool) -> Self {
        let alive = |row: u32| row >> ME == 1;
        let total = |row: u32| (0..3).map(|line| line_sum(row, line)).sum::<u32>();
        let common = |row: u32| line_sum(row, 1) + line_sum(row, 2);
        Self {
            inputs: (0..INPUTS).map(|bit| table_of(|row| row >> bit & 1 == 1)).collect(),
            target: table_of(|row| {
                let neighbours = total(row).checked_sub(alive(row).into());
                neighbours.is_some_and(|count| count <= 8 && next_state(alive(row), count as usize))
            }),
            // The cell is itself in `b` or `c`.
            possible: table_of(|row| common(row) != if alive(row) { 0 } else { 6 }),
        }
    }

    /// Returns whether `circuit` computes the rule on every input combination that can occur.
    pub fn is_solved_by(&self, circuit: &DraftCircuit) -> bool {
        let signals = circuit.simulate(&self.inputs, None);
        signals.last().is_some_and(|output| (output ^ self.target) & self.possible == 0)
    }

    /// Returns a correct but large circuit, from which the search starts. It adds the lines in
    /// binary, and then ORs together the cases that give a live cell.
    pub fn first_circuit(&self) -> DraftCircuit {
        let mut circuit = DraftCircuit::default();
        let mut gate = |function, x, y| circuit.push(binary_gate(function, x, y));
        let twos = [1, 3, 5];
        let mut add = |x, y, z| {
            let half = gate(XOR, y, z);
            let carries = [gate(AND, y, z), gate(AND, half, x)];
            (gate(XOR, half, x), gate(OR, carries[0], carries[1]))
        };
        let (one, carry) = add(0, 2, 4);
        let (two, four) = add(twos[0], twos[1], twos[2]);
        let carry_four = gate(AND, two, carry);
        let bits = [
            one,
            gate(XOR, two, carry),
            gate(XOR, four, carry_four),
            gate(AND, four, carry_four),
            ME,
        ];
        let mut output = gate(XOR, ME, ME);

        let signals = circuit.simulate(&self.inputs, None);
        let mut uncovered = self.target & self.possible;
        while uncovered != 0 {
            let row = uncovered.trailing_zeros();
            let is_set = |signal: usize| signals[signal] >> row & 1 == 1;
            let mut case = bits.into_iter().find(|&bit| is_set(bit)).unwrap_or(ME);
            let mut covered = SignalTable::MAX;
            for bit in bits {
                case =
                    circuit.push(binary_gate(if is_set(bit) { AND } else { AND_NOT }, case, bit));
                covered &= if is_set(bit) { signals[bit] } else { !signals[bit] };
            }
            output = circuit.push(binary_gate(OR, output, case));
            uncovered &= !covered;
        }
        circuit.pruned(output)
    }
}
