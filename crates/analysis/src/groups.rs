//! Proves that a pattern has settled: it falls into *groups* of cells that are each periodic on
//! their own, and never meet.
//!
//! The proof starts from the clusters of cells, runs each alone, and merges any two whose paths may
//! touch. A cluster that does not repeat on its own is run for longer and longer, until it touches
//! the rest of its object.

use crate::cells::{Coord, check_stop, ensure_memory_for_a_list, union};
use crate::clusters::{DisjointSets, clusters};
use crate::contacts::ContactIndex;
use crate::track::{PeriodicGroup, TrackOutcome, Tracker};
use std::cell::LazyCell;
use swarlife_core::{Observer, Result};

/// The number of generations for which a cluster of nearby cells is run alone at first, to see
/// whether it repeats.
const FIRST_HORIZON: u64 = 8;

/// A set of cells that may be periodic on its own, and what it did when it was run alone.
struct Candidate {
    cells: Vec<Coord>,
    /// The most generations for which the cells were run.
    horizon: u64,
    fate: TrackOutcome,
}

impl Candidate {
    /// Runs `cells` alone for up to `horizon` generations. Returns `None` if the tracker's budget
    /// of work runs out.
    fn new(
        cells: Vec<Coord>,
        horizon: u64,
        tracker: &mut Tracker,
        observer: &dyn Observer,
    ) -> Result<Option<Self>> {
        Ok(tracker.follow(&cells, horizon, observer)?.map(|fate| Self { cells, horizon, fate }))
    }

    /// Returns the cells with their phases and position, or `None` if they were not found to be
    /// periodic.
    fn group(&self) -> Option<PeriodicGroup> {
        let TrackOutcome::Periodic(track) = &self.fate else { return None };
        Some(PeriodicGroup { origin: self.cells[0], track: track.clone() })
    }

    /// Returns every cell that was alive while these cells ran alone, in the pattern's coordinates.
    fn envelope(&self) -> impl ExactSizeIterator<Item = Coord> {
        let cells = match &self.fate {
            TrackOutcome::Periodic(track) => &track.envelope,
            TrackOutcome::NotPeriodic(envelope) => envelope,
        };
        cells.iter().map(|&cell| cell + self.cells[0])
    }
}

/// Splits the sorted list `cells` into groups that are each periodic on their own and will never
/// meet. Returns `None` if the cells have not settled, or if proving it would take a period over
/// `longest_period` or more effort than `tracker` has left. Fails if `observer` asks to stop.
pub(crate) fn groups(
    cells: &[Coord],
    longest_period: u64,
    tracker: &mut Tracker,
    observer: &dyn Observer,
) -> Result<Option<Vec<PeriodicGroup>>> {
    let start = |cells| Candidate::new(cells, FIRST_HORIZON, tracker, observer);
    let mut next: Option<Vec<Candidate>> =
        clusters(cells).into_iter().map(start).collect::<Result<_>>()?;
    while let Some(candidates) = next {
        // Merge the candidates whose envelopes are in contact.
        let mut sets = DisjointSets::new(candidates.len());
        ensure_memory_for_a_list(candidates.iter().map(|it| it.envelope().len()).sum())?;
        let marked = candidates
            .iter()
            .zip(0..)
            .flat_map(|(it, index)| it.envelope().map(move |cell| (cell, index)));
        let mut marks: Vec<_> = marked.collect();
        marks.sort_unstable_by_key(|&(cell, _)| cell);
        check_stop(observer)?;
        sets.join_in_contact(&marks);
        if !tracker.spend(marks.len()) {
            break;
        }

        // If all are periodic, also merge each spaceship with whatever it may meet in future.
        if let Some(groups) = candidates.iter().map(Candidate::group).collect::<Option<Vec<_>>>() {
            let contact_index = LazyCell::new(|| ContactIndex::new(&groups));
            for (index, ship) in groups.iter().enumerate().filter(|(_, it)| it.track.moves()) {
                check_stop(observer)?;
                let contacts = contact_index.contacts(ship, 0.0..=f64::INFINITY);
                contacts.iter().for_each(|&(other, _)| sets.join(index, other));
                if !tracker.spend(contacts.len() / 64) {
                    return Ok(None);
                }
            }
            if (0..groups.len()).all(|index| sets.find(index) == index) {
                return Ok(Some(groups));
            }
        }
        // Keep a lone periodic candidate, run any other lone one for twice as long, and run merged
        // candidates again as one.
        let renewed = |mut parts: Vec<Candidate>| {
            let longest = parts.iter().map(|part| part.horizon).fold(0, u64::max);
            let horizon = match &parts[..] {
                [Candidate { fate: TrackOutcome::Periodic(_), .. }] => return Ok(parts.pop()),
                [_] if longest >= longest_period => return Ok(None),
                [_] => longest_period.min(2 * longest),
                _ => longest,
            };
            let cells = union(parts.into_iter().flat_map(|part| part.cells));
            Candidate::new(cells, horizon, tracker, observer)
        };
        let merged = sets.gather(candidates.into_iter().enumerate());
        next = merged.into_iter().map(renewed).collect::<Result<_>>()?;
    }
    Ok(None)
}
