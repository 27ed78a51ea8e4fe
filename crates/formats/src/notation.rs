//! Golly's notation for a rule in a bounded world, such as `B3/S23:T100,80`.
//!
//! The part after the colon is the suffix. Its letter is the topology: P for a plane, T for a
//! torus, K for a Klein bottle, C for a cross-surface and S for a sphere. The width and height
//! follow. After either, `*` marks twisted edges, and a signed number is a shift. A size of 0 means
//! infinite.

use crate::Error;
use std::fmt;
use std::str::FromStr;
use swarlife_core::{AnyRule, Edges, Rule, Topology, Tube};

/// An outer-totalistic rule and, if it has a suffix such as `:T100,80`, the board that it
/// describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleAndBounds {
    /// The birth and survival rule.
    pub rule: Rule,
    /// The board that the suffix describes. `None` if there is no suffix.
    pub bounds: Option<Bounds>,
}

/// A rule of any family, with the board or tube (a world that is infinite in only one direction)
/// that its suffix, such as `:T100,80`, describes. It is the more general form of
/// [`RuleAndBounds`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorldRule {
    /// The rule, without the suffix that gives the board's size and topology.
    pub rule: AnyRule,
    /// The board that the rule's suffix, such as `:T100,80`, describes, if it bounds both
    /// directions.
    pub bounds: Option<Bounds>,
    /// The world that the rule's suffix describes if it is infinite in only one direction, as with
    /// `:T0,80`.
    pub tube: Option<Tube>,
}

impl WorldRule {
    /// Returns whether the rule has a suffix such as `:T100,80`, and so describes a world with
    /// edges.
    pub fn has_suffix(&self) -> bool {
        self.bounds.is_some() || self.tube.is_some()
    }

    /// Parses `suffix`, such as `T100,80` without the colon, and returns this rule with that size
    /// and topology in place of its own.
    pub(crate) fn with_suffix(self, suffix: &str) -> Result<Self, Error> {
        Ok(match parse_tube(suffix) {
            Some(tube) => Self { bounds: None, tube: Some(tube), ..self },
            None => Self { bounds: Some(suffix.parse()?), tube: None, ..self },
        })
    }
}

/// Parses a suffix such as `T0,80`, in which exactly one size is 0, as a world that is infinite in
/// that direction. Returns `None` for any other suffix.
fn parse_tube(suffix: &str) -> Option<Tube> {
    let suffix = suffix.replace(char::is_whitespace, "").to_ascii_uppercase();
    let (letter, sides) =
        suffix.split_at_checked(1).filter(|(letter, _)| ["P", "T"].contains(letter))?;
    let (edges, girth) = match sides.split_once(',')? {
        ("0", girth) => (Edges::TopBottom, girth),
        (girth, "0") => (Edges::LeftRight, girth),
        _ => return None,
    };
    Some(Tube::new(edges, girth.parse().ok().filter(|_| !girth.starts_with('+'))?, letter == "T"))
}

impl From<RuleAndBounds> for WorldRule {
    fn from(RuleAndBounds { rule, bounds }: RuleAndBounds) -> Self {
        Self { rule: rule.into(), bounds, tube: None }
    }
}

impl FromStr for WorldRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, suffix) = split_rule(text);
        let rule = two_state_base(name).map_or_else(|| name.parse(), Ok)?;
        let plain = Self { rule, ..Self::default() };
        match suffix {
            Some(suffix) => plain.with_suffix(suffix),
            None => Ok(plain),
        }
    }
}

impl fmt::Display for WorldRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.rule)?;
        match (self.bounds, self.tube) {
            (Some(bounds), _) => write!(f, ":{bounds}"),
            (_, Some(tube)) => write!(f, ":{tube}"),
            _ => Ok(()),
        }
    }
}

/// The size and topology of a bounded world. As text it is a suffix without the colon: `T100,80`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    /// The number of cells in a row.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// How the edges are joined.
    pub topology: Topology,
}

/// Returns `name` without its ending `History`, or `None` if it has no such ending. A rule such as
/// `LifeHistory` is the base rule with extra states that only mark cells.
pub(crate) fn without_history(name: &str) -> Option<&str> {
    let name = name.trim_end();
    let (rule, ending) = name.split_at_checked(name.len().checked_sub("history".len())?)?;
    ending.eq_ignore_ascii_case("history").then_some(rule)
}

/// Returns the two-state rule whose cells a rule such as `LifeHistory` marks, or `None` if `name` is
/// not that of a History rule.
pub(crate) fn two_state_base(name: &str) -> Option<AnyRule> {
    without_history(name)?.parse().ok().filter(AnyRule::is_life_like)
}

/// Parses the name of an outer-totalistic rule, which has no suffix. A name such as `LifeHistory` is
/// read as its base rule.
pub(crate) fn parse_rule(name: &str) -> swarlife_core::Result<Rule> {
    without_history(name).and_then(|rule| rule.parse().ok()).map_or_else(|| name.parse(), Ok)
}

/// Splits `text` at the colon into a rule's name and its suffix. A suffix such as `:T0,0` is
/// infinite both ways, so it is returned as `None`.
pub(crate) fn split_rule(text: &str) -> (&str, Option<&str>) {
    let Some((name, suffix)) = text.split_once(':') else { return (text, None) };
    let sides = suffix.trim_start().strip_prefix(['P', 'p', 'T', 't']).unwrap_or_default();
    let is_infinite = ["0", "0,0"].contains(&sides.replace(char::is_whitespace, "").as_str());
    (name, (!is_infinite).then_some(suffix))
}

/// Returns the first rule that some free `text`, such as a comment, clearly mentions.
///
/// `2/3` and `Maze` are usually not rules. So a word counts only if it has the labels B and S, ends
/// in `Life`, or comes after the word `rule` or the directive `R`.
pub(crate) fn mentioned_rule(text: &str) -> Option<AnyRule> {
    let text = text.to_ascii_lowercase();
    let words = text.split(|it: char| it.is_whitespace() || ",;:=()[]\"".contains(it));
    let mut previous = "";
    for word in words.map(|word| word.trim_end_matches('.')).filter(|word| !word.is_empty()) {
        let is_announced = ["r", "rule", "rules", "rulestring"].contains(&previous);
        let has_labels = matches!(word.as_bytes(), [b'b' | b's', b'0'..=b'8', ..])
            && word.contains('b')
            && word.contains('s');
        // The word `Life` alone is more often the game than the rule.
        let is_name = word.ends_with("life") && word != "life";
        if (is_announced || has_labels || is_name)
            && let Ok(rule) = word.parse()
        {
            return Some(rule);
        }
        previous = word;
    }
    // A name of several words counts only if it ends the text.
    text.split_once("rule")?.1.trim_matches([' ', ':', '=', '.']).parse().ok()
}

impl FromStr for RuleAndBounds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (name, suffix) = split_rule(text);
        Ok(Self { rule: parse_rule(name)?, bounds: suffix.map(str::parse).transpose()? })
    }
}

impl fmt::Display for RuleAndBounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.rule)?;
        self.bounds.map_or(Ok(()), |bounds| write!(f, ":{bounds}"))
    }
}

/// The width or the height in a rule's suffix such as `:K100*,80`, with the twist and shift of the
/// two edges of that length.
#[derive(Clone, Copy)]
struct SuffixSide {
    length: usize,
    twisted: bool,
    shift: i64,
}

/// The error message for a malformed suffix of a rule, the part that gives the board's size and
/// topology.
const EXPECTED: &str = "expected P, T, K, C or S and a size, as in :T100,80";

/// Parses one size of a rule's suffix, such as `100`, `100*` or `100+3`. The error is the reason
/// for refusal.
fn parse_side(text: &str) -> Result<SuffixSide, &'static str> {
    let (length, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
    let digits = length.strip_suffix('*').unwrap_or(length);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(EXPECTED);
    }
    let cells: i64 = digits.parse().map_err(|_| "the size is too large")?;
    if cells == 0 {
        return Err(
            "a 0 makes the world infinite in one direction, which is not supported here: only for P and T, with no shift, and under 2^32 cells the other way",
        );
    }
    let shift = if shift.is_empty() { 0 } else { shift.parse::<i64>().map_err(|_| EXPECTED)? };
    Ok(SuffixSide { length: cells as usize, twisted: digits != length, shift: shift % cells })
}

/// Returns the topology that the `letter` of a rule's suffix, such as the T of `:T100,80`, stands
/// for, given the twists and shifts on its width (`across`) and its height (`down`). The error is
/// the reason for refusal.
fn topology(letter: char, across: SuffixSide, down: SuffixSide) -> Result<Topology, &'static str> {
    let shifted = match (across.shift, down.shift) {
        (0, 0) => None,
        (shift, 0) => Some((Edges::TopBottom, shift)),
        (0, shift) => Some((Edges::LeftRight, shift)),
        _ => return Err("only one pair of edges can be shifted"),
    };
    let twisted = if across.twisted { Edges::TopBottom } else { Edges::LeftRight };
    match (letter, shifted) {
        ('K', _) if across.twisted && down.twisted => {
            Err("a Klein bottle has one twist; C has two")
        }
        ('K', Some((edges, _))) if edges != twisted => {
            Err("a Klein bottle's shift must be on its twisted edges")
        }
        ('K', _) => Ok(Topology::Klein { twisted, shifted: shifted.is_some() }),
        ('P' | 'T' | 'C' | 'S', _) if across.twisted || down.twisted => Err("only K takes a *"),
        ('T', Some((edges, shift))) => Ok(Topology::ShiftedTorus { edges, shift }),
        ('P' | 'C' | 'S', Some(_)) => Err("only T and K take a shift"),
        ('P', _) => Ok(Topology::Plane),
        ('T', _) => Ok(Topology::Torus),
        ('C', _) => Ok(Topology::CrossSurface),
        ('S', _) => Ok(Topology::Sphere),
        _ => Err(EXPECTED),
    }
}

impl FromStr for Bounds {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let refuse =
            |reason: &str| Error::new(format!("bounded grid {:?}: {reason}", format!(":{text}")));
        let mut characters = text.chars().filter(|character| !character.is_whitespace());
        let letter = characters.next().ok_or_else(|| refuse(EXPECTED))?.to_ascii_uppercase();
        let sides: String = characters.collect();
        let (across, down) = sides.split_once(',').unwrap_or((&sides, ""));
        let across = parse_side(across).map_err(refuse)?;
        let down = if down.is_empty() {
            SuffixSide { twisted: false, shift: 0, ..across }
        } else {
            parse_side(down).map_err(refuse)?
        };
        let topology = topology(letter, across, down).map_err(refuse)?;
        topology
            .check_size(across.length, down.length)
            .map_err(|error| refuse(&error.to_string()))?;
        Ok(Self { width: across.length, height: down.length, topology })
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (letter, edges, mark) = match self.topology {
            Topology::Sphere => return write!(f, "S{}", self.width),
            Topology::ShiftedTorus { edges, shift } => ('T', edges, format!("{shift:+}")),
            Topology::Klein { twisted, shifted } => {
                ('K', twisted, if shifted { "*+1" } else { "*" }.to_owned())
            }
            Topology::CrossSurface => ('C', Edges::TopBottom, String::new()),
            Topology::Torus => ('T', Edges::TopBottom, String::new()),
            _ => ('P', Edges::TopBottom, String::new()),
        };
        match edges {
            Edges::TopBottom => write!(f, "{letter}{}{mark},{}", self.width, self.height),
            Edges::LeftRight => write!(f, "{letter}{},{}{mark}", self.width, self.height),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> String {
        text.parse::<RuleAndBounds>()
            .map_or_else(|error| error.to_string(), |rule| rule.to_string())
    }

    #[test]
    fn suffixes_are_spelled_as_golly_spells_them() {
        let spellings = [
            ("p7", "P7,7"),
            ("t10, 6", "T10,6"),
            ("T10+13,6", "T10+3,6"),
            ("T10+0,6-2", "T10,6-2"),
            ("T10+2", "T10+2,10"),
            ("K10,6", "K10,6*"),
            ("K10*", "K10*,10"),
            ("K10*+3,6", "K10*+1,6"),
            ("c4,3", "C4,3"),
            ("S5", "S5"),
        ];
        for (given, expected) in spellings {
            assert_eq!(canonical(&format!("LifeHistory:{given}")), format!("B3/S23:{expected}"));
        }
    }

    #[test]
    fn unsupported_suffixes_are_refused() {
        let refusals = [
            ("T0,68", "infinite"),
            ("", "expected"),
            ("T", "expected"),
            ("Q5", "expected"),
            ("T5,5,5", "expected"),
            ("S4,5", "square"),
            ("T5+1,5+1", "one pair"),
            ("K9*+1,6", "even"),
            ("K10+1,6*", "twisted"),
            ("T5*,5", "only K"),
            ("P5+1,5", "shift"),
            ("K5*,5*", "one twist"),
            ("T99999999999999999999", "too large"),
        ];
        for (given, reason) in refusals {
            let message = canonical(&format!("B3/S23:{given}"));
            assert!(message.contains(reason), "{given}: {message}");
        }
    }
}
