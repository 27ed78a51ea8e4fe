//! Draws a report as charts: one for the workloads that are in no sweep, and one for each sweep.

use super::row::min_max;
use super::{Report, Row, WorkloadHeading, have_one_contender};
use crate::Sweep;
use crate::errors::invalid;
use swarlife_core::Result;
use swarlife_pictures::chart::{Dot, DotChart, Line, LineChart, Mark, Scale};
use swarlife_universe::printing::scaled;

impl Report {
    /// Returns the name and the SVG text of each chart: one for each sweep (a series of tasks that
    /// varies one parameter), and one for all other tasks. A sweep's chart has the sweep's name,
    /// and the other is called `times`.
    pub fn charts(&self) -> Result<Vec<(&'static str, String)>> {
        let mut charts = Vec::new();
        let has_results = |heading: &&WorkloadHeading| self.rows_of(heading).next().is_some();
        let plain: Vec<_> =
            self.workloads.iter().filter(|it| it.sweep().is_none()).filter(has_results).collect();
        if !plain.is_empty() {
            charts.push(("times", self.time_chart(&plain).svg().map_err(invalid)?));
        }
        for group in self.groups() {
            let Some(sweep) = group.iter().find(has_results).and_then(WorkloadHeading::sweep)
            else {
                continue;
            };
            let svg = match sweep.is_numeric() && group.len() > 1 {
                true => self.rate_line_chart(sweep, group).svg(),
                false => self.rate_dot_chart(sweep, group).svg(),
            };
            charts.push((sweep.name(), svg.map_err(invalid)?));
        }
        Ok(charts)
    }

    fn subtitle(&self) -> String {
        if self.sources.is_empty() {
            self.hardware()
        } else {
            format!("{} sets of results", self.sources.len())
        }
    }

    /// Returns the palette index of the engine or program that `row` measured, which is the same in
    /// every chart.
    fn colour_of(&self, row: &Row) -> usize {
        let mut names = Vec::new();
        for name in self.results.iter().map(|row| &row.contender) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names.iter().position(|&name| *name == row.contender).unwrap_or(0)
    }

    /// Returns a dot for the result `row` at `value`, which is hollow if only some of the task's
    /// generations were timed.
    fn dot(&self, row: &Row, value: f64, text: String) -> Dot {
        let mark = if row.is_complete { Mark::Solid } else { Mark::Hollow };
        Dot { label: row.contender.clone(), value, text, colour: self.colour_of(row), mark }
    }

    /// Returns a chart of the time that each engine or program took on each task in `workloads`.
    fn time_chart(&self, workloads: &[&WorkloadHeading]) -> DotChart {
        let dot = |row: &Row| match row.workload_seconds {
            Some(seconds) => self.dot(row, seconds, self.workload_time_text(row)),
            None => Dot {
                mark: Mark::AtLeast,
                ..self.dot(row, row.budget_seconds, self.workload_time_text(row))
            },
        };
        let mut groups: Vec<(_, Vec<Dot>)> = Vec::new();
        for workload in workloads {
            let rows = self.fastest_first(workload).into_iter().filter(|row| !row.is_too_short);
            let (ranked, unranked): (Vec<_>, Vec<_>) = rows.partition(|row| row.is_ranked());
            let title = format!("{}: {}", workload.name, workload.description);
            groups.push((title, ranked.into_iter().map(dot).collect()));
            if !unranked.is_empty() {
                let title = format!("{}, not ranked: stopped at the budget", workload.name);
                groups.push((title, unranked.into_iter().map(dot).collect()));
            }
        }
        let key = [
            (Mark::Hollow, "; hollow: extrapolated"),
            (Mark::AtLeast, "; arrow: somewhere in this range, or beyond"),
        ];
        let is_used = |(mark, _): &(Mark, _)| {
            groups.iter().flat_map(|(_, dots)| dots).any(|dot| dot.mark == *mark)
        };
        DotChart {
            title: "Time for each workload: further left is faster".to_owned(),
            subtitle: self.subtitle()
                + &key.into_iter().filter(is_used).map(|(_, text)| text).collect::<String>(),
            x: ("seconds".to_owned(), Scale::Log),
            groups,
        }
    }

    /// Returns a dot chart of cell updates a second, for tasks that differ in one parameter whose
    /// values are not numbers, or that has only one value. With one value, the chart also marks the
    /// speed limit that the logic gates set.
    fn rate_dot_chart(&self, sweep: Sweep, workloads: &[WorkloadHeading]) -> DotChart {
        let dot = |row: &Row| self.dot(row, row.rate(), scaled(row.rate()));
        let rows = |workload| self.rows_of(workload).filter(|row| !row.is_too_short);
        let mut title = format!("Speed by {}", sweep.name());
        let mut x = self.rate_axis(workloads);
        let groups = if let [only] = workloads {
            title = "Speed: further right is faster".to_owned();
            x.1 = Scale::Linear;
            let mut dots: Vec<Dot> = rows(only).map(dot).collect();
            let limit = |value| Dot {
                label: "logic ceiling".to_owned(),
                value,
                text: scaled(value),
                colour: 0,
                mark: Mark::Limit,
            };
            dots.extend(rows(only).filter_map(|row| row.ceiling).reduce(f64::max).map(limit));
            dots.sort_by(|one, other| other.value.total_cmp(&one.value));
            vec![(only.description.clone(), dots)]
        } else if have_one_contender(workloads.iter().flat_map(rows)) {
            let labelled = |it: &'_ WorkloadHeading| {
                let row = self.rows_of(it).next()?;
                Some(Dot { label: it.sweep_value().to_owned(), ..dot(row) })
            };
            let heading = workloads.iter().flat_map(rows).take(1).map(|row| row.contender.as_str());
            vec![(heading.collect(), workloads.iter().filter_map(labelled).collect())]
        } else {
            workloads.iter().map(|it| (it.name.clone(), rows(it).map(dot).collect())).collect()
        };
        DotChart { title, subtitle: self.subtitle(), x, groups }
    }

    /// Returns a chart of cell updates a second against the numeric parameter that `sweep` varies,
    /// with a line for each engine or program. If that is threads or MPI processes, it also gets
    /// dashed lines of ideal scaling.
    fn rate_line_chart(&self, sweep: Sweep, workloads: &[WorkloadHeading]) -> LineChart {
        let mut points: Vec<(f64, &WorkloadHeading)> =
            workloads.iter().map(|it| (it.sweep_value().parse().unwrap_or_default(), it)).collect();
        points.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut lines: Vec<Line> = Vec::new();
        for &(x, workload) in &points {
            for row in self.rows_of(workload).filter(|row| !row.is_too_short) {
                let name = &row.contender;
                let index = lines.iter().position(|line| line.name == *name).unwrap_or(lines.len());
                if index == lines.len() {
                    let colour = self.colour_of(row);
                    lines.push(Line { name: name.clone(), colour, ..Line::default() });
                }
                lines[index].points.push((x, row.rate()));
                lines[index].errors.push(row.rate() * row.spread.min(0.9));
            }
        }
        let label = match sweep {
            Sweep::Size => "side of the board",
            Sweep::Density => "share of live cells at the start",
            _ => sweep.name(),
        };
        let mut subtitle = self.subtitle();
        let mut y = self.rate_axis(workloads);
        if sweep.adds_cores() {
            if self.sources.is_empty() {
                // The number of threads varies, so the subtitle leaves it out.
                subtitle = format!("{}, {}", self.machine.cpu, self.options.isa);
            }
            subtitle += "; dashed: ideal";
            // On two logarithmic axes the ideal is a straight line.
            let ideal = |line: &Line| {
                let (cores, rate) = line.points[0];
                let points = line.points.iter().map(|&(x, _)| (x, rate * x / cores)).collect();
                Line { colour: line.colour, points, is_dashed: true, ..Line::default() }
            };
            y.1 = Scale::Log;
            let ideal_lines: Vec<Line> = lines.iter().map(ideal).collect();
            lines = ideal_lines.into_iter().chain(lines).collect();
        }
        let x = (label.to_owned(), if points[0].0 > 0.0 { Scale::Log } else { Scale::Linear });
        LineChart {
            title: format!("Speed by {}", sweep.name()),
            subtitle: subtitle + "; bars: the spread",
            x,
            y,
            lines,
        }
    }

    /// Returns the label and scale of an axis of cell updates a second. The scale is logarithmic if
    /// the rates on `workloads` differ by more than a factor of ten.
    fn rate_axis(&self, workloads: &[WorkloadHeading]) -> (String, Scale) {
        let rows = || workloads.iter().flat_map(|workload| self.rows_of(workload));
        let (least, most) = min_max(&rows().map(Row::rate).collect::<Vec<_>>());
        let effective =
            if rows().any(|row| row.summary.rate_is_effective) { "effective " } else { "" };
        let scale = if most > 10.0 * least { Scale::Log } else { Scale::Linear };
        (format!("{effective}cell updates a second"), scale)
    }
}
