//! The `run` command, which makes a new job from the command line.

use crate::args::{RunArguments, UsageError, WorldArguments, rule_file};
use crate::checkpoint::origin::Origin;
use crate::checkpoint::record::CycleRecord;
use crate::checkpoint::safeguards::check_for_clashes;
use crate::input::Input;
use crate::output::Destination;
use crate::report::messages::{say, say_notes};
use crate::run::delivery::{Delivery, whole_board};
use crate::run::execute::execute;
use crate::run::job::{DEFAULT_CHECKPOINT_EVERY, Job};
use crate::run::journals;
use crate::run::simulation::{Backend, Simulation};
use crate::statistics::{Schedule, Statistics};
use crate::walls;
use anyhow::{Context, Result, bail};
use std::num::NonZeroU64;
use swarlife_core::{AnyRule, Topology};
use swarlife_formats::{Format, Metadata};
use swarlife_universe::world_names::topology_name;

/// Carries out the `run` command: checks the options, loads the cells through `backend`, advances
/// them and writes the results.
pub fn run(arguments: &RunArguments, backend: &impl Backend) -> Result<()> {
    let RunArguments { world, engine, output, long_run, .. } = arguments;
    world.given_rule()?;
    if long_run.checkpoint_every.is_some() && long_run.checkpoint.is_none() {
        bail!(UsageError::new("--checkpoint-every needs --checkpoint FILE"));
    }
    if long_run.every.is_some()
        && long_run.stats.is_none()
        && long_run.plot.is_none()
        && long_run.frames.is_none()
    {
        bail!(UsageError::new(
            "--every needs --stats FILE.csv, --plot FILE.svg or --frames FILE.npy"
        ));
    }
    if !long_run.columns.is_empty() && long_run.stats.is_none() {
        bail!(UsageError::new("--columns needs --stats FILE.csv"));
    }
    engine.settings()?;
    check_for_clashes(world.input.as_deref(), output.output.as_deref(), long_run)?;
    let delivery = Delivery::check(output.clone(), !world.is_soup())?;
    let checkpoint = long_run.checkpoint.as_deref().map(Destination::for_checkpoint).transpose()?;
    let plot = long_run.plot.as_deref().map(Destination::check).transpose()?;

    let Input { mut simulation, mut metadata, format: input_format, notes } =
        backend.load(world, arguments.noise.choices(), engine)?;
    say_notes(&notes, output.quiet);
    metadata.target = None;
    metadata.run = None;
    if arguments.until_cycle && simulation.bounds().is_none() {
        bail!(UsageError::new(
            "--until-cycle needs a bounded board; on the infinite plane, `swarlife identify` tells a pattern's period or lifespan"
        ));
    }
    if arguments.until_cycle {
        metadata
            .noise
            .check_allows_cycles()
            .map_err(|error| UsageError::new(format!("--until-cycle: {error}")))?;
    }
    let first = metadata.generation;
    let target = first
        .checked_add(arguments.generations(first))
        .context("the last generation would be beyond 2^64 - 1")?;
    let format = delivery.format(input_format, &metadata.any_rule(), backend)?;
    if delivery.destination.is_some() {
        warn_of_lost_metadata(format, &metadata, simulation.bounds().is_some(), arguments);
    }
    delivery.check_spares(long_run.checkpoint.as_deref(), format)?;
    let frame_area = delivery.frame_area(simulation.bounds(), long_run.frames.is_some())?;

    // A search for a cycle usually ends long before its limit, so that cannot set the interval.
    let every = long_run.every.or(arguments.until_cycle.then_some(NonZeroU64::MIN));
    let has_statistics = long_run.stats.is_some() || long_run.frames.is_some() || plot.is_some();
    let statistics = has_statistics.then(|| {
        let trend = plot.as_ref().map(|_| Default::default());
        Statistics::new(Schedule::new(first..target, every), long_run.columns.clone(), trend, plot)
    });
    let notes_walls = walls::are_implied(world, input_format)
        && !(output.quiet || arguments.is_short_form || target == first)
        && !walls::note_if_touched(&mut simulation)?;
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
        checkpoint_every: long_run.checkpoint_every.unwrap_or(DEFAULT_CHECKPOINT_EVERY),
        saved: None,
        notes_walls,
    };
    execute(job, simulation, |job| journals::open(job, long_run, None))
}

/// Captures the starting board so that a search for a cycle can replay it. Returns `None` if a copy
/// is needed and cannot be made, as when there is no memory for it.
fn origin(world: &WorldArguments, simulation: &mut impl Simulation) -> Option<Origin> {
    if let Some(density) = world.soup.filter(|_| !world.is_search_soup()) {
        return Some(Origin::Soup { seed: world.seed(), density });
    }
    let whole = whole_board(simulation.bounds()?);
    simulation.window(whole).and_then(|board| Origin::of_board(&board)).ok()
}

/// Tells the user if a macrocell file, which has only the name of `rule`, will need a rule file.
fn note_lost_rule_file(rule: &AnyRule, arguments: &RunArguments) {
    if rule_file(rule).is_some() && rule.to_string().parse().ok().as_ref() != Some(rule) {
        let note = format!(
            "mc holds only the name of the rule {rule}, so keep its rule file; rle and swl hold all of it"
        );
        say_notes(&[note], arguments.output.quiet);
    }
}

/// Tells the user if the `output` format cannot store the rule or the topology. If that came from
/// the input file, the user may not know of it, so the message is a warning. If it came from an
/// option, it is a note.
fn warn_of_lost_metadata(
    output: Format,
    metadata: &Metadata,
    is_bounded: bool,
    arguments: &RunArguments,
) {
    if metadata.noise.has_effect() && output != Format::Swl {
        let note = format!("{output} cannot hold the settings of the noise; swl can");
        say_notes(&[note], arguments.output.quiet);
    }
    let is_pattern = match output {
        Format::Macrocell => return note_lost_rule_file(&metadata.any_rule(), arguments),
        Format::Rle | Format::Swl => return,
        other => matches!(other, Format::Cells | Format::Life105 | Format::Life106),
    };
    let (rule, topology) = (arguments.world.given_rule().ok().flatten(), arguments.world.topology);
    let edges = if is_bounded { metadata.topology.name() } else { topology_name(None, metadata) };
    let are_edges_given = topology.is_some() || rule.is_some_and(|rule| rule.has_suffix());
    // Read back, a pattern would be on the infinite plane, and a grid on a bounded one.
    let loses_edges = metadata.topology != Topology::Plane
        || metadata.tube.is_some()
        || (are_edges_given && is_bounded == is_pattern);
    // Each entry holds whether the thing is lost, whether an option gave it, and its name.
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
