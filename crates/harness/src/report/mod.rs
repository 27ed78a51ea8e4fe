//! The results of a comparison, and what follows from them.

mod charts;
mod ratios;
mod row;
mod saved;
mod table;

pub(crate) use row::{Absence, Row};
pub(crate) use table::time;

use crate::machine::Machine;
use crate::{Sweep, Workload, invalid};
use serde::{Deserialize, Serialize};
use std::time::SystemTime;
use swarlife_core::Result;

/// The results of a [`Bench`](crate::Bench). It prints as a table.
///
/// Its JSON is stored, so a new field needs a default.
#[derive(Serialize, Deserialize)]
pub struct Report {
    version: String,
    date: Option<String>,
    label: Option<String>,
    pub(crate) machine: Machine,
    options: Options,
    pub(crate) results: Vec<Row>,
    pub(crate) skipped: Vec<Absence>,
    #[serde(default)]
    pub(crate) wrong: Vec<Absence>,
    warnings: Vec<String>,
    #[serde(default)]
    workloads: Vec<Heading>,
    /// If it combines several reports, a line about each. The version, the machine and the options are then the first one's.
    #[serde(default)]
    sources: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Options {
    pub threads: usize,
    pub isa: String,
    pub max_memory: Option<u64>,
    pub rounds: usize,
    pub budget_seconds: f64,
}

/// What a report keeps of a workload.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Heading {
    name: String,
    description: String,
    /// The name of its sweep, and what all of that sweep's workloads have in common.
    sweep: Option<(String, String)>,
}

impl Heading {
    fn new(workload: &Workload) -> Self {
        let sweep = workload.variant.as_ref().map(|variant| variant.sweep);
        let sweep =
            sweep.map(|sweep| (sweep.name().to_owned(), workload.description_without(Some(sweep))));
        Self { name: workload.name.clone(), description: workload.description(), sweep }
    }

    fn sweep(&self) -> Option<Sweep> {
        Sweep::ALL
            .iter()
            .copied()
            .find(|sweep| self.sweep.as_ref().is_some_and(|(name, _)| name == sweep.name()))
    }

    fn is_swept_with(&self, other: &Self) -> bool {
        self.sweep.is_some() && self.sweep == other.sweep
    }

    /// Its name within its sweep.
    fn point(&self) -> &str {
        self.name
            .split_once(' ')
            .filter(|_| self.sweep.is_some())
            .map_or(&self.name, |(_, point)| point)
    }

    fn has(&self, row: &Row) -> bool {
        (&row.workload, &row.description) == (&self.name, &self.description)
    }
}

impl Report {
    pub(crate) fn new(machine: Machine, options: Options, workloads: &[Workload]) -> Self {
        let (label, results, skipped, wrong, warnings, sources) = Default::default();
        let (version, workloads) =
            (env!("CARGO_PKG_VERSION").to_owned(), workloads.iter().map(Heading::new).collect());
        let date = Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string());
        Self {
            version,
            date,
            label,
            machine,
            options,
            results,
            skipped,
            wrong,
            warnings,
            workloads,
            sources,
        }
    }

    pub(crate) fn finish(&mut self, was_stopped: bool) {
        self.add_ratios();
        self.warnings.extend(self.noise_warnings());
        if was_stopped {
            self.warnings
                .push("it was stopped, so some results are missing or have fewer runs".to_owned());
        }
    }

    /// Names it, for when it is [combined](Self::combine) with others.
    pub fn set_label(&mut self, label: &str) {
        self.label = Some(label.to_owned());
    }

    /// Fails if any contender gave a wrong answer, or failed after its warm-up.
    pub fn check_answers(&self) -> Result<()> {
        let fault =
            |it: &Absence| invalid(format!("{}: {}: {}", it.workload, it.contender, it.reason));
        self.wrong.first().map(fault).map_or(Ok(()), Err)
    }

    /// Whether no contender could run any workload.
    pub fn is_empty(&self) -> bool {
        self.results.is_empty()
    }

    /// Everything, with the processor, the version and the options.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is a string") + "\n"
    }

    /// A line for each result, and for each contender that was left out.
    pub fn csv(&self) -> String {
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
        for row in
            ["results", "skipped", "wrong"].iter().filter_map(|list| all[list].as_array()).flatten()
        {
            write(COLUMNS.map(|column| match row.pointer(&format!("/{column}")) {
                None | Some(serde_json::Value::Null) => String::new(),
                Some(value) => value.as_str().map_or_else(|| value.to_string(), str::to_owned),
            }));
        }
        String::from_utf8_lossy(&table.into_inner().unwrap_or_default()).into_owned()
    }

    /// One workload, or all those of a sweep.
    fn groups(&self) -> impl Iterator<Item = &[Heading]> {
        self.workloads.chunk_by(Heading::is_swept_with)
    }

    /// Those whose time is only known to be over the budget come last.
    fn fastest_first<'a>(&'a self, workload: &'a Heading) -> Vec<&'a Row> {
        let mut rows: Vec<_> = self.rows_of(workload).collect();
        let time = |row: &Row| row.workload_seconds.unwrap_or(f64::MAX);
        rows.sort_by(|a, b| time(a).total_cmp(&time(b)).then(b.rate().total_cmp(&a.rate())));
        rows
    }

    fn rows_of<'a>(&'a self, workload: &'a Heading) -> impl Iterator<Item = &'a Row> {
        self.results.iter().filter(|row| workload.has(row))
    }
}

fn is_one_contender<'a>(mut rows: impl Iterator<Item = &'a Row>) -> bool {
    rows.next().is_some_and(|first| rows.all(|row| row.contender == first.contender))
}
