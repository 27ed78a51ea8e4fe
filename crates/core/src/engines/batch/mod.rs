//! Advances many small boards at once, one in each bit position of a SIMD word.
//!
//! A word holds the same cell of up to 512 boards. Its neighbours are then simply other words, so
//! there are no shifts and no halos, and the loop is the dense engine's own
//! [kernel](super::dense::kernel). Start reading at [`Batch::advance_each`].
//!
//! - a [`sheet`] is the grid of words, and applies the topology;
//! - a [`group`] advances sheets and compares them, and [`transfer`] moves boards into them and out again;
//! - [`cycles`] finds exactly when each board starts to repeat;
//! - [`history`] records the boards on the way, through [`counting`], and runs them with [`noise`].

mod counting;
mod cycles;
mod group;
mod history;
mod noise;
mod sheet;
#[cfg(test)]
mod tests;
mod transfer;

pub use counting::CellCounts;
pub use cycles::Cycle;
pub use history::{History, Recording};

use crate::{Board, Error, Observer, Result, Rule, Settings};
use group::{BoardGroup, NewGroup, SheetId};
use sheet::SheetShape;
use transfer::BitLayout;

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
    /// The rule of each board, by its index in a call. The list is empty if all have one rule.
    rules: Vec<Rule>,
}

/// A board that is to be advanced by some generations.
struct Job<'a> {
    /// The board's index in the caller's list, which selects its rule.
    index: usize,
    board: &'a mut Board,
    generations: u64,
}

impl<'a> Job<'a> {
    /// Pairs each of `boards`, which come with their generations, with the next of `indices`.
    fn numbered(
        indices: impl Iterator<Item = usize>,
        boards: impl IntoIterator<Item = (&'a mut Board, u64)>,
    ) -> impl Iterator<Item = Self> {
        indices.zip(boards).map(|(index, (board, generations))| Self { index, board, generations })
    }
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
        Ok(Self {
            group: settings.isa.run(NewGroup { width, height, settings })?,
            size,
            rules: Vec::new(),
        })
    }

    /// Gives each board of later calls the rule that has its index in `rules`, in place of the rule of the
    /// settings. There must be a rule for every board, and each must count eight neighbours.
    #[doc(hidden)]
    pub fn with_rules(self, rules: Vec<Rule>) -> Self {
        Self { rules, ..self }
    }

    /// Copies `boards` into the set of boards that is advanced, and chooses the rules that belong to the
    /// boards with these `indices`.
    fn load<'a>(
        &mut self,
        indices: impl Iterator<Item = usize>,
        mut boards: impl Iterator<Item = &'a Board>,
    ) -> Result<()> {
        if !self.rules.is_empty() {
            self.group.set_rules(&mut indices.map(|index| self.rules[index]));
        }
        self.group.load(SheetId::First, &mut boards)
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
        let jobs: Vec<_> = Job::numbered(0.., boards).collect();
        self.check_sizes(jobs.iter().map(|job| &*job.board))?;
        Ok(Error::unless_stopped(self.run_jobs(jobs, observer))?.is_some())
    }

    /// Advances the boards in `boards` by `generations`, in place. Each row takes a whole number of bytes, and
    /// each board a whole number of `u64`s. The cells start at the lowest bit.
    ///
    /// Fails with [`Error::Stopped`] if `observer` stops the work.
    #[doc(hidden)]
    pub fn advance_packed(
        &mut self,
        boards: &mut [u64],
        generations: u64,
        observer: &dyn Observer,
    ) -> Result<()> {
        let capacity = self.group.capacity();
        let group_words = capacity * Self::packed_words(self.size.0, self.size.1);
        for (first, boards) in (0..).step_by(capacity).zip(boards.chunks_mut(group_words)) {
            if !self.rules.is_empty() {
                self.group.set_rules(&mut self.rules[first..].iter().copied().take(capacity));
            }
            self.group.load_packed(boards);
            self.step(&[SheetId::First], generations, observer)?;
            self.group.store_packed(boards);
        }
        Ok(())
    }

    /// Returns the number of `u64`s that a board of this size takes in [`Batch::advance_packed`].
    #[doc(hidden)]
    pub fn packed_words(width: usize, height: usize) -> usize {
        BitLayout::packed(SheetShape { width, height }).words()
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
    fn run_jobs(&mut self, mut jobs: Vec<Job<'_>>, observer: &dyn Observer) -> Result<()> {
        jobs.retain(|job| job.generations > 0);
        jobs.sort_by_key(|job| job.generations);
        for jobs in jobs.chunks_mut(self.group.capacity()) {
            self.load(jobs.iter().map(|job| job.index), jobs.iter().map(|job| &*job.board))?;
            let is_uniform = jobs[0].generations == jobs[jobs.len() - 1].generations;
            let mut done = 0;
            let mut lanes = 0..0;
            for alike in jobs.chunk_by(|one, other| one.generations == other.generations) {
                self.step(&[SheetId::First], alike[0].generations - done, observer)?;
                done = alike[0].generations;
                lanes = lanes.end..lanes.end + alike.len();
                if !is_uniform {
                    self.group.copy_to_second(lanes.clone())?;
                }
            }
            let sheet = if is_uniform { SheetId::First } else { SheetId::Second };
            self.group.store(sheet, &mut jobs.iter_mut().map(|job| &mut *job.board).enumerate());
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
