//! The middle of a run: the generations, with stops for rows, for the search for a cycle, and to save.

use super::execute::Run;
use crate::report::messages::say;
use crate::report::progress::Progress;
use crate::{Simulation, signals};
use anyhow::Result;
use swarlife_core::{Observer, Sampler};
use swarlife_engines::{CycleFinder, find_transient};
use swarlife_universe::Changes;
use swarlife_universe::shared::words::grouped;

impl<S: Simulation> Run<'_, S> {
    /// Goes on to the target, or to a cycle, which then becomes the target.
    pub fn advance(&mut self, progress: &Progress) -> Result<()> {
        let mut finder = (self.job.cycle.as_ref().zip(self.simulation.bounds()))
            .filter(|(cycle, _)| cycle.period.is_none())
            .map(|(cycle, board)| {
                (cycle.first, CycleFinder::new(board.width, board.height, &cycle.digests))
            });
        let every = self.job.checkpoint.as_ref().map(|_| self.job.checkpoint_every);
        progress.stop_after(every);
        loop {
            let next_look = finder.as_mut().map(|(first, it)| first.saturating_add(it.next_look()));
            let next_look = next_look.unwrap_or(u64::MAX).min(self.job.target);
            self.advance_towards(next_look, progress)?;
            let generation = self.job.metadata.generation;
            if let Some((first, finder)) = finder.as_mut().filter(|_| generation >= next_look) {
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

    /// It stops short of `goal` if it is asked to, or for a row that needs the cells.
    fn advance_towards(&mut self, goal: u64, progress: &Progress) -> Result<()> {
        let now = self.job.metadata.generation;
        let Some(statistics) = self.job.statistics.as_ref().filter(|it| it.needs_the_cells())
        else {
            return self.advance_with_samples(goal.saturating_sub(now), progress);
        };
        let next_row = statistics.schedule.next.map(|next| next.max(now));
        let goal = goal.min(next_row.unwrap_or(u64::MAX)).max(now);
        // Any stop may prove to be the end of the run, and so get a row.
        let counted = u64::from(!statistics.columns.is_empty() && goal > now);
        self.timed(|it| it.advance(goal - now - counted, &mut Sampler::never(), progress))
            .inspect_err(|_| self.note_generation())?;
        if counted == 1 && self.simulation.generation() == Some(goal - 1) {
            self.changes =
                self.timed(S::advance_counting_changes).inspect_err(|_| self.note_generation())?;
            progress.progressed(1.0);
        }
        self.note_generation();
        if next_row == Some(self.job.metadata.generation) { self.add_row() } else { Ok(()) }
    }

    fn note_generation(&mut self) {
        self.job.metadata.generation =
            self.simulation.generation().unwrap_or(self.job.metadata.generation);
    }

    /// The engine counts the population on its way.
    fn advance_with_samples(&mut self, generations: u64, progress: &Progress) -> Result<()> {
        let (mut statistics, mut failure) = (self.job.statistics.take(), None);
        let schedule = statistics.as_ref().map(|statistics| statistics.schedule);
        let mut record = |generation, population| {
            if let Some(statistics) = statistics.as_mut().filter(|_| failure.is_none()) {
                failure = statistics
                    .add(generation, population, Changes::default(), None)
                    .err()
                    .inspect(|_| progress.stop());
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
        self.note_generation();
        // After a failed write the file has a gap, so a checkpoint must not offer to continue it.
        self.job.statistics = statistics.filter(|_| failure.is_none());
        failure.map_or(outcome, Err)
    }

    fn add_row(&mut self) -> Result<()> {
        // As above, the statistics are put back only if all goes well.
        let Some(mut statistics) = self.job.statistics.take() else { return Ok(()) };
        let area = self.job.frame_area.filter(|_| statistics.frames.is_some());
        let frame = area.map(|area| self.simulation.window(area)).transpose()?;
        statistics.add(
            self.job.metadata.generation,
            self.simulation.population()?,
            self.changes,
            frame.as_ref(),
        )?;
        self.job.statistics = Some(statistics);
        Ok(())
    }

    pub fn add_last_row(&mut self) -> Result<()> {
        if self
            .job
            .statistics
            .as_ref()
            .is_some_and(|it| it.schedule.last != Some(self.job.metadata.generation))
        {
            self.add_row()?;
        }
        self.job.statistics.as_mut().map_or(Ok(()), |statistics| statistics.flush())
    }

    fn look_for_cycle(&mut self, finder: &mut CycleFinder, searched: u64) -> Result<()> {
        let distance = finder.look(searched, self.timed(S::digest)?);
        let period = distance.map(|distance| self.timed(|it| it.smallest_period(distance)));
        if let Some(cycle) = &mut self.job.cycle {
            cycle.digests.extend(&finder.history()[cycle.digests.len()..]);
            cycle.period = period.transpose()?.flatten();
            if let Some((distance, period)) = distance.zip(cycle.period) {
                cycle.transients =
                    Some(finder.possible_transients(searched, distance, period).into_inner());
                self.job.target = self.job.metadata.generation;
            }
        }
        Ok(())
    }

    /// Runs the board again from its origin, if the search has left more than one transient possible.
    pub fn find_transient(&mut self, progress: &Progress) -> Result<()> {
        let Some(cycle) = &mut self.job.cycle else { return Ok(()) };
        let origin = cycle.origin.take();
        let Some((period @ 1.., (least, most))) = cycle.period.zip(cycle.transients) else {
            return Ok(());
        };
        let replay = |generations: &[u64]| -> Result<_> {
            let origin = origin
                .as_ref()
                .ok_or_else(|| anyhow::anyhow!("the first board is no longer at hand"))?;
            let (mut again, mut at) = (self.simulation.restarted(origin)?, 0);
            let digest_at = |&next: &u64| {
                again.advance(
                    next - std::mem::replace(&mut at, next),
                    &mut Sampler::never(),
                    &signals::StopOnSignal,
                )?;
                signals::check()?;
                again.digest()
            };
            generations.iter().map(digest_at).collect()
        };
        match find_transient(least..=most.min(u64::MAX - period), period, replay) {
            Ok(transient) => cycle.transients = Some((transient, transient)),
            Err(error) if signals::is_interruption(&error) => {
                cycle.origin = origin;
                return self.save_somewhere(progress).and(Err(error));
            }
            Err(error) => {
                let [least, most] =
                    [least, most].map(|count| grouped(cycle.first.saturating_add(count)));
                say(format_args!(
                    "warning: the transient is only known to be from {least} to {most}, since {error:#}"
                ));
            }
        }
        Ok(())
    }
}
