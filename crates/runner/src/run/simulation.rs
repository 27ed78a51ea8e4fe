//! The interface between a run and whatever holds its cells: this process, or the ranks of a
//! cluster.

use crate::args::{EngineArguments, WorldArguments};
use crate::checkpoint::origin::Origin;
use crate::input::Input;
use crate::output::Destination;
use anyhow::{Result, bail};
use swarlife_core::{Area, Board, Digest, Observer, Sampler};
use swarlife_formats::{Bounds, Format, Metadata};
use swarlife_universe::summary::Ending;
use swarlife_universe::{Changes, NoiseChoices};

/// A way of running simulations, in one process or on a cluster. It loads the cells, and says what
/// its environment allows.
pub trait Backend {
    type Simulation: Simulation;

    /// Loads the cells that `world` describes, to be run with `noise`. Fails if the engine does not support this world.
    fn load(
        &self,
        world: &WorldArguments,
        noise: NoiseChoices,
        engine: &EngineArguments,
    ) -> Result<Input<Self::Simulation>>;

    /// Fails if this way of running (in one process or with MPI) cannot write `format`, so that the
    /// run is refused before it starts.
    fn check_output(&self, _format: Format) -> Result<()> {
        Ok(())
    }

    /// Returns whether the program can tell if its output goes to a terminal. It cannot if a
    /// launcher puts a pseudo-terminal between the program and any pipe.
    fn sees_its_terminal(&self) -> bool {
        true
    }

    /// Returns the extra words of the command that resumes a run: those before the program's name,
    /// such as an MPI launcher, and those after its engine options.
    fn launch_words(&self) -> [Vec<String>; 2] {
        Default::default()
    }
}

/// The cells of a world, together with the engine that advances them.
pub trait Simulation: Sized {
    /// Returns the board's size and topology, or `None` on the infinite plane.
    fn bounds(&self) -> Option<Bounds>;

    /// Returns the current generation, or `None` if a failure has lost the cells.
    fn generation(&self) -> Option<u64>;

    /// Starts the engine and hands the cells to it.
    fn start(&mut self) -> Result<()> {
        Ok(())
    }

    /// Advances by up to `generations`, reporting populations to `sampler` and progress to
    /// `observer`. It does fewer if the observer asks it to stop, or if it fails.
    fn advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<()>;

    /// Advances by one generation, and returns the numbers of births and deaths.
    fn advance_counting_changes(&mut self) -> Result<Changes>;

    /// Returns a simulation with the same rule and topology that starts from the saved starting
    /// board `origin`. `self` must not be used until the returned simulation is dropped.
    fn restarted(&mut self, origin: &Origin) -> Result<Self>;

    /// Returns a copy of the cells in `area`.
    fn window(&mut self, area: Area) -> Result<Board>;

    /// Returns the smallest divisor of `multiple` after which the cells repeat, or `None` if there
    /// is none. The simulation itself is not advanced.
    fn smallest_period(&mut self, multiple: u64) -> Result<Option<u64>>;

    /// Takes the cells back from the engine as an ordinary board or pattern, and frees the engine.
    fn stop(&mut self) -> Result<()> {
        Ok(())
    }

    /// Returns a hash of the current cells.
    fn digest(&mut self) -> Result<Digest>;

    fn population(&mut self) -> Result<u128>;

    /// Returns the number of cells in each of the rule's states, from state 1 on. It is called only
    /// under a rule with more than two states.
    fn cells_by_state(&mut self) -> Result<Vec<u128>> {
        bail!("this program cannot count the cells in each state")
    }

    /// Returns what the summary reports about the final cells and the engine that advanced them.
    fn ending(&mut self) -> Result<Ending>;

    /// Checks that the cells can be written in `format`, and returns any warnings about such a
    /// file. Fails if they are too many for the format.
    fn check_writable(&mut self, _format: Format) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Writes the cells and `metadata` to `to`, in `format`.
    fn write(&mut self, to: &Destination, format: Format, metadata: &Metadata) -> Result<()>;
}
