//! `run`: a new job, from the command line.

use crate::args::{RunArguments, UsageError};
use crate::checkpoint::record::{CycleRecord, Schedule};
use crate::checkpoint::safeguards::{check_for_clashes, set_aside_unfinished_run};
use crate::input::Input;
use crate::output::Destination;
use crate::report::delivery::Delivery;
use crate::report::messages::say;
use crate::report::statistics::{Statistics, Table};
use crate::run::execute::execute;
use crate::run::job::{DEFAULT_CHECKPOINT_EVERY, Job};
use crate::{Backend, Simulation};
use anyhow::{Context, Result, bail};
use std::num::NonZeroU64;
use swarlife_core::{Rule, Topology};
use swarlife_formats::{Format, Metadata};

pub fn run(arguments: &RunArguments, backend: &impl Backend) -> Result<()> {
    let RunArguments { world, engine, output, keeping, .. } = arguments;
    if keeping.checkpoint_every.is_some() && keeping.checkpoint.is_none() {
        bail!(UsageError::new("--checkpoint-every needs --checkpoint FILE"));
    }
    if keeping.every.is_some() && keeping.stats.is_none() && keeping.plot.is_none() {
        bail!(UsageError::new("--every needs --stats FILE.csv or --plot FILE.svg"));
    }
    engine.settings()?;
    let paths = [&world.input, &output.output, &keeping.checkpoint, &keeping.stats, &keeping.plot];
    check_for_clashes(paths.map(Option::as_deref))?;
    let delivery = Delivery::check(output.clone(), world.soup.is_none())?;
    let checkpoint = keeping.checkpoint.as_deref().map(Destination::for_checkpoint).transpose()?;
    let plot = keeping.plot.as_deref().map(Destination::check).transpose()?;
    keeping.stats.as_deref().map(Destination::check).transpose()?;

    let Input { simulation, mut metadata, format: input_format } = backend.load(world, engine)?;
    (metadata.target, metadata.run) = (None, None);
    if arguments.until_cycle && simulation.bounds().is_none() {
        bail!(UsageError::new(
            "--until-cycle needs a bounded board; give this pattern one with --size"
        ));
    }
    let first = metadata.generation;
    let target = first
        .checked_add(arguments.generations(first))
        .context("the last generation would be beyond 2^64 - 1")?;
    let format = delivery.format(input_format, backend)?;
    if delivery.destination.is_some() {
        warn_of_losses(input_format, format, &metadata, arguments);
    }
    if let Some(path) = checkpoint.as_ref().and_then(Destination::replaced_file) {
        set_aside_unfinished_run(path, keeping.stats.as_deref())?;
    }

    // A search for a cycle usually ends long before its limit, so that cannot set the interval.
    let every = keeping.every.or(arguments.until_cycle.then_some(NonZeroU64::MIN));
    let table = keeping.stats.as_deref().map(Table::create).transpose()?;
    let statistics = (table.is_some() || plot.is_some()).then(|| Statistics {
        schedule: Schedule::new(first..target, every),
        table,
        trend: plot.as_ref().map(|_| Default::default()),
        plot,
    });
    let job = Job {
        engine,
        launch_words: backend.launch_words(),
        metadata,
        target,
        input_format,
        delivery,
        format,
        cycle: arguments.until_cycle.then(|| CycleRecord { first, ..Default::default() }),
        statistics,
        checkpoint,
        checkpoint_every: keeping.checkpoint_every.unwrap_or(DEFAULT_CHECKPOINT_EVERY),
        saved: None,
    };
    execute(job, simulation)
}

/// Warns if the output's format cannot hold a rule or topology that came from the input file. The
/// user may not know that the file had one.
fn warn_of_losses(
    input: Option<Format>,
    output: Format,
    metadata: &Metadata,
    arguments: &RunArguments,
) {
    let keeps_world = matches!(output, Format::Rle | Format::Macrocell | Format::Swl);
    let loses_rule =
        metadata.rule != Rule::LIFE && arguments.world.rule.is_none() && output != Format::Life105;
    let loses_edges = metadata.topology != Topology::Plane
        && arguments.world.rule.is_none()
        && arguments.world.topology.is_none();
    if input.is_some() && !keeps_world && (loses_rule || loses_edges) {
        say(format_args!(
            "warning: {output} cannot hold the file's rule and topology ({}, {}); rle can",
            metadata.rule,
            metadata.topology.name()
        ));
    }
}
