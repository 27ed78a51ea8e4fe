//! Run-length encoded patterns, with Golly's extensions.

use super::rle_body::{Body, States};
use super::rle_header::{Header, is_runs, keep_comment};
use crate::error::Result;
use crate::input::sniff::is_rle_header;
use crate::live::{Listed, bounding_box, for_each_run};
use crate::reader::Reader;
use crate::{Bounds, Cells, Comment, CommentKind, Format, Metadata, Suggestion, comments};
use std::io::{self, Write};

pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let header = Header::read(reader)?;
    if header.size.is_none() && reader.scanner.peek_byte()?.is_none() {
        let error = reader.scanner.expected("a pattern after the comments");
        return error.map_err(|it| {
            it.suggest("for a grid of # and dots", [Suggestion::Format(Format::Text)])
        });
    }
    let (placement, corner) = header.placement(reader.options);
    let mut canvas = reader.canvas(header.rule.as_ref(), placement)?;
    let mut body = Body::new(States::of(header.rule.as_ref()), corner);
    let has_end = body.read(reader, &mut canvas)?;
    // The `!` is optional, so a pattern that fills its header's size needs none.
    if !has_end
        && header.size
            != Some((body.x.abs_diff(corner.0), body.y.abs_diff(corner.1).saturating_add(1)))
    {
        reader
            .warnings
            .push("the pattern does not end with !, so the file may be cut off".to_owned());
    }
    read_afterword(reader)?;
    canvas.finish()
}

/// Anything may follow the `!`, and old files describe themselves there.
fn read_afterword(reader: &mut Reader<'_>) -> Result<()> {
    let mut has_warned = false;
    loop {
        reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
        let (position, rest) = (reader.scanner.position(), reader.scanner.lookahead()?);
        let line = rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())].to_vec();
        let is_body = line.contains(&b'$') && is_runs(&line);
        if (is_rle_header(&line) || is_body) && !std::mem::replace(&mut has_warned, true) {
            let line = position.line();
            reader.warnings.push(format!(
                "the file holds a second pattern, from line {line}; only the first was read"
            ));
        }
        match line.first() {
            None => return Ok(()),
            Some(b'#') => keep_comment(reader, &line),
            Some(_) => reader.comments.push(CommentKind::Text, &line),
        }
        reader.scanner.consume(line.len());
    }
}

pub(crate) fn write(out: &mut dyn Write, cells: Listed<'_>, metadata: &Metadata) -> io::Result<()> {
    let area = bounding_box(cells);
    write!(out, "#CXRLE Pos={},{}", area.left, area.top)?;
    if metadata.generation > 0 {
        write!(out, " Gen={}", metadata.generation)?;
    }
    writeln!(out)?;
    comments::write(out, &metadata.comments, comment_mark)?;
    let bounds = match cells {
        Listed::Rows(board) => Some(Bounds {
            width: board.width(),
            height: board.height(),
            topology: metadata.topology,
        }),
        _ => None,
    };
    writeln!(out, "x = {}, y = {}, rule = {}", area.width, area.height, metadata.world(bounds))?;

    let mut lines = Lines { out, line: [0; _], length: 0 };
    let (mut next_x, mut row) = (area.left, area.top);
    for_each_run(cells, |x, y, length| {
        if y != row {
            lines.push(y.abs_diff(row), b'$')?;
            (next_x, row) = (area.left, y);
        }
        if x != next_x {
            lines.push(x.abs_diff(next_x), b'b')?;
        }
        next_x = x + length as i64;
        lines.push(length, b'o')
    })?;
    lines.push(1, b'!')?;
    lines.end_line(lines.length)
}

pub(super) fn comment_mark(comment: &Comment) -> String {
    let mark = match comment.kind() {
        CommentKind::Name => "#N ",
        CommentKind::Author => "#O ",
        CommentKind::Text => "#C ",
    };
    mark.to_owned()
}

/// Breaks runs into lines as Golly does.
struct Lines<'a> {
    out: &'a mut dyn Write,
    /// A full line, and room for the run that overfills it.
    line: [u8; 128],
    length: usize,
}

impl Lines<'_> {
    const LONGEST: usize = 70;

    #[inline]
    fn push(&mut self, count: u64, tag: u8) -> io::Result<()> {
        let start = self.length;
        // A count of 1 has no digits. Its digit is written all the same, and then overwritten.
        let digits = if count < 10 { usize::from(count > 1) } else { count.ilog10() as usize + 1 };
        let mut rest = count;
        for digit in self.line[start..][..digits.max(1)].iter_mut().rev() {
            (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
        }
        self.line[start + digits] = tag;
        self.length += digits + 1;
        if self.length > Self::LONGEST { self.end_line(start) } else { Ok(()) }
    }

    /// Writes the first `length` bytes as a line, and keeps the rest.
    fn end_line(&mut self, length: usize) -> io::Result<()> {
        self.out.write_all(&self.line[..length])?;
        self.line.copy_within(length..self.length, 0);
        self.length -= length;
        self.out.write_all(b"\n")
    }
}
