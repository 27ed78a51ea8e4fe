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
mod checkpoint;
pub mod input;
pub mod journal;
pub mod output;
pub mod report;
mod run;
pub mod signals;
mod stream;

pub use checkpoint::origin::Origin;
pub use checkpoint::safeguards::{are_one_file, set_aside};
pub use run::{Backend, OneProcess, Simulation, resume, run};
