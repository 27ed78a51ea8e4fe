//! Advances boards into other boards by a few generations, in tiles and on all threads.

use super::tile::{Generations, TileArea, advance_tile, words_needed};
use super::world::World;
use crate::cells::board::clear_padding;
use crate::rule::range::decision::Decision;
use crate::simd::{Word, WordJob};
use crate::system::memory::AlignedWords;
use crate::{Board, Error, Observer, RangeRule, Result, Settings};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// The most generations in a pass. By then, converting the layout costs little.
const DEEPEST: usize = 8;
/// The number of rows in a band of a tile, unless its halo needs more.
const BAND_HEIGHT: usize = 640;
/// The most words in a row of a tile. Shorter rows would fit the first-level cache, but starting each
/// row costs more than that saves. The halo of the longest range takes an eighth of such a row.
const ROW_WORDS: usize = 128;
/// The fewest cells that are worth handing to other threads.
const LEAST_SHARED_CELLS: usize = 1 << 18;
/// The time that a pass may go on after the observer has asked to stop, before it is given up.
const PATIENCE: Duration = Duration::from_millis(200);

/// One board's share of a pass: the cells to read, and the board that receives them once they are advanced.
pub(super) struct Transfer<'a> {
    pub from: World<'a>,
    /// The board that receives the result. It must have the same bit planes as the board that is read.
    pub to: &'a mut Board,
    /// The x and y, on the board that is read, of the top left cell of `to`.
    pub origin: (i64, i64),
}

/// Consecutive rows of a board that one thread computes.
struct Task<'a> {
    from: World<'a>,
    /// The words of the rows, in each bit plane.
    planes: Vec<&'a mut [u64]>,
    width: usize,
    /// The x and y, on the board that is read, of the top left cell.
    origin: (i64, i64),
}

/// The memory in which one thread advances tiles, with its size in `u64`s.
type Scratch = (usize, AlignedWords);

/// The rule and the memory with which an engine does its passes.
pub(super) struct Passes {
    pub rule: RangeRule,
    pub settings: Settings,
    /// The birth and survival tests that successive generations apply in turn, from the next generation on.
    /// Only a rule with B0 on the infinite plane has more than one.
    decisions: Vec<Decision>,
    /// The buffers that no thread is using.
    scratch: Mutex<Vec<Scratch>>,
    /// Whether the last pass was given up. The next one is then finished whatever the observer says, so
    /// that a run makes progress even if it is stopped often.
    has_given_up: bool,
}

/// A callback that returns the number of `u64`s in a SIMD word.
struct CountParts;

impl WordJob for CountParts {
    type Output = usize;

    fn run<W: Word>(self) -> usize {
        W::PARTS
    }
}

impl Passes {
    pub fn new(rule: &RangeRule, settings: &Settings, decisions: Vec<Decision>) -> Self {
        let (rule, settings) = (rule.clone(), settings.clone());
        Self { rule, settings, decisions, scratch: Mutex::default(), has_given_up: false }
    }

    /// Returns the number of threads that share the work on so many `cells`.
    fn threads_for(&self, cells: usize) -> usize {
        if cells < LEAST_SHARED_CELLS { 1 } else { self.settings.workers.count() }
    }

    /// Returns the best number of generations for a pass over a board of this size. More of them share the
    /// cost of converting the layout, but need deeper halos.
    pub fn best_depth(&self, width: usize, height: usize) -> usize {
        let bands =
            self.settings.isa.run(CountParts) * self.threads_for(width.saturating_mul(height));
        let side = (height / bands).min(width / 2).min(BAND_HEIGHT);
        let depth = (side / (2 * self.rule.reach())).isqrt();
        depth.min(64 / self.rule.reach()).clamp(1, DEEPEST)
    }

    /// Carries out `transfers`, each of which advances its cells by `count` generations.
    ///
    /// Fails with [`Error::Stopped`] if `observer` asks to stop during a long pass, and fails if memory is
    /// short. The boards that were to receive the results then hold garbage.
    pub fn run(
        &mut self,
        transfers: Vec<Transfer<'_>>,
        count: usize,
        observer: &dyn Observer,
    ) -> Result<()> {
        let asked_at = OnceLock::new();
        let should_give_up = || {
            !self.has_given_up
                && observer.should_stop()
                && asked_at.get_or_init(Instant::now).elapsed() > PATIENCE
        };
        let (rule, decisions) = (&self.rule, &self.decisions[..]);
        let generations = &Generations { rule, count, decisions, should_give_up: &should_give_up };
        let cells: usize = transfers.iter().map(|it| it.to.width() * it.to.height()).sum();
        let mut tasks = Vec::new();
        transfers.into_iter().for_each(|transfer| self.add_tasks(transfer, count, &mut tasks));
        let run_task = |task| {
            let lock = || self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
            let mut scratch = lock().pop();
            let outcome =
                self.settings.isa.run(TaskJob { generations, task, scratch: &mut scratch });
            lock().extend(scratch);
            outcome
        };
        let outcome: Result<()> = match self.threads_for(cells) {
            1 => tasks.into_iter().try_for_each(run_task),
            _ => self.settings.workers.map(tasks, run_task).into_iter().collect(),
        };
        self.has_given_up = matches!(outcome, Err(Error::Stopped));
        outcome
    }

    /// Records that `count` generations have been done, because under B0 even and odd generations can apply
    /// different birth and survival tests.
    pub fn count_as_done(&mut self, count: usize) {
        let turns = count % self.decisions.len();
        self.decisions.rotate_left(turns);
    }

    /// Cuts the rows of `transfer` into tasks for a pass of `count` generations, and adds them to `tasks`.
    fn add_tasks<'a>(&self, transfer: Transfer<'a>, count: usize, tasks: &mut Vec<Task<'a>>) {
        let Transfer { from, to, origin } = transfer;
        let (width, height, stride) = (to.width(), to.height(), to.stride());
        let parts = self.settings.isa.run(CountParts);
        let tallest = parts * BAND_HEIGHT.max(4 * count * self.rule.reach());
        let pieces = height.div_ceil(tallest).next_multiple_of(self.threads_for(width * height));
        let rows = height.div_ceil(pieces).next_multiple_of(parts);
        let first = tasks.len();
        tasks.extend((0..height).step_by(rows).map(|top| Task {
            from,
            planes: Vec::new(),
            width,
            origin: (origin.0, origin.1 + top as i64),
        }));
        for plane in to.words_of_planes_mut() {
            for (task, words) in tasks[first..].iter_mut().zip(plane.chunks_mut(rows * stride)) {
                task.planes.push(words);
            }
        }
    }
}

/// A callback that carries out a task with the SIMD type of the chosen instruction set.
struct TaskJob<'a> {
    generations: &'a Generations<'a>,
    task: Task<'a>,
    scratch: &'a mut Option<Scratch>,
}

impl WordJob for TaskJob<'_> {
    type Output = Result<()>;

    /// Computes the task's rows as a series of tiles, from left to right.
    fn run<W: Word>(self) -> Result<()> {
        let Self { generations, mut task, scratch } = self;
        let (stride, halo) = (task.width.div_ceil(64), generations.halo_columns());
        let band_height = (task.planes[0].len() / stride).div_ceil(W::PARTS);
        let mut left = 0;
        while left < task.width {
            let n = (task.width - left + halo).div_ceil(64).next_power_of_two().min(ROW_WORDS);
            let area =
                &TileArea { origin: (task.origin.0 + left as i64, task.origin.1), band_height, n };
            let columns = left..task.width.min(left + 64 * n - halo);
            left = columns.end;

            let needed = words_needed(generations, area) * W::PARTS;
            let (_, memory) = match scratch.take().filter(|(size, _)| *size >= needed) {
                Some(kept) => scratch.insert(kept),
                None => {
                    let memory = AlignedWords::zeroed(needed as u128, "the sums of neighbours")?;
                    scratch.insert((needed, memory))
                }
            };
            let memory: &mut [W] = bytemuck::cast_slice_mut(&mut memory.get()[..needed]);
            let tile = match n {
                ..4 => W::enabled(
                    #[inline(always)]
                    || advance_tile::<W, 1>(generations, task.from, area, memory),
                ),
                _ => W::enabled(
                    #[inline(always)]
                    || advance_tile::<W, 4>(generations, task.from, area, memory),
                ),
            };
            let mut tile = tile.ok_or(Error::Stopped)?;
            W::enabled(
                #[inline(always)]
                || tile.store(&mut task.planes, stride, columns),
            );
        }
        for row in task.planes.iter_mut().flat_map(|plane| plane.chunks_mut(stride)) {
            clear_padding(row, task.width);
        }
        Ok(())
    }
}

/// Calls `pass` until `generations` are done, or it fails, or `observer` asks to stop. `pass` is given the
/// generations that are left, and returns those that it did. This returns their sum, with any error.
pub(super) fn repeat_passes(
    generations: u64,
    observer: &dyn Observer,
    mut pass: impl FnMut(u64) -> Result<u64>,
) -> (u64, Result<()>) {
    let mut done = 0;
    while done < generations && !observer.should_stop() {
        match pass(generations - done) {
            Ok(count) => {
                observer.progressed(count as f64);
                done += count;
            }
            Err(Error::Stopped) => break,
            Err(error) => return (done, Err(error)),
        }
    }
    (done, Ok(()))
}
