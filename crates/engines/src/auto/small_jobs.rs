//! Decides when a job is too small to repay starting a fast engine.
//!
//! The dense engine plans its work and allocates buffers. For a rule that is not outer-totalistic,
//! it and the sparse engine must also find logic gates, and turn them into machine code. The classic
//! engines start at once, but are several times slower. Work is counted here in the cell updates
//! that the lookup engine does in the same time.

use std::cell::RefCell;
use swarlife_core::AnyRule;

/// The work of starting a dense engine.
const UPDATES_FOR_A_START: f64 = 4e5;
/// The work of finding a rule's logic gates. Those are cached, so many jobs can share it.
const UPDATES_FOR_GATES: f64 = 1.5e7;

thread_local! {
    /// The rule of this thread's latest job, and the work of its jobs in that rule so far.
    static LATEST: RefCell<Option<(AnyRule, f64)>> = const { RefCell::new(None) };
}

/// Records that an engine is about to do `updates` of work under `rule`, after `earlier_updates`.
/// Returns whether that is so little that a classic engine should do it.
pub fn is_small(rule: &AnyRule, earlier_updates: f64, updates: f64) -> bool {
    let is_tiny = earlier_updates + updates < UPDATES_FOR_A_START;
    if rule.as_outer_totalistic().is_some() {
        return is_tiny;
    }
    let same_rule = LATEST.take().filter(|(latest, _)| latest == rule);
    let total = updates + same_rule.map_or(0.0, |(_, total)| total);
    LATEST.set(Some((rule.clone(), total)));
    is_tiny || total.max(earlier_updates) < UPDATES_FOR_GATES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_small_jobs_in_one_rule_earn_it_a_circuit() {
        let [life, one, other] = ["B3/S23", "B2-a/S12", "B3/S2-i34q"].map(|it| it.parse().unwrap());
        assert_eq!([1e3, 6e6].map(|job| is_small(&life, 0.0, job)), [true, false]);
        assert_eq!([6e6; 3].map(|job| is_small(&one, 0.0, job)), [true, true, false]);
        assert!(is_small(&one, 0.0, 1000.0));
        assert!(!is_small(&one, 1e6, 1000.0));
        assert!(is_small(&other, 0.0, 6e6));
    }
}
