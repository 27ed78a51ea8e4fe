//! Streams the rows of a text grid, and holds each to the layout that the first lines showed.

use super::layout::{Layout, Sample};
use super::prose::{is_comment, is_title};
use super::row::push_cells;
use super::spacing::Spacing;
use super::split::{Split, without_margins};
use super::style::Style;
use super::symbols::{IS_LIVE, IS_NEW, Symbols, usual_dead};
use crate::canvas::Placement;
use crate::error::Result;
use crate::grids::Growing;
use crate::reader::Reader;
use crate::{Cells, CommentKind, Error, Format, Position, Suggestion};
use swarlife_core::ensure_memory;

/// Reads a grid in the format `text`, `counted` or `cells`. Returns its true format with its cells,
/// since a grid that was sniffed as `text` may turn out to be `counted`.
pub(crate) fn read(reader: &mut Reader<'_>, format: Format) -> Result<(Format, Cells)> {
    let (mut symbols, mut line) = (Symbols::new(reader.options)?, Vec::new());
    // However many comments there are, they must not fill the sample.
    while let Some(next) =
        reader.scanner.peek(1024)?.trim_ascii_start().split(|&b| b == b'\n').next()
        && is_comment(next, format)
    {
        reader.scanner.read_line(&mut line, usize::MAX)?;
        keep_comment(reader, &line);
    }
    let (options, start) = (reader.options, reader.scanner.position());
    let sample = Sample::new(reader.scanner.lookahead()?, format, options, &mut symbols);
    let layout = sample.find_layout(start, options.format.is_none())?;
    read_with_layout(reader, format, layout, symbols)
}

/// Reads a grid as [`read`] does, if it surely starts with numbers that state its size, and its
/// rows have that size. Otherwise returns `None`, and consumes nothing.
pub(crate) fn read_if_counted(reader: &mut Reader<'_>) -> Result<Option<(Format, Cells)>> {
    let (format, mut symbols) = (Format::Counted, Symbols::new(reader.options)?);
    let sample = Sample::new(reader.scanner.lookahead()?, format, reader.options, &mut symbols);
    sample.surely_counted().map(|it| read_with_layout(reader, format, it, symbols)).transpose()
}

/// Reads a grid whose `layout` has been found, and returns its true format with its cells.
fn read_with_layout(
    reader: &mut Reader<'_>,
    format: Format,
    layout: Layout,
    mut symbols: Symbols,
) -> Result<(Format, Cells)> {
    read_heading(reader, format, &layout)?;
    let format = if layout.size.is_some() { Format::Counted } else { format };
    let shape = &layout.shape;
    symbols.prepare(&shape.alphabet, shape.blanks_are_dead, format);
    let is_pattern = format == Format::Cells || (shape.is_ragged && layout.size.is_none());
    let grid = match is_pattern {
        true => Growing::passing(Some(reader.canvas(None, Placement::Unsized)?)),
        false => reader.growing()?,
    };
    let (progress, width) = (Progress::default(), layout.size.map(|(width, _)| width));
    let mut rows = RowReader { format, layout, is_pattern, symbols, grid, width, progress };
    let outcome = rows.read(reader);
    rows.check_lone_character(outcome.is_err())?;
    outcome.map_err(|error| rows.suggest_skipping(error))?;
    rows.check_cell_width()?;
    Ok((format, rows.finish(reader)?))
}

/// Reads any size, column labels and horizontal line above a grid's rows, and checks that there is
/// memory for a stated size.
fn read_heading(reader: &mut Reader<'_>, format: Format, layout: &Layout) -> Result<()> {
    let (start, mut line) = (reader.scanner.position(), Vec::new());
    reader.notes.extend(layout.note.clone());
    for index in 0..layout.size_lines + layout.border.top_lines {
        let position = reader.scanner.read_line(&mut line, usize::MAX)?.unwrap_or(start);
        if is_comment(&line, format) {
            keep_comment(reader, &line);
        } else if index >= layout.size_lines {
            reader.note_skipped(position, &line);
        }
    }
    if let Some((width, height)) = layout.size {
        let rows_held = if reader.sink.is_none() { height } else { 1 };
        let bytes = 8 * width.div_ceil(64) as u128 * rows_held as u128;
        ensure_memory(bytes, || format!("a {width}x{height} board"))
            .map_err(|error| Error::from(error).at(start.below(layout.size_lines as u64 - 1)))?;
    }
    if layout.border.first_row_number.is_some() {
        reader.notes.push("skipped the first column, which numbers the rows".to_owned());
    }
    Ok(())
}

/// Stores a comment `line` in `reader`, without the `!` or `#` that marks it.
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

/// The state of a grid whose rows are being read.
struct RowReader<'a> {
    format: Format,
    layout: Layout,
    /// Whether rows may be of any length, so that the cells are a pattern and not a board.
    is_pattern: bool,
    symbols: Symbols,
    grid: Growing<'a>,
    /// The number of cells that each row must have, once the size or the first row has shown it.
    width: Option<usize>,
    progress: Progress,
}

/// The facts about the rows so far, against which later rows are checked.
#[derive(Default)]
struct Progress {
    /// The number of rows that have been read.
    rows: usize,
    /// The position of the first row that is not empty.
    first_row: Option<Position>,
    /// The spaces and empty fields to the left of that row's cells.
    margin: Vec<u8>,
    /// The position of the first row whose leading spaces or empty fields differ from the first
    /// row's.
    shifted_row: Option<Position>,
    /// The columns of the live cells, which show how many characters may make a cell.
    spacing: Spacing,
}

impl RowReader<'_> {
    /// Reads the rows and whatever follows them, up to the end of the file.
    fn read(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let (border, height) = (self.layout.border, self.layout.size.map(|(_, height)| height));
        let empty_line_is_a_row = self.is_pattern || self.layout.shape.is_ragged;
        // Once the rows seem to have ended, this holds the error to return if another row follows.
        let mut end: Option<Error> = None;
        let mut line = Vec::new();
        while let Some(position) = reader.scanner.read_line(&mut line, usize::MAX)? {
            let rows = self.progress.rows;
            let has_ended = end.is_some() || height == Some(rows);
            // Nearly every line starts with a cell that has been seen before, and so is a row.
            let is_new =
                |&byte: &u8| byte >= 0x80 || self.symbols.meaning[usize::from(byte)] == IS_NEW;
            if has_ended || line.trim_ascii_start().first().is_some_and(is_new) {
                if is_comment(&line, self.format) && (rows == 0 || self.format == Format::Cells) {
                    keep_comment(reader, &line);
                    continue;
                }
                let is_words = rows > 0 && is_title(&line, reader.options);
                if is_words {
                    end.get_or_insert(position.error("expected a row, found words with more rows after them; a file can hold only one grid"));
                }
                if is_words || border.is_rule(&line) {
                    reader.note_skipped(position, &line);
                    continue;
                }
            }
            self.symbols.narrow(&mut line, position)?;
            let inside = border.inside(&line, rows).map_err(|message| position.error(message))?;
            let (start, row) = (position.after(&line, inside.start), &line[inside]);
            let shape = &self.layout.shape;
            let is_gap = shape.split.separator().is_some() && row.iter().all(|&byte| byte == b' ');
            let keeps_blanks = shape.blanks_are_dead && !has_ended && !is_gap;
            let (margin, row) = if keeps_blanks { (&[][..], row) } else { without_margins(row) };
            let start = start.after(margin, margin.len());
            if row.is_empty() && (has_ended || !empty_line_is_a_row) {
                if rows > 0 && !has_ended {
                    end = Some(self.wrong_width(position, "a blank line"));
                }
            } else if height == Some(rows) {
                return Err(start.error(format!("expected the end of the grid after {rows} rows, as its first line says, found another row")));
            } else if let Some(error) = end {
                return Err(error);
            } else {
                self.check_margin(margin, row, start)?;
                self.push(row, start).map_err(|error| error.at(start))?;
            }
        }
        let end = end.and_then(|error| error.position()).unwrap_or(reader.scanner.position());
        match (height, self.progress.rows) {
            (Some(height), rows) if rows < height => {
                Err(end
                    .error(format!("expected {height} rows, as the first line says, found {rows}")))
            }
            (None, 0) if !self.is_pattern => {
                Err(end.error("expected a row of cells, but the input is empty"))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a row whose leading spaces or empty fields (`margin`) differ from the first row's,
    /// since they may be dead cells.
    fn check_margin(&mut self, margin: &[u8], row: &[u8], start: Position) -> Result<()> {
        let (shape, progress) = (&mut self.layout.shape, &mut self.progress);
        if progress.first_row.is_none() && !row.is_empty() {
            progress.first_row = Some(start);
            progress.margin = margin.to_vec();
            // A very long first row may not have been in the sample.
            if !shape.blanks_are_dead {
                shape.split = Split::of(row, self.layout.cell_width);
            }
        }
        if row.is_empty() || margin.iter().eq(&progress.margin) {
            return Ok(());
        }
        progress.shifted_row.get_or_insert(start);
        let ends_field =
            |b: &&u8| b",;".contains(b) || (**b != b' ' && shape.split == Split::Separator(**b));
        let empty_fields = |margin: &[u8]| margin.iter().filter(ends_field).count();
        if empty_fields(margin) != empty_fields(&progress.margin) {
            return Err(start.error("expected this row to start in the same column as the first; write a dead cell as 0"));
        }
        let starts_live = self.symbols.would_be_live(row[0]) == Some(true);
        if self.is_pattern && starts_live && margin.len() > progress.margin.len() {
            return Err(start.error("this row is indented more than the first; if its spaces are dead cells, write them as dots"));
        }
        Ok(())
    }

    /// Adds a row, which has no row number, frame or surrounding blanks, to the grid, and checks
    /// its width.
    fn push(&mut self, row: &[u8], start: Position) -> Result<()> {
        let shape = &self.layout.shape;
        push_cells(row, start, shape.split, &mut self.symbols, &mut self.grid)?;
        if self.cells_may_be_wide() && !self.progress.spacing.is_settled() {
            let is_live = |&x: &usize| self.symbols.meaning[usize::from(row[x])] == IS_LIVE;
            self.progress.spacing.add_row((0..row.len()).filter(is_live));
        }
        if !self.is_pattern {
            let width = *self.width.get_or_insert(self.grid.column);
            if shape.is_ragged {
                self.grid.pad(width)?;
            }
            if self.grid.column != width {
                let surplus = shape.split.fields(row).nth(width);
                let position = start.after(row, surplus.map_or(row.len(), |(index, _)| index));
                return Err(self.wrong_width(position, &self.grid.column.to_string()));
            }
        }
        self.progress.rows += 1;
        self.grid.end_row().map(drop)
    }

    /// Returns the error for finding `found` at `position`, in place of a row of the grid's width.
    fn wrong_width(&self, position: Position, found: &str) -> Error {
        let (width, is_counted) = (self.width.unwrap_or(0), self.layout.size.is_some());
        let model = if is_counted { "as the first line says" } else { "like the first" };
        let error =
            position.error(format!("expected a row of {width} cells, {model}, found {found}"));
        if is_counted || self.layout.shape.split.separator().is_some() {
            return error;
        }
        error.suggest("for a pattern with ragged rows", [Suggestion::Format(Format::Cells)])
    }

    /// Adds to `error` the suggestion to skip a line which may have caused it. That line is either
    /// a size that does not fit, or what looks like a heading in a text grid that fails in its
    /// first two rows.
    fn suggest_skipping(&self, error: Error) -> Error {
        if let Some(line) = self.layout.doubtful_size_line {
            return error.suggest("if the size is wrong", [Suggestion::SkipLines(line)]);
        }
        let is_early = self.format == Format::Text
            && self.progress.rows < 2
            && self.layout.shape.may_have_heading;
        let Some(line) = self.progress.first_row.filter(|_| is_early).map(Position::line) else {
            return error;
        };
        error.suggest(&format!("if line {line} is not a row"), [Suggestion::SkipLines(line)])
    }

    /// Refuses a grid of one visible character whose spaces were taken for indentation or
    /// separators, but are so irregular that they may be dead cells.
    ///
    /// This happens if the character is one that usually means dead, or if the first spaces come
    /// after the first lines, from which the layout was found. `has_failed` says whether reading
    /// the rows has already given an error.
    fn check_lone_character(&self, has_failed: bool) -> Result<()> {
        let (shape, progress) = (&self.layout.shape, &self.progress);
        let ([Some(only), None] | [None, Some(only)]) = self.symbols.first else { return Ok(()) };
        let position = match shape.split.separator() {
            _ if self.symbols.has_named_live() || self.format == Format::Cells => None,
            _ if has_failed && (shape.alphabet != [only] || self.layout.size.is_some()) => None,
            Some(b' ') if has_failed => progress.first_row,
            Some(b' ') | None if only != b'1' => progress.shifted_row,
            _ => None,
        };
        let (Some(position), only) = (position, self.symbols.character(only)) else {
            return Ok(());
        };
        let remedy = [Suggestion::Live(Some(only.into())), Suggestion::CellWidth(1)];
        let error = position.error(format!("the grid has only {only:?} and spaces"));
        Err(error.suggest("if it is live and they are dead", remedy))
    }

    /// Returns whether only the places of the live cells can show how many characters make a cell.
    /// That is so in a drawing with spaces, or with blocks, which are often doubled to look square.
    fn cells_may_be_wide(&self) -> bool {
        let Layout { size, cell_width, shape, .. } = &self.layout;
        let is_block = |byte| self.symbols.character(byte) == '█';
        (shape.split, *cell_width) == (Split::Width(1), None)
            && self.format != Format::Cells
            && (size.is_none() || shape.is_ragged)
            && (shape.blanks_are_dead || self.symbols.first[1].is_some_and(is_block))
    }

    /// Refuses a text grid whose cells could as well be several characters wide.
    fn check_cell_width(&self) -> Result<()> {
        let spacing = &self.progress.spacing;
        let width = match self.layout.shape.blanks_are_dead {
            true => spacing.other_width(),
            false => spacing.may_be_doubled().then_some(2),
        };
        let Some((width, position)) = width.zip(self.progress.first_row) else { return Ok(()) };
        let message =
            format!("the live cells are so placed that a cell may be 1 character wide, or {width}");
        Err(position
            .error(message)
            .suggest("if every character is a cell", [Suggestion::CellWidth(1)])
            .suggest(
                &format!("if every {width} characters are one"),
                [Suggestion::CellWidth(width)],
            ))
    }

    /// Records the grid's characters for when it is written, and returns its cells.
    fn finish(self, reader: &mut Reader<'_>) -> Result<Cells> {
        let is_cells = self.format == Format::Cells;
        if !is_cells || self.symbols.first[0].is_some_and(|dead| !b". ".contains(&dead)) {
            self.symbols.check_unambiguous()?;
        }
        let (dead, live) =
            self.symbols.dead_and_live(if self.format == Format::Counted { '*' } else { 'X' });
        if !live.is_ascii() && dead != ' ' && !self.symbols.has_named_live() {
            reader.notes.push(format!("took {live:?} for live and {dead:?} for dead"));
        }
        if !is_cells {
            let separator = self.layout.shape.split.separator();
            let dead = if dead == ' ' && separator.is_some() { usual_dead(live) } else { dead };
            let style = Style::new(dead, live, separator);
            reader.metadata.style = style.map(|style| (self.format, style));
        }
        if !self.is_pattern {
            return reader.place_grid(self.grid.finish(self.width.unwrap_or(0))?, None);
        }
        if !is_cells {
            let note =
                "the rows differ in length, so they are read as a pattern and not as a board";
            reader.notes.push(note.to_owned());
        }
        self.grid.into_canvas().map_or(Ok(Cells::Pattern(Default::default())), |it| it.finish())
    }
}
