//! Divides the rows among the ranks, and chooses the depth of their halos.
//!
//! A *halo* is a copy of a neighbour's nearest rows. A *round* is one exchange of halos, and the
//! generations that they last for. `docs/cluster.md` derives the depth.

use std::ops::Range;
use swarlife_core::Band;

/// For each exchange of edge rows between processes, changing the cells' layout takes as long as
/// this many generations.
const CONVERSION_GENERATIONS: f64 = 4.0;
/// In each exchange of edge rows between processes, waiting for messages takes as long as this many
/// cell updates.
const WAITING_UPDATES: f64 = 5e6;
/// The most edge rows that are copied from a neighbouring process, unless the user chooses. The
/// dense engine's own passes go no deeper.
const DEEPEST: usize = 1024;
/// One process's part of the board is large if it has over this many cells. To save memory, it then
/// has at least `ROWS_FOR_A_HALO_ROW` rows for each row that it copies from one neighbour.
const LARGE_BAND_CELLS: f64 = 1e7;
const ROWS_FOR_A_HALO_ROW: usize = 25;
/// On a GPU, the fixed costs of one exchange of edge rows between processes take as long as this
/// many cell updates.
const GPU_WAITING_UPDATES: f64 = 1.3e10;
/// For each generation between two exchanges of edge rows, a GPU computes this many rows that are
/// not its own.
const GPU_EXTRA_ROWS: f64 = 8.0;
/// The generations of every GPU kernel's full launch divide this, so a multiple of it between two
/// exchanges of edge rows needs only full launches.
const GPU_DEPTH_STEP: usize = 48;
/// A process on a GPU holds at least this many rows for each edge row that it copies from one
/// neighbour.
const GPU_ROWS_FOR_A_HALO_ROW: usize = 8;
/// The most edge rows from a neighbouring process whose transfer is overlapped with computing. With
/// more, the extra rows that an overlap computes cost more than the transfer that it hides.
const DEEPEST_OVERLAP: usize = 672;

/// How a board is cut into horizontal bands, one for each MPI process.
#[derive(Clone, Copy, Debug)]
pub struct Partition {
    pub size: (usize, usize),
    /// The number of MPI processes that have rows. They are the first processes, and any others are
    /// idle.
    pub bands: usize,
    /// The number of edge rows that a process copies from each neighbour.
    pub depth: usize,
    /// The most generations between two exchanges. Each uses up as many edge rows as the rule reaches.
    pub round: usize,
    pub is_on_gpus: bool,
}

/// Returns the number of edge rows to copy from each neighbour that should be fastest for a process
/// that holds this many rows and columns.
fn best_depth(width: usize, rows: usize, is_on_gpus: bool) -> usize {
    let is_large = rows as f64 * width as f64 > LARGE_BAND_CELLS;
    let most = match (is_large, is_on_gpus) {
        (true, _) => rows / ROWS_FOR_A_HALO_ROW,
        (false, true) => rows / GPU_ROWS_FOR_A_HALO_ROW,
        (false, false) => DEEPEST,
    };
    let most = most.clamp(1, DEEPEST);
    let best = if is_on_gpus {
        (GPU_WAITING_UPDATES / GPU_EXTRA_ROWS / width as f64).sqrt()
    } else {
        ((CONVERSION_GENERATIONS * rows as f64 + WAITING_UPDATES / width as f64) / 2.0).sqrt()
    };
    if is_on_gpus && most >= GPU_DEPTH_STEP {
        let steps = (best / GPU_DEPTH_STEP as f64).round() as usize;
        return steps.clamp(1, most / GPU_DEPTH_STEP) * GPU_DEPTH_STEP;
    }
    // A power of two divides most counts of generations.
    (best.log2().round().exp2() as usize).clamp(1, 1 << most.ilog2())
}

impl Partition {
    /// Divides a board's rows among `ranks` MPI processes, for a rule that counts cells up to `reach` away.
    /// `halo` is the number of generations between exchanges that the user has asked for, if any.
    pub fn new(
        (width, height): (usize, usize),
        (ranks, reach): (usize, usize),
        halo: Option<u64>,
        is_on_gpus: bool,
    ) -> Self {
        let bands = ranks.min(height / reach).max(1);
        let thinnest = (height / bands).max(1);
        let best = || best_depth(width, thinnest, is_on_gpus) / reach;
        let round = halo.map_or_else(best, |count| count as usize).min(thinnest / reach).max(1);
        Self { size: (width, height), bands, depth: round * reach, round, is_on_gpus }
    }

    /// Moves one process's rows from the CPU to the GPU in their settings, if the job runs on GPUs.
    pub fn place(&self, band: Band) -> swarlife_core::Result<Band> {
        if !self.is_on_gpus {
            return Ok(band);
        }
        band.moved_to(swarlife_gpu::start_rows, self.depth <= DEEPEST_OVERLAP)
    }

    /// Returns the rows of the board that MPI process `rank` advances.
    pub fn rows(&self, rank: usize) -> Range<usize> {
        let edge = |rank: usize| {
            (rank.min(self.bands) as u128 * self.size.1 as u128 / self.bands as u128) as usize
        };
        edge(rank)..edge(rank + 1)
    }

    /// Returns the MPI process that advances row `y`.
    pub fn owner(&self, y: usize) -> usize {
        (((y as u128 + 1) * self.bands as u128 - 1) / self.size.1 as u128) as usize
    }

    /// Returns the MPI processes that hold the rows above and below those of process `rank`, as on
    /// a torus. On a plane, nothing is sent past the ends.
    pub fn neighbours(&self, rank: usize) -> [usize; 2] {
        [rank + self.bands - 1, rank + 1].map(|neighbour| neighbour % self.bands)
    }

    /// Returns the bytes that MPI process `rank` needs for its rows of the board, with the copies
    /// of its neighbours' edge rows, if a cell has a bit in this many `planes`.
    pub fn bytes(&self, rank: usize, planes: usize) -> u128 {
        let rows = self.rows(rank).len() as u128;
        let halos = if rows > 0 && self.bands > 1 { 2 * self.depth as u128 } else { 0 };
        // The rows of several planes go out and come in through buffers.
        let buffers = if planes > 1 { 2 * halos } else { 0 };
        (8 * self.size.0.div_ceil(64) as u128 * planes as u128)
            .saturating_mul(rows + halos + buffers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_one_owner_and_no_halo_reaches_past_a_neighbour() {
        for (height, ranks) in (1..40).flat_map(|height| (1..9).map(move |ranks| (height, ranks))) {
            let partition = Partition::new((10, height), (ranks, 1 + height / 9), Some(7), false);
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
            for is_on_gpus in [false, true] {
                let partition = Partition::new(size, (ranks, 1), None, is_on_gpus);
                assert!(25 * partition.depth <= partition.rows(0).len(), "{partition:?}");
            }
        }
    }

    #[test]
    fn the_depths_for_gpus_are_those_in_the_manual() {
        let depth = |side, ranks| Partition::new((side, side), (ranks, 1), None, true).depth;
        assert_eq!([depth(65_536, 2), depth(3_162_278, 64)], [144, 48]);
    }
}
