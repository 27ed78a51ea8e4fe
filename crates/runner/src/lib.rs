//! The code that the `swarlife` and `swarlife-mpi` programs share: their command-line options, and
//! everything about a run except holding and advancing the cells.
//!
//! [`run()`] and [`resume()`] turn their arguments into a job, which says how far to advance and
//! what to write. The job is then carried out on a [`Simulation`], which a [`Backend`] loads: a
//! universe in this process, or a board that is spread over MPI ranks. Along the way the runner
//! writes statistics and checkpoints, and saves the cells if a signal or a failure ends the run
//! early. Start reading at `run/new.rs`, and go on to `run/execute.rs`.
//!
//! This crate is a part of swarlife's programs and not a library: its items change without notice.
#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "it has no users outside the workspace")]

pub mod args;
mod checkpoint;
pub mod input;
pub mod journal;
pub mod locked_file;
pub mod output;
mod paths;
pub mod report;
mod run;
pub mod signals;
mod statistics;
mod stream;
pub mod walls;

pub use checkpoint::origin::Origin;
pub use checkpoint::safeguards::{is_same_data, set_aside};
pub use paths::first_free;
pub use run::{Backend, OneProcess, Simulation, resume, run};
