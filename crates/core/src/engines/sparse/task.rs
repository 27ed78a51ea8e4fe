//! What the kernel is asked to compute, and what it finds.

use super::STEP;
use super::region::{Rows, TileId};

/// Some consecutive rows of a tile.
#[derive(Clone, Copy, Default)]
pub(super) struct Task {
    pub tile: TileId,
    pub first: u8,
    /// The rows that are read for it, with the halo: a multiple of 4, up to 64.
    pub window: u8,
}

impl Task {
    /// For the first of `rows`, the last, and all between.
    #[inline(always)]
    pub fn new(tile: TileId, rows: u64) -> Self {
        let (first, span) = (rows.trailing_zeros(), rows.ilog2() + 1 - rows.trailing_zeros());
        Self {
            tile,
            first: first as u8,
            window: (span as usize + 2 * STEP).next_multiple_of(4) as u8,
        }
    }

    pub fn whole(tile: TileId) -> Self {
        Self { tile, first: 0, window: 64 }
    }
}

/// How a tile differs from before.
#[derive(Clone, Copy, Default)]
pub(super) struct Change {
    pub tile: TileId,
    pub rows: u64,
    pub columns: u64,
    /// The index in [`Changes::words`] of the first of those rows.
    pub start: usize,
}

/// The results of some tasks, in their order. A task that changes nothing leaves nothing here.
#[derive(Default)]
pub(super) struct Changes {
    pub list: Vec<Change>,
    /// New rows. Only the first `words_used` mean anything.
    pub words: Vec<u64>,
    pub words_used: usize,
}

impl Changes {
    pub fn clear(&mut self) {
        self.list.clear();
        self.words_used = 0;
    }

    /// Returns whether the tile is now empty.
    #[inline(always)]
    pub fn apply(&self, change: &Change, tile: &mut Rows) -> bool {
        let rows =
            &mut tile.0[change.rows.trailing_zeros() as usize..=change.rows.ilog2() as usize];
        rows.copy_from_slice(&self.words[change.start..][..rows.len()]);
        let is_empty = |rows: &[u64]| rows.iter().fold(0, |any, row| any | row) == 0;
        // Nearly always a glance at three rows says no.
        let glance = rows[0] | rows[rows.len() / 2] | rows[rows.len() - 1];
        glance == 0 && is_empty(rows) && is_empty(&tile.0)
    }
}
