//! The table of swarlife's engines, the automatic choice among them, and the search for cycles.
//!
//! Each engine has an [`Entry`], which says what worlds and rules it runs and starts it. The
//! command line, the tests and the benchmarks all read this one table. Start with [`auto()`] for
//! the engine that users get by default, or with [`advance_until_cycle`] for the search.
//!
//! ```
//! use swarlife_core::{Settings, Soup};
//!
//! let settings = Settings::default();
//! for entry in swarlife_engines::all().iter().filter(|entry| entry.takes_boards()) {
//!     let mut engine = entry.start(Soup::new(7).board(63, 65, &settings.workers)?, &settings)?;
//!     engine.advance(100)?;
//!     assert_eq!(engine.population(), 329, "{}", entry.name());
//! }
//! # Ok::<(), swarlife_core::Error>(())
//! ```
//!
//! The features `cuda` and `wgpu` give [`gpu()`] and [`auto()`] their two ways to a GPU.
#![forbid(unsafe_code)]

mod auto;
mod blinking;
mod cycle;
mod entry;
mod sparse_board;
mod support;
mod table;

pub use cycle::{CycleFinder, CycleSearch, advance_until_cycle, find_transient, smallest_period};
pub use entry::Entry;
pub use support::{Cause, Unsupported};
pub use swarlife_gpu::{Survey, survey};
pub use table::{all, auto, by_name, choices, dense, gpu, naive, sparse};
#[doc(hidden)]
pub use {
    cycle::{Repeat, find_cycle, first_period_of, gaps},
    swarlife_gpu::ensure_not_forked,
};
