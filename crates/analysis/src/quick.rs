//! The fast path of a census, for a small pattern on the infinite plane.
//!
//! A [`SmallPlane`] runs the pattern. Nearly always it ends as objects of period 1 or 2 and escaping
//! spaceships, which that engine can prove and take apart by itself. A cache then says which objects each
//! piece consists of. Other periods go to the general proof, and anything else to the slow path.

use crate::analyst::{Analyst, FastPath};
use crate::cells::{Coord, check_stop, of_words, plane_of, step};
use crate::separation::objects;
use crate::track::PeriodicGroup;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use swarlife_core::{Observer, Relay, Result, SmallPlane};

/// The most generations on the fast path. A pattern that takes longer is probably growing.
const MOST_GENERATIONS: u64 = 1 << 16;
/// The generation at which a pattern is tested for having settled, even if it shows no sign of repeating. The
/// test is made again each time the generation has doubled.
const FIRST_BLIND_ATTEMPT: u64 = 16_384;
/// The generations between two measurements of the rectangle in which the pattern is changing.
const MEASURE_EVERY: u64 = 24;
/// The number of those rectangles that are remembered. The oldest is from 120 generations ago, which is a
/// multiple of the commonest periods. If it equals the newest, the pattern has probably settled.
const REMEMBERED_AREAS: usize = 5;
/// The longest period that is looked for in a *piece*, which is a small, separate group of cells of a settled
/// pattern.
const LONGEST_PIECE_PERIOD: u64 = 12;
/// The number of small groups of cells whose objects are cached. When the cache is full, it is cleared.
const MOST_CACHED_PIECES: usize = 1 << 15;

/// The way in which a run on the small plane has ended.
enum Ending {
    /// The plane itself has shown that the pattern has settled.
    Simple,
    /// Running each cluster of cells alone has shown that the pattern consists of these periodic parts.
    Proved(Vec<PeriodicGroup>),
    /// The pattern has outgrown the plane, or has reached the limit.
    Open,
}

impl Analyst {
    /// Calls `work` with the fast path's engine and cache, which are made on first use. Returns `None` if the
    /// user has chosen an engine, which must then do all the work.
    fn with_fast_path<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut FastPath) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        if !self.allows_fast_path {
            return Ok(None);
        }
        let mut fast = match self.fast_path.take() {
            Some(fast) => fast,
            None => Box::new(FastPath {
                plane: SmallPlane::new(&self.settings)?,
                pieces: FxHashMap::default(),
            }),
        };
        let outcome = work(self, &mut fast);
        self.fast_path = Some(fast);
        outcome
    }

    /// Runs the cells in `words` until they settle, and appends the apgcode of each object to `found`. Returns
    /// a generation that is not before their lifespan, or `None` if the slow path is needed.
    pub(crate) fn objects_quickly(
        &mut self,
        words: &[(i64, i64, u64)],
        limit: u64,
        found: &mut Vec<Arc<str>>,
        observer: &dyn Observer,
    ) -> Result<Option<u64>> {
        self.with_fast_path(|analyst, FastPath { plane, pieces }| {
            let (ending, last_change) = analyst.run_small(plane, words, limit, observer)?;
            match ending {
                Ending::Open => return Ok(None),
                Ending::Proved(groups) => analyst.list_objects(&groups, found, observer)?,
                Ending::Simple => {
                    let mut unknown = Vec::new();
                    let is_whole = plane.take_apart(&mut |rows| match pieces.get(rows) {
                        Some(codes) => found.extend_from_slice(codes),
                        None => unknown.push(Box::<[u64]>::from(rows)),
                    });
                    if !is_whole {
                        return Ok(None);
                    }
                    for rows in unknown {
                        let Some(codes) = analyst.objects_of_piece(&rows, observer)? else {
                            return Ok(None);
                        };
                        found.extend_from_slice(&codes);
                        if pieces.len() >= MOST_CACHED_PIECES {
                            pieces.clear();
                        }
                        pieces.insert(rows, codes);
                    }
                }
            }
            Ok(Some(last_change))
        })
    }

    /// Returns the apgcodes of the objects in the cells with these `rows`, if they are periodic.
    fn objects_of_piece(
        &mut self,
        rows: &[u64],
        observer: &dyn Observer,
    ) -> Result<Option<Box<[Arc<str>]>>> {
        let cells = of_words((0..).zip(rows).map(|(y, &bits)| (0, y, bits)));
        let Some(track) = self.tracker.track_of(&cells, LONGEST_PIECE_PERIOD, observer)? else {
            return Ok(None);
        };
        Ok(Some(objects(&track, &self.symmetries, &mut self.tracker, observer)?.into()))
    }

    /// Runs the cells in `words` on `plane` until they settle, for at most `limit` generations. Returns how
    /// that ended, and the last generation at which more than lone spaceships and periods 1 and 2 were seen.
    fn run_small(
        &mut self,
        plane: &mut SmallPlane,
        words: &[(i64, i64, u64)],
        limit: u64,
        observer: &dyn Observer,
    ) -> Result<(Ending, u64)> {
        let (mut generation, mut last_change, mut is_running) = (0, 0, plane.load(words));
        let (mut next_attempt, mut next_blind_attempt) = (0, FIRST_BLIND_ATTEMPT);
        // Where the pattern was changing at each of the last measurements.
        let mut areas = [None; REMEMBERED_AREAS];
        while is_running && generation <= limit.min(MOST_GENERATIONS) {
            if plane.has_settled() {
                return Ok((Ending::Simple, last_change));
            }
            if generation % MEASURE_EVERY == 0 {
                let (area, look) =
                    (Some(plane.changing_area()), (generation / MEASURE_EVERY) as usize);
                let oldest = std::mem::replace(&mut areas[look % REMEMBERED_AREAS], area);
                let is_steady = area == oldest && generation >= next_attempt;
                if is_steady || generation >= next_blind_attempt {
                    check_stop(observer)?;
                    next_attempt = generation + generation / 4;
                    next_blind_attempt = next_blind_attempt.max(2 * generation);
                    if let Some(groups) =
                        self.prove(&plane.cells(), (generation / 256).min(64), observer)?
                    {
                        return Ok((Ending::Proved(groups), generation));
                    }
                }
            }
            is_running = plane.step();
            generation += SmallPlane::STEP;
            if plane.was_busy() {
                last_change = generation;
            }
        }
        Ok((Ending::Open, generation))
    }

    /// Returns the cells that the sorted list `start` becomes after `generations`. Fails with
    /// `Error::Stopped` if `observer` asks to stop.
    pub(crate) fn cells_after(
        &mut self,
        start: &[Coord],
        generations: u64,
        observer: &dyn Observer,
    ) -> Result<Vec<Coord>> {
        check_stop(observer)?;
        if let Some(cells) = self.advance_quickly(start, generations)? {
            return Ok(cells);
        }
        let mut run = self.start(plane_of(start)?)?;
        run.advance_to(generations, &Relay::to(observer).without_progress())?;
        run.cells()
    }

    /// Returns the cells that `start` becomes after `generations`, or `None` if the fast path cannot run them.
    pub(crate) fn advance_quickly(
        &mut self,
        start: &[Coord],
        generations: u64,
    ) -> Result<Option<Vec<Coord>>> {
        self.with_fast_path(|analyst, FastPath { plane, .. }| {
            let words: Vec<_> = start.iter().map(|cell| (cell.x, cell.y, 1)).collect();
            let steps = generations / SmallPlane::STEP;
            if generations > MOST_GENERATIONS
                || !(plane.load(&words) && (0..steps).all(|_| plane.step()))
            {
                return Ok(None);
            }
            let outcomes = &analyst.tracker.outcomes;
            Ok(Some(
                (0..generations % SmallPlane::STEP)
                    .fold(plane.cells(), |it, _| step(&it, outcomes)),
            ))
        })
    }
}
