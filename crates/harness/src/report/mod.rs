//! The results of a benchmark.
//!
//! This file defines [`Report`] and writes it as JSON and CSV. `row` computes one result, `ratios`
//! compares results, `prose`, `table`, `charts` and `documents` present them, and `saved` reads and
//! merges old reports.
//! `escaping` keeps names and messages from being taken for anything but text.

mod charts;
mod documents;
mod escaping;
mod prose;
mod ratios;
mod row;
mod saved;
mod table;

pub(crate) use row::{Absence, Row};

use crate::errors::invalid;
use crate::machine::Machine;
use crate::{Contender, Sweep, Workload};
use row::ContenderFacts;
use serde::{Deserialize, Serialize};
use std::time::SystemTime;
use swarlife_core::Result;

/// The results of a [`Bench`](crate::Bench), which print as one table for each task, or each series
/// of tasks that varies one parameter.
///
/// Users keep its JSON and later releases read it, so a new field needs a default.
#[derive(Serialize, Deserialize)]
pub struct Report {
    /// The version of swarlife that took the measurements.
    version: String,
    /// The time at which the benchmark began, in RFC 3339.
    date: Option<String>,
    /// The name given by [`Report::set_label`].
    label: Option<String>,
    pub(crate) machine: Machine,
    options: Options,
    pub(crate) results: Vec<Row>,
    /// The engines and programs that could not take part in a task.
    pub(crate) skipped: Vec<Absence>,
    /// The engines and programs that gave a wrong answer. Older reports list failures here too.
    #[serde(default)]
    pub(crate) wrong: Vec<Absence>,
    /// The engines and programs that could not be started, or that failed after their warm-up.
    #[serde(default)]
    pub(crate) failed: Vec<Absence>,
    pub(crate) warnings: Vec<String>,
    #[serde(default)]
    workloads: Vec<WorkloadHeading>,
    /// A line about the origin of each report that was combined into this one, or empty if this is
    /// a single report. If it is combined, the version, machine and options are the first report's.
    #[serde(default)]
    sources: Vec<String>,
    #[serde(default)]
    contenders: Vec<ContenderFacts>,
    /// The shell command that repeats the benchmark. A combined report has one on each line.
    command: Option<String>,
}

/// A report as it is saved in JSON, together with the sentences that are derived from it.
#[derive(Serialize)]
struct JsonReport<'a> {
    /// The result in one sentence.
    summary: String,
    method: Vec<String>,
    #[serde(flatten)]
    report: &'a Report,
}

/// The settings that a benchmark ran with, as they are saved in its report.
#[derive(Serialize, Deserialize)]
pub(crate) struct Options {
    pub threads: usize,
    pub isa: String,
    pub max_memory: Option<u64>,
    pub rounds: usize,
    pub budget_seconds: f64,
}

/// What a report keeps of a benchmark task: its name, its description, and any sweep (a series that
/// varies one parameter) that it is in.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct WorkloadHeading {
    name: String,
    description: String,
    /// The name of the parameter that varies across this task's series, and a description of what
    /// all tasks of that series have in common. `None` if the task is not in such a series.
    sweep: Option<(String, String)>,
}

impl WorkloadHeading {
    fn new(workload: &Workload) -> Self {
        let sweep = workload.sweep_point.as_ref().map(|point| point.sweep);
        let sweep =
            sweep.map(|sweep| (sweep.name().to_owned(), workload.description_without(Some(sweep))));
        Self { name: workload.name.clone(), description: workload.description(), sweep }
    }

    fn sweep(&self) -> Option<Sweep> {
        let (name, _) = self.sweep.as_ref()?;
        Sweep::ALL.iter().copied().find(|sweep| sweep.name() == name)
    }

    /// Returns whether both tasks come from varying the same parameter of the same base task.
    fn is_swept_with(&self, other: &Self) -> bool {
        self.sweep.is_some() && self.sweep == other.sweep
    }

    /// Returns this task's value of the parameter that is being varied, such as `1024` for
    /// `size 1024`. Returns the whole name if no parameter is varied.
    fn sweep_value(&self) -> &str {
        match self.name.split_once(' ') {
            Some((_, value)) if self.sweep.is_some() => value,
            _ => &self.name,
        }
    }

    /// Returns whether `row` is a result for this benchmark task.
    fn owns(&self, row: &Row) -> bool {
        (&row.workload, &row.description) == (&self.name, &self.description)
    }

    /// Returns whether `absence`, the record of a missing result, is about this benchmark task.
    fn owns_absence(&self, absence: &Absence) -> bool {
        (&absence.workload, &absence.description) == (&self.name, &self.description)
    }
}

impl Report {
    /// Creates a report that is dated now and has no results yet.
    pub(crate) fn new(machine: Machine, options: Options, workloads: &[Workload]) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            date: Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
            label: None,
            machine,
            options,
            results: Vec::new(),
            skipped: Vec::new(),
            wrong: Vec::new(),
            failed: Vec::new(),
            warnings: Vec::new(),
            workloads: workloads.iter().map(WorkloadHeading::new).collect(),
            sources: Vec::new(),
            contenders: Vec::new(),
            command: None,
        }
    }

    /// Describes the `contenders`, computes the ratios and adds the warnings, once all results are in.
    pub(crate) fn finish(&mut self, contenders: &[Contender], was_stopped: bool) {
        let facts = |it| ContenderFacts::new(it, &self.results, self.options.threads);
        self.contenders = contenders.iter().map(facts).collect();
        self.add_ratios();
        self.warnings.extend(self.noise_warnings());
        if was_stopped {
            self.warnings
                .push("it was stopped, so some results are missing or have fewer runs".to_owned());
        }
    }

    /// Names this report, to tell its results apart when it is [combined](Self::combine) with
    /// others.
    pub fn set_label(&mut self, label: &str) {
        self.label = Some(label.to_owned());
    }

    /// Records the shell command that repeats the benchmark, which the report then shows.
    pub fn set_command(&mut self, command: &str) {
        self.command = Some(command.to_owned());
    }

    /// Fails if any engine or program gave a wrong answer, could not be started, or failed after its warm-up.
    pub fn check_answers(&self) -> Result<()> {
        let Some(first) = self.wrong.first().or(self.failed.first()) else { return Ok(()) };
        Err(invalid(format!("{}: {}: {}", first.workload, first.contender, first.reason)))
    }

    /// Returns true if the report has no timed results, as when no engine or program could run any
    /// task.
    pub fn is_empty(&self) -> bool {
        self.results.is_empty()
    }

    /// Returns the whole report as JSON, including the processor, the version and the options.
    pub fn json(&self) -> String {
        let all = JsonReport {
            summary: self.result_sentence(),
            method: self.method_sentences(),
            report: self,
        };
        escaping::json(&serde_json::to_string_pretty(&all).expect("every key is a string")) + "\n"
    }

    /// Returns the report as CSV: a header, a line for each result, and a line for each engine or
    /// program that was skipped, was wrong or failed on a task.
    pub fn csv(&self) -> String {
        // Each column is a path into the JSON of a result.
        const COLUMNS: [&str; 27] = [
            "workload",
            "contender",
            "engine",
            "isa",
            "threads",
            "width",
            "height",
            "rule",
            "topology",
            "timed_generations",
            "is_complete",
            "seconds",
            "spread",
            "workload_seconds",
            "ratio",
            "cell_updates_per_second",
            "rate_is_effective",
            "share_of_ceiling",
            "peak_memory_bytes",
            "load_seconds",
            "is_too_short",
            "population",
            "digest",
            "change/speedup",
            "reason",
            "device",
            "efficiency",
        ];
        let all: serde_json::Value = serde_json::from_str(&self.json()).unwrap_or_default();
        let mut table = csv::Writer::from_writer(Vec::new());
        let mut write =
            |fields: [String; 27]| table.write_record(fields).expect("memory can be written");
        write(COLUMNS.map(|column| column.replace("change/", "")));
        for row in ["results", "skipped", "wrong", "failed"]
            .iter()
            .filter_map(|list| all[list].as_array())
            .flatten()
        {
            write(COLUMNS.map(|column| match row.pointer(&format!("/{column}")) {
                None | Some(serde_json::Value::Null) => String::new(),
                Some(value) => {
                    value.as_str().map_or_else(|| value.to_string(), escaping::csv_field)
                }
            }));
        }
        String::from_utf8_lossy(&table.into_inner().unwrap_or_default()).into_owned()
    }

    /// Returns the tasks in groups that share a table: one alone, or a whole series that varies one
    /// parameter.
    fn groups(&self) -> impl Iterator<Item = &[WorkloadHeading]> {
        self.workloads.chunk_by(WorkloadHeading::is_swept_with)
    }

    /// Returns the results for `workload`, fastest first. Those that cannot be ranked come last, in order of
    /// their rates.
    fn fastest_first<'a>(&'a self, workload: &'a WorkloadHeading) -> Vec<&'a Row> {
        let mut rows: Vec<_> = self.rows_of(workload).collect();
        let time = |row: &Row| row.comparable_seconds().unwrap_or(f64::MAX);
        rows.sort_by(|a, b| time(a).total_cmp(&time(b)).then(b.rate().total_cmp(&a.rate())));
        rows
    }

    fn rows_of<'a>(&'a self, workload: &'a WorkloadHeading) -> impl Iterator<Item = &'a Row> {
        self.results.iter().filter(|row| workload.owns(row))
    }
}

/// Returns whether there is at least one row, and all rows are results of the same engine or
/// program.
fn have_one_contender<'a>(mut rows: impl Iterator<Item = &'a Row>) -> bool {
    rows.next().is_some_and(|first| rows.all(|row| row.contender == first.contender))
}
