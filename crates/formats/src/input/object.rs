//! Finds a board in a JSON object or a Python dictionary, such as `{"name": "a", "rows": [[0,
//! 1]]}`.
//!
//! The board is the one member whose value is a list of rows, whatever its name. The other members
//! are passed over without being checked.

use super::scanner::Scanner;
use crate::error::Result;
use crate::reader::Reader;

/// The most bytes that are looked at to recognise a name, or the start of a value.
const LOOKAHEAD: usize = 256;

/// If a JSON object or Python dictionary is next, moves to its list of rows and returns true. The
/// caller must then read that list, and call [`leave`].
pub(crate) fn enter(reader: &mut Reader<'_>) -> Result<bool> {
    let start = visible(&mut reader.scanner)?;
    let [b'{', mark @ (b'"' | b'\''), rest @ ..] = &start[..] else { return Ok(false) };
    if !rest.split(|byte| byte == mark).nth(1).is_some_and(|after| after.starts_with(b":")) {
        return Ok(false);
    }
    let Some(name) = next_list_of_rows(reader)? else {
        return reader.scanner.expected("an array of rows, such as [[0,1],[1,0]], in the object");
    };
    reader.notes.push(format!("only the object's member {name:?} is read"));
    Ok(true)
}

/// Moves past the rest of the JSON object. Fails if there is another list of rows in it.
pub(crate) fn leave(reader: &mut Reader<'_>) -> Result<()> {
    let Some(name) = next_list_of_rows(reader)? else { return Ok(()) };
    let message = format!("{name:?} is a second list of rows; a file can hold only one board");
    Err(reader.scanner.position().error(message))
}

/// Moves to the next value that is a list of rows, and returns its name, or `None` at the end of
/// the file. Rows are lists, or strings that start with common cells.
fn next_list_of_rows(reader: &mut Reader<'_>) -> Result<Option<String>> {
    let mut name = String::new();
    while let Some(byte) = reader.scanner.peek_byte()? {
        reader.scanner.consume(1);
        if byte == b'"' || byte == b'\'' {
            name = read_string(&mut reader.scanner, byte)?;
        } else if byte == b':' {
            reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
            let is_cell = |byte: &u8| b".*#01OXox_-".contains(byte);
            match &visible(&mut reader.scanner)?[..] {
                [b'[', b'[' | b'(', ..] => return Ok(Some(name)),
                [b'[', b'"' | b'\'', a, b, ..] if is_cell(a) && is_cell(b) => {
                    return Ok(Some(name));
                }
                _ => {}
            }
            let wants_rule = reader.options.given_rule().is_none() && reader.warnings.is_empty();
            if wants_rule && name.to_lowercase().contains("rule") {
                reader.warnings.push(format!("skipped {name:?}, so no rule is taken from it"));
            }
        }
    }
    Ok(None)
}

/// Returns the next bytes, without any blanks among them. They are not consumed.
fn visible(scanner: &mut Scanner<'_>) -> Result<Vec<u8>> {
    let next = scanner.peek(LOOKAHEAD)?.iter().take(LOOKAHEAD);
    Ok(next.copied().filter(|byte| !byte.is_ascii_whitespace()).collect())
}

/// Moves past a string, whose opening quotation `mark` has been read, and returns its start.
fn read_string(scanner: &mut Scanner<'_>, mark: u8) -> Result<String> {
    let (mut text, mut is_escaped) = (Vec::new(), false);
    while let Some(byte) = scanner.peek_byte()? {
        scanner.consume(1);
        if byte == mark && !is_escaped {
            break;
        }
        is_escaped = byte == b'\\' && !is_escaped;
        if text.len() < LOOKAHEAD {
            text.push(byte);
        }
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}
