//! [`AnyRule`], which holds a rule of any family, and the parser that chooses the family.

use super::truth::truth_of;
use super::{
    MapRule, Neighbourhood, RangeRule, StateRule, hensel, names, parse, range, states, wolfram,
};
use crate::{Error, Rule};
use std::fmt;
use std::str::FromStr;

/// A rule of any kind that swarlife runs, whether or not it is outer-totalistic.
///
/// [`Rule`] will only ever count neighbours, so that no engine can mistake another kind of rule for
/// one that it knows. Other kinds are variants of this type.
///
/// ```
/// use swarlife_core::AnyRule;
///
/// assert_eq!("b2-as12".parse::<AnyRule>()?.to_string(), "B2-a/S12");
/// assert_eq!("B3/S2aceikn3".parse::<AnyRule>()?, AnyRule::default());
/// # Ok::<(), swarlife_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AnyRule {
    /// A two-state rule that depends only on a cell's state and its number of live neighbours.
    OuterTotalistic(Rule),
    /// A two-state rule that also depends on the positions of the live neighbours.
    Map(MapRule),
    /// A rule with more than two states, on a 3x3 neighbourhood.
    ManyStates(StateRule),
    /// A rule that counts the cells out to a longer range, with any number of states.
    LargerThanLife(RangeRule),
}

/// A kind of rule. Each engine declares the families that it runs, and is given no others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// The rules of [`AnyRule::OuterTotalistic`].
    OuterTotalistic,
    /// The rules of [`AnyRule::Map`].
    Map,
    /// The rules of [`AnyRule::ManyStates`].
    ManyStates,
    /// The rules of [`AnyRule::LargerThanLife`].
    LargerThanLife,
}

impl Family {
    /// The families with two states and a 3x3 neighbourhood. No family is ever added to this list.
    #[doc(hidden)]
    pub const TWO_STATE: &[Self] = &[Self::OuterTotalistic, Self::Map];
}

/// A family prints as a plural noun phrase, such as `outer-totalistic rules`.
impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OuterTotalistic => "outer-totalistic rules",
            Self::Map => "isotropic and MAP rules",
            Self::ManyStates => "rules with more than two states",
            Self::LargerThanLife => "Larger than Life rules",
        })
    }
}

impl AnyRule {
    /// Returns the two-state rule in which `outcome(block)` is the next state of the centre of a 3x3
    /// block, whose cell at (x, y) is bit 3y + x.
    pub(crate) fn of_outcomes(outcome: impl Fn(usize) -> bool) -> Self {
        let rule = MapRule(truth_of(outcome));
        rule.as_outer_totalistic().map_or(Self::Map(rule), Self::OuterTotalistic)
    }

    /// Returns the number of states that a cell can have, from 2 to 256.
    pub fn states(&self) -> usize {
        match self {
            Self::OuterTotalistic(_) | Self::Map(_) => 2,
            Self::ManyStates(rule) => rule.states(),
            Self::LargerThanLife(rule) => rule.states(),
        }
    }

    /// Returns the greatest distance along either axis at which a cell can affect another in one generation.
    pub fn reach(&self) -> usize {
        self.as_larger_than_life().map_or(1, RangeRule::reach)
    }

    /// Returns whether the rule has two states and a 3x3 neighbourhood.
    #[doc(hidden)]
    pub fn is_life_like(&self) -> bool {
        Family::TWO_STATE.contains(&self.family())
    }

    /// Returns the red, green and blue of `state` under a rule with more than two states. Where the rule
    /// gives none, state 0 is dark grey and the others go from red to yellow.
    pub fn colour(&self, state: u8) -> [u8; 3] {
        match self {
            Self::ManyStates(rule) => rule.colour(state),
            _ => states::default_colour(state, self.states()),
        }
    }

    /// Returns the rule as a [`RangeRule`], or `None` if it is not Larger than Life.
    pub fn as_larger_than_life(&self) -> Option<&RangeRule> {
        if let Self::LargerThanLife(rule) = self { Some(rule) } else { None }
    }

    /// Returns the rule as a [`StateRule`], or `None` if it has two states or is Larger than Life.
    pub fn as_many_states(&self) -> Option<&StateRule> {
        if let Self::ManyStates(rule) = self { Some(rule) } else { None }
    }

    /// Returns the rule as a [`Rule`], or `None` if it is not outer-totalistic.
    pub fn as_outer_totalistic(&self) -> Option<Rule> {
        if let Self::OuterTotalistic(rule) = self { Some(*rule) } else { None }
    }

    /// Returns a value for a field of type [`Rule`]: the rule itself if it is outer-totalistic, and
    /// otherwise the placeholder `B/S`.
    ///
    /// Under `B/S` every cell dies at once, so code that mistook the placeholder for the real rule
    /// would not go unnoticed.
    pub fn stand_in(&self) -> Rule {
        self.as_outer_totalistic().unwrap_or(Rule {
            birth: 0,
            survival: 0,
            neighbourhood: Neighbourhood::Moore,
        })
    }

    /// Returns whether a dead cell with no live neighbours is born, so that empty space fills up.
    pub fn has_b0(&self) -> bool {
        match self {
            Self::OuterTotalistic(rule) => rule.next_state(false, 0),
            Self::Map(rule) => rule.outcome(0),
            Self::ManyStates(rule) => rule.next_state([0; 9]) != 0,
            Self::LargerThanLife(rule) => rule.has_b0(),
        }
    }

    /// Returns the kind of rule that this is, such as outer-totalistic.
    pub fn family(&self) -> Family {
        match self {
            Self::OuterTotalistic(_) => Family::OuterTotalistic,
            Self::Map(_) => Family::Map,
            Self::ManyStates(_) => Family::ManyStates,
            Self::LargerThanLife(_) => Family::LargerThanLife,
        }
    }

    /// Returns the centre cell's next state for each of the 512 blocks of 3x3 cells. The cell at
    /// (x, y) of a block is bit 3y + x of its index.
    ///
    /// A family that such a table cannot describe must fail here with [`Error::Unsupported`]. Every
    /// two-state engine gets its rule through this method, and so refuses that family.
    #[doc(hidden)]
    pub fn two_state_table(&self) -> Result<[bool; 512], Error> {
        match self {
            Self::OuterTotalistic(rule) => Ok(rule.outcomes()),
            Self::Map(rule) => Ok(std::array::from_fn(|block| rule.outcome(block))),
            Self::ManyStates(rule) => Err(Error::Unsupported(format!(
                "{rule} has {} states, and this works only with two",
                rule.states()
            ))),
            Self::LargerThanLife(rule) => Err(Error::Unsupported(format!(
                "{rule} is a Larger than Life rule, and this works only with eight neighbours"
            ))),
        }
    }
}

/// The default rule is Conway's Life.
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
        let spelled = names::look_up_larger_than_life(text).unwrap_or(text);
        if range::is_spelled_in(spelled) {
            let refusal = |reason| Error::Rule { text: text.to_owned(), reason };
            return range::parse(spelled).map_err(refusal);
        }
        Self::parse_two_states(text)
            .or_else(|error| states::parse(text.trim()).unwrap_or(Err(error)))
    }
}

impl AnyRule {
    /// Parses any spelling of a rule that names no other states than alive and dead.
    pub(super) fn parse_two_states(text: &str) -> Result<Self, Error> {
        let text = names::look_up(text.trim()).unwrap_or(text);
        let totalistic_error = match text.parse::<Rule>() {
            Ok(rule) => return Ok(rule.into()),
            Err(error) => error,
        };
        if let Some(rule) = wolfram::parse(text.trim()) {
            return rule.map(|rule| Self::of_outcomes(|block| rule.outcome(block)));
        }
        let (trimmed, indentation) = (text.trim(), text.len() - text.trim_start().len());
        let parsed = match trimmed.split_at_checked(3) {
            Some((word, digits)) if word.eq_ignore_ascii_case("MAP") => MapRule::parse(digits)
                .map_err(|(at, reason)| (indentation + word.len() + at, reason)),
            _ if parse::may_be_hensel(text) => hensel::parse(text).map(MapRule),
            _ => return Err(totalistic_error),
        };
        let rule = parsed.map_err(|(at, reason)| {
            let place = text[..at].chars().count() + 1;
            let found =
                text[at..].chars().next().map_or(String::new(), |found| format!(" ({found:?})"));
            Error::Rule {
                text: text.to_owned(),
                reason: format!("at character {place}{found}, {reason}"),
            }
        })?;
        Ok(Self::of_outcomes(|block| rule.outcome(block)))
    }
}

impl fmt::Display for AnyRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OuterTotalistic(rule) => rule.fmt(f),
            Self::Map(rule) => rule.fmt(f),
            Self::ManyStates(rule) => rule.fmt(f),
            Self::LargerThanLife(rule) => rule.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn canonical(text: &str) -> String {
        text.parse::<AnyRule>().map_or_else(|error| error.to_string(), |rule| rule.to_string())
    }

    #[test]
    fn every_spelling_gives_gollys_own() {
        let life = "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";
        let spellings = [
            ("b2-as12", "B2-a/S12"),
            ("S12/B2nkiec", "B2-a/S12"),
            ("12/2-a", "B2-a/S12"),
            ("B3_S4q32-i", "B3/S2-i34q"),
            ("B2a2c", "B2ac/S"),
            ("B4-aceijk/S4-aceij", "B4nqrtwyz/S4-aceij"),
            (life, "B3/S23"),
            (&format!("{life}=="), "B3/S23"),
            ("MAPAAD//w", "MAPAAD//w"),
        ];
        for (given, expected) in spellings {
            assert_eq!(canonical(given), expected);
        }
    }

    #[test]
    fn an_error_points_at_the_character() {
        let errors = [
            ("B2z/S1", "character 3 ('z'), the count 2 takes only the letters aceikn"),
            ("B3/S2-", "character 6 ('-')"),
            ("B3/S29", "character 6 ('9')"),
            ("B3 / S2é", "character 8 ('é')"),
            ("B0c/S", "takes no letters"),
            ("B2a/B3", "character 5 ('B')"),
            ("B2a/S3H", "MAP"),
            ("MAPAA?AAA", "character 6 ('?')"),
            ("MAPAAAA", "this has 4"),
            ("Nonesuch", "expected a rule"),
        ];
        for (given, part) in errors {
            assert!(canonical(given).contains(part), "{}", canonical(given));
        }
    }

    #[test]
    fn each_block_has_one_letter() {
        let mut blocks = [0; 512];
        for (count, letter) in
            (1..8).flat_map(|count| "aceijknqrtwyz".chars().map(move |it| (count, it)))
        {
            if let Ok(rule) = format!("B{count}{letter}/S{count}{letter}").parse::<AnyRule>() {
                blocks
                    .iter_mut()
                    .zip(rule.two_state_table().unwrap())
                    .for_each(|(times, is_named)| *times += u8::from(is_named));
            }
        }
        assert!(
            (0..512).all(|block| blocks[block] == u8::from(![0, 495].contains(&(block & !16))))
        );
    }

    proptest! {
        #![proptest_config(crate::testing::config(200))]

        #[test]
        fn a_rule_is_read_back_from_its_name(rule in crate::testing::rules()) {
            prop_assert_eq!(rule.to_string().parse::<AnyRule>().unwrap().two_state_table().unwrap(), rule.two_state_table().unwrap());
        }
    }
}
