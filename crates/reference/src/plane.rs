//! The infinite plane, as a set of live cells.

use crate::Rule;
use std::collections::{HashMap, HashSet};

/// Live cells anywhere. It is made by collecting their coordinates.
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
    /// The live cells, in no particular order.
    pub fn live_cells(&self) -> impl ExactSizeIterator<Item = (i64, i64)> {
        self.live.iter().copied()
    }

    /// The next generation. Only cells next to live ones are looked at, so the rule must not have B0.
    pub fn next(&self, rule: &Rule) -> Self {
        let mut live_neighbours: HashMap<(i64, i64), usize> =
            self.live_cells().map(|cell| (cell, 0)).collect();
        for (x, y) in self.live_cells() {
            for (dx, dy) in &rule.neighbours {
                *live_neighbours.entry((x - dx, y - dy)).or_default() += 1;
            }
        }
        live_neighbours
            .into_iter()
            .filter(|(cell, count)| rule.next_state(self.live.contains(cell), *count))
            .map(|(cell, _)| cell)
            .collect()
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
