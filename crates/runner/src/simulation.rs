//! What a run needs from whatever holds its cells: this process, or the ranks of a cluster.

use crate::args::WorldArguments;
use crate::output::Destination;
use crate::world::World;
use anyhow::Result;
use swarlife_core::{Area, DeviceInfo, Digest, Isa, Observer, Sampler, Settings};
use swarlife_engines::Entry;
use swarlife_formats::{Bounds, Format, Metadata};

/// Loads cells and starts an engine on them.
pub trait Backend {
    type Cells;
    type Simulation: Simulation;

    fn load(&self, world: &WorldArguments, settings: &Settings) -> Result<World<Self::Cells>>;

    fn start(
        &self,
        cells: Self::Cells,
        engine: Entry,
        settings: &Settings,
    ) -> Result<Self::Simulation>;

    /// Refuses, before the run, an output that it could not write afterwards.
    fn check_output(&self, _format: Format) -> Result<()> {
        Ok(())
    }

    /// False if a launcher puts a terminal of its own between the program and any pipe.
    fn sees_its_terminal(&self) -> bool {
        true
    }

    /// What goes before the program's name, and after its options, in the command that resumes.
    fn launch_words(&self) -> [Vec<String>; 2] {
        Default::default()
    }
}

/// A world with a running engine.
pub trait Simulation {
    /// None on the infinite plane.
    fn bounds(&self) -> Option<Bounds>;

    /// Returns the generations that it did, which are fewer if it was asked to stop.
    fn advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64>;

    /// The smallest divisor of `multiple` that brings the same cells again. They stay as they are.
    fn smallest_period(&mut self, multiple: u64) -> Result<Option<u64>>;

    /// Ends the advance: brings the cells to their plain form, and frees the engine.
    fn stop(&mut self) -> Result<()>;

    fn method(&self) -> Method;

    fn digest(&mut self) -> Result<Digest>;

    fn census(&mut self) -> Result<Census>;

    fn write(&mut self, to: &Destination, format: Format, metadata: &Metadata) -> Result<()>;
}

/// How the cells were advanced.
#[derive(Clone)]
pub struct Method {
    pub engine: String,
    pub device: Option<DeviceInfo>,
    pub isa: Isa,
    pub threads: usize,
    pub ranks: Option<usize>,
    pub has_skipped_cells: bool,
}

pub struct Census {
    pub population: u128,
    /// The board, or the bounding box.
    pub area: Area,
}
