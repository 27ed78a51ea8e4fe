//! Reports that were saved, by any release: as a baseline, or side by side.

use super::row::Change;
use super::{Heading, Report};
use crate::{Sweep, invalid};
use serde::Deserialize;
use swarlife_core::Result;
use swarlife_universe::shared::summary::Summary;

/// Serde cannot read a 128-bit population from a flattened struct, so the summaries are read on their own.
#[derive(Deserialize)]
struct Summaries {
    results: Vec<Summary>,
}

impl Report {
    /// Reads what [`Report::json`] gave.
    pub fn from_json(json: &str) -> Result<Self> {
        let refusal = |error| invalid(format!("expected the JSON of bench: {error}"));
        let mut report: Self = serde_json::from_str(json).map_err(refusal)?;
        let summaries: Summaries = serde_json::from_str(json).map_err(refusal)?;
        for (row, summary) in report.results.iter_mut().zip(summaries.results) {
            row.summary = summary;
            // The first version has no more than this.
            if row.budget_seconds == 0.0 {
                (row.budget_seconds, row.is_auto) =
                    (report.options.budget_seconds, row.contender == "auto");
            }
            if !report.workloads.iter().any(|it| it.has(row)) {
                let sweep = row
                    .workload
                    .split_once(' ')
                    .and_then(|(name, _)| Sweep::ALL.iter().find(|it| it.name() == name));
                let sweep = sweep.map(|sweep| (sweep.name().to_owned(), String::new()));
                report.workloads.push(Heading {
                    name: row.workload.clone(),
                    description: row.description.clone(),
                    sweep,
                });
            }
        }
        Ok(report)
    }

    /// One report of several, each with a name to use if it has no label. Their contenders are told apart by
    /// their labels, and ratios are to the first. None if there are no reports.
    pub fn combine(reports: impl IntoIterator<Item = (String, Self)>) -> Option<Self> {
        let (mut reports, mut labels): (Vec<_>, Vec<String>) =
            (reports.into_iter().collect(), Vec::new());
        if reports.len() > 1 {
            for (name, report) in &mut reports {
                let wanted = report.label.clone().unwrap_or(name.clone());
                let mut choices = [wanted.clone()]
                    .into_iter()
                    .chain((2..).map(|number| format!("{wanted} {number}")));
                labels.extend(choices.find(|label| !labels.contains(label)));
                report.mark_with(&labels[labels.len() - 1]);
            }
        }
        let mut combined =
            reports.into_iter().map(|(_, report)| report).reduce(Self::followed_by)?;
        combined.add_ratios();
        Some(combined)
    }

    fn mark_with(&mut self, label: &str) {
        if self.sources.is_empty() {
            let absent = self.skipped.iter_mut().chain(&mut self.wrong).map(|it| &mut it.contender);
            for name in self.results.iter_mut().map(|row| &mut row.contender).chain(absent) {
                *name = format!("{name} ({label})");
            }
            self.warnings.iter_mut().for_each(|warning| *warning = format!("{label}: {warning}"));
            self.sources = vec![format!("{label}: {}", self.origin())];
        }
    }

    fn followed_by(mut self, other: Self) -> Self {
        for heading in other.workloads {
            let is_known =
                |it: &Heading| (&it.name, &it.description) == (&heading.name, &heading.description);
            if !self.workloads.iter().any(is_known) {
                let last_of_its_sweep =
                    self.workloads.iter().rposition(|it| it.is_swept_with(&heading));
                self.workloads.insert(
                    last_of_its_sweep.map_or(self.workloads.len(), |last| last + 1),
                    heading,
                );
            }
        }
        self.results.extend(other.results);
        self.skipped.extend(other.skipped);
        self.wrong.extend(other.wrong);
        self.warnings.extend(other.warnings);
        self.sources.extend(other.sources);
        self
    }

    /// Fails if `json` could not be given to [`Report::compare_with`], which is best known before the run.
    pub fn check_baseline(json: &str) -> Result<()> {
        Self::from_json(json).map(drop)
    }

    /// Adds to each result its change since an earlier [`Report::json`].
    pub fn compare_with(&mut self, json: &str) -> Result<()> {
        let old = Self::from_json(json)?;
        if old.setting() != self.setting() {
            self.warnings.push(format!("the baseline was measured with {}", old.setting()));
        }
        for row in self.results.iter_mut().filter(|row| !row.is_too_short) {
            let task = (&row.workload, &row.description, &row.contender, false);
            let same = old.results.iter().find(|old| {
                (&old.workload, &old.description, &old.contender, old.is_too_short) == task
            });
            row.change = same.and_then(|old| {
                let speedup = match old.timed_generations == row.timed_generations {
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
