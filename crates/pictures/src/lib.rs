//! Draws cells as PNG and GIF pictures, and figures as SVG charts.
//!
//! [`raster`] turns counts of live cells into pixels, and [`states`] colours them under a rule with more
//! than two states. [`chart`] draws line and dot charts, and [`trend`] thins a long history of populations
//! for a line chart.
//!
//! This crate is a part of swarlife's programs and not a library: its items change without notice.
#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "it has no users outside the workspace")]

mod axis;
pub mod chart;
pub mod raster;
mod shades;
pub mod states;
pub mod trend;
