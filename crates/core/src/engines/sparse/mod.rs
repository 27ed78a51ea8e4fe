//! The engine that lets settled regions sleep. `docs/engines.md` explains it.
//!
//! The world is cut into tiles of 52x52 cells, which with a halo of 6 fill 64 rows of one
//! `u64`. A *step* is six generations. A cell that is more than six cells from anything that changed
//! in the last step cannot change in the next, so it is left alone. That covers still lifes and
//! the periods 2, 3 and 6 in one comparison.
//!
//! - [`axis`] says where tiles lie, on a plane, a torus or the infinite plane;
//! - a [`region`] holds 8x8 tiles, and [`tiles`] holds the regions;
//! - [`kernel`] advances the rows of a tile that are awake, which are a [`task`];
//! - [`field`] takes the steps, and in each thread's [`share`] wakes the neighbours of what changed;
//! - [`look`] gives the cells between two steps, and [`populations`] remembers their number;
//! - [`cycle`] notices when the whole world repeats;
//! - [`bounded`] and [`plane`] are the engines, which move cells in and out.

mod activity;
mod axis;
mod bounded;
mod cycle;
mod field;
mod kernel;
mod look;
mod plane;
mod populations;
mod region;
mod share;
mod task;
#[cfg(test)]
mod tests;
mod tiles;
mod tube;

pub use activity::Activity;
pub use bounded::Sparse;
pub use plane::SparsePlane;

/// Generations in a step, and so the depth of the halo.
const STEP: usize = 6;
/// The most cells along a tile's side.
const SIDE: usize = 64 - 2 * STEP;
