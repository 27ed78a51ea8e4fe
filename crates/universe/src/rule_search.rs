//! Decides in which folders the file of a rule is looked for.

use std::path::{Path, PathBuf};
use swarlife_formats::ReadOptions;

/// The environment variable that lists folders of rule files, in the way that `PATH` lists programs.
const FOLDERS_VARIABLE: &str = "SWARLIFE_RULES";

/// Returns `options` as a universe reads with them: they take every rule and world, and list every folder
/// in which to look for a rule.
///
/// The folder of `pattern_file` comes first, then those that `options` has, and then those in
/// `SWARLIFE_RULES`. No folder is listed twice, so options that are already complete stay as they are.
pub fn complete_read_options(mut options: ReadOptions, pattern_file: Option<&Path>) -> ReadOptions {
    options.takes_any_world = true;
    options.takes_many_states = true;
    let is_named = |folder: &PathBuf| !folder.as_os_str().is_empty();
    let beside = (pattern_file.and_then(Path::parent))
        .map(|folder| Some(folder.to_owned()).filter(is_named).unwrap_or_else(|| ".".into()));
    let given = std::mem::take(&mut options.rule_folders);
    let listed = std::env::var_os(FOLDERS_VARIABLE).unwrap_or_default();
    let listed = std::env::split_paths(&listed).filter(is_named);
    for folder in beside.into_iter().chain(given).chain(listed) {
        if !options.rule_folders.contains(&folder) {
            options.rule_folders.push(folder);
        }
    }
    options
}
