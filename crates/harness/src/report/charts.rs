//! A report as charts: one for the plain workloads, and one for each sweep.

use super::row::range;
use super::{Heading, Report, Row, is_one_contender};
use crate::{Sweep, invalid};
use swarlife_core::Result;
use swarlife_pictures::chart::{Dot, DotChart, Line, LineChart, Mark, Scale};
use swarlife_universe::shared::words::scaled;

impl Report {
    /// Each chart as SVG, after its name: `times`, or that of its sweep.
    pub fn charts(&self) -> Result<Vec<(&'static str, String)>> {
        let mut charts = Vec::new();
        let has_results = |heading: &&Heading| self.rows_of(heading).next().is_some();
        let plain: Vec<_> =
            self.workloads.iter().filter(|it| it.sweep().is_none()).filter(has_results).collect();
        if !plain.is_empty() {
            charts.push(("times", self.times(&plain).svg().map_err(invalid)?));
        }
        for group in self.groups() {
            let Some(sweep) = group.iter().find(has_results).and_then(Heading::sweep) else {
                continue;
            };
            let svg = match sweep.is_numeric() && group.len() > 1 {
                true => self.curves(sweep, group).svg(),
                false => self.rates(sweep, group).svg(),
            };
            charts.push((sweep.name(), svg.map_err(invalid)?));
        }
        Ok(charts)
    }

    fn subtitle(&self) -> String {
        if self.sources.is_empty() {
            self.setting()
        } else {
            format!("{} sets of results", self.sources.len())
        }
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
        let mark = if row.is_complete { Mark::Solid } else { Mark::Hollow };
        Dot { label: row.contender.clone(), value, text, colour: self.colour_of(row), mark }
    }

    fn times(&self, workloads: &[&Heading]) -> DotChart {
        let dot = |row: &Row| match row.workload_seconds {
            Some(seconds) => self.dot(row, seconds, self.whole_time(row)),
            None => Dot {
                mark: Mark::AtLeast,
                ..self.dot(row, row.budget_seconds, self.whole_time(row))
            },
        };
        let group = |workload: &&Heading| {
            let rows = self.fastest_first(workload).into_iter();
            (
                format!("{}: {}", workload.name, workload.description),
                rows.filter(|row| !row.is_too_short).map(dot).collect(),
            )
        };
        let groups: Vec<(_, Vec<Dot>)> = workloads.iter().map(group).collect();
        let key = [
            (Mark::Hollow, "; hollow: extrapolated"),
            (Mark::AtLeast, "; arrow: stopped at the budget, so at least this"),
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

    fn rates(&self, sweep: Sweep, workloads: &[Heading]) -> DotChart {
        let dot = |row: &Row| self.dot(row, row.rate(), scaled(row.rate()));
        let rows = |workload| self.rows_of(workload).filter(|row| !row.is_too_short);
        let (mut title, mut x) = (format!("Speed by {}", sweep.name()), self.rate_axis(workloads));
        let groups = if let [only] = workloads {
            (title, x.1) = ("Speed: further right is faster".to_owned(), Scale::Linear);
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
        } else if is_one_contender(workloads.iter().flat_map(rows)) {
            let labelled = |it: &'_ Heading| {
                self.rows_of(it).map(|row| Dot { label: it.point().to_owned(), ..dot(row) }).next()
            };
            let heading = workloads.iter().flat_map(rows).take(1).map(|row| row.contender.as_str());
            vec![(heading.collect(), workloads.iter().filter_map(labelled).collect())]
        } else {
            workloads.iter().map(|it| (it.name.clone(), rows(it).map(dot).collect())).collect()
        };
        DotChart { title, subtitle: self.subtitle(), x, groups }
    }

    fn curves(&self, sweep: Sweep, workloads: &[Heading]) -> LineChart {
        let mut points: Vec<(f64, &Heading)> =
            workloads.iter().map(|it| (it.point().parse().unwrap_or_default(), it)).collect();
        points.sort_by(|one, other| one.0.total_cmp(&other.0));
        let mut lines: Vec<Line> = Vec::new();
        for &(x, workload) in &points {
            for row in self.rows_of(workload).filter(|row| !row.is_too_short) {
                let index =
                    lines.iter().position(|line| line.name == row.contender).unwrap_or_else(|| {
                        lines.push(Line {
                            name: row.contender.clone(),
                            colour: self.colour_of(row),
                            ..Line::default()
                        });
                        lines.len() - 1
                    });
                lines[index].points.push((x, row.rate()));
                lines[index].errors.push(row.rate() * row.spread.min(0.9));
            }
        }
        let (label, subtitle) = match sweep {
            Sweep::Size => ("side of the board", self.subtitle()),
            Sweep::Density => ("share of live cells at the start", self.subtitle()),
            _ if self.sources.is_empty() => {
                (sweep.name(), format!("{}, {}; dashed: ideal", self.machine.cpu, self.options.isa))
            }
            _ => (sweep.name(), self.subtitle() + "; dashed: ideal"),
        };
        let mut y = self.rate_axis(workloads);
        if sweep.adds_cores() {
            // On two logarithmic axes the ideal is a straight line.
            let ideal = |line: &Line| {
                let (cores, rate) = line.points[0];
                let points = line.points.iter().map(|&(x, _)| (x, rate * x / cores)).collect();
                Line { colour: line.colour, points, is_dashed: true, ..Line::default() }
            };
            (y.1, lines) = (
                Scale::Log,
                lines.iter().map(ideal).collect::<Vec<_>>().into_iter().chain(lines).collect(),
            );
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

    fn rate_axis(&self, workloads: &[Heading]) -> (String, Scale) {
        let rows = || workloads.iter().flat_map(|workload| self.rows_of(workload));
        let (least, most) = range(&rows().map(Row::rate).collect::<Vec<_>>());
        let effective =
            if rows().any(|row| row.summary.rate_is_effective) { "effective " } else { "" };
        (
            format!("{effective}cell updates a second"),
            if most > 10.0 * least { Scale::Log } else { Scale::Linear },
        )
    }
}
