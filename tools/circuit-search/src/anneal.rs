//! Simulated annealing over circuits that are all correct.
//!
//! A move picks a gate, works out on which inputs its value reaches the output, and rebuilds it
//! from other signals in any way that agrees on those inputs. Gates that nothing reads any more
//! fall away.

use crate::circuit::{AND, AND_NOT, Circuit, Gate, INPUTS, OR, Table, XOR, minterm};
use crate::problem::Problem;
use fastrand::Rng;

const BINARY_FUNCTIONS: [u8; 4] = [AND, OR, XOR, AND_NOT];

pub struct Annealer<'a> {
    pub problem: &'a Problem,
    /// Whether a gate may be any function of three inputs.
    pub ternary: bool,
    pub rng: Rng,
}

impl Annealer<'_> {
    /// The cheapest circuit met in a walk of `moves` moves.
    pub fn walk(&mut self, moves: u32) -> Circuit {
        let temperature = 0.6 + 1.6 * self.rng.f64();
        let mut current = self.problem.first_circuit();
        let mut best = current.clone();
        let (mut current_cost, mut best_cost) = (current.cost(), best.cost());
        for _ in 0..moves {
            let Some(next) = self.rewire(&current) else { continue };
            let cost = next.cost();
            if self.rng.f64() < ((current_cost as f64 - cost as f64) / temperature).exp() {
                (current, current_cost) = (next, cost);
                if cost < best_cost {
                    (best, best_cost) = (current.clone(), cost);
                }
            }
        }
        best
    }

    fn rewire(&mut self, circuit: &Circuit) -> Option<Circuit> {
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

    fn random_gate(&mut self, pool: &[usize]) -> Gate {
        let [x, y, z] = [(); 3].map(|()| pool[self.rng.usize(..pool.len())]);
        if self.ternary {
            Gate { function: self.rng.u8(..), inputs: [x, y, z] }
        } else {
            Gate::binary(BINARY_FUNCTIONS[self.rng.usize(..4)], x, y)
        }
    }

    fn ternary_match(
        &mut self,
        signals: &[Table],
        usable: &[usize],
        wanted: Table,
        care: Table,
    ) -> Option<Gate> {
        let (ones, zeros) = (wanted & care, !wanted & care);
        for (i, &x) in usable.iter().enumerate() {
            for (j, &y) in usable[..i].iter().enumerate() {
                for &z in &usable[..j] {
                    let case = |row: u8| minterm([signals[x], signals[y], signals[z]], row);
                    if (0..8).all(|row| case(row) & ones == 0 || case(row) & zeros == 0) {
                        let meets = |table: Table| {
                            (0..8)
                                .fold(0, |rows, row| rows | u8::from(case(row) & table != 0) << row)
                        };
                        // Rows that never matter are set at random.
                        let function = (meets(ones) | self.rng.u8(..)) & !meets(zeros);
                        return Some(Gate { function, inputs: [x, y, z] });
                    }
                }
            }
        }
        None
    }
}

fn binary_match(signals: &[Table], usable: &[usize], wanted: Table, care: Table) -> Option<Gate> {
    for &first in usable {
        for &second in usable {
            let (x, y) = (signals[first], signals[second]);
            let outputs = [x & y, x | y, x ^ y, x & !y];
            if let Some(found) = outputs.iter().position(|output| (output ^ wanted) & care == 0) {
                return Some(Gate::binary(BINARY_FUNCTIONS[found], first, second));
            }
        }
    }
    None
}
