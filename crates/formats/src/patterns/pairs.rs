//! A bare list of live cells, with two coordinates on each line. Nothing in it says which comes
//! first, so the user must.

use super::parse_point;
use crate::canvas::Placement;
use crate::error::Result;
use crate::grids::text::whole_lines;
use crate::reader::Reader;
use crate::{Cells, CommentKind, Error, Format, Position, Suggestion};

const LONGEST_LINE: usize = 1 << 16;
/// The most lines of other numbers that may be above a list.
const MOST_HEADING_LINES: usize = 8;

/// The line with spaces in place of what may stand around and between its numbers.
fn bare(line: &[u8]) -> Vec<u8> {
    line.iter().map(|byte| if b"()[]{},;\t".contains(byte) { b' ' } else { *byte }).collect()
}

fn numbers(line: &[u8]) -> Option<Vec<i64>> {
    str::from_utf8(&bare(line)).ok()?.split_ascii_whitespace().map(|it| it.parse().ok()).collect()
}

pub(crate) fn is_pair(line: &[u8]) -> bool {
    numbers(line).is_some_and(|numbers| numbers.len() == 2)
}

pub(crate) fn read(reader: &mut Reader<'_>, format: Format) -> Result<Cells> {
    let (mut canvas, mut line) = (reader.canvas(None, Placement::TopLeft)?, Vec::new());
    while let Some(position) = reader.scanner.read_line(&mut line, LONGEST_LINE)? {
        let pair = bare(&line);
        if let Some(comment) = line.trim_ascii_start().strip_prefix(b"#") {
            reader.comments.push(CommentKind::Text, comment);
        } else if !pair.trim_ascii().is_empty() {
            let (first, second) = parse_point(&pair, position)?;
            let (x, y) = if format == Format::Xy { (first, second) } else { (second, first) };
            canvas.add(x, y, 1).map_err(|error| error.at(position))?;
        }
    }
    canvas.finish()
}

/// Returns the error for a list of coordinates whose order the user has not given, with the options
/// that would read it. `None` means that the text `start`, which is at `position`, is no such list.
pub(crate) fn refusal(start: &[u8], position: Position) -> Option<Error> {
    let mut lines = Vec::new();
    for (line, index) in whole_lines(start).into_iter().zip(0..) {
        if !line.trim_ascii_start().starts_with(b"#") && !bare(line).trim_ascii().is_empty() {
            lines.push((numbers(line)?, position.below(index)));
        }
    }
    // A size, or the number of cells, may come first. A size may look like a pair.
    let odd_lines = lines.iter().rposition(|(numbers, _)| numbers.len() != 2).map_or(0, |y| y + 1);
    let (heading, pairs) = lines.split_at_checked(odd_lines.max(1))?;
    // A drawing with spaces may be made of one digit, which is most often 1.
    let is_made_of = |digit| start.iter().all(|&byte| byte == digit || !byte.is_ascii_digit());
    let may_be_grid = pairs.iter().flat_map(|(pair, _)| pair).all(|it| (0..=1).contains(it))
        || is_made_of(b'1')
        || (odd_lines > 0 && (b'2'..=b'9').any(is_made_of))
        || start.iter().filter(|byte| !byte.is_ascii_whitespace()).take(2).eq(b"[[");
    if may_be_grid || odd_lines > MOST_HEADING_LINES {
        return None;
    }
    let sides: Vec<usize> =
        heading.iter().flat_map(|(it, _)| it).map(|&it| it.max(0) as usize).collect();
    let last = heading.last()?.1.line();
    let mut error = heading[0].1.error(
        "this is a list of coordinates, which does not say whether columns or rows come first",
    );
    for (format, order) in [(Format::Xy, "x y"), (Format::RowCol, "row column")] {
        let (named, skip) = (Suggestion::Format(format), Suggestion::SkipLines(last));
        // This remedy is dropped when it is tried, if some cell is outside the size.
        if let [first @ (1..), second @ (1..), ..] = sides[..] {
            let size = if format == Format::Xy { (first, second) } else { (second, first) };
            let remedy = [named.clone(), skip.clone(), Suggestion::Size(Some(size))];
            error = error.suggest(&format!("for a size and then lines of {order}"), remedy);
        }
        error = match odd_lines {
            0 => error.suggest(&format!("if every line is {order}"), [named]),
            _ => error.suggest(&format!("for lines of {order} after line {last}"), [named, skip]),
        };
    }
    Some(error)
}
