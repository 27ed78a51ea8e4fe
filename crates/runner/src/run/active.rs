//! A run in progress, with the timing and saving that all its stages use.

use super::job::Job;
use super::simulation::Simulation;
use crate::report::progress::ProgressTracker;
use anyhow::Result;
use std::time::{Duration, Instant};
use swarlife_universe::Changes;

/// A run in progress: its settings and goal, together with the simulation that holds its cells.
pub(super) struct ActiveRun<'a, S> {
    pub job: Job<'a>,
    pub simulation: S,
    /// The generation at which this process began.
    pub first: u64,
    /// The time spent in the engine, not counting the time spent saving.
    pub engine_time: Duration,
    /// The births and deaths of the latest generation, if the statistics need them.
    pub changes: Changes,
}

impl<S: Simulation> ActiveRun<'_, S> {
    /// Calls `work` on the simulation, and adds the time that it takes to the engine's total.
    pub fn timed<R>(&mut self, work: impl FnOnce(&mut S) -> R) -> R {
        let start = Instant::now();
        let result = work(&mut self.simulation);
        self.engine_time += start.elapsed();
        result
    }

    /// Saves a checkpoint, if the run has a checkpoint file.
    pub fn checkpoint(&mut self, progress: &ProgressTracker) -> Result<()> {
        let Some(destination) = self.job.checkpoint.clone() else { return Ok(()) };
        progress.while_saving(|| self.job.save(&mut self.simulation, &destination))
    }

    /// Saves the run to its checkpoint file, or to a newly named snapshot if it has none.
    pub fn save_somewhere(&mut self, progress: &ProgressTracker) -> Result<()> {
        match self.job.checkpoint {
            Some(_) => self.checkpoint(progress),
            None => self.job.rescue(&mut self.simulation),
        }
    }
}
