//! Iteration over the live cells of a board or a pattern, for the writers. Cells come in reading
//! order, and in Golly's coordinates, which put the middle of a board at the origin.

use crate::grids::Rows;
use swarlife_core::{Area, Pattern, PlaneWords, unpack_states};

/// Cells that a writer can visit one by one: the rows of a board, or a pattern on the infinite
/// plane. A quadtree must be expanded into a pattern first.
#[derive(Clone, Copy)]
pub(crate) enum ListedCells<'a> {
    Rows(Rows<'a>),
    Pattern(&'a Pattern),
}

/// Returns the area that a board of this size covers when its middle is at the origin, as in Golly.
pub(crate) fn board_area(width: usize, height: usize) -> Area {
    let (width, height) = (width as u64, height as u64);
    Area { left: -(width as i64 / 2), top: -(height as i64 / 2), width, height }
}

/// Returns the 64-cell words that hold live cells, in reading order. Each item is `(x, y, bits)`,
/// where x is the column of the least significant bit.
pub(crate) fn live_words(cells: ListedCells<'_>) -> Box<dyn Iterator<Item = (i64, i64, u64)> + '_> {
    match cells {
        ListedCells::Rows(rows) => {
            let Area { left, top, .. } = board_area(rows.width(), rows.height());
            let row = move |y: usize| {
                let words = rows.row_words(y);
                (0..words.len()).map(move |at| (left + 64 * at as i64, top + y as i64, words[at]))
            };
            Box::new((0..rows.height()).flat_map(row).filter(|&(_, _, bits)| bits != 0))
        }
        ListedCells::Pattern(pattern) => Box::new(pattern.words()),
    }
}

/// Returns the smallest area that holds all the live cells. The area is empty if there are none.
pub(crate) fn bounding_box(cells: ListedCells<'_>) -> Area {
    match cells {
        ListedCells::Pattern(pattern) => pattern.bounding_box(),
        ListedCells::Rows(_) => Area::around(live_words(cells)),
    }
    .unwrap_or_default()
}

/// Calls `visit(x, y, length)` for each maximal horizontal run of live cells, in reading order. It
/// stops at the first error.
#[inline]
pub(crate) fn for_each_run<E>(
    cells: ListedCells<'_>,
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

/// Returns what [`live_words`] does, with the word of every bit plane in place of that of plane 0.
fn plane_words(cells: ListedCells<'_>) -> Box<dyn Iterator<Item = (i64, i64, PlaneWords)> + '_> {
    match cells {
        ListedCells::Rows(rows) => {
            let Area { left, top, .. } = board_area(rows.width(), rows.height());
            let row = move |y: usize| {
                let words = (left..).step_by(64).zip(rows.plane_words(y));
                words.map(move |(x, words)| (x, top + y as i64, words))
            };
            Box::new((0..rows.height()).flat_map(row).filter(|(_, _, words)| words[0] != 0))
        }
        ListedCells::Pattern(pattern) => Box::new(pattern.plane_words()),
    }
}

/// Calls `visit(x, y, length, state)` for each maximal horizontal run of cells in one state other
/// than 0, in reading order. It stops at the first error.
pub(crate) fn for_each_run_of_states<E>(
    cells: ListedCells<'_>,
    mut visit: impl FnMut(i64, i64, u64, u8) -> Result<(), E>,
) -> Result<(), E> {
    // A run is held back until a cell is found that does not continue it.
    let mut held: Option<(i64, i64, u64, u8)> = None;
    for (left, y, words) in plane_words(cells) {
        let row = unpack_states(&words).into_iter().enumerate().filter(|&(_, state)| state != 0);
        for (x, state) in row.map(|(index, state)| (left + index as i64, state)) {
            if let Some((start, held_y, length, held_state)) = &mut held
                && (*start + *length as i64, *held_y, *held_state) == (x, y, state)
            {
                *length += 1;
            } else if let Some((x, y, length, state)) = held.replace((x, y, 1, state)) {
                visit(x, y, length, state)?;
            }
        }
    }
    held.map_or(Ok(()), |(x, y, length, state)| visit(x, y, length, state))
}
