//! The nodes of the quadtree, in which each distinct square of cells is stored once.
//!
//! A node of *level* n is a square of 2^n cells a side. A *leaf* holds 32 bytes of cells. A *branch*
//! holds the identifiers of its four quarters and a [`Memo`] of its *result*, which is its middle
//! half some generations later.
//!
//! Nodes are made in batches: the caller queues several, and then has all their identifiers pushed
//! on the stack of its [`NodeScratch`].

use crate::arena::Arena;
use crate::table::{Full, InternQueue, InternTable};
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Release};
use swarlife_core::{Square, Workers};

/// The identifier of a node, which is a square of 2^level cells a side. 0 is the empty square of
/// any level. The identifiers of leaves have the bit [`LEAF`] set.
pub(crate) type Id = u32;

/// The bit of an [`Id`] that marks a leaf. The other bits are the node's number in its table.
pub(crate) const LEAF: Id = 1 << 31;

/// The cached *result* of a non-leaf node: its middle half, some generations later. It is stored in
/// the word after the node's four quarters.
#[derive(Clone, Copy)]
pub(crate) struct Memo {
    /// The middle of the square, one level down, after 2^(`step_tag` - 1) generations.
    pub result: Id,
    /// The number of generations after which `result` holds, as its base-2 logarithm plus 1. It is
    /// 0 if there is no result yet.
    pub step_tag: u32,
}

impl Memo {
    /// The cache entry of a node whose future has not been computed.
    pub const NONE: Self = Self { result: 0, step_tag: 0 };
    /// The cache entry of a node whose future some thread intends to compute. That is only a hint,
    /// since the thread may have been stopped.
    pub const CLAIMED: Self = Self { result: 0, step_tag: u32::MAX };

    #[inline(always)]
    pub fn from_word(word: u64) -> Self {
        Self { result: word as u32, step_tag: (word >> 32) as u32 }
    }

    #[inline(always)]
    pub fn to_word(self) -> u64 {
        u64::from(self.result) | u64::from(self.step_tag) << 32
    }
}

/// The scratch space that one thread needs to make nodes. It is aligned so that two threads never
/// write to one cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct NodeScratch {
    /// The nodes that the thread's recursion is working on.
    pub stack: Vec<Id>,
    /// The number of nodes that the thread has advanced since it last asked whether to stop.
    pub computed: usize,
    /// The branches that are queued to be found or added.
    branches: InternQueue<2>,
    /// The leaves that are queued to be found or added.
    leaves: InternQueue<4>,
}

/// The pool of scratch spaces that no thread is using.
#[derive(Default)]
pub(crate) struct ScratchPool(Mutex<Vec<NodeScratch>>);

impl ScratchPool {
    /// Runs `work` with a scratch space from the pool, or a new one, and then returns that to the
    /// pool.
    pub fn with_scratch<R>(&self, work: impl FnOnce(&mut NodeScratch) -> R) -> R {
        let mut scratch = self.0.lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_default();
        let outcome = work(&mut scratch);
        if let Ok(mut idle) = self.0.lock() {
            idle.push(scratch);
        }
        outcome
    }

    /// Empties all the stacks, and returns the nodes that an unfinished recursion left on them.
    pub fn take_held(&mut self) -> Vec<Id> {
        self.0.get_mut().into_iter().flatten().flat_map(|scratch| scratch.stack.drain(..)).collect()
    }
}

/// The owner of all nodes. Threads use it through [`Nodes`], and it can grow only between such
/// uses.
pub(crate) struct Store {
    /// The non-leaf nodes. Each has two words of quarters, which are its key, and one word of
    /// [`Memo`].
    pub branches: Arena<2, 3>,
    /// The leaves. Each has four words of cells, which are its key.
    pub leaves: Arena<4, 4>,
    pub pool: ScratchPool,
    /// The memory limit for the tables of branches and of leaves together, in bytes.
    pub limit: usize,
    /// The base-2 logarithm of a leaf's side.
    leaf_level: u8,
}

impl Store {
    /// Returns empty tables of nodes that may grow to `limit` bytes, or `None` if they cannot be
    /// allocated.
    pub fn new(limit: usize, leaf_level: u8) -> Option<Self> {
        Some(Self {
            branches: Arena::new()?,
            leaves: Arena::new()?,
            pool: ScratchPool::default(),
            limit,
            leaf_level,
        })
    }

    /// Returns a view of the tables through which many threads can read and add nodes.
    pub fn nodes(&mut self) -> Nodes<'_> {
        Nodes {
            branches: self.branches.table(),
            leaves: self.leaves.table(),
            pool: &self.pool,
            leaf_level: self.leaf_level,
        }
    }

    /// Tries to make space for the given numbers of additional branches and leaves. Returns false
    /// if either table has too little space and cannot grow. A table that is near the limit may
    /// grow by less than was asked.
    pub fn reserve(&mut self, [branches, leaves]: [usize; 2], workers: &Workers) -> bool {
        let has_room =
            reserve(&mut self.branches, branches, self.limit, self.leaves.bytes(), workers);
        has_room & reserve(&mut self.leaves, leaves, self.limit, self.branches.bytes(), workers)
    }
}

/// Grows the hash table `arena` unless it has space for `more` entries, and returns false if it
/// needed to grow and could not. It shares `limit` bytes with another table, which takes
/// `other_bytes`.
fn reserve<const KEY: usize, const WORDS: usize>(
    arena: &mut Arena<KEY, WORDS>,
    more: usize,
    limit: usize,
    other_bytes: usize,
    workers: &Workers,
) -> bool {
    let (needed, capacity) = (arena.len() + more, arena.capacity());
    let factor = if capacity < 1 << 18 { 4 } else { 2 };
    // Each arena must leave the other room to grow.
    let max_bytes = limit.saturating_sub(other_bytes).min(limit / 4 * 3);
    needed <= capacity || arena.grow(needed.max(factor * capacity), max_bytes, workers)
}

/// A view of the [`Store`] through which many threads can read and add nodes at once.
#[derive(Clone, Copy)]
pub(crate) struct Nodes<'a> {
    branches: InternTable<'a, 2, 3>,
    leaves: InternTable<'a, 4, 4>,
    pub pool: &'a ScratchPool,
    /// The base-2 logarithm of a leaf's side.
    pub leaf_level: u8,
}

impl Nodes<'_> {
    /// Returns the quarters of the branch `id`: north-west, north-east, south-west and south-east.
    #[inline(always)]
    pub fn quarters(&self, id: Id) -> [Id; 4] {
        bytemuck::cast(self.branches.key(id))
    }

    /// Returns the cells of the leaf `id`.
    #[inline(always)]
    pub fn rows(&self, id: Id) -> Square {
        bytemuck::cast(self.leaves.key(id & !LEAF))
    }

    /// Returns the cached future of the middle half of the non-leaf node `id`.
    #[inline(always)]
    pub fn memo(&self, id: Id) -> Memo {
        Memo::from_word(self.branches.entries[id as usize][2].load(Acquire))
    }

    /// Replaces the cached future of the middle half of the non-leaf node `id`.
    #[inline(always)]
    pub fn set_memo(&self, id: Id, memo: Memo) {
        self.branches.entries[id as usize][2].store(memo.to_word(), Release);
    }

    /// Prefetches the four quarters of the branch `id`, whose level is `level`.
    #[inline(always)]
    pub fn prefetch_quarters(&self, id: Id, level: u8) {
        if level == self.leaf_level + 1 {
            self.quarters(id).into_iter().for_each(|leaf| self.leaves.prefetch(leaf & !LEAF));
        } else {
            self.quarters(id).into_iter().for_each(|branch| self.branches.prefetch(branch));
        }
    }

    /// Queues the branch with these quarters for the next call of [`Nodes::push_branches`].
    #[inline(always)]
    pub fn queue_branch(&self, scratch: &mut NodeScratch, quarters: [Id; 4]) {
        self.branches.enqueue(&mut scratch.branches, bytemuck::cast(quarters));
    }

    /// Queues the leaf with these cells for the next call of [`Nodes::push_leaves`].
    #[inline(always)]
    pub fn queue_leaf(&self, scratch: &mut NodeScratch, rows: Square) {
        self.leaves.enqueue(&mut scratch.leaves, bytemuck::cast(rows));
    }

    /// Finds or adds the queued branches, and pushes their identifiers on the scratch stack in
    /// order.
    #[inline(never)]
    pub fn push_branches(&self, scratch: &mut NodeScratch) -> Result<(), Full> {
        self.branches.intern(&mut scratch.branches, |number| scratch.stack.push(number))
    }

    /// Finds or adds the queued leaves, and pushes their identifiers on the scratch stack in order.
    #[inline(never)]
    pub fn push_leaves(&self, scratch: &mut NodeScratch) -> Result<(), Full> {
        let leaf_id = |number: u32| if number == 0 { 0 } else { number | LEAF };
        self.leaves.intern(&mut scratch.leaves, |number| scratch.stack.push(leaf_id(number)))
    }

    /// Returns the branch with these quarters, and adds it if it is new.
    pub fn branch(&self, scratch: &mut NodeScratch, quarters: [Id; 4]) -> Result<Id, Full> {
        self.queue_branch(scratch, quarters);
        self.push_branches(scratch).map(|()| scratch.stack.pop().unwrap_or(0))
    }

    /// Returns the leaf with these cells, and adds it if it is new.
    pub fn leaf(&self, scratch: &mut NodeScratch, rows: Square) -> Result<Id, Full> {
        self.queue_leaf(scratch, rows);
        self.push_leaves(scratch).map(|()| scratch.stack.pop().unwrap_or(0))
    }

    /// Returns the 16 quarters of the quarters of `id`, as four rows of four. Its level must be 6
    /// or more.
    #[inline(always)]
    pub fn grid(&self, id: Id) -> [[Id; 4]; 4] {
        let [nw, ne, sw, se] = self.quarters(id);
        let (nw, ne, sw, se) =
            (self.quarters(nw), self.quarters(ne), self.quarters(sw), self.quarters(se));
        [
            [nw[0], nw[1], ne[0], ne[1]],
            [nw[2], nw[3], ne[2], ne[3]],
            [sw[0], sw[1], se[0], se[1]],
            [sw[2], sw[3], se[2], se[3]],
        ]
    }

    /// Returns whether all live cells of `id` are in its middle, which is the centred square of
    /// half its width. Its level must be 6 or more.
    pub fn has_empty_margin(&self, id: Id) -> bool {
        let grid = self.grid(id);
        (0..16).all(|index| matches!(index, 5 | 6 | 9 | 10) || grid[index / 4][index % 4] == 0)
    }

    /// Returns the node, one level up, that has the branch `id` in its middle and is otherwise
    /// empty.
    pub fn with_margin(&self, scratch: &mut NodeScratch, id: Id) -> Result<Id, Full> {
        let [nw, ne, sw, se] = self.quarters(id);
        let quarters = [
            self.branch(scratch, [0, 0, 0, nw])?,
            self.branch(scratch, [0, 0, ne, 0])?,
            self.branch(scratch, [0, sw, 0, 0])?,
            self.branch(scratch, [se, 0, 0, 0])?,
        ];
        self.branch(scratch, quarters)
    }
}
