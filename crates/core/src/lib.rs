//! Bit-packed boards and fast engines for Conway's Game of Life and its relatives.
//!
//! A [`Board`] holds one bit a cell. An [`Engine`] takes a board, advances it in place under the
//! [`Settings`] it was given, and hands it back. [`Dense`] is the fast engine, and [`Swar`] the
//! one to read first. [`Sparse`] skips what has settled. On the infinite plane the cells are a
//! [`Plane`], and the engines are [`PlaneEngine`]s.
//!
//! ```
//! use swarlife_core::{Dense, Engine, Settings, Soup, Topology};
//!
//! let settings = Settings::default().with_topology(Topology::Torus);
//! let board = Soup::new(7).board(1000, 777, &settings.workers)?;
//! let mut engine = Dense::new(board, &settings)?;
//! engine.advance(500)?;
//! assert_eq!(engine.population(), 41_503);
//! # Ok::<(), swarlife_core::Error>(())
//! ```
//!
//! [`Lookup`] and [`LiveSet`] are classic algorithms, to compare with. A [`Band`] is one process's
//! part of a board. [`advance_matrix`] works on a caller's own matrix of 0 and 1 instead.

mod band;
mod board;
mod caches;
mod census;
mod circuit;
mod dense;
mod density;
mod device;
mod engine;
mod error;
mod frame;
mod live_set;
mod lookup;
mod matrix;
mod memory;
mod pattern;
mod plane;
mod quadtree;
mod rule;
mod sampler;
mod simd;
mod soup;
mod sparse;
mod square;
mod swar;
mod sweep;
#[cfg(test)]
mod testing;
mod topology;
mod workers;

pub use band::{Band, Border};
pub use board::Board;
pub use census::Digest;
pub use circuit::{Gate, GateList, RuleCircuit};
pub use dense::Dense;
pub use density::{Density, Viewport};
pub use device::{Device, DeviceInfo};
pub use engine::{Engine, Observer, PlaneEngine, Settings};
pub use error::{Error, Result};
pub use live_set::{LiveSet, LiveSetPlane};
pub use lookup::Lookup;
pub use matrix::advance_matrix;
pub use memory::{available_memory, ensure_memory};
pub use pattern::{Area, Block, Pattern};
pub use plane::Plane;
pub use quadtree::{Node, Quadtree, TreeBuilder};
pub use rule::{Neighbourhood, Rule};
pub use sampler::Sampler;
pub use simd::Isa;
pub use soup::Soup;
pub use sparse::{Activity, Sparse, SparsePlane};
pub use square::{Square, SquareStepper};
pub use swar::Swar;
pub use topology::{Edges, Topology};
pub use workers::Workers;
