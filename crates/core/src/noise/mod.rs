//! Random updates and flips that depend only on a seed, the generation and a cell's place.
//!
//! [`Noise`] holds the user's settings. [`NoiseSource`] turns them into two [`RandomCells`]: the
//! cells that are updated in a generation, and the cells that are flipped. Their random numbers come
//! from [`philox`]. `docs/noise.md` specifies the function, which no release may change.

mod philox;
mod random_cells;
#[cfg(test)]
mod tests;

pub(crate) use random_cells::{BLOCK_SIDE, RandomCells};

use crate::{Error, Result};

/// The probabilities with which cells are updated and flipped in each generation, and the seed of
/// those random choices. The default updates every cell and flips none.
///
/// In each generation a cell takes the rule's result with the *update probability*, and otherwise
/// keeps its state. It is then inverted with the *flip probability*.
///
/// ```
/// let noise = swarlife_core::Noise::default().with_update_probability(0.9)?.with_seed(7);
/// assert!(noise.has_effect() && noise.flip_probability() == 0.0);
/// # Ok::<(), swarlife_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Noise {
    update_probability: f64,
    flip_probability: f64,
    seed: u64,
}

impl Default for Noise {
    fn default() -> Self {
        Self { update_probability: 1.0, flip_probability: 0.0, seed: 1 }
    }
}

/// Returns `probability` if it is from 0 to 1. `name` is what the error calls it.
fn checked(name: &str, probability: f64) -> Result<f64> {
    if (0.0..=1.0).contains(&probability) {
        // A negative zero would select other random numbers than 0 does.
        return Ok(probability.abs());
    }
    Err(Error::Invalid(format!("{name} must be from 0 to 1, not {probability}")))
}

impl Noise {
    /// Returns these settings with another probability that a cell takes the rule's result. Fails
    /// unless `probability` is from 0 to 1.
    pub fn with_update_probability(self, probability: f64) -> Result<Self> {
        Ok(Self { update_probability: checked("the update probability", probability)?, ..self })
    }

    /// Returns these settings with another probability that a cell is inverted. Fails unless
    /// `probability` is from 0 to 1.
    pub fn with_flip_probability(self, probability: f64) -> Result<Self> {
        Ok(Self { flip_probability: checked("the noise", probability)?, ..self })
    }

    /// Returns these settings with another seed. Boards with the same seed and probabilities have the
    /// same cells updated and flipped, whatever their sizes and contents.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Returns the settings for the one of many boards whose soup has the seed `board_seed`. Their
    /// seed is this seed with its halves swapped, plus `board_seed`.
    pub fn for_board(self, board_seed: u64) -> Self {
        self.with_seed(self.seed.rotate_left(32).wrapping_add(board_seed))
    }

    /// Returns the probability that a cell takes the rule's result in a generation.
    pub fn update_probability(self) -> f64 {
        self.update_probability
    }

    /// Returns the probability that a cell is inverted at the end of a generation.
    pub fn flip_probability(self) -> f64 {
        self.flip_probability
    }

    /// Returns the seed of the random choices.
    pub fn seed(self) -> u64 {
        self.seed
    }

    /// Returns whether a cell can ever miss an update or be flipped.
    pub fn has_effect(self) -> bool {
        self.update_probability < 1.0 || self.flip_probability > 0.0
    }

    /// Fails if these settings have an effect, because a board that repeats under noise need not go
    /// on repeating.
    #[doc(hidden)]
    pub fn check_allows_cycles(self) -> Result<()> {
        if !self.has_effect() {
            return Ok(());
        }
        Err(Error::Invalid(
            "a search for a cycle cannot run with noise, under which a repeat proves nothing"
                .into(),
        ))
    }

    /// Fails if these settings have an effect, and a board of this size has more cells than the
    /// generator's counter can tell apart.
    pub(crate) fn check_size(self, width: usize, height: usize) -> Result<()> {
        if self.has_effect() && (width as u64 > 1 << 30 || height as u64 > 1 << 32) {
            return Err(Error::Invalid(format!(
                "a board with noise can be at most 2^30 by 2^32 cells, and this one is {width}x{height}"
            )));
        }
        Ok(())
    }
}

/// The generators of the cells that are updated and of those that are flipped, for one board.
#[derive(Clone, Default)]
pub(crate) struct NoiseSource {
    /// The cells that take the rule's result, or `None` if all do.
    pub updates: Option<RandomCells>,
    /// The cells that are inverted, or `None` if none is.
    pub flips: Option<RandomCells>,
}

impl NoiseSource {
    pub fn new(noise: Noise) -> Self {
        Self::default().changed_to(noise)
    }

    /// Returns the generators for `noise`. They share this source's tables of probabilities where
    /// those are the same, which saves computing them for each of many boards.
    pub fn changed_to(&self, noise: Noise) -> Self {
        let Noise { update_probability: update, flip_probability: flip, seed } = noise;
        Self {
            updates: (update < 1.0).then(|| RandomCells::new(update, seed, 0, &self.updates)),
            flips: (flip > 0.0).then(|| RandomCells::new(flip, seed, 1, &self.flips)),
        }
    }

    /// Returns whether a cell can ever miss an update or be flipped.
    pub fn has_effect(&self) -> bool {
        self.updates.is_some() || self.flips.is_some()
    }

    /// Returns the generator of flips, if every cell is updated and flips are so rare that listing
    /// them is quicker than drawing a bit for every cell.
    pub fn only_rare_flips(&self) -> Option<&RandomCells> {
        self.flips.as_ref().filter(|flips| self.updates.is_none() && flips.is_rare())
    }
}
