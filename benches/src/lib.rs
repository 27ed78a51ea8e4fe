//! Helpers for the criterion benchmarks in `benches/`. Under `cargo test`, the benchmarks run on
//! small boards, only to check that they work.

use swarlife_core::{Board, Soup, Workers};

/// Returns the random board that the benchmarks start from. It is half alive, and its seed is 1.
pub fn soup(width: usize, height: usize) -> Board {
    Soup::new(1).board(width, height, &Workers::all()).expect("a benchmark's board fits in memory")
}

/// Returns whether the benchmarks are being timed. This is false in a smoke run under `cargo test`.
pub fn is_timing() -> bool {
    std::env::args().any(|argument| argument == "--bench")
}

/// Returns the side to use for a board: `when_timing`, but at most 256 in a smoke run.
pub fn side(when_timing: usize) -> usize {
    if is_timing() { when_timing } else { when_timing.min(256) }
}
