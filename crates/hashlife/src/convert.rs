//! Copies two-state cells between the store and a [`Pattern`] or a [`Quadtree`]. The store's leaves are 16x16
//! cells, and a `Quadtree`'s are 8x8.

use crate::leaves::BIT_LEAF_LEVEL;
use crate::store::{Id, LEAF, NodeScratch, Nodes};
use crate::table::Full;
use rustc_hash::FxHashMap;
use swarlife_core::{
    Block, Error, Node, Part, Pattern, Plane, Quadtree, Result, Square, TreeBuilder,
};

/// The reason that cells could not be imported.
pub(crate) enum NotImported {
    /// The tables of nodes are full. The import may succeed once they have more space.
    Full,
    /// The import failed for a reason that more space for nodes would not mend.
    Failed(Error),
}

impl From<Full> for NotImported {
    fn from(Full: Full) -> Self {
        Self::Full
    }
}

impl From<Error> for NotImported {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Adds `cells` to the tables of nodes, and returns their root node and its level (the base-2
/// logarithm of its side), which is at least 6.
pub(crate) fn import(
    nodes: Nodes<'_>,
    scratch: &mut NodeScratch,
    cells: &Plane,
) -> Result<(Id, u8), NotImported> {
    match cells {
        Plane::Tree(tree) => Ok(import_tree(nodes, scratch, tree)?),
        Plane::Pattern(pattern) => pattern.fold(|part| match part {
            Part::Block(block) => Ok(import_block(nodes, scratch, block)?),
            Part::Branch(level, _) if level > Quadtree::HIGHEST_LEVEL => Err(out_of_reach().into()),
            Part::Branch(_, quarters) => Ok(nodes.branch(scratch, quarters)?),
        }),
    }
}

/// Returns the error for a pattern that extends more than 2^62 cells from the origin.
pub(crate) fn out_of_reach() -> Error {
    Error::Invalid(
        "the pattern would reach more than 2^62 cells from the origin, which is the limit"
            .to_owned(),
    )
}

/// Adds a block of 64x64 cells to the tables of nodes, and returns its node, whose level is 6.
fn import_block(nodes: Nodes<'_>, scratch: &mut NodeScratch, block: &Block) -> Result<Id, Full> {
    let start = scratch.stack.len();
    for (quarter, leaf) in (0..16).map(|index| (index / 4, index % 4)) {
        let (x, y) = (quarter % 2 * 32 + leaf % 2 * 16, quarter / 2 * 32 + leaf / 2 * 16);
        nodes.queue_leaf(scratch, std::array::from_fn(|row| (block[y + row] >> x) as u16));
    }
    nodes.push_leaves(scratch)?;
    let four = |scratch: &NodeScratch, first: usize| {
        std::array::from_fn(|index| scratch.stack[start + first + index])
    };
    (0..4).for_each(|quarter| nodes.queue_branch(scratch, four(scratch, 4 * quarter)));
    nodes.push_branches(scratch)?;
    let quarters = four(scratch, 16);
    scratch.stack.truncate(start);
    nodes.branch(scratch, quarters)
}

/// Adds the nodes of `tree` to HashLife's tables, and returns the root and its level. A small tree
/// is padded with empty cells to level 6.
fn import_tree(
    nodes: Nodes<'_>,
    scratch: &mut NodeScratch,
    tree: &Quadtree,
) -> Result<(Id, u8), Full> {
    let cells = |number: u32| match number.checked_sub(1).map(|index| tree.nodes()[index as usize])
    {
        Some(Node::Leaf(cells)) => cells.to_le_bytes(),
        _ => [0; 8],
    };
    // `ids` maps the tree's node numbers to the store's. An 8x8 leaf has no node of its own, since
    // its parent becomes a leaf.
    let mut ids = vec![0];
    for &node in tree.nodes() {
        ids.push(match node {
            Node::Leaf(_) => 0,
            Node::Branch { level: BIT_LEAF_LEVEL, quarters } => {
                let quarters = quarters.map(cells);
                let row = |y: usize| {
                    u16::from_le_bytes([quarters[y / 8 * 2][y % 8], quarters[y / 8 * 2 + 1][y % 8]])
                };
                nodes.leaf(scratch, std::array::from_fn(row))?
            }
            Node::Branch { quarters, .. } => {
                nodes.branch(scratch, quarters.map(|quarter| ids[quarter as usize]))?
            }
        });
    }
    let mut root = ids[tree.nodes().len()];
    let mut level = tree.nodes().last().map_or(6, |root| root.level());
    if level == BIT_LEAF_LEVEL {
        // The root is a single leaf, so centre its cells in a square of four leaves.
        let rows = nodes.rows(root);
        let mut quarters = [0; 4];
        for (index, quarter) in quarters.iter_mut().enumerate() {
            let row = |y: usize| {
                (y + index / 2 * 16).checked_sub(8).and_then(|y| rows.get(y).copied()).unwrap_or(0)
            };
            let shifted = |y: usize| if index % 2 == 0 { row(y) << 8 } else { row(y) >> 8 };
            *quarter = nodes.leaf(scratch, std::array::from_fn(shifted))?;
        }
        (root, level) = (nodes.branch(scratch, quarters)?, level + 1);
    }
    if level == BIT_LEAF_LEVEL + 1 {
        (root, level) = (nodes.with_margin(scratch, root)?, level + 1);
    }
    Ok((root, level))
}

/// Returns the cells of `root` as a pattern, which is faster than going through a [`Quadtree`].
/// Returns `None` if that takes more than `most_blocks` blocks of 64x64 cells, or more memory than
/// is available.
pub(crate) fn export_pattern(
    nodes: Nodes<'_>,
    root: Id,
    level: u8,
    most_blocks: usize,
) -> Option<Pattern> {
    // As in a `Quadtree`, the root's south-east quarter starts at (0, 1).
    let corner = -(1i64 << (level - 1));
    let mut pending = vec![(root, level, corner, corner + 1)];
    let mut blocks = Vec::new();
    while let Some((id, level, x, y)) = pending.pop() {
        if level == 6 {
            if blocks.len() >= most_blocks {
                return None;
            }
            blocks.push((id, x, y));
            continue;
        }
        let half = 1 << (level - 1);
        for (index, id) in (0..).zip(nodes.quarters(id)).filter(|&(_, id)| id != 0) {
            pending.push((id, level - 1, x + index % 2 * half, y + index / 2 * half));
        }
    }
    let mut pattern = Pattern::default();
    for (id, x, y) in blocks {
        let mut block = [0; 64];
        for (index, leaf) in
            nodes.grid(id).into_iter().flatten().enumerate().filter(|&(_, id)| id != 0)
        {
            for (row, cells) in block[index / 4 * 16..].iter_mut().zip(nodes.rows(leaf)) {
                *row |= u64::from(cells) << (index % 4 * 16);
            }
        }
        pattern.add_rows(x, y, &block).ok()?;
    }
    Some(pattern)
}

/// Returns the cells of `root`, whose level is `level`, as a [`Quadtree`].
pub(crate) fn export(nodes: Nodes<'_>, root: Id, level: u8) -> Result<Quadtree> {
    let mut builder = TreeBuilder::default();
    let root = export_node(nodes, root, level, &mut builder, &mut FxHashMap::default())?;
    builder.finish(root)
}

/// Adds the node `id` and everything below it to `builder`, and returns its number there. `added`
/// holds the numbers of the nodes that were exported already.
fn export_node(
    nodes: Nodes<'_>,
    id: Id,
    level: u8,
    builder: &mut TreeBuilder,
    added: &mut FxHashMap<Id, u32>,
) -> Result<u32> {
    if id == 0 {
        return Ok(0);
    }
    if let Some(&number) = added.get(&id) {
        return Ok(number);
    }
    let mut quarters = [0; 4];
    for (index, quarter) in quarters.iter_mut().enumerate() {
        *quarter = if id & LEAF == 0 {
            export_node(nodes, nodes.quarters(id)[index], level - 1, builder, added)?
        } else {
            builder.add(quarter_of(&nodes.rows(id), index))?
        };
    }
    let number = builder.add(Node::Branch { level, quarters })?;
    added.insert(id, number);
    Ok(number)
}

/// Returns one 8x8 quarter of `rows` as a leaf of a [`Quadtree`]. `index` counts north-west,
/// north-east, south-west, south-east.
fn quarter_of(rows: &Square, index: usize) -> Node {
    Node::Leaf(u64::from_le_bytes(std::array::from_fn(|y| {
        rows[y + index / 2 * 8].to_le_bytes()[index % 2]
    })))
}
