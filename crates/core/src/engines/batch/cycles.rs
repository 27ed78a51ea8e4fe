//! The exact transient and period of every board in a batch.
//!
//! The period comes from Brent's method, in *rounds*. Each generation of a round is compared with
//! the round's first, and a match gives the period. Between rounds the boards that remain are packed
//! into fewer groups, so that a few slow ones do not keep many groups going.
//!
//! For the transient, two copies of a board go on one period apart, from the start of the round before
//! the match. They first agree where the cycle begins. Cells are compared throughout, and never hashes.

use super::group::Side;
use super::{Batch, Ended, unless_stopped};
use crate::{Board, Observer, Result};

/// A shorter round would not repay moving the boards in and out.
const SHORTEST_ROUND: u64 = 96;
/// A round is longer than this share of the generations before it, so it comes to hold any period.
const GROWTH: u64 = 3;

/// Where a board's generations start to repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycle {
    /// The first generation that lies on the cycle, counted from the start of the search.
    pub transient: u64,
    /// The smallest period.
    pub period: u64,
}

impl Cycle {
    /// The cycle of this period that begins at `transient`.
    pub fn new(transient: u64, period: u64) -> Self {
        Self { transient, period }
    }

    /// The first generation that equals an earlier one.
    pub fn first_repeat(self) -> u64 {
        self.transient.saturating_add(self.period)
    }
}

/// A board that is known to cycle, and an earlier generation of it from which to seek the transient.
struct Found {
    index: usize,
    period: u64,
    /// That of the board itself, which is on the cycle.
    generation: u64,
    earlier: (Board, u64),
}

impl Batch {
    /// Advances each board to its first repeat and gives its cycle, or if that would come later, by
    /// `limit` generations. None if `observer` stopped it, and the boards are then at any generations.
    ///
    /// It takes memory for four more copies of the boards. To show that a board has not repeated takes
    /// twice `limit` generations.
    pub fn advance_to_cycles(
        &mut self,
        boards: &mut [Board],
        limit: u64,
        observer: &dyn Observer,
    ) -> Result<Option<Vec<Option<Cycle>>>> {
        self.check_sizes(boards.iter())?;
        unless_stopped(
            self.find_periods(boards, limit, observer)
                .and_then(|found| self.find_transients(boards, found, limit, observer)),
        )
    }

    /// Leaves a board that is not found at `limit`.
    fn find_periods(
        &mut self,
        boards: &mut [Board],
        limit: u64,
        observer: &dyn Observer,
    ) -> Result<Vec<Found>, Ended> {
        // Each with its index, its start, and its cells at the start of the last round.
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
                (generation / GROWTH).max(SHORTEST_ROUND).min(limit - generation)
            };
            let mut periods = Vec::new();
            for group in remaining.chunks_mut(self.group.capacity()) {
                self.group
                    .load(Side::First, &mut group.iter().map(|(index, ..)| &boards[*index]))?;
                self.group.keep(0..group.len())?;
                let own = self.first_agreements(group.len(), &[Side::First], length, observer)?;
                if !is_last {
                    // A board that has matched keeps both of its generations. The others move on by one round.
                    let moving =
                        group.iter_mut().enumerate().filter(|(lane, _)| own[*lane].is_none());
                    self.group
                        .store(Side::First, &mut moving.map(|(lane, (.., last))| (lane, last)));
                    for ((index, _, last), _) in
                        group.iter_mut().zip(&own).filter(|(_, period)| period.is_none())
                    {
                        std::mem::swap(last, &mut boards[*index]);
                    }
                }
                periods.extend(own);
            }
            for ((index, start, last), period) in
                std::mem::take(&mut remaining).into_iter().zip(periods)
            {
                match period {
                    // If the last round was long enough for this period, its start was not yet on the cycle.
                    Some(period) if period <= last_length => found.push(Found {
                        index,
                        period,
                        generation,
                        earlier: (last, generation - last_length),
                    }),
                    Some(period) => {
                        found.push(Found { index, period, generation, earlier: (start, 0) })
                    }
                    None => remaining.push((index, start, last)),
                }
            }
            if is_last || remaining.is_empty() {
                return Ok(found);
            }
            (generation, last_length) = (generation + length, length);
        }
    }

    fn find_transients(
        &mut self,
        boards: &mut [Board],
        mut found: Vec<Found>,
        limit: u64,
        observer: &dyn Observer,
    ) -> Result<Vec<Option<Cycle>>, Ended> {
        // Those that have about as far to go share a group.
        found.sort_by_key(|it| it.generation - it.earlier.1);
        let mut ahead: Vec<Board> =
            found.iter().map(|it| it.earlier.0.try_clone()).collect::<Result<_>>()?;
        self.run_jobs(ahead.iter_mut().zip(found.iter().map(|it| it.period)).collect(), observer)?;
        let (mut cycles, mut to_go) = (vec![None; boards.len()], vec![0; boards.len()]);
        let capacity = self.group.capacity();
        for (group, ahead) in found.chunks(capacity).zip(ahead.chunks(capacity)) {
            self.group.load(Side::First, &mut group.iter().map(|it| &it.earlier.0))?;
            self.group.load(Side::Second, &mut ahead.iter())?;
            let distances = self.first_agreements(
                group.len(),
                &[Side::First, Side::Second],
                u64::MAX,
                observer,
            )?;
            for ((it, ahead), distance) in
                group.iter().zip(ahead).zip(distances.into_iter().flatten())
            {
                let transient = it.earlier.1 + if it.earlier.0 == *ahead { 0 } else { distance };
                let cycle = Some(Cycle::new(transient, it.period))
                    .filter(|cycle| cycle.first_repeat() <= limit);
                let end = cycle.map_or(limit, Cycle::first_repeat);
                let behind =
                    (i128::from(end) - i128::from(it.generation)).rem_euclid(it.period.into());
                (cycles[it.index], to_go[it.index]) = (cycle, behind as u64);
            }
        }
        self.run_jobs(boards.iter_mut().zip(to_go).collect(), observer)?;
        Ok(cycles)
    }

    /// Advances the `moving` sheets until each of `lanes` has been the same in both, or by `most`
    /// generations. Gives the first generation from 1 on at which each was.
    fn first_agreements(
        &mut self,
        lanes: usize,
        moving: &[Side],
        most: u64,
        observer: &dyn Observer,
    ) -> Result<Vec<Option<u64>>, Ended> {
        let mut agreements = vec![None; lanes];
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
