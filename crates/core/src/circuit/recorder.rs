//! Turns a circuit into a list of gates, by running it on [`Probe`]s: symbolic wires that record
//! each operation applied to them.

use super::compiled_rule::{CompiledRule, FoundCircuit};
use super::simplify::{X, Y, Z, apply, merge_gates, only_needed_gates};
use super::synthesis::{NetworkNode, Synthesis, Wire};
use super::{Circuit, CircuitJob, Gate, GateList, Line, Logic, with_circuit};
use crate::AnyRule;
use std::cell::RefCell;
use std::ops::{BitAnd, BitOr, BitXor};
use std::sync::Arc;

/// A rule as two lists of gates. The gates come from the circuits that the CPU engines run.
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
    line: GateList,
    pair: GateList,
}

impl RuleCircuit {
    /// Returns the logic gates that compute `rule` on hardware whose gates have two inputs.
    pub fn with_two_inputs(rule: &AnyRule) -> Self {
        record::<false>(rule)
    }

    /// Returns the logic gates that compute `rule` on hardware where a gate of three inputs costs
    /// no more than a gate of two.
    pub fn with_three_inputs(rule: &AnyRule) -> Self {
        record::<true>(rule)
    }

    /// Returns the logic gates that reduce three adjacent cells to the few bits that the rule needs
    /// of them, such as their sum. The gates' inputs are those cells, from left to right.
    pub fn line(&self) -> &GateList {
        &self.line
    }

    /// Returns the gates that turn the summaries of four rows of three cells, from top to bottom,
    /// into the next states of the middle cells of the second and third rows.
    pub fn pair(&self) -> &GateList {
        &self.pair
    }
}

thread_local! {
    /// The gate list that is being recorded. It is thread-local because operators such as `&` have
    /// no argument through which to pass it.
    static RECORDING: RefCell<GateList> =
        const { RefCell::new(GateList { inputs: 0, gates: Vec::new(), outputs: Vec::new() }) };
}

/// Returns the gate lists for `rule`. Gates have up to three inputs if `TERNARY`, and otherwise
/// two.
///
/// The lists are for jobs long enough to repay a GPU, so the search is thorough. If the rule has
/// both a precompiled circuit and one that a search has found, the one with fewer gates is returned.
pub(super) fn record<const TERNARY: bool>(rule: &AnyRule) -> RuleCircuit {
    let mut rule = CompiledRule::new(rule).expect("only a two-state rule has a circuit");
    rule.add_work(f64::INFINITY);
    let precompiled =
        rule.precompiled.map(|rule| with_circuit::<Probe<TERNARY>, _>(rule, RecordCircuit));
    let found = rule.found(TERNARY).map(|found| match found {
        FoundCircuit::OfSums(gates) => CircuitJob::<Probe<TERNARY>>::run(RecordCircuit, gates),
        FoundCircuit::OfCells(synthesis) => RuleCircuit {
            // This circuit reads cells, not sums, so its lines are passed on unchanged.
            line: record_list::<TERNARY, 3, 3>(|cells| cells),
            pair: record_list::<TERNARY, 12, 2>(|cells| {
                [0, 3].map(|top| replay(&synthesis, &cells[top..]))
            }),
        },
    });
    let gates_for_two_cells =
        |circuit: &RuleCircuit| 2 * circuit.line.gates.len() + circuit.pair.gates.len();
    precompiled
        .into_iter()
        .chain(found)
        .min_by_key(gates_for_two_cells)
        .expect("every rule has one of them")
}

/// Records the logic gates that a search found for a rule, with the first nine of `cells` as their
/// inputs, and returns their output.
fn replay<const TERNARY: bool>(
    Synthesis { network, output }: &Synthesis,
    cells: &[Probe<TERNARY>],
) -> Probe<TERNARY> {
    let mut wires: Vec<Probe<TERNARY>> = Vec::new();
    for (number, node) in network.nodes.iter().enumerate() {
        // No other gate reads the output, so it can take on the output's inversion.
        let is_inverted = number == output.node() && output.is_inverted();
        let gate = |combine: fn(u8, u8) -> u8, one: Wire, other: Wire| {
            let table = combine(X ^ table_of(one.is_inverted()), Y ^ table_of(other.is_inverted()));
            Probe::gate(
                table ^ table_of(is_inverted),
                [one, other, other].map(|it| wires[it.node()]),
            )
        };
        wires.push(match *node {
            NetworkNode::False => Probe::Constant(is_inverted),
            NetworkNode::Input(cell) => cells[cell] ^ Probe::Constant(is_inverted),
            NetworkNode::And(one, other) => gate(|x, y| x & y, one, other),
            NetworkNode::Xor(one, other) => gate(|x, y| x ^ y, one, other),
        });
    }
    wires[output.node()]
}

/// An annealed circuit is recorded by evaluating its gates on probes.
impl<const TERNARY: bool> Circuit<Probe<TERNARY>> for Arc<GateList> {
    fn first(
        &mut self,
        a: Line<Probe<TERNARY>>,
        b: Line<Probe<TERNARY>>,
        c: Line<Probe<TERNARY>>,
        me: Probe<TERNARY>,
    ) -> Probe<TERNARY> {
        self.evaluate(&[a.ones, a.twos, b.ones, b.twos, c.ones, c.twos, me], Probe::gate)[0]
    }
}

/// A callback that lists the gates of whichever logic circuit it is given, as a [`RuleCircuit`].
struct RecordCircuit;

impl<const TERNARY: bool> CircuitJob<Probe<TERNARY>> for RecordCircuit {
    type Output = RuleCircuit;

    fn run<C: Circuit<Probe<TERNARY>>>(self, mut circuit: C) -> RuleCircuit {
        let line = record_list(|[left, middle, right]| {
            let [line, _] = C::lines([left, middle, right, middle]);
            [line.ones, line.twos, line.centre]
        });
        let pair = record_list(|signals: [_; 12]| {
            let [a, b, c, d] = [0, 3, 6, 9].map(|at| Line {
                ones: signals[at],
                twos: signals[at + 1],
                centre: signals[at + 2],
            });
            [circuit.first(a, b, c, b.centre), circuit.second(b, c, d, c.centre)]
        });
        RuleCircuit { line, pair }
    }
}

/// Runs `function` on fresh inputs, and returns the gates that it applied, simplified.
fn record_list<const TERNARY: bool, const INPUTS: usize, const OUTPUTS: usize>(
    function: impl FnOnce([Probe<TERNARY>; INPUTS]) -> [Probe<TERNARY>; OUTPUTS],
) -> GateList {
    RECORDING.set(GateList { inputs: INPUTS, gates: Vec::new(), outputs: Vec::new() });
    let outputs = function(std::array::from_fn(Probe::Signal)).map(|wire| match wire {
        Probe::Signal(signal) => signal,
        Probe::Constant(bit) => add_gate(Gate { table: table_of(bit), inputs: [0; 3] }),
    });
    let list = RECORDING.with_borrow(|list| {
        only_needed_gates(&GateList { outputs: outputs.into(), ..list.clone() })
    });
    if TERNARY { merge_gates(list) } else { list }
}

/// Returns the truth table of a gate whose output is always `bit`.
fn table_of(bit: bool) -> u8 {
    if bit { u8::MAX } else { 0 }
}

/// Adds `gate` to the list that is being recorded, unless an equal gate is there already, and
/// returns the number of its signal.
fn add_gate(gate: Gate) -> usize {
    RECORDING.with_borrow_mut(|list| {
        let index = list.gates.iter().position(|known| *known == gate).unwrap_or_else(|| {
            list.gates.push(gate);
            list.gates.len() - 1
        });
        list.inputs + index
    })
}

/// A symbolic wire, which is a constant or a signal of the list that is being recorded. Operating
/// on it records a gate. `TERNARY` is whether gates may have three inputs.
#[derive(Clone, Copy)]
enum Probe<const TERNARY: bool> {
    Constant(bool),
    Signal(usize),
}

impl<const TERNARY: bool> Probe<TERNARY> {
    /// Records the gate `table` on `wires`, and returns its output. The gate is put in its simplest
    /// form: constant and repeated inputs are folded into the table, and the rest are sorted.
    fn gate(table: u8, wires: [Self; 3]) -> Self {
        let mut signals: Vec<usize> = (wires.iter())
            .filter_map(|wire| match *wire {
                Self::Signal(signal) => Some(signal),
                Self::Constant(_) => None,
            })
            .collect();
        signals.sort_unstable();
        signals.dedup();
        let tables = wires.map(|wire| match wire {
            Self::Constant(bit) => table_of(bit),
            Self::Signal(signal) => [X, Y, Z][signals.partition_point(|&other| other < signal)],
        });
        match apply(table, tables) {
            0 => Self::Constant(false),
            u8::MAX => Self::Constant(true),
            X => Self::Signal(signals[0]),
            table => {
                let inputs = [0, 1, 2].map(|index| *signals.get(index).unwrap_or(&signals[0]));
                Self::Signal(add_gate(Gate { table, inputs }))
            }
        }
    }
}

impl<const TERNARY: bool> Logic for Probe<TERNARY> {
    const HAS_TERNARY: bool = TERNARY;

    fn filled(bit: bool) -> Self {
        Self::Constant(bit)
    }

    fn and_not(self, other: Self) -> Self {
        Self::gate(X & !Y, [self, other, other])
    }

    fn ternary<const TABLE: i32>(x: Self, y: Self, z: Self) -> Self {
        Self::gate(TABLE as u8, [x, y, z])
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident) => {
        impl<const TERNARY: bool> $operator for Probe<TERNARY> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::gate(X.$method(Y), [self, other, other])
            }
        }
    };
}
operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);
