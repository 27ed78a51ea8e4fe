//! Caches each tile's population, so that a sleeping tile need not be counted again.
//!
//! A sleeping tile repeats every six generations, so it has six populations: one for each *phase*,
//! which is the number of generations since the last whole step.

use super::STEP;
use super::region::{TILES, TileId};

/// A cache of the population of every tile, for each generation modulo 6.
#[derive(Default)]
pub(super) struct Populations {
    /// The cached populations of each square of 8x8 tiles, indexed by its number.
    regions: Vec<RegionCounts>,
    /// For each generation modulo 6, the sum of all cached tile populations, including stale ones.
    totals: [u64; STEP],
    /// For each generation modulo 6, the numbers of the regions (squares of 8x8 tiles) that have
    /// stale counts.
    stale: [Vec<u32>; STEP],
}

/// The cached populations of the tiles in one square of 8x8 tiles.
#[derive(Clone, Copy)]
struct RegionCounts {
    /// For each generation modulo 6, a mask of the tiles that must be counted again.
    stale: [u64; STEP],
    populations: [[u16; TILES]; STEP],
}

impl Populations {
    /// Invalidates all cached populations of the tiles in the mask `tiles`, which belong to the
    /// square of 8x8 tiles numbered `region`.
    #[inline]
    pub fn mark_stale(&mut self, region: u32, tiles: u64) {
        if self.regions.len() <= region as usize {
            let empty = RegionCounts { stale: [0; _], populations: [[0; _]; _] };
            self.regions.resize(region as usize + 1, empty);
        }
        for (stale, list) in self.regions[region as usize].stale.iter_mut().zip(&mut self.stale) {
            if *stale == 0 && tiles != 0 {
                list.push(region);
            }
            *stale |= tiles;
        }
    }

    /// Returns the tiles whose cached populations for `phase`, the generation modulo 6, are stale,
    /// and clears their stale flags. The caller must then pass each one's count to
    /// [`Populations::record`].
    pub fn take_stale(&mut self, phase: usize) -> Vec<TileId> {
        let tiles = |region: u32| {
            TileId::each(region, std::mem::take(&mut self.regions[region as usize].stale[phase]))
        };
        self.stale[phase].drain(..).flat_map(tiles).collect()
    }

    /// Stores the population of `tile` for `phase`, the generation modulo 6, and updates the total.
    pub fn record(&mut self, tile: TileId, phase: usize, population: u16) {
        let known = &mut self.regions[tile.region()].populations[phase][tile.index()];
        let old = std::mem::replace(known, population);
        self.totals[phase] = self.totals[phase] + u64::from(population) - u64::from(old);
    }

    /// Returns the population of all tiles for `phase`, the generation modulo 6. It is correct only
    /// once the stale tiles have been counted again.
    pub fn total(&self, phase: usize) -> u64 {
        self.totals[phase]
    }
}
