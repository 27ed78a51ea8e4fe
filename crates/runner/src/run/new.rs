//! `run`: a new job, from the command line.

use crate::args::{RunArguments, UsageError};
use crate::checkpoint::record::{CycleRecord, Schedule};
use crate::checkpoint::safeguards::{
    check_for_clashes, check_output_spares, set_aside_unfinished_run,
};
use crate::input::Input;
use crate::output::Destination;
use crate::report::delivery::Delivery;
use crate::report::messages::{say, say_notes};
use crate::report::statistics::Statistics;
use crate::report::table::Table;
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

    let Input { simulation, mut metadata, format: input_format, notes } =
        backend.load(world, engine)?;
    say_notes(&notes, output.quiet);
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
        tell_of_losses(format, &metadata, simulation.bounds().is_some(), arguments);
    }
    check_output_spares(keeping.checkpoint.as_deref(), delivery.destination.as_ref(), format)?;

    // A search for a cycle usually ends long before its limit, so that cannot set the interval.
    let every = keeping.every.or(arguments.until_cycle.then_some(NonZeroU64::MIN));
    let statistics = (keeping.stats.is_some() || plot.is_some()).then(|| Statistics {
        schedule: Schedule::new(first..target, every),
        table: None,
        is_only_result: false,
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
    execute(job, simulation, |job| {
        let stats = keeping.stats.as_deref();
        job.checkpoint
            .iter()
            .try_for_each(|checkpoint| set_aside_unfinished_run(checkpoint, stats))?;
        stats.map_or(Ok(()), |path| job.start_table(Table::create(path)?))
    })
}

/// Tells if the output's format cannot hold the rule or the topology. If that came from the input
/// file, the user may not know of it, so it is a warning. If it came from an option, it is a note.
fn tell_of_losses(output: Format, metadata: &Metadata, is_bounded: bool, arguments: &RunArguments) {
    let is_pattern = match output {
        Format::Rle | Format::Macrocell | Format::Swl => return,
        other => matches!(other, Format::Cells | Format::Life105 | Format::Life106),
    };
    let (rule, topology) = (arguments.world.rule, arguments.world.topology);
    let edges = if is_bounded { metadata.topology.name() } else { "infinite" };
    let are_edges_given = topology.is_some() || rule.is_some_and(|rule| rule.bounds.is_some());
    // Read back, a pattern would be on the infinite plane, and a grid on a bounded one.
    let loses_edges =
        metadata.topology != Topology::Plane || (are_edges_given && is_bounded == is_pattern);
    let losses = [
        (
            metadata.rule != Rule::LIFE && output != Format::Life105,
            rule.is_some(),
            format!("the rule {}", metadata.rule),
        ),
        (loses_edges, are_edges_given, format!("the {edges} topology")),
    ];
    for is_option in [false, true] {
        let lost = losses.iter().filter(|loss| loss.0 && loss.1 == is_option);
        match lost.map(|(.., what)| what.as_str()).collect::<Vec<_>>().join(" or ") {
            lost if lost.is_empty() => {}
            lost if is_option => say_notes(
                &[format!("{output} cannot hold {lost}; rle can")],
                arguments.output.quiet,
            ),
            lost => say(format_args!(
                "warning: {output} cannot hold {lost}, which the input has; rle can"
            )),
        }
    }
}
