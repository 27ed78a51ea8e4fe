//! Messages for people, on standard error.

use std::fmt::Display;
use std::io::Write;

/// Unlike `eprintln!`, this does not panic when nobody is listening.
pub fn say(message: impl Display) {
    writeln!(std::io::stderr(), "{message}").ok();
}

/// This program, as it was called.
pub(crate) fn program_name() -> String {
    std::env::args_os().next().map_or("swarlife".into(), |name| name.to_string_lossy().into())
}
