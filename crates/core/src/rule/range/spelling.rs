//! Parses the three spellings of Larger than Life, and gives a rule its canonical one.
//!
//! | spelling | Bosco's rule |
//! |---|---|
//! | Golly's | `R5,C0,M1,S34..58,B34..45,NM` |
//! | Evans's | `5,34,45,34,58` |
//! | HROT | `R5,C0,S33-57,B34-45` |
//!
//! Every error in this module is the reason for a refusal. If one part of the text is at fault, it is quoted.

use super::shape::{LETTERS, Shape};
use super::{Counts, RangeDefinition, RangeRule};
use crate::AnyRule;
use crate::rule::states::generations_over;
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

/// The greatest distance at which a cell may count as a neighbour.
const MOST_REACH: i64 = 500;
/// The greatest range of the Gaussian neighbourhood, whose weights grow quickly.
const MOST_GAUSSIAN_RANGE: i64 = 50;
/// The most characters that a rule may have, as in Golly. It limits the size of masks and weights.
const MOST_CHARACTERS: usize = 1999;

/// Returns whether `text` starts as a Larger than Life rule does.
pub(crate) fn is_spelled_in(text: &str) -> bool {
    let start = text.trim_start().trim_start_matches(['R', 'r']).trim_start();
    text.contains(',') && start.starts_with(|it: char| it.is_ascii_digit())
}

/// Parses a rule in any of the three spellings. One of range 1 becomes an ordinary rule if it can.
pub(crate) fn parse(text: &str) -> Result<AnyRule, String> {
    let mut text = text.replace(char::is_whitespace, "").to_ascii_uppercase();
    if text.len() > MOST_CHARACTERS {
        return Err(format!("it has more than {MOST_CHARACTERS} characters"));
    }
    if !text.starts_with('R') {
        let [range, b1, b2, s1, s2] = text.split(',').collect::<Vec<_>>()[..] else {
            return Err("expected five numbers, as in 5,34,45,34,58".to_owned());
        };
        text = format!("R{range},C0,M1,S{s1}..{s2},B{b1}..{b2},NM");
    }
    let rule = RangeRule(Arc::new(parse_parts(&text)?));
    if rule.states() > 2 && rule.has_b0() {
        return Err("a cell in empty space would be born, which needs two states".to_owned());
    }
    Ok(as_ordinary(&rule).unwrap_or(AnyRule::LargerThanLife(rule)))
}

/// Parses Golly's spelling or HROT. `text` must be in upper case, without spaces.
fn parse_parts(text: &str) -> Result<RangeDefinition, String> {
    let (front, neighbourhood) = text.split_once(",N").unwrap_or((text, "M"));
    let mut parts = front.trim_end_matches(',').split(',').peekable();
    let range = labelled_number(parts.next(), 'R', "the range", 1..=MOST_REACH)?;
    let states =
        labelled_number(parts.next(), 'C', "the number of states", 0..=256)?.max(2) as usize;
    let middle = parts.next_if(|part| part.starts_with('M'));
    let middle = middle.map(|part| labelled_number(Some(part), 'M', "M", 0..=1)).transpose()?;
    let (shape, state_weights) = parse_neighbourhood(neighbourhood, range, states)?;
    let mut rule = RangeDefinition {
        name: String::new(),
        states,
        weight_totals: shape.totals(),
        shape,
        counts_centre: middle == Some(1),
        birth: Vec::new(),
        survival: Vec::new(),
        state_weights,
        plan: OnceLock::new(),
    };

    let least_survival = middle.unwrap_or(0);
    let most = match rule.shape.letter {
        'W' | 'G' => rule.possible_sums().end() + least_survival,
        _ => rule.possible_sums().end() - rule.excess_of_a_live_cell(),
    };
    let mut counts_after = |label: char, least: i64| {
        let first = parts.next().unwrap_or_default();
        let mut items = vec![first.strip_prefix(label).ok_or_else(|| expected(label, first))?];
        while let Some(item) = parts.next_if(|it| it.starts_with(|it: char| it.is_ascii_digit())) {
            items.push(item);
        }
        parse_counts(&items, middle.is_some(), least..=most)
            .map_err(|reason| format!("in \"{label}{}\", {reason}", items.join(",")))
    };
    rule.survival = counts_after('S', least_survival)?;
    rule.birth = counts_after('B', 0)?;
    if let Some(extra) = parts.next() {
        return Err(expected('N', extra));
    }
    rule.name = canonical_name(&rule, middle, neighbourhood);
    Ok(rule)
}

/// Returns the reason for refusing the part `found`, where one that starts with `label` belongs.
fn expected(label: char, found: &str) -> String {
    let found = if found.is_empty() { "nothing".to_owned() } else { format!("{found:?}") };
    format!(
        "expected a part that starts with {label}, as in R5,C0,M1,S34..58,B34..45,NM, but found {found}"
    )
}

/// Parses decimal digits. A number that is too large becomes the largest there is.
fn parse_number(digits: &str) -> Option<i64> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(i64::MAX))
}

/// Parses a `part` such as `R5`, which is `label` and a number in `allowed`. `meaning` names that number.
fn labelled_number(
    part: Option<&str>,
    label: char,
    meaning: &str,
    allowed: RangeInclusive<i64>,
) -> Result<i64, String> {
    let part = part.unwrap_or_default();
    let digits = part.strip_prefix(label).ok_or_else(|| expected(label, part))?;
    parse_number(digits).filter(|number| allowed.contains(number)).ok_or_else(|| {
        format!("in {part:?}, {meaning} must be from {} to {}", allowed.start(), allowed.end())
    })
}

/// Parses the `items` after `S` or `B`, whose counts must be in `allowed`. Golly's spelling has one item
/// such as `34..58`, and HROT has any number such as `2` or `5-9`.
fn parse_counts(
    items: &[&str],
    is_gollys: bool,
    allowed: RangeInclusive<i64>,
) -> Result<Counts, String> {
    let form = match is_gollys {
        true => "expected one interval such as 34..58, since the rule has M",
        false => "expected counts such as 2,5-9, since the rule has no M",
    };
    let mut intervals = Vec::new();
    for &item in items.iter().filter(|_| is_gollys || items != [""]) {
        let (first, last) = match is_gollys {
            true => item.split_once("..").filter(|_| items.len() == 1).ok_or(form)?,
            false => item.split_once('-').unwrap_or((item, item)),
        };
        let (first, last) = parse_number(first).zip(parse_number(last)).ok_or(form)?;
        if first > last {
            return Err("an interval must start with its lower count".to_owned());
        }
        if !allowed.contains(&first) || !allowed.contains(&last) {
            let (least, most) = allowed.into_inner();
            return Err(format!("a count in this neighbourhood must be from {least} to {most}"));
        }
        intervals.push((first, last));
    }
    intervals.sort_unstable();
    let mut counts = Counts::new();
    for (first, last) in intervals {
        match counts.last_mut() {
            Some(before) if first <= before.end() + 1 => {
                *before = *before.start()..=last.max(*before.end());
            }
            _ => counts.push(first..=last),
        }
    }
    Ok(counts)
}

/// Parses the `text` after `N`, and returns the shape with any weights of the states.
fn parse_neighbourhood(text: &str, range: i64, states: usize) -> Result<(Shape, Vec<i64>), String> {
    let refusal = |reason: String| format!("in {:?}, {reason}", format!("N{text}"));
    let mut characters = text.chars();
    let (letter, rest) = (characters.next().unwrap_or(' '), characters.as_str());
    let mut shape = Shape { letter, range, listed: Vec::new(), is_triangular: letter == 'L' };
    if !matches!(letter, '@' | 'W') {
        let most_range = if letter == 'G' { MOST_GAUSSIAN_RANGE } else { MOST_REACH / 2 };
        return match letter {
            _ if !LETTERS.contains(letter) || !rest.is_empty() => Err(refusal(format!(
                "expected one of the characters {LETTERS}, or @ and a mask, or W and weights"
            ))),
            'G' | 'L' if range > most_range => {
                Err(refusal(format!("this neighbourhood's range must be at most {most_range}")))
            }
            _ => Ok((shape, Vec::new())),
        };
    }

    // A final H only tells a viewer to draw hexagons.
    shape.is_triangular = rest.ends_with('L');
    let rest = rest.strip_suffix(['H', 'L']).unwrap_or(rest);
    let (digits, state_digits) = match rest.split_once(',').filter(|_| letter == 'W') {
        Some((digits, state_digits)) => (digits, Some(state_digits)),
        None => (rest, None),
    };
    let values_of = |digits: &str| -> Result<Vec<i64>, String> {
        let value = |digit: char| {
            let value = digit.to_digit(16).map(i64::from);
            value.ok_or_else(|| refusal(format!("{digit:?} is not a hexadecimal digit")))
        };
        digits.chars().map(value).collect()
    };
    shape.listed = listed_weights(letter, &values_of(digits)?, range).map_err(refusal)?;
    let state_weights = values_of(state_digits.unwrap_or_default())?;
    if state_digits.is_some() && state_weights.len() != states {
        let found = state_weights.len();
        return Err(refusal(format!("expected a digit for each of {states} states, not {found}")));
    }
    Ok((shape, state_weights))
}

/// Returns the weight of each cell of the square, from the hexadecimal `digits` after `@` or `W`.
fn listed_weights(letter: char, digits: &[i64], range: i64) -> Result<Vec<i64>, String> {
    let (cells, found) = ((2 * range as usize + 1).pow(2), digits.len());
    if letter == '@' {
        if found != cells / 4 {
            return Err(format!("a mask of range {range} has {} digits, not {found}", cells / 4));
        }
        let mut bits: Vec<i64> =
            digits.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| digit >> bit & 1)).collect();
        bits.insert(cells / 2, 0);
        return Ok(bits);
    }
    if found != cells && found != 2 * cells {
        let both = 2 * cells;
        return Err(format!(
            "the weights of range {range} have {cells} or {both} digits, not {found}"
        ));
    }
    // The top bit of a weight is its sign.
    let sign = if found == cells { 0x8 } else { 0x80 };
    let values = digits.chunks(found / cells).map(|it| it.iter().fold(0, |sum, it| 16 * sum + it));
    Ok(values.map(|value| if value >= sign { sign - value } else { value }).collect())
}

/// Returns the spelling that Golly gives `rule`. `middle` is the number after `M`, which HROT lacks, and
/// `neighbourhood` is the text after `N`.
fn canonical_name(rule: &RangeDefinition, middle: Option<i64>, neighbourhood: &str) -> String {
    let spell = |interval: &RangeInclusive<i64>| match (interval.start(), interval.end()) {
        (first, last) if middle.is_some() => format!("{first}..{last}"),
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    };
    let [survival, birth] = [&rule.survival, &rule.birth]
        .map(|counts| counts.iter().map(spell).collect::<Vec<_>>().join(","));
    let start = format!("R{},C{}", rule.shape.range, if rule.states > 2 { rule.states } else { 0 });
    match (middle, neighbourhood) {
        (Some(middle), _) => format!("{start},M{middle},S{survival},B{birth},N{neighbourhood}"),
        (None, "M") => format!("{start},S{survival},B{birth}"),
        (None, _) => format!("{start},S{survival},B{birth},N{neighbourhood}"),
    }
}

/// Returns the two-state or Generations rule on a 3x3 block that equals `rule`, if there is one.
fn as_ordinary(rule: &RangeRule) -> Option<AnyRule> {
    let definition = rule.definition();
    let weight_of = |state: usize| definition.weight_of_state(state);
    let ignores_decay = (2..rule.states()).all(|state| weight_of(state) == weight_of(0));
    if rule.reach() > 1 || rule.is_triangular() || !ignores_decay {
        return None;
    }
    let weights: Vec<i64> = (-1..=1).flat_map(|dy| definition.shape.row(dy)).collect();
    let base = AnyRule::of_outcomes(|block| {
        let sum = (0..9).map(|cell| weights[cell] * weight_of(block >> cell & 1)).sum();
        definition.lives(block >> 4 & 1 == 1, sum)
    });
    generations_over(&base, rule.states())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> String {
        text.parse::<AnyRule>().map_or_else(|error| error.to_string(), |rule| rule.to_string())
    }

    #[test]
    fn every_spelling_gives_gollys_own() {
        let bosco = "R5,C0,M1,S34..58,B34..45,NM";
        let spellings = [
            ("r5, c2, m1, s34..58, b34..45, nm", bosco),
            ("5,34,45,34,58", bosco),
            ("Bosco's rule", bosco),
            ("R5,C1,S33-57,B34-45,NM", "R5,C0,S33-57,B34-45"),
            ("R2,C4,S9,2,3-5,4,B7-7,", "R2,C4,S2-5,9,B7"),
            ("R2,C2,S,B,N+", "R2,C0,S,B,N+"),
            ("R2,C0,S1,B2,N@a5f00fh", "R2,C0,S1,B2,N@A5F00FH"),
            ("R1,C3,S1,B2,NW191101111,012l", "R1,C3,S1,B2,NW191101111,012L"),
            ("R1,C0,M1,S3..4,B3..3,NM", "B3/S23"),
            ("R1,C2,S0,B1,NN", "B1/S0V"),
            ("R1,C3,S,B2", "/2/3"),
        ];
        for (given, expected) in spellings {
            assert_eq!([canonical(given), canonical(expected)], [expected; 2]);
        }
    }

    #[test]
    fn a_refusal_quotes_the_part_at_fault() {
        let refusals = [
            ("R501,C0,S1,B1", "\"R501\", the range must be from 1 to 500"),
            ("R99999999999999999999,C0,S1,B1", "from 1 to 500"),
            ("R2,C257,S1,B1", "\"C257\""),
            ("R2,C0,M2,S1..2,B1..2,NM", "\"M2\""),
            ("R2,C0,S1,25,B1", "\"S1,25\", a count in this neighbourhood must be from 0 to 24"),
            ("R2,C0,M1,S0..2,B1..2,NM", "\"S0..2\", a count in this neighbourhood must be from 1"),
            (
                "R2,C0,M1,S1..2,B1..14,NN",
                "\"B1..14\", a count in this neighbourhood must be from 0 to 13",
            ),
            ("R2,C0,S5-3,B1", "\"S5-3\", an interval must start"),
            ("R2,C0,S1..2,B1", "\"S1..2\", expected counts such as"),
            ("R2,C0,M0,S1-2,B1..2", "\"S1-2\", expected one interval"),
            ("R2,C0,B1,S1", "starts with S"),
            ("R2,C0,S1", "starts with B"),
            ("R2,C0,S1,B1,X", "starts with N"),
            ("R2,C0,S1,B1,NQ", "\"NQ\""),
            ("R2,C0,S1,B1,N@FFF", "has 6 digits, not 3"),
            ("R2,C0,S1,B1,N@FFFFFé", "'é' is not"),
            ("R1,C0,S1,B1,NW1111", "9 or 18 digits, not 4"),
            ("R1,C3,S1,B1,NW111111111,01", "each of 3 states, not 2"),
            ("R51,C0,S1,B1,NG", "at most 50"),
            ("R251,C0,S1,B1,NL", "at most 250"),
            ("R2,C3,S1,B0", "needs two states"),
            ("5,34,45,34", "five numbers"),
        ];
        for (given, cause) in refusals {
            assert!(canonical(given).contains(cause), "{}", canonical(given));
        }
    }
}
