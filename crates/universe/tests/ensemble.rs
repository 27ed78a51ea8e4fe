//! Every way of running an ensemble gives what the reference does.

use swarlife_core::{AnyRule, Cycle, Settings, Soup, Topology, Workers};
use swarlife_engines::{CycleFinder, find_transient};
use swarlife_universe::{Ensemble, Error, Fate, Start, Universe};

fn fates(ensemble: &Ensemble, rule: &str, count: u64) -> Vec<Fate> {
    let (rule, mut fates): (AnyRule, _) = (rule.parse().unwrap(), Vec::new());
    let starts = (0..count).map(|seed| Start::soup(rule.clone(), Soup::new(seed)));
    let deliver = |fate| {
        fates.push(fate);
        Ok::<(), Error>(())
    };
    assert!(ensemble.run(starts, &(), deliver).unwrap());
    fates
}

/// The digests of a soup up to its first repeat, from the reference, and its cycle.
fn history(rule: &str, topology: Topology, seed: u64) -> (Vec<swarlife_core::Digest>, Cycle) {
    let builder = Universe::builder().size(6, 5).topology(topology).rule(rule.parse().unwrap());
    let mut universe = builder.engine(swarlife_engines::naive()).soup(Soup::new(seed)).unwrap();
    let mut seen = Vec::new();
    loop {
        let digest = universe.digest().unwrap();
        if let Some(transient) = seen.iter().position(|earlier| *earlier == digest) {
            let period = seen.len() - transient;
            return (seen, Cycle::new(transient as u64, period as u64));
        }
        seen.push(digest);
        universe.advance(1).unwrap();
    }
}

#[test]
fn each_fate_is_that_of_the_reference_in_a_batch_or_alone() {
    let cases = [
        ("B3/S23", Topology::Torus, 1025, 3),
        ("B036/S125", Topology::Plane, 257, 1),
        ("B2/S34H", Topology::CrossSurface, 3, 7),
    ];
    for (rule, topology, count, threads) in cases {
        let histories: Vec<_> = (0..count).map(|seed| history(rule, topology, seed)).collect();
        let settings = Settings::default().with_workers(Workers::new(threads.try_into().unwrap()));
        // The last is long enough for a batch to jump through cycles.
        for (limit, until_cycle) in
            [(0, true), (12, true), (u64::MAX, true), (12, false), (100_003, false)]
        {
            let ensemble = Ensemble::new(6, 5, limit).topology(topology).machine(&settings);
            let fates =
                fates(&if until_cycle { ensemble.until_cycle() } else { ensemble }, rule, count);
            assert_eq!(fates.len(), histories.len());
            for (fate, (digests, cycle)) in fates.iter().zip(&histories) {
                let found =
                    Some(*cycle).filter(|cycle| until_cycle && cycle.first_repeat() <= limit);
                let generation = found.map_or(limit, Cycle::first_repeat);
                let on_cycle = generation
                    .checked_sub(cycle.transient)
                    .map(|since| cycle.transient + since % cycle.period);
                let digest = digests[on_cycle.unwrap_or(generation) as usize];
                assert_eq!(
                    (fate.generation, fate.cycle, fate.board.digest(&settings.workers)),
                    (generation, found, digest)
                );
            }
        }
    }
}

/// A made-up run, whose cycle lies beyond the generations that are all looked at.
#[test]
fn a_late_cycle_gets_its_exact_transient_and_the_end_that_a_search_has() {
    for (transient, period) in [(10, 2), (5_000, 1), (20_001, 2), (70_000, 4_097), (3, 50_000)] {
        let digest_at = |generation: u64| {
            let state = generation
                .checked_sub(transient)
                .map_or(generation, |since| transient + since % period);
            swarlife_core::Board::from_words(64, vec![state]).unwrap().digest(&Workers::one())
        };
        let mut finder = CycleFinder::new(1000, 1000, &[]);
        let (end, distance) = loop {
            let generation = finder.next_look();
            if let Some(distance) = finder.look(generation, digest_at(generation)) {
                break (generation, distance);
            }
        };
        let replay = |generations: &[u64]| {
            Ok::<_, ()>(generations.iter().map(|&it| digest_at(it)).collect())
        };
        assert_eq!(
            find_transient(finder.possible_transients(end, distance, period), period, replay),
            Ok(transient)
        );
        assert_eq!(finder.end_of_search(Cycle::new(transient, period), u64::MAX), Some(end));
    }
}
