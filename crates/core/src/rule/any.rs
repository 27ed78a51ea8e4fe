//! The type through which further families of rules will come.

use crate::{Error, Rule};
use std::fmt;
use std::str::FromStr;

/// A rule of any family that swarlife runs. It parses and prints as a [`Rule`] does.
///
/// [`Rule`] will only ever count neighbours, so that no engine can mistake another kind of rule for
/// one that it knows. Other kinds become variants here, and may have more than two states.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AnyRule {
    /// Two states, and only the number of live neighbours matters.
    OuterTotalistic(Rule),
}

impl AnyRule {
    /// The same as a [`Rule`], if it is of that family.
    pub fn as_outer_totalistic(&self) -> Option<Rule> {
        let Self::OuterTotalistic(rule) = self;
        Some(*rule)
    }
}

/// Life.
impl Default for AnyRule {
    fn default() -> Self {
        Rule::LIFE.into()
    }
}

impl From<Rule> for AnyRule {
    fn from(rule: Rule) -> Self {
        Self::OuterTotalistic(rule)
    }
}

impl FromStr for AnyRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().map(Self::OuterTotalistic)
    }
}

impl fmt::Display for AnyRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::OuterTotalistic(rule) = self;
        rule.fmt(f)
    }
}
