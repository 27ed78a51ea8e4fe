//! Messages for people, on standard error.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;
use std::sync::OnceLock;
use swarlife_core::Area;
use swarlife_formats::Bounds;
use swarlife_universe::printing::printable;

/// Prints a message and a newline on standard error. Unlike `eprintln!`, this lets no terminal
/// escape codes through, and does not panic if standard error is closed.
pub fn say(message: impl Display) {
    let lines: String =
        message.to_string().split('\n').map(|line| printable(line) + "\n").collect();
    std::io::stderr().write_all(lines.as_bytes()).ok();
}

/// Prints each of `notes` on standard error with the prefix `note:`, unless `quiet` is set.
pub fn say_notes(notes: &[String], quiet: bool) {
    if !quiet {
        notes.iter().for_each(|note| say(format_args!("note: {note}")));
    }
}

/// Prints a warning if `crop` reaches outside the board. `bounds` is `None` on the infinite plane.
pub fn warn_if_outside(crop: Area, bounds: Option<Bounds>) {
    let fits = |start: i64, length: u64, most: usize| {
        start >= 0 && length <= (most as u64).saturating_sub(start as u64)
    };
    if let Some(Bounds { width, height, .. }) = bounds
        && !(fits(crop.left, crop.width, width) && fits(crop.top, crop.height, height))
    {
        say(format_args!("warning: --crop reaches outside the {width}x{height} board"));
    }
}

static PROGRAM_NAME: OnceLock<OsString> = OnceLock::new();

/// Sets the program name that is shown in suggested commands. This is needed when an interpreter
/// has started the program, since the process's first argument then names the interpreter.
pub fn set_program_name(name: Option<OsString>) {
    if let Some(name) = name {
        PROGRAM_NAME.set(name).ok();
    }
}

/// Returns the name by which this program was called.
pub(crate) fn program_name() -> OsString {
    PROGRAM_NAME.get().cloned().or_else(|| std::env::args_os().next()).unwrap_or("swarlife".into())
}
