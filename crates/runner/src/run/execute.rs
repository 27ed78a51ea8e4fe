//! Carrying out a job: advancing it, saving it on the way and writing its results. If a signal or a
//! failure cuts it short, this saves what it can and tells the user how to resume.

use super::active::ActiveRun;
use super::finishing::worse_of;
use super::simulation::Simulation;
use crate::checkpoint::safeguards::claim;
use crate::report::advice::describe;
use crate::report::exit;
use crate::report::messages::say;
use crate::report::progress::ProgressTracker;
use crate::run::job::Job;
use crate::signals::{self, Deferred};
use anyhow::{Context, Result, bail};
use std::io;
use std::time::Duration;
use swarlife_universe::printing::{grouped, name_of};
use swarlife_universe::shell_quoting::path_word;
use swarlife_universe::{Changes, Error};

/// The engine time after which a failed run's cells are saved even if no checkpoint was asked for.
const WORTH_RESCUING: Duration = Duration::from_secs(10);

/// Runs `job` on `simulation` to its end, and writes the results.
///
/// `open_files` makes the first changes on the disk, so it is called only after every check that
/// could refuse the job has passed.
pub fn execute(
    job: Job<'_>,
    mut simulation: impl Simulation,
    open_files: impl FnOnce(&mut Job<'_>) -> Result<()>,
) -> Result<()> {
    if let Some(destination) =
        job.delivery.destination.as_ref().filter(|_| job.delivery.crop().is_none())
    {
        simulation
            .check_writable(job.format)
            .with_context(|| format!("cannot write {}", destination.name))?;
    }
    let max_memory = job.engine.machine.max_memory;
    let explained = |error: anyhow::Error| match error.downcast_ref() {
        Some(Error::OutOfMemory { available: available @ Some(_), .. })
            if *available == max_memory =>
        {
            error.context("--max-memory is too low, and the run may need much more")
        }
        _ => error,
    };
    let first = job.metadata.generation;
    let mut run = ActiveRun {
        job,
        simulation,
        first,
        engine_time: Duration::ZERO,
        changes: Changes::default(),
    };
    run.timed(Simulation::start).map_err(explained)?;
    let deferred = signals::defer();
    let _claim = run.job.checkpoint.as_ref().map(claim).transpose()?;
    open_files(&mut run.job)?;
    run.finish(deferred).or_else(|error| run.cut_short(explained(error)))
}

impl<S: Simulation> ActiveRun<'_, S> {
    /// Advances to the target, saves the last checkpoint and writes the results. `deferred` is
    /// released before the results are written, unless a signal would then lose much work.
    fn finish(&mut self, deferred: Deferred) -> Result<()> {
        let (generations, quiet) = (self.first..self.job.target, self.job.delivery.is_quiet());
        let last_checkpoint = ProgressTracker::show(generations, quiet, |progress| -> Result<_> {
            self.advance(progress)?;
            self.timed(S::stop)?;
            self.add_last_row()?;
            self.find_transient(progress)?;
            // If this fails, the result is still worth delivering.
            Ok(self.checkpoint(progress))
        })?;
        if signals::received().is_some() {
            return last_checkpoint.and(Ok(signals::check()?));
        }
        // Until it is delivered, a long run's result must survive a signal too.
        // Otherwise the guard is dropped here, and a signal ends the process at once again.
        let _deferred = self.has_much_to_lose().then_some(deferred);
        worse_of(self.deliver(), last_checkpoint)
    }

    /// Returns whether the cells are unsaved and took longer than [`WORTH_RESCUING`] to compute.
    fn has_much_to_lose(&self) -> bool {
        self.has_unsaved_work() && self.engine_time > WORTH_RESCUING
    }

    /// Returns whether the cells still exist and no snapshot holds their generation.
    fn has_unsaved_work(&self) -> bool {
        let is_saved =
            self.job.saved.as_ref().is_some_and(|it| it.1 == self.job.metadata.generation);
        self.simulation.generation().is_some() && !is_saved
    }

    /// Saves the cells to a new snapshot. A failure is only a warning, because the error that ended
    /// the run is the one to return.
    fn try_to_rescue(&mut self) {
        if let Err(error) = self.job.rescue(&mut self.simulation) {
            say(format_args!("warning: the cells could not be saved: {}", describe(&error)));
        }
    }

    /// Handles the signal or failure `error` that ended the run: saves what is worth saving, and
    /// tells the user the command that resumes it. The result is always an error.
    fn cut_short(&mut self, error: anyhow::Error) -> Result<()> {
        if exit::is_closed_pipe(&error) && signals::received().is_none() {
            return Err(error);
        }
        let _deferred = signals::defer();
        let has_checkpoint = self.job.checkpoint.is_some() && self.job.saved.is_some();
        let is_too_large = error.downcast_ref::<io::Error>().is_some_and(is_refusal_of_format);
        // Repeating such a run would only end in the same way.
        let is_at_a_limit =
            is_too_large || matches!(error.downcast_ref(), Some(Error::OutOfMemory { .. }));
        if is_at_a_limit && self.has_unsaved_work() && self.job.metadata.generation > self.first {
            let checkpoint = self.job.checkpoint.clone();
            if checkpoint
                .is_none_or(|checkpoint| self.job.save(&mut self.simulation, &checkpoint).is_err())
            {
                self.try_to_rescue();
            }
        } else if self.has_much_to_lose() && (!has_checkpoint || signals::received().is_some()) {
            self.try_to_rescue();
        }
        let Some((path, generation)) = &self.job.saved else { return Err(error) };
        let (purpose, output) = match is_too_large {
            true => (
                "write it as a macrocell file",
                vec!["-o".into(), path_word(&path.with_extension("mc"))],
            ),
            false => ("go on from there", self.job.delivery.words(self.job.format)),
        };
        let (generation, command) = (grouped(generation), self.job.resume_command(path, output));
        let advice = format!(
            "Generation {generation} is saved in {}. To {purpose}:\n  {command}",
            name_of(path)
        );
        if !signals::is_interruption(&error) {
            bail!("{}\n{advice}", describe(&error));
        }
        say(format_args!("Interrupted. {advice}"));
        Err(error)
    }
}

/// Returns whether `error` says that the cells are too many for the output's format. The system's
/// file size limit causes the same kind of error, but with an OS error code.
fn is_refusal_of_format(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::FileTooLarge && error.raw_os_error().is_none()
}
