//! The GPU's memory. Buffers lie far apart, so an address that strays from one is in none.

use std::collections::HashMap;

/// A buffer's number is the part of its addresses above these bits. An index of 32 bits cannot
/// reach from one to the next.
const OFFSET_BITS: u32 = 40;

#[derive(Default)]
pub struct GpuMemory {
    buffers: HashMap<u64, Allocation>,
    allocations: u64,
}

struct Allocation {
    words: Vec<u32>,
    /// Whether the whole buffer has been written. A real driver does not clear what it allocates.
    is_initialised: bool,
}

impl GpuMemory {
    pub fn used(&self) -> usize {
        self.buffers.values().map(|buffer| 4 * buffer.words.len()).sum()
    }

    pub fn allocate(&mut self, bytes: usize) -> u64 {
        self.allocations += 1;
        let buffer = Allocation { words: vec![0; bytes / 4], is_initialised: false };
        self.buffers.insert(self.allocations, buffer);
        self.allocations << OFFSET_BITS
    }

    pub fn free(&mut self, address: u64) -> Result<(), String> {
        self.buffers
            .remove(&(address >> OFFSET_BITS))
            .map(drop)
            .ok_or(format!("{address:#x} is not allocated"))
    }

    /// Returns `count` words at `address` for the host to write. Writing a whole buffer initialises
    /// it.
    pub fn for_writing(&mut self, address: u64, count: usize) -> Result<&mut [u32], String> {
        if let Some(buffer) = self.buffers.get_mut(&(address >> OFFSET_BITS)) {
            buffer.is_initialised |= count == buffer.words.len();
        }
        self.words(address, count)
    }

    /// Returns the `count` words that one instruction of a thread moves. Fails unless they are
    /// aligned as a whole.
    pub fn vector(&mut self, address: u64, count: usize) -> Result<&mut [u32], String> {
        if !address.is_multiple_of(4 * count as u64) {
            return Err(format!("{address:#x} is not aligned for {count} words"));
        }
        self.words(address, count)
    }

    pub fn words(&mut self, address: u64, count: usize) -> Result<&mut [u32], String> {
        let first = (address % (1 << OFFSET_BITS) / 4) as usize;
        let outside = || format!("{count} words at {address:#x} are outside every buffer");
        let buffer = self.buffers.get_mut(&(address >> OFFSET_BITS)).ok_or_else(outside)?;
        if !buffer.is_initialised {
            return Err(format!("the buffer at {address:#x} was never initialised"));
        }
        buffer.words.get_mut(first..first + count).ok_or_else(outside)
    }
}
