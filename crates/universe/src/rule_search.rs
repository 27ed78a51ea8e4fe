//! Decides in which folders the file of a rule is looked for.

use crate::printing::{name_of, printable};
use crate::{Error, Result};
use std::path::{Path, PathBuf};
use swarlife_core::Rule;
use swarlife_formats::{ReadOptions, WorldRule, find_rule};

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

/// Returns the rules that `list` stands for: every outer-totalistic rule if it is `all`, and otherwise those
/// of the text file at that path. The file has a rule on each line, and a `#` starts a comment.
pub fn read_rule_list(list: &Path, options: ReadOptions) -> Result<Vec<WorldRule>> {
    if list == Path::new("all") {
        let in_any_world = |rule: Rule| {
            let mut world = WorldRule::default();
            world.rule = rule.into();
            world
        };
        return Ok(Rule::all().map(in_any_world).collect());
    }
    let bytes = std::fs::read(list).map_err(|cause| Error::Open { path: list.into(), cause })?;
    let (text, name) = (encoding_rs::UTF_8.decode(&bytes).0, name_of(list));
    let options = complete_read_options(options, Some(list));
    let mut rules = Vec::new();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let spelling = line.split('#').next().unwrap_or_default().trim();
        if !spelling.is_empty() {
            rules.push(find_rule(spelling, &options).map_err(|error| {
                Error::Invalid(format!("{name}: line {number}: {}", printable(&error.to_string())))
            })?);
        }
    }
    if rules.is_empty() {
        return Err(Error::Invalid(format!("{name} has no rules; write one on each line")));
    }
    Ok(rules)
}
