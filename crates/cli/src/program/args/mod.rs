//! The definition of the command line. clap turns the doc comments on its types into help text.

mod examples;
mod short_forms;

use crate::program::commands::bench::BenchArguments;
use crate::program::commands::census::CensusArguments;
use crate::program::commands::devices::DevicesArguments;
use crate::program::commands::ensemble::EnsembleArguments;
use crate::program::commands::identify::IdentifyArguments;
use crate::program::commands::info::InfoArguments;
use crate::program::commands::patterns::PatternsArguments;
use crate::program::commands::render::RenderArguments;
use crate::program::commands::report::ReportArguments;
use crate::program::commands::verify::VerifyArguments;
use crate::program::commands::watch::WatchArguments;
use clap::{Parser, Subcommand};
use swarlife_runner::args::{ResumeArguments, RunArguments};

/// A fast, exact engine for Conway's Game of Life and its relatives.
#[derive(Parser)]
#[command(name = "swarlife", version, after_help = examples::PROGRAM, arg_required_else_help = true, max_term_width = 100)]
pub struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Advance a pattern, a file or a random board by some generations
    #[command(after_help = examples::RUN)]
    Run(RunArguments),
    /// Watch a pattern live in the terminal, or draw your own
    #[command(after_help = examples::WATCH)]
    Watch(WatchArguments),
    /// List the names of the built-in patterns, such as glider
    Patterns(PatternsArguments),
    /// Draw a PNG picture or a GIF animation
    #[command(after_help = examples::RENDER)]
    Render(RenderArguments),
    /// Show a file's format, rule, size, population and comments
    Info(InfoArguments),
    /// Tell what a pattern is: its period and speed, or its lifespan and what it leaves
    #[command(after_help = examples::IDENTIFY)]
    Identify(IdentifyArguments),
    /// Count the objects that a pattern or many random soups leave behind
    #[command(after_help = examples::CENSUS)]
    Census(CensusArguments),
    /// Run many small boards, and write a table with a row for each
    #[command(after_help = examples::ENSEMBLE)]
    Ensemble(EnsembleArguments),
    /// Finish an interrupted run, from its checkpoint
    Resume(ResumeArguments),
    /// Time the engines and your own programs side by side, and check their answers
    #[command(after_help = examples::BENCH)]
    Bench(BenchArguments),
    /// Combine saved results of bench into one table, chart or web page
    #[command(after_help = examples::REPORT)]
    Report(ReportArguments),
    /// Check that the engines, or your own program, compute the right cells
    #[command(after_help = examples::VERIFY)]
    Verify(VerifyArguments),
    /// List the GPUs of this machine
    Devices(DevicesArguments),
    /// Print a script that completes commands and options in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        /// The shell for which to write the script
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = examples::MAN)]
    Man,
}

/// Parses a command line, which may leave out `run`, as in `swarlife FILE N`. Ends the process with
/// a message if the line is wrong, or asks only for help or the version.
pub fn parse(typed: Vec<std::ffi::OsString>) -> Command {
    let words = short_forms::expand(typed.clone(), Command::has_subcommand);
    let is_short_form = words != typed;
    let parsed = swarlife_runner::args::parse::<CommandLine>(words);
    let mut command = parsed.unwrap_or_else(|error| error.exit()).command;
    match &mut command {
        Command::Run(arguments) => arguments.is_short_form = is_short_form,
        Command::Bench(arguments) => arguments.typed_words = typed,
        _ => {}
    }
    command
}
