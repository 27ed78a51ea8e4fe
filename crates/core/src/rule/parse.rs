//! Parses a [`Rule`] from text. When that fails, it tries to recognise which other family of
//! automata the text belongs to, so that the error can say so.

use super::{Neighbourhood, Rule, names, range};
use crate::Error;
use std::str::FromStr;

/// The explanation for a text that does not look like a rule at all.
const EXPECTED: &str = "expected a rule such as B3/S23 or 23/3, or a name such as Life, HighLife, Day & Night or Seeds";

/// The name, in error messages, of the family of rules that Hensel's notation spells.
const ISOTROPIC: &str = "isotropic non-totalistic";

/// The name, in error messages, of the rules that put `o`, `m` and `p` after counts of six
/// neighbours.
const HEXAGONAL_ISOTROPIC: &str = "hexagonal isotropic";
const LARGER_THAN_LIFE: &str = "Larger than Life";

/// The names, or their first words, of well-known automata with more than two states, such as those
/// that come with Golly.
const MULTI_STATE_NAMES: [&str; 21] = [
    "wireworld",
    "briansbrain",
    "starwars",
    "langtons",
    "langtonsloops",
    "langtonsant",
    "jvn29",
    "nobili32",
    "hutton32",
    "codd",
    "devore",
    "byl",
    "chou",
    "evoloop",
    "sdsr",
    "perrier",
    "tempesti",
    "turmite",
    "sand",
    "immigration",
    "quadlife",
];

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let spelled = names::look_up(text.trim())
            .unwrap_or(text)
            .to_ascii_lowercase()
            .replace(char::is_whitespace, "");
        parse(&spelled).map_err(|reason| {
            let is_name = !starts_like_counts(&spelled) && spelled.contains(char::is_alphabetic);
            let reason = match guess_family(&spelled) {
                Some(LARGER_THAN_LIFE) => format!(
                    "{LARGER_THAN_LIFE} rules are not supported here, only rules with up to eight neighbours"
                ),
                Some(HEXAGONAL_ISOTROPIC) => {
                    format!("{HEXAGONAL_ISOTROPIC} rules are not supported, unless written as a MAP")
                }
                Some(family) => format!(
                    "{family} rules are not supported here, only two-state rules that count neighbours, such as B3/S23"
                ),
                None if is_name => format!("this rule name is not known; {EXPECTED}"),
                None => reason,
            };
            Error::Rule { text: text.to_owned(), reason }
        })
    }
}

/// Parses a rule such as `b3/s23` or `23/3`, or explains why it cannot. `text` must be in lower
/// case, without spaces.
fn parse(text: &str) -> Result<Rule, String> {
    let (counts, neighbourhood) = match (text.strip_suffix('v'), text.strip_suffix('h')) {
        (Some(counts), _) => (counts, Neighbourhood::VonNeumann),
        (_, Some(counts)) => (counts, Neighbourhood::Hexagonal),
        _ => (text, Neighbourhood::Moore),
    };
    let (birth, survival) = split_halves(counts).ok_or(EXPECTED)?;
    let set = |digits: &str| {
        digits.chars().try_fold(0, |set, digit| match digit.to_digit(10) {
            Some(count) if count <= neighbourhood.size() => Ok(set | 1 << count),
            Some(count) => Err(format!(
                "a cell has {} neighbours, so the count cannot be {count}",
                neighbourhood.size()
            )),
            None => Err(EXPECTED.to_owned()),
        })
    };
    Ok(Rule { birth: set(birth)?, survival: set(survival)?, neighbourhood })
}

/// Splits a rule into its birth digits and its survival digits, without the labels `b` and `s`.
/// Returns `None` if `counts` has no separator and does not start with a label.
fn split_halves(counts: &str) -> Option<(&str, &str)> {
    let (first, second) = match counts.split_once(['/', '_']) {
        Some(halves) => halves,
        None if counts.starts_with(['b', 's']) => {
            counts.split_at(counts[1..].find(['b', 's']).map_or(counts.len(), |at| at + 1))
        }
        None => return None,
    };
    // Without the labels B and S, survival comes first.
    let (birth, survival) = if first.starts_with('b') || second.starts_with('s') {
        (first, second)
    } else {
        (second, first)
    };
    Some((birth.strip_prefix('b').unwrap_or(birth), survival.strip_prefix('s').unwrap_or(survival)))
}

/// Returns whether `text` starts as neighbour counts do, such as `b3s23` or `23/3`, and so is not a
/// name. `text` must be in lower case, without spaces.
fn starts_like_counts(text: &str) -> bool {
    match text.as_bytes() {
        [b'b' | b's', b'0'..=b'9' | b'/' | b'_', ..] | [b'b', b's', b'0'..=b'9', ..] => true,
        [b'0'..=b'9' | b'/', ..] => text.contains('/'),
        _ => false,
    }
}

/// Returns whether `text`, which did not parse as a [`Rule`], looks enough like Hensel's notation
/// that that parser's result or error should be used.
pub(super) fn may_be_hensel(text: &str) -> bool {
    let spelled = text.to_ascii_lowercase().replace(char::is_whitespace, "");
    // A rule of plain counts for four or six neighbours is better explained by `Rule`'s error.
    let is_plain_with_suffix = spelled
        .strip_suffix(['h', 'v'])
        .is_some_and(|counts| counts.chars().all(|it| it.is_ascii_digit() || "bs/_".contains(it)));
    starts_like_counts(&spelled)
        && !is_plain_with_suffix
        && guess_family(&spelled).is_none_or(|family| family == ISOTROPIC)
}

/// Guesses the family of a rule that did not parse, and returns the words that go before "rules are
/// not supported" in the error. `text` must be in lower case, without spaces.
fn guess_family(text: &str) -> Option<&'static str> {
    let made_of = |letters: &str| text.chars().all(|c| c.is_ascii_digit() || letters.contains(c));
    let has_number_after = |letter: char| {
        text.match_indices(letter)
            .any(|(at, _)| text[at + 1..].starts_with(|c: char| c.is_ascii_digit()))
    };
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    let is_counts = starts_like_counts(text);
    let first_word = text.split(['-', '_']).next().unwrap_or(text);
    let is_multi_state = |name| MULTI_STATE_NAMES.contains(&&*names::significant_characters(name));
    Some(if is_multi_state(text) || is_multi_state(first_word) {
        "it has more than two states, and such"
    } else if text.starts_with("map") {
        "MAP"
    } else if range::is_spelled_in(text) {
        LARGER_THAN_LIFE
    } else if (is_counts || matches!(text.as_bytes(), [b'g', b'0'..=b'9', ..]))
        && made_of("bsgc/vh-cekainyqjrtwz")
        && (text.matches('/').count() == 2 || has_number_after('g'))
    {
        "Generations"
    } else if text.starts_with('w') && made_of("w") && has_digit {
        "Wolfram's one-dimensional"
    } else if text.ends_with("history") || text.ends_with("super") {
        "History and Super"
    } else if is_counts && text.ends_with('h') && made_of("bs/_h-omp") && !made_of("bs/_h-") {
        HEXAGONAL_ISOTROPIC
    } else if is_counts && made_of("bs/_-cekainyqjrtwzhomp") && !made_of("bs/_h-") {
        ISOTROPIC
    } else {
        return None;
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> String {
        text.parse::<Rule>().map_or_else(|error| error.to_string(), |rule| rule.to_string())
    }

    #[test]
    fn every_spelling_of_life_is_life() {
        for text in [
            "B3/S23",
            "b3s23",
            "S23/B3",
            "s23b3",
            "23/3",
            "B3/23",
            "b3_s32",
            " B3 / S23 ",
            "life",
            "Conway's Life",
        ] {
            assert_eq!(canonical(text), "B3/S23", "{text}");
        }
    }

    #[test]
    fn halves_may_be_empty_and_neighbourhoods_smaller() {
        for (text, rule) in [
            ("B2/S", "B2/S"),
            ("/2", "B2/S"),
            ("B2", "B2/S"),
            ("23/", "B/S23"),
            ("b2s34h", "B2/S34H"),
            ("1/13v", "B13/S1V"),
        ] {
            assert_eq!(canonical(text), rule);
        }
    }

    #[test]
    fn names_are_matched_loosely() {
        for text in ["Day & Night", "day and night", "DayAndNight", "day-and-night", "Day&Night"] {
            assert_eq!(canonical(text), "B3678/S34678");
        }
        for (name, rule) in names::NAMES {
            assert_eq!(name.parse::<crate::AnyRule>().unwrap().to_string(), *rule);
        }
    }

    #[test]
    fn other_families_are_refused_by_name() {
        let families = [
            ("B2-a/S12", "isotropic non-totalistic"),
            ("tlife", "isotropic non-totalistic"),
            ("B2o/S2m34H", "hexagonal isotropic"),
            ("345/2/4", "Generations"),
            ("B2/S/C3", "Generations"),
            ("g4b2s345", "Generations"),
            (
                "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA",
                "MAP",
            ),
            ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
            ("W110", "Wolfram"),
            ("LifeSuper", "Super"),
        ];
        for (text, family) in families {
            assert!(
                canonical(text).contains(family) && canonical(text).contains("not supported"),
                "{}",
                canonical(text)
            );
        }
    }

    #[test]
    fn nonsense_is_explained() {
        assert!(canonical("B9/S23").contains("cannot be 9"));
        assert!(canonical("B5/S2V").contains("4 neighbours"));
        for text in ["", "3", "B3/B4", "S2/S3", "Nonesuch", "é", "bé"] {
            assert!(canonical(text).contains("expected a rule"), "{text}: {}", canonical(text));
        }
    }
}
