//! Decides whether existing rows and boards belong to an ensemble, so that it can go on from them.
//!
//! A job record proves it, by the job's settings and the hashes of its files. A table that has no
//! record, or has been cut shorter than its record says, is checked by computing a sample of its
//! rows again. Nothing here changes a file.

use super::plan::EnsemblePlan;
use super::record::{HashedStart, JobRecord, old_marker_path};
use super::rows::{RowMatcher, RowResult};
use super::sample::{NumberedRow, RowSample};
use super::tally::EnsembleTally;
use anyhow::{Context, Result, bail, ensure};
use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use swarlife_formats::StackWriter;
use swarlife_runner::journal::JournalContent;
use swarlife_runner::locked_file::LockedFile;
use swarlife_runner::signals;
use swarlife_universe::printing::name_of;

/// Describes the CSV file in which `ensemble` writes a row of results for each board.
pub fn table_content(plan: &EnsemblePlan) -> JournalContent {
    let heading = plan.label_heading() + ",seed,generation,population,transient,period";
    JournalContent::Rows { heading }
}

/// Describes the NumPy file in which `ensemble` saves its final boards.
pub fn boards_content(plan: &EnsemblePlan) -> JournalContent {
    JournalContent::boards((plan.bounds.width, plan.bounds.height))
}

/// The rows of an existing CSV file of results that the `ensemble` command can keep and go on from.
pub struct KeptRows {
    pub tally: EnsembleTally,
    /// The length of the rows in bytes, including the heading.
    pub bytes: u64,
    /// The length and hash of these rows' final boards, if the hidden progress file beside the rows
    /// has them.
    pub boards: Option<HashedStart>,
    /// Whether the rows will be out of order once the missing ones have been appended.
    pub needs_sorting: bool,
}

/// Returns whether the CSV file of results at `path` was left unfinished. If its hidden progress
/// file cannot be read, it counts as unfinished, which keeps it from being overwritten.
pub fn is_unfinished(path: &Path) -> bool {
    old_marker_path(path).is_file()
        || JobRecord::load(path).map_or(true, |record| record.is_some_and(|it| !it.is_complete))
}

/// Returns the rows of results in the CSV file `table` that a resumed run can keep. Fails, with the
/// reason, unless they are the first rows of its groups in `plan`, and any `boards` file starts with their final
/// boards.
pub fn check(
    plan: &EnsemblePlan,
    table: &LockedFile,
    boards: Option<&LockedFile>,
) -> Result<KeptRows> {
    // Writing a record removes the old marker, so a record beside a marker is out of date.
    let record = match std::fs::read_to_string(old_marker_path(table.path())) {
        Ok(marker) if marker == plan.old_marker() => None,
        Ok(_) => bail!("they are of other boards, or of other generations"),
        Err(_) => JobRecord::load(table.path())?,
    };
    let rule_files = record.as_ref().map(|record| record.rule_files.clone());
    let mut proof = None;
    if let Some(record) = record {
        record.check_settings(&plan.settings())?;
        let input = plan.hash_input(record.input.as_ref().map_or(0, |input| input.length))?;
        ensure!(record.input == input, "they are of other starting boards");
        if let Some(found) = hashed_start(&table_content(plan), table, record.rows.length)? {
            ensure!(found == record.rows, "they have been changed since they were written");
            proof = Some(record);
        }
    }
    // A kill leaves the rows of the last second or so unrecorded. They are computed again.
    let proven_bytes = proof.as_ref().map(|record| record.rows.length);
    let (mut kept, sample) = read_rows(plan, table, proven_bytes)?;
    if let Some(recorded) = rule_files {
        check_rule_files(plan, &recorded, kept.tally.started_groups())?;
    }
    kept.boards = proof.and_then(|record| record.boards);
    if let Some(file) = boards {
        let bytes = kept.tally.rows.saturating_mul(plan.cells(0) as u64);
        let found = hashed_start(&boards_content(plan), file, bytes);
        let found = found.with_context(|| other_boards(file))?;
        let is_theirs = found.is_some() && (proven_bytes.is_none() || found == kept.boards);
        ensure!(is_theirs, other_boards(file));
    }
    recompute(plan, sample, boards)?;
    Ok(kept)
}

/// Fails unless the rules of the first `groups` groups of `plan` have the `recorded` rule files. Later
/// rules are free to change.
fn check_rule_files(
    plan: &EnsemblePlan,
    recorded: &[Option<HashedStart>],
    groups: usize,
) -> Result<()> {
    let current = plan.rule_files();
    let groups_for_a_rule = plan.sweep.densities.len() * plan.sweep.noises.len();
    let rules_with_rows = groups.div_ceil(groups_for_a_rule);
    for (index, name) in plan.sweep.rules.iter().enumerate().take(rules_with_rows) {
        let [old, new] =
            [recorded, &current].map(|files| files.get(index).and_then(Option::as_ref));
        ensure!(old == new, "the rule file of {name} has changed since they were written");
    }
    Ok(())
}

/// Returns the reason for refusing a file of boards that does not go with the rows.
fn other_boards(file: &LockedFile) -> String {
    format!("{} does not hold their boards", name_of(file.path()))
}

/// Hashes the first `bytes` bytes of the content of `file`, or returns `None` if it has fewer.
fn hashed_start(
    content: &JournalContent,
    file: &LockedFile,
    bytes: u64,
) -> Result<Option<HashedStart>> {
    Ok(content.hash_start(file, bytes)?.map(|hasher| HashedStart::new((bytes, hasher.finish()))))
}

/// Reads the complete rows of `table`, and fails if one cannot be the row that `plan` has there.
///
/// If the hash in the progress file has proved the first `proven_bytes`, only those rows are kept.
/// Otherwise all are kept, and are returned with a sample that must still be checked.
fn read_rows(
    plan: &EnsemblePlan,
    table: &LockedFile,
    proven_bytes: Option<u64>,
) -> Result<(KeptRows, RowSample)> {
    let (mut file, mut line) = (table_content(plan).reader(table)?, Vec::new());
    let mut bytes = file.skip_until(b'\n')? as u64;
    let mut kept =
        KeptRows { tally: EnsembleTally::default(), bytes, boards: None, needs_sorting: false };
    let (mut sample, mut matcher) = (RowSample::new(plan), RowMatcher::new(plan));
    for number in 0.. {
        line.clear();
        bytes += file.by_ref().take(1 << 16).read_until(b'\n', &mut line)? as u64;
        // A kill may have cut the last line short.
        if !line.ends_with(b"\n") {
            break;
        }
        let row = matcher.next_row(&String::from_utf8_lossy(&line));
        let (group, index, result) =
            row.filter(|(.., row)| is_possible(plan, row)).with_context(|| wrong_line(number))?;
        match proven_bytes {
            Some(proven) if bytes > proven => continue,
            Some(_) => {}
            None => sample.offer(group, NumberedRow { number, index, result }),
        }
        kept.tally.add(group, result);
        kept.needs_sorting |= number != group as u64 * plan.seeds + index;
        kept.bytes = bytes;
    }
    ensure!(file.fill_buf()?.is_empty(), "it has a line that is far too long");
    Ok((kept, sample))
}

/// Returns whether a board of `plan` could have stopped as `row` says: at the last generation, or
/// no later than that if a search found a cycle.
fn is_possible(plan: &EnsemblePlan, row: &RowResult) -> bool {
    match row.cycle {
        Some(_) => plan.until_cycle && plan.generations.is_none_or(|last| row.generation <= last),
        None => plan.generations == Some(row.generation),
    }
}

/// Returns the reason for refusing row number `number`, which counts from 0 after the heading.
fn wrong_line(number: u64) -> String {
    format!("line {} is not what this command gives there", number + 2)
}

/// Runs the boards of the rows in `sample` again. Fails if a result differs from its row, or from
/// its board in the `boards` file.
fn recompute(plan: &EnsemblePlan, sample: RowSample, boards: Option<&LockedFile>) -> Result<()> {
    let writer = StackWriter::new(plan.bounds.width, plan.bounds.height);
    let header_length = writer.header(0).len() as u64;
    let rows = sample.into_rows();
    let ranges: Vec<_> = rows.keys().map(|&(group, index)| (group, index..index + 1)).collect();
    plan.run(&ranges, &signals::StopOnSignal, |group, index, fate| {
        let NumberedRow { number, result, .. } = rows[&(group, index)];
        ensure!(result == RowResult::of(&fate), wrong_line(number));
        if let Some(boards) = boards {
            let mut file = boards.file();
            file.seek(SeekFrom::Start(header_length + number * plan.cells(0) as u64))?;
            let mut comparison = Comparison { expected: BufReader::new(file), is_equal: true };
            writer.write(&mut comparison, &fate.board)?;
            ensure!(comparison.is_equal, other_boards(boards));
        }
        Ok(())
    })
}

/// A writer that compares the bytes that it is given with those of a reader, so that a large board
/// need not be held in memory as bytes.
struct Comparison<R> {
    expected: R,
    is_equal: bool,
}

impl<R: BufRead> Write for Comparison<R> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let expected = self.expected.fill_buf()?;
        let length = expected.len().min(bytes.len());
        self.is_equal &= expected[..length] == bytes[..length];
        self.expected.consume(length);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
