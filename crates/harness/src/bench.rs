//! The comparison: contenders take turns on each workload, and every answer is checked.

use crate::machine::Machine;
use crate::report::{Absence, Options, Report, Row};
use crate::trial::{Answer, Trial, run_engine};
use crate::{Contender, Workload, invalid, unless_stopped};
use anyhow::{Context, bail, ensure};
use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::time::Duration;
use swarlife_core::{Device, Isa, Observer, Result, Settings};
use swarlife_universe::shared::summary::Summary;
use swarlife_universe::shared::words::grouped;

const LONGEST_BUDGET: Duration = Duration::from_secs(365 * 24 * 3600);

/// A comparison that can be run. The default has swarlife's engines on the standard workloads.
#[non_exhaustive]
pub struct Bench {
    /// Ratios are to the first of them that takes part in a workload.
    pub contenders: Vec<Contender>,
    /// Those of one sweep take turns with each other too.
    pub workloads: Vec<Workload>,
    /// The threads, the instruction set and the limit on memory.
    pub settings: Settings,
    /// The timed runs of each contender, after its warm-up.
    pub rounds: usize,
    /// The time for one run. A contender that needs more is timed on fewer generations.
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
    /// Runs it, and tells `progress` what it is about to do. Fails if any answer is wrong.
    pub fn run(&self, progress: &dyn Fn(&str)) -> Result<Report> {
        self.run_until(progress, &())
    }

    /// Like [`Bench::run`], but it fails as soon as `stop` asks it to stop.
    pub fn run_until(&self, progress: &dyn Fn(&str), stop: &dyn Observer) -> Result<Report> {
        let report = self.report(progress, stop)?;
        unless_stopped(stop).map_err(invalid)?;
        report.check_answers().map(|()| report)
    }

    /// Like [`Bench::run_until`], but a contender that is wrong is only marked so, and after a stop the
    /// report has what was done. See [`Report::check_answers`].
    pub fn report(&self, progress: &dyn Fn(&str), stop: &dyn Observer) -> Result<Report> {
        self.compare(progress, stop).map_err(invalid)
    }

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
            let mut turns =
                Turns { checker: Checker::default(), report: &mut report, rounds, progress, stop };
            let mut trials = self.warm_up(group, &mut turns);
            for round in (1..rounds).take_while(|_| !stop.should_stop()) {
                turns.report.machine.measure_ceilings();
                // Each round goes the other way, so that nobody always follows the same neighbour.
                trials.reverse();
                trials.retain_mut(|trial| turns.take(trial, round));
            }
            trials.sort_by_key(|trial| {
                (std::ptr::from_ref(trial.workload), std::ptr::from_ref(trial.contender))
            });
            report.results.extend(trials.into_iter().map(|trial| Row::new(trial, &report.machine)));
        }
        report.finish(stop.should_stop());
        Ok(report)
    }

    /// Each gets its first turn at once, so that a stop loses little.
    fn warm_up<'a>(&'a self, group: &'a [Workload], turns: &mut Turns<'a, '_>) -> Vec<Trial<'a>> {
        let (mut trials, stop) = (Vec::new(), turns.stop);
        let pairs =
            group.iter().flat_map(|workload| self.contenders.iter().map(move |it| (workload, it)));
        for (workload, contender) in pairs.take_while(|_| !stop.should_stop()) {
            (turns.progress)(&format!("{}: warming up {}", workload.name, contender.name));
            match Trial::warm_up(
                contender,
                workload,
                &self.settings,
                self.budget.min(LONGEST_BUDGET),
                stop,
            ) {
                Ok(mut trial) => {
                    if turns.take(&mut trial, 0) {
                        trials.push(trial);
                    }
                }
                Err(_) if stop.should_stop() => {}
                Err(reason) => {
                    turns.report.skipped.push(Absence::new(workload, contender, &reason))
                }
            }
        }
        trials
    }
}

struct Turns<'a, 'report> {
    checker: Checker<'a>,
    report: &'report mut Report,
    rounds: usize,
    progress: &'a dyn Fn(&str),
    stop: &'a dyn Observer,
}

impl<'a> Turns<'a, '_> {
    /// Times a trial once more, and checks it. False if it is wrong, or was stopped before its first checked time.
    fn take(&mut self, trial: &mut Trial<'a>, round: usize) -> bool {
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
            Err(reason) => {
                self.report.wrong.push(Absence::new(workload, contender, &reason));
                false
            }
        }
    }
}

/// The right answers, by workload and generations.
///
/// They come from `auto` on portable words, which is quick. All contenders must match them, and so each other.
#[derive(Default)]
struct Checker<'a>(HashMap<(&'a str, u64), (Answer, Summary)>);

impl<'a> Checker<'a> {
    fn check(&mut self, trial: &mut Trial<'a>, stop: &dyn Observer) -> anyhow::Result<()> {
        for found in trial.answers.drain(..) {
            let (expected, summary) = match self.0.entry((&trial.workload.name, found.generations))
            {
                Occupied(known) => known.into_mut(),
                Vacant(unknown) => {
                    let (auto, settings) = (
                        swarlife_engines::auto().into(),
                        trial.settings.clone().with_isa(Isa::Portable).with_device(Device::Cpu),
                    );
                    let run =
                        run_engine(&auto, trial.workload, &settings, found.generations, None, stop);
                    unknown.insert(run.context("cannot work out the right answer")?)
                }
            };
            if found.generations == trial.generations {
                trial.checked = Some(summary.clone());
            }
            if found.population != expected.population
                || (found.digest.is_some() && found.digest != expected.digest)
            {
                let described = |answer: &Answer| {
                    let digest =
                        answer.digest.as_ref().map_or(", by what it printed".to_owned(), |it| {
                            format!(" and digest {it}")
                        });
                    format!("population {}{digest}", grouped(answer.population))
                };
                bail!(
                    "the results disagree: after {} generations it has {}, but the check has {}",
                    grouped(found.generations),
                    described(&found),
                    described(expected)
                );
            }
        }
        Ok(())
    }
}
