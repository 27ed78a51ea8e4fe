//! `swarlife bench`: from options to a comparison, and from its report to files.

use super::comparing::{Activity, chosen, custom_workload, own_contenders};
use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use swarlife_harness::{Bench, Contender, Report, Sweep, Workload};
use swarlife_runner::args::{MachineArguments, UsageError, WorldArguments, values};
use swarlife_runner::output::Destination;
use swarlife_runner::report::messages::say;
use swarlife_runner::signals;
use swarlife_universe::shared::words::name_of;

/// Whoever brings a workload probably wants it run to its end.
const CUSTOM_BUDGET: Duration = Duration::from_secs(10);
const SWEPT_ENGINES: [&str; 4] = ["dense", "sparse", "swar", "lookup"];

#[derive(Args)]
pub struct BenchArguments {
    /// Who takes part; ratios are to the first [default: every engine and GPU, and bgolly if it is on the PATH]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    engines: Vec<String>,

    /// Another program, such as 'mine=./life {rle} {generations}'; its last number must be the population
    #[arg(long, value_name = "NAME=COMMAND", value_parser = peer)]
    peer: Vec<(String, String)>,

    /// Some of the standard workloads [default: all, unless there is a world or a sweep]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = values::named(&Workload::standard(), |it| it.name().to_owned()))]
    workloads: Vec<Workload>,

    /// Vary one thing at a time, in a soup or in the given world
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = values::named(Sweep::ALL, |it| it.name().to_owned()))]
    sweep: Vec<Sweep>,

    /// Timed runs of each contender [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    rounds: Option<u16>,

    /// The time for one run; a slower contender gets fewer generations [default: 1s, or 10s for a given world]
    #[arg(long, value_name = "DURATION", value_parser = values::duration)]
    budget: Option<Duration>,

    /// Show what has changed since an earlier result
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,

    /// Also write the results as .json, .csv, .md or .svg; it can be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,

    /// Print the results as JSON instead of tables
    #[arg(long)]
    json: bool,

    /// Print no progress or notes on standard error, only warnings and errors
    #[arg(short, long)]
    quiet: bool,

    /// Generations for the given world [default: 256]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count, help_heading = "World")]
    generations: Option<u64>,

    #[command(flatten, next_help_heading = "World")]
    world: WorldArguments,

    #[command(flatten, next_help_heading = "Machine")]
    machine: MachineArguments,
}

fn peer(text: &str) -> Result<(String, String), String> {
    let is_name =
        |name: &str| !name.is_empty() && !name.contains(|it: char| it.is_whitespace() || it == ',');
    let (name, command) = (text.split_once('=').filter(|(name, _)| is_name(name)))
        .ok_or("expected a name, = and a command, such as 'mine=./life {rle} {generations}'")?;
    Contender::command(name, command).map_err(|error| error.to_string())?;
    Ok((name.to_owned(), command.to_owned()))
}

impl BenchArguments {
    fn contenders(&self) -> Result<Vec<Contender>> {
        let peers = self.peer.iter().map(|(name, command)| Contender::command(name, command));
        let peers = peers.collect::<Result<Vec<_>, _>>()?;
        let own =
            [own_contenders(self.machine.device, &self.engines)?, Contender::golly()].concat();
        let mut contenders = match (self.engines.is_empty(), self.sweep.is_empty()) {
            (true, true) => own,
            (true, false) => chosen(&own, &SWEPT_ENGINES.map(str::to_owned))?,
            (false, _) => chosen(&[own, peers.clone()].concat(), &self.engines)?,
        };
        contenders.extend(
            peers.into_iter().filter(|peer| !self.engines.iter().any(|name| name == peer.name())),
        );
        Ok(contenders)
    }

    fn plan(&self) -> Result<Bench> {
        let mut bench = Bench::default();
        (bench.contenders, bench.settings) = (self.contenders()?, self.machine.settings()?);
        let custom = custom_workload(&self.world, self.generations, &bench.settings, self.quiet)?;
        bench.rounds = self.rounds.map_or(bench.rounds, usize::from);
        bench.budget =
            self.budget.or(custom.as_ref().map(|_| CUSTOM_BUDGET)).unwrap_or(bench.budget);
        if custom.is_some() || !self.sweep.is_empty() || !self.workloads.is_empty() {
            bench.workloads = self.workloads.clone();
            bench.workloads.extend(custom.clone().filter(|_| self.sweep.is_empty()));
        }
        for sweep in &self.sweep {
            let variants = sweep.workloads(custom.as_ref(), bench.settings.workers.count());
            bench.workloads.extend(variants.map_err(|error| UsageError::new(error.to_string()))?);
        }
        Ok(bench)
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub fn bench(arguments: &BenchArguments) -> Result<()> {
    if arguments.generations == Some(0) {
        bail!(UsageError::new("-n 0 leaves nothing to time"));
    }
    for path in &arguments.output {
        if !["json", "csv", "md", "svg"].contains(&extension(path).as_str()) {
            bail!(UsageError::new("the name after -o must end in .json, .csv, .md or .svg"));
        }
        Destination::check(path)?;
    }
    let read = |path: &PathBuf| -> Result<String> {
        let json = std::fs::read_to_string(path)
            .with_context(|| format!("cannot read {}", name_of(path)))?;
        Report::check_baseline(&json).with_context(|| name_of(path))?;
        Ok(json)
    };
    let baseline = arguments.baseline.as_ref().map(read).transpose()?;
    let bench = arguments.plan()?;

    // A signal must first end any other program, and remove its files.
    let (deferred, activity) = (signals::defer(), Activity::new(arguments.quiet));
    let outcome = bench.run_until(&|text| activity.show(text), &signals::StopOnSignal);
    drop((activity, deferred));
    signals::check()?;
    let mut report = outcome?;
    baseline.map(|json| report.compare_with(&json)).transpose()?;

    // The files must not depend on a pipe that may close, nor the table on a disk that may be full.
    let saved = arguments.output.iter().try_for_each(|path| save(&report, path, arguments.quiet));
    let text =
        if arguments.json { report.json() } else { format!("{}\n", report.to_string().trim_end()) };
    let printed = std::io::stdout().write_all(text.as_bytes());
    saved?;
    ensure!(!report.is_empty(), "none of the contenders could run");
    Ok(printed?)
}

fn save(report: &Report, path: &Path, quiet: bool) -> Result<()> {
    let mut files = match extension(path).as_str() {
        "json" => vec![("", report.json())],
        "csv" => vec![("", report.csv())],
        "md" => vec![("", report.markdown())],
        _ => report.charts()?,
    };
    let is_single = files.len() == 1;
    files.drain(..).try_for_each(|(chart, text)| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{chart}.svg"));
        let destination = Destination::check(&if is_single {
            path.to_owned()
        } else {
            path.with_file_name(name)
        })?;
        destination.write(|out| out.write_all(text.as_bytes()))?;
        (!quiet).then(|| say(format_args!("wrote {}", destination.name)));
        Ok(())
    })
}
