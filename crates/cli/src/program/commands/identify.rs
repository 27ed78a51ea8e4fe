//! `swarlife identify`: tells a pattern's period and speed and what it emits, or its lifespan and what it leaves.

use super::census::write_counts;
use anyhow::Result;
use clap::Args;
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::Write;
use swarlife_core::AnyRule;
use swarlife_runner::args::{EngineArguments, WorldArguments, values};
use swarlife_runner::report::messages::say_notes;
use swarlife_runner::report::progress::ProgressTracker;
use swarlife_runner::{input, signals};
use swarlife_universe::printing::grouped;
use swarlife_universe::{Census, Identity};

#[derive(Args)]
pub struct IdentifyArguments {
    /// Give up after this many generations [default: 131072, or when the pattern explodes]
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

/// What was found out about a pattern, as `--json` prints it. Fields that do not apply to its kind
/// are `None`.
#[derive(Serialize)]
struct IdentityReport<'a> {
    kind: String,
    rule: String,
    period: Option<u64>,
    displacement: Option<(i64, i64)>,
    speed: Option<String>,
    least_population: Option<u128>,
    greatest_population: Option<u128>,
    apgcode: Option<&'a str>,
    name: Option<&'static str>,
    lifespan: Option<u64>,
    final_population: Option<u128>,
    census: Option<&'a BTreeMap<String, u64>>,
    /// The objects that a gun or a puffer makes in one period, by apgcode.
    emits: Option<&'a BTreeMap<String, u64>>,
    /// Pairs of a generation and its population, for a pattern that has neither repeated nor
    /// settled.
    growth: Option<&'a [(u64, u128)]>,
}

impl<'a> IdentityReport<'a> {
    fn new(identity: &'a Identity, rule: &AnyRule) -> Self {
        let apgcode = identity.apgcode.as_deref();
        Self {
            kind: identity.kind.to_string(),
            rule: rule.to_string(),
            period: identity.period,
            displacement: identity.displacement,
            speed: identity.speed(),
            least_population: identity.populations.map(|(least, _)| least),
            greatest_population: identity.populations.map(|(_, most)| most),
            apgcode,
            name: apgcode.and_then(Census::name_in_life).filter(|_| *rule == AnyRule::default()),
            lifespan: identity.lifespan,
            final_population: identity.final_population,
            census: identity.census.as_ref(),
            emits: identity.emits.as_ref(),
            growth: Some(&identity.growth[..]).filter(|growth| !growth.is_empty()),
        }
    }

    /// Returns the label and text of each line of the plain-text report.
    fn lines(&self) -> impl Iterator<Item = (&'static str, String)> {
        let range = |(least, most): (u128, u128)| {
            if least == most {
                grouped(least)
            } else {
                format!("{} to {}", grouped(least), grouped(most))
            }
        };
        let moving = |(speed, (dx, dy)): (&String, (i64, i64))| {
            format!("{speed}, by ({dx}, {dy}) in a period")
        };
        let mut kind = self.kind.clone();
        if let Some(&(generation, _)) = self.growth.and_then(<[_]>::last) {
            let at = grouped(generation);
            kind += &format!(": it has neither repeated nor settled by generation {at}");
        }
        if self.speed.is_some()
            && self.emits.is_some_and(|it| it.keys().any(|code| code.starts_with("xq")))
        {
            kind += ", and a rake, since it emits spaceships";
        }
        let fields = [
            ("kind", Some(kind)),
            ("name", self.name.map(str::to_owned)),
            ("rule", Some(self.rule.clone())),
            ("period", self.period.map(grouped)),
            ("speed", self.speed.as_ref().zip(self.displacement).map(moving)),
            ("population", self.least_population.zip(self.greatest_population).map(range)),
            ("apgcode", self.apgcode.map(str::to_owned)),
            ("lifespan", self.lifespan.map(grouped)),
            (
                "population",
                self.final_population.map(|count| format!("{} at that generation", grouped(count))),
            ),
        ];
        let growth =
            self.growth.into_iter().flatten().enumerate().map(|(index, &(generation, count))| {
                let label = if index == 0 { "population" } else { "" };
                (label, format!("{} at generation {}", grouped(count), grouped(generation)))
            });
        fields.into_iter().filter_map(|(label, text)| Some((label, text?))).chain(growth)
    }
}

/// Runs the `identify` command, and prints the result as text or as JSON.
pub fn identify(arguments: &IdentifyArguments) -> Result<()> {
    let mut universe = input::load(&arguments.world, arguments.engine.builder()?, arguments.quiet)?;
    let generations = 0..arguments.limit.unwrap_or(u64::MAX);
    let identity = ProgressTracker::show(generations, arguments.quiet, |progress| {
        universe.identify(arguments.limit, progress)
    })?;
    signals::check()?;
    if universe.bounds().is_some() {
        let note = "this is what the cells do on the infinite plane, without the board's walls";
        say_notes(&[note.to_owned()], arguments.quiet);
    }
    let report = IdentityReport::new(&identity, &universe.rule());
    let mut out = std::io::stdout().lock();
    if arguments.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&report)?)?);
    }
    report.lines().try_for_each(|(label, text)| writeln!(out, "{label:12}{text}"))?;
    if report.emits.is_some() {
        writeln!(out, "\nIn each period it emits:")?;
    }
    if let Some(counts) = report.census.or(report.emits) {
        write_counts(&mut out, counts, &BTreeMap::new(), universe.rule() == AnyRule::default())?;
    }
    Ok(())
}
