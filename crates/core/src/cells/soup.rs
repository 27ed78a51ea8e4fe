//! Soups: random boards that are generated from a seed, and are the same on every machine.
//!
//! The generator is SplitMix64, whose nth output can be computed directly. Each word of a board
//! therefore depends only on its index, and not on which thread or process fills it.

use crate::cells::board::clear_padding;
use crate::{Board, Error, Result, Workers};
use std::ops::Range;

/// The constant that SplitMix64 adds to its state for each output.
const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;
/// The number of binary places to which a density is rounded.
const DENSITY_BITS: u32 = 24;

/// The seed and the density from which a random board is generated.
///
/// Any band of rows can be generated without the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Soup {
    seed: u64,
    /// The numerator of the density, which is `numerator / 2^places` in lowest terms.
    numerator: u32,
    /// The number of binary places in the density, and so of random words used for 64 cells.
    places: u32,
}

impl Soup {
    /// Creates a soup in which each cell is alive with a probability of one half.
    pub fn new(seed: u64) -> Self {
        Self { seed, numerator: 1, places: 1 }
    }

    /// Returns this soup with `density` as the probability that a cell is alive.
    ///
    /// The density is rounded to a multiple of 2⁻²⁴. Fails unless it is from 0 to 1.
    pub fn with_density(self, density: f64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::Invalid(format!(
                "a soup's density must be from 0 to 1, not {density}"
            )));
        }
        let scaled = (density * f64::from(1 << DENSITY_BITS)).round() as u32;
        let common_zeros = scaled.trailing_zeros().min(DENSITY_BITS);
        Ok(Self { numerator: scaled >> common_zeros, places: DENSITY_BITS - common_zeros, ..self })
    }

    /// Returns the soup of this density whose seed is a hash of this soup's seed, its density and a board's
    /// size. Soups that differ in any of those are then independent, whereas plain soups with one seed
    /// share their random numbers.
    pub fn independent(self, width: usize, height: usize) -> Self {
        let density = u64::from(self.numerator) << (DENSITY_BITS - self.places);
        let facts = [density, width as u64, height as u64];
        Self { seed: facts.into_iter().fold(mix(self.seed), |hash, it| mix(hash ^ it)), ..self }
    }

    /// Generates a random board of `width` x `height` cells. Fails as [`Board::new`] does.
    pub fn board(&self, width: usize, height: usize, workers: &Workers) -> Result<Board> {
        let mut board = Board::new(width, height)?;
        self.fill_rows(&mut board, 0..height, 0, workers);
        Ok(board)
    }

    /// Overwrites `rows` of `board` with consecutive rows of the soup, starting at the soup's row
    /// number `first`.
    pub(crate) fn fill_rows(
        &self,
        board: &mut Board,
        rows: Range<usize>,
        first: usize,
        workers: &Workers,
    ) {
        let (width, stride) = (board.width(), board.stride());
        let height = workers.band_height(stride * rows.len(), rows.len());
        let words = &mut board.words_mut()[rows.start * stride..rows.end * stride];
        workers.map(
            words.chunks_mut(height * stride).zip((first..).step_by(height)),
            |(band, top)| {
                for (row, y) in band.chunks_mut(stride).zip(top..) {
                    self.fill((y * stride) as u64, row);
                    clear_padding(row, width);
                }
            },
        );
    }

    /// Fills `words` with random cells. `first` is the index of `words[0]` in the whole board.
    fn fill(&self, first: u64, words: &mut [u64]) {
        let numbered = words.iter_mut().zip(first..);
        match self.places {
            0 => numbered
                .for_each(|(word, _)| *word = if self.numerator == 0 { 0 } else { u64::MAX }),
            1 => numbered.for_each(|(word, index)| *word = self.random_word(index)),
            _ => numbered.for_each(|(word, index)| *word = self.biased_word(index)),
        }
    }

    /// Returns word number `index` of the board, in which each bit is set with the soup's density.
    ///
    /// It reads the density's binary digits from the least significant. For a 1, `|` with a random
    /// word turns a density d into (1 + d) / 2. For a 0, `&` turns it into d / 2.
    fn biased_word(&self, index: u64) -> u64 {
        (0..self.places).fold(0, |word, place| {
            let random = self.random_word(index * u64::from(self.places) + u64::from(place));
            if self.numerator >> place & 1 == 1 { word | random } else { word & random }
        })
    }

    /// Returns output number `index` of the SplitMix64 generator, counting from 0.
    fn random_word(&self, index: u64) -> u64 {
        mix(self.seed.wrapping_add(GOLDEN_GAMMA.wrapping_mul(index + 1)))
    }
}

/// Scrambles the bits of `state` with SplitMix64's output function, which is one-to-one.
pub(crate) fn mix(mut state: u64) -> u64 {
    state = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    state = (state ^ state >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    state ^ state >> 31
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::workers;

    #[test]
    fn the_density_is_met_with_any_number_of_threads() {
        for density in [0.0, 0.001, 0.25, 0.37, 0.5, 0.9, 1.0] {
            let soup = Soup::new(3).with_density(density).unwrap();
            let board = soup.board(2999, 2000, &workers(1)).unwrap();
            assert_eq!(board, soup.board(2999, 2000, &workers(3)).unwrap());
            let share = board.population(&workers(1)) as f64 / (2999.0 * 2000.0);
            assert!(
                (share - density).abs() <= 0.002 * (density * (1.0 - density)).sqrt(),
                "{share} for {density}"
            );
        }
    }

    #[test]
    fn independent_soups_of_one_seed_are_uncorrelated() {
        let differing = |change: fn(Soup) -> Soup| {
            let [one, other] = [0.3, 0.7].map(|density| {
                change(Soup::new(3).with_density(density).unwrap()).board(512, 512, &workers(1))
            });
            one.unwrap().count_differences(&other.unwrap()) as f64 / (512.0 * 512.0)
        };
        let expected = 0.3 * 0.3 + 0.7 * 0.7;
        assert!((differing(|soup| soup.independent(512, 512)) - expected).abs() < 0.004);
        assert!((differing(|soup| soup) - expected).abs() > 0.02);
    }

    #[test]
    fn one_half_is_the_default_and_nonsense_is_refused() {
        assert_eq!(Soup::new(3).with_density(0.5).unwrap(), Soup::new(3));
        for density in [-0.1, 1.1, f64::NAN] {
            assert!(Soup::new(3).with_density(density).is_err());
        }
    }
}
