//! Reading a board without holding it.

use crate::Bounds;
use std::cell::Cell;

/// Receives the cells of a bounded world, so that no board need be made. A file is then read twice, since the
/// place of its cells may depend on their extent.
pub(crate) struct CellSink<'a> {
    /// Acts as [`Board::add`](swarlife_core::Board::add) does.
    pub put: &'a dyn Fn(usize, usize, u64),
    pub measurements: Cell<Measurements>,
}

/// What the first reading leaves for the second.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Measurements {
    pub bounds: Option<Bounds>,
    pub grid_size: Option<(usize, usize)>,
    /// The offset of a pattern that had to be measured.
    pub centring: Option<(i64, i64)>,
}
