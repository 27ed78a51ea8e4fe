//! A report as tables, for a terminal and as Markdown.

use super::{Absence, Heading, Report, Row};
use std::fmt::{self, Write};
use swarlife_universe::shared::words::{counted, grouped, printable, scaled};

/// In three digits or so.
pub(super) fn figure(value: f64) -> String {
    match value {
        ..9.995 => format!("{value:.2}"),
        ..99.95 => format!("{value:.1}"),
        _ => grouped(value.round()),
    }
}

pub(crate) fn time(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{} µs", figure(seconds * 1e6)),
        ..1.0 => format!("{} ms", figure(seconds * 1e3)),
        ..1e4 => format!("{} s", figure(seconds)),
        _ => format!("{} h", figure(seconds / 3600.0)),
    }
}

/// The headings and the rows of a table. The first and the last column are text, and the rest numbers.
struct Table {
    title: String,
    lines: Vec<Vec<String>>,
    /// Who was left out, and why.
    absent: Vec<String>,
}

impl Report {
    pub(super) fn setting(&self) -> String {
        let threads = counted(self.options.threads, "thread");
        format!("{}, {}, {threads}", self.machine.cpu, self.options.isa)
    }

    /// What was measured, where and when.
    pub(super) fn origin(&self) -> String {
        let host = self.machine.host.as_ref().map_or(String::new(), |host| format!("{host}: "));
        let date = self
            .date
            .as_ref()
            .map_or(String::new(), |date| format!(", {}", date.split('T').next().unwrap_or(date)));
        format!("swarlife {} on {host}{}{date}.", self.version, self.setting())
    }

    pub(super) fn whole_time(&self, row: &Row) -> String {
        match row.workload_seconds {
            _ if row.is_too_short => "-".to_owned(),
            Some(seconds) if row.is_complete => time(seconds),
            Some(seconds) => format!("~{}", time(seconds)),
            None => format!(">{}", time(row.budget_seconds)),
        }
    }

    fn introduction(&self) -> Vec<String> {
        if !self.sources.is_empty() {
            return self.sources.iter().map(|source| printable(source)).collect();
        }
        let (machine, options) = (&self.machine, &self.options);
        let label = self.label.as_ref().map_or(String::new(), |label| format!("{label}: "));
        let ceiling = machine
            .ceiling_of(&options.isa)
            .map(|it| format!("Logic ceiling {} cells/s a core.", scaled(it)));
        let bandwidth = machine.memory_bandwidth.map(|bytes| {
            format!(
                "Memory {}B/s, or {} cells/s at one trip a generation.",
                scaled(bytes),
                scaled(4.0 * bytes)
            )
        });
        let limits: Vec<_> = ceiling.into_iter().chain(bandwidth).collect();
        let (rounds, budget) = (counted(options.rounds, "run"), time(options.budget_seconds));
        vec![
            printable(&(label + &self.origin())),
            limits.join(" "),
            format!(
                "Medians of {rounds}, taken in turns and all checked. The budget is {budget} a run."
            ),
        ]
    }

    fn legend(&self) -> Vec<String> {
        let has_cut = |is_steady: bool| {
            (self.results.iter())
                .any(|row| !row.is_complete && row.workload_seconds.is_some() == is_steady)
        };
        let entries = [
            (
                true,
                "The ratio is time per cell update over that marked 1.00x. The spread is half the range of the runs.",
            ),
            (
                self.results.iter().any(|row| row.summary.rate_is_effective),
                "\"eff.\" is an effective rate, which counts the cells that were skipped.",
            ),
            (
                self.results
                    .iter()
                    .any(|row| row.ratio.is_none() && row.comparable_seconds().is_some()),
                "Where the first contender has no time for a whole workload, there are no ratios.",
            ),
            (
                self.results.iter().any(|row| row.efficiency.is_some()),
                "The efficiency is the speed for each thread or rank, over that at the contender's first point.",
            ),
            (
                has_cut(true),
                "\"~\" is extrapolated from the generations that were timed, at the same speed.",
            ),
            (
                has_cut(false),
                "\">\" was stopped at the budget. Its rate is that of the generations that were timed.",
            ),
        ];
        let used = entries.into_iter().filter(|&(applies, _)| applies);
        let warnings =
            self.warnings.iter().map(|warning| format!("Warning: {}.", printable(warning)));
        used.map(|(_, text)| text.to_owned()).chain(warnings).collect()
    }

    fn cells(&self, row: &Row, name: String) -> Vec<String> {
        let (summary, shown) =
            (&row.summary, |text: String| if row.is_too_short { String::new() } else { text });
        let effective = if summary.rate_is_effective { " eff." } else { "" };
        let notes = [
            row.is_auto.then(|| format!("ended as {}", summary.engine)),
            (summary.device.as_ref().zip(summary.device_name.as_ref()))
                .map(|(device, name)| format!("on {device}, {name}")),
            row.share_of_ceiling.map(|share| format!("{:.0}% of the ceiling", 100.0 * share)),
            (!row.is_complete)
                .then(|| format!("timed to generation {}", grouped(row.timed_generations))),
            row.is_over_budget()
                .then(|| format!("a run overran the budget, at {}", time(summary.seconds))),
            row.is_too_short.then(|| "too quick to tell from its start-up".to_owned()),
            row.load_seconds.map(|seconds| format!("plus {} to load", time(seconds))),
        ];
        vec![
            name,
            self.whole_time(row),
            shown(if row.samples.len() > 1 {
                format!("±{:.0}%", 100.0 * row.spread)
            } else {
                String::new()
            }),
            row.ratio.map_or(String::new(), |ratio| format!("{}x", figure(ratio))),
            row.efficiency.map_or(String::new(), |share| format!("{:.0}%", 100.0 * share)),
            row.change.as_ref().map_or(String::new(), |change| match change.speedup {
                _ if change.is_within_noise => "same".to_owned(),
                speedup @ 1.0.. => format!("{}x faster", figure(speedup)),
                speedup => format!("{}x slower", figure(1.0 / speedup)),
            }),
            shown(format!("{}{effective}", scaled(summary.cell_updates_per_second))),
            row.peak_memory_bytes
                .map_or(String::new(), |bytes| format!("{:.1} MiB", bytes as f64 / 1048576.0)),
            notes.into_iter().flatten().collect::<Vec<_>>().join("; "),
        ]
    }

    /// For one workload, fastest first, or for all those of a sweep.
    fn table(&self, group: &[Heading]) -> Table {
        let name = |workload: &Heading, contender: &str| match workload.sweep {
            Some(_) => format!("{}: {contender}", workload.point()),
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
            let rows = self.fastest_first(workload).into_iter();
            lines.extend(rows.map(|row| self.cells(row, name(workload, &row.contender))));
            for (list, verdict) in [(&self.wrong, "is WRONG"), (&self.skipped, "did not run")] {
                let line = |it: &Absence| {
                    format!("{} {verdict}: {}.", name(workload, &it.contender), it.reason)
                };
                absent.extend(list.iter().filter(|it| it.workload == workload.name).map(line));
            }
        }
        for column in (1..headings.len() - 1).rev() {
            if lines[1..].iter().all(|line| line[column].is_empty()) {
                lines.iter_mut().for_each(|line| drop(line.remove(column)));
            }
        }
        lines.truncate(if lines.len() == 1 { 0 } else { usize::MAX });
        let title = match &group[0].sweep {
            Some((sweep, common)) if common.is_empty() => format!("by {sweep}"),
            Some((sweep, common)) => format!("by {sweep}: {common}"),
            None => format!("{}: {}", group[0].name, group[0].description),
        };
        lines.iter_mut().flatten().chain(&mut absent).for_each(|text| *text = printable(text));
        Table { title: printable(&title), lines, absent }
    }

    fn tables(&self) -> impl Iterator<Item = Table> {
        let tables = self.groups().map(|group| self.table(group));
        tables.filter(|table| !table.lines.is_empty() || !table.absent.is_empty())
    }

    /// The tables, to paste into a page.
    pub fn markdown(&self) -> String {
        let paragraph = |lines: &[String], mark: &str| {
            lines.iter().map(|line| format!("{mark}{}\n", as_markdown(line))).collect::<String>()
        };
        let mut text = paragraph(&self.introduction(), "");
        for Table { title, lines, absent } in self.tables() {
            text += &format!("\n**{}**\n\n", as_markdown(&title));
            for (index, line) in lines.iter().enumerate() {
                let cells: Vec<_> = line.iter().map(|cell| as_markdown(cell)).collect();
                text += &format!("| {} |\n", cells.join(" | "));
                if index == 0 {
                    text += &format!("|---|{}---|\n", "--:|".repeat(line.len() - 2));
                }
            }
            text.extend((!absent.is_empty()).then(|| format!("\n{}", paragraph(&absent, ""))));
        }
        text + "\n" + &paragraph(&self.legend(), "- ")
    }
}

/// Names and messages come from files and from other programs, and must stay text in a page.
fn as_markdown(text: &str) -> String {
    let escaped = |character: char| match character {
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' => format!("\\{character}"),
        _ => character.to_string(),
    };
    printable(text).chars().map(escaped).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.introduction().join("\n"))?;
        for Table { title, lines, absent } in self.tables() {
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
        self.legend().iter().try_for_each(|line| write!(f, "\n{line}"))
    }
}
