//! Decision trees, which find a cell's next state by looking at one neighbour after another.
//!
//! Equal subtrees are stored once, so a table of billions of cases often takes a few hundred nodes.

use rustc_hash::FxHashMap;

/// The places in a 3x3 block of the cells that a tree on four neighbours looks at, in order: north,
/// west, east, south and the centre. This is the order of Golly's `@TREE`.
pub(crate) const FIVE_INPUTS: [usize; 5] = [1, 3, 5, 7, 4];
/// The places that a tree on eight neighbours looks at: the corners, and then [`FIVE_INPUTS`].
pub(crate) const NINE_INPUTS: [usize; 9] = [0, 2, 6, 8, 1, 3, 5, 7, 4];

/// A decision tree with five or nine levels. Each node has an entry for every state.
#[derive(PartialEq, Eq)]
pub(crate) struct DecisionTree {
    /// The entries of all nodes, one node after another. In a node of level 1 they are next states. In
    /// any other, each is the index here at which a node one level down starts.
    entries: Vec<u32>,
    /// The level of each node. The nodes of level 1 look at the centre.
    levels: Vec<u8>,
    /// The index in `entries` at which the root starts.
    root: u32,
    has_corners: bool,
}

/// A builder that makes a [`DecisionTree`] from its last level up, and stores equal nodes only once.
#[derive(Default)]
pub(crate) struct DecisionTreeBuilder {
    entries: Vec<u32>,
    levels: Vec<u8>,
    /// The index in `entries` at which each node starts, by its level and its entries.
    starts: FxHashMap<(u8, Vec<u32>), u32>,
}

impl DecisionTreeBuilder {
    /// Adds a node unless an equal one is there, and returns the entry that leads to it. At level 1,
    /// `entries` are next states. Otherwise they must have been returned for nodes one level down.
    pub fn add(&mut self, level: u8, entries: Vec<u32>) -> u32 {
        *self.starts.entry((level, entries)).or_insert_with_key(|(_, entries)| {
            self.entries.extend(entries);
            self.levels.push(level);
            (self.entries.len() - entries.len()) as u32
        })
    }

    /// Returns the tree whose root `add` has returned. The root's level is 9 if the tree `has_corners`,
    /// and otherwise 5.
    pub fn finish(self, root: u32, has_corners: bool) -> DecisionTree {
        DecisionTree { entries: self.entries, levels: self.levels, root, has_corners }
    }
}

impl DecisionTree {
    /// Returns the next state of the centre of `block`, which is 3x3 cells in reading order.
    #[inline(always)]
    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        let [nw, north, ne, west, centre, east, sw, south, se] = block;
        let node =
            if self.has_corners { self.follow(self.root, [nw, ne, sw, se]) } else { self.root };
        self.follow(node, [north, west, east, south, centre]) as u8
    }

    /// Returns the entry that is reached from `node` by cells in these `states`.
    #[inline(always)]
    fn follow<const COUNT: usize>(&self, mut node: u32, states: [u8; COUNT]) -> u32 {
        for state in states {
            node = self.entries[node as usize + usize::from(state)];
        }
        node
    }

    /// Sets each `next[x]` to the next state of `rows[1][x + 1]`, whose neighbours above and below are
    /// in the other two `rows`.
    ///
    /// Each step down the tree waits for the one before. So a run of cells goes down a few levels at a
    /// time, which gives the processor many independent steps to overlap.
    pub fn step_row(&self, rows: [&[u8]; 3], next: &mut [u8]) {
        const RUN: usize = 64;
        for (start, next) in (0..).step_by(RUN).zip(next.chunks_mut(RUN)) {
            let count = next.len();
            let cells = |row: usize, column: usize| &rows[row][start + column..][..count];
            let mut nodes = [self.root; RUN];
            let nodes = &mut nodes[..count];
            let mut descend = |one: &[u8], other: &[u8]| {
                for ((node, &one), &other) in nodes.iter_mut().zip(one).zip(other) {
                    *node = self.follow(*node, [one, other]);
                }
            };
            if self.has_corners {
                descend(cells(0, 0), cells(0, 2));
                descend(cells(2, 0), cells(2, 2));
            }
            descend(cells(0, 1), cells(1, 0));
            descend(cells(1, 2), cells(2, 1));
            for ((next, &node), &centre) in next.iter_mut().zip(&*nodes).zip(cells(1, 1)) {
                *next = self.follow(node, [centre]) as u8;
            }
        }
    }

    /// Returns whether a neighbour in state `one` always has the same effect as one in state `other`.
    pub fn are_alike_as_neighbours(&self, one: usize, other: usize) -> bool {
        let nodes = self.entries.chunks(self.entries.len() / self.levels.len());
        nodes.zip(&self.levels).all(|(node, &level)| level == 1 || node[one] == node[other])
    }
}
