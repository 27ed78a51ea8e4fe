//! The nodes: each square of cells, held once.

use crate::arena::Arena;
use crate::table::{Client, Full, Table};
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Release};
use swarlife_core::{Square, Workers};

/// A square of 2^level cells a side. 0 is an empty one of any level. Leaves have [`LEAF`] set.
pub(crate) type Id = u32;

pub(crate) const LEAF: Id = 1 << 31;
/// Leaves are 16x16, so that four of them fill the vector registers.
pub(crate) const LEAF_LEVEL: u8 = 4;

/// What a branch remembers, in the word after its quarters: north-west, north-east, south-west and south-east.
#[derive(Clone, Copy)]
pub(crate) struct Memo {
    /// The middle of the square, one level down, after 2^(`known_for` - 1) generations.
    pub result: Id,
    /// 0 if there is no result yet.
    pub known_for: u32,
}

impl Memo {
    pub const NONE: Self = Self { result: 0, known_for: 0 };
    /// Some thread means to work it out. That is only a hint, since the thread may have been stopped.
    pub const CLAIMED: Self = Self { result: 0, known_for: u32::MAX };

    #[inline(always)]
    pub fn from_word(word: u64) -> Self {
        Self { result: word as u32, known_for: (word >> 32) as u32 }
    }

    #[inline(always)]
    pub fn to_word(self) -> u64 {
        u64::from(self.result) | u64::from(self.known_for) << 32
    }
}

/// What one thread needs to make nodes.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Desk {
    /// The nodes that its recursion is holding.
    pub stack: Vec<Id>,
    /// Results that it has computed since it last asked whether to stop.
    pub computed: usize,
    branches: Client<2>,
    leaves: Client<4>,
}

/// The desks that no thread is using.
#[derive(Default)]
pub(crate) struct Desks(Mutex<Vec<Desk>>);

impl Desks {
    pub fn with_one<R>(&self, work: impl FnOnce(&mut Desk) -> R) -> R {
        let mut desk = self.0.lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_default();
        let outcome = work(&mut desk);
        if let Ok(mut idle) = self.0.lock() {
            idle.push(desk);
        }
        outcome
    }

    /// What the recursion was holding when it was left unfinished.
    pub fn take_held(&mut self) -> Vec<Id> {
        self.0.get_mut().into_iter().flatten().flat_map(|desk| desk.stack.drain(..)).collect()
    }
}

pub(crate) struct Store {
    pub branches: Arena<2, 3>,
    pub leaves: Arena<4, 4>,
    pub desks: Desks,
    /// The most bytes for both arenas together.
    pub limit: usize,
}

impl Store {
    pub fn new(limit: usize) -> Option<Self> {
        Some(Self {
            branches: Arena::new()?,
            leaves: Arena::new()?,
            desks: Desks::default(),
            limit,
        })
    }

    pub fn nodes(&mut self) -> Nodes<'_> {
        Nodes { branches: self.branches.table(), leaves: self.leaves.table(), desks: &self.desks }
    }

    /// Tries to make room for so many more branches and leaves. False if either has too little, and cannot grow.
    pub fn reserve(&mut self, [branches, leaves]: [usize; 2], workers: &Workers) -> bool {
        let has_room =
            reserve(&mut self.branches, branches, self.limit, self.leaves.bytes(), workers);
        has_room & reserve(&mut self.leaves, leaves, self.limit, self.branches.bytes(), workers)
    }
}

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
    let most_bytes = limit.saturating_sub(other_bytes).min(limit / 4 * 3);
    needed <= capacity || arena.grow(needed.max(factor * capacity), most_bytes, workers)
}

/// The store, as all threads share it.
#[derive(Clone, Copy)]
pub(crate) struct Nodes<'a> {
    branches: Table<'a, 2, 3>,
    leaves: Table<'a, 4, 4>,
    pub desks: &'a Desks,
}

impl Nodes<'_> {
    #[inline(always)]
    pub fn quarters(&self, id: Id) -> [Id; 4] {
        bytemuck::cast(self.branches.key(id))
    }

    #[inline(always)]
    pub fn rows(&self, id: Id) -> Square {
        bytemuck::cast(self.leaves.key(id & !LEAF))
    }

    #[inline(always)]
    pub fn memo(&self, id: Id) -> Memo {
        Memo::from_word(self.branches.entries[id as usize][2].load(Acquire))
    }

    #[inline(always)]
    pub fn remember(&self, id: Id, memo: Memo) {
        self.branches.entries[id as usize][2].store(memo.to_word(), Release);
    }

    #[inline(always)]
    pub fn prefetch_quarters(&self, id: Id, level: u8) {
        if level == LEAF_LEVEL + 1 {
            self.quarters(id).into_iter().for_each(|leaf| self.leaves.prefetch(leaf & !LEAF));
        } else {
            self.quarters(id).into_iter().for_each(|branch| self.branches.prefetch(branch));
        }
    }

    /// Notes a node for [`Nodes::push_branches`].
    #[inline(always)]
    pub fn want_branch(&self, desk: &mut Desk, quarters: [Id; 4]) {
        self.branches.want(&mut desk.branches, bytemuck::cast(quarters));
    }

    /// Notes one for [`Nodes::push_leaves`].
    #[inline(always)]
    pub fn want_leaf(&self, desk: &mut Desk, rows: Square) {
        self.leaves.want(&mut desk.leaves, bytemuck::cast(rows));
    }

    /// Puts on the desk's stack the branches that were wanted.
    #[inline(never)]
    pub fn push_branches(&self, Desk { stack, branches, .. }: &mut Desk) -> Result<(), Full> {
        self.branches.intern(branches, |number| stack.push(number))
    }

    #[inline(never)]
    pub fn push_leaves(&self, Desk { stack, leaves, .. }: &mut Desk) -> Result<(), Full> {
        self.leaves.intern(leaves, |number| stack.push(if number == 0 { 0 } else { number | LEAF }))
    }

    pub fn branch(&self, desk: &mut Desk, quarters: [Id; 4]) -> Result<Id, Full> {
        self.want_branch(desk, quarters);
        self.push_branches(desk).map(|()| desk.stack.pop().unwrap_or(0))
    }

    pub fn leaf(&self, desk: &mut Desk, rows: Square) -> Result<Id, Full> {
        self.want_leaf(desk, rows);
        self.push_leaves(desk).map(|()| desk.stack.pop().unwrap_or(0))
    }

    /// The quarters of the quarters of a node of level 6 or more, as a 4x4 grid.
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

    /// Whether a node of level 6 or more has cells only in its middle.
    pub fn has_empty_margin(&self, id: Id) -> bool {
        let grid = self.grid(id);
        (0..16).all(|index| matches!(index, 5 | 6 | 9 | 10) || grid[index / 4][index % 4] == 0)
    }

    /// The node one level up that has this one in its middle.
    pub fn with_margin(&self, desk: &mut Desk, id: Id) -> Result<Id, Full> {
        let [nw, ne, sw, se] = self.quarters(id);
        let quarters = [
            self.branch(desk, [0, 0, 0, nw])?,
            self.branch(desk, [0, 0, ne, 0])?,
            self.branch(desk, [0, sw, 0, 0])?,
            self.branch(desk, [se, 0, 0, 0])?,
        ];
        self.branch(desk, quarters)
    }
}
