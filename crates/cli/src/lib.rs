//! A fast, exact engine for Conway's Game of Life and its relatives.
//!
//! A [`Universe`] is a bounded board or the infinite plane, with a rule and an engine.
//!
//! ```
//! use swarlife::Universe;
//!
//! let r_pentomino = [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)];
//! let mut universe = Universe::builder().points(r_pentomino)?;
//! universe.advance(1 << 40)?;
//! assert_eq!(universe.population()?, 116);
//! # Ok::<(), swarlife::Error>(())
//! ```
//!
//! With `default-features = false` this is only the library. The features `cuda` and `wgpu` add the
//! GPUs, and `cli` the program. `docs/library.md` in the repository is a short guide.
#![forbid(unsafe_code)]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod program;

pub use swarlife_core::{
    AnyRule, Area, Board, CellCounts, Cycle, Device, DeviceInfo, Digest, Edges, Isa, Noise,
    Observer, Pattern, Quadtree, RangeRule, Rule, Sampler, Settings, Soup, StateRule, Topology,
    Tube, Viewport, Workers,
};
pub use swarlife_engines as engines;
pub use swarlife_formats as formats;
pub use swarlife_formats::{Bounds, Cells, CellsView, Format, ReadOptions, WorldRule};
pub use swarlife_universe::{
    Builder, Census, Changes, Deadline, Ensemble, Error, Fate, Identity, Kind, KnownPattern,
    Monitor, Picture, Result, Scale, SearchRecord, Soups, Start, Symmetry, Universe,
};

/// A placeholder that makes rustdoc test the examples in the README.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

/// A placeholder that makes rustdoc test the examples in the library guide.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Guide;
