//! Takes a job to its end: advance, save on the way, deliver. If it is cut short, it saves what it can.

use crate::checkpoint::safeguards::claim;
use crate::report::advice::describe;
use crate::report::exit;
use crate::report::messages::say;
use crate::report::progress::Progress;
use crate::report::statistics::Statistics;
use crate::report::table::Table;
use crate::run::job::Job;
use crate::signals::Deferred;
use crate::{Simulation, signals};
use anyhow::{Context, Result, bail};
use std::io;
use std::time::{Duration, Instant};
use swarlife_core::Sampler;
use swarlife_engines::CycleFinder;
use swarlife_universe::Error;
use swarlife_universe::shared::summary::Summary;
use swarlife_universe::shared::words::{grouped, name_of, path_word, world_name};

/// If a run fails after this long, its cells are saved even though no checkpoint was asked for.
const WORTH_RESCUING: Duration = Duration::from_secs(10);

/// `open_files` makes the first changes on the disk. It is called once nothing is left that could refuse the job.
pub fn execute(
    job: Job<'_>,
    mut simulation: impl Simulation,
    open_files: impl FnOnce(&mut Job<'_>) -> Result<()>,
) -> Result<()> {
    if let Some(destination) = &job.delivery.destination {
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
    let mut run = Run { job, simulation, first, busy: Duration::ZERO };
    run.timed(Simulation::start).map_err(explained)?;
    let deferred = signals::defer();
    let _claim = run.job.checkpoint.as_ref().map(claim).transpose()?;
    open_files(&mut run.job)?;
    run.finish(deferred).or_else(|error| run.cut_short(explained(error)))
}

struct Run<'a, S> {
    job: Job<'a>,
    simulation: S,
    /// The generation at which this process began.
    first: u64,
    /// The time in the engine, without that of saving.
    busy: Duration,
}

impl<S: Simulation> Run<'_, S> {
    fn finish(&mut self, deferred: Deferred) -> Result<()> {
        let (generations, quiet) = (self.first..self.job.target, self.job.delivery.is_quiet());
        let last_checkpoint = Progress::show(generations, quiet, |progress| -> Result<_> {
            self.advance(progress)?;
            self.timed(S::stop)?;
            if let Some(statistics) = &mut self.job.statistics {
                let generation = self.job.metadata.generation;
                if statistics.schedule.last != Some(generation) {
                    statistics.add(generation, self.simulation.population()?)?;
                }
                statistics.with_table(Table::flush)?;
            }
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

    fn timed<R>(&mut self, work: impl FnOnce(&mut S) -> R) -> R {
        let start = Instant::now();
        let result = work(&mut self.simulation);
        self.busy += start.elapsed();
        result
    }

    /// Goes on to the target, or to a cycle, which then becomes the target.
    fn advance(&mut self, progress: &Progress) -> Result<()> {
        let mut finder = (self.job.cycle.as_ref().zip(self.simulation.bounds()))
            .filter(|(cycle, _)| cycle.period.is_none())
            .map(|(cycle, board)| {
                (cycle.first, CycleFinder::new(board.width, board.height, &cycle.digests))
            });
        let every = self.job.checkpoint.as_ref().map(|_| self.job.checkpoint_every);
        progress.stop_after(every);
        loop {
            let next_look = finder.as_mut().map(|(first, it)| first.saturating_add(it.next_look()));
            let goal = next_look.unwrap_or(u64::MAX).min(self.job.target);
            self.advance_by(goal.saturating_sub(self.job.metadata.generation), progress)?;
            let generation = self.job.metadata.generation;
            if let Some((first, finder)) = finder.as_mut().filter(|_| generation >= goal) {
                self.look_for_cycle(finder, generation.saturating_sub(*first))?;
            }
            if generation == self.job.target {
                return Ok(());
            }
            if signals::received().is_some() {
                self.save_somewhere(progress)?;
                return Ok(signals::check()?);
            }
            if progress.is_overdue() {
                self.checkpoint(progress)?;
                progress.stop_after(every);
            }
        }
    }

    fn advance_by(&mut self, generations: u64, progress: &Progress) -> Result<()> {
        let (mut statistics, mut failure) = (self.job.statistics.take(), None);
        let schedule = statistics.as_ref().map(|statistics| statistics.schedule);
        let mut record = |generation, population| {
            if let Some(statistics) = statistics.as_mut().filter(|_| failure.is_none()) {
                failure = statistics.add(generation, population).err().inspect(|_| progress.stop());
            }
        };
        let mut sampler = match schedule.and_then(|it| Some((it.next?, it.every))) {
            Some((next, every)) => {
                Sampler::new(self.job.metadata.generation, next, every, &mut record)
            }
            None => Sampler::never(),
        };
        let outcome =
            self.timed(|simulation| simulation.advance(generations, &mut sampler, progress));
        self.job.metadata.generation =
            self.simulation.generation().unwrap_or(self.job.metadata.generation);
        // After a failed write the file has a gap, so a checkpoint must not offer to continue it.
        self.job.statistics = statistics.filter(|_| failure.is_none());
        failure.map_or(outcome, Err)
    }

    fn look_for_cycle(&mut self, finder: &mut CycleFinder, searched: u64) -> Result<()> {
        let multiple = finder.look(searched, self.timed(S::digest)?);
        let period = multiple.map(|multiple| self.timed(|it| it.smallest_period(multiple)));
        if let Some(cycle) = &mut self.job.cycle {
            cycle.digests.extend(&finder.history()[cycle.digests.len()..]);
            cycle.period = period.transpose()?.flatten();
            if cycle.period.is_some() {
                self.job.target = self.job.metadata.generation;
            }
        }
        Ok(())
    }

    fn checkpoint(&mut self, progress: &Progress) -> Result<()> {
        let Some(destination) = self.job.checkpoint.clone() else { return Ok(()) };
        progress.while_saving(|| self.job.save(&mut self.simulation, &destination))
    }

    fn save_somewhere(&mut self, progress: &Progress) -> Result<()> {
        match self.job.checkpoint {
            Some(_) => self.checkpoint(progress),
            None => self.job.rescue(&mut self.simulation),
        }
    }

    fn deliver(&mut self) -> Result<()> {
        // The plot is quick, and the board may go to a pipe that stalls or is closed.
        let plot = self.write_plot();
        let board = self.write_board();
        match worse_of(board, plot) {
            Err(error) if !exit::is_closed_pipe(&error) => Err(error),
            Err(_) if self.job.delivery.board_is_on_standard_output() => Ok(()),
            _ => self.report(),
        }
    }

    fn write_board(&mut self) -> Result<()> {
        let Job { delivery, metadata, format, .. } = &self.job;
        let Some(destination) = &delivery.destination else { return Ok(()) };
        let warnings = self.simulation.check_writable(*format);
        for warning in warnings.with_context(|| format!("cannot write {}", destination.name))? {
            say(format_args!("warning: {warning}"));
        }
        self.simulation.write(destination, *format, metadata)?;
        delivery.note_written(destination);
        Ok(())
    }

    fn write_plot(&self) -> Result<()> {
        let Job { delivery, metadata, .. } = &self.job;
        if let Some(Statistics { plot: Some(destination), trend: Some(trend), .. }) =
            &self.job.statistics
        {
            let world = world_name(self.simulation.bounds());
            let svg = trend.svg(format!("{world}, rule {}", metadata.rule))?;
            destination.write(|out| out.write_all(svg.as_bytes()))?;
            delivery.note_written(destination);
        }
        Ok(())
    }

    fn report(&mut self) -> Result<()> {
        let Job { delivery, metadata, .. } = &self.job;
        let generation = grouped(metadata.generation);
        match self.job.cycle.as_ref().map(|cycle| cycle.period.map(grouped)) {
            Some(Some(period)) => delivery.note(format_args!(
                "a cycle of period {period} was seen at generation {generation}"
            )),
            Some(None) => {
                delivery.note(format_args!("no cycle was seen by generation {generation}"))
            }
            None => {}
        }
        let period = self.job.cycle.as_ref().and_then(|cycle| cycle.period);
        let done = metadata.generation - self.first;
        delivery.report(|| {
            Ok(Summary::new(self.simulation.ending()?, metadata, done, self.busy, period))
        })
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
        // The first error is the one to report, and it probably explains a second.
        if is_at_a_limit && self.has_unsaved_work() && self.job.metadata.generation > self.first {
            let checkpoint = self.job.checkpoint.clone();
            if checkpoint
                .is_none_or(|checkpoint| self.job.save(&mut self.simulation, &checkpoint).is_err())
            {
                self.job.rescue(&mut self.simulation).ok();
            }
        } else if self.has_much_to_lose() && (!has_checkpoint || signals::received().is_some()) {
            self.job.rescue(&mut self.simulation).ok();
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

/// The first failure, where a closed pipe counts for less than any other.
fn worse_of(first: Result<()>, second: Result<()>) -> Result<()> {
    match first {
        Err(error) if exit::is_closed_pipe(&error) => second.and(Err(error)),
        first => first.and(second),
    }
}
