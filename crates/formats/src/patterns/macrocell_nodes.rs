//! Turns the nodes of a macrocell file into a quadtree with many states, and back.
//!
//! A file has one tree whose smallest nodes hold states. In memory there is a two-state tree for each
//! bit plane, so [`PlaneTrees`] adds each node of the file to every plane.

use crate::error::Result;
use crate::input::scanner::reserve;
use std::collections::HashMap;
use std::io::{self, Write};
use swarlife_core::{Node, Quadtree, StateNode, TreeBuilder};

/// The square that one line of a macrocell file describes. In a set of planes, bit i stands for
/// plane i.
#[derive(Clone, Copy)]
pub(super) enum FileNode {
    /// A square of 8x8 cells with (x, y) in bit 8y + x, and the set of planes that have them.
    Leaf { cells: u64, planes: u16 },
    /// A square of 2x2 cells, with the set of planes that have each cell, in reading order.
    Cells([u16; 4]),
    /// A square of level 2 or more, with the numbers that its quarters have in the file.
    Branch { level: u8, quarters: [usize; 4] },
}

/// The trees that the nodes of a macrocell file have made so far, one for each plane.
#[derive(Default)]
pub(super) struct PlaneTrees {
    /// The level of each node of the file.
    pub levels: Vec<u8>,
    planes: Vec<PlaneTree>,
}

/// The tree of one plane, while it is being built.
#[derive(Default)]
struct PlaneTree {
    builder: TreeBuilder,
    /// For each node of the file, its number in `builder`. A node that is smaller than a leaf has its
    /// cells here instead, with (x, y) in bit 8y + x.
    numbers: Vec<u32>,
}

impl PlaneTrees {
    /// Adds the file's next node. The quarters of a branch must be earlier nodes, one level down.
    pub fn add(&mut self, node: FileNode) -> Result<()> {
        let (level, planes) = match node {
            FileNode::Leaf { planes, .. } => (3, planes),
            FileNode::Cells([a, b, c, d]) => (1, a | b | c | d),
            FileNode::Branch { level, .. } => (level, 0),
        };
        while self.planes.len() <= planes.max(1).ilog2() as usize {
            let mut plane = PlaneTree::default();
            reserve(&mut plane.numbers, self.levels.len(), "the tree")?;
            plane.numbers.resize(self.levels.len(), 0);
            self.planes.push(plane);
        }
        for (index, plane) in self.planes.iter_mut().enumerate() {
            let bit = |planes: u16| planes >> index & 1;
            let number = match node {
                FileNode::Leaf { cells, planes } => {
                    plane.builder.add(Node::Leaf(cells * u64::from(bit(planes))))?
                }
                FileNode::Cells(cells) => plane.join(1, cells.map(|planes| bit(planes).into()))?,
                FileNode::Branch { quarters, .. } => {
                    let own =
                        |number: usize| number.checked_sub(1).map_or(0, |it| plane.numbers[it]);
                    plane.join(level, quarters.map(own))?
                }
            };
            reserve(&mut plane.numbers, 1, "the tree")?;
            plane.numbers.push(number);
        }
        reserve(&mut self.levels, 1, "the tree")?;
        self.levels.push(level);
        Ok(())
    }

    /// Returns the tree of each plane, with the file's last node as its root.
    pub fn finish(self) -> impl Iterator<Item = Result<Quadtree>> {
        let level = self.levels.last().copied().unwrap_or(3);
        self.planes.into_iter().map(move |PlaneTree { mut builder, numbers }| {
            let mut root = numbers.last().copied().unwrap_or(0);
            if level < 3 {
                // A root that is smaller than a leaf goes in the middle of one.
                root = builder.add(Node::Leaf(u64::from(root) << (9 * (4 - level))))?;
            }
            Ok(builder.finish(root)?)
        })
    }
}

impl PlaneTree {
    /// Returns the entry in `numbers` for a square of `level` whose `quarters` have these entries.
    fn join(&mut self, level: u8, quarters: [u32; 4]) -> Result<u32> {
        if level > 3 {
            return Ok(self.builder.add(Node::Branch { level, quarters })?);
        }
        let half = 1 << (level - 1);
        let shifted = quarters.iter().zip([0, half, 8 * half, 9 * half]);
        let cells = shifted.fold(0, |cells, (&quarter, shift)| cells | u64::from(quarter) << shift);
        Ok(if level == 3 { self.builder.add(Node::Leaf(cells))? } else { cells as u32 })
    }
}

/// Writes the nodes of `tree` in the form for more than two states, whose smallest nodes are 2x2.
pub(super) fn write_states(out: &mut dyn Write, tree: &Quadtree) -> io::Result<()> {
    let mut writer = NodeWriter { out, numbers: HashMap::new() };
    // The number in the file of each node of the tree, after that of the empty square.
    let mut numbers = vec![0];
    for node in tree.zipped().map_err(io::Error::other)?.nodes {
        numbers.push(match node {
            StateNode::Leaf(states) => writer.write_square(&states[..], 3)?,
            StateNode::Branch { level, quarters } => {
                writer.write_node(level, quarters.map(|number| numbers[number as usize]))?
            }
        });
    }
    Ok(())
}

/// A writer of macrocell nodes that writes each distinct one only once.
struct NodeWriter<'a> {
    out: &'a mut dyn Write,
    /// The number of each node that has been written, by its level and quarters.
    numbers: HashMap<(u8, [usize; 4]), usize>,
}

impl NodeWriter<'_> {
    /// Writes a node unless it is empty or has been written, and returns its number.
    fn write_node(&mut self, level: u8, quarters: [usize; 4]) -> io::Result<usize> {
        if quarters == [0; 4] {
            return Ok(0);
        }
        let next = self.numbers.len() + 1;
        let number = *self.numbers.entry((level, quarters)).or_insert(next);
        if number == next {
            let [nw, ne, sw, se] = quarters;
            writeln!(self.out, "{level} {nw} {ne} {sw} {se}")?;
        }
        Ok(number)
    }

    /// Writes the macrocell node for a square that is `2^level` cells wide. Its top left cell is `states[0]`,
    /// and its rows start 8 elements apart. Returns the node's number in the file, or the state of a single cell.
    fn write_square(&mut self, states: &[u8], level: u8) -> io::Result<usize> {
        let Some(lower) = level.checked_sub(1) else { return Ok(states[0].into()) };
        let [nw, ne, sw, se] =
            [0, 1, 8, 9].map(|offset| self.write_square(&states[offset << lower..], lower));
        self.write_node(level, [nw?, ne?, sw?, se?])
    }
}
