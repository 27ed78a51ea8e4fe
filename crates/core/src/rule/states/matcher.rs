//! Makes a rule table quick to run: as a decision tree if that is small enough, and otherwise as sets of
//! lines that are intersected for each cell.

use super::table::RuleTable;
use super::tree::{DecisionTreeBuilder, FIVE_INPUTS, NINE_INPUTS};
use super::{DecisionTree, Transition};
use rustc_hash::FxHashMap;

/// The most words of line sets that are intersected in trying to build a tree. They take some tenths of
/// a second.
const MOST_WORK: usize = 1 << 28;
/// The most words that the nodes of an unfinished tree and their line sets may take.
const MOST_WORDS: usize = 1 << 23;

/// A table as sets of lines, with one bit for each line.
#[derive(PartialEq, Eq)]
pub(crate) struct LineMatcher {
    /// For each place in a 3x3 block and each state, the set of the lines that allow that state there.
    allowing: [Vec<Vec<u64>>; 9],
    outputs: Vec<u8>,
}

impl RuleTable {
    /// Returns the quickest way of running the table.
    pub(super) fn compile(&self) -> Transition {
        let matcher = LineMatcher::new(self);
        let has_corners = self.places.iter().any(|place| !FIVE_INPUTS.contains(place));
        matcher
            .to_tree(has_corners)
            .map_or_else(|| Transition::Lines(matcher.into()), Transition::Tree)
    }
}

impl LineMatcher {
    pub(super) fn new(table: &RuleTable) -> Self {
        let allowing = std::array::from_fn(|place| {
            let mut by_state = vec![vec![0; table.lines.len().div_ceil(64)]; table.states];
            for (number, line) in table.lines.iter().enumerate() {
                for &state in &table.sets[line.inputs[place] as usize] {
                    by_state[usize::from(state)][number / 64] |= 1 << (number % 64);
                }
            }
            by_state
        });
        Self { allowing, outputs: table.lines.iter().map(|line| line.output).collect() }
    }

    /// Returns the next state of the centre of `block`, which is 3x3 cells in reading order.
    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        let sets: [&[u64]; 9] =
            std::array::from_fn(|at| &self.allowing[at][usize::from(block[at])][..]);
        let matching = |word: usize| sets.iter().fold(u64::MAX, |lines, set| lines & set[word]);
        self.first_output((0..sets[0].len()).map(matching)).unwrap_or(block[4])
    }

    /// Returns the output of the first line in the set `lines`, or `None` if that is empty.
    fn first_output(&self, lines: impl Iterator<Item = u64>) -> Option<u8> {
        let (word, lines) = lines.enumerate().find(|&(_, lines)| lines != 0)?;
        Some(self.outputs[64 * word + lines.trailing_zeros() as usize])
    }

    /// Returns the table as a decision tree, or `None` if that would be too large.
    fn to_tree(&self, has_corners: bool) -> Option<DecisionTree> {
        let places: &[usize] = if has_corners { &NINE_INPUTS } else { &FIVE_INPUTS };
        let mut search = TreeSearch {
            matcher: self,
            builder: DecisionTreeBuilder::default(),
            known: FxHashMap::default(),
            work: 0,
            words: 0,
        };
        let root = search.node(places, vec![u64::MAX; self.outputs.len().div_ceil(64)])?;
        Some(search.builder.finish(root, has_corners))
    }
}

/// The state of building a decision tree from its root down.
struct TreeSearch<'a> {
    matcher: &'a LineMatcher,
    builder: DecisionTreeBuilder,
    /// The node for each level and each set of lines that still match there.
    known: FxHashMap<(usize, Vec<u64>), u32>,
    /// The work so far, which [`MOST_WORK`] limits.
    work: usize,
    /// The memory so far, which [`MOST_WORDS`] limits.
    words: usize,
}

impl TreeSearch<'_> {
    /// Returns the node that looks at the cells in `places`, when the earlier cells have left the set
    /// `lines` matching. Returns `None` if a limit has been reached.
    fn node(&mut self, places: &[usize], lines: Vec<u64>) -> Option<u32> {
        let key = (places.len(), lines);
        if let Some(&node) = self.known.get(&key) {
            return Some(node);
        }
        let by_state = &self.matcher.allowing[places[0]];
        self.work += by_state.len() * (key.1.len() + 16);
        self.words += by_state.len() + key.1.len() + 16;
        if self.work > MOST_WORK || self.words > MOST_WORDS {
            return None;
        }
        let mut entries = Vec::with_capacity(by_state.len());
        for (state, allowing) in (0..=u8::MAX).zip(by_state) {
            let matching = key.1.iter().zip(allowing).map(|(one, other)| one & other);
            entries.push(match &places[1..] {
                [] => self.matcher.first_output(matching).unwrap_or(state).into(),
                rest => self.node(rest, matching.collect())?,
            });
        }
        let node = self.builder.add(places.len() as u8, entries);
        self.known.insert(key, node);
        Some(node)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cells::soup::mix;
    use crate::rule::states::file::RuleSection;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::config(100))]

        #[test]
        fn sets_of_lines_give_what_the_tree_does(rule in crate::testing::state_rules()) {
            let rule = rule.as_many_states().unwrap();
            if let Some(Ok(RuleSection::Table(table))) = rule.rule_file().map(RuleSection::parse) {
                let matcher = LineMatcher::new(&table);
                for number in 0..500 {
                    let block = std::array::from_fn(|at| (mix(9 * number + at as u64) % 3) as u8);
                    prop_assert_eq!(matcher.next_state(block), rule.next_state(block));
                }
            }
        }
    }
}
