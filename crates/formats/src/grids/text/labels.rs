//! The names of columns and the numbers of rows, as pandas, R and spreadsheets write them.

use super::row::{fields, is_separator, separator_in};

/// The number that a label ends in, such as 3 in `V3`, and what is before that.
fn split_number(label: &[u8]) -> Option<(&[u8], usize)> {
    let digits = label.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let (name, number) = label.split_at(label.len() - digits);
    Some((name, str::from_utf8(number).ok()?.parse().ok()?))
}

fn unquoted(field: &[u8]) -> &[u8] {
    field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field)
}

/// Whether `labels` count up from 0, 1 or A, and so far that they cannot be cells.
fn count_up(labels: &[&[u8]], least: usize) -> bool {
    let counts_from = |start: usize| {
        let name = labels.first().and_then(|first| split_number(first)).map(|(name, _)| name);
        let is_next = |(label, index): (&&[u8], usize)| {
            // Over a drawing, the numbers have room for only their last digit.
            split_number(label).is_some_and(|(own, number)| {
                Some(own) == name && number == if label.len() == 1 { index % 10 } else { index }
            })
        };
        labels.iter().zip(start..).all(is_next)
            && name.is_some_and(|name| {
                if name.is_empty() {
                    start + labels.len() > least
                } else {
                    name[0].is_ascii_alphabetic() && labels.len() >= least
                }
            })
    };
    let is_alphabet = labels.len() > 2
        && labels
            .iter()
            .zip(b'A'..=b'Z')
            .all(|(label, letter)| label.eq_ignore_ascii_case(&[letter]));
    counts_from(0) || counts_from(1) || is_alphabet
}

/// How many columns a line names, if it names them. It may have a label for the rows' numbers first.
pub(super) fn column_labels(line: &[u8]) -> Option<usize> {
    let line = line.trim_ascii_end();
    let labels: Vec<&[u8]> =
        match separator_in(line.trim_ascii_start()).or(line.starts_with(b"\t").then_some(b'\t')) {
            Some(separator) => fields(line, separator).map(|(_, field)| unquoted(field)).collect(),
            None => line.trim_ascii_start().chunks(1).collect(),
        };
    let (corner, rest) = labels.split_first()?;
    let has_corner = corner.is_empty() || (corner.len() > 1 && corner[0].is_ascii_alphabetic());
    match () {
        // `1 2` is more likely a size.
        _ if count_up(&labels, 2) && labels != [b"1", b"2"] => Some(labels.len()),
        _ if has_corner && count_up(rest, 2) => Some(rest.len()),
        _ => None,
    }
}

pub(crate) fn is_column_labels(line: &[u8]) -> bool {
    column_labels(line).is_some()
}

/// The number at the start of a row, and the index of what follows its separator.
pub(super) fn row_number(line: &[u8]) -> Option<(usize, usize)> {
    let start = line.iter().position(|&byte| byte != b' ')?;
    let end = start + line[start..].iter().position(|&byte| is_separator(byte))?;
    let label = unquoted(&line[start..end]);
    let (name, number) = split_number(label.strip_suffix(b":").unwrap_or(label))?;
    name.is_empty().then_some((number, end + 1))
}

/// The number of the first of `rows`, if they are numbered from 0 or 1.
pub(super) fn first_row_number<'a>(mut rows: impl Iterator<Item = &'a [u8]>) -> Option<usize> {
    let first = row_number(rows.next()?)?.0;
    let is_next =
        |(row, index): (&[u8], usize)| row_number(row).is_some_and(|(number, _)| number == index);
    (first <= 1 && rows.zip(first + 1..).all(is_next)).then_some(first)
}
