//! The command line, as types. The comments on them are the help text.

mod short_forms;
mod values;

use clap::{Args, Parser, Subcommand};
use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use swarlife_core::{Isa, Topology, Workers};
use swarlife_engines::Entry;
use swarlife_formats::{Format, RuleAndBounds};
use values::NamedTopology;

const EXAMPLES: &str = "\
Examples:
  swarlife run --soup --size 16384 -n 1000     time a large random board
  swarlife run gun.rle -n 1e4 -o later.rle     advance a pattern and save it
  swarlife info gun.rle                        see what a file holds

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
  swarlife run --soup --size 200 --topology torus --until-cycle
  swarlife run board.npy -n 0 -o board.rle.gz";

/// A fast, exact engine for Conway's Game of Life and its relatives.
#[derive(Parser)]
#[command(name = "swarlife", version, after_help = EXAMPLES, arg_required_else_help = true, max_term_width = 100)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Advance a file or a random board
    #[command(after_help = RUN_EXAMPLES)]
    Run(RunArguments),
    /// Show a file's format, rule, size, population and comments
    Info(InfoArguments),
}

/// Exits with a message if the command line is wrong, or asks only for help.
pub fn parse() -> Command {
    CommandLine::parse_from(short_forms::expand(std::env::args_os().collect())).command
}

#[derive(Args)]
pub struct RunArguments {
    /// Generations to advance, such as 1000, 1_000_000, 1e6 or 2^20; 0 only converts [default: 1]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count, allow_negative_numbers = true)]
    generations: Option<u64>,

    /// Stop once a bounded board repeats, and report its period; -n is then the limit, if given
    #[arg(long)]
    pub until_cycle: bool,

    #[command(flatten, next_help_heading = "World")]
    pub world: WorldArguments,

    #[command(flatten, next_help_heading = "Engine")]
    pub engine: EngineArguments,

    #[command(flatten, next_help_heading = "Output")]
    pub output: OutputArguments,
}

impl RunArguments {
    /// The most generations to advance from generation `first`.
    pub fn generations(&self, first: u64) -> u64 {
        self.generations.unwrap_or(if self.until_cycle { u64::MAX - first } else { 1 })
    }
}

#[derive(Args)]
pub struct InfoArguments {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,

    #[command(flatten, next_help_heading = "World")]
    pub world: WorldArguments,
}

#[derive(Args)]
pub struct WorldArguments {
    /// A grid or pattern in any format, recognised by its content; - is standard input
    pub input: Option<PathBuf>,

    /// Start from a random board, with this share of live cells [default: 0.5]
    #[arg(long, value_name = "DENSITY", num_args = 0..=1, default_missing_value = "0.5", value_parser = values::density)]
    #[arg(conflicts_with_all = ["input", "from", "at", "clip", "live"], allow_negative_numbers = true)]
    pub soup: Option<f64>,

    /// Which random board [default: 1]
    #[arg(long, value_name = "N", requires = "soup")]
    pub seed: Option<u64>,

    /// The board's width and height; one number is a square
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<(usize, usize)>,

    /// Such as B36/S23, HighLife or B3/S23:T100,80 [default: the file's, or B3/S23]
    #[arg(long, value_parser = values::rule)]
    pub rule: Option<RuleAndBounds>,

    /// How the edges are joined [default: the rule's suffix; else plane if there is a size; else infinite]
    #[arg(long, value_name = "NAME", value_parser = values::topology())]
    pub topology: Option<NamedTopology>,

    /// Put the pattern's top left corner here; the board's is 0,0 [default: centred]
    #[arg(long, value_name = "X,Y", value_parser = values::point, allow_hyphen_values = true)]
    pub at: Option<(i64, i64)>,

    /// Drop cells that fall outside the board, instead of refusing them
    #[arg(long)]
    pub clip: bool,

    /// The input's format, where its content leaves that open
    #[arg(long, value_name = "FORMAT", value_parser = values::format(), hide_possible_values = true)]
    pub from: Option<Format>,

    /// The characters that are live cells in a text grid; all others are dead
    #[arg(long, value_name = "CHARACTERS")]
    pub live: Option<String>,
}

impl WorldArguments {
    pub fn is_infinite(&self) -> bool {
        self.topology.is_some_and(|named| named.0.is_none())
    }

    pub fn bounded_topology(&self) -> Option<Topology> {
        self.topology.and_then(|named| named.0)
    }
}

#[derive(Args)]
pub struct EngineArguments {
    /// The algorithm; all give the same cells
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = values::engine())]
    pub engine: Entry,

    /// The vector instructions
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = values::isa())]
    pub isa: Isa,

    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    threads: Option<NonZeroUsize>,

    /// The most memory for sparse's tiles and HashLife's nodes, such as 4G [default: what is free]
    #[arg(long, value_name = "BYTES", value_parser = values::memory)]
    pub max_memory: Option<u64>,
}

impl EngineArguments {
    pub fn workers(&self) -> Workers {
        self.threads.map_or_else(Workers::all, Workers::new)
    }
}

#[derive(Args)]
pub struct OutputArguments {
    /// Write the board here; - is standard output, and a name ending in .gz is gzipped
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// The output's format [default: by the extension of -o, or else the input's]
    #[arg(long, value_name = "FORMAT", value_parser = values::format())]
    pub to: Option<Format>,

    /// Leave out the first line of counted output
    #[arg(long)]
    pub no_header: bool,

    /// Print the summary as one JSON object on standard output, and no board there
    #[arg(long)]
    pub json: bool,

    /// Print no progress or notes on standard error, only warnings and errors
    #[arg(short, long)]
    pub quiet: bool,
}

/// Options that are each valid but make no sense together. It ends the program with code 2.
#[derive(Debug)]
pub struct UsageError(String);

impl UsageError {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for UsageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}
