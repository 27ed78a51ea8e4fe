//! [`Universe`]: one type that opens or makes a world, advances it, shows it and saves it.
//!
//! Depend on the `swarlife` crate, which has all of this, rather than on this one.
#![forbid(unsafe_code)]

mod builder;
mod changes;
mod editing;
mod ensemble;
mod error;
mod looking;
mod objects;
mod observers;
mod picture;
mod saving;
mod universe;

// These modules serve the project's own programs, and may change in any release.
#[doc(hidden)]
pub mod file_claims;
#[doc(hidden)]
pub mod printing;
#[doc(hidden)]
pub mod safe_files;
#[doc(hidden)]
pub mod shell_quoting;
#[doc(hidden)]
pub mod summary;
#[doc(hidden)]
pub mod world_names;

pub use builder::Builder;
pub use changes::Changes;
pub use ensemble::{Ensemble, Fate, Start};
pub use error::{Error, Result};
pub use observers::{Deadline, Monitor};
pub use picture::{Picture, Scale};
pub use swarlife_analysis::{Census, Identity, Kind};
pub use universe::Universe;
