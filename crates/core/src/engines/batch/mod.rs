//! Advances many small boards at once, one in each bit position of a SIMD word.
//!
//! A word holds the same cell of up to 512 boards. Its neighbours are then simply other words, so
//! there are no shifts and no halos, and the loop is the dense engine's own
//! [kernel](super::dense::kernel). Start reading at [`Batch::advance_each`].
//!
//! - a [`sheet`] is the grid of words, and applies the topology;
//! - a [`group`] moves boards into sheets and out again, and compares them;
//! - [`cycles`] finds exactly when each board starts to repeat.

mod cycles;
mod group;
mod sheet;
#[cfg(test)]
mod tests;

pub use cycles::Cycle;

use crate::{Board, Error, Observer, Result, Settings};
use group::{BoardGroup, NewGroup, SheetId};

/// The number of cell updates between two checks of whether the observer wants to stop. They take
/// about a millisecond.
const UPDATES_BETWEEN_POLLS: usize = 1 << 27;

/// An engine that advances many boards of one size together, on one thread. It supports every rule
/// and topology.
///
/// Cell for cell, it is about as fast as [`Dense`](crate::Dense) is on a large board, provided that
/// there are enough boards to fill the [`capacity`](Self::capacity), and that they fit in the
/// cache: up to about 128x128.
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
    group: Box<dyn BoardGroup>,
    /// The width and height of every board.
    size: (usize, usize),
}

impl Batch {
    /// Creates an engine for boards of `width` by `height` cells, under the rule, topology and
    /// instruction set in `settings`.
    ///
    /// Fails if a side is 0, the topology does not suit the size, the processor lacks the
    /// instruction set, or there is not enough memory.
    pub fn new(width: usize, height: usize, settings: &Settings) -> Result<Self> {
        if width == 0 || height == 0 {
            // This fails, with the usual message.
            Board::new(width, height)?;
        }
        settings.topology.check_size(width, height)?;
        settings.check_isa()?;
        let size = (width, height);
        Ok(Self { group: settings.isa.run(NewGroup { width, height, settings })?, size })
    }

    /// Returns the number of boards that are advanced at once with the instruction set in
    /// `settings`. Fewer boards take no less time.
    pub fn capacity(settings: &Settings) -> usize {
        group::capacity(settings.isa)
    }

    /// Advances every board by `generations`. Fails if a board is not of the batch's size.
    ///
    /// Returns `false` if `observer` stopped the work, and the boards may then be at different
    /// generations. No progress is reported to the observer.
    pub fn advance(
        &mut self,
        boards: &mut [Board],
        generations: u64,
        observer: &dyn Observer,
    ) -> Result<bool> {
        self.advance_each(boards.iter_mut().map(|board| (board, generations)), observer)
    }

    /// Advances each board by the number of generations that is paired with it. In other respects
    /// this is like [`Batch::advance`].
    pub fn advance_each<'a>(
        &mut self,
        boards: impl IntoIterator<Item = (&'a mut Board, u64)>,
        observer: &dyn Observer,
    ) -> Result<bool> {
        let jobs: Vec<_> = boards.into_iter().collect();
        self.check_sizes(jobs.iter().map(|(board, _)| &**board))?;
        Ok(Error::unless_stopped(self.run_jobs(jobs, observer))?.is_some())
    }

    /// Returns an error that names the first board whose size is not the batch's, if there is one.
    fn check_sizes<'a>(&self, mut boards: impl Iterator<Item = &'a Board>) -> Result<()> {
        let (width, height) = self.size;
        match boards.position(|board| (board.width(), board.height()) != self.size) {
            Some(index) => Err(Error::Invalid(format!(
                "board {index} is not {width}x{height}, as the batch is"
            ))),
            None => Ok(()),
        }
    }

    /// Advances each board by its own number of generations.
    ///
    /// Boards with similar numbers are loaded as one group. Each is copied to the second sheet when
    /// it has come far enough, while the rest go on.
    fn run_jobs(
        &mut self,
        mut jobs: Vec<(&mut Board, u64)>,
        observer: &dyn Observer,
    ) -> Result<()> {
        jobs.retain(|&(_, generations)| generations > 0);
        jobs.sort_by_key(|&(_, generations)| generations);
        for jobs in jobs.chunks_mut(self.group.capacity()) {
            self.group.load(SheetId::First, &mut jobs.iter().map(|(board, _)| &**board))?;
            let is_uniform = jobs[0].1 == jobs[jobs.len() - 1].1;
            let mut done = 0;
            let mut lanes = 0..0;
            for alike in jobs.chunk_by(|one, other| one.1 == other.1) {
                self.step(&[SheetId::First], alike[0].1 - done, observer)?;
                done = alike[0].1;
                lanes = lanes.end..lanes.end + alike.len();
                if !is_uniform {
                    self.group.copy_to_second(lanes.clone())?;
                }
            }
            let sheet = if is_uniform { SheetId::First } else { SheetId::Second };
            self.group
                .store(sheet, &mut jobs.iter_mut().map(|(board, _)| &mut **board).enumerate());
        }
        Ok(())
    }

    /// Advances each of the sets of boards in `sheets` by `generations`, checking regularly whether
    /// `observer` wants to stop.
    fn step(
        &mut self,
        sheets: &[SheetId],
        generations: u64,
        observer: &dyn Observer,
    ) -> Result<()> {
        let between_polls =
            (UPDATES_BETWEEN_POLLS / (self.size.0 * self.size.1 * self.group.capacity())).max(1);
        let mut left = generations;
        while left > 0 {
            if observer.should_stop() {
                return Err(Error::Stopped);
            }
            let count = left.min(between_polls as u64);
            for &sheet in sheets {
                self.group.step(sheet, count);
            }
            left -= count;
        }
        Ok(())
    }
}
