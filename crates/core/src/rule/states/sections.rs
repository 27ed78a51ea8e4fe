//! Splits a rule file into sections and numbered lines, and reads the settings that tables and trees share.

/// A line of a rule file without its comment and surrounding spaces, with its number counted from 1.
pub(super) type NumberedLine<'a> = (usize, &'a str);

/// The number of a line that is wrong, and the reason.
pub(super) type LineError = (usize, String);

/// Returns the first of the sections of `text` that has one of these `headings`: its heading, and its
/// lines that are not empty.
pub(super) fn section<'a>(
    text: &'a str,
    headings: &[&str],
) -> Option<(NumberedLine<'a>, Vec<NumberedLine<'a>>)> {
    let uncommented = |line: &'a str| line.split('#').next().unwrap_or(line).trim();
    let mut lines = (1..).zip(text.lines().map(uncommented));
    let heading = lines.find(|(_, line)| headings.contains(line))?;
    let body = lines.take_while(|(_, line)| !line.starts_with('@'));
    Some((heading, body.filter(|(_, line)| !line.is_empty()).collect()))
}

/// Returns the value of `line` if it sets `key`, as in `n_states:4` or `num_states=4`.
pub(super) fn setting<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let (name, value) = line.split_once([':', '='])?;
    name.trim().eq_ignore_ascii_case(key).then(|| value.trim())
}

/// Parses the number of states that a table or a tree declares. The error is the reason for refusal.
pub(super) fn parse_state_count(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| (2..=256).contains(count));
    count.ok_or_else(|| format!("expected a number of states from 2 to 256, found {text:?}"))
}
