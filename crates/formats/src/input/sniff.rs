//! Recognises the format of a file from its first bytes or lines.

use super::scanner::Scanner;
use crate::error::Result;
use crate::grids::{json, text};
use crate::patterns::{apgcode, pairs};
use crate::reader::Reader;
use crate::snapshot::header::MAGIC;
use crate::{Error, Format, ReadOptions};

/// The first bytes of files that cannot be read but that people may try, with what to tell them.
const FOREIGN: [(&[u8], &str); 12] = [
    (b"GIF8", "a GIF picture; convert it to PNG"),
    (b"\xFF\xD8\xFF", "a JPEG picture; convert it to PNG"),
    (b"II*\0", "a TIFF picture; convert it to PNG"),
    (b"MM\0*", "a TIFF picture; convert it to PNG"),
    (b"P3\n", "a PPM picture; convert it to PNG"),
    (b"P6", "a PPM picture; convert it to PNG"),
    (
        b"PK\x03\x04",
        "a zip archive; unpack it, or if it is .xlsx or .npz, save the grid as CSV or .npy",
    ),
    (b"PK\x05\x06", "an empty zip archive"),
    (b"\xFD7zXZ\0", "compressed with xz; unpack it"),
    (b"BZh", "compressed with bzip2; unpack it"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it"),
    (b"%PDF-", "a PDF document"),
];

/// Returns the binary format of a file that begins with `start`, or `None` if it may be text.
/// Fails if the file is of a known kind that cannot be read.
pub(super) fn binary_format(start: &[u8], options: &ReadOptions) -> Result<Option<Format>> {
    let foreign = FOREIGN.iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, what)| *what);
    let bitmap = matches!(start, [b'B', b'M', _, _, _, _, 0, ..])
        .then_some("a BMP picture; convert it to PNG");
    if let Some(what) = foreign.or(bitmap) {
        return Err(Error::new(format!("the file is {what}")));
    }
    Ok(match options.format {
        None | Some(Format::Pbm | Format::PlainPbm) if start.starts_with(b"P4") => {
            Some(Format::Pbm)
        }
        None | Some(Format::Pgm) if start.starts_with(b"P5") => Some(Format::Pgm),
        None if start.starts_with(b"\x89PNG") => Some(Format::Png),
        None if start.starts_with(b"\x93NUMPY") => Some(Format::Npy),
        given @ Some(Format::Npy | Format::Png | Format::Swl) => given,
        // Even with its first bytes damaged or cut off, it is best explained as a snapshot.
        None if start.starts_with(&MAGIC[..2])
            || (options.format_hint == Some(Format::Swl)
                && (start.len() < 2 || start.contains(&0))) =>
        {
            Some(Format::Swl)
        }
        _ => None,
    })
}

/// What a file's first lines show about its format.
pub(crate) enum Guess {
    /// The file has this format. A grid is called `text` even if it is `counted`, since only the
    /// reader of grids can tell the two apart.
    Format(Format),
    /// The file looks like pairs of coordinates, but its first pair may be the size of a grid. If
    /// the reader of grids finds that it is not, the file has this format or this error.
    CountedOr(Result<Format>),
}

/// Recognises the text that `reader` is at, and consumes none of it. A format that has a mark of
/// its own is recognised by that mark. Any other text is a list or a grid.
pub(super) fn text_format(reader: &mut Reader<'_>) -> Result<Guess> {
    let (options, position) = (reader.options, reader.scanner.position());
    let start = reader.scanner.lookahead()?;
    let lines = || start.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let Some((first, blank_lines)) = lines().zip(0..).find(|(line, _)| !line.is_empty()) else {
        // The top of a large grid, if it is drawn with spaces.
        if start.len() == Scanner::MOST_LOOKAHEAD {
            return Ok(Guess::Format(Format::Text));
        }
        return Err(position.error("expected a grid or a pattern, but the input is empty"));
    };
    if first.contains(&0) {
        let message = "expected a grid or a pattern, found binary data of an unknown kind";
        return Err(position.below(blank_lines).error(message));
    }
    // The opening lines that start with `#`, and the first line that does not.
    let visible = || lines().filter(|line| !line.is_empty());
    let directives: Vec<_> = visible().take_while(|line| line.starts_with(b"#")).collect();
    let content = visible().nth(directives.len());
    let starts = |text: &str| {
        first.get(..text.len()).is_some_and(|start| start.eq_ignore_ascii_case(text.as_bytes()))
    };
    let has_directive = |letters: &[u8]| {
        let is_one = |line: &&[u8]| matches!(line, [_, letter] | [_, letter, b' ' | b'\t', ..] if letters.contains(letter));
        directives.iter().any(is_one)
    };
    // Once the user has named the live cells, a format's mark may be a cell.
    let (hint, live) = (options.format_hint, options.live.as_deref());
    let is_marked_by = |marks: &[char]| live.is_none_or(|live| !live.contains(marks));
    // R prints a matrix under labels such as `[,1]`, which are no list.
    let is_list = json::list_start(start).is_some() && text::column_labels(first).is_none();
    Ok(Guess::Format(match first {
        [b'P', b'1', ..] if is_marked_by(&['P', '1']) => Format::Pbm,
        [b'P', b'2', ..] if is_marked_by(&['P', '2']) => Format::Pgm,
        _ if starts("[M2]") => Format::Macrocell,
        _ if starts("#Life 1.05") => Format::Life105,
        _ if starts("#Life 1.06") => Format::Life106,
        _ if starts("#MCell") => Format::Mcell,
        _ if apgcode::starts_with_code(first) && live.is_none() => Format::Apgcode,
        _ if content.is_some_and(is_rle_header) => Format::Rle,
        _ if content.is_some_and(pairs::is_pair) && has_directive(b"RA") => Format::Life106,
        _ if content.is_some_and(pairs::is_pair) && hint == Some(Format::Life106) => {
            return Ok(Guess::CountedOr(Ok(Format::Life106)));
        }
        [b'!', ..] if live.is_some() && text::is_prose(first) => Format::Cells,
        [_, _, ..] if live.is_some() && is_list && is_marked_by(&['[', ']', '{', '}']) => {
            Format::Json
        }
        _ if live.is_some() => Format::Text,
        [b'!', ..] if hint != Some(Format::Rle) || first.len() > 1 => Format::Cells,
        _ if content.is_some_and(|line| is_rle_body(line, hint)) => Format::Rle,
        _ if has_directive(b"P") => Format::Life105,
        _ if content.is_none() && !first.iter().copied().all(text::is_grid_character) => {
            Format::Rle
        }
        _ if hint == Some(Format::Cells) => Format::Cells,
        _ => match pairs::refusal(start, position) {
            Some(error) => return Ok(Guess::CountedOr(Err(error))),
            _ if is_list => Format::Json,
            _ => Format::Text,
        },
    }))
}

/// Returns whether `line` is the body of an RLE file that has no header. A grid with a stray `b`,
/// `$` or `!` must not pass for one, so dots count only where the file's name says RLE.
fn is_rle_body(line: &[u8], hint: Option<Format>) -> bool {
    let body = line.split(|&byte| byte == b'!').next().unwrap_or(line);
    let is_made_of =
        |tags: &[u8]| body.iter().all(|byte| byte.is_ascii_digit() || tags.contains(byte));
    let has_tags = body.iter().any(|byte| b"boA$".contains(byte)) || body.is_empty();
    has_tags
        && match hint {
            Some(Format::Rle) => {
                is_made_of(b"boxyz$ \t.A") && !(is_made_of(b".o") && line.contains(&b'.'))
            }
            _ => is_made_of(b"boxyz$ \t") && line.iter().any(|byte| b"b$!".contains(byte)),
        }
}

/// Returns whether `text` starts with the `x =` of an RLE header.
pub(crate) fn is_rle_header(text: &[u8]) -> bool {
    matches!(text, [b'x' | b'X', rest @ ..] if rest.trim_ascii_start().starts_with(b"="))
}
