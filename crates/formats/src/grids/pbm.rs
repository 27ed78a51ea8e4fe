//! Netpbm bitmaps, in which black is a live cell.

use super::RowWriter;
use crate::CommentKind;
use crate::error::Result;
use crate::reader::Reader;
use crate::scanner::Scanner;
use std::io::{self, Write};
use swarlife_core::Board;

pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Board> {
    reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    let start = reader.scanner.position();
    let is_plain = match reader.scanner.peek(2)? {
        [b'P', b'1', ..] => true,
        [b'P', b'4', ..] if start == crate::Position::Byte(0) => false,
        _ => return reader.scanner.expected("P1, or P4 at the very start"),
    };
    reader.scanner.consume(2);
    let (width, height) = (read_size(reader, "the width")?, read_size(reader, "the height")?);
    let mut board = Board::new(width, height).map_err(|error| start.error(error))?;
    if is_plain {
        read_digits(reader, &mut board)?;
    } else {
        skip_comment(reader)?;
        if !reader.scanner.peek_byte()?.is_some_and(|byte| byte.is_ascii_whitespace()) {
            return reader.scanner.expected("one space or line end before the rows");
        }
        reader.scanner.consume(1);
        read_raster(&mut reader.scanner, &mut board)?;
    }
    skip_blanks(reader)?;
    match reader.scanner.peek_byte()? {
        Some(_) => reader
            .scanner
            .expected(&format!("the end of the file after {height} rows of {width} cells")),
        None => Ok(board),
    }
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

fn read_digits(reader: &mut Reader<'_>, board: &mut Board) -> Result<()> {
    let (width, height) = (board.width(), board.height());
    for y in 0..height {
        board.edit_row_words(y, |row| {
            for x in 0..width {
                if !matches!(reader.scanner.peek_byte()?, Some(b'0' | b'1')) {
                    skip_blanks(reader)?;
                }
                match reader.scanner.peek_byte()? {
                    Some(digit @ (b'0' | b'1')) => row[x / 64] |= u64::from(digit & 1) << (x % 64),
                    _ => {
                        return reader
                            .scanner
                            .expected(&format!("0 or 1 for row {} of {height}", y + 1));
                    }
                }
                reader.scanner.consume(1);
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn read_raster(scanner: &mut Scanner<'_>, board: &mut Board) -> Result<()> {
    let (row_bytes, height) = (board.width().div_ceil(8), board.height());
    for y in 0..height {
        board.edit_row_words(y, |row| {
            for (index, words) in row.chunks_mut(CHUNK_WORDS).enumerate() {
                let wanted = (row_bytes - 8 * CHUNK_WORDS * index).min(8 * CHUNK_WORDS);
                let bytes = scanner.peek(wanted)?;
                let Some(bytes) = bytes.get(..wanted) else {
                    let found = bytes.len();
                    scanner.consume(found);
                    return Err(scanner
                        .position()
                        .error(format!("the file is cut off in row {} of {height}", y + 1)));
                };
                let (whole, rest) = bytes.as_chunks();
                for (word, bytes) in words.iter_mut().zip(whole) {
                    *word = mirror_bytes(u64::from_le_bytes(*bytes));
                }
                if let Some(last) = words.get_mut(whole.len()) {
                    *last = mirror_bytes(
                        rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
                    );
                }
                scanner.consume(wanted);
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// Words converted at a time: few enough to stay in the cache.
const CHUNK_WORDS: usize = 512;

/// PBM has the leftmost cell in a byte's most significant bit.
#[inline]
fn mirror_bytes(word: u64) -> u64 {
    word.reverse_bits().swap_bytes()
}

pub(crate) fn write(out: &mut dyn Write, board: &Board) -> io::Result<()> {
    write!(out, "P4\n{} {}\n", board.width(), board.height())?;
    let mut buffer = [[0; 8]; CHUNK_WORDS];
    for y in 0..board.height() {
        let mut left = board.width().div_ceil(8);
        for words in board.row_words(y).chunks(CHUNK_WORDS) {
            for (bytes, word) in buffer.iter_mut().zip(words) {
                *bytes = mirror_bytes(*word).to_le_bytes();
            }
            let count = left.min(8 * CHUNK_WORDS);
            out.write_all(&buffer.as_flattened()[..count])?;
            left -= count;
        }
    }
    Ok(())
}

/// A word to a line, since lines may not exceed 70 characters.
pub(crate) fn write_plain(out: &mut dyn Write, board: &Board) -> io::Result<()> {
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
