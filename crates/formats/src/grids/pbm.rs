//! Netpbm bitmaps, in which black is a live cell.

use super::{Grid, RowWriter, Rows};
use crate::CommentKind;
use crate::error::Result;
use crate::reader::Reader;
use crate::scanner::Scanner;
use std::io::{self, Write};

pub(crate) fn read<'a>(reader: &mut Reader<'a>) -> Result<Grid<'a>> {
    reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    let start = reader.scanner.position();
    let (size @ (width, height), is_plain) = read_header(reader)?;
    let mut grid = reader.grid(size, None).map_err(|error| error.at(start))?;
    for y in 0..height {
        grid.fill_row(y, |row| {
            if is_plain {
                read_digits(reader, size, y, row)
            } else {
                read_row(&mut reader.scanner, size, y, row)
            }
        })?;
    }
    skip_blanks(reader)?;
    match reader.scanner.peek_byte()? {
        Some(_) => reader
            .scanner
            .expected(&format!("the end of the file after {height} rows of {width} cells")),
        None => Ok(grid),
    }
}

/// The width and height, and whether the rows are text.
pub(crate) fn read_header(reader: &mut Reader<'_>) -> Result<((usize, usize), bool)> {
    let start = reader.scanner.position();
    let is_plain = match reader.scanner.peek(2)? {
        [b'P', b'1', ..] => true,
        [b'P', b'4', ..] if start == crate::Position::Byte(0) => false,
        _ => return reader.scanner.expected("P1, or P4 at the very start"),
    };
    reader.scanner.consume(2);
    let size = (read_size(reader, "the width")?, read_size(reader, "the height")?);
    if !is_plain {
        skip_comment(reader)?;
        if !reader.scanner.peek_byte()?.is_some_and(|byte| byte.is_ascii_whitespace()) {
            return reader.scanner.expected("one space or line end before the rows");
        }
        reader.scanner.consume(1);
    }
    Ok((size, is_plain))
}

/// Skips a comment if one starts here, up to the end of its line.
fn skip_comment(reader: &mut Reader<'_>) -> Result<bool> {
    if reader.scanner.peek_byte()? != Some(b'#') {
        return Ok(false);
    }
    let in_line = |byte: u8| byte != b'\n' && byte != b'\r';
    let text = &reader.scanner.peek(Scanner::MOST_LOOKAHEAD)?[1..];
    let length = text.iter().take_while(|&&byte| in_line(byte)).count();
    reader.comments.push(CommentKind::Text, &text[..length]);
    reader.scanner.skip_while(in_line)?;
    Ok(true)
}

fn skip_blanks(reader: &mut Reader<'_>) -> Result<()> {
    reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    while skip_comment(reader)? {
        reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    }
    Ok(())
}

fn read_size(reader: &mut Reader<'_>, what: &str) -> Result<usize> {
    skip_blanks(reader)?;
    let position = reader.scanner.position();
    let digits: String = reader
        .scanner
        .peek(32)?
        .iter()
        .take(32)
        .take_while(|byte| byte.is_ascii_digit())
        .map(|&byte| char::from(byte))
        .collect();
    if digits.is_empty() {
        return reader.scanner.expected(what);
    }
    reader.scanner.consume(digits.len());
    digits.parse().map_err(|_| position.error(format!("{what} is too large")))
}

fn read_digits(
    reader: &mut Reader<'_>,
    (width, height): (usize, usize),
    y: usize,
    row: &mut [u64],
) -> Result<()> {
    for x in 0..width {
        if !matches!(reader.scanner.peek_byte()?, Some(b'0' | b'1')) {
            skip_blanks(reader)?;
        }
        match reader.scanner.peek_byte()? {
            Some(digit @ (b'0' | b'1')) => row[x / 64] |= u64::from(digit & 1) << (x % 64),
            _ => return reader.scanner.expected(&format!("0 or 1 for row {} of {height}", y + 1)),
        }
        reader.scanner.consume(1);
    }
    Ok(())
}

pub(crate) fn read_row(
    scanner: &mut Scanner<'_>,
    (width, height): (usize, usize),
    y: usize,
    row: &mut [u64],
) -> Result<()> {
    if !scanner.fill(&mut bytemuck::cast_slice_mut(row)[..width.div_ceil(8)])? {
        let message = format!("the file is cut off in row {} of {height}", y + 1);
        return Err(scanner.position().error(message));
    }
    row.iter_mut().for_each(|word| *word = mirror_bytes(u64::from_le(*word)));
    Ok(())
}

/// Words converted at a time: few enough to stay in the cache.
const CHUNK_WORDS: usize = 128;

/// PBM has the leftmost cell in a byte's most significant bit.
#[inline]
fn mirror_bytes(word: u64) -> u64 {
    word.reverse_bits().swap_bytes()
}

pub(crate) fn write(out: &mut dyn Write, board: Rows<'_>) -> io::Result<()> {
    write_header(out, (board.width(), board.height()))?;
    (0..board.height()).try_for_each(|y| write_row(out, board.width(), &board.row_words(y)))
}

pub(crate) fn write_header(out: &mut dyn Write, (width, height): (usize, usize)) -> io::Result<()> {
    write!(out, "P4\n{width} {height}\n")
}

pub(crate) fn write_row(out: &mut dyn Write, width: usize, row: &[u64]) -> io::Result<()> {
    let (mut buffer, mut left) = ([[0; 8]; CHUNK_WORDS], width.div_ceil(8));
    for words in row.chunks(CHUNK_WORDS) {
        for (bytes, word) in buffer.iter_mut().zip(words) {
            *bytes = mirror_bytes(*word).to_le_bytes();
        }
        let count = left.min(8 * CHUNK_WORDS);
        out.write_all(&buffer.as_flattened()[..count])?;
        left -= count;
    }
    Ok(())
}

/// A word to a line, since lines may not exceed 70 characters.
pub(crate) fn write_plain(out: &mut dyn Write, board: Rows<'_>) -> io::Result<()> {
    write!(out, "P1\n{} {}\n", board.width(), board.height())?;
    let digits = RowWriter::new(b'0', b'1', None);
    for y in 0..board.height() {
        for (index, word) in board.row_words(y).iter().enumerate() {
            digits.write(out, &[*word], (board.width() - 64 * index).min(64))?;
            out.write_all(b"\n")?;
        }
    }
    Ok(())
}
