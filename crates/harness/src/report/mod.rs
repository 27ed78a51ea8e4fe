//! The results of a comparison, and what follows from them.

mod baseline;
mod charts;
mod row;
mod table;

pub(crate) use row::{Row, Skipped};

use crate::Workload;
use crate::machine::Machine;
use row::range;
use serde::Serialize;
use swarlife_core::{Isa, Rule};

/// The results of a [`Bench`](crate::Bench). It prints as a table.
#[derive(Serialize)]
pub struct Report {
    version: &'static str,
    machine: Machine,
    options: Options,
    results: Vec<Row>,
    skipped: Vec<Skipped>,
    warnings: Vec<String>,
    #[serde(skip)]
    workloads: Vec<Workload>,
}

#[derive(Serialize)]
pub(crate) struct Options {
    pub threads: usize,
    pub isa: &'static str,
    pub max_memory: Option<u64>,
    pub rounds: usize,
    pub budget_seconds: f64,
}

impl Report {
    pub(crate) fn new(
        machine: Machine,
        options: Options,
        workloads: &[Workload],
        mut results: Vec<Row>,
        skipped: Vec<Skipped>,
    ) -> Self {
        let mut warnings = Vec::new();
        for rows in results.chunk_by_mut(|a, b| a.workload == b.workload) {
            let finished = rows.iter().filter(|row| row.is_complete);
            let base = finished.chain(&*rows).find_map(Row::comparable_seconds);
            for row in &mut *rows {
                row.ratio = row.comparable_seconds().zip(base).map(|(own, base)| own / base);
                // The ceiling is that of Life's gates, on up to 256 bits.
                let is_dense = row.summary.engine == swarlife_engines::dense().name()
                    && !row.summary.rate_is_effective
                    && row.summary.rule == Rule::LIFE.to_string()
                    && row.summary.isa != Some(Isa::Avx512.name());
                let cores = row.summary.threads.unwrap_or(1).min(machine.cores) as f64;
                row.share_of_ceiling = (machine.logic_ceiling.filter(|_| is_dense))
                    .map(|ceiling| row.summary.cell_updates_per_second / (ceiling * cores));
            }
            warnings.extend(noise_warnings(rows));
        }
        // Alone in a sweep, a contender is compared with itself at the first point.
        for group in workloads.chunk_by(Workload::is_swept_with).filter(|group| group.len() > 1) {
            let is_member = |row: &&mut Row| group.iter().any(|it| it.name == row.workload);
            let rows: Vec<_> = results.iter_mut().filter(is_member).collect();
            if is_one_contender(rows.iter().map(|row| &**row)) {
                let base = rows[0].summary.cell_updates_per_second;
                for row in rows {
                    row.ratio = row.ratio.map(|_| base / row.summary.cell_updates_per_second);
                }
            }
        }
        let (version, workloads) = (env!("CARGO_PKG_VERSION"), workloads.to_vec());
        Self { version, machine, options, results, skipped, warnings, workloads }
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
        const COLUMNS: [&str; 26] = [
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
        ];
        let all: serde_json::Value = serde_json::from_str(&self.json()).unwrap_or_default();
        let mut table = csv::Writer::from_writer(Vec::new());
        let mut write =
            |fields: [String; 26]| table.write_record(fields).expect("memory can be written");
        write(COLUMNS.map(|column| column.replace("change/", "")));
        for row in ["results", "skipped"].iter().filter_map(|list| all[list].as_array()).flatten() {
            write(COLUMNS.map(|column| match row.pointer(&format!("/{column}")) {
                None | Some(serde_json::Value::Null) => String::new(),
                Some(value) => value.as_str().map_or_else(|| value.to_string(), str::to_owned),
            }));
        }
        String::from_utf8_lossy(&table.into_inner().unwrap_or_default()).into_owned()
    }

    fn fastest_first<'a>(&'a self, workload: &'a Workload) -> Vec<&'a Row> {
        let mut rows: Vec<_> = self.rows_of(workload).collect();
        let time = |row: &Row| row.workload_seconds.unwrap_or(f64::MAX);
        rows.sort_by(|a, b| {
            time(a).total_cmp(&time(b)).then(b.timed_generations.cmp(&a.timed_generations))
        });
        rows
    }

    fn rows_of<'a>(&'a self, workload: &'a Workload) -> impl Iterator<Item = &'a Row> {
        self.results.iter().filter(|row| row.workload == workload.name)
    }
}

fn is_one_contender<'a>(mut rows: impl Iterator<Item = &'a Row>) -> bool {
    rows.next().is_some_and(|first| rows.all(|row| row.contender == first.contender))
}

/// For neighbours in speed whose timings overlap. `auto` is expected to equal the engine that it chose.
fn noise_warnings(rows: &[Row]) -> Vec<String> {
    let mut timed: Vec<_> =
        rows.iter().filter_map(|row| Some((row.comparable_seconds()?, row))).collect();
    timed.sort_by(|a, b| a.0.total_cmp(&b.0));
    let whole_range = |(seconds, row): (f64, &Row)| {
        let (least, most) = range(&row.samples);
        [least, most].map(|sample| sample * seconds / row.summary.seconds)
    };
    let overlaps = |pair: &&[(f64, &Row)]| {
        pair[0].1.summary.engine != pair[1].1.summary.engine
            && whole_range(pair[0])[1] >= whole_range(pair[1])[0]
    };
    let warning = |pair: &[(f64, &Row)]| {
        let [a, b] = [pair[0].1, pair[1].1];
        format!(
            "{}: the machine is too noisy to tell {} from {}",
            a.workload, a.contender, b.contender
        )
    };
    timed.windows(2).filter(overlaps).map(warning).collect()
}
