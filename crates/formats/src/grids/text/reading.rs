//! Reads the rows of a text grid one at a time, and holds each to the layout.

use super::layout::{Blanks, Layout, Opening, inside_frame, is_comment, is_ruled_line};
use super::row::{Row, separator_in};
use super::spacing::Spacing;
use super::symbols::{IS_NEW, Symbols, usual_dead};
use super::{Style, labels, sizes};
use crate::canvas::Placement;
use crate::error::Result;
use crate::grids::Growing;
use crate::input::preamble::is_title;
use crate::reader::Reader;
use crate::{Cells, CommentKind, Error, Format, Position, Suggestion};
use swarlife_core::ensure_memory;

pub(crate) fn read(reader: &mut Reader<'_>, format: Format) -> Result<Cells> {
    let mut symbols = Symbols::new(reader.options)?;
    let layout = read_opening(reader, format, &mut symbols)?;
    let (first_row, odd_first_row) = (reader.scanner.position(), layout.shape.odd_first_row);
    let mut rows = Rows::new(reader, format, layout, symbols)?;
    if let Err(error) = rows.read(reader) {
        if let (&[only], Some(position), None) =
            (&rows.layout.shape.symbols[..], rows.spaced_row, &reader.options.live)
            && rows.symbols.first[1].is_none()
            && rows.layout.size.is_none()
        {
            return Err(only_spaces_and(rows.symbols.character(only), position));
        }
        let Some(is_foreign) = odd_first_row.filter(|_| rows.count <= 2 && format == Format::Text)
        else {
            return Err(error);
        };
        let line = rows.first_row.unwrap_or(first_row).line();
        let error = if is_foreign { error.without_remedies() } else { error };
        return Err(
            error.suggest(&format!("if line {line} is not a row"), [Suggestion::SkipLines(line)])
        );
    }
    rows.finish(reader)
}

/// Reads all that is before the rows.
fn read_opening(reader: &mut Reader<'_>, format: Format, symbols: &mut Symbols) -> Result<Layout> {
    let mut line = Vec::new();
    // However many comments there are, they must not fill the sample.
    while is_comment(
        reader.scanner.peek(256)?.split(|&byte| byte == b'\n').next().unwrap_or_default(),
        format,
    ) {
        reader.scanner.read_line(&mut line, usize::MAX)?;
        keep_comment(reader, &line);
    }
    let mut layout = Layout::find(reader.scanner.lookahead()?, format, reader.options, symbols);
    reader.notes.extend(layout.note.take());
    for kind in std::mem::take(&mut layout.opening) {
        let position = reader.scanner.read_line(&mut line, usize::MAX)?;
        let Some(position) = position.filter(|_| !line.trim_ascii().is_empty()) else { continue };
        match kind {
            Opening::Comment => keep_comment(reader, &line),
            Opening::Skipped => reader.note_skipped(position, &line),
            Opening::Size => {
                let (width, height) = layout
                    .size
                    .map_or_else(|| sizes::parse_rows_and_columns(&line, position), Ok)?;
                layout.size = Some((width, height));
                let bytes = 8
                    * width.div_ceil(64) as u128
                    * if reader.sink.is_none() { height as u128 } else { 1 };
                ensure_memory(bytes, || format!("a {width}x{height} board"))
                    .map_err(|error| Error::from(error).at(position))?;
            }
        }
    }
    if format == Format::Counted && layout.size.is_none() {
        return reader.scanner.expected("the number of rows and the number of columns");
    }
    if layout.first_row_number.is_some() {
        reader.notes.push("skipped the first column, which numbers the rows".to_owned());
    }
    Ok(layout)
}

fn keep_comment(reader: &mut Reader<'_>, line: &[u8]) {
    match line.trim_ascii_start() {
        // A bare mark at the top only announces the format.
        b"!" if reader.comments.kept.is_empty() => {}
        [b'!', text @ ..] => reader.comments.push_labelled(text),
        [_, b'C' | b'D', b' ', text @ ..] | [_, text @ ..] => {
            reader.comments.push(CommentKind::Text, text)
        }
        [] => {}
    }
}

fn only_spaces_and(only: char, position: Position) -> Error {
    let error = position.error(format!("the grid has only {only:?} and spaces"));
    error.suggest(
        "if it is live and they are dead",
        [Suggestion::Live(Some(only.into())), Suggestion::CellWidth(1)],
    )
}

/// The state of a grid that is being read.
struct Rows<'a> {
    format: Format,
    layout: Layout,
    /// Whether rows may be of any length, so that the cells are a pattern and not a board.
    is_pattern: bool,
    symbols: Symbols,
    grid: Growing<'a>,
    count: usize,
    /// These are as in the first row.
    first_row: Option<Position>,
    width: usize,
    separator: Option<u8>,
    margin: Vec<u8>,
    /// The first row that is indented unlike the first, and the first with any spaces at all.
    shifted_row: Option<Position>,
    spaced_row: Option<Position>,
    spacing: Spacing,
}

impl<'a> Rows<'a> {
    fn new(
        reader: &mut Reader<'a>,
        format: Format,
        layout: Layout,
        mut symbols: Symbols,
    ) -> Result<Self> {
        let blanks = layout.shape.blanks;
        symbols.sampled = layout.shape.symbols.clone();
        if blanks.is_some() {
            let is_only = layout.shape.symbols.len() == 1
                && (format != Format::Cells
                    || symbols.would_be_live(layout.shape.symbols[0]).is_none());
            symbols.take_blanks_for_dead(layout.shape.symbols.first().copied().filter(|_| is_only));
        }
        let is_pattern = format == Format::Cells
            || (blanks.is_some_and(|it| it.is_ragged) && layout.size.is_none());
        let grid = match is_pattern {
            true => Growing::passing(Some(reader.canvas(None, Placement::Unsized)?)),
            false => reader.growing()?,
        };
        Ok(Self {
            format,
            is_pattern,
            symbols,
            grid,
            count: 0,
            first_row: None,
            width: layout.size.map_or(usize::MAX, |(width, _)| width),
            separator: blanks.and_then(|blanks| blanks.separator),
            margin: Vec::new(),
            shifted_row: None,
            spaced_row: None,
            spacing: Spacing::default(),
            layout,
        })
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let empty_line_is_a_row =
            self.is_pattern || self.layout.shape.blanks.is_some_and(|it| it.is_ragged);
        // Where the rows seemed to end, and what was there.
        let mut end: Option<(Position, &str)> = None;
        let mut line = Vec::new();
        while let Some(position) = reader.scanner.read_line(&mut line, usize::MAX)? {
            let is_complete = self.layout.size.is_some_and(|(_, height)| height == self.count);
            let first = line.trim_ascii_start().first();
            // Nearly every line starts with a cell that has been seen before, and so is a row.
            if end.is_some()
                || is_complete
                || first.is_some_and(|&byte| {
                    byte >= 0x80 || self.symbols.meaning[usize::from(byte)] == IS_NEW
                })
            {
                if is_comment(&line, self.format)
                    && (self.count == 0 || self.format == Format::Cells)
                {
                    keep_comment(reader, &line);
                    continue;
                }
                if (self.layout.is_ruled && is_ruled_line(&line))
                    || (self.count > 0 && is_title(&line, reader.options))
                {
                    reader.note_skipped(position, &line);
                    end = end.or((!self.layout.is_ruled || !is_ruled_line(&line))
                        .then_some((position, "words")));
                    continue;
                }
            }
            self.symbols.narrow(&mut line, position)?;
            let row = self.without_labels(Row { text: &line, position })?;
            let is_empty = match self.layout.shape.blanks {
                Some(_) if end.is_none() && !is_complete => row.text.is_empty(),
                _ => row.trimmed().1.text.is_empty(),
            };
            match end {
                _ if is_empty && (end.is_some() || is_complete) => {}
                _ if is_empty && !empty_line_is_a_row => end = (self.count > 0).then_some((position, "a blank line")),
                _ if is_complete => {
                    let message = format!("expected the end of the grid after {} rows, as its first line says, found another row", self.count);
                    return Err(row.trimmed().1.position.error(message));
                }
                Some((position, "words")) => return Err(position.error("expected a row, found words with more rows after them; a file can hold only one grid")),
                Some((position, found)) => return Err(self.uneven(position, found)),
                None => self.push(row)?,
            }
        }
        let end = end.map_or(reader.scanner.position(), |(position, _)| position);
        match self.layout.size {
            Some((_, height)) if self.count < height => Err(end.error(format!(
                "expected {height} rows, as the first line says, found {}",
                self.count
            ))),
            None if self.count == 0 && !self.is_pattern => {
                Err(end.error("expected a row of cells, but the input is empty"))
            }
            _ => Ok(()),
        }
    }

    /// The row without its number and its frame.
    fn without_labels<'b>(&self, mut row: Row<'b>) -> Result<Row<'b>> {
        if (self.layout.first_row_number.is_some() || self.layout.is_framed)
            && row.text.trim_ascii().is_empty()
        {
            return Ok(Row { text: &[], ..row });
        }
        if let Some(expected) = self.layout.first_row_number.map(|first| first + self.count) {
            let number = labels::row_number(row.text).filter(|&(number, _)| number == expected);
            let missing =
                || row.position.error(format!("expected this row to have the number {expected}"));
            row = row.from(number.ok_or_else(missing)?.1);
        }
        if self.layout.is_framed {
            let unframed =
                || row.position.error("expected a | at each end of the row, as in the first");
            let inside = inside_frame(row.text).ok_or_else(unframed)?;
            row = Row { text: &row.text[..inside.end], ..row }.from(inside.start);
        }
        Ok(row)
    }

    fn push(&mut self, row: Row<'_>) -> Result<()> {
        let blanks = self.layout.shape.blanks;
        let row = if blanks.is_some() { row } else { self.without_margin(row)? };
        self.first_row = self.first_row.or((!row.text.is_empty()).then_some(row.position));
        let (symbols, grid) = (&mut self.symbols, &mut self.grid);
        let surplus = match (self.separator, self.layout.cell_width) {
            _ if row.text.is_empty() => None,
            (Some(separator), _) => row.push_separated(separator, symbols, grid, self.width)?,
            (None, Some(width @ 2..)) => row.push_wide(width, symbols, grid, self.width)?,
            (None, _) => row.push_packed(symbols, grid, self.width)?,
        };
        if self.may_have_wide_cells() && !self.spacing.is_settled() {
            let is_live = |x: &usize| {
                self.symbols.meaning[usize::from(row.text[*x])] == super::symbols::IS_LIVE
            };
            self.spacing.add_row((0..row.text.len()).filter(is_live));
        }
        if let (Some(Blanks { is_ragged: true, .. }), Some((width, _))) = (blanks, self.layout.size)
        {
            self.grid.pad(width)?;
        }
        let cells = self.grid.end_row().map_err(|error| error.at(row.position))?;
        if self.width == usize::MAX && !self.is_pattern {
            self.width = cells;
        }
        self.count += 1;
        match surplus {
            Some(position) => Err(self.uneven(position, "more")),
            None if cells < self.width && !self.is_pattern => {
                Err(self.uneven(row.position_of(row.text.len()), &cells.to_string()))
            }
            None => Ok(()),
        }
    }

    /// The row without the spaces and empty fields around it, which must not shift it.
    fn without_margin<'b>(&mut self, row: Row<'b>) -> Result<Row<'b>> {
        let (margin, row) = row.trimmed();
        if row.text.is_empty() {
            return Ok(row);
        }
        if self.first_row.is_none() {
            self.separator = separator_in(row.text)
                .filter(|&byte| byte != b' ' || self.layout.cell_width.is_none());
            self.margin = margin.to_vec();
        }
        if !margin.iter().eq(&self.margin) {
            let ends_a_field = |byte: &&u8| {
                b",;".contains(byte) || (**byte != b' ' && self.separator == Some(**byte))
            };
            if margin.iter().filter(ends_a_field).count()
                != self.margin.iter().filter(ends_a_field).count()
            {
                return Err(row.position.error("expected this row to start in the same column as the first; write a dead cell as 0"));
            }
            if self.is_pattern
                && margin.len() > self.margin.len()
                && self.symbols.would_be_live(row.text[0]) == Some(true)
            {
                return Err(row.position.error("this row is indented more than the first; if its spaces are dead cells, write them as dots"));
            }
            self.shifted_row.get_or_insert(row.position);
        }
        if margin.contains(&b' ') || self.separator == Some(b' ') {
            self.spaced_row.get_or_insert(row.position);
        }
        Ok(row)
    }

    fn may_have_wide_cells(&self) -> bool {
        let is_block = |&byte: &u8| self.symbols.character(byte) == '█';
        self.separator.is_none()
            && self.layout.cell_width.is_none()
            && self.format != Format::Cells
            && (self.layout.size.is_none()
                || self.layout.shape.blanks.is_some_and(|it| it.is_ragged))
            && (self.layout.shape.blanks.is_some()
                || self.symbols.first[1].as_ref().is_some_and(is_block))
    }

    fn uneven(&self, position: Position, found: &str) -> Error {
        let model =
            if self.layout.size.is_some() { "as the first line says" } else { "like the first" };
        let error = position
            .error(format!("expected a row of {} cells, {model}, found {found}", self.width));
        match (self.layout.size, self.separator) {
            (None, None) => {
                error.suggest("for a pattern with ragged rows", [Suggestion::Format(Format::Cells)])
            }
            _ => error,
        }
    }

    /// Refuses a grid whose spaces could as well mean something else.
    fn check_spaces(&self, live_was_named: bool) -> Result<()> {
        let start = self.first_row.unwrap_or(Position::Text { line: 1, column: 1 });
        let wide = match self.layout.shape.blanks {
            Some(_) => self.spacing.other_width(),
            None => self.spacing.may_be_doubled().then_some(2),
        };
        if let Some(width) = wide.filter(|_| !self.is_pattern || self.format != Format::Cells) {
            return Err(start
                .error(format!(
                    "the live cells are so placed that a cell may be 1 character wide, or {width}"
                ))
                .suggest("if every character is a cell", [Suggestion::CellWidth(1)])
                .suggest(
                    &format!("if every {width} characters are one"),
                    [Suggestion::CellWidth(width)],
                ));
        }
        // A sample that was all of one character could not show that spaces are the other.
        let (position, only) = match self.symbols.first {
            _ if live_was_named || self.format == Format::Cells => return Ok(()),
            [Some(dead), None] if dead != b' ' && self.separator.is_none_or(|it| it == b' ') => {
                (self.shifted_row, dead)
            }
            [None, Some(live)] if live != b'1' => (self.spaced_row, live),
            _ => return Ok(()),
        };
        position
            .map_or(Ok(()), |position| Err(only_spaces_and(self.symbols.character(only), position)))
    }

    fn finish(self, reader: &mut Reader<'_>) -> Result<Cells> {
        self.check_spaces(reader.options.live.is_some())?;
        if self.format != Format::Cells
            || self.symbols.first[0].is_some_and(|dead| !b". ".contains(&dead))
        {
            self.symbols.check_unambiguous()?;
        }
        let (format, usual_live) =
            if self.layout.size.is_some() { (Format::Counted, '*') } else { (Format::Text, 'X') };
        let (dead, live) = self.symbols.dead_and_live(usual_live);
        if !live.is_ascii() && dead != ' ' && reader.options.live.is_none() {
            reader.notes.push(format!("took {live:?} for live and {dead:?} for dead"));
        }
        if self.format != Format::Cells {
            let dead =
                if dead == ' ' && self.separator.is_some() { usual_dead(live) } else { dead };
            let style = Style { dead, live, separator: self.separator };
            reader.metadata.style =
                Style::from_characters(&style.characters()).map(|style| (format, style));
        }
        if !self.is_pattern {
            return reader.place_grid(self.grid.finish(self.width)?, None);
        }
        if self.format != Format::Cells {
            reader.notes.push(
                "the rows differ in length, so they are read as a pattern and not as a board"
                    .to_owned(),
            );
        }
        self.grid
            .into_canvas()
            .map_or(Ok(Cells::Pattern(Default::default())), |canvas| canvas.finish())
    }
}
