//! From an outcome to a message and an exit code.

use crate::args::UsageError;
use crate::report::messages::say;
use crate::signals;
use std::io::{self, ErrorKind};

/// Prints the error, if there is one worth printing.
pub fn report(outcome: anyhow::Result<()>) -> u8 {
    let Err(error) = outcome else { return 0 };
    match signals::received() {
        None if is_closed_pipe(&error) => 0,
        Some(signal) if signals::is_interruption(&error) => signal.exit_code(),
        _ => {
            say(format_args!("error: {}", super::advice::describe(&error)));
            if error.is::<UsageError>() { 2 } else { 1 }
        }
    }
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
