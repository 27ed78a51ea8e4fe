//! Populations taken on the way are those that stopping at each would give.

use swarlife_core::{Observer, Pattern, Plane, Sampler, Settings, Soup, Topology};
use swarlife_engines::{auto, by_name};
use swarlife_tests::workers;

/// Asks to stop now and then, as a checkpoint does.
struct Fitful(std::sync::atomic::AtomicU32);

impl Observer for Fitful {
    fn should_stop(&self) -> bool {
        self.0.fetch_add(1, std::sync::atomic::Ordering::Relaxed) % 23 == 22
    }
}

fn sampled(
    every: u64,
    last: u64,
    mut advance: impl FnMut(u64, &mut Sampler, &Fitful) -> u64,
) -> Vec<(u64, u128)> {
    let mut rows = Vec::new();
    let mut record = |generation, population| rows.push((generation, population));
    let mut sampler = Sampler::new(0, 0, every.try_into().unwrap(), &mut record);
    let (mut done, observer) = (0, Fitful(0.into()));
    while done < last {
        done += advance(last - done, &mut sampler, &observer);
    }
    rows
}

#[test]
fn a_soup_is_counted_alike_while_it_cools() {
    const LAST: u64 = 6000;
    for topology in [Topology::Plane, Topology::Torus] {
        let settings = Settings::default().with_topology(topology).with_workers(workers(3));
        let start = |entry: swarlife_engines::Entry| {
            entry
                .start(Soup::new(5).board(900, 700, &settings.workers).unwrap(), &settings)
                .unwrap()
        };
        let mut oracle = start(by_name("swar").unwrap());
        let all: Vec<_> = (0..=LAST)
            .map(|generation| {
                oracle.advance(generation.min(1)).unwrap();
                (generation, u128::from(oracle.population()))
            })
            .collect();
        for entry in [by_name("dense").unwrap(), by_name("sparse").unwrap(), auto()] {
            for every in [1, 7, 100, 5000] {
                let mut engine = start(entry);
                let rows = sampled(every, LAST, |left, sampler, observer| {
                    engine.advance_sampled(left, sampler, observer).unwrap()
                });
                let expected: Vec<_> = all.iter().copied().step_by(every as usize).collect();
                assert!(rows == expected, "{} every {every}", entry.name());
            }
        }
    }
}

#[test]
fn the_infinite_plane_is_counted_alike_while_tiles_come_and_go() {
    const LAST: u64 = 3000;
    let settings = Settings::default();
    let board = Soup::new(2).board(150, 150, &settings.workers).unwrap();
    let cells = || Plane::Pattern(Pattern::from_board(&board, -70, 3).unwrap());
    let rows = |name: &str, every| {
        let mut engine = by_name(name).unwrap().start_on_plane(cells(), &settings).unwrap();
        sampled(every, LAST, |left, sampler, observer| {
            engine.advance_sampled(left, sampler, observer).unwrap()
        })
    };
    let all = rows("naive", 1);
    assert_eq!(all.len() as u64, LAST + 1);
    for name in ["sparse", "hashlife", "auto"] {
        for every in [1, 7, 100] {
            let expected: Vec<_> = all.iter().copied().step_by(every as usize).collect();
            assert!(rows(name, every) == expected, "{name} every {every}");
        }
    }
}

#[test]
fn a_settled_board_jumps_from_sample_to_sample() {
    for rule in ["B3/S23", "B0123478/S01234678"] {
        let settings = Settings::default().with_rule(rule.parse().unwrap());
        let start = || {
            auto().start(Soup::new(3).board(40, 40, &settings.workers).unwrap(), &settings).unwrap()
        };
        let (mut engine, mut rows) = (start(), Vec::new());
        let mut record = |generation, population| rows.push((generation, population));
        let mut sampler = Sampler::new(0, 0, 100_000_000_001.try_into().unwrap(), &mut record);
        engine.advance_sampled(1_000_000_000_000, &mut sampler, &()).unwrap();
        assert_eq!(rows.len(), 10);
        for (generation, population) in rows {
            let mut alone = start();
            alone.advance(generation).unwrap();
            assert_eq!(u128::from(alone.population()), population);
        }
    }
}
