//! Builds quadtrees that have no duplicate nodes and no empty margin around the root.

use super::{Node, Quadtree};
use crate::{Error, Pattern, Result, ensure_memory};
use rustc_hash::FxHashMap;

/// A builder that makes a [`Quadtree`] from the leaves up, and stores equal nodes only once.
#[derive(Debug, Default)]
pub struct TreeBuilder {
    nodes: Vec<Node>,
    /// The number of each node in `nodes`, which is its index plus 1.
    numbers: FxHashMap<Node, u32>,
}

impl TreeBuilder {
    /// Adds `node` unless an equal one is stored already, and returns its number. An empty node is
    /// not stored, and has the number 0.
    ///
    /// Fails if a quarter is neither 0 nor the number of a node one level down, or if memory runs
    /// out.
    pub fn add(&mut self, node: Node) -> Result<u32> {
        if let Node::Branch { level, quarters } = node {
            let fits = |&quarter: &u32| {
                quarter == 0
                    || self
                        .nodes
                        .get(quarter as usize - 1)
                        .is_some_and(|node| node.level() == level - 1)
            };
            if level < 4 || !quarters.iter().all(fits) {
                return Err(Error::Invalid(format!(
                    "the quarters of a node of level {level} must be earlier nodes, one level down"
                )));
            }
        }
        if matches!(node, Node::Leaf(0) | Node::Branch { quarters: [0, 0, 0, 0], .. }) {
            return Ok(0);
        }
        if self.nodes.len() == self.nodes.capacity() {
            let (more, purpose) = (self.nodes.len().max(16), || "the tree".to_owned());
            // The hash map takes up to three times as much memory as `nodes` does.
            let bytes = 4 * (more * size_of::<Node>()) as u128;
            ensure_memory(bytes, purpose)?;
            let mut reserve = || {
                self.nodes.try_reserve_exact(more)?;
                self.numbers.try_reserve(more)
            };
            if more >= 1 << 31 || reserve().is_err() {
                return Err(Error::out_of_memory(purpose(), bytes, None));
            }
        }
        Ok(*self.numbers.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as u32
        }))
    }

    /// Returns the numbers of the four quarters of node `number`, or zeros if it is a leaf or
    /// empty.
    fn quarters(&self, number: u32) -> [u32; 4] {
        match number.checked_sub(1).and_then(|index| self.nodes.get(index as usize)) {
            Some(&Node::Branch { quarters, .. }) => quarters,
            _ => [0; 4],
        }
    }

    /// Returns the tree whose root is node number `root`, with its empty margins trimmed and
    /// without the nodes that the root does not use.
    ///
    /// Fails if there is no such node, or if it has cells beyond [`Pattern::REACH`].
    pub fn finish(mut self, mut root: u32) -> Result<Quadtree> {
        let Some(&node) = root.checked_sub(1).and_then(|index| self.nodes.get(index as usize))
        else {
            return if root == 0 {
                Ok(Quadtree::default())
            } else {
                Err(Error::Invalid(format!("there is no node {root}")))
            };
        };
        if let Node::Leaf(cells) = node {
            // A root must be a branch. To keep the cells centred, each 4x4 corner of the leaf goes
            // to the inner corner of a new leaf.
            let corners = [
                (cells & 0x0F0F_0F0F) << 36,
                (cells & 0xF0F0_F0F0) << 28,
                (cells >> 32 & 0x0F0F_0F0F) << 4,
                cells >> 36 & 0x0F0F_0F0F,
            ];
            let [a, b, c, d] = corners.map(|corner| self.add(Node::Leaf(corner)));
            root = self.add(Node::Branch { level: 4, quarters: [a?, b?, c?, d?] })?;
        }
        let mut level = self.nodes[root as usize - 1].level();
        // Halve the root for as long as only the middle 4 of its 16 grandchildren have cells.
        while level > 4 {
            let inner = self.quarters(root).map(|quarter| self.quarters(quarter));
            if (0..16).any(|index| index / 4 + index % 4 != 3 && inner[index / 4][index % 4] != 0) {
                break;
            }
            level -= 1;
            root = self.add(Node::Branch {
                level,
                quarters: [0, 1, 2, 3].map(|index| inner[index][3 - index]),
            })?;
        }
        if level > Quadtree::HIGHEST_LEVEL {
            return Err(Pattern::out_of_reach());
        }
        Ok(Quadtree { nodes: keep_reachable(self.nodes, root), higher: Vec::new() })
    }
}

/// Removes the nodes that cannot be reached from node number `root`, and renumbers the rest.
fn keep_reachable(mut nodes: Vec<Node>, root: u32) -> Vec<Node> {
    nodes.truncate(root as usize);
    // `numbers` is indexed by old node number. It first marks each reachable node with 1, and
    // then receives that node's new number.
    let mut numbers = vec![0; nodes.len() + 1];
    numbers[root as usize] = 1;
    for (index, node) in nodes.iter().enumerate().rev() {
        if let (Node::Branch { quarters, .. }, 1) = (node, numbers[index + 1]) {
            for &quarter in quarters.iter().filter(|&&quarter| quarter != 0) {
                numbers[quarter as usize] = 1;
            }
        }
    }
    let (mut old, mut new) = (0, 0);
    nodes.retain_mut(|node| {
        old += 1;
        if numbers[old] == 0 {
            return false;
        }
        if let Node::Branch { quarters, .. } = node {
            *quarters = quarters.map(|quarter| numbers[quarter as usize]);
        }
        new += 1;
        numbers[old] = new;
        true
    });
    nodes
}
