//! Finds the exact transient and period of every board in a batch.
//!
//! The period comes from Brent's method, in *rounds*. Each generation of a round is compared with
//! the round's first, and a match yields the period. Between rounds the boards that remain are
//! packed into fewer groups, so that a few slow ones do not keep many groups going.
//!
//! For the transient, two copies of a board advance one period apart, from a generation that is not
//! past the start of the cycle: usually the start of the round before the match. They first agree
//! where the cycle begins. Cells are compared throughout, and never hashes.

use super::group::SheetId;
use super::{Batch, Job};
use crate::{Board, Error, Observer, Result};

/// The fewest generations in a round, during which boards are compared with one saved state, unless
/// the limit cuts it short. A shorter round would not repay moving the boards in and out.
const SHORTEST_ROUND: u64 = 96;
/// The divisor that turns the generations done so far into the length of the next round of
/// comparisons with one saved state. Rounds thus keep growing, and in time are long enough for any
/// period.
const ROUND_DIVISOR: u64 = 3;

/// The cycle that a board falls into: the generation at which it starts, and its period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycle {
    /// The first generation that lies on the cycle, counted from the start of the search.
    pub transient: u64,
    /// The smallest period.
    pub period: u64,
}

impl Cycle {
    /// Creates the cycle of length `period` that begins at generation `transient`.
    pub fn new(transient: u64, period: u64) -> Self {
        Self { transient, period }
    }

    /// Returns the first generation that equals an earlier one: the transient plus the period.
    pub fn first_repeat(self) -> u64 {
        self.transient.saturating_add(self.period)
    }
}

/// A board whose period is known, but not yet the generation at which its cycle starts.
struct PeriodicBoard {
    /// The board's index in the caller's slice.
    index: usize,
    period: u64,
    /// The generation that the caller's board has reached, which is on the cycle.
    generation: u64,
    /// An earlier state of the board, which is not past the start of the cycle. The search for the
    /// transient starts from it.
    earlier: Board,
    /// The generation of `earlier`.
    earlier_generation: u64,
}

impl Batch {
    /// Advances each board to its first repeat, or by `limit` generations if that comes sooner.
    ///
    /// Returns each board's cycle, or `None` for a board that has not repeated by `limit`. The
    /// whole list is `None` if `observer` stopped the search, and the boards are then at
    /// unspecified generations.
    ///
    /// The search takes memory for four more copies of the boards. Showing that a board has not
    /// repeated takes twice `limit` generations.
    pub fn advance_to_cycles(
        &mut self,
        boards: &mut [Board],
        limit: u64,
        observer: &dyn Observer,
    ) -> Result<Option<Vec<Option<Cycle>>>> {
        let search = self.search_for_cycles(boards, limit, 0, observer);
        Error::unless_stopped(search.map(|(cycles, _)| cycles))
    }

    /// Searches as [`Batch::advance_to_cycles`] does, but gives up on the last boards once fewer than
    /// `fewest` remain, since a batch takes as long for a few boards as for many.
    ///
    /// Returns the cycles, and the indices of the boards that were given up. Those are back at
    /// generation 0. Fails with [`Error::Stopped`] if `observer` stops the search.
    #[doc(hidden)]
    pub fn search_for_cycles(
        &mut self,
        boards: &mut [Board],
        limit: u64,
        fewest: usize,
        observer: &dyn Observer,
    ) -> Result<(Vec<Option<Cycle>>, Vec<usize>)> {
        self.check_sizes(boards.iter())?;
        let (found, given_up) = self.find_periods(boards, limit, fewest, observer)?;
        Ok((self.find_transients(boards, found, limit, observer)?, given_up))
    }

    /// Finds the period of every board that is on a cycle by generation `limit`, with a period of
    /// at most `limit`. Those boards are left on their cycles, and all others at generation
    /// `limit`. Also returns the indices of any boards that it gave up, as
    /// [`Batch::search_for_cycles`] describes.
    fn find_periods(
        &mut self,
        boards: &mut [Board],
        limit: u64,
        fewest: usize,
        observer: &dyn Observer,
    ) -> Result<(Vec<PeriodicBoard>, Vec<usize>)> {
        // Each board without a period yet: its index, its generation 0, and its cells at the start
        // of the previous round.
        let mut remaining = Vec::new();
        for (index, board) in boards.iter().enumerate() {
            remaining.push((index, board.try_clone()?, board.try_clone()?));
        }
        let (mut found, mut generation, mut last_length) = (Vec::new(), 0, 0);
        loop {
            // The last round starts at the limit, and may have to cover a period as long as that.
            let is_last = generation == limit;
            let length = if is_last {
                limit
            } else {
                (generation / ROUND_DIVISOR).max(SHORTEST_ROUND).min(limit - generation)
            };
            let mut periods = Vec::new();
            for group in remaining.chunks_mut(self.group.capacity()) {
                let indices = group.iter().map(|(index, ..)| *index);
                self.load(indices.clone(), indices.map(|index| &boards[index]))?;
                self.group.copy_to_second(0..group.len())?;
                let matches =
                    self.first_agreements(group.len(), &[SheetId::First], length, observer)?;
                if !is_last {
                    // A board that has matched keeps both of its generations. The others move on by
                    // one round: the new cells are stored in `last`, and swapped with the board's.
                    let lasts = group.iter_mut().map(|(.., last)| last).enumerate();
                    let mut moving = lasts.filter(|(lane, _)| matches[*lane].is_none());
                    self.group.store(SheetId::First, &mut moving);
                    for ((index, _, last), period) in group.iter_mut().zip(&matches) {
                        if period.is_none() {
                            std::mem::swap(last, &mut boards[*index]);
                        }
                    }
                }
                periods.extend(matches);
            }
            for ((index, start, last), period) in
                std::mem::take(&mut remaining).into_iter().zip(periods)
            {
                let Some(period) = period else {
                    remaining.push((index, start, last));
                    continue;
                };
                // If the previous round was long enough for this period, its start was not yet on
                // the cycle. Otherwise the search for the transient must start from generation 0.
                let (earlier, earlier_generation) = if period <= last_length {
                    (last, generation - last_length)
                } else {
                    (start, 0)
                };
                found.push(PeriodicBoard {
                    index,
                    period,
                    generation,
                    earlier,
                    earlier_generation,
                });
            }
            if is_last || remaining.is_empty() {
                return Ok((found, Vec::new()));
            }
            if remaining.len() < fewest {
                let give_up = |(index, start, _)| {
                    boards[index] = start;
                    index
                };
                return Ok((found, remaining.into_iter().map(give_up).collect()));
            }
            generation += length;
            last_length = length;
        }
    }

    /// Finds the generation at which the cycle of each board in `found` starts, and moves that
    /// board to its first repeat, or to generation `limit` if that comes sooner. Returns the cycle
    /// of each of `boards`, or `None` for one that has not repeated by `limit`.
    fn find_transients(
        &mut self,
        boards: &mut [Board],
        mut found: Vec<PeriodicBoard>,
        limit: u64,
        observer: &dyn Observer,
    ) -> Result<Vec<Option<Cycle>>> {
        // Boards that have about as far to go share a group.
        found.sort_by_key(|it| it.generation - it.earlier_generation);
        let mut ahead: Vec<Board> =
            found.iter().map(|it| it.earlier.try_clone()).collect::<Result<_>>()?;
        let periods = ahead.iter_mut().zip(found.iter().map(|it| it.period));
        self.run_jobs(Job::numbered(found.iter().map(|it| it.index), periods).collect(), observer)?;
        let mut cycles = vec![None; boards.len()];
        let mut to_go = vec![0; boards.len()];
        let capacity = self.group.capacity();
        for (group, ahead) in found.chunks(capacity).zip(ahead.chunks(capacity)) {
            self.load(group.iter().map(|it| it.index), group.iter().map(|it| &it.earlier))?;
            self.group.load(SheetId::Second, &mut ahead.iter())?;
            let both = [SheetId::First, SheetId::Second];
            let distances = self.first_agreements(group.len(), &both, u64::MAX, observer)?;
            for ((it, ahead), distance) in
                group.iter().zip(ahead).zip(distances.into_iter().flatten())
            {
                let to_cycle = if it.earlier == *ahead { 0 } else { distance };
                let cycle = Cycle::new(it.earlier_generation + to_cycle, it.period);
                if cycle.first_repeat() <= limit {
                    cycles[it.index] = Some(cycle);
                }
                // The board is on its cycle, so going forwards reaches the cells of `end` even if
                // it is already past that generation.
                let end = cycle.first_repeat().min(limit);
                let behind = i128::from(end) - i128::from(it.generation);
                to_go[it.index] = behind.rem_euclid(it.period.into()) as u64;
            }
        }
        self.run_jobs(Job::numbered(0.., boards.iter_mut().zip(to_go)).collect(), observer)?;
        Ok(cycles)
    }

    /// Compares two sets of boards while it advances the `moving` sets, until each of the first
    /// `lanes` boards has been equal in both, or for at most `most` generations. Returns for each
    /// board the first generation, from 1 on, at which it was equal, or `None` if it never was.
    fn first_agreements(
        &mut self,
        lanes: usize,
        moving: &[SheetId],
        most: u64,
        observer: &dyn Observer,
    ) -> Result<Vec<Option<u64>>> {
        let mut agreements = vec![None; lanes];
        // A bit for each board that has not yet been equal.
        let mut open: Vec<u64> = (0..lanes)
            .step_by(64)
            .map(|first| u64::MAX >> (64 - (lanes - first).min(64)))
            .collect();
        for generation in 1..=most {
            self.step(moving, 1, observer)?;
            for (part, (open, differences)) in
                open.iter_mut().zip(self.group.differences()).enumerate()
            {
                while *open & !differences != 0 {
                    let bit = (*open & !differences).trailing_zeros();
                    agreements[64 * part + bit as usize] = Some(generation);
                    *open ^= 1 << bit;
                }
            }
            if open.iter().all(|&open| open == 0) {
                break;
            }
        }
        Ok(agreements)
    }
}
