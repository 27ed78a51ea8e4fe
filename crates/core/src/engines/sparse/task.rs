//! The kernel's input, which is a list of rows to compute, and its output, which is their changes.

use super::STEP;
use super::region::{TileId, TileRows};

/// A range of consecutive rows of one tile, for the kernel to advance.
#[derive(Clone, Copy, Default)]
pub(super) struct Task {
    pub tile: TileId,
    /// The first row to compute.
    pub first: u8,
    /// The number of rows that the kernel reads, including the neighbouring rows above and below.
    /// It is a multiple of 4, up to 64.
    pub window: u8,
}

impl Task {
    /// Returns a task that covers every row from the lowest to the highest set bit of `rows`, which
    /// must not be 0.
    #[inline(always)]
    pub fn new(tile: TileId, rows: u64) -> Self {
        let first = rows.trailing_zeros();
        let span = rows.ilog2() + 1 - first;
        Self {
            tile,
            first: first as u8,
            window: (span as usize + 2 * STEP).next_multiple_of(4) as u8,
        }
    }

    /// Returns a task that covers all rows of `tile`.
    pub fn whole(tile: TileId) -> Self {
        Self { tile, first: 0, window: 64 }
    }
}

/// A description of where one tile's new cells differ from its old ones.
#[derive(Clone, Copy, Default)]
pub(super) struct TileChange {
    pub tile: TileId,
    /// A mask of the rows that changed. It is never 0 in a [`ChangeList`].
    pub rows: u64,
    /// A mask of the columns that changed.
    pub columns: u64,
    /// The index in [`ChangeList::words`] of the first changed row. The rows up to the last changed
    /// one follow it.
    pub start: usize,
}

/// The changes that the kernel found, in the order in which it was given the tiles. A tile that
/// does not change has no entry.
#[derive(Default)]
pub(super) struct ChangeList {
    pub list: Vec<TileChange>,
    /// The new rows of the changed tiles. Only the first `words_used` are valid.
    pub words: Vec<u64>,
    pub words_used: usize,
}

impl ChangeList {
    pub fn clear(&mut self) {
        self.list.clear();
        self.words_used = 0;
    }

    /// Copies the new rows of `change` into `tile`, and returns whether the tile is now empty.
    #[inline(always)]
    pub fn apply(&self, change: &TileChange, tile: &mut TileRows) -> bool {
        let rows =
            &mut tile.0[change.rows.trailing_zeros() as usize..=change.rows.ilog2() as usize];
        rows.copy_from_slice(&self.words[change.start..][..rows.len()]);
        let is_empty = |rows: &[u64]| rows.iter().fold(0, |any, row| any | row) == 0;
        // A sample of three rows nearly always shows that the tile is not empty.
        let sampled = rows[0] | rows[rows.len() / 2] | rows[rows.len() - 1];
        sampled == 0 && is_empty(rows) && is_empty(&tile.0)
    }
}
