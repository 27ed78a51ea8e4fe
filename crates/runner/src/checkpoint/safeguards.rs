//! Keeps a new command from destroying what is there.

use crate::args::UsageError;
use crate::output::first_free;
use crate::report::messages::{program_name, say};
use crate::report::statistics::Table;
use anyhow::{Context, Result, bail};
use std::fs::File;
use std::path::Path;
use swarlife_formats::{Format, Metadata, Outline, ReadOptions};
use swarlife_universe::shared::words::{grouped, name_of, shell_line};

/// Refuses one file in two roles, where writing one would destroy the other.
pub fn check_for_clashes(
    [input, output, checkpoint, stats, plot]: [Option<&Path>; 5],
) -> Result<()> {
    let roles = [
        ("the input", input),
        ("-o", output),
        ("--checkpoint", checkpoint),
        ("--stats", stats),
        ("--plot", plot),
    ];
    let identity = |path: &Path| {
        let folder = || std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
        path.canonicalize().ok().or_else(|| Some(folder()?.join(path.file_name()?)))
    };
    for (index, (role, path)) in roles.into_iter().enumerate().skip(2) {
        let Some(path) = path else { continue };
        if path == Path::new("-") {
            bail!(UsageError::new(format!("{role} needs the name of a file")));
        }
        let is_snapshot = index == 2 && Format::from_path(path) == Some(Format::Swl);
        let is_device = path.metadata().is_ok_and(|found| !found.is_file());
        for (other_role, other) in roles[..index].iter().filter(|_| !is_snapshot && !is_device) {
            if other.and_then(identity).is_some_and(|other| Some(other) == identity(path)) {
                let name = name_of(path);
                bail!(UsageError::new(format!("{name} cannot be both {other_role} and {role}")));
            }
        }
    }
    if let Some(path) = checkpoint.filter(|path| holds_something_else(path)) {
        let name = name_of(path);
        bail!(UsageError::new(format!(
            "--checkpoint would replace {name}, which is not a snapshot"
        )));
    }
    Ok(())
}

fn holds_something_else(path: &Path) -> bool {
    Format::from_path(path) != Some(Format::Swl)
        && path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
        && outline_of_snapshot(path).is_none()
}

fn outline_of_snapshot(path: &Path) -> Option<Outline> {
    let mut options = ReadOptions::default();
    options.format = Some(Format::Swl);
    Outline::read(File::open(path).ok()?, &options).ok()
}

/// Repeating the first command, as a scheduler does when it requeues a job, must not cost the work so far.
pub fn set_aside_unfinished_run(checkpoint: &Path, stats: Option<&Path>) -> Result<()> {
    let old = outline_of_snapshot(checkpoint);
    let Some(Metadata { generation, target: Some(target), .. }) = old.map(|old| old.metadata)
    else {
        return Ok(());
    };
    if generation == target {
        return Ok(());
    }
    // The printed command is shorter without the current folder.
    let here = std::env::current_dir().unwrap_or_default();
    let checkpoint = checkpoint.strip_prefix(here).unwrap_or(checkpoint);
    let mut words = vec![program_name(), "resume".to_owned()];
    let stats = stats.filter(|path| path.is_file());
    stats.map(Table::check_unused).transpose()?;
    for (path, option) in
        [(checkpoint, None)].into_iter().chain(stats.map(|it| (it, Some("--stats"))))
    {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let aside =
            first_free(|mark| path.with_extension(format!("at-{generation}{mark}.{extension}")))?;
        // A checkpoint is replaced and never changed, so a link keeps it at no cost.
        let is_linked = option.is_none() && std::fs::hard_link(path, &aside).is_ok();
        if !is_linked {
            std::fs::rename(path, &aside)
                .with_context(|| format!("cannot rename {}", name_of(path)))?;
        }
        words.extend(option.map(str::to_owned).into_iter().chain([name_of(&aside)]));
    }
    say(format_args!(
        "warning: the checkpoint held an unfinished run, at generation {}; it is kept for: {}",
        grouped(generation),
        shell_line(&words)
    ));
    Ok(())
}
