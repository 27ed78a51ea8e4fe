//! The GPU kernels, each described once. A back end prints their [`program`]s in its own language.
//!
//! There are two kernels: `step` advances the cells, and `copy` moves them between buffers. Both
//! are written with the builder in `code`. Read `shape` first, for the layout of the cells and the
//! terms *unit*, *lane* and *halo*, and then `step`.

mod code;
mod copy;
mod place;
pub mod program;
mod shape;
mod step;

use code::Emitter;
use program::{Access, Expression, Program};

pub use copy::{CopyArguments, CopyKernel};
pub use place::StepArguments;
pub use shape::{Packing, Shape, Sides};
pub use step::{COUNTERS, FAST_TURN_ROWS, StepKernel};

/// A kernel, as all the parameters that its code depends on. This is the key of the cache of
/// compiled kernels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Step(StepKernel),
    Copy(CopyKernel),
}

impl Kernel {
    /// Returns the kernel's program. Its last buffer has one counter for each thread of a block,
    /// and the last thing that a thread does is to add 1 to its counter. See [`crate::receipts`].
    pub fn program(&self) -> Program {
        let code = Emitter::default();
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
