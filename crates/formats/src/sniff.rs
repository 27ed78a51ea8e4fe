//! Recognises a file by its first bytes.

use crate::error::Result;
use crate::grids::text::{is_grid_character, size_fields};
use crate::scanner::Scanner;
use crate::snapshot::header::MAGIC;
use crate::{Error, Format, Position, ReadOptions, Suggestion};
use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use std::io::Read;

/// Files that people may try, by their first bytes.
const FOREIGN: [(&[u8], &str); 7] = [
    (b"\x89PNG", "a PNG picture; convert it to PBM"),
    (b"GIF8", "a GIF picture; convert it to PBM"),
    (b"\xFF\xD8\xFF", "a JPEG picture; convert it to PBM"),
    (b"PK\x03\x04", "a zip archive, such as .xlsx or .npz; save the grid as CSV or .npy"),
    (b"P5\n", "a greyscale picture; convert it to PBM"),
    (b"P6\n", "a colour picture; convert it to PBM"),
    (b"#MCell", "in MCell's format; save it as RLE"),
];

/// Takes off any gzip and text encoding, and finds the format unless `options` give it.
pub(crate) fn open<'a>(
    source: impl Read + 'a,
    options: &ReadOptions,
) -> Result<(Format, Scanner<'a>)> {
    let given = options.format;
    let mut bytes = Scanner::binary(source);
    if bytes.peek(2)?.starts_with(b"\x1F\x8B") {
        bytes = Scanner::binary(MultiGzDecoder::new(bytes));
    }
    let start = bytes.peek(16)?;
    if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Err(Error::new(format!("the file is {what}")));
    }
    match given {
        None | Some(Format::Pbm | Format::PlainPbm) if start.starts_with(b"P4") => {
            return Ok((Format::Pbm, bytes));
        }
        None if start.starts_with(b"\x93NUMPY") => return Ok((Format::Npy, bytes)),
        Some(Format::Npy) => return Ok((Format::Npy, bytes)),
        Some(Format::Swl) => return Ok((Format::Swl, bytes)),
        // Even with its first bytes damaged or cut off, it is best explained as a snapshot.
        None if start.starts_with(&MAGIC[..2])
            || (options.format_hint == Some(Format::Swl)
                && (start.len() < 2 || start.contains(&0))) =>
        {
            return Ok((Format::Swl, bytes));
        }
        _ => {}
    }

    let utf_16 = match start {
        [0xFF, 0xFE, ..] | [1..=127, 0, _, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..=127, 0, ..] => Some(UTF_16BE),
        _ => None,
    };
    let mut text = match utf_16 {
        Some(_) => Scanner::text(
            DecodeReaderBytesBuilder::new().encoding(utf_16).strip_bom(true).build(bytes),
        ),
        None => {
            let mark = if start.starts_with("\u{FEFF}".as_bytes()) { 3 } else { 0 };
            bytes.consume(mark);
            Scanner::text(bytes)
        }
    };
    let format = match given {
        Some(Format::Csv | Format::Tsv) => Format::Text,
        Some(Format::PlainPbm) => Format::Pbm,
        Some(format) => format,
        None => text_format(text.peek(Scanner::MOST_LOOKAHEAD)?, options)?,
    };
    Ok((format, text))
}

fn text_format(start: &[u8], options: &ReadOptions) -> Result<Format> {
    let hint = options.format_hint;
    let lines = || {
        start
            .split(|&byte| byte == b'\n')
            .map(<[u8]>::trim_ascii)
            .zip(1..)
            .filter(|(line, _)| !line.is_empty())
    };
    let Some((first, line)) = lines().next() else {
        return Err(Position::Text { line: 1, column: 1 }
            .error("expected a grid or a pattern, but the input is empty"));
    };
    let position = Position::Text { line, column: 1 };
    let after_comments = lines().map(|(line, _)| line).find(|line| !line.starts_with(b"#"));
    let starts = |text: &str| {
        first.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text.as_bytes()))
    };
    Ok(match first {
        // Only a text grid has characters to choose among.
        _ if options.live.is_some() && size_fields(first).is_none() => Format::Text,
        [b'P', b'1', ..] => Format::Pbm,
        _ if starts("[M2]") => Format::Macrocell,
        [b'[' | b'{', ..] => Format::Json,
        _ if starts("#Life 1.05") => Format::Life105,
        _ if starts("#Life 1.06") => Format::Life106,
        [b'!', ..] if hint != Some(Format::Rle) || first.len() > 1 => Format::Cells,
        _ if after_comments.is_some_and(|line| is_rle(line, hint)) => Format::Rle,
        _ if after_comments.is_none() && !first.iter().copied().all(is_grid_character) => {
            Format::Rle
        }
        _ if first.contains(&0) => {
            return Err(position
                .error("expected a grid or a pattern, found binary data of an unknown kind"));
        }
        _ if hint == Some(Format::Cells) => Format::Cells,
        _ => match size_fields(first) {
            Some([(_, b"0" | b"1"), (_, b"0" | b"1")]) => {
                counts_or_cells(first, lines().nth(1).map(|(line, _)| line), position)?
            }
            Some(_) => Format::Counted,
            None => Format::Text,
        },
    })
}

/// A header, or a body without one. A grid with a stray `b`, `$` or `!` must not pass for that,
/// so dots count only where the file's name says RLE.
fn is_rle(line: &[u8], hint: Option<Format>) -> bool {
    let body = line.split(|&byte| byte == b'!').next().unwrap_or(line);
    let is_made_of =
        |tags: &[u8]| body.iter().all(|byte| byte.is_ascii_digit() || tags.contains(byte));
    let has_tags = body.iter().any(|byte| b"boA$".contains(byte)) || body.is_empty();
    let is_body = match hint {
        Some(Format::Rle) => {
            is_made_of(b"boxyz$ \t.A") && !(is_made_of(b".o") && line.contains(&b'.'))
        }
        _ => is_made_of(b"boxyz$ \t") && line.iter().any(|byte| b"b$!".contains(byte)),
    };
    is_rle_header(line) || (has_tags && is_body)
}

pub(crate) fn is_rle_header(text: &[u8]) -> bool {
    matches!(text, [b'x' | b'X', rest @ ..] if rest.trim_ascii_start().starts_with(b"="))
}

/// A first line such as `1 1` is a size, or else a row of two cells.
fn counts_or_cells(first: &[u8], second: Option<&[u8]>, position: Position) -> Result<Format> {
    match second {
        Some(second)
            if size_fields(second).is_none()
                && !second.iter().any(|byte| b" \t,;".contains(byte)) =>
        {
            Ok(Format::Counted)
        }
        None if first.contains(&b' ') => Err(position
            .error(
                "this is either the size of a counted grid that has no rows, or a row of two cells",
            )
            .suggest("if it is a row", [Suggestion::Format(Format::Text)])),
        _ => Ok(Format::Text),
    }
}
