//! [`Soups`], the numbered random patterns of a soup search, and their symmetries.

use sha2::{Digest, Sha256};
use std::fmt;
use std::str::FromStr;
use swarlife_core::{Board, Error, Result, Soup, Workers};

/// The width and height of the random square from which a hashed soup is made.
const HASHED_SIDE: usize = 16;

/// One of the sixteen symmetries of Catagolue's soups on the square grid. It parses from its name, such as
/// `D8_1`, and prints as that.
///
/// In a name, `C` is a rotation and `D` has mirrors, which lie along the axes for `+` and along the diagonals
/// for `x`. The last digit tells whether the centre is a cell (1), an edge (2) or a corner (4).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Symmetry(usize);

/// The way in which the random square is copied to one quarter of a symmetric soup.
#[derive(Clone, Copy, PartialEq)]
enum Quarter {
    Empty,
    /// The square itself.
    Plain,
    /// The square with its rows and columns exchanged.
    Transposed,
    /// The square's upper right triangle, together with its mirror image in the diagonal.
    Upper,
    /// The square's lower left triangle, together with its mirror image in the diagonal.
    Lower,
}

/// How each symmetric soup is built from copies of one square of random cells.
///
/// An entry has the symmetry's name, the copy that fills each quarter of the soup, and whether the quarters
/// overlap by a column and by a row. The quarters are the south-east, the south-west, the north-east and the
/// north-west. Each copy is mirrored so that its top left cell is nearest to the soup's centre.
const SYMMETRIES: [(&str, [Quarter; 4], [bool; 2]); 16] = {
    use Quarter::*;
    [
        ("C1", [Plain, Empty, Empty, Empty], [false, false]),
        ("C2_1", [Plain, Empty, Empty, Plain], [true, true]),
        ("C2_2", [Transposed, Empty, Empty, Transposed], [false, true]),
        ("C2_4", [Plain, Empty, Empty, Plain], [false, false]),
        ("C4_1", [Plain, Transposed, Transposed, Plain], [true, true]),
        ("C4_4", [Plain, Transposed, Transposed, Plain], [false, false]),
        ("D2_+1", [Plain, Empty, Plain, Empty], [false, true]),
        ("D2_+2", [Plain, Empty, Plain, Empty], [false, false]),
        ("D2_x", [Upper, Empty, Empty, Empty], [false, false]),
        ("D4_+1", [Plain; 4], [true, true]),
        ("D4_+2", [Plain; 4], [false, true]),
        ("D4_+4", [Plain; 4], [false, false]),
        ("D4_x1", [Upper, Lower, Lower, Upper], [true, true]),
        ("D4_x4", [Upper, Lower, Lower, Upper], [false, false]),
        ("D8_1", [Upper; 4], [true, true]),
        ("D8_4", [Upper; 4], [false, false]),
    ]
};

impl Symmetry {
    /// Returns all sixteen symmetries. The first is `C1`, which is no symmetry, and is the default.
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        (0..SYMMETRIES.len()).map(Self)
    }

    /// Returns the symmetry's name in Catagolue.
    pub fn name(self) -> &'static str {
        SYMMETRIES[self.0].0
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::all().find(|symmetry| symmetry.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            Error::Invalid(format!("there is no symmetry {name:?}, only {}", names.join(", ")))
        })
    }
}

/// A family of random patterns with one for each seed, from which a soup search takes its soups.
///
/// ```
/// let soups = swarlife_analysis::Soups::hashed("k_test").with_symmetry("D8_1".parse()?)?;
/// assert_eq!(soups.board(7)?.width(), 31);
/// # Ok::<(), swarlife_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Soups {
    size: (usize, usize),
    density: f64,
    prefix: Option<String>,
    symmetry: Symmetry,
}

impl Soups {
    /// Describes the boards that [`Soup`] makes at this size and density. Fails if a side is 0, or unless the
    /// density is from 0 to 1.
    pub fn random(width: usize, height: usize, density: f64) -> Result<Self> {
        Soup::new(0).with_density(density)?;
        if width == 0 || height == 0 {
            // This fails, with the usual message.
            Board::new(width, height)?;
        }
        Ok(Self { size: (width, height), density, prefix: None, symmetry: Symmetry::default() })
    }

    /// Describes Catagolue's soups of 16x16 cells. The one with the seed N is the SHA-256 hash of `prefix`
    /// followed by N in decimal.
    pub fn hashed(prefix: impl Into<String>) -> Self {
        let (size, prefix) = ((HASHED_SIDE, HASHED_SIDE), Some(prefix.into()));
        Self { size, density: 0.5, prefix, symmetry: Symmetry::default() }
    }

    /// Returns these soups with each made symmetric, by turned or mirrored copies of its random cells. Fails
    /// if that takes a square, and the random cells are not one.
    pub fn with_symmetry(self, symmetry: Symmetry) -> Result<Self> {
        let (width, height) = self.size;
        let is_turned = |quarter: &Quarter| !matches!(quarter, Quarter::Empty | Quarter::Plain);
        if width != height && SYMMETRIES[symmetry.0].1.iter().any(is_turned) {
            return Err(Error::Invalid(format!(
                "the symmetry {symmetry} needs a square soup, and this one is {width}x{height}"
            )));
        }
        Ok(Self { symmetry, ..self })
    }

    /// Returns the width and height of the random cells, before a symmetry adds copies of them.
    pub fn size(&self) -> (usize, usize) {
        self.size
    }

    /// Returns the probability that one of the random cells is alive.
    pub fn density(&self) -> f64 {
        self.density
    }

    /// Returns the text that is hashed before each seed, if these are Catagolue's soups.
    pub fn prefix(&self) -> Option<&str> {
        self.prefix.as_deref()
    }

    /// Returns the symmetry of the soups.
    pub fn symmetry(&self) -> Symmetry {
        self.symmetry
    }

    /// Returns the soup that has this `seed`, on a board that just holds it.
    pub fn board(&self, seed: u64) -> Result<Board> {
        let random = self.random_cells(seed)?;
        if self.symmetry == Symmetry::default() {
            return Ok(random);
        }
        let (name, mut quarters, shares) = SYMMETRIES[self.symmetry.0];
        // Catagolue keeps the orientation that one version of apgsearch had for its own prefixes.
        if name == "C2_2" && self.prefix().is_some_and(|prefix| prefix.starts_with("l_")) {
            quarters = [Quarter::Plain, Quarter::Empty, Quarter::Empty, Quarter::Plain];
        }
        let (width, height) = self.size;
        let has = |one: usize| quarters[one] != Quarter::Empty || quarters[3] != Quarter::Empty;
        let left = if has(1) { width - usize::from(shares[0]) } else { 0 };
        let top = if has(2) { height - usize::from(shares[1]) } else { 0 };
        let mut board = Board::new(left + width, top + height)?;
        for (index, quarter) in
            quarters.into_iter().enumerate().filter(|(_, it)| *it != Quarter::Empty)
        {
            for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
                let is_alive = match quarter {
                    Quarter::Transposed => random.get(y, x),
                    Quarter::Upper => random.get(x.max(y), x.min(y)),
                    Quarter::Lower => random.get(x.min(y), x.max(y)),
                    _ => random.get(x, y),
                };
                let x = if index & 1 == 0 { left + x } else { width - 1 - x };
                let y = if index & 2 == 0 { top + y } else { height - 1 - y };
                board.add(x, y, is_alive.into());
            }
        }
        Ok(board)
    }

    /// Returns the random cells of the soup that has this `seed`, before a symmetry adds copies of them.
    fn random_cells(&self, seed: u64) -> Result<Board> {
        let Some(prefix) = self.prefix() else {
            let soup = Soup::new(seed).with_density(self.density)?;
            return soup.board(self.size.0, self.size.1, &Workers::one());
        };
        // apgsearch takes an opening @ for a flag, and does not hash it.
        let hash = Sha256::digest(format!("{}{seed}", prefix.strip_prefix('@').unwrap_or(prefix)));
        let row = |&bytes: &[u8; 2]| u16::from_be_bytes(bytes).reverse_bits().into();
        Board::from_words(HASHED_SIDE, hash.as_chunks().0.iter().map(row).collect())
    }
}
