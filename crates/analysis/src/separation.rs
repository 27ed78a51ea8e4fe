//! Splits a periodic group of cells into objects that would each run the same alone.
//!
//! An *island* is a set of live cells that touch, within one generation or from one to the next. A
//! cell's parents are all in its own island, so islands affect each other in only one way: they
//! keep a dead cell between them from being born. Such a cell is a *gap*. A split assigns the
//! islands to *parts*, so that no part alone gives a birth in any gap.

use crate::apgcode::{Symmetries, apgcode};
use crate::cells::{Coord, Outcomes, check_stop, ensure_memory_for_a_list};
use crate::clusters::DisjointSets;
use crate::track::{Track, Tracker};
use std::collections::BTreeMap;
use std::sync::Arc;
use swarlife_core::{Observer, Result};

/// The number of choices after which the search for a way to split periodic cells into independent
/// objects gives up, and leaves one object.
const MOST_CHOICES: usize = 1 << 20;
/// The most parts into which the search tries to split a periodic pattern whose islands (sets of
/// touching cells) cannot all stand alone.
const MOST_PARTS: usize = 7;
/// The most islands (sets of touching cells) that the search tries to divide into independent
/// objects. A larger group whose islands all depend on each other is left as one object.
const MOST_ISLANDS: usize = 1000;

/// The neighbourhood of a dead cell between islands (sets of touching live cells). It lists each
/// neighbouring island's number, in rising order, with a bit mask of that island's cells in the 3x3
/// block.
type Gap = Vec<(usize, usize)>;

/// Returns the apgcodes of the objects in the periodic pattern `track`, which is split as far as
/// its parts run the same alone. The result is cached in the track. Fails if `observer` asks to
/// stop.
pub(crate) fn objects<'a>(
    track: &'a Track,
    symmetries: &Symmetries,
    tracker: &mut Tracker,
    observer: &dyn Observer,
) -> Result<&'a [Arc<str>]> {
    if let Some(all) = track.objects.get() {
        return Ok(all);
    }
    let parts = split(track, &tracker.outcomes, observer)?;
    let mut all = Vec::new();
    if parts.len() < 2 {
        all.push(apgcode(&track.phases, track.moves(), symmetries, observer)?.into());
    } else {
        for part in parts {
            let Some(part) = tracker.track_of(&part, track.period() as u64, observer)? else {
                unreachable!("a part runs the same alone");
            };
            all.extend_from_slice(objects(&part, symmetries, tracker, observer)?);
        }
    }
    Ok(track.objects.get_or_init(|| all))
}

/// Splits the periodic pattern `track` into parts that each run the same alone, and returns the
/// first phase of each part. There is only one part if no split is found. The parts may be
/// divisible further.
fn split(track: &Track, outcomes: &Outcomes, observer: &dyn Observer) -> Result<Vec<Vec<Coord>>> {
    let (count, islands) = islands(track, observer)?;
    let gaps = gaps(track, &islands, outcomes, observer)?;
    let mut linked = DisjointSets::new(count);
    gaps.iter().for_each(|gap| gap.iter().for_each(|&(island, _)| linked.join(gap[0].0, island)));

    // Sets of islands that share no gap are separate already. Search only if all are linked.
    let mut parts: Vec<usize> = (0..count).map(|island| linked.find(island)).collect();
    if parts.iter().all(|&part| part == 0) {
        let apart: Vec<usize> = (0..count).collect();
        if gaps.iter().all(|gap| stays_dead(gap, &apart, outcomes)) {
            parts = apart;
        } else if count <= MOST_ISLANDS {
            parts = PartitionSearch::new(count, &gaps, outcomes).run().unwrap_or(parts);
        }
    }
    let cells = islands[0].iter().map(|&island| parts[island]).zip(track.phases[0].iter().copied());
    Ok(DisjointSets::new(count).gather(cells))
}

/// Finds the islands of the periodic pattern `track`: the sets of cells that touch within a
/// generation or from one to the next. Returns their count, and for each phase the island number of
/// each of its cells.
fn islands(track: &Track, observer: &dyn Observer) -> Result<(usize, Vec<Vec<usize>>)> {
    // The cells of all phases are numbered in one sequence, and `firsts` has each phase's first.
    let mut total = 0;
    let mut firsts = Vec::new();
    for phase in &track.phases {
        firsts.push(total);
        total += phase.len();
    }
    let mut sets = DisjointSets::new(total);
    for (now, phase) in track.phases.iter().enumerate() {
        let next = (now + 1) % track.phases.len();
        let shift = if next == 0 { track.displacement } else { Coord::default() };
        for (member, cell) in (firsts[now]..).zip(phase) {
            check_stop(observer)?;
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
    // A group may split in several ways, and the order of the islands decides which is found. They
    // are numbered in the phase with the least shape, so that the starting phase does not matter.
    let shape = |at: usize| track.phases[at].iter().map(move |&cell| cell - track.phases[at][0]);
    let least = (0..firsts.len()).min_by(|&one, &other| shape(one).cmp(shape(other))).unwrap_or(0);
    for member in firsts[least]..firsts[least] + track.phases[least].len() {
        island(member);
    }
    let islands = (track.phases.iter().zip(firsts))
        .map(|(phase, first)| (first..first + phase.len()).map(&mut island).collect())
        .collect();
    Ok((numbers.len(), islands))
}

/// Returns the distinct neighbourhoods, in any phase of the periodic pattern `track`, in which some
/// islands (sets of touching cells) would give a birth without the others. `islands` has the island
/// number of each cell of each phase.
fn gaps(
    track: &Track,
    islands: &[Vec<usize>],
    outcomes: &Outcomes,
    observer: &dyn Observer,
) -> Result<Vec<Gap>> {
    let mut gaps = Vec::new();
    for (phase, islands) in track.phases.iter().zip(islands) {
        check_stop(observer)?;
        ensure_memory_for_a_list(9 * phase.len())?;
        // Each live cell marks the nine blocks that it is in, with its island and its bit there.
        let marks_of = |(cell, &island): (&Coord, &usize)| {
            cell.block().zip((0..9).rev()).map(move |(middle, bit)| (middle, island, 1 << bit))
        };
        let mut marks: Vec<(Coord, usize, usize)> =
            phase.iter().zip(islands).flat_map(marks_of).collect();
        marks.sort_unstable_by_key(|&(middle, island, _)| (middle, island));
        for around in marks.chunk_by(|one, other| one.0 == other.0) {
            if around[0].1 == around[around.len() - 1].1 {
                continue;
            }
            let by_island = around.chunk_by(|one, other| one.1 == other.1);
            let gap: Gap =
                by_island.map(|own| (own[0].1, own.iter().map(|it| it.2).sum())).collect();
            if is_gap(&gap, outcomes) {
                gaps.push(gap);
            }
        }
    }
    gaps.sort();
    gaps.dedup();
    Ok(gaps)
}

/// Returns whether some of the islands (sets of touching cells) `around` a cell would give a birth
/// there without the others. Each island comes with a bit mask of its cells in the 3x3 block.
pub(crate) fn is_gap<Island>(around: &[(Island, usize)], outcomes: &Outcomes) -> bool {
    let block = |subset: usize| {
        around.iter().enumerate().map(|(at, it)| it.1 * (subset >> at & 1)).sum::<usize>()
    };
    (1..(1 << around.len()) - 1).any(|subset| outcomes[block(subset)])
}

/// Returns whether the dead cell with the neighbourhood `gap` stays dead when each part of a split
/// pattern is run alone. `parts` has the part number of each island (set of touching cells).
fn stays_dead(gap: &Gap, parts: &[usize], outcomes: &Outcomes) -> bool {
    gap.iter().all(|&(island, _)| {
        let together = gap.iter().filter(|(other, _)| parts[*other] == parts[island]);
        !outcomes[together.map(|(_, cells)| cells).sum::<usize>()]
    })
}

/// A backtracking search that assigns each island (set of touching cells) of a pattern to a part,
/// so that no part alone gives a birth between the islands.
struct PartitionSearch<'a> {
    /// For each island (set of touching cells), the neighbourhoods of dead cells to check for
    /// births when it is given a part: those in which it has the highest number.
    gaps: Vec<Vec<&'a Gap>>,
    outcomes: &'a Outcomes,
    /// The part number of each island (set of touching cells) that has been placed so far.
    parts: Vec<usize>,
    choices_left: usize,
}

impl<'a> PartitionSearch<'a> {
    fn new(islands: usize, all: &'a [Gap], outcomes: &'a Outcomes) -> Self {
        let mut gaps = vec![Vec::new(); islands];
        all.iter().for_each(|gap| gaps[gap[gap.len() - 1].0].push(gap));
        Self { gaps, outcomes, parts: Vec::new(), choices_left: MOST_CHOICES }
    }

    /// Returns the part number of each island (set of touching cells), for a split into as few
    /// parts as possible but at least two. Returns `None` if no split is found within the limits.
    fn run(mut self) -> Option<Vec<usize>> {
        (2..=MOST_PARTS).any(|most| self.place(0, most)).then_some(self.parts)
    }

    /// Tries to place the remaining islands (sets of touching cells) in at most `most` parts, of
    /// which `parts_used` already have an island. Returns true, with `self.parts` complete, if that
    /// gives two parts or more.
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
