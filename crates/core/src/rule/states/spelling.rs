//! Parses the rules with many states that are spelled as a two-state rule and an ending: a number of
//! states for Generations, or one of the words History, Super and Investigator.

use super::{Definition, Marking, Transition, built_in};
use crate::rule::names;
use crate::rule::truth::{Truth, truth_of};
use crate::{AnyRule, Error, Neighbourhood, Result, Rule};

/// Parses `text`, which has no surrounding spaces. Returns `None` if it is not a
/// built-in name, and does not end as such a rule does.
pub(crate) fn parse(text: &str) -> Option<Result<AnyRule>> {
    if let Some(rule) = built_in::look_up(text) {
        return Some(rule);
    }
    let rule = parse_marked(text).or_else(|| parse_generations(text))?;
    Some(rule.map_err(|reason| Error::Rule { text: text.to_owned(), reason }))
}

/// Returns whether `text` spells out a rule, as `B3/S23` and `LifeHistory` do, rather than being a name.
pub(super) fn is_a_spelling(text: &str) -> bool {
    names::look_up(text).is_none() && AnyRule::parse_two_states(text).is_ok()
        || parse_marked(text).or_else(|| parse_generations(text)).is_some_and(|rule| rule.is_ok())
}

/// The two-state rule with which a name starts.
struct BaseRule {
    /// The rule's canonical spelling.
    name: String,
    table: Truth,
    neighbourhood: Neighbourhood,
}

impl BaseRule {
    /// Parses a two-state rule. The error is the reason for refusal.
    fn parse(text: &str) -> Result<Self, String> {
        let rule = AnyRule::parse_two_states(text).map_err(|error| match error {
            Error::Rule { reason, .. } => reason,
            other => other.to_string(),
        })?;
        let outcomes = rule.two_state_table().map_err(|error| error.to_string())?;
        let mut table = truth_of(|block| outcomes[block]);
        let Some(digits) = map_digits(text) else {
            let neighbourhood = rule.as_outer_totalistic().unwrap_or_default().neighbourhood();
            return Ok(Self { name: rule.to_string(), table, neighbourhood });
        };
        let neighbourhood = match digits.len() {
            6 => Neighbourhood::VonNeumann,
            22 => Neighbourhood::Hexagonal,
            _ => Neighbourhood::Moore,
        };
        if neighbourhood == Neighbourhood::Hexagonal {
            // With more than two states, Golly reads the rows of such a MAP from the top down.
            table = truth_of(|block| outcomes[block >> 7 | block & 0o70 | (block & 3) << 7]);
        }
        Ok(Self { name: format!("MAP{digits}"), table, neighbourhood })
    }

    fn outcome(&self, block: usize) -> bool {
        self.table[block / 64] >> (block % 64) & 1 == 1
    }
}

/// Returns the digits of `text` without any padding, if it starts with `MAP`.
fn map_digits(text: &str) -> Option<&str> {
    let (word, digits) = text.trim().split_at_checked(3)?;
    word.eq_ignore_ascii_case("MAP").then(|| digits.strip_suffix("==").unwrap_or(digits))
}

/// Parses a rule such as `LifeHistory` or `B36/S23Super`. The error is the reason for refusal.
fn parse_marked(text: &str) -> Option<Result<AnyRule, String>> {
    let (marking, base) = Marking::ALL.into_iter().find_map(|marking| {
        let (base, ending) =
            text.split_at_checked(text.len().checked_sub(marking.suffix().len())?)?;
        ending.eq_ignore_ascii_case(marking.suffix()).then_some((marking, base))
    })?;
    Some(BaseRule::parse(base).and_then(|base| {
        let table = match (base.outcome(0), base.outcome(511)) {
            (false, _) => base.table,
            // As in Golly, life and death are swapped, so that empty space stays empty.
            (true, true) => truth_of(|block| !base.outcome(511 - block)),
            (true, false) => return Err("here B0 needs survival with all neighbours".to_owned()),
        };
        let name = if base.name == Rule::LIFE.to_string() { "Life" } else { &base.name };
        let colours: Vec<_> = marking.colours().map(Some).collect();
        let transition = Transition::Marked(marking, table, base.neighbourhood);
        let plain =
            Definition::new(format!("{name}{}", marking.suffix()), colours.len(), transition);
        Ok(Definition { colours, ..plain }.into())
    }))
}

/// Parses a rule such as `345/2/4` or `B2/S/C3`. The error is the reason for refusal.
fn parse_generations(text: &str) -> Option<Result<AnyRule, String>> {
    let is_map = map_digits(text).is_some();
    let (base, ending) =
        text.rsplit_once(['/', '_']).filter(|it| is_map || it.0.contains(['/', '_']))?;
    let ending = ending.trim().trim_start_matches(['C', 'c', 'G', 'g']);
    let digits = ending.strip_suffix(['H', 'h', 'V', 'v']).unwrap_or(ending);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| generations(&format!("{base}{}", &ending[digits.len()..]), digits))
}

/// Returns the Generations rule with so many `states` over the two-state rule `base`, or `None` if the
/// spelling of `base` would mean another rule there.
pub(crate) fn generations_over(base: &AnyRule, states: usize) -> Option<AnyRule> {
    if states == 2 {
        return Some(base.clone());
    }
    let (rule, outcomes) =
        (generations(&base.to_string(), &states.to_string()).ok()?, base.two_state_table().ok()?);
    let wanted = Transition::Generations(truth_of(|block| outcomes[block]));
    (*rule.as_many_states()?.transition() == wanted).then_some(rule)
}

/// Returns the Generations rule over the two-state rule `base`, with the number of states in `digits`.
/// The error is the reason for refusal.
fn generations(base: &str, digits: &str) -> Result<AnyRule, String> {
    let states = digits.parse().ok().filter(|states| (2..=256).contains(states));
    let states = states.ok_or("a Generations rule has from 2 to 256 states")?;
    let base = BaseRule::parse(base)?;
    if states == 2 {
        return Ok(AnyRule::of_outcomes(|block| base.outcome(block)));
    }
    if base.outcome(0) {
        return Err("a Generations rule cannot have B0".to_owned());
    }
    let name = match base.name.strip_prefix('B').and_then(|name| name.split_once("/S")) {
        Some((birth, rest)) => {
            let survival = rest.trim_end_matches(['H', 'V']);
            format!("{survival}/{birth}/{states}{}", &rest[survival.len()..])
        }
        None => format!("{}/{states}", base.name),
    };
    Ok(Definition::new(name, states, Transition::Generations(base.table)).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> String {
        text.parse::<AnyRule>().map_or_else(|error| error.to_string(), |rule| rule.to_string())
    }

    #[test]
    fn every_spelling_gives_gollys_own() {
        let spellings = [
            ("/2/3", "/2/3"),
            ("b2/s/3", "/2/3"),
            ("B2/S345/C4", "345/2/4"),
            ("S12_B2-a_256", "12/2-a/256"),
            ("34/2/5h", "34/2/5H"),
            ("23/3/2", "B3/S23"),
            ("MAPAAD//w==/4", "MAPAAD//w/4"),
            ("b3/s23history", "LifeHistory"),
            ("HighLifeSuper", "B36/S23Super"),
            ("B2/S34Hinvestigator", "B2/S34HInvestigator"),
            ("BriansBrain", "/2/3"),
            ("wire world", "WireWorld"),
        ];
        for (given, expected) in spellings {
            assert_eq!([canonical(given), canonical(expected)], [expected; 2]);
        }
    }

    #[test]
    fn a_refusal_names_its_cause() {
        let refusals = [
            ("23/3/257", "2 to 256"),
            ("23/3/1", "2 to 256"),
            ("23/03/3", "cannot have B0"),
            ("29/3/3", "cannot be 9"),
            ("B03/S23History", "needs survival"),
            ("W111", "odd"),
            ("W256", "0 to 255"),
        ];
        for (given, cause) in refusals {
            assert!(canonical(given).contains(cause), "{}", canonical(given));
        }
    }
}
