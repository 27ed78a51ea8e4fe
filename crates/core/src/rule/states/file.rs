//! Reads Golly's `.rule` files: their sections, and the `@TREE`, `@COLORS` and `@NAMES` among them. The
//! `@TABLE` section is read by [`table`](super::table). `docs/states.md` describes the format.

use super::sections::{LineError, NumberedLine, parse_state_count, section, setting};
use super::table::RuleTable;
use super::tree::DecisionTreeBuilder;
use super::{Colour, DecisionTree, Definition, StateRule, Transition};
use crate::{AnyRule, Error, Result};

/// The most bytes in a rule file.
pub const MOST_RULE_FILE_BYTES: usize = 16 << 20;

/// The section of a rule file that defines the next states, as it was written.
pub(crate) enum RuleSection {
    Table(RuleTable),
    Tree(ListedTree),
}

/// The nodes of a `@TREE` section.
pub(crate) struct ListedTree {
    states: usize,
    pub has_corners: bool,
    /// The level and the entries of each node. The last is the root.
    pub nodes: Vec<(u8, Vec<u32>)>,
}

impl RuleSection {
    /// Reads the first `@TABLE` or `@TREE` section of the rule file `text`.
    pub fn parse(text: &str) -> Result<Self, LineError> {
        match section(text, &["@TABLE", "@TREE"]) {
            Some(((start, "@TABLE"), lines)) => RuleTable::parse(start, &lines).map(Self::Table),
            Some(((start, _), lines)) => ListedTree::parse(start, &lines).map(Self::Tree),
            None => {
                Err((text.lines().count().max(1), "the file has no @TABLE or @TREE".to_owned()))
            }
        }
    }
}

impl ListedTree {
    /// Parses the `lines` of a section whose heading is on line `start`.
    fn parse(start: usize, lines: &[NumberedLine<'_>]) -> Result<Self, LineError> {
        let value = |key: &str| {
            let found =
                lines.iter().take(3).find_map(|&(at, line)| Some((at, setting(line, key)?)));
            found.ok_or_else(|| (start, format!("a tree must start by setting {key}")))
        };
        let (at, text) = value("num_states")?;
        let states = parse_state_count(text).map_err(|reason| (at, reason))?;
        let has_corners = match value("num_neighbors")? {
            (_, "4") => false,
            (_, "8") => true,
            (at, other) => {
                return Err((at, format!("expected 4 or 8 neighbours, found {other:?}")));
            }
        };
        let (at, count) = value("num_nodes")?;
        let mut tree = Self { states, has_corners, nodes: Vec::new() };
        for &(at, line) in &lines[3..] {
            let node = tree.parse_node(line).map_err(|reason| (at, reason))?;
            tree.nodes.push(node);
        }
        if count.parse() != Ok(tree.nodes.len()) {
            return Err((
                at,
                format!("num_nodes is {count}, but the tree has {}", tree.nodes.len()),
            ));
        }
        let wanted = if has_corners { 9 } else { 5 };
        if tree.nodes.last().is_none_or(|root| root.0 != wanted) {
            let reason = format!("the last node is the root, and must have level {wanted}");
            return Err((lines[lines.len() - 1].0, reason));
        }
        Ok(tree)
    }

    /// Parses the line of the next node. The error is the reason for refusal.
    fn parse_node(&self, line: &str) -> Result<(u8, Vec<u32>), String> {
        let number =
            |word: &str| word.parse().map_err(|_| format!("expected a number, found {word:?}"));
        let mut entries: Vec<u32> =
            line.split_whitespace().map(number).collect::<Result<_, _>>()?;
        if entries.len() != self.states + 1 || !(1..=9).contains(&entries[0]) {
            return Err(format!("expected a level from 1 to 9 and {} entries", self.states));
        }
        let level = entries.remove(0) as u8;
        for &entry in &entries {
            if level == 1 && entry as usize >= self.states {
                return Err(format!("state {entry} is beyond the rule's {} states", self.states));
            }
            if level > 1 && self.nodes.get(entry as usize).is_none_or(|node| node.0 != level - 1) {
                return Err(format!("node {entry} is not an earlier node of level {}", level - 1));
            }
        }
        Ok((level, entries))
    }

    fn compile(&self) -> DecisionTree {
        let (mut builder, mut starts) = (DecisionTreeBuilder::default(), Vec::new());
        for (level, entries) in &self.nodes {
            let renumbered =
                |&entry: &u32| if *level == 1 { entry } else { starts[entry as usize] };
            starts.push(builder.add(*level, entries.iter().map(renumbered).collect()));
        }
        builder.finish(starts[starts.len() - 1], self.has_corners)
    }
}

/// Returns the colour of each of so many `states` that the `@COLORS` section of `text` gives. Lines that
/// give none are ignored, as in Golly.
fn parse_colours(text: &str, states: usize) -> Vec<Option<Colour>> {
    let mut colours = vec![None; states];
    for (_, line) in section(text, &["@COLORS"]).map(|(_, lines)| lines).unwrap_or_default() {
        let numbers: Vec<u8> =
            line.split_whitespace().map_while(|word| word.parse().ok()).collect();
        match numbers[..] {
            [_, _, _, _, _, _, ..] => {
                let last = (states - 2).max(1);
                for (step, colour) in colours[1..].iter_mut().enumerate() {
                    let blend = |channel: usize| {
                        let [from, to] = [channel, channel + 3].map(|at| usize::from(numbers[at]));
                        ((from * (last - step) + to * step) / last) as u8
                    };
                    *colour = Some([0, 1, 2].map(blend));
                }
            }
            [state, red, green, blue, ..] if usize::from(state) < states => {
                colours[usize::from(state)] = Some([red, green, blue]);
            }
            _ => {}
        }
    }
    colours
}

impl AnyRule {
    /// Reads a rule from the `text` of one of Golly's `.rule` files. An error calls the file `name`, and
    /// gives the line.
    ///
    /// A file with two states gives an ordinary two-state rule, which does not keep the file's name.
    pub fn from_rule_file(text: &str, name: &str) -> Result<Self> {
        let refuse = |(line, reason): LineError| Error::Rule {
            text: name.to_owned(),
            reason: format!("line {line}: {reason}"),
        };
        if text.len() > MOST_RULE_FILE_BYTES {
            return Err(refuse((1, "a rule file may have at most 16 MiB".to_owned())));
        }
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        let Some(name) = Self::name_in_rule_file(text) else {
            return Err(refuse((1, "expected @RULE and the rule's name".to_owned())));
        };
        let (states, transition) = match RuleSection::parse(text).map_err(refuse)? {
            RuleSection::Table(table) => (table.states, table.compile()),
            RuleSection::Tree(tree) => (tree.states, Transition::Tree(tree.compile())),
        };
        // In a pattern's header, such a name would be read as a suffix or as another rule.
        let mut safe_name = name.replace([':', ','], "_");
        if super::spelling::is_a_spelling(&safe_name) {
            safe_name.push_str("-file");
        }
        let start = name.as_ptr().addr() - text.as_ptr().addr();
        let definition = Definition {
            colours: parse_colours(text, states),
            file: Some([&text[..start], &safe_name, &text[start + name.len()..]].concat()),
            ..Definition::new(safe_name.clone(), states, transition)
        };
        let rule = StateRule(definition.into());
        if states > 2 {
            return Ok(Self::ManyStates(rule));
        }
        let cells = |block: usize| std::array::from_fn(|place| (block >> place & 1) as u8);
        Ok(Self::of_outcomes(|block| rule.next_state(cells(block)) == 1))
    }

    /// Returns the word after `@RULE` in the `text` of a rule file, if there is one.
    #[doc(hidden)]
    pub fn name_in_rule_file(text: &str) -> Option<&str> {
        let rest = text.lines().find_map(|line| line.trim().strip_prefix("@RULE"))?;
        rest.split_whitespace().next().filter(|name| !name.contains(char::is_control))
    }
}

impl StateRule {
    /// Returns the text of the rule file that defines the rule, or `None` if its name describes it in
    /// full, as that of a Generations rule does.
    pub fn rule_file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// Returns the name that the rule's file gives to `state`, if it gives one.
    pub fn state_name(&self, state: u8) -> Option<&str> {
        let (_, lines) = section(self.rule_file()?, &["@NAMES"])?;
        let mut names =
            lines.into_iter().filter_map(|(_, line)| line.split_once(char::is_whitespace));
        names.rfind(|(number, _)| number.parse() == Ok(state)).map(|(_, name)| name.trim())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "@RULE T\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n";

    fn refusal(text: &str) -> String {
        AnyRule::from_rule_file(text, "T.rule").unwrap_err().to_string()
    }

    #[test]
    fn an_error_names_the_file_the_line_and_the_cause() {
        let tree = "@RULE T\n@TREE\nnum_states=3\nnum_neighbors=4\nnum_nodes=2\n1 0 1 2\n";
        let cases = [
            (format!("{HEAD}0,1,0,0,0,3"), "line 6: state 3 is beyond"),
            (format!("{HEAD}0,1,0,0,1"), "line 6: expected 5 inputs and"),
            (format!("{HEAD}0,a,0,0,0,1"), "line 6: \"a\" is neither"),
            (format!("{HEAD}var a={{1,2}}\n0,1,0,0,0,a"), "line 7: the output a"),
            (HEAD.replace("none", "rotate8"), "line 5: vonNeumann has"),
            (HEAD.replace(":3", ":300"), "line 3: expected a number of states"),
            (format!("{tree}2 0 0 1"), "line 7: node 1 is not"),
            (format!("{tree}2 0 0 0"), "line 7: the last node is the root"),
            (tree.to_owned(), "line 5: num_nodes is 2"),
            ("@RULE T\n@COLORS\n".to_owned(), "no @TABLE or @TREE"),
            ("@TABLE\n".to_owned(), "line 1: expected @RULE"),
        ];
        for (text, part) in cases {
            assert!(
                refusal(&text).contains(part) && refusal(&text).contains("T.rule"),
                "{}",
                refusal(&text)
            );
        }
    }

    #[test]
    fn a_name_that_a_header_would_misread_is_changed() {
        let names = [
            ("a:b,c", "a_b_c"),
            ("LifeHistory", "LifeHistory-file"),
            ("23/3", "23/3-file"),
            ("WireWorld", "WireWorld"),
        ];
        for (given, expected) in names {
            let rule =
                AnyRule::from_rule_file(&HEAD.replace("E T", &format!("E {given}")), "").unwrap();
            let text = rule.as_many_states().unwrap().rule_file().unwrap();
            assert_eq!(rule.to_string(), expected);
            assert_eq!(AnyRule::from_rule_file(text, "").unwrap(), rule);
        }
    }

    #[test]
    fn a_table_of_billions_of_lines_is_refused_at_once() {
        let all: Vec<_> = (0..200).map(|state| state.to_string()).collect();
        let variables: String =
            "abcd".chars().map(|it| format!("var {it}={{{}}}\n", all.join(","))).collect();
        let head = HEAD.replace(":3", ":200").replace("vonNeumann", "Moore");
        assert!(
            refusal(&format!("{head}{variables}a,a,b,b,c,c,d,d,0,1")).contains("line 10: with its")
        );
    }

    #[test]
    fn colours_and_names_are_read_and_a_two_state_file_is_an_ordinary_rule() {
        let text = format!(
            "\u{FEFF}{HEAD}@COLORS\r\n0 0 0 9 9 9\r\n0 1 2 3 blue\n7 1 1 1\n@NAMES\n2 the tail"
        );
        let rule = AnyRule::from_rule_file(&text, "").unwrap();
        let rule = rule.as_many_states().unwrap();
        assert_eq!([0, 1, 2].map(|state| rule.colour(state)), [[1, 2, 3], [0; 3], [9; 3]]);
        assert_eq!([1, 2].map(|state| rule.state_name(state)), [None, Some("the tail")]);

        let text = HEAD.replace(":3", ":2").replace("none", "permute") + "010001\n100000";
        assert_eq!(AnyRule::from_rule_file(&text, "").unwrap().to_string(), "B1/S1234V");
    }
}
