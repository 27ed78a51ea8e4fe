//! Decides whether things that move in straight lines, or that are emitted along them, can ever meet.

use crate::cells::Coord;
use crate::clusters::CONTACT_DISTANCE;
use crate::track::PeriodicGroup;

/// A displacement, and the number of generations that it takes.
#[derive(Clone, Copy)]
pub(super) struct Velocity(pub Coord, pub i64);

impl Velocity {
    /// Returns a vector in the direction in which something at this velocity moves, as seen from something at
    /// the velocity `other`. It is 0 if the two are equal.
    pub fn relative_to(self, other: Self) -> Coord {
        self.0 * other.1 - other.0 * self.1
    }
}

/// All the places that some cells can reach, if they start in a rectangle and move first at one velocity and
/// then at another. That describes an object that will be emitted at any later time. For an object that
/// exists already, the two velocities are equal.
#[derive(Clone, Copy)]
pub(super) struct Fan {
    /// The top left and the bottom right corner of the rectangle.
    pub corners: [Coord; 2],
    pub velocities: [Velocity; 2],
}

impl Fan {
    /// Returns the path of some cells that stay within `corners` for a period, and then do the same further
    /// on, at this `velocity`.
    pub fn of_periodic([least, most]: [Coord; 2], velocity: Velocity) -> Self {
        // The rectangle jumps once a period, and so lags behind a steady motion by up to one jump.
        let jump = velocity.0;
        let least = least - Coord { x: jump.x.max(0), y: jump.y.max(0) };
        let most = most - Coord { x: jump.x.min(0), y: jump.y.min(0) };
        Self { corners: [least, most], velocities: [velocity; 2] }
    }

    /// Returns the path of the periodic cells `group`.
    pub fn of_group(PeriodicGroup { origin, track }: &PeriodicGroup) -> Self {
        let corners = track.corners.map(|corner| corner + *origin);
        Self::of_periodic(corners, Velocity(track.displacement, track.period()))
    }

    /// Returns whether cells of this fan and of `other` may ever be in contact.
    pub fn may_meet(&self, other: &Self) -> bool {
        let [first, second] =
            self.velocities.map(|own| other.velocities.map(|it| own.relative_to(it)));
        can_reach(self.corners, &[first, second].concat(), other.corners)
    }
}

/// Returns whether the rectangle `from` can come into contact with the rectangle `to`, if it may move any
/// distance in each of `directions`.
///
/// It cannot exactly if a line separates them that no direction crosses. Such a line, if there is one, runs
/// along an axis or along one of the directions.
pub(super) fn can_reach(from: [Coord; 2], directions: &[Coord], to: [Coord; 2]) -> bool {
    let contact = Coord { x: CONTACT_DISTANCE, y: CONTACT_DISTANCE };
    let (least, most) = (to[0] - from[1] - contact, to[1] - from[0] + contact);
    let offsets = [least, most, Coord { x: least.x, y: most.y }, Coord { x: most.x, y: least.y }];
    let axes = [Coord { x: 1, y: 0 }, Coord { x: 0, y: 1 }];
    let mut lines = axes.iter().chain(directions).flat_map(|&line| [line, line * -1]);
    !lines.any(|line| {
        let side = |it: &Coord| {
            i128::from(line.x) * i128::from(it.y) - i128::from(line.y) * i128::from(it.x)
        };
        offsets.iter().all(|offset| side(offset) > 0) && directions.iter().all(|it| side(it) <= 0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_reaches_only_what_lies_between_its_directions() {
        let at = |x, y| Coord { x, y };
        let reaches =
            |directions: &[Coord], x, y| can_reach([at(0, 0); 2], directions, [at(x, y); 2]);
        assert!(reaches(&[], 2, -2) && !reaches(&[], 3, 0));
        assert!(
            reaches(&[at(1, 1)], 50, 54)
                && !reaches(&[at(1, 1)], 50, 55)
                && !reaches(&[at(1, 1)], -9, -9)
        );
        let wedge = [at(1, 1), at(1, -1)];
        assert!(reaches(&wedge, 50, 0) && !reaches(&wedge, 50, 60) && !reaches(&wedge, -5, 0));
    }
}
