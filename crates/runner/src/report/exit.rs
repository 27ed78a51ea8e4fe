//! Turning the outcome of a command into an error message and an exit code.

use crate::args::UsageError;
use crate::report::messages::say;
use crate::signals;
use std::io::{self, ErrorKind};

/// Prints the error in `outcome`, if any, and returns the exit code: 0 for success, 2 for wrong
/// usage and 1 for any other failure. A closed pipe silently counts as success, and an interruption
/// silently returns its signal's exit code.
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

/// Returns whether `error` comes from writing to a pipe whose reader has gone.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}
