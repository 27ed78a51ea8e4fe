//! The infinite plane as a tree of squares, in which equal squares are held once.

use crate::census::hash;
use crate::soup::mix;
use crate::{Area, Digest, Error, Pattern, Result, ensure_memory};
use rustc_hash::FxHashMap;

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

/// Makes a [`Quadtree`] from the leaves up.
#[derive(Debug, Default)]
pub struct TreeBuilder {
    nodes: Vec<Node>,
    numbers: FxHashMap<Node, u32>,
}

impl TreeBuilder {
    /// The number of `node`, which is added unless it is empty or there already.
    ///
    /// Fails if a quarter is not the number of a node one level down, or 0.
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
            let (more, purpose) = (self.nodes.len().max(16), || "more of the tree".to_owned());
            // The map takes up to three times what the list does.
            let bytes = 4 * (more * size_of::<Node>()) as u128;
            ensure_memory(bytes, purpose)?;
            if more >= 1 << 31
                || self
                    .nodes
                    .try_reserve_exact(more)
                    .and_then(|()| self.numbers.try_reserve(more))
                    .is_err()
            {
                return Err(Error::out_of_memory(purpose(), bytes, None));
            }
        }
        Ok(*self.numbers.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as u32
        }))
    }

    fn quarters(&self, number: u32) -> [u32; 4] {
        match number.checked_sub(1).and_then(|index| self.nodes.get(index as usize)) {
            Some(&Node::Branch { quarters, .. }) => quarters,
            _ => [0; 4],
        }
    }

    /// The tree with this root, without empty margins. Fails if it has cells beyond [`Pattern::REACH`].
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
            // Each 4x4 corner of it goes to the inner corner of a new leaf.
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
        Ok(Quadtree { nodes: reachable(self.nodes, root) })
    }
}

/// Keeps only `root` and what it is made of, and numbers them afresh.
fn reachable(mut nodes: Vec<Node>, root: u32) -> Vec<Node> {
    nodes.truncate(root as usize);
    let mut numbers = vec![0; nodes.len() + 1];
    numbers[root as usize] = 1;
    for (index, node) in nodes.iter().enumerate().rev() {
        if let (Node::Branch { quarters, .. }, 1) = (node, numbers[index + 1]) {
            quarters
                .iter()
                .filter(|&&quarter| quarter != 0)
                .for_each(|&quarter| numbers[quarter as usize] = 1);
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

impl Quadtree {
    /// The level of a root that covers all of [`Pattern::REACH`].
    pub const HIGHEST_LEVEL: u8 = 63;

    /// Each node after its quarters, so node n is at index n - 1. The last is the root, of level 4
    /// or more. None is empty, so an empty plane has no nodes.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The same cells as `pattern`.
    pub fn from_pattern(pattern: &Pattern) -> Result<Self> {
        // In the tree's coordinates everything is one row higher.
        let mut raised = Pattern::default();
        pattern.blocks().try_for_each(|((column, row), block)| {
            raised.add_rows(64 * column, 64 * row - 1, block)
        })?;
        let mut builder = TreeBuilder::default();
        let mut squares = Vec::with_capacity(raised.blocks().len());
        for (place, block) in raised.blocks() {
            squares.push((place, add_square(&mut builder, block, 0, 6)?));
        }
        for level in 7.. {
            let is_root = squares.iter().all(|&((x, y), _)| matches!((x, y), (-1 | 0, -1 | 0)));
            // The root alone is centred on the origin, instead of being aligned to its size.
            let shifted = |(x, y): (i64, i64)| if is_root { (x + 1, y + 1) } else { (x, y) };
            let mut parents = FxHashMap::<_, [u32; 4]>::default();
            for ((x, y), number) in
                squares.drain(..).map(|(place, number)| (shifted(place), number))
            {
                parents.entry((x >> 1, y >> 1)).or_default()[(2 * (y & 1) + (x & 1)) as usize] =
                    number;
            }
            for (place, quarters) in parents {
                squares.push((place, builder.add(Node::Branch { level, quarters })?));
            }
            if is_root {
                break;
            }
        }
        builder.finish(squares.first().map_or(0, |&(_, root)| root))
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
        Digest(hash(&[self.fold(mix, |level, [a, b, c, d]| hash(&[level.into(), a, b, c, d]))]))
    }

    fn root_corner(&self) -> Option<(i64, i64)> {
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

/// Adds the square of `rows` that starts at bit `x`.
fn add_square(builder: &mut TreeBuilder, rows: &[u64], x: u32, level: u8) -> Result<u32> {
    if level == 3 {
        return builder
            .add(Node::Leaf(u64::from_le_bytes(std::array::from_fn(|y| (rows[y] >> x) as u8))));
    }
    let half = 1 << (level - 1);
    let mut quarters = [0; 4];
    for (index, quarter) in quarters.iter_mut().enumerate() {
        *quarter = add_square(
            builder,
            &rows[index / 2 * half..],
            x + (index % 2 * half) as u32,
            level - 1,
        )?;
    }
    builder.add(Node::Branch { level, quarters })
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
