//! Plans how a board is laid out on a GPU. Every plan gives the same cells.

use crate::kernel::Shape;

/// A tile's longest side, which keeps all of the kernels' arithmetic within 32 bits.
pub const LONGEST_SIDE: usize = 1 << 24;
/// Tiles are as wide as the board, unless that would leave them fewer rows than this.
const WANTED_ROWS: usize = 4096;
/// The greatest width of the border of its neighbours' cells that a tile keeps. At this width,
/// filling it costs nearly nothing.
const DEEPEST_MARGIN: usize = 128;
/// The size of the buffer through which rows go to and from the GPU. It is 16 MiB, which is enough
/// to keep the bus busy.
const STAGING_WORDS: usize = 4 << 20;

/// The variant of the GPU kernel and the sizes of the tiles and buffers, for one board.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub shape: Shape,
    /// The most columns, a multiple of 64, and the most rows in one tile, not counting its copies
    /// of its neighbours' edges.
    pub tile_size: (usize, usize),
    /// The width of the border of its neighbours' cells that a tile keeps. It is a multiple of
    /// `shape.words`, and at least `shape.depth`.
    pub margin: usize,
    /// The most words that go to or from the host at once, if that is at least a row of a tile.
    pub staging_words: usize,
    /// The number of blocks in a launch, or `None` to find the best number by trial.
    pub blocks: Option<usize>,
}

impl Plan {
    /// Plans the fewest tiles whose buffers have at most `largest_buffer` words.
    pub fn new(shape: Shape, (width, height): (usize, usize), largest_buffer: usize) -> Self {
        let (packing, unit) = (shape.packing(), shape.packing().unit_cells() as usize);
        // A deeper margin is filled less often, but is computed in every generation.
        let margin = (width.min(height) / 64).clamp(1, DEEPEST_MARGIN);
        let margin = margin.next_multiple_of(2 * shape.depth as usize);
        // Beside the margins there is padding, and a rounding up to whole units.
        let (extra_columns, extra_rows) = (2 * margin + 4 * unit, 2 * margin + 2);

        let units = largest_buffer / shape.words as usize;
        let widest = units / (height.min(WANTED_ROWS) + extra_rows) * unit - extra_columns;
        let tile_width = widest.min(LONGEST_SIDE) / 64 * 64;
        let tallest = units / packing.stride(width.min(tile_width) + 2 * margin) - extra_rows;
        let tile_size = (tile_width, tallest.min(LONGEST_SIDE));
        Self { shape, tile_size, margin, staging_words: STAGING_WORDS, blocks: None }
    }
}
