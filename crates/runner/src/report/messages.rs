//! Messages for people, on standard error.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::Write;
use std::sync::OnceLock;
use swarlife_core::Area;
use swarlife_formats::Bounds;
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

/// For a program that an interpreter has started, whose first argument is the interpreter's name.
pub fn set_program_name(name: Option<OsString>) {
    name.and_then(|name| PROGRAM_NAME.set(name).ok());
}

/// This program, as it was called.
pub(crate) fn program_name() -> OsString {
    PROGRAM_NAME.get().cloned().or_else(|| std::env::args_os().next()).unwrap_or("swarlife".into())
}
