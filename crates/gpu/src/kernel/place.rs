//! Assigns cells to the threads of the stepping kernel.
//!
//! The board is cut into chunks of rows, and the chunks are laid end to end as one *ribbon* of
//! units. Each chunk starts with a unit of padding. Threads take the ribbon's units in order, so
//! none is idle, whatever the board's width.

use super::code::{Emitter, Value, arguments, less};
use super::program::{Expression, Less};
use super::shape::{Packing, Shape, Sides, WARP};

arguments! {
    /// The arguments of a launch of the kernel that advances the cells. The rows are cut into
    /// `chunks` of `chunk_rows`, which is even.
    StepArguments {
        width,
        height,
        /// The distance from one row to the next, in units (the words of a row that one thread
        /// holds).
        stride,
        chunks,
        chunk_rows,
        /// The left edge of the rectangle whose cells are counted.
        counted_left,
        counted_right,
        counted_top,
        counted_bottom,
        first_counter,
    }
}

/// The columns and rows of the board that one GPU thread works on, as values that the kernel
/// computes.
pub struct ThreadPlace<'a> {
    code: &'a Emitter,
    packing: Packing,
    /// The index within a row of the group of words (the unit) that this thread holds: 0 is the
    /// padding, and 1 is the first with cells.
    column: Value<'a>,
    pub lane: Value<'a>,
    /// The indices in the warp of the threads that hold the cells to the left and right, if the
    /// kernel uses warp shuffles.
    pub side_lanes: Option<[Value<'a>; 2]>,
    /// Whether this thread stores the cells that it computes. Threads that do not are padding, or
    /// only supply cells to their neighbours.
    pub is_owner: Less,
    /// The first row that this thread stores.
    pub first_row: Value<'a>,
    /// The first row of this thread's chunk (a range of the board's rows) that no other chunk also
    /// has.
    pub own_top: Value<'a>,
    /// The least and the greatest `first_row` among the threads of this block.
    pub first_rows_of_block: [Value<'a>; 2],
}

impl<'a> ThreadPlace<'a> {
    pub fn new(code: &'a Emitter, shape: Shape, given: StepArguments<Value<'a>>) -> Self {
        let (packing, owners) = (shape.packing(), shape.owners_in_a_block());
        let (thread, block_start) =
            (code.compute(Expression::Thread), code.compute(Expression::Block) * owners);
        let lane = thread % WARP;
        let (position, block_end) = match shape.sides {
            // Warps overlap by two units: the outer lanes of one repeat inner lanes of the next.
            Sides::Shuffled => {
                (block_start + thread / WARP * (WARP - 2) + lane, block_start + owners + 1)
            }
            Sides::Overlapped => (block_start + thread, block_start + owners - 1),
        };
        // Threads past the end of the ribbon act as padding in its last chunk.
        let is_on_ribbon = less(position, given.chunks * given.stride);
        let column = code.choose(is_on_ribbon, position % given.stride, 0);
        let top_of = |position: Value<'a>| {
            (position / given.stride).min(given.chunks - 1) * given.chunk_rows
        };
        // The last chunk is moved up to end with the board. Two threads then store the same words.
        let first_row_of =
            |position| top_of(position).min(given.height.saturating_sub(given.chunk_rows));

        let units = (given.width + (packing.unit_cells() - 1)) / packing.unit_cells();
        let has_cells = less(column - 1, units);
        let (is_owner, side_lanes) = match shape.sides {
            Sides::Overlapped => (has_cells, None),
            Sides::Shuffled => {
                // Padding is its own neighbour, so nothing is born in it. That keeps the left and
                // right outside dead without a single gate, except in rules with B0.
                let side_lanes =
                    [lane - 1, lane + 1].map(|side| code.choose(has_cells, side % WARP, lane));
                (less(lane - 1, code.choose(has_cells, WARP - 2, 0)), Some(side_lanes))
            }
        };
        Self {
            first_row: first_row_of(position),
            own_top: top_of(position),
            first_rows_of_block: [block_start, block_end].map(first_row_of),
            code,
            packing,
            column,
            lane,
            side_lanes,
            is_owner,
        }
    }

    /// Returns the index in a buffer of the words that this thread holds of the first row.
    pub fn first_unit(&self) -> Value<'a> {
        self.column + (self.packing.origin() - 1)
    }

    /// Returns a mask for each word that this thread holds of a row, of the cells in the columns
    /// from `left` up to `right`.
    pub fn columns_between(&self, left: Value<'a>, right: Value<'a>) -> Vec<Value<'a>> {
        let Packing { words, halo_bits, .. } = self.packing;
        let cells = self.packing.unit_cells();
        let bits_before = |edge: Value<'a>, word: u32| {
            // Columns are counted from the padding's halo here, so that none is negative.
            let edge = edge + (cells + halo_bits * words);
            let bits = (edge + (words - 1 - word)).saturating_sub(self.column * cells) / words;
            let ones = self.code.constant(u32::MAX);
            self.code.choose(less(bits, 32), !(ones << (bits % 32)), ones)
        };
        (0..words).map(|word| bits_before(right, word) & !bits_before(left, word)).collect()
    }

    /// Returns `words` without the bits at their ends that only repeat the cells of neighbouring
    /// threads.
    pub fn without_halo(&self, words: &[Value<'a>]) -> Vec<Value<'a>> {
        match self.packing.halo_bits {
            0 => words.to_vec(),
            halo => words.iter().map(|&word| word & (u32::MAX >> (2 * halo) << halo)).collect(),
        }
    }
}
