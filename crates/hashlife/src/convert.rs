//! Between the store and a plain [`Quadtree`], whose leaves are 8x8.

use crate::store::{Full, Id, LEAF, LEAF_LEVEL, Store};
use rustc_hash::FxHashMap;
use swarlife_core::{Node, Quadtree, Result, Square, TreeBuilder};

/// The root and its level, which is at least 6.
pub(crate) fn import(store: &mut Store, tree: &Quadtree) -> Result<(Id, u8), Full> {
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
                store.leaf(std::array::from_fn(|y| {
                    u16::from_le_bytes([quarters[y / 8 * 2][y % 8], quarters[y / 8 * 2 + 1][y % 8]])
                }))?
            }
            Node::Branch { quarters, .. } => {
                store.branch(quarters.map(|quarter| ids[quarter as usize]))?
            }
        });
    }
    let (mut root, mut level) =
        (ids[tree.nodes().len()], tree.nodes().last().map_or(6, |root| root.level()));
    if level == LEAF_LEVEL {
        let rows = *store.rows(root);
        let mut quarters = [0; 4];
        for (index, quarter) in quarters.iter_mut().enumerate() {
            let row = |y: usize| {
                (y + index / 2 * 16).checked_sub(8).and_then(|y| rows.get(y).copied()).unwrap_or(0)
            };
            *quarter = store.leaf(std::array::from_fn(|y| {
                if index % 2 == 0 { row(y) << 8 } else { row(y) >> 8 }
            }))?;
        }
        (root, level) = (store.branch(quarters)?, level + 1);
    }
    if level == LEAF_LEVEL + 1 {
        (root, level) = (store.with_margin(root)?, level + 1);
    }
    Ok((root, level))
}

pub(crate) fn export(store: &Store, root: Id, level: u8) -> Result<Quadtree> {
    let mut builder = TreeBuilder::default();
    let root = add(store, root, level, &mut builder, &mut FxHashMap::default())?;
    builder.finish(root)
}

fn add(
    store: &Store,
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
            add(store, store.quarters(id)[index], level - 1, builder, added)?
        } else {
            builder.add(quarter_of(store.rows(id), index))?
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
