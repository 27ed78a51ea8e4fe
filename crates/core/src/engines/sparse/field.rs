//! Tiles that step, sleep and wake.
//!
//! Once a field has begun to advance, every tile within a step's reach of a live cell exists.

use super::STEP;
use super::cycle::CycleWatch;
use super::kernel::{Kernel, Task, window_len};
use super::populations::Populations;
use super::tiles::{Rows, Tiles, VOID};
use crate::{Observer, Result, Workers, ensure_memory};

/// With fewer tasks than this, waking other threads takes longer than the work.
const TASKS_FOR_THREADS: usize = 192;
/// The fewest tasks that a thread is given at once.
const TASKS_AT_ONCE: usize = 64;

pub(super) struct Field {
    pub tiles: Tiles,
    pub kernel: Box<dyn Kernel>,
    pub workers: Workers,
    /// The tiles that have awake rows.
    pub awake: Vec<u32>,
    /// Whether nothing is known about what changed, so that everything alive must wake.
    is_fresh: bool,
    /// Only meaningful during a step. They are kept so that their buffers need not be made again.
    pub tasks: Vec<Task>,
    /// The generations, fewer than a step, that the tiles are behind. Only whole steps are ever
    /// stored, since any other would wake every oscillator.
    pub behind: usize,
    /// The rows that the last step read, as a measure of its cost.
    pub rows_read: usize,
    /// The number of tiles at which the empty ones are next removed.
    next_sweep: usize,
    /// None until the population is first asked for.
    pub populations: Option<Populations>,
}

impl Field {
    pub fn new(tiles: Tiles, kernel: Box<dyn Kernel>, workers: Workers) -> Self {
        Self {
            tiles,
            kernel,
            workers,
            awake: Vec::new(),
            is_fresh: true,
            tasks: Vec::new(),
            behind: 0,
            rows_read: 0,
            next_sweep: 0,
            populations: None,
        }
    }

    /// Returns the generations that were done, with the error that ended them early if one did.
    pub fn advance(&mut self, generations: u64, observer: &dyn Observer) -> (u64, Result<()>) {
        if let Err(error) = self.wake_if_fresh() {
            return (0, Err(error));
        }
        let total = u128::from(generations) + self.behind as u128;
        let wanted = (total / STEP as u128) as u64;
        let mut left = wanted;
        let mut watch = CycleWatch::default();
        let mut outcome = Ok(());
        while outcome.is_ok() && left > 0 && !observer.should_stop() {
            // The pool is entered only when there is work for it, so small patterns never start it.
            outcome = if self.awake.len() >= TASKS_FOR_THREADS {
                self.workers
                    .clone()
                    .enter(|| self.take_steps(&mut left, usize::MAX, &mut watch, observer))
            } else {
                self.take_steps(&mut left, TASKS_FOR_THREADS, &mut watch, observer)
            };
        }
        watch.forget(&mut self.tiles);
        if left == 0 && outcome.is_ok() {
            self.behind = (total % STEP as u128) as usize;
            return (generations, outcome);
        }
        let behind = if left == wanted { 0 } else { std::mem::take(&mut self.behind) };
        (
            ((u128::from(wanted - left) * STEP as u128).saturating_sub(behind as u128)) as u64,
            outcome,
        )
    }

    /// Steps until none are `left`, or `most_awake` tiles are awake.
    fn take_steps(
        &mut self,
        left: &mut u64,
        most_awake: usize,
        watch: &mut CycleWatch,
        observer: &dyn Observer,
    ) -> Result<()> {
        while *left > 0 && self.awake.len() < most_awake && !observer.should_stop() {
            let before = *left;
            self.step(watch)?;
            *left -= 1;
            if self.awake.is_empty() {
                (*left, self.rows_read) = (0, 0);
            } else if let Some(period) = watch.after_step(&mut self.tiles, *left, self.awake.len())
            {
                *left %= period;
            }
            observer.progressed((before - *left) as f64 * STEP as f64);
        }
        Ok(())
    }

    /// If it fails, the tiles are as they were.
    fn step(&mut self, watch: &mut CycleWatch) -> Result<()> {
        self.make_tasks()?;
        let count = self.compute_awake();
        let tasks = std::mem::take(&mut self.tasks);
        // Waking can run out of memory, so it comes before any tile gets its new rows.
        let woken = tasks[..count].iter().try_for_each(|task| {
            self.wake_around(task.tile, task.changed_rows, task.changed_columns)
        });
        self.tasks = tasks;
        self.is_fresh = woken.is_err();
        woken?;
        for task in self.tasks[..count].iter_mut().filter(|task| task.changed_rows != 0) {
            let tile = &mut self.tiles.all[task.tile as usize];
            watch.before_change(task.tile, tile);
            std::mem::swap(&mut tile.rows, &mut task.rows);
        }
        if (self.tiles.across.tiles().is_none() || self.tiles.down.tiles().is_none())
            && self.tiles.count() >= self.next_sweep
        {
            watch.forget(&mut self.tiles);
            self.remove_empty_tiles();
        }
        self.mark_awake_stale();
        Ok(())
    }

    fn wake_if_fresh(&mut self) -> Result<()> {
        if self.is_fresh {
            self.wake_all()?;
            self.is_fresh = false;
            self.mark_awake_stale();
        }
        Ok(())
    }

    /// Only awake tiles need counting again. One that sleeps has the same six populations as before.
    fn mark_awake_stale(&mut self) {
        if let Some(populations) = &mut self.populations {
            self.awake.iter().for_each(|&number| populations.mark_stale(number));
        }
    }

    /// Makes sure that there is a task for each awake tile.
    fn make_tasks(&mut self) -> Result<()> {
        if let Some(more @ 1..) = self.awake.len().checked_sub(self.tasks.len()) {
            let bytes = more * (size_of::<Rows>() + 64) + 2 * self.awake.len() * size_of::<Task>();
            ensure_memory(bytes as u128, || "the growing pattern".to_owned())?;
            self.tasks.resize_with(self.awake.len(), Task::new);
        }
        Ok(())
    }

    /// Turns the awake tiles into the first tasks, and runs them. All tiles are asleep afterwards.
    fn compute_awake(&mut self) -> usize {
        let count = self.awake.len();
        self.rows_read = 0;
        // Tiles go through the kernel side by side, so those of like height are put together. That
        // is done a few at a time, which keeps neighbours close in the list and in the cache.
        for (numbers, tasks) in
            self.awake.chunks(TASKS_AT_ONCE).zip(self.tasks.chunks_mut(TASKS_AT_ONCE))
        {
            let class =
                |tiles: &Tiles, number: u32| window_len(tiles.all[number as usize].awake_rows) / 8;
            let mut next_place = [0; 10];
            numbers.iter().for_each(|&number| next_place[class(&self.tiles, number) + 1] += 1);
            for class in 1..next_place.len() {
                self.rows_read += 8 * (class - 1) * next_place[class];
                next_place[class] += next_place[class - 1];
            }
            for &number in numbers {
                let place = &mut next_place[class(&self.tiles, number)];
                tasks[*place].tile = number;
                tasks[*place].awake_rows =
                    std::mem::take(&mut self.tiles.all[number as usize].awake_rows);
                *place += 1;
            }
        }
        self.awake.clear();
        self.run_tasks(count, STEP);
        count
    }

    /// Runs the first `count` tasks.
    pub fn run_tasks(&mut self, count: usize, generations: usize) {
        let (tiles, kernel, tasks) = (&self.tiles, &self.kernel, &mut self.tasks[..count]);
        if count < TASKS_FOR_THREADS {
            kernel.run(tiles, tasks, generations);
        } else {
            let share = count.div_ceil(8 * self.workers.count()).next_multiple_of(TASKS_AT_ONCE);
            self.workers
                .map(tasks.chunks_mut(share), |tasks| kernel.run(tiles, tasks, generations));
        }
    }

    /// Wakes every row that is within reach of a live cell.
    fn wake_all(&mut self) -> Result<()> {
        for number in self.tiles.numbers().collect::<Vec<_>>() {
            let rows = &self.tiles.all[number as usize].rows.0;
            let live_rows = rows.iter().rev().fold(0, |live, &row| live << 1 | u64::from(row != 0));
            self.wake_around(number, live_rows, rows.iter().fold(0, |any, row| any | row))?;
        }
        Ok(())
    }

    /// Wakes the rows, in a tile and around it, that are within a step's reach of some of its cells.
    #[inline]
    fn wake_around(&mut self, number: u32, rows: u64, columns: u64) -> Result<()> {
        if rows == 0 {
            return Ok(());
        }
        let tile = &self.tiles.all[number as usize];
        let (width, height) = (u32::from(tile.width), u32::from(tile.height));
        // Row r is bit r + STEP here. Only the first and last awake rows matter to the kernel.
        let reach = (u64::MAX << rows.trailing_zeros())
            & (u64::MAX >> (rows.leading_zeros() - 2 * STEP as u32));
        let edge = (1 << STEP) - 1;
        let by_row = [reach & edge, reach >> STEP, reach >> STEP >> height];
        let by_column =
            [columns & edge != 0, true, columns >> width.saturating_sub(STEP as u32) != 0];
        for (row, rows) in by_row.into_iter().enumerate().filter(|&(_, rows)| rows != 0) {
            for column in (0..3).filter(|&column| by_column[column]) {
                let number = self.tiles.neighbour(number, 3 * row + column)?;
                if number != VOID {
                    let tile = &mut self.tiles.all[number as usize];
                    if tile.awake_rows == 0 {
                        self.awake.push(number);
                    }
                    let rows =
                        if row == 0 { rows << (usize::from(tile.height) - STEP) } else { rows };
                    tile.awake_rows |= rows & (u64::MAX >> (64 - tile.height));
                }
            }
        }
        Ok(())
    }

    /// Removes the tiles that are asleep and beyond the reach of any live cell.
    fn remove_empty_tiles(&mut self) {
        let awake = self.put_to_sleep();
        // Waking everything shows what is in reach. Without the memory for that, all tiles stay.
        let is_known = self.wake_all().is_ok();
        let is_idle = |&number: &u32| is_known && self.tiles.all[number as usize].awake_rows == 0;
        let idle: Vec<u32> = self.tiles.numbers().filter(is_idle).collect();
        self.put_to_sleep();
        for (number, rows) in awake {
            self.tiles.all[number as usize].awake_rows = rows;
            self.awake.push(number);
        }
        for number in idle {
            if self.tiles.all[number as usize].awake_rows == 0 {
                self.tiles.remove(number);
            }
        }
        // A sweep looks at every tile that was ever made, so the next waits for an eighth more of them.
        self.next_sweep = self.tiles.count() + self.tiles.all.len() / 8 + 64;
    }

    /// Returns the tiles that were awake, with their rows.
    fn put_to_sleep(&mut self) -> Vec<(u32, u64)> {
        self.awake
            .drain(..)
            .map(|number| (number, std::mem::take(&mut self.tiles.all[number as usize].awake_rows)))
            .collect()
    }
}
