//! Opening the `--stats` and `--frames` files of a run, as new files or to continue them.

use super::job::Job;
use crate::args::LongRunArguments;
use crate::checkpoint::record::RunRecord;
use crate::checkpoint::safeguards::{are_one_file, set_aside_unfinished_run};
use crate::journal::{Journal, JournalContent, JournalRecord};
use crate::paths::restored_path;
use crate::statistics::table_content;
use anyhow::Result;
use std::path::Path;
use swarlife_universe::safe_files::is_descriptor;

/// Opens the run's `--stats` and `--frames` files, and stores them in its statistics.
///
/// For a resumed run, `resumed` holds the snapshot's path and record, and the files named there are
/// continued. Before any file is replaced, another unfinished run in the checkpoint is set aside.
pub fn open(
    job: &mut Job<'_>,
    given: &LongRunArguments,
    resumed: Option<(&Path, &RunRecord)>,
) -> Result<()> {
    let columns = job.statistics.as_ref().map(|it| it.columns.clone()).unwrap_or_default();
    let states = job.metadata.any_rule().states();
    let frame_size =
        job.frame_area.map_or((1, 1), |area| (area.width as usize, area.height as usize));
    let (snapshot, record) = resumed.unzip();
    let wanted: [(_, _, Option<&JournalRecord>, &dyn Fn() -> JournalContent); 2] = [
        ("--stats", given.stats.as_deref(), record.and_then(|it| it.stats.as_ref()), &|| {
            table_content(&columns, states)
        }),
        ("--frames", given.frames.as_deref(), record.and_then(|it| it.frames.as_ref()), &|| {
            JournalContent::boards(frame_size)
        }),
    ];
    let mut journals = [None, None];
    let mut to_create = Vec::new();
    for (journal, (option, path, written, content)) in journals.iter_mut().zip(wanted) {
        match (path, written.zip(snapshot)) {
            (Some(path), Some((written, _))) if path.is_file() && !is_descriptor(path) => {
                *journal = Some(Journal::reopen(path, content(), written, option)?);
            }
            (None, Some((written, snapshot))) => {
                let path = restored_path(&written.path, snapshot);
                *journal = Some(Journal::reopen(&path, content(), written, option)?);
            }
            (Some(path), _) => to_create.push((option, path)),
            (None, None) => {}
        }
    }
    if let Some(checkpoint) = &job.checkpoint
        && snapshot.is_none_or(|snapshot| !are_one_file(checkpoint.path(), snapshot))
    {
        set_aside_unfinished_run(checkpoint, &to_create)?;
    }
    for (journal, (_, path, _, content)) in journals.iter_mut().zip(wanted) {
        if let (None, Some(path)) = (&journal, path) {
            *journal = Some(Journal::create(path, content())?);
        }
    }

    let has_output = job.delivery.destination.as_ref().is_some_and(|it| !it.is_standard_output());
    let Some(statistics) = &mut job.statistics else { return Ok(()) };
    [statistics.table, statistics.frames] = journals;
    statistics.is_only_result = statistics.table.as_ref().is_some_and(Journal::is_standard_output)
        && !has_output
        && job.checkpoint.is_none()
        && statistics.plot.is_none()
        && statistics.frames.is_none();
    statistics.flush()
}
