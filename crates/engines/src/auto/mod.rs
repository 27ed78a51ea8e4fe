//! The `auto` engine, which moves the cells to whichever engine is fastest as the pattern changes.
//!
//! Start with `board` for bounded boards, or with `plane` for the infinite plane. The other modules
//! hold the estimates that those two decide by. `docs/engines.md` has the outline.

mod board;
mod costs;
mod hot_plane;
mod offload;
mod plane;
mod repeats;
mod small_jobs;
mod timings;
mod trials;

pub(crate) use board::AutoBoard;
pub(crate) use plane::AutoPlane;
