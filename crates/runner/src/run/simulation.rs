//! What a run needs from whatever holds its cells: this process, or the ranks of a cluster.

use crate::Origin;
use crate::args::{EngineArguments, WorldArguments};
use crate::input::Input;
use crate::output::Destination;
use anyhow::Result;
use swarlife_core::{Area, Board, Digest, Observer, Sampler};
use swarlife_formats::{Bounds, Format, Metadata};
use swarlife_universe::Changes;
use swarlife_universe::shared::summary::Ending;

/// Loads cells.
pub trait Backend {
    type Simulation: Simulation;

    /// Fails if the engine does not run this world.
    fn load(
        &self,
        world: &WorldArguments,
        engine: &EngineArguments,
    ) -> Result<Input<Self::Simulation>>;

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

/// A world and its engine.
pub trait Simulation: Sized {
    /// None on the infinite plane.
    fn bounds(&self) -> Option<Bounds>;

    /// That of the cells. None once a failure has lost them.
    fn generation(&self) -> Option<u64>;

    /// Gives the cells to the engine.
    fn start(&mut self) -> Result<()> {
        Ok(())
    }

    /// It does fewer generations if it is asked to stop, or fails.
    fn advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<()>;

    /// Advances by one generation.
    fn advance_counting_changes(&mut self) -> Result<Changes>;

    /// The same board with the cells of `origin`. This one must not be used until that is dropped.
    fn restarted(&mut self, origin: &Origin) -> Result<Self>;

    /// A copy of the cells in `area`.
    fn window(&mut self, area: Area) -> Result<Board>;

    /// The smallest divisor of `multiple` that brings the same cells again. They stay as they are.
    fn smallest_period(&mut self, multiple: u64) -> Result<Option<u64>>;

    /// Ends the advance: brings the cells to their plain form, and frees the engine.
    fn stop(&mut self) -> Result<()> {
        Ok(())
    }

    fn digest(&mut self) -> Result<Digest>;

    fn population(&mut self) -> Result<u128>;

    fn ending(&mut self) -> Result<Ending>;

    /// Fails if the cells are too many for `format`. Otherwise gives any warnings about such a file.
    fn check_writable(&mut self, _format: Format) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn write(&mut self, to: &Destination, format: Format, metadata: &Metadata) -> Result<()>;
}
