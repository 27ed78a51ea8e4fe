//! History, Super and Investigator: a two-state rule with further states that mark or steer its cells.
//!
//! These are defined by what Golly does. `docs/states.md` says what each state means.

use super::{Colour, outcome};
use crate::Neighbourhood;
use crate::rule::truth::Truth;

/// The states that are added to a two-state rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Marking {
    History,
    Super,
    Investigator,
}

/// A set of states, with a bit for each.
type States = u32;

/// Returns the set of these `states`.
const fn set_of(states: &[u8]) -> States {
    match states {
        [] => 0,
        [first, rest @ ..] => 1 << *first | set_of(rest),
    }
}

/// The live states of History and Super, which are the odd ones.
const ALIVE: States = 0xAAAA_AAAA;
/// The state of History and Super that never changes, and kills its live neighbours.
const WALL: u8 = 6;

impl Marking {
    pub const ALL: [Self; 3] = [Self::History, Self::Super, Self::Investigator];

    /// Returns the word that follows the two-state rule in a rule's name.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
            Self::Investigator => "Investigator",
        }
    }

    /// Returns the colour of each state from 0, as Golly shows it.
    pub fn colours(self) -> impl Iterator<Item = Colour> {
        let colours: &[u32] = match self {
            Self::History => {
                &[0x303030, 0x00FF00, 0x000080, 0xD8FFD8, 0xFF0000, 0xFFFF00, 0x606060]
            }
            Self::Super => &[
                0x303030, 0x00FF00, 0x0000A0, 0xFFD8FF, 0xFF0000, 0xFFFF00, 0x606060, 0xFF69B4,
                0x800080, 0x00BFFF, 0x004080, 0x40E0D0, 0x008040, 0xFFFFFF, 0xFF6347, 0xFA8072,
                0xDB7093, 0xFFA500, 0xF5DEB3, 0x00FFFF, 0xC0C0C0, 0xC0FF80, 0xFFB6C1, 0x00FF7F,
                0x010101, 0xFF007F,
            ],
            Self::Investigator => &[
                0x000000, 0x00EC5B, 0x00C0FE, 0xFE0000, 0xFEFEFE, 0x4B4B4B, 0xEF29FE, 0x400080,
                0xFEE600, 0x968000, 0x82C800, 0x007828, 0xFE8C00, 0x8C4600, 0x0000FE, 0xC0C0C0,
                0x808080, 0xFE708C, 0xAE00A8, 0x00987F, 0x00493B,
            ],
        };
        colours.iter().map(|colour| [16, 8, 0].map(|shift| (colour >> shift) as u8))
    }

    /// Returns the next state of the centre of `block`. `table` is the two-state rule.
    pub fn next_state(self, table: &Truth, neighbourhood: Neighbourhood, block: [u8; 9]) -> u8 {
        let is_neighbour = |&place: &i64| neighbourhood.includes(place % 3 - 1, place / 3 - 1);
        let around = (0..9).filter(is_neighbour).fold(0, |set, at| set | 1 << block[at as usize]);
        let lives = |alive: States| outcome(table, block, |state| alive >> state & 1 == 1);
        match self {
            // Cells in the states of History behave the same under Super.
            Self::History | Self::Super => next_in_super(block[4], around, lives(ALIVE)),
            Self::Investigator => next_in_investigator(block[4], around, lives),
        }
    }
}

/// Returns the next state under Super of a cell in `state`, whose neighbours have the states `around`.
/// `lives` is whether the two-state rule makes it alive.
fn next_in_super(state: u8, around: States, lives: bool) -> u8 {
    let sees = |states: States| around & states != 0;
    let (is_alive, is_at_a_wall) = (state % 2 == 1, sees(1 << WALL));
    match state {
        7 | 8 | 13.. if is_at_a_wall => 0,
        _ if is_alive && lives && !is_at_a_wall => state,
        5 => 4,
        1 | 3 | 7 | 9 | 11 => state + 1,
        _ if is_alive => 0,
        WALL => WALL,
        4 | 8 if lives => state - 1,
        _ if lives => newborn_in_super(around & ALIVE),
        14 => 0,
        16 if sees(ALIVE | 1 << 14) => 14,
        18 if sees(1 << 22) => 22,
        20 if sees(1 << 18) => 18,
        22 if sees(1 << 20) => 20,
        24 if sees(ALIVE | 1 << 14 | 1 << 18) => 18,
        _ => state,
    }
}

/// Returns the state under Super of an unmarked cell that is born among live cells in the states
/// `parents`.
fn newborn_in_super(parents: States) -> u8 {
    const FROM_13: States = ALIVE >> 13 << 13;
    let only = |states: States| states.is_power_of_two().then_some(states.trailing_zeros() as u8);
    match [0, 1 << 3, 1 << 7].map(|ignored: States| only(parents & !ignored)) {
        [Some(state @ 9..), _, _] | [_, Some(state @ 13..), _] | [_, _, Some(state @ (9 | 11))] => {
            state
        }
        _ if parents != 0 && parents & !(FROM_13 | 1 << 7) == 0 => 13,
        _ => 1,
    }
}

/// Returns the next state under Investigator of a cell in `state`, whose neighbours have the states
/// `around`. `lives(alive)` applies the two-state rule to the cells in the states `alive`.
fn next_in_investigator(state: u8, around: States, lives: impl Fn(States) -> bool) -> u8 {
    const COUNTED: States = set_of(&[1, 2, 4, 6, 8, 10, 12, 15, 16]);
    let sees = |states: &[u8]| around & set_of(states) != 0;
    match state {
        0 if sees(&[8, 9, 12, 13, 14]) => 1,
        0 if sees(&[15, 16]) && !sees(&[1]) => 0,
        0 => u8::from(lives(COUNTED | set_of(&[17, 19]))),
        1 if sees(&[2, 3, 6, 7, 14, 16]) => 0,
        1 => u8::from(lives(COUNTED | set_of(&[18, 20]))),
        6 | 10 | 12 | 19 => state + 1,
        7 | 11 | 13 | 20 => state - 1,
        _ => state,
    }
}
