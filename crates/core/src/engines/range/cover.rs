//! Chooses the rectangles of the infinite plane that a pass must compute.

/// A rectangle of at most this many cells is computed whole, since two would cost more to set up.
const SMALL_CELLS: f64 = 4096.0;

/// A rectangle of cells, as the first coordinate and the one after the last, for x and then for y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rectangle(pub [(i64, i64); 2]);

impl Rectangle {
    /// Returns this rectangle with `margin` more cells on each side.
    pub fn grown(self, margin: i64) -> Self {
        Self(self.0.map(|(start, end)| (start - margin, end + margin)))
    }

    /// Returns the cells that are also in `other`, or `None` if there are none.
    pub fn within(self, other: Self) -> Option<Self> {
        let shared = [0, 1].map(|axis| {
            let (one, other) = (self.0[axis], other.0[axis]);
            (one.0.max(other.0), one.1.min(other.1))
        });
        shared.iter().all(|(start, end)| start < end).then_some(Self(shared))
    }

    /// Returns the smallest rectangle that holds this one and `other`.
    pub fn joined(self, other: Self) -> Self {
        Self([0, 1].map(|axis| {
            let (one, other) = (self.0[axis], other.0[axis]);
            (one.0.min(other.0), one.1.max(other.1))
        }))
    }

    /// Returns the width and the height.
    pub fn size(self) -> [u64; 2] {
        self.0.map(|(start, end)| end.abs_diff(start))
    }

    fn cells(self) -> f64 {
        self.size().map(|side| side as f64).into_iter().product()
    }
}

/// A rectangle to compute, with the indices of those boxes given to [`cover`] that overlap it.
pub(super) type Cover = (Rectangle, Vec<usize>);

/// Returns rectangles that do not overlap, that hold every cell of `boxes`, and that are mostly in them.
pub(super) fn cover(boxes: &[Rectangle]) -> Vec<Cover> {
    let everything = Rectangle([(i64::MIN, i64::MAX); 2]);
    let (mut covers, mut pending) = (Vec::new(), vec![(everything, (0..boxes.len()).collect())]);
    while let Some((limit, mut numbers)) = pending.pop() {
        let (mut bounds, mut covered) = (None::<Rectangle>, 0.0);
        Vec::retain(&mut numbers, |&number: &usize| {
            let Some(part) = boxes[number].within(limit) else { return false };
            bounds = Some(bounds.map_or(part, |bounds| bounds.joined(part)));
            covered += part.cells();
            true
        });
        let Some(bounds) = bounds else { continue };
        // A rectangle that is mostly empty is halved, and each half then shrinks to fit its boxes.
        if 2.0 * covered >= bounds.cells() || bounds.cells() <= SMALL_CELLS {
            covers.push((bounds, numbers));
            continue;
        }
        let axis = usize::from(bounds.size()[1] > bounds.size()[0]);
        let (start, end) = bounds.0[axis];
        for half in [(start, start.midpoint(end)), (start.midpoint(end), end)] {
            let mut limit = bounds;
            limit.0[axis] = half;
            pending.push((limit, numbers.clone()));
        }
    }
    covers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_of_boxes_costs_little_more_than_the_boxes() {
        let at = |turn: f64| {
            Rectangle([turn.cos(), turn.sin()].map(|it| (1e9 * it) as i64).map(|it| (it, it + 70)))
        };
        let boxes: Vec<_> = (0..500).map(|step| at(f64::from(step) / 80.0)).collect();
        let cells: f64 = cover(&boxes).iter().map(|(rectangle, _)| rectangle.cells()).sum();
        assert!((500.0 * 4900.0..1000.0 * 4900.0).contains(&cells), "{cells}");
    }
}
