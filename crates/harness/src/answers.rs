//! Checks the answers of engines and programs in a benchmark against the right ones.

use crate::Workload;
use crate::errors::WrongAnswer;
use crate::trial::{Answer, Outcome, Trial, run_engine};
use anyhow::{Context, bail};
use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use swarlife_core::{Device, Isa, Observer};
use swarlife_universe::printing::grouped;
use swarlife_universe::summary::Summary;

/// A cache of the right outcomes of benchmark tasks, keyed by a task's name, the number of cells on its
/// board and a number of generations.
///
/// The answers come from the `auto` engine on the CPU without SIMD, which is quick enough. All
/// engines and programs must match them, and so each other.
#[derive(Default)]
pub(crate) struct AnswerChecker<'a>(HashMap<(&'a str, u64, u64), Summary>);

impl<'a> AnswerChecker<'a> {
    /// Removes the outcomes of runs that have not been checked yet from `trial`, and fails if one
    /// is wrong. Also sets the trial's `expected_summary`.
    pub fn check(&mut self, trial: &mut Trial<'a>, stop: &dyn Observer) -> anyhow::Result<()> {
        for found in std::mem::take(&mut trial.answers) {
            let workload = trial.timed_workload();
            let key = (&*trial.workload.name, workload.board_cells() as u64, found.generations);
            let expected = match self.0.entry(key) {
                Occupied(known) => known.into_mut(),
                Vacant(unknown) => {
                    let auto = swarlife_engines::auto().into();
                    let settings =
                        trial.settings.clone().with_isa(Isa::Portable).with_device(Device::Cpu);
                    let run = run_engine(&auto, workload, &settings, found.generations, None, stop);
                    unknown.insert(run.context("cannot work out the right answer")?.1)
                }
            };
            if found.generations == trial.generations {
                trial.expected_summary = Some(expected.clone());
            }
            trial.ends_with_population &= matches!(&found.outcome, Outcome::Printed(it) if it.last_number == Some(expected.population));
            if trial.first_mistake.is_none() {
                trial.first_mistake = compare(&found, expected, trial.smaller.as_ref()).err();
            }
            if !trial.ends_with_population
                && let Some(mistake) = trial.first_mistake.take()
            {
                return Err(mistake);
            }
        }
        Ok(())
    }
}

/// Fails if `found` is not the `expected` answer. The error is a [`WrongAnswer`] unless a program's output is
/// unclear. `smaller` is the task on a smaller board, if that was run in place of the whole task.
fn compare(found: &Answer, expected: &Summary, smaller: Option<&Workload>) -> anyhow::Result<()> {
    let (population, digest, source) = match &found.outcome {
        Outcome::Computed { population, digest } => (*population, digest.as_ref(), String::new()),
        Outcome::Printed(it) => {
            (it.clear_reading(expected.population)?, None, format!(" (read from {})", it.line))
        }
    };
    let expected_digest = digest.and(expected.digest.as_ref());
    if (population, digest) == (expected.population, expected_digest) {
        return Ok(());
    }
    let described = |population: u128, digest: Option<&String>| match digest {
        Some(digest) => format!("population {} and digest {digest}", grouped(population)),
        None => format!("population {}", grouped(population)),
    };
    let board = smaller.and_then(Workload::bounds);
    bail!(WrongAnswer(format!(
        "after {} generations{} it has {}{source}, but the right answer is {}",
        grouped(found.generations),
        board.map_or(String::new(), |it| format!(" of a {}x{} board", it.width, it.height)),
        described(population, digest),
        described(expected.population, expected_digest)
    )))
}
