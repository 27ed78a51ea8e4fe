//! Recognises the rules that are a two-state rule in disguise, and so can run on its circuit.
//!
//! In Brian's Brain and in WireWorld, a cell sees each neighbour only as *counted* or not. A two-state
//! rule on the counted cells then gives one bit for each cell, its *outcome*, and the next state depends
//! only on that bit and on the cell's own state.

use super::{DecisionTree, StateRule, Transition};
use crate::AnyRule;

/// The most states for which a table of steps is quicker to apply to bit planes than a tree is to walk.
pub(crate) const MOST_LISTED_STATES: usize = 9;

/// A rule with many states, as a two-state rule and a step for each state.
pub(crate) struct CountingForm {
    /// The two-state rule that gives the outcomes. Its live cells are the counted ones.
    pub base: AnyRule,
    /// The step for each state, or `None` for those of a Generations rule.
    pub steps: Option<Vec<StateStep>>,
}

/// What a cell in one state does.
#[derive(Clone, Copy)]
pub(crate) struct StateStep {
    pub is_counted: bool,
    /// The next state if the cell's outcome is false, and if it is true.
    pub next: [u8; 2],
}

impl CountingForm {
    /// Returns the form of `rule`, or `None` if its cells see more than one bit of each neighbour.
    pub(super) fn of(rule: &StateRule) -> Option<Self> {
        match rule.transition() {
            Transition::Generations(table) => {
                let base = AnyRule::of_outcomes(|block| table[block / 64] >> (block % 64) & 1 == 1);
                Some(Self { base, steps: None })
            }
            Transition::Tree(tree) if rule.states() <= MOST_LISTED_STATES => {
                Self::of_tree(tree, rule.states())
            }
            _ => None,
        }
    }

    fn of_tree(tree: &DecisionTree, states: usize) -> Option<Self> {
        let is_counted = |state: &usize| !tree.are_alike_as_neighbours(0, *state);
        let sample = (0..states).find(is_counted).unwrap_or(0);
        if !(0..states).filter(is_counted).all(|it| tree.are_alike_as_neighbours(sample, it)) {
            return None;
        }
        // The outcomes in each block, of the cells that are not counted and of those that are.
        let mut outcomes: [Option<Vec<bool>>; 2] = [None, None];
        let mut steps = Vec::new();
        for state in 0..states {
            let next_in = |block: usize| {
                let cell = |place| if place == 4 { state } else { sample * (block >> place & 1) };
                tree.next_state(std::array::from_fn(|place| cell(place) as u8))
            };
            let results: Vec<u8> = (0..512).map(next_in).collect();
            let other = results.iter().copied().find(|&next| next != results[0]);
            if let Some(other) = other {
                let own: Vec<bool> = results.iter().map(|&next| next == other).collect();
                let shared = outcomes[usize::from(is_counted(&state))].get_or_insert(own.clone());
                if *shared != own || results.iter().any(|next| ![results[0], other].contains(next))
                {
                    return None;
                }
            }
            let next = [results[0], other.unwrap_or(results[0])];
            steps.push(StateStep { is_counted: is_counted(&state), next });
        }
        let outcome = |block: usize| outcomes[block >> 4 & 1].as_ref().is_some_and(|it| it[block]);
        Some(Self { base: AnyRule::of_outcomes(outcome), steps: Some(steps) })
    }
}
