//! Life-like rules.

mod any;
mod hensel;
mod map;
mod names;
mod parse;

pub use any::AnyRule;
pub use map::MapRule;

use std::fmt;

/// The numbers of live neighbours with which a cell is born, and with which it survives.
///
/// It parses from any usual spelling or common name, and prints in the B/S form.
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
    /// Bit n is set if n neighbours give birth.
    birth: u16,
    survival: u16,
    neighbourhood: Neighbourhood,
}

/// The cells that count as a cell's neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Neighbourhood {
    /// All eight around it.
    Moore,
    /// North, east, south and west. The rule's suffix is `V`.
    VonNeumann,
    /// All but north-east and south-west. The rule's suffix is `H`.
    Hexagonal,
}

impl Neighbourhood {
    /// Whether the cell `dx` to the right and `dy` down is a neighbour.
    pub fn includes(self, dx: i64, dy: i64) -> bool {
        match (dx, dy) {
            (0, -1 | 1) | (-1 | 1, 0) => true,
            (-1, -1) | (1, 1) => self != Self::VonNeumann,
            (1, -1) | (-1, 1) => self == Self::Moore,
            _ => false,
        }
    }

    fn size(self) -> u32 {
        match self {
            Self::Moore => 8,
            Self::VonNeumann => 4,
            Self::Hexagonal => 6,
        }
    }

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

    /// Whether a cell is alive in the next generation.
    pub fn next_state(self, alive: bool, live_neighbours: usize) -> bool {
        live_neighbours <= 8
            && (if alive { self.survival } else { self.birth }) >> live_neighbours & 1 == 1
    }

    /// The next state of the middle of each 3x3 block, whose (x, y) is bit 3y + x.
    pub(crate) fn outcomes(self) -> [bool; 512] {
        let counts = |bit: &i64| *bit != 4 && self.neighbourhood.includes(bit % 3 - 1, bit / 3 - 1);
        let neighbours: usize = (0..9).filter(counts).map(|bit| 1 << bit).sum();
        std::array::from_fn(|block| {
            self.next_state(block >> 4 & 1 == 1, (block & neighbours).count_ones() as usize)
        })
    }

    /// The cells that it counts.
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
