//! Tests that sleeping and waking leave the same cells as the reference and the dense engine.

use super::kernel::KernelBuilder;
use super::*;
use crate::simd::{Word, WordJob, on_every_word};
use crate::testing::{self, Case, around_multiples, cases};
use crate::{Board, Engine, Error, Observer, Pattern, PlaneEngine, Rule, Settings, Soup, Topology};
use proptest::prelude::*;
use proptest::sample::select;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A test that advances a board in stages with one SIMD type, and checks its cells after each
/// stage.
#[derive(Clone)]
struct StagedCheck<'a> {
    settings: Settings,
    start: &'a Board,
    /// The number of generations in each stage, and the board that is expected after it.
    stages: &'a [(u64, Board)],
}

impl WordJob for StagedCheck<'_> {
    type Output = ();

    fn run<W: Word>(self) {
        let kernel = WordJob::run::<W>(KernelBuilder(&self.settings)).unwrap();
        let mut engine =
            Sparse::with_kernel(self.start.try_clone().unwrap(), &self.settings, kernel).unwrap();
        engine.field.min_share = 1;
        for (generations, expected) in self.stages {
            // Sampling every fifth generation fills the population cache at every phase, which
            // shows whether stale counts are ever used.
            let mut ignore = |_, _| {};
            let mut sampler = crate::Sampler::new(0, 0, 5.try_into().unwrap(), &mut ignore);
            engine.advance_sampled(*generations, &mut sampler, &()).unwrap();
            assert_eq!(engine.population(), expected.population(&self.settings.workers));
            assert_eq!(engine.board(), expected, "with {} parts", W::PARTS);
        }
    }
}

/// Checks the sparse engine against the reference with every word type. `stages` holds the numbers
/// of generations to advance between comparisons.
fn check(case: &Case, start: &Board, stages: &[u64]) {
    let mut expected: Vec<(u64, Board)> = Vec::new();
    for &generations in stages {
        let next = Case { generations, ..case.clone() }
            .reference_after(expected.last().map_or(start, |(_, board)| board));
        expected.push((generations, next));
    }
    on_every_word(StagedCheck { settings: case.settings(), start, stages: &expected });
}

/// Pictures of spaceships, and of objects whose periods do and do not divide six: a block, a
/// blinker, a pulsar's seed, a mold (period 4), an octagon (5) and a row that becomes a
/// pentadecathlon (15).
const OBJECTS: &[&str] = &[
    ".*./..*/***",
    ".*./..*/***",
    ".*./..*/***",
    ".*..*/*..../*...*/****.",
    ".*..*/*..../*...*/****.",
    "**/**",
    "***",
    "*.*.*/*...*/*...*/*...*/*.*.*",
    "...**./..*..*/*..*.*/....*./*.**../.*....",
    "...**.../..*..*../.*....*./*......*/*......*/.*....*./..*..*../...**...",
    "**********",
];

/// Returns a strategy for the live cells of a few objects in any orientation, many of them close to
/// the corners of tiles.
fn objects() -> impl Strategy<Value = Vec<(usize, usize)>> {
    let place = || {
        prop_oneof![
            0..200usize,
            (0..4usize, 0..24usize)
                .prop_map(|(tile, near)| (SIDE * tile + near).saturating_sub(14))
        ]
    };
    let object = (select(OBJECTS), place(), place(), any::<[bool; 3]>()).prop_map(
        |(picture, left, top, [flip_x, flip_y, turn])| {
            let cells = picture
                .split('/')
                .enumerate()
                .flat_map(|(y, row)| row.match_indices('*').map(move |(x, _)| (x, y)));
            let flipped = cells
                .map(|(x, y)| (if flip_x { 9 - x } else { x }, if flip_y { 9 - y } else { y }));
            flipped
                .map(|(x, y)| if turn { (left + y, top + x) } else { (left + x, top + y) })
                .collect::<Vec<_>>()
        },
    );
    prop::collection::vec(object, 1..12).prop_map(|objects| objects.concat())
}

proptest! {
    #![proptest_config(testing::config(200))]

    #[test]
    fn soups_match_the_reference(case in cases(around_multiples(SIDE, 3), around_multiples(SIDE, 2), 0..20u64), first in 0..9u64) {
        prop_assume!(!case.rule.has_b0());
        check(&case, &case.start(), &[first, case.generations]);
    }

    #[test]
    fn tiny_boards_match_the_reference(case in cases(1..15usize, 1..15usize, 0..40u64), first in 0..9u64) {
        prop_assume!(!case.rule.has_b0());
        check(&case, &case.start(), &[first, case.generations]);
    }
}

proptest! {
    #![proptest_config(testing::config(40))]

    #[test]
    fn ships_wake_what_they_run_into(case in cases(50..170usize, 50..170usize, Just(0)), cells in objects(), stages in [0..150u64, 0..7u64, 0..150u64]) {
        let mut start = Board::new(case.width, case.height).unwrap();
        cells.into_iter().for_each(|(x, y)| start.set(x % case.width, y % case.height, true));
        check(&Case { rule: Rule::LIFE.into(), ..case }, &start, &stages);
    }

    #[test]
    fn the_infinite_plane_matches_the_reference(cells in objects(), corner in select(&[0, -104, -77, 300, 1 << 50]), stages in [0..900u64, 0..7u64, 0..900u64]) {
        let as_pattern = |plane: &swarlife_reference::Plane| {
            let mut pattern = Pattern::default();
            plane.live_cells().for_each(|(x, y)| pattern.add(x, y, 1).unwrap());
            pattern
        };
        let mut plane: swarlife_reference::Plane = cells.into_iter().map(|(x, y)| (x as i64 + corner, y as i64 - corner)).collect();
        let mut engine = SparsePlane::new(&as_pattern(&plane), &Settings::default().with_workers(testing::workers(3))).unwrap();
        engine.field.min_share = 1;
        for generations in stages {
            (0..generations).for_each(|_| plane = plane.next(&swarlife_reference::Rule::new(&[3], &[2, 3])));
            engine.advance(generations).unwrap();
            prop_assert_eq!(engine.cells().unwrap().into_pattern().unwrap(), as_pattern(&plane));
        }
    }
}

/// Returns a pattern of `count` objects, mostly spaceships, in any orientation and scattered over a
/// square of `side` cells. Many fly alone for some legs before they meet something.
fn scattered_objects(seed: u64, count: u64, side: u64) -> Pattern {
    let mut pattern = Pattern::default();
    for object in 0..count {
        let random = |index: u64| crate::cells::soup::mix(seed ^ (4 * object + index));
        let picture = OBJECTS[(random(0) % 8) as usize];
        let [left, top] = [1, 2].map(|index| (random(index) % side) as i64);
        let [flip_x, flip_y, turn] = [0, 1, 2].map(|bit| random(3) >> bit & 1 == 1);
        for (y, row) in (0..).zip(picture.split('/')) {
            for (x, _) in row.match_indices('*') {
                let (x, y) =
                    (if flip_x { -(x as i64) } else { x as i64 }, if flip_y { -y } else { y });
                let (x, y) = if turn { (y, x) } else { (x, y) };
                pattern.add(left + x - 300, top + y - 300, 1).unwrap();
            }
        }
    }
    pattern
}

#[test]
fn spaceships_that_leave_the_tiles_still_meet_what_they_should() {
    let (mut taken_out, mut put_back) = (0, 0);
    for seed in 0..24u64 {
        let pattern = scattered_objects(seed << 32, 20 + 10 * (seed % 8), 900);
        let settings = Settings::default().with_workers(testing::workers(1 + seed as usize % 3));
        let area = crate::Area { left: -1200, top: -1200, width: 2700, height: 2700 };
        let mut dense = crate::Dense::new(pattern.to_board(area).unwrap(), &settings).unwrap();
        let mut engine = SparsePlane::new(&pattern, &settings).unwrap();
        engine.field.min_share = 1;
        for generations in [193, 380, 5, 499, 97, 400] {
            engine.advance(generations).unwrap();
            dense.advance(generations).unwrap();
            let expected = Pattern::from_board(dense.board(), area.left, area.top).unwrap();
            assert_eq!(engine.cells().unwrap().into_pattern().unwrap(), expected, "seed {seed}");
            assert_eq!(engine.population().unwrap(), dense.population().into());
            let fleet = &engine.field.fleet;
            taken_out += fleet.ships_after(0).count();
            put_back += fleet.len() - fleet.ships_after(0).count();
        }
    }
    assert!(taken_out > 500 && put_back > 500, "{taken_out} and {put_back}");
}

#[test]
fn a_world_whose_tiles_repeat_is_not_jumped_through_while_a_spaceship_flies() {
    let mut pattern = Pattern::default();
    pattern.add_rows(10, 10, &[0b010, 0b100, 0b111]).unwrap();
    pattern.add(-200, 0, 0x3FF).unwrap();
    let mut engine = SparsePlane::new(&pattern, &Settings::default()).unwrap();
    engine.advance(600_000).unwrap();
    let cells = engine.cells().unwrap().into_pattern().unwrap();
    let live = cells.bounding_box().unwrap();
    assert_eq!(engine.field.fleet.len(), 1);
    assert_eq!(live.top + live.height as i64, 150_013);
}

/// An observer that asks to stop at pseudo-random moments, which its seed determines.
struct RandomStopper(AtomicU64);

impl Observer for RandomStopper {
    fn should_stop(&self) -> bool {
        crate::cells::soup::mix(self.0.fetch_add(1, Relaxed)).is_multiple_of(16)
    }
}

proptest! {
    #![proptest_config(testing::config(30))]

    /// These boards have several squares of 8x8 tiles and are too large for the reference
    /// simulator, so they are compared with the dense engine.
    #[test]
    fn threads_stops_and_limits_do_not_change_the_cells(
        case in cases(around_multiples(8 * SIDE, 3), around_multiples(8 * SIDE, 3), 1..200u64),
        limit in prop::option::of(50_000..500_000u64), is_infinite: bool, seed: u64,
    ) {
        prop_assume!(!case.rule.has_b0());
        let (settings, observer) = (case.settings().with_max_memory(limit), RandomStopper(seed.into()));
        // A patch of soup where four regions meet, or where the edges do.
        let (patch, corner) = (case.soup.board(60, 60, &settings.workers).unwrap(), 8 * SIDE - 30);
        let (width, height) = if is_infinite { (2 * corner + 60, 2 * corner + 60) } else { (case.width, case.height) };
        let mut start = Board::new(width, height).unwrap();
        (0..3600).for_each(|at| start.set((corner + at % 60) % width, (corner + at / 60) % height, patch.get(at % 60, at / 60)));
        let pattern = Pattern::from_board(&start, 0, 0).unwrap();

        let run = |field: &mut super::field::Field| {
            field.min_share = 1;
            let (mut total, mut outcome) = (0, Ok(()));
            while total < case.generations && outcome.is_ok() {
                let done;
                (done, outcome) = field.advance(case.generations - total, &observer);
                total += done;
            }
            total
        };
        let mut dense = crate::Dense::new(start.try_clone().unwrap(), &settings).unwrap();
        if is_infinite {
            let mut engine = SparsePlane::new(&pattern, &settings).unwrap();
            dense.advance(run(&mut engine.field)).unwrap();
            prop_assert_eq!(engine.population().unwrap(), dense.population().into());
            prop_assert_eq!(engine.cells().unwrap().into_pattern().unwrap(), Pattern::from_board(dense.board(), 0, 0).unwrap());
        } else {
            let mut engine = Sparse::new(start, &settings).unwrap();
            dense.advance(run(&mut engine.field)).unwrap();
            engine.is_board_current = false;
            prop_assert_eq!(engine.population(), dense.population());
            prop_assert_eq!(engine.board(), dense.board());
        }
    }
}

#[test]
fn a_world_that_repeats_is_jumped_through_exactly() {
    // A glider takes 4 x 70 generations to circle this torus.
    let mut start = Board::new(70, 70).unwrap();
    [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].into_iter().for_each(|(x, y)| start.set(x, y, true));
    let settings = Settings::default().with_topology(Topology::Torus);
    let after = |generations| {
        let mut engine = Sparse::new(start.try_clone().unwrap(), &settings).unwrap();
        engine.advance(generations).unwrap();
        Box::new(engine).into_board()
    };
    for generations in [1_000_000_000_001, u64::MAX] {
        assert_eq!(after(generations), after(generations % 280));
    }
}

#[test]
fn a_glider_leaves_no_tiles_behind_it_and_growth_ends_at_the_limit() {
    let mut glider = Pattern::default();
    glider.add_rows(0, 0, &[0b010, 0b100, 0b111]).unwrap();
    let settings = Settings::default().with_max_memory(Some(200_000));
    SparsePlane::new(&glider, &settings).unwrap().advance(300_000).unwrap();
    let explosive = settings.with_rule("B1/S".parse().unwrap());
    assert!(matches!(
        SparsePlane::new(&glider, &explosive).unwrap().advance(300_000),
        Err(Error::OutOfMemory { .. })
    ));
}

#[test]
fn running_out_of_memory_leaves_the_board_at_the_generation_reported() {
    let mut start = Board::new(400, 400).unwrap();
    start.add(200, 200, Soup::new(1).board(64, 1, &testing::workers(1)).unwrap().row_words(0)[0]);
    let settings =
        Settings::default().with_rule("B13/S1".parse().unwrap()).with_max_memory(Some(20_000));
    for stride in 1..14 {
        let mut engine = Sparse::new(start.try_clone().unwrap(), &settings).unwrap();
        let mut total = 0;
        loop {
            let (done, outcome) = engine.advance_while_able(stride, &());
            total += done;
            if outcome.is_err() {
                break;
            }
        }
        let mut dense = crate::Dense::new(start.try_clone().unwrap(), &settings).unwrap();
        dense.advance(total).unwrap();
        assert_eq!(engine.board(), dense.board());
    }
}
