//! The kinds of sweep. A sweep is a series of workloads that differ in one parameter, and
//! `sweep_workloads.rs` builds them.

use swarlife_core::{Isa, Workers};

/// The parameter that varies across a series of benchmark tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sweep {
    /// The side of a square board.
    Size,
    /// The number of threads, up to those that are allowed.
    Threads,
    /// A soup's share of live cells.
    Density,
    /// The instruction sets of this processor.
    Isa,
    /// Square, odd, flat and narrow boards, and their topologies.
    Shape,
    /// The rule: several whose logic gates are built into the program, and one whose gates are not.
    Rule,
    /// The number of MPI ranks, which fills `{ranks}` in a command such as `mpirun`.
    Ranks,
    /// The range of a Larger than Life rule that is like Bosco's.
    Range,
}

/// The parameter that varies across a task's series, and the settings that this task overrides. A
/// field that is `None` is not overridden.
#[derive(Clone)]
pub(crate) struct SweepPoint {
    pub sweep: Sweep,
    pub isa: Option<Isa>,
    pub workers: Option<Workers>,
    /// The number of MPI ranks, for a command's `{ranks}`.
    pub ranks: Option<usize>,
}

impl Sweep {
    /// Every parameter that a benchmark can vary.
    pub const ALL: &[Self] = &[
        Self::Size,
        Self::Threads,
        Self::Density,
        Self::Isa,
        Self::Shape,
        Self::Rule,
        Self::Ranks,
        Self::Range,
    ];

    /// Returns the name of the varied parameter on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Size => "size",
            Self::Threads => "threads",
            Self::Density => "density",
            Self::Isa => "isa",
            Self::Shape => "shape",
            Self::Rule => "rule",
            Self::Ranks => "ranks",
            Self::Range => "range",
        }
    }

    /// Returns whether the values of the varied parameter are numbers, which can be plotted along
    /// an axis.
    pub(crate) fn is_numeric(self) -> bool {
        matches!(self, Self::Size | Self::Density | Self::Range) || self.adds_cores()
    }

    /// Returns whether the varied parameter is the number of threads or MPI processes, so that
    /// twice the value would ideally give twice the speed.
    pub(crate) fn adds_cores(self) -> bool {
        matches!(self, Self::Threads | Self::Ranks)
    }
}
