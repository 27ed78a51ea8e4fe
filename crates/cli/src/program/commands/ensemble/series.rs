//! The time series of `ensemble --stats`: the means of each group over time, and the hidden file that keeps
//! their sums so that a later command can add to them.

use super::continuing::table_content;
use super::plan::EnsemblePlan;
use super::record::{HashedStart, sums_path};
use super::tally::EnsembleTally;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::borrow::Cow;
use std::hash::Hasher;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use swarlife_runner::locked_file::LockedFile;
use swarlife_universe::printing::name_of;
use swarlife_universe::safe_files;
use swarlife_universe::time_series::TimeSeries;

/// The version of the format of the hidden file of sums.
const VERSION: u64 = 1;

/// The content of the hidden JSON file that keeps the sums behind `ensemble --stats`. It only saves time,
/// since any sums that it lacks are found by running their boards again.
#[derive(Serialize, Deserialize)]
struct SavedSums<'a> {
    version: u64,
    /// The settings that affect a board but are not written in its CSV row.
    settings: Map<String, Value>,
    /// The length and hash of the CSV rows at the time of saving, which tie the sums to their table.
    rows: HashedStart,
    times: Cow<'a, [u64]>,
    groups: Cow<'a, [TimeSeries]>,
}

/// Returns the time series of each group that were saved beside `table`, as far as they are of its kept
/// rows, which `tally` counts. The list is empty if none were saved for this plan's settings.
pub fn load(plan: &EnsemblePlan, table: &LockedFile, tally: &EnsembleTally) -> Vec<TimeSeries> {
    let read = || {
        let bytes = std::fs::read(sums_path(table.path())).ok()?;
        let saved: SavedSums<'_> = serde_json::from_slice(&bytes).ok()?;
        let length = saved.rows.length;
        let hash = table_content(plan).hash_start(table, length).ok()??.finish();
        let is_own = saved.version == VERSION
            && saved.settings == plan.settings()
            && saved.times == plan.times
            && saved.rows == HashedStart::new((length, hash));
        is_own.then(|| saved.groups.into_owned())
    };
    let mut groups = read().unwrap_or_default();
    for (group, series) in groups.iter_mut().enumerate() {
        if series.boards > tally.boards_in(group) {
            *series = TimeSeries::default();
        }
    }
    groups
}

/// Saves the sums of `groups` beside the table at `path`, whose content so far is `rows`.
pub fn save(
    plan: &EnsemblePlan,
    groups: &[TimeSeries],
    path: &Path,
    rows: HashedStart,
) -> Result<()> {
    let (times, groups) = (Cow::from(&plan.times), Cow::from(groups));
    let saved = SavedSums { version: VERSION, settings: plan.settings(), rows, times, groups };
    let path = sums_path(path);
    let write = |file: &std::fs::File, _: &_| {
        let mut out = BufWriter::new(file);
        serde_json::to_writer(&mut out, &saved)?;
        out.flush()
    };
    safe_files::replace(&path, false, write)
        .with_context(|| format!("cannot write {}", name_of(&path)))
}

/// Writes the CSV file of `--stats`, which has a row for each group and chosen generation.
pub fn write_csv(
    out: &mut dyn Write,
    plan: &EnsemblePlan,
    groups: &[TimeSeries],
) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    writeln!(out, "{},generation,boards,{}", plan.label_heading(), TimeSeries::COLUMNS.join(","))?;
    for (group, series) in groups.iter().enumerate() {
        let label = plan.label(group);
        for (time, numbers) in plan.times.iter().zip(series.rows(&plan.times, plan.cells(group))) {
            write!(out, "{label},{time},{}", series.boards)?;
            for number in numbers {
                if number.is_nan() { write!(out, ",") } else { write!(out, ",{number}") }?;
            }
            writeln!(out)?;
        }
    }
    out.flush()
}
