//! Lays a circuit out as the body of a loop: what it reads, its gates, and what it writes.
//!
//! Each iteration, or *round*, of the dense engine's loop computes 2x2 cells from four columns
//! `a b c d`, and then moves on by two columns. Any value that depends only on `a` and `b` was
//! computed in the round before, when they were `c` and `d`, and is *carried* from there through
//! memory.

use crate::circuit::simplify::{X, Y};
use crate::circuit::synthesis::{Network, NetworkNode, Synthesis, Wire};
use crate::circuit::{Gate, GateList};
use rustc_hash::FxHashMap;

/// The five pointer arguments of a generated loop, in the order in which they are passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    /// The pointer to the upper pair of rows, or in the one-cell loop to the input lines.
    First,
    /// The pointer to the lower pair of rows, or in the one-cell loop to the results.
    Second,
    /// The pointer to the values that the previous iteration of the loop left for this one.
    CarriedIn,
    /// The pointer to the values that this iteration of the loop leaves for the next. It is swapped
    /// with `CarriedIn` after each iteration.
    CarriedOut,
    /// The pointer to the scratch buffer for spilled registers. Its first word is all ones.
    Scratch,
}

/// The address of a word in memory: a base pointer, and an offset from it in words.
pub(super) type Address = (Base, usize);

/// The address of the constant word of all ones.
pub(super) const ONES: Address = (Base::Scratch, 0);

/// The body of one loop before register allocation: its gates, and the memory that they read and
/// write.
pub(super) struct LoopPlan {
    /// The address from which each input of `list` is read.
    pub reads: Vec<Address>,
    pub list: GateList,
    /// The address to which each output of `list` is written.
    pub writes: Vec<Address>,
    /// The number of words by which the loop's first two pointer arguments advance after each
    /// iteration.
    pub strides: [usize; 2],
}

/// Plans a loop that computes one word of cells in each iteration, from a 3x3 block of words, and
/// then moves on by three words, which are one row or column of the block.
pub(super) fn for_one_cell(Synthesis { network, output }: &Synthesis) -> LoopPlan {
    let place = |node: usize| match network.nodes[node] {
        NetworkNode::Input(cell) => Some((Base::First, cell)),
        _ => None,
    };
    Lowering::new(network, &place).finish(&[(*output, (Base::Second, 0))], &[], [3, 1])
}

/// Plans the three loops that advance a pair of rows: a prologue that only computes the values that
/// the first two columns pass on to the next iteration, the main loop, and an epilogue for a last
/// odd column.
///
/// The flags say whether the rule is unchanged when its columns, or its rows, are mirrored. If so,
/// half of the cells use the mirrored circuit, and the two halves share the gates that read only
/// the middle two columns or rows.
pub(super) fn for_pairs(
    synthesis: &Synthesis,
    [mirrors_columns, mirrors_rows]: [bool; 2],
) -> [LoopPlan; 3] {
    // The network's input `4x + y` is the cell in row y of column x.
    let mut network = Network::new();
    let mut cell = |right: usize, lower: usize| {
        let along = |offset: usize, index: usize, mirrors: bool| {
            if mirrors && offset == 1 { 3 - index } else { offset + index }
        };
        let place = |cell: usize| {
            4 * along(right, cell / 3, mirrors_columns) + along(lower, cell % 3, mirrors_rows)
        };
        let next_state =
            network.copy(&synthesis.network, synthesis.output, &place, &mut FxHashMap::default());
        (next_state, (Base::First, 2 * (right + 1) + lower))
    };
    let cells = [cell(0, 0), cell(1, 0), cell(0, 1), cell(1, 1)];

    // The columns that each node depends on, as a bit mask.
    let mut columns: Vec<u8> = Vec::new();
    for node in &network.nodes {
        columns.push(match *node {
            NetworkNode::False => 0,
            NetworkNode::Input(cell) => 1 << (cell / 4),
            NetworkNode::And(one, other) | NetworkNode::Xor(one, other) => {
                columns[one.node()] | columns[other.node()]
            }
        });
    }
    // An input cell is carried only if the previous round overwrote it: the upper two of column
    // `a`.
    let can_be_carried = |node: usize| match network.nodes[node] {
        NetworkNode::Input(cell) => cell < 2,
        _ => (1..=0b11).contains(&columns[node]),
    };
    let mut carried: Vec<usize> = cells.iter().map(|(wire, _)| wire.node()).collect();
    for (number, node) in network.nodes.iter().enumerate() {
        if !can_be_carried(number)
            && let NetworkNode::And(one, other) | NetworkNode::Xor(one, other) = node
        {
            carried.extend([one.node(), other.node()]);
        }
    }
    carried.retain(|&node| can_be_carried(node));
    carried.sort_unstable();
    carried.dedup();

    // The values to carry into the next round are the same nodes, two columns further right.
    let before = network.clone();
    let mut copies = FxHashMap::default();
    let next: Vec<usize> = carried
        .iter()
        .map(|&node| network.copy(&before, Wire::of(node), &|cell| cell + 8, &mut copies).node())
        .collect();
    let in_rows = |node: usize| match network.nodes[node] {
        NetworkNode::Input(cell) => {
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

/// The state for turning a graph of AND and XOR nodes into the gates that a processor has: AND, OR,
/// XOR and AND NOT.
///
/// No gate computes `!x & !y`. Such a node is computed *inverted*, as `x | y`, and the gates that
/// read it allow for that.
struct Lowering<'a> {
    network: &'a Network,
    /// A function that returns the address of a node that is read from memory, or `None` for a node
    /// that must be computed.
    in_memory: &'a dyn Fn(usize) -> Option<Address>,
    /// Whether each node is computed as its inverse.
    is_inverted: Vec<bool>,
    /// The signal of each node that has been lowered: an index into `gates`, or `FIRST_READ` plus
    /// an index into `reads`. Signals get their final numbers once the number of reads is known.
    signals: FxHashMap<usize, usize>,
    reads: Vec<Address>,
    gates: Vec<Gate>,
}

/// The provisional signal number of the first read, which is higher than that of any gate.
const FIRST_READ: usize = 1 << 20;

impl<'a> Lowering<'a> {
    fn new(network: &'a Network, in_memory: &'a dyn Fn(usize) -> Option<Address>) -> Self {
        let mut is_inverted: Vec<bool> = Vec::new();
        for node in &network.nodes {
            let needs_not = |wire: &Wire| is_inverted[wire.node()] != wire.is_inverted();
            is_inverted.push(match node {
                // The constant 0 is read from the word of all ones.
                NetworkNode::False => true,
                NetworkNode::Input(_) => false,
                NetworkNode::And(one, other) => needs_not(one) && needs_not(other),
                NetworkNode::Xor(one, other) => needs_not(one) != needs_not(other),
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

    /// Returns whether the value that is computed for `wire`'s node is the inverse of `wire`.
    fn needs_not(&self, wire: Wire) -> bool {
        self.is_inverted[wire.node()] != wire.is_inverted()
    }

    /// Appends a gate of two inputs, and returns its signal.
    fn gate(&mut self, table: u8, x: usize, y: usize) -> usize {
        self.gates.push(Gate { table, inputs: [x, y, y] });
        self.gates.len() - 1
    }

    /// Returns the signal of `node`, after emitting any gates and reads that it still needs. Gates
    /// are emitted depth first, which keeps few values live at once.
    fn signal(&mut self, node: usize) -> usize {
        if let Some(&signal) = self.signals.get(&node) {
            return signal;
        }
        let signal = match ((self.in_memory)(node), self.network.nodes[node]) {
            (None, kind @ (NetworkNode::And(one, other) | NetworkNode::Xor(one, other))) => {
                let (x, y) = (self.signal(one.node()), self.signal(other.node()));
                match (kind, self.needs_not(one), self.needs_not(other)) {
                    (NetworkNode::Xor(..), ..) => self.gate(X ^ Y, x, y),
                    (_, false, false) => self.gate(X & Y, x, y),
                    (_, true, true) => self.gate(X | Y, x, y),
                    (_, true, false) => self.gate(!X & Y, x, y),
                    (_, false, true) => self.gate(!X & Y, y, x),
                }
            }
            (place, _) => {
                self.reads.push(place.unwrap_or(ONES));
                FIRST_READ + self.reads.len() - 1
            }
        };
        self.signals.insert(node, signal);
        signal
    }

    /// Builds the loop body that writes each wire in `cells` to its address, and leaves the nodes
    /// in `carried` for the next iteration, in consecutive `CarriedOut` slots.
    ///
    /// A carried node is stored as it is computed, even if that is inverted. The node that stands
    /// for it in the next round has the same structure, and so expects the same inversion.
    fn finish(
        mut self,
        cells: &[(Wire, Address)],
        carried: &[usize],
        strides: [usize; 2],
    ) -> LoopPlan {
        let mut outputs = Vec::new();
        for &(wire, _) in cells {
            let mut signal = self.signal(wire.node());
            // A cell that is only copied goes through a gate too, so that it is read before it is
            // overwritten.
            let is_copy = signal >= FIRST_READ && wire.node() != Wire::FALSE.node();
            if self.needs_not(wire) || is_copy {
                let table = if self.needs_not(wire) { X ^ Y } else { X & Y };
                let ones = self.signal(Wire::FALSE.node());
                signal = self.gate(table, signal, ones);
            }
            outputs.push(signal);
        }
        outputs.extend(carried.iter().map(|&node| self.signal(node)));
        let mut writes: Vec<Address> = cells.iter().map(|&(_, address)| address).collect();
        writes.extend((0..carried.len()).map(|slot| (Base::CarriedOut, slot)));
        let inputs = self.reads.len();
        let numbered = |signal: usize| signal.checked_sub(FIRST_READ).unwrap_or(inputs + signal);
        let renumber = |gate: &Gate| Gate { inputs: gate.inputs.map(numbered), ..*gate };
        let gates = self.gates.iter().map(renumber).collect();
        let list = GateList { inputs, gates, outputs: outputs.into_iter().map(numbered).collect() };
        LoopPlan { reads: self.reads, list, writes, strides }
    }
}
