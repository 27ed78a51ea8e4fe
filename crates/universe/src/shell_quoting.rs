//! Quotes the words of a command, so that a message can offer it for pasting into a shell.

use crate::printing::is_unsafe_to_print;
use std::ffi::{OsStr, OsString};
use std::path::Path;

/// Joins `words` into a command line that is safe to print, and that a shell splits into exactly
/// these words again.
pub fn shell_line(words: &[impl AsRef<OsStr>]) -> String {
    words.iter().map(|word| shell_word(word.as_ref())).collect::<Vec<_>>().join(" ")
}

/// Quotes one word for a shell. Bytes that are unsafe to print are written as octal escapes.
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
    // Every shell understands the `printf` form, but that form loses a final line break.
    if bytes.ends_with(b"\n") {
        format!("$'{spelled}'")
    } else {
        format!("\"$(printf '{spelled}')\"")
    }
}

/// Returns `path` as an argument for a command, with `./` in front if it would otherwise be
/// mistaken for an option.
pub fn path_word(path: &Path) -> OsString {
    let is_like_an_option = matches!(path.as_os_str().as_encoded_bytes(), [b'-', _, ..]);
    if is_like_an_option { Path::new(".").join(path).into() } else { path.into() }
}
