//! The command line, which is that of `swarlife` with one more option, `--halo`.

use clap::{Args, Parser, Subcommand};
use std::num::NonZeroU64;
use swarlife_runner::args::{
    EngineArguments, ResumeArguments, RunArguments, WorldArguments, values,
};
use swarlife_universe::NoiseChoices;

const EXAMPLES: &str = "\
Examples:
  mpirun -n 4 swarlife-mpi run --soup --size 200000 -n 1000 --checkpoint run.swl -o end.pbm
  mpirun -n 3 swarlife-mpi resume run.swl
  mpirun -n 8 swarlife-mpi run --soup --size 1e6 -n 10000 --engine gpu

It runs a plane or a torus. Every rank must see the same files.
Ranks use the dense engine on the CPU, unless --engine gpu or --device gives each a GPU.
--threads is for each rank; by default the ranks share out the cores that they are bound to.";

/// Conway's Game of Life and its relatives, on boards larger than one machine.
#[derive(Parser)]
#[command(name = "swarlife-mpi", version, after_help = EXAMPLES, arg_required_else_help = true, max_term_width = 100)]
pub struct MpiCommandLine {
    #[command(subcommand)]
    pub command: MpiCommand,
}

#[derive(Subcommand)]
pub enum MpiCommand {
    /// Advance a file or a random board
    #[command(after_help = EXAMPLES)]
    Run {
        #[command(flatten)]
        arguments: Box<RunArguments>,
        #[command(flatten, next_help_heading = "Cluster")]
        cluster: ClusterArguments,
    },
    /// Finish an interrupted run, from its checkpoint
    #[command(after_help = EXAMPLES)]
    Resume {
        #[command(flatten)]
        arguments: Box<ResumeArguments>,
        #[command(flatten, next_help_heading = "Cluster")]
        cluster: ClusterArguments,
    },
}

#[derive(Args)]
pub struct ClusterArguments {
    /// Exchange K rows (times the rule's range) once in K generations; at most the thinnest band's rows [default: by the board's shape]
    #[arg(long, value_name = "K", value_parser = values::positive)]
    halo: Option<NonZeroU64>,
}

impl MpiCommand {
    pub fn world(&self) -> WorldArguments {
        match self {
            Self::Run { arguments, .. } => arguments.world.clone(),
            Self::Resume { arguments, .. } => arguments.world(),
        }
    }

    /// Returns the settings of noise that replace those of a snapshot.
    pub fn noise(&self) -> NoiseChoices {
        match self {
            Self::Run { arguments, .. } => arguments.noise.choices(),
            Self::Resume { .. } => NoiseChoices::default(),
        }
    }

    pub fn engine(&self) -> &EngineArguments {
        match self {
            Self::Run { arguments, .. } => &arguments.engine,
            Self::Resume { arguments, .. } => &arguments.engine,
        }
    }

    /// Returns whether the options ask for a GPU. `auto` alone does not, unlike in `swarlife`.
    pub fn wants_a_gpu(&self) -> bool {
        self.engine().engine.needs_a_gpu() || self.engine().machine.device.names_a_gpu()
    }

    pub fn halo(&self) -> Option<u64> {
        let (Self::Run { cluster, .. } | Self::Resume { cluster, .. }) = self;
        cluster.halo.map(NonZeroU64::get)
    }
}
