//! `swarlife ensemble`: runs many boards of one size, and reports a CSV row for each and their
//! means.
//!
//! [`plan`] numbers the boards and runs them in that order. Each result becomes one of the
//! [`rows`], which goes to the [`files`] and into the [`tally`] of means. Since the order is fixed,
//! an interrupted ensemble can go on from the rows that it has written. A [`record`] beside the
//! rows says which job wrote them, and [`continuing`] decides whether they can be kept.

mod args;
mod continuing;
mod files;
mod plan;
mod record;
mod rows;
mod sample;
mod tally;

pub use args::EnsembleArguments;

use anyhow::{Result, bail};
use plan::EnsemblePlan;
use rows::RowResult;
use std::io::Write;
use std::time::Instant;
use swarlife_core::Observer;
use swarlife_runner::output::Destination;
use swarlife_runner::report::messages::say;
use swarlife_runner::report::progress::ProgressTracker;
use swarlife_runner::signals;
use swarlife_universe::printing::{grouped, name_of};

/// Runs the `ensemble` command: runs the boards that have no row yet, writes the files, and prints
/// the means.
pub fn ensemble(arguments: &EnsembleArguments) -> Result<()> {
    let plan = EnsemblePlan::new(arguments)?;
    files::check(arguments)?;
    let plot = arguments.plot.as_deref().map(Destination::check).transpose()?;
    let _deferred = signals::defer();
    let (mut files, mut tally) = files::open(arguments, &plan)?;
    let (first, start) = (tally.rows, Instant::now());
    let mut generations = 0.0;
    let outcome =
        ProgressTracker::show_counting("board", first..plan.rows, arguments.quiet, |progress| {
            plan.run(first..plan.rows, progress, |fate| {
                let row = RowResult::of(&fate);
                files.add(&plan.key(tally.rows), row, &fate.board)?;
                tally.add(row);
                generations += fate.generation as f64;
                progress.progressed(1.0);
                Ok(())
            })
        });
    let seconds = start.elapsed().as_secs_f64();
    let is_complete = tally.rows == plan.rows;
    let flushed = files.save(is_complete);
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
    let work = (seconds, generations * plan.cells());
    let text = if arguments.json { tally.json(&plan, work)? } else { tally.table(&plan, work) };
    if !files.are_on_standard_output() {
        writeln!(std::io::stdout(), "{text}")?;
    } else if !arguments.quiet {
        say(text);
    }
    Ok(())
}
