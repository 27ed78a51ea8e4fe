//! Soups with known results: the population, and the SHA-256 of the board as PBM.

use sha2::{Digest, Sha256};
use swarlife_core::{Settings, Soup, Topology};
use swarlife_formats::{CellsView, Format, Metadata};
use swarlife_tests::{advanced, engines_and_isas, workers};

/// Checks each row on each engine for which `is_affordable(engine, cell updates)`.
fn check(is_affordable: impl Fn(&str, f64) -> bool) -> usize {
    let mut rows = 0;
    for line in include_str!("../data/soups.tsv").lines().skip(1) {
        let [size, topology, rule, seed, generations, population, sha256] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("a bad row: {line}");
        };
        let (width, height) =
            size.split_once('x').map(|(w, h)| (w.parse().unwrap(), h.parse().unwrap())).unwrap();
        let generations: u64 = generations.parse().unwrap();
        let topology = if topology == "torus" { Topology::Torus } else { Topology::Plane };
        let settings = Settings::default()
            .with_rule(rule.parse().unwrap())
            .with_topology(topology)
            .with_workers(workers(3));
        let mut engines = engines_and_isas(&settings);
        engines.push((swarlife_engines::auto(), settings));
        engines.retain(|(entry, _)| {
            is_affordable(entry.name(), width as f64 * height as f64 * generations as f64)
        });
        rows += usize::from(!engines.is_empty());
        for (entry, settings) in engines {
            let start =
                Soup::new(seed.parse().unwrap()).board(width, height, &settings.workers).unwrap();
            let board = advanced(entry, start, &settings, generations);
            let mut hasher = Sha256::new();
            swarlife_formats::write(
                &mut hasher,
                Format::Pbm,
                CellsView::Board(&board),
                &Metadata::default(),
            )
            .unwrap();
            let found = (
                board.population(&settings.workers).to_string(),
                format!("{:x}", hasher.finalize()),
            );
            assert_eq!(
                found,
                (population.to_owned(), sha256.to_owned()),
                "{} on {}: {line}",
                entry.name(),
                settings.isa
            );
        }
    }
    rows
}

#[test]
fn the_small_soups_are_reproduced() {
    let most_updates = |engine: &str| match engine {
        "naive" => 2e7,
        "set" | "lookup" => 5e8,
        _ => 1e10,
    };
    assert_eq!(check(|engine, updates| updates < most_updates(engine)), 40);
}

#[test]
#[ignore = "takes minutes; run `cargo test --release -p swarlife-tests --test soups -- --ignored`"]
fn every_soup_is_reproduced() {
    let most_updates = |engine: &str| match engine {
        "naive" | "set" => 1e9,
        "lookup" => 2e11,
        _ => f64::MAX,
    };
    assert_eq!(check(|engine, updates| updates < most_updates(engine)), 46);
}
