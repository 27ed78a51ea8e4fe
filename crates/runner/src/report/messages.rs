//! Messages for people, on standard error.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;
use swarlife_universe::shared::words::printable;

/// Unlike `eprintln!`, this lets no escape code through, and does not panic when nobody is listening.
pub fn say(message: impl Display) {
    let lines: String =
        message.to_string().split('\n').map(|line| printable(line) + "\n").collect();
    std::io::stderr().write_all(lines.as_bytes()).ok();
}

/// Tells how a file was understood.
pub fn say_notes(notes: &[String], quiet: bool) {
    notes.iter().filter(|_| !quiet).for_each(|note| say(format_args!("note: {note}")));
}

/// This program, as it was called.
pub(crate) fn program_name() -> OsString {
    std::env::args_os().next().unwrap_or("swarlife".into())
}
