//! Simulated annealing over circuits that are all correct.
//!
//! A move picks a gate, works out on which inputs its value reaches the output, and rebuilds it
//! from other signals in any way that agrees on those inputs. Gates that nothing reads any more
//! fall away.

use crate::circuit::{AND, AND_NOT, INPUTS, Netlist, OR, SearchGate, TruthTable, XOR, minterm};
use crate::problem::RuleSpec;
use fastrand::Rng;

const BINARY_FUNCTIONS: [u8; 4] = [AND, OR, XOR, AND_NOT];

/// The settings and random number generator of one annealing run.
pub struct Annealer<'a> {
    pub problem: &'a RuleSpec,
    /// Whether a gate may be any function of three inputs.
    pub ternary: bool,
    pub rng: Rng,
}

impl Annealer<'_> {
    /// Tries `moves` random moves at one random temperature, and returns the cheapest circuit seen.
    pub fn walk(&mut self, moves: u32) -> Netlist {
        let temperature = 0.6 + 1.6 * self.rng.f64();
        let mut current = self.problem.first_circuit();
        let mut best = current.clone();
        let mut current_cost = current.cost();
        let mut best_cost = current_cost;
        for _ in 0..moves {
            let Some(next) = self.rewire(&current) else { continue };
            let cost = next.cost();
            if self.rng.f64() < ((current_cost as f64 - cost as f64) / temperature).exp() {
                current = next;
                current_cost = cost;
                if cost < best_cost {
                    best = current.clone();
                    best_cost = cost;
                }
            }
        }
        best
    }

    /// Makes one move: returns a copy of `circuit`, still correct, in which a random gate has been
    /// removed or rebuilt from other signals. Returns `None` if no replacement was found.
    fn rewire(&mut self, circuit: &Netlist) -> Option<Netlist> {
        let index = self.rng.usize(..circuit.gates.len());
        let chosen = INPUTS.len() + index;
        let mut signals = circuit.simulate(&self.problem.inputs, None);
        let output = signals.len() - 1;
        let inverted = circuit.simulate(&self.problem.inputs, Some(index));
        let care = (signals[output] ^ inverted[output]) & self.problem.possible;
        let wanted = signals[chosen];

        let downstream = circuit.downstream(&[chosen]);
        let mut usable: Vec<usize> =
            (0..signals.len()).filter(|&signal| !downstream[signal]).collect();
        let mut next = circuit.clone();
        let twin = usable.iter().find(|&&signal| (signals[signal] ^ wanted) & care == 0);
        if let Some(&twin) = twin.filter(|_| chosen != output) {
            for input in next.gates.iter_mut().flat_map(|gate| &mut gate.inputs) {
                *input = if *input == chosen { twin } else { *input };
            }
            return Some(next.pruned(output));
        }

        // Random spare gates let a move grow the circuit, and so leave a local minimum.
        let existing = usable.len();
        for _ in 0..if self.ternary { 6 } else { 24 } {
            let pool = if self.rng.u8(..4) == 0 { usable.len() } else { existing };
            let gate = self.random_gate(&usable[..pool]);
            signals.push(gate.evaluate(&signals));
            usable.push(next.push(gate));
        }
        self.rng.shuffle(&mut usable);
        next.gates[index] = if self.ternary {
            self.ternary_match(&signals, &usable, wanted, care)?
        } else {
            binary_match(&signals, &usable, wanted, care)?
        };
        Some(next.pruned(output))
    }

    /// Returns a gate with a random function, whose inputs are drawn from the signals in `pool`.
    fn random_gate(&mut self, pool: &[usize]) -> SearchGate {
        let [x, y, z] = [(); 3].map(|()| pool[self.rng.usize(..pool.len())]);
        if self.ternary {
            SearchGate { function: self.rng.u8(..), inputs: [x, y, z] }
        } else {
            SearchGate::binary(BINARY_FUNCTIONS[self.rng.usize(..4)], x, y)
        }
    }

    /// Finds a gate on three of the `usable` signals that equals `wanted` on the input combinations
    /// in `care`. Returns `None` if there is no such gate.
    fn ternary_match(
        &mut self,
        signals: &[TruthTable],
        usable: &[usize],
        wanted: TruthTable,
        care: TruthTable,
    ) -> Option<SearchGate> {
        let (ones, zeros) = (wanted & care, !wanted & care);
        for (i, &x) in usable.iter().enumerate() {
            for (j, &y) in usable[..i].iter().enumerate() {
                for &z in &usable[..j] {
                    let case = |row: u8| minterm([signals[x], signals[y], signals[z]], row);
                    if (0..8).all(|row| case(row) & ones == 0 || case(row) & zeros == 0) {
                        let meets = |table: TruthTable| {
                            (0..8)
                                .fold(0, |rows, row| rows | u8::from(case(row) & table != 0) << row)
                        };
                        // Rows that never matter are set at random.
                        let function = (meets(ones) | self.rng.u8(..)) & !meets(zeros);
                        return Some(SearchGate { function, inputs: [x, y, z] });
                    }
                }
            }
        }
        None
    }
}

/// Finds a gate on two of the `usable` signals that equals `wanted` on the input combinations in
/// `care`. Returns `None` if there is no such gate.
fn binary_match(
    signals: &[TruthTable],
    usable: &[usize],
    wanted: TruthTable,
    care: TruthTable,
) -> Option<SearchGate> {
    for &first in usable {
        for &second in usable {
            let (x, y) = (signals[first], signals[second]);
            let outputs = [x & y, x | y, x ^ y, x & !y];
            if let Some(found) = outputs.iter().position(|output| (output ^ wanted) & care == 0) {
                return Some(SearchGate::binary(BINARY_FUNCTIONS[found], first, second));
            }
        }
    }
    None
}
