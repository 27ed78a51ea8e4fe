//! The one table of swarlife's engines, which the command line, the tests and the benchmarks
//! read, with the automatic choice among them and the search for cycles.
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
#![forbid(unsafe_code)]

mod auto_board;
mod auto_plane;
mod cycle;
mod hot_plane;
mod naive;

pub use cycle::{CycleFinder, CycleSearch, advance_until_cycle, smallest_period};

use auto_board::AutoBoard;
use auto_plane::AutoPlane;
use naive::{Naive, NaivePlane};
use swarlife_core::{
    Board, Dense, Engine, Error, LiveSet, LiveSetPlane, Lookup, Plane, PlaneEngine, Result,
    Settings, Sparse, SparsePlane, Swar,
};
use swarlife_hashlife::HashLife;

type StartOnBoard = fn(Board, &Settings) -> Result<Box<dyn Engine>>;
type StartOnPlane = fn(Plane, &Settings) -> Result<Box<dyn PlaneEngine>>;

/// An engine that can be started.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    name: &'static str,
    description: &'static str,
    on_board: Option<StartOnBoard>,
    on_plane: Option<StartOnPlane>,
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

    /// Whether it runs bounded boards.
    pub fn takes_boards(&self) -> bool {
        self.on_board.is_some()
    }

    /// Whether it runs the infinite plane.
    pub fn takes_the_plane(&self) -> bool {
        self.on_plane.is_some()
    }

    /// Starts it on `board`. Fails if it cannot run with `settings`, or there is too little memory.
    pub fn start(&self, board: Board, settings: &Settings) -> Result<Box<dyn Engine>> {
        let refusal = || {
            Error::Invalid(format!(
                "the {} engine runs only on the infinite plane; use --topology infinite, or another engine",
                self.name
            ))
        };
        self.on_board.ok_or_else(refusal)?(board, settings)
    }

    /// Starts it on the infinite plane. Fails as [`Entry::start`] does.
    pub fn start_on_plane(
        &self,
        cells: Plane,
        settings: &Settings,
    ) -> Result<Box<dyn PlaneEngine>> {
        let refusal = || {
            Error::Invalid(format!(
                "the {} engine needs a bounded board; use --size, or another engine",
                self.name
            ))
        };
        self.on_plane.ok_or_else(refusal)?(cells, settings)
    }
}

/// Every engine, from the simplest.
pub fn all() -> &'static [Entry] {
    &[
        Entry {
            name: "naive",
            description: "The reference: one cell at a time, on one thread",
            on_board: Some(|board, settings| Ok(Box::new(Naive::new(board, settings)?))),
            on_plane: Some(|cells, settings| Ok(Box::new(NaivePlane::new(cells, settings)?))),
        },
        Entry {
            name: "set",
            description: "A classic: a sorted set of the live cells, on one thread",
            on_board: Some(|board, settings| Ok(Box::new(LiveSet::new(board, settings)?))),
            on_plane: Some(|cells, settings| {
                Ok(Box::new(LiveSetPlane::new(&cells.into_pattern()?, settings)?))
            }),
        },
        Entry {
            name: "lookup",
            description: "A classic: a table from 4x4 cells to their middle 2x2",
            on_board: Some(|board, settings| Ok(Box::new(Lookup::new(board, settings)?))),
            on_plane: None,
        },
        Entry {
            name: "swar",
            description: "The baseline: 64 cells at a time, in plain integers",
            on_board: Some(|board, settings| Ok(Box::new(Swar::new(board, settings)?))),
            on_plane: None,
        },
        Entry {
            name: "dense",
            description: "Every cell, with vector instructions: for busy boards",
            on_board: Some(|board, settings| Ok(Box::new(Dense::new(board, settings)?))),
            on_plane: None,
        },
        Entry {
            name: "sparse",
            description: "Tiles that sleep: for boards where little moves, and the infinite plane",
            on_board: Some(|board, settings| Ok(Box::new(Sparse::new(board, settings)?))),
            on_plane: Some(|cells, settings| {
                Ok(Box::new(SparsePlane::new(&cells.into_pattern()?, settings)?))
            }),
        },
        Entry {
            name: "hashlife",
            description: "Remembers squares: for regular patterns on the infinite plane",
            on_board: None,
            on_plane: Some(|cells, settings| Ok(Box::new(HashLife::new(&cells, settings)?))),
        },
    ]
}

/// The choice that is made when a user makes none. What it starts goes by the name of the engine
/// that is running at the time.
pub fn auto() -> Entry {
    Entry {
        name: "auto",
        description: "Whichever is fastest, as the pattern changes",
        on_board: Some(|board, settings| Ok(Box::new(AutoBoard::new(board, settings)?))),
        on_plane: Some(|cells, settings| Ok(Box::new(AutoPlane::new(cells, settings)?))),
    }
}

/// The engine with this name, which may be `auto`.
pub fn by_name(name: &str) -> Option<Entry> {
    all().iter().copied().chain([auto()]).find(|entry| entry.name == name)
}
