//! Times the workloads of `swarlife bench` with criterion, so that the two can check each other.

use criterion::{BatchSize, Criterion, SamplingMode, criterion_group, criterion_main};
use swarlife_benches::is_timing;
use swarlife_core::{Plane, Settings};
use swarlife_engines::Entry;
use swarlife_formats::Cells;
use swarlife_harness::Workload;

/// The engines that finish each workload within about a second.
const ENGINES: [(&str, &[&str]); 5] = [
    ("cache", &["auto", "dense", "sparse", "swar", "lookup"]),
    ("ram", &["auto", "dense"]),
    ("settle", &["auto", "dense", "sparse"]),
    ("sparse", &["auto", "sparse", "set"]),
    ("future", &["auto", "hashlife"]),
];

/// Returns `cells` after `generations`. This covers what `bench` times: starting the engine,
/// running it, and getting plain cells back.
fn advanced(entry: Entry, cells: Cells, settings: &Settings, generations: u64) -> Cells {
    let plane = match cells {
        Cells::Board(board) => {
            let mut engine = entry.start(board, settings).unwrap();
            engine.advance(generations).unwrap();
            return Cells::Board(engine.into_board());
        }
        Cells::Pattern(pattern) => Plane::Pattern(pattern),
        Cells::Tree(tree) => Plane::Tree(tree),
    };
    let mut engine = entry.start_on_plane(plane, settings).unwrap();
    engine.advance(generations).unwrap();
    engine.cells().unwrap().into()
}

fn workloads(criterion: &mut Criterion) {
    for (workload, (name, engines)) in Workload::standard().iter().zip(ENGINES) {
        assert_eq!(workload.name(), name);
        let settings = workload.settings(&Settings::default());
        let generations = if is_timing() { workload.generations() } else { 1 };
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        for &engine in engines {
            let entry = swarlife_engines::by_name(engine).unwrap();
            group.bench_function(engine, |bencher| {
                bencher.iter_batched(
                    || workload.cells(&settings.workers).unwrap(),
                    |cells| advanced(entry, cells, &settings, generations),
                    BatchSize::PerIteration,
                );
            });
        }
    }
}

criterion_group!(benches, workloads);
criterion_main!(benches);
