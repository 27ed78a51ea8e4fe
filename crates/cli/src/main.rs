//! The `swarlife` command: it parses, calls the libraries and prints.

mod args;
mod commands;
mod environment;

use args::Command;
use std::process::ExitCode;
use swarlife_runner::OneProcess;
use swarlife_runner::report::exit;
use swarlife_runner::signals;

fn main() -> ExitCode {
    environment::quieten_mesa();
    exit::report(dispatch(args::parse())).into()
}

fn dispatch(command: Command) -> anyhow::Result<()> {
    signals::install()?;
    match command {
        Command::Run(arguments) => swarlife_runner::run(&arguments, &OneProcess),
        Command::Resume(arguments) => swarlife_runner::resume(&arguments, &OneProcess),
        Command::Ensemble(arguments) => commands::ensemble::ensemble(&arguments),
        Command::Info(arguments) => commands::info::info(&arguments),
        Command::Render(arguments) => commands::render::render(&arguments),
        Command::Watch(arguments) => commands::watch::watch(&arguments),
        Command::Bench(arguments) => commands::bench::bench(&arguments),
        Command::Verify(arguments) => commands::verify::verify(&arguments),
        Command::Devices(arguments) => commands::devices::devices(&arguments),
        Command::Completions { shell } => commands::manual::completions(shell),
        Command::Man => commands::manual::man_page(),
    }
}
