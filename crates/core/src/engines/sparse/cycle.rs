//! Notices when all the tiles are as they were some steps ago.
//!
//! This is Brent's method: compare with a mark, which moves up after twice as many steps each
//! time. A tile's rows are saved when it first changes after the mark, so a world that is nearly
//! all asleep costs nearly nothing to watch. It compares cells, not hashes.

use super::region::{Rows, TileId};
use super::tiles::Tiles;

/// Short runs would gain less than the watching costs.
const LEAST_STEPS_LEFT: u64 = 1 << 13;
/// A world that changes in more tiles than this is not watched, which bounds the memory to 30 MB.
const MOST_SAVED: usize = 1 << 16;

/// A tile's rows at the mark.
pub(super) type Saved = (TileId, Option<Box<Rows>>);

#[derive(Default)]
pub(super) struct CycleWatch {
    is_marked: bool,
    saved: Vec<Saved>,
    steps_since_mark: u64,
    steps_until_next_mark: u64,
    /// The index of the saved tile that differed last time, and probably still does.
    suspect: usize,
}

impl CycleWatch {
    /// Whether tiles are to be saved before they change.
    pub fn is_marked(&self) -> bool {
        self.is_marked
    }

    pub fn keep(&mut self, saved: &mut Vec<Saved>) {
        self.saved.append(saved);
        self.is_marked &= self.saved.len() < MOST_SAVED;
    }

    /// A period, in steps, once there is one.
    pub fn after_step(&mut self, tiles: &mut Tiles, steps_left: u64, awake: usize) -> Option<u64> {
        self.steps_since_mark += 1;
        if self.is_marked {
            let differs = |&index: &usize| {
                let (tile, rows) = &self.saved[index];
                tiles.rows(*tile) != rows.as_deref().unwrap_or(&Rows::EMPTY)
            };
            match (self.suspect..self.saved.len()).chain(0..self.suspect).find(differs) {
                Some(index) => self.suspect = index,
                None => return Some(self.steps_since_mark),
            }
        }
        if self.steps_since_mark >= self.steps_until_next_mark {
            self.forget(tiles);
            self.is_marked = steps_left >= LEAST_STEPS_LEFT && awake < MOST_SAVED;
            (self.steps_since_mark, self.steps_until_next_mark) = (0, 2 * self.steps_since_mark);
        }
        None
    }

    /// Stops watching until the next mark.
    pub fn forget(&mut self, tiles: &mut Tiles) {
        for (tile, _) in self.saved.drain(..) {
            tiles.regions[tile.region()].saved = 0;
        }
        (self.is_marked, self.suspect) = (false, 0);
    }
}
