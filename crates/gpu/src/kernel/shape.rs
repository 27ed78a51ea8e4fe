//! How much a thread takes on, and how that lays the cells out in a buffer.

use super::program::BLOCK_THREADS;

/// NVIDIA's threads run in groups of this many, in step. A thread's *lane* is its place in the group.
pub const WARP: u32 = 32;

/// The size of a thread's pipeline. Every shape gives the same cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The words of a row that one thread holds, which are a *unit*: 1, 2 or 4.
    pub words: u32,
    /// The generations of one launch.
    pub depth: u32,
    pub sides: Sides,
}

/// How a thread learns of the cells to the left and right of its unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sides {
    /// It asks its neighbours in the warp, in every generation. The first and last lane only serve
    /// the others, and store nothing.
    Shuffled,
    /// It computes a halo of its own, in the outer bits of its words.
    Overlapped,
}

impl Shape {
    pub fn packing(self) -> Packing {
        let halo_bits = match self.sides {
            Sides::Shuffled => 0,
            Sides::Overlapped => self.depth.div_ceil(self.words),
        };
        Packing { words: self.words, halo_bits, is_padded: true }
    }

    /// The threads of a block that store their unit.
    pub fn owners_in_a_block(self) -> u32 {
        match self.sides {
            Sides::Shuffled => BLOCK_THREADS / WARP * (WARP - 2),
            Sides::Overlapped => BLOCK_THREADS,
        }
    }
}

/// Where each cell lies in a buffer.
///
/// A row is a series of units, and a unit's cells are dealt out to its words in turn. With four
/// words, word 1 has the cells 1, 5, 9 and so on, from its lowest bit that is not halo. Side
/// neighbours are then the same bit of the next word, and only the two outer words need a shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Packing {
    pub words: u32,
    /// The bits at each end of a word that are stored as 0.
    pub halo_bits: u32,
    /// Whether there are units of dead cells between the rows, and a dead row after the last.
    pub is_padded: bool,
}

impl Packing {
    /// The rows of a [`Board`](swarlife_core::Board).
    pub const PLAIN: Self = Self { words: 1, halo_bits: 0, is_padded: false };

    /// The bits of a word that hold its own cells.
    pub fn own_bits(self) -> u32 {
        32 - 2 * self.halo_bits
    }

    pub fn unit_cells(self) -> u32 {
        self.own_bits() * self.words
    }

    /// The units that have cells, in a row of `width`.
    pub fn units(self, width: usize) -> usize {
        width.div_ceil(self.unit_cells() as usize)
    }

    /// The units from one row to the next. It is even, so that warps store whole sectors of 32 bytes.
    pub fn stride(self, width: usize) -> usize {
        (self.units(width) + usize::from(self.is_padded)).next_multiple_of(2)
    }

    /// The units before the first cell.
    pub fn origin(self) -> u32 {
        if self.is_padded { 2 } else { 0 }
    }

    pub fn buffer_words(self, width: usize, height: usize) -> usize {
        let rows = height + usize::from(self.is_padded);
        (self.origin() as usize + rows * self.stride(width)) * self.words as usize
    }
}
