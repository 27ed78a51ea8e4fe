//! Finds the rule that an argument names, and lets Python pass a rule on whole.
//!
//! A rule that came from a file cannot be found again from its name, so Python holds it as a [`Rule`].

use crate::errors::{Result, invalid_argument};
use pyo3::prelude::*;
use std::path::{Path, PathBuf};
use swarlife::formats::find_rule;
use swarlife::{ReadOptions, WorldRule};
use swarlife_universe::rule_search::{complete_read_options, read_rule_list};

/// A rule that has been found, with the world that its suffix describes, if it has one.
#[pyclass(module = "swarlife._native", frozen, eq)]
#[derive(PartialEq)]
pub struct Rule(pub WorldRule);

#[pymethods]
impl Rule {
    /// Returns the rule that `text` spells or names.
    #[staticmethod]
    fn find(text: &str, search: RuleSearch) -> Result<Self> {
        search.find(text, None).map(Self)
    }

    /// Returns the rules of the text file at `list`, or every outer-totalistic rule if it is `all`.
    #[staticmethod]
    fn read_list(list: PathBuf, search: RuleSearch) -> Result<Vec<Self>> {
        Ok(read_rule_list(&list, search.read_options())?.into_iter().map(Self).collect())
    }

    /// Returns the rule's spelling or name, without a suffix.
    fn name(&self) -> String {
        self.0.rule.to_string()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

/// The arguments `rule_path` and `keep_marks`, which decide what a rule's name stands for. The fields
/// match those of the Python class `swarlife._choices.RuleSearch`.
#[derive(FromPyObject, Default)]
pub struct RuleSearch {
    folders: Vec<PathBuf>,
    keep_marks: bool,
}

impl RuleSearch {
    /// Returns the default options for reading a file, with these folders and `keep_marks`.
    pub fn read_options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.rule_folders.clone_from(&self.folders);
        options.keep_marks = self.keep_marks;
        options
    }

    /// Returns the rule that `text` spells or names. A name is first looked for beside `pattern_file`.
    fn find(&self, text: &str, pattern_file: Option<&Path>) -> Result<WorldRule> {
        // A small board takes about a microsecond, so the usual spelling is tried before any search.
        if !self.keep_marks
            && matches!(text.as_bytes(), [b'B', b'0'..=b'8', ..])
            && let Ok(rule) = text.parse()
        {
            return Ok(rule);
        }
        find_rule(text, &complete_read_options(self.read_options(), pattern_file))
            .map_err(|error| invalid_argument("rule", error))
    }
}

/// The argument `rule`, as the user's text or as a rule that has already been found.
#[derive(FromPyObject)]
pub enum RuleArgument {
    Text(String),
    Found(Py<Rule>),
}

impl RuleArgument {
    /// Returns the rule that the argument stands for. A name is first looked for beside `pattern_file`.
    pub fn resolve(&self, search: &RuleSearch, pattern_file: Option<&Path>) -> Result<WorldRule> {
        match self {
            Self::Text(text) => search.find(text, pattern_file),
            Self::Found(rule) => Ok(rule.get().0.clone()),
        }
    }
}
