//! Tests fetching, sending, copying and counting a range of rows, against the dense engine.

use super::{FIXED_RULES, GpuCase, cases, stand_in, widths};
use crate::engine::{Gpu, prepare};
use crate::kernel::Sides;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use std::num::NonZeroU64;
use std::ops::Range;
use swarlife_core::{Board, Dense, RowEngine, Sampler, Settings, Soup, Workers};
use swarlife_tests::config;

/// Uses every method of two engines, and returns the words and the counts that come out.
fn exercise(
    case: &GpuCase,
    [engine, other]: [&mut dyn RowEngine; 2],
    rows: Range<usize>,
    first_row: usize,
) -> Vec<u128> {
    let mut results = Vec::new();
    engine.advance(case.calls[0]).unwrap();
    other.advance(3).unwrap();
    engine.fetch_rows(rows.clone()).unwrap();
    for y in rows.clone() {
        engine.host_board_mut().edit_row_words(y, |words| words[0] = !words[0]);
    }
    engine.send_rows(rows.clone()).unwrap();
    engine.advance(1).unwrap();
    engine.copy_rows(first_row, other, rows.clone()).unwrap();
    let mut record = |_, population| results.push(population);
    let mut sampler = Sampler::new(0, 0, NonZeroU64::MIN, &mut record);
    engine.advance_counting(rows, case.calls[1], &mut sampler, &()).unwrap();
    let board = engine.try_board().unwrap();
    results
        .extend((0..board.height()).flat_map(|y| board.row_words(y)).map(|&word| u128::from(word)));
    results
}

#[test]
fn rows_move_between_the_host_and_boards_with_different_plans() {
    let card = stand_in();
    let case = || {
        cases(
            Just(FIXED_RULES[1].to_owned()),
            &[(1, 2), (2, 3)],
            Sides::Shuffled,
            widths(64, 250),
            1..70usize,
        )
    };
    let check = |(case, other, places): (GpuCase, GpuCase, [usize; 3])| {
        let (width, height) = case.size;
        let settings = Settings::default()
            .with_any_rule(case.rule.parse().unwrap())
            .with_topology(case.topology);
        let board =
            |seed| -> Board { Soup::new(seed).board(width, height, &Workers::one()).unwrap() };
        let count = places[0] % (height + 1);
        let [start, first_row] = [places[1], places[2]].map(|place| place % (height - count + 1));
        let [mut a, mut b] = [(1, case.plan), (2, other.plan)].map(|(seed, plan)| {
            Gpu::new(
                prepare(card.clone(), &plan, &board(seed), &settings).unwrap(),
                board(seed),
                &settings,
            )
        });
        let [mut c, mut d] = [1, 2].map(|seed| Dense::new(board(seed), &settings).unwrap());
        let rows = start..start + count;
        prop_assert_eq!(
            exercise(&case, [&mut a, &mut b], rows.clone(), first_row),
            exercise(&case, [&mut c, &mut d], rows, first_row)
        );
        Ok(())
    };
    TestRunner::new(config(40))
        .run(&(case(), case(), [0..999usize, 0..999, 0..999]), check)
        .unwrap();
}
