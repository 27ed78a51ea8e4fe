//! The engines of the infinite plane: against the reference, and on famous patterns.

use proptest::prelude::*;
use proptest::sample::select;
use swarlife_core::{Error, Isa, Pattern, Plane, Result, Settings, Soup, Workers};
use swarlife_formats::{Cells, ReadOptions};

const GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

fn rle(text: &str) -> Pattern {
    let Cells::Pattern(pattern) =
        swarlife_formats::read(text.as_bytes(), &ReadOptions::default()).unwrap().cells
    else {
        panic!("no pattern")
    };
    pattern
}

fn soup(seed: u64, side: usize, left: i64, top: i64) -> Pattern {
    Pattern::from_board(&Soup::new(seed).board(side, side, &Workers::one()).unwrap(), left, top)
        .unwrap()
}

fn after(engine: &str, start: Pattern, settings: &Settings, stages: &[u64]) -> Result<Plane> {
    let mut engine = swarlife_engines::by_name(engine)
        .unwrap()
        .start_on_plane(Plane::Pattern(start), settings)?;
    stages.iter().try_for_each(|&generations| engine.advance(generations))?;
    engine.cells()
}

proptest! {
    #![proptest_config(swarlife_tests::config(60))]

    #[test]
    fn every_engine_matches_the_reference(
        rule in select(&["Life", "Life", "HighLife", "B1357/S02468", "Seeds", "B2/S34H", "B13/S02V", "B3/S2-i34q", "MAPOZx1Lg"]), seed: u64, side in 1..30usize,
        corner in [-40..10i64, -40..10i64], far in select(&[0, 0, 1 << 40]), stages in [0..40u64, 0..40u64],
    ) {
        let settings = Settings::default().with_any_rule(rule.parse().unwrap());
        let start = || soup(seed, side, corner[0] + far, corner[1] - far);
        let expected = after("naive", start(), &settings, &stages).unwrap();
        let (digest, expected) = (expected.digest().unwrap(), expected.into_pattern().unwrap());
        for (engine, isa) in Isa::available().flat_map(|isa| swarlife_engines::choices().filter(|entry| entry.supports_the_plane(&settings).is_ok() && *entry != swarlife_engines::naive()).map(move |entry| (entry.name(), isa))) {
            let found = after(engine, start(), &settings.clone().with_isa(isa), &stages).unwrap();
            prop_assert_eq!(found.digest().unwrap(), digest);
            prop_assert_eq!(&found.into_pattern().unwrap(), &expected, "{} on {}", engine, isa);
        }
    }
}

#[test]
fn famous_patterns_have_their_known_populations() {
    let lidka = "bo$obo$bo8$8bo$6bobo$5b2obo2$4b3o!";
    for engine in ["sparse", "hashlife", "auto"] {
        for (pattern, generations, population) in
            [("b2o$2o$bo!", 1103, 116), ("bo$3bo$2o2b3o!", 5206, 633), (lidka, 30_000, 1623)]
        {
            assert_eq!(
                after(engine, rle(pattern), &Settings::default(), &[generations])
                    .unwrap()
                    .population(),
                population,
                "{engine}"
            );
        }
    }
    for engine in ["hashlife", "auto"] {
        assert_eq!(
            after(engine, rle(GUN), &Settings::default(), &[1 << 30]).unwrap().population(),
            178_957_021
        );
    }
}

/// `auto` starts these on a dense board that must grow, the second at the speed of light.
#[test]
fn hot_soups_are_handed_over_without_a_cell_changing() {
    for (rule, stages) in [("Life", [100, 2901]), ("Seeds", [333, 268])] {
        let settings = Settings::default()
            .with_rule(rule.parse().unwrap())
            .with_workers(swarlife_tests::workers(3));
        let start = || soup(1, 1500, -700, 13);
        let auto =
            swarlife_engines::auto().start_on_plane(Plane::Pattern(start()), &settings).unwrap();
        assert_eq!(auto.name(), "dense");
        let [auto, sparse] = ["auto", "sparse"].map(|engine| {
            after(engine, start(), &settings, &stages).unwrap().into_pattern().unwrap()
        });
        assert!(auto == sparse, "{rule}");
    }
}

#[test]
fn populations_go_beyond_two_to_the_64() {
    // Under this rule a cell grows into a full square.
    let settings = Settings::default().with_rule("B12345678/S012345678".parse().unwrap());
    assert_eq!(
        after("hashlife", rle("o!"), &settings, &[1 << 60]).unwrap().population(),
        ((1 << 61) + 1u128).pow(2)
    );
    assert!(matches!(after("hashlife", rle("o!"), &settings, &[1 << 63]), Err(Error::Invalid(_))));
}

#[test]
fn gliders_far_apart_cost_nothing() {
    for engine in ["sparse", "hashlife", "auto"] {
        let start = rle("bo$2bo$3o1000000000$1000000001bo$1000000002bo$1000000000b3o!");
        let settings = Settings::default().with_max_memory(Some(1 << 20));
        let area = after(engine, start, &settings, &[4000]).unwrap().bounding_box().unwrap();
        assert_eq!((area.left, area.top, area.width), (1000, 1000, 1_000_000_003));
    }
}

#[test]
fn hashlife_collects_garbage_under_a_limit_and_fails_cleanly_beyond_it() {
    let limited = Settings::default().with_max_memory(Some(400_000));
    let [roomy, tight] = [&Settings::default(), &limited]
        .map(|settings| after("hashlife", soup(5, 128, 0, 0), settings, &[3000]).unwrap());
    assert_eq!(tight.into_pattern().unwrap(), roomy.into_pattern().unwrap());
    for engine in ["hashlife", "sparse", "auto"] {
        let explosion = after(
            engine,
            soup(5, 20, 0, 0),
            &limited.clone().with_rule("Seeds".parse().unwrap()),
            &[1 << 20],
        );
        assert!(matches!(explosion, Err(Error::OutOfMemory { .. })), "{engine}");
    }
}
