//! The rules of automata, and their text forms.
//!
//! Start at [`Rule`], which depends only on the number of live neighbours, and is read by `parse`
//! and `names`. A [`MapRule`] also depends on where the neighbours are, and is written in Golly's
//! `MAP` notation (`map`) or in Hensel's (`hensel`). A [`StateRule`] has more than two states, and a
//! [`RangeRule`] sees further than the 3x3 neighbourhood. [`AnyRule`] holds any of them.
//!
//! In this module a *block* is a 3x3 neighbourhood as a number below 512. Its cell at (x, y) is bit
//! 3y + x, so the centre is bit 4.

mod any;
mod hensel;
mod map;
mod names;
mod parse;
pub(crate) mod range;
pub(crate) mod states;
pub(crate) mod truth;
mod wolfram;

pub use any::{AnyRule, Family};
pub use map::MapRule;
pub use range::RangeRule;
pub use states::StateRule;

use std::fmt;

/// An outer-totalistic rule: the numbers of live neighbours with which a cell is born, and with
/// which it survives.
///
/// A rule parses from any usual spelling or common name, and prints in the B/S form.
///
/// ```
/// let high_life: swarlife_core::Rule = "23/36".parse()?;
/// assert_eq!(high_life, "HighLife".parse()?);
/// assert_eq!(high_life.to_string(), "B36/S23");
/// assert!(high_life.next_state(false, 6));
/// # Ok::<(), swarlife_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// The birth counts: bit n is set if a dead cell with n live neighbours is born.
    birth: u16,
    /// The survival counts: bit n is set if a live cell with n live neighbours survives.
    survival: u16,
    neighbourhood: Neighbourhood,
}

/// The cells that count as a cell's neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Neighbourhood {
    /// All eight surrounding cells.
    Moore,
    /// The four cells to the north, east, south and west. The rule's suffix is `V`.
    VonNeumann,
    /// The six surrounding cells other than north-east and south-west. The rule's suffix is `H`.
    Hexagonal,
}

impl Neighbourhood {
    /// Returns whether the cell that is `dx` to the right of a cell and `dy` below it is one of its
    /// neighbours.
    pub fn includes(self, dx: i64, dy: i64) -> bool {
        match (dx, dy) {
            (0, -1 | 1) | (-1 | 1, 0) => true,
            (-1, -1) | (1, 1) => self != Self::VonNeumann,
            (1, -1) | (-1, 1) => self == Self::Moore,
            _ => false,
        }
    }

    /// Returns the number of neighbours that a cell has.
    fn size(self) -> u32 {
        match self {
            Self::Moore => 8,
            Self::VonNeumann => 4,
            Self::Hexagonal => 6,
        }
    }

    /// Returns the letter that ends the text of a rule with this neighbourhood, if there is one.
    fn suffix(self) -> &'static str {
        match self {
            Self::Moore => "",
            Self::VonNeumann => "V",
            Self::Hexagonal => "H",
        }
    }
}

impl Rule {
    /// Conway's Life, B3/S23.
    pub const LIFE: Self =
        Self { birth: 1 << 3, survival: 1 << 2 | 1 << 3, neighbourhood: Neighbourhood::Moore };

    /// Returns the rule on eight neighbours whose birth counts are the bits 0 to 8 that are set in
    /// `bits`, and whose survival counts are bits 9 to 17. Higher bits are ignored.
    pub fn from_bits(bits: u32) -> Self {
        let counts = |bits: u32| (bits & 0x1FF) as u16;
        Self {
            birth: counts(bits),
            survival: counts(bits >> 9),
            neighbourhood: Neighbourhood::Moore,
        }
    }

    /// Returns all 262,144 rules on eight neighbours, in the order of [`Rule::from_bits`].
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        (0..1 << 18).map(Self::from_bits)
    }

    /// Returns whether a cell is alive in the next generation, given its state now and its number
    /// of live neighbours.
    pub fn next_state(self, alive: bool, live_neighbours: usize) -> bool {
        live_neighbours <= 8
            && (if alive { self.survival } else { self.birth }) >> live_neighbours & 1 == 1
    }

    /// Returns the centre cell's next state for each of the 512 blocks of 3x3 cells. The cell at
    /// (x, y) of a block is bit 3y + x of its index.
    pub(crate) fn outcomes(self) -> [bool; 512] {
        let is_neighbour =
            |bit: &i64| *bit != 4 && self.neighbourhood.includes(bit % 3 - 1, bit / 3 - 1);
        let neighbours: usize = (0..9).filter(is_neighbour).map(|bit| 1 << bit).sum();
        std::array::from_fn(|block| {
            self.next_state(block >> 4 & 1 == 1, (block & neighbours).count_ones() as usize)
        })
    }

    /// Returns the neighbourhood in which the rule counts live cells.
    pub fn neighbourhood(self) -> Neighbourhood {
        self.neighbourhood
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |alive| {
            (0..=8)
                .filter(|&n| self.next_state(alive, n))
                .map(|n| n.to_string())
                .collect::<String>()
        };
        write!(f, "B{}/S{}{}", digits(false), digits(true), self.neighbourhood.suffix())
    }
}
