//! Finds the period of one gun or puffer, and proves that it goes on for ever when it is alone.

use super::LONGEST_OBJECT_PERIOD;
use super::paths::{Fan, Velocity, can_reach};
use crate::analyst::Analyst;
use crate::cells::{Coord, Outcomes, check_stop, corners, step, union};
use crate::identify::lcm;
use crate::track::PeriodicGroup;
use md5::{Digest, Md5};
use rustc_hash::FxHashSet;
use swarlife_core::{Observer, Result};

/// The most periods for which an emitter is run, to see its objects get clear of it and of each other.
const MOST_PERIODS: i64 = 256;

/// A set of cells that comes back after a period, perhaps in another place, with some new periodic objects.
pub(crate) struct Emitter {
    cells: Vec<Coord>,
    pub period: i64,
    /// The offset by which the cells move in one period.
    pub displacement: Coord,
    /// The corners of the bounding box of all cells during one period, with the new objects.
    corners: [Coord; 2],
    /// The new objects, as they are after one period.
    pub output: Vec<PeriodicGroup>,
}

/// Returns each offset of at most `reach` by which the sorted list `part` can be moved into the sorted list
/// `whole`.
fn offsets_into<'a>(
    part: &'a [Coord],
    whole: &'a [Coord],
    reach: i64,
) -> impl Iterator<Item = Coord> {
    let offsets = whole.iter().map(|&cell| cell - part[0]);
    offsets.filter(move |&offset| {
        // The far end of the cells is tried first, since it is the likeliest to differ.
        offset.x.abs().max(offset.y.abs()) <= reach
            && part.iter().rev().all(|&cell| whole.binary_search(&(cell + offset)).is_ok())
    })
}

impl Analyst {
    /// Runs the sorted list `cells` alone, and returns it as an emitter of the least period that can be
    /// proved, up to `longest_period`. Each cell that is stepped by a generation is taken from `effort_left`.
    pub(super) fn find_emitter(
        &mut self,
        cells: Vec<Coord>,
        longest_period: u64,
        effort_left: &mut u64,
        observer: &dyn Observer,
    ) -> Result<Option<Emitter>> {
        let (mut now, mut bounds) = (cells.clone(), corners(cells.iter().copied()));
        for period in 1..=longest_period as i64 {
            check_stop(observer)?;
            let Some(left) = effort_left.checked_sub(now.len() as u64).filter(|_| !now.is_empty())
            else {
                break;
            };
            *effort_left = left;
            now = step(&now, &self.tracker.outcomes);
            bounds = corners(now.iter().copied().chain(bounds));
            for displacement in
                offsets_into(&cells, &now, period).filter(|_| now.len() > cells.len())
            {
                let is_new = |&cell: &Coord| cells.binary_search(&(cell - displacement)).is_err();
                let new: Vec<Coord> = now.iter().copied().filter(is_new).collect();
                let Some(output) = self.prove(&new, LONGEST_OBJECT_PERIOD, observer)? else {
                    continue;
                };
                let emitter =
                    Emitter { cells: cells.clone(), period, displacement, corners: bounds, output };
                // If the cells come back but that does not last, more of the pattern must take part.
                return Ok(self.lasts(&emitter, observer)?.then_some(emitter));
            }
        }
        Ok(None)
    }

    /// Returns whether `emitter` goes on for ever, with no object ever disturbing it or another object.
    ///
    /// Beyond a certain age, objects are clear of the emitter, and have the same neighbours as younger ones
    /// had. So it is enough to see the run go as predicted until the first objects have passed that age.
    fn lasts(&mut self, emitter: &Emitter, observer: &dyn Observer) -> Result<bool> {
        let mut counts = std::iter::successors(Some(2), |&count| {
            Some(2 * count).filter(|&it| it <= MOST_PERIODS)
        });
        let Some(periods) = counts.find(|&count| emitter.is_clear_after(count)) else {
            return Ok(false);
        };
        let (mut cells, mut done) = (emitter.cells.clone(), 0);
        for periods in [periods + 1, periods + 2] {
            cells =
                self.cells_after(&cells, ((periods - done) * emitter.period) as u64, observer)?;
            done = periods;
            if cells != emitter.predicted(periods) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Emitter {
    fn velocity(&self) -> Velocity {
        Velocity(self.displacement, self.period)
    }

    /// Returns the least common multiple of the periods of the emitted objects.
    fn period_of_output(&self) -> i64 {
        self.output.iter().fold(1, |all, group| lcm(all, group.track.period() as u64)) as i64
    }

    /// Returns the cells that the emitter should have become after this many `periods`, as a sorted list.
    fn predicted(&self, periods: i64) -> Vec<Coord> {
        let own = self.cells.iter().map(|&cell| cell + self.displacement * periods);
        let copies =
            (0..periods).flat_map(|copy| self.output.iter().map(move |group| (copy, group)));
        let emitted = copies.flat_map(|(copy, group)| {
            let age = (periods - 1 - copy) * self.period;
            group.cells_at(age).map(move |cell| cell + self.displacement * copy)
        });
        union(own.chain(emitted))
    }

    /// Returns whether every object that is at least this many `periods` old is clear of the emitter for good,
    /// and of all objects that move differently.
    fn is_clear_after(&self, periods: i64) -> bool {
        // Objects that move alike repeat their encounters once all their phases have come round.
        let periods =
            periods - (self.period_of_output() as u64).div_ceil(self.period as u64) as i64;
        // All rectangles are as seen from the emitter, at the end of its first period.
        let own = Fan::of_periodic(self.corners.map(|it| it + self.displacement), self.velocity());
        let fans: Vec<Fan> = self.output.iter().map(Fan::of_group).collect();
        let drift = |fan: &Fan| fan.velocities[0].relative_to(self.velocity());
        periods > 0
            && fans.iter().all(|fan| {
                let Velocity(_, period) = fan.velocities[0];
                let travelled = drift(fan) * periods;
                let least =
                    Coord { x: travelled.x.div_euclid(period), y: travelled.y.div_euclid(period) };
                let later = [fan.corners[0] + least, fan.corners[1] + least + Coord { x: 1, y: 1 }];
                let moves_differently = |other: &&Fan| {
                    fan.velocities[0].relative_to(other.velocities[0]) != Coord::default()
                };
                let mut others = fans.iter().filter(moves_differently).chain([&own]);
                others
                    .all(|other| !can_reach(later, &[drift(fan), drift(other) * -1], other.corners))
            })
    }

    /// Returns the places that the emitter and all that it has yet to emit can reach.
    pub(super) fn fans(&self) -> Vec<Fan> {
        let own = Fan::of_periodic(self.corners, self.velocity());
        let emitted = self.output.iter().map(|group| {
            // The object is treated as if it had left the emitter now, a period before it is complete.
            let Fan { corners, velocities: [velocity, _] } = Fan::of_group(group);
            let corners = corners.map(|corner| corner - self.displacement);
            Fan { corners, velocities: [self.velocity(), velocity] }
        });
        emitted.chain([own]).collect()
    }

    /// Removes from `cells` the objects that the emitter would have made in earlier periods, as far back as
    /// each kind is there without a gap. Returns their paths.
    pub(super) fn take_earlier_output(&self, cells: &mut FxHashSet<Coord>) -> Vec<Fan> {
        let mut paths = Vec::new();
        for group in &self.output {
            for copy in 1.. {
                let (age, shift) = ((copy - 1) * self.period, self.displacement * -copy);
                let earlier = || group.cells_at(age).map(|cell| cell + shift);
                if !earlier().all(|cell| cells.contains(&cell)) {
                    break;
                }
                for cell in earlier() {
                    cells.remove(&cell);
                }
                let phases = (age..=age + group.track.period()).flat_map(|it| group.cells_at(it));
                let velocity = Velocity(group.track.displacement, group.track.period());
                paths.push(Fan::of_periodic(corners(phases).map(|it| it + shift), velocity));
            }
        }
        paths
    }

    /// Returns Catagolue's name for a pattern that grows like this emitter, such as `yl144_1_16_afb5…`.
    ///
    /// Its numbers are the period of the growth of the population, the period with which the emitted objects
    /// vary, and the cells gained. The hash is of two higher moments of the growth.
    pub fn yl_code(&self, outcomes: &Outcomes) -> String {
        let longest = lcm(self.period as u64, self.period_of_output() as u64) as usize;
        let generations =
            std::iter::successors(Some(self.cells.clone()), |it| Some(step(it, outcomes)));
        let populations: Vec<i64> =
            generations.take(3 * longest).map(|it| it.len() as i64).collect();
        let gain = |at: usize, span: usize| populations[at + span] - populations[at];
        let repeats =
            |span: usize, lag: usize| (0..longest).all(|at| gain(at, span) == gain(at + lag, span));
        let period = (1..longest).find(|&period| repeats(period, period)).unwrap_or(longest);
        let varying = (1..period).find(|&lag| repeats(period, lag)).unwrap_or(period);
        // Catagolue's sums are of 32 bits.
        let moment = |power| {
            (0..period).map(|at| gain(at, varying).wrapping_pow(power)).fold(0, i64::wrapping_add)
                as i32
        };
        let hash = Md5::digest(format!("{}#{}", moment(2), moment(3)));
        format!("yl{period}_{varying}_{}_{hash:x}", moment(1))
    }
}
