//! `swarlife ensemble`: runs many boards of one size, and reports a CSV row for each and their
//! means.
//!
//! [`plan`] numbers the boards and runs them in that order. Each result becomes one of the
//! [`rows`], which goes to the [`files`] and into the [`tally`] of means. Since the order is fixed,
//! an interrupted ensemble can go on from the rows that it has written. A [`record`] beside the
//! rows says which job wrote them, and [`continuing`] decides whether they can be kept. With
//! `--stats`, each result also goes into the time [`series`] of its group.

mod args;
mod charts;
mod continuing;
mod files;
mod input;
mod plan;
mod record;
mod rows;
mod sample;
mod series;
mod sorting;
mod tally;

pub use args::EnsembleArguments;

use anyhow::{Result, bail};
use plan::EnsemblePlan;
use rows::RowResult;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};
use swarlife_core::Observer;
use swarlife_runner::output::Destination;
use swarlife_runner::report::messages::{say, say_notes};
use swarlife_runner::report::progress::ProgressTracker;
use swarlife_runner::signals;
use swarlife_universe::printing::{counted, grouped, name_of};
use swarlife_universe::sweep::BoardRange;
use swarlife_universe::time_series::TimeSeries;
use tally::EnsembleTally;

/// The least time between saves of the sums of a time series, which can be large.
const BETWEEN_SUMS: Duration = Duration::from_secs(30);

/// Runs the `ensemble` command: runs the boards that have no row yet, writes the files, and prints
/// the means.
pub fn ensemble(arguments: &EnsembleArguments) -> Result<()> {
    let plan = EnsemblePlan::new(arguments)?;
    files::check(arguments, &plan)?;
    charts::check(arguments, &plan)?;
    let [plot, stats, stats_plot] = [&arguments.plot, &arguments.stats, &arguments.stats_plot]
        .map(|path| path.as_deref().map(Destination::check).transpose());
    let (plot, stats, stats_plot) = (plot?, stats?, stats_plot?);
    let _deferred = signals::defer();
    let (mut files, mut tally, mut series) = files::open(arguments, &plan)?;
    if !plan.times.is_empty() {
        series.resize(plan.sweep.group_count(), TimeSeries::default());
    }
    let ranges = boards_to_run(&plan, &tally, &series);
    let first = plan.rows - ranges.iter().map(|(_, it)| it.end - it.start).sum::<u64>();
    if first < tally.rows {
        let boards = counted((tally.rows - first) as usize, "board");
        say_notes(&[format!("running {boards} again, for their time series")], arguments.quiet);
    }
    let (start, mut updates) = (Instant::now(), 0.0);
    let mut next_sums = start + BETWEEN_SUMS;
    let outcome =
        ProgressTracker::show_counting("board", first..plan.rows, arguments.quiet, |progress| {
            plan.run(&ranges, progress, |group, index, fate| {
                if index == tally.boards_in(group) {
                    let row = RowResult::of(&fate);
                    files.add((group, index), row, &fate.board)?;
                    tally.add(group, row);
                }
                if let Some(own) = series.get_mut(group) {
                    own.add(&fate.counts);
                    if Instant::now() >= next_sums {
                        files.save(false)?;
                        files.save_sums(&series);
                        next_sums = Instant::now() + BETWEEN_SUMS;
                    }
                }
                let cells = fate.board.width() as f64 * fate.board.height() as f64;
                updates += fate.generation as f64 * cells;
                progress.progressed(1.0);
                Ok(())
            })
        });
    let seconds = start.elapsed().as_secs_f64();
    let is_complete = tally.rows == plan.rows;
    let flushed = files.save(is_complete);
    files.save_sums(&series);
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
        let svg = charts::final_density(&plan, &tally)?;
        plot.write(|out| out.write_all(svg.as_bytes()))?;
    }
    if let Some(stats) = &stats {
        stats.write(|out| series::write_csv(out, &plan, &series))?;
    }
    if let Some(plot) = &stats_plot {
        let svg = charts::density_over_time(&plan, &series)?;
        plot.write(|out| out.write_all(svg.as_bytes()))?;
    }
    note_unsettled_boards(arguments, &plan, &tally);
    let EnsembleArguments { output, boards, plot, stats, stats_plot, .. } = arguments;
    let written = [output, boards, plot, stats, stats_plot].into_iter().flatten();
    for path in written.filter(|path| path.is_file() && !arguments.quiet && !arguments.json) {
        say(format_args!("wrote {}", name_of(path)));
    }
    let work = (seconds, updates);
    let text = if arguments.json { tally.json(&plan, work)? } else { tally.table(&plan, work) };
    if !files.are_on_standard_output() && stats.as_deref() != Some(Path::new("-")) {
        writeln!(std::io::stdout(), "{text}")?;
    } else if !arguments.quiet {
        say(text);
    }
    Ok(())
}

/// Returns the boards that lack a row in `tally`, or that are missing from their group's time `series`.
fn boards_to_run(
    plan: &EnsemblePlan,
    tally: &EnsembleTally,
    series: &[TimeSeries],
) -> Vec<BoardRange> {
    let missing = |group: usize| {
        let done = series.get(group).map_or(tally.boards_in(group), |series| series.boards);
        (done < plan.seeds).then_some((group, done..plan.seeds))
    };
    (0..plan.sweep.group_count()).filter_map(missing).collect()
}

/// Tells the user how many boards of a survey of rules had not repeated when their search ended.
fn note_unsettled_boards(
    arguments: &EnsembleArguments,
    plan: &EnsemblePlan,
    tally: &EnsembleTally,
) {
    if let (true, Some(limit), (boards @ 1.., groups)) =
        (plan.until_cycle && plan.sweep.rules.len() > 1, plan.generations, tally.unsettled())
    {
        let note = format!(
            "{} in {} had not repeated by generation {}; -n sets that limit",
            counted(boards as usize, "board"),
            counted(groups, "group"),
            grouped(limit)
        );
        say_notes(&[note], arguments.quiet);
    }
}
