//! The short forms `swarlife < FILE` and `swarlife FILE N`, which stand for `run` commands.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::Path;

/// Rewrites `swarlife < FILE` or `swarlife FILE N` as a full `run` command, and returns any other
/// command line unchanged.
///
/// `words` starts with the program's name, and options may follow either form. `is_command` says
/// whether a word names a subcommand.
pub fn expand(mut words: Vec<OsString>, is_command: fn(&str) -> bool) -> Vec<OsString> {
    let word = |index: usize| words.get(index).map(|word| word.to_string_lossy());
    let is_option =
        |word: &str| word.starts_with("--") || (word.starts_with('-') && word.len() > 1);
    let is_number =
        |word: &str| word.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit());
    match (word(1).as_deref(), word(2).as_deref()) {
        (Some("help" | "-h" | "--help" | "-V" | "--version"), _) => {}
        (Some("run" | "info"), _) => {}
        // A file may have the name of one of the other commands.
        (Some(first), count)
            if is_command(first)
                && !(count.is_some_and(|count| is_number(count) && !Path::new(count).exists())
                    && Path::new(first).is_file()) => {}
        (Some(file), count) if !is_option(file) => match count {
            Some(count) if is_number(count) || (Path::new(file).exists() && !is_option(count)) => {
                let has_output = words[3..].iter().any(|word| {
                    word.to_str()
                        .is_some_and(|word| word.starts_with("-o") || word.starts_with("--output"))
                });
                words.insert(2, "-n".into());
                words.insert(1, "run".into());
                if !has_output {
                    words.extend(["-o", "out.txt"].map(OsString::from));
                }
            }
            // A first word that is not a file is more likely a mistyped command, and clap says so.
            _ if file == "-" || Path::new(file).exists() => words.insert(1, "run".into()),
            _ => {}
        },
        (None, _) if words.is_empty() || std::io::stdin().is_terminal() => {}
        _ => words.insert(1, "run".into()),
    }
    words
}
