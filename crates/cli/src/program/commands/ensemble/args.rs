//! The options of `swarlife ensemble`. clap turns the doc comments on them into help text.

use clap::{ArgGroup, Args};
use std::num::NonZeroU64;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use swarlife_runner::args::values::{self, NamedTopology};
use swarlife_runner::args::{EngineArguments, GivenRule, RuleSearchArguments};

#[derive(Args)]
#[command(group = ArgGroup::new("series").multiple(true))]
#[command(group = ArgGroup::new("spacing").requires("series"))]
pub struct EnsembleArguments {
    /// Boards to start from in place of soups, as a NumPy array of (boards, rows, columns)
    #[arg(value_name = "BOARDS.npy", conflicts_with_all = ["seeds", "soup", "sizes", "independent_soups"])]
    pub input: Option<PathBuf>,

    /// Generations to advance each board, such as 1000 or 1e6 [default: 1; with --until-cycle no limit, or 10,000 with --rules]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count, allow_negative_numbers = true)]
    pub generations: Option<u64>,

    /// Stop each board once it repeats, and report its transient and period
    #[arg(long)]
    pub until_cycle: bool,

    /// Each board's width and height; one number is a square
    #[arg(long, value_name = "WxH", value_parser = values::size, help_heading = "Boards")]
    pub size: Option<(usize, usize)>,

    /// Several sizes, in place of --size
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = values::size, conflicts_with = "size", help_heading = "Boards")]
    pub sizes: Vec<(usize, usize)>,

    /// The seeds of the soups, with both ends included
    #[arg(long, value_name = "A..B", value_parser = values::seeds, allow_hyphen_values = true, help_heading = "Boards")]
    pub seeds: Option<RangeInclusive<u64>>,

    /// The densities of the soups [default: 0.5]
    #[arg(long, value_name = "D1,D2", value_delimiter = ',', value_parser = values::density, num_args = 0..=1, default_missing_value = "0.5", allow_negative_numbers = true, help_heading = "Boards")]
    pub soup: Vec<f64>,

    /// Make the soups of one seed independent across densities and sizes; they then differ from those of run --soup
    #[arg(long, help_heading = "Boards")]
    pub independent_soups: bool,

    /// A rule, its name or FILE.rule; give it again for each further one [default: B3/S23]
    #[arg(long, help_heading = "Boards")]
    pub rule: Vec<GivenRule>,

    /// A text file with a rule on each line, or all for the 262,144 outer-totalistic rules
    #[arg(long, value_name = "FILE|all", conflicts_with = "rule", help_heading = "Boards")]
    pub rules: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Boards")]
    pub rule_search: RuleSearchArguments,

    /// How the edges are joined [default: plane]
    #[arg(long, value_name = "NAME", value_parser = values::topology(), help_heading = "Boards")]
    pub topology: Option<NamedTopology>,

    /// The probabilities that a cell takes the rule's result in a generation [default: 1]
    #[arg(long, value_name = "A1,A2", value_delimiter = ',', value_parser = values::probability, allow_negative_numbers = true, help_heading = "Noise")]
    pub update_probability: Vec<f64>,

    /// The probabilities that a cell is flipped after a generation [default: 0]
    #[arg(long, value_name = "P1,P2", value_delimiter = ',', value_parser = values::probability, allow_negative_numbers = true, help_heading = "Noise")]
    pub noise: Vec<f64>,

    /// The seed of the noise, which is combined with each board's own seed
    #[arg(long, value_name = "N", value_parser = values::count, default_value = "1", help_heading = "Noise")]
    pub noise_seed: u64,

    /// Write the mean density and activity of each group of boards over time, with their errors
    #[arg(
        long,
        value_name = "FILE.csv",
        group = "series",
        conflicts_with = "until_cycle",
        help_heading = "Time series"
    )]
    pub stats: Option<PathBuf>,

    /// Draw the mean density against the generation, on logarithmic axes
    #[arg(long, value_name = "FILE.svg", value_parser = values::svg_path, group = "series", conflicts_with = "until_cycle", help_heading = "Time series")]
    pub stats_plot: Option<PathBuf>,

    /// Measure every N generations [default: 1, or a power of ten for over 10,000 rows a group]
    #[arg(long, value_name = "N", value_parser = values::positive, group = "spacing", help_heading = "Time series")]
    pub every: Option<NonZeroU64>,

    /// Measure N times for each factor of ten in the generation, evenly on a logarithmic axis
    #[arg(long, value_name = "N", value_parser = values::positive, group = "spacing", help_heading = "Time series")]
    pub per_decade: Option<NonZeroU64>,

    /// Measure at these generations
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = values::count, group = "spacing", help_heading = "Time series")]
    pub times: Vec<u64>,

    /// Write rule,density,seed,generation,population,transient,period rows here; - is standard output
    #[arg(short, long, value_name = "FILE.csv", value_parser = values::stats_path, help_heading = "Output")]
    pub output: Option<PathBuf>,

    /// Save the final boards, in the order of the rows, as a NumPy array
    #[arg(long, value_name = "FILE.npy", value_parser = values::stats_path, help_heading = "Output")]
    pub boards: Option<PathBuf>,

    /// Draw the final density against the update probability, noise, starting density or size, with error bars
    #[arg(long, value_name = "FILE.svg", value_parser = values::svg_path, help_heading = "Output")]
    pub plot: Option<PathBuf>,

    /// Keep the rows that -o has, and add the rest, such as more seeds; an interrupted ensemble does so unasked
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
