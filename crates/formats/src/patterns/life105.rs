//! Life 1.05: blocks of `.` and `*`, each under a line that gives its place.

use super::{LONGEST_LINE, parse_point, read_dotted_row};
use crate::canvas::Placement;
use crate::error::Result;
use crate::live::{Listed, bounding_box, for_each_run};
use crate::options::FileRule;
use crate::reader::Reader;
use crate::{Cells, Metadata, comments};
use std::io::{self, Write};
use swarlife_core::Rule;

/// The longest line that the format allows.
const BLOCK_WIDTH: u64 = 80;

pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let (mut rule, mut line) = (None, Vec::new());
    let mut corner = (0, 0);
    while read_directive(reader, &mut line, &mut rule, &mut corner)? {}
    let mut canvas = reader.canvas(rule.take().as_ref(), Placement::Absolute)?;
    while reader.scanner.peek_byte()?.is_some() {
        if !read_directive(reader, &mut line, &mut rule, &mut corner)? {
            read_dotted_row(&mut reader.scanner, &mut canvas, corner.0, corner.1)?;
            corner.1 += 1;
        }
        if let Some(late) = &rule {
            return Err(late.position.error("expected the rule before the first cells"));
        }
    }
    canvas.finish()
}

/// Reads a `#` line or a blank one, if that is next. An empty row is written as a dot.
pub(super) fn read_directive(
    reader: &mut Reader<'_>,
    line: &mut Vec<u8>,
    rule: &mut Option<FileRule>,
    corner: &mut (i64, i64),
) -> Result<bool> {
    reader.scanner.skip_while(|byte| byte == b' ' || byte == b'\t')?;
    if !matches!(reader.scanner.peek_byte()?, Some(b'#' | b'\n')) {
        return Ok(false);
    }
    let Some(position) = reader.scanner.read_line(line, LONGEST_LINE)? else { return Ok(false) };
    match line.trim_ascii_end() {
        [] => {}
        b"#N" => *rule = None,
        b"#P" => *corner = (0, 0),
        [b'#', b'L' | b'l', ..]
            if line.get(..6).is_some_and(|start| start.eq_ignore_ascii_case(b"#Life ")) => {}
        [b'#', b'P', point @ ..] => *corner = parse_point(point, position)?,
        [b'#', b'R', text @ ..] => {
            *rule =
                Some(FileRule { text: String::from_utf8_lossy(text).trim().to_owned(), position })
        }
        [b'#', b'D' | b'C' | b'N' | b'O', text @ ..] | [_, text @ ..] => {
            reader.comments.push_labelled(text)
        }
    }
    Ok(true)
}

pub(crate) fn write(out: &mut dyn Write, cells: Listed<'_>, metadata: &Metadata) -> io::Result<()> {
    writeln!(out, "#Life 1.05")?;
    comments::write(out, &metadata.comments, |comment| format!("#D {}", comment.label()))?;
    write_rule(out, metadata.rule)?;
    // Blocks are columns of the bounding box. One goes on for as long as its rows follow each other.
    let left = bounding_box(cells).left;
    let mut last: Option<(i64, i64, i64)> = None;
    for_each_run(cells, |first, y, length| -> io::Result<()> {
        for x in first..first + length as i64 {
            let block = x - (x.abs_diff(left) % BLOCK_WIDTH) as i64;
            let next_x = match last {
                Some((last_block, last_x, last_y)) if last_block == block && last_y == y => {
                    last_x + 1
                }
                Some((last_block, _, last_y)) if last_block == block && y - last_y < 8 => {
                    write!(out, "\n{}", ".\n".repeat((y - last_y - 1) as usize))?;
                    block
                }
                _ => {
                    writeln!(out, "{}#P {block} {y}", if last.is_some() { "\n" } else { "" })?;
                    block
                }
            };
            out.write_all(&[b'.'; BLOCK_WIDTH as usize][..(x - next_x) as usize])?;
            out.write_all(b"*")?;
            last = Some((block, x, y));
        }
        Ok(())
    })?;
    out.write_all(if last.is_some() { b"\n" } else { b"" })
}

/// Survival comes first, without letters.
fn write_rule(out: &mut dyn Write, rule: Rule) -> io::Result<()> {
    if rule == Rule::LIFE {
        return writeln!(out, "#N");
    }
    let digits = |alive| {
        (0..=8).filter(|&n| rule.next_state(alive, n)).map(|n| n.to_string()).collect::<String>()
    };
    writeln!(
        out,
        "#R {}/{}{}",
        digits(true),
        digits(false),
        rule.to_string().matches(['V', 'H']).collect::<String>()
    )
}
