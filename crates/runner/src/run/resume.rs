//! The `resume` command, which rebuilds a job from a checkpoint.

use crate::args::{LongRunArguments, OutputArguments, ResumeArguments, UsageError, values};
use crate::checkpoint::record::{PlannedFile, RunRecord};
use crate::checkpoint::safeguards::check_for_clashes;
use crate::input::Input;
use crate::output::Destination;
use crate::paths::{restored_path, stamp};
use crate::report::messages::say;
use crate::run::delivery::Delivery;
use crate::run::execute::execute;
use crate::run::job::{DEFAULT_CHECKPOINT_EVERY, Job};
use crate::run::journals;
use crate::run::simulation::{Backend, Simulation};
use crate::statistics::{Schedule, Statistics};
use anyhow::{Context, Result, bail};
use std::ops::Range;
use std::path::{Path, PathBuf};
use swarlife_core::Area;
use swarlife_formats::Format;
use swarlife_pictures::trend::Trend;
use swarlife_universe::file_claims::Claim;
use swarlife_universe::printing::{grouped, name_of};
use swarlife_universe::safe_files;
use swarlife_universe::shell_quoting::{path_word, shell_line};

/// Carries out the `resume` command: loads a snapshot through `backend`, and finishes the run that
/// saved it. Output and long-run options that are not given are taken from the snapshot.
pub fn resume(arguments: &ResumeArguments, backend: &impl Backend) -> Result<()> {
    let ResumeArguments { snapshot, generations, engine, output, long_run } = arguments;
    if generations.is_some() {
        bail!(UsageError::new(
            "resume goes to the run's own target; to choose another, give the checkpoint to run"
        ));
    }
    check_for_clashes(Some(snapshot), output.output.as_deref(), long_run)?;
    let checkpoint = long_run.checkpoint.as_deref();
    if checkpoint.is_none() && Claim::exists(&safe_files::end_of_links(snapshot)) {
        bail!("cannot resume {}: {}", name_of(snapshot), safe_files::in_use());
    }
    let Input { simulation, mut metadata, .. } =
        backend.load(&arguments.world(), Default::default(), engine)?;
    let name = name_of(snapshot);
    let record: RunRecord = (metadata.run.take())
        .map_or(Ok(RunRecord::default()), |json| serde_json::from_str(&json))
        .with_context(|| format!("{name}: cannot understand the record of its run"))?;
    let generations = metadata.generation..metadata.target.take().unwrap_or(metadata.generation);

    let named = |name: &Option<String>| {
        let mut formats = Format::ALL.iter().chain(Format::READ_ONLY).copied();
        formats.find(|format| Some(format.name()) == name.as_deref())
    };
    let input_format = named(&record.input_format);
    let output = output_as_planned(output, &record, named(&record.output_format), snapshot);
    let delivery = Delivery::check(output, record.prints_board)?;
    let format = delivery.format(input_format, &metadata.any_rule(), backend)?;
    for kept in [Some(snapshot.as_path()), checkpoint] {
        delivery.check_spares(kept, format)?;
    }
    let has_frames = long_run.frames.is_some() || record.frames.is_some();
    // A crop from the checkpoint may have no output left to apply to, which is not an error.
    let is_needed = has_frames || delivery.destination.is_some() || arguments.output.crop.is_some();
    let frame_area =
        if is_needed { delivery.frame_area(simulation.bounds(), has_frames)? } else { None };
    let checkpoint = match checkpoint {
        Some(path) => Some(Destination::for_checkpoint(path)?),
        None if generations.is_empty() || !snapshot.is_file() => None,
        None => Destination::for_checkpoint(snapshot)
            .inspect_err(|error| say(format_args!("warning: no more checkpoints: {error:#}")))
            .ok(),
    };
    let statistics = statistics(long_run, &record, generations.clone(), snapshot)?;
    let [from, to] = [generations.start, generations.end].map(grouped);
    delivery.note(match generations.is_empty() {
        true => format!("{name} has already reached its target, generation {to}"),
        false => format!("resuming {name} at generation {from} of {to}"),
    });
    let every = long_run.checkpoint_every.or(record.checkpoint_every);
    let job = Job {
        engine,
        launch_words: backend.launch_words(),
        metadata,
        target: generations.end,
        input_format,
        delivery,
        format,
        cycle: record.cycle.clone(),
        statistics,
        frame_area,
        checkpoint,
        checkpoint_every: every.unwrap_or(DEFAULT_CHECKPOINT_EVERY),
        saved: snapshot.is_file().then(|| (snapshot.clone(), generations.start)),
        notes_walls: false,
    };
    execute(job, simulation, |job| journals::open(job, long_run, Some((snapshot, &record))))
}

/// Returns the `given` output options, completed from the `record` in the interrupted run's
/// checkpoint. The recorded file and `format` are used only if neither `-o` nor `--to` is given.
fn output_as_planned(
    given: &OutputArguments,
    record: &RunRecord,
    format: Option<Format>,
    snapshot: &Path,
) -> OutputArguments {
    let mut output = given.clone();
    let to_area = |(left, top, width, height)| Area { left, top, width, height };
    output.crop = given.crop.or(record.crop.map(to_area));
    if given.output.is_none() && given.to.is_none() {
        let is_board = |path: &Path| Format::from_path(path).is_some();
        output.output = planned_path_if_safe(record.output.as_ref(), snapshot, is_board, "-o");
        output.to = format.filter(|_| output.output.is_some() || record.prints_board);
    }
    output
}

/// Returns the path of a file that the interrupted run planned to write, if writing it is still
/// safe. Otherwise warns that `option` would write it, and returns `None`.
///
/// A snapshot may come from anyone, and the file may have been put to another use since. So the
/// path is used only if `suits` accepts its name, and nothing is there except the file that the
/// first command would have replaced.
fn planned_path_if_safe(
    planned: Option<&PlannedFile>,
    snapshot: &Path,
    suits: impl Fn(&Path) -> bool,
    option: &str,
) -> Option<PathBuf> {
    let path = restored_path(&planned?.path, snapshot);
    let is_free = path.symlink_metadata().is_err();
    let reason = if !suits(&path) {
        "its extension does not show what it is"
    } else if !is_free && (stamp(&path).is_none() || stamp(&path) != planned?.replaces) {
        "it has been written since the run began"
    } else {
        return Some(path);
    };
    let name = shell_line(&[path_word(&path)]);
    say(format_args!("warning: {name} is left alone, since {reason}; {option} {name} writes it"));
    None
}

/// Rebuilds the statistics recorder from a checkpoint's `record`, with the `given` options taking
/// precedence. Returns `None` if the run records no statistics.
fn statistics(
    given: &LongRunArguments,
    record: &RunRecord,
    generations: Range<u64>,
    snapshot: &Path,
) -> Result<Option<Statistics>> {
    let planned = || planned_path_if_safe(record.plot.as_ref(), snapshot, values::is_svg, "--plot");
    let plot = given.plot.clone().or_else(planned);
    let plot = plot.as_deref().map(Destination::check).transpose()?;
    let mut trend = Trend::default();
    record.trend.iter().for_each(|&point| trend.add(point));
    let schedule = match record.samples {
        Some(schedule) => Schedule { every: given.every.unwrap_or(schedule.every), ..schedule },
        None => Schedule::new(generations, given.every),
    };
    // The points are kept even if no plot is written now, since a later resume may want one.
    let trend = (plot.is_some() || !record.trend.is_empty()).then_some(trend);
    let has_table = given.stats.is_some() || record.stats.is_some();
    let is_wanted =
        has_table || given.frames.is_some() || record.frames.is_some() || trend.is_some();
    let columns = if given.columns.is_empty() { &record.columns } else { &given.columns };
    let columns = if has_table { columns.clone() } else { Vec::new() };
    Ok(is_wanted.then(|| Statistics::new(schedule, columns, trend, plot)))
}
