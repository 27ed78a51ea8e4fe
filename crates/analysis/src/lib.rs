//! Identifies Life patterns, and counts the objects that they leave.
//!
//! A pattern is run until it provably consists of *groups* of cells that are each periodic on their
//! own and will never meet. Each group is then split into objects, and each object is named by its
//! apgcode, the name that the Catagolue database uses. `docs/objects.md` in the repository explains
//! the method. To read the code, start with `analyst.rs`, and then `groups.rs` and `counting.rs`.
//! `quick.rs` is a shortcut for small soups, and `growth/` recognises guns and puffers. Patterns with
//! more than two states have a simpler method, in `whole.rs`.
//!
//! Depend on the `swarlife` crate, whose `Universe` does all of this, rather than on this one.
#![forbid(unsafe_code)]

mod analyst;
mod apgcode;
mod board;
mod cells;
mod census;
mod clusters;
mod contacts;
mod counting;
mod envelope;
mod groups;
mod growth;
mod identify;
mod lifespan;
mod quick;
mod separation;
mod soups;
mod torus;
mod track;
mod whole;

#[doc(hidden)]
pub use analyst::Analyst;
pub use census::Census;
pub use identify::{Identity, Kind};
pub use soups::{Soups, Symmetry};
#[doc(hidden)]
pub use whole::identify_as_a_whole;
