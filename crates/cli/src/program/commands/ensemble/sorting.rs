//! Puts the rows and the final boards of an ensemble back in order, after seeds have been added to every
//! group. The new rows are first appended, so that the old ones are never at risk.

use super::continuing::{boards_content, table_content};
use super::plan::EnsemblePlan;
use super::rows::RowMatcher;
use anyhow::{Context, Result};
use std::io::{self, BufRead, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use swarlife_runner::locked_file::LockedFile;
use swarlife_universe::printing::name_of;
use swarlife_universe::safe_files;

/// Some consecutive rows of a CSV file of results that have the same size, rule, density and noise.
struct RowRun {
    group: usize,
    /// The numbers of the rows in the file, from 0 after the heading.
    rows: Range<u64>,
    /// The rows' bytes in the file.
    bytes: Range<u64>,
}

/// Replaces the complete `table` of `plan`, and any file of its final `boards`, with copies in the plan's
/// order.
pub fn sort(plan: &EnsemblePlan, table: LockedFile, boards: Option<LockedFile>) -> Result<()> {
    let (mut reader, mut line) = (table_content(plan).reader(&table)?, String::new());
    let heading = reader.skip_until(b'\n')? as u64;
    let (mut matcher, mut runs, mut end) = (RowMatcher::new(plan), Vec::<RowRun>::new(), heading);
    for row in 0..plan.rows {
        line.clear();
        let start = end;
        end += reader.read_line(&mut line)? as u64;
        let (group, ..) = matcher.next_row(&line).context("the rows have been changed")?;
        match runs.last_mut().filter(|run| run.group == group) {
            Some(run) => (run.rows.end, run.bytes.end) = (row + 1, end),
            None => runs.push(RowRun { group, rows: row..row + 1, bytes: start..end }),
        }
    }
    runs.sort_by_key(|run| run.group);
    if let Some(boards) = boards {
        let header = boards_content(plan).reader(&boards)?.stream_position()?;
        let place = |row: u64| header + row * plan.cells(0) as u64;
        rearrange(&boards, header, runs.iter().map(|it| place(it.rows.start)..place(it.rows.end)))?;
    }
    rearrange(&table, heading, runs.into_iter().map(|run| run.bytes))
}

/// Replaces `file`, whole or not at all, with its first `header` bytes and then the byte ranges `parts`.
fn rearrange(
    file: &LockedFile,
    header: u64,
    parts: impl Iterator<Item = Range<u64>>,
) -> Result<()> {
    let copy = |out: &std::fs::File, _: &_| {
        let (mut source, mut out) = (file.file(), BufWriter::new(out));
        for part in std::iter::once(0..header).chain(parts) {
            source.seek(SeekFrom::Start(part.start))?;
            io::copy(&mut source.take(part.end - part.start), &mut out)?;
        }
        out.flush()
    };
    safe_files::replace(&safe_files::end_of_links(file.path()), true, copy)
        .with_context(|| format!("cannot write {}", name_of(file.path())))
}
