//! `swarlife bench`: times engines and other programs against each other, and writes the report.

use super::comparing::{StatusLine, chosen, custom_workload, own_contenders, peer};
use super::report::{ReportOutput, read_report};
use anyhow::{Result, bail, ensure};
use clap::Args;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;
use swarlife_harness::{Bench, Contender, Sweep, Workload};
use swarlife_runner::args::{MachineArguments, UsageError, WorldArguments, values};
use swarlife_runner::signals;
use swarlife_universe::shell_quoting::shell_line;

/// The default time for one timed run of a file or soup that the user supplies. It is longer than
/// usual, because the user probably wants it run to its end.
const CUSTOM_BUDGET: Duration = Duration::from_secs(10);
/// The engines that take part in a `--sweep` when `--engines` is not given.
const SWEPT_ENGINES: [&str; 4] = ["dense", "sparse", "swar", "lookup"];

#[derive(Args)]
pub struct BenchArguments {
    /// The engines to time; each time is compared with the first engine's [default: every engine and GPU, and bgolly if it is on the PATH]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    engines: Vec<String>,

    /// Also time this program, such as 'mine=./life {pbm} {generations}', which must print the final population
    #[arg(long, value_name = "NAME=COMMAND", value_parser = peer)]
    peer: Vec<(String, String)>,

    /// The standard workloads to run [default: all, unless you give an input, a soup or a sweep]
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = values::named(&Workload::standard(), |it| it.name().to_owned()))]
    workloads: Vec<Workload>,

    /// Time a series of workloads that differ only in this parameter
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = values::named(Sweep::ALL, |it| it.name().to_owned()))]
    sweep: Vec<Sweep>,

    /// The values for --sweep, such as 100,1000 for size, 1,2,6 for threads or Life,Seeds for rule
    #[arg(long, value_name = "A,B", value_delimiter = ',', requires = "sweep")]
    points: Vec<String>,

    /// The number of timed runs of each engine or program [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    rounds: Option<u16>,

    /// The time allowed for one run; a slower contender is timed on a part of the work [default: 1s, or 10s for your own input]
    #[arg(long, value_name = "DURATION", value_parser = values::duration)]
    budget: Option<Duration>,

    /// Show what has changed since an earlier result
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,

    /// A name for these results, which `swarlife report` shows
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,

    #[command(flatten)]
    output: ReportOutput,

    /// The generations to advance your own input or soup [default: 256]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count, help_heading = "World")]
    generations: Option<u64>,

    #[command(flatten, next_help_heading = "World")]
    world: WorldArguments,

    #[command(flatten, next_help_heading = "Machine")]
    machine: MachineArguments,

    /// The command line as it was typed, with the program's name first.
    #[arg(skip)]
    pub typed_words: Vec<OsString>,
}

impl BenchArguments {
    /// Returns the engines and external programs to time, in the order of the report.
    fn contenders(&self) -> Result<Vec<Contender>> {
        let peers = self.peer.iter().map(|(name, command)| Contender::command(name, command));
        let peers = peers.collect::<Result<Vec<_>, _>>()?;
        let own =
            [own_contenders(self.machine.device, &self.engines)?, Contender::golly()].concat();
        self.check_peer_names(&own)?;
        let mut contenders = match (self.engines.is_empty(), self.sweep.is_empty()) {
            (true, true) => own,
            (true, false) if self.sweep == [Sweep::Ranks] => Vec::new(),
            (true, false) => chosen(&own, &SWEPT_ENGINES.map(str::to_owned))?,
            (false, _) => chosen(&[own, peers.clone()].concat(), &self.engines)?,
        };
        contenders.extend(
            peers.into_iter().filter(|peer| !self.engines.iter().any(|name| name == peer.name())),
        );
        Ok(contenders)
    }

    /// Fails if two external programs of `--peer` have the same name, or if one has the name of an
    /// engine in `own`. The name would then be ambiguous in `--engines` and in the report.
    fn check_peer_names(&self, own: &[Contender]) -> Result<(), UsageError> {
        for (index, (name, _)) in self.peer.iter().enumerate() {
            let is_engine = own.iter().any(|contender| contender.name() == name);
            if is_engine || self.peer[..index].iter().any(|(other, _)| other == name) {
                return Err(UsageError::new(format!(
                    "two contenders are called {name}; give the --peer another name"
                )));
            }
        }
        Ok(())
    }

    /// Builds the benchmark that the options describe, without running it.
    fn plan(&self) -> Result<Bench> {
        let mut bench = Bench::default();
        bench.contenders = self.contenders()?;
        bench.settings = self.machine.settings()?;
        let custom =
            custom_workload(&self.world, self.generations, &bench.settings, self.output.quiet)?;
        bench.rounds = self.rounds.map_or(bench.rounds, usize::from);
        bench.budget =
            self.budget.or(custom.as_ref().map(|_| CUSTOM_BUDGET)).unwrap_or(bench.budget);
        if custom.is_some() || !self.sweep.is_empty() || !self.workloads.is_empty() {
            bench.workloads = self.workloads.clone();
            if self.sweep.is_empty() {
                bench.workloads.extend(custom.clone());
            }
        }
        if !self.points.is_empty() && self.sweep.len() > 1 {
            bail!(UsageError::new("--points is for one sweep"));
        }
        if self.sweep.contains(&Sweep::Ranks)
            && !self.peer.iter().any(|(_, command)| command.contains("{ranks}"))
        {
            bail!(UsageError::new(
                "--sweep ranks needs a --peer with {ranks}, such as 'mpi=mpirun -n {ranks} swarlife-mpi run {swl} -n {generations} --json'"
            ));
        }
        for sweep in &self.sweep {
            let variants = match self.points.is_empty() {
                true => sweep.workloads(custom.as_ref(), bench.settings.workers.count()),
                false => sweep.workloads_at(custom.as_ref(), &self.points),
            };
            bench.workloads.extend(variants.map_err(|error| UsageError::new(error.to_string()))?);
        }
        Ok(bench)
    }
}

/// Runs the `bench` command. After a signal, it still writes the results that are complete.
pub fn bench(arguments: &BenchArguments) -> Result<()> {
    if arguments.generations == Some(0) {
        bail!(UsageError::new("-n 0 leaves nothing to time"));
    }
    let inputs: Vec<_> = arguments.world.input.iter().chain(&arguments.baseline).cloned().collect();
    arguments.output.check(&inputs)?;
    let read = |path: &PathBuf| read_report(path).map(|(json, _)| json);
    let baseline = arguments.baseline.as_ref().map(read).transpose()?;
    let bench = arguments.plan()?;

    // Defer signals, so that any external program is ended and its files are removed first.
    let deferred = signals::defer();
    let status_line = StatusLine::new(arguments.output.quiet);
    let outcome = bench.report(&|text| status_line.show(text), &signals::StopOnSignal);
    drop(status_line);
    let mut report = outcome?;
    report.set_command(&format!("swarlife {}", shell_line(&arguments.typed_words[1..])));
    if let Some(label) = &arguments.label {
        report.set_label(label);
    }
    if let Some(json) = baseline {
        report.compare_with(&json)?;
    }
    if !report.is_empty() || signals::received().is_none() {
        signals::despite_received(|| arguments.output.deliver(&report))?;
    }
    drop(deferred);
    signals::check()?;
    report.check_answers()?;
    ensure!(!report.is_empty(), "none of the contenders could run");
    Ok(())
}
