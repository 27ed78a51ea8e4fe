//! What the benchmarks share.

pub mod ceiling;

use swarlife_core::{Board, Soup, Workers};

/// The board that all benchmarks start from: half alive, seed 1.
pub fn soup(width: usize, height: usize) -> Board {
    Soup::new(1).board(width, height, &Workers::all()).expect("a benchmark's board fits in memory")
}

/// The side to use for a board. A smoke run, under `cargo test`, only checks that the code works.
pub fn side(when_timing: usize) -> usize {
    if std::env::args().any(|argument| argument == "--bench") {
        when_timing
    } else {
        when_timing.min(256)
    }
}
