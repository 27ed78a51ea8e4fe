//! The code that `bench` and `verify` share: choosing contenders, which are the engines and
//! external programs to compare, building a workload, and showing a status line.

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressFinish};
use std::cell::Cell;
use std::io::IsTerminal;
use std::time::{Duration, Instant};
use swarlife_core::{Board, Device, Settings};
use swarlife_harness::{Contender, Workload};
use swarlife_runner::args::{UsageError, WorldArguments};
use swarlife_runner::input::{self, Source};
use swarlife_runner::report::messages::say;
use swarlife_universe::Builder;
use swarlife_universe::printing::printable;

/// The generations to advance a file or soup that the user supplies, unless `-n` is given.
const DEFAULT_GENERATIONS: u64 = 256;

/// Returns swarlife's own engines to check or time: those of the CPU, and the GPUs that `device`
/// allows.
///
/// GPU drivers are loaded only if `names` asks for a GPU, or is empty and so asks for everything.
/// Fails if a GPU was asked for and none can be used.
pub fn own_contenders(device: Device, names: &[String]) -> Result<Vec<Contender>> {
    let gpu = swarlife_engines::gpu();
    let is_asked_for = names.iter().any(|name| name.split('-').next() == Some(gpu.name()));
    let gpus = if is_asked_for || names.is_empty() { Contender::gpus(device) } else { Vec::new() };
    if gpus.is_empty() && (is_asked_for || (names.is_empty() && device.names_a_gpu())) {
        // Starting the GPU engine produces the error that best explains why there is no GPU.
        gpu.start(Board::new(1, 1)?, &Settings::default().with_device(device))?;
    }
    Ok([Contender::built_in(), gpus].concat())
}

/// Returns the engines and programs in `known` that have these names, in the order of `names`. An
/// unknown name is a usage error.
pub fn chosen(known: &[Contender], names: &[String]) -> Result<Vec<Contender>> {
    let find = |name: &String| match known.iter().find(|contender| contender.name() == name) {
        Some(contender) => Ok(contender.clone()),
        None => {
            let all: Vec<_> = known.iter().map(Contender::name).collect();
            let is_missing = name.starts_with("bgolly") && Contender::golly().is_empty();
            let hint = if is_missing { "; bgolly is not on the PATH" } else { "" };
            bail!(UsageError::new(format!(
                "--engines has {name:?}, but the choices are {}{hint}",
                all.join(", ")
            )))
        }
    };
    names.iter().map(find).collect()
}

/// Parses the `NAME=COMMAND` of `--peer` into an external program's name and command line.
pub fn peer(text: &str) -> Result<(String, String), String> {
    let is_name =
        |name: &str| !name.is_empty() && !name.contains(|it: char| it.is_whitespace() || it == ',');
    let (name, command) = (text.split_once('=').filter(|(name, _)| is_name(name)))
        .ok_or("expected a name, = and a command, such as 'mine=./life {rle} {generations}'")?;
    Contender::command(name, command).map_err(|error| error.to_string())?;
    Ok((name.to_owned(), command.to_owned()))
}

/// Builds a task to check or time from the file or soup on the command line, or returns `None` if
/// it names neither. In that case it is an error to give `generations`, or any other option for the
/// cells, rule or board.
pub fn custom_workload(
    world: &WorldArguments,
    generations: Option<u64>,
    settings: &Settings,
    quiet: bool,
) -> Result<Option<Workload>> {
    if world.input.is_none() && !world.is_soup() {
        if generations.is_some() || !world.words().is_empty() {
            bail!(UsageError::new("-n and the world options need a file, or --soup with --size"));
        }
        return Ok(None);
    }
    let generations = generations.unwrap_or(DEFAULT_GENERATIONS);
    let workload = match (Source::new(world)?, world.soup) {
        (Source::Soup(_, board, metadata), Some(density))
            if !world.is_infinite() && !world.has_tube() =>
        {
            let (size, seed) = ((board.width, board.height), world.seed());
            Workload::soup("custom", size, density, seed, generations).with_metadata(metadata)
        }
        _ => {
            // Engines are compared on the rule alone, without any noise that a snapshot has.
            let builder = Builder::default().machine(settings).noise(Default::default());
            let mut universe = input::load(world, builder, quiet)?;
            Workload::from_cells("custom", universe.view()?.try_clone()?, generations)
                .with_metadata(universe.metadata().clone())
        }
    };
    // A board that cannot be made is bad input, and no contender's fault.
    workload.cells(&settings.workers)?;
    Ok(Some(workload))
}

/// A display of the current activity on standard error: a spinner on a terminal, and elsewhere an
/// occasional line of text.
pub struct StatusLine {
    spinner: ProgressBar,
    /// The earliest time for the next line of text, or `None` if no lines are printed.
    next_line: Cell<Option<Instant>>,
}

impl StatusLine {
    const BETWEEN_LINES: Duration = Duration::from_secs(2);

    pub fn new(quiet: bool) -> Self {
        let spinner = if quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        spinner.enable_steady_tick(Duration::from_millis(250));
        let has_lines = !quiet && !std::io::stderr().is_terminal();
        let next_line = has_lines.then(|| Instant::now() + Self::BETWEEN_LINES).into();
        Self { spinner: spinner.with_finish(ProgressFinish::AndClear), next_line }
    }

    /// Shows `text` as the current activity. Off a terminal, it is skipped if a line was printed
    /// recently.
    pub fn show(&self, text: &str) {
        self.spinner.set_message(printable(text));
        if self.next_line.get().is_some_and(|due| Instant::now() >= due) {
            self.next_line.set(Some(Instant::now() + Self::BETWEEN_LINES));
            say(format_args!("{}", printable(text)));
        }
    }
}
