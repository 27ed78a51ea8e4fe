//! Brent's method on whole boards, for the engines that do not find cycles themselves.

use swarlife_core::Board;

/// Keeps a copy of the board, and takes a new one each time the generation has doubled.
#[derive(Default)]
pub struct RepeatWatch {
    copy: Option<Board>,
    generation: u64,
    period: Option<u64>,
}

impl RepeatWatch {
    /// A multiple of the period, once a board has been equal to the copy.
    pub fn compare(
        &mut self,
        board: &Board,
        generation: u64,
        max_memory: Option<u64>,
    ) -> Option<u64> {
        if self.period.is_none() && self.copy.as_ref() == Some(board) {
            self.period = Some(generation - self.generation).filter(|&period| period > 0);
        } else if self.period.is_none() && generation / 2 >= self.generation {
            // With no room for a copy, the run simply takes its time.
            let is_allowed = max_memory
                .is_none_or(|limit| (board.width().div_ceil(8) * board.height()) as u64 <= limit);
            // The old copy is freed before the new one is made.
            self.copy = None;
            self.copy = is_allowed.then(|| board.try_clone().ok()).flatten();
            self.generation = generation;
        }
        self.period
    }
}
