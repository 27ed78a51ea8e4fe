//! Estimates the cost of the sparse engine. The unit is the time of one dense generation.

use swarlife_core::{Activity, Sampler, Settings};

/// The time to move a board that is full of cells into the sparse engine and back, in generations
/// of the dense engine.
const HANDOVER: f64 = 40.0;
/// The cost of counting the population, in generations of the engine that counts it.
const SPARSE_SAMPLE: f64 = 10.0;
const DENSE_SAMPLE: f64 = 0.5;

/// Returns how many threads a board with this many cells can keep busy.
pub fn busy_threads(cells: f64, settings: &Settings) -> f64 {
    (settings.workers.count() as f64).min(cells / 1e6).max(1.0)
}

/// Returns the time of a generation with the sparse engine, relative to the dense engine, on a
/// board with this many cells.
///
/// The sparse engine's threads synchronise far more often, so more threads favour the dense engine
/// a little. Frequent population samples favour it too.
pub fn sparse_cost(
    activity: Activity,
    cells: f64,
    settings: &Settings,
    sampler: &Sampler<'_>,
) -> f64 {
    let [sparse, dense] =
        [SPARSE_SAMPLE, DENSE_SAMPLE].map(|cost| 1.0 + cost / sampler.every().get() as f64);
    activity.awake
        * Activity::COST_WHEN_ALL_AWAKE
        * (0.95 + 0.05 * busy_threads(cells, settings))
        * sparse
        / dense
}

/// Returns the time to move to the sparse engine and back, in generations of the dense engine,
/// divided among the `left` generations.
pub fn handover_cost(activity: Activity, left: u64) -> f64 {
    (1.0 + HANDOVER * activity.occupied) / left as f64
}
