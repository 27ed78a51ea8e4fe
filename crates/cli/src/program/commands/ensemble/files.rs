//! The files of an ensemble's rows and final boards, and continuing those of an interrupted one.
//!
//! While the rows are incomplete, a hidden marker file beside them describes their ensemble. The
//! marker tells the same command to continue them, and a different command not to overwrite them.

use super::args::EnsembleArguments;
use super::plan::EnsemblePlan;
use super::rows::{HEADING, RowKey, RowResult};
use super::tally::EnsembleTally;
use anyhow::{Context, Result, bail, ensure};
use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use swarlife_core::Board;
use swarlife_runner::args::UsageError;
use swarlife_runner::journal::{Journal, JournalContent, check_unused, is_stream};
use swarlife_runner::output::Destination;
use swarlife_runner::report::exit::is_closed_pipe;
use swarlife_runner::report::messages::{say, say_notes};
use swarlife_runner::{are_one_file, set_aside, signals};
use swarlife_universe::printing::{grouped, name_of};

/// The open output files of an ensemble.
pub struct EnsembleFiles {
    /// The CSV file of `-o`.
    rows: Option<Journal>,
    /// The NumPy file of `--boards`.
    boards: Option<Journal>,
    /// The path of the rows, if they go to an ordinary file.
    path: Option<PathBuf>,
    /// Whether the printed rows are the only output, so that the run should end if their reader
    /// goes away.
    is_only_result: bool,
    /// Whether the rows go to standard output.
    are_printed: bool,
}

/// Describes the CSV file of an ensemble's rows.
fn table() -> JournalContent {
    JournalContent::Rows { heading: HEADING.to_owned() }
}

/// Returns the path of the hidden file that marks the CSV file `rows` as unfinished.
fn marker_of(rows: &Path) -> PathBuf {
    rows.with_file_name(format!(
        ".{}.unfinished",
        rows.file_name().unwrap_or_default().to_string_lossy()
    ))
}

/// Checks that the output files can be written and do not clash, without changing anything.
pub fn check(arguments: &EnsembleArguments) -> Result<()> {
    let EnsembleArguments { input, output, boards, plot, .. } = arguments;
    let roles = [("the input", input), ("-o", output), ("--boards", boards), ("--plot", plot)];
    let roles: Vec<_> =
        roles.iter().filter_map(|(role, path)| Some((role, path.as_deref()?))).collect();
    for (index, (role, path)) in roles.iter().enumerate().filter(|(_, (_, path))| !is_stream(path))
    {
        if let Some((other, _)) = roles[..index].iter().find(|(_, other)| are_one_file(path, other))
        {
            bail!(UsageError::new(format!("{} cannot be both {other} and {role}", name_of(path))));
        }
    }
    if arguments.json && output.as_deref() == Some(Path::new("-")) {
        bail!(UsageError::new("--json and -o - cannot share standard output; give -o a file"));
    }
    if let Some(path) = output {
        Destination::check(path)?;
        let is_csv =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        if is_csv { check_unused(path) } else { table().check_replaceable(path, "-o") }?;
    }
    if let Some(path) = boards {
        Destination::check(path)?;
        JournalContent::boards((1, 1)).check_replaceable(path, "--boards")?;
    }
    Ok(())
}

/// Opens the output files, and returns them with the tally of any rows that are kept.
///
/// Existing rows are continued if they are marked as unfinished, or if `--resume` is given. If they
/// cannot be continued, that is an error with `--resume`, and otherwise they are kept under another
/// name.
pub fn open(
    arguments: &EnsembleArguments,
    plan: &EnsemblePlan,
) -> Result<(EnsembleFiles, EnsembleTally)> {
    let path = arguments.output.as_deref().filter(|path| !is_stream(path));
    let boards = || JournalContent::boards((plan.bounds.width, plan.bounds.height));
    let mut files = EnsembleFiles {
        rows: None,
        boards: None,
        path: path.map(Path::to_owned),
        is_only_result: false,
        are_printed: false,
    };
    let mut tally = EnsembleTally::new(plan);
    let marker = path.and_then(|path| fs::read_to_string(marker_of(path)).ok());
    let has_rows =
        |path: &&Path| path.metadata().is_ok_and(|found| found.len() > HEADING.len() as u64 + 1);
    if let Some(path) = path.filter(has_rows).filter(|_| arguments.resume || marker.is_some()) {
        let mut go_on = || -> Result<EnsembleTally> {
            ensure!(
                marker.as_ref().is_none_or(|it| *it == plan.description()),
                "they are of other boards, or of other generations"
            );
            let (kept, bytes) = read_rows(path, plan)?;
            if let Some(path) = &arguments.boards {
                let bytes = kept.rows.saturating_mul(plan.cells() as u64);
                files.boards = Some(
                    Journal::continue_after(path, boards(), bytes, None)
                        .with_context(|| name_of(path))?,
                );
            }
            files.rows = Some(Journal::continue_after(path, table(), bytes, None)?);
            Ok(kept)
        };
        match go_on() {
            Ok(kept) => {
                let [done, all] = [kept.rows, plan.rows].map(grouped);
                let note = format!("{} has {done} of the {all} rows already", name_of(path));
                say_notes(&[note], arguments.quiet);
                tally = kept;
            }
            Err(error) if signals::is_interruption(&error) => return Err(error),
            Err(error) if arguments.resume => {
                return Err(
                    error.context(format!("cannot go on from the rows in {}", name_of(path)))
                );
            }
            Err(error) => {
                let unfinished =
                    [path].into_iter().chain(arguments.boards.as_deref().filter(|it| it.is_file()));
                let aside: Vec<_> = unfinished
                    .map(|path| set_aside(path, "unfinished", false))
                    .collect::<Result<_>>()?;
                fs::rename(marker_of(path), marker_of(&aside[0])).ok();
                say(format_args!(
                    "warning: cannot go on from the unfinished rows in {} ({error:#}); they are kept in {}",
                    name_of(path),
                    name_of(&aside[0])
                ));
            }
        }
    }
    if files.rows.is_none() {
        files.boards =
            arguments.boards.as_deref().map(|path| Journal::create(path, boards())).transpose()?;
        files.rows =
            arguments.output.as_deref().map(|path| Journal::create(path, table())).transpose()?;
    }
    files.are_printed = files.rows.as_ref().is_some_and(Journal::is_standard_output);
    files.is_only_result =
        files.are_printed && arguments.boards.is_none() && arguments.plot.is_none();
    if let Some(path) = path {
        // A failure is ignored: without the marker, continuing only needs --resume.
        fs::write(marker_of(path), plan.description()).ok();
    }
    files.flush().map(|()| (files, tally))
}

/// Reads the complete rows in the file at `path`, and returns their tally and their length in
/// bytes, including the heading. Fails unless they are the first rows of `plan`.
fn read_rows(path: &Path, plan: &EnsemblePlan) -> Result<(EnsembleTally, u64)> {
    // A row does not tell its board's size or topology, so the last few are worked out again.
    let checked = ((1 << 14) as f64 / plan.cells()).clamp(1.0, 16.0) as usize;
    let (mut file, mut line) = (BufReader::new(File::open(path)?), Vec::new());
    let (mut tally, mut bytes, mut last) = (EnsembleTally::new(plan), 0, VecDeque::new());
    // A kill may have cut the last line short.
    while file.by_ref().take(1 << 16).read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        let text = String::from_utf8_lossy(&line);
        if bytes > 0 || text.trim_end() != HEADING {
            let key =
                (bytes > 0 && tally.rows < plan.rows).then(|| plan.key(tally.rows).to_string());
            let row = key.and_then(|key| RowResult::parse(text.trim_end().strip_prefix(&key)?));
            let row = row.with_context(|| {
                format!(
                    "line {} is not the row that this command has there",
                    tally.rows + 1 + u64::from(bytes > 0)
                )
            })?;
            tally.add(row);
            last.push_back(row);
            last.drain(..last.len().saturating_sub(checked));
        }
        bytes += line.len() as u64;
        line.clear();
    }
    ensure!(file.fill_buf()?.is_empty(), "it has a line that is far too long");
    plan.run(tally.rows - last.len() as u64..tally.rows, &signals::StopOnSignal, |fate| {
        ensure!(
            last.pop_front() == Some(RowResult::of(&fate)),
            "its last rows are not what this command gives"
        );
        Ok(())
    })?;
    Ok((tally, bytes))
}

impl EnsembleFiles {
    /// Appends one board's row and final cells to whichever files are open, and flushes them if
    /// that is due.
    pub fn add(&mut self, key: &RowKey<'_>, row: RowResult, board: &Board) -> Result<()> {
        self.boards.as_mut().map_or(Ok(()), |boards| boards.add_board(board))?;
        self.rows.as_mut().map_or(Ok(()), |rows| rows.add_row(format_args!("{key}{row}")))?;
        if self.rows.as_ref().or(self.boards.as_ref()).is_some_and(Journal::needs_flush) {
            self.flush()?;
        }
        Ok(())
    }

    /// Writes out both files. The boards go first, so that every row on the disk has its board.
    fn flush(&mut self) -> Result<()> {
        // A file is put back only if its flush succeeds, so that nothing is added after a failed
        // write.
        let (mut boards, mut rows) = (self.boards.take(), self.rows.take());
        boards.as_mut().map_or(Ok(()), Journal::flush)?;
        self.boards = boards;
        match rows.as_mut().map_or(Ok(()), Journal::flush) {
            Ok(()) => self.rows = rows,
            Err(error) if is_closed_pipe(&error) && !self.is_only_result => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Flushes the files, and removes the marker of unfinished rows if `is_complete` is set.
    pub fn close(&mut self, is_complete: bool) -> Result<()> {
        self.flush()?;
        if let Some(path) = self.path.as_deref().filter(|_| is_complete) {
            fs::remove_file(marker_of(path)).ok();
        }
        Ok(())
    }

    /// Returns the path of the rows if they are in an ordinary file, which the same command can
    /// continue.
    pub fn continuable(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn are_on_standard_output(&self) -> bool {
        self.are_printed
    }
}
