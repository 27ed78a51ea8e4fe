//! Helpers for the integration tests that span several crates.
//!
//! [`golly`] runs Golly for comparison, [`known_soups`] lists random boards with recorded results,
//! and [`engines_and_isas`] lists the engines to run a case on.

pub mod golly;
mod soups;

pub use soups::{KnownSoup, known_soups};

use proptest::test_runner::{Config, RngSeed};
use std::io::Write;
use swarlife_core::{Board, Isa, Settings, Workers};
use swarlife_engines::Entry;
use swarlife_formats::{CellsView, Format, Metadata};

/// Reports on standard error that `test` was skipped, and why.
///
/// Panics instead if `SWARLIFE_NO_SKIPS` is set, as it is in CI, where everything is installed.
pub fn skip(test: &str, reason: &str) {
    assert!(std::env::var_os("SWARLIFE_NO_SKIPS").is_none(), "{test} cannot run: {reason}");
    // Written directly, because the test harness hides what `eprintln!` prints.
    std::io::stderr().write_all(format!("SKIPPED {test}: {reason}\n").as_bytes()).unwrap();
}

/// Returns the folder of pattern files that `SWARLIFE_PATTERNS` names.
///
/// If the variable is not set, `test` is [skipped](skip), and the result is `None`.
pub fn real_patterns(test: &str) -> Option<std::path::PathBuf> {
    let folder = std::env::var_os("SWARLIFE_PATTERNS");
    if folder.is_none() {
        skip(test, "SWARLIFE_PATTERNS does not name a folder of patterns");
    }
    folder.map(Into::into)
}

/// Returns the configuration for a property test of `cases` cases. The seed is fixed unless
/// `PROPTEST_RNG_SEED` sets another.
pub fn config(cases: u32) -> Config {
    let mut config = Config { cases, failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

/// Creates a thread pool of `count` threads.
pub fn workers(count: usize) -> Workers {
    Workers::new(count.try_into().unwrap())
}

/// Returns each engine that supports a board with `settings`, once for each available instruction
/// set that it uses, paired with settings that select that set.
///
/// Panics if one of the engines fails to start.
pub fn engines_and_isas(settings: &Settings) -> Vec<(Entry, Settings)> {
    let mut all = Vec::new();
    for &entry in swarlife_engines::all().iter().filter(|entry| entry.supports(settings).is_ok()) {
        for isa in Isa::available() {
            let settings = settings.clone().with_isa(isa);
            let engine =
                (entry.start(Board::new(2, 2).unwrap(), &settings)).unwrap_or_else(|error| {
                    panic!("{} claims {settings:?}, but: {error}", entry.name())
                });
            if engine.isa() == isa {
                all.push((entry, settings));
            }
        }
    }
    all
}

/// Returns `board` after the engine `entry` has advanced it by `generations`.
pub fn advanced(entry: Entry, board: Board, settings: &Settings, generations: u64) -> Board {
    let mut engine = entry.start(board, settings).unwrap();
    engine.advance(generations).unwrap();
    engine.into_board()
}

/// Returns the bytes of a file that holds `cells` and `metadata` in `format`.
pub fn written(format: Format, cells: CellsView<'_>, metadata: &Metadata) -> Vec<u8> {
    let mut bytes = Vec::new();
    swarlife_formats::write(&mut bytes, format, cells, metadata).unwrap();
    bytes
}
