//! Formats that list a pattern's live cells, and leave its world open.

pub(crate) mod cells;
pub(crate) mod life105;
pub(crate) mod life106;
pub(crate) mod macrocell;
pub(crate) mod rle;
mod rle_body;
mod rle_header;

use crate::Position;
use crate::canvas::Canvas;
use crate::error::Result;
use crate::scanner::Scanner;
use swarlife_core::Pattern;

/// The longest line of a header or comment.
const LONGEST_LINE: usize = 16 << 20;

/// A coordinate, or a size, that is small enough to calculate with.
fn parse_number(text: &str, position: Position) -> Result<i64> {
    let text = text.trim();
    let shown: String = text.chars().take(30).collect();
    match text.parse::<i64>() {
        Ok(number) if number.unsigned_abs() < Pattern::REACH as u64 => Ok(number),
        _ if text.len() > 18 && text.bytes().skip(1).all(|byte| byte.is_ascii_digit()) => {
            Err(position.error(format!("{} is too large; the limit is 2^62", shown.escape_debug())))
        }
        _ => Err(position.error(format!("expected a whole number, found {shown:?}"))),
    }
}

/// Two coordinates, with spaces or a comma between them.
fn parse_point(line: &[u8], position: Position) -> Result<(i64, i64)> {
    let text = String::from_utf8_lossy(line);
    let mut fields = text.split([' ', '\t', ',']).filter(|field| !field.is_empty());
    match [fields.next(), fields.next(), fields.next()] {
        [Some(x), Some(y), None] => Ok((parse_number(x, position)?, parse_number(y, position)?)),
        _ => Err(position.error("expected two coordinates, x and y")),
    }
}

/// Reads the rest of a line of dots and live cells, the first of which is at (x, y).
fn read_dotted_row(
    scanner: &mut Scanner<'_>,
    canvas: &mut Canvas<'_>,
    mut x: i64,
    y: i64,
) -> Result<()> {
    const IS_CELL: u8 = 2;
    const CLASSES: [u8; 256] = {
        let mut classes = [0; 256];
        classes[b'.' as usize] = IS_CELL;
        let (live, mut index) = (b"O*oXx", 0);
        while index < live.len() {
            classes[live[index] as usize] = IS_CELL | 1;
            index += 1;
        }
        classes
    };
    scanner.skip_while(|byte| byte == b' ' || byte == b'\t')?;
    loop {
        // Outside the world it goes cell by cell, so that an error is at the right place.
        let most = canvas.room(x, y).max(1) as usize;
        let (mut bits, mut count) = (0, 0);
        for class in scanner
            .peek(most)?
            .iter()
            .take(most)
            .map(|&byte| CLASSES[usize::from(byte)])
            .take_while(|&class| class != 0)
        {
            bits |= u64::from(class & 1) << count;
            count += 1;
        }
        canvas.add(x, y, bits).map_err(|error| error.at(scanner.position()))?;
        scanner.consume(count);
        x += count as i64;
        if count < most {
            break;
        }
    }
    canvas.cover(x, y);
    scanner.skip_while(|byte| matches!(byte, b' ' | b'\t' | 0x1A))?;
    match scanner.peek_byte()? {
        Some(b'\n') => scanner.consume(1),
        Some(_) => {
            return scanner
                .expected("a row of . for dead and O or * for live, with no spaces among them");
        }
        None => {}
    }
    Ok(())
}
