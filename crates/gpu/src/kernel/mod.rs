//! The kernels, each described once. A back end prints their [`program`]s in its own language.

mod code;
mod copy;
mod place;
pub mod program;
mod shape;
mod step;

use code::Code;
use program::{Access, Expression, Program};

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
    /// Returns the kernel's program. Its last buffer has one counter for each thread of a block,
    /// and the last thing that a thread does is to add 1 to its counter. See [`crate::receipts`].
    pub fn program(&self) -> Program {
        let code = Code::default();
        match self {
            Self::Step(kernel) => kernel.write(&code),
            Self::Copy(kernel) => kernel.write(&code),
        }
        let receipts = code.buffer(Access::Count, 1);
        let own_counter = receipts.at(0, 0, code.compute(Expression::Thread));
        code.add_to_counter(own_counter, code.constant(1));
        code.finish()
    }
}
