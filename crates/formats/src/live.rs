//! The live cells of any world, in reading order and in Golly's coordinates.

use crate::CellsView;
use swarlife_core::{Area, Board};

/// A board as Golly places it: with its middle at the origin.
pub(crate) fn board_area(board: &Board) -> Area {
    let (width, height) = (board.width() as u64, board.height() as u64);
    Area { left: -(width as i64 / 2), top: -(height as i64 / 2), width, height }
}

/// Each word with live cells, as the x of its least significant bit, its y and its bits.
pub(crate) fn live_words(cells: CellsView<'_>) -> Box<dyn Iterator<Item = (i64, i64, u64)> + '_> {
    match cells {
        CellsView::Board(board) => {
            let Area { left, top, .. } = board_area(board);
            let row = move |y: usize| {
                board
                    .row_words(y)
                    .iter()
                    .enumerate()
                    .map(move |(word, &bits)| (left + 64 * word as i64, top + y as i64, bits))
            };
            Box::new((0..board.height()).flat_map(row).filter(|&(_, _, bits)| bits != 0))
        }
        CellsView::Pattern(pattern) => Box::new(pattern.words()),
        CellsView::Tree(_) => {
            unreachable!("`write` expands a tree before any format lists its cells")
        }
    }
}

/// The smallest area that holds the live cells, which is empty if there are none.
pub(crate) fn bounding_box(cells: CellsView<'_>) -> Area {
    match cells {
        CellsView::Pattern(pattern) => pattern.bounding_box(),
        CellsView::Tree(tree) => tree.bounding_box(),
        CellsView::Board(_) => Area::around(live_words(cells)),
    }
    .unwrap_or_default()
}

/// Calls `visit(x, y, length)` for each longest run of live cells in a row.
#[inline]
pub(crate) fn for_each_run<E>(
    cells: CellsView<'_>,
    mut visit: impl FnMut(i64, i64, u64) -> Result<(), E>,
) -> Result<(), E> {
    // A run is held back until it is known not to go on in the next word.
    let (mut held_x, mut held_y, mut held_length) = (0, 0, 0);
    for (x, y, mut bits) in live_words(cells) {
        while bits != 0 {
            let start = bits.trailing_zeros();
            let length = (bits >> start).trailing_ones();
            let start_x = x + i64::from(start);
            if y == held_y && held_x + held_length == start_x {
                held_length += i64::from(length);
            } else {
                if held_length > 0 {
                    visit(held_x, held_y, held_length as u64)?;
                }
                (held_x, held_y, held_length) = (start_x, y, length.into());
            }
            // Adding the lowest bit carries through the run, and so clears it.
            bits &= bits.wrapping_add(1 << start);
        }
    }
    if held_length > 0 { visit(held_x, held_y, held_length as u64) } else { Ok(()) }
}
