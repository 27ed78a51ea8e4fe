//! Chooses between the two sparse engines for a board: that for two states, and that for more.

use swarlife_core::{Activity, Board, Engine, Error, Settings, Sparse, SparseStates};

/// A sparse engine for a board, which knows how busy the board is.
pub(crate) trait SparseEngine: Engine {
    fn activity(&self) -> Activity;
}

impl SparseEngine for Sparse {
    fn activity(&self) -> Activity {
        Self::activity(self)
    }
}

impl SparseEngine for SparseStates {
    fn activity(&self) -> Activity {
        Self::activity(self)
    }
}

/// Starts the sparse engine that suits the rule of `settings`. On failure it returns the board with the
/// error.
pub(crate) fn start_sparse(
    board: Board,
    settings: &Settings,
) -> Result<Box<dyn SparseEngine>, (Board, Error)> {
    Ok(match settings.any_rule().states() {
        2 => Box::new(Sparse::try_new(board, settings)?),
        _ => Box::new(SparseStates::try_new(board, settings)?),
    })
}
