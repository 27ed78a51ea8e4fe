//! Runs a benchmark: contenders take turns on each workload, and their answers are checked.
//!
//! Each pair of a contender and a workload is a [`Trial`]. After its warm-up, a trial is timed once
//! in each round. Taking turns spreads any drift in the machine's speed over all contenders.

use crate::answers::AnswerChecker;
use crate::errors::{CannotStart, WrongAnswer, fail_if_stopped, invalid};
use crate::machine::Machine;
use crate::report::{Absence, Options, Report, Row};
use crate::trial::Trial;
use crate::{Contender, Workload};
use anyhow::ensure;
use std::time::Duration;
use swarlife_core::{Observer, Result, Settings};

/// The cap on [`Bench::budget`], so that multiples of the budget cannot overflow.
const LONGEST_BUDGET: Duration = Duration::from_secs(365 * 24 * 3600);

/// A benchmark that times some engines or programs (the contenders) on some tasks (the workloads).
/// The default has swarlife's engines on the standard workloads.
#[non_exhaustive]
pub struct Bench {
    /// The engines and programs to time. Each ratio in the report is relative to the first of them
    /// that takes part in that task.
    pub contenders: Vec<Contender>,
    /// The tasks to time. Consecutive tasks of one sweep (a series that varies one parameter) are
    /// timed in the same rounds, so they take turns with each other as the engines and programs do.
    pub workloads: Vec<Workload>,
    /// The threads, the instruction set and the limit on memory.
    pub settings: Settings,
    /// The number of timed runs of each engine or program on each task, after its warm-up. 0 counts
    /// as 1.
    pub rounds: usize,
    /// The time allowed for one run. An engine or program that needs more is timed on fewer
    /// generations.
    pub budget: Duration,
}

impl Default for Bench {
    fn default() -> Self {
        Self {
            contenders: Contender::built_in(),
            workloads: Workload::standard(),
            settings: Settings::default(),
            rounds: 5,
            budget: Duration::from_secs(1),
        }
    }
}

impl Bench {
    /// Runs the benchmark and returns its report. `progress` is called with a description of each
    /// step before it starts. Fails if any answer is wrong.
    pub fn run(&self, progress: &dyn Fn(&str)) -> Result<Report> {
        self.run_until(progress, &())
    }

    /// Runs the benchmark as [`Bench::run`] does, but fails as soon as `stop` asks it to stop.
    pub fn run_until(&self, progress: &dyn Fn(&str), stop: &dyn Observer) -> Result<Report> {
        let report = self.report(progress, stop)?;
        fail_if_stopped(stop).map_err(invalid)?;
        report.check_answers()?;
        Ok(report)
    }

    /// Runs the benchmark, and returns a report even if an answer is wrong or `stop` ends it early.
    ///
    /// An engine or program that is wrong is marked so in the report: see
    /// [`Report::check_answers`]. After a stop, the report holds the runs that were completed.
    pub fn report(&self, progress: &dyn Fn(&str), stop: &dyn Observer) -> Result<Report> {
        self.compare(progress, stop).map_err(invalid)
    }

    /// Does the work of [`Bench::report`], with the crate's internal error type.
    fn compare(&self, progress: &dyn Fn(&str), stop: &dyn Observer) -> anyhow::Result<Report> {
        for (index, Contender { name, .. }) in self.contenders.iter().enumerate() {
            let is_repeat = self.contenders[..index].iter().any(|other| other.name == *name);
            ensure!(!is_repeat, "two contenders are called {name}");
        }
        for (index, Workload { name, .. }) in self.workloads.iter().enumerate() {
            let is_repeat = self.workloads[..index].iter().any(|other| other.name == *name);
            ensure!(!is_repeat, "two workloads are called {name}");
        }
        progress("measuring the machine");
        let (threads, rounds) = (self.settings.workers.count(), self.rounds.max(1));
        let options = Options {
            threads,
            isa: self.settings.isa.name().to_owned(),
            max_memory: self.settings.max_memory,
            rounds,
            budget_seconds: self.budget.as_secs_f64(),
        };
        let mut report = Report::new(Machine::measure(threads), options, &self.workloads);
        for group in self.workloads.chunk_by(Workload::is_swept_with) {
            let checker = AnswerChecker::default();
            let mut turns = Turns { checker, report: &mut report, rounds, progress, stop };
            let mut trials = self.warm_up(group, &mut turns)?;
            for round in (1..rounds).take_while(|_| !stop.should_stop()) {
                turns.report.machine.measure_ceilings();
                // Each round runs in reverse, so that no trial always follows the same neighbour.
                trials.reverse();
                trials.retain_mut(|trial| turns.run_turn(trial, round));
            }
            // Sorting by address restores the order of `self.workloads` and `self.contenders`.
            trials.sort_by_key(|trial| {
                (std::ptr::from_ref(trial.workload), std::ptr::from_ref(trial.contender))
            });
            report.warnings.extend(trials.iter().filter_map(|it| {
                let reason = it.contender.program()?.missing_information(it.workload)?;
                Some(format!(
                    "{}: the answers of {} were right, although {reason}",
                    it.workload.name, it.contender.name
                ))
            }));
            report.results.extend(trials.into_iter().map(|trial| Row::new(trial, &report.machine)));
        }
        report.finish(&self.contenders, stop.should_stop());
        Ok(report)
    }

    /// Warms up every engine or program on every task of `group`, and returns the pairs (trials)
    /// that can go on to later rounds of timing. Each gets its first timed run at once, so that a
    /// stop loses little. Fails if a program cannot be started, unless that would lose finished results.
    fn warm_up<'a>(
        &'a self,
        group: &'a [Workload],
        turns: &mut Turns<'a, '_>,
    ) -> anyhow::Result<Vec<Trial<'a>>> {
        let mut trials = Vec::new();
        let stop = turns.stop;
        let budget = self.budget.min(LONGEST_BUDGET);
        let pairs =
            group.iter().flat_map(|workload| self.contenders.iter().map(move |it| (workload, it)));
        for (workload, contender) in pairs.take_while(|_| !stop.should_stop()) {
            (turns.progress)(&format!("{}: warming up {}", workload.name, contender.name));
            match Trial::warm_up(contender, workload, &self.settings, budget, stop) {
                Ok(mut trial) => {
                    if turns.run_turn(&mut trial, 0) {
                        trials.push(trial);
                    }
                }
                Err(_) if stop.should_stop() => {}
                Err(error) if error.is::<CannotStart>() && turns.report.is_empty() => {
                    return Err(error.context(contender.name.clone()));
                }
                Err(error) => turns.record_absence(workload, contender, &error, false),
            }
        }
        Ok(trials)
    }
}

/// Times each engine or program on each task in turn, checks the answers, and records the wrong
/// ones in the report.
struct Turns<'a, 'report> {
    checker: AnswerChecker<'a>,
    report: &'report mut Report,
    rounds: usize,
    progress: &'a dyn Fn(&str),
    stop: &'a dyn Observer,
}

impl<'a> Turns<'a, '_> {
    /// Times one engine or program on one task once more, and checks its answers. `round` counts
    /// from 0.
    ///
    /// Returns false if the trial must be dropped: it failed or was wrong, or the benchmark was
    /// stopped before the trial had a checked time.
    fn run_turn(&mut self, trial: &mut Trial<'a>, round: usize) -> bool {
        let Trial { workload, contender, .. } = *trial;
        if self.stop.should_stop() {
            return round > 0;
        }
        (self.progress)(&format!(
            "{}: {}, round {} of {}",
            workload.name,
            contender.name,
            round + 1,
            self.rounds
        ));
        match trial.take_turn().and_then(|()| self.checker.check(trial, self.stop)) {
            Ok(()) => true,
            Err(_) if self.stop.should_stop() => round > 0,
            Err(error) => {
                self.record_absence(workload, contender, &error, true);
                false
            }
        }
    }

    /// Records that `error` leaves `contender` without a result on `workload`, as skipped, wrong or failed. A
    /// program that was not told the whole task is never blamed for its answer.
    fn record_absence(
        &mut self,
        workload: &Workload,
        contender: &Contender,
        error: &anyhow::Error,
        has_warmed_up: bool,
    ) {
        let suited = contender.program().filter(|it| it.check_supports(workload).is_ok());
        let untold = suited.and_then(|it| it.missing_information(workload));
        let (list, reason) = match untold {
            _ if error.is::<CannotStart>() => (&mut self.report.failed, None),
            Some(reason) if error.is::<WrongAnswer>() => (&mut self.report.skipped, Some(reason)),
            Some(reason) => (&mut self.report.skipped, Some(format!("{reason}; also, {error:#}"))),
            None if error.is::<WrongAnswer>() => (&mut self.report.wrong, None),
            None if has_warmed_up => (&mut self.report.failed, None),
            None => (&mut self.report.skipped, None),
        };
        list.push(Absence::new(
            workload,
            contender,
            reason.unwrap_or_else(|| format!("{error:#}")),
        ));
    }
}
