//! Measures how much of a board is changing, which decides whether the sparse engine will pay.

use super::STEP;
use super::import::{axes, copy_tile};
use super::kernel;
use super::task::{ChangeList, Task, TileChange};
use super::tiles::TileMap;
use crate::cells::soup::mix;
use crate::{Board, Result, Settings};

/// How busy a board is, as fractions of its 52x52 tiles. Each is from 0 to about 1.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Activity {
    /// The work of the sparse engine's next step, as a fraction of the work of computing every
    /// tile.
    pub awake: f64,
    /// The fraction of the tiles that have live cells.
    pub occupied: f64,
}

impl Activity {
    /// The time of a sparse generation in which `awake` is 1, as a multiple of a dense generation.
    #[doc(hidden)]
    pub const COST_WHEN_ALL_AWAKE: f64 = 2.6;

    /// Estimates the activity of `board` by advancing a pseudo-random sample of up to 128 tiles for
    /// six generations. Fails where [`Sparse::new`](crate::Sparse::new) would.
    pub fn sample(board: &Board, settings: &Settings) -> Result<Self> {
        const MAX_SAMPLES: i64 = 128;
        /// A factor that allows for the rows that a change forces the neighbouring tiles to
        /// compute.
        const SPREAD: f64 = 1.25;
        if let Some(rule) = settings.any_rule().as_many_states() {
            return crate::engines::sparse_states::sample_activity(board, rule, settings);
        }
        let (across, down) = axes(board, settings)?;
        let (columns, rows) = (across.tile_count().unwrap_or(1), down.tile_count().unwrap_or(1));
        let mut tiles = TileMap::new(across, down, None);
        let mut tasks = Vec::new();
        for sample in 0..(columns * rows / 16).clamp(4, MAX_SAMPLES) as u64 {
            let column = (mix(2 * sample + 1) % columns as u64) as i64;
            let row = (mix(2 * sample + 2) % rows as u64) as i64;
            // The kernel reads the tile's halo too, so its eight neighbours are copied with it.
            let beside = |direction: i64| {
                across
                    .neighbour(column, direction % 3 - 1)
                    .zip(down.neighbour(row, direction / 3 - 1))
            };
            (0..9).filter_map(beside).try_for_each(|place| copy_tile(board, &mut tiles, place))?;
            tasks.push(Task::whole(tiles.ensure_tile((column, row))?));
        }
        let mut changes = ChangeList::default();
        kernel::for_settings(settings)?.get().run(&tiles, &tasks, STEP, &mut changes);

        let rows_read = |change: &TileChange| {
            (usize::from(Task::new(change.tile, change.rows).window) + 2 * STEP).min(64)
        };
        let awake =
            changes.list.iter().map(rows_read).sum::<usize>() as f64 / 64.0 / tasks.len() as f64;
        let occupied =
            tasks.iter().filter(|task| tiles.rows(task.tile).live_masks().0 != 0).count();
        Ok(Self {
            awake: (SPREAD * awake).min(1.0),
            occupied: occupied as f64 / tasks.len() as f64,
        })
    }
}
