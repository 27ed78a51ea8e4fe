//! How much of a board moves, which decides whether letting the rest sleep is worth it.

use super::STEP;
use super::bounded::{axes, copy_tile};
use super::kernel::{self, Task, window_len};
use super::tiles::{Rows, Tiles};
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
            let number = tiles.at((place.0 as i64, place.1 as i64))?;
            (0..9).try_for_each(|direction| tiles.neighbour(number, direction).map(drop))?;
            tasks.push(Task {
                tile: number,
                awake_rows: u64::MAX >> (64 - tiles.all[number as usize].height),
                ..Task::new()
            });
        }
        for number in tiles.numbers().collect::<Vec<_>>() {
            copy_tile(board, &mut tiles, number);
        }
        kernel::for_settings(settings).run(&tiles, &mut tasks, STEP);

        let rows_read = |task: &Task| {
            if task.changed_rows == 0 {
                0
            } else {
                (window_len(task.changed_rows) + 2 * STEP).min(64)
            }
        };
        let awake = tasks.iter().map(rows_read).sum::<usize>() as f64 / 64.0 / tasks.len() as f64;
        let occupied =
            tasks.iter().filter(|task| *task.rows != Rows::EMPTY || task.changed_rows != 0).count();
        Ok(Self {
            awake: (SPREAD * awake).min(1.0),
            occupied: occupied as f64 / tasks.len() as f64,
        })
    }
}
