//! Turns a rule's intervals of counts into comparisons of a cell's sum with a few thresholds.

use super::RangeRule;

/// A sum at which the outcome changes, for dead cells, for live cells or for both.
pub(crate) struct Threshold {
    /// The sum, as the engines store it, whose outcome differs from that of the sum just below. It is never 0.
    pub sum: u64,
    /// Whether the outcome changes for a dead cell, and whether it does for a live one.
    pub flips: [bool; 2],
}

/// A birth and survival test: the thresholds that tell from a cell's sum whether the cell is alive next.
pub(crate) struct Decision {
    /// The outcome at the lowest possible sum, for a dead cell and for a live one.
    pub lowest: [bool; 2],
    pub thresholds: Vec<Threshold>,
}

impl RangeRule {
    /// Returns the rule's birth and survival test as it is written, with no exchange of live and dead for B0.
    pub(crate) fn decision(&self) -> Decision {
        self.decision_between([false; 2])
    }

    /// Returns the birth and survival tests that successive generations apply in turn on the infinite plane,
    /// from an even generation on. Under B0, the cells that are stored there are those that differ from empty
    /// space.
    pub(crate) fn decisions_on_the_plane(&self) -> Vec<Decision> {
        let backgrounds: &[[bool; 2]] = match (self.has_b0(), self.full_space_survives()) {
            (false, _) => &[[false, false]],
            (true, true) => &[[true, true]],
            (true, false) => &[[false, true], [true, false]],
        };
        backgrounds.iter().map(|&backgrounds| self.decision_between(backgrounds)).collect()
    }

    /// Returns whether a live cell survives if all its neighbours are alive.
    pub(crate) fn full_space_survives(&self) -> bool {
        self.0.lives(true, self.0.uniform_sum(1))
    }

    /// Returns the birth and survival test for a generation whose cells are stored inverted if the first flag
    /// is set, and whose results are stored inverted if the second is.
    fn decision_between(&self, [is_inverted, will_be_inverted]: [bool; 2]) -> Decision {
        let rule = self.definition();
        let mirror = rule.uniform_sum(0) + rule.uniform_sum(1);
        let outcomes = |stored: i64| {
            let sum = if is_inverted { mirror - stored } else { stored };
            [false, true].map(|state| rule.lives(state != is_inverted, sum) != will_be_inverted)
        };
        let stored = |sum: i64| if is_inverted { mirror + 1 - sum } else { sum };
        let mut sums: Vec<i64> = rule.turning_sums().map(stored).collect();
        let base = rule.base_sum();
        let (least, most) = rule.possible_sums().into_inner();
        sums.retain(|&sum| sum > least && sum <= most);
        sums.sort_unstable();
        sums.dedup();
        let threshold = |sum: i64| {
            let (below, at) = (outcomes(sum - 1), outcomes(sum));
            Threshold { sum: (sum - base) as u64, flips: [below[0] != at[0], below[1] != at[1]] }
        };
        Decision { lowest: outcomes(least), thresholds: sums.into_iter().map(threshold).collect() }
    }
}
