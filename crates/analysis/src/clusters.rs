//! Finds clusters: sets of cells that are close enough to affect each other.

use crate::cells::Coord;

/// The greatest distance, in both x and y, at which two cells are *in contact*: they have a
/// neighbour in common, and so can affect the next generation together.
pub(crate) const CONTACT_DISTANCE: i64 = 2;

/// A union-find structure over the numbers from 0. The vector holds each member's parent.
pub(crate) struct DisjointSets(Vec<usize>);

impl DisjointSets {
    /// Creates `count` sets of one member each.
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// Returns the least member of the set that contains `member`.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Merges the sets that contain `one` and `other`.
    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.find(one), self.find(other));
        self.0[one.max(other)] = one.min(other);
    }

    /// Merges the sets of any two members whose cells are within [`CONTACT_DISTANCE`]. Each mark is
    /// a cell and the member that it belongs to, and `marks` must be sorted by cell.
    pub fn join_in_contact(&mut self, marks: &[(Coord, usize)]) {
        // For this row and each above it, the first mark that is not too far left.
        let mut starts = [0; CONTACT_DISTANCE as usize + 1];
        for (index, &(cell, member)) in marks.iter().enumerate() {
            for (up, start) in (0..).zip(&mut starts) {
                let [left, right] =
                    [-CONTACT_DISTANCE, CONTACT_DISTANCE].map(|x| cell + Coord { y: -up, x });
                while marks[*start].0 < left {
                    *start += 1;
                }
                for &(_, other) in marks[*start..index].iter().take_while(|(it, _)| *it <= right) {
                    self.join(member, other);
                }
            }
        }
    }

    /// Groups `items` by set, where each item comes with the member that it belongs to. Items keep
    /// their order, and the groups are in the order of their first items.
    pub fn gather<T>(&mut self, items: impl IntoIterator<Item = (usize, T)>) -> Vec<Vec<T>> {
        let (mut places, mut sets) = (vec![usize::MAX; self.0.len()], Vec::<Vec<T>>::new());
        for (member, item) in items {
            let place = &mut places[self.find(member)];
            if *place == usize::MAX {
                *place = sets.len();
                sets.push(Vec::new());
            }
            sets[*place].push(item);
        }
        sets
    }
}

/// Splits the sorted list `cells` into clusters, so that no two clusters have cells within
/// [`CONTACT_DISTANCE`] of each other.
pub(crate) fn clusters(cells: &[Coord]) -> Vec<Vec<Coord>> {
    let mut sets = DisjointSets::new(cells.len());
    sets.join_in_contact(&cells.iter().copied().zip(0..).collect::<Vec<_>>());
    sets.gather(cells.iter().copied().enumerate())
}
