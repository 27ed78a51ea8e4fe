//! Tests that compare bands with the reference simulator's result on the whole board.

use super::*;
use crate::testing::{self, Case};
use proptest::prelude::*;

/// Gives each horizontal slice of a board copies of its neighbours' edge rows, as the processes of
/// a cluster would.
fn exchange(bands: &mut [Band]) {
    let sent: Vec<_> =
        bands.iter_mut().map(|band| band.borders().map(|it| it.outgoing.to_vec())).collect();
    let count = bands.len();
    for (index, band) in bands.iter_mut().enumerate() {
        let [upper, lower] = band.borders();
        upper.incoming.copy_from_slice(&sent[(index + count - 1) % count][1]);
        lower.incoming.copy_from_slice(&sent[(index + 1) % count][0]);
    }
}

fn boards() -> impl Strategy<Value = Case> {
    testing::cases(1..200usize, 1..90usize, 0..60u64)
}

proptest! {
    #![proptest_config(testing::config(150))]

    #[test]
    fn bands_together_match_the_reference(case in prop_oneof![boards(), testing::with_noise(boards(), false), testing::with_noise(boards(), true)], wraps: bool, count in 1..6usize, depth in 1..40usize) {
        let case = Case { topology: if wraps { Topology::Torus } else { Topology::Plane }, ..case };
        let (size, settings, soup) = ((case.width, case.height), case.settings(), Soup::new(3));
        let count = count.min(case.height);
        let depth = depth.min(case.height / count);
        let rows = |index: usize| index * case.height / count..(index + 1) * case.height / count;
        let mut bands: Vec<_> = (0..count).map(|index| Band::new(size, rows(index), depth, &settings).unwrap()).collect();
        bands.iter_mut().for_each(|band| band.fill(&soup));
        for done in (0..case.generations).step_by(depth) {
            exchange(&mut bands);
            for band in &mut bands {
                band.advance((case.generations - done).min(depth as u64), &mut Sampler::never(), &()).unwrap();
            }
        }
        let expected = case.reference_after(&soup.board(size.0, size.1, &settings.workers).unwrap());
        prop_assert!(bands.iter().all(|band| band.rows().all(|y| band.row_words(y) == expected.row_words(y))));
        let terms = bands.iter().map(Band::digest_term).fold(0, u64::wrapping_add);
        prop_assert_eq!(Band::digest(size, terms), expected.digest(&settings.workers));
        prop_assert_eq!(bands.iter().map(Band::population).sum::<u64>(), expected.population(&settings.workers));
    }
}

proptest! {
    #![proptest_config(testing::config(150))]

    /// Checks one process's rows, with the reference simulator standing in for its neighbours.
    #[test]
    fn a_band_that_overlaps_its_exchange_matches_the_reference(case in testing::cases(1..200usize, 12..90usize, 1..20u64), wraps: bool, place in 0..3usize, depth in 1..15usize) {
        let case = Case { topology: if wraps { Topology::Torus } else { Topology::Plane }, ..case };
        let (size, settings, soup) = ((case.width, case.height), case.settings(), Soup::new(3));
        let rows = place * case.height / 3..(place + 1) * case.height / 3;
        let depth = depth.min(case.height / 6);
        let mut band = Band::new(size, rows.clone(), depth, &settings).unwrap();
        band.fill(&soup);
        let mut band = band.moved_to(|board, settings| Ok(Box::new(Dense::new(board, settings)?)), true).unwrap();
        prop_assert!(band.ends.is_some());

        let mut whole = soup.board(size.0, size.1, &settings.workers).unwrap();
        let mut expected = vec![whole.population_of(rows.clone(), &settings.workers).into()];
        let mut found = Vec::<u128>::new();
        let mut record = |_, population| found.push(population);
        let mut sampler = Sampler::new(0, 0, NonZeroU64::MIN, &mut record);
        for done in (0..case.generations).step_by(depth) {
            let words_from = |top: usize, count: usize| -> Vec<u64> {
                (top..top + depth).flat_map(|y| whole.row_words(y % case.height)).copied().take(count).collect()
            };
            let exchange = |[upper, lower]: [Border<'_>; 2]| {
                assert_eq!(upper.outgoing, words_from(rows.start, upper.outgoing.len()));
                assert_eq!(lower.outgoing, words_from(rows.end - depth, lower.outgoing.len()));
                upper.incoming.copy_from_slice(&words_from(rows.start + case.height - depth, upper.outgoing.len()));
                lower.incoming.copy_from_slice(&words_from(rows.end, lower.outgoing.len()));
            };
            let generations = (case.generations - done).min(depth as u64);
            band.exchange_and_advance(exchange, generations, &mut sampler, &()).unwrap();
            for _ in 0..generations {
                whole = Case { generations: 1, ..case.clone() }.reference_after(&whole);
                expected.push(whole.population_of(rows.clone(), &settings.workers).into());
            }
        }
        prop_assert!(rows.clone().all(|y| band.row_words(y) == whole.row_words(y)));
        prop_assert_eq!(found, expected);
    }
}
