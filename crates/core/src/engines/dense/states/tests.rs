//! Tests the dense and sparse engines against the reference, under rules with more than two states.

use crate::testing::{self, around_multiples, cases, cases_on_any_topology, with_state_rules};
use crate::{AnyRule, Dense, Engine, Isa, SparseStates, Topology};
use proptest::prelude::*;

proptest! {
    #![proptest_config(testing::config(250))]

    #[test]
    fn dense_matches_the_reference(
        case in with_state_rules(cases_on_any_topology(cases(around_multiples(64, 3), 1..40usize, 0..14u64))),
    ) {
        let expected = case.expected();
        for isa in Isa::available() {
            let mut engine = Dense::new(case.start(), &case.settings().with_isa(isa)).unwrap();
            let first = case.generations * case.first_share / 100;
            engine.advance(first).unwrap();
            engine.advance(case.generations - first).unwrap();
            prop_assert_eq!(engine.board(), &expected);
        }
    }

    #[test]
    fn sparse_matches_the_reference(
        case in with_state_rules(cases(around_multiples(32, 3), around_multiples(32, 2), 0..14u64)),
    ) {
        match SparseStates::try_new(case.start(), &case.settings()) {
            Ok(engine) => case.check(engine),
            Err(_) => prop_assert!(case.rule.has_b0()),
        }
    }
}

/// A board of this size is cut into many tiles, and is too large for the reference.
#[test]
fn many_tiles_and_threads_give_what_cell_by_cell_steps_do() {
    for (rule, topology) in [("345/2/4", Topology::Plane), ("WireWorld", Topology::Torus)] {
        let rule: AnyRule = rule.parse().unwrap();
        let soup = crate::Soup::new(3);
        let case = testing::Case {
            noise: Default::default(),
            first_generation: 0,
            width: 2100,
            height: 701,
            generations: 75,
            first_share: 0,
            rule: rule.clone(),
            topology,
            threads: 7,
            soup,
        };
        let (mut expected, states) = (case.start(), rule.as_many_states().unwrap());
        assert!(states.counting_form().is_some());
        for _ in 0..case.generations {
            super::cells::step(&mut expected, states, &case.settings()).unwrap();
        }
        let mut engine = Dense::new(case.start(), &case.settings()).unwrap();
        engine.advance(case.generations).unwrap();
        assert!(*engine.board() == expected, "{rule}");
    }
}
