//! Finds the border around the cells of a table. A border may have the column labels and row
//! numbers that pandas, R and spreadsheets write, and a frame drawn with `+-|`.

use super::split::{Split, is_empty_record, is_separator, unquoted};
use super::symbols::Symbols;
use std::ops::Range;

/// The labels, row numbers and lines that a text grid has around its cells.
#[derive(Clone, Copy, Default)]
pub(super) struct Border {
    /// The number of lines above the rows that are column labels or a ruled line.
    pub top_lines: usize,
    /// Whether a line such as `+----+` is above the rows, and so may be between or below them too.
    is_ruled: bool,
    /// The number that the first row starts with, if the rows are numbered.
    pub first_row_number: Option<usize>,
    /// Whether each row is between two `|`.
    is_framed: bool,
}

impl Border {
    /// Finds the labels, row numbers and frame that all of `lines` share. Column labels and ruled
    /// lines are looked for only if `may_have_top` is set.
    pub fn find(lines: &[Vec<u8>], may_have_top: bool, symbols: &Symbols) -> Self {
        let (mut border, mut columns) = (Self::default(), None);
        let is_named_live = |byte: u8| byte > b'1' && symbols.is_named_live(byte);
        let top = lines.iter().enumerate().filter(|it| may_have_top && !is_empty_record(it.1));
        for (index, line) in top {
            let labels = column_labels(line).filter(|_| !line.iter().copied().any(is_named_live));
            if !border.is_ruled && is_top_rule(line, &lines[index + 1..]) {
                border.is_ruled = true;
            } else if columns.is_none() && labels.is_some() {
                columns = labels;
            } else {
                break;
            }
            border.top_lines = index + 1;
        }
        let mut rows: Vec<_> = lines[border.top_lines..].iter().collect();
        rows.retain(|line| !is_empty_record(line) && !border.is_rule(line));
        let Some(first_row) = rows.first() else { return border };
        let suits = |it: Self| rows.iter().zip(0..).all(|(row, y)| it.inside(row, y).is_ok());

        // Numbers that stop at 1 could be cells, unless the labels leave a column for them.
        let fields = Split::of(first_row.trim_ascii(), None).fields(first_row).count();
        border.first_row_number = (0..=1).find(|&first| {
            (columns == Some(fields - 1) || (first + rows.len() > 2 && !is_named_live(b'2')))
                && suits(Self { first_row_number: Some(first), ..border })
        });
        border.is_framed = suits(Self { is_framed: true, ..border });
        border
    }

    /// Returns whether `line` is one of the table's horizontal lines, such as `+----+`, and so is
    /// not a row.
    pub fn is_rule(self, line: &[u8]) -> bool {
        self.is_ruled && is_ruled_line(line)
    }

    /// Returns the part of row `y` that is inside its number and its frame, or else a message that
    /// says which of those is missing.
    pub fn inside(self, row: &[u8], y: usize) -> Result<Range<usize>, String> {
        let mut inside = 0..row.len();
        if (self.first_row_number.is_some() || self.is_framed) && is_empty_record(row) {
            return Ok(0..0);
        }
        if let Some(expected) = self.first_row_number.map(|first| first + y) {
            match row_number(row) {
                Some((number, end)) if number == expected => inside.start = end,
                _ => return Err(format!("expected this row to have the number {expected}")),
            }
        }
        if self.is_framed {
            let row = &row[inside.start..];
            // With blanks at both ends, those are dead cells, and each `|` separates two cells.
            let is_between_blanks = row.starts_with(b" ") && row.ends_with(b" ");
            if is_between_blanks || !matches!(row.trim_ascii(), [b'|', .., b'|']) {
                return Err("expected a | at each end of the row, as in the first".to_owned());
            }
            let start = inside.end - row.trim_ascii_start().len();
            inside = start + 1..start + row.trim_ascii().len() - 1;
        }
        Ok(inside)
    }
}

/// Returns whether `line` is a horizontal line such as `+----+` or `=====`.
fn is_ruled_line(line: &[u8]) -> bool {
    line.iter().all(|byte| b"-=_~+|: ".contains(byte))
        && line.iter().filter(|byte| b"-=_~".contains(byte)).count() > 1
}

/// Returns whether `line` is a horizontal line, such as `+----+`, above the lines `below`. A line
/// of dashes may also be a row of dead cells, unless the other rows do without dashes.
fn is_top_rule(line: &[u8], below: &[Vec<u8>]) -> bool {
    let rows = below.iter().filter(|row| !is_ruled_line(row));
    let mut bytes = rows.flatten().filter(|byte| !b" \t,;".contains(byte));
    let Some(first) = bytes.clone().next().filter(|_| is_ruled_line(line)) else { return false };
    bytes.clone().any(|byte| byte != first || b"|.".contains(byte))
        && bytes.all(|byte| *byte == b'|' || !line.contains(byte))
}

/// Returns the number that `row` starts with, and the index just after that number's separator.
fn row_number(row: &[u8]) -> Option<(usize, usize)> {
    let start = row.iter().position(|&byte| byte != b' ')?;
    // R numbers a row as `[1,]`.
    let comma = row[start..].starts_with(b"[").then_some(b',');
    let end = start + row[start..].iter().position(|&it| is_separator(it) && Some(it) != comma)?;
    let label = match unquoted(&row[start..end]) {
        [b'[', label @ .., b',', b']'] | [label @ .., b':'] | label => label,
    };
    let (name, number) = name_and_number(label)?;
    name.is_empty().then_some((number, end + 1))
}

/// Splits a label such as `V3`, or R's `[,3]`, into its name and its number.
fn name_and_number(label: &[u8]) -> Option<(&[u8], usize)> {
    let label = label.strip_suffix(b"]").filter(|_| label.starts_with(b"[,")).unwrap_or(label);
    let digits = label.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let (name, number) = label.split_at(label.len() - digits);
    Some((name, str::from_utf8(number).ok()?.parse().ok()?))
}

/// Returns how many columns `line` labels, or `None` if it is not a line of labels. The line may
/// start with one more label, for the column of row numbers.
pub(crate) fn column_labels(line: &[u8]) -> Option<usize> {
    let is_from_r = line.trim_ascii().starts_with(b"[,");
    let split = if is_from_r { Split::Separator(b' ') } else { Split::of(line.trim_ascii(), None) };
    let line = if split.separator().is_some() { line.trim_ascii_end() } else { line.trim_ascii() };
    let labels: Vec<&[u8]> = split.fields(line).map(|(_, field)| unquoted(field)).collect();
    // Empty fields at the end need no labels, but they are columns, as they are in the rows.
    let columns = labels.len();
    let labels = &labels[..=labels.iter().rposition(|label| !label.is_empty())?];
    let (corner, rest) = labels.split_first()?;
    let has_corner = corner.is_empty() || (corner.len() > 1 && corner[0].is_ascii_alphabetic());
    // `1 2` is more likely a size.
    if count_up(labels) && labels != [b"1", b"2"] {
        return Some(columns);
    }
    (has_corner && count_up(rest)).then_some(columns - 1)
}

/// Returns whether `labels` count up from 0, 1 or A, and go so far that they cannot be cells.
fn count_up(labels: &[&[u8]]) -> bool {
    let Some((name, first @ 0..=1)) = labels.first().and_then(|label| name_and_number(label))
    else {
        let is_letter = |(label, letter): (&&[u8], u8)| label.eq_ignore_ascii_case(&[letter]);
        return labels.len() > 2 && labels.iter().zip(b'A'..=b'Z').all(is_letter);
    };
    let goes_far = match name.first() {
        None => first + labels.len() > 2,
        Some(_) if name == b"[," => true,
        Some(initial) => initial.is_ascii_alphabetic() && labels.len() > 1,
    };
    // Over a drawing, the numbers have room for only their last digit.
    let shown = |label: &[u8], x: usize| Some((name, if label.len() == 1 { x % 10 } else { x }));
    goes_far && labels.iter().zip(first..).all(|(it, x)| name_and_number(it) == shown(it, x))
}
