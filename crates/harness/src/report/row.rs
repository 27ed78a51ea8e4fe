//! The result of one contender on one workload.

use crate::machine::Machine;
use crate::trial::Trial;
use crate::{Contender, Workload};
use serde::{Deserialize, Serialize};
use swarlife_core::Rule;
use swarlife_universe::printing::counted;
use swarlife_universe::summary::Summary;

/// The timing of one engine or program on one benchmark task. Users' scripts and saved baselines
/// rely on these fields, so fields may be added but not changed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Row {
    pub workload: String,
    pub description: String,
    pub contender: String,
    /// The summary of a timed run, in which `seconds` is the median of `samples`. It leaves out the
    /// time that an external program takes to load.
    #[serde(flatten, skip_deserializing)]
    pub summary: Summary,
    /// The generations in each timed run.
    pub timed_generations: u64,
    /// Whether the whole task was timed: all its generations, on its own board.
    pub is_complete: bool,
    /// The time for all the task's generations: measured, or extrapolated if the speed of the
    /// engine or program is steady. `None` if only part was timed and the speed may change.
    pub workload_seconds: Option<f64>,
    /// The seconds of the timed run in each round, less `load_seconds`.
    pub samples: Vec<f64>,
    /// The noise in the timings: half the range of the samples, divided by their median.
    pub spread: f64,
    /// An external program's median time to start and load its file. `None` for an engine.
    pub load_seconds: Option<f64>,
    /// Whether an external program's time is too short to tell from the variation in its loading.
    pub is_too_short: bool,
    pub peak_memory_bytes: Option<u64>,
    /// This result's time divided by that of the reference, which is usually the first engine or
    /// program on the same task. `None` if either has no usable time.
    pub ratio: Option<f64>,
    /// The cell updates a second, as a fraction of `ceiling`, the speed limit that the logic gates
    /// set.
    pub share_of_ceiling: Option<f64>,
    /// The parallel efficiency, when the number of threads or MPI processes is varied: the speed
    /// per thread or process, divided by that in the first result of the same engine or program.
    pub efficiency: Option<f64>,
    /// The comparison with the same result in a baseline report, if there is one.
    pub change: Option<Change>,
    /// The cell updates a second that the threads or the GPU would reach if they executed only
    /// logic gates. It is set only for Life on the dense or GPU engine, when no cells were skipped.
    pub ceiling: Option<f64>,
    /// The time that was allowed for one run.
    #[serde(default)]
    pub budget_seconds: f64,
    /// Whether the engine is `auto`, which chooses among the others. The summary then names the
    /// engine that it ended as.
    #[serde(default)]
    pub is_auto: bool,
    /// Whether a slow external program was timed on a smaller board than the task's. The summary has the size
    /// of that board.
    #[serde(default)]
    pub is_on_smaller_board: bool,
}

/// The change in a result's speed since a baseline report.
#[derive(Serialize, Deserialize)]
pub(crate) struct Change {
    /// The new speed divided by the old speed.
    pub speedup: f64,
    /// Whether the change is no larger than the timing noise of the two results together.
    pub is_within_noise: bool,
}

/// A record that an engine or program has no result on a benchmark task, with the reason.
#[derive(Serialize, Deserialize)]
pub(crate) struct Absence {
    pub workload: String,
    /// The benchmark task's description, which tells it from others of the same name. Older reports
    /// lack it, and it is then derived when they are read.
    #[serde(default)]
    pub description: String,
    pub contender: String,
    pub reason: String,
}

impl Absence {
    pub fn new(workload: &Workload, contender: &Contender, reason: String) -> Self {
        Self {
            workload: workload.name.clone(),
            description: workload.description(),
            contender: contender.name.clone(),
            reason,
        }
    }
}

/// The way in which one engine or program was run.
#[derive(Serialize, Deserialize)]
pub(crate) struct ContenderFacts {
    pub name: String,
    /// An external program's command template, or the command that runs a built-in engine. `None` for an
    /// engine that was given to the library.
    command: Option<String>,
    /// The most threads that it used, or that an external program was told to use. `None` if that is unknown.
    threads: Option<usize>,
}

impl ContenderFacts {
    /// Describes `contender`, whose results are among `results`, in a benchmark that allows `threads` threads.
    pub fn new(contender: &Contender, results: &[Row], threads: usize) -> Self {
        let own = results.iter().filter(|row| row.contender == contender.name);
        let device =
            contender.device().map_or(String::new(), |it| format!(" --device {}", it.device));
        let engine =
            contender.entry().map(|it| format!("swarlife run --engine {}{device}", it.name()));
        let (command, threads) = match contender.program() {
            Some(it) if it.is_golly => (Some(it.template.clone()), Some(1)),
            Some(it) => {
                (Some(it.template.clone()), it.has_placeholder("threads").then_some(threads))
            }
            None => (engine, own.filter_map(|row| row.summary.threads).max()),
        };
        Self { name: contender.name.clone(), command, threads }
    }

    /// Returns the name, the threads and the command as a line of text.
    pub fn sentence(&self) -> String {
        let threads = match self.threads {
            Some(count) => format!("on {}", counted(count, "thread")),
            None => "whose threads are unknown".to_owned(),
        };
        let command = self.command.as_deref().unwrap_or("an engine in this process");
        format!("{}, {threads}: {command}", self.name)
    }
}

fn median(values: &[f64]) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    Some((sorted.get(sorted.len() / 2)? + sorted[(sorted.len() - 1) / 2]) / 2.0)
}

/// Returns the least and the greatest of `values`.
pub(super) fn min_max(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::MAX, f64::MIN), |(least, most), &it| (least.min(it), most.max(it)))
}

impl Row {
    /// Computes the statistics of the finished timings of one engine or program on one task. The
    /// fields that compare it with other results (`ratio`, `efficiency` and `change`) are left as
    /// `None`.
    pub fn new(mut trial: Trial<'_>, machine: &Machine) -> Self {
        let Trial { workload, generations, .. } = trial;
        let load_seconds = median(&trial.load_seconds);
        let net = |seconds: &f64| (seconds - load_seconds.unwrap_or(0.0)).max(1e-9);
        let samples: Vec<f64> = trial.seconds.iter().map(net).collect();
        let seconds = median(&samples).unwrap_or(0.0);
        let (least, most) = min_max(&samples);
        let (least_load, most_load) = min_max(&trial.load_seconds);

        let mut summary = trial.summary.take().unwrap_or_else(|| summary_of_program(&trial));
        summary.cell_updates_per_second *= summary.seconds / seconds;
        summary.seconds = seconds;
        let is_on_smaller_board = trial.smaller.is_some();
        let is_complete = generations == workload.generations && !is_on_smaller_board;
        let is_auto = trial.contender.entry() == Some(swarlife_engines::auto());
        // Only a steady speed can be extrapolated, and `auto` may begin to skip cells later. An external
        // program on a board is taken to compute every cell.
        let is_steady = !summary.rate_is_effective && !is_auto;
        let dense_engines = [swarlife_engines::dense(), swarlife_engines::gpu()];
        let is_dense = dense_engines.iter().any(|it| it.name() == summary.engine)
            && trial.contender.program().is_none()
            && !summary.rate_is_effective
            && summary.rule == Rule::LIFE.to_string();
        let cores = summary.threads.unwrap_or(1).min(machine.cores) as f64;
        let ceiling = match &summary.device {
            _ if !is_dense => None,
            Some(_) => {
                trial.contender.device().and_then(|info| info.logic_ceiling).map(|it| it as f64)
            }
            None => {
                let per_core = summary.isa.as_deref().and_then(|isa| machine.ceiling_of(isa));
                per_core.map(|ceiling| ceiling * cores)
            }
        };
        let scale = workload.generations as f64 / generations as f64
            * (workload.board_cells() / trial.timed_workload().board_cells());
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
            is_on_smaller_board,
        }
    }

    /// Returns whether the result is that of an external program, and not of an engine.
    pub fn is_program(&self) -> bool {
        self.load_seconds.is_some()
    }

    /// Returns the speed in cell updates a second.
    pub fn rate(&self) -> f64 {
        self.summary.cell_updates_per_second
    }

    /// Returns whether the median run took over 1.5 times the time allowed, even after any
    /// shortening.
    pub fn is_over_budget(&self) -> bool {
        self.summary.seconds > 1.5 * self.budget_seconds
    }

    /// Returns the time for all the task's generations, or `None` if it is unknown or too short to
    /// trust.
    pub fn comparable_seconds(&self) -> Option<f64> {
        self.workload_seconds.filter(|_| !self.is_too_short)
    }

    /// Returns whether the result has a time by which it can be put in order among the others.
    pub fn is_ranked(&self) -> bool {
        self.comparable_seconds().is_some()
    }
}

/// Returns a summary for an external program, which makes none itself. It is adapted from the run
/// that worked out the right answer, whose population the program has matched.
fn summary_of_program(trial: &Trial<'_>) -> Summary {
    Summary {
        engine: trial.contender.name.clone(),
        isa: None,
        threads: None,
        digest: None,
        rate_is_effective: trial.workload.bounds().is_none()
            || trial.contender.program().is_some_and(|it| it.skips_cells),
        device: None,
        device_name: None,
        ..trial.expected_summary.clone().unwrap_or_default()
    }
}
