//! Bit-packed boards and fast engines for Conway's Game of Life and its relatives.
//!
//! Most programs want the `swarlife` crate instead, whose `Universe` puts these parts together.
//!
//! A [`Board`] stores one bit for each cell. An [`Engine`] takes a board, advances it in place
//! under the [`Settings`] it was given, and hands it back. [`Dense`] is the fast engine, and
//! [`Swar`] is the one to read first. [`Sparse`] skips the parts of a board that have settled. On
//! the infinite plane the cells are a [`Plane`], and the engines are [`PlaneEngine`]s.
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
//! [`Naive`], [`Lookup`] and [`LiveSet`] are classic algorithms, kept for comparison. A [`Batch`]
//! advances many small boards at once. A [`Band`] is one process's part of a board that is spread
//! over several. [`advance_matrix`] works on a caller's own matrix of 0 and 1, with no [`Board`].
//!
//! To read the source, start with `cells/board.rs` and `engines/traits.rs`, and then the `swar`
//! engine in `engines/classic/`. `rule/` parses rules, `circuit/` turns them into logic gates,
//! `simd/` applies those gates to vector registers, `noise/` chooses random cells, and `system/`
//! provides memory and threads.

mod cells;
mod circuit;
mod engines;
mod error;
mod noise;
mod rule;
mod simd;
mod system;
#[cfg(test)]
mod testing;

pub use cells::area::Area;
pub use cells::board::Board;
pub use cells::density::{Density, Viewport};
pub use cells::digest::Digest;
pub use cells::pattern::{Block, Pattern};
pub use cells::plane::Plane;
pub use cells::quadtree::{Node, Quadtree, TreeBuilder};
pub use cells::soup::Soup;
pub use cells::topology::{Edges, Topology};
pub use cells::tube::Tube;
pub use circuit::{Gate, GateList, RuleCircuit};
pub use engines::band::{Band, Border};
pub use engines::batch::{Batch, CellCounts, Cycle};
pub use engines::classic::{LiveSet, LiveSetPlane, Lookup, Naive, NaivePlane, Swar};
pub use engines::dense::Dense;
pub use engines::matrix::advance_matrix;
pub use engines::sampler::Sampler;
pub use engines::sparse::{Activity, Sparse, SparsePlane};
pub use engines::square::{Square, SquareStepper};
pub use engines::{Engine, Halt, Observer, PlaneEngine, Settings};
pub use error::{Error, Result};
pub use noise::Noise;
pub use rule::{AnyRule, Family, MapRule, Neighbourhood, RangeRule, Rule, StateRule};
pub use simd::Isa;
pub use system::device::{Device, DeviceInfo};
#[doc(hidden)]
pub use system::memory::try_with_capacity;
pub use system::memory::{Pages, available_memory, ensure_memory};
pub use system::workers::Workers;
#[doc(hidden)]
pub use {
    cells::area::Window,
    cells::planes::{BitPlanes, MOST_PLANES, plane_bits, planes_for},
    cells::quadtree::Part,
    cells::quadtree::{StateNode, StateTree},
    cells::sorted,
    cells::states::{PlaneWords, pack_states, unpack_states},
    circuit::anneal,
    engines::Relay,
    engines::RowEngine,
    engines::band::StartRowEngine,
    engines::batch::{History, Recording},
    engines::range::RangePlane,
    engines::small_plane::SmallPlane,
    engines::sparse_states::{SparseStates, SparseStatesPlane},
    rule::states::file::MOST_RULE_FILE_BYTES,
    system::prefetch::prefetch,
};
