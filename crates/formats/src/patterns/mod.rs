//! Formats that describe a pattern's live cells, rather than a whole board. The world comes from
//! the file's rule or from the options.

pub(crate) mod apgcode;
pub(crate) mod cells;
pub(crate) mod life105;
pub(crate) mod life106;
pub(crate) mod macrocell;
mod macrocell_nodes;
pub(crate) mod mcell;
pub(crate) mod pairs;
pub(crate) mod rle;
mod rle_body;
mod rle_header;
mod states;

use crate::Position;
use crate::error::Result;
use swarlife_core::Pattern;

/// The most bytes in a line of a header or comment.
const LONGEST_LINE: usize = 16 << 20;

/// Parses a coordinate, which must be within [`Pattern::REACH`]. Any error is at `position`.
fn parse_number(text: &str, position: Position) -> Result<i64> {
    let text = text.trim();
    let shown = || text.chars().take(30).collect::<String>();
    match text.parse::<i64>() {
        Ok(number) if (-Pattern::REACH..Pattern::REACH).contains(&number) => Ok(number),
        _ if text.len() > 18 && text.bytes().skip(1).all(|byte| byte.is_ascii_digit()) => {
            Err(position
                .error(format!("{} is too large; the limit is 2^62", shown().escape_debug())))
        }
        _ => Err(position.error(format!("expected a whole number, found {:?}", shown()))),
    }
}

/// Parses `line` as two coordinates, with spaces, tabs or a comma between them.
fn parse_point(line: &[u8], position: Position) -> Result<(i64, i64)> {
    let fields =
        line.split(|byte| matches!(byte, b' ' | b'\t' | b',')).filter(|field| !field.is_empty());
    let mut fields = fields.map(String::from_utf8_lossy);
    match [fields.next(), fields.next(), fields.next()] {
        [Some(x), Some(y), None] => Ok((parse_number(&x, position)?, parse_number(&y, position)?)),
        _ => Err(position.error("expected two coordinates, x and y")),
    }
}
