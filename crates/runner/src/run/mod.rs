//! A run from start to end. [`new`] and [`mod@resume`] make a [`job`], and [`execute`] carries it out
//! on a [`simulation`], by [`advancing`] and then [`delivering`].

mod advancing;
mod delivering;
mod execute;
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
