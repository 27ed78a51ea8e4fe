//! The files of an ensemble: its rows, its final boards, and the job record beside the rows.
//!
//! The rows and the boards are locked from before they are first read until the ensemble ends. The
//! record is saved after them, so that it never claims more than they hold.

use super::args::EnsembleArguments;
use super::continuing::{self, KeptRows, boards_content, table_content};
use super::plan::EnsemblePlan;
use super::record::{self, HashedStart, JobRecord, old_marker_path, record_path, sums_path};
use super::rows::RowResult;
use super::tally::EnsembleTally;
use super::{series, sorting};
use anyhow::{Result, bail};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::time::{Duration, Instant};
use swarlife_core::Board;
use swarlife_runner::args::UsageError;
use swarlife_runner::journal::{Journal, JournalContent, is_stream};
use swarlife_runner::locked_file::LockedFile;
use swarlife_runner::output::Destination;
use swarlife_runner::report::exit::is_closed_pipe;
use swarlife_runner::report::messages::{say, say_notes};
use swarlife_runner::{is_same_data, set_aside, signals};
use swarlife_universe::printing::{grouped, name_of};
use swarlife_universe::safe_files;
use swarlife_universe::time_series::TimeSeries;

/// The least time between saves of the hidden progress file from which `ensemble` resumes. A kill
/// loses about this much work.
const BETWEEN_RECORDS: Duration = Duration::from_secs(1);

/// The open output files of the `ensemble` command.
pub struct EnsembleFiles<'a> {
    plan: &'a EnsemblePlan,
    /// The CSV file of `-o`.
    rows: Option<Journal>,
    /// The NumPy file of `--boards`.
    boards: Option<Journal>,
    /// The path of the rows, if they go to an ordinary file.
    path: Option<&'a Path>,
    /// The path of the final boards, if they are saved.
    boards_path: Option<&'a Path>,
    /// The number of the last row's combination of settings, and the fields that its rows start with.
    label: (usize, String),
    /// Whether the rows must be put in order when all of them are there.
    needs_sorting: bool,
    /// The length and hash of the final boards that an earlier run saved. They stay in the progress
    /// file if this run saves none.
    earlier_boards: Option<HashedStart>,
    /// The earliest time at which a flush saves the hidden progress file again.
    next_record: Instant,
    /// Whether a failure to save the hidden progress file has been reported.
    has_warned: bool,
    /// Whether the printed rows are the only output, so that the run should end if their reader
    /// goes away.
    is_only_result: bool,
    /// Whether the rows go to standard output.
    are_printed: bool,
}

/// Checks that the output files can be written and do not clash, without changing anything.
pub fn check(arguments: &EnsembleArguments, plan: &EnsemblePlan) -> Result<()> {
    let EnsembleArguments { input, output, boards, plot, rules, stats, stats_plot, .. } = arguments;
    let roles = [
        ("the input", input),
        ("--rules", rules),
        ("-o", output),
        ("--boards", boards),
        ("--plot", plot),
        ("--stats", stats),
        ("--stats-plot", stats_plot),
    ];
    let roles: Vec<_> =
        roles.iter().filter_map(|(role, path)| Some((role, path.as_deref()?))).collect();
    for (index, (role, path)) in roles.iter().enumerate().filter(|(_, (_, path))| !is_stream(path))
    {
        let mut earlier = roles[..index].iter().filter(|(_, other)| *other != Path::new("-"));
        if let Some((other, _)) = earlier.find(|(_, other)| is_same_data(path, other)) {
            bail!(UsageError::new(format!("{} cannot be both {other} and {role}", name_of(path))));
        }
    }
    if arguments.json && output.as_deref() == Some(Path::new("-")) {
        bail!(UsageError::new("--json and -o - cannot share standard output; give -o a file"));
    }
    if stats.as_deref() == Some(Path::new("-")) && (arguments.json || output == stats) {
        bail!(UsageError::new("--stats - cannot share standard output; give --stats a file"));
    }
    if boards.is_some() && plan.sweep.sizes.iter().any(|&size| size != plan.sweep.sizes[0]) {
        bail!(UsageError::new(
            "--boards is one array, so it cannot hold boards of several --sizes"
        ));
    }
    for (option, path) in [("-o", output), ("--stats", stats)] {
        let Some(path) = path else { continue };
        Destination::check(path)?;
        let is_csv =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        if !is_csv {
            table_content(plan).check_replaceable(path, option)?;
        }
    }
    if let Some(path) = boards {
        Destination::check(path)?;
        JournalContent::boards((1, 1)).check_replaceable(path, "--boards")?;
    }
    Ok(())
}

/// Opens the output files, and returns them with the running means and the time series of any rows
/// of results that are kept from an earlier run.
///
/// Existing rows are continued if they are unfinished, or if `--resume` is given. If they cannot be
/// continued, that is an error with `--resume`, and otherwise they are kept under another name.
pub fn open<'a>(
    arguments: &'a EnsembleArguments,
    plan: &'a EnsemblePlan,
) -> Result<(EnsembleFiles<'a>, EnsembleTally, Vec<TimeSeries>)> {
    let path = arguments.output.as_deref().filter(|path| !is_stream(path));
    let mut table = path.map(LockedFile::open).transpose()?;
    let mut boards = arguments.boards.as_deref().map(LockedFile::open).transpose()?;
    let kept = match &mut table {
        Some(table) => rows_to_keep(arguments, plan, table, boards.as_mut())?,
        None => None,
    };
    let series = match (&table, &kept) {
        (Some(table), Some(kept)) if !plan.times.is_empty() => {
            series::load(plan, table, &kept.tally)
        }
        _ => Vec::new(),
    };
    let needs_sorting = kept.as_ref().is_some_and(|kept| kept.needs_sorting);
    let journal = |file, content, kept_bytes: Option<u64>| match kept_bytes {
        Some(bytes) => Journal::continue_after(file, content, bytes, None),
        None => Journal::overwrite(file, content),
    };
    let row_bytes = kept.as_ref().map(|kept| kept.bytes);
    let rows = match (table, &arguments.output) {
        (Some(file), _) => Some(journal(file, table_content(plan), row_bytes)?),
        (None, Some(stream)) => Some(Journal::create(stream, table_content(plan))?),
        (None, None) => None,
    };
    let board_bytes =
        kept.as_ref().map(|kept| kept.tally.rows.saturating_mul(plan.cells(0) as u64));
    let boards = boards.map(|file| journal(file, boards_content(plan), board_bytes)).transpose()?;
    if let Some(path) = path {
        // This clears away any half-written record that a kill has left.
        safe_files::replaceable_file(&record_path(path)).ok();
        if kept.is_none() {
            // If no new record can be saved, the old one must not describe the new rows.
            fs::remove_file(record_path(path)).ok();
            fs::remove_file(sums_path(path)).ok();
            fs::remove_file(old_marker_path(path)).ok();
        }
    }
    let (tally, earlier_boards) =
        kept.map_or_else(Default::default, |kept| (kept.tally, kept.boards));
    let are_printed = rows.as_ref().is_some_and(Journal::is_standard_output);
    let mut files = EnsembleFiles {
        plan,
        rows,
        boards,
        path,
        boards_path: arguments.boards.as_deref(),
        label: (0, plan.label(0)),
        needs_sorting,
        earlier_boards,
        next_record: Instant::now(),
        has_warned: false,
        is_only_result: are_printed
            && arguments.boards.is_none()
            && arguments.plot.is_none()
            && plan.times.is_empty(),
        are_printed,
    };
    // Rows that are kept from an array must be recorded with all the boards that they came from.
    plan.hash_input(tally.boards_in(0))?;
    files.save(false)?;
    Ok((files, tally, series))
}

/// Returns the rows of results in the CSV file `table` that this run goes on from, or `None` if it
/// starts again.
///
/// Unfinished rows that cannot be continued are renamed, along with their `boards`, and both
/// arguments then hold new, empty files.
fn rows_to_keep(
    arguments: &EnsembleArguments,
    plan: &EnsemblePlan,
    table: &mut LockedFile,
    boards: Option<&mut LockedFile>,
) -> Result<Option<KeptRows>> {
    let (path, name) = (table.path().to_owned(), name_of(table.path()));
    let mut start = BufReader::new(table.file());
    let has_rows = start.skip_until(b'\n').is_ok_and(|heading| table.length() > heading as u64);
    if !has_rows || !(arguments.resume || continuing::is_unfinished(&path)) {
        return Ok(None);
    }
    let error = match continuing::check(plan, table, boards.as_deref()) {
        Ok(kept) => {
            let [done, all] = [kept.tally.rows, plan.rows].map(grouped);
            say_notes(&[format!("{name} has {done} of the {all} rows already")], arguments.quiet);
            return Ok(Some(kept));
        }
        Err(error) if signals::is_interruption(&error) => return Err(error),
        Err(error) if arguments.resume => {
            return Err(error.context(format!("cannot go on from the rows in {name}")));
        }
        Err(error) => error,
    };
    let (record, sums) = (record_path(&path), sums_path(&path));
    let aside = set_aside(&path, "unfinished", false)?;
    fs::rename(record, record_path(&aside)).ok();
    fs::rename(sums, sums_path(&aside)).ok();
    fs::rename(old_marker_path(&path), old_marker_path(&aside)).ok();
    say(format_args!(
        "warning: cannot go on from the unfinished rows in {name} ({error:#}); they are kept in {}",
        name_of(&aside)
    ));
    *table = LockedFile::open(&path)?;
    if let Some(boards) = boards.filter(|boards| boards.length() > 0) {
        set_aside(boards.path(), "unfinished", false)?;
        *boards = LockedFile::open(boards.path())?;
    }
    Ok(None)
}

impl EnsembleFiles<'_> {
    /// Appends one board's row and final cells to whichever files are open, and flushes them if
    /// that is due. The board has this `index` in its `group`.
    pub fn add(
        &mut self,
        (group, index): (usize, u64),
        row: RowResult,
        board: &Board,
    ) -> Result<()> {
        if let Some(Err(error)) = self.boards.as_mut().map(|boards| boards.add_board(board)) {
            // Nothing may be added or recorded after a failed write.
            (self.boards, self.rows) = (None, None);
            return Err(error);
        }
        if let Some(rows) = &mut self.rows {
            if self.label.0 != group {
                self.label = (group, self.plan.label(group));
            }
            rows.add_row(format_args!("{},{},{row}", self.label.1, self.plan.seed(index)))?;
        }
        if self.rows.as_ref().or(self.boards.as_ref()).is_some_and(Journal::needs_flush) {
            self.flush()?;
            if Instant::now() >= self.next_record {
                self.next_record = Instant::now() + BETWEEN_RECORDS;
                self.save_record(false);
            }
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

    /// Saves the hidden progress file that says what has been flushed, if the rows are in an
    /// ordinary file. A failure is only a warning, since the rows are right without it.
    fn save_record(&mut self, is_complete: bool) {
        let (Some(path), Some(rows)) = (self.path, &self.rows) else { return };
        let boards = self.boards.as_ref().map(|boards| HashedStart::new(boards.written()));
        let record = JobRecord {
            version: record::VERSION,
            settings: self.plan.settings(),
            rule_files: self.plan.rule_files(),
            input: self.plan.input.as_ref().map(|array| HashedStart::new(array.hash_of_read())),
            rows: HashedStart::new(rows.written()),
            boards: boards.or_else(|| self.earlier_boards.clone()),
            is_complete,
        };
        let saved = record.save(path);
        if saved.is_ok() || is_complete {
            fs::remove_file(old_marker_path(path)).ok();
        }
        if let (Err(error), false) = (saved, self.has_warned) {
            say(format_args!("warning: the job is not recorded: {error:#}"));
            self.has_warned = true;
        }
    }

    /// Flushes the files and saves the hidden progress file. `is_complete` says whether all rows
    /// are there.
    pub fn save(&mut self, is_complete: bool) -> Result<()> {
        self.flush()?;
        if let Some(path) = self.path.filter(|_| is_complete && self.needs_sorting) {
            self.save_record(false);
            self.sort(path)?;
        }
        self.save_record(is_complete);
        Ok(())
    }

    /// Sorts the finished table at `path`, and the file of final boards with it, into the order that a run
    /// without `--resume` writes. Both files are then opened again.
    fn sort(&mut self, path: &Path) -> Result<()> {
        let plan = self.plan;
        let lengths =
            [self.rows.take(), self.boards.take()].map(|it| it.map_or(0, |it| it.written().0));
        let open_boards = || self.boards_path.map(LockedFile::open).transpose();
        let (table, boards) = (LockedFile::open(path)?, open_boards()?);
        // After a kill, the hashes of the old order would prove the sorted rows wrong.
        fs::remove_file(record_path(path)).ok();
        sorting::sort(plan, table, boards)?;
        self.earlier_boards = None;
        let reopen = |file, content, bytes| Journal::continue_after(file, content, bytes, None);
        self.rows = Some(reopen(LockedFile::open(path)?, table_content(plan), lengths[0])?);
        self.boards =
            open_boards()?.map(|it| reopen(it, boards_content(plan), lengths[1])).transpose()?;
        Ok(())
    }

    /// Saves the sums of each group's time series beside the rows, if those are in an ordinary file. A
    /// failure is only a warning, since the sums can be found again.
    pub fn save_sums(&mut self, groups: &[TimeSeries]) {
        if let (Some(path), Some(rows), false) = (self.path, &self.rows, self.plan.times.is_empty())
            && let Err(error) =
                series::save(self.plan, groups, path, HashedStart::new(rows.written()))
        {
            say(format_args!("warning: the sums of the time series are not saved: {error:#}"));
        }
    }

    /// Returns the path of the rows if they are in an ordinary file, which the same command can
    /// continue.
    pub fn continuable(&self) -> Option<&Path> {
        self.path
    }

    pub fn are_on_standard_output(&self) -> bool {
        self.are_printed
    }
}
