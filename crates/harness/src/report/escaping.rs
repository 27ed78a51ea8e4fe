//! Escapes text for each format of a report. Labels, names and messages come from users, files and
//! other programs, and must not become markup, formulas or commands to a terminal.

use swarlife_universe::printing::{is_unsafe_to_print, printable};

/// Escapes `text` so that Markdown shows it literally inside a line or a table's cell.
pub(super) fn markdown_span(text: &str) -> String {
    let escaped = |character: char| match character {
        '<' => "&lt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{character}"),
        _ => character.to_string(),
    };
    let text: String = printable(text).chars().map(escaped).collect();
    // GitHub's dialect turns a bare web address into a link.
    text.replace("://", "\\://").replace("www.", "www\\.")
}

/// Escapes `text` so that Markdown shows it literally at the start of a line, where it could also
/// open a heading, a list, a quotation or an indented block of code.
pub(super) fn markdown_line(text: &str) -> String {
    let mut line = markdown_span(text).trim().to_owned();
    let after_digits = line.trim_start_matches(|character: char| character.is_ascii_digit());
    let digits = line.len() - after_digits.len();
    let opens_a_block = match digits {
        0 => line.starts_with(['#', '>', '-', '+', '=', ':']),
        _ => matches!(after_digits.split(' ').next(), Some("." | ")")),
    };
    if opens_a_block {
        line.insert(digits, '\\');
    }
    line
}

/// Returns `text` as the content of a CSV field. If a spreadsheet would take it for a formula, it
/// gets a leading apostrophe.
pub(super) fn csv_field(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// Returns the same JSON with `\u` escapes for the characters beyond ASCII's first 32 that are
/// unsafe to print. JSON allows them in strings, but a terminal would act on them.
pub(super) fn json(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character > ' ' && is_unsafe_to_print(character) {
            true => escaped += &format!("\\u{:04x}", u32::from(character)),
            false => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_markdown_opens_no_block_and_holds_no_markup() {
        for (text, expected) in [
            ("# x", r"\# x"),
            ("    > x", r"\> x"),
            ("- x", r"\- x"),
            ("+ x", r"\+ x"),
            ("===", r"\==="),
            ("12. x", r"12\. x"),
            ("1) x", r"1\) x"),
            ("0.6: dense", "0.6: dense"),
            ("a\n# b", r"a\\n# b"),
            ("![a](http://b) $c$ <d>", r"!\[a\](http\://b) \$c\$ &lt;d>"),
        ] {
            assert_eq!(markdown_line(text), expected);
        }
    }

    #[test]
    fn a_csv_field_is_never_a_formula() {
        for text in ["=1", "+1", "-1", "@SUM(1)", " =1"] {
            assert_eq!(csv_field(text), format!("'{text}"));
        }
        assert_eq!(["\t=1", "B2-a/S12"].map(csv_field), [r"\t=1", "B2-a/S12"]);
    }
}
