//! Reads, sets, counts and checks the states of a universe's cells.

use crate::error::on_the_plane;
use crate::{Error, Result, Universe};
use swarlife_core::{AnyRule, Area, BitPlanes, Board, Pattern, unpack_states};
use swarlife_formats::{Cells, CellsView};

impl Universe {
    /// Returns the state of the cell at (`x`, `y`). With two states, that is 0 or 1. Whatever lies
    /// outside a bounded board is in state 0.
    ///
    /// To read many cells, [`Universe::window`] is quicker.
    pub fn state(&mut self, x: i64, y: i64) -> Result<u8> {
        Ok(match self.view()? {
            CellsView::Pattern(pattern) => pattern.state(x, y),
            cells => cells.window(Area { left: x, top: y, width: 1, height: 1 })?.state(0, 0),
        })
    }

    /// Sets the state of the cell at (`x`, `y`). Fails if the rule lacks that state, or if the cell is
    /// outside the world.
    ///
    /// This stops the engine, which the next advance starts again. A quadtree is expanded to a pattern.
    pub fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        check_state(&self.rule(), x, y, state)?;
        if let Some(tube) = self.metadata.tube {
            tube.check_holds(Some(Area { left: x, top: y, width: 1, height: 1 }))?;
        }
        if let Some((width, height)) = self.bounds().map(|it| (it.width, it.height))
            && !((0..width as i64).contains(&x) && (0..height as i64).contains(&y))
        {
            return Err(Error::Invalid(format!(
                "the cell at x = {x}, y = {y} is outside the {width}x{height} board"
            )));
        }
        let cells = self.cells_mut()?;
        match cells {
            Cells::Board(board) => put_on_board(board, x as usize, y as usize, state),
            Cells::Pattern(pattern) => put_in_pattern(pattern, x, y, state),
            Cells::Tree(tree) => {
                let mut pattern = tree.to_pattern()?;
                put_in_pattern(&mut pattern, x, y, state)?;
                *cells = Cells::Pattern(pattern);
                Ok(())
            }
        }
    }

    /// Returns the number of cells in each of the rule's states, from state 1 on. Their sum is the
    /// population, which with two states is the only number.
    pub fn cells_by_state(&mut self) -> Result<Vec<u128>> {
        let states = self.rule().states();
        if states == 2 {
            return Ok(vec![self.population()?]);
        }
        let mut counts = self.view()?.cells_by_state()?;
        counts.resize(states - 1, 0);
        Ok(counts)
    }
}

/// Sets the state of a cell of `board`, as quickly as a bit if no cell has a state above 1.
#[inline]
pub(crate) fn put_on_board(board: &mut Board, x: usize, y: usize, state: u8) -> Result<()> {
    if state == 1 && board.higher_planes().is_empty() {
        board.set(x, y, true);
        return Ok(());
    }
    Ok(board.set_state(x, y, state)?)
}

/// Sets the state of a cell of `pattern`, as quickly as a bit if no cell has a state above 1.
#[inline]
pub(crate) fn put_in_pattern(pattern: &mut Pattern, x: i64, y: i64, state: u8) -> Result<()> {
    if state == 1 && pattern.higher_planes().is_empty() {
        return pattern.add(x, y, 1).map_err(on_the_plane);
    }
    pattern.set_state(x, y, state).map_err(on_the_plane)
}

/// Calls `visit` with the x, the y and the state of each live cell, in reading order.
pub(crate) fn for_each_live_cell(
    cells: CellsView<'_>,
    mut visit: impl FnMut(i64, i64, u8) -> Result<()>,
) -> Result<()> {
    let mut visit_word = |x: i64, y: i64, mut bits: u64, states: &[u8; 64]| {
        while bits != 0 {
            let index = bits.trailing_zeros();
            visit(x + i64::from(index), y, states[index as usize])?;
            bits &= bits - 1;
        }
        Ok(())
    };
    match (cells, cells.planes().len()) {
        (_, 1) => cells.with_live_words(|mut words| {
            (&mut words).try_for_each(|(x, y, bits)| visit_word(x, y, bits, &[1; 64]))
        })?,
        (CellsView::Board(board), _) => board.live_words().try_for_each(|(x, y, bits)| {
            visit_word(x, y, bits, &board.states_of_word(x as usize / 64, y as usize))
        }),
        (_, planes) => cells.with_pattern(|pattern| {
            pattern.plane_words().try_for_each(|(x, y, words)| {
                visit_word(x, y, words[0], &unpack_states(&words[..planes]))
            })
        })?,
    }
}

/// Fails if `rule` lacks `state`, which is meant for the cell at (`x`, `y`).
fn check_state(rule: &AnyRule, x: i64, y: i64, state: u8) -> Result<()> {
    if usize::from(state) < rule.states() {
        return Ok(());
    }
    Err(beyond_the_rule(&format!("the cell at x = {x}, y = {y}"), state.into(), rule))
}

fn beyond_the_rule(cell: &str, state: usize, rule: &AnyRule) -> Error {
    let last = rule.states() - 1;
    Error::Invalid(format!("{cell} has state {state}, but {rule} has only the states 0 to {last}"))
}

/// Fails if one of `cells` is in a state that `rule` lacks. The error gives the place of the first,
/// except in a quadtree, which may be too large to search.
pub(crate) fn check_states(cells: CellsView<'_>, rule: &AnyRule) -> Result<()> {
    let highest_that_fits = 1 << (cells.planes().len() - 1);
    if highest_that_fits < rule.states() {
        return Ok(());
    }
    let highest = cells.cells_by_state()?.len();
    if highest < rule.states() {
        return Ok(());
    }
    if !matches!(cells, CellsView::Tree(_)) {
        for_each_live_cell(cells, |x, y, state| check_state(rule, x, y, state))?;
    }
    Err(beyond_the_rule("a cell", highest, rule))
}
