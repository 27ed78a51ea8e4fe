//! A run from start to end.
//!
//! [`new`] and [`mod@resume`] turn a command line into a [`job`], and [`execute`] carries it out on
//! a [`simulation`]. The two together are an [`active`] run, which goes through [`advancing`] and
//! then [`finishing`].

mod active;
mod advancing;
mod delivery;
mod execute;
mod finishing;
mod job;
mod journals;
mod local;
mod new;
mod resume;
mod simulation;

pub use local::OneProcess;
pub use new::run;
pub use resume::resume;
pub use simulation::{Backend, Simulation};
