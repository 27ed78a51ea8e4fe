//! Compares the cells of a small plane with the reference simulator's.

use super::*;
use crate::cells::sorted;
use crate::simd::{Word, WordJob, on_every_word};
use crate::{AnyRule, NaivePlane, Pattern, Plane, PlaneEngine, Soup, Workers};

/// A test that runs the words of cells in its second field under the settings in its first, and compares
/// the cells after each step with the lists in its third.
#[derive(Clone)]
struct CheckSteps<'a>(&'a Settings, &'a [(i64, i64, u64)], &'a [Vec<Coord>]);

impl WordJob for CheckSteps<'_> {
    type Output = ();

    fn run<W: Word>(self) {
        let Self(settings, words, expected) = self;
        let kernel = NewKernel(settings).run::<W>().unwrap();
        let mut plane = SmallPlane { kernel, ..SmallPlane::new(settings).unwrap() };
        // The second time, the plane has old cells to clear and knows the spaceships.
        for _ in 0..2 {
            assert!(plane.load(words));
            for (step, expected) in expected.iter().enumerate() {
                assert!(plane.step());
                assert!(plane.cells() == *expected, "{} at step {step}", settings.any_rule());
            }
        }
    }
}

fn check(rule: &str, words: &[(i64, i64, u64)], steps: usize) {
    let settings = Settings::default().with_any_rule(rule.parse::<AnyRule>().unwrap());
    let mut pattern = Pattern::default();
    words.iter().for_each(|&(x, y, bits)| pattern.add(x, y, bits).unwrap());
    let mut reference = NaivePlane::new(Plane::Pattern(pattern), &settings).unwrap();
    let next = |_| {
        reference.advance(SmallPlane::STEP).unwrap();
        sorted::of_words(reference.cells().unwrap().into_pattern().unwrap().words())
    };
    on_every_word(CheckSteps(&settings, words, &(0..steps).map(next).collect::<Vec<_>>()));
}

#[test]
fn soups_match_the_reference_in_any_rule() {
    let rules = [
        ("Life", 14, 50),
        ("HighLife", 3, 30),
        ("B3/S2-i34q", 3, 20),
        ("B2/S34H", 2, 10),
        ("B1/S1", 1, 9),
    ];
    for (rule, soups, steps) in rules {
        for seed in 0..soups {
            let board =
                Soup::new(seed).board(16 + 60 * (seed as usize % 7 / 6), 16, &Workers::one());
            check(rule, &board.unwrap().live_words().collect::<Vec<_>>(), steps);
        }
    }
}

#[test]
fn gliders_are_put_back_before_they_meet_each_other_or_a_block() {
    for offset in -7..8 {
        let glider = [(0, 0, 0b010), (0, 1, 0b100), (0, 2, 0b111)];
        let opposite =
            [(70 + offset, 70, 0b111), (70 + offset, 71, 0b001), (70 + offset, 72, 0b010)];
        check("Life", &[glider, opposite].concat(), 30);
        check("Life", &[&glider[..], &[(50 + offset, 50, 3), (50 + offset, 51, 3)]].concat(), 35);
    }
}

#[test]
fn gliders_that_fly_side_by_side_leave_the_bitmap_together() {
    let mut plane = SmallPlane::new(&Settings::default()).unwrap();
    for (dx, dy) in [(6, 0), (7, -7), (-2, 12), (14, 14)] {
        let pair = [(0, 0, 2), (0, 1, 4), (0, 2, 7), (dx, dy, 2), (dx, dy + 1, 4), (dx, dy + 2, 7)];
        check("Life", &pair, 40);
        assert!(plane.load(&pair) && (0..60).any(|_| plane.step() && plane.has_settled()));
    }
}

#[test]
fn a_settled_plane_falls_into_its_clusters_and_a_huge_one_is_refused() {
    let mut plane = SmallPlane::new(&Settings::default()).unwrap();
    // Two blocks that are one cell apart, a blinker, and a glider that flies away from them.
    let cells =
        [(0, 0, 0b11011), (0, 1, 0b11011), (20, 0, 0b111), (40, 9, 2), (40, 10, 4), (40, 11, 7)];
    assert!(plane.load(&cells));
    assert!((0..40).any(|_| plane.step() && plane.has_settled()));
    let mut shapes = Vec::new();
    assert!(plane.take_apart(&mut |rows| shapes.push(rows.to_vec())));
    shapes.sort();
    assert_eq!(shapes, [vec![0, 7, 0], vec![2, 4, 7, 0, 0, 0, 0, 0], vec![27, 27]]);
    assert_eq!(plane.cells(), []);
    assert!(!plane.load(&[(0, 0, 1), (5000, 0, 1)]));
}
