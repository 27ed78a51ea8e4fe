//! A destination for cells that lets a board be read without holding it in memory.

use crate::Bounds;
use std::cell::Cell;

/// A callback that receives the cells of a bounded world, so that no board need be allocated.
///
/// Where the cells go may depend on their extent, so a file is read in two passes. The first fills
/// in `measurements`, and the second uses them to deliver the cells at their final positions.
pub(crate) struct CellSink<'a> {
    /// The callback `put(plane, x, y, bits)`, which sets the cell at (x + i, y) in one bit plane for
    /// each set bit i, as [`Board::add`](swarlife_core::Board::add) does. Two states need only plane 0.
    pub put: &'a dyn Fn(usize, usize, usize, u64),
    pub measurements: Cell<Measurements>,
}

/// The sizes and the offset that the first pass over a file finds, for use in the second pass.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measurements {
    /// The size and topology of the board. `None` if the world is not bounded.
    pub bounds: Option<Bounds>,
    /// The width and height of the file's grid. `None` for a format that is not a grid.
    pub grid_size: Option<(usize, usize)>,
    /// The offset that centres a pattern on the board, if the file does not state the pattern's
    /// size.
    pub centring: Option<(i64, i64)>,
}
