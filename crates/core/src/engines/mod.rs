//! The algorithms that advance cells, and what they have in common.

pub mod band;
pub mod batch;
pub mod classic;
pub mod dense;
mod frame;
mod halt;
pub mod matrix;
mod observer;
mod row_by_row;
pub mod sampler;
mod settings;
pub mod sparse;
pub mod square;
mod traits;

pub use halt::Halt;
use observer::repeat;
pub use observer::{Observer, StopOnly};
pub use settings::Settings;
pub use traits::{Engine, PlaneEngine, RowEngine};
