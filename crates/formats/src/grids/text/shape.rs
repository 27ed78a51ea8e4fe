//! Measures the rows inside a grid's border, and decides whether their blanks are dead cells.

use super::split::{Split, is_separator, without_margins};
use super::symbols::Symbols;
use crate::Format;

/// The size, the characters and the division into cells of a text grid's first rows.
pub(super) struct Shape {
    /// The way in which each row divides into cells.
    pub split: Split,
    /// Whether only the live cells are visible, and the dead ones are spaces or empty fields.
    pub blanks_are_dead: bool,
    /// Whether the rows leave out their last blank cells, so that they differ in length and an
    /// empty line is a row too.
    pub is_ragged: bool,
    /// Whether a drawing's live cells fill unequal parts of their width, as in `**` and `* `. That
    /// suggests that the width is wrong.
    pub has_uneven_cells: bool,
    /// Whether the first row looks like a heading, which the user may be advised to skip.
    pub may_have_heading: bool,
    /// The different visible characters that the cells stand for, in ascending order.
    pub alphabet: Vec<u8>,
    /// The number of cells in the first row, or in the longest if the rows are ragged.
    pub width: usize,
    /// The number of rows in the sample.
    pub height: usize,
}

impl Shape {
    /// Measures `rows`. `cell_width` is the number of characters in a cell, if that is known.
    pub fn of(
        rows: &[&[u8]],
        format: Format,
        cell_width: Option<usize>,
        symbols: &Symbols,
    ) -> Self {
        Self::with_dead_blanks(rows, format, cell_width, symbols).unwrap_or_else(|| {
            let mut rows: Vec<_> = rows.iter().map(|row| without_margins(row).1).collect();
            rows.retain(|row| !row.is_empty());
            let first = rows.first().copied().unwrap_or_default();
            let split = Split::of(first, cell_width);
            let (alphabet, width) = (alphabet(&rows, split), split.fields(first).count());
            Self {
                split,
                blanks_are_dead: false,
                is_ragged: false,
                has_uneven_cells: false,
                may_have_heading: may_have_heading(&rows),
                alphabet,
                width,
                height: rows.len(),
            }
        })
    }

    /// Measures `rows` as a drawing, in which blanks are dead and everything else is live. Returns
    /// `None` if the rows cannot be such a drawing.
    fn with_dead_blanks(
        rows: &[&[u8]],
        format: Format,
        cell_width: Option<usize>,
        symbols: &Symbols,
    ) -> Option<Self> {
        let separator = b";|\t,".iter().find(|byte| rows.iter().any(|row| row.contains(byte)));
        let split = separator.map_or(Split::Width(1), |&separator| Split::Separator(separator));
        let alphabet = alphabet(rows, split);
        let are_live = match alphabet[..] {
            [only] if !symbols.has_named_live() => {
                symbols.would_be_live(only) != Some(false) && !only.is_ascii_control()
            }
            _ => {
                alphabet.iter().all(|&byte| symbols.would_be_live(byte) == Some(true))
                    && (alphabet.is_empty() || symbols.has_named_live() || format == Format::Cells)
            }
        };
        let cells = || rows.iter().flat_map(|row| split.fields(row)).map(|it| split.symbol(it.1));
        let has_blanks =
            || (cell_width.is_some() && separator.is_none()) || cells().any(|it| it == Some(b' '));
        // Rows such as `1 1 1` are numbers with spaces between them. So are rows of any character
        // that the user has named.
        let are_numbers = (alphabet == b"1" || symbols.has_named_live())
            && (separator, cell_width) == (None, None)
            && format != Format::Cells
            && are_spaced_out(rows);
        if !are_live || are_numbers || !has_blanks() || cells().any(|cell| cell.is_none()) {
            return None;
        }

        let split = cell_width.filter(|_| separator.is_none()).map_or(split, Split::Width);
        let count_cells = |row: &&[u8]| match separator {
            Some(_) if row.iter().all(|&byte| byte == b' ') => 0,
            _ => split.fields(row).count(),
        };
        let widths: Vec<usize> = rows.iter().map(count_cells).collect();
        let top = widths.iter().position(|&width| width > 0)?;
        let bottom = widths.iter().rposition(|&width| width > 0)?;
        // Empty lines around the rows are rows too, unless the grid writes out its last dead cells.
        let is_written_out = separator.is_some() || rows.iter().any(|row| row.ends_with(b" "));
        let own_widths = if is_written_out { &widths[top..=bottom] } else { &widths[..] };
        // Between rows of fields, an empty line may or may not be a row, so the reader refuses it.
        let is_gap = |width| width == 0 && separator.is_some();
        let is_ragged = own_widths.iter().any(|&width| width != own_widths[0] && !is_gap(width));
        let height = if is_ragged { widths.len() } else { own_widths.len() };
        let width = widths.into_iter().max()?;
        let fields = rows.iter().flat_map(|row| split.fields(row));
        let mut lengths = fields.map(|(_, field)| field.len()).filter(|&length| length > 0);
        let first_length = lengths.next();
        Some(Self {
            split,
            blanks_are_dead: true,
            is_ragged,
            has_uneven_cells: lengths.any(|length| Some(length) != first_length),
            may_have_heading: false,
            alphabet,
            width,
            height,
        })
    }
}

/// Returns whether the first of `rows` may be a heading: a short number, or a line most of whose
/// characters no other row uses. Any other line is likelier to be a damaged row, and skipping it
/// would give a wrong board.
fn may_have_heading(rows: &[&[u8]]) -> bool {
    let [first, below @ ..] = rows else { return false };
    let is_short_number = first.len() <= 3 && first.iter().all(u8::is_ascii_digit);
    let used = alphabet(below, Split::Width(1));
    let visible = || first.iter().filter(|&&byte| !is_separator(byte));
    let unused = visible().filter(|byte| !used.contains(byte)).count();
    below.len() > 1 && (is_short_number || 2 * unused > visible().count())
}

/// Returns the different visible characters that the fields of `rows` stand for. A field that is
/// not a cell counts as its first character.
fn alphabet(rows: &[&[u8]], split: Split) -> Vec<u8> {
    let mut is_used = [false; 256];
    for (_, field) in rows.iter().flat_map(|row| split.fields(row)) {
        is_used[usize::from(split.symbol(field).unwrap_or_else(|| field[0]))] = true;
    }
    (0..=255).filter(|&byte| is_used[usize::from(byte)] && byte != b' ').collect()
}

/// Returns whether `rows` are equally long, and have a space in every second column and nowhere
/// else.
fn are_spaced_out(rows: &[&[u8]]) -> bool {
    rows.iter().filter(|row| !row.is_empty()).map(|row| row.trim_ascii_end()).all(|row| {
        row.len() > 1
            && row.len() == rows[0].trim_ascii_end().len()
            && row.iter().enumerate().all(|(x, &byte)| (byte == b' ') == (x % 2 == 1))
    })
}
