//! The cells of a field as they are now, which may be up to five generations after its last step.

use super::field::Field;
use super::populations::Populations;
use super::region::{Rows, TileId, VOID};
use super::task::{Changes, Task};
use super::tiles::Tiles;
use crate::cells::digest::CountOnes;
use crate::{Isa, Result};

/// Tiles that are advanced to the present at a time: enough to share out, and too few for their memory to matter.
const BATCH: usize = 2048;
const SHARE: usize = 128;

impl Field {
    /// For each region, the tiles that may have cells by the next whole step.
    pub fn tiles_in_reach(&self) -> Vec<u64> {
        let mut sets = vec![0; self.tiles.regions.len()];
        for tile in self.tiles.occupied() {
            let outline = self.tiles.rows(tile).outline();
            self.tiles.for_each_in_reach(tile, outline, |tile, _| {
                sets[tile.region()] |= 1 << tile.index()
            });
        }
        sets[VOID as usize] = 0;
        sets
    }

    /// Calls `visit` with the rows of each of the tiles that `sets` gives for each region.
    pub fn for_each_tile(
        &self,
        sets: &[u64],
        visit: impl FnMut(&Tiles, TileId, &Rows) -> Result<()>,
    ) -> Result<()> {
        let tiles = (0..).zip(sets).flat_map(|(region, &set)| TileId::each(region, set));
        self.look_at(&tiles.collect::<Vec<_>>(), visit)
    }

    fn look_at(
        &self,
        wanted: &[TileId],
        mut visit: impl FnMut(&Tiles, TileId, &Rows) -> Result<()>,
    ) -> Result<()> {
        let tiles = &self.tiles;
        if self.behind == 0 {
            return wanted.iter().try_for_each(|&tile| visit(tiles, tile, tiles.rows(tile)));
        }
        for batch in wanted.chunks(BATCH) {
            let found = self.workers.map(batch.chunks(SHARE), |share| {
                let (tasks, mut changes): (Vec<Task>, _) =
                    (share.iter().copied().map(Task::whole).collect(), Changes::default());
                self.kernel.run(tiles, &tasks, self.behind, &mut changes);
                changes
            });
            for (share, changes) in batch.chunks(SHARE).zip(&found) {
                let mut list = changes.list.iter().peekable();
                for &tile in share {
                    let mut rows = tiles.rows(tile).clone();
                    if let Some(change) = list.next_if(|change| change.tile == tile) {
                        changes.apply(change, &mut rows);
                    }
                    visit(tiles, tile, &rows)?;
                }
            }
        }
        Ok(())
    }

    /// It counts only the tiles that have been awake since it last counted them at this phase.
    pub fn population(&mut self) -> Result<u64> {
        let mut populations = self.populations.take().unwrap_or_else(|| {
            let mut populations = Populations::default();
            (0..)
                .zip(self.tiles_in_reach())
                .for_each(|(region, set)| populations.mark_stale(region, set));
            populations
        });
        let (phase, isa) = (self.behind, Isa::best());
        let mut stale = populations.take_stale(phase);
        stale.retain(|&tile| {
            let region = &self.tiles.regions[tile.region()];
            let exists = region.is_in_use() && region.existing >> tile.index() & 1 == 1;
            if !exists {
                populations.record(tile, phase, 0);
            }
            exists
        });
        self.look_at(&stale, |_, tile, rows| {
            populations.record(tile, phase, isa.run(CountOnes(&rows.0)) as u16);
            Ok(())
        })?;
        Ok(self.populations.insert(populations).total(phase))
    }
}
