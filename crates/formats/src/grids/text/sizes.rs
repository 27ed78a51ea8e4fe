//! Parses the numbers above a counted grid, and lists the sizes that they may state.

use super::split::Split;
use crate::Position;
use crate::error::Result;

/// The most numbers that may be above a grid: its size, and perhaps counts such as of generations.
pub(super) const MOST_NUMBERS: usize = 4;

/// Returns the whole numbers that make up a line such as `5 7` or `7x5`, each with its index in
/// the line. `None` means that the line has something else. A lone `010` is a row, not a number.
pub(super) fn numbers(line: &[u8]) -> Option<Vec<(usize, i128)>> {
    let spaced: Vec<u8> =
        line.iter().map(|&b| if b"\t,;xX".contains(&b) { b' ' } else { b }).collect();
    let is_row =
        matches!(spaced.trim_ascii(), [b'0', _, ..]) && !spaced.trim_ascii().contains(&b' ');
    let parse = |(index, field)| Some((index, str::from_utf8(field).ok()?.parse().ok()?));
    Split::Separator(b' ').fields(&spaced).map(parse).collect::<Option<_>>().filter(|_| !is_row)
}

/// Returns the width and height in a line of the usual form, `ROWS COLS`, that starts at `start`.
pub(super) fn rows_and_columns(line: &[u8], start: Position) -> Result<(usize, usize)> {
    let Some(&[rows, columns]) = numbers(line).as_deref() else {
        return Err(start.error("expected the number of rows and the number of columns"));
    };
    let [height, width] = [rows, columns].map(|(index, number)| {
        let position = start.after(line, index);
        if number < 1 {
            return Err(position.error(format!("expected a size of at least 1, found {number}")));
        }
        usize::try_from(number).map_err(|_| position.error("this size is too large"))
    });
    height.and_then(|height| Ok((width?, height)))
}

/// Lists each width and height that `numbers` could state, the likeliest first: two neighbours as
/// rows and columns, two neighbours as columns and rows, or a single number as a square's side.
pub(super) fn candidates(numbers: &[i128]) -> impl Iterator<Item = (usize, usize)> {
    let rows_first = numbers.windows(2).map(|pair| (pair[1], pair[0]));
    let columns_first = numbers.windows(2).map(|pair| (pair[0], pair[1]));
    let square = if let [side] = *numbers { Some((side, side)) } else { None };
    let sizes = rows_first.chain(columns_first).chain(square);
    sizes.filter_map(|(width, height)| width.try_into().ok().zip(height.try_into().ok()))
}

/// Returns a note that tells the user how `numbers` gave this size, unless that is obvious.
pub(super) fn note(numbers: &[i128], (width, height): (usize, usize)) -> Option<String> {
    let listed = numbers.iter().map(i128::to_string).collect::<Vec<_>>().join(" ");
    match *numbers {
        [rows] | [rows, _] if rows == height as i128 => None,
        [_, _] => Some(format!(
            "the sizes {listed} are swapped: the grid has {height} rows of {width} cells"
        )),
        _ => Some(format!("of the numbers {listed}, only the size {width}x{height} is used")),
    }
}
