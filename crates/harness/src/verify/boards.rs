//! Draws the boards of a failed test case as text, so that a user can see what went wrong.

use super::cells::CellList;
use serde::Serialize;
use std::fmt;
use swarlife_formats::Bounds;

/// The most columns and rows that are drawn. Three such boards fit side by side in a terminal.
const LARGEST: (i64, i64) = (24, 16);

/// The cells around the first wrong cell of a test case, as rows of text. A dead cell is `.`, a cell in state
/// 1 is `*`, and a cell in a higher state is its digit or `#`.
#[derive(Debug, Serialize)]
pub(super) struct DrawnBoards {
    /// The x of the first column.
    left: i64,
    /// The y of the first row.
    top: i64,
    /// Whether the rows show the whole board.
    is_whole: bool,
    input: Vec<String>,
    expected: Vec<String>,
    /// The result of the engine or program under test.
    found: Vec<String>,
}

impl DrawnBoards {
    /// Draws the input, the expected result and the result that was found, around the `wrong` cell of a board
    /// with these `bounds`. On the infinite plane, `bounds` is `None`.
    pub fn new(cells: [&CellList; 3], wrong: (i64, i64), bounds: Option<Bounds>) -> Self {
        let span = |middle: i64, most: i64, side: Option<usize>| {
            let last_start = side.map(|side| (side as i64 - most).max(0));
            let start =
                last_start.map_or(middle - most / 2, |last| (middle - most / 2).clamp(0, last));
            start..start + side.map_or(most, |side| most.min(side as i64))
        };
        let columns = span(wrong.0, LARGEST.0, bounds.map(|it| it.width));
        let rows = span(wrong.1, LARGEST.1, bounds.map(|it| it.height));
        let symbol = |state: u64| char::from(b".*23456789#"[state.min(10) as usize]);
        let [input, expected, found] = cells.map(|cells| {
            let row = |y| columns.clone().map(|x| symbol(cells.state((x, y)))).collect();
            rows.clone().map(row).collect()
        });
        let is_whole =
            bounds.is_some_and(|it| it.width as i64 <= LARGEST.0 && it.height as i64 <= LARGEST.1);
        Self { left: columns.start, top: rows.start, is_whole, input, expected, found }
    }
}

/// The boards print side by side, each line after a newline.
impl fmt::Display for DrawnBoards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.is_whole {
            write!(f, "\n  This part of the cells starts at x = {}, y = {}.", self.left, self.top)?;
        }
        let width = self.input[0].len().max("expected".len());
        write!(f, "\n  {:width$}  {:width$}  its result", "input", "expected")?;
        for ((input, expected), found) in self.input.iter().zip(&self.expected).zip(&self.found) {
            write!(f, "\n  {input:width$}  {expected:width$}  {found}")?;
        }
        Ok(())
    }
}
