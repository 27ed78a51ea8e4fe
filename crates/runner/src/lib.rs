//! What `swarlife` and `swarlife-mpi` share: the options, and all of a run but its cells.
//!
//! `run` and `resume` make a `job` of their arguments, and `execute` takes it to its end
//! through a `Backend`.
//!
//! This crate is a part of swarlife's programs and not a library: its items change without notice.
#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "it has no users outside the workspace")]

pub mod args;
mod delivery;
mod execute;
pub mod exit;
mod job;
pub mod local;
pub mod messages;
pub mod output;
pub mod progress;
mod record;
mod resume;
mod run;
mod safeguards;
pub mod signals;
mod simulation;
mod statistics;
pub mod summary;
pub mod world;

pub use resume::resume;
pub use run::run;
pub use simulation::{Backend, Census, Method, Simulation};
