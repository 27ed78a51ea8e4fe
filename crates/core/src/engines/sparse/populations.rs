//! Remembers each tile's population, so that a sleeping tile is counted only once.
//!
//! A sleeping tile repeats every six generations, so it has six populations: one for each *phase*,
//! which is the number of generations since the last whole step.

use super::STEP;
use super::region::{TILES, TileId};

#[derive(Default)]
pub(super) struct Populations {
    /// By the number of the region.
    records: Vec<Record>,
    totals: [u64; STEP],
    /// For each phase, the regions that have stale tiles.
    stale: [Vec<u32>; STEP],
}

#[derive(Clone, Copy)]
struct Record {
    /// For each phase, the tiles that must be counted again.
    stale: [u64; STEP],
    populations: [[u16; TILES]; STEP],
}

impl Populations {
    /// Notes that the populations of some of a region's tiles may no longer hold.
    #[inline]
    pub fn mark_stale(&mut self, region: u32, tiles: u64) {
        if self.records.len() <= region as usize {
            self.records
                .resize(region as usize + 1, Record { stale: [0; _], populations: [[0; _]; _] });
        }
        for (stale, list) in self.records[region as usize].stale.iter_mut().zip(&mut self.stale) {
            if *stale == 0 && tiles != 0 {
                list.push(region);
            }
            *stale |= tiles;
        }
    }

    /// The tiles whose counts at `phase` are stale. Each must then be given to [`Populations::record`].
    pub fn take_stale(&mut self, phase: usize) -> Vec<TileId> {
        let tiles = |region: u32| {
            TileId::each(region, std::mem::take(&mut self.records[region as usize].stale[phase]))
        };
        self.stale[phase].drain(..).flat_map(tiles).collect()
    }

    pub fn record(&mut self, tile: TileId, phase: usize, population: u16) {
        let known = &mut self.records[tile.region()].populations[phase][tile.index()];
        let old = std::mem::replace(known, population);
        self.totals[phase] = self.totals[phase] + u64::from(population) - u64::from(old);
    }

    pub fn total(&self, phase: usize) -> u64 {
        self.totals[phase]
    }
}
