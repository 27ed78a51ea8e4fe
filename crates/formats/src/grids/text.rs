//! Rows of characters, with or without a first line that counts them.

use super::symbols::{DEAD, LIVE, Symbols};
use super::text_row::{Row, is_separator};
use super::{Grid, Growing, RowWriter};
use crate::error::Result;
use crate::reader::Reader;
use crate::{CommentKind, Format, Metadata, Position, Suggestion};
use std::io::{self, Write};
use swarlife_core::ensure_memory;

/// The characters of a text grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    dead: u8,
    live: u8,
    separator: Option<u8>,
}

impl Style {
    /// Dead, live, and any separator.
    pub fn characters(self) -> String {
        [self.dead, self.live].into_iter().chain(self.separator).map(char::from).collect()
    }

    pub fn from_characters(characters: &str) -> Option<Self> {
        let (&[dead, live], rest) = characters.as_bytes().split_first_chunk()?;
        let separator = rest.first().copied().filter(|&byte| is_separator(byte));
        (dead.is_ascii_graphic() && live.is_ascii_graphic()).then_some(Self {
            dead,
            live,
            separator,
        })
    }
}

pub(crate) fn is_grid_character(byte: u8) -> bool {
    LIVE.contains(&byte) || DEAD.contains(&byte) || is_separator(byte)
}

/// The two whole numbers that a line consists of, each with its index.
pub(crate) fn size_fields(line: &[u8]) -> Option<[(usize, &[u8]); 2]> {
    let fields = line.split(|byte| b" \t,;".contains(byte));
    let indexed = fields
        .scan(0, |next, field| Some((std::mem::replace(next, *next + field.len() + 1), field)));
    let mut fields = indexed.filter(|(_, field)| !field.is_empty());
    let both = [fields.next()?, fields.next()?];
    let is_number = |field: &[u8]| {
        field.strip_prefix(b"-").unwrap_or(field).iter().all(u8::is_ascii_digit) && field != b"-"
    };
    (fields.next().is_none() && both.iter().all(|(_, field)| is_number(field))).then_some(both)
}

pub(crate) fn read_counted<'a>(reader: &mut Reader<'a>) -> Result<Grid<'a>> {
    const EXPECTED: &str = "the number of rows and the number of columns";
    reader.scanner.skip_while(|byte| byte.is_ascii_whitespace())?;
    let mut line = Vec::new();
    let Some(position) = reader.scanner.read_line(&mut line, 1 << 20)? else {
        return reader.scanner.expected(EXPECTED);
    };
    let fields =
        size_fields(&line).ok_or_else(|| position.error(format!("expected {EXPECTED}")))?;
    let [height, width] =
        fields.map(|(index, digits)| match String::from_utf8_lossy(digits).parse::<usize>() {
            Ok(count @ 1..) => Ok(count),
            _ if digits.len() > 19 => {
                Err(position.after(&line, index).error("this size is too large"))
            }
            _ => Err(position
                .after(&line, index)
                .error(format!("expected a size of at least 1, found {}", digits.escape_ascii()))),
        });
    let (height, width) = (height?, width?);
    let bytes = 8 * width.div_ceil(64) as u128 * height as u128;
    if reader.sink.is_none() {
        ensure_memory(bytes, || format!("a {width}x{height} board"))
            .map_err(|error| position.error(error))?;
    }
    Rows::new(reader, Some((width, height)))?.read(reader)
}

pub(crate) fn read<'a>(reader: &mut Reader<'a>) -> Result<Grid<'a>> {
    Rows::new(reader, None)?.read(reader)
}

/// The state of a grid that is being read.
struct Rows<'a> {
    /// The width and height that a counted grid announced.
    announced: Option<(usize, usize)>,
    symbols: Symbols,
    grid: Growing<'a>,
    count: usize,
    /// These are as in the first row.
    width: usize,
    separator: Option<u8>,
    empty_fields: usize,
    /// Whether any row has spaces before or among its cells.
    has_spaces: bool,
    /// The first empty field around the grid.
    empty_field: Option<Position>,
}

impl<'a> Rows<'a> {
    fn new(reader: &mut Reader<'a>, announced: Option<(usize, usize)>) -> Result<Self> {
        let symbols = Symbols::new(reader.options.live.as_deref())?;
        let width = announced.map_or(usize::MAX, |(width, _)| width);
        Ok(Self {
            announced,
            symbols,
            grid: reader.growing()?,
            count: 0,
            width,
            separator: None,
            empty_fields: 0,
            has_spaces: false,
            empty_field: None,
        })
    }

    fn read(mut self, reader: &mut Reader<'_>) -> Result<Grid<'a>> {
        let (mut line, mut gap) = (Vec::new(), None);
        while let Some(position) = reader.scanner.read_line(&mut line, usize::MAX)? {
            let is_field_end = |byte: Option<&u8>| matches!(byte, Some(b',' | b';'));
            let is_tabbed = line.starts_with(b"\t")
                && (line.ends_with(b"\t") || line.trim_ascii().contains(&b'\t'));
            if is_field_end(line.first())
                || is_field_end(line.trim_ascii_end().last())
                || (is_tabbed && !line.trim_ascii().is_empty())
            {
                self.empty_field.get_or_insert(position);
            }
            match (Row::new(&line, position), gap) {
                (None, None) if self.count > 0 => gap = Some(position),
                (None, _) => {}
                (Some(_), _) if self.count == 0 && is_comment(&line) => {
                    reader.comments.push(CommentKind::Text, &line[1..])
                }
                (Some(row), _)
                    if self.announced.is_some_and(|(_, height)| height == self.count) =>
                {
                    return Err(row.position.error(format!("expected the end of the grid after {} rows, as its first line says, found another row", self.count)));
                }
                (Some(_), Some(gap)) => return Err(self.uneven(gap, "a blank line")),
                (Some(row), None) => self.push(&row)?,
            }
        }
        let end = gap.unwrap_or(reader.scanner.position());
        match self.announced {
            Some((_, height)) if self.count < height => {
                return Err(end.error(format!(
                    "expected {height} rows, as the first line says, found {}",
                    self.count
                )));
            }
            None if self.count == 0 => {
                return Err(end.error("expected a row of cells, but the input is empty"));
            }
            _ => self.symbols.check_unambiguous(self.has_spaces, self.empty_field)?,
        }
        let (format, usual_live) =
            if self.announced.is_some() { (Format::Counted, b'*') } else { (Format::Text, b'X') };
        let (dead, live) = self.symbols.dead_and_live(usual_live);
        reader.metadata.style = Some((format, Style { dead, live, separator: self.separator }));
        self.grid.finish(self.width)
    }

    fn push(&mut self, row: &Row<'_>) -> Result<()> {
        let empty_fields = |separator: Option<u8>| {
            row.margin
                .iter()
                .filter(|&&byte| {
                    byte == b',' || byte == b';' || (byte == b'\t' && separator == Some(byte))
                })
                .count()
        };
        if self.count == 0 {
            self.separator = row.separator();
            self.empty_fields = empty_fields(self.separator);
        } else if empty_fields(self.separator) != self.empty_fields {
            return Err(row.position.error("expected this row to start in the same column as the first; write a dead cell as 0"));
        }
        self.has_spaces |= self.separator == Some(b' ') || row.margin.contains(&b' ');
        let surplus = match self.separator {
            Some(separator) => {
                row.push_separated(separator, &mut self.symbols, &mut self.grid, self.width)?
            }
            None => row.push_packed(&mut self.symbols, &mut self.grid, self.width)?,
        };
        let cells = self.grid.end_row().map_err(|error| error.at(row.position))?;
        if self.count == 0 && self.announced.is_none() {
            self.width = cells;
        }
        self.count += 1;
        match surplus {
            Some(position) => Err(self.uneven(position, "more")),
            None if cells < self.width => {
                Err(self.uneven(row.position_of(row.text.len()), &cells.to_string()))
            }
            None => Ok(()),
        }
    }

    fn uneven(&self, position: Position, found: &str) -> crate::Error {
        let width = self.width;
        let model =
            if self.announced.is_some() { "as the first line says" } else { "like the first" };
        let error =
            position.error(format!("expected a row of {width} cells, {model}, found {found}"));
        match (self.announced, self.separator) {
            (None, None) => {
                error.suggest("for a pattern with ragged rows", [Suggestion::Format(Format::Cells)])
            }
            _ => error,
        }
    }
}

/// A header such as NumPy's `savetxt` writes. It must have a word in it, since `#` is also a cell.
fn is_comment(line: &[u8]) -> bool {
    line.starts_with(b"# ") && line.windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic))
}

pub(crate) fn write(
    out: &mut dyn Write,
    format: Format,
    board: super::Rows<'_>,
    metadata: &Metadata,
) -> io::Result<()> {
    let Style { dead, live, separator } = match (format, metadata.style) {
        (Format::Csv, _) => Style { dead: b'0', live: b'1', separator: Some(b',') },
        (Format::Tsv, _) => Style { dead: b'0', live: b'1', separator: Some(b'\t') },
        (Format::Text, Some((_, style))) | (Format::Counted, Some((Format::Counted, style))) => {
            style
        }
        _ => Style { dead: b'.', live: b'*', separator: None },
    };
    if format == Format::Counted {
        writeln!(out, "{} {}", board.height(), board.width())?;
    }
    RowWriter::new(dead, live, separator).write_all(out, board, b"\n")
}
