//! Every engine of the CPU on the soups with known results.

use swarlife_tests::{engines_and_isas, known_soups};

/// Checks each row on each engine for which `is_affordable(engine, cell updates)`.
fn check(is_affordable: impl Fn(&str, f64) -> bool) -> usize {
    let mut rows = 0;
    for soup in known_soups() {
        let mut engines = engines_and_isas(&soup.settings);
        engines.push((swarlife_engines::auto(), soup.settings.clone()));
        engines.retain(|(entry, _)| is_affordable(entry.name(), soup.updates()));
        rows += usize::from(!engines.is_empty());
        engines.iter().for_each(|(entry, settings)| soup.check(*entry, settings));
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
