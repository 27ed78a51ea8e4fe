//! The engines of the table as users get them, with their own choice of bands and tiles.
//!
//! The tests inside `swarlife-core` force tiny tiles instead, to reach every seam.

use proptest::prelude::*;
use proptest::sample::select;
use swarlife_core::{Settings, Soup};
use swarlife_formats::WorldRule;
use swarlife_tests::{advanced, config, engines_and_isas, workers};

/// `swar` is slow on the last three, so large boards get only those before.
const RULES: &[&str] = &[
    "Life",
    "Life",
    "HighLife",
    "B1357/S02468",
    "B025/S147",
    "B2/S34H",
    "B13/S02V",
    "B2-a3j/S12k4q",
    "MAPOZx1Lg",
    "MAPlm3Kq0/8Tz1cXbR7e+HdYw",
];

/// Compares every other engine, advancing `first` and then `second` generations, with `oracle`.
fn check(oracle: &str, world: &str, threads: usize, seed: u64, [first, second]: [u64; 2]) {
    let WorldRule { rule, bounds, .. } = world.parse().unwrap();
    let bounds = bounds.unwrap();
    let settings = Settings::default()
        .with_any_rule(rule)
        .with_topology(bounds.topology)
        .with_workers(workers(threads));
    let start = || Soup::new(seed).board(bounds.width, bounds.height, &settings.workers).unwrap();
    let expected =
        advanced(swarlife_engines::by_name(oracle).unwrap(), start(), &settings, first + second);
    let mut engines = engines_and_isas(&settings);
    engines.push((swarlife_engines::auto(), settings.clone()));
    assert!(engines.len() >= 3);
    // `set` has neither threads nor tiles for a large board to exercise.
    let left_out =
        ["naive", oracle, if bounds.width * bounds.height > 1 << 20 { "set" } else { "" }];
    engines.retain(|(entry, _)| !left_out.contains(&entry.name()));
    for (entry, settings) in engines {
        let mut engine = entry.start(start(), &settings).unwrap();
        engine.advance(first).unwrap();
        engine.advance(second).unwrap();
        assert_eq!(engine.population(), expected.population(&settings.workers));
        assert_eq!(*engine.board(), expected, "{} on {}", entry.name(), settings.isa);
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn every_engine_matches_the_reference(
        rule in select(RULES), kind in select(&["P", "T", "P", "T", "K", "C"]), width in 1..300usize, height in 1..100usize,
        threads in select(&[1, 2, 3, 7]), seed: u64, generations in [0..30u64, 0..30u64],
    ) {
        check("naive", &format!("{rule}:{kind}{width},{height}"), threads, seed, generations);
    }
}

proptest! {
    #![proptest_config(config(30))]

    /// Boards that are too large for the reference are compared with an engine that is tested above.
    #[test]
    fn boards_that_take_several_threads_match_the_baseline(
        rule in select(&RULES[..RULES.len() - 3]), kind in select(&["P", "T"]), power in 4.0..17.0f64,
        threads in select(&[1, 2, 3, 7]), seed: u64, generations in [0..4u64, 30..200u64],
    ) {
        let width = power.exp2() as usize;
        check("swar", &format!("{rule}:{kind}{width},{}", 5_000_000 / width.max(64)), threads, seed, generations);
    }
}

#[test]
fn twisted_worlds_that_take_several_threads_match_the_reference() {
    for world in ["K4200*+1,1100", "K1100,4200*", "T4200,1100-7", "C1100,4200", "S2200"] {
        check("naive", &format!("B1357/S02468:{world}"), 3, 1, [1, 1]);
    }
}
