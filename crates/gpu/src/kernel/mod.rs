//! The kernels, each described once. A back end prints their [`program`]s in its own language.

mod code;
mod copy;
mod place;
pub mod program;
mod shape;
mod step;

pub use copy::{CopyArguments, CopyKernel};
pub use shape::{Packing, Shape, Sides};
pub use step::{COUNTERS, FAST_TURN_ROWS, StepArguments, StepKernel};

/// All that a kernel's text depends on, so that each is compiled only once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Step(StepKernel),
    Copy(CopyKernel),
}

impl Kernel {
    pub fn program(&self) -> program::Program {
        match self {
            Self::Step(kernel) => kernel.program(),
            Self::Copy(kernel) => kernel.program(),
        }
    }
}
