//! A bare list of live cells, with two coordinates on each line. Nothing in it says which comes
//! first, so the user must.

use super::parse_point;
use crate::canvas::Placement;
use crate::error::Result;
use crate::input::scanner::Scanner;
use crate::reader::Reader;
use crate::{Cells, CommentKind, Format, Position, Suggestion};

const LONGEST_LINE: usize = 1 << 16;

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

/// Fails, with the options that would read it, if a file that starts at `position` is such a list.
pub(crate) fn refuse_unnamed(start: &[u8], position: Position) -> Result<()> {
    let complete = &start[..memchr::memrchr(b'\n', start)
        .filter(|_| start.len() == Scanner::MOST_LOOKAHEAD)
        .unwrap_or(start.len())];
    let lines = complete.split(|&byte| byte == b'\n').zip(position.line()..);
    let lines = lines.filter(|(line, _)| !line.trim_ascii_start().starts_with(b"#"));
    let lines: Option<Vec<_>> =
        lines.map(|(line, number)| Some((numbers(line)?, number))).collect();
    let mut lines = lines.unwrap_or_default();
    lines.retain(|(numbers, _)| !numbers.is_empty());
    // A size, or the number of cells, may come first.
    let odd_lines =
        lines.iter().rposition(|(numbers, _)| numbers.len() != 2).map_or(0, |last| last + 1);
    let may_be_a_cell = |number: &i64| (0..=1).contains(number);
    let are_cells = |lines: &[(Vec<i64>, u64)]| {
        lines.iter().flat_map(|(numbers, _)| numbers).all(may_be_a_cell)
    };
    let is_drawn_with_ones = complete.iter().all(|&byte| byte == b'1' || !byte.is_ascii_digit());
    if is_drawn_with_ones
        || odd_lines > 3
        || lines.len() < 2
        || are_cells(&lines[odd_lines.max(1)..])
    {
        return Ok(());
    }
    let opening = odd_lines.max(1);
    let (header, pairs) = lines.split_at(opening);
    let sizes: Vec<i64> = header.iter().flat_map(|(numbers, _)| numbers).copied().collect();
    let holds_all = |sizes: &[i64; 2]| {
        pairs.iter().all(|(pair, _)| (0..2).all(|axis| (0..sizes[axis]).contains(&pair[axis])))
    };
    let size =
        sizes.first_chunk().copied().filter(holds_all).map(|sides| sides.map(|side| side as usize));
    let last = header[opening - 1].1;
    let mut error = position.below(lines[0].1 - position.line()).error(
        "this is a list of coordinates, which does not say whether columns or rows come first",
    );
    for (format, order, [across, down]) in
        [(Format::Xy, "x y", [0, 1]), (Format::RowCol, "row column", [1, 0])]
    {
        let (named, skip) = (Suggestion::Format(format), Suggestion::SkipLines(last));
        if let Some(sides) = size {
            let size = Suggestion::Size(Some((sides[across], sides[down])));
            error = error.suggest(
                &format!("for a size and then lines of {order}"),
                [named.clone(), skip.clone(), size],
            );
        }
        error = match (odd_lines, size) {
            (0, None) => error.suggest(&format!("for lines of {order}"), [named]),
            (0, Some(_)) => error.suggest("if the first line is such a cell too", [named]),
            (_, None) => {
                error.suggest(&format!("for lines of {order} after line {last}"), [named, skip])
            }
            (_, Some(_)) => error,
        };
    }
    Err(error)
}
