//! The comparison: contenders take turns on each workload, and every answer is checked.

use crate::machine::Machine;
use crate::report::{Options, Report, Row, Skipped};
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
    /// Ratios are to the first of them that finishes a workload.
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
        let threads = self.settings.workers.count();
        let (mut machine, mut rows, mut skipped) =
            (Machine::measure(threads), Vec::new(), Vec::new());
        for group in self.workloads.chunk_by(Workload::is_swept_with) {
            let (trials, mut checker) = (&mut Vec::new(), Checker::default());
            for workload in group {
                for contender in &self.contenders {
                    progress(&format!("{}: warming up {}", workload.name, contender.name));
                    match Trial::warm_up(
                        contender,
                        workload,
                        &self.settings,
                        self.budget.min(LONGEST_BUDGET),
                        stop,
                    ) {
                        Ok(trial) => trials.push(trial),
                        Err(reason) => skipped.push(Skipped::new(workload, contender, &reason)),
                    }
                    unless_stopped(stop)?;
                }
            }
            for round in 0..self.rounds.max(1) {
                machine.measure_ceiling_again();
                // Each round goes the other way, so that nobody always follows the same neighbour.
                let count = trials.len();
                for index in
                    (0..count).map(|index| if round % 2 == 0 { index } else { count - 1 - index })
                {
                    let trial = &mut trials[index];
                    let who = format!("{}: {}", trial.workload.name, trial.contender.name);
                    progress(&format!("{who}, round {} of {}", round + 1, self.rounds));
                    trial.take_turn().and_then(|()| checker.check(trial, stop)).context(who)?;
                }
            }
            rows.extend(trials.drain(..).map(Row::new));
        }
        let options = Options {
            threads,
            isa: self.settings.isa.name(),
            max_memory: self.settings.max_memory,
            rounds: self.rounds.max(1),
            budget_seconds: self.budget.as_secs_f64(),
        };
        Ok(Report::new(machine, options, &self.workloads, rows, skipped))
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
                    let digest = answer
                        .digest
                        .as_ref()
                        .map_or(" (the last number that it printed)".to_owned(), |it| {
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
