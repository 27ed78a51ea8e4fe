//! How much of a board moves, which decides whether letting the rest sleep is worth it.

use super::STEP;
use super::bounded::{axes, copy_tile};
use super::kernel;
use super::task::{Change, Changes, Task};
use super::tiles::Tiles;
use crate::cells::soup::mix;
use crate::{Board, Result, Settings};

/// Shares of a board's tiles, each from 0 to about 1.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Activity {
    /// The work of the sparse engine's next step, beside that of a step with every tile awake.
    pub awake: f64,
    /// The tiles that have cells.
    pub occupied: f64,
}

impl Activity {
    /// Estimates it from up to a few hundred tiles. Fails where [`Sparse::new`](crate::Sparse::new) would.
    pub fn sample(board: &Board, settings: &Settings) -> Result<Self> {
        const MOST_SAMPLES: i64 = 128;
        /// A change also wakes some rows of the tiles around it.
        const SPREAD: f64 = 1.25;
        let (across, down) = axes(board, settings)?;
        let (columns, rows) = (across.tiles().unwrap_or(1), down.tiles().unwrap_or(1));
        let mut tiles = Tiles::new(across, down, None);
        let mut tasks = Vec::new();
        for sample in 0..(columns * rows / 16).clamp(4, MOST_SAMPLES) as u64 {
            let place = (mix(2 * sample + 1) % columns as u64, mix(2 * sample + 2) % rows as u64);
            let (column, row) = (place.0 as i64, place.1 as i64);
            let beside = |direction: i64| {
                across
                    .neighbour(column, direction % 3 - 1)
                    .zip(down.neighbour(row, direction / 3 - 1))
            };
            (0..9).filter_map(beside).try_for_each(|place| copy_tile(board, &mut tiles, place))?;
            tasks.push(Task::whole(tiles.at((column, row))?));
        }
        let mut changes = Changes::default();
        kernel::for_settings(settings).run(&tiles, &tasks, STEP, &mut changes);

        let rows_read = |change: &Change| {
            (usize::from(Task::new(change.tile, change.rows).window) + 2 * STEP).min(64)
        };
        let awake =
            changes.list.iter().map(rows_read).sum::<usize>() as f64 / 64.0 / tasks.len() as f64;
        let occupied = tasks.iter().filter(|task| tiles.rows(task.tile).outline().0 != 0).count();
        Ok(Self {
            awake: (SPREAD * awake).min(1.0),
            occupied: occupied as f64 / tasks.len() as f64,
        })
    }
}
