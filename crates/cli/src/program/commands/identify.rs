//! `swarlife identify`: what a pattern is.

use super::census::write_counts;
use anyhow::Result;
use clap::Args;
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::Write;
use swarlife_core::AnyRule;
use swarlife_runner::args::{EngineArguments, WorldArguments, values};
use swarlife_runner::report::messages::say_notes;
use swarlife_runner::report::progress::Progress;
use swarlife_runner::{input, signals};
use swarlife_universe::shared::words::grouped;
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

#[derive(Serialize)]
struct Report<'a> {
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
    growth: Option<&'a [(u64, u128)]>,
}

impl<'a> Report<'a> {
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
            growth: Some(&identity.growth[..]).filter(|growth| !growth.is_empty()),
        }
    }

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
        let reached = self.growth.and_then(<[_]>::last).map(|&(generation, _)| grouped(generation));
        let fields = [
            (
                "kind",
                Some(
                    self.kind.clone()
                        + &reached.map_or(String::new(), |at| {
                            format!(": it has neither repeated nor settled by generation {at}")
                        }),
                ),
            ),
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
                (
                    if index == 0 { "population" } else { "" },
                    format!("{} at generation {}", grouped(count), grouped(generation)),
                )
            });
        fields.into_iter().filter_map(|(label, text)| Some((label, text?))).chain(growth)
    }
}

pub fn identify(arguments: &IdentifyArguments) -> Result<()> {
    let mut universe = input::load(&arguments.world, arguments.engine.builder()?, arguments.quiet)?;
    let generations = 0..arguments.limit.unwrap_or(u64::MAX);
    let identity = Progress::show(generations, arguments.quiet, |progress| {
        universe.identify(arguments.limit, progress)
    })?;
    signals::check()?;
    if universe.bounds().is_some() {
        say_notes(
            &["this is what the cells do on the infinite plane, without the board's walls"
                .to_owned()],
            arguments.quiet,
        );
    }
    let (report, mut out) = (Report::new(&identity, &universe.rule()), std::io::stdout().lock());
    if arguments.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&report)?)?);
    }
    report.lines().try_for_each(|(label, text)| writeln!(out, "{label:12}{text}"))?;
    if let Some(counts) = report.census {
        write_counts(&mut out, counts, &BTreeMap::new(), &universe.rule())?;
    }
    Ok(())
}
