//! The arguments of one call to advance the board.

use super::noisy_rows::PlacedNoise;
use crate::{Board, Observer, Settings};
use std::ops::Range;

/// A request to advance a board by some generations.
pub(super) struct AdvanceRequest<'a> {
    pub settings: &'a Settings,
    /// The random updates and flips, placed at the generation that the board is at.
    pub noise: PlacedNoise<'a>,
    pub generations: u64,
    pub observer: &'a dyn Observer,
    /// The rows whose live cells count towards a sampled population.
    pub counted_rows: Range<usize>,
}

impl AdvanceRequest<'_> {
    /// Returns the number of live cells in the counted rows of `board`.
    pub fn population(&self, board: &Board) -> u128 {
        board.population_of(self.counted_rows.clone(), &self.settings.workers).into()
    }
}
