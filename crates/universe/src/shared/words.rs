//! Numbers, names and commands as people read them.

use std::fmt::Display;
use std::path::Path;
use swarlife_formats::Bounds;

/// A file's name, with any control characters in it made visible.
pub fn name_of(path: &Path) -> String {
    let escaped = |character: char| {
        if character.is_control() {
            character.escape_default().to_string()
        } else {
            character.to_string()
        }
    };
    path.to_string_lossy().chars().map(escaped).collect()
}

/// A number with a comma between its thousands.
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

/// A rate in three or four digits, such as `161.2 G`.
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

/// A command that can be pasted into a shell.
pub fn shell_line(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "))
}

/// Such as `1 thread` or `2 threads`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Such as `100x80 torus`.
pub fn world_name(bounds: Option<Bounds>) -> String {
    bounds.map_or("infinite plane".to_owned(), |Bounds { width, height, topology }| {
        format!("{width}x{height} {}", topology.name())
    })
}
