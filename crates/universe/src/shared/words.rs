//! Numbers, names and commands as people read them.

use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::path::Path;
use swarlife_formats::{Bounds, Metadata};

/// Whether it could drive a terminal, break a line or reverse the text after it.
fn is_unsafe_to_print(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Text from outside, with any control characters in it spelled out.
pub fn printable(text: &str) -> String {
    let escaped = |character: char| match is_unsafe_to_print(character) {
        true => character.escape_default().to_string(),
        false => character.to_string(),
    };
    text.chars().map(escaped).collect()
}

/// A file's name, fit to print.
pub fn name_of(path: &Path) -> String {
    printable(&path.to_string_lossy())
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

/// A command that is fit to print, and that gives these very words when it is pasted into a shell.
pub fn shell_line(words: &[impl AsRef<OsStr>]) -> String {
    words.iter().map(|word| shell_word(word.as_ref())).collect::<Vec<_>>().join(" ")
}

fn shell_word(word: &OsStr) -> String {
    let plain = word.to_str().filter(|word| !word.contains(is_unsafe_to_print));
    if let Some(quoted) = plain.and_then(|word| shlex::try_quote(word).ok()) {
        return quoted.into_owned();
    }
    let bytes = word.as_encoded_bytes();
    let spell = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"./_".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    let spelled: String = bytes.iter().map(spell).collect();
    // Every shell has the second form, but it loses a final line break.
    if bytes.ends_with(b"\n") {
        format!("$'{spelled}'")
    } else {
        format!("\"$(printf '{spelled}')\"")
    }
}

/// A path as a word of a command, where it must not pass for an option.
pub fn path_word(path: &Path) -> OsString {
    let is_like_an_option = matches!(path.as_os_str().as_encoded_bytes(), [b'-', _, ..]);
    if is_like_an_option { Path::new(".").join(path).into() } else { path.into() }
}

/// Such as `1 thread` or `2 threads`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// Such as `torus`, `tube` or `infinite`.
pub fn topology_name(bounds: Option<Bounds>, metadata: &Metadata) -> &'static str {
    bounds
        .map(|bounds| bounds.topology.name())
        .or(metadata.tube.map(|tube| tube.name()))
        .unwrap_or("infinite")
}

/// The world as a rule's suffix. None for the infinite plane.
pub fn suffix(bounds: Option<Bounds>, metadata: &Metadata) -> Option<String> {
    bounds.map(|bounds| bounds.to_string()).or(metadata.tube.map(|tube| tube.to_string()))
}

/// Such as `100x80 torus`.
pub fn world_name(bounds: Option<Bounds>) -> String {
    bounds.map_or("infinite plane".to_owned(), |Bounds { width, height, topology }| {
        format!("{width}x{height} {}", topology.name())
    })
}
