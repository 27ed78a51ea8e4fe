//! Rules that depend on where the live neighbours are, and Golly's `MAP` notation, which can spell
//! any of them as a truth table in base 64.

use super::truth::{Truth, truth_of};
use super::{Neighbourhood, Rule, hensel};
use std::fmt;

const BASE_64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/// Every neighbourhood, from the smallest to the largest.
const NEIGHBOURHOODS: [Neighbourhood; 3] =
    [Neighbourhood::VonNeumann, Neighbourhood::Hexagonal, Neighbourhood::Moore];

/// A two-state rule that no [`Rule`] can express, stored as a table of all 512 blocks of 3x3 cells.
///
/// To get one, parse an [`AnyRule`](super::AnyRule). It prints in Hensel's notation if rotations
/// and reflections do not change it, and otherwise as `MAP` followed by its table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MapRule(pub(super) Truth);

impl MapRule {
    /// Returns the next state of the centre of a 3x3 `block`, whose cell at (x, y) is bit 3y + x.
    pub(super) fn outcome(&self, block: usize) -> bool {
        self.0[block / 64] >> (block % 64) & 1 == 1
    }

    /// Returns the equivalent [`Rule`], if this rule depends only on a cell's state and the number
    /// of live cells in one of the neighbourhoods.
    pub(super) fn as_outer_totalistic(&self) -> Option<Rule> {
        NEIGHBOURHOODS.into_iter().rev().find_map(|neighbourhood| {
            let neighbours: Vec<usize> =
                bit_positions(neighbourhood).filter(|&place| place != 4).collect();
            // Read the counts off one sample block each, and then check the guess on all blocks.
            let counts = |centre: usize| {
                let block = |count: usize| {
                    neighbours[..count].iter().fold(centre << 4, |block, place| block | 1 << place)
                };
                (0..=neighbours.len())
                    .fold(0, |set, count| set | u16::from(self.outcome(block(count))) << count)
            };
            let guess = Rule { birth: counts(0), survival: counts(1), neighbourhood };
            (guess.outcomes() == std::array::from_fn(|block| self.outcome(block))).then_some(guess)
        })
    }

    /// Parses the base-64 `digits` that follow the word `MAP`. Their number tells the
    /// neighbourhood.
    ///
    /// An error is the byte index in `digits` of what is wrong, and an explanation.
    pub(super) fn parse(digits: &str) -> Result<Self, (usize, String)> {
        let digits = digits.strip_suffix("==").unwrap_or(digits);
        let value = |(index, digit): (usize, char)| {
            let value = BASE_64.iter().position(|&known| char::from(known) == digit);
            value.ok_or_else(|| (index, "expected a letter, a digit, + or /".to_owned()))
        };
        let values: Vec<usize> = digits.char_indices().map(value).collect::<Result<_, _>>()?;
        let Some(neighbourhood) =
            NEIGHBOURHOODS.into_iter().find(|&it| digit_count(it) == values.len())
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

/// Returns the number of base-64 digits in a `MAP` for `neighbourhood`.
fn digit_count(neighbourhood: Neighbourhood) -> usize {
    (2usize << neighbourhood.size()).div_ceil(6)
}

/// Returns the bit positions in a 3x3 block of the centre and its neighbours, in reading order.
fn bit_positions(neighbourhood: Neighbourhood) -> impl Iterator<Item = usize> {
    (0..9).filter(move |&place| {
        place == 4 || neighbourhood.includes(place as i64 % 3 - 1, place as i64 / 3 - 1)
    })
}

/// Returns the index in a `MAP` table of the entry for a 3x3 `block`.
///
/// The index's bits, from the highest, are the neighbourhood's cells in reading order. With six
/// neighbours, however, Golly reads the rows from the bottom up.
fn entry_of(block: usize, neighbourhood: Neighbourhood) -> usize {
    let add = |entry: usize, place: usize| entry << 1 | block >> place & 1;
    match neighbourhood {
        Neighbourhood::Hexagonal => [7, 8, 3, 4, 5, 0, 1].into_iter().fold(0, add),
        _ => bit_positions(neighbourhood).fold(0, add),
    }
}

impl fmt::Display for MapRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = hensel::name_of(&self.0) {
            return f.write_str(&name);
        }
        let determines_outcome = |neighbourhood: &Neighbourhood| {
            let seen: usize = bit_positions(*neighbourhood).map(|place| 1 << place).sum();
            (0..512).all(|block| self.outcome(block) == self.outcome(block & seen))
        };
        let neighbourhood =
            NEIGHBOURHOODS.into_iter().find(determines_outcome).unwrap_or(Neighbourhood::Moore);
        let mut values = vec![0usize; digit_count(neighbourhood)];
        for block in (0..512).filter(|&block| self.outcome(block)) {
            let entry = entry_of(block, neighbourhood);
            values[entry / 6] |= 1 << (5 - entry % 6);
        }
        let digits: String = values.into_iter().map(|value| char::from(BASE_64[value])).collect();
        write!(f, "MAP{digits}")
    }
}

impl fmt::Debug for MapRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MapRule({self})")
    }
}
