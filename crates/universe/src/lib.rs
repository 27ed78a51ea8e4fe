//! [`Universe`]: one type that opens or makes a world, advances it, shows it and saves it.
//!
//! A [`Builder`] turns a file, a soup or a list of cells into a universe. The universe hands its
//! cells to an engine when it is first advanced, and asks the engine for them whenever they are
//! looked at. Start reading at `universe.rs`, which manages that exchange. The other modules each
//! add one group of methods, except `ensemble` and `search`, which run many boards without keeping them.
//!
//! Depend on the `swarlife` crate, which re-exports all of this, rather than on this one.
#![forbid(unsafe_code)]

mod builder;
mod changes;
mod comparing;
mod editing;
mod ensemble;
mod error;
mod known_patterns;
mod looking;
mod objects;
mod observers;
mod picture;
mod saving;
mod search;
mod states;
mod universe;

// These modules serve the project's own programs, and may change in any release.
#[doc(hidden)]
pub mod file_claims;
#[doc(hidden)]
pub mod printing;
#[doc(hidden)]
pub mod rule_search;
#[doc(hidden)]
pub mod safe_files;
#[doc(hidden)]
pub mod shell_quoting;
#[doc(hidden)]
pub mod summary;
#[doc(hidden)]
pub mod world_names;

#[doc(hidden)]
pub use {
    builder::NoiseChoices,
    ensemble::{sweep, time_series},
};

pub use builder::Builder;
pub use changes::Changes;
pub use ensemble::{Ensemble, Fate, Start};
pub use error::{Error, Result};
pub use known_patterns::KnownPattern;
pub use observers::{Deadline, Monitor};
pub use picture::{Picture, Scale};
pub use search::SearchRecord;
pub use swarlife_analysis::{Census, Identity, Kind, Soups, Symmetry};
pub use universe::Universe;
