//! Walks a [`Pattern`] as if it were a quadtree, to convert it to one or to compute its digest.
//!
//! [`Pattern::fold`] combines the 64x64 blocks into ever larger squares, and `fold_square` does the
//! same for the levels inside one block.

use super::{Node, Quadtree, TreeBuilder, branch_digest};
use crate::cells::digest::hash;
use crate::cells::soup::mix;
use crate::{BitPlanes, Block, Digest, Error, Pattern, Result};
use rustc_hash::FxHashMap;

/// A square of cells for which [`Pattern::fold`] asks its callback to compute a value. The square
/// is never empty.
#[doc(hidden)]
pub enum Part<'a, T> {
    /// A block of 64x64 cells, which is a quadtree square of level 6 (2^6 cells a side).
    Block(&'a Block),
    /// A larger square, as its level and the values of its quarters in reading order. An empty
    /// quarter has the default value.
    Branch(u8, [T; 4]),
}

impl Pattern {
    /// Computes a value for each non-empty quadtree square of 64x64 cells or more, from the
    /// smallest up, and returns the root's value and level.
    ///
    /// A square of level n has 2^n cells a side. The root's level is the lowest that holds all the
    /// cells, but at least 7.
    #[doc(hidden)]
    pub fn fold<T: Copy + Default, E: From<Error>>(
        &self,
        mut value_of: impl FnMut(Part<'_, T>) -> Result<T, E>,
    ) -> Result<(T, u8), E> {
        // A quadtree's squares start at y = 1, so move the cells up a row to align them with
        // blocks.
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
            let shift = i64::from(is_root);
            let mut parents = FxHashMap::<_, [T; 4]>::default();
            for ((x, y), value) in squares.drain(..) {
                let (x, y) = (x + shift, y + shift);
                let quarter = (2 * (y & 1) + (x & 1)) as usize;
                parents.entry((x >> 1, y >> 1)).or_default()[quarter] = value;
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

    /// Returns a hash of the live cells and their positions. It equals the digest of a [`Quadtree`]
    /// of the same cells.
    pub fn digest(&self) -> Result<Digest> {
        if !self.higher_planes().is_empty() {
            return Ok(Quadtree::from_pattern(self)?.digest());
        }
        let (root, level) = self.fold(|part| match part {
            Part::Block(block) => fold_square(block, 0, 6, &mut |node| {
                Ok(match node {
                    FoldNode::Leaf(cells) => mix(cells),
                    FoldNode::Branch(level, quarters) => branch_digest(level, quarters),
                })
            }),
            Part::Branch(level, quarters) => Ok(branch_digest(level, quarters)),
        })?;
        // A fold's root has at least level 7, but the tree's may be smaller, so build the tree.
        Ok(if level == 7 { Quadtree::from_pattern(self)?.digest() } else { Digest(hash(&[root])) })
    }
}

impl Quadtree {
    /// Builds a quadtree of the cells in `pattern`.
    pub fn from_pattern(pattern: &Pattern) -> Result<Self> {
        pattern.try_map_planes(Self::from_one_plane)
    }

    /// Does what [`Quadtree::from_pattern`] does, but ignores any states above 1.
    fn from_one_plane(pattern: &Pattern) -> Result<Self> {
        let mut builder = TreeBuilder::default();
        let mut add = |node| {
            builder.add(match node {
                FoldNode::Leaf(cells) => Node::Leaf(cells),
                FoldNode::Branch(level, quarters) => Node::Branch { level, quarters },
            })
        };
        let (root, _) = pattern.fold(|part| match part {
            Part::Block(block) => fold_square(block, 0, 6, &mut add),
            Part::Branch(level, quarters) => add(FoldNode::Branch(level, quarters)),
        })?;
        builder.finish(root)
    }
}

/// A quadtree node like [`Node`], whose quarters are computed values instead of node numbers.
enum FoldNode<T> {
    Leaf(u64),
    Branch(u8, [T; 4]),
}

/// Computes a value for a square inside one block, by calling `value_of` on each of its non-empty
/// nodes from the 8x8 leaves up.
///
/// The square has 2^`level` cells a side, and starts at bit `x` of `rows[0]`. An empty square has
/// the default value.
fn fold_square<T: Copy + Default>(
    rows: &[u64],
    x: usize,
    level: u8,
    value_of: &mut impl FnMut(FoldNode<T>) -> Result<T>,
) -> Result<T> {
    let side = 1 << level;
    if rows[..side].iter().fold(0, |any, row| any | row) >> x << (64 - side) == 0 {
        return Ok(T::default());
    }
    if level == 3 {
        let cells = u64::from_le_bytes(std::array::from_fn(|y| (rows[y] >> x) as u8));
        return value_of(FoldNode::Leaf(cells));
    }
    let mut quarters = [T::default(); 4];
    for (index, quarter) in quarters.iter_mut().enumerate() {
        let (right, down) = (index % 2 * side / 2, index / 2 * side / 2);
        *quarter = fold_square(&rows[down..], x + right, level - 1, value_of)?;
    }
    value_of(FoldNode::Branch(level, quarters))
}
