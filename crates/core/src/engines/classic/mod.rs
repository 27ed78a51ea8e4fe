//! The well-known algorithms, to read first and to compare with.

mod lookup;
mod naive;
mod set;
mod swar;

pub use lookup::Lookup;
pub use naive::{Naive, NaivePlane};
pub use set::{LiveSet, LiveSetPlane};
pub use swar::Swar;
