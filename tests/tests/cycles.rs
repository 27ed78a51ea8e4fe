//! Cycles on bounded boards: finding them, jumping through them, and `auto`'s changes of engine.

use swarlife_core::{Board, Settings, Soup, Topology, Workers};
use swarlife_engines::{advance_until_cycle, auto, by_name};
use swarlife_tests::advanced;

fn soup(seed: u64, width: usize, height: usize) -> Board {
    Soup::new(seed).board(width, height, &Workers::one()).unwrap()
}

fn glider(width: usize, height: usize) -> Board {
    let mut board = Board::new(width, height).unwrap();
    [0b010, 0b100, 0b111].into_iter().enumerate().for_each(|(y, row)| board.add(0, y, row));
    board
}

#[test]
fn small_boards_stop_at_their_first_repeat_as_the_reference_finds_it() {
    for seed in 0..24 {
        let topology =
            [Topology::Plane, Topology::Torus, Topology::CrossSurface][seed as usize % 3];
        let settings = Settings::default().with_topology(topology);
        let mut history = vec![soup(seed, 9, 8)];
        let (generation, period) = loop {
            let next = advanced(
                by_name("naive").unwrap(),
                history[history.len() - 1].try_clone().unwrap(),
                &settings,
                1,
            );
            match history.iter().position(|board| *board == next) {
                Some(earlier) => break (history.len() as u64, (history.len() - earlier) as u64),
                None => history.push(next),
            }
        };
        let search = advance_until_cycle(
            &mut *auto().start(soup(seed, 9, 8), &settings).unwrap(),
            &settings,
            u64::MAX,
            &(),
        )
        .unwrap();
        assert_eq!((search.generations, search.period), (generation, Some(period)), "seed {seed}");
    }
}

#[test]
fn a_long_period_is_exact_and_seen_at_the_same_generation_by_every_engine() {
    let settings = Settings::default().with_topology(Topology::Torus);
    let searches = ["sparse", "dense", "auto"].map(|name| {
        advance_until_cycle(
            &mut *by_name(name).unwrap().start(glider(1009, 1009), &settings).unwrap(),
            &settings,
            u64::MAX,
            &(),
        )
        .unwrap()
    });
    assert_eq!(searches[0].period, Some(4 * 1009));
    assert_eq!(searches, [searches[0]; 3]);
}

#[test]
fn auto_jumps_to_the_same_cells_as_stepping_would_reach() {
    const FAR: u64 = 1_000_000_000_007;
    let worlds = [
        (Topology::Torus, "Life"),
        (Topology::Plane, "Life"),
        (Topology::Sphere, "Life"),
        (Topology::Plane, "AntiLife"),
    ];
    for (topology, rule) in worlds {
        let settings = Settings::default().with_topology(topology).with_rule(rule.parse().unwrap());
        let mut dense = by_name("dense").unwrap().start(soup(3, 150, 150), &settings).unwrap();
        let search = advance_until_cycle(&mut *dense, &settings, 1_000_000, &()).unwrap();
        dense.advance((FAR - search.generations) % search.period.unwrap()).unwrap();
        assert_eq!(
            advanced(auto(), soup(3, 150, 150), &settings, FAR),
            dense.into_board(),
            "{topology:?}, {rule}"
        );
    }
}

#[test]
fn auto_follows_a_board_as_it_cools_and_as_it_heats_up_within_its_memory() {
    let mut spark = Board::new(700, 700).unwrap();
    (0..16).for_each(|y| spark.add(350, 350 + y, soup(1, 16, 16).row_words(y)[0]));
    let one_thread = Settings::default().with_workers(Workers::one());
    let cases = [
        (soup(1, 700, 700), one_thread.clone(), 9001, "sparse"),
        (soup(1, 700, 700), one_thread.clone().with_max_memory(Some(50_000)), 9001, "dense"),
        (
            spark.try_clone().unwrap(),
            one_thread.clone().with_rule("Seeds".parse().unwrap()),
            3001,
            "dense",
        ),
        (
            spark,
            one_thread.with_rule("Seeds".parse().unwrap()).with_max_memory(Some(50_000)),
            301,
            "dense",
        ),
    ];
    for (start, settings, generations, last_engine) in cases {
        let expected =
            advanced(by_name("dense").unwrap(), start.try_clone().unwrap(), &settings, generations);
        let mut engine = auto().start(start, &settings).unwrap();
        engine.advance(generations).unwrap();
        assert_eq!(engine.name(), last_engine);
        assert_eq!(*engine.board(), expected);
    }
}
