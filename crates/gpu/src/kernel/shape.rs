//! The amount of work that one thread does, and the layout of cells in a buffer that follows from
//! it.

use super::program::BLOCK_THREADS;

/// The number of threads in a warp, which is a group that NVIDIA's GPUs run in step. A thread's
/// *lane* is its index in the warp.
pub const WARP: u32 = 32;

/// How much one GPU thread does: the words of a row that it holds, and the generations that it
/// computes in a launch. Every choice gives the same cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The number of words of a row that one thread holds: 1, 2 or 4. Together they are a *unit*.
    pub words: u32,
    /// The number of generations that one launch computes.
    pub depth: u32,
    pub sides: Sides,
}

/// The way in which a thread gets the cells to the left and right of those that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sides {
    /// The thread reads them from its neighbours in the warp, in every generation. The first and
    /// last lanes only serve the others, and store nothing.
    Shuffled,
    /// The thread computes them itself, as a *halo* in the outer bits of its words.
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

    /// Returns the number of threads in a block that store their cells, and do not just supply them
    /// to their neighbours.
    pub fn owners_in_a_block(self) -> u32 {
        match self.sides {
            Sides::Shuffled => BLOCK_THREADS / WARP * (WARP - 2),
            Sides::Overlapped => BLOCK_THREADS,
        }
    }
}

/// The layout of cells in a buffer.
///
/// A row is a series of units, each being the words that one thread holds, and a unit's cells are
/// dealt out to its words in turn. With four words, word 1 has the cells 1, 5, 9 and so on, from
/// its lowest bit that is not kept for a neighbour's cells. Side neighbours are then the same bit
/// of the next word, and only the two outer words need a shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Packing {
    pub words: u32,
    /// The bits at each end of a word that a thread fills with its neighbours' cells, and that are
    /// stored as 0.
    pub halo_bits: u32,
    /// Whether there is padding of dead cells between the rows, and a dead row after the last.
    pub is_padded: bool,
}

impl Packing {
    /// The layout of the rows of a [`Board`](swarlife_core::Board).
    pub const PLAIN: Self = Self { words: 1, halo_bits: 0, is_padded: false };

    /// Returns the number of bits in a word that hold its own cells, and not copies of a
    /// neighbouring thread's.
    pub fn own_bits(self) -> u32 {
        32 - 2 * self.halo_bits
    }

    pub fn unit_cells(self) -> u32 {
        self.own_bits() * self.words
    }

    /// Returns the number of units (the words that one thread holds) needed for a row of `width`
    /// cells.
    pub fn units(self, width: usize) -> usize {
        width.div_ceil(self.unit_cells() as usize)
    }

    /// Returns the number of units (the words that one thread holds) from the start of one row to
    /// the start of the next. It is even, so that warps store whole sectors of 32 bytes.
    pub fn stride(self, width: usize) -> usize {
        (self.units(width) + usize::from(self.is_padded)).next_multiple_of(2)
    }

    /// Returns the number of units (the words that one thread holds) in a buffer before the first
    /// cell.
    pub fn origin(self) -> u32 {
        if self.is_padded { 2 } else { 0 }
    }

    pub fn buffer_words(self, width: usize, height: usize) -> usize {
        let rows = height + usize::from(self.is_padded);
        (self.origin() as usize + rows * self.stride(width)) * self.words as usize
    }
}
