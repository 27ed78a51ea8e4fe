//! Decides what the states in a pattern's file mean, and checks them against its rule.
//!
//! The rule may not be known until the cells have been read. Its file may follow them, and a History
//! pattern needs its seven states only if it has state 6. So a reader takes any state at first, notes
//! it in [`StatesSeen`], and calls [`settle_rule`] at the end.

use crate::error::Result;
use crate::notation::{split_rule, two_state_base, without_history};
use crate::options::FileRule;
use crate::planes::beyond_rule;
use crate::reader::Reader;
use crate::rule_lookup::{EmbeddedRule, look_up, spelled_rule};
use crate::{Error, Position, ReadOptions};

/// The state of a History rule that kills its neighbours. The others only mark cells.
pub(super) const KILLING_STATE: usize = 6;

/// The meaning of cell states above 1 in a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StateMeaning {
    /// The file has only the states 0 and 1.
    Two,
    /// The higher states are marks on cells, as in LifeHistory. The odd ones are live.
    History,
    /// The states mean what they do in `History`, unless the file has [`KILLING_STATE`]. They then
    /// all mean what they do in `Many`.
    HistoryOrMany,
    /// The states count how long a cell has lived, as in MCell. All but 0 are live.
    Ages,
    /// The states are those of the rule, and are kept.
    Many,
}

impl StateMeaning {
    /// Returns the meaning of the states in an RLE or macrocell file that states `rule`.
    pub fn of(rule: Option<&FileRule>, options: &ReadOptions) -> Self {
        let name = rule.map(|rule| split_rule(&rule.text).0);
        match name {
            _ if options.states_of_given_rule() > 2 => Self::Many,
            Some(name) if options.looks_up_rules() => {
                match spelled_rule(name, options.keep_marks) {
                    Some(Err(_)) => Self::Two,
                    Some(Ok(rule)) if rule.states() == 2 => match two_state_base(name) {
                        Some(_) => Self::HistoryOrMany,
                        None => Self::Two,
                    },
                    _ => Self::Many,
                }
            }
            Some(name) if without_history(name).is_some() => Self::History,
            _ => Self::Two,
        }
    }

    /// Returns the state that a cell gets if its file has `state` for it, or `None` if there is no
    /// such state. Fails for [`KILLING_STATE`] where only two states can be kept.
    pub fn kept_state(self, state: usize) -> Result<Option<u8>> {
        Ok(match (self, state) {
            (Self::Many, _) => Some(state.try_into().map_err(|_| {
                Error::new(format!("state {state} is beyond any rule, since the highest is 255"))
            })?),
            (_, 0 | 1) | (Self::Ages, _) => Some((state > 0).into()),
            (Self::History | Self::HistoryOrMany, 2..KILLING_STATE) => Some(state as u8 % 2),
            (Self::History, KILLING_STATE) => {
                return Err(Error::new(
                    "state 6 (F) kills its neighbours, so this History pattern cannot be read as two states",
                ));
            }
            _ => None,
        })
    }
}

/// Each state that was higher than all before it in a file, with the position where it first occurred.
#[derive(Default)]
pub(super) struct StatesSeen(Vec<(u8, Position)>);

impl StatesSeen {
    /// Notes a cell in `state`. `position` is called only if the state is the highest so far.
    #[inline]
    pub fn note(&mut self, state: u8, position: impl FnOnce() -> Position) {
        if state > self.0.last().map_or(1, |&(highest, _)| highest) {
            self.0.push((state, position()));
        }
    }

    /// Fails at the first cell whose state a rule with this many `states` lacks.
    pub fn check(&self, states: usize) -> Result<()> {
        match self.0.iter().find(|&&(state, _)| usize::from(state) >= states) {
            Some(&(state, position)) => Err(beyond_rule(state.into(), states).at(position)),
            None => Ok(()),
        }
    }
}

/// Finds the rule for cells whose states have all been kept, stores it in `reader`, and checks the
/// states in `seen` against it. `rule` is what the file states, and `embedded` is any rule file in it.
pub(super) fn settle_rule(
    reader: &mut Reader<'_>,
    rule: Option<&FileRule>,
    embedded: Option<&EmbeddedRule>,
    seen: &StatesSeen,
) -> Result<()> {
    let options = reader.options;
    let Some(rule) = rule.filter(|_| options.looks_up_rules()) else {
        return seen.check(options.states_of_given_rule());
    };
    let found = look_up(split_rule(&rule.text).0, true, embedded, &options.rule_folders);
    let found = found.map_err(|error| rule.refusal(error))?;
    seen.check(reader.settled_rule.insert(found).states())
}
