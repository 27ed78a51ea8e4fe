//! The proof that a pattern has settled: it falls into *groups* that are each periodic alone, and never meet.
//!
//! It starts from the clusters of cells, and merges any two whose paths may touch. One that does not come
//! back alone is followed further and further, until it touches the rest of its object.

use crate::cells::{Cell, union};
use crate::clusters::{CONTACT, Sets, clusters};
use crate::track::{Fate, Track, Tracker};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// How far a cluster is followed at first.
const FIRST_HORIZON: u64 = 8;

pub(crate) struct Group {
    pub origin: Cell,
    pub track: Arc<Track>,
}

impl Group {
    pub fn cells_at(&self, generation: i64) -> impl Iterator<Item = Cell> {
        self.track.cells_at(self.origin, generation)
    }

    /// Generations, past or to come, outside which the two are surely not in contact. It goes by their bounding boxes.
    pub fn encounter(&self, other: &Self) -> Option<RangeInclusive<f64>> {
        let (one, two) = (&*self.track, &*other.track);
        let (mut first, mut last) = (f64::NEG_INFINITY, f64::INFINITY);
        for along in [|cell: Cell| cell.x, |cell: Cell| cell.y] {
            let (move_one, move_two) = (along(one.displacement), along(two.displacement));
            // A box moves in jumps, and so lags behind its even motion by up to one of them.
            let (apart, slack) =
                (along(other.origin - self.origin), CONTACT + move_one.abs() + move_two.abs());
            let least = (apart + along(two.corners[0] - one.corners[1]) - slack) as f64;
            let most = (apart + along(two.corners[1] - one.corners[0]) + slack) as f64;
            let gain = move_one * two.period() - move_two * one.period();
            if gain == 0 {
                (least <= 0.0 && most >= 0.0).then_some(())?;
            } else {
                let [start, end] = [least, most]
                    .map(|gap| gap * (one.period() * two.period()) as f64 / gain as f64);
                (first, last) = (first.max(start.min(end)), last.min(start.max(end)));
            }
        }
        // This covers the rounding.
        let (first, last) = (first - 1e-12 * first.abs() - 1.0, last + 1e-12 * last.abs() + 1.0);
        (first <= last).then_some(first..=last)
    }
}

struct Candidate {
    cells: Vec<Cell>,
    horizon: u64,
    fate: Fate,
}

impl Candidate {
    fn new(cells: Vec<Cell>, horizon: u64, tracker: &mut Tracker) -> Option<Self> {
        Some(Self { fate: tracker.follow(&cells, horizon)?, cells, horizon })
    }

    fn group(&self) -> Option<Group> {
        let Fate::Periodic(track) = &self.fate else { return None };
        Some(Group { origin: self.cells[0], track: track.clone() })
    }

    fn envelope(&self) -> impl Iterator<Item = Cell> {
        let cells = match &self.fate {
            Fate::Periodic(track) => &track.envelope,
            Fate::NotBack(envelope) => envelope,
        };
        cells.iter().map(|&cell| cell + self.cells[0])
    }
}

/// None if the cells have not settled, or if that would take a longer period or more effort to show.
pub(crate) fn groups(
    cells: &[Cell],
    longest_period: u64,
    tracker: &mut Tracker,
) -> Option<Vec<Group>> {
    let start = |cells| Candidate::new(cells, FIRST_HORIZON, tracker);
    let mut candidates: Vec<Candidate> =
        clusters(cells).into_iter().map(start).collect::<Option<_>>()?;
    loop {
        let mut sets = Sets::new(candidates.len());
        let marked = candidates
            .iter()
            .zip(0..)
            .flat_map(|(it, index)| it.envelope().map(move |cell| (cell, index)));
        let mut marks: Vec<_> = marked.collect();
        marks.sort_unstable_by_key(|&(cell, _)| cell);
        sets.join_in_contact(&marks);
        tracker.effort_left = tracker.effort_left.checked_sub(marks.len() as u64)?;

        if let Some(groups) = candidates.iter().map(Candidate::group).collect::<Option<Vec<_>>>() {
            for (index, ship) in groups.iter().enumerate().filter(|(_, it)| it.track.moves()) {
                let may_meet =
                    |other: &Group| ship.encounter(other).is_some_and(|when| *when.end() >= 0.0);
                (groups.iter().enumerate().filter(|(_, other)| may_meet(other)))
                    .for_each(|(other, _)| sets.join(index, other));
                tracker.effort_left = tracker.effort_left.checked_sub(groups.len() as u64 / 64)?;
            }
            if (0..groups.len()).all(|index| sets.find(index) == index) {
                return Some(groups);
            }
        }
        let renewed = |mut parts: Vec<Candidate>| {
            let horizon = parts.iter().map(|part| part.horizon).max()?;
            match &parts[..] {
                [Candidate { fate: Fate::Periodic(_), .. }] => parts.pop(),
                [_] if horizon >= longest_period => None,
                [_] => Candidate::new(parts.pop()?.cells, longest_period.min(2 * horizon), tracker),
                _ => Candidate::new(
                    union(parts.into_iter().flat_map(|part| part.cells)),
                    horizon,
                    tracker,
                ),
            }
        };
        candidates = sets
            .gather(candidates.into_iter().enumerate())
            .into_iter()
            .map(renewed)
            .collect::<Option<_>>()?;
    }
}
