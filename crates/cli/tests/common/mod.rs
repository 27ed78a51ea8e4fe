//! What the tests of the binary share.

mod folder;
pub mod terminal;

pub use folder::*;

pub const BINARY: &str = env!("CARGO_BIN_EXE_swarlife");
