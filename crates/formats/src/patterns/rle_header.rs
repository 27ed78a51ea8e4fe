//! Everything in an RLE file before its cells.

use super::{LONGEST_LINE, parse_number, parse_point};
use crate::canvas::Placement;
use crate::error::Result;
use crate::options::FileRule;
use crate::reader::Reader;
use crate::sniff::is_rle_header;
use crate::{CommentKind, Position};

#[derive(Default)]
pub(super) struct Header {
    pub rule: Option<FileRule>,
    corner: Option<(i64, i64)>,
    size: Option<(u64, u64)>,
}

impl Header {
    pub fn read(reader: &mut Reader<'_>) -> Result<Self> {
        let (mut header, mut line, mut at_top) = (Self::default(), Vec::new(), true);
        loop {
            reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
            let next = reader.scanner.peek(64)?;
            if !(next.starts_with(b"#") || is_rle_header(next) && header.size.is_none()) {
                return Ok(header);
            }
            let Some(position) = reader.scanner.read_line(&mut line, LONGEST_LINE)? else {
                return Ok(header);
            };
            // Golly honours this line only at the very top.
            at_top &= line.starts_with(b"#CXRLE");
            match &line[..] {
                _ if at_top => {
                    header.parse_extension(&line[6..], position, &mut reader.metadata.generation)?
                }
                [b'#', b'r', text @ ..]
                    if text.starts_with(b" ") || text.first().is_some_and(u8::is_ascii_digit) =>
                {
                    header.rule = Some(FileRule {
                        text: String::from_utf8_lossy(text).trim().to_owned(),
                        position,
                    });
                }
                [b'#', ..] => keep_comment(reader, &line),
                _ => header.parse_sizes(&line, position)?,
            }
        }
    }

    pub fn has_sizes(&self) -> bool {
        self.size.is_some()
    }

    pub fn placement(&self) -> Placement {
        match (self.corner, self.size) {
            (Some((x, y)), _) => Placement::Corner(x, y),
            (_, Some((width @ 1.., height @ 1..))) => Placement::Sized(width, height),
            _ => Placement::Unsized,
        }
    }

    /// `Pos=x,y Gen=n`.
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

    /// `x = W, y = H, rule = R`, in which the rule may hold commas.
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
            let text = String::from_utf8_lossy(&text[..text.len().min(200)]);
            let text = text
                .trim_end_matches(|character: char| character.is_whitespace() || character == ',');
            if !text.is_empty() {
                self.rule = Some(FileRule { text: text.to_owned(), position });
            }
        }
        let sizes =
            String::from_utf8_lossy(sizes).to_ascii_lowercase().replace(char::is_whitespace, "");
        let (width, rest) =
            sizes.strip_prefix("x=").and_then(|rest| rest.split_once("y=")).ok_or_else(expected)?;
        let size = |text: &str| {
            u64::try_from(parse_number(text.split(',').next().unwrap_or(text), position)?)
                .map_err(|_| expected())
        };
        self.size = Some((size(width)?, size(rest)?));
        Ok(())
    }
}

/// `line` starts with `#`.
pub(super) fn keep_comment(reader: &mut Reader<'_>, line: &[u8]) {
    match line {
        [_, b'N', b' ', text @ ..] => reader.comments.push(CommentKind::Name, text),
        [_, b'O', b' ', text @ ..] => reader.comments.push(CommentKind::Author, text),
        // Old offsets, which Golly ignores too.
        [_, b'P' | b'R', point @ ..] if parse_point(point, Position::Byte(0)).is_ok() => {}
        [_, b'C' | b'c' | b'D'] => reader.comments.push(CommentKind::Text, b""),
        [_, b'C' | b'c' | b'D', b' ', ..] => reader.comments.push(CommentKind::Text, &line[2..]),
        _ => reader.comments.push(CommentKind::Text, &line[1..]),
    }
}
