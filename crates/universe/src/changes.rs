//! Counts the births and deaths in one generation.

use crate::{Result, Universe};
use std::collections::HashMap;
use swarlife_core::Pattern;
use swarlife_formats::CellsView;

/// The numbers of births and deaths in one generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// The number of dead cells that came alive, which are the cells that left state 0.
    pub births: u128,
    /// The number of live cells that died, which are the cells that entered state 0.
    pub deaths: u128,
}

impl Changes {
    /// Adds the births and deaths between `before` and `after`, which hold the same cells, one to a
    /// bit, at two generations.
    pub fn count(&mut self, before: &[u64], after: &[u64]) {
        let only_in = |one: &[u64], other: &[u64]| -> u64 {
            one.iter().zip(other).map(|(one, other)| u64::from((one & !other).count_ones())).sum()
        };
        self.births += u128::from(only_in(after, before));
        self.deaths += u128::from(only_in(before, after));
    }

    /// Adds the births and deaths between two generations of a pattern on the infinite plane.
    fn count_in_patterns(&mut self, before: &Pattern, after: &Pattern) {
        let mut before: HashMap<_, _> = before.blocks().collect();
        for (place, block) in after.blocks() {
            self.count(before.remove(&place).unwrap_or(&[0; 64]), block);
        }
        before.into_values().for_each(|block| self.count(block, &[0; 64]));
    }
}

impl Universe {
    /// Advances by one generation, and counts the births and deaths. This needs memory for a copy
    /// of the cells, and on the infinite plane also for a list of them.
    pub fn advance_counting_changes(&mut self) -> Result<Changes> {
        let before = self.view()?.try_clone()?;
        self.advance(1)?;
        let mut changes = Changes::default();
        match (before.view(), self.view()?) {
            (CellsView::Board(before), CellsView::Board(after)) => {
                for y in 0..before.height() {
                    changes.count(before.row_words(y), after.row_words(y));
                }
            }
            (before, after) => before.with_pattern(|before| {
                after.with_pattern(|after| changes.count_in_patterns(before, after))
            })??,
        }
        Ok(changes)
    }
}
