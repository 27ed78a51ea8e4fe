//! Many small boards at once, one in each bit position of a word.
//!
//! A word holds the same cell of up to 512 boards. Its neighbours are then simply other words, so there are
//! no shifts and no halos, and the loop is the dense engine's own [kernel](super::dense::kernel).
//!
//! - a [`sheet`] is the grid of words, and knows the topology;
//! - a [`group`] moves boards into sheets and out again, and compares them;
//! - [`cycles`] finds exactly when each board starts to repeat.

mod cycles;
mod group;
mod sheet;
#[cfg(test)]
mod tests;

pub use cycles::Cycle;

use crate::{Board, Error, Observer, Result, Settings};
use group::{Group, NewGroup, Side};

/// Cell updates between two questions to the observer, which take about a millisecond.
const UPDATES_BETWEEN_LOOKS: usize = 1 << 27;

/// Advances many boards of one size, on one thread. It takes any rule and topology.
///
/// A board takes about as long as in [`Dense`](crate::Dense) on a large one, cell for cell, if there are
/// enough to fill the [`capacity`](Self::capacity), and they fit in the cache: up to about 128x128.
///
/// ```
/// use swarlife_core::{Batch, Settings, Soup};
///
/// let settings = Settings::default();
/// let soups = (1..=100).map(|seed| Soup::new(seed).board(63, 65, &settings.workers));
/// let mut boards = soups.collect::<Result<Vec<_>, _>>()?;
/// Batch::new(63, 65, &settings)?.advance(&mut boards, 100, &())?;
/// assert_eq!(boards[6].population(&settings.workers), 329);
/// # Ok::<(), swarlife_core::Error>(())
/// ```
pub struct Batch {
    group: Box<dyn Group>,
    size: (usize, usize),
}

/// Why work on a batch ended early.
enum Ended {
    Stopped,
    Failed(Error),
}

impl From<Error> for Ended {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// None if it was stopped.
fn unless_stopped<T>(outcome: Result<T, Ended>) -> Result<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(Ended::Stopped) => Ok(None),
        Err(Ended::Failed(error)) => Err(error),
    }
}

impl Batch {
    /// For boards of this size, under the rule, topology and instruction set in `settings`.
    pub fn new(width: usize, height: usize, settings: &Settings) -> Result<Self> {
        if width == 0 || height == 0 {
            // This fails, with the usual message.
            Board::new(width, height)?;
        }
        settings.topology.check_size(width, height)?;
        settings.check_isa()?;
        Ok(Self {
            group: settings.isa.run(NewGroup((width, height), settings))?,
            size: (width, height),
        })
    }

    /// The number of boards that it advances at once with the instruction set in `settings`. Fewer take no less time.
    pub fn capacity(settings: &Settings) -> usize {
        group::capacity(settings.isa)
    }

    /// Advances every board by `generations`. False if `observer` stopped it, and the boards are
    /// then at different generations. The observer is told of no progress.
    pub fn advance(
        &mut self,
        boards: &mut [Board],
        generations: u64,
        observer: &dyn Observer,
    ) -> Result<bool> {
        self.advance_each(boards.iter_mut().map(|board| (board, generations)), observer)
    }

    /// Like [`Batch::advance`], with a number of generations for each board.
    pub fn advance_each<'a>(
        &mut self,
        boards: impl IntoIterator<Item = (&'a mut Board, u64)>,
        observer: &dyn Observer,
    ) -> Result<bool> {
        let jobs: Vec<_> = boards.into_iter().collect();
        self.check_sizes(jobs.iter().map(|(board, _)| &**board))?;
        Ok(unless_stopped(self.run_jobs(jobs, observer))?.is_some())
    }

    fn check_sizes<'a>(&self, mut boards: impl Iterator<Item = &'a Board>) -> Result<()> {
        let (width, height) = self.size;
        match boards.position(|board| (board.width(), board.height()) != self.size) {
            Some(index) => Err(Error::Invalid(format!(
                "board {index} is not {width}x{height}, as the batch is"
            ))),
            None => Ok(()),
        }
    }

    /// Boards with about as far to go share a group. Each is kept aside when it has come far enough.
    fn run_jobs(
        &mut self,
        mut jobs: Vec<(&mut Board, u64)>,
        observer: &dyn Observer,
    ) -> Result<(), Ended> {
        jobs.retain(|&(_, generations)| generations > 0);
        jobs.sort_by_key(|&(_, generations)| generations);
        for jobs in jobs.chunks_mut(self.group.capacity()) {
            self.group.load(Side::First, &mut jobs.iter().map(|(board, _)| &**board))?;
            let (mut done, mut lanes, is_uniform) = (0, 0..0, jobs[0].1 == jobs[jobs.len() - 1].1);
            for alike in jobs.chunk_by(|one, other| one.1 == other.1) {
                self.step(&[Side::First], alike[0].1 - done, observer)?;
                (done, lanes) = (alike[0].1, lanes.end..lanes.end + alike.len());
                if !is_uniform {
                    self.group.keep(lanes.clone())?;
                }
            }
            let side = if is_uniform { Side::First } else { Side::Second };
            self.group.store(side, &mut jobs.iter_mut().map(|(board, _)| &mut **board).enumerate());
        }
        Ok(())
    }

    fn step(
        &mut self,
        sides: &[Side],
        generations: u64,
        observer: &dyn Observer,
    ) -> Result<(), Ended> {
        let between_looks =
            (UPDATES_BETWEEN_LOOKS / (self.size.0 * self.size.1 * self.group.capacity())).max(1);
        let mut left = generations;
        while left > 0 {
            if observer.should_stop() {
                return Err(Ended::Stopped);
            }
            let count = left.min(between_looks as u64);
            sides.iter().for_each(|&side| self.group.step(side, count));
            left -= count;
        }
        Ok(())
    }
}
