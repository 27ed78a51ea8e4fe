//! `resume`: a job that is rebuilt from a checkpoint.

use crate::args::{KeepingArguments, OutputArguments, ResumeArguments, UsageError, values};
use crate::checkpoint::record::{Promised, Record, Schedule, restored_path, stamp};
use crate::checkpoint::safeguards::{check_for_clashes, check_output_spares};
use crate::input::Input;
use crate::output::Destination;
use crate::report::delivery::Delivery;
use crate::report::messages::say;
use crate::report::statistics::Statistics;
use crate::run::execute::execute;
use crate::run::job::{DEFAULT_CHECKPOINT_EVERY, Job};
use crate::run::journals;
use crate::{Backend, Simulation};
use anyhow::{Context, Result, bail};
use std::ops::Range;
use std::path::{Path, PathBuf};
use swarlife_core::Area;
use swarlife_formats::Format;
use swarlife_pictures::trend::Trend;
use swarlife_universe::shared::claim::Claim;
use swarlife_universe::shared::files;
use swarlife_universe::shared::words::{grouped, name_of, path_word, shell_line};

pub fn resume(arguments: &ResumeArguments, backend: &impl Backend) -> Result<()> {
    let ResumeArguments { snapshot, generations, engine, output, keeping } = arguments;
    if generations.is_some() {
        bail!(UsageError::new(
            "resume goes to the run's own target; to choose another, give the checkpoint to run"
        ));
    }
    check_for_clashes(Some(snapshot), output.output.as_deref(), keeping)?;
    let checkpoint = keeping.checkpoint.as_deref();
    if checkpoint.is_none() && Claim::exists(&files::end_of_links(snapshot)) {
        bail!("cannot resume {}: {}", name_of(snapshot), files::in_use());
    }
    let Input { simulation, mut metadata, .. } = backend.load(&arguments.world(), engine)?;
    let name = name_of(snapshot);
    let record: Record = (metadata.run.take())
        .map_or(Ok(Record::default()), |json| serde_json::from_str(&json))
        .with_context(|| format!("{name}: cannot understand the record of its run"))?;
    let generations = metadata.generation..metadata.target.take().unwrap_or(metadata.generation);

    let named = |name: &Option<String>| {
        Format::ALL
            .iter()
            .chain(Format::READ_ONLY)
            .copied()
            .find(|format| Some(format.name()) == name.as_deref())
    };
    let input_format = named(&record.input_format);
    let output = output_as_planned(output, &record, named(&record.output_format), snapshot);
    let delivery = Delivery::check(output, record.prints_board)?;
    let format = delivery.format(input_format, backend)?;
    for kept in [Some(snapshot.as_path()), checkpoint] {
        check_output_spares(kept, &delivery, format)?;
    }
    let has_frames = keeping.frames.is_some() || record.frames.is_some();
    // A crop that is remembered may have nothing left to apply to.
    let is_needed = has_frames || delivery.destination.is_some() || arguments.output.crop.is_some();
    let frame_area = is_needed
        .then(|| delivery.frame_area(simulation.bounds(), has_frames))
        .transpose()?
        .flatten();
    let checkpoint = match checkpoint {
        Some(path) => Some(Destination::for_checkpoint(path)?),
        None if generations.is_empty() || !snapshot.is_file() => None,
        None => Destination::for_checkpoint(snapshot)
            .inspect_err(|error| say(format_args!("warning: no more checkpoints: {error:#}")))
            .ok(),
    };
    let statistics = statistics(keeping, &record, generations.clone(), snapshot)?;
    let [from, to] = [generations.start, generations.end].map(grouped);
    delivery.note(match generations.is_empty() {
        true => format!("{name} has already reached its target, generation {to}"),
        false => format!("resuming {name} at generation {from} of {to}"),
    });
    let every = keeping.checkpoint_every.or(record.checkpoint_every);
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
    };
    execute(job, simulation, |job| journals::open(job, keeping, Some((snapshot, &record))))
}

/// The output of the first command, unless this one names another.
fn output_as_planned(
    given: &OutputArguments,
    record: &Record,
    format: Option<Format>,
    snapshot: &Path,
) -> OutputArguments {
    let mut output = given.clone();
    output.crop = given.crop.or(record.crop.map(|(left, top, width, height)| Area {
        left,
        top,
        width,
        height,
    }));
    if given.output.is_none() && given.to.is_none() {
        let is_board = |path: &Path| Format::from_path(path).is_some();
        output.output = still_promised(record.output.as_ref(), snapshot, is_board, "-o");
        output.to = format.filter(|_| output.output.is_some() || record.prints_board);
    }
    output
}

/// A snapshot may come from anyone, and a file may have found another use since. So a path from it
/// is written only if its name suits, and nothing is there but what the first command would have replaced.
fn still_promised(
    promised: Option<&Promised>,
    snapshot: &Path,
    suits: impl Fn(&Path) -> bool,
    option: &str,
) -> Option<PathBuf> {
    let path = restored_path(&promised?.path, snapshot);
    let is_free = path.symlink_metadata().is_err();
    let reason = if !suits(&path) {
        "its extension does not show what it is"
    } else if !is_free && (stamp(&path).is_none() || stamp(&path) != promised?.replaces) {
        "it has been written since the run began"
    } else {
        return Some(path);
    };
    let name = shell_line(&[path_word(&path)]);
    say(format_args!("warning: {name} is left alone, since {reason}; {option} {name} writes it"));
    None
}

fn statistics(
    given: &KeepingArguments,
    record: &Record,
    generations: Range<u64>,
    snapshot: &Path,
) -> Result<Option<Statistics>> {
    let planned = || still_promised(record.plot.as_ref(), snapshot, values::is_svg, "--plot");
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
