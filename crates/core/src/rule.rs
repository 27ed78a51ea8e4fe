//! Life-like rules.

use crate::{Error, Result};
use std::fmt;
use std::str::FromStr;

/// The numbers of live neighbours with which a cell is born, and with which it survives.
///
/// ```
/// let high_life: swarlife_core::Rule = "b36s23".parse()?;
/// assert_eq!(high_life.to_string(), "B36/S23");
/// assert!(high_life.next_state(false, 6));
/// # Ok::<(), swarlife_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// Bit n is set if n neighbours give birth.
    birth: u16,
    survival: u16,
}

impl Rule {
    /// Conway's Life, B3/S23.
    pub const LIFE: Self = Self { birth: 1 << 3, survival: 1 << 2 | 1 << 3 };

    /// Whether a cell is alive in the next generation.
    pub fn next_state(self, alive: bool, live_neighbours: usize) -> bool {
        live_neighbours <= 8 && (if alive { self.survival } else { self.birth }) >> live_neighbours & 1 == 1
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |alive| (0..=8).filter(|&n| self.next_state(alive, n)).map(|n| n.to_string()).collect::<String>();
        write!(f, "B{}/S{}", digits(false), digits(true))
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let error = || Error::Rule { text: text.to_owned(), reason: "expected B, digits from 0 to 8, /S and digits, as in B3/S23".to_owned() };
        let lower = text.trim().to_ascii_lowercase();
        let (birth, survival) = lower.strip_prefix('b').and_then(|rest| rest.split_once('s')).ok_or_else(error)?;
        let counts = |digits: &str| digits.chars().try_fold(0, |set, digit| Some(set | 1 << digit.to_digit(9)?));
        let birth = counts(birth.strip_suffix('/').unwrap_or(birth)).ok_or_else(error)?;
        Ok(Self { birth, survival: counts(survival).ok_or_else(error)? })
    }
}
