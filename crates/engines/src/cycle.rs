//! Runs a bounded board until it repeats.

use std::collections::HashMap;
use swarlife_core::{Board, Digest, Engine, Observer, Result, Settings};

/// At first every generation is looked at, for this many cell updates or generations. A repeat
/// within that is seen at its very first occurrence.
const EXHAUSTIVE_UPDATES: f64 = 1e9;
const EXHAUSTIVE_GENERATIONS: f64 = 65_536.0;

/// What [`advance_until_cycle`] came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CycleSearch {
    /// The generations that the engine was advanced.
    pub generations: u64,
    /// The smallest period, if the board is now known to be in a cycle.
    pub period: Option<u64>,
}

/// Advances `engine` until its board is seen to repeat, or by `limit` generations.
///
/// Where it stops depends only on the board and `settings`, which must be the engine's own. That
/// is within about three times the later of the cycle's start and its period. A repeated digest is
/// confirmed on the cells, which takes a second board.
pub fn advance_until_cycle(
    engine: &mut dyn Engine,
    settings: &Settings,
    limit: u64,
    observer: &dyn Observer,
) -> Result<CycleSearch> {
    let cells = engine.board().width() as f64 * engine.board().height() as f64;
    let exhaustive = (EXHAUSTIVE_UPDATES / cells).clamp(16.0, EXHAUSTIVE_GENERATIONS) as u64;
    let mut seen: HashMap<Digest, u64> = HashMap::new();
    let mut done = 0;
    for sample in samples(exhaustive) {
        let wanted = sample.min(limit) - done;
        let advanced = engine.advance_observed(wanted, observer)?;
        done += advanced;
        if let Some(earlier) = seen
            .insert(engine.board().digest(&settings.workers), done)
            .filter(|&earlier| earlier < done)
            && let Some(period) = smallest_period(engine.board(), settings, done - earlier)?
        {
            return Ok(CycleSearch { generations: done, period: Some(period) });
        }
        if done == limit || advanced < wanted {
            break;
        }
    }
    Ok(CycleSearch { generations: done, period: None })
}

/// The generations to look at: all up to `exhaustive`, and then stretches that double in length.
///
/// A stretch of m² generations starts with m in a row and goes on with every m-th. Any distance up
/// to m² lies between two of those, so 2m looks find any period that is no longer.
fn samples(exhaustive: u64) -> impl Iterator<Item = u64> {
    let starts = std::iter::successors(Some(exhaustive), |start| start.checked_mul(2));
    let stretches = starts.flat_map(|start| {
        let stride = start.isqrt();
        (start..start + stride)
            .chain((start + stride..start.saturating_mul(2)).step_by(stride as usize))
    });
    (0..exhaustive).chain(stretches).chain([u64::MAX])
}

/// The smallest divisor of `multiple` after which a copy of `board` has the same cells again.
fn smallest_period(board: &Board, settings: &Settings, multiple: u64) -> Result<Option<u64>> {
    let small = (1..=multiple.isqrt()).filter(|divisor| multiple.is_multiple_of(*divisor));
    let mut divisors: Vec<u64> = small.flat_map(|divisor| [divisor, multiple / divisor]).collect();
    divisors.sort_unstable();
    let mut copy = crate::auto().start(board.try_clone()?, settings)?;
    let mut done = 0;
    for divisor in divisors {
        copy.advance(divisor - done)?;
        done = divisor;
        if copy.board() == board {
            return Ok(Some(divisor));
        }
    }
    Ok(None)
}
