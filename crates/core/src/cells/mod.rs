//! The types that store cells, and the measurements that can be taken of them.
//!
//! Start with `board`, which stores a bounded world. The infinite plane is stored either as a
//! `pattern` (a hash map of 64x64 blocks) or as a `quadtree`, and `plane` holds one or the other.
//! `topology` and `tube` describe a world's edges, `soup` makes random boards, and `digest` and
//! `density` measure cells. `sorted` is the simplest form of all, a list of positions. Cells with more
//! than two states are kept in bit `planes`, and `states` reads and writes them.

pub mod area;
pub mod board;
pub mod density;
pub mod digest;
pub mod pattern;
pub mod plane;
pub mod planes;
pub mod quadtree;
pub mod sorted;
pub mod soup;
pub mod states;
pub mod topology;
pub mod tube;
