//! Reports two faults that show only in a sample as a whole: sizes that do not fit the rows, and
//! stray characters in a drawing. The reader of rows would also stop at these faults, but it would
//! blame the first cell or row that it did not expect.

use super::border::Border;
use super::shape::Shape;
use super::sizes;
use super::split::{Split, field_symbol, is_blank, is_separator};
use super::symbols::Symbols;
use crate::error::Result;
use crate::{Error, Position, Suggestion};

/// The most different visible characters, strays included, in a text grid that is taken to be drawn
/// with spaces for dead cells.
const MOST_IN_A_DRAWING: usize = 3;

/// Returns how many lines at the top of `lines` hold numbers that cannot be rows, or `None` if none
/// do. Such lines hold some digit that is not a cell, and are unlike the last line, which either
/// has another length or has no digits.
pub(super) fn opening_numbers(lines: &[Vec<u8>], symbols: &Symbols) -> Option<usize> {
    let last = lines.iter().rfind(|line| !is_blank(line))?;
    let cells = |line: &[u8]| Split::of(line.trim_ascii(), None).fields(line.trim_ascii()).count();
    let is_unlike_last = |line: &[u8]| {
        !last.iter().any(u8::is_ascii_digit)
            || (line.len() != last.len() && cells(line) != cells(last))
    };
    let is_numbers = |line: &&Vec<u8>| {
        is_blank(line)
            || (line[0] != b' ' && is_unlike_last(line) && sizes::numbers(line).is_some())
    };
    let opening = &lines[..lines.iter().take_while(is_numbers).count()];
    let is_odd_digit = |&byte: &u8| (b'2'..=b'9').contains(&byte) && !symbols.is_named_live(byte);
    let count = opening.iter().rposition(|line| !is_blank(line))? + 1;
    opening.iter().flatten().any(is_odd_digit).then_some(count)
}

/// Returns the error for `lines` of numbers, at `start`, that are not the size of the rows below.
/// `shape` describes those rows, and `is_whole` says whether the sample holds all of them.
pub(super) fn unfitting_sizes(
    lines: &[Vec<u8>],
    start: Position,
    shape: &Shape,
    is_whole: bool,
) -> Error {
    let numbers = lines.iter().filter_map(|line| sizes::numbers(line)).flatten();
    let listed = numbers.take(8).map(|(_, it)| it.to_string()).collect::<Vec<_>>().join(" ");
    let height = if is_whole { format!("{} ", shape.height) } else { String::new() };
    let rows = format!("{height}rows of {} cells", shape.width);
    start.error(format!("the sizes {listed} do not fit the grid, which has {rows}")).suggest(
        "to do without them",
        [Suggestion::SkipLines(start.line() + lines.len() as u64 - 1)],
    )
}

/// Refuses `lines`, which are at `start`, if they are drawn with spaces and a live character but
/// have a few other characters too. Their spaces are then too irregular to separate or indent.
pub(super) fn check_drawing(
    lines: &[Vec<u8>],
    start: Position,
    border: Border,
    symbols: &Symbols,
) -> Result<()> {
    let mut counts = [0; 256];
    lines.iter().flatten().for_each(|&byte| counts[usize::from(byte)] += 1);
    let mut alphabet: Vec<u8> =
        (b'!'..=255).filter(|&byte| counts[usize::from(byte)] > 0).collect();
    alphabet.sort_by_key(|&byte| std::cmp::Reverse(counts[usize::from(byte)]));
    let may_be_live =
        |&byte: &u8| symbols.would_be_live(byte) != Some(false) && !is_separator(byte);
    if !(2..=MOST_IN_A_DRAWING).contains(&alphabet.len())
        || !alphabet.iter().all(may_be_live)
        || symbols.would_be_live(alphabet[0]).is_none()
        || border.first_row_number.is_some()
    {
        return Ok(());
    }
    let spaces = |row: &[u8]| (0..row.trim_ascii_end().len()).filter(|&x| row[x] == b' ').collect();
    let spaces: Vec<Vec<_>> =
        lines.iter().filter(|it| !is_blank(it)).map(|it| spaces(it)).collect();
    let mut fields = lines.iter().flat_map(|line| Split::Separator(b' ').fields(line));
    let has_long_cell = fields.any(|(_, field)| field.len() > 1 && field_symbol(field).is_some());
    if has_long_cell || spaces.iter().all(|columns| *columns == spaces[0]) {
        return Ok(());
    }
    let ink = symbols.character(alphabet[0]);
    for (line, y) in lines.iter().zip(0..) {
        if let Some(x) = line.iter().position(|byte| alphabet[1..].contains(byte)) {
            let message =
                format!("expected {ink:?} or a blank, found {:?}", symbols.character(line[x]));
            let all = alphabet.iter().map(|&byte| symbols.character(byte)).collect();
            let error = start.below(y).after(line, x).error(message);
            return Err(
                error.suggest("if all but the blanks are live", [Suggestion::Live(Some(all))])
            );
        }
    }
    Ok(())
}
