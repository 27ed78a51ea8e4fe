//! Reads reports that any release has saved, to use one as a baseline or to combine several.

use super::row::Change;
use super::{Absence, Report, WorkloadHeading};
use crate::Sweep;
use crate::errors::invalid;
use serde::Deserialize;
use swarlife_core::Result;
use swarlife_universe::summary::Summary;

/// The run summaries in a report's JSON. Serde cannot read a 128-bit population from a flattened
/// struct, so the summaries are parsed in a second pass.
#[derive(Deserialize)]
struct Summaries {
    results: Vec<Summary>,
}

impl Report {
    /// Parses a report that [`Report::json`] wrote, in this release or an earlier one.
    pub fn from_json(json: &str) -> Result<Self> {
        let refusal = |error| invalid(format!("expected the JSON of bench: {error}"));
        let mut report: Self = serde_json::from_str(json).map_err(refusal)?;
        let summaries: Summaries = serde_json::from_str(json).map_err(refusal)?;
        for (row, summary) in report.results.iter_mut().zip(summaries.results) {
            row.summary = summary;
            if row.summary.cells_by_state.is_empty() {
                row.summary.cells_by_state = vec![row.summary.population];
            }
            // The oldest reports lack these two fields and the list of workloads, so derive them.
            if row.budget_seconds == 0.0 {
                row.budget_seconds = report.options.budget_seconds;
                row.is_auto = row.contender == "auto";
            }
            if !report.workloads.iter().any(|it| it.owns(row)) {
                let sweep = row
                    .workload
                    .split_once(' ')
                    .and_then(|(name, _)| Sweep::ALL.iter().find(|it| it.name() == name));
                let sweep = sweep.map(|sweep| (sweep.name().to_owned(), String::new()));
                report.workloads.push(WorkloadHeading {
                    name: row.workload.clone(),
                    description: row.description.clone(),
                    sweep,
                });
            }
        }
        report.describe_absences();
        Ok(report)
    }

    /// Fills in the task's description in each record of a missing result, which older reports
    /// lack. If the report does not tell which task that is, the record gets a heading of its own.
    fn describe_absences(&mut self) {
        // Combining reports has put each one's label after the names of its contenders.
        let label = |contender: &str| contender.split_once(" (").map(|(_, it)| it.to_owned());
        let absences = self.skipped.iter_mut().chain(&mut self.wrong);
        for Absence { workload, description, contender, .. } in absences {
            if !description.is_empty() {
                continue;
            }
            let sibling = (self.results.iter())
                .find(|row| row.workload == *workload && label(&row.contender) == label(contender));
            let namesakes: Vec<_> =
                self.workloads.iter().filter(|it| it.name == *workload).collect();
            *description = match (sibling, &namesakes[..]) {
                (Some(row), _) => row.description.clone(),
                (None, [only]) => only.description.clone(),
                (None, _) => "a workload whose description was not saved".to_owned(),
            };
            if !namesakes.iter().any(|it| it.description == *description) {
                let (name, description) = (workload.clone(), description.clone());
                self.workloads.push(WorkloadHeading { name, description, sweep: None });
            }
        }
    }

    /// Merges several reports into one, or returns `None` if there are none.
    ///
    /// Each report comes with a name, which is used if it has no label. The labels are appended to
    /// the names of the engines and programs to tell them apart, and ratios are relative to the
    /// first report.
    pub fn combine(reports: impl IntoIterator<Item = (String, Self)>) -> Option<Self> {
        let mut reports: Vec<_> = reports.into_iter().collect();
        let mut labels: Vec<String> = Vec::new();
        if reports.len() > 1 {
            for (name, report) in &mut reports {
                let wanted = report.label.clone().unwrap_or(name.clone());
                let mut label = wanted.clone();
                let mut number = 1;
                while labels.contains(&label) {
                    number += 1;
                    label = format!("{wanted} {number}");
                }
                report.add_label(&label);
                labels.push(label);
            }
        }
        let mut combined =
            reports.into_iter().map(|(_, report)| report).reduce(Self::concatenate)?;
        combined.add_ratios();
        Some(combined)
    }

    /// Adds `label` to the name of every engine or program and to every warning, and records the
    /// report's origin under it. Does nothing to a combined report, which has its labels already.
    fn add_label(&mut self, label: &str) {
        if self.sources.is_empty() {
            let absent = self.skipped.iter_mut().chain(&mut self.wrong).chain(&mut self.failed);
            let names = (self.results.iter_mut().map(|row| &mut row.contender))
                .chain(absent.map(|it| &mut it.contender))
                .chain(self.contenders.iter_mut().map(|it| &mut it.name));
            for name in names {
                *name = format!("{name} ({label})");
            }
            self.warnings.iter_mut().for_each(|warning| *warning = format!("{label}: {warning}"));
            self.sources = vec![format!("{label}: {}", self.origin())];
        }
    }

    /// Returns this report with the results of `other` appended. A new task of a known sweep (a
    /// series that varies one parameter) is placed after the others of that sweep.
    fn concatenate(mut self, other: Self) -> Self {
        for heading in other.workloads {
            let is_known = |it: &WorkloadHeading| {
                (&it.name, &it.description) == (&heading.name, &heading.description)
            };
            if !self.workloads.iter().any(is_known) {
                let last_of_its_sweep =
                    self.workloads.iter().rposition(|it| it.is_swept_with(&heading));
                let place = last_of_its_sweep.map_or(self.workloads.len(), |last| last + 1);
                self.workloads.insert(place, heading);
            }
        }
        self.results.extend(other.results);
        self.skipped.extend(other.skipped);
        self.wrong.extend(other.wrong);
        self.failed.extend(other.failed);
        self.contenders.extend(other.contenders);
        self.command = self.command.into_iter().chain(other.command).reduce(|a, b| a + "\n" + &b);
        self.warnings.extend(other.warnings);
        self.sources.extend(other.sources);
        self
    }

    /// Fails if [`Report::compare_with`] would reject `json`. Call it before a benchmark, so that a
    /// bad baseline does not waste the run.
    pub fn check_baseline(json: &str) -> Result<()> {
        Self::from_json(json).map(drop)
    }

    /// Adds to each result its change in speed since the baseline `json`, which is the output of an
    /// earlier [`Report::json`]. Adds a warning if the baseline had another processor, instruction
    /// set or number of threads, or has no result in common with this report.
    pub fn compare_with(&mut self, json: &str) -> Result<()> {
        let old = Self::from_json(json)?;
        if old.hardware() != self.hardware() {
            self.warnings.push(format!("the baseline was measured with {}", old.hardware()));
        }
        for row in self.results.iter_mut().filter(|row| !row.is_too_short) {
            let task = (&row.workload, &row.description, &row.contender, false);
            let same = old.results.iter().find(|old| {
                (&old.workload, &old.description, &old.contender, old.is_too_short) == task
            });
            row.change = same.and_then(|old| {
                let speedup = match (old.timed_generations, old.summary.width)
                    == (row.timed_generations, row.summary.width)
                {
                    true => old.summary.seconds / row.summary.seconds,
                    false => old.workload_seconds? / row.workload_seconds?,
                };
                Some(Change {
                    speedup,
                    is_within_noise: speedup.ln().abs() <= old.spread + row.spread,
                })
            });
        }
        if self.results.iter().all(|row| row.change.is_none()) {
            self.warnings.push("the baseline has none of these results".to_owned());
        }
        Ok(())
    }
}
