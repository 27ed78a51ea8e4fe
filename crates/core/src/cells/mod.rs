//! Cells at rest: the forms that hold them, and what can be measured of them.

pub mod board;
pub mod density;
pub mod digest;
pub mod pattern;
pub mod plane;
pub mod quadtree;
pub mod soup;
pub mod topology;
pub mod tube;
