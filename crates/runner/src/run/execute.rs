//! Takes a job to its end: advance, save on the way, deliver. If it is cut short, it saves what it can.

use super::delivering::worse_of;
use crate::checkpoint::safeguards::claim;
use crate::report::advice::describe;
use crate::report::exit;
use crate::report::messages::say;
use crate::report::progress::Progress;
use crate::run::job::Job;
use crate::signals::Deferred;
use crate::{Simulation, signals};
use anyhow::{Context, Result, bail};
use std::io;
use std::time::{Duration, Instant};
use swarlife_universe::shared::words::{grouped, name_of, path_word};
use swarlife_universe::{Changes, Error};

/// If a run fails after this long, its cells are saved even though no checkpoint was asked for.
const WORTH_RESCUING: Duration = Duration::from_secs(10);

/// `open_files` makes the first changes on the disk. It is called once nothing is left that could refuse the job.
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
    let mut run = Run { job, simulation, first, busy: Duration::ZERO, changes: Changes::default() };
    run.timed(Simulation::start).map_err(explained)?;
    let deferred = signals::defer();
    let _claim = run.job.checkpoint.as_ref().map(claim).transpose()?;
    open_files(&mut run.job)?;
    run.finish(deferred).or_else(|error| run.cut_short(explained(error)))
}

pub(super) struct Run<'a, S> {
    pub job: Job<'a>,
    pub simulation: S,
    /// The generation at which this process began.
    pub first: u64,
    /// The time in the engine, without that of saving.
    pub busy: Duration,
    /// What the last generation did, if that is wanted.
    pub changes: Changes,
}

impl<S: Simulation> Run<'_, S> {
    fn finish(&mut self, deferred: Deferred) -> Result<()> {
        let (generations, quiet) = (self.first..self.job.target, self.job.delivery.is_quiet());
        let last_checkpoint = Progress::show(generations, quiet, |progress| -> Result<_> {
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
        let _deferred = self.has_much_to_lose().then_some(deferred);
        worse_of(self.deliver(), last_checkpoint)
    }

    fn has_much_to_lose(&self) -> bool {
        self.has_unsaved_work() && self.busy > WORTH_RESCUING
    }

    fn has_unsaved_work(&self) -> bool {
        let is_saved =
            self.job.saved.as_ref().is_some_and(|it| it.1 == self.job.metadata.generation);
        self.simulation.generation().is_some() && !is_saved
    }

    pub fn timed<R>(&mut self, work: impl FnOnce(&mut S) -> R) -> R {
        let start = Instant::now();
        let result = work(&mut self.simulation);
        self.busy += start.elapsed();
        result
    }

    pub fn checkpoint(&mut self, progress: &Progress) -> Result<()> {
        let Some(destination) = self.job.checkpoint.clone() else { return Ok(()) };
        progress.while_saving(|| self.job.save(&mut self.simulation, &destination))
    }

    pub fn save_somewhere(&mut self, progress: &Progress) -> Result<()> {
        match self.job.checkpoint {
            Some(_) => self.checkpoint(progress),
            None => self.job.rescue(&mut self.simulation),
        }
    }

    /// The error that ended the run is the one to return, so a failure here is only a warning.
    fn try_to_rescue(&mut self) {
        if let Err(error) = self.job.rescue(&mut self.simulation) {
            say(format_args!("warning: the cells could not be saved: {}", describe(&error)));
        }
    }

    /// After a signal or a failure: saves what is worth saving, and tells how to go on.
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

/// The system gives the same kind of error for a limit on the size of files, with a code of its own.
fn is_refusal_of_format(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::FileTooLarge && error.raw_os_error().is_none()
}
