//! The sparse engine, which skips the parts of the world that have settled. `docs/engines.md`
//! explains it.
//!
//! The world is cut into tiles of 52x52 cells, which with a halo of 6 fill 64 rows of one `u64`. A
//! *step* is six generations. A cell that is more than six cells from anything that changed in the
//! last step cannot change in the next, so it *sleeps*: it is not computed. That one comparison
//! covers still lifes and oscillators of periods 2, 3 and 6. A change *wakes* the rows within its
//! *reach*, which is six cells in every direction.
//!
//! Start reading at [`field`], which takes the steps.
//!
//! - [`axis`] says where tiles lie, on a plane, a torus or the infinite plane.
//! - A [`region`] holds 8x8 tiles, and [`tiles`] holds the regions.
//! - [`kernel`] advances the awake rows of tiles, and [`task`] defines its input and output.
//! - [`share`] is one thread's part of a step.
//! - [`look`] computes the cells between two steps, and [`populations`] caches their counts.
//! - On the infinite plane, [`traffic`] moves lone spaceships out of the tiles and into a [`fleet`].
//! - [`cycle`] detects when the whole world repeats.
//! - [`bounded`] and [`plane`] are the public engines, which copy cells in and out with the help of
//!   [`import`] and [`tube`].
//! - [`activity`] estimates whether a board is quiet enough for this engine.

mod activity;
mod axis;
mod bounded;
mod cycle;
mod field;
mod fleet;
mod import;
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
mod traffic;
mod tube;

pub use activity::Activity;
pub use bounded::Sparse;
pub use plane::SparsePlane;

/// The number of generations that tiles advance at a time, called a step. It is also the depth in
/// cells of a tile's halo, the border that it reads from its neighbours.
const STEP: usize = 6;
/// The greatest width and height of a tile, in cells.
const SIDE: usize = 64 - 2 * STEP;
/// The number of tiles along the side of a region, the square in which tiles are grouped. A set of
/// a region's tiles is therefore a `u64` mask, with tile (x, y) in bit 8y + x.
const REGION: usize = 8;
