//! The well-known algorithms for Life, as an introduction and as baselines for the faster engines.
//!
//! Start reading at [`Swar`], which counts the neighbours of 64 cells at once. [`Naive`] goes cell
//! by cell, [`Lookup`] uses a table of 4x4 blocks, and [`LiveSet`] keeps a list of the live cells.

mod lookup;
mod naive;
mod set;
mod swar;
mod translation;

pub use lookup::Lookup;
pub use naive::{Naive, NaivePlane};
pub use set::{LiveSet, LiveSetPlane};
pub use swar::Swar;
