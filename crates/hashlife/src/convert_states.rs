//! Copies cells with more than two states between the store and a [`StateTree`]. The store's leaves are
//! 4x4 cells, and the tree's are 8x8.

use crate::leaves::{STATE_LEAF_LEVEL, leaf_of, states_of};
use crate::store::{Id, NodeScratch, Nodes};
use crate::table::Full;
use rustc_hash::FxHashMap;
use swarlife_core::{Quadtree, Result, StateNode, StateTree, ensure_memory};

/// Returns the index in 8x8 cells of the cell (`x`, `y`) of their `quarter`.
fn index_in_eight(quarter: usize, x: usize, y: usize) -> usize {
    8 * (quarter / 2 * 4 + y) + quarter % 2 * 4 + x
}

/// Adds `tree` to the tables of nodes, and returns its root node and that node's level, which is at
/// least 6.
pub(crate) fn import(
    nodes: Nodes<'_>,
    scratch: &mut NodeScratch,
    tree: &StateTree,
) -> Result<(Id, u8), Full> {
    let (mut ids, mut root_level) = (vec![0], 6);
    for node in &tree.nodes {
        let mut parts = [0; 4];
        for (quarter, part) in parts.iter_mut().enumerate() {
            *part = match node {
                StateNode::Leaf(states) => {
                    let row = |y| std::array::from_fn(|x| states[index_in_eight(quarter, x, y)]);
                    nodes.leaf(scratch, leaf_of(std::array::from_fn(row)))?
                }
                StateNode::Branch { level, quarters } => {
                    root_level = *level;
                    ids[quarters[quarter] as usize]
                }
            };
        }
        ids.push(nodes.branch(scratch, parts)?);
    }
    let mut root = ids[tree.nodes.len()];
    for _ in root_level..6 {
        root = nodes.with_margin(scratch, root)?;
    }
    Ok((root, root_level.max(6)))
}

/// Returns the cells of `root`, whose level is `level`, as a [`Quadtree`].
pub(crate) fn export(nodes: Nodes<'_>, root: Id, level: u8) -> Result<Quadtree> {
    let mut tree = StateTree::default();
    export_node(nodes, root, level, &mut tree, &mut FxHashMap::default())?;
    tree.unzipped()
}

/// Adds the node `id` and everything below it to `tree`, and returns its number there. `added` holds the
/// numbers of the nodes that were exported already.
fn export_node(
    nodes: Nodes<'_>,
    id: Id,
    level: u8,
    tree: &mut StateTree,
    added: &mut FxHashMap<Id, u32>,
) -> Result<u32> {
    if id == 0 {
        return Ok(0);
    }
    if let Some(&number) = added.get(&id) {
        return Ok(number);
    }
    let node = if level == STATE_LEAF_LEVEL + 1 {
        let mut states = Box::new([0; 64]);
        for (quarter, leaf) in nodes.quarters(id).into_iter().enumerate() {
            for (y, row) in states_of(nodes.rows(leaf)).iter().enumerate() {
                states[index_in_eight(quarter, 0, y)..][..4].copy_from_slice(row);
            }
        }
        StateNode::Leaf(states)
    } else {
        let [a, b, c, d] =
            nodes.quarters(id).map(|it| export_node(nodes, it, level - 1, tree, added));
        StateNode::Branch { level, quarters: [a?, b?, c?, d?] }
    };
    if tree.nodes.len().is_power_of_two() {
        ensure_memory(256 * tree.nodes.len() as u128, || "the tree".to_owned())?;
    }
    tree.nodes.push(node);
    added.insert(id, tree.nodes.len() as u32);
    Ok(tree.nodes.len() as u32)
}
