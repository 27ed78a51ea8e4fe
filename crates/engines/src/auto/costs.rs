//! What the sparse engine costs. The unit is the time of one generation of the dense engine.

use swarlife_core::{Activity, Sampler, Settings};

/// A generation of the sparse engine with every tile awake.
const SPARSE_GENERATION: f64 = 2.6;
/// Moving a board that is full of cells into the sparse engine and back.
const HANDOVER: f64 = 40.0;
/// Counting the cells, in generations of the engine that counts them.
const SPARSE_SAMPLE: f64 = 10.0;
const DENSE_SAMPLE: f64 = 0.5;

/// The threads that a board of this many cells keeps busy.
pub fn busy_threads(cells: f64, settings: &Settings) -> f64 {
    (settings.workers.count() as f64).min(cells / 1e6).max(1.0)
}

/// A sparse generation on a board of this many cells. Sparse's threads meet far more often, so
/// more of them favour dense a little. So do frequent samples.
pub fn sparse_cost(
    activity: Activity,
    cells: f64,
    settings: &Settings,
    sampler: &Sampler<'_>,
) -> f64 {
    let [sparse, dense] =
        [SPARSE_SAMPLE, DENSE_SAMPLE].map(|cost| 1.0 + cost / sampler.every().get() as f64);
    activity.awake * SPARSE_GENERATION * (0.95 + 0.05 * busy_threads(cells, settings)) * sparse
        / dense
}

/// The move to the sparse engine and back, shared out over the generations that are `left`.
pub fn handover_cost(activity: Activity, left: u64) -> f64 {
    (1.0 + HANDOVER * activity.occupied) / left as f64
}
