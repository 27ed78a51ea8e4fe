//! The one table of swarlife's engines, which the command line, the tests and the benchmarks read.
//!
//! ```
//! use swarlife_core::{Settings, Soup};
//!
//! let settings = Settings::default();
//! for entry in swarlife_engines::all() {
//!     let mut engine = entry.start(Soup::new(7).board(63, 65, &settings.workers)?, &settings)?;
//!     engine.advance(100)?;
//!     assert_eq!(engine.population(), 329, "{}", entry.name());
//! }
//! # Ok::<(), swarlife_core::Error>(())
//! ```
#![forbid(unsafe_code)]

mod naive;

use naive::Naive;
use swarlife_core::{Board, Dense, Engine, Result, Settings, Swar};

/// An engine that can be started.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    name: &'static str,
    description: &'static str,
    start: fn(Board, &Settings) -> Result<Box<dyn Engine>>,
}

impl Entry {
    /// The name by which `--engine` chooses it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it is, in a line.
    pub fn description(&self) -> &'static str {
        self.description
    }

    /// Starts it on `board`. Fails if it cannot run with `settings`, or there is too little memory.
    pub fn start(&self, board: Board, settings: &Settings) -> Result<Box<dyn Engine>> {
        (self.start)(board, settings)
    }
}

const NAIVE: Entry = Entry {
    name: "naive",
    description: "The reference: one cell at a time, on one thread",
    start: |board, settings| Ok(Box::new(Naive::new(board, settings)?)),
};

const SWAR: Entry = Entry {
    name: "swar",
    description: "The baseline: 64 cells at a time, in plain integers",
    start: |board, settings| Ok(Box::new(Swar::new(board, settings)?)),
};

const DENSE: Entry = Entry {
    name: "dense",
    description: "The tuned one: vector instructions, and many generations a trip to memory",
    start: |board, settings| Ok(Box::new(Dense::new(board, settings)?)),
};

/// Every engine, from the simplest.
pub fn all() -> &'static [Entry] {
    &[NAIVE, SWAR, DENSE]
}

/// The choice that is made when a user makes none. The engine that it starts has its own name.
pub fn auto() -> Entry {
    Entry { name: "auto", description: "The fastest engine that supports the world", ..DENSE }
}

/// The engine with this name, which may be `auto`.
pub fn by_name(name: &str) -> Option<Entry> {
    all().iter().copied().chain([auto()]).find(|entry| entry.name == name)
}
