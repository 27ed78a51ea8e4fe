//! Between the store and a [`Pattern`], or a plain [`Quadtree`], whose leaves are 8x8.

use crate::store::{Desk, Id, LEAF, LEAF_LEVEL, Nodes};
use crate::table::Full;
use rustc_hash::FxHashMap;
use swarlife_core::{
    Block, Error, Node, Part, Pattern, Plane, Quadtree, Result, Square, TreeBuilder,
};

pub(crate) enum NotImported {
    Full,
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

/// The root and its level, which is at least 6.
pub(crate) fn import(
    nodes: Nodes<'_>,
    desk: &mut Desk,
    cells: &Plane,
) -> Result<(Id, u8), NotImported> {
    match cells {
        Plane::Tree(tree) => Ok(import_tree(nodes, desk, tree)?),
        Plane::Pattern(pattern) => pattern.fold(|part| match part {
            Part::Block(block) => Ok(import_block(nodes, desk, block)?),
            Part::Branch(level, _) if level > Quadtree::HIGHEST_LEVEL => Err(out_of_reach().into()),
            Part::Branch(_, quarters) => Ok(nodes.branch(desk, quarters)?),
        }),
    }
}

pub(crate) fn out_of_reach() -> Error {
    Error::Invalid(
        "the pattern would reach more than 2^62 cells from the origin, which is the limit"
            .to_owned(),
    )
}

fn import_block(nodes: Nodes<'_>, desk: &mut Desk, block: &Block) -> Result<Id, Full> {
    let start = desk.stack.len();
    for (quarter, leaf) in (0..16).map(|index| (index / 4, index % 4)) {
        let (x, y) = (quarter % 2 * 32 + leaf % 2 * 16, quarter / 2 * 32 + leaf / 2 * 16);
        nodes.want_leaf(desk, std::array::from_fn(|row| (block[y + row] >> x) as u16));
    }
    nodes.push_leaves(desk)?;
    let four =
        |desk: &Desk, first: usize| std::array::from_fn(|index| desk.stack[start + first + index]);
    (0..4).for_each(|quarter| nodes.want_branch(desk, four(desk, 4 * quarter)));
    nodes.push_branches(desk)?;
    let quarters = four(desk, 16);
    desk.stack.truncate(start);
    nodes.branch(desk, quarters)
}

fn import_tree(nodes: Nodes<'_>, desk: &mut Desk, tree: &Quadtree) -> Result<(Id, u8), Full> {
    let cells = |number: u32| match number.checked_sub(1).map(|index| tree.nodes()[index as usize])
    {
        Some(Node::Leaf(cells)) => cells.to_le_bytes(),
        _ => [0; 8],
    };
    let mut ids = vec![0];
    for &node in tree.nodes() {
        ids.push(match node {
            Node::Leaf(_) => 0,
            Node::Branch { level: LEAF_LEVEL, quarters } => {
                let quarters = quarters.map(cells);
                nodes.leaf(
                    desk,
                    std::array::from_fn(|y| {
                        u16::from_le_bytes([
                            quarters[y / 8 * 2][y % 8],
                            quarters[y / 8 * 2 + 1][y % 8],
                        ])
                    }),
                )?
            }
            Node::Branch { quarters, .. } => {
                nodes.branch(desk, quarters.map(|quarter| ids[quarter as usize]))?
            }
        });
    }
    let (mut root, mut level) =
        (ids[tree.nodes().len()], tree.nodes().last().map_or(6, |root| root.level()));
    if level == LEAF_LEVEL {
        let rows = nodes.rows(root);
        let mut quarters = [0; 4];
        for (index, quarter) in quarters.iter_mut().enumerate() {
            let row = |y: usize| {
                (y + index / 2 * 16).checked_sub(8).and_then(|y| rows.get(y).copied()).unwrap_or(0)
            };
            *quarter = nodes.leaf(
                desk,
                std::array::from_fn(|y| if index % 2 == 0 { row(y) << 8 } else { row(y) >> 8 }),
            )?;
        }
        (root, level) = (nodes.branch(desk, quarters)?, level + 1);
    }
    if level == LEAF_LEVEL + 1 {
        (root, level) = (nodes.with_margin(desk, root)?, level + 1);
    }
    Ok((root, level))
}

/// Quicker than by way of a tree. None if it would take more than `most_blocks`, or more memory than there is.
pub(crate) fn export_pattern(
    nodes: Nodes<'_>,
    root: Id,
    level: u8,
    most_blocks: usize,
) -> Option<Pattern> {
    let corner = -(1i64 << (level - 1));
    let (mut waiting, mut blocks) = (vec![(root, level, corner, corner + 1)], Vec::new());
    while let Some((id, level, x, y)) = waiting.pop() {
        if level == 6 {
            (blocks.len() < most_blocks).then(|| blocks.push((id, x, y)))?;
            continue;
        }
        let (quarters, half) =
            ((0..).zip(nodes.quarters(id)).filter(|&(_, id)| id != 0), 1 << (level - 1));
        waiting.extend(
            quarters.map(|(index, id)| (id, level - 1, x + index % 2 * half, y + index / 2 * half)),
        );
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

pub(crate) fn export(nodes: Nodes<'_>, root: Id, level: u8) -> Result<Quadtree> {
    let mut builder = TreeBuilder::default();
    let root = add(nodes, root, level, &mut builder, &mut FxHashMap::default())?;
    builder.finish(root)
}

fn add(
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
            add(nodes, nodes.quarters(id)[index], level - 1, builder, added)?
        } else {
            builder.add(quarter_of(&nodes.rows(id), index))?
        };
    }
    let number = builder.add(Node::Branch { level, quarters })?;
    added.insert(id, number);
    Ok(number)
}

fn quarter_of(rows: &Square, index: usize) -> Node {
    Node::Leaf(u64::from_le_bytes(std::array::from_fn(|y| {
        rows[y + index / 2 * 8].to_le_bytes()[index % 2]
    })))
}
