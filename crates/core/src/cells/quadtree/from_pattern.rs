//! A pattern, seen as the quadtree that holds it.

use super::{Node, Quadtree, TreeBuilder, branch_digest};
use crate::cells::digest::hash;
use crate::cells::soup::mix;
use crate::{Block, Digest, Error, Pattern, Result};
use rustc_hash::FxHashMap;

/// What [`Pattern::fold`] asks the value of. None is empty.
#[doc(hidden)]
pub enum Part<'a, T> {
    /// A square of level 6.
    Block(&'a Block),
    /// A larger one's level, and the values of its quarters. An empty quarter has the default.
    Branch(u8, [T; 4]),
}

impl Pattern {
    /// Works out a value for each square of 64x64 cells or more, and gives the root's, with its level.
    /// That is the least that holds the cells, but at least 7.
    #[doc(hidden)]
    pub fn fold<T: Copy + Default, E: From<Error>>(
        &self,
        mut value_of: impl FnMut(Part<'_, T>) -> Result<T, E>,
    ) -> Result<(T, u8), E> {
        // In the tree's coordinates everything is one row higher.
        let mut raised = Self::default();
        raised.reserve_blocks(self.blocks().len() as u64)?;
        self.blocks().try_for_each(|((column, row), block)| {
            raised.add_rows(64 * column, 64 * row - 1, block)
        })?;
        let mut squares = Vec::with_capacity(raised.blocks().len());
        for (place, block) in raised.blocks() {
            squares.push((place, value_of(Part::Block(block))?));
        }
        let mut level = 7;
        loop {
            let is_root = squares.iter().all(|&((x, y), _)| matches!((x, y), (-1 | 0, -1 | 0)));
            // The root alone is centred on the origin, instead of being aligned to its size.
            let shifted = |(x, y): (i64, i64)| if is_root { (x + 1, y + 1) } else { (x, y) };
            let mut parents = FxHashMap::<_, [T; 4]>::default();
            for ((x, y), value) in squares.drain(..).map(|(place, value)| (shifted(place), value)) {
                parents.entry((x >> 1, y >> 1)).or_default()[(2 * (y & 1) + (x & 1)) as usize] =
                    value;
            }
            for (place, quarters) in parents {
                squares.push((place, value_of(Part::Branch(level, quarters))?));
            }
            if is_root {
                return Ok((squares.first().map_or_else(T::default, |&(_, root)| root), level));
            }
            level += 1;
        }
    }

    /// The fingerprint of the cells and their places. It is that of their [`Quadtree`].
    pub fn digest(&self) -> Result<Digest> {
        let (root, level) = self.fold(|part| match part {
            Part::Block(block) => fold_square(block, 0, 6, &mut |small| {
                Ok(match small {
                    Small::Leaf(cells) => mix(cells),
                    Small::Branch(level, quarters) => branch_digest(level, quarters),
                })
            }),
            Part::Branch(level, quarters) => Ok(branch_digest(level, quarters)),
        })?;
        // A tree's root may be smaller than a fold's.
        Ok(if level == 7 { Quadtree::from_pattern(self)?.digest() } else { Digest(hash(&[root])) })
    }
}

impl Quadtree {
    /// The same cells as `pattern`.
    pub fn from_pattern(pattern: &Pattern) -> Result<Self> {
        let mut builder = TreeBuilder::default();
        let mut add = |small| {
            builder.add(match small {
                Small::Leaf(cells) => Node::Leaf(cells),
                Small::Branch(level, quarters) => Node::Branch { level, quarters },
            })
        };
        let (root, _) = pattern.fold(|part| match part {
            Part::Block(block) => fold_square(block, 0, 6, &mut add),
            Part::Branch(level, quarters) => add(Small::Branch(level, quarters)),
        })?;
        builder.finish(root)
    }
}

/// A node whose quarters are values.
enum Small<T> {
    Leaf(u64),
    Branch(u8, [T; 4]),
}

/// Goes on within a block, for the square of `rows` that starts at bit `x`.
fn fold_square<T: Copy + Default>(
    rows: &[u64],
    x: usize,
    level: u8,
    value_of: &mut impl FnMut(Small<T>) -> Result<T>,
) -> Result<T> {
    let side = 1 << level;
    if rows[..side].iter().fold(0, |any, row| any | row) >> x << (64 - side) == 0 {
        return Ok(T::default());
    }
    if level == 3 {
        return value_of(Small::Leaf(u64::from_le_bytes(std::array::from_fn(|y| {
            (rows[y] >> x) as u8
        }))));
    }
    let mut quarters = [T::default(); 4];
    for (index, quarter) in quarters.iter_mut().enumerate() {
        *quarter = fold_square(
            &rows[index / 2 * side / 2..],
            x + index % 2 * side / 2,
            level - 1,
            value_of,
        )?;
    }
    value_of(Small::Branch(level, quarters))
}
