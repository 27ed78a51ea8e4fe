//! Lays a circuit out as the body of a loop: what it reads, its gates, and what it writes.
//!
//! The dense engine's loop decides 2x2 cells from four columns `a b c d`, and moves on by two. Whatever
//! depends only on `a` and `b` was worked out in the round before, when they were `c` and `d`, and is
//! *carried* from there.

use crate::circuit::simplify::{X, Y};
use crate::circuit::synthesis::{Network, Node, Synthesis, Wire};
use crate::circuit::{Gate, GateList};
use rustc_hash::FxHashMap;

/// The pointers that a loop is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    /// The upper pair of rows, or the lines.
    First,
    /// The lower pair of rows, or the results.
    Second,
    /// These two change places after each round.
    CarriedIn,
    CarriedOut,
    /// Its first word is all ones.
    Scratch,
}

/// A word in memory, by its index from a pointer.
pub(super) type Place = (Base, usize);

pub(super) const ONES: Place = (Base::Scratch, 0);

pub(super) struct Plan {
    /// Where each of the list's inputs is.
    pub reads: Vec<Place>,
    pub list: GateList,
    /// Where each of its outputs goes.
    pub writes: Vec<Place>,
    /// The words by which the first two pointers move on after a round.
    pub strides: [usize; 2],
}

/// One cell a round, from three lines of three words.
pub(super) fn for_one_cell(Synthesis { network, output }: &Synthesis) -> Plan {
    let place = |node: usize| {
        if let Node::Input(cell) = network.nodes[node] { Some((Base::First, cell)) } else { None }
    };
    Lowering::new(network, &place).finish(&[(*output, (Base::Second, 0))], &[], [3, 1])
}

/// Three loops: one that only fills what is carried, from the first two columns; the main one; and one for a
/// last odd column. The input in row y of column x is `4x + y`.
///
/// If the rule is the same in a mirror, half of the cells use the mirrored circuit. Gates that read only the
/// middle two columns or rows are then the same for both halves.
pub(super) fn for_pairs(
    synthesis: &Synthesis,
    [mirrors_columns, mirrors_rows]: [bool; 2],
) -> [Plan; 3] {
    let mut network = Network::new();
    let mut cell = |right: usize, lower: usize| {
        let along = |offset: usize, index: usize, mirrors: bool| {
            if mirrors && offset == 1 { 3 - index } else { offset + index }
        };
        let place = |cell: usize| {
            4 * along(right, cell / 3, mirrors_columns) + along(lower, cell % 3, mirrors_rows)
        };
        (
            network.copy(&synthesis.network, synthesis.output, &place, &mut FxHashMap::default()),
            (Base::First, 2 * (right + 1) + lower),
        )
    };
    let cells = [cell(0, 0), cell(1, 0), cell(0, 1), cell(1, 1)];

    // A bit for each column that a node depends on.
    let mut columns: Vec<u8> = Vec::new();
    for node in &network.nodes {
        columns.push(match *node {
            Node::False => 0,
            Node::Input(cell) => 1 << (cell / 4),
            Node::And(one, other) | Node::Xor(one, other) => {
                columns[one.node()] | columns[other.node()]
            }
        });
    }
    // Of the cells themselves, only the upper two of `a` have been overwritten.
    let can_be_carried = |node: usize| match network.nodes[node] {
        Node::Input(cell) => cell < 2,
        _ => (1..=0b11).contains(&columns[node]),
    };
    let mut carried: Vec<usize> = cells.iter().map(|(wire, _)| wire.node()).collect();
    for (_, node) in network.nodes.iter().enumerate().filter(|(number, _)| !can_be_carried(*number))
    {
        if let Node::And(one, other) | Node::Xor(one, other) = node {
            carried.extend([one.node(), other.node()]);
        }
    }
    carried.retain(|&node| can_be_carried(node));
    carried.sort_unstable();
    carried.dedup();

    let (before, mut copies) = (network.clone(), FxHashMap::default());
    let next: Vec<usize> = carried
        .iter()
        .map(|&node| network.copy(&before, Wire::of(node), &|cell| cell + 8, &mut copies).node())
        .collect();
    let in_rows = |node: usize| match network.nodes[node] {
        Node::Input(cell) => {
            Some((if cell % 4 < 2 { Base::First } else { Base::Second }, cell / 4 * 2 + cell % 2))
        }
        _ => None,
    };
    let in_memory = |node: usize| {
        carried.binary_search(&node).ok().map(|slot| (Base::CarriedIn, slot)).or(in_rows(node))
    };
    [
        Lowering::new(&network, &in_rows).finish(&[], &carried, [0, 0]),
        Lowering::new(&network, &in_memory).finish(&cells, &next, [4, 4]),
        Lowering::new(&network, &in_memory).finish(&[cells[0], cells[2]], &[], [0, 0]),
    ]
}

/// Turns nodes into the gates that a processor has: AND, OR, XOR and AND NOT.
///
/// There is no gate for `!x & !y`. So such a node is computed *inverted*, as `x | y`, and its readers allow for that.
struct Lowering<'a> {
    network: &'a Network,
    in_memory: &'a dyn Fn(usize) -> Option<Place>,
    is_inverted: Vec<bool>,
    /// The signal of each node so far. Reads are numbered from `READS`, until their count is known.
    signals: FxHashMap<usize, usize>,
    reads: Vec<Place>,
    gates: Vec<Gate>,
}

const READS: usize = 1 << 20;

impl<'a> Lowering<'a> {
    fn new(network: &'a Network, in_memory: &'a dyn Fn(usize) -> Option<Place>) -> Self {
        let mut is_inverted: Vec<bool> = Vec::new();
        for node in &network.nodes {
            let needs_not = |wire: &Wire| is_inverted[wire.node()] != wire.is_inverted();
            is_inverted.push(match node {
                // It is read as the word of ones.
                Node::False => true,
                Node::Input(_) => false,
                Node::And(one, other) => needs_not(one) && needs_not(other),
                Node::Xor(one, other) => needs_not(one) != needs_not(other),
            });
        }
        Self {
            network,
            in_memory,
            is_inverted,
            signals: FxHashMap::default(),
            reads: Vec::new(),
            gates: Vec::new(),
        }
    }

    fn needs_not(&self, wire: Wire) -> bool {
        self.is_inverted[wire.node()] != wire.is_inverted()
    }

    fn gate(&mut self, table: u8, x: usize, y: usize) -> usize {
        self.gates.push(Gate { table, inputs: [x, y, y] });
        self.gates.len() - 1
    }

    /// Gates come out depth first, which keeps few values waiting.
    fn signal(&mut self, node: usize) -> usize {
        if let Some(&signal) = self.signals.get(&node) {
            return signal;
        }
        let signal = match ((self.in_memory)(node), self.network.nodes[node]) {
            (None, kind @ (Node::And(one, other) | Node::Xor(one, other))) => {
                let (x, y) = (self.signal(one.node()), self.signal(other.node()));
                match (kind, self.needs_not(one), self.needs_not(other)) {
                    (Node::Xor(..), ..) => self.gate(X ^ Y, x, y),
                    (_, false, false) => self.gate(X & Y, x, y),
                    (_, true, true) => self.gate(X | Y, x, y),
                    (_, true, false) => self.gate(!X & Y, x, y),
                    (_, false, true) => self.gate(!X & Y, y, x),
                }
            }
            (place, _) => {
                self.reads.push(place.unwrap_or(ONES));
                READS + self.reads.len() - 1
            }
        };
        self.signals.insert(node, signal);
        signal
    }

    /// A carried node is stored as it is computed, inverted or not. Its reader has the same shape, and so expects the same.
    fn finish(mut self, cells: &[(Wire, Place)], carried: &[usize], strides: [usize; 2]) -> Plan {
        let mut outputs = Vec::new();
        for &(wire, _) in cells {
            let signal = self.signal(wire.node());
            // A cell that is only copied goes through a gate too, so that it is read before it is overwritten.
            let table = if self.needs_not(wire) { X ^ Y } else { X & Y };
            let needs_a_gate =
                self.needs_not(wire) || (signal >= READS && wire.node() != Wire::FALSE.node());
            let ones = needs_a_gate.then(|| self.signal(Wire::FALSE.node()));
            outputs.push(ones.map_or(signal, |ones| self.gate(table, signal, ones)));
        }
        outputs.extend(carried.iter().map(|&node| self.signal(node)).collect::<Vec<_>>());
        let writes = cells
            .iter()
            .map(|(_, place)| *place)
            .chain((0..carried.len()).map(|slot| (Base::CarriedOut, slot)));
        let inputs = self.reads.len();
        let numbered = |signal: usize| signal.checked_sub(READS).unwrap_or(inputs + signal);
        let gates = self
            .gates
            .iter()
            .map(|gate| Gate { inputs: gate.inputs.map(numbered), ..*gate })
            .collect();
        let list = GateList { inputs, gates, outputs: outputs.into_iter().map(numbered).collect() };
        Plan { reads: self.reads, list, writes: writes.collect(), strides }
    }
}
