//! Life 1.05: blocks of `.` and `*`, each under a `#P x y` line that states its position.

use super::{LONGEST_LINE, parse_point};
use crate::canvas::{Canvas, Placement};
use crate::error::Result;
use crate::input::scanner::Scanner;
use crate::live::{ListedCells, bounding_box, for_each_run};
use crate::options::FileRule;
use crate::reader::Reader;
use crate::{Cells, Metadata, comments};
use std::io::{self, Write};
use swarlife_core::{AnyRule, Rule};

/// The width of a written block in cells, which is the longest line that the format allows.
const BLOCK_WIDTH: u64 = 80;

/// Reads a Life 1.05 or Xlife file, and returns its cells in their world.
pub(crate) fn read(reader: &mut Reader<'_>) -> Result<Cells> {
    let mut directives = Directives::default();
    while directives.read(reader)? {}
    let mut canvas = reader.canvas(directives.rule.take().as_ref(), Placement::Absolute)?;
    let lines = reader.scanner.lookahead()?.split(|&byte| byte == b'\n');
    let mut rows = lines.filter(|line| !line.trim_ascii().starts_with(b"#"));
    // Spaces are dead cells if the first rows have no dots, and some have spaces past the margin.
    let spaces_are_dead = rows.clone().all(|row| !row.contains(&b'.'))
        && rows.any(|row| {
            row.trim_ascii_end()
                .get(directives.indentation..)
                .is_some_and(|row| row.contains(&b' '))
        });
    while reader.scanner.peek_byte()?.is_some() {
        let indentation = blanks_ahead(&mut reader.scanner)?;
        let is_empty_row =
            spaces_are_dead && reader.scanner.peek(1)?.get(indentation) == Some(&b'\n');
        if is_empty_row || !directives.read(reader)? {
            let most_margin = if spaces_are_dead { directives.indentation } else { usize::MAX };
            reader.scanner.consume(indentation.min(most_margin));
            let (x, y) = &mut directives.corner;
            read_dotted_row(&mut reader.scanner, &mut canvas, *x, *y, spaces_are_dead)?;
            *y += 1;
        }
        if let Some(late) = &directives.rule {
            return Err(late.position.error("expected the rule before the first cells"));
        }
    }
    canvas.finish()
}

/// Returns the number of spaces and tabs that come next, without consuming them.
fn blanks_ahead(scanner: &mut Scanner<'_>) -> Result<usize> {
    if !matches!(scanner.peek_byte()?, Some(b' ' | b'\t')) {
        return Ok(0);
    }
    Ok(scanner.lookahead()?.iter().take_while(|byte| b" \t".contains(byte)).count())
}

/// The rule and the positions that a file's `#` lines have stated so far. Xlife's files have such
/// lines too, but without the `#Life` line.
#[derive(Default)]
pub(super) struct Directives {
    pub rule: Option<FileRule>,
    /// The position of the first cell in the next row of a block.
    pub corner: (i64, i64),
    /// The offset that Xlife adds to the coordinates in a list of cells.
    pub origin: (i64, i64),
    /// The number of blanks before the last `#` line.
    indentation: usize,
    /// Whether a `#Life` line has been read. Without one, Xlife's own directives are recognised.
    has_life_line: bool,
    /// A scratch buffer for the current line.
    line: Vec<u8>,
}

impl Directives {
    /// Reads and applies the next line if it is a `#` line or a blank one, and returns whether it
    /// was. A blank line is not a row, because the format writes an empty row as a dot.
    pub fn read(&mut self, reader: &mut Reader<'_>) -> Result<bool> {
        let indentation = blanks_ahead(&mut reader.scanner)?;
        if !matches!(reader.scanner.peek(1)?.get(indentation), Some(b'#' | b'\n') | None) {
            return Ok(false);
        }
        let Some(position) = reader.scanner.read_line(&mut self.line, LONGEST_LINE)? else {
            return Ok(false);
        };
        let rule = |text: &[u8]| {
            Some(FileRule { text: String::from_utf8_lossy(text).trim().to_owned(), position })
        };
        match self.line.trim_ascii() {
            [] => return Ok(true),
            b"#N" => self.rule = None,
            b"#P" => self.corner = (0, 0),
            b"#A" | b"#R" => self.origin = (0, 0),
            line if line.get(..6).is_some_and(|start| start.eq_ignore_ascii_case(b"#Life ")) => {
                self.has_life_line = true
            }
            [b'#', b'P', point @ ..] => self.corner = parse_point(point, position)?,
            [b'#', b'R', text @ ..] => match parse_point(text, position) {
                Ok(origin) => self.origin = origin,
                Err(_) => self.rule = rule(text),
            },
            [b'#', b'U', b' ', text @ ..] if !self.has_life_line => self.rule = rule(text),
            [b'#', b'I' | b'B', b' ', ..] if !self.has_life_line => {
                return Err(position.error(
                    "Xlife's named blocks and included files are not supported; save it as RLE",
                ));
            }
            [b'#', b'D' | b'C' | b'N' | b'O', text @ ..] | [_, text @ ..] => {
                reader.comments.push_labelled(text)
            }
        }
        self.indentation = indentation;
        Ok(true)
    }
}

/// Reads a line of dots and live cells onto `canvas`, with its first cell at (x, y). Spaces are
/// dead cells too if `spaces_are_dead` is set.
fn read_dotted_row(
    scanner: &mut Scanner<'_>,
    canvas: &mut Canvas<'_>,
    mut x: i64,
    y: i64,
    spaces_are_dead: bool,
) -> Result<()> {
    const IS_CELL: u8 = 2;
    /// The class of each byte: 0 if it is not a cell, and otherwise `IS_CELL`, plus 1 if it is
    /// live.
    const CLASSES: [u8; 256] = {
        let mut classes = [0; 256];
        classes[b'.' as usize] = IS_CELL;
        let (live, mut index) = (b"O*oXx", 0);
        while index < live.len() {
            classes[live[index] as usize] = IS_CELL | 1;
            index += 1;
        }
        classes
    };
    let class = |&byte: &u8| {
        if spaces_are_dead && byte == b' ' { IS_CELL } else { CLASSES[usize::from(byte)] }
    };
    loop {
        // Outside the world, go cell by cell, so that an error names the right position.
        let most = canvas.room(x, y).max(1) as usize;
        let (mut bits, mut count) = (0, 0);
        for class in
            scanner.peek(most)?.iter().take(most).map(class).take_while(|&class| class != 0)
        {
            bits |= u64::from(class & 1) << count;
            count += 1;
        }
        canvas.add(x, y, bits).map_err(|error| error.at(scanner.position()))?;
        scanner.consume(count);
        x += count as i64;
        if count < most {
            break;
        }
    }
    scanner.skip_while(|byte| matches!(byte, b' ' | b'\t'))?;
    match scanner.peek_byte()? {
        Some(b'\n') => scanner.consume(1),
        Some(_) => {
            return scanner
                .expected("a row of . for dead and O or * for live, with no spaces among them");
        }
        None => {}
    }
    Ok(())
}

/// Writes `cells` as Life 1.05, in blocks at most 80 cells wide.
pub(crate) fn write(
    out: &mut dyn Write,
    cells: ListedCells<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    writeln!(out, "#Life 1.05")?;
    comments::write(out, &metadata.comments, |comment| format!("#D {}", comment.label()))?;
    write_rule(out, &metadata.any_rule())?;
    // The bounding box is cut into columns of `BLOCK_WIDTH` cells. A block goes on while the next
    // live cell is in the same column and fewer than 8 rows further down.
    let left = bounding_box(cells).left;
    // For the last cell written: the left edge of its block, its x and its y.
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

/// Writes the rule's line: `#N` for Life, and otherwise `#R` and the rule. An outer-totalistic rule
/// has the format's own notation, with survival first and no B or S, such as `23/36`.
fn write_rule(out: &mut dyn Write, rule: &AnyRule) -> io::Result<()> {
    let Some(rule) = rule.as_outer_totalistic() else { return writeln!(out, "#R {rule}") };
    if rule == Rule::LIFE {
        return writeln!(out, "#N");
    }
    let digits = |alive| {
        (0..=8).filter(|&n| rule.next_state(alive, n)).map(|n| n.to_string()).collect::<String>()
    };
    let neighbourhood: String = rule.to_string().matches(['V', 'H']).collect();
    writeln!(out, "#R {}/{}{neighbourhood}", digits(true), digits(false))
}
