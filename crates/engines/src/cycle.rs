//! Runs a bounded board until it repeats.
//!
//! The search takes a digest of the board at a fixed series of generations, called *looks*. Two
//! equal digests suggest a multiple of the period, whose divisors are then tried on the cells
//! themselves. The transient, which is the number of generations before the cycle starts, is found
//! afterwards by replaying the run. Start reading at `search`.

use crate::Entry;
use std::collections::{HashMap, HashSet};
use std::iter::Peekable;
use std::ops::RangeInclusive;
use swarlife_core::{Board, Cycle, Digest, Engine, Error, Observer, Relay, Result, Settings};

/// The search for a cycle starts by hashing the board at every generation, until it has done this
/// many cell updates or `EXHAUSTIVE_GENERATIONS`. A repeat in that time is seen at its very first
/// occurrence.
const EXHAUSTIVE_UPDATES: f64 = 1e9;
const EXHAUSTIVE_GENERATIONS: f64 = 65_536.0;

/// The result of [`advance_until_cycle`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CycleSearch {
    /// The generations that the engine was advanced.
    pub generations: u64,
    /// The smallest period, if the board is now known to be in a cycle.
    pub period: Option<u64>,
}

/// Advances `engine` until its board is seen to repeat, or by `limit` generations.
///
/// The generation at which the search stops depends only on the board and `settings`, which must be
/// the engine's own. It is at most about three times the greater of the cycle's start and its
/// period. A repeated digest is confirmed on the cells, which takes a second board.
pub fn advance_until_cycle(
    engine: &mut dyn Engine,
    settings: &Settings,
    limit: u64,
    observer: &dyn Observer,
) -> Result<CycleSearch> {
    let (generations, repeat) = search(engine, settings, limit, observer)?;
    Ok(CycleSearch { generations, period: repeat.map(|repeat| repeat.period) })
}

/// Advances `engine` until its board repeats, it has done `limit` generations, or `observer` stops
/// it. Returns the generations that it did, and the repeat if there was one.
fn search(
    engine: &mut dyn Engine,
    settings: &Settings,
    limit: u64,
    observer: &dyn Observer,
) -> Result<(u64, Option<Repeat>)> {
    settings.noise.check_allows_cycles()?;
    let board = engine.try_board()?;
    let mut finder = CycleFinder::new(board.width(), board.height(), &[]);
    let mut done = 0;
    loop {
        let wanted = finder.next_look().min(limit) - done;
        let advanced = engine.advance_observed(wanted, observer)?;
        done += advanced;
        let board = engine.try_board()?;
        // Callers take a search that reached `limit` to be complete, so its last look is not stopped.
        let relay = Relay::to(if done == limit { &() } else { observer }).without_progress();
        let confirm = |multiple| smallest_period_observed(board, settings, multiple, &relay);
        let looked = finder.look_and_confirm(done, board.digest(&settings.workers), confirm);
        let Some(repeat) = Error::unless_stopped(looked)? else { return Ok((done, None)) };
        if repeat.is_some() || done == limit || advanced < wanted {
            return Ok((done, repeat));
        }
    }
}

/// Runs a copy of `start` as [`advance_until_cycle`] does, and then also finds the exact generation
/// at which the cycle starts.
///
/// Returns the last board, its generation, and the cycle if one was seen by `limit`. Fails with
/// [`Error::Stopped`] if `observer` stops it.
pub fn find_cycle(
    entry: Entry,
    start: &Board,
    settings: &Settings,
    limit: u64,
    observer: &dyn Observer,
) -> Result<(Board, u64, Option<Cycle>)> {
    let restart = || entry.start(start.try_clone()?, settings);
    let mut engine = restart()?;
    let (generation, repeat) = search(&mut *engine, settings, limit, observer)?;
    let board = engine.try_into_board()?;
    let Some(Repeat { period, transients }) = repeat else {
        Error::stopped_unless(generation == limit)?;
        return Ok((board, limit, None));
    };
    let transient = find_transient(transients, period, |generations| {
        let mut engine = restart()?;
        let digest_after = |count| {
            Error::stopped_unless(engine.advance_observed(count, observer)? == count)?;
            Ok::<_, Error>(engine.try_board()?.digest(&settings.workers))
        };
        gaps(generations).map(digest_after).collect()
    })?;
    Ok((board, generation, Some(Cycle::new(transient, period))))
}

/// Returns the distance to each of some rising `generations` from the one before, starting from 0.
pub fn gaps(generations: &[u64]) -> impl Iterator<Item = u64> {
    generations.iter().zip([0].iter().chain(generations)).map(|(next, last)| next - last)
}

/// A repeat of the board that has been confirmed by comparing cells, and not only hashes.
pub struct Repeat {
    /// The smallest period.
    pub period: u64,
    /// The generations at which the cycle may have started, as far as the search can tell.
    pub transients: RangeInclusive<u64>,
}

/// The state of a search like [`advance_until_cycle`], for callers that save it and resume it. Its
/// generations count from the start of the search.
pub struct CycleFinder {
    looks: Peekable<Box<dyn Iterator<Item = u64> + Send>>,
    /// The number of generations at the start of the search in which the board is hashed every
    /// time.
    exhaustive: u64,
    history: Vec<u64>,
    /// For each hash of the board, the last generation that had it.
    seen: HashMap<u64, u64>,
}

impl CycleFinder {
    /// Creates a finder for a board of this size. `history` is empty for a new search, or is an
    /// earlier [`CycleFinder::history`] to resume from.
    pub fn new(width: usize, height: usize, history: &[u64]) -> Self {
        let cells = width as f64 * height as f64;
        let exhaustive = (EXHAUSTIVE_UPDATES / cells).clamp(16.0, EXHAUSTIVE_GENERATIONS) as u64;
        let mut looks: Box<dyn Iterator<Item = u64> + Send> = Box::new(samples(exhaustive));
        let seen = history.iter().copied().zip(&mut looks).collect();
        Self { looks: looks.peekable(), exhaustive, history: history.to_vec(), seen }
    }

    /// Returns the next generation at which the search for a cycle needs the board's hash.
    pub fn next_look(&mut self) -> u64 {
        self.looks.peek().copied().unwrap_or(u64::MAX)
    }

    /// Records the board's hash at generation [`CycleFinder::next_look`], or checks the one at the
    /// end of the search.
    ///
    /// If the digest has been seen before, returns the number of generations since then. That
    /// distance is a multiple of the period, unless digests have collided.
    pub fn look(&mut self, generation: u64, digest: Digest) -> Option<u64> {
        let earlier = self.seen.get(&digest.to_bits()).copied();
        if self.looks.next_if_eq(&generation).is_some() {
            self.history.push(digest.to_bits());
            self.seen.insert(digest.to_bits(), generation);
        }
        generation.checked_sub(earlier?).filter(|&distance| distance > 0)
    }

    /// Takes the board's hash as [`CycleFinder::look`] does. If it has been seen before,
    /// `confirm(multiple)` must return the smallest divisor of `multiple` after which the cells
    /// really repeat, if any.
    #[doc(hidden)]
    pub fn look_and_confirm<E>(
        &mut self,
        generation: u64,
        digest: Digest,
        confirm: impl FnOnce(u64) -> Result<Option<u64>, E>,
    ) -> Result<Option<Repeat>, E> {
        let Some(distance) = self.look(generation, digest) else { return Ok(None) };
        let repeat = |period| Repeat {
            period,
            transients: self.possible_transients(generation, distance, period),
        };
        Ok(confirm(distance)?.map(repeat))
    }

    /// Returns the hashes of the board that have been recorded so far, in order.
    pub fn history(&self) -> &[u64] {
        &self.history
    }

    /// Returns the range of generations at which the cycle may have started, given the board's
    /// hashes so far.
    ///
    /// Call this once [`CycleFinder::look`] has returned `distance` at `generation`, and `period`
    /// has been confirmed. For a repeat among the first generations, which are all looked at, the
    /// range holds one value.
    pub fn possible_transients(
        &self,
        generation: u64,
        distance: u64,
        period: u64,
    ) -> RangeInclusive<u64> {
        let (mut least, mut last_of_phase) = (0, HashMap::new());
        for (generation, digest) in samples(self.exhaustive).zip(&self.history) {
            // A generation that differs from one some periods later is not on the cycle.
            match last_of_phase.insert(generation % period, (generation, digest)) {
                Some((earlier, other)) if other != digest => least = least.max(earlier + 1),
                _ => {}
            }
        }
        least..=generation - distance
    }

    /// Returns the generation at which the search would end on a board with this `cycle`, or `None`
    /// if it would not see the cycle by `limit`.
    pub fn end_of_search(&self, cycle: Cycle, limit: u64) -> Option<u64> {
        if cycle.first_repeat() <= self.exhaustive {
            return Some(cycle.first_repeat()).filter(|&end| end <= limit);
        }
        let looks =
            samples(self.exhaustive).take_while(|&generation| generation < limit).chain([limit]);
        let mut phases = HashSet::new();
        looks
            .filter(|&generation| generation >= cycle.transient)
            .find(|generation| !phases.insert(generation % cycle.period))
    }

    /// Returns the possible periods, from the smallest: the divisors of the `distance` between two
    /// equal hashes that [`CycleFinder::look`] returned.
    pub fn possible_periods(distance: u64) -> Vec<u64> {
        let small = (1..=distance.isqrt()).filter(|divisor| distance.is_multiple_of(*divisor));
        let mut divisors: Vec<u64> =
            small.flat_map(|divisor| [divisor, distance / divisor]).collect();
        divisors.sort_unstable();
        divisors.dedup();
        divisors
    }
}

/// Returns the generations at which to hash the board: all up to `exhaustive`, and then some from
/// each of a series of stretches that double in length.
///
/// Checkpoints hold the digests of these generations, so the series must not change.
///
/// A stretch of m² generations starts with m in a row and goes on with every m-th. Any distance up
/// to m² lies between two of those, so 2m looks find any period that is no longer.
fn samples(exhaustive: u64) -> impl Iterator<Item = u64> {
    let starts = std::iter::successors(Some(exhaustive), |start| start.checked_mul(2));
    let stretches = starts.flat_map(|start| {
        let stride = start.isqrt();
        (start..start + stride)
            .chain((start + stride..start.saturating_mul(2)).step_by(stride as usize))
    });
    (0..exhaustive).chain(stretches).chain([u64::MAX])
}

/// Returns the first generation that lies on a cycle of this `period`, which must be in `possible`.
///
/// `replay` must run the board again from its start, and return its digests at the generations in a
/// rising list. It is called once for every factor of 4,096 in the number of possibilities.
pub fn find_transient<E>(
    possible: RangeInclusive<u64>,
    period: u64,
    mut replay: impl FnMut(&[u64]) -> Result<Vec<Digest>, E>,
) -> Result<u64, E> {
    const MOST_PROBES: u64 = 4096;
    let (mut least, mut most) = possible.into_inner();
    while least < most {
        let probes = || (least..most).step_by((most - least).div_ceil(MOST_PROBES) as usize);
        let mut generations: Vec<u64> =
            probes().flat_map(|probe| [probe, probe + period]).collect();
        generations.sort_unstable();
        generations.dedup();
        let digests: HashMap<_, _> =
            generations.iter().copied().zip(replay(&generations)?).collect();
        let is_on_cycle = |probe: &u64| digests.get(probe) == digests.get(&(probe + period));
        let first_on = probes().find(is_on_cycle);
        let last_off = probes().take_while(|probe| !is_on_cycle(probe)).last();
        least = last_off.map_or(least, |probe| probe + 1);
        most = first_on.unwrap_or(most);
    }
    Ok(most)
}

/// Returns the smallest divisor of `multiple` after which a copy of `board` has the same cells
/// again, or `None` if there is none.
pub fn smallest_period(board: &Board, settings: &Settings, multiple: u64) -> Result<Option<u64>> {
    smallest_period_observed(board, settings, multiple, &())
}

/// Returns what [`smallest_period`] does, or fails with [`Error::Stopped`] if `observer` stops it.
fn smallest_period_observed(
    board: &Board,
    settings: &Settings,
    multiple: u64,
    observer: &dyn Observer,
) -> Result<Option<u64>> {
    let mut copy = crate::auto().start(board.try_clone()?, settings)?;
    first_period_of(multiple, |generations| {
        Error::stopped_unless(copy.advance_observed(generations, observer)? == generations)?;
        Ok(copy.try_board()? == board)
    })
}

/// Returns the smallest divisor of `multiple` that is a period, if there is one.
///
/// `repeats_after(n)` must advance a copy of the board by `n` more generations, and return whether
/// it now equals the original.
pub fn first_period_of<E>(
    multiple: u64,
    mut repeats_after: impl FnMut(u64) -> Result<bool, E>,
) -> Result<Option<u64>, E> {
    let divisors = CycleFinder::possible_periods(multiple);
    for (&divisor, gap) in divisors.iter().zip(gaps(&divisors)) {
        if repeats_after(gap)? {
            return Ok(Some(divisor));
        }
    }
    Ok(None)
}
