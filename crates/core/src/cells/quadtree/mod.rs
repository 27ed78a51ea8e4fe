//! The infinite plane as a quadtree: a tree of squares in which equal squares are stored once.
//!
//! A [`Quadtree`] is a list of [`Node`]s that refer to earlier ones by number, so most measurements
//! are one pass over the list. Start at [`Node`]. `builder` makes a tree node by node, and
//! `from_pattern` makes one from a [`Pattern`]. `zipped` is for cells with more than two states.

mod builder;
mod from_pattern;
mod zipped;

pub use builder::TreeBuilder;
pub use from_pattern::Part;
pub use zipped::{StateNode, StateTree};

use crate::cells::digest::hash;
use crate::cells::planes::has_bit_planes;
use crate::cells::soup::mix;
use crate::{Area, BitPlanes, Digest, Pattern, Result};

/// A node of a [`Quadtree`]: a square of 2^level cells a side.
///
/// Nodes are numbered from 1, and the number 0 stands for an empty square of any level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A square of 8x8 cells (level 3), in which the cell at (x, y) is bit `8y + x`.
    Leaf(u64),
    /// A square of level 4 or more, made of four squares that are one level lower.
    Branch {
        /// The base-2 logarithm of the side.
        level: u8,
        /// The node numbers of the north-west, north-east, south-west and south-east quarters.
        quarters: [u32; 4],
    },
}

impl Node {
    /// Returns the base-2 logarithm of the square's side.
    pub fn level(self) -> u8 {
        match self {
            Self::Leaf(_) => 3,
            Self::Branch { level, .. } => level,
        }
    }
}

/// The live cells of the infinite plane, as a tree in which equal squares are stored once.
///
/// A tree can hold far more cells than could be listed. It is what a macrocell file holds.
///
/// As in Golly, the root's south-east quarter starts at (0, 1).
///
/// Under a rule with more than two states, the nodes tell only which cells are not in state 0.
/// [`Quadtree::to_pattern`] keeps the states.
#[derive(Clone, Debug, Default)]
pub struct Quadtree {
    /// The distinct non-empty nodes. Each comes after its quarters, and the last is the root.
    nodes: Vec<Node>,
    /// The further bits of each cell, if there are more than two states.
    higher: Vec<Quadtree>,
}

has_bit_planes!(Quadtree);

impl Quadtree {
    /// The base-2 logarithm of the side of a root that covers every coordinate up to
    /// [`Pattern::REACH`].
    pub const HIGHEST_LEVEL: u8 = 63;

    /// Returns the tree's nodes, with node number n at index n - 1.
    ///
    /// Each node comes after its quarters, and the last is the root, whose level is 4 or more. No
    /// node is empty, so an empty plane has no nodes.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Computes a value for each node from the values of its quarters, and returns the root's. An
    /// empty square has the default value.
    fn fold<T: Copy + Default>(
        &self,
        leaf: impl Fn(u64) -> T,
        branch: impl Fn(u8, [T; 4]) -> T,
    ) -> T {
        let mut values = Vec::with_capacity(self.nodes.len() + 1);
        values.push(T::default());
        for &node in &self.nodes {
            values.push(match node {
                Node::Leaf(cells) => leaf(cells),
                Node::Branch { level, quarters } => {
                    branch(level, quarters.map(|quarter| values[quarter as usize]))
                }
            });
        }
        values[self.nodes.len()]
    }

    /// Returns the number of live cells.
    pub fn population(&self) -> u128 {
        self.fold(|cells| cells.count_ones().into(), |_, quarters| quarters.iter().sum())
    }

    /// Estimates the number of 64x64 blocks that the cells would take as a [`Pattern`].
    pub fn expanded_blocks(&self) -> u64 {
        self.fold(
            |_| 1,
            |level, quarters: [u64; 4]| {
                if level <= 6 { 1 } else { quarters.into_iter().fold(0, u64::saturating_add) }
            },
        )
    }

    /// Returns a hash of the live cells and their positions.
    pub fn digest(&self) -> Digest {
        // A root has no empty margin, so the same cells always make the same tree.
        let lowest = Digest(hash(&[self.fold(mix, branch_digest)]));
        let higher = (1..).zip(&self.higher).filter(|(_, plane)| !plane.nodes.is_empty());
        higher.fold(lowest, |digest, (index, plane)| digest.with_plane(index, plane.digest()))
    }

    /// Returns the coordinates of the root's top left cell, or `None` if the tree is empty.
    pub(crate) fn root_corner(&self) -> Option<(i64, i64)> {
        let half = 1 << (self.nodes.last()?.level() - 1);
        Some((-half, 1 - half))
    }

    /// Returns the smallest rectangle that holds all live cells, or `None` if there are none.
    pub fn bounding_box(&self) -> Option<Area> {
        let of_leaf = |cells: u64| {
            Area::around((0..).zip(cells.to_le_bytes()).map(|(y, row)| (0, y, row.into())))
        };
        let of_branch = |level: u8, quarters: [Option<Area>; 4]| {
            // The box of a branch is the box around two opposite corners of each quarter's box.
            let corners = (0..4).zip(quarters).filter_map(|(index, area)| {
                let Area { left, top, width, height } = area?;
                let (x, y) = quarter_offset(level, index);
                let (x, y) = (x + left, y + top);
                Some([(x, y, 1), (x + (width - 1) as i64, y + (height - 1) as i64, 1)])
            });
            Area::around(corners.flatten())
        };
        let (area, (x, y)) = self.fold(of_leaf, of_branch).zip(self.root_corner())?;
        Some(Area { left: area.left + x, top: area.top + y, ..area })
    }

    /// Calls `visit(x, y, cells)` for each 8x8 leaf, whose top left cell is at (x, y), and stops at
    /// the first error.
    ///
    /// A square for which `is_wanted(x, y, side)` is false is skipped, along with all the leaves
    /// inside it.
    pub fn for_each_leaf<E>(
        &self,
        is_wanted: impl Fn(i64, i64, u64) -> bool,
        mut visit: impl FnMut(i64, i64, u64) -> Result<(), E>,
    ) -> Result<(), E> {
        let Some((x, y)) = self.root_corner() else { return Ok(()) };
        let mut stack = vec![(x, y, self.nodes.len() as u32)];
        while let Some((x, y, number)) = stack.pop() {
            match self.nodes[number as usize - 1] {
                node if !is_wanted(x, y, 1 << node.level()) => {}
                Node::Leaf(cells) => visit(x, y, cells)?,
                Node::Branch { level, quarters } => {
                    let present = (0..4).zip(quarters).filter(|&(_, quarter)| quarter != 0);
                    for (index, quarter) in present {
                        let (right, down) = quarter_offset(level, index);
                        stack.push((x + right, y + down, quarter));
                    }
                }
            }
        }
        Ok(())
    }

    /// Expands the tree to a [`Pattern`]. Fails at once if that would not fit in memory.
    pub fn to_pattern(&self) -> Result<Pattern> {
        self.try_map_planes(|plane| {
            let mut pattern = Pattern::default();
            pattern.reserve_blocks(plane.expanded_blocks())?;
            plane.for_each_leaf(
                |_, _, _| true,
                |x, y, cells| pattern.add_rows(x, y, &cells.to_le_bytes().map(u64::from)),
            )?;
            Ok(pattern)
        })
    }
}

/// Returns the offset in cells of quarter `index`, from 0 to 3 in reading order, from the top left
/// corner of a node of `level`.
fn quarter_offset(level: u8, index: i64) -> (i64, i64) {
    ((index % 2) << (level - 1), (index / 2) << (level - 1))
}

/// Returns the hash of a branch, from its level and the hashes of its quarters.
fn branch_digest(level: u8, [a, b, c, d]: [u64; 4]) -> u64 {
    hash(&[level.into(), a, b, c, d])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(testing::config(200))]

        #[test]
        fn a_pattern_survives_as_a_tree(
            words in prop::collection::vec((-130..130i64, -130..130i64, prop_oneof![any::<u64>(), Just(1)]), 0..8),
            spread in prop::sample::select(&[0, 1, 1, 1 << 54]),
        ) {
            let mut pattern = Pattern::default();
            words.into_iter().for_each(|(x, y, bits)| pattern.add(x * spread, y * spread, bits).unwrap());
            let tree = Quadtree::from_pattern(&pattern).unwrap();
            prop_assert_eq!((tree.population(), tree.bounding_box()), (pattern.population().into(), pattern.bounding_box()));
            prop_assert_eq!(tree.digest(), pattern.digest().unwrap());
            prop_assert_eq!(tree.to_pattern().unwrap(), pattern);
        }
    }

    #[test]
    fn a_root_that_is_a_leaf_is_centred_too() {
        let mut builder = TreeBuilder::default();
        let root = builder.add(Node::Leaf(1 | 1 << 7 | 1 << 57 | 1 << 36)).unwrap();
        let pattern = builder.finish(root).unwrap().to_pattern().unwrap();
        assert!(
            [(-4, -3), (3, -3), (-3, 4), (0, 1)].iter().all(|&(x, y)| pattern.get(x, y))
                && pattern.population() == 4
        );
    }

    /// Users store digests, so these values must never change.
    #[test]
    fn the_digest_is_frozen_and_depends_on_the_place() {
        let digest = |x| {
            let mut pattern = Pattern::default();
            pattern.add(x, 0, 0b111).unwrap();
            Quadtree::from_pattern(&pattern).unwrap().digest().to_string()
        };
        assert_eq!([digest(0), digest(1 << 40)], ["620c61af12e2505a", "a897d2be7affd117"]);
    }
}
