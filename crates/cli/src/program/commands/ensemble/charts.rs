//! The charts of an ensemble: the final density against a setting, and the density against time.

use super::args::EnsembleArguments;
use super::plan::EnsemblePlan;
use super::tally::EnsembleTally;
use anyhow::{Result, bail};
use std::collections::HashSet;
use swarlife_pictures::chart::{Line, LineChart, Scale};
use swarlife_runner::args::UsageError;
use swarlife_universe::printing::{counted, grouped};
use swarlife_universe::time_series::TimeSeries;

/// The most lines that a chart's legend has room and colours for.
const MOST_LINES: usize = 15;

/// A setting of which an ensemble can try several values.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    UpdateProbability,
    Noise,
    Density,
    Size,
    Rule,
}

impl Setting {
    /// All settings, in the order of preference for a chart's horizontal axis.
    const ALL: [Self; 5] =
        [Self::UpdateProbability, Self::Noise, Self::Density, Self::Size, Self::Rule];

    /// Returns the setting's value for the boards of `group`, as a place on an axis and as a legend's text.
    fn value(self, plan: &EnsemblePlan, group: usize) -> (f64, String) {
        let group = plan.sweep.group(group);
        let named = |name: &str, value: f64| (value, format!("{name} {value}"));
        match self {
            Self::UpdateProbability => named("update", group.noise.update_probability()),
            Self::Noise => named("noise", group.noise.flip_probability()),
            Self::Density => named("density", group.density.unwrap_or_default()),
            Self::Size => (group.size.0 as f64, format!("{}x{}", group.size.0, group.size.1)),
            Self::Rule => (group.rule_index as f64 + 1.0, group.rule.to_string()),
        }
    }

    /// Returns the label of a horizontal axis that shows this setting.
    fn axis_label(self) -> &'static str {
        match self {
            Self::UpdateProbability => "update probability",
            Self::Noise => "noise",
            Self::Density => "starting density",
            Self::Size => "width",
            Self::Rule => "rule",
        }
    }

    /// Returns the settings that differ between the groups of `plan`.
    fn varied(plan: &EnsemblePlan) -> Vec<Self> {
        let varies = |setting: &Self| {
            let first = setting.value(plan, 0);
            (1..plan.sweep.group_count()).any(|group| setting.value(plan, group) != first)
        };
        Self::ALL.into_iter().filter(varies).collect()
    }

    /// Returns the setting on the horizontal axis of the chart of final densities, and the other settings
    /// that vary, which tell its lines apart.
    fn axis_and_others(plan: &EnsemblePlan) -> (Self, Vec<Self>) {
        let mut varied = Self::varied(plan).into_iter();
        (varied.next().unwrap_or(Self::Rule), varied.collect())
    }
}

/// Returns the name in a legend of the boards of `group`: their values of `settings`, or if there are none
/// their rule.
fn line_name(plan: &EnsemblePlan, group: usize, settings: &[Setting]) -> String {
    let settings = if settings.is_empty() { &[Setting::Rule] } else { settings };
    settings.iter().map(|it| it.value(plan, group).1).collect::<Vec<_>>().join(", ")
}

/// Fails if a chart that the options ask for would have far too many lines to tell apart.
pub fn check(arguments: &EnsembleArguments, plan: &EnsemblePlan) -> Result<()> {
    let lines_of_plot = || {
        if arguments.rules.is_some() && plan.sweep.rules.len() > MOST_LINES {
            return plan.sweep.rules.len();
        }
        let (_, others) = Setting::axis_and_others(plan);
        let names = (0..plan.sweep.group_count()).map(|group| line_name(plan, group, &others));
        names.collect::<HashSet<_>>().len()
    };
    // Scripts rely on any number of `--rule` options being accepted, so only a sweep is limited.
    let is_sweep = arguments.rules.is_some() || plan.optional_columns.contains(&true);
    let lines = [
        ("--stats-plot", arguments.stats_plot.as_ref().map(|_| plan.sweep.group_count())),
        ("--plot", (arguments.plot.is_some() && is_sweep).then(lines_of_plot)),
    ];
    for (option, count) in lines {
        if let Some(count) = count.filter(|&count| count > MOST_LINES) {
            bail!(UsageError::new(format!(
                "{option} has room for {MOST_LINES} lines, and this ensemble needs {}",
                grouped(count as u64)
            )));
        }
    }
    Ok(())
}

/// Returns the line under a chart's title, which describes the boards.
fn subtitle(plan: &EnsemblePlan) -> String {
    format!("{}; {} a point", plan.describe(), counted(plan.seeds as usize, "board"))
}

/// Draws an SVG chart of the final density against the first setting that varies, with a line for each
/// combination of the other settings.
pub fn final_density(plan: &EnsemblePlan, tally: &EnsembleTally) -> Result<String> {
    let (axis, others) = Setting::axis_and_others(plan);
    let mut groups: Vec<usize> = (0..plan.sweep.group_count()).collect();
    groups.sort_by(|&one, &other| axis.value(plan, one).0.total_cmp(&axis.value(plan, other).0));
    let mut lines: Vec<Line> = Vec::new();
    for group in groups {
        let Some(estimate) = tally.final_density(plan, group) else { continue };
        let name = line_name(plan, group, &others);
        let index = lines.iter().position(|line| line.name == name).unwrap_or(lines.len());
        if index == lines.len() {
            lines.push(Line { name, colour: index, ..Line::default() });
        }
        lines[index].points.push((axis.value(plan, group).0, estimate.mean));
        lines[index].errors.push(estimate.standard_error.unwrap_or(0.0));
    }
    let chart = LineChart {
        title: "Final density".to_owned(),
        subtitle: subtitle(plan) + "; the bars are one standard error",
        x: (axis.axis_label().to_owned(), Scale::Linear),
        y: ("share of live cells".to_owned(), Scale::Linear),
        lines,
    };
    Ok(chart.svg()?)
}

/// Draws an SVG chart of each group's mean density against the generation, on logarithmic axes. Such axes
/// cannot show generation 0 or a density of 0, so those points are left out.
pub fn density_over_time(plan: &EnsemblePlan, groups: &[TimeSeries]) -> Result<String> {
    let varied = Setting::varied(plan);
    let line = |(group, series): (usize, &TimeSeries)| {
        let means = series.rows(&plan.times, plan.cells(group)).map(|[density, ..]| density);
        let points = plan.times.iter().map(|&time| time as f64).zip(means);
        Line {
            name: line_name(plan, group, &varied),
            colour: group,
            points: points.filter(|&(time, density)| time > 0.0 && density > 0.0).collect(),
            ..Line::default()
        }
    };
    let chart = LineChart {
        title: "Mean density over time".to_owned(),
        subtitle: subtitle(plan),
        x: ("generation".to_owned(), Scale::Log),
        y: ("share of live cells".to_owned(), Scale::Log),
        lines: groups.iter().enumerate().map(line).collect(),
    };
    Ok(chart.svg()?)
}
