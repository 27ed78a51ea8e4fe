//! Which cells are close enough to affect each other.

use crate::cells::Cell;

/// Cells that are no further apart than this have a neighbour in common.
pub(crate) const CONTACT: i64 = 2;

/// Numbers that are joined into sets: a union-find structure.
pub(crate) struct Sets(Vec<usize>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    /// The least member of its set.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.find(one), self.find(other));
        self.0[one.max(other)] = one.min(other);
    }

    /// Joins the members whose cells are in contact. `marks` must be in the order of their cells.
    pub fn join_in_contact(&mut self, marks: &[(Cell, usize)]) {
        // For this row and each above it, the first mark that is not too far left.
        let mut starts = [0; CONTACT as usize + 1];
        for (index, &(cell, member)) in marks.iter().enumerate() {
            for (up, start) in (0..).zip(&mut starts) {
                let [left, right] = [-CONTACT, CONTACT].map(|x| cell + Cell { y: -up, x });
                while marks[*start].0 < left {
                    *start += 1;
                }
                for &(_, other) in marks[*start..index].iter().take_while(|(it, _)| *it <= right) {
                    self.join(member, other);
                }
            }
        }
    }

    /// Sorts things, one for each member, into their sets. They keep their order.
    pub fn gather<T>(&mut self, things: impl IntoIterator<Item = (usize, T)>) -> Vec<Vec<T>> {
        let (mut places, mut sets) = (vec![usize::MAX; self.0.len()], Vec::<Vec<T>>::new());
        for (member, thing) in things {
            let place = &mut places[self.find(member)];
            if *place == usize::MAX {
                *place = sets.len();
                sets.push(Vec::new());
            }
            sets[*place].push(thing);
        }
        sets
    }
}

/// Cuts a list into the parts that are not in contact.
pub(crate) fn clusters(cells: &[Cell]) -> Vec<Vec<Cell>> {
    let mut sets = Sets::new(cells.len());
    sets.join_in_contact(&cells.iter().copied().zip(0..).collect::<Vec<_>>());
    sets.gather(cells.iter().copied().enumerate())
}
