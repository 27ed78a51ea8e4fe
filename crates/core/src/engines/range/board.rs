//! Advances a bounded board under a Larger than Life rule, for the dense engine.

use super::pass::{Passes, Transfer, repeat_passes};
use super::world::{Beyond, World};
use crate::{Board, Observer, RangeRule, Result, Settings, Topology};

/// The state that the dense engine keeps between calls under a Larger than Life rule.
pub(crate) struct RangeStepper {
    passes: Passes,
    /// The second board, which receives each pass and then changes places with the first.
    spare: Option<Board>,
}

impl RangeStepper {
    pub fn new(rule: &RangeRule, settings: &Settings) -> Self {
        Self { passes: Passes::new(rule, settings, vec![rule.decision()]), spare: None }
    }

    /// Advances `board` by `generations`, or until `observer` asks to stop or memory runs out. Returns the
    /// generations done, with the error if there was one.
    pub fn advance_unsampled(
        &mut self,
        board: &mut Board,
        generations: u64,
        observer: &dyn Observer,
    ) -> (u64, Result<()>) {
        let (width, height, settings) = (board.width(), board.height(), &self.passes.settings);
        let beyond =
            if settings.topology == Topology::Torus { Beyond::Copies } else { Beyond::Walls };
        let (first_row, row_period) = settings.place_of_band.unwrap_or((0, height as i64));
        let depth = self.passes.best_depth(width, height) as u64;
        repeat_passes(generations, observer, |left| {
            let spare = match &mut self.spare {
                Some(spare) => spare,
                none => none.insert(Board::new(width, height)?),
            };
            spare.reserve_states(self.passes.rule.states())?;
            let from = World { board, beyond, first_row, row_period };
            let count = left.min(depth);
            let transfer = Transfer { from, to: spare, origin: (0, 0) };
            self.passes.run(vec![transfer], count as usize, observer)?;
            std::mem::swap(board, spare);
            Ok(count)
        })
    }
}
