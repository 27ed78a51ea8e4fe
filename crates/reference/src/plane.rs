//! The infinite plane, as a set of live cells.

use crate::{Block, Rule};
use std::collections::{HashMap, HashSet};

/// A set of live cells on the infinite plane. To create one, `collect` their (x, y) coordinates.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plane {
    live: HashSet<(i64, i64)>,
}

impl FromIterator<(i64, i64)> for Plane {
    fn from_iter<I: IntoIterator<Item = (i64, i64)>>(cells: I) -> Self {
        Self { live: cells.into_iter().collect() }
    }
}

impl Plane {
    /// Returns the coordinates of the live cells, in no particular order.
    pub fn live_cells(&self) -> impl ExactSizeIterator<Item = (i64, i64)> {
        self.live.iter().copied()
    }

    /// Returns the next generation under `rule`.
    ///
    /// Only live cells and their neighbours are examined, so the rule must not have B0 (birth with
    /// no live neighbours).
    pub fn next(&self, rule: &Rule) -> Self {
        self.next_within(rule, Extent::Endless, Extent::Endless)
    }

    /// Returns the next generation as [`Plane::next`] does, in a world whose x is limited by
    /// `across` and whose y is limited by `down`.
    pub fn next_within(&self, rule: &Rule, across: Extent, down: Extent) -> Self {
        let cell_at = |x, y| across.cell_at(x).zip(down.cell_at(y));
        // Collect the 3x3 block around each cell that has a live cell in that block.
        let mut blocks: HashMap<(i64, i64), Block> = HashMap::new();
        for (x, y) in self.live_cells() {
            for (dx, dy) in (-1..=1).flat_map(|dy| (-1..=1).map(move |dx| (dx, dy))) {
                if let Some(seeing) = cell_at(x - dx, y - dy) {
                    blocks.entry(seeing).or_default()[(dy + 1) as usize][(dx + 1) as usize] = true;
                }
            }
        }
        let lives =
            |block: &Block| rule.next_state(|dx, dy| block[(dy + 1) as usize][(dx + 1) as usize]);
        blocks.into_iter().filter(|(_, block)| lives(block)).map(|(cell, _)| cell).collect()
    }
}

/// The range of coordinates that a world has along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Extent {
    /// The axis is infinite in both directions.
    Endless,
    /// The axis runs from the first coordinate to the second inclusive, with dead cells beyond.
    Walled(i64, i64),
    /// The axis runs from the first coordinate to the second inclusive, and then wraps around.
    Joined(i64, i64),
}

impl Extent {
    /// Returns the coordinate of the cell that appears at `place`, or `None` if that is beyond a
    /// wall.
    pub(crate) fn cell_at(self, place: i64) -> Option<i64> {
        match self {
            Self::Endless => Some(place),
            Self::Walled(first, last) => Some(place).filter(|place| (first..=last).contains(place)),
            Self::Joined(first, last) => Some(first + (place - first).rem_euclid(last - first + 1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glider_flies_on_past_any_edge() {
        let glider = |at: i64| {
            [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
                .into_iter()
                .map(|(x, y)| (x + at, y + at))
                .collect::<Plane>()
        };
        assert_eq!(
            (0..400).fold(glider(-50), |plane, _| plane.next(&Rule::new(&[3], &[2, 3]))),
            glider(50)
        );
    }
}
