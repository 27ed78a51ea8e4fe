//! `auto`: moves the cells from engine to engine as they change. `docs/engines.md` has the outline.

mod board;
mod costs;
mod hot_plane;
mod offload;
mod plane;
mod repeats;
mod timings;
mod trials;

pub(crate) use board::AutoBoard;
pub(crate) use plane::AutoPlane;
