//! Finds a pattern's lifespan, which is the generation at which it settled.
//!
//! The periodic groups of a settled pattern can be run backwards as well as forwards, and the
//! lifespan is the first generation from which they are the whole pattern. That cannot be earlier
//! than the last time that two of them would have collided.

use crate::analyst::Analyst;
use crate::cells::{Coord, Outcomes, check_stop, of_words, step, union};
use crate::contacts::ContactIndex;
use crate::track::PeriodicGroup;
use swarlife_core::{Board, Observer, Result};

#[allow(missing_docs, reason = "it has no users outside the workspace")]
impl Analyst {
    /// Returns the lifespan of the sorted list `start`, which has become the separate periodic parts `groups`
    /// by generation `now`, and its population at that generation.
    pub(crate) fn lifespan(
        &mut self,
        start: &[Coord],
        groups: &[PeriodicGroup],
        now: u64,
        observer: &dyn Observer,
    ) -> Result<(u64, u128)> {
        let predicted = |generation: u64| {
            let ago = i64::try_from(now - generation).unwrap_or(i64::MAX);
            union(groups.iter().flat_map(|group| group.cells_at(-ago)))
        };
        // Once the groups are the whole pattern they stay so, which allows a binary search.
        // `earlier` is the latest known generation before the range, with its cells, from which
        // each probe starts.
        let mut least = since_last_meeting(groups, now, &self.tracker.outcomes, observer)?;
        let mut most = now;
        let mut earlier = (0, start.to_vec());
        while least < most {
            let middle = least.midpoint(most);
            let cells = self.cells_after(&earlier.1, middle - earlier.0, observer)?;
            if cells == predicted(middle) {
                most = middle;
            } else {
                least = middle + 1;
                earlier = (middle, cells);
            }
        }
        Ok((most, predicted(most).len() as u128))
    }

    /// Returns the lifespan of `soup`, given a `bound` that [`Analyst::add_soup`] has returned for it.
    pub fn lifespan_of_soup(
        &mut self,
        soup: &Board,
        bound: u64,
        observer: &dyn Observer,
    ) -> Result<u64> {
        let start = of_words(soup.live_words());
        let (mut now, mut cells) = (bound, self.cells_after(&start, bound, observer)?);
        // The soup is known to settle, but the proof must wait until its spaceships are clear of everything.
        loop {
            if let Some(groups) = self.prove(&cells, now, observer)? {
                return Ok(self.lifespan(&start, &groups, now, observer)?.0);
            }
            let more = now / 4 + 64;
            cells = self.cells_after(&cells, more, observer)?;
            now += more;
        }
    }
}

/// Returns the first generation from which the periodic sets of cells in `groups`, run backwards
/// from generation `now`, never disturb each other. Returns 0 if they never would have. Fails if
/// `observer` asks to stop.
fn since_last_meeting(
    groups: &[PeriodicGroup],
    now: u64,
    outcomes: &Outcomes,
    observer: &dyn Observer,
) -> Result<u64> {
    let contact_index = ContactIndex::new(groups);
    // Generations in this function count from `now`, and so are negative.
    let mut latest = -i64::try_from(now).unwrap_or(i64::MAX);
    for ship in groups.iter().filter(|group| group.track.moves()) {
        check_stop(observer)?;
        let contacts = contact_index.contacts(ship, latest as f64 - 1.0..=0.0);
        let passed: Vec<_> = (contacts.into_iter().map(|(other, when)| (&groups[other], when)))
            .filter(|(other, _)| !std::ptr::eq(*other, ship))
            .map(|(other, when)| (other, when.start().floor() as i64..=when.end().ceil() as i64))
            .collect();
        // The last generation before `generation` at which the ship may be near another group.
        let previous_contact = |generation: i64| {
            let within = passed.iter().filter(|(_, when)| *when.start() < generation);
            within.map(|(_, when)| (*when.end()).min(generation - 1)).max()
        };
        let is_disturbed = |generation: i64| {
            let passing = passed.iter().filter(|(_, when)| when.contains(&generation));
            let near = passing.map(|(other, _)| *other).chain([ship]);
            let [cells, expected] = [generation, generation + 1]
                .map(|at| union(near.clone().flat_map(|group| group.cells_at(at))));
            let count: usize = near.map(|group| group.cells_at(generation).count()).sum();
            // The groups overlap, or do not evolve together as each does alone.
            cells.len() < count || step(&cells, outcomes) != expected
        };
        let generations =
            std::iter::successors(previous_contact(0), |&generation| previous_contact(generation));
        for generation in generations {
            check_stop(observer)?;
            if generation < latest {
                break;
            }
            if is_disturbed(generation) {
                latest = generation + 1;
            }
        }
    }
    Ok(now.saturating_add_signed(latest))
}
