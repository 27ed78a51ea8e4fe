//! What the benchmarks share.

use swarlife_core::{Board, Soup, Workers};

/// The board that all benchmarks start from: half alive, seed 1.
pub fn soup(width: usize, height: usize) -> Board {
    Soup::new(1).board(width, height, &Workers::all()).expect("a benchmark's board fits in memory")
}

/// False in a smoke run, under `cargo test`, which only checks that the code works.
pub fn is_timing() -> bool {
    std::env::args().any(|argument| argument == "--bench")
}

/// The side to use for a board.
pub fn side(when_timing: usize) -> usize {
    if is_timing() { when_timing } else { when_timing.min(256) }
}
