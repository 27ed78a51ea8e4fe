//! Finds a lower bound for a pattern's lifespan, which is the generation at which it settled.
//!
//! The periodic groups of a settled pattern can be run backwards as well as forwards, and the
//! lifespan is the first generation from which they are the whole pattern. That cannot be earlier
//! than the last time that two of them would have collided.

use crate::cells::{Outcomes, check_stop, step, union};
use crate::contacts::ContactIndex;
use crate::track::PeriodicGroup;
use swarlife_core::{Observer, Result};

/// Returns the first generation from which the periodic sets of cells in `groups`, run backwards
/// from generation `now`, never disturb each other. Returns 0 if they never would have. Fails if
/// `observer` asks to stop.
pub(crate) fn since_last_meeting(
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
