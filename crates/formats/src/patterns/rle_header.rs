//! Parses the part of an RLE file before its cells: the `#` lines and the `x = W, y = H` line.

use super::{LONGEST_LINE, parse_point};
use crate::canvas::Placement;
use crate::error::Result;
use crate::input::sniff::is_rle_header;
use crate::options::FileRule;
use crate::reader::Reader;
use crate::{CommentKind, Position, ReadOptions, WorldRule};

/// The most bytes of a header's rule that are read. The weights of a Larger than Life rule can take
/// nearly 2,000.
const LONGEST_RULE: usize = 2100;

/// The rule, position and size that an RLE file states before its cells. Each may be missing.
#[derive(Default)]
pub(super) struct RleHeader {
    pub rule: Option<FileRule>,
    /// The position of the pattern's top left corner, from a `#CXRLE` line.
    corner: Option<(i64, i64)>,
    /// The width and height from the `x = W, y = H` line. A negative or empty size is 0.
    pub size: Option<(u64, u64)>,
}

impl RleHeader {
    /// Reads up to the first run of cells. Comments and the generation are stored in `reader`.
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (mut header, mut line, mut at_top) = (Self::default(), Vec::new(), true);
        loop {
            reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
            let next = reader.scanner.peek(64)?;
            if !(next.starts_with(b"#") || is_rle_header(next) && header.size.is_none()) {
                return Ok(header);
            }
            if !next.starts_with(b"#") {
                let (position, rest) = (reader.scanner.position(), reader.scanner.lookahead()?);
                let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
                let length = start_of_runs(line).unwrap_or(line.len());
                let fields = line[..length].to_vec();
                header.parse_sizes(&fields, position)?;
                reader.pass_over(&fields);
                reader.scanner.consume(length);
                at_top = false;
                continue;
            }
            let Some(position) = reader.scanner.read_line(&mut line, LONGEST_LINE)? else {
                return Ok(header);
            };
            // Golly honours a `#CXRLE` line only at the very top of the file.
            at_top &= line.starts_with(b"#CXRLE");
            match &line[..] {
                _ if at_top => {
                    header.parse_extension(&line[6..], position, &mut reader.metadata.generation)?
                }
                [b'#', letter, text @ ..] if header.takes_rule(*letter, text) => {
                    header.rule = Some(FileRule {
                        text: String::from_utf8_lossy(text).trim().to_owned(),
                        position,
                    });
                }
                _ => keep_comment(reader, &line),
            }
        }
    }

    /// Returns whether a line that is `#`, then `letter` and then `text` gives this header its rule.
    /// That is the purpose of `#r`. An `#R` line usually holds an offset, but some files put their
    /// only rule there, as Life 1.05 does.
    fn takes_rule(&self, letter: u8, text: &[u8]) -> bool {
        let is_rule = || String::from_utf8_lossy(text).parse::<WorldRule>().is_ok();
        match letter {
            b'r' if matches!(text, [b' ' | b'\t' | b'0'..=b'9', ..]) => true,
            b'r' | b'R' => self.rule.is_none() && is_rule(),
            _ => false,
        }
    }

    /// Returns how to place the pattern, and the coordinates at which to start decoding its runs.
    pub fn placement(&self, options: &ReadOptions) -> (Placement, (i64, i64)) {
        match (self.corner, self.size) {
            // Counted from its corner, a pattern as wide as the plane would overflow.
            (Some(corner), _) if options.at.is_none() => (Placement::Absolute, corner),
            (_, Some((width @ 1.., height @ 1..))) => (Placement::Sized(width, height), (0, 0)),
            _ => (Placement::Unsized, (0, 0)),
        }
    }

    /// Parses the text after `#CXRLE`, which has the form `Pos=x,y Gen=n`. The position is stored
    /// in this header, and the generation in `generation`. Either may be missing.
    fn parse_extension(
        &mut self,
        text: &[u8],
        position: Position,
        generation: &mut u64,
    ) -> Result<()> {
        let text = String::from_utf8_lossy(text).replace(char::is_whitespace, "");
        let value = |key: &str| {
            text.split_once(key).and_then(|(_, rest)| rest.split(char::is_alphabetic).next())
        };
        if let Some(point) = value("Pos=") {
            self.corner = Some(parse_point(point.as_bytes(), position)?);
        }
        if let Some(number) = value("Gen=") {
            *generation = number.replace(',', "").parse().map_err(|_| {
                position.error("expected a generation from 0 to 2^64 - 1 after Gen=")
            })?;
        }
        Ok(())
    }

    /// Parses the line `x = W, y = H, rule = R` into this header. The rule is optional, and may
    /// hold commas.
    fn parse_sizes(&mut self, line: &[u8], position: Position) -> Result<()> {
        let expected = || position.error("expected a header such as x = 3, y = 3, rule = B3/S23");
        let rule_at = line.windows(4).position(|word| word.eq_ignore_ascii_case(b"rule"));
        let (sizes, rule) = line.split_at(rule_at.unwrap_or(line.len()));
        if !rule.is_empty() {
            let text = rule[4..]
                .trim_ascii_start()
                .strip_prefix(b"=")
                .ok_or_else(expected)?
                .trim_ascii_start();
            let position = position.after(line, line.len() - text.len());
            let text = String::from_utf8_lossy(&text[..text.len().min(LONGEST_RULE)]);
            // Other programs add fields of their own, such as `, skip = 10`.
            let field = text.find('=').and_then(|equals| text[..equals].rfind([',', ';']));
            let text = text[..field.unwrap_or(text.len())]
                .trim_end_matches(|character: char| character.is_whitespace() || character == ',');
            if !text.is_empty() {
                self.rule = Some(FileRule { text: text.to_owned(), position });
            }
        }
        let sizes =
            String::from_utf8_lossy(sizes).to_ascii_lowercase().replace(char::is_whitespace, "");
        let (width, rest) =
            sizes.strip_prefix("x=").and_then(|rest| rest.split_once("y=")).ok_or_else(expected)?;
        // Some programs write -1, or nothing, for a size that they do not know.
        let size = |text: &str| {
            let size: i128 = match text.split(',').next().unwrap_or(text) {
                "" => 0,
                digits => digits.parse().map_err(|_| expected())?,
            };
            u64::try_from(size.max(0)).map_err(|_| position.error("this size is too large"))
        };
        if rest.split_once(',').is_some_and(|(_, more)| more.contains('$')) {
            return Err(expected());
        }
        self.size = Some((size(width)?, size(rest)?));
        Ok(())
    }
}

/// Returns whether `text`, up to any `!`, holds only characters that can occur in RLE runs.
pub(super) fn is_runs(text: &[u8]) -> bool {
    text.iter().take_while(|&&byte| byte != b'!').all(|&byte| is_in_runs(byte))
}

/// Returns whether `byte` can occur in RLE runs, as a digit, a tag or a blank.
fn is_in_runs(byte: u8) -> bool {
    byte.is_ascii_digit() || b"boxyz.ABCDEF$ \t".contains(&byte)
}

/// Returns the index at which the runs start in a header line that has been joined to them by the
/// loss of line breaks. Returns `None` if the line has no runs.
fn start_of_runs(line: &[u8]) -> Option<usize> {
    let end = memchr::memchr(b'!', line).unwrap_or(line.len());
    let last_other = line[..end].iter().rposition(|&byte| !is_in_runs(byte))?;
    let next_word = |from: usize| line.len() - line[from..].trim_ascii_start().len();
    let after_word = |from: usize| {
        from + line[from..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count()
    };
    let word = next_word(last_other + 1);
    // After a comma may come the runs, or the height in a rule's suffix. After anything else comes
    // the rest of a value.
    let is_value =
        line[last_other] != b',' || line[word..after_word(word)].iter().all(u8::is_ascii_digit);
    let start = match line[last_other] {
        _ if !is_value => word,
        b',' | b'=' => next_word(after_word(word)),
        _ => next_word(after_word(last_other + 1)),
    };
    line[start..].iter().any(|byte| b"o$!".contains(byte)).then_some(start)
}

/// Stores `line`, which starts with `#`, as a comment of the kind that its letter marks.
pub(super) fn keep_comment(reader: &mut Reader<'_>, line: &[u8]) {
    match line {
        [_, b'N', b' ', text @ ..] => reader.comments.push(CommentKind::Name, text),
        [_, b'O', b' ', text @ ..] => reader.comments.push(CommentKind::Author, text),
        // These lines hold obsolete offsets, which Golly ignores too.
        [_, b'P' | b'R', point @ ..] if parse_point(point, Position::Byte(0)).is_ok() => {}
        [_, b'C' | b'c' | b'D'] => reader.comments.push(CommentKind::Text, b""),
        [_, b'C' | b'c' | b'D', b' ', ..] => reader.comments.push(CommentKind::Text, &line[2..]),
        _ => reader.comments.push(CommentKind::Text, &line[1..]),
    }
}
