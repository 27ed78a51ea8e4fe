//! Detects when all the tiles are as they were some steps ago, so that whole periods can be
//! skipped.
//!
//! This is Brent's method: each step is compared with an earlier one, the *mark*, which is moved to
//! the present at doubling intervals. A tile's rows are saved when it first changes after the mark,
//! so a world that is nearly all asleep costs nearly nothing to watch. Cells are compared, not
//! hashes.

use super::fleet::Fleet;
use super::region::{TileId, TileRows};
use super::tiles::TileMap;
use crate::engines::spaceships::Spaceship;

/// The minimum number of six-generation steps that must remain for the tiles to be watched for a
/// cycle. Shorter runs would gain less than the detection costs.
const MIN_STEPS_LEFT: u64 = 1 << 13;
/// The limit on the number of tiles whose old rows are saved for cycle detection, which bounds
/// their memory to 30 MB. A world that changes in more tiles is not watched.
const MAX_SAVED: usize = 1 << 16;

/// A tile, and its rows in the earlier generation that cycle detection compares with. `None` means
/// that it was empty.
pub(super) type SavedTile = (TileId, Option<Box<TileRows>>);

/// The cycle detector, which compares the tiles with an earlier state that is called the mark.
#[derive(Default)]
pub(super) struct CycleWatch {
    is_marked: bool,
    /// The tiles that have changed since the generation that is being compared with, and their rows
    /// in that generation.
    saved: Vec<SavedTile>,
    /// The spaceships that were out of the tiles at the mark.
    ships: Vec<Spaceship>,
    steps_since_mark: u64,
    /// The value of `steps_since_mark` at which the present becomes the generation to compare with.
    steps_until_next_mark: u64,
    /// The index in `saved` of the tile that differed last time. It probably still does, so it is
    /// compared first.
    suspect: usize,
}

impl CycleWatch {
    /// Returns whether there is an earlier generation to compare with, in which case tiles must be
    /// saved before they first change.
    pub fn is_marked(&self) -> bool {
        self.is_marked
    }

    /// Takes over the old rows of the tiles in `saved`, and stops watching for a cycle if that
    /// makes too many.
    pub fn add_saved(&mut self, saved: &mut Vec<SavedTile>) {
        self.saved.append(saved);
        self.is_marked &= self.saved.len() < MAX_SAVED;
    }

    /// Saves the rows of `tile`, which is about to be changed between two steps, if they are needed.
    pub fn save(&mut self, tiles: &mut TileMap, tile: TileId) {
        let region = &mut tiles.regions[tile.region()];
        if self.is_marked && region.saved >> tile.index() & 1 == 0 {
            region.saved |= 1 << tile.index();
            self.saved.push((tile, region.tiles[tile.index()].clone()));
        }
    }

    /// Records that a step was taken, and returns a period in steps if the world is as it was at
    /// the mark. Otherwise it moves the mark when that is due. `awake` is the number of awake
    /// tiles.
    pub fn on_step(
        &mut self,
        tiles: &mut TileMap,
        fleet: &Fleet,
        steps_left: u64,
        awake: usize,
    ) -> Option<u64> {
        self.steps_since_mark += 1;
        if self.is_marked && fleet.ships_after(0).eq(self.ships.iter().cloned()) {
            let differs = |&index: &usize| {
                let (tile, rows) = &self.saved[index];
                tiles.rows(*tile) != rows.as_deref().unwrap_or(&TileRows::EMPTY)
            };
            match (self.suspect..self.saved.len()).chain(0..self.suspect).find(differs) {
                Some(index) => self.suspect = index,
                None => return Some(self.steps_since_mark),
            }
        }
        if self.steps_since_mark >= self.steps_until_next_mark {
            self.unmark(tiles);
            self.is_marked = steps_left >= MIN_STEPS_LEFT && awake < MAX_SAVED;
            if self.is_marked {
                self.ships = fleet.ships_after(0).collect();
            }
            self.steps_until_next_mark = 2 * self.steps_since_mark;
            self.steps_since_mark = 0;
        }
        None
    }

    /// Drops the saved tiles, and stops watching for a cycle until another generation is chosen to
    /// compare with.
    pub fn unmark(&mut self, tiles: &mut TileMap) {
        for (tile, _) in self.saved.drain(..) {
            tiles.regions[tile.region()].saved = 0;
        }
        self.is_marked = false;
        self.suspect = 0;
    }
}
