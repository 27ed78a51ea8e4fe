//! Works out how a text grid is written, from a sample of its first lines.
//!
//! Every guess about a grid is made here. The reader then holds the whole file to the [`Layout`], so
//! a guess that later rows contradict ends in an error, and not in another board.
//!
//! From the top, a file may have: comments, sizes, a ruled line, labels for the columns, and rows.

use super::row::{Row, field_symbol, fields, separator_in};
use super::symbols::Symbols;
use super::{labels, sizes};
use crate::error::Result;
use crate::input::preamble::{is_prose, is_title};
use crate::input::scanner::Scanner;
use crate::{Format, Position, ReadOptions, Suggestion};
use std::num::NonZeroUsize;

#[derive(Default)]
pub(super) struct Layout {
    /// The lines before the first row.
    pub opening: Vec<Opening>,
    /// The width and height that the file announces.
    pub size: Option<(usize, usize)>,
    pub note: Option<String>,
    /// Whether a line such as `+----+` is above the rows, and so may be below them too.
    pub is_ruled: bool,
    pub first_row_number: Option<usize>,
    /// Whether each row is between two `|`.
    pub is_framed: bool,
    /// The characters in a cell, if that is known.
    pub cell_width: Option<usize>,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Opening {
    Comment,
    Size,
    Skipped,
}

/// What the rows of the sample look like.
#[derive(Default)]
pub(super) struct Shape {
    /// The visible characters among the cells.
    pub symbols: Vec<u8>,
    /// Set if the dead cells are blank: spaces, or with a separator, empty fields.
    pub blanks: Option<Blanks>,
    /// The cells in the first row, or in the longest if the rows are ragged.
    pub width: usize,
    /// The number of rows, if the sample has them all.
    height: Option<usize>,
    /// Set if the first row is unlike the others, which are all alike. True if its characters are too.
    pub odd_first_row: Option<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Blanks {
    pub separator: Option<u8>,
    /// Whether rows stop at their last live cell, so that an empty line is a row.
    pub is_ragged: bool,
}

impl Shape {
    pub fn fits(&self, (width, height): (usize, usize)) -> bool {
        let is_ragged = self.blanks.is_some_and(|blanks| blanks.is_ragged);
        (self.width == width || (is_ragged && self.width < width))
            && width > 0
            && self.height.map_or(height > 0, |rows| rows == height)
    }
}

/// A header such as NumPy's `savetxt` writes must have a word in it, since `#` is also a cell.
pub(super) fn is_comment(line: &[u8], format: Format) -> bool {
    let line = line.trim_ascii_start();
    let has_letters = || line.windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic));
    match line.first() {
        Some(b'!') => format == Format::Cells,
        Some(b'#') => is_prose(line) || (line.starts_with(b"# ") && has_letters()),
        _ => false,
    }
}

pub(super) fn is_ruled_line(line: &[u8]) -> bool {
    line.iter().all(|byte| b"-=_~+|: ".contains(byte))
        && line.iter().filter(|byte| b"-=_~".contains(byte)).count() > 1
}

/// The first lines of a file, narrowed, without any words after the grid.
struct Sample {
    lines: Vec<Vec<u8>>,
    /// Whether the file has no more.
    is_whole: bool,
    /// The number of lines up to the last opening comment.
    comments: usize,
}

impl Sample {
    fn new(start: &[u8], format: Format, options: &ReadOptions, symbols: &mut Symbols) -> Self {
        let is_whole = start.len() < Scanner::MOST_LOOKAHEAD;
        let complete = match memchr::memrchr(b'\n', start) {
            Some(last) if !is_whole || last + 1 == start.len() => &start[..last],
            _ if is_whole => start,
            // The line is cut short, perhaps within a character or a field.
            _ => {
                &start[..start
                    .iter()
                    .rposition(|byte| b" \t,;".contains(byte))
                    .unwrap_or(start.len())]
            }
        };
        let mut lines: Vec<&[u8]> = complete.split(|&byte| byte == b'\n').collect();
        let is_wordy = |line: &[u8]| line.trim_ascii().is_empty() || is_title(line, options);
        let end = lines.iter().rposition(|line| !is_wordy(line)).map_or(0, |last| last + 1);
        let words = lines[end..].iter().position(|line| !line.trim_ascii().is_empty());
        if let Some(words) = words.filter(|_| end > 0).map(|words| end + words) {
            // An empty line before them is theirs, and no row.
            lines.truncate(words - usize::from(lines[words - 1].is_empty()));
        }
        let opening = lines
            .iter()
            .take_while(|line| line.trim_ascii().is_empty() || is_comment(line, format));
        let comments = opening
            .enumerate()
            .filter(|(_, line)| is_comment(line, format))
            .last()
            .map_or(0, |(last, _)| last + 1);
        let narrowed = |line: &&[u8]| {
            let mut line = if is_comment(line, format) { Vec::new() } else { line.to_vec() };
            // The reader will meet the same error, and knows its place.
            symbols.narrow(&mut line, Position::Byte(0)).ok();
            line
        };
        Self { lines: lines.iter().map(narrowed).collect(), is_whole, comments }
    }

    /// The index of the first line from `start` on that is not blank.
    fn next_visible(&self, start: usize) -> Option<usize> {
        (start..self.lines.len()).find(|&index| !self.lines[index].trim_ascii().is_empty())
    }
}

impl Layout {
    /// `start` is the scanner's lookahead. A counted grid gets no size unless its rows bear one out.
    pub fn find(
        start: &[u8],
        format: Format,
        options: &ReadOptions,
        symbols: &mut Symbols,
    ) -> Self {
        let sample = Sample::new(start, format, options, symbols);
        let mut opening = vec![Opening::Comment; sample.comments];
        if format != Format::Counted {
            return Self::of_rows(&sample, opening, format, options, symbols);
        }
        let (mut numbers, mut first_try) = (Vec::new(), None);
        while let Some(index) =
            sample.next_visible(opening.len()).filter(|_| numbers.len() < sizes::MOST_NUMBERS)
        {
            opening.resize(index + 1, Opening::Size);
            let with_cell_width = |cell_width| {
                let options = ReadOptions { cell_width, ..options.clone() };
                Self::of_rows(&sample, opening.clone(), format, &options, symbols)
            };
            let plain = with_cell_width(options.cell_width);
            // The size shows how wide the cells of a drawing are.
            let is_drawing = plain.shape.blanks.is_some() || !plain.shape.symbols.is_ascii();
            first_try.get_or_insert(plain);
            let Some(more) = sizes::numbers(&sample.lines[index]) else { break };
            numbers.extend(more);
            let wider = [2, 3]
                .map(NonZeroUsize::new)
                .into_iter()
                .filter(|_| is_drawing && options.cell_width.is_none());
            for layout in [options.cell_width].into_iter().chain(wider).map(with_cell_width) {
                if let Some((size, note)) = sizes::choose(&numbers, &layout.shape) {
                    return Self { size: Some(size), note, ..layout };
                }
            }
        }
        first_try.unwrap_or_default()
    }

    fn of_rows(
        sample: &Sample,
        mut opening: Vec<Opening>,
        format: Format,
        options: &ReadOptions,
        symbols: &Symbols,
    ) -> Self {
        let mut layout = Self::default();
        let mut columns = None;
        while let Some(index) =
            sample.next_visible(opening.len()).filter(|_| format != Format::Cells)
        {
            let (line, below) = (&sample.lines[index][..], &sample.lines[index + 1..]);
            let has_live_label = || {
                line.iter().any(|&byte| byte > b'1' && symbols.would_be_live(byte) == Some(true))
            };
            if !layout.is_ruled && is_ruled_line(line) && rules_off(line, below) {
                layout.is_ruled = true;
            } else if columns.is_none()
                && labels::is_column_labels(line)
                && !(options.live.is_some() && has_live_label())
            {
                columns = labels::column_labels(line);
            } else {
                break;
            }
            opening.resize(index + 1, Opening::Skipped);
        }
        let lines = sample.lines[opening.len()..].iter().map(Vec::as_slice);
        let mut rows: Vec<&[u8]> =
            lines.filter(|line| !(layout.is_ruled && is_ruled_line(line))).collect();
        let visible =
            |rows: &[&'_ [u8]]| rows.iter().filter(|row| !row.trim_ascii().is_empty()).count();

        // Numbers that stop at 1 could be cells, unless the labels leave a column for them.
        let first = labels::first_row_number(
            rows.iter().copied().filter(|row| !row.trim_ascii().is_empty()),
        );
        let leaves_a_column = || {
            let cells = rows
                .iter()
                .find(|row| !row.trim_ascii().is_empty())
                .and_then(|row| Some(fields(row, separator_in(row.trim_ascii())?).count()));
            columns.is_some_and(|columns| cells == Some(columns + 1))
        };
        let two_is_live = symbols.would_be_live(b'2') == Some(true);
        layout.first_row_number =
            first.filter(|first| (first + visible(&rows) > 2 && !two_is_live) || leaves_a_column());
        if layout.first_row_number.is_some() {
            rows.iter_mut()
                .for_each(|row| *row = &row[labels::row_number(row).map_or(0, |(_, end)| end)..]);
        }
        layout.is_framed = visible(&rows) > 0
            && rows.iter().all(|row| row.trim_ascii().is_empty() || inside_frame(row).is_some());
        if layout.is_framed {
            rows.iter_mut()
                .for_each(|row| *row = inside_frame(row).map_or(&[], |inside| &row[inside]));
        }
        let shape = blank_shape(&rows, format, options, symbols)
            .unwrap_or_else(|| visible_shape(&rows, options));
        let shape = Shape { height: shape.height.filter(|_| sample.is_whole), ..shape };
        Self { opening, shape, cell_width: options.cell_width.map(usize::from), ..layout }
    }
}

/// The part of a line between its first and last `|`, if there is nothing outside them.
pub(super) fn inside_frame(line: &[u8]) -> Option<std::ops::Range<usize>> {
    let start = line.len() - line.trim_ascii_start().len();
    // Blanks at both ends are dead cells, and each `|` then separates two.
    let is_between_blanks = start > 0 && line.ends_with(b" ");
    (matches!(line.trim_ascii(), [b'|', .., b'|']) && !is_between_blanks)
        .then(|| start + 1..line.trim_ascii_end().len() - 1)
}

/// A line of dashes may be a row of dead cells, unless the other rows do without dashes.
fn rules_off(line: &[u8], below: &[Vec<u8>]) -> bool {
    let rows = below.iter().filter(|row| !is_ruled_line(row));
    let mut bytes: Vec<u8> =
        rows.flatten().copied().filter(|byte| !b" \t,;".contains(byte)).collect();
    bytes.sort_unstable();
    bytes.dedup();
    (bytes.len() > 1 || bytes.contains(&b'|') || bytes.contains(&b'.'))
        && !line.iter().any(|byte| *byte != b'|' && bytes.contains(byte))
}

/// The characters that the cells of a row stand for. A field that stands for none gives its first.
fn cells_of(text: &[u8], separator: Option<u8>) -> Vec<u8> {
    let symbol = |(_, field): (usize, &[u8])| field_symbol(field).unwrap_or_else(|| field[0]);
    separator
        .map_or_else(|| text.to_vec(), |separator| fields(text, separator).map(symbol).collect())
}

fn visible_symbols(rows: &[Vec<u8>]) -> Vec<u8> {
    let mut is_there = [false; 256];
    rows.iter().flatten().for_each(|&byte| is_there[usize::from(byte)] = true);
    (0..=255).filter(|&byte| is_there[usize::from(byte)] && byte != b' ').collect()
}

/// For rows in which dead cells have a character too.
fn visible_shape(rows: &[&[u8]], options: &ReadOptions) -> Shape {
    let trimmed =
        rows.iter().map(|&text| Row { text, position: Position::Byte(0) }.trimmed().1.text);
    let cells = |text: &[u8]| match (options.cell_width, separator_in(text)) {
        (Some(width), None | Some(b' ')) => text.iter().copied().step_by(width.get()).collect(),
        (_, separator) => cells_of(text, separator),
    };
    let rows: Vec<Vec<u8>> = trimmed.filter(|text| !text.is_empty()).map(cells).collect();
    let symbols = visible_symbols(&rows);
    let odd_first_row = match &rows[..] {
        [first, others @ ..]
            if others.len() > 1 && others.iter().all(|row| row.len() == others[0].len()) =>
        {
            let is_foreign = symbols != visible_symbols(others) && symbols.len() > 2;
            (is_foreign || first.len() != others[0].len()).then_some(is_foreign)
        }
        _ => None,
    };
    Shape {
        symbols,
        blanks: None,
        width: rows.first().map_or(0, Vec::len),
        height: Some(rows.len()),
        odd_first_row,
    }
}

/// For rows in which only the live cells are visible. None if they are not such.
fn blank_shape(
    rows: &[&[u8]],
    format: Format,
    options: &ReadOptions,
    symbols: &Symbols,
) -> Option<Shape> {
    let is_anywhere = |byte: u8| rows.iter().any(|row| row.contains(&byte));
    let separator = b";|\t,".iter().copied().find(|&byte| is_anywhere(byte));
    let is_one_cell = |(_, field): (usize, &[u8])| field_symbol(field).is_some();
    if separator
        .is_some_and(|separator| !rows.iter().all(|row| fields(row, separator).all(is_one_cell)))
    {
        return None;
    }
    let cells: Vec<Vec<u8>> =
        rows.iter().map(|row| cells_of(row, separator.filter(|_| !row.is_empty()))).collect();
    let visible = visible_symbols(&cells);
    let has_only_live = match visible[..] {
        [only] if options.live.is_none() => {
            symbols.would_be_live(only) != Some(false) && !only.is_ascii_control()
        }
        _ => {
            visible.iter().all(|&byte| symbols.would_be_live(byte) == Some(true))
                && (visible.is_empty() || options.live.is_some() || format == Format::Cells)
        }
    };
    let has_blanks = cells.iter().any(|row| row.contains(&b' '))
        || (options.cell_width.is_some() && separator.is_none());
    // Rows such as `1 1 1` are numbers with spaces between them. So are others, if the user names their character.
    let is_spaced_out = |row: &&[u8]| {
        let row = row.trim_ascii_end();
        row.len() > 1
            && row.len() == rows[0].trim_ascii_end().len()
            && row.iter().enumerate().all(|(x, &byte)| (byte == b' ') == (x % 2 == 1))
    };
    let is_full_of_numbers = (visible == b"1" || options.live.is_some())
        && options.cell_width.is_none()
        && format != Format::Cells
        && !visible.is_empty()
        && rows.iter().filter(|row| !row.is_empty()).all(is_spaced_out);
    if !has_only_live || !has_blanks || (is_full_of_numbers && separator.is_none()) {
        return None;
    }

    let cell_width = options.cell_width.filter(|_| separator.is_none()).map_or(1, usize::from);
    let widths: Vec<usize> = cells.iter().map(|row| row.len().div_ceil(cell_width)).collect();
    let (top, bottom) =
        (widths.iter().position(|&width| width > 0)?, widths.iter().rposition(|&width| width > 0)?);
    // Empty lines around the rows are rows too, unless the grid shows that it keeps its dead cells.
    let keeps_dead_cells = cells.iter().any(|row| row.ends_with(b" ")) || separator.is_some();
    let own_rows = if keeps_dead_cells { &widths[top..=bottom] } else { &widths[..] };
    let is_ragged = own_rows.iter().any(|&width| width != own_rows[0]);
    Some(Shape {
        symbols: visible,
        blanks: Some(Blanks { separator, is_ragged }),
        width: widths.iter().copied().max()?,
        height: Some(if is_ragged { widths.len() } else { own_rows.len() }),
        odd_first_row: None,
    })
}

/// Whether a file starts with sizes that its rows bear out, and that cannot be a row themselves.
pub(crate) fn is_counted(start: &[u8], options: &ReadOptions) -> Result<bool> {
    let counted = Layout::find(start, Format::Counted, options, &mut Symbols::new(options)?);
    if counted.size.is_none() {
        return Ok(false);
    }
    let mut symbols = Symbols::new(options)?;
    let whole = Layout::find(start, Format::Text, options, &mut symbols);
    let are_cells = |bytes: &[u8]| {
        bytes.len() <= 2 && bytes.iter().all(|&byte| symbols.would_be_live(byte).is_some())
    };
    let is_like_a_row = whole
        .shape
        .blanks
        .zip(counted.shape.blanks)
        .is_some_and(|(whole, rest)| whole.is_ragged == rest.is_ragged)
        || (whole.shape.width == counted.shape.width && are_cells(&whole.shape.symbols));
    // Coordinates come two to a line, as the cells of a narrow grid do.
    let has_cells = options.live.is_some()
        || counted.shape.symbols.iter().all(|byte| !(b'2'..=b'9').contains(byte))
        || counted.shape.width != 2;
    Ok(has_cells && !is_like_a_row)
}

/// For a grid that [`is_counted`] has passed over. If it seems to start with `ROWS COLS` all the
/// same, then the reader of counted grids will best explain what is wrong.
pub(crate) fn format_of_first_line(
    start: &[u8],
    position: Position,
    options: &ReadOptions,
) -> Result<Format> {
    let lines = start.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).zip(0..);
    let mut lines = lines.filter(|(line, _)| !line.is_empty() && !is_comment(line, Format::Text));
    let (Some((first, index)), second) = (lines.next(), lines.next()) else {
        return Ok(Format::Text);
    };
    let whole = Layout::find(start, Format::Text, options, &mut Symbols::new(options)?);
    Ok(match (sizes::two_numbers(first), second) {
        _ if whole.shape.blanks.is_some() || whole.opening.contains(&Opening::Skipped) => {
            Format::Text
        }
        (Some([(_, b"0" | b"1"), (_, b"0" | b"1")]), None) if first.contains(&b' ') => {
            let message =
                "this is either the size of a counted grid that has no rows, or a row of two cells";
            return Err(position
                .below(index)
                .error(message)
                .suggest("if it is a row", [Suggestion::Format(Format::Text)]));
        }
        (Some([(_, b"0" | b"1"), (_, b"0" | b"1")]), second)
            if second.is_none_or(|(line, _)| separator_in(line).is_some()) =>
        {
            Format::Text
        }
        (Some(_), _) => Format::Counted,
        (None, _) => Format::Text,
    })
}
