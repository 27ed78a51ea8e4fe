//! A circuit as a graph of AND and XOR gates, in which any wire can be inverted for free.
//!
//! Equal gates are made only once. So when a circuit is laid out for several neighbouring cells, what
//! they have in common is shared without anyone asking for it.

use rustc_hash::FxHashMap;
use std::ops::Not;

/// The output of a node, or its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Wire(u32);

impl Wire {
    pub const FALSE: Self = Self(0);

    pub fn of(node: usize) -> Self {
        Self(2 * node as u32)
    }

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    False,
    Input(usize),
    And(Wire, Wire),
    Xor(Wire, Wire),
}

/// Each node comes after those that it reads.
#[derive(Clone, Debug)]
pub(crate) struct Network {
    pub nodes: Vec<Node>,
    numbers: FxHashMap<Node, usize>,
}

impl Network {
    pub fn new() -> Self {
        Self { nodes: vec![Node::False], numbers: FxHashMap::default() }
    }

    fn add(&mut self, node: Node) -> Wire {
        Wire::of(*self.numbers.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        }))
    }

    pub fn input(&mut self, number: usize) -> Wire {
        self.add(Node::Input(number))
    }

    pub fn and(&mut self, one: Wire, other: Wire) -> Wire {
        match (one.min(other), one.max(other)) {
            (first, second) if first == Wire::FALSE || first == !second => Wire::FALSE,
            (first, second) if first == !Wire::FALSE || first == second => second,
            (first, second) => self.add(Node::And(first, second)),
        }
    }

    pub fn or(&mut self, one: Wire, other: Wire) -> Wire {
        !self.and(!one, !other)
    }

    pub fn xor(&mut self, one: Wire, other: Wire) -> Wire {
        let plain = match (one.node().min(other.node()), one.node().max(other.node())) {
            (first, second) if first == second => Wire::FALSE,
            (0, second) => Wire::of(second),
            (first, second) => self.add(Node::Xor(Wire::of(first), Wire::of(second))),
        };
        plain.inverted_if(one.is_inverted() != other.is_inverted())
    }

    /// A full adder: the sum and the carry. Two of its five gates read only `y` and `z`.
    pub fn add_three(&mut self, x: Wire, y: Wire, z: Wire) -> (Wire, Wire) {
        let (either, both) = (self.xor(y, z), self.and(y, z));
        let carried = self.and(either, x);
        (self.xor(either, x), self.or(both, carried))
    }

    /// Builds here the part of `source` that leads to `wire`, with each input where `place` says.
    /// `copies` has the nodes that were copied so already.
    pub fn copy(
        &mut self,
        source: &Self,
        wire: Wire,
        place: &dyn Fn(usize) -> usize,
        copies: &mut FxHashMap<usize, Wire>,
    ) -> Wire {
        let copy =
            copies.get(&wire.node()).copied().unwrap_or_else(|| match source.nodes[wire.node()] {
                Node::False => Wire::FALSE,
                Node::Input(number) => self.input(place(number)),
                node @ (Node::And(one, other) | Node::Xor(one, other)) => {
                    let [one, other] =
                        [one, other].map(|wire| self.copy(source, wire, place, copies));
                    if matches!(node, Node::And(..)) {
                        self.and(one, other)
                    } else {
                        self.xor(one, other)
                    }
                }
            });
        copies.insert(wire.node(), copy);
        copy.inverted_if(wire.is_inverted())
    }
}
