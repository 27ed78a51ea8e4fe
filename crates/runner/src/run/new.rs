//! `run`: a new job, from the command line.

use crate::args::{RunArguments, UsageError, WorldArguments};
use crate::checkpoint::record::{CycleRecord, Schedule};
use crate::checkpoint::safeguards::{check_for_clashes, check_output_spares};
use crate::input::Input;
use crate::output::Destination;
use crate::report::delivery::Delivery;
use crate::report::messages::{say, say_notes};
use crate::report::statistics::Statistics;
use crate::run::execute::execute;
use crate::run::job::{DEFAULT_CHECKPOINT_EVERY, Job};
use crate::run::journals;
use crate::{Backend, Origin, Simulation};
use anyhow::{Context, Result, bail};
use std::num::NonZeroU64;
use swarlife_core::{AnyRule, Area, Topology};
use swarlife_formats::{Format, Metadata};
use swarlife_universe::shared::words::topology_name;

pub fn run(arguments: &RunArguments, backend: &impl Backend) -> Result<()> {
    let RunArguments { world, engine, output, keeping, .. } = arguments;
    if keeping.checkpoint_every.is_some() && keeping.checkpoint.is_none() {
        bail!(UsageError::new("--checkpoint-every needs --checkpoint FILE"));
    }
    if keeping.every.is_some()
        && keeping.stats.is_none()
        && keeping.plot.is_none()
        && keeping.frames.is_none()
    {
        bail!(UsageError::new(
            "--every needs --stats FILE.csv, --plot FILE.svg or --frames FILE.npy"
        ));
    }
    if !keeping.columns.is_empty() && keeping.stats.is_none() {
        bail!(UsageError::new("--columns needs --stats FILE.csv"));
    }
    engine.settings()?;
    check_for_clashes(world.input.as_deref(), output.output.as_deref(), keeping)?;
    let delivery = Delivery::check(output.clone(), world.soup.is_none())?;
    let checkpoint = keeping.checkpoint.as_deref().map(Destination::for_checkpoint).transpose()?;
    let plot = keeping.plot.as_deref().map(Destination::check).transpose()?;

    let Input { mut simulation, mut metadata, format: input_format, notes } =
        backend.load(world, engine)?;
    say_notes(&notes, output.quiet);
    (metadata.target, metadata.run) = (None, None);
    if arguments.until_cycle && simulation.bounds().is_none() {
        bail!(UsageError::new(
            "--until-cycle needs a bounded board; on the infinite plane, `swarlife identify` tells a pattern's period or lifespan"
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
    check_output_spares(keeping.checkpoint.as_deref(), &delivery, format)?;
    let frame_area = delivery.frame_area(simulation.bounds(), keeping.frames.is_some())?;

    // A search for a cycle usually ends long before its limit, so that cannot set the interval.
    let every = keeping.every.or(arguments.until_cycle.then_some(NonZeroU64::MIN));
    let statistics =
        (keeping.stats.is_some() || keeping.frames.is_some() || plot.is_some()).then(|| {
            let trend = plot.as_ref().map(|_| Default::default());
            Statistics::new(
                Schedule::new(first..target, every),
                keeping.columns.clone(),
                trend,
                plot,
            )
        });
    let job = Job {
        engine,
        launch_words: backend.launch_words(),
        metadata,
        target,
        input_format,
        delivery,
        format,
        cycle: arguments.until_cycle.then(|| CycleRecord {
            first,
            origin: origin(world, &mut simulation),
            ..Default::default()
        }),
        frame_area,
        statistics,
        checkpoint,
        checkpoint_every: keeping.checkpoint_every.unwrap_or(DEFAULT_CHECKPOINT_EVERY),
        saved: None,
    };
    execute(job, simulation, |job| journals::open(job, keeping, None))
}

/// None if there is no room for a copy of the board.
fn origin(world: &WorldArguments, simulation: &mut impl Simulation) -> Option<Origin> {
    if let Some(density) = world.soup {
        return Some(Origin::Soup { seed: world.seed(), density });
    }
    let bounds = simulation.bounds()?;
    let whole = Area { left: 0, top: 0, width: bounds.width as u64, height: bounds.height as u64 };
    simulation.window(whole).and_then(|board| Origin::of_board(&board)).ok()
}

/// Tells if the output's format cannot hold the rule or the topology. If that came from the input
/// file, the user may not know of it, so it is a warning. If it came from an option, it is a note.
fn tell_of_losses(output: Format, metadata: &Metadata, is_bounded: bool, arguments: &RunArguments) {
    let is_pattern = match output {
        Format::Rle | Format::Macrocell | Format::Swl => return,
        other => matches!(other, Format::Cells | Format::Life105 | Format::Life106),
    };
    let (rule, topology) = (arguments.world.rule.as_ref(), arguments.world.topology);
    let edges = if is_bounded { metadata.topology.name() } else { topology_name(None, metadata) };
    let are_edges_given = topology.is_some() || rule.is_some_and(|rule| rule.has_suffix());
    // Read back, a pattern would be on the infinite plane, and a grid on a bounded one.
    let loses_edges = metadata.topology != Topology::Plane
        || metadata.tube.is_some()
        || (are_edges_given && is_bounded == is_pattern);
    let losses = [
        (
            metadata.any_rule() != AnyRule::default() && output != Format::Life105,
            rule.is_some(),
            format!("the rule {}", metadata.any_rule()),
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
