//! Pictures of cells, and charts.
//!
//! This crate is a part of swarlife's programs and not a library: its items change without notice.
#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "it has no users outside the workspace")]

mod axis;
pub mod chart;
pub mod raster;
pub mod trend;
