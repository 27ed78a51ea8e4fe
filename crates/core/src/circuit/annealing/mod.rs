//! Finds a small circuit for an outer-totalistic rule, by simulated annealing over circuits that
//! are all correct.
//!
//! A move picks a gate, works out on which inputs its value reaches the output, and rebuilds it
//! from other signals in any way that agrees on those inputs. Gates that nothing reads any more
//! fall away. A few thousand moves, at run time, come within a tenth of what millions find.
//!
//! Start reading at [`anneal`]. [`problem`] states what the circuit must compute, and [`draft`] is
//! the circuit that is being improved.

mod draft;
mod problem;

use super::{Gate, GateList};
use crate::Rule;
use draft::{AND, AND_NOT, DraftCircuit, INPUTS, OR, SignalTable, XOR};
use draft::{binary_gate, evaluate, minterm};
use fastrand::Rng;
use problem::RuleSpec;

const BINARY_FUNCTIONS: [u8; 4] = [AND, OR, XOR, AND_NOT];
/// The temperatures of the first and the last move, in gates for two cells.
const TEMPERATURES: (f64, f64) = (1.5, 0.5);

/// Returns the smallest circuit for `rule`, on eight neighbours, that a walk of `moves` random moves
/// finds. If `ternary` is set, a gate may be any function of three inputs.
///
/// The circuit's inputs are the low and high digits of the sums of three lines, `a`, `b` and `c`, and
/// then the cell itself, which is in `b` or `c`. Its one output is the cell's next state. A gate that
/// reads only `b` and `c` counts as half, because the next cell shares it.
///
/// Without `ternary`, each gate is AND, OR, XOR or AND NOT, except that the last is inverted for a
/// rule with B0.
pub fn anneal(rule: Rule, ternary: bool, seed: u64, moves: u32) -> GateList {
    // None of those four gates turns zeros into a one, so such a rule is built as its opposite.
    let has_b0 = rule.next_state(false, 0);
    let problem = &RuleSpec::new(|is_alive, count| rule.next_state(is_alive, count) != has_b0);
    let best = Annealer { problem, ternary, rng: Rng::with_seed(seed) }.walk(moves);
    assert!(problem.is_solved_by(&best), "a circuit that was built for a rule does not compute it");
    let mut gates = best.gates;
    if has_b0 && let Some(last) = gates.last_mut() {
        last.table = !last.table;
    }
    GateList { inputs: INPUTS, outputs: vec![INPUTS + gates.len() - 1], gates }
}

/// The settings and random number generator of one annealing run.
struct Annealer<'a> {
    problem: &'a RuleSpec,
    /// Whether a gate may be any function of three inputs.
    ternary: bool,
    rng: Rng,
}

impl Annealer<'_> {
    /// Tries `moves` random moves at a falling temperature, and returns the cheapest circuit seen.
    fn walk(&mut self, moves: u32) -> DraftCircuit {
        let mut current = self.problem.first_circuit();
        let mut best = current.clone();
        let mut current_cost = current.cost();
        let mut best_cost = current_cost;
        for done in 0..moves {
            let Some(next) = self.rewire(&current) else { continue };
            let (first, last) = TEMPERATURES;
            let temperature = first + (last - first) * f64::from(done) / f64::from(moves);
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
    fn rewire(&mut self, circuit: &DraftCircuit) -> Option<DraftCircuit> {
        let index = self.rng.usize(..circuit.gates.len());
        let chosen = INPUTS + index;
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
            signals.push(evaluate(gate, &signals));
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
    fn random_gate(&mut self, pool: &[usize]) -> Gate {
        let [x, y, z] = [(); 3].map(|()| pool[self.rng.usize(..pool.len())]);
        if self.ternary {
            Gate { table: self.rng.u8(..), inputs: [x, y, z] }
        } else {
            binary_gate(BINARY_FUNCTIONS[self.rng.usize(..4)], x, y)
        }
    }

    /// Finds a gate on three of the `usable` signals that equals `wanted` on the input combinations
    /// in `care`. Returns `None` if there is no such gate.
    fn ternary_match(
        &mut self,
        signals: &[SignalTable],
        usable: &[usize],
        wanted: SignalTable,
        care: SignalTable,
    ) -> Option<Gate> {
        let (ones, zeros) = (wanted & care, !wanted & care);
        for (i, &x) in usable.iter().enumerate() {
            for (j, &y) in usable[..i].iter().enumerate() {
                // Where the first two inputs do not settle the output, the third must equal it or be
                // its opposite.
                let unsettled = [0, 2, 4, 6].map(|row| {
                    let cases = minterm([signals[x], signals[y], 0], row);
                    if cases & ones != 0 && cases & zeros != 0 { cases & care } else { 0 }
                });
                let settles = |&&z: &&usize| {
                    let mistakes = signals[z] ^ wanted;
                    unsettled.iter().all(|cases| cases & mistakes == 0 || cases & !mistakes == 0)
                };
                let Some(&z) = usable[..j].iter().find(settles) else { continue };
                let rows_meeting = |cases: SignalTable| {
                    let meets =
                        |row| minterm([signals[x], signals[y], signals[z]], row) & cases != 0;
                    (0..8).fold(0, |rows, row| rows | u8::from(meets(row)) << row)
                };
                // Rows that never matter are set at random.
                let table = (rows_meeting(ones) | self.rng.u8(..)) & !rows_meeting(zeros);
                return Some(Gate { table, inputs: [x, y, z] });
            }
        }
        None
    }
}

/// Finds a gate on two of the `usable` signals that equals `wanted` on the input combinations in
/// `care`. Returns `None` if there is no such gate.
fn binary_match(
    signals: &[SignalTable],
    usable: &[usize],
    wanted: SignalTable,
    care: SignalTable,
) -> Option<Gate> {
    usable.iter().find_map(|&first| {
        let x = signals[first];
        // This finds a second input that equals `value` on `cases`.
        let complete = |function: u8, cases: SignalTable, value: SignalTable| {
            let second = usable.iter().find(|&&second| (signals[second] ^ value) & cases == 0)?;
            Some(binary_gate(function, first, *second))
        };
        let mut gate = None;
        if wanted & care & !x == 0 {
            gate = complete(AND, care & x, wanted).or_else(|| complete(AND_NOT, care & x, !wanted));
        }
        if !wanted & care & x == 0 {
            gate = gate.or_else(|| complete(OR, care & !x, wanted));
        }
        gate.or_else(|| complete(XOR, care, wanted ^ x))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_walk_shrinks_a_circuit() {
        let rule = "B2478/S0356".parse().unwrap();
        for (ternary, most_gates) in [(false, 28), (true, 14)] {
            assert!(anneal(rule, ternary, 1, 0).gates.len() > 40);
            assert!(anneal(rule, ternary, 1, 3000).gates.len() <= most_gates);
        }
    }
}
