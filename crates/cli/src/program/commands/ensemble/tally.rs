//! The means of an ensemble's rows for each rule and density: as a table, as JSON and as a chart.

use super::plan::EnsemblePlan;
use super::rows::RowResult;
use anyhow::Result;
use serde::Serialize;
use swarlife_pictures::chart::{Line, LineChart, Scale};
use swarlife_universe::printing::{counted, grouped, scaled};
use swarlife_universe::world_names::world_name;

/// A running mean and variance by Welford's method, which stays accurate over any number of values.
#[derive(Clone, Copy, Default)]
struct RunningMean {
    count: u64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    squares: f64,
}

impl RunningMean {
    fn add(&mut self, value: f64) {
        let distance = value - self.mean;
        self.count += 1;
        self.mean += distance / self.count as f64;
        self.squares += distance * (value - self.mean);
    }

    /// Returns the mean and its standard error, both divided by `unit`, or `None` if there are no
    /// values.
    fn estimate(self, unit: f64) -> Option<Estimate> {
        let count = self.count as f64;
        let standard_error =
            (self.count > 1).then(|| (self.squares / (count - 1.0) / count).sqrt() / unit);
        (self.count > 0).then_some(Estimate { mean: self.mean / unit, standard_error })
    }
}

/// A mean with its standard error.
#[derive(Clone, Copy, Serialize)]
struct Estimate {
    mean: f64,
    /// The standard error of the mean, or `None` if there was only one value.
    standard_error: Option<f64>,
}

impl Estimate {
    /// Formats the estimate as `mean ± error`, with enough decimal places for two significant
    /// digits of the error. If the error is unknown or 0, it uses `usual_places`.
    fn text(self, usual_places: usize) -> String {
        let known = self.standard_error.filter(|&error| error > 0.0);
        let places = known
            .map_or(usual_places, |error| (1.0 - error.log10().floor()).clamp(0.0, 12.0) as usize);
        let error =
            self.standard_error.map_or(String::new(), |error| format!(" ± {error:.places$}"));
        format!("{:.places$}{error}", self.mean)
    }
}

/// The means for one rule and density, as `--json` prints them. Fields may be added, but scripts
/// rely on those that are here.
#[derive(Serialize)]
struct GroupMeans<'a> {
    rule: &'a str,
    density: Option<f64>,
    boards: u64,
    population: Option<Estimate>,
    final_density: Option<Estimate>,
    /// The number of boards whose cycle was found, or `None` without `--until-cycle`.
    settled: Option<u64>,
    /// The mean number of generations before the cycle, over the settled boards only.
    transient: Option<Estimate>,
}

/// The running means of the results of many boards, for each rule and density.
pub struct EnsembleTally {
    /// The number of rows that have been added.
    pub rows: u64,
    /// The number of rows that share one rule and density.
    rows_in_a_group: u64,
    /// The means of the population and of the transient, for each rule and density so far.
    means: Vec<[RunningMean; 2]>,
}

impl EnsembleTally {
    pub fn new(plan: &EnsemblePlan) -> Self {
        Self { rows: 0, rows_in_a_group: plan.seeds, means: Vec::new() }
    }

    /// Adds the next board's result to the means of its rule and density. Rows must come in the
    /// plan's order.
    pub fn add(&mut self, row: RowResult) {
        let group = (self.rows / self.rows_in_a_group) as usize;
        self.means.resize(group + 1, Default::default());
        let [population, transient] = &mut self.means[group];
        population.add(row.population as f64);
        if let Some(cycle) = row.cycle {
            transient.add(cycle.transient as f64);
        }
        self.rows += 1;
    }

    /// Returns the means for each rule and density that has any rows.
    fn groups<'a>(&self, plan: &'a EnsemblePlan) -> Vec<GroupMeans<'a>> {
        let keys = plan
            .rules
            .iter()
            .flat_map(|(_, rule)| plan.densities.iter().map(move |&density| (rule, density)));
        let group =
            |((rule, density), [population, transient]): ((&'a String, _), &[RunningMean; 2])| {
                GroupMeans {
                    rule,
                    density,
                    boards: population.count,
                    population: population.estimate(1.0),
                    final_density: population.estimate(plan.cells()),
                    settled: plan.until_cycle.then_some(transient.count),
                    transient: transient.estimate(1.0),
                }
            };
        keys.zip(&self.means).map(group).collect()
    }

    /// Formats the means as JSON. `seconds` and `updates` are the time that this process took and
    /// the cell updates that it did.
    pub fn json(&self, plan: &EnsemblePlan, (seconds, updates): (f64, f64)) -> Result<String> {
        Ok(serde_json::to_string(&serde_json::json!({
            "width": plan.bounds.width,
            "height": plan.bounds.height,
            "topology": plan.bounds.topology.name(),
            "rows": self.rows,
            "seconds": seconds,
            "cell_updates_per_second": updates / seconds.max(1e-9),
            "groups": self.groups(plan),
        }))?)
    }

    /// Formats the means as a text table. `seconds` and `updates` are the time that this process
    /// took and the cell updates that it did.
    pub fn table(&self, plan: &EnsemblePlan, (seconds, updates): (f64, f64)) -> String {
        let shown = |estimate: Option<Estimate>, places| {
            estimate.map_or("-".to_owned(), |it| it.text(places))
        };
        let mut lines = vec![
            ["rule", "density", "boards", "population", "final density", "settled", "transient"]
                .map(str::to_owned),
        ];
        lines.extend(self.groups(plan).into_iter().map(|group| {
            let density = group.density.map_or("-".to_owned(), |density| density.to_string());
            let settled = grouped(group.settled.unwrap_or(0));
            [
                group.rule.to_owned(),
                density,
                grouped(group.boards),
                shown(group.population, 0),
                shown(group.final_density, 4),
                settled,
                shown(group.transient, 0),
            ]
        }));
        let widths = (0..if plan.until_cycle { 7 } else { 5 })
            .map(|column| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0));
        let widths: Vec<usize> = widths.collect();
        let mut text = format!("{}; means ± their standard errors\n\n", describe_setup(plan));
        for line in &lines {
            let cells: String =
                line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
            text += &format!("{}\n", cells.trim_end());
        }
        text + &format!(
            "\n{} in {seconds:.3} s, {} cell updates/s",
            counted(self.rows as usize, "row"),
            scaled(updates / seconds.max(1e-9))
        )
    }

    /// Draws an SVG chart of the final density against the starting density, with a line for each
    /// rule. With only one density, the rules stand side by side instead.
    pub fn svg(&self, plan: &EnsemblePlan) -> Result<String> {
        let (groups, has_densities) = (self.groups(plan), plan.densities.len() > 1);
        let line = |(index, groups): (usize, &[GroupMeans<'_>])| {
            let place = |group: &GroupMeans<'_>| {
                group.density.filter(|_| has_densities).unwrap_or(index as f64 + 1.0)
            };
            let mut marks: Vec<_> =
                groups.iter().filter_map(|it| Some((place(it), it.final_density?))).collect();
            marks.sort_by(|one, other| one.0.total_cmp(&other.0));
            Line {
                is_dashed: false,
                name: groups[0].rule.to_owned(),
                colour: index,
                points: marks.iter().map(|(x, estimate)| (*x, estimate.mean)).collect(),
                errors: marks
                    .iter()
                    .map(|(_, estimate)| estimate.standard_error.unwrap_or(0.0))
                    .collect(),
            }
        };
        let chart = LineChart {
            title: "Final density".to_owned(),
            subtitle: format!(
                "{}; {} a point; the bars are one standard error",
                describe_setup(plan),
                counted(plan.seeds as usize, "board")
            ),
            x: (if has_densities { "starting density" } else { "rule" }.to_owned(), Scale::Linear),
            y: ("share of live cells".to_owned(), Scale::Linear),
            lines: groups.chunks(plan.densities.len()).enumerate().map(line).collect(),
        };
        Ok(chart.svg()?)
    }
}

/// Describes the boards' world and how long they are run, for the heading of a table or chart.
fn describe_setup(plan: &EnsemblePlan) -> String {
    let generations = plan.generations.map(|count| counted(count as usize, "generation"));
    let length = match (generations, plan.until_cycle) {
        (Some(generations), false) => generations,
        (Some(generations), true) => format!("until a cycle or {generations}"),
        (None, _) => "until a cycle".to_owned(),
    };
    format!("{}, {length}", world_name(Some(plan.bounds)))
}
