//! Formats numbers, file names and outside text for people to read.

use std::fmt::Display;
use std::path::Path;

/// Returns whether printing `character` could control a terminal, break a line or reverse the text
/// after it.
pub fn is_unsafe_to_print(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Returns untrusted `text` with its control characters escaped, so that it is safe to print.
pub fn printable(text: &str) -> String {
    let escaped = |character: char| match is_unsafe_to_print(character) {
        true => character.escape_default().to_string(),
        false => character.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// Returns `path` as text that is safe to print.
pub fn name_of(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

/// Formats a whole number with commas between its thousands, such as `1,024`.
pub fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// Formats a rate with one decimal and an SI prefix, such as `161.2 G`.
pub fn scaled(rate: f64) -> String {
    match (rate.max(1.0).log10() / 3.0) as usize {
        0 => format!("{rate:.1}"),
        power @ 1..=6 => format!(
            "{:.1} {}",
            rate / 1e3f64.powi(power as i32),
            ["k", "M", "G", "T", "P", "E"][power - 1]
        ),
        _ => format!("{rate:.2e}"),
    }
}

/// Formats a count with its noun in the singular or plural, such as `1 thread` or `2 threads`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}
