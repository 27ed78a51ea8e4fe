//! Finds the rule that a name stands for. Start at [`look_up`].
//!
//! A *spelling*, such as `B3/S23` or `345/2/4`, describes its rule in full. Any other name is looked
//! for in the pattern's own file, then in the rule folders, and last among the built-in names.

use crate::error::Result;
use crate::input::scanner::Scanner;
use crate::notation::{split_rule, two_state_base};
use crate::{Comment, CommentKind, Error, Position, ReadOptions, WorldRule};
use std::fs::File;
use std::path::{Path, PathBuf};
use swarlife_core::{AnyRule, MOST_RULE_FILE_BYTES};

/// The rules that are program code in Golly, and have no rule file.
const VON_NEUMANN_RULES: [&str; 3] = ["JvN29", "Nobili32", "Hutton32"];

/// A rule file that follows the cells of a pattern.
pub(crate) struct EmbeddedRule {
    pub text: String,
    /// The position of the `@RULE` line in the pattern's file.
    pub position: Position,
}

/// Returns the rule, with any number of states, that a user means by `text`.
///
/// `text` is a spelling such as `345/2/4`, a name such as `WireWorld`, or a path that ends in `.rule`.
/// A suffix such as `:T100,80` may follow each. A name is looked for as `NAME.rule` in
/// [`ReadOptions::rule_folders`], and then among the built-in names. A History rule stands for its
/// two-state rule unless [`ReadOptions::keep_marks`] is set. The other options have no effect.
///
/// ```
/// use swarlife_formats::{ReadOptions, find_rule};
///
/// let world = find_rule("Star Wars:T100,80", &ReadOptions::default())?;
/// assert_eq!((world.to_string().as_str(), world.rule.states()), ("345/2/4:T100,80", 4));
/// # Ok::<(), swarlife_formats::Error>(())
/// ```
pub fn find_rule(text: &str, options: &ReadOptions) -> Result<WorldRule> {
    let mut ends = text.rmatch_indices(".rule").map(|(at, extension)| at + extension.len());
    let (rule, suffix) = match ends.find(|&end| end == text.len() || text[end..].starts_with(':')) {
        Some(end) => {
            let path = Path::new(&text[..end]);
            let mut folders = options.rule_folders.clone();
            folders.splice(..0, path.parent().map(Path::to_owned));
            (parse_file(read_file(path)?, path, &folders)?, split_rule(&text[end..]).1)
        }
        None => {
            let (name, suffix) = split_rule(text);
            (look_up(name, options.keep_marks, None, &options.rule_folders)?, suffix)
        }
    };
    let world = WorldRule { rule, ..WorldRule::default() };
    match suffix {
        Some(suffix) => world.with_suffix(suffix),
        None => Ok(world),
    }
}

/// Returns the rule called `name`, which has no suffix. Unless the name spells the rule, it is looked
/// for in `embedded`, then in `folders`, and then among the built-in names.
pub(crate) fn look_up(
    name: &str,
    keep_marks: bool,
    embedded: Option<&EmbeddedRule>,
    folders: &[PathBuf],
) -> Result<AnyRule> {
    if let Some(rule) = spelled_rule(name, keep_marks) {
        return rule;
    }
    if let Some(EmbeddedRule { text, position }) = embedded {
        let (name, own_name) = (name.trim(), AnyRule::name_in_rule_file(text).unwrap_or_default());
        if own_name == name {
            let explain = |error| format!("{} (lines count from @RULE)", printable(error));
            return AnyRule::from_rule_file(text, name).map_err(|it| position.error(explain(it)));
        }
        // A pattern under a well-known two-state rule may have any text after its end.
        if !name.parse().is_ok_and(|rule: AnyRule| rule.states() == 2) {
            return Err(position.error(format!(
                "the rule here is called {own_name:?}, but the header's rule is {name:?}"
            )));
        }
    }
    let mut passed_over = Vec::new();
    for path in files_called(name, folders) {
        let text = read_file(&path)?;
        if section(&text, "@TABLE").or(section(&text, "@TREE")).is_some() {
            return parse_file(text, &path, folders);
        }
        passed_over.push(path);
    }
    name.parse().map_err(|error| not_found(name, error, folders, &passed_over))
}

/// Returns the rule that `name` spells, or the reason for refusing it. Returns `None` if a rule file
/// could define the name.
pub(crate) fn spelled_rule(name: &str, keep_marks: bool) -> Option<Result<AnyRule>> {
    if let Some(known) = VON_NEUMANN_RULES.iter().find(|it| it.eq_ignore_ascii_case(name.trim())) {
        return Some(Err(Error::new(format!(
            "rule {known:?}: von Neumann's 29-state rule and its 32-state extensions are not supported"
        ))));
    }
    if !keep_marks && let Some(base) = two_state_base(name) {
        return Some(Ok(base));
    }
    // Only the rules of longer range have commas, and their parser explains them best.
    if name.contains(',') {
        return Some(name.parse().map_err(Error::from));
    }
    let name_in_lower_case = name.trim().to_ascii_lowercase();
    let is_in_counts = |it: char| it.is_ascii_digit() || "/_- bsgvhceaiknqjrtwyz".contains(it);
    let is_counts = name_in_lower_case.chars().all(is_in_counts)
        && name_in_lower_case.contains(|it: char| it.is_ascii_digit() || it == '/');
    let is_spelling = is_counts
        || name_in_lower_case.starts_with("map")
        || ["history", "super", "investigator"].iter().any(|it| name_in_lower_case.ends_with(it));
    is_spelling.then(|| name.parse().ok().map(Ok)).flatten()
}

/// Returns the name of the file for the rule called `name`. It has no separator, so it cannot lead
/// out of a folder.
fn file_name(name: &str) -> String {
    format!("{}.rule", name.trim().replace(['/', '\\', ':'], "_"))
}

/// Returns the path of each file in `folders` that is named after the rule `name`.
fn files_called(name: &str, folders: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    let file_name = file_name(name);
    folders.iter().map(move |folder| folder.join(&file_name)).filter(|path| path.is_file())
}

/// Reads the rest of the input as the text of a rule file. Fails if it is too long for one.
pub(crate) fn read_text(scanner: &mut Scanner<'_>) -> Result<String> {
    let mut text = Vec::new();
    while let unread @ [_, ..] = scanner.peek(1)? {
        text.extend_from_slice(unread);
        let count = unread.len();
        scanner.consume(count);
        if text.len() > MOST_RULE_FILE_BYTES {
            let most = MOST_RULE_FILE_BYTES >> 20;
            return Err(Error::new(format!("a rule file may have at most {most} MiB")));
        }
    }
    Ok(String::from_utf8_lossy(&text).into_owned())
}

/// Returns the text of the rule file at `path`.
fn read_file(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(Error::new);
    file.and_then(|file| read_text(&mut Scanner::text(file)))
        .map_err(|error| Error::new(format!("cannot read the rule file {path:?}: {error}")))
}

/// Parses `text`, the content of the rule file at `path`. If a file `A-B.rule` has no colours or no
/// names for its states, it gets those of the first `A-shared.rule` in `folders`.
fn parse_file(mut text: String, path: &Path, folders: &[PathBuf]) -> Result<AnyRule> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    if let Some((family, _)) = stem.rsplit_once('-')
        && let Some(shared) = files_called(&format!("{family}-shared"), folders).next()
    {
        let shared = read_file(&shared)?;
        for heading in ["@COLORS", "@NAMES"] {
            if let (None, Some(lines)) = (section(&text, heading), section(&shared, heading)) {
                text = format!("{}\n{heading}\n{}\n", text.trim_end(), lines.join("\n"));
            }
        }
    }
    AnyRule::from_rule_file(&text, &path.to_string_lossy()).map_err(|it| Error::new(printable(it)))
}

/// Returns the lines under `heading` in the rule file `text`, or `None` if it has no such section.
fn section<'a>(text: &'a str, heading: &str) -> Option<Vec<&'a str>> {
    let mut lines = text.lines();
    lines.find(|line| line.split('#').next().is_some_and(|line| line.trim() == heading))?;
    Some(lines.take_while(|line| !line.trim_start().starts_with('@')).collect())
}

/// Returns the text of `message` with any control characters replaced.
pub(crate) fn printable(message: impl ToString) -> String {
    Comment::new(CommentKind::Text, &message.to_string()).text().to_owned()
}

/// Returns the error for a rule called `name` that was found nowhere. `error` is why the name is no
/// spelling, and `passed_over` has the files of that name that define no rule.
fn not_found(
    name: &str,
    error: swarlife_core::Error,
    folders: &[PathBuf],
    passed_over: &[PathBuf],
) -> Error {
    let list = |paths: &[PathBuf]| {
        let shown = paths.iter().map(|path| match path.to_string_lossy() {
            empty if empty.is_empty() => ".".to_owned(),
            path => path.into_owned(),
        });
        shown.collect::<Vec<_>>().join(", ")
    };
    let file_name = file_name(name);
    let mut search = match folders {
        [] => format!("no folder was given in which to look for {file_name}"),
        _ => format!("{file_name} was looked for in {}", list(folders)),
    };
    if !passed_over.is_empty() {
        search += &format!(", but there is no @TABLE or @TREE in {}", list(passed_over));
    }
    // The parser knows nothing of files, so it calls some famous names unsupported.
    let is_name =
        |reason: &str| reason.contains("not known") || reason.contains("more than two states");
    Error::new(printable(match &error {
        swarlife_core::Error::Rule { reason, .. } if is_name(reason) => format!(
            "rule {name:?}: this rule name is not known, and {search}; expected a rule such as \
             B3/S23 or 345/2/4, a built-in name such as HighLife or WireWorld, or the name of a rule file"
        ),
        _ if folders.is_empty() => error.to_string(),
        _ => format!("{error}; {search}"),
    }))
}
