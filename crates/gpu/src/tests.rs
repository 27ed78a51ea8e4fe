//! Tests both back ends against the reference engine. The plans are forced, so that even small
//! boards have every kind of boundary between threads and tiles.
//!
//! CUDA runs on the stand-in for its driver, and wgpu on a software adapter such as lavapipe.

mod faults;
mod ptxas;
mod rows;

use crate::card::Card;
use crate::cuda::Cuda;
use crate::driver::Driver;
use crate::engine::{Gpu, prepare};
use crate::kernel::{Shape, Sides};
use crate::plan::Plan;
use crate::tiles::Tiles;
use crate::wgpu::Wgpu;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use std::sync::Arc;
use swarlife_core::{Engine, Sampler, Settings, Soup, Topology, Workers};
use swarlife_tests::{config, skip};

fn stand_in() -> Arc<Card<Cuda>> {
    cuda_stand_in::install();
    Card::open(0, &Cuda::list().unwrap().unwrap()[0].info).unwrap()
}

/// Returns wgpu's last adapter, which is a software one if there is any. If there is no adapter,
/// reports `test` as skipped.
fn software_adapter(test: &str) -> Option<(usize, swarlife_core::DeviceInfo)> {
    let last = Wgpu::list()
        .and_then(|list| list.unwrap().into_iter().map(|it| it.info).enumerate().next_back());
    last.or_else(|| {
        skip(test, "there is no Vulkan driver; Debian's mesa-vulkan-drivers has one");
        None
    })
}

#[derive(Clone, Debug)]
struct GpuCase {
    rule: String,
    topology: Topology,
    size: (usize, usize),
    seed: u64,
    /// The generations of each call.
    calls: [u64; 2],
    /// The first generation to sample, and the interval.
    samples: Option<(u64, u64)>,
    plan: Plan,
}

/// Rules that are always tested. Under the second, one wrong cell spreads at the speed of light and
/// never heals.
const FIXED_RULES: [&str; 4] = ["B3/S23", "B1357/S02468", "B0246/S1358", "B2/S34H"];

fn any_rule() -> impl Strategy<Value = String> {
    let random = (0..1u32 << 18, select(&[(8, ""), (8, ""), (6, "H"), (4, "V")])).prop_map(
        |(bits, (most, suffix))| {
            let digits = |set: u32| {
                (0..=most).filter(|n| set >> n & 1 == 1).map(|n| n.to_string()).collect::<String>()
            };
            format!("B{}/S{}{suffix}", digits(bits), digits(bits >> 9))
        },
    );
    // Rules that depend on where the neighbours are have far more gates, so they are drawn less
    // often.
    let others = "B2-a/S12|B3/S2-i34q|MAP[A-Za-z0-9+/]{6}([A-Za-z0-9+/]{16}([A-Za-z0-9+/]{64})?)?";
    prop_oneof![2 => select(&FIXED_RULES).prop_map(str::to_owned), 2 => random, 1 => others]
}

fn cases(
    rules: impl Strategy<Value = String>,
    shapes: &'static [(u32, u32)],
    sides: Sides,
    widths: impl Strategy<Value = usize>,
    heights: impl Strategy<Value = usize>,
) -> impl Strategy<Value = GpuCase> {
    let whole = || Just(1 << 20);
    let tile_size =
        (prop_oneof![2 => whole(), 1 => 1..4usize], prop_oneof![2 => whole(), 1 => 9..50usize]);
    let plan = (select(shapes), tile_size, 1..4usize, prop_oneof![whole(), 1..99usize], 1..6usize)
        .prop_map(move |((words, depth), (columns, rows), margins, staging_words, blocks)| Plan {
            shape: Shape { words, depth, sides },
            tile_size: (64 * columns.min(1 << 18), rows),
            margin: (margins * depth as usize).next_multiple_of(words as usize),
            staging_words,
            blocks: Some(blocks),
        });
    let topology = select(&[Topology::Plane, Topology::Torus]);
    let samples = prop::option::weighted(0.4, (0..5u64, prop_oneof![Just(1), 1..20u64]));
    (rules, topology, (widths, heights), any::<u64>(), [0..20u64, 1..40u64], samples, plan)
        .prop_map(|(rule, topology, size, seed, calls, samples, mut plan)| {
            // Each tile has a launch for each of its neighbours, so there must not be very many.
            plan.tile_size.0 = plan.tile_size.0.max((size.0 / 4).next_multiple_of(64));
            GpuCase { rule, topology, size, seed, calls, samples, plan }
        })
}

/// Generates widths up to `most`, half of which are on or beside multiples of `step`.
fn widths(step: usize, most: usize) -> impl Strategy<Value = usize> {
    let beside = (0..=most / step, 0..3usize)
        .prop_map(move |(times, by)| (times * step + by).saturating_sub(1).max(1));
    prop_oneof![beside, 1..most]
}

fn check<D: Driver>(card: &Arc<Card<D>>, case: &GpuCase) {
    let settings =
        Settings::default().with_any_rule(case.rule.parse().unwrap()).with_topology(case.topology);
    let board = || Soup::new(case.seed).board(case.size.0, case.size.1, &Workers::one()).unwrap();
    let run = |engine: &mut dyn Engine| {
        let mut samples = Vec::new();
        let mut record = |generation, population| samples.push((generation, population));
        let mut sampler = match case.samples {
            Some((first, every)) => Sampler::new(0, first, every.try_into().unwrap(), &mut record),
            None => Sampler::never(),
        };
        let boards = case.calls.map(|generations| {
            assert_eq!(
                engine.advance_sampled(generations, &mut sampler, &()).unwrap(),
                generations
            );
            let population = case.samples.map(|_| engine.try_population().unwrap());
            (population, engine.try_board().unwrap().try_clone().unwrap())
        });
        (boards, samples)
    };
    let resident = prepare(card.clone(), &case.plan, &board(), &settings).unwrap();
    let mut reference = swarlife_engines::naive().start(board(), &settings).unwrap();
    assert_eq!(run(&mut Gpu::new(resident, board(), &settings)), run(&mut *reference));
}

fn check_all<D: Driver>(card: &Arc<Card<D>>, count: u32, cases: impl Strategy<Value = GpuCase>) {
    let passes = |case| {
        check(card, &case);
        Ok(())
    };
    TestRunner::new(config(count)).run(&cases, passes).unwrap();
}

#[test]
fn ptx_matches_the_reference_in_small_shapes_with_any_rule() {
    let shapes = &[(1, 2), (1, 4), (2, 3), (4, 2)];
    check_all(
        &stand_in(),
        60,
        cases(any_rule(), shapes, Sides::Shuffled, widths(32, 300), 1..70usize),
    );
}

#[test]
fn ptx_matches_the_reference_in_the_shapes_of_real_cards() {
    let (rules, shapes) =
        (select(&FIXED_RULES[..3]).prop_map(str::to_owned), &[(4, 8), (2, 16), (1, 8), (4, 6)]);
    check_all(
        &stand_in(),
        24,
        cases(rules, shapes, Sides::Shuffled, widths(128, 600), 1..130usize),
    );
}

#[test]
fn ptx_matches_the_reference_across_warps_and_blocks() {
    let rules = Just(FIXED_RULES[1].to_owned());
    check_all(
        &stand_in(),
        10,
        cases(rules, &[(1, 2)], Sides::Shuffled, widths(960, 4000), 20..60usize),
    );
}

/// Tests few kinds of kernel, because lavapipe takes a good part of a second to compile each.
#[test]
fn wgsl_matches_the_reference() {
    let Some((index, info)) = software_adapter("the WGSL kernel") else { return };
    let (card, sides) = (Card::<Wgpu>::open(index, &info).unwrap(), Sides::Overlapped);
    let rules = || select(&FIXED_RULES).prop_map(str::to_owned);
    check_all(&card, 50, cases(rules(), &[(1, 2)], sides, widths(28, 300), 1..70usize));
    check_all(&card, 10, cases(any_rule(), &[(2, 2)], sides, widths(60, 300), 1..70usize));
    let life = Just(FIXED_RULES[0].to_owned());
    check_all(
        &card,
        20,
        cases(life, &[(2, 4)], sides, (1..2000usize).prop_map(|half| 2 * half), 1..70usize),
    );
}

#[test]
fn wgsl_matches_the_reference_in_the_shape_of_real_cards() {
    let Some((index, info)) = software_adapter("the largest WGSL kernel") else { return };
    let shape = Shape { words: 4, depth: 8, sides: Sides::Overlapped };
    let (size, rule) = ((1001, 150), FIXED_RULES[0].to_owned());
    let plan = Plan { blocks: Some(1), ..Plan::new(shape, size, 1 << 25) };
    let case = GpuCase {
        rule,
        topology: Topology::Plane,
        size,
        seed: 1,
        calls: [8, 33],
        samples: None,
        plan,
    };
    check(&Card::<Wgpu>::open(index, &info).unwrap(), &case);
}

proptest! {
    #![proptest_config(config(400))]

    /// Checks the tile and buffer sizes that are chosen for boards that are far larger than a test
    /// could run.
    #[test]
    fn plans_keep_their_limits_for_any_board(
        powers in (0.0..38.0, 0.0..38.0f64).prop_filter("it fits a large card", |(x, y)| x + y < 38.0 && *y < 30.0),
        wraps: bool,
        (words, depth, sides) in select(&[(4, 8, Sides::Shuffled), (2, 16, Sides::Shuffled), (4, 8, Sides::Overlapped), (2, 4, Sides::Overlapped)]),
        largest_buffer in select(&[1usize << 25, 1 << 28]),
    ) {
        let size = (f64::exp2(powers.0) as usize, f64::exp2(powers.1) as usize);
        let plan = Plan::new(Shape { words, depth, sides }, size, largest_buffer);
        let tiles = Tiles::new(&plan, size, wraps).all;
        let cells: usize = tiles.iter().map(|tile| tile.across.owned.len() * tile.down.owned.len()).sum();
        prop_assert_eq!(cells, size.0 * size.1);
        prop_assert!(tiles.iter().all(|tile| tile.buffer_words() <= largest_buffer));
        if size.0.min(size.1) >= 65_536 {
            let bits = 64.0 * tiles.iter().map(|tile| tile.buffer_words()).sum::<usize>() as f64;
            prop_assert!(bits / (cells as f64) < if tiles.len() == 1 { 2.33 } else { 2.55 }, "{}", bits / cells as f64);
        }
    }
}
