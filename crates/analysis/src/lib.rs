//! What a pattern is, and which objects it leaves. `docs/objects.md` in the repository explains the method.
//!
//! Depend on the `swarlife` crate, whose `Universe` does all of this, rather than on this one.
#![forbid(unsafe_code)]

mod analyst;
mod apgcode;
mod board;
mod cells;
mod census;
mod clusters;
mod groups;
mod identify;
mod lifespan;
mod separation;
mod track;

#[doc(hidden)]
pub use analyst::Analyst;
pub use census::Census;
pub use identify::{Identity, Kind};
