//! Netpbm's pictures. In a bitmap (PBM) black is live, and in a greymap (PGM) every shade but black
//! is. Either way, a live pixel is one whose value is not 0. Under a rule with more than two
//! states, the value of a greymap's pixel is its state.

use super::{RowWriter, Rows, SizedGrid};
use crate::error::Result;
use crate::input::scanner::Scanner;
use crate::planes::beyond_rule;
use crate::reader::Reader;
use crate::{CommentKind, Format, Position, Suggestion};
use std::io::{self, Write};

/// The most rows of a bitmap that are looked at to see whether it is mostly live.
const COUNTED_ROWS: usize = 64;

/// The header of a PBM or PGM file.
pub(crate) struct NetpbmHeader {
    /// The width and height, in pixels.
    pub size: (usize, usize),
    /// Whether the pixels are written as text (P1 or P2) rather than in binary (P4 or P5).
    is_plain: bool,
    /// The pixel value of white in a greymap, which is the largest allowed. `None` in a bitmap.
    white: Option<usize>,
}

/// The comment that marks a greymap whose pixels are states.
const STATES_COMMENT: &str = "Each pixel is the state of a cell.";

/// Reads a whole Netpbm file as a grid: a greymap if `format` is `Pgm`, and otherwise a bitmap.
pub(crate) fn read<'a>(reader: &mut Reader<'a>, format: Format) -> Result<SizedGrid<'a>> {
    reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    let start = reader.scanner.position();
    let NetpbmHeader { size: size @ (width, height), is_plain, white } =
        NetpbmHeader::read(reader, format)?;
    let is_inverted = reader.options.white_is_live() == Some(white.is_none());
    let mut grid = reader.grid(size, None).map_err(|error| error.at(start))?;
    // The mark is not one of the user's comments, so it must not be passed on to another file.
    let marks = reader.comments.kept.extract_if(.., |it| it.text().trim() == STATES_COMMENT);
    let is_marked = marks.count() > 0;
    let states = reader.options.states_of_given_rule();
    if let Some(white) = white
        && states > 2
        && reader.options.white_is_live().is_none()
    {
        for y in 0..height {
            let state_at = |_| read_state(reader, is_plain, white, states, (y, height));
            grid.fill_row_with_states(y, state_at)?;
        }
        return check_end(reader, size).map(|()| grid);
    }
    if is_marked {
        let warning = "the pixels are states, and all but state 0 are read as alive; give their rule to keep them";
        reader.warnings.push(warning.to_owned());
    }
    // Counting every row of a bitmap would take nearly as long as reading it.
    let counting_step = if white.is_some() { 1 } else { height.div_ceil(COUNTED_ROWS) };
    let (mut live, mut pixels) = (0, 0);
    for y in 0..height {
        grid.fill_row(y, |row| {
            match (white, is_plain) {
                (None, true) => read_plain_row(reader, size, y, row),
                (None, false) => read_row(&mut reader.scanner, size, y, row),
                (Some(white), true) => read_plain_grey_row(reader, width, white, row),
                (Some(..=255), false) => read_grey_row::<1>(&mut reader.scanner, size, y, row),
                (Some(_), false) => read_grey_row::<2>(&mut reader.scanner, size, y, row),
            }?;
            if is_inverted {
                row.iter_mut().for_each(|word| *word = !*word);
            }
            if y.is_multiple_of(counting_step) {
                live += count_live(row, width);
                pixels += width as u64;
            }
            Ok(())
        })?;
    }
    match white {
        Some(_) if live == pixels && !is_inverted => {
            reader.notes.push("no pixel is pure black, so every cell is live".to_owned())
        }
        Some(_) => reader.note_if_mostly_live(live, pixels, "black"),
        None => reader.note_if_mostly_live(live, pixels, "white"),
    }
    check_end(reader, size).map(|()| grid)
}

/// Fails if anything but blanks and comments follows a picture of this width and height.
fn check_end(reader: &mut Reader<'_>, (width, height): (usize, usize)) -> Result<()> {
    skip_blanks(reader)?;
    match reader.scanner.peek_byte()? {
        Some(_) => reader
            .scanner
            .expected(&format!("the end of the file after {height} rows of {width} cells")),
        None => Ok(()),
    }
}

/// Reads the next pixel of a greymap, whose largest value is `white`, as one of so many `states`. The
/// pixel is in row `y` of `height`.
fn read_state(
    reader: &mut Reader<'_>,
    is_plain: bool,
    white: usize,
    states: usize,
    (y, height): (usize, usize),
) -> Result<u8> {
    let refusal = |value: usize, position: Position| {
        let white_is_live = Suggestion::Live(Some("white".to_owned()));
        beyond_rule(value, states)
            .at(position)
            .suggest("for a picture of two states", [white_is_live])
    };
    if is_plain {
        skip_blanks(reader)?;
        let position = reader.scanner.position();
        let value = read_number(reader, "a pixel's value", white)?;
        return if value < states { Ok(value as u8) } else { Err(refusal(value, position)) };
    }
    let length = if white > 255 { 2 } else { 1 };
    let Some(bytes) = reader.scanner.peek(length)?.get(..length) else {
        return Err(cut_off(&mut reader.scanner, y, height));
    };
    let value = bytes.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
    if value >= states {
        return Err(refusal(value, reader.scanner.position()));
    }
    reader.scanner.consume(length);
    Ok(value as u8)
}

/// Returns the number of live cells among the first `width` bits of `row`.
fn count_live(row: &[u64], width: usize) -> u64 {
    let words = row.iter().zip((0..width).step_by(64));
    words
        .map(|(word, left)| u64::from((word << (left + 64).saturating_sub(width)).count_ones()))
        .sum()
}

impl NetpbmHeader {
    /// Reads the header of a greymap if `format` is `Pgm`, and otherwise of a bitmap. Comments are
    /// stored in `reader`.
    pub fn read(reader: &mut Reader<'_>, format: Format) -> Result<Self> {
        let (plain, binary) = if format == Format::Pgm { ("P2", "P5") } else { ("P1", "P4") };
        let is_at_start = reader.scanner.position() == Position::Byte(0);
        let is_plain = match reader.scanner.peek(2)? {
            start if start.starts_with(plain.as_bytes()) => true,
            start if start.starts_with(binary.as_bytes()) && is_at_start => false,
            _ => {
                return reader.scanner.expected(&format!("{plain}, or {binary} at the very start"));
            }
        };
        reader.scanner.consume(2);
        let size = (
            read_number(reader, "the width", usize::MAX)?,
            read_number(reader, "the height", usize::MAX)?,
        );
        let white = (format == Format::Pgm)
            .then(|| read_number(reader, "the value of white", 65_535))
            .transpose()?;
        if !is_plain {
            read_comment(reader)?;
            // A program that writes in text mode on Windows ends the header with CR LF.
            let is_crlf = white.is_some() && reader.scanner.peek(2)?.starts_with(b"\r\n");
            if !reader.scanner.peek_byte()?.is_some_and(|byte| byte.is_ascii_whitespace()) {
                return reader.scanner.expected("one space or line end before the rows");
            }
            reader.scanner.consume(1 + usize::from(is_crlf));
        }
        Ok(Self { size, is_plain, white })
    }
}

/// Reads a `#` comment up to the end of its line and stores it, if one starts here. Returns whether
/// there was one.
fn read_comment(reader: &mut Reader<'_>) -> Result<bool> {
    if reader.scanner.peek_byte()? != Some(b'#') {
        return Ok(false);
    }
    let in_line = |byte: u8| byte != b'\n' && byte != b'\r';
    let text = &reader.scanner.lookahead()?[1..];
    let length = text.iter().take_while(|&&byte| in_line(byte)).count();
    reader.comments.push(CommentKind::Text, &text[..length]);
    reader.scanner.skip_while(in_line)?;
    Ok(true)
}

/// Moves past white space and comments. The comments are stored in `reader`.
fn skip_blanks(reader: &mut Reader<'_>) -> Result<()> {
    reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    while read_comment(reader)? {
        reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    }
    Ok(())
}

/// Reads a decimal number of at most `most`, after any blanks. `what` names it in error messages.
fn read_number(reader: &mut Reader<'_>, what: &str, most: usize) -> Result<usize> {
    skip_blanks(reader)?;
    let unread = reader.scanner.peek(32)?;
    let digits = &unread[..unread.iter().take(32).take_while(|byte| byte.is_ascii_digit()).count()];
    let append =
        |number: usize, digit: &u8| number.checked_mul(10)?.checked_add((digit - b'0').into());
    match (digits.len(), digits.iter().try_fold(0, append).filter(|&number| number <= most)) {
        (0, _) => reader.scanner.expected(what),
        (_, None) => Err(reader.scanner.position().error(format!("{what} is too large"))),
        (length, Some(number)) => {
            reader.scanner.consume(length);
            Ok(number)
        }
    }
}

/// Reads one row of a text greymap (P2) into `row`. `white` is the largest value allowed.
fn read_plain_grey_row(
    reader: &mut Reader<'_>,
    width: usize,
    white: usize,
    row: &mut [u64],
) -> Result<()> {
    for x in 0..width {
        row[x / 64] |= u64::from(read_number(reader, "a pixel's value", white)? != 0) << (x % 64);
    }
    Ok(())
}

/// Reads row `y` of a binary greymap (P5) with `BYTES` bytes for each pixel into `row`.
fn read_grey_row<const BYTES: usize>(
    scanner: &mut Scanner<'_>,
    (width, height): (usize, usize),
    y: usize,
    row: &mut [u64],
) -> Result<()> {
    for (word, left) in row.iter_mut().zip((0..width).step_by(64)) {
        let length = BYTES * (width - left).min(64);
        let Some(bytes) = scanner.peek(length)?.get(..length) else {
            return Err(cut_off(scanner, y, height));
        };
        let pixels = bytes.as_chunks::<BYTES>().0.iter().enumerate();
        *word = pixels.fold(0, |bits, (x, pixel)| bits | u64::from(*pixel != [0; BYTES]) << x);
        scanner.consume(length);
    }
    Ok(())
}

/// Returns the error for a file that ends in row `y`, counted from 0.
fn cut_off(scanner: &mut Scanner<'_>, y: usize, height: usize) -> crate::Error {
    scanner.position().error(format!("the file is cut off in row {} of {height}", y + 1))
}

/// Reads row `y` of a text bitmap (P1) into `row`.
fn read_plain_row(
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

/// Reads row `y` of a binary bitmap (P4) into `row`. The bits past the width are not cleared.
pub(crate) fn read_row(
    scanner: &mut Scanner<'_>,
    (width, height): (usize, usize),
    y: usize,
    row: &mut [u64],
) -> Result<()> {
    if !scanner.fill(&mut bytemuck::cast_slice_mut(row)[..width.div_ceil(8)])? {
        return Err(cut_off(scanner, y, height));
    }
    row.iter_mut().for_each(|word| *word = mirror_bytes(u64::from_le(*word)));
    Ok(())
}

/// The number of words that are converted at a time for writing: few enough to stay in the cache.
const CHUNK_WORDS: usize = 128;

/// Reverses the bits within each byte of `word`. PBM has the leftmost cell in a byte's most
/// significant bit, and a board has it in the least.
#[inline]
fn mirror_bytes(word: u64) -> u64 {
    word.reverse_bits().swap_bytes()
}

/// Writes `board` as a binary bitmap (P4).
pub(crate) fn write(out: &mut dyn Write, board: Rows<'_>) -> io::Result<()> {
    write_header(out, (board.width(), board.height()))?;
    (0..board.height()).try_for_each(|y| write_row(out, board.width(), &board.row_words(y)))
}

/// Writes the header of a binary bitmap (P4).
pub(crate) fn write_header(out: &mut dyn Write, (width, height): (usize, usize)) -> io::Result<()> {
    write!(out, "P4\n{width} {height}\n")
}

/// Writes one row of a binary bitmap (P4) from `row`, which holds `width` cells.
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

/// Writes `board` as a binary greymap (P5), with live cells white. With more than two `states`, each
/// pixel's value is its cell's state.
pub(crate) fn write_grey(out: &mut dyn Write, board: Rows<'_>, states: usize) -> io::Result<()> {
    let comment = if states > 2 { format!("# {STATES_COMMENT}\n") } else { String::new() };
    write!(out, "P5\n{comment}{} {}\n255\n", board.width(), board.height())?;
    if states > 2 {
        return board.write_states(out);
    }
    RowWriter::new(0, 255, None).write_all(out, board, b"")
}

/// Writes `board` as a text bitmap (P1). Each line holds up to 64 cells, since lines may not exceed
/// 70 characters.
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
