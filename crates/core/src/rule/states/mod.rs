//! Rules with more than two states.
//!
//! Start at [`StateRule`], and its [`Transition`], which has a variant for each way of finding the
//! next state. `spelling` parses the rules that a name describes in full, and `marked` defines History,
//! Super and Investigator. A rule `file` has a decision `tree`, or a `table` that `matcher` turns into one.
//! `counting` recognises the rules that
//! can run on a two-state circuit.

mod built_in;
pub(crate) mod counting;
pub(crate) mod file;
mod marked;
mod matcher;
mod sections;
mod spelling;
mod table;
mod tree;

pub(crate) use marked::Marking;
pub(super) use spelling::{generations_over, parse};
pub(crate) use tree::{DecisionTree, FIVE_INPUTS, NINE_INPUTS};

use super::truth::{Truth, truth_of};
use super::{AnyRule, Neighbourhood};
use counting::CountingForm;
use matcher::LineMatcher;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

/// The red, green and blue of a colour.
type Colour = [u8; 3];

/// A rule with 3 to 256 states, on a cell and at most its eight neighbours.
///
/// To get one, parse an [`AnyRule`] or call [`AnyRule::from_rule_file`]. It prints as its name, and is cheap to clone.
///
/// ```
/// let rule: swarlife_core::AnyRule = "B2/S/3".parse()?;
/// assert_eq!((rule.to_string().as_str(), rule.states()), ("/2/3", 3));
/// # Ok::<(), swarlife_core::Error>(())
/// ```
#[derive(Clone)]
pub struct StateRule(Arc<Definition>);

/// Everything that is known about a rule with more than two states.
pub(crate) struct Definition {
    pub name: String,
    pub states: usize,
    pub transition: Transition,
    /// The colour of each state from 0, or `None` where the rule gives none.
    pub colours: Vec<Option<Colour>>,
    /// The text of the rule file, if the rule comes from one.
    pub file: Option<String>,
    /// The rule as a two-state rule and a step for each state, once that has been looked for.
    counting_form: OnceLock<Option<CountingForm>>,
}

/// A way of finding a cell's next state. Each [`Truth`] is the table of a two-state rule.
#[derive(PartialEq, Eq)]
pub(crate) enum Transition {
    /// A Generations rule. State 1 follows the two-state rule, but a cell that fails to survive goes
    /// through all the higher states before it is 0 again.
    Generations(Truth),
    /// A two-state rule whose cells carry marks, which only those in the neighbourhood can see.
    Marked(Marking, Truth, Neighbourhood),
    /// The table of a rule file.
    Tree(DecisionTree),
    /// The table of a rule file, if its tree would be too large.
    Lines(Box<LineMatcher>),
    /// A two-state rule with B0, whose empty space would blink. State 1 is a live cell in an even
    /// generation, and state 2 is a dead cell in an odd one.
    Blinking(Truth),
}

impl Definition {
    /// Defines a rule that has no file and gives no colours.
    pub fn new(name: String, states: usize, transition: Transition) -> Self {
        Self {
            name,
            states,
            transition,
            colours: Vec::new(),
            file: None,
            counting_form: OnceLock::new(),
        }
    }
}

impl From<Definition> for AnyRule {
    fn from(definition: Definition) -> Self {
        Self::ManyStates(StateRule(Arc::new(definition)))
    }
}

/// Returns the outcome in `table` for the cells of `block` for which `is_alive` is true.
#[inline(always)]
fn outcome(table: &Truth, block: [u8; 9], is_alive: impl Fn(u8) -> bool) -> bool {
    let mut index = 0;
    for (place, state) in block.into_iter().enumerate() {
        index |= usize::from(is_alive(state)) << place;
    }
    table[index / 64] >> (index % 64) & 1 == 1
}

/// Returns the colour of `state` under a rule that has so many `states`, and gives no colours.
pub(super) fn default_colour(state: u8, states: usize) -> Colour {
    match usize::from(state).checked_sub(1) {
        Some(age) => [255, (255 * age / (states - 2).max(1)).min(255) as u8, 0],
        None => [48; 3],
    }
}

impl StateRule {
    /// Returns the number of states that a cell can have.
    pub fn states(&self) -> usize {
        self.0.states
    }

    /// Returns the red, green and blue of `state`. Where the rule gives none, state 0 is dark grey and
    /// the others go from red to yellow.
    pub fn colour(&self, state: u8) -> [u8; 3] {
        let given = self.0.colours.get(usize::from(state)).copied().flatten();
        given.unwrap_or_else(|| default_colour(state, self.states()))
    }

    /// Returns the next state of the centre of `block`, which is 3x3 cells in reading order. Every
    /// state in the block must be one of the rule's.
    #[doc(hidden)]
    #[inline(always)]
    pub fn next_state(&self, block: [u8; 9]) -> u8 {
        match &self.0.transition {
            Transition::Tree(tree) => tree.next_state(block),
            Transition::Lines(matcher) => matcher.next_state(block),
            Transition::Generations(table) => match block[4] {
                centre @ (0 | 1) if outcome(table, block, |state| state == 1) => centre | 1,
                0 => 0,
                centre if usize::from(centre) + 1 == self.0.states => 0,
                centre => centre + 1,
            },
            Transition::Marked(marking, table, neighbourhood) => {
                marking.next_state(table, *neighbourhood, block)
            }
            Transition::Blinking(table) if block.contains(&2) => {
                u8::from(outcome(table, block, |state| state == 0))
            }
            Transition::Blinking(table) => 2 * u8::from(!outcome(table, block, |state| state == 1)),
        }
    }

    /// Sets each `next[x]` to the next state of `rows[1][x + 1]`, whose neighbours above and below are
    /// in the other two `rows`.
    #[doc(hidden)]
    pub fn step_row(&self, rows: [&[u8]; 3], next: &mut [u8]) {
        if let Transition::Tree(tree) = &self.0.transition
            && next.len() >= 16
        {
            return tree.step_row(rows, next);
        }
        let [a, b, c] = rows;
        let (a, b, c) = (&a[..next.len() + 2], &b[..next.len() + 2], &c[..next.len() + 2]);
        for (x, next) in next.iter_mut().enumerate() {
            *next = self.next_state([
                a[x],
                a[x + 1],
                a[x + 2],
                b[x],
                b[x + 1],
                b[x + 2],
                c[x],
                c[x + 1],
                c[x + 2],
            ]);
        }
    }

    pub(crate) fn transition(&self) -> &Transition {
        &self.0.transition
    }

    /// Returns the rule as a two-state rule and a step for each state, if it has such a form.
    pub(crate) fn counting_form(&self) -> Option<&CountingForm> {
        self.0.counting_form.get_or_init(|| CountingForm::of(self)).as_ref()
    }
}

impl AnyRule {
    /// Returns the rule that Golly runs on the infinite plane in place of this one, or `None` unless
    /// this one has two states and B0.
    ///
    /// If a full world stays full, the replacement has life and death swapped. Otherwise it has three
    /// states: 1 for the cells that are shown in even generations, and 2 for those in odd ones.
    #[doc(hidden)]
    pub fn without_b0(&self) -> Option<Self> {
        let outcomes = self.two_state_table().ok().filter(|outcomes| outcomes[0])?;
        if outcomes[511] {
            return Some(Self::of_outcomes(|block| !outcomes[511 - block]));
        }
        let table = truth_of(|block| outcomes[block]);
        Some(Definition::new(self.to_string(), 3, Transition::Blinking(table)).into())
    }
}

/// Rules are equal if they have the same name and were defined alike.
impl PartialEq for StateRule {
    fn eq(&self, other: &Self) -> bool {
        let (one, other) = (&self.0, &other.0);
        Arc::ptr_eq(one, other) || one.name == other.name && one.transition == other.transition
    }
}

impl Eq for StateRule {}

impl Hash for StateRule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.name.hash(hasher);
    }
}

impl fmt::Display for StateRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.name)
    }
}

impl fmt::Debug for StateRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StateRule({self})")
    }
}
