//! Runs Larger than Life, with each cell's sum of neighbours held in bit planes.
//!
//! A [`pass`] advances one board into another by a few generations. It cuts the cells into [`tile`]s, whose
//! [`rows`] are interleaved so that a cell's side neighbours are in other words. A tile's [`sums`] follow
//! the rule's [plan](crate::rule::range::terms), with the bit-sliced [`arithmetic`], and [`compare`] turns
//! them into next states.
//!
//! The dense engine does passes over a whole [`board`]. On the infinite [`plane`], the sparse engine does
//! them over rectangles that [`cover`] the live cells. Start reading at `SumRows::take_row` in `sums`.

mod arithmetic;
mod board;
mod compare;
mod cover;
mod pass;
mod plane;
mod rows;
mod sums;
#[cfg(test)]
mod tests;
mod tile;
mod world;

pub(crate) use board::RangeStepper;
pub use plane::RangePlane;
