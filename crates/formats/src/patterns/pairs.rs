//! Reads a bare list of live cells, as pairs of coordinates. Nothing in such a list says whether
//! the column or the row comes first, so the user must say so.

use super::parse_number;
use crate::canvas::Placement;
use crate::error::Result;
use crate::grids::json::list_start;
use crate::grids::text::whole_lines;
use crate::input::object;
use crate::reader::Reader;
use crate::{Cells, CommentKind, Error, Format, Position, Suggestion};

/// The most bytes in a comment line.
const LONGEST_COMMENT: usize = 1 << 16;
/// The most bytes in the text of one coordinate.
const LONGEST_NUMBER: usize = 64;
/// The characters that may be around and between the numbers.
const PUNCTUATION: &[u8] = b" ,\n\t()[]{};\x0C";
/// The most lines of other numbers that may be above a list.
const MOST_HEADING_LINES: usize = 8;

/// Parses a coordinate. It may be written as a float, such as `2.0e+00`, if that is exactly whole.
fn coordinate(word: &[u8], position: Position) -> Result<i64> {
    let word = String::from_utf8_lossy(word);
    parse_number(&word, position).or_else(|error| match word.parse::<f64>() {
        Ok(number) if number.fract() == 0.0 && number.abs() < 1e15 => Ok(number as i64),
        _ => Err(error),
    })
}

/// Returns the whole numbers in `line`, or `None` if it has anything else but punctuation.
fn numbers(line: &[u8]) -> Option<Vec<i64>> {
    let words = line.split(|byte| PUNCTUATION.contains(byte)).filter(|word| !word.is_empty());
    words.map(|word| coordinate(word, Position::Byte(0)).ok()).collect()
}

/// Returns whether `line` holds two whole numbers, and nothing else but punctuation.
pub(crate) fn is_pair(line: &[u8]) -> bool {
    numbers(line).is_some_and(|numbers| numbers.len() == 2)
}

/// The part of the current pair that has been read.
#[derive(Clone, Copy)]
enum Pair {
    Empty,
    /// The first number and its position, and whether a bracket has closed since.
    Half(i64, Position, bool),
    Full,
}

/// Reads a list in the format `xy` or `rowcol`. A pair ends with its line or its brackets, or
/// inside brackets with a semicolon. It may go on over several lines only inside its brackets.
pub(crate) fn read(reader: &mut Reader<'_>, format: Format) -> Result<Cells> {
    const EXPECTED: &str = "expected two coordinates, x and y";
    let start = reader.scanner.lookahead()?;
    let code = list_start(start).filter(|&index| !start[..index].contains(&b'#')).unwrap_or(0);
    reader.scanner.consume(code);
    let is_in_object = object::enter(reader)?;
    let mut canvas = reader.canvas(None, Placement::TopLeft)?;
    let (mut pair, mut depth, mut comment) = (Pair::Empty, 0_u64, Vec::new());
    while let Some(byte) = reader.scanner.peek_byte()? {
        if byte == b'#' {
            reader.scanner.read_line(&mut comment, LONGEST_COMMENT)?;
            reader.comments.push(CommentKind::Text, &comment[1..]);
        } else if PUNCTUATION.contains(&byte) {
            reader.scanner.consume(1);
        } else {
            let position = reader.scanner.position();
            let unread = reader.scanner.peek(LONGEST_NUMBER)?;
            let word =
                unread.iter().take(LONGEST_NUMBER).take_while(|it| !PUNCTUATION.contains(it));
            let length = word.count();
            let number = coordinate(&unread[..length], position)?;
            reader.scanner.consume(length);
            pair = match pair {
                Pair::Empty => Pair::Half(number, position, false),
                Pair::Half(first, position, _) => {
                    let (x, y) =
                        if format == Format::Xy { (first, number) } else { (number, first) };
                    canvas.add(x, y, 1).map_err(|error| error.at(position))?;
                    Pair::Full
                }
                Pair::Full => return Err(position.error(EXPECTED)),
            };
        }
        let closes = matches!(byte, b')' | b']' | b'}');
        let ends_line = byte == b'\n' || byte == b'#';
        depth =
            (depth + u64::from(matches!(byte, b'(' | b'[' | b'{'))).saturating_sub(closes.into());
        match &mut pair {
            Pair::Full if ends_line || closes || (byte == b';' && depth > 0) => pair = Pair::Empty,
            Pair::Half(_, _, is_closed) if ends_line && (*is_closed || depth == 0) => break,
            Pair::Half(_, _, is_closed) => *is_closed |= closes,
            _ => {}
        }
        if is_in_object && depth == 0 {
            object::leave(reader)?;
        }
    }
    if let Pair::Half(_, position, _) = pair {
        return Err(position.error(EXPECTED));
    }
    canvas.finish()
}

/// Returns the error for a list of coordinates whose order the user has not given, with the options
/// that would read it. `None` means that the text `start`, which is at `position`, is no such list.
pub(crate) fn refusal(start: &[u8], position: Position) -> Option<Error> {
    let mut lines = Vec::new();
    for (line, index) in whole_lines(start).into_iter().zip(0..) {
        if !line.trim_ascii_start().starts_with(b"#")
            && !line.iter().all(|it| PUNCTUATION.contains(it))
        {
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
    Some(error.suggest("for a grid", [Suggestion::Format(Format::Text)]))
}
