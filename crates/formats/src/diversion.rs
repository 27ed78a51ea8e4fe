//! Reading a board without holding it.

use crate::Bounds;
use std::cell::Cell;

/// Takes the cells of a bounded world in place of a board. A file is then read twice, since the
/// place of its cells may depend on their extent.
pub(crate) struct Diversion<'a> {
    /// Acts as [`Board::add`](swarlife_core::Board::add) does.
    pub put: &'a dyn Fn(usize, usize, u64),
    pub findings: Cell<Findings>,
}

/// What the first reading leaves for the second.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Findings {
    pub bounds: Option<Bounds>,
    pub grid_size: Option<(usize, usize)>,
    /// The offset of a pattern that had to be measured.
    pub centring: Option<(i64, i64)>,
}
