//! Runs a busy pattern on the infinite plane with the dense engine, on a board that is replaced as
//! the pattern grows. A board is *hot* while the dense engine is faster on it than the sparse one.

use super::costs::sparse_cost;
use swarlife_core::{
    Activity, Area, Board, Dense, Engine, Halt, Observer, Pattern, Result, Sampler, Settings,
    Topology,
};

/// The generations between checks that the board still has an empty margin around the pattern.
/// Cells spread by at most one place a generation, so with an empty margin this wide, none reaches
/// an edge before the next check.
const STRETCH: u64 = 128;
/// The width of the empty margin around the pattern on a new board. The slack saves making a board
/// after every check.
const MARGIN: u64 = STRETCH + 96;

/// A dense board that covers `area` of the infinite plane, outside which every cell is dead.
pub(crate) struct HotPlane {
    engine: Dense,
    area: Area,
}

impl HotPlane {
    /// Puts `pattern` on a board with an empty margin. Returns `None` if the sparse engine would be
    /// faster, or if the board would not fit in memory.
    pub fn new(pattern: &Pattern, settings: &Settings, sampler: &Sampler<'_>) -> Option<Self> {
        let live = pattern.bounding_box()?;
        let [width, height] = [live.width, live.height].map(|side| side.saturating_add(2 * MARGIN));
        let area =
            Area { left: live.left - MARGIN as i64, top: live.top - MARGIN as i64, width, height };
        let cells = width as f64 * height as f64;
        let is_compact = cells < 4.0 * 4096.0 * pattern.blocks().len() as f64;
        let is_allowed = settings.max_memory.is_none_or(|limit| cells / 8.0 <= limit as f64);
        if !is_compact || !is_allowed {
            return None;
        }
        let board = pattern.to_board(area).ok()?;
        let settings = &settings.clone().with_topology(Topology::Plane);
        if !is_hot(&board, settings, sampler) {
            return None;
        }
        Some(Self { engine: Dense::new(board, settings).ok()?, area })
    }

    /// Advances while the dense engine is faster than the sparse one and the board's margin is
    /// empty, and returns the generations done.
    pub fn advance(
        &mut self,
        generations: u64,
        settings: &Settings,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        let settings = &settings.clone().with_topology(Topology::Plane);
        let mut done = 0;
        while done < generations
            && !observer.should_stop()
            && has_margin(self.engine.board())
            && (done == 0 || is_hot(self.engine.board(), settings, sampler))
        {
            let advanced =
                self.engine.try_advance(STRETCH.min(generations - done), sampler, observer);
            done += advanced.map_err(|halt| halt.preceded_by(done))?;
        }
        Ok(done)
    }

    pub fn pattern(&mut self) -> Result<Pattern> {
        Pattern::from_board(self.engine.board(), self.area.left, self.area.top)
    }

    pub fn population(&mut self) -> u64 {
        self.engine.population()
    }
}

/// Returns whether the dense engine is expected to be faster on `board` than the sparse engine.
fn is_hot(board: &Board, settings: &Settings, sampler: &Sampler<'_>) -> bool {
    let cells = board.width() as f64 * board.height() as f64;
    Activity::sample(board, settings)
        .is_ok_and(|activity| sparse_cost(activity, cells, settings, sampler) > 1.0)
}

/// Returns whether every cell within `STRETCH` places of an edge is dead.
fn has_margin(board: &Board) -> bool {
    let margin = STRETCH as usize;
    (0..board.height()).all(|y| {
        let row = board.row(y);
        let is_inner = (margin..board.height() - margin).contains(&y);
        if is_inner {
            row[..margin].not_any() && row[board.width() - margin..].not_any()
        } else {
            row.not_any()
        }
    })
}
