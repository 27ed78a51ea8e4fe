//! `swarlife census`: counts the objects that remain when a world, or many soups, have settled.

use anyhow::{Result, bail};
use clap::Args;
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::time::Instant;
use swarlife_core::AnyRule;
use swarlife_runner::args::values::{self, NamedTopology};
use swarlife_runner::args::{EngineArguments, WorldArguments};
use swarlife_runner::report::messages::say;
use swarlife_runner::report::progress::ProgressTracker;
use swarlife_runner::{input, signals};
use swarlife_universe::Census;
use swarlife_universe::printing::{counted, grouped};

#[derive(Args)]
pub struct CensusArguments {
    /// Add up the soups of these seeds, with both ends included
    #[arg(long, value_name = "A..B", value_parser = values::seeds, allow_hyphen_values = true, requires = "soup", conflicts_with = "seed")]
    seeds: Option<RangeInclusive<u64>>,

    /// Give up on a world after this many generations [default: 131072, or when it explodes]
    #[arg(short = 'n', long = "generations", value_name = "LIMIT", value_parser = values::count, allow_negative_numbers = true)]
    limit: Option<u64>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Print no progress or notes on standard error, only warnings and errors
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten, next_help_heading = "World")]
    world: WorldArguments,

    #[command(flatten, next_help_heading = "Engine")]
    engine: EngineArguments,
}

/// The result of counting the objects that settled patterns leave, as `--json` prints it.
#[derive(Serialize)]
struct CensusReport<'a> {
    rule: String,
    /// The number of patterns or soups that were run.
    worlds: u64,
    /// The number of patterns or soups that did not settle, and whose objects are not counted.
    unsettled: u64,
    unsettled_seeds: &'a [u64],
    objects: u64,
    seconds: f64,
    /// The number of objects of each kind, by apgcode (Catagolue's name for an object).
    census: &'a BTreeMap<String, u64>,
    /// The first seed that produced each kind of object, by apgcode.
    seeds: &'a BTreeMap<String, u64>,
}

impl CensusArguments {
    /// Returns the options for the starting cells, rule and board with this command's default:
    /// soups lie on the infinite plane, as Catagolue's do, unless `--topology` or the rule's suffix
    /// says otherwise.
    fn world(&self) -> Result<WorldArguments> {
        let mut world = self.world.clone();
        let has_suffix = world.given_rule()?.is_some_and(|rule| rule.has_suffix());
        if world.soup.is_some() && world.topology.is_none() && !has_suffix {
            world.topology = Some(NamedTopology(None));
        }
        Ok(world)
    }

    /// Runs the input pattern, or the soups of all the seeds, and returns the counts of the objects
    /// that they leave, and the rule. Fails if a single pattern does not settle.
    fn take(&self) -> Result<(Census, AnyRule)> {
        let (world, builder, limit) = (self.world()?, self.engine.builder()?, self.limit);
        if let Some((seeds, density)) = self.seeds.clone().zip(world.soup) {
            let builder = input::for_soups(&world, builder)?;
            let count = (seeds.end() - seeds.start()).saturating_add(1);
            // After a signal, the soups that are done are still shown.
            let _deferred = signals::defer();
            let census =
                ProgressTracker::show_counting("soup", 0..count, self.quiet, |progress| {
                    builder.census_of_soups(density, seeds, limit, progress)
                })?;
            return Ok((census, world.given_rule()?.cloned().unwrap_or_default().rule));
        }
        let mut universe = input::load(&world, builder, self.quiet)?;
        let census = ProgressTracker::show(0..limit.unwrap_or(u64::MAX), self.quiet, |progress| {
            universe.census(limit, progress)
        })?;
        if census.unsettled > 0 {
            bail!(
                "it has not settled within the limit, so there are no objects to count; -n raises the limit"
            );
        }
        Ok((census, universe.rule()))
    }
}

/// Runs the `census` command, and prints the counts as a table or as JSON.
pub fn census(arguments: &CensusArguments) -> Result<()> {
    let start = Instant::now();
    let (census, rule) = arguments.take()?;
    let report = CensusReport {
        rule: rule.to_string(),
        worlds: census.worlds,
        unsettled: census.unsettled,
        unsettled_seeds: &census.unsettled_seeds,
        objects: census.counts.values().sum(),
        seconds: start.elapsed().as_secs_f64(),
        census: &census.counts,
        seeds: &census.seeds,
    };
    if signals::received().is_some() {
        say(format_args!(
            "interrupted: this is the census of the first {}",
            counted(census.worlds as usize, "soup")
        ));
    }
    let mut out = io::stdout().lock();
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
    } else {
        writeln!(out, "rule        {rule}")?;
        if arguments.seeds.is_some() {
            let rate = grouped((report.worlds as f64 / report.seconds) as u64);
            writeln!(out, "soups       {}, at {rate} a second", grouped(report.worlds))?;
        }
        if report.unsettled > 0 {
            let seeds: Vec<String> =
                report.unsettled_seeds.iter().take(10).map(u64::to_string).collect();
            writeln!(
                out,
                "unsettled   {}, not counted; the first seeds are {}",
                grouped(report.unsettled),
                seeds.join(", ")
            )?;
        }
        writeln!(out, "objects     {}", grouped(report.objects))?;
        write_counts(&mut out, report.census, report.seeds, &rule)?;
    }
    Ok(signals::check()?)
}

/// Writes a table of objects, with the commonest first. `counts` and `seeds` map each object's
/// apgcode to its count and to the first seed that produced it.
///
/// Common names are shown only if `rule` is Life. Empty columns are left out, and nothing is
/// written if there are no objects.
pub fn write_counts(
    out: &mut dyn Write,
    counts: &BTreeMap<String, u64>,
    seeds: &BTreeMap<String, u64>,
    rule: &AnyRule,
) -> io::Result<()> {
    let mut objects: Vec<_> = counts.iter().collect();
    objects.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let row = |(code, &count): (&String, &u64)| {
        let name = Census::name_in_life(code).filter(|_| *rule == AnyRule::default());
        [
            grouped(count),
            seeds.get(code).map_or(String::new(), u64::to_string),
            name.unwrap_or_default().to_owned(),
            code.clone(),
        ]
    };
    let mut rows: Vec<_> = objects.into_iter().map(row).collect();
    let is_used = |column: &usize| rows.iter().any(|row| !row[*column].is_empty());
    let columns: Vec<usize> = (0..4).filter(is_used).collect();
    if columns.is_empty() {
        return Ok(());
    }
    rows.insert(0, ["count", "first seed", "name", "apgcode"].map(str::to_owned));
    let widths =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    writeln!(out)?;
    for row in &rows {
        let cell = |&column: &usize| match column {
            0 | 1 => format!("{:>1$}", row[column], widths[column]),
            2 => format!("{:1$}", row[column], widths[column]),
            _ => row[column].clone(),
        };
        writeln!(out, "{}", columns.iter().map(cell).collect::<Vec<_>>().join("  "))?;
    }
    Ok(())
}
