//! The numbers above a grid that give its size.

use super::layout::Shape;
use crate::Position;
use crate::error::Result;

/// Such as `5 7`, `7x5`, or `5` and `7` on two lines, perhaps with a count of generations.
pub(super) const MOST_NUMBERS: usize = 4;

/// The two whole numbers that a line consists of, each with its index.
pub(super) fn two_numbers(line: &[u8]) -> Option<[(usize, &[u8]); 2]> {
    let fields = line.split(|byte| b" \t,;".contains(byte));
    let indexed = fields
        .scan(0, |next, field| Some((std::mem::replace(next, *next + field.len() + 1), field)));
    let mut fields = indexed.filter(|(_, field)| !field.is_empty());
    let both = [fields.next()?, fields.next()?];
    let is_number = |field: &[u8]| {
        field.strip_prefix(b"-").unwrap_or(field).iter().all(u8::is_ascii_digit) && field != b"-"
    };
    (fields.next().is_none() && both.iter().all(|(_, field)| is_number(field))).then_some(both)
}

/// The width and height in a line `ROWS COLS`, which is the usual form.
pub(super) fn parse_rows_and_columns(line: &[u8], position: Position) -> Result<(usize, usize)> {
    let fields = two_numbers(line)
        .ok_or_else(|| position.error("expected the number of rows and the number of columns"))?;
    let [height, width] =
        fields.map(|(index, digits)| match String::from_utf8_lossy(digits).parse::<usize>() {
            Ok(count @ 1..) => Ok(count),
            _ if digits.len() > 19 => {
                Err(position.after(line, index).error("this size is too large"))
            }
            _ => Err(position
                .after(line, index)
                .error(format!("expected a size of at least 1, found {}", digits.escape_ascii()))),
        });
    height.and_then(|height| Ok((width?, height)))
}

/// The numbers of a line that has nothing else, and could be part of a size.
pub(super) fn numbers(line: &[u8]) -> Option<Vec<usize>> {
    let fields = line.split(|byte| b" \t,;xX".contains(byte)).filter(|field| !field.is_empty());
    let parse = |field: &[u8]| {
        str::from_utf8(field)
            .ok()
            .filter(|_| matches!(field, [b'1'..=b'9', ..] | b"0"))?
            .parse()
            .ok()
    };
    let numbers: Vec<usize> = fields.take(MOST_NUMBERS + 1).map(parse).collect::<Option<_>>()?;
    (1..=MOST_NUMBERS).contains(&numbers.len()).then_some(numbers)
}

/// The width and height among `numbers` that the rows bear out, and a note unless they are just `ROWS COLS`.
pub(super) fn choose(numbers: &[usize], shape: &Shape) -> Option<((usize, usize), Option<String>)> {
    let rows_first = numbers.windows(2).map(|pair| (pair[1], pair[0]));
    let columns_first = numbers.windows(2).map(|pair| (pair[0], pair[1]));
    let square = numbers.first().map(|&side| (side, side));
    let mut sizes = rows_first.chain(columns_first).chain(square.filter(|_| numbers.len() == 1));
    let size @ (width, height) =
        sizes.find(|&size| numbers.len() <= MOST_NUMBERS && shape.fits(size))?;
    let listed = numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(" ");
    let note = match numbers {
        _ if numbers == [height, width] || numbers.len() == 1 => None,
        [_, _] => Some(format!(
            "the sizes {listed} are swapped: the grid has {height} rows of {width} cells"
        )),
        _ => Some(format!("of the numbers {listed}, only the size {width}x{height} is used")),
    };
    Some((size, note))
}
