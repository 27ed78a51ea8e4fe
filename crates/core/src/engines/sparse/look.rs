//! Reads the cells of a field at the present generation, which may be up to five after its last
//! step. Those generations are computed on demand, and are never stored.

use super::field::Field;
use super::populations::Populations;
use super::region::{TileId, TileRows, VOID};
use super::task::{ChangeList, Task};
use super::tiles::TileMap;
use crate::cells::digest::CountOnes;
use crate::{Isa, Result};

/// The number of stored tiles that are brought up to the present generation at a time. It is enough
/// to divide among threads, and too few for their memory to matter.
const TILES_PER_BATCH: usize = 2048;
/// The number of tiles in one job for the thread pool.
const TILES_PER_JOB: usize = 128;

impl Field {
    /// Returns, for each square of 8x8 tiles, a mask of the tiles that may have live cells within
    /// six generations of the stored one.
    pub fn tiles_in_reach(&self) -> Vec<u64> {
        let mut masks = vec![0; self.tiles.regions.len()];
        for tile in self.tiles.occupied() {
            let live_masks = self.tiles.rows(tile).live_masks();
            self.tiles.for_each_in_reach(tile, live_masks, |tile, _| {
                masks[tile.region()] |= 1 << tile.index()
            });
        }
        masks[VOID as usize] = 0;
        masks
    }

    /// Calls `visit` with the present cells of each tile in `masks`, which has a mask for each
    /// square of 8x8 tiles. Stops at the first error that `visit` returns.
    pub fn for_each_tile(
        &self,
        masks: &[u64],
        visit: impl FnMut(&TileMap, TileId, &TileRows) -> Result<()>,
    ) -> Result<()> {
        let tiles = (0..).zip(masks).flat_map(|(region, &mask)| TileId::each(region, mask));
        self.visit_tiles(&tiles.collect::<Vec<_>>(), visit)
    }

    /// Calls `visit` with the present cells of each tile in `wanted`, in order. If the stored tiles
    /// lag behind the present, it advances copies of them.
    fn visit_tiles(
        &self,
        wanted: &[TileId],
        mut visit: impl FnMut(&TileMap, TileId, &TileRows) -> Result<()>,
    ) -> Result<()> {
        let tiles = &self.tiles;
        if self.behind == 0 {
            return wanted.iter().try_for_each(|&tile| visit(tiles, tile, tiles.rows(tile)));
        }
        for batch in wanted.chunks(TILES_PER_BATCH) {
            let found = self.workers.map(batch.chunks(TILES_PER_JOB), |share| {
                let tasks: Vec<Task> = share.iter().copied().map(Task::whole).collect();
                let mut changes = ChangeList::default();
                self.kernel.get().run(tiles, &tasks, self.behind, &mut changes);
                changes
            });
            for (share, changes) in batch.chunks(TILES_PER_JOB).zip(&found) {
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

    /// Returns the number of live cells at the present generation. Counts are cached for each
    /// generation modulo 6, and only the tiles that may have changed since are counted again.
    pub fn population(&mut self) -> Result<u64> {
        let mut populations = self.populations.take().unwrap_or_else(|| {
            let mut populations = Populations::default();
            for (region, mask) in (0..).zip(self.tiles_in_reach()) {
                populations.mark_stale(region, mask);
            }
            populations
        });
        let (phase, isa) = (self.behind, Isa::best());
        let mut stale = populations.take_stale(phase);
        // A stale tile that was removed, or that lies outside the world, counts as empty.
        stale.retain(|&tile| {
            let region = &self.tiles.regions[tile.region()];
            let exists = region.is_in_use() && region.existing >> tile.index() & 1 == 1;
            if !exists {
                populations.record(tile, phase, 0);
            }
            exists
        });
        self.visit_tiles(&stale, |_, tile, rows| {
            populations.record(tile, phase, isa.run(CountOnes(&rows.0)) as u16);
            Ok(())
        })?;
        Ok(self.populations.insert(populations).total(phase))
    }
}
