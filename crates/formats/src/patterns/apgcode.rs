//! Apgcodes, which are Catagolue's names for objects, such as `xq4_153`.
//!
//! After the prefix come strips five rows high. Each base-32 digit is one column of a strip, with
//! the top cell in its lowest bit.

use crate::Cells;
use crate::canvas::Placement;
use crate::error::Result;
use crate::options::FileRule;
use crate::reader::Reader;

/// Returns whether `line` starts with an apgcode, or with the address of one in Catagolue.
pub(crate) fn starts_with_code(line: &[u8]) -> bool {
    prefix_len(&line[address_len(line)..]).is_some()
}

/// Returns the length of the part before the apgcode, if `text` starts with an address such as
/// `https://catagolue.hatsya.com/object/xq4_153/b3s23`. Otherwise returns 0.
fn address_len(text: &[u8]) -> usize {
    const FOLDER: &[u8] = b"/object/";
    let word = text.split(u8::is_ascii_whitespace).next().unwrap_or(text);
    memchr::memmem::find(word, FOLDER).map_or(0, |at| at + FOLDER.len())
}

/// Returns the length of the apgcode prefix, such as `xp15_`, that `line` starts with, if any.
fn prefix_len(line: &[u8]) -> Option<usize> {
    let [b'x', b's' | b'p' | b'q', rest @ ..] = line else { return None };
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (digits > 0 && rest.get(digits) == Some(&b'_')).then_some(digits + 3)
}

/// Reads a file that holds one apgcode, and returns its cells in their world. A slash and a rule
/// may follow the code, as they do in Catagolue's addresses.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    let address = address_len(reader.scanner.lookahead()?);
    reader.scanner.consume(address);
    let (start, text) = (reader.scanner.position(), reader.scanner.lookahead()?);
    let word = text.split(u8::is_ascii_whitespace).next().unwrap_or(text);
    let rule = memchr::memchr(b'/', word).map(|slash| FileRule {
        text: String::from_utf8_lossy(&word[slash + 1..]).trim_end_matches('/').to_owned(),
        position: start.after(word, slash + 1),
    });
    let has_slash = rule.is_some();
    let rule = rule.filter(|rule| !rule.text.is_empty());
    let mut canvas = reader.canvas(rule.as_ref(), Placement::Unsized)?;
    let scanner = &mut reader.scanner;
    let Some(prefix) = prefix_len(scanner.peek(32)?) else {
        return scanner.expected("an apgcode that starts with xs, xp or xq, such as xq4_153");
    };
    let stated = String::from_utf8_lossy(&scanner.peek(32)?[1..prefix - 1]).into_owned();
    scanner.consume(prefix);
    let digit = |byte: Option<u8>| {
        char::from(byte?).to_digit(36).filter(|_| !byte.is_some_and(|it| it.is_ascii_uppercase()))
    };
    let (mut x, mut top, mut population) = (0, 0, 0);
    while let Some(value) = digit(scanner.peek_byte()?) {
        scanner.consume(1);
        match value {
            0..32 => {
                for y in (0..5).filter(|row| value >> row & 1 == 1).map(|row| top + row) {
                    canvas.cover(x + 1, y + 1);
                    canvas.add(x, y, 1).map_err(|error| error.at(start))?;
                }
                x += 1;
                population += u64::from(value.count_ones());
            }
            // `w` and `x` are two and three empty columns, `y` and a digit are four or more, and
            // `z` ends a strip.
            32 | 33 => x += i64::from(value) - 30,
            34 => {
                let Some(more) = digit(scanner.peek_byte()?) else {
                    return scanner.expected("a digit or a small letter after the y");
                };
                scanner.consume(1);
                x += 4 + i64::from(more);
            }
            _ => (x, top) = (0, top + 5),
        }
    }
    if has_slash && scanner.peek_byte()? == Some(b'/') {
        scanner.skip_while(|byte| !byte.is_ascii_whitespace())?;
    }
    scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    if scanner.peek_byte()?.is_some() {
        return scanner.expected("only one apgcode, of digits and small letters");
    }
    // Only a still life's prefix states a population, which shows whether the code is complete.
    if stated.strip_prefix('s').map_or(population == 0, |cells| cells.parse() != Ok(population)) {
        return Err(
            start.error(format!("the apgcode starts with x{stated}, but has {population} cells"))
        );
    }
    canvas.finish()
}
