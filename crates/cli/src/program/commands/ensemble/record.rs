//! The job record: a hidden JSON file beside an ensemble's rows, which says what job wrote them and
//! how much it has written. `docs/ensembles.md` describes the format.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use swarlife_universe::printing::name_of;
use swarlife_universe::safe_files;

/// The version of the format. A new setting or field does not change it. Raise it only if an older
/// release would otherwise continue the files wrongly.
pub const VERSION: u64 = 1;

/// The content of the hidden JSON file beside the CSV of `ensemble`, which says what settings wrote
/// it and how far they have come. Later releases read it, so its fields must keep their names and
/// meanings, and a new field needs a default.
#[derive(Serialize, Deserialize)]
pub struct JobRecord {
    pub version: u64,
    /// The settings that affect a board's CSV row but are not written in it.
    pub settings: Map<String, Value>,
    /// The length and hash of each rule's file, with `None` for a rule that has no file. A row has
    /// only the name of such a rule. The list is empty if no rule has a file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rule_files: Vec<Option<HashedStart>>,
    /// The starting boards that have been read from an array, or `None` for soups.
    pub input: Option<HashedStart>,
    /// The length and hash of the CSV rows that have been written.
    pub rows: HashedStart,
    /// The length and hash of the final boards that have been written, or `None` without
    /// `--boards`.
    pub boards: Option<HashedStart>,
    /// Whether the CSV file has every row that the command asked for.
    pub is_complete: bool,
}

/// The length and hash of the first part of a file.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct HashedStart {
    /// The length in bytes, or for an input array in boards.
    pub length: u64,
    /// The XXH3 hash, as 16 hexadecimal digits.
    hash: String,
}

impl HashedStart {
    pub fn new((length, hash): (u64, u64)) -> Self {
        Self { length, hash: format!("{hash:016x}") }
    }
}

/// Returns the path of the hidden file `.NAME.extension` beside the file at `path`.
fn hidden_beside(path: &Path, extension: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.with_file_name(format!(".{name}.{extension}"))
}

/// Returns the path of the hidden progress file of the CSV file at `rows`. Every link to a CSV file
/// leads to the same one.
pub fn record_path(rows: &Path) -> PathBuf {
    hidden_beside(&safe_files::end_of_links(rows), "job")
}

/// Returns the path of the hidden file that keeps the sums of `--stats` for the CSV file at `rows`.
pub fn sums_path(rows: &Path) -> PathBuf {
    hidden_beside(&safe_files::end_of_links(rows), "sums")
}

/// Returns the path of the file by which release 030f179 marked the CSV file at `rows` as
/// unfinished.
pub fn old_marker_path(rows: &Path) -> PathBuf {
    hidden_beside(rows, "unfinished")
}

impl JobRecord {
    /// Reads the hidden progress file of the CSV file at `rows`, or returns `None` if there is
    /// none. Fails if it is damaged or of another version.
    pub fn load(rows: &Path) -> Result<Option<Self>> {
        let path = record_path(rows);
        if !path.is_file() {
            return Ok(None);
        }
        let read = || -> Result<Self> {
            let json: Value = serde_json::from_slice(&fs::read(&path)?)?;
            let version = json["version"].as_u64().context("it has no version")?;
            ensure!(version == VERSION, "it has version {version}, and needs another release");
            Ok(serde_json::from_value(json)?)
        };
        read().map(Some).with_context(|| format!("cannot read their record {}", name_of(&path)))
    }

    /// Replaces the hidden progress file of the CSV file at `rows` with this one, whole or not at
    /// all.
    pub fn save(&self, rows: &Path) -> Result<()> {
        let (path, json) = (record_path(rows), serde_json::to_string_pretty(self)? + "\n");
        safe_files::replace(&path, false, |mut file, _| file.write_all(json.as_bytes()))
            .with_context(|| format!("cannot write {}", name_of(&path)))
    }

    /// Fails, and names the first difference, unless the progress file has exactly these settings.
    /// A setting that only a later release knows is a difference too.
    pub fn check_settings(&self, wanted: &Map<String, Value>) -> Result<()> {
        for name in self.settings.keys().chain(wanted.keys()) {
            let [old, new] = [&self.settings, wanted].map(|settings| match settings.get(name) {
                Some(value) => format!("{name} = {value}"),
                None => format!("no {name}"),
            });
            if old != new {
                bail!(
                    "they are not what this command gives: they were made with {old}, and it has {new}"
                );
            }
        }
        Ok(())
    }
}
