//! The main loop of a run. It advances the cells, and pauses to record statistics, to look for a
//! cycle and to save checkpoints.

use super::active::ActiveRun;
use super::simulation::Simulation;
use crate::args::values::Column;
use crate::report::messages::say;
use crate::report::progress::ProgressTracker;
use crate::signals;
use anyhow::Result;
use swarlife_core::{Observer, Sampler};
use swarlife_engines::{CycleFinder, find_transient, gaps};
use swarlife_universe::Changes;
use swarlife_universe::printing::grouped;

impl<S: Simulation> ActiveRun<'_, S> {
    /// Advances to the run's target generation, saving checkpoints on the way. If a cycle is found
    /// first, the current generation becomes the target. After a signal, this saves the cells and
    /// returns the signal as an error.
    pub fn advance(&mut self, progress: &ProgressTracker) -> Result<()> {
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

    /// Advances towards generation `goal`, recording statistics on the way. It stops early if
    /// `progress` asks it to, or at a row of statistics that needs the cells.
    fn advance_towards(&mut self, goal: u64, progress: &ProgressTracker) -> Result<()> {
        let now = self.job.metadata.generation;
        let Some(statistics) = self.job.statistics.as_ref().filter(|it| it.needs_the_cells())
        else {
            return self.advance_with_samples(goal.saturating_sub(now), progress);
        };
        let next_row = statistics.schedule.next.map(|next| next.max(now));
        let goal = goal.min(next_row.unwrap_or(u64::MAX)).max(now);
        // Any stop may prove to be the end of the run, and so get a row. If rows show births and
        // deaths, the last generation before each stop is therefore advanced separately, counting
        // them.
        let counts_changes = statistics.needs_changes() && goal > now;
        let uncounted = goal - now - u64::from(counts_changes);
        let outcome = self.timed(|it| it.advance(uncounted, &mut Sampler::never(), progress));
        self.sync_generation();
        outcome?;
        if counts_changes && self.simulation.generation() == Some(goal - 1) {
            let changes = self.timed(S::advance_counting_changes);
            self.sync_generation();
            self.changes = changes?;
            progress.progressed(1.0);
        }
        if next_row == Some(self.job.metadata.generation) { self.add_row() } else { Ok(()) }
    }

    /// Copies the simulation's generation to the metadata that is saved with the cells, unless the
    /// cells have been lost.
    fn sync_generation(&mut self) {
        self.job.metadata.generation =
            self.simulation.generation().unwrap_or(self.job.metadata.generation);
    }

    /// Advances by up to `generations` without stopping for rows of statistics. The engine reports
    /// the population at each scheduled generation as it goes.
    fn advance_with_samples(&mut self, generations: u64, progress: &ProgressTracker) -> Result<()> {
        let (mut statistics, mut failure) = (self.job.statistics.take(), None);
        let schedule = statistics.as_ref().map(|statistics| statistics.schedule);
        let mut record = |generation, population| {
            if let Some(statistics) = &mut statistics
                && failure.is_none()
                && let Err(error) =
                    statistics.add(generation, population, Changes::default(), &[], None)
            {
                failure = Some(error);
                progress.stop();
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
        self.sync_generation();
        // After a failed write the file has a gap, so a checkpoint must not offer to continue it.
        self.job.statistics = statistics.filter(|_| failure.is_none());
        failure.map_or(outcome, Err)
    }

    /// Records a row of statistics for the current generation, and a copy of the board if
    /// `--frames` was given.
    fn add_row(&mut self) -> Result<()> {
        // The statistics are put back only on success, so that no checkpoint continues a file with
        // a gap.
        let Some(mut statistics) = self.job.statistics.take() else { return Ok(()) };
        let area = self.job.frame_area.filter(|_| statistics.frames.is_some());
        let frame = area.map(|area| self.simulation.window(area)).transpose()?;
        let population = self.simulation.population()?;
        let has_many_states = self.job.metadata.any_rule().states() > 2;
        let by_state = if has_many_states && statistics.columns.contains(&Column::States) {
            self.simulation.cells_by_state()?
        } else {
            vec![population]
        };
        let generation = self.job.metadata.generation;
        statistics.add(generation, population, self.changes, &by_state, frame.as_ref())?;
        self.job.statistics = Some(statistics);
        Ok(())
    }

    /// Records a row for the final generation if it has none yet, and flushes the statistics.
    pub fn add_last_row(&mut self) -> Result<()> {
        let generation = self.job.metadata.generation;
        if self.job.statistics.as_ref().is_some_and(|it| it.schedule.last != Some(generation)) {
            self.add_row()?;
        }
        self.job.statistics.as_mut().map_or(Ok(()), |statistics| statistics.flush())
    }

    /// Passes the board's hash to `finder`, `searched` generations into the search. If the hash has
    /// been seen before and the cells really repeat, this records the period and makes the current
    /// generation the target.
    fn look_for_cycle(&mut self, finder: &mut CycleFinder, searched: u64) -> Result<()> {
        let digest = self.timed(S::digest)?;
        let confirm = |multiple| self.timed(|it| it.smallest_period(multiple));
        let repeat = finder.look_and_confirm(searched, digest, confirm);
        if let Some(cycle) = &mut self.job.cycle {
            cycle.digests.extend(&finder.history()[cycle.digests.len()..]);
            if let Some(repeat) = repeat? {
                cycle.period = Some(repeat.period);
                cycle.transients = Some(repeat.transients.into_inner());
                self.job.target = self.job.metadata.generation;
            }
        }
        Ok(())
    }

    /// Finds the exact generation at which the cycle starts, by replaying the run from its first
    /// board if the search has left several possible.
    ///
    /// After a signal, this saves the run and fails. Any other failure only prints a warning with
    /// the known range.
    pub fn find_transient(&mut self, progress: &ProgressTracker) -> Result<()> {
        let Some(cycle) = &mut self.job.cycle else { return Ok(()) };
        let origin = cycle.origin.take();
        let Some((period @ 1.., (least, most))) = cycle.period.zip(cycle.transients) else {
            return Ok(());
        };
        let replay = |generations: &[u64]| -> Result<_> {
            let origin = origin
                .as_ref()
                .ok_or_else(|| anyhow::anyhow!("the first board is no longer at hand"))?;
            let mut replayed = self.simulation.restarted(origin)?;
            let digest_after = |count| {
                replayed.advance(count, &mut Sampler::never(), &signals::StopOnSignal)?;
                signals::check()?;
                replayed.digest()
            };
            gaps(generations).map(digest_after).collect()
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
