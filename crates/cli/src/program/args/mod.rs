//! The definition of the command line. clap turns the doc comments on its types into help text.

mod short_forms;

use crate::program::commands::bench::BenchArguments;
use crate::program::commands::census::CensusArguments;
use crate::program::commands::devices::DevicesArguments;
use crate::program::commands::ensemble::EnsembleArguments;
use crate::program::commands::identify::IdentifyArguments;
use crate::program::commands::info::InfoArguments;
use crate::program::commands::render::RenderArguments;
use crate::program::commands::report::ReportArguments;
use crate::program::commands::verify::VerifyArguments;
use crate::program::commands::watch::WatchArguments;
use clap::{Parser, Subcommand};
use swarlife_runner::args::{ResumeArguments, RunArguments};

const EXAMPLES: &str = "\
Examples:
  swarlife run --soup --size 16384 -n 1000     time a large random board
  swarlife run gun.rle -n 1e4 -o later.rle     advance a pattern and save it
  swarlife info gun.rle                        see what a file holds
  swarlife identify acorn.rle                  find out what it is, or becomes
  swarlife render gun.rle -n 120 -o gun.gif    make an animation
  swarlife watch --soup --size 1000            watch it in the terminal
  swarlife bench                               compare the engines, in a minute or two

Short forms:
  swarlife < board.txt                         print the next generation
  swarlife board.txt 100                       write generation 100 to out.txt";

const RUN_EXAMPLES: &str = "\
Examples:
  swarlife run --soup --size 16384 -n 1000
  swarlife run --soup 0.3 --seed 7 --size 1920x1080 --topology torus -n 2^10 -o board.pbm
  swarlife run --soup --rule HighLife:K512*,256 -n 5000 --json
  swarlife run glider.rle --size 40x20 -n 30 --to text
  swarlife run gun.rle -n 2^30 -o far.mc
  swarlife run --soup --size 2048 --rule 345/2/4 -n 1000 -o star-wars.rle
  swarlife run loop.rle --rule-path my-rules -n 1000 --stats loop.csv --columns states
  swarlife run --soup --size 200 --topology torus --until-cycle
  swarlife run --soup --size 65536 -n 100000 --engine gpu
  swarlife run board.npy -n 0 -o board.rle.gz
  swarlife run --soup --size 65536 -n 1e6 --checkpoint run.swl --stats run.csv --plot run.svg";

const ENSEMBLE_EXAMPLES: &str = "\
Examples:
  swarlife ensemble --size 32 --topology torus --seeds 1..100000 --until-cycle -o settling.csv
  swarlife ensemble --size 64 --seeds 1..1000 --soup 0.1,0.3,0.5,0.7 -n 5000 --plot ash.svg
  swarlife ensemble --size 32 --seeds 1..256 --rule Life --rule HighLife -n 100 -o rules.csv
  swarlife ensemble starts.npy -n 1 --boards ends.npy";

const CENSUS_EXAMPLES: &str = "\
Soups lie on the infinite plane here, unless --topology says otherwise.

Examples:
  swarlife census --soup --size 16 --seeds 1..20000
  swarlife census --soup --size 1024 --topology torus
  swarlife census settled.swl --json";

const BENCH_EXAMPLES: &str = "\
Examples:
  swarlife bench -o results.json -o results.svg
  swarlife bench --baseline results.json --workloads cache,ram --engines dense,swar
  swarlife bench --soup --size 4096 -n 1000 --peer 'mine=./life {rle} {generations}'
  swarlife bench --sweep size,threads -o sweep.svg
  swarlife bench --sweep threads --points 1,2,3,6 --engines dense --label laptop -o laptop.json";

const RENDER_EXAMPLES: &str = "\
Examples:
  swarlife render run.swl -o whole.png
  swarlife render run.swl --crop 1000,1000,200x150 --scale 4 -o corner.png
  swarlife render --soup --size 120x80 --start 20 -n 200 --every 2 -o soup.gif";

/// A fast, exact engine for Conway's Game of Life and its relatives.
#[derive(Parser)]
#[command(name = "swarlife", version, after_help = EXAMPLES, arg_required_else_help = true, max_term_width = 100)]
pub struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Advance a file or a random board
    #[command(after_help = RUN_EXAMPLES)]
    Run(RunArguments),
    /// Finish an interrupted run, from its checkpoint
    Resume(ResumeArguments),
    /// Run many boards of one size, with a row of results for each
    #[command(after_help = ENSEMBLE_EXAMPLES)]
    Ensemble(EnsembleArguments),
    /// Tell what a pattern is: its period and speed, or its lifespan and what it leaves
    #[command(
        after_help = "Examples:\n  swarlife identify acorn.rle\n  echo xq4_153 | swarlife identify --json"
    )]
    Identify(IdentifyArguments),
    /// Count the objects that a world, or many soups, leave
    #[command(after_help = CENSUS_EXAMPLES)]
    Census(CensusArguments),
    /// Show a file's format, rule, size, population and comments
    Info(InfoArguments),
    /// Draw a PNG picture or a GIF animation
    #[command(after_help = RENDER_EXAMPLES)]
    Render(RenderArguments),
    /// Watch a world live in the terminal
    Watch(WatchArguments),
    /// Compare engines and other programs, in turns and with every answer checked
    #[command(after_help = BENCH_EXAMPLES)]
    Bench(BenchArguments),
    /// Put saved results of bench in one table and chart
    #[command(after_help = "Example:\n  swarlife report laptop.json server.json -o both.svg")]
    Report(ReportArguments),
    /// Check every engine and instruction set, or another program, against the reference
    Verify(VerifyArguments),
    /// List the GPUs of this machine
    Devices(DevicesArguments),
    /// Print a script that completes commands and options in a shell
    #[command(after_help = "Example:\n  source <(swarlife completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Example:\n  swarlife man | man -l -")]
    Man,
}

/// Parses a command line, which may leave out `run`, as in `swarlife FILE N`. Ends the process with
/// a message if the line is wrong, or asks only for help or the version.
pub fn parse(words: Vec<std::ffi::OsString>) -> Command {
    let words = short_forms::expand(words, Command::has_subcommand);
    let parsed = swarlife_runner::args::parse::<CommandLine>(words);
    parsed.unwrap_or_else(|error| error.exit()).command
}
