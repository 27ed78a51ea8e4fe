//! The nodes: each square of cells, held once.

use crate::arena::{Arena, Entry, mix};
use bytemuck::{Pod, Zeroable};
use swarlife_core::{Square, ensure_memory};

/// A square of 2^level cells a side. 0 is an empty one of any level. Leaves have [`LEAF`] set.
pub(crate) type Id = u32;

pub(crate) const LEAF: Id = 1 << 31;
/// Leaves are 16x16, so that four of them fill the vector registers.
pub(crate) const LEAF_LEVEL: u8 = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Branch {
    /// North-west, north-east, south-west and south-east.
    pub quarters: [Id; 4],
    /// The middle of the square, one level down, after 2^(`known_for` - 1) generations.
    pub result: Id,
    /// 0 if there is no result yet.
    pub known_for: u32,
}

impl Entry for Branch {
    type Key = [Id; 4];

    #[inline(always)]
    fn new(quarters: [Id; 4]) -> Self {
        Self { quarters, result: 0, known_for: 0 }
    }

    #[inline(always)]
    fn key(&self) -> &[Id; 4] {
        &self.quarters
    }

    #[inline(always)]
    fn hash(quarters: &[Id; 4]) -> u32 {
        let [north, south]: [u64; 2] = bytemuck::cast(*quarters);
        (mix(mix(north, south), 0) >> 32) as u32
    }
}

impl Entry for Square {
    type Key = Self;

    #[inline(always)]
    fn new(rows: Self) -> Self {
        rows
    }

    #[inline(always)]
    fn key(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn hash(rows: &Self) -> u32 {
        let [a, b, c, d]: [u64; 4] = bytemuck::cast(*rows);
        (mix(mix(a, b), mix(c, d).rotate_left(23)) >> 32) as u32
    }
}

/// There is no room for another node until garbage has been collected.
pub(crate) struct Full;

pub(crate) struct Store {
    pub branches: Arena<Branch>,
    pub leaves: Arena<Square>,
    /// The most bytes for both together, even while one is being moved.
    pub limit: usize,
}

impl Store {
    pub fn new(limit: usize) -> Option<Self> {
        Some(Self { branches: Arena::new()?, leaves: Arena::new()?, limit })
    }

    #[inline(always)]
    pub fn quarters(&self, id: Id) -> [Id; 4] {
        self.branches.entries()[id as usize].quarters
    }

    #[inline(always)]
    pub fn rows(&self, id: Id) -> &Square {
        &self.leaves.entries()[(id & !LEAF) as usize]
    }

    /// Like [`Store::branch`] for each, but with their cache misses overlapping. A look-up branches
    /// on what it loads, so on its own the processor would wait for one miss after another.
    #[inline(always)]
    pub fn branches<const COUNT: usize>(
        &mut self,
        squares: [[Id; 4]; COUNT],
    ) -> Result<[Id; COUNT], Full> {
        let (mut hashes, mut loaded) = ([0; COUNT], 0);
        for (hash, quarters) in hashes.iter_mut().zip(&squares) {
            *hash = Branch::hash(quarters);
            loaded ^= self.branches.likely(*hash).result;
        }
        std::hint::black_box(loaded);
        let mut ids = [0; COUNT];
        for index in (0..COUNT).filter(|&index| squares[index] != [0; 4]) {
            ids[index] = match self.branches.intern(squares[index], hashes[index]) {
                Some(id) => id,
                None => {
                    grow_for(&mut self.branches, squares[index], self.limit, self.leaves.bytes())?
                }
            };
        }
        Ok(ids)
    }

    #[inline(always)]
    pub fn branch(&mut self, quarters: [Id; 4]) -> Result<Id, Full> {
        self.branches([quarters]).map(|[id]| id)
    }

    #[inline(always)]
    pub fn leaf(&mut self, rows: Square) -> Result<Id, Full> {
        if rows == [0; 16] {
            return Ok(0);
        }
        match self.leaves.intern(rows, Square::hash(&rows)) {
            Some(number) => Ok(number | LEAF),
            None => Ok(grow_for(&mut self.leaves, rows, self.limit, self.branches.bytes())? | LEAF),
        }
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
    pub fn with_margin(&mut self, id: Id) -> Result<Id, Full> {
        let [nw, ne, sw, se] = self.quarters(id);
        let quarters = [
            self.branch([0, 0, 0, nw])?,
            self.branch([0, 0, ne, 0])?,
            self.branch([0, sw, 0, 0])?,
            self.branch([se, 0, 0, 0])?,
        ];
        self.branch(quarters)
    }
}

#[cold]
fn grow_for<T: Entry>(
    arena: &mut Arena<T>,
    key: T::Key,
    limit: usize,
    other_bytes: usize,
) -> Result<u32, Full> {
    // Each arena must leave the other room to grow. While one grows, its old and new tables both exist.
    let room = limit.saturating_sub(other_bytes + 16 * arena.capacity()).min(limit / 4 * 3);
    let factor = if arena.capacity() < 1 << 18 { 4 } else { 2 };
    let capacity =
        (factor * arena.capacity()).min(room / Arena::<T>::BYTES_EACH).min(LEAF as usize - 1);
    let added = capacity.saturating_sub(arena.capacity());
    let is_grown = added >= arena.capacity() / 8
        && ensure_memory((added * Arena::<T>::BYTES_EACH) as u128, String::new).is_ok()
        && arena.resize(capacity);
    let hash = T::hash(&key);
    is_grown.then(|| arena.intern(key, hash)).flatten().ok_or(Full)
}
