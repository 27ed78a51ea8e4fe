//! Gosper's HashLife, for the infinite plane.
//!
//! The plane is a quadtree in which equal squares are one node. Each node caches what its middle
//! becomes, so a pattern that repeats itself in space and time is computed only once.
//!
//! ```
//! use swarlife_core::{Pattern, Plane, PlaneEngine, Settings};
//! use swarlife_hashlife::HashLife;
//!
//! let mut r_pentomino = Pattern::default();
//! r_pentomino.add_rows(0, 0, &[0b110, 0b011, 0b010])?;
//! let mut engine = HashLife::new(&Plane::Pattern(r_pentomino), &Settings::default())?;
//! engine.advance(1 << 60)?;
//! assert_eq!(engine.population()?, 116);
//! # Ok::<(), swarlife_core::Error>(())
//! ```
//!
//! To read the source, start with `store`, which defines the nodes, and then `evolve`, which is the
//! recursion. `engine` chooses the steps and retries one when memory runs out. `table` is the
//! concurrent hash table of nodes, `arena` owns its memory, `collect` is the garbage collector, and
//! `convert` copies cells in and out. `leaves` and `convert_states` have what differs when a rule has
//! more than two states.
#![forbid(unsafe_code)]

mod arena;
mod collect;
mod convert;
mod convert_states;
mod engine;
mod evolve;
mod leaves;
mod store;
mod table;

pub use engine::HashLife;
