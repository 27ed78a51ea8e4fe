//! Which rank has which rows, and how deep their halos are. `docs/cluster.md` derives the depth.

use std::ops::Range;

/// In each round, changing the layout takes as long as this many generations.
const CONVERSION_GENERATIONS: f64 = 4.0;
/// In each round, waiting for messages takes as long as this many cell updates.
const WAITING_UPDATES: f64 = 5e6;
/// The dense engine's own passes go no deeper.
const DEEPEST: usize = 1024;
/// To save memory, a band of over this many cells has at least so many rows for each row of a halo.
const LARGE_BAND_CELLS: f64 = 1e7;
const ROWS_FOR_A_HALO_ROW: usize = 25;

#[derive(Clone, Copy, Debug)]
pub struct Partition {
    pub size: (usize, usize),
    /// The ranks that have rows, which are the first. Any others stand by.
    pub bands: usize,
    pub depth: usize,
}

impl Partition {
    pub fn new((width, height): (usize, usize), ranks: usize, halo: Option<u64>) -> Self {
        let bands = ranks.min(height).max(1);
        let thinnest = (height / bands).max(1);
        let (rows, columns) = (thinnest as f64, width as f64);
        let best = ((CONVERSION_GENERATIONS * rows + WAITING_UPDATES / columns) / 2.0).sqrt();
        let is_large = rows * columns > LARGE_BAND_CELLS;
        let most =
            if is_large { (thinnest / ROWS_FOR_A_HALO_ROW).clamp(1, DEEPEST) } else { DEEPEST };
        // A power of two divides most counts of generations.
        let chosen = (best.log2().round().exp2() as usize).min(1 << most.ilog2());
        let depth = halo.map_or(chosen, |depth| depth as usize).min(thinnest);
        Self { size: (width, height), bands, depth }
    }

    pub fn rows(&self, rank: usize) -> Range<usize> {
        let edge = |rank: usize| {
            (rank.min(self.bands) as u128 * self.size.1 as u128 / self.bands as u128) as usize
        };
        edge(rank)..edge(rank + 1)
    }

    pub fn owner(&self, y: usize) -> usize {
        (((y as u128 + 1) * self.bands as u128 - 1) / self.size.1 as u128) as usize
    }

    /// The ranks above and below, around a torus. On a plane nothing is sent past the ends.
    pub fn neighbours(&self, rank: usize) -> [usize; 2] {
        [rank + self.bands - 1, rank + 1].map(|neighbour| neighbour % self.bands)
    }

    /// A band with its halos.
    pub fn bytes(&self, rank: usize) -> u128 {
        let rows = self.rows(rank).len() as u128;
        let halos = if rows > 0 && self.bands > 1 { 2 * self.depth as u128 } else { 0 };
        (8 * self.size.0.div_ceil(64) as u128).saturating_mul(rows + halos)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_one_owner_and_no_halo_reaches_past_a_neighbour() {
        for (height, ranks) in (1..40).flat_map(|height| (1..9).map(move |ranks| (height, ranks))) {
            let partition = Partition::new((10, height), ranks, Some(7));
            let owners = (0..ranks).flat_map(|rank| partition.rows(rank).map(move |y| (y, rank)));
            assert!(owners.eq((0..height).map(|y| (y, partition.owner(y)))));
            assert!((0..partition.bands).all(|rank| partition.rows(rank).len() >= partition.depth));
        }
    }

    #[test]
    fn the_halos_of_a_large_band_take_at_most_8_percent_of_it() {
        for (size, ranks) in
            [((65_536, 65_536), 2), ((3_162_278, 3_162_278), 64), ((1 << 30, 1000), 8)]
        {
            let partition = Partition::new(size, ranks, None);
            assert!(25 * partition.depth <= partition.rows(0).len(), "{partition:?}");
        }
    }
}
