//! Rules that care where the live neighbours are, and Golly's `MAP` spelling, which suits any of them.

use super::{Neighbourhood, Rule, hensel};
use crate::circuit::{Truth, truth_of};
use std::fmt;

const BASE_64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/// From the smallest.
const NEIGHBOURHOODS: [Neighbourhood; 3] =
    [Neighbourhood::VonNeumann, Neighbourhood::Hexagonal, Neighbourhood::Moore];

/// A rule of two states that no [`Rule`] can express, as a table of all 512 blocks of 3x3 cells.
///
/// It comes from parsing an [`AnyRule`](super::AnyRule). It prints in Hensel's notation if it is the same in every
/// direction, and otherwise as `MAP` and its table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MapRule(pub(super) Truth);

impl MapRule {
    /// Bit 3y + x of `block` is the cell at (x, y).
    pub(super) fn outcome(&self, block: usize) -> bool {
        self.0[block / 64] >> (block % 64) & 1 == 1
    }

    /// The same rule, if only a count of some neighbourhood matters to it.
    pub(super) fn as_outer_totalistic(&self) -> Option<Rule> {
        NEIGHBOURHOODS.into_iter().rev().find_map(|neighbourhood| {
            let neighbours: Vec<usize> =
                places(neighbourhood).filter(|&place| place != 4).collect();
            let set = |centre: usize| {
                let block = |count: usize| {
                    neighbours[..count].iter().fold(centre << 4, |block, place| block | 1 << place)
                };
                (0..=neighbours.len())
                    .fold(0, |set, count| set | u16::from(self.outcome(block(count))) << count)
            };
            Some(Rule { birth: set(0), survival: set(1), neighbourhood })
                .filter(|rule| rule.outcomes() == std::array::from_fn(|block| self.outcome(block)))
        })
    }

    /// `digits` follows the word `MAP`. An error has the index in it of what is wrong.
    pub(super) fn parse(digits: &str) -> Result<Self, (usize, String)> {
        let digits = digits.strip_suffix("==").unwrap_or(digits);
        let value = |(index, digit): (usize, char)| {
            let value = BASE_64.iter().position(|&known| char::from(known) == digit);
            value.ok_or_else(|| (index, "expected a letter, a digit, + or /".to_owned()))
        };
        let values: Vec<usize> = digits.char_indices().map(value).collect::<Result<_, _>>()?;
        let length = |neighbourhood: &Neighbourhood| (2usize << neighbourhood.size()).div_ceil(6);
        let Some(neighbourhood) = NEIGHBOURHOODS.into_iter().find(|it| length(it) == values.len())
        else {
            let reason = format!(
                "a MAP has 86 characters, or 22 for six neighbours, or 6 for four, and this has {}",
                values.len()
            );
            return Err((values.len().min(86), reason));
        };
        Ok(Self(truth_of(|block| {
            let entry = entry_of(block, neighbourhood);
            values[entry / 6] >> (5 - entry % 6) & 1 == 1
        })))
    }
}

/// The cell and its neighbours, in reading order.
fn places(neighbourhood: Neighbourhood) -> impl Iterator<Item = usize> {
    (0..9).filter(move |&place| {
        place == 4 || neighbourhood.includes(place as i64 % 3 - 1, place as i64 / 3 - 1)
    })
}

/// A MAP's entries are numbered by their cells in reading order, from the highest bit. But with six
/// neighbours Golly reads the rows from the bottom up.
fn entry_of(block: usize, neighbourhood: Neighbourhood) -> usize {
    let add = |entry: usize, place: usize| entry << 1 | block >> place & 1;
    match neighbourhood {
        Neighbourhood::Hexagonal => [7, 8, 3, 4, 5, 0, 1].into_iter().fold(0, add),
        _ => places(neighbourhood).fold(0, add),
    }
}

impl fmt::Display for MapRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = hensel::name_of(self) {
            return f.write_str(&name);
        }
        let decides = |neighbourhood: &Neighbourhood| {
            let seen: usize = places(*neighbourhood).map(|place| 1 << place).sum();
            (0..512).all(|block| self.outcome(block) == self.outcome(block & seen))
        };
        let neighbourhood =
            NEIGHBOURHOODS.into_iter().find(decides).unwrap_or(Neighbourhood::Moore);
        let mut values = vec![0; (2usize << neighbourhood.size()).div_ceil(6)];
        for entry in (0..512)
            .filter(|&block| self.outcome(block))
            .map(|block| entry_of(block, neighbourhood))
        {
            values[entry / 6] |= 1 << (5 - entry % 6);
        }
        write!(
            f,
            "MAP{}",
            values.into_iter().map(|value: usize| char::from(BASE_64[value])).collect::<String>()
        )
    }
}

impl fmt::Debug for MapRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MapRule({self})")
    }
}
