//! Compares whole boards with the reference simulator. The plans are forced, so that even small
//! boards have every kind of boundary between tiles.

use super::*;
use crate::Topology;
use crate::simd::on_every_word;
use crate::system::caches::Caches;
use crate::testing::{self, Case, around_multiples, cases, cases_on_any_topology, with_noise};
use proptest::prelude::*;

#[derive(Clone, Copy)]
enum Method {
    Tiles(TilingPlan),
    /// Row by row, in bands of this height.
    Rows(usize),
    Whole,
}

/// A test that runs `case` by a given method, and checks the final board and the sampled
/// populations.
#[derive(Clone)]
struct Forced<'a> {
    case: &'a Case,
    expected: &'a Board,
    samples: &'a [(u64, u128)],
    method: Method,
}

impl WordJob for Forced<'_> {
    type Output = ();

    fn run<W: Word>(self) {
        let (case, settings, mut board) = (self.case, self.case.settings(), self.case.start());
        let mut kernels = DenseKernelCache::<W>::new(&case.rule, build_kernel).unwrap();
        // Some cases get the kernel of a long job.
        kernels.add_work(if case.first_share % 16 == 1 { 1e12 } else { 0.0 });
        let method = match self.method {
            Method::Tiles(plan) => {
                let pieces = plan.pieces.min(W::PARTS);
                let widest = layout::LONGEST_ROW * W::PARTS / pieces - 2 * plan.depth.div_ceil(64);
                let strips = plan.strips.clamp(board.stride().div_ceil(widest), board.stride());
                let plan = TilingPlan {
                    pieces,
                    strips,
                    bands: plan.bands.min(case.height),
                    threads: case.threads,
                    ..plan
                };
                PreparedMethod::Tiles(Tiling::new(&board, case.topology, plan).unwrap())
            }
            Method::Whole => PreparedMethod::Whole(WholeBoard::new(&board, case.topology).unwrap()),
            Method::Rows(band_height) => {
                PreparedMethod::Rows(rows::new_bands(&board, band_height, case.noise).unwrap())
            }
        };
        let mut stepper = Stepper { kernels, prepared: Some((case.generations, method)) };
        let mut samples = Vec::new();
        let mut record = |generation, population| samples.push((generation, population));
        let (first, every) = sampling(case);
        let mut sampler = Sampler::new(0, first, every.try_into().unwrap(), &mut record);
        let source = NoiseSource::new(case.noise);
        let request = AdvanceRequest {
            noise: PlacedNoise::new(&source, &settings, &board),
            settings: &settings,
            generations: case.generations,
            observer: &(),
            counted_rows: counted_rows(case),
        };
        assert_eq!(
            stepper.try_advance(&mut board, &request, &mut sampler).unwrap(),
            case.generations
        );
        assert_eq!(board, *self.expected, "with {} parts", W::PARTS);
        assert_eq!(samples, self.samples, "with {} parts", W::PARTS);
    }
}

/// Returns the first generation to sample, and the interval between samples.
fn sampling(case: &Case) -> (u64, u64) {
    (case.first_share % 4, 1 + case.first_share % 7)
}

/// Returns the rows whose live cells are sampled. Some cases leave rows out, as a process does with
/// the rows that it copies from its neighbours.
fn counted_rows(case: &Case) -> Range<usize> {
    if case.threads == 3 { case.height / 3..case.height - case.height / 4 } else { 0..case.height }
}

/// Checks `method` against the reference on `case`, with every word type.
fn check_forced(case: &Case, method: Method) {
    let (first, every) = sampling(case);
    let mut boards = case.reference_history(case.start());
    let population =
        |board: &Board| counted_rows(case).map(|y| board.row(y).count_ones() as u128).sum();
    let samples = (0..).zip(boards.iter().map(population));
    let samples: Vec<_> = samples.skip(first as usize).step_by(every as usize).collect();
    let board = boards.pop().unwrap();
    on_every_word(Forced { case, expected: &board, samples: &samples, method });
}

fn plans(depth: impl Strategy<Value = usize>) -> impl Strategy<Value = TilingPlan> {
    let few = || prop_oneof![Just(1usize), 1..10usize];
    (depth, few(), few(), 0..4u32, 1..6usize).prop_map(|(depth, strips, bands, power, batch)| {
        TilingPlan { depth, strips, bands, pieces: 1 << power, batch, threads: 1 }
    })
}

proptest! {
    #![proptest_config(testing::config(300))]

    #[test]
    fn tiny_tiles_match_the_reference(case in cases(around_multiples(64, 10), 1..40usize, 1..20u64), plan in plans(1..10usize)) {
        check_forced(&case, Method::Tiles(plan));
    }

    #[test]
    fn halos_deeper_than_the_board_match_the_reference(case in cases(1..12usize, 1..12usize, 1..200u64), plan in plans(1..140usize)) {
        check_forced(&case, Method::Tiles(plan));
    }

    #[test]
    fn twisted_tiles_match_the_reference(
        case in cases_on_any_topology(prop_oneof![
            cases(1..12usize, 1..12usize, 1..150u64).boxed(),
            cases(around_multiples(64, 3), around_multiples(64, 2), 1..80u64).boxed(),
        ]),
        plan in plans(prop_oneof![1..10usize, 60..70usize]),
    ) {
        prop_assume!(unrolled::can_unroll(case.topology, &case.rule));
        check_forced(&case, Method::Tiles(plan));
    }

    #[test]
    fn a_whole_small_board_matches_the_reference(case in cases(prop_oneof![1..70usize, around_multiples(64, 10)], 1..40usize, 1..20u64)) {
        check_forced(&Case { threads: 1, ..case }, Method::Whole);
    }

    #[test]
    fn rows_match_the_reference(
        case in cases_on_any_topology(cases(around_multiples(64, 18), 1..20usize, 1..4u64)),
        band_height in 1..9usize,
    ) {
        check_forced(&case, Method::Rows(band_height));
    }
}

proptest! {
    #![proptest_config(testing::config(60))]

    #[test]
    fn halos_around_a_word_deep_match_the_reference(
        case in cases(around_multiples(64, 8), 1..12usize, 130..140u64),
        plan in plans(around_multiples(64, 2)),
    ) {
        check_forced(&case, Method::Tiles(plan));
    }

    #[test]
    fn noisy_rows_match_the_reference(
        case in with_noise(cases_on_any_topology(cases(around_multiples(64, 9), around_multiples(64, 2), 1..5u64)), false),
        band_height in 1..100usize,
    ) {
        check_forced(&case, Method::Rows(band_height));
    }

    #[test]
    fn tiles_with_rare_flips_match_the_reference(
        case in with_noise(prop_oneof![
            cases(around_multiples(64, 9), around_multiples(64, 2), 5..20u64).boxed(),
            cases(5..40usize, 5..40usize, 70..200u64).boxed(),
        ], true),
        plan in plans(prop_oneof![1..10usize, 60..70usize]),
    ) {
        check_forced(&case, Method::Tiles(plan));
    }

    #[test]
    fn noise_does_not_depend_on_the_planner_or_the_calls(case in with_noise(cases_on_any_topology(cases(1..300usize, 1..90usize, 0..40u64)), false)) {
        case.check(Dense::new(case.start(), &case.settings()).unwrap());
    }

    #[test]
    fn the_longest_rows_match_the_reference(case in cases(around_multiples(16384, 9), 1..4usize, 1..6u64), plan in plans(1..5usize)) {
        check_forced(&case, Method::Tiles(TilingPlan { strips: 1, ..plan }));
    }

    #[test]
    fn the_planners_own_choices_match_the_reference(case in cases_on_any_topology(cases(around_multiples(256, 4), 1..60usize, 0..80u64))) {
        for isa in Isa::available() {
            case.check(Dense::new(case.start(), &case.settings().with_isa(isa)).unwrap());
        }
    }
}

proptest! {
    #![proptest_config(testing::config(500))]

    /// Checks only the choice of tiles, so the boards can be far larger than a test could run.
    #[test]
    fn plans_keep_their_limits_on_any_machine(
        sides in [0.0..22.0, 0.0..22.0f64],
        torus: bool,
        threads in prop::sample::select(&[1, 2, 7, 64, 128]),
        parts in prop::sample::select(&[2, 4, 8]),
        level_2 in prop::sample::select(&[256 << 10, 2 << 20]),
        generations in prop_oneof![1..5000u64, Just(u64::MAX)],
    ) {
        let [width, height] = sides.map(|power| power.exp2() as usize);
        let topology = if torus { Topology::Torus } else { Topology::Plane };
        let input = PlanInput { width, height, topology, has_deep_halos: true, threads, parts, allows_whole: true, caches: Caches { level_2, ..Caches::MODEST } };
        match TilingPlan::best(&input, generations) {
            StepMethod::Tiles(plan) => {
                prop_assert!(plan.depth as u64 <= generations && plan.bands <= height && plan.strips <= width.div_ceil(64));
                prop_assert!(width * height >= 1 << 17 || plan.threads == 1, "{plan:?}");
                if width.min(height) > 16_000 {
                    prop_assert!(plan.strips * plan.bands / plan.pieces * 2 >= threads, "{plan:?}");
                }
            }
            StepMethod::Whole => prop_assert!(width * height <= 8 * level_2),
            StepMethod::RowByRow => prop_assert!(generations < 64 || width.min(height) < 16_000),
        }
    }
}

#[test]
fn an_observer_sees_all_progress_and_can_stop_the_run() {
    struct StopAfter(std::sync::Mutex<f64>, f64);
    impl Observer for StopAfter {
        fn progressed(&self, generations: f64) {
            *self.0.lock().unwrap() += generations;
        }
        fn should_stop(&self) -> bool {
            *self.0.lock().unwrap() >= self.1
        }
    }
    // A hexagonal rule lacks the symmetry of a cross-surface, so on every machine it goes row by row there.
    // In any other world, a pass has at most 1,024 generations.
    for (topology, asked, stop_after) in
        [(Topology::CrossSurface, 2, 0.5), (Topology::Plane, 100_000, 600.0)]
    {
        let settings = Settings::default().with_rule("B2/S34H".parse().unwrap());
        let settings = settings.with_topology(topology).with_workers(testing::workers(3));
        let start = || {
            Dense::new(crate::Soup::new(1).board(2001, 1203, &settings.workers).unwrap(), &settings)
                .unwrap()
        };
        let (mut stopped, mut unbroken, observer) =
            (start(), start(), StopAfter(0.0.into(), stop_after));
        let done = stopped.advance_observed(asked, &observer).unwrap();
        assert!((1..asked).contains(&done), "{done} of {asked} generations were done");
        assert!((*observer.0.lock().unwrap() - done as f64).abs() < 1e-6);
        unbroken.advance(done).unwrap();
        assert_eq!(stopped.board(), unbroken.board());
    }
}
