//! The `swarlife` command: it parses, calls the libraries and prints.
#![forbid(unsafe_code)]

mod args;
mod commands;
mod delivery;
mod messages;
mod output;
mod progress;
mod signals;
mod summary;
mod world;

use args::{Command, UsageError};
use std::io::ErrorKind;
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = match args::parse() {
        Command::Run(arguments) => commands::run::run(&arguments),
        Command::Info(arguments) => commands::info::info(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => report(&error),
    }
}

fn report(error: &anyhow::Error) -> ExitCode {
    if let Some(signal) = signals::received() {
        return ExitCode::from(signal.exit_code());
    }
    if error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    messages::say(format_args!("error: {error:#}"));
    ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
}
