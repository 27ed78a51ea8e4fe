//! Compares batches with the reference simulator, on every word type.

use super::*;
use crate::Soup;
use crate::simd::{Word, WordJob, on_every_word};
use crate::testing::{self, Case};
use proptest::prelude::*;
use proptest::sample::select;

/// The numbers of boards to test: at and next to the number of bits in a `u64` and in each word
/// type.
const COUNTS: &[usize] = &[1, 63, 64, 65, 127, 129, 255, 256, 257, 511, 513];
/// The number of distinct boards, which are repeated to fill a batch so that the reference has less
/// to do. It shares no factor with the word sizes.
const DISTINCT: usize = 11;

/// A test that runs many boards together and checks their results. The fields are the case, the
/// number of boards, whether to search for cycles, and each distinct board's start, expected end
/// and expected cycle.
#[derive(Clone)]
struct CheckBatch<'a>(&'a Case, usize, bool, &'a [(Board, Board, Option<Cycle>)]);

impl WordJob for CheckBatch<'_> {
    type Output = ();

    fn run<W: Word>(self) {
        let Self(case, count, seeks_cycles, fates) = self;
        let (width, height) = (case.width, case.height);
        let group = NewGroup { width, height, settings: &case.settings() }.run::<W>().unwrap();
        let mut batch = Batch { group, size: (width, height), rules: Vec::new() };
        let fates = || fates.iter().cycle().take(count);
        let mut boards: Vec<_> = fates().map(|(start, ..)| start.try_clone().unwrap()).collect();
        if seeks_cycles {
            let cycles =
                batch.advance_to_cycles(&mut boards, case.generations, &()).unwrap().unwrap();
            assert_eq!(cycles, fates().map(|(.., cycle)| *cycle).collect::<Vec<_>>());
        } else {
            assert!(batch.advance(&mut boards, case.generations, &()).unwrap());
        }
        assert!(boards.iter().eq(fates().map(|(_, end, _)| end)));
    }
}

/// Returns [`DISTINCT`] random starting boards of the size of `case`, at various densities.
fn starts(case: &Case) -> impl Iterator<Item = Board> {
    let soup = |seed| {
        Soup::new(case.first_share + seed).with_density(0.1 * (seed % 6 + 1) as f64).unwrap()
    };
    (0..DISTINCT as u64).map(move |seed| Case { soup: soup(seed), ..case.clone() }.start())
}

/// Finds the first repeat of `start` by remembering every generation. Returns the board at that
/// point and its cycle, or the last board and `None` if none repeats within `case.generations`.
fn first_repeat(case: &Case, start: &Board) -> (Board, Option<Cycle>) {
    let (one_step, mut seen) =
        (Case { generations: 1, ..case.clone() }, vec![start.try_clone().unwrap()]);
    for generation in 1..=case.generations {
        let next = one_step.reference_after(seen.last().unwrap());
        if let Some(transient) = seen.iter().position(|earlier| *earlier == next) {
            return (next, Some(Cycle::new(transient as u64, generation - transient as u64)));
        }
        seen.push(next);
    }
    (seen.pop().unwrap(), None)
}

proptest! {
    #![proptest_config(testing::config(60))]

    #[test]
    fn every_board_matches_the_reference(
        case in testing::cases_on_any_topology(testing::cases(prop_oneof![1..12usize, 62..67usize, 127..131usize], 1..10usize, 0..60u64)),
        count in select(COUNTS),
    ) {
        let fates: Vec<_> = starts(&case).map(|start| (start.try_clone().unwrap(), case.reference_after(&start), None)).collect();
        on_every_word(CheckBatch(&case, count, false, &fates));
    }

    #[test]
    fn cycles_are_those_found_by_remembering_every_board(
        case in testing::cases_on_any_topology(testing::cases(1..13usize, 1..13usize, prop_oneof![0..12u64, 90..100u64, 150..500u64])),
        count in select(COUNTS),
    ) {
        let fates: Vec<_> = starts(&case).map(|start| (first_repeat(&case, &start), start)).map(|((end, cycle), start)| (start, end, cycle)).collect();
        on_every_word(CheckBatch(&case, count, true, &fates));
    }
}

/// A test that runs many boards together, each with its own rule and noise, and checks what is recorded
/// on the way. The fields are a case and the reference's generations for each distinct board, and the
/// number of boards.
#[derive(Clone)]
struct CheckHistories<'a>(&'a [(Case, Vec<Board>)], usize);

impl WordJob for CheckHistories<'_> {
    type Output = ();

    fn run<W: Word>(self) {
        let (all, case) = (|| self.0.iter().cycle().take(self.1), &self.0[0].0);
        let (width, height) = (case.width, case.height);
        let group = NewGroup { width, height, settings: &case.settings() }.run::<W>().unwrap();
        let rules = all().map(|(case, _)| case.rule.stand_in()).collect();
        let mut batch = Batch { group, size: (width, height), rules };
        let mut boards: Vec<_> = all().map(|(_, it)| it[0].try_clone().unwrap()).collect();
        let noises: Vec<_> = all().map(|(case, _)| case.noise).collect();
        // The rows have used up their spare space after generation 24, and are moved back.
        let times = [0, 1, 2, 5, 24, 25];
        let recording = Recording { times: times.into(), keeps_counts: true, keeps_frames: true };
        let noise = (&noises[..], case.first_generation);
        let histories = batch.advance_recording(&mut boards, noise, 27, &recording, &()).unwrap();
        for ((board, history), (_, expected)) in boards.iter().zip(histories).zip(all()) {
            assert_eq!(*board, expected[27]);
            assert!(history.frames.iter().eq(times.map(|time| &expected[time as usize])));
            let counts = |time: u64| {
                CellCounts::of(&expected[time as usize], &expected[time.saturating_sub(1) as usize])
            };
            assert_eq!(history.counts, times.map(counts));
        }
    }
}

proptest! {
    #![proptest_config(testing::config(40))]

    #[test]
    fn boards_with_their_own_rules_and_noise_match_the_reference(
        case in testing::with_noise(testing::cases_on_any_topology(testing::cases(prop_oneof![1..40usize, 62..70usize], prop_oneof![1..20usize, 64..67usize], Just(27))), false),
        rules: [u32; DISTINCT],
        count in select(&COUNTS[..9]),
    ) {
        for is_noisy in [true, false] {
            let own = |(start, bits): (Board, u32)| {
                let noise = if is_noisy && bits % 5 != 0 { case.noise.for_board(bits.into()) } else { crate::Noise::default() };
                let case = Case { rule: Rule::from_bits(bits).into(), noise, ..case.clone() };
                let history = case.reference_history(start);
                (case, history)
            };
            on_every_word(CheckHistories(&starts(&case).zip(rules).map(own).collect::<Vec<_>>(), count));
        }
    }

    #[test]
    fn boards_with_their_own_rules_have_their_own_cycles(case in testing::cases(3..7usize, 3..7usize, 150..300u64), rules: [u32; DISTINCT]) {
        let own = |(start, bits): (Board, u32)| first_repeat(&Case { rule: Rule::from_bits(bits).into(), ..case.clone() }, &start);
        let expected: Vec<_> = starts(&case).zip(rules).map(own).collect();
        let mut boards: Vec<_> = (0..60).flat_map(|_| starts(&case)).collect();
        let rules = rules.repeat(60).into_iter().map(Rule::from_bits).collect();
        let mut batch = Batch::new(case.width, case.height, &case.settings()).unwrap().with_rules(rules);
        let cycles = batch.advance_to_cycles(&mut boards, case.generations, &()).unwrap().unwrap();
        for (found, expected) in boards.into_iter().zip(cycles).zip(expected.iter().cycle()) {
            prop_assert_eq!(&found, expected);
        }
    }
}

/// A glider on this torus returns after 4 * 5 * 9 generations, which is longer than the search's
/// first rounds of comparisons.
#[test]
fn a_long_period_counts_only_once_it_fits_in_the_limit() {
    let settings = Settings::default().with_topology(crate::Topology::Torus);
    for (limit, cycle) in
        [(179, None), (180, Some(Cycle::new(0, 180))), (u64::MAX, Some(Cycle::new(0, 180)))]
    {
        let mut boards = [Board::from_words(9, vec![0b010, 0b100, 0b111, 0, 0]).unwrap()];
        let cycles =
            Batch::new(9, 5, &settings).unwrap().advance_to_cycles(&mut boards, limit, &());
        assert_eq!(cycles.unwrap(), Some(vec![cycle]));
    }
}

#[test]
fn a_board_of_another_size_is_refused_and_an_observer_can_stop_the_work() {
    struct Impatient;
    impl Observer for Impatient {
        fn should_stop(&self) -> bool {
            true
        }
    }
    let (mut batch, mut boards) =
        (Batch::new(3, 3, &Settings::default()).unwrap(), [Board::new(3, 3).unwrap()]);
    assert!(!batch.advance(&mut boards, u64::MAX, &Impatient).unwrap());
    assert_eq!(batch.advance_to_cycles(&mut boards, 9, &Impatient).unwrap(), None);
    let error = batch.advance(&mut [Board::new(3, 4).unwrap()], 1, &()).unwrap_err();
    assert_eq!(error.to_string(), "board 0 is not 3x3, as the batch is");
}
