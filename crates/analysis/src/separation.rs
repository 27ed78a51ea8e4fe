//! Splits a group into objects that would each run the same alone.
//!
//! An *island* is the live cells that touch, in one generation or from one to the next. A cell's parents are all
//! in its own island, so islands affect each other in only one way: they keep a dead cell between them from being born.

use crate::apgcode::{Symmetries, apgcode};
use crate::cells::{Cell, Outcomes, union};
use crate::clusters::Sets;
use crate::track::{Fate, Track, Tracker};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The choices after which a search for a split gives up, and leaves one object.
const MOST_CHOICES: usize = 1 << 20;
/// A group that is not all separate islands is tried as up to so many parts.
const MOST_PARTS: usize = 7;
/// One that holds more islands than this together is left as one object.
const MOST_ISLANDS: usize = 1000;

/// A cell that stays dead: the islands around it in rising order, each with the cells of its block that it has.
type Gap = Vec<(usize, usize)>;

pub(crate) fn objects<'a>(
    track: &'a Track,
    symmetries: &Symmetries,
    tracker: &mut Tracker,
) -> &'a [Arc<str>] {
    track.objects.get_or_init(|| {
        let parts = split(track, &tracker.outcomes);
        if parts.len() < 2 {
            return vec![apgcode(&track.phases, track.moves(), symmetries).into()];
        }
        let mut all = Vec::new();
        for part in parts {
            tracker.effort_left = u64::MAX;
            let Some(Fate::Periodic(part)) = tracker.follow(&part, track.period() as u64) else {
                unreachable!("a part runs the same alone");
            };
            all.extend_from_slice(objects(&part, symmetries, tracker));
        }
        all
    })
}

/// The first phase of each part.
fn split(track: &Track, outcomes: &Outcomes) -> Vec<Vec<Cell>> {
    let (count, islands) = islands(track);
    let gaps = gaps(track, &islands, outcomes);
    let mut linked = Sets::new(count);
    gaps.iter().for_each(|gap| gap.iter().for_each(|&(island, _)| linked.join(gap[0].0, island)));

    if (0..count).all(|island| linked.find(island) == 0) {
        let apart: Vec<usize> = (0..count).collect();
        let parts = match gaps.iter().all(|gap| stays_dead(gap, &apart, outcomes)) {
            true => Some(apart),
            false if count > MOST_ISLANDS => None,
            false => Search::new(count, &gaps, outcomes).run(),
        };
        if let Some(parts) = parts {
            linked = Sets::new(count);
            let first_of = |part: usize| parts.iter().position(|&it| it == part).unwrap_or(0);
            (0..count).for_each(|island| linked.join(island, first_of(parts[island])));
        }
    }
    linked.gather(islands[0].iter().copied().zip(track.phases[0].iter().copied()))
}

/// Their number, and the island of each cell of each phase.
fn islands(track: &Track) -> (usize, Vec<Vec<usize>>) {
    let mut total = 0;
    let number = |phase: &Vec<Cell>| {
        total += phase.len();
        total - phase.len()
    };
    let firsts: Vec<usize> = track.phases.iter().map(number).collect();
    let mut sets = Sets::new(total);
    for (now, phase) in track.phases.iter().enumerate() {
        let next = (now + 1) % track.phases.len();
        let shift = if next == 0 { track.displacement } else { Cell::default() };
        for (member, cell) in (firsts[now]..).zip(phase) {
            for (other, near) in cell.block().flat_map(|near| [(now, near), (next, near - shift)]) {
                if let Ok(index) = track.phases[other].binary_search(&near) {
                    sets.join(member, firsts[other] + index);
                }
            }
        }
    }
    let mut numbers = BTreeMap::new();
    let mut island = |member: usize| {
        let next = numbers.len();
        *numbers.entry(sets.find(member)).or_insert(next)
    };
    let islands = (track.phases.iter().zip(firsts))
        .map(|(phase, first)| (first..first + phase.len()).map(&mut island).collect())
        .collect();
    (numbers.len(), islands)
}

/// Only those where some of the islands would give a birth without the others.
fn gaps(track: &Track, islands: &[Vec<usize>], outcomes: &Outcomes) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for (phase, islands) in track.phases.iter().zip(islands) {
        for middle in union(phase.iter().flat_map(|cell| cell.block())) {
            let mut around = BTreeMap::new();
            for (bit, cell) in middle.block().enumerate() {
                if let Ok(index) = phase.binary_search(&cell) {
                    *around.entry(islands[index]).or_insert(0) |= 1 << bit;
                }
            }
            let gap: Gap = around.into_iter().collect();
            let block = |subset: usize| {
                gap.iter()
                    .enumerate()
                    .map(|(index, it)| it.1 * (subset >> index & 1))
                    .sum::<usize>()
            };
            if (1..(1 << gap.len()) - 1).any(|subset| outcomes[block(subset)]) {
                gaps.push(gap);
            }
        }
    }
    gaps.sort();
    gaps.dedup();
    gaps
}

/// Whether the cell stays dead beside each part alone, if these are the islands' parts.
fn stays_dead(gap: &Gap, parts: &[usize], outcomes: &Outcomes) -> bool {
    gap.iter().all(|&(island, _)| {
        let together = gap.iter().filter(|(other, _)| parts[*other] == parts[island]);
        !outcomes[together.map(|(_, cells)| cells).sum::<usize>()]
    })
}

/// Puts each island in a part, and goes back when a gap would give a birth.
struct Search<'a> {
    /// For each island, the gaps that it is the last island of.
    gaps: Vec<Vec<&'a Gap>>,
    outcomes: &'a Outcomes,
    parts: Vec<usize>,
    choices_left: usize,
}

impl<'a> Search<'a> {
    fn new(islands: usize, all: &'a [Gap], outcomes: &'a Outcomes) -> Self {
        let mut gaps = vec![Vec::new(); islands];
        all.iter().for_each(|gap| gaps[gap[gap.len() - 1].0].push(gap));
        Self { gaps, outcomes, parts: Vec::new(), choices_left: MOST_CHOICES }
    }

    /// The part of each island, with as few parts as can be, but at least two.
    fn run(mut self) -> Option<Vec<usize>> {
        (2..=MOST_PARTS).any(|most| self.place(0, most)).then_some(self.parts)
    }

    fn place(&mut self, parts_used: usize, most: usize) -> bool {
        let island = self.parts.len();
        if island == self.gaps.len() {
            return parts_used > 1;
        }
        for part in 0..most.min(parts_used + 1) {
            let Some(left) = self.choices_left.checked_sub(1) else { return false };
            self.choices_left = left;
            self.parts.push(part);
            if self.gaps[island].iter().all(|gap| stays_dead(gap, &self.parts, self.outcomes))
                && self.place(parts_used.max(part + 1), most)
            {
                return true;
            }
            self.parts.pop();
        }
        false
    }
}
