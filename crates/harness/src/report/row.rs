//! The result of one contender on one workload.

use crate::machine::Machine;
use crate::trial::Trial;
use crate::{Contender, Workload};
use serde::{Deserialize, Serialize};
use swarlife_core::Rule;
use swarlife_universe::shared::summary::Summary;

/// Scripts and baselines rely on these fields, so they may only be added to.
#[derive(Serialize, Deserialize)]
pub(crate) struct Row {
    pub workload: String,
    pub description: String,
    pub contender: String,
    /// Its `seconds` is the median, without a program's loading.
    #[serde(flatten, skip_deserializing)]
    pub summary: Summary,
    pub timed_generations: u64,
    pub is_complete: bool,
    /// For the whole workload: measured, or extrapolated if the contender's speed is steady.
    pub workload_seconds: Option<f64>,
    pub samples: Vec<f64>,
    /// Half the range of the samples, over their median.
    pub spread: f64,
    pub load_seconds: Option<f64>,
    /// Whether a program's time is lost in the variation of its loading.
    pub is_too_short: bool,
    pub peak_memory_bytes: Option<u64>,
    pub ratio: Option<f64>,
    pub share_of_ceiling: Option<f64>,
    /// In a sweep of threads or ranks: the speed for each, over that at the contender's first point.
    pub efficiency: Option<f64>,
    pub change: Option<Change>,
    /// The logic ceiling of its threads or its GPU, if it is a dense result for Life.
    pub ceiling: Option<f64>,
    #[serde(default)]
    pub budget_seconds: f64,
    #[serde(default)]
    pub is_auto: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Change {
    /// The new speed over the old.
    pub speedup: f64,
    pub is_within_noise: bool,
}

/// A contender that has no result on a workload.
#[derive(Serialize, Deserialize)]
pub(crate) struct Absence {
    pub workload: String,
    pub contender: String,
    pub reason: String,
}

impl Absence {
    pub fn new(workload: &Workload, contender: &Contender, error: &anyhow::Error) -> Self {
        let reason = format!("{error:#}");
        Self { workload: workload.name.clone(), contender: contender.name.clone(), reason }
    }
}

fn median(values: &[f64]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    Some((sorted.get(sorted.len() / 2)? + sorted[(sorted.len() - 1) / 2]) / 2.0)
}

/// The least and the most.
pub(super) fn range(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::MAX, f64::MIN), |(least, most), &it| (least.min(it), most.max(it)))
}

impl Row {
    pub fn new(mut trial: Trial<'_>, machine: &Machine) -> Self {
        let Trial { workload, generations, .. } = trial;
        let load_seconds = median(&trial.load_seconds);
        let net = |seconds: &f64| (seconds - load_seconds.unwrap_or(0.0)).max(1e-9);
        let samples: Vec<f64> = trial.seconds.iter().map(net).collect();
        let (seconds, (least, most)) = (median(&samples).unwrap_or(0.0), range(&samples));
        let (least_load, most_load) = range(&trial.load_seconds);

        let mut summary = trial.summary.take().unwrap_or_else(|| program_summary(&trial));
        summary.cell_updates_per_second *= summary.seconds / seconds;
        summary.seconds = seconds;
        let is_complete = generations == workload.generations;
        let is_auto = trial.contender.entry() == Some(swarlife_engines::auto());
        // `auto` may begin to skip cells later, and nothing is known of how another program works.
        let is_steady =
            !summary.rate_is_effective && !is_auto && trial.contender.program().is_none();
        let is_dense = [swarlife_engines::dense(), swarlife_engines::gpu()]
            .iter()
            .any(|it| it.name() == summary.engine)
            && trial.contender.program().is_none()
            && !summary.rate_is_effective
            && summary.rule == Rule::LIFE.to_string();
        let cores = summary.threads.unwrap_or(1).min(machine.cores) as f64;
        let ceiling = match &summary.device {
            _ if !is_dense => None,
            Some(_) => {
                trial.contender.device().and_then(|info| info.logic_ceiling).map(|it| it as f64)
            }
            None => summary
                .isa
                .as_deref()
                .and_then(|isa| machine.ceiling_of(isa))
                .map(|one| one * cores),
        };
        let scale = workload.generations as f64 / generations as f64;
        Self {
            workload: workload.name.clone(),
            description: workload.description(),
            contender: trial.contender.name.clone(),
            share_of_ceiling: ceiling.map(|ceiling| summary.cell_updates_per_second / ceiling),
            summary,
            timed_generations: generations,
            is_complete,
            workload_seconds: if is_complete {
                Some(seconds)
            } else {
                is_steady.then_some(seconds * scale)
            },
            samples,
            spread: (most - least) / 2.0 / seconds,
            load_seconds,
            is_too_short: load_seconds
                .is_some_and(|load| seconds <= (most_load - least_load).max(load / 10.0)),
            peak_memory_bytes: trial.peak_memory,
            ratio: None,
            efficiency: None,
            ceiling,
            budget_seconds: trial.budget.as_secs_f64(),
            change: None,
            is_auto,
        }
    }

    pub fn rate(&self) -> f64 {
        self.summary.cell_updates_per_second
    }

    /// Whether even its shortened runs took well over the budget.
    pub fn is_over_budget(&self) -> bool {
        self.summary.seconds > 1.5 * self.budget_seconds
    }

    /// The time to compare it by, if it has one.
    pub fn comparable_seconds(&self) -> Option<f64> {
        self.workload_seconds.filter(|_| !self.is_too_short)
    }
}

/// That of the check, whose population the program has matched.
fn program_summary(trial: &Trial<'_>) -> Summary {
    Summary {
        engine: trial.contender.name.clone(),
        isa: None,
        threads: None,
        digest: None,
        rate_is_effective: trial.workload.bounds().is_none()
            || trial.contender.program().is_some_and(|it| it.skips_cells),
        device: None,
        device_name: None,
        ..trial.checked.clone().unwrap_or_default()
    }
}
