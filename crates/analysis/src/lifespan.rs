//! When a pattern settled.
//!
//! Its groups can be run backwards as well as forwards. The lifespan is the first generation from which they
//! are the whole pattern.

use crate::cells::{Outcomes, step, union};
use crate::groups::Group;

/// The first generation from which the groups, run backwards from generation `now`, never disturb each other.
pub(crate) fn since_last_meeting(groups: &[Group], now: u64, outcomes: &Outcomes) -> u64 {
    // These count from now, and so are negative.
    let mut latest = -i64::try_from(now).unwrap_or(i64::MAX);
    for ship in groups.iter().filter(|group| group.track.moves()) {
        let passed: Vec<_> = (groups.iter().filter(|other| !std::ptr::eq(*other, ship)))
            .filter_map(|other| Some((other, ship.encounter(other)?)))
            .map(|(other, when)| (other, when.start().floor() as i64..=when.end().ceil() as i64))
            .collect();
        let before = |generation: i64| {
            let within = passed.iter().filter(|(_, when)| *when.start() < generation);
            within.map(|(_, when)| (*when.end()).min(generation - 1)).max()
        };
        let is_disturbed = |&generation: &i64| {
            let near = || {
                passed
                    .iter()
                    .filter(|(_, when)| when.contains(&generation))
                    .map(|(other, _)| *other)
            };
            let [cells, expected] = [generation, generation + 1]
                .map(|at| union(near().chain([ship]).flat_map(|group| group.cells_at(at))));
            let count: usize =
                near().chain([ship]).map(|group| group.cells_at(generation).count()).sum();
            cells.len() < count || step(&cells, outcomes) != expected
        };
        let generations = std::iter::successors(before(0), |&generation| before(generation));
        if let Some(generation) =
            generations.take_while(|&generation| generation >= latest).find(is_disturbed)
        {
            latest = generation + 1;
        }
    }
    now.saturating_add_signed(latest)
}
