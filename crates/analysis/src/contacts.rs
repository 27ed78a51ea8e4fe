//! Finds which periodic groups a spaceship may meet, without comparing it with all of them.
//!
//! Groups that move alike keep their distances, so each such class has its own bounding volume
//! hierarchy: a tree of boxes, each of which contains the boxes below it and moves with them.

use crate::cells::{Coord, corners};
use crate::clusters::CONTACT_DISTANCE;
use crate::track::PeriodicGroup;
use std::ops::RangeInclusive;

/// The most periodic sets of cells in a leaf of a tree of bounding boxes.
const MOST_IN_A_LEAF: usize = 16;

/// A range of generations, counted from now. It may reach into the past, and be infinite.
pub(crate) type Window = RangeInclusive<f64>;

/// A bounding box that moves by `displacement` every `period` generations.
#[derive(Clone, Copy)]
struct MovingBox {
    corners: [Coord; 2],
    displacement: Coord,
    period: i64,
}

impl MovingBox {
    /// Returns the box around all phases of the periodic cells `group`. Every box that stays in
    /// place has period 1.
    fn around(PeriodicGroup { origin, track }: &PeriodicGroup) -> Self {
        Self {
            corners: track.corners.map(|corner| corner + *origin),
            displacement: track.displacement,
            period: if track.moves() { track.period() } else { 1 },
        }
    }

    /// Returns the generations outside which cells in the two boxes are surely too far apart to
    /// affect each other, or `None` if they always are.
    fn contact_window(&self, other: &Self) -> Option<Window> {
        let (mut first, mut last) = (f64::NEG_INFINITY, f64::INFINITY);
        for along in [|cell: Coord| cell.x, |cell: Coord| cell.y] {
            let (move_one, move_two) = (along(self.displacement), along(other.displacement));
            // A bounding box moves in one jump each period, and so lags behind its average motion
            // by up to one jump.
            let slack = CONTACT_DISTANCE + move_one.abs() + move_two.abs();
            let least = (along(other.corners[0] - self.corners[1]) - slack) as f64;
            let most = (along(other.corners[1] - self.corners[0]) + slack) as f64;
            // `gain` is the relative velocity along this axis, times both periods.
            let gain = move_one * other.period - move_two * self.period;
            if gain == 0 {
                if least > 0.0 || most < 0.0 {
                    return None;
                }
            } else {
                let [start, end] = [least, most]
                    .map(|gap| gap * (self.period * other.period) as f64 / gain as f64);
                first = first.max(start.min(end));
                last = last.min(start.max(end));
            }
        }
        // Widen the range to cover floating-point rounding.
        let (first, last) = (first - 1e-12 * first.abs() - 1.0, last + 1e-12 * last.abs() + 1.0);
        (first <= last).then_some(first..=last)
    }
}

/// A node of a bounding volume hierarchy.
enum Tree {
    /// The bounding box of one periodic set of cells, and that set's index.
    Group(MovingBox, usize),
    /// A box, and the nodes that it contains.
    Branch(MovingBox, Vec<Tree>),
}

impl Tree {
    /// Builds the tree of `boxes`, which all move alike and come with the indices of the sets of
    /// cells that they bound. There must be at least one.
    fn new(boxes: &mut [(MovingBox, usize)]) -> Self {
        let corners = corners(boxes.iter().flat_map(|(it, _)| it.corners));
        let bounds = MovingBox { corners, ..boxes[0].0 };
        if boxes.len() <= MOST_IN_A_LEAF {
            let groups = boxes.iter().map(|&(bounds, index)| Self::Group(bounds, index));
            return Self::Branch(bounds, groups.collect());
        }
        let (size, middle) = (corners[1] - corners[0], boxes.len() / 2);
        boxes.select_nth_unstable_by_key(middle, |(it, _)| {
            if size.x > size.y { it.corners[0].x } else { it.corners[0].y }
        });
        let (one, other) = boxes.split_at_mut(middle);
        Self::Branch(bounds, vec![Self::new(one), Self::new(other)])
    }

    /// Appends to `found` each periodic set of cells in the tree that `ship` may touch `during`
    /// those generations.
    fn search(&self, ship: &MovingBox, during: &Window, found: &mut Vec<(usize, Window)>) {
        let (Self::Group(bounds, _) | Self::Branch(bounds, _)) = self;
        let overlaps = |when: &Window| when.start() <= during.end() && during.start() <= when.end();
        let Some(when) = ship.contact_window(bounds).filter(overlaps) else { return };
        match self {
            Self::Group(_, index) => found.push((*index, when)),
            Self::Branch(_, nodes) => nodes.iter().for_each(|it| it.search(ship, during, found)),
        }
    }
}

/// A spatial index of periodic sets of cells, with a tree for each way in which they move.
pub(crate) struct ContactIndex(Vec<Tree>);

impl ContactIndex {
    pub fn new(groups: &[PeriodicGroup]) -> Self {
        let motion = |(it, _): &(MovingBox, usize)| (it.displacement, it.period);
        let mut boxes: Vec<_> = groups.iter().map(MovingBox::around).zip(0..).collect();
        boxes.sort_unstable_by_key(motion);
        Self(boxes.chunk_by_mut(|one, other| motion(one) == motion(other)).map(Tree::new).collect())
    }

    /// Returns the index of each periodic set of cells that `ship` may touch `during` those
    /// generations, with the generations outside which it surely does not. That includes the ship
    /// itself. The answer comes from bounding boxes, so it may be wider than necessary.
    pub fn contacts(&self, ship: &PeriodicGroup, during: Window) -> Vec<(usize, Window)> {
        let (ship, mut found) = (MovingBox::around(ship), Vec::new());
        self.0.iter().for_each(|tree| tree.search(&ship, &during, &mut found));
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::track::Track;
    use std::sync::{Arc, OnceLock};

    #[test]
    fn the_index_finds_what_comparing_all_pairs_does() {
        let group = |number: i64| PeriodicGroup {
            origin: Coord { y: number * number % 307, x: number * 71 % 401 },
            track: Arc::new(Track {
                phases: vec![Vec::new(); 2 + number as usize % 2],
                displacement: Coord { y: number % 3 - 1, x: number % 5 % 3 - 1 },
                envelope: Vec::new(),
                corners: [Coord::default(), Coord { y: number % 7, x: number % 11 }],
                objects: OnceLock::new(),
            }),
        };
        let groups: Vec<_> = (0..900).map(group).collect();
        let index = ContactIndex::new(&groups);
        for ship in &groups {
            let mut found = index.contacts(ship, 0.0..=f64::INFINITY);
            found.sort_by_key(|(other, _)| *other);
            let window = |other| MovingBox::around(ship).contact_window(&MovingBox::around(other));
            let all = groups.iter().enumerate().filter_map(|(at, it)| Some((at, window(it)?)));
            assert_eq!(found, all.filter(|(_, when)| *when.end() >= 0.0).collect::<Vec<_>>());
        }
    }
}
