//! Detects cycles by Brent's method on whole boards, for engines that do not find them themselves.

use swarlife_core::Board;

/// A cycle detector. It keeps a copy of the board, and renews it when the generation has grown by half.
#[derive(Default)]
pub struct RepeatWatch {
    copy: Option<Board>,
    generation: u64,
    period: Option<u64>,
}

impl RepeatWatch {
    /// Compares `board` with the saved copy. Returns a multiple of the period if they are equal, or
    /// if they were equal in an earlier call.
    pub fn compare(
        &mut self,
        board: &Board,
        generation: u64,
        max_memory: Option<u64>,
    ) -> Option<u64> {
        if self.period.is_none() && self.copy.as_ref() == Some(board) {
            self.period = Some(generation - self.generation).filter(|&period| period > 0);
        } else if self.period.is_none() && generation / 3 * 2 >= self.generation {
            // If there is no memory for a copy, the run simply computes every generation.
            let is_allowed = max_memory
                .is_none_or(|limit| (board.width().div_ceil(8) * board.height()) as u64 <= limit);
            // The old copy is freed before the new one is made.
            self.copy = None;
            if is_allowed {
                self.copy = board.try_clone().ok();
            }
            self.generation = generation;
        }
        self.period
    }
}
