//! Checks that keep a new command from destroying existing files or unfinished work.

use crate::args::{LongRunArguments, UsageError};
use crate::journal::JournalContent;
use crate::output::Destination;
use crate::paths::first_free;
use crate::report::messages::{program_name, say};
use crate::statistics::table_content;
use anyhow::{Context, Result, bail};
use std::fs::File;
use std::path::{Path, PathBuf};
use swarlife_formats::{Format, Metadata, Outline, ReadOptions};
use swarlife_universe::file_claims::{Claim, is_same_file};
use swarlife_universe::printing::{grouped, name_of};
use swarlife_universe::safe_files;
use swarlife_universe::shell_quoting::{path_word, shell_line};

/// Checks that the checkpoint, statistics, plot and frames files can be written without destroying
/// anything.
///
/// Fails if one of them is also used in another role, or if the checkpoint, statistics or frames
/// would replace a file of a different kind. A device may be shared, and a checkpoint with a
/// snapshot's extension may also be the input or the output.
pub fn check_for_clashes(
    input: Option<&Path>,
    output: Option<&Path>,
    long_run: &LongRunArguments,
) -> Result<()> {
    let [checkpoint, stats, plot, frames] =
        [&long_run.checkpoint, &long_run.stats, &long_run.plot, &long_run.frames]
            .map(Option::as_deref);
    let roles = [
        ("the input", input),
        ("-o", output),
        ("--checkpoint", checkpoint),
        ("--stats", stats),
        ("--plot", plot),
        ("--frames", frames),
    ];
    for (index, (role, path)) in roles.into_iter().enumerate().skip(2) {
        let Some(path) = path else { continue };
        if path == Path::new("-") {
            bail!(UsageError::new(format!("{role} needs the name of a file")));
        }
        let is_snapshot = index == 2 && Format::from_path(path) == Some(Format::Swl);
        let is_device = path.metadata().is_ok_and(|found| !found.is_file());
        if is_snapshot || is_device {
            continue;
        }
        for (other_role, other) in &roles[..index] {
            if other.is_some_and(|other| is_same_data(path, other)) {
                let name = name_of(path);
                bail!(UsageError::new(format!("{name} cannot be both {other_role} and {role}")));
            }
        }
    }
    stats.map(|path| table_content(&[], 2).check_replaceable(path, "--stats")).transpose()?;
    frames
        .map(|path| JournalContent::boards((1, 1)).check_replaceable(path, "--frames"))
        .transpose()?;
    stats.into_iter().chain(frames).try_for_each(|path| Destination::check(path).map(drop))?;
    if let Some(path) = checkpoint.filter(|path| holds_something_else(path)) {
        let name = name_of(path);
        bail!(UsageError::new(format!(
            "--checkpoint would replace {name}, which is not a snapshot"
        )));
    }
    Ok(())
}

/// Returns whether two paths lead to the same file once links are followed, even if that file does
/// not exist yet.
pub fn are_one_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| {
        let path = std::path::absolute(safe_files::end_of_links(path)).ok()?;
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    identity(one).is_some_and(|one| Some(one) == identity(other))
}

/// Returns whether writing to `output` could change what is at `other`: the paths lead to one file,
/// or are hard links to the same data. As `other`, `-` stands for standard input.
pub fn is_same_data(output: &Path, other: &Path) -> bool {
    let other = if other == Path::new("-") { Path::new("/dev/stdin") } else { other };
    let both = output.metadata().ok().zip(other.metadata().ok());
    // Only Unix has an exact identity for a file.
    are_one_file(output, other)
        || (cfg!(unix) && both.is_some_and(|(output, other)| is_same_file(&output, &other)))
}

/// Locks the checkpoint file against other runs until the returned guard is dropped. Returns `None`
/// if it is not an ordinary file, and fails if another run holds it.
pub fn claim(checkpoint: &Destination) -> Result<Option<Claim>> {
    let claim = |path| Claim::take(path).ok_or_else(safe_files::in_use);
    checkpoint
        .replaced_file()
        .map(claim)
        .transpose()
        .with_context(|| format!("cannot write {}", checkpoint.name))
}

/// Returns whether `path` is a non-empty file that is not a snapshot, by its name or its content.
fn holds_something_else(path: &Path) -> bool {
    Format::from_path(path) != Some(Format::Swl)
        && path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
        && outline_of_snapshot(path).is_none()
}

/// Reads the header of the snapshot at `path`, or returns `None` if it cannot be read as one.
fn outline_of_snapshot(path: &Path) -> Option<Outline> {
    let mut options = ReadOptions::default();
    options.format = Some(Format::Swl);
    options.takes_any_world = true;
    options.takes_many_states = true;
    Outline::read(File::open(path).ok()?, &options).ok()
}

/// Keeps an existing checkpoint under a new name if it holds an unfinished run or cannot be read,
/// and prints a warning. Repeating the first command, as a scheduler does when it requeues a job,
/// must not lose the work so far.
///
/// `replaced` lists the other files that are about to be replaced, each with its option. They are
/// set aside with an unfinished run, and the warning shows the command that resumes it.
pub fn set_aside_unfinished_run(
    checkpoint: &Destination,
    replaced: &[(&str, &Path)],
) -> Result<()> {
    let has_content =
        |path: &&Path| path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
    let Some(checkpoint) = checkpoint.replaced_file().filter(has_content) else { return Ok(()) };
    // The printed command is shorter without the current folder.
    let checkpoint =
        checkpoint.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(checkpoint);
    let generation = match outline_of_snapshot(checkpoint).map(|old| old.metadata) {
        Some(Metadata { generation, target: Some(target), .. }) if generation != target => {
            generation
        }
        Some(_) => return Ok(()),
        None => {
            // The checkpoint may be damaged in one row only, or come from a later release.
            let aside = name_of(&set_aside(checkpoint, "unread", true)?);
            say(format_args!(
                "warning: the checkpoint held something that cannot be read; it is kept as {aside}"
            ));
            return Ok(());
        }
    };
    let label = format!("at-{generation}");
    let mut words =
        vec![program_name(), "resume".into(), path_word(&set_aside(checkpoint, &label, true)?)];
    for (option, path) in
        replaced.iter().filter(|(_, path)| has_content(path) && !safe_files::is_descriptor(path))
    {
        words.extend([option.into(), path_word(&set_aside(path, &label, false)?)]);
    }
    say(format_args!(
        "warning: the checkpoint held an unfinished run, at generation {}; it is kept for: {}",
        grouped(generation),
        shell_line(&words)
    ));
    Ok(())
}

/// Renames a file to an unused name with `label` before the extension, and returns the new path.
///
/// With `may_keep_its_name`, a hard link is made instead where possible, so the old name stays too.
/// That is safe only for a file that will be replaced whole, and never changed in place.
pub fn set_aside(path: &Path, label: &str, may_keep_its_name: bool) -> Result<PathBuf> {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let aside = first_free(|mark| path.with_extension(format!("{label}{mark}.{extension}")))?;
    if !may_keep_its_name || std::fs::hard_link(path, &aside).is_err() {
        std::fs::rename(path, &aside)
            .with_context(|| format!("cannot rename {}", name_of(path)))?;
    }
    Ok(aside)
}
