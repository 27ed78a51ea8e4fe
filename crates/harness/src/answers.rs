//! Checks the answers of engines and programs in a benchmark against the right ones.

use crate::Workload;
use crate::errors::WrongAnswer;
use crate::trial::{Answer, Trial, run_engine};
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
pub(crate) struct AnswerChecker<'a>(HashMap<(&'a str, u64, u64), (Answer, Summary)>);

impl<'a> AnswerChecker<'a> {
    /// Removes the outcomes of runs that have not been checked yet from `trial`, and fails if one
    /// is wrong. Also sets the trial's `expected_summary`.
    pub fn check(&mut self, trial: &mut Trial<'a>, stop: &dyn Observer) -> anyhow::Result<()> {
        for found in std::mem::take(&mut trial.answers) {
            let workload = trial.timed_workload();
            let key = (&*trial.workload.name, workload.board_cells() as u64, found.generations);
            let (expected, summary) = match self.0.entry(key) {
                Occupied(known) => known.into_mut(),
                Vacant(unknown) => {
                    let auto = swarlife_engines::auto().into();
                    let settings =
                        trial.settings.clone().with_isa(Isa::Portable).with_device(Device::Cpu);
                    let run = run_engine(&auto, workload, &settings, found.generations, None, stop);
                    unknown.insert(run.context("cannot work out the right answer")?)
                }
            };
            if found.generations == trial.generations {
                trial.expected_summary = Some(summary.clone());
            }
            let last_number = found.printed.as_ref().and_then(|it| it.last_number);
            trial.ends_with_population &= last_number == Some(expected.population);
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
fn compare(found: &Answer, expected: &Answer, smaller: Option<&Workload>) -> anyhow::Result<()> {
    let is_right = match &found.printed {
        Some(printed) => printed.from_context == Some(expected.population),
        None => {
            found.population == expected.population
                && (found.digest.is_none() || found.digest == expected.digest)
        }
    };
    if is_right {
        return Ok(());
    }
    let mut source = String::new();
    if let Some(printed) = &found.printed {
        printed.check_clear(expected.population)?;
        source = format!(" (read from {})", printed.line);
    }
    let described = |answer: &Answer| match &answer.digest {
        Some(digest) if found.digest.is_some() => {
            format!("population {} and digest {digest}", grouped(answer.population))
        }
        _ => format!("population {}", grouped(answer.population)),
    };
    let board = smaller.and_then(Workload::bounds);
    bail!(WrongAnswer(format!(
        "after {} generations{} it has {}{source}, but the right answer is {}",
        grouped(found.generations),
        board.map_or(String::new(), |it| format!(" of a {}x{} board", it.width, it.height)),
        described(found),
        described(expected)
    )))
}
