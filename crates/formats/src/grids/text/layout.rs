//! Decides how a text grid is written, from a sample of its first lines.
//!
//! From the top, a file may have comments, sizes, the top of a border, and rows. Only the sizes
//! are in doubt, since a line of numbers may also be a row. They count as sizes if the rows below
//! bear them out.

use super::border::Border;
use super::diagnosis::{check_drawing, opening_numbers, unfitting_sizes};
use super::prose::{is_comment, is_title};
use super::shape::Shape;
use super::sizes;
use super::split::{is_blank, is_empty_record, is_separator};
use super::symbols::Symbols;
use crate::error::Result;
use crate::input::scanner::Scanner;
use crate::{Format, Position, ReadOptions, Suggestion};

/// The way in which a text grid is written: any size stated above it, any labels or frame around
/// it, and how its rows divide into cells.
pub(super) struct Layout {
    /// The number of lines before the grid and its labels or frame: the stated size, and any
    /// comments and blanks above them.
    pub size_lines: usize,
    /// The number of the line `ROWS COLS`, if the sampled rows do not have that size.
    pub doubtful_size_line: Option<u64>,
    /// The width and height that the file announces.
    pub size: Option<(usize, usize)>,
    /// A note that tells the user how the size was chosen, if that is not obvious.
    pub note: Option<String>,
    /// The number of characters in a cell, if the user or the size has shown it.
    pub cell_width: Option<usize>,
    pub border: Border,
    pub shape: Shape,
}

/// Splits `start`, which is the scanner's lookahead, into lines. A last line that the lookahead
/// cuts short is left out. If there is no other line, that line is instead cut at a separator, so
/// that no field is cut in two.
pub(crate) fn whole_lines(start: &[u8]) -> Vec<&[u8]> {
    let text = if start.len() < Scanner::MOST_LOOKAHEAD {
        start.strip_suffix(b"\n").unwrap_or(start)
    } else {
        let end = memchr::memrchr(b'\n', start);
        &start
            [..end.or_else(|| start.iter().rposition(|&b| is_separator(b))).unwrap_or(start.len())]
    };
    text.split(|&byte| byte == b'\n').collect()
}

/// The first lines of a grid, from which its layout is found.
pub(super) struct Sample<'a> {
    /// The lines, with a byte for each character. Comments are emptied, and closing words dropped.
    lines: Vec<Vec<u8>>,
    /// Whether the file has no more lines.
    is_whole: bool,
    format: Format,
    /// The number of characters in a cell, if the user has given it.
    cell_width: Option<usize>,
    symbols: &'a Symbols,
}

impl<'a> Sample<'a> {
    /// Takes the sample from `start`, which is the scanner's lookahead.
    pub fn new(
        start: &[u8],
        format: Format,
        options: &ReadOptions,
        symbols: &'a mut Symbols,
    ) -> Self {
        let mut lines = whole_lines(start);
        let last_row = lines.iter().rposition(|line| !is_blank(line) && !is_title(line, options));
        let words =
            last_row.and_then(|last| (last + 1..lines.len()).find(|&y| !is_blank(lines[y])));
        if let Some(words) = words {
            // An empty line above the closing words belongs to them, and is not a row.
            lines.truncate(words - usize::from(lines[words - 1].is_empty()));
        }
        let narrowed = |line: &[u8]| {
            let mut line = if is_comment(line, format) { Vec::new() } else { line.to_vec() };
            // The reader will meet the same error, and knows its place.
            symbols.narrow(&mut line, Position::Byte(0)).ok();
            line
        };
        let lines = lines.into_iter().map(narrowed).collect();
        let is_whole = start.len() < Scanner::MOST_LOOKAHEAD;
        Self { lines, is_whole, format, cell_width: options.cell_width.map(usize::from), symbols }
    }

    /// Finds the layout of the grid that starts at `start`. A size above the rows is looked for if
    /// the format is `counted`, or if it is `text` only by a guess.
    pub fn find_layout(&self, start: Position, format_is_guessed: bool) -> Result<Layout> {
        let may_be_counted = format_is_guessed && self.format == Format::Text;
        let plain = self.layout(0, self.cell_width);
        let layout = match may_be_counted || self.format == Format::Counted {
            true => self.plain_or_counted(plain, start)?,
            false => plain,
        };
        let (shape, heading) = (&layout.shape, layout.size_lines + layout.border.top_lines);
        if shape.blanks_are_dead {
            return Ok(layout);
        }
        // Digits in the border, or in numbers such as 255, are not in the alphabet.
        let has_odd_digit = shape.alphabet.iter().any(|byte| (b'2'..=b'9').contains(byte));
        if may_be_counted
            && heading == 0
            && has_odd_digit
            && let Some(count) = opening_numbers(&self.lines, self.symbols)
        {
            let below = self.layout(count, self.cell_width).shape;
            return Err(unfitting_sizes(&self.lines[..count], start, &below, self.is_whole));
        }
        let (rows, start) = (&self.lines[heading..], start.below(heading as u64));
        check_drawing(rows, start, layout.border, self.symbols).map(|()| layout)
    }

    /// Returns the grid's layout if it surely starts with numbers that state its size, and its rows
    /// have that size.
    pub fn surely_counted(&self) -> Option<Layout> {
        let plain = self.layout(0, self.cell_width);
        self.counted().filter(|counted| self.is_likelier(&counted.shape, &plain.shape))
    }

    /// Returns the layout in which the first lines state the grid's size, if they do. Otherwise
    /// returns `plain`, which is the layout in which every line is a row.
    fn plain_or_counted(&self, plain: Layout, start: Position) -> Result<Layout> {
        let (counted, mut lines) = (self.counted(), self.visible_lines());
        let (index, line) = lines.next().unwrap_or((0, &[]));
        let position = start.below(index as u64);
        let has_separator = |line: &[u8]| line.trim_ascii().iter().any(|&byte| is_separator(byte));
        let is_guessed = self.format != Format::Counted;
        let is_likely = |counted: &Layout| self.is_likelier(&counted.shape, &plain.shape);
        let is_part_of_grid = plain.shape.blanks_are_dead || plain.border.top_lines > 0;
        let is_counted = match (sizes::numbers(line).as_deref(), lines.next()) {
            _ if !is_guessed || counted.as_ref().is_some_and(is_likely) => true,
            _ if is_part_of_grid || !has_separator(line) => false,
            (Some([(_, 0 | 1), (_, 0 | 1)]), None) if line.trim_ascii().contains(&b' ') => {
                let message = "this is either the size of a counted grid that has no rows, or a row of two cells";
                let remedy = [Suggestion::Format(Format::Text)];
                return Err(position.error(message).suggest("if it is a row", remedy));
            }
            (Some([(_, 0 | 1), (_, 0 | 1)]), next) => next.is_some_and(|it| !has_separator(it.1)),
            // Two numbers that are not a row are `ROWS COLS`, even if the rows do not bear them
            // out. The reader will then say where the rows depart from them.
            (numbers, _) => numbers.is_some_and(|numbers| numbers.len() == 2),
        };
        match counted {
            _ if !is_counted => Ok(plain),
            Some(counted) => Ok(counted),
            None => {
                let size = Some(sizes::rows_and_columns(line, position)?);
                let doubtful_size_line = is_guessed.then_some(position.line());
                Ok(Layout { size, doubtful_size_line, ..self.layout(index + 1, self.cell_width) })
            }
        }
    }

    /// Iterates over the lines that are not blank, each with its index.
    fn visible_lines(&self) -> impl Iterator<Item = (usize, &[u8])> {
        self.lines.iter().map(Vec::as_slice).enumerate().filter(|(_, line)| !is_blank(line))
    }

    /// Returns how the grid that follows the first `size_lines` lines is written, with its size
    /// left unstated.
    fn layout(&self, size_lines: usize, cell_width: Option<usize>) -> Layout {
        let lines = &self.lines[size_lines..];
        let border = Border::find(lines, self.format != Format::Cells, self.symbols);
        let (mut rows, mut y) = (Vec::new(), 0);
        for line in lines[border.top_lines..].iter().filter(|line| !border.is_rule(line)) {
            rows.push(&line[border.inside(line, y).unwrap_or_default()]);
            y += usize::from(!is_empty_record(line));
        }
        let shape = Shape::of(&rows, self.format, cell_width, self.symbols);
        let (size, doubtful_size_line, note) = (None, None, None);
        Layout { size_lines, doubtful_size_line, size, note, cell_width, border, shape }
    }

    /// Returns the layout in which opening lines of numbers give a size that the rows below bear
    /// out, if there is such a layout.
    fn counted(&self) -> Option<Layout> {
        let mut numbers = Vec::new();
        for (index, line) in self.visible_lines().take(sizes::MOST_NUMBERS) {
            numbers.extend(sizes::numbers(line)?.into_iter().map(|(_, number)| number));
            // In a drawing, the size also shows how many characters make a cell.
            for cell_width in [self.cell_width, Some(2), Some(3)] {
                let layout = self.layout(index + 1, cell_width);
                if cell_width != self.cell_width && layout.shape.has_uneven_cells {
                    continue;
                }
                let size = sizes::candidates(&numbers).find(|&size| self.fits(&layout.shape, size));
                if let Some(size) = size.filter(|_| numbers.len() <= sizes::MOST_NUMBERS) {
                    let note = sizes::note(&numbers, size);
                    return Some(Layout { size: Some(size), note, ..layout });
                }
                let is_drawing = layout.shape.blanks_are_dead || !layout.shape.alphabet.is_ascii();
                if !is_drawing || self.cell_width.is_some() {
                    break;
                }
            }
        }
        None
    }

    /// Returns whether the measured rows agree with a stated width and height, as far as the file's
    /// first lines show.
    fn fits(&self, shape: &Shape, (width, height): (usize, usize)) -> bool {
        (shape.width == width || (shape.is_ragged && shape.width < width))
            && width > 0
            && if self.is_whole { shape.height == height } else { height > 0 }
    }

    /// Returns whether the numbers at the top of a file are likelier to state its size (the reading
    /// `counted`) than to be rows of cells (`plain`).
    fn is_likelier(&self, counted: &Shape, plain: &Shape) -> bool {
        let is_cell = |&byte: &u8| self.symbols.would_be_live(byte).is_some();
        let are_cells = plain.alphabet.len() <= 2 && plain.alphabet.iter().all(is_cell);
        let are_drawings = plain.blanks_are_dead && counted.blanks_are_dead;
        let numbers_are_rows = (are_cells && plain.width == counted.width)
            || (are_drawings && plain.is_ragged == counted.is_ragged);
        let rows_are_coordinates = counted.width == 2
            && counted.alphabet.iter().any(|byte| byte.is_ascii_digit() && !is_cell(byte));
        !numbers_are_rows && !rows_are_coordinates
    }
}
