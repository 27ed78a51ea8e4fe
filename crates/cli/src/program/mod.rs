//! The `swarlife` program, which parses its command line, calls the libraries and prints.
//!
//! `args` defines the command line, and `commands` has a module for each subcommand except `run`
//! and `resume`, which are in `swarlife-runner`.

mod args;
mod commands;

use args::Command;
use std::ffi::OsString;
use std::io::Write;
use swarlife_runner::OneProcess;
use swarlife_runner::report::{exit, messages};
use swarlife_runner::signals;

/// Runs the command line `words`, which starts with the program's name, and returns its exit code.
/// This installs signal handlers for the whole process, and may end the process.
pub fn run(words: Vec<OsString>) -> u8 {
    messages::set_program_name(words.first().cloned());
    let code = exit::report(dispatch(args::parse(words)));
    std::io::stdout().flush().ok();
    code
}

/// Installs the signal handlers, and runs the subcommand.
fn dispatch(command: Command) -> anyhow::Result<()> {
    signals::install()?;
    match command {
        Command::Run(arguments) => swarlife_runner::run(&arguments, &OneProcess),
        Command::Resume(arguments) => swarlife_runner::resume(&arguments, &OneProcess),
        Command::Ensemble(arguments) => commands::ensemble::ensemble(&arguments),
        Command::Identify(arguments) => commands::identify::identify(&arguments),
        Command::Census(arguments) => commands::census::census(&arguments),
        Command::Info(arguments) => commands::info::info(&arguments),
        Command::Render(arguments) => commands::render::render(&arguments),
        Command::Watch(arguments) => commands::watch::watch(&arguments),
        Command::Patterns(arguments) => commands::patterns::patterns(&arguments),
        Command::Bench(arguments) => commands::bench::bench(&arguments),
        Command::Report(arguments) => commands::report::report(&arguments),
        Command::Verify(arguments) => commands::verify::verify(&arguments),
        Command::Devices(arguments) => commands::devices::devices(&arguments),
        Command::Completions { shell } => commands::manual::completions(shell),
        Command::Man => commands::manual::man_page(),
    }
}
