//! The live cells of any world, in reading order and in Golly's coordinates.

use crate::grids::Rows;
use swarlife_core::{Area, Pattern};

/// Cells that can be listed one by one, which a tree's cannot.
#[derive(Clone, Copy)]
pub(crate) enum Listed<'a> {
    Rows(Rows<'a>),
    Pattern(&'a Pattern),
}

/// A board as Golly places it: with its middle at the origin.
pub(crate) fn board_area(width: usize, height: usize) -> Area {
    let (width, height) = (width as u64, height as u64);
    Area { left: -(width as i64 / 2), top: -(height as i64 / 2), width, height }
}

/// Each word with live cells, as the x of its least significant bit, its y and its bits.
pub(crate) fn live_words(cells: Listed<'_>) -> Box<dyn Iterator<Item = (i64, i64, u64)> + '_> {
    match cells {
        Listed::Rows(rows) => {
            let Area { left, top, .. } = board_area(rows.width(), rows.height());
            let row = move |y: usize| {
                let words = rows.row_words(y);
                (0..words.len()).map(move |at| (left + 64 * at as i64, top + y as i64, words[at]))
            };
            Box::new((0..rows.height()).flat_map(row).filter(|&(_, _, bits)| bits != 0))
        }
        Listed::Pattern(pattern) => Box::new(pattern.words()),
    }
}

/// The smallest area that holds the live cells, which is empty if there are none.
pub(crate) fn bounding_box(cells: Listed<'_>) -> Area {
    match cells {
        Listed::Pattern(pattern) => pattern.bounding_box(),
        Listed::Rows(_) => Area::around(live_words(cells)),
    }
    .unwrap_or_default()
}

/// Calls `visit(x, y, length)` for each longest run of live cells in a row.
#[inline]
pub(crate) fn for_each_run<E>(
    cells: Listed<'_>,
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
