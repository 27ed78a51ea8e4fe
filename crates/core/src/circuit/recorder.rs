//! Turns a circuit into a list of gates, by running it on wires that note what is done to them.

use super::simplify::{X, Y, Z, apply, merge_gates, only_needed_gates};
use super::synthesis::{Effort, Node, Synthesis, synthesis_of};
use super::{Circuit, CircuitJob, Gate, GateList, Line, Logic, RuleCircuit, with_circuit};
use crate::AnyRule;
use std::cell::RefCell;
use std::ops::{BitAnd, BitOr, BitXor};

thread_local! {
    /// The list that is being recorded. Operators have no argument through which to pass it.
    static LIST: RefCell<GateList> =
        const { RefCell::new(GateList { inputs: 0, gates: Vec::new(), outputs: Vec::new() }) };
}

pub(super) fn record<const TERNARY: bool>(rule: &AnyRule) -> RuleCircuit {
    if let Some(rule) = rule.as_outer_totalistic() {
        return with_circuit::<Wire<TERNARY>, _>(rule, Record);
    }
    let synthesis = synthesis_of(&rule.table(), Effort::Thorough);
    let pair = list_of::<TERNARY, 12, 2>(|cells| [0, 3].map(|top| run(&synthesis, &cells[top..])));
    // Its lines are not summed, but passed on as they are.
    RuleCircuit { line: list_of::<TERNARY, 3, 3>(|cells| cells), pair }
}

fn run<const TERNARY: bool>(
    Synthesis { network, output }: &Synthesis,
    cells: &[Wire<TERNARY>],
) -> Wire<TERNARY> {
    let mut wires: Vec<Wire<TERNARY>> = Vec::new();
    for (number, node) in network.nodes.iter().enumerate() {
        // No other gate reads the output, so it can take on the output's inversion.
        let is_inverted = number == output.node() && output.is_inverted();
        let gate = |combine: fn(u8, u8) -> u8,
                    one: super::synthesis::Wire,
                    other: super::synthesis::Wire| {
            let table = combine(X ^ filled(one.is_inverted()), Y ^ filled(other.is_inverted()));
            Wire::gate(table ^ filled(is_inverted), [one, other, other].map(|it| wires[it.node()]))
        };
        wires.push(match *node {
            Node::False => Wire::Constant(is_inverted),
            Node::Input(cell) => cells[cell] ^ Wire::Constant(is_inverted),
            Node::And(one, other) => gate(|x, y| x & y, one, other),
            Node::Xor(one, other) => gate(|x, y| x ^ y, one, other),
        });
    }
    wires[output.node()]
}

struct Record;

impl<const TERNARY: bool> CircuitJob<Wire<TERNARY>> for Record {
    type Output = RuleCircuit;

    fn run<C: Circuit<Wire<TERNARY>>>(self, mut circuit: C) -> RuleCircuit {
        let line = list_of(|[left, middle, right]| {
            let [line, _] = C::lines([left, middle, right, middle]);
            [line.ones, line.twos, line.centre]
        });
        let pair = list_of(|signals: [_; 12]| {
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

fn list_of<const TERNARY: bool, const INPUTS: usize, const OUTPUTS: usize>(
    function: impl FnOnce([Wire<TERNARY>; INPUTS]) -> [Wire<TERNARY>; OUTPUTS],
) -> GateList {
    LIST.set(GateList { inputs: INPUTS, gates: Vec::new(), outputs: Vec::new() });
    let outputs = function(std::array::from_fn(Wire::Signal)).map(|wire| match wire {
        Wire::Signal(signal) => signal,
        Wire::Constant(bit) => signal_of(Gate { table: filled(bit), inputs: [0; 3] }),
    });
    let list = LIST.with_borrow(|list| {
        only_needed_gates(&GateList { outputs: outputs.into(), ..list.clone() })
    });
    if TERNARY { merge_gates(list) } else { list }
}

fn filled(bit: bool) -> u8 {
    if bit { u8::MAX } else { 0 }
}

/// Adds a gate to the list, unless it is there already.
fn signal_of(gate: Gate) -> usize {
    LIST.with_borrow_mut(|list| {
        let index = list.gates.iter().position(|known| *known == gate).unwrap_or_else(|| {
            list.gates.push(gate);
            list.gates.len() - 1
        });
        list.inputs + index
    })
}

#[derive(Clone, Copy)]
enum Wire<const TERNARY: bool> {
    Constant(bool),
    Signal(usize),
}

impl<const TERNARY: bool> Wire<TERNARY> {
    /// Records a gate in its simplest form: with no constant or repeated inputs, and the rest in order.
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
            Self::Constant(bit) => filled(bit),
            Self::Signal(signal) => [X, Y, Z][signals.partition_point(|&other| other < signal)],
        });
        match apply(table, tables) {
            0 => Self::Constant(false),
            u8::MAX => Self::Constant(true),
            X => Self::Signal(signals[0]),
            table => {
                let inputs = [0, 1, 2].map(|index| *signals.get(index).unwrap_or(&signals[0]));
                Self::Signal(signal_of(Gate { table, inputs }))
            }
        }
    }
}

impl<const TERNARY: bool> Logic for Wire<TERNARY> {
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
        impl<const TERNARY: bool> $operator for Wire<TERNARY> {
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
