//! A circuit as a graph of AND and XOR gates, in which any wire can be inverted for free.
//!
//! Equal gates are created only once (structural hashing). So when a circuit is laid out for
//! several neighbouring cells, the gates that they have in common are shared automatically.

use rustc_hash::FxHashMap;
use std::ops::Not;

/// A reference to the output of a node, possibly inverted. It holds twice the node's index, plus
/// one if it is inverted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Wire(u32);

impl Wire {
    /// The constant 0, which is the first node of every network.
    pub const FALSE: Self = Self(0);

    /// Returns the uninverted output of the node with this index.
    pub fn of(node: usize) -> Self {
        Self(2 * node as u32)
    }

    /// Returns the index of the node that drives this wire.
    pub fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_inverted(self) -> bool {
        self.0 % 2 == 1
    }

    pub fn inverted_if(self, condition: bool) -> Self {
        Self(self.0 ^ u32::from(condition))
    }
}

impl Not for Wire {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

/// A node of a [`Network`]: the constant 0, a numbered input, or a gate on two wires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NetworkNode {
    False,
    Input(usize),
    And(Wire, Wire),
    Xor(Wire, Wire),
}

/// A graph of AND and XOR gates, in which no two nodes are equal.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    /// The nodes in order of evaluation: each comes after the nodes that it reads.
    pub nodes: Vec<NetworkNode>,
    /// The index in `nodes` of each input and gate, for finding duplicates.
    numbers: FxHashMap<NetworkNode, usize>,
}

impl Network {
    pub fn new() -> Self {
        Self { nodes: vec![NetworkNode::False], numbers: FxHashMap::default() }
    }

    /// Returns the output of `node`, which is appended unless an equal node exists.
    fn add(&mut self, node: NetworkNode) -> Wire {
        Wire::of(*self.numbers.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        }))
    }

    pub fn input(&mut self, number: usize) -> Wire {
        self.add(NetworkNode::Input(number))
    }

    pub fn and(&mut self, one: Wire, other: Wire) -> Wire {
        match (one.min(other), one.max(other)) {
            (first, second) if first == Wire::FALSE || first == !second => Wire::FALSE,
            (first, second) if first == !Wire::FALSE || first == second => second,
            (first, second) => self.add(NetworkNode::And(first, second)),
        }
    }

    pub fn or(&mut self, one: Wire, other: Wire) -> Wire {
        !self.and(!one, !other)
    }

    pub fn xor(&mut self, one: Wire, other: Wire) -> Wire {
        let plain = match (one.node().min(other.node()), one.node().max(other.node())) {
            (first, second) if first == second => Wire::FALSE,
            (0, second) => Wire::of(second),
            (first, second) => self.add(NetworkNode::Xor(Wire::of(first), Wire::of(second))),
        };
        plain.inverted_if(one.is_inverted() != other.is_inverted())
    }

    /// Adds the gates that sum two bits, and returns the sum and the carry.
    pub fn half_adder(&mut self, x: Wire, y: Wire) -> (Wire, Wire) {
        (self.xor(x, y), self.and(x, y))
    }

    /// Adds the gates that sum three bits, and returns the sum and the carry. Two of the five gates
    /// read only `y` and `z`, so calls that have those arguments in common share them.
    pub fn full_adder(&mut self, x: Wire, y: Wire, z: Wire) -> (Wire, Wire) {
        let (either, both) = self.half_adder(y, z);
        let carried = self.and(either, x);
        (self.xor(either, x), self.or(both, carried))
    }

    /// Copies into this network the part of `source` that `wire` depends on, and returns the copy
    /// of `wire`. Input i of `source` becomes input `renumber(i)`.
    ///
    /// `copies` caches the copy of each node of `source`, so it may be reused only with the same
    /// `source` and `renumber`.
    pub fn copy(
        &mut self,
        source: &Self,
        wire: Wire,
        renumber: &dyn Fn(usize) -> usize,
        copies: &mut FxHashMap<usize, Wire>,
    ) -> Wire {
        if let Some(copy) = copies.get(&wire.node()) {
            return copy.inverted_if(wire.is_inverted());
        }
        let mut copy_of = |wire| self.copy(source, wire, renumber, copies);
        let copy = match source.nodes[wire.node()] {
            NetworkNode::False => Wire::FALSE,
            NetworkNode::Input(number) => self.input(renumber(number)),
            node @ (NetworkNode::And(one, other) | NetworkNode::Xor(one, other)) => {
                let (one, other) = (copy_of(one), copy_of(other));
                let gate = if matches!(node, NetworkNode::And(..)) { Self::and } else { Self::xor };
                gate(self, one, other)
            }
        };
        copies.insert(wire.node(), copy);
        copy.inverted_if(wire.is_inverted())
    }
}
