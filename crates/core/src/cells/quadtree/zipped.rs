//! Joins the bit planes of a [`Quadtree`] into one tree whose leaves hold states, and parts them again.
//!
//! Each plane is a tree of its own. HashLife and macrocell files need them in one, so that a node
//! stands for a square of states.

use super::{Node, Quadtree, TreeBuilder};
use crate::cells::planes::{BitPlanes, MOST_PLANES, planes_for};
use crate::cells::states::{pack_states, unpack_states, without_trailing_zeros};
use crate::{Result, ensure_memory};
use rustc_hash::FxHashMap;

/// A node of a [`StateTree`]. Nodes are numbered from 1, and 0 stands for an empty square.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StateNode {
    /// The states of 8x8 cells (level 3), row by row.
    Leaf(Box<[u8; 64]>),
    /// A square of level 4 or more, with the numbers of its quarters in reading order.
    Branch {
        /// The base-2 logarithm of the side.
        level: u8,
        /// The node numbers of the north-west, north-east, south-west and south-east quarters.
        quarters: [u32; 4],
    },
}

/// A quadtree whose leaves hold states. Its root is placed as that of a [`Quadtree`] is.
#[derive(Debug, Default)]
pub struct StateTree {
    /// The nodes. Each comes after its quarters, and the last is the root.
    pub nodes: Vec<StateNode>,
}

/// The number of one square's node in each plane.
type PlaneNumbers = [u32; MOST_PLANES];

/// The state of a walk down all planes of a tree at once.
struct Zipper {
    /// The nodes of each plane. All roots have the same level.
    planes: Vec<Vec<Node>>,
    /// The number in `tree` of each square that has been visited.
    numbers: FxHashMap<PlaneNumbers, u32>,
    tree: StateTree,
}

impl Zipper {
    /// Adds the square of `level` that has these `numbers` in the planes, and returns its number.
    fn add(&mut self, numbers: PlaneNumbers, level: u8) -> Result<u32> {
        if numbers[0] == 0 {
            return Ok(0);
        }
        if let Some(&number) = self.numbers.get(&numbers) {
            return Ok(number);
        }
        let (mut leaves, mut parts) = ([0; MOST_PLANES], [[0; MOST_PLANES]; 4]);
        for (plane, nodes) in self.planes.iter().enumerate() {
            match numbers[plane].checked_sub(1).map(|index| nodes[index as usize]) {
                Some(Node::Leaf(cells)) => leaves[plane] = cells,
                Some(Node::Branch { quarters, .. }) => {
                    parts.iter_mut().zip(quarters).for_each(|(part, number)| part[plane] = number);
                }
                None => {}
            }
        }
        let node = if level == 3 {
            StateNode::Leaf(Box::new(unpack_states(&leaves[..self.planes.len()])))
        } else {
            let [a, b, c, d] = parts.map(|part| self.add(part, level - 1));
            StateNode::Branch { level, quarters: [a?, b?, c?, d?] }
        };
        if self.tree.nodes.len().is_power_of_two() {
            ensure_memory(256 * self.tree.nodes.len() as u128, || "the tree".to_owned())?;
        }
        self.tree.nodes.push(node);
        self.numbers.insert(numbers, self.tree.nodes.len() as u32);
        Ok(self.tree.nodes.len() as u32)
    }
}

/// Returns `nodes` with empty margins added around their root, until it has `wanted_level`.
fn widened(nodes: &[Node], wanted_level: u8) -> Vec<Node> {
    let mut nodes = nodes.to_vec();
    while let Some(&Node::Branch { level, quarters }) = nodes.last()
        && level < wanted_level
    {
        let mut wider = [0; 4];
        for (index, &quarter) in quarters.iter().enumerate().filter(|&(_, &number)| number != 0) {
            let mut quarters = [0; 4];
            quarters[3 - index] = quarter;
            nodes.push(Node::Branch { level, quarters });
            wider[index] = nodes.len() as u32;
        }
        nodes.push(Node::Branch { level: level + 1, quarters: wider });
    }
    nodes
}

impl Quadtree {
    /// Returns the cells as one tree whose leaves hold states. Fails if memory is short.
    #[doc(hidden)]
    pub fn zipped(&self) -> Result<StateTree> {
        let level = self.nodes.last().map_or(4, |root| root.level());
        let planes: Vec<_> = self.planes().map(|plane| widened(&plane.nodes, level)).collect();
        let roots = std::array::from_fn(|plane| planes.get(plane).map_or(0, Vec::len) as u32);
        let mut zipper = Zipper { planes, numbers: Default::default(), tree: Default::default() };
        zipper.add(roots, level)?;
        Ok(zipper.tree)
    }

    /// Returns the number of cells in each state from 1 on, up to the highest that any cell has. Fails
    /// if memory is short.
    pub fn cells_by_state(&self) -> Result<Vec<u128>> {
        if self.higher.is_empty() {
            return Ok(without_trailing_zeros(vec![self.population()]));
        }
        let nodes = self.zipped()?.nodes;
        // How often each node occurs in the whole tree, by its number.
        let mut copies = vec![0u128; nodes.len()];
        copies.push(1);
        let mut counts = [0; 256];
        for (index, node) in nodes.iter().enumerate().rev() {
            let times = copies[index + 1];
            match node {
                StateNode::Leaf(states) => {
                    states.iter().for_each(|&state| counts[usize::from(state)] += times);
                }
                StateNode::Branch { quarters, .. } => {
                    let present = quarters.iter().filter(|&&quarter| quarter != 0);
                    present.for_each(|&quarter| copies[quarter as usize] += times);
                }
            }
        }
        Ok(without_trailing_zeros(counts[1..].to_vec()))
    }
}

impl StateTree {
    /// Returns the cells as a [`Quadtree`] of bit planes. Fails as a [`TreeBuilder`] does.
    pub fn unzipped(&self) -> Result<Quadtree> {
        let highest = |node: &StateNode| match node {
            StateNode::Leaf(states) => states.iter().copied().max(),
            StateNode::Branch { .. } => None,
        };
        let planes =
            planes_for(self.nodes.iter().filter_map(highest).max().map_or(0, usize::from) + 1);
        let tree_of = |plane: usize| {
            let (mut builder, mut numbers) = (TreeBuilder::default(), vec![0]);
            for node in &self.nodes {
                numbers.push(builder.add(match *node {
                    StateNode::Leaf(ref states) => Node::Leaf(pack_states(states, planes)[plane]),
                    StateNode::Branch { level, quarters } => {
                        Node::Branch { level, quarters: quarters.map(|it| numbers[it as usize]) }
                    }
                })?);
            }
            builder.finish(numbers[self.nodes.len()])
        };
        (0..planes).map(tree_of).collect::<Result<_>>().map(Quadtree::from_planes)
    }
}
