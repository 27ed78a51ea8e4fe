//! The means of an ensemble's rows for each group of boards, as a table and as JSON.

use super::plan::EnsemblePlan;
use super::rows::RowResult;
use anyhow::Result;
use serde::Serialize;
use swarlife_universe::printing::{counted, grouped, scaled};

/// The most groups of boards whose means are printed as text.
const MOST_PRINTED_GROUPS: usize = 200;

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
pub struct Estimate {
    pub mean: f64,
    /// The standard error of the mean, or `None` if there was only one value.
    pub standard_error: Option<f64>,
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

/// The means for one size, rule, density and noise, as `--json` prints them. Fields may be added, but scripts
/// rely on those that are here.
#[derive(Serialize)]
struct GroupMeans {
    width: usize,
    height: usize,
    rule: String,
    density: Option<f64>,
    update_probability: f64,
    noise: f64,
    boards: u64,
    population: Option<Estimate>,
    final_density: Option<Estimate>,
    /// The number of boards whose cycle was found, or `None` without `--until-cycle`.
    settled: Option<u64>,
    /// The mean number of generations before the cycle, over the settled boards only.
    transient: Option<Estimate>,
}

/// The summary of an ensemble, as `--json` prints it. Fields may be added, but scripts rely on those that
/// are here.
#[derive(Serialize)]
struct EnsembleSummary {
    /// The width of the boards. The width and the height are `None` if there are several sizes.
    width: Option<usize>,
    height: Option<usize>,
    topology: &'static str,
    noise_seed: u64,
    rows: u64,
    seconds: f64,
    cell_updates_per_second: f64,
    groups: Vec<GroupMeans>,
}

/// The running means of the results of many boards, for each *group*: a combination of size, rule, density
/// and noise.
#[derive(Default)]
pub struct EnsembleTally {
    /// The number of rows that have been added.
    pub rows: u64,
    /// The means of the population and of the transient, for each group that has any rows.
    means: Vec<[RunningMean; 2]>,
}

impl EnsembleTally {
    /// Adds the result of the next board of `group` to its means.
    pub fn add(&mut self, group: usize, row: RowResult) {
        self.means.resize(self.means.len().max(group + 1), Default::default());
        let [population, transient] = &mut self.means[group];
        population.add(row.population as f64);
        if let Some(cycle) = row.cycle {
            transient.add(cycle.transient as f64);
        }
        self.rows += 1;
    }

    /// Returns the number of boards whose results have been added to `group`.
    pub fn boards_in(&self, group: usize) -> u64 {
        self.means.get(group).map_or(0, |[population, _]| population.count)
    }

    /// Returns the number of combinations of settings that have any results. They are the first ones.
    pub fn started_groups(&self) -> usize {
        self.means.len()
    }

    /// Returns the number of boards in which a search has found no cycle, and the number of combinations of
    /// settings that have such boards.
    pub fn unsettled(&self) -> (u64, usize) {
        let counts = self.means.iter().map(|[all, settled]| all.count - settled.count);
        (counts.clone().sum(), counts.filter(|&count| count > 0).count())
    }

    /// Returns the mean share of live cells at the end in the boards of `group`, if it has any results.
    pub fn final_density(&self, plan: &EnsemblePlan, group: usize) -> Option<Estimate> {
        self.means.get(group)?[0].estimate(plan.cells(group))
    }

    /// Returns the settings and the means of the boards of the group with this `number`.
    fn group_means(&self, plan: &EnsemblePlan, number: usize) -> GroupMeans {
        let (group, [population, transient]) = (plan.sweep.group(number), self.means[number]);
        GroupMeans {
            width: group.size.0,
            height: group.size.1,
            rule: group.rule.to_string(),
            density: group.density,
            update_probability: group.noise.update_probability(),
            noise: group.noise.flip_probability(),
            boards: population.count,
            population: population.estimate(1.0),
            final_density: self.final_density(plan, number),
            settled: plan.until_cycle.then_some(transient.count),
            transient: transient.estimate(1.0),
        }
    }

    /// Formats the means as JSON. `seconds` and `updates` are the time that this process took and
    /// the cell updates that it did.
    pub fn json(&self, plan: &EnsemblePlan, (seconds, updates): (f64, f64)) -> Result<String> {
        let bounds = (plan.sweep.sizes.len() == 1).then_some(plan.bounds);
        Ok(serde_json::to_string(&EnsembleSummary {
            width: bounds.map(|it| it.width),
            height: bounds.map(|it| it.height),
            topology: plan.bounds.topology.name(),
            noise_seed: plan.sweep.noises[0].seed(),
            rows: self.rows,
            seconds,
            cell_updates_per_second: updates / seconds.max(1e-9),
            groups: (0..self.means.len()).map(|group| self.group_means(plan, group)).collect(),
        })?)
    }

    /// Formats the means as a text table. `seconds` and `updates` are the time that this process
    /// took and the cell updates that it did.
    pub fn table(&self, plan: &EnsemblePlan, (seconds, updates): (f64, f64)) -> String {
        let shown = |estimate: Option<Estimate>, places| {
            estimate.map_or("-".to_owned(), |it| it.text(places))
        };
        let mut headings: Vec<_> =
            plan.columns(0).iter().map(|it| it.0.replace('_', " ")).collect();
        headings.extend(["boards", "population", "final density"].map(str::to_owned));
        headings.extend(
            ["settled", "transient"].map(str::to_owned).into_iter().filter(|_| plan.until_cycle),
        );
        let mut lines = vec![headings];
        for group in 0..self.means.len().min(MOST_PRINTED_GROUPS) {
            let means = self.group_means(plan, group);
            let settings = plan.columns(group).into_iter();
            let settings =
                settings.map(|(_, value)| if value.is_empty() { "-".into() } else { value });
            let results = [
                grouped(means.boards),
                shown(means.population, 0),
                shown(means.final_density, 4),
                grouped(means.settled.unwrap_or(0)),
                shown(means.transient, 0),
            ];
            lines.push(settings.chain(results).collect());
        }
        let widths = (0..lines[0].len())
            .map(|column| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0));
        let widths: Vec<usize> = widths.collect();
        let seed = plan.noise_seed().map_or(String::new(), |seed| format!(", noise seed {seed}"));
        let mut text = format!("{}{seed}; means ± their standard errors\n\n", plan.describe());
        for line in &lines {
            let cells: String =
                line.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
            text += &format!("{}\n", cells.trim_end());
        }
        if let Some(rest @ 1..) = self.means.len().checked_sub(MOST_PRINTED_GROUPS) {
            text += &format!("and {} more; --json prints all of them\n", grouped(rest as u64));
        }
        text + &format!(
            "\n{} in {seconds:.3} s, {} cell updates/s",
            counted(self.rows as usize, "row"),
            scaled(updates / seconds.max(1e-9))
        )
    }
}
