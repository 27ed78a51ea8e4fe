//! Run-length encoded patterns (RLE), with Golly's extensions.
//!
//! A file has `#` lines, a header such as `x = 3, y = 3, rule = B3/S23`, and then runs such as
//! `2bo$`. A run is an optional count and a tag: `b` for dead cells, `o` for live cells, or `$` for
//! ends of rows. A `!` ends the pattern. [`RleHeader`] and [`RunDecoder`] parse the two parts.
//!
//! With more than two states, the tags are `.` for state 0, `A` to `X` for 1 to 24, and then `pA` and
//! so on. The rule's file may follow the `!`.

use super::rle_body::{LETTERS, RLE_PREFIX, RunDecoder};
use super::rle_header::{RleHeader, is_runs, keep_comment};
use super::states::{StateMeaning, settle_rule};
use crate::error::Result;
use crate::input::sniff::is_rle_header;
use crate::live::{ListedCells, bounding_box, for_each_run, for_each_run_of_states};
use crate::notation::split_rule;
use crate::reader::Reader;
use crate::rule_lookup::{EmbeddedRule, read_text, spelled_rule};
use crate::{Bounds, Cells, Comment, CommentKind, Format, Metadata, Suggestion, comments};
use std::io::{self, Write};
use swarlife_core::StateRule;

/// Reads a whole RLE file, and returns its cells in their world.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let header = RleHeader::read(reader)?;
    if header.size.is_none() && reader.scanner.peek_byte()?.is_none() {
        let error = reader.scanner.expected("a pattern after the comments");
        return error.map_err(|it| {
            it.suggest("for a grid of # and dots", [Suggestion::Format(Format::Text)])
        });
    }
    let (placement, corner) = header.placement(reader.options);
    let (rule, options) = (header.rule.as_ref(), reader.options);
    let states = StateMeaning::of(rule, options);
    let is_rule_open = matches!(states, StateMeaning::Many | StateMeaning::HistoryOrMany);
    let mut canvas = if is_rule_open {
        reader.canvas_before_rule(rule, placement)?
    } else {
        reader.canvas(rule, placement)?
    };
    let mut decoder = RunDecoder::new(states, RLE_PREFIX, corner);
    let has_end = decoder.read(reader, &mut canvas)?;
    // The `!` is optional, so a pattern that fills its header's size needs none.
    let reached = (decoder.x.abs_diff(corner.0), decoder.y.abs_diff(corner.1).saturating_add(1));
    if !has_end && header.size != Some(reached) {
        let warning = "the pattern does not end with !, so the file may be cut off";
        reader.warnings.push(warning.to_owned());
    }
    let may_embed = options.takes_any_world
        && options.takes_many_states
        && rule.is_some_and(|rule| spelled_rule(split_rule(&rule.text).0, false).is_none());
    let embedded = read_trailing_text(reader, may_embed)?;
    if decoder.states == StateMeaning::Many {
        settle_rule(reader, rule, embedded.as_ref(), &decoder.seen)?;
    }
    if is_rule_open {
        reader.choose_world(rule, None)?;
    }
    canvas.finish()
}

/// Reads the text after the final `!` and keeps it as comments, since old files describe themselves
/// there. It warns if that text looks like a second pattern.
///
/// If `may_embed` is set, everything from an `@RULE` line on is returned as a rule file instead.
fn read_trailing_text(reader: &mut Reader<'_>, may_embed: bool) -> Result<Option<EmbeddedRule>> {
    let mut has_warned = false;
    loop {
        reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
        let (position, rest) = (reader.scanner.position(), reader.scanner.lookahead()?);
        let line = rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())].to_vec();
        let is_body = line.contains(&b'$') && is_runs(&line);
        if (is_rle_header(&line) || is_body) && !has_warned {
            has_warned = true;
            let line = position.line();
            reader.warnings.push(format!(
                "the file holds a second pattern, from line {line}; only the first was read"
            ));
        }
        match line.first() {
            None => return Ok(None),
            Some(_) if may_embed && line.starts_with(b"@RULE") => {
                let text = read_text(&mut reader.scanner).map_err(|error| error.at(position))?;
                return Ok(Some(EmbeddedRule { text, position }));
            }
            Some(b'#') => keep_comment(reader, &line),
            Some(_) => reader.comments.push(CommentKind::Text, &line),
        }
        reader.scanner.consume(line.len());
    }
}

/// Writes `cells` as RLE, with a `#CXRLE` line that keeps their position and generation. If
/// the rule has a file, that follows the cells.
pub(crate) fn write(
    out: &mut dyn Write,
    cells: ListedCells<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    let area = bounding_box(cells);
    write!(out, "#CXRLE Pos={},{}", area.left, area.top)?;
    if metadata.generation > 0 {
        write!(out, " Gen={}", metadata.generation)?;
    }
    writeln!(out)?;
    comments::write(out, &metadata.comments, comment_mark)?;
    let bounds = match cells {
        ListedCells::Rows(board) => Some(Bounds {
            width: board.width(),
            height: board.height(),
            topology: metadata.topology,
        }),
        _ => None,
    };
    writeln!(out, "x = {}, y = {}, rule = {}", area.width, area.height, metadata.world(bounds))?;

    let mut lines = RunWriter { out, line: [0; _], length: 0 };
    let (mut next_x, mut row) = (area.left, area.top);
    // Writes the row ends and dead cells before a run.
    let mut skip_to = |lines: &mut RunWriter<'_>, x: i64, y: i64, length: u64, dead: u8| {
        if y != row {
            lines.push(y.abs_diff(row), [b'$'])?;
            next_x = area.left;
            row = y;
        }
        if x != next_x {
            lines.push(x.abs_diff(next_x), [dead])?;
        }
        next_x = x + length as i64;
        io::Result::Ok(())
    };
    let rule = metadata.any_rule();
    if rule.states() == 2 {
        for_each_run(cells, |x, y, length| {
            skip_to(&mut lines, x, y, length, b'b')?;
            lines.push(length, [b'o'])
        })?;
    } else {
        for_each_run_of_states(cells, |x, y, length, state| {
            skip_to(&mut lines, x, y, length, b'.')?;
            let letter = b'A' + (state - 1) % LETTERS;
            match (state - 1) / LETTERS {
                0 => lines.push(length, [letter]),
                group => lines.push(length, [RLE_PREFIX + group - 1, letter]),
            }
        })?;
    }
    lines.push(1, [b'!'])?;
    lines.end_line(lines.length)?;
    rule.as_many_states().map_or(Ok(()), |rule| write_rule_file(out, rule))
}

/// Writes the file that defines `rule`, if it has one.
///
/// Golly wants nothing but the name on the `@RULE` line. In a gzipped pattern it does not find the
/// rule, but no harm is done, since it stops reading cells at the `!`.
fn write_rule_file(out: &mut dyn Write, rule: &StateRule) -> io::Result<()> {
    let Some(text) = rule.rule_file() else { return Ok(()) };
    let mut lines = text.trim().lines().peekable();
    lines.next_if(|line| line.starts_with("@RULE"));
    writeln!(out, "@RULE {rule}")?;
    lines.try_for_each(|line| writeln!(out, "{}", line.trim_end()))
}

/// Returns the prefix that marks a comment of this kind in RLE and macrocell files.
pub(super) fn comment_mark(comment: &Comment) -> String {
    let mark = match comment.kind() {
        CommentKind::Name => "#N ",
        CommentKind::Author => "#O ",
        CommentKind::Text => "#C ",
    };
    mark.to_owned()
}

/// A writer of RLE runs that breaks them into lines as Golly does.
struct RunWriter<'a> {
    out: &'a mut dyn Write,
    /// The buffer for the current line, with space for a full line and the run that overfills it.
    line: [u8; 128],
    /// The number of bytes of `line` that are in use.
    length: usize,
}

impl RunWriter<'_> {
    /// The most characters in a line.
    const LONGEST: usize = 70;

    /// Appends a run of `count` times `tag`, on a new line if it does not fit on the current one.
    #[inline]
    fn push<const BYTES: usize>(&mut self, count: u64, tag: [u8; BYTES]) -> io::Result<()> {
        let start = self.length;
        // A count of 1 has no digits. Its digit is written all the same, and then overwritten.
        let digits = if count < 10 { usize::from(count > 1) } else { count.ilog10() as usize + 1 };
        let mut rest = count;
        for digit in self.line[start..][..digits.max(1)].iter_mut().rev() {
            *digit = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
        self.line[start + digits..][..BYTES].copy_from_slice(&tag);
        self.length += digits + BYTES;
        if self.length > Self::LONGEST { self.end_line(start) } else { Ok(()) }
    }

    /// Writes the first `length` buffered bytes as a line, and keeps the rest for the next line.
    fn end_line(&mut self, length: usize) -> io::Result<()> {
        self.out.write_all(&self.line[..length])?;
        self.line.copy_within(length..self.length, 0);
        self.length -= length;
        self.out.write_all(b"\n")
    }
}
