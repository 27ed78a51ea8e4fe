//! Proves that a pattern has settled: it falls into *groups* of cells that are each periodic on
//! their own, and never meet.
//!
//! The proof starts from the clusters of cells, runs each alone, and merges any two whose paths may
//! touch. A cluster that does not repeat on its own is run for longer and longer, until it touches
//! the rest of its object.

use crate::cells::{Coord, union};
use crate::clusters::{CONTACT_DISTANCE, DisjointSets, clusters};
use crate::track::{Track, TrackOutcome, Tracker};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// The number of generations for which a cluster is run alone at first.
const FIRST_HORIZON: u64 = 8;

/// A set of cells that is periodic on its own, at its place in the pattern.
pub(crate) struct PeriodicGroup {
    /// The position of the group's first cell now, to which the track's coordinates are relative.
    pub origin: Coord,
    pub track: Arc<Track>,
}

impl PeriodicGroup {
    /// Returns the group's live cells `generation` generations from now, or ago if it is negative.
    pub fn cells_at(&self, generation: i64) -> impl Iterator<Item = Coord> {
        self.track.cells_at(self.origin, generation)
    }

    /// Returns a range of generations, counted from now, outside which the two groups are surely
    /// not in contact. It may reach into the past, and be infinite. Returns `None` if they are
    /// never in contact. The range comes from bounding boxes, so it may be wider than necessary.
    pub fn contact_window(&self, other: &Self) -> Option<RangeInclusive<f64>> {
        let (one, two) = (&*self.track, &*other.track);
        let (mut first, mut last) = (f64::NEG_INFINITY, f64::INFINITY);
        for along in [|cell: Coord| cell.x, |cell: Coord| cell.y] {
            let (move_one, move_two) = (along(one.displacement), along(two.displacement));
            // A bounding box moves in one jump each period, and so lags behind its average motion
            // by up to one jump.
            let slack = CONTACT_DISTANCE + move_one.abs() + move_two.abs();
            let apart = along(other.origin - self.origin);
            let least = (apart + along(two.corners[0] - one.corners[1]) - slack) as f64;
            let most = (apart + along(two.corners[1] - one.corners[0]) + slack) as f64;
            // `gain` is the relative velocity along this axis, times both periods.
            let gain = move_one * two.period() - move_two * one.period();
            if gain == 0 {
                if least > 0.0 || most < 0.0 {
                    return None;
                }
            } else {
                let [start, end] = [least, most]
                    .map(|gap| gap * (one.period() * two.period()) as f64 / gain as f64);
                first = first.max(start.min(end));
                last = last.min(start.max(end));
            }
        }
        // Widen the range to cover floating-point rounding.
        let (first, last) = (first - 1e-12 * first.abs() - 1.0, last + 1e-12 * last.abs() + 1.0);
        (first <= last).then_some(first..=last)
    }
}

/// A set of cells that may be a periodic group, and what it did when it was run alone.
struct Candidate {
    cells: Vec<Coord>,
    /// The most generations for which the cells were run.
    horizon: u64,
    fate: TrackOutcome,
}

impl Candidate {
    /// Runs `cells` alone for up to `horizon` generations. Returns `None` if the tracker's effort
    /// runs out.
    fn new(cells: Vec<Coord>, horizon: u64, tracker: &mut Tracker) -> Option<Self> {
        Some(Self { fate: tracker.follow(&cells, horizon)?, cells, horizon })
    }

    /// Returns the candidate as a group, or `None` if it was not found to be periodic.
    fn group(&self) -> Option<PeriodicGroup> {
        let TrackOutcome::Periodic(track) = &self.fate else { return None };
        Some(PeriodicGroup { origin: self.cells[0], track: track.clone() })
    }

    /// Returns every cell that was alive while the candidate ran alone, in the pattern's
    /// coordinates.
    fn envelope(&self) -> impl Iterator<Item = Coord> {
        let cells = match &self.fate {
            TrackOutcome::Periodic(track) => &track.envelope,
            TrackOutcome::NotPeriodic(envelope) => envelope,
        };
        cells.iter().map(|&cell| cell + self.cells[0])
    }
}

/// Splits the sorted list `cells` into periodic groups that will never meet. Returns `None` if the
/// cells have not settled, or if proving it would take a period over `longest_period` or more
/// effort than `tracker` has left.
pub(crate) fn groups(
    cells: &[Coord],
    longest_period: u64,
    tracker: &mut Tracker,
) -> Option<Vec<PeriodicGroup>> {
    let start = |cells| Candidate::new(cells, FIRST_HORIZON, tracker);
    let mut candidates: Vec<Candidate> =
        clusters(cells).into_iter().map(start).collect::<Option<_>>()?;
    loop {
        // Merge the candidates whose envelopes are in contact.
        let mut sets = DisjointSets::new(candidates.len());
        let marked = candidates
            .iter()
            .zip(0..)
            .flat_map(|(it, index)| it.envelope().map(move |cell| (cell, index)));
        let mut marks: Vec<_> = marked.collect();
        marks.sort_unstable_by_key(|&(cell, _)| cell);
        sets.join_in_contact(&marks);
        tracker.effort_left = tracker.effort_left.checked_sub(marks.len() as u64)?;

        // If all are periodic, also merge each spaceship with whatever it may meet in future.
        if let Some(groups) = candidates.iter().map(Candidate::group).collect::<Option<Vec<_>>>() {
            for (index, ship) in groups.iter().enumerate().filter(|(_, it)| it.track.moves()) {
                let may_meet = |other: &PeriodicGroup| {
                    ship.contact_window(other).is_some_and(|when| *when.end() >= 0.0)
                };
                for (other, _) in groups.iter().enumerate().filter(|(_, other)| may_meet(other)) {
                    sets.join(index, other);
                }
                tracker.effort_left = tracker.effort_left.checked_sub(groups.len() as u64 / 64)?;
            }
            if (0..groups.len()).all(|index| sets.find(index) == index) {
                return Some(groups);
            }
        }
        // Keep a lone periodic candidate, run any other lone one for twice as long, and run merged
        // candidates again as one.
        let renewed = |mut parts: Vec<Candidate>| {
            let horizon = parts.iter().map(|part| part.horizon).max()?;
            match &parts[..] {
                [Candidate { fate: TrackOutcome::Periodic(_), .. }] => parts.pop(),
                [_] if horizon >= longest_period => None,
                [_] => Candidate::new(parts.pop()?.cells, longest_period.min(2 * horizon), tracker),
                _ => {
                    let cells = union(parts.into_iter().flat_map(|part| part.cells));
                    Candidate::new(cells, horizon, tracker)
                }
            }
        };
        let merged = sets.gather(candidates.into_iter().enumerate());
        candidates = merged.into_iter().map(renewed).collect::<Option<_>>()?;
    }
}
