//! A report as charts: one for the plain workloads, and one for each sweep.

use super::{Report, Row};
use crate::{Sweep, Workload, invalid};
use swarlife_core::Result;
use swarlife_pictures::chart::{Dot, DotChart, Line, LineChart, Scale};
use swarlife_universe::shared::words::scaled;

impl Report {
    /// Each chart as SVG, after its name: `times`, or that of its sweep.
    pub fn charts(&self) -> Result<Vec<(&'static str, String)>> {
        let mut charts = Vec::new();
        let plain: Vec<_> = self.workloads.iter().filter(|it| it.variant.is_none()).collect();
        if !plain.is_empty() {
            charts.push(("times", self.times(&plain).svg().map_err(invalid)?));
        }
        for group in self.workloads.chunk_by(Workload::is_swept_with) {
            let Some(variant) = &group[0].variant else { continue };
            let svg = match variant.value {
                Some(_) => self.curves(variant.sweep, group).svg(),
                None => self.rates(variant.sweep, group).svg(),
            };
            charts.push((variant.sweep.name(), svg.map_err(invalid)?));
        }
        Ok(charts)
    }

    /// Each contender keeps its colour throughout.
    fn colour_of(&self, row: &Row) -> usize {
        let mut names = Vec::new();
        for name in self.results.iter().map(|row| &row.contender) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names.iter().position(|&name| *name == row.contender).unwrap_or(0)
    }

    fn dot(&self, row: &Row, value: f64, text: String) -> Dot {
        Dot {
            label: row.contender.clone(),
            value,
            text,
            colour: self.colour_of(row),
            is_solid: row.is_complete,
        }
    }

    fn times(&self, workloads: &[&Workload]) -> DotChart {
        let group = |workload: &&Workload| {
            let dot = |row: &Row| {
                self.dot(
                    row,
                    row.workload_seconds.unwrap_or(self.options.budget_seconds),
                    self.whole_time(row),
                )
            };
            let rows = self.fastest_first(workload).into_iter();
            let dots = rows.filter(|row| !row.is_too_short).map(dot).collect();
            (format!("{}: {}", workload.name, workload.description()), dots)
        };
        let is_all_complete = self.results.iter().all(|row| row.is_complete);
        let hollow = if is_all_complete { "" } else { "; hollow: over the budget" };
        DotChart {
            title: "Time for each workload: further left is faster".to_owned(),
            subtitle: format!("{}{hollow}", self.setting()),
            x: ("seconds".to_owned(), Scale::Log),
            groups: workloads.iter().map(group).collect(),
        }
    }

    fn rates(&self, sweep: Sweep, workloads: &[Workload]) -> DotChart {
        let dot = |row: &Row| self.dot(row, rate(row), scaled(rate(row)));
        let rows = |workload| self.rows_of(workload).filter(|row| !row.is_too_short);
        let groups = if super::is_one_contender(workloads.iter().flat_map(rows)) {
            let labelled = |row: &Row| Dot {
                label: row.workload[sweep.name().len() + 1..].to_owned(),
                ..dot(row)
            };
            let heading = workloads.iter().flat_map(rows).take(1).map(|row| row.contender.as_str());
            vec![(heading.collect(), workloads.iter().flat_map(rows).map(labelled).collect())]
        } else {
            workloads.iter().map(|it| (it.name.clone(), rows(it).map(dot).collect())).collect()
        };
        let (title, x) = (format!("Speed by {}", sweep.name()), self.rate_axis(workloads));
        DotChart { title, subtitle: self.setting(), x, groups }
    }

    fn curves(&self, sweep: Sweep, workloads: &[Workload]) -> LineChart {
        let mut lines: Vec<Line> = Vec::new();
        for workload in workloads {
            let x = workload.variant.as_ref().and_then(|variant| variant.value).unwrap_or_default();
            for row in self.rows_of(workload).filter(|row| !row.is_too_short) {
                match lines.iter_mut().find(|line| line.name == row.contender) {
                    Some(line) => line.points.push((x, rate(row))),
                    None => lines.push(Line {
                        errors: Vec::new(),
                        name: row.contender.clone(),
                        colour: self.colour_of(row),
                        points: vec![(x, rate(row))],
                    }),
                }
            }
        }
        let (x, subtitle) = match sweep {
            Sweep::Size => ("side of the board", self.setting()),
            Sweep::Density => ("share of live cells at the start", self.setting()),
            _ => ("threads", format!("{}, {}", self.machine.cpu, self.options.isa)),
        };
        let (title, x) = (format!("Speed by {}", sweep.name()), (x.to_owned(), Scale::Log));
        LineChart { title, subtitle, x, y: self.rate_axis(workloads), lines }
    }

    fn rate_axis(&self, workloads: &[Workload]) -> (String, Scale) {
        let rows = || workloads.iter().flat_map(|workload| self.rows_of(workload));
        let (least, most) = super::range(&rows().map(rate).collect::<Vec<_>>());
        let effective =
            if rows().any(|row| row.summary.rate_is_effective) { "effective " } else { "" };
        (
            format!("{effective}cell updates a second"),
            if most > 10.0 * least { Scale::Log } else { Scale::Linear },
        )
    }
}

fn rate(row: &Row) -> f64 {
    row.summary.cell_updates_per_second
}
