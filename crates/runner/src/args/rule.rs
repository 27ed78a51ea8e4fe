//! The options that say which rule is meant, and where to look for its file.
//!
//! The meaning of `--rule` depends on other options, so the rule is looked up after all are parsed.

use super::UsageError;
use clap::Args;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use swarlife_core::{AnyRule, StateRule};
use swarlife_formats::{Format, Outline, ReadOptions, WorldRule, find_rule};
use swarlife_universe::printing::printable;
use swarlife_universe::rule_search::complete_read_options;

#[derive(Args, Clone, Default)]
pub struct RuleSearchArguments {
    /// Look here for NAME.rule, after the input's folder and before SWARLIFE_RULES; give it again for more folders
    #[arg(long, value_name = "DIR")]
    pub rule_path: Vec<PathBuf>,

    /// Run a History rule, such as LifeHistory, with all seven states instead of two
    #[arg(long)]
    pub keep_marks: bool,
}

impl RuleSearchArguments {
    /// Returns the command-line arguments that reproduce these options.
    pub fn words(&self) -> Vec<String> {
        let option = |folder: &PathBuf| ["--rule-path".into(), folder.to_string_lossy().into()];
        let folders = self.rule_path.iter().flat_map(option);
        folders.chain(self.keep_marks.then(|| "--keep-marks".into())).collect()
    }

    /// Returns options for reading `input` that take every rule, and list every folder in which to
    /// look for one. `input` is `None` for a soup or standard input.
    pub fn read_options(&self, input: Option<&Path>) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.format_hint = input.and_then(Format::from_path);
        options.rule_folders = self.rule_path.clone();
        options.keep_marks = self.keep_marks;
        complete_read_options(options, input)
    }
}

/// The value of `--rule`: a spelling, a name or the path of a rule file, with an optional suffix.
#[derive(Clone)]
pub struct GivenRule {
    text: String,
    /// The result of the first lookup. It is kept because a large table takes a while to compile.
    found: OnceLock<Result<WorldRule, String>>,
}

impl From<String> for GivenRule {
    fn from(text: String) -> Self {
        Self { text, found: OnceLock::new() }
    }
}

impl GivenRule {
    /// Returns the value that stands for `rule`, which has been found elsewhere and is not looked up.
    pub fn already_found(rule: WorldRule) -> Self {
        Self { text: rule.to_string(), found: Ok(rule).into() }
    }

    /// Returns the text that the user gave.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the rule that the text stands for. A name is looked for in the file `input`, beside
    /// it, and then where `search` says. Later calls return the result of the first.
    pub fn find(
        &self,
        search: &RuleSearchArguments,
        input: Option<&Path>,
    ) -> Result<&WorldRule, UsageError> {
        let found = self.found.get_or_init(|| {
            let options = search.read_options(input);
            let found = find_rule(&self.text, &options);
            let is_built_in = found.as_ref().is_ok_and(|world| rule_file(&world.rule).is_none());
            let in_input = input.filter(|_| !is_built_in).and_then(|it| self.find_in(it, &options));
            in_input.unwrap_or(found).map_err(|error| printable(&error.to_string()))
        });
        found.as_ref().map_err(|reason| UsageError::new(format!("--rule: {reason}")))
    }

    /// Returns the rule of the file `input` with the text's own suffix, if the text names that rule
    /// and it is defined by a rule file. Returns `None` for a pipe, which can be read only once.
    fn find_in(
        &self,
        input: &Path,
        options: &ReadOptions,
    ) -> Option<Result<WorldRule, swarlife_formats::Error>> {
        let (name, suffix) = self.text.split_at(self.text.find(':').unwrap_or(self.text.len()));
        if name.ends_with(".rule") || !input.is_file() {
            return None;
        }
        let rule = Outline::read(File::open(input).ok()?, options).ok()?.metadata.any_rule();
        if rule_file(&rule).is_none() || rule.to_string() != name.trim() {
            return None;
        }
        let world = format!("{}{suffix}", AnyRule::default()).parse();
        Some(world.map(|mut world: WorldRule| {
            world.rule = rule;
            world
        }))
    }
}

/// Returns the text of the file that defines `rule`, or `None` if its name says all about it.
pub fn rule_file(rule: &AnyRule) -> Option<&str> {
    rule.as_many_states().and_then(StateRule::rule_file)
}
