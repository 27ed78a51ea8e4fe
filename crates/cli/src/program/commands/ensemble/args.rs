//! The options of `swarlife ensemble`. clap turns the doc comments on them into help text.

use clap::Args;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use swarlife_runner::args::values::{self, NamedTopology};
use swarlife_runner::args::{EngineArguments, GivenRule, RuleSearchArguments};

#[derive(Args)]
pub struct EnsembleArguments {
    /// Boards to start from in place of soups, as a NumPy array of (boards, rows, columns)
    #[arg(value_name = "BOARDS.npy", conflicts_with_all = ["seeds", "soup"])]
    pub input: Option<PathBuf>,

    /// Generations to advance each board, such as 1000 or 1e6 [default: 1, or no limit with --until-cycle]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count, allow_negative_numbers = true)]
    pub generations: Option<u64>,

    /// Stop each board once it repeats, and report its transient and period
    #[arg(long)]
    pub until_cycle: bool,

    /// Each board's width and height; one number is a square
    #[arg(long, value_name = "WxH", value_parser = values::size, help_heading = "Boards")]
    pub size: Option<(usize, usize)>,

    /// The seeds of the soups, with both ends included
    #[arg(long, value_name = "A..B", value_parser = values::seeds, allow_hyphen_values = true, help_heading = "Boards")]
    pub seeds: Option<RangeInclusive<u64>>,

    /// The densities of the soups [default: 0.5]
    #[arg(long, value_name = "D1,D2", value_delimiter = ',', value_parser = values::density, num_args = 0..=1, default_missing_value = "0.5", allow_negative_numbers = true, help_heading = "Boards")]
    pub soup: Vec<f64>,

    /// A rule, its name or FILE.rule; give it again for each further one [default: B3/S23]
    #[arg(long, help_heading = "Boards")]
    pub rule: Vec<GivenRule>,

    #[command(flatten, next_help_heading = "Boards")]
    pub rule_search: RuleSearchArguments,

    /// How the edges are joined [default: plane]
    #[arg(long, value_name = "NAME", value_parser = values::topology(), help_heading = "Boards")]
    pub topology: Option<NamedTopology>,

    /// Write rule,density,seed,generation,population,transient,period rows here; - is standard output
    #[arg(short, long, value_name = "FILE.csv", value_parser = values::stats_path, help_heading = "Output")]
    pub output: Option<PathBuf>,

    /// Save the final boards, in the order of the rows, as a NumPy array
    #[arg(long, value_name = "FILE.npy", value_parser = values::stats_path, help_heading = "Output")]
    pub boards: Option<PathBuf>,

    /// Draw the final density against the starting density, with error bars
    #[arg(long, value_name = "FILE.svg", value_parser = values::svg_path, help_heading = "Output")]
    pub plot: Option<PathBuf>,

    /// Keep the rows that -o has, and add the rest; an interrupted ensemble does so unasked
    #[arg(long, requires = "output", help_heading = "Output")]
    pub resume: bool,

    /// Print the means as one JSON object
    #[arg(long, help_heading = "Output")]
    pub json: bool,

    /// Print no progress or notes on standard error, only warnings and errors
    #[arg(short, long, help_heading = "Output")]
    pub quiet: bool,

    #[command(flatten, next_help_heading = "Engine")]
    pub engine: EngineArguments,
}
