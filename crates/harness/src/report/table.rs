//! Arranges the results of a report in tables, and prints them for a terminal.

use super::{Absence, Report, Row, WorkloadHeading};
use crate::units::{format_figure, format_time};
use std::fmt::{self, Write};
use swarlife_universe::printing::{grouped, printable, scaled};

/// The table of the results for one task or one series of tasks, as text that has not been aligned
/// yet.
pub(super) struct TextTable {
    pub title: String,
    /// The column headings, followed by a line for each result, or nothing if there are no results.
    /// The first and last columns hold text, and the others hold numbers.
    pub lines: Vec<Vec<String>>,
    /// A sentence for each engine or program that was wrong or did not run, with the reason.
    pub absent: Vec<String>,
}

impl Report {
    /// Formats the time of `row` for all its task's generations. `~` marks an extrapolated time,
    /// `>` a run that was stopped at the time limit, and `-` a time too short to measure.
    pub(super) fn workload_time_text(&self, row: &Row) -> String {
        match row.workload_seconds {
            _ if row.is_too_short => "-".to_owned(),
            Some(seconds) if row.is_complete => format_time(seconds),
            Some(seconds) => format!("~{}", format_time(seconds)),
            None => format!(">{}", format_time(row.budget_seconds)),
        }
    }

    /// Returns the text of each column for `row`, with `name` in the first column.
    fn table_line(&self, row: &Row, name: String) -> Vec<String> {
        let summary = &row.summary;
        let shown = |text: String| if row.is_too_short { String::new() } else { text };
        let effective = if summary.rate_is_effective { " eff." } else { "" };
        let notes = [
            row.is_auto.then(|| format!("ended as {}", summary.engine)),
            (summary.device.as_ref().zip(summary.device_name.as_ref()))
                .map(|(device, name)| format!("on {device}, {name}")),
            row.share_of_ceiling.map(|share| format!("{:.0}% of the ceiling", 100.0 * share)),
            (!row.is_complete)
                .then(|| format!("timed to generation {}", grouped(row.timed_generations))),
            (summary.width.zip(summary.height).filter(|_| row.is_on_smaller_board))
                .map(|(width, height)| format!("on a smaller board of {width}x{height}")),
            row.is_over_budget()
                .then(|| format!("a run overran the budget, at {}", format_time(summary.seconds))),
            row.is_too_short.then(|| "too quick to tell from its start-up".to_owned()),
            row.load_seconds.map(|seconds| format!("plus {} to load", format_time(seconds))),
        ];
        vec![
            name,
            self.workload_time_text(row),
            shown(if row.samples.len() > 1 {
                format!("±{:.0}%", 100.0 * row.spread)
            } else {
                String::new()
            }),
            row.ratio.map_or(String::new(), |ratio| format!("{}x", format_figure(ratio))),
            row.efficiency.map_or(String::new(), |share| format!("{:.0}%", 100.0 * share)),
            row.change.as_ref().map_or(String::new(), |change| match change.speedup {
                _ if change.is_within_noise => "same".to_owned(),
                speedup @ 1.0.. => format!("{}x faster", format_figure(speedup)),
                speedup => format!("{}x slower", format_figure(1.0 / speedup)),
            }),
            shown(format!("{}{effective}", scaled(summary.cell_updates_per_second))),
            row.peak_memory_bytes
                .map_or(String::new(), |bytes| format!("{:.1} MiB", bytes as f64 / 1048576.0)),
            notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
        ]
    }

    /// Builds the table of results for one task, or for a series that varies one parameter. Each
    /// task's results come fastest first, and numeric columns that would be empty are left out.
    fn table(&self, group: &[WorkloadHeading]) -> TextTable {
        let name = |workload: &WorkloadHeading, contender: &str| match workload.sweep {
            Some(_) => format!("{}: {contender}", workload.sweep_value()),
            None => contender.to_owned(),
        };
        let headings = [
            "engine",
            "time",
            "spread",
            "ratio",
            "efficiency",
            "since baseline",
            "cells/s",
            "memory",
            "notes",
        ];
        let (mut lines, mut absent) = (vec![headings.map(str::to_owned).to_vec()], Vec::new());
        for workload in group {
            let rows = self.fastest_first(workload);
            let first_unranked =
                rows.iter().position(|row| !row.is_ranked()).filter(|_| rows.len() > 1);
            for (index, row) in rows.into_iter().enumerate() {
                if first_unranked == Some(index) {
                    let mut divider = vec![String::new(); headings.len()];
                    divider[0] = "(not ranked)".to_owned();
                    lines.push(divider);
                }
                lines.push(self.table_line(row, name(workload, &row.contender)));
            }
            for (list, verdict) in [
                (&self.wrong, "is WRONG"),
                (&self.failed, "FAILED"),
                (&self.skipped, "did not run"),
            ] {
                let line = |it: &Absence| {
                    format!("{} {verdict}: {}.", name(workload, &it.contender), it.reason)
                };
                absent.extend(list.iter().filter(|it| workload.owns_absence(it)).map(line));
            }
        }
        for column in (1..headings.len() - 1).rev() {
            if lines[1..].iter().all(|line| line[column].is_empty()) {
                lines.iter_mut().for_each(|line| drop(line.remove(column)));
            }
        }
        let has_only_headings = lines.len() == 1;
        if has_only_headings {
            lines.clear();
        }
        let title = match &group[0].sweep {
            Some((sweep, common)) if common.is_empty() => format!("by {sweep}"),
            Some((sweep, common)) => format!("by {sweep}: {common}"),
            None => format!("{}: {}", group[0].name, group[0].description),
        };
        lines.iter_mut().flatten().chain(&mut absent).for_each(|text| *text = printable(text));
        TextTable { title: printable(&title), lines, absent }
    }

    /// Returns the table of each task or series of tasks that has anything to show.
    pub(super) fn tables(&self) -> impl Iterator<Item = TextTable> {
        let tables = self.groups().map(|group| self.table(group));
        tables.filter(|table| !table.lines.is_empty() || !table.absent.is_empty())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", [self.machine_sentences(), self.method_sentences()].concat().join("\n"))?;
        for TextTable { title, lines, absent } in self.tables() {
            writeln!(f, "\n{title}")?;
            for line in &lines {
                let mut text = String::new();
                for (column, cell) in line.iter().enumerate() {
                    let width =
                        lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
                    match column == 0 || column == line.len() - 1 {
                        true => write!(text, "  {cell:width$}")?,
                        false => write!(text, "  {cell:>width$}")?,
                    }
                }
                writeln!(f, "{}", text.trim_end())?;
            }
            absent.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        self.legend().iter().try_for_each(|line| write!(f, "\n{line}"))?;
        write!(f, "\n\n{}", printable(&self.result_sentence()))
    }
}
