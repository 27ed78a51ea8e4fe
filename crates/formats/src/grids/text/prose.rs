//! Tells the lines that are meant for people from the rows of a grid.

use super::border::column_labels;
use super::symbols::is_grid_character;
use crate::{Format, ReadOptions};

/// Returns whether `line` is a comment in a grid of this format. A `#` is also a live cell, so it
/// starts a comment only if words follow it, as in the header that NumPy's `savetxt` writes.
pub(super) fn is_comment(line: &[u8], format: Format) -> bool {
    let line = line.trim_ascii_start();
    let has_letters = || line.windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic));
    match line.first() {
        Some(b'!') => format == Format::Cells,
        Some(b'#') => is_prose(line) || (line.starts_with(b"# ") && has_letters()),
        _ => false,
    }
}

/// Returns whether `line` is a title that may be skipped: words, a setting such as `n = 5`, or
/// `x,y`. A line that starts with the mark of a comment, of a list or of a Netpbm picture is not a
/// title.
pub(crate) fn is_title(line: &[u8], options: &ReadOptions) -> bool {
    let line = line.trim_ascii();
    let has_mark = matches!(line, [b'#' | b'!' | b'[' | b'{', ..] | [b'P', b'1' | b'2', ..]);
    let is_setting = matches!(line, [first, rest @ ..]
        if first.is_ascii_alphabetic() && rest.trim_ascii_start().starts_with(b"="));
    let names_coordinates =
        matches!(line.to_ascii_lowercase()[..], [b'x', _, .., b'y'] | [b'y', _, .., b'x'])
            && line.len() <= "x, y".len();
    // Once the user has named the live cells, any letters may be cells.
    let may_be_cells = || {
        let has_live =
            |live: &String| String::from_utf8_lossy(line).contains(|it| live.contains(it));
        options.live.as_ref().is_some_and(has_live)
            && !line.iter().any(|byte| b" :=".contains(byte))
    };
    (is_prose(line) || is_setting || names_coordinates)
        && !has_mark
        && !line.iter().any(|&byte| byte < b' ' && byte != b'\t')
        && !may_be_cells()
        && column_labels(line).is_none()
}

/// Returns whether `line` has a word: three different letters that are not commonly cells or RLE's
/// tags.
///
/// A word does not count if it is among many 0s and 1s, or if it follows a cell in a line with
/// empty fields. Such a line is a row with a damaged cell or a remark, and must not be skipped.
pub(crate) fn is_prose(line: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&line[..line.len().min(200)]).to_lowercase();
    let is_word = |word: &str| {
        let mut letters: Vec<char> = word.chars().collect();
        letters.sort_unstable();
        letters.dedup();
        // In scripts such as Chinese, two characters make a word.
        letters.len() >= if word.chars().all(|letter| letter > '\u{2FFF}') { 2 } else { 3 }
            && !letters.iter().all(|&letter| "boxyza".contains(letter))
            && !["true", "false"].iter().any(|cell| cell.starts_with(word))
    };
    let fields = || start.split([',', ';', '\t', ' ']).map(str::trim).filter(|it| !it.is_empty());
    let cells = fields().filter(|field| ["0", "1", "0.0", "1.0"].contains(field)).count();
    let first_field = start.split([',', ';', '\t']).map(str::trim).find(|it| !it.is_empty());
    let starts_with_cell =
        matches!(first_field.map(str::as_bytes), Some(&[byte]) if is_grid_character(byte));
    let has_empty_field = [",,", ";;", "\t\t"].iter().any(|pair| start.contains(pair));
    let is_a_row =
        (cells > 2 && 2 * cells > fields().count()) || (starts_with_cell && has_empty_field);
    !is_a_row && start.split(|character: char| !character.is_alphabetic()).any(is_word)
}
