//! The engines, which are the algorithms that advance cells, and what they have in common.
//!
//! Start with `traits`, which defines [`Engine`] and [`PlaneEngine`]. An engine is configured by
//! [`Settings`], reports progress to an [`Observer`], and reports populations to a `Sampler`. The
//! simplest engines are in `classic`, and the fast ones in `dense`, `sparse` and `batch`.

mod ageing;
pub mod band;
pub mod batch;
pub mod classic;
pub mod dense;
mod frame;
mod halt;
pub mod matrix;
mod observer;
pub mod range;
mod row_by_row;
pub mod sampler;
mod settings;
pub mod small_plane;
mod spaceships;
pub mod sparse;
pub mod sparse_states;
pub mod square;
mod traits;

pub use halt::Halt;
use observer::repeat;
pub use observer::{Observer, Relay};
pub use settings::Settings;
pub use traits::{Engine, PlaneEngine, RowEngine};
