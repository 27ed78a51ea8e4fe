//! Finds the *envelope* of a settled board: every cell that is alive at some time in its period.

use crate::cells::{self, Coord, Outcomes, check_stop, union, wrapped};
use swarlife_core::{Board, Engine, Observer, Result};

/// The longest period for which reading the whole board in every generation is always quick enough.
const SHORT_PERIOD: u64 = 64;
/// The number of words of a board that can be read in the time that one changing cell is followed.
const WORDS_PER_CHANGE: usize = 256;

/// Returns every cell that is alive at some time on the board in `engine`, which repeats every
/// `period` generations under the rule `outcomes`. This advances `engine`, and fails if `observer`
/// asks to stop.
pub(crate) fn envelope(
    engine: &mut dyn Engine,
    period: u64,
    is_torus: bool,
    outcomes: &Outcomes,
    observer: &dyn Observer,
) -> Result<Board> {
    let mut envelope = engine.try_board()?.try_clone()?;
    let mut generation = 0;
    // Advances the engine by a generation, and adds its cells to the envelope.
    let watch = |engine: &mut dyn Engine, envelope: &mut Board| -> Result<()> {
        check_stop(observer)?;
        engine.advance(1)?;
        let board = engine.try_board()?;
        for y in 0..board.height() {
            envelope.edit_row_words(y, |row| {
                row.iter_mut().zip(board.row_words(y)).for_each(|(word, new)| *word |= new)
            });
        }
        Ok(())
    };
    if period > SHORT_PERIOD {
        let first = envelope.try_clone()?;
        watch(engine, &mut envelope)?;
        let second = engine.try_board()?.try_clone()?;
        watch(engine, &mut envelope)?;
        generation = 2;
        let third = engine.try_board()?;
        let count: usize = differences(&first, third).map(|it| it.2.count_ones() as usize).sum();
        if count * WORDS_PER_CHANGE < first.height() * first.width().div_ceil(64) {
            let changes = cells::of_words(differences(&first, third));
            drop(first);
            let mut run = QuietRun { previous: second, now: third.try_clone()?, changes, is_torus };
            for _ in generation + 1..period {
                check_stop(observer)?;
                run.step(outcomes);
                run.changes.iter().for_each(|it| envelope.set(it.x as usize, it.y as usize, true));
            }
            return Ok(envelope);
        }
    }
    (generation + 1..period).try_for_each(|_| watch(engine, &mut envelope))?;
    Ok(envelope)
}

/// Returns the cells in which two boards of the same size differ, as words for [`cells::of_words`].
fn differences(one: &Board, other: &Board) -> impl Iterator<Item = (i64, i64, u64)> {
    (0..one.height()).flat_map(move |y| {
        let words = one.row_words(y).iter().zip(other.row_words(y));
        (0..).zip(words).map(move |(column, (one, other))| (64 * column, y as i64, one ^ other))
    })
}

/// A run of a board on which nearly everything has period 1 or 2, such as a large torus with one
/// glider. A step takes time only for the other cells.
struct QuietRun {
    previous: Board,
    now: Board,
    /// The cells that differ from two generations ago.
    changes: Vec<Coord>,
    is_torus: bool,
}

impl QuietRun {
    /// Advances by one generation. That differs from the previous one only beside the changes.
    fn step(&mut self, outcomes: &Outcomes) {
        let size = Coord { y: self.now.height() as i64, x: self.now.width() as i64 };
        let is_torus = self.is_torus;
        let on_board = |cell| Some(wrapped(cell, size)).filter(|&it| is_torus || it == cell);
        let is_alive = |board: &Board, cell| {
            on_board(cell).is_some_and(|Coord { y, x }| board.get(x as usize, y as usize))
        };
        self.changes = union(self.changes.iter().flat_map(|it| it.block()).filter_map(on_board));
        self.changes.retain(|&cell| {
            let around = cell.block().enumerate().filter(|&(_, near)| is_alive(&self.now, near));
            let next = outcomes[around.map(|(bit, _)| 1 << bit).sum::<usize>()];
            let has_changed = next != is_alive(&self.previous, cell);
            self.previous.set(cell.x as usize, cell.y as usize, next);
            has_changed
        });
        std::mem::swap(&mut self.previous, &mut self.now);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use swarlife_core::{Settings, Topology};

    #[test]
    fn following_the_changes_gives_the_envelope_that_the_engine_does() {
        for topology in [Topology::Plane, Topology::Torus] {
            let settings = Settings::default().with_topology(topology);
            // An R-pentomino runs into the edges of a board that is otherwise empty.
            let mut board = Board::new(640, 640).unwrap();
            for (x, y) in [(5, 4), (6, 4), (4, 5), (5, 5), (5, 6)] {
                board.set(x, y, true);
            }
            let start =
                || swarlife_engines::auto().start(board.try_clone().unwrap(), &settings).unwrap();
            let (mut engine, mut expected) = (start(), board.try_clone().unwrap());
            for _ in 1..200 {
                engine.advance(1).unwrap();
                for (x, y, bits) in engine.board().live_words() {
                    expected.add(x as usize, y as usize, bits);
                }
            }
            let outcomes = settings.any_rule().two_state_table().unwrap();
            let found = envelope(&mut *start(), 200, topology == Topology::Torus, &outcomes, &());
            assert!(found.unwrap() == expected, "{topology:?}");
        }
    }
}
