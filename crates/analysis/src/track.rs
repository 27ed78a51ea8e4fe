//! Runs a few cells on their own, to find whether they are periodic.

use crate::cells::{Coord, Outcomes, check_stop, corners, displacement, step, union};
use crate::cells::{ensure_memory_for, ensure_memory_for_a_list};
use rustc_hash::FxHashMap;
use std::sync::{Arc, OnceLock};
use swarlife_core::{Observer, Result};

/// The capacity of the cache of periodic patterns and their phases. When the cache is full, it is
/// cleared.
const MOST_CACHED_TRACKS: usize = 1 << 12;

/// A full period of an oscillator, still life or spaceship. Coordinates are relative to the first
/// cell of the first phase.
pub(crate) struct Track {
    /// The sorted live cells of each generation in the period.
    pub phases: Vec<Vec<Coord>>,
    /// The offset by which the cells move in one period.
    pub displacement: Coord,
    /// Every cell that is alive in some phase.
    pub envelope: Vec<Coord>,
    /// The top left and bottom right corners of the bounding box of all phases.
    pub corners: [Coord; 2],
    /// The apgcodes of the objects that the cells split into, cached when first needed.
    pub objects: OnceLock<Vec<Arc<str>>>,
}

impl Track {
    pub fn period(&self) -> i64 {
        self.phases.len() as i64
    }

    pub fn moves(&self) -> bool {
        self.displacement != Coord::default()
    }

    /// Returns the live cells `generation` generations after the first phase, with the pattern
    /// placed at `origin`. A negative `generation` runs it backwards.
    pub fn cells_at(&self, origin: Coord, generation: i64) -> impl Iterator<Item = Coord> {
        let shift = origin + self.displacement * generation.div_euclid(self.period());
        self.phases[generation.rem_euclid(self.period()) as usize]
            .iter()
            .map(move |&cell| cell + shift)
    }
}

/// A set of cells that is periodic on its own, at its place in the pattern.
pub(crate) struct PeriodicGroup {
    /// The position of the group's first cell now, to which the coordinates of its phases are
    /// relative.
    pub origin: Coord,
    pub track: Arc<Track>,
}

impl PeriodicGroup {
    /// Returns the group's live cells `generation` generations from now, or ago if it is negative.
    pub fn cells_at(&self, generation: i64) -> impl Iterator<Item = Coord> {
        self.track.cells_at(self.origin, generation)
    }
}

/// The result of running some cells alone for a limited number of generations.
pub(crate) enum TrackOutcome {
    /// The cells repeated, in the same place or another.
    Periodic(Arc<Track>),
    /// The cells died out, or did not repeat in time. This holds every cell that was alive on the
    /// way, relative to the first of the starting cells.
    NotPeriodic(Vec<Coord>),
}

/// Runs small sets of cells alone, and caches the periodic ones, since settled soups consist mostly
/// of the same few objects.
pub(crate) struct Tracker {
    pub outcomes: Outcomes,
    /// The remaining budget of work, in cells stepped by one generation. It keeps a hopeless search
    /// short.
    pub effort_left: u64,
    /// The periodic patterns found so far, keyed by their first phase.
    cache: FxHashMap<Vec<Coord>, Arc<Track>>,
    /// A scratch buffer for the cells being followed, shifted so that the first is at the origin.
    start: Vec<Coord>,
}

impl Tracker {
    pub fn new(outcomes: Outcomes) -> Self {
        Self { outcomes, effort_left: 0, cache: FxHashMap::default(), start: Vec::new() }
    }

    /// Takes `effort` from the remaining budget of work, and returns whether there was enough.
    pub fn spend(&mut self, effort: usize) -> bool {
        let is_enough = effort as u64 <= self.effort_left;
        self.effort_left = self.effort_left.saturating_sub(effort as u64);
        is_enough
    }

    /// Returns the phases and displacement of the sorted list `cells` if it repeats alone within
    /// `generations`, however much effort that takes. Fails if `observer` asks to stop.
    pub fn track_of(
        &mut self,
        cells: &[Coord],
        generations: u64,
        observer: &dyn Observer,
    ) -> Result<Option<Arc<Track>>> {
        self.effort_left = u64::MAX;
        Ok(match self.follow(cells, generations, observer)? {
            Some(TrackOutcome::Periodic(track)) => Some(track),
            _ => None,
        })
    }

    /// Runs the sorted list `cells` alone until it repeats, for at most `generations`. Returns
    /// `None` if `effort_left` runs out first. Only a run that does not repeat is charged to
    /// `effort_left`. Fails if `observer` asks to stop.
    pub fn follow(
        &mut self,
        cells: &[Coord],
        generations: u64,
        observer: &dyn Observer,
    ) -> Result<Option<TrackOutcome>> {
        check_stop(observer)?;
        self.start.clear();
        self.start.extend(cells.iter().map(|&cell| cell - cells[0]));
        // A cached track is used only if a run would find it within both limits, so that no result
        // depends on what is in the cache.
        if let Some(track) = self.cache.get(&self.start)
            && track.period() as u64 <= generations
            && track.phases.iter().map(|phase| phase.len() as u64).sum::<u64>() <= self.effort_left
        {
            return Ok(Some(TrackOutcome::Periodic(track.clone())));
        }
        let (mut phases, mut effort) = (vec![self.start.clone()], 0);
        let shift = loop {
            let last = &phases[phases.len() - 1];
            effort += last.len() as u64;
            if effort > self.effort_left {
                self.effort_left = 0;
                return Ok(None);
            }
            ensure_memory_for(last.len() as u128)?;
            let next = step(last, &self.outcomes);
            let shift = displacement(&self.start, &next);
            if shift.is_some() || next.is_empty() || phases.len() as u64 >= generations {
                break shift;
            }
            check_stop(observer)?;
            phases.push(next);
        };
        ensure_memory_for_a_list(effort as usize)?;
        let envelope = union(phases.iter().flatten().copied());
        let Some(displacement) = shift else {
            self.effort_left -= effort;
            return Ok(Some(TrackOutcome::NotPeriodic(envelope)));
        };
        let corners = corners(envelope.iter().copied());
        let track =
            Arc::new(Track { phases, displacement, envelope, corners, objects: OnceLock::new() });
        if self.cache.len() >= MOST_CACHED_TRACKS {
            self.cache.clear();
        }
        self.cache.insert(self.start.clone(), track.clone());
        Ok(Some(TrackOutcome::Periodic(track)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use swarlife_core::Settings;

    #[test]
    fn the_effort_that_a_track_needs_does_not_depend_on_the_cache() {
        let blinker = [0, 1, 2].map(|x| Coord { y: 0, x });
        let mut tracker = Tracker::new(Settings::default().any_rule().two_state_table().unwrap());
        // Two phases of three cells take an effort of 6. The second attempt fills the cache.
        let attempts = [5, 6, 5, 6].map(|effort| {
            tracker.effort_left = effort;
            (tracker.follow(&blinker, 8, &()).unwrap().is_some(), tracker.effort_left)
        });
        assert_eq!(attempts, [(false, 0), (true, 6), (false, 0), (true, 6)]);
    }
}
