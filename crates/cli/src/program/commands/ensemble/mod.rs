//! `swarlife ensemble`: many boards, with a row for each and their means.

mod files;
mod plan;
mod rows;
mod tally;

use anyhow::{Result, bail};
use clap::Args;
use plan::Plan;
use rows::Row;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Instant;
use swarlife_core::Observer;
use swarlife_formats::WorldRule;
use swarlife_runner::args::EngineArguments;
use swarlife_runner::args::values::{self, NamedTopology};
use swarlife_runner::output::Destination;
use swarlife_runner::report::messages::say;
use swarlife_runner::report::progress::Progress;
use swarlife_runner::signals;
use swarlife_universe::shared::words::{grouped, name_of};
use tally::Tally;

#[derive(Args)]
pub struct EnsembleArguments {
    /// Boards to start from in place of soups, as a NumPy array of (boards, rows, columns)
    #[arg(value_name = "BOARDS.npy", conflicts_with_all = ["seeds", "soup"])]
    input: Option<PathBuf>,

    /// Generations to advance each board, such as 1000 or 1e6 [default: 1, or no limit with --until-cycle]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count, allow_negative_numbers = true)]
    generations: Option<u64>,

    /// Stop each board once it repeats, and report its transient and period
    #[arg(long)]
    until_cycle: bool,

    /// Each board's width and height; one number is a square
    #[arg(long, value_name = "WxH", value_parser = values::size, help_heading = "Boards")]
    size: Option<(usize, usize)>,

    /// The seeds of the soups, with both ends included
    #[arg(long, value_name = "A..B", value_parser = values::seeds, allow_hyphen_values = true, help_heading = "Boards")]
    seeds: Option<RangeInclusive<u64>>,

    /// The densities of the soups [default: 0.5]
    #[arg(long, value_name = "D1,D2", value_delimiter = ',', value_parser = values::density, num_args = 0..=1, default_missing_value = "0.5", allow_negative_numbers = true, help_heading = "Boards")]
    soup: Vec<f64>,

    /// A rule; give it again for each further one [default: B3/S23]
    #[arg(long, value_parser = values::rule, help_heading = "Boards")]
    rule: Vec<WorldRule>,

    /// How the edges are joined [default: plane]
    #[arg(long, value_name = "NAME", value_parser = values::topology(), help_heading = "Boards")]
    topology: Option<NamedTopology>,

    /// Write rule,density,seed,generation,population,transient,period rows here; - is standard output
    #[arg(short, long, value_name = "FILE.csv", value_parser = values::stats_path, help_heading = "Output")]
    output: Option<PathBuf>,

    /// Save the final boards, in the order of the rows, as a NumPy array
    #[arg(long, value_name = "FILE.npy", value_parser = values::stats_path, help_heading = "Output")]
    boards: Option<PathBuf>,

    /// Draw the final density against the starting density, with error bars
    #[arg(long, value_name = "FILE.svg", value_parser = values::svg_path, help_heading = "Output")]
    plot: Option<PathBuf>,

    /// Keep the rows that -o has, and add the rest; an interrupted ensemble does so unasked
    #[arg(long, requires = "output", help_heading = "Output")]
    resume: bool,

    /// Print the means as one JSON object
    #[arg(long, help_heading = "Output")]
    json: bool,

    /// Print no progress or notes on standard error, only warnings and errors
    #[arg(short, long, help_heading = "Output")]
    quiet: bool,

    #[command(flatten, next_help_heading = "Engine")]
    engine: EngineArguments,
}

pub fn ensemble(arguments: &EnsembleArguments) -> Result<()> {
    let plan = Plan::new(arguments)?;
    files::check(arguments)?;
    let plot = arguments.plot.as_deref().map(Destination::check).transpose()?;
    let _deferred = signals::defer();
    let (mut files, mut tally) = files::open(arguments, &plan)?;
    let (first, start) = (tally.rows, Instant::now());
    let mut generations = 0.0;
    let outcome = Progress::show_counting("board", first..plan.rows, arguments.quiet, |progress| {
        plan.run(first..plan.rows, progress, |fate| {
            let row = Row::of(&fate);
            files.add(&plan.key(tally.rows), row, &fate.board)?;
            tally.add(row);
            generations += fate.generation as f64;
            progress.progressed(1.0);
            Ok(())
        })
    });
    let seconds = start.elapsed().as_secs_f64();
    let is_complete = tally.rows == plan.rows;
    let flushed = files.close(is_complete);
    if let Err(error) = outcome.and(flushed) {
        if let Some(path) = files.continuable().filter(|_| signals::is_interruption(&error)) {
            let [done, all] = [tally.rows, plan.rows].map(grouped);
            say(format_args!(
                "Interrupted. {} has {done} of the {all} rows. The same command goes on from there.",
                name_of(path)
            ));
        }
        bail!(error);
    }
    if let Some(plot) = &plot {
        let svg = tally.svg(&plan)?;
        plot.write(|out| out.write_all(svg.as_bytes()))?;
    }
    let written = [&arguments.output, &arguments.boards, &arguments.plot].into_iter().flatten();
    for path in written.filter(|path| path.is_file() && !arguments.quiet && !arguments.json) {
        say(format_args!("wrote {}", name_of(path)));
    }
    report(
        arguments,
        &tally,
        &plan,
        (seconds, generations * plan.cells()),
        files.are_on_standard_output(),
    )
}

/// `work` is the seconds that this process took, and the cell updates that it did.
fn report(
    arguments: &EnsembleArguments,
    tally: &Tally,
    plan: &Plan,
    work: (f64, f64),
    rows_are_printed: bool,
) -> Result<()> {
    let text = if arguments.json { tally.json(plan, work)? } else { tally.table(plan, work) };
    match rows_are_printed {
        true if arguments.quiet => {}
        true => say(text),
        false => writeln!(std::io::stdout(), "{text}")?,
    }
    Ok(())
}
