//! Finds a lower bound for a pattern's lifespan, which is the generation at which it settled.
//!
//! The periodic groups of a settled pattern can be run backwards as well as forwards, and the
//! lifespan is the first generation from which they are the whole pattern. That cannot be earlier
//! than the last time that two of them would have collided.

use crate::cells::{Outcomes, step, union};
use crate::groups::PeriodicGroup;

/// Returns the first generation from which `groups`, run backwards from generation `now`, never
/// disturb each other. Returns 0 if they never would have.
pub(crate) fn since_last_meeting(groups: &[PeriodicGroup], now: u64, outcomes: &Outcomes) -> u64 {
    // Generations in this function count from `now`, and so are negative.
    let mut latest = -i64::try_from(now).unwrap_or(i64::MAX);
    for ship in groups.iter().filter(|group| group.track.moves()) {
        let passed: Vec<_> = (groups.iter().filter(|other| !std::ptr::eq(*other, ship)))
            .filter_map(|other| Some((other, ship.contact_window(other)?)))
            .map(|(other, when)| (other, when.start().floor() as i64..=when.end().ceil() as i64))
            .collect();
        // The last generation before `generation` at which the ship may be near another group.
        let previous_contact = |generation: i64| {
            let within = passed.iter().filter(|(_, when)| *when.start() < generation);
            within.map(|(_, when)| (*when.end()).min(generation - 1)).max()
        };
        let is_disturbed = |&generation: &i64| {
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
        if let Some(generation) =
            generations.take_while(|&generation| generation >= latest).find(is_disturbed)
        {
            latest = generation + 1;
        }
    }
    now.saturating_add_signed(latest)
}
