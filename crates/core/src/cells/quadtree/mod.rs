//! The infinite plane as a tree of squares, in which equal squares are held once.

mod builder;
mod from_pattern;

pub use builder::TreeBuilder;
pub use from_pattern::Part;

use crate::cells::digest::hash;
use crate::cells::soup::mix;
use crate::{Area, Digest, Pattern, Result};

/// A square of 2^level cells a side. Nodes are numbered from 1, and 0 is an empty square of any level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// Level 3: the cell at (x, y) is bit `8y + x`.
    Leaf(u64),
    /// A level from 4 up.
    Branch {
        /// The base-2 logarithm of the side.
        level: u8,
        /// The numbers of its north-west, north-east, south-west and south-east quarters.
        quarters: [u32; 4],
    },
}

impl Node {
    /// The base-2 logarithm of the side.
    pub fn level(self) -> u8 {
        match self {
            Self::Leaf(_) => 3,
            Self::Branch { level, .. } => level,
        }
    }
}

/// Cells on the infinite plane, which may be far too many to list. It is what a macrocell file holds.
///
/// As in Golly, the root's south-east quarter starts at (0, 1).
#[derive(Clone, Debug, Default)]
pub struct Quadtree {
    /// No node is empty, each comes after its quarters, and the last is the root.
    nodes: Vec<Node>,
}

impl Quadtree {
    /// The level of a root that covers all of [`Pattern::REACH`].
    pub const HIGHEST_LEVEL: u8 = 63;

    /// Each node after its quarters, so node n is at index n - 1. The last is the root, of level 4
    /// or more. None is empty, so an empty plane has no nodes.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Works out a value for each node from those of its quarters, and gives the root's.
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

    /// The number of live cells.
    pub fn population(&self) -> u128 {
        self.fold(|cells| cells.count_ones().into(), |_, quarters| quarters.iter().sum())
    }

    /// The 64x64 blocks that it would take as a [`Pattern`], roughly.
    pub fn expanded_blocks(&self) -> u64 {
        self.fold(
            |_| 1,
            |level, quarters: [u64; 4]| {
                if level <= 6 { 1 } else { quarters.into_iter().fold(0, u64::saturating_add) }
            },
        )
    }

    /// The fingerprint of the cells and their places.
    pub fn digest(&self) -> Digest {
        // A root has no empty margin, so the same cells always make the same tree.
        Digest(hash(&[self.fold(mix, branch_digest)]))
    }

    pub(crate) fn root_corner(&self) -> Option<(i64, i64)> {
        let half = 1 << (self.nodes.last()?.level() - 1);
        Some((-half, 1 - half))
    }

    /// The smallest area that holds the live cells. None if there are none.
    pub fn bounding_box(&self) -> Option<Area> {
        let of_leaf = |cells: u64| {
            Area::around((0..).zip(cells.to_le_bytes()).map(|(y, row)| (0, y, row.into())))
        };
        let of_branch = |level: u8, quarters: [Option<Area>; 4]| {
            let placed = (0..4).zip(quarters).filter_map(|(index, area)| {
                Some(((index % 2) << (level - 1), (index / 2) << (level - 1), area?))
            });
            Area::around(placed.flat_map(
                |(x, y, Area { left, top, width, height }): (i64, i64, _)| {
                    [
                        (x + left, y + top, 1),
                        (x + left + (width - 1) as i64, y + top + (height - 1) as i64, 1),
                    ]
                },
            ))
        };
        let (area, (x, y)) = self.fold(of_leaf, of_branch).zip(self.root_corner())?;
        Some(Area { left: area.left + x, top: area.top + y, ..area })
    }

    /// Calls `visit(x, y, cells)` for each leaf, with its top left corner. Squares for which
    /// `is_wanted(x, y, side)` is false are passed over, however many leaves they have.
    pub fn for_each_leaf<E>(
        &self,
        is_wanted: impl Fn(i64, i64, u64) -> bool,
        mut visit: impl FnMut(i64, i64, u64) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut waiting: Vec<_> =
            self.root_corner().map(|(x, y)| (x, y, self.nodes.len() as u32)).into_iter().collect();
        while let Some((x, y, number)) = waiting.pop() {
            match self.nodes[number as usize - 1] {
                node if !is_wanted(x, y, 1 << node.level()) => {}
                Node::Leaf(cells) => visit(x, y, cells)?,
                Node::Branch { level, quarters } => {
                    let present = (0..4).zip(quarters).filter(|&(_, quarter)| quarter != 0);
                    waiting.extend(present.map(|(index, quarter)| {
                        (
                            x + ((index % 2) << (level - 1)),
                            y + ((index / 2) << (level - 1)),
                            quarter,
                        )
                    }));
                }
            }
        }
        Ok(())
    }

    /// The same cells, block by block. Fails at once if they would not fit in memory.
    pub fn to_pattern(&self) -> Result<Pattern> {
        let mut pattern = Pattern::default();
        pattern.reserve_blocks(self.expanded_blocks())?;
        self.for_each_leaf(
            |_, _, _| true,
            |x, y, cells| pattern.add_rows(x, y, &cells.to_le_bytes().map(u64::from)),
        )?;
        Ok(pattern)
    }
}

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

    /// Users keep digests, so these must never change.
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
