//! Divides a row of a text grid into fields, one for each cell.

/// The characters that may separate cells. The first that a row contains is its separator, since
/// `0,0;1,0` has decimal commas, and `0, 1` has padding.
const SEPARATORS: &[u8] = b";|\t, ";

/// The byte that stands for a field holding 255, which is a live cell in the array of a picture. No
/// character is ever represented by this byte.
pub(super) const NUMBER_255: u8 = 0xBF;

/// Returns whether `byte` is one of the [`SEPARATORS`].
pub(super) fn is_separator(byte: u8) -> bool {
    matches!(byte, b';' | b'|' | b'\t' | b',' | b' ')
}

/// Returns whether `line` is empty or holds only white space.
pub(super) fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

/// Returns whether `line` is blank or has only empty fields, as an empty row of a spreadsheet does.
pub(super) fn is_empty_record(line: &[u8]) -> bool {
    line.iter().all(|byte| byte.is_ascii_whitespace() || b",;".contains(byte))
}

/// Returns the margin to the left of a row's first visible cell, and the text from that cell to
/// the last visible one. Margins consist of spaces and of the separators of empty fields.
pub(super) fn without_margins(row: &[u8]) -> (&[u8], &[u8]) {
    let end = row.iter().rposition(|&byte| !is_separator(byte)).map_or(0, |last| last + 1);
    row[..end].split_at(row[..end].iter().take_while(|&&byte| is_separator(byte)).count())
}

/// The way in which a row divides into cells.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Split {
    /// Each cell has this many characters: one symbol, which is repeated or padded with spaces.
    Width(usize),
    /// The given character is between the cells. A run of spaces and tabs counts as one space.
    Separator(u8),
}

impl Split {
    /// Guesses how a row divides into cells. The row must have no blanks around it. If a
    /// `cell_width` is given, spaces are padding.
    pub fn of(row: &[u8], cell_width: Option<usize>) -> Self {
        // A single column from a spreadsheet or from NumPy has fields, but nothing between them.
        let is_word =
            row.iter().any(|byte| b"\"eE".contains(byte)) || matches!(row, b"0.0" | b"1.0");
        match (SEPARATORS.iter().find(|separator| row.contains(separator)), cell_width) {
            (None, _) if is_word && row.len() > 1 && field_symbol(row).is_some() => {
                Self::Separator(b',')
            }
            (None, _) | (Some(b' '), Some(_)) => Self::Width(cell_width.unwrap_or(1)),
            (Some(&separator), _) => Self::Separator(separator),
        }
    }

    /// Returns the character between the cells, or `None` if the cells have a fixed width.
    pub fn separator(self) -> Option<u8> {
        if let Self::Separator(separator) = self { Some(separator) } else { None }
    }

    /// Iterates over the fields of `row`, without their padding, and each with its index in `row`.
    #[inline]
    pub fn fields(self, row: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
        let mut next = 0;
        let fields = std::iter::from_fn(move || {
            let rest = row.get(next..).filter(|_| !row.is_empty())?;
            let length = match self {
                Self::Width(_) if rest.is_empty() => return None,
                Self::Width(width) => width.min(rest.len()),
                Self::Separator(b' ') => rest.iter().take_while(|b| !b" \t".contains(b)).count(),
                Self::Separator(separator) => rest.iter().take_while(|&&b| b != separator).count(),
            };
            let (end, field) = (next + length, rest[..length].trim_ascii_start());
            next = end + usize::from(self.separator().is_some());
            Some((end - field.len(), field.trim_ascii_end()))
        });
        fields.filter(move |(_, field)| self != Self::Separator(b' ') || !field.is_empty())
    }

    /// Returns the one character that a field stands for, which is a space if the field is empty.
    /// `None` means that the field is not one cell.
    pub fn symbol(self, field: &[u8]) -> Option<u8> {
        match (self, field) {
            (Self::Width(_), [first, rest @ ..]) => {
                rest.iter().all(|other| other == first || *other == b' ').then_some(*first)
            }
            _ => field_symbol(field),
        }
    }
}

/// Returns `field` without the double quotation marks around it, if it has any.
pub(super) fn unquoted(field: &[u8]) -> &[u8] {
    field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field)
}

/// Returns the one character that a field such as `X`, `"X"`, `TRUE`, `1.000e+00` or `0,0` stands
/// for. An empty field stands for a space. `None` means that the field is not one cell.
pub(crate) fn field_symbol(field: &[u8]) -> Option<u8> {
    match unquoted(field) {
        [] => Some(b' '),
        [symbol] => Some(*symbol),
        word if word.eq_ignore_ascii_case(b"true") => Some(b'1'),
        word if word.eq_ignore_ascii_case(b"false") => Some(b'0'),
        b"255" => Some(NUMBER_255),
        // Without its point, `01` is more likely two cells than a number.
        number @ ([b'0'..=b'2', b'.' | b',' | b'e' | b'E', _, ..]
        | [b'-', b'0', ..]
        | [b'2', b'5', b'5', ..]) => {
            match str::from_utf8(number).ok()?.replace(',', ".").parse::<f64>().ok()? {
                0.0 => Some(b'0'),
                1.0 => Some(b'1'),
                255.0 => Some(NUMBER_255),
                _ => None,
            }
        }
        _ => None,
    }
}
