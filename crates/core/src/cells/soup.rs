//! Random boards that are the same on every machine.

use crate::cells::board::clear_padding;
use crate::{Board, Error, Result, Workers};
use std::ops::Range;

/// What SplitMix64 adds to its state for each output.
const GOLDEN_GAMMA: u64 = 0x9E37_79B9_7F4A_7C15;
/// A density is rounded to this many binary places.
const DENSITY_BITS: u32 = 24;

/// A recipe for a random board. Any band of rows can be filled without the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Soup {
    seed: u64,
    /// The density is `numerator / 2^places`, in lowest terms.
    numerator: u32,
    places: u32,
}

impl Soup {
    /// A soup in which half of the cells are alive.
    pub fn new(seed: u64) -> Self {
        Self { seed, numerator: 1, places: 1 }
    }

    /// The same soup with another share of live cells, from 0 to 1, rounded to a multiple of 2⁻²⁴.
    pub fn with_density(self, density: f64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            return Err(Error::Invalid(format!(
                "a soup's density must be from 0 to 1, not {density}"
            )));
        }
        let scaled = (density * f64::from(1 << DENSITY_BITS)).round() as u32;
        let spare = scaled.trailing_zeros().min(DENSITY_BITS);
        Ok(Self { numerator: scaled >> spare, places: DENSITY_BITS - spare, ..self })
    }

    /// Makes the board.
    pub fn board(&self, width: usize, height: usize, workers: &Workers) -> Result<Board> {
        let mut board = Board::new(width, height)?;
        self.fill_rows(&mut board, 0..height, 0, workers);
        Ok(board)
    }

    /// Fills `rows` of `board` with those of the soup from `first` on.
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

    /// Fills `words`, the first of which is word number `first` of the board.
    fn fill(&self, first: u64, words: &mut [u64]) {
        let numbered = words.iter_mut().zip(first..);
        match self.places {
            0 => numbered
                .for_each(|(word, _)| *word = if self.numerator == 0 { 0 } else { u64::MAX }),
            1 => numbered.for_each(|(word, index)| *word = self.output(index)),
            _ => numbered.for_each(|(word, index)| *word = self.biased_word(index)),
        }
    }

    /// Reads the density's binary digits from the last: `|` with a random word turns a density d
    /// into (1 + d) / 2, and `&` turns it into d / 2.
    fn biased_word(&self, index: u64) -> u64 {
        (0..self.places).fold(0, |word, place| {
            let random = self.output(index * u64::from(self.places) + u64::from(place));
            if self.numerator >> place & 1 == 1 { word | random } else { word & random }
        })
    }

    /// Output number `index` of SplitMix64, counting from 0.
    fn output(&self, index: u64) -> u64 {
        mix(self.seed.wrapping_add(GOLDEN_GAMMA.wrapping_mul(index + 1)))
    }
}

/// SplitMix64's output function.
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
    fn one_half_is_the_default_and_nonsense_is_refused() {
        assert_eq!(Soup::new(3).with_density(0.5).unwrap(), Soup::new(3));
        for density in [-0.1, 1.1, f64::NAN] {
            assert!(Soup::new(3).with_density(density).is_err());
        }
    }
}
