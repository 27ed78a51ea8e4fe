//! Benchmarks the dense kernels by rule and instruction set. An "element" is a cell update.

use criterion::measurement::WallTime;
use criterion::{
    BenchmarkGroup, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use std::fmt::Display;
use swarlife_benches::{side, soup};
use swarlife_core::{Isa, Settings, Workers};

/// Times `generations` of the dense engine on a square board. The engine takes the same time on any
/// cells, so one board can go on from sample to sample.
fn time(
    group: &mut BenchmarkGroup<'_, WallTime>,
    id: impl Display,
    settings: &Settings,
    size: usize,
    generations: u64,
) {
    let (side, entry) = (side(size), swarlife_engines::by_name("dense").unwrap());
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .throughput(Throughput::Elements((side * side) as u64 * generations));
    let mut engine = None;
    group.bench_function(id.to_string(), |bencher| {
        let engine = engine.get_or_insert_with(|| entry.start(soup(side, side), settings).unwrap());
        bencher.iter(|| engine.advance(generations).unwrap());
    });
}

fn one_thread() -> Settings {
    Settings::default().with_workers(Workers::one())
}

fn kernels(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernels");
    for isa in Isa::available() {
        for rule in ["Life", "HighLife", "Day & Night", "Seeds", "B1368/S0247", "B2/S34H"] {
            let settings = one_thread().with_isa(isa).with_rule(rule.parse().unwrap());
            time(&mut group, format_args!("{isa}/{rule}"), &settings, 4096, 256);
        }
    }
}

fn one_generation_a_call(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("one generation a call");
    for size in [4096, 32768] {
        time(&mut group, format_args!("dense/{size}"), &one_thread(), size, 1);
    }
}

criterion_group!(benches, kernels, one_generation_a_call);
criterion_main!(benches);
