//! The command-line options that the programs share.
//!
//! clap turns the doc comments on the fields into help text. It could do the same with a doc
//! comment on one of the structs, so they have none.

mod rule;
pub mod values;
mod world;

pub use rule::{GivenRule, RuleSearchArguments, rule_file};
pub use world::WorldArguments;

use clap::{Args, Parser};
use std::ffi::OsString;
use std::fmt;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;
use swarlife_core::{Area, Device, Isa, Settings, Workers};
use swarlife_engines::Entry;
use swarlife_formats::Format;
use swarlife_universe::printing::printable;
use swarlife_universe::{Builder, NoiseChoices};
use values::{Column, option_words};

/// Parses a command line like [`Parser::try_parse_from`], but returns an error that is safe to
/// print: the arguments that it quotes have no control characters.
pub fn parse<P: Parser>(words: Vec<OsString>) -> Result<P, clap::Error> {
    P::try_parse_from(&words).map_err(|error| {
        let printable = words.iter().map(|word| printable(&word.to_string_lossy()));
        P::try_parse_from(printable).err().unwrap_or(error)
    })
}

#[derive(Args)]
pub struct RunArguments {
    /// Generations to advance, such as 1000, 1_000_000, 1e6 or 2^20; 0 only converts [default: 1]
    #[arg(short = 'n', long, value_name = "N", value_parser = values::count, allow_negative_numbers = true)]
    generations: Option<u64>,

    /// Stop when a bounded board repeats, and report its period and when it began; -n is then an upper limit
    #[arg(long)]
    pub until_cycle: bool,

    /// Whether the command was typed in a short form, such as `swarlife FILE N`.
    #[arg(skip)]
    pub is_short_form: bool,

    #[command(flatten, next_help_heading = "World")]
    pub world: WorldArguments,

    #[command(flatten, next_help_heading = "Noise")]
    pub noise: NoiseArguments,

    #[command(flatten, next_help_heading = "Engine")]
    pub engine: EngineArguments,

    #[command(flatten, next_help_heading = "Output")]
    pub output: OutputArguments,

    #[command(flatten, next_help_heading = "Long runs")]
    pub long_run: LongRunArguments,
}

impl RunArguments {
    /// Returns the most generations to advance, for a run that starts at generation `first`.
    /// Without `-n` this is 1, or with `--until-cycle` as many as can still be counted.
    pub fn generations(&self, first: u64) -> u64 {
        self.generations.unwrap_or(if self.until_cycle { u64::MAX - first } else { 1 })
    }
}

#[derive(Args)]
pub struct ResumeArguments {
    /// A checkpoint, or the snapshot that an interrupted run saved
    #[arg(value_name = "CHECKPOINT")]
    pub snapshot: PathBuf,

    /// Hidden. It is parsed only so that the error can say what to do instead.
    #[arg(short = 'n', long, hide = true)]
    pub generations: Option<String>,

    #[command(flatten, next_help_heading = "Engine")]
    pub engine: EngineArguments,

    #[command(flatten, next_help_heading = "Output [default: as in the first command]")]
    pub output: OutputArguments,

    #[command(flatten, next_help_heading = "Long runs [default: as in the first command]")]
    pub long_run: LongRunArguments,
}

impl ResumeArguments {
    /// Returns the input options that load the snapshot to be resumed.
    pub fn world(&self) -> WorldArguments {
        let (input, from) = (Some(self.snapshot.clone()), Some(Format::Swl));
        WorldArguments { input, from, ..WorldArguments::default() }
    }
}

#[derive(Args)]
pub struct NoiseArguments {
    /// Give each cell the rule's result with this probability, and otherwise keep its state [default: 1, or a snapshot's]
    #[arg(long, value_name = "A", value_parser = values::probability, allow_negative_numbers = true)]
    update_probability: Option<f64>,

    /// Flip each cell with this probability after each generation [default: 0, or a snapshot's]
    #[arg(long, value_name = "P", value_parser = values::probability, allow_negative_numbers = true)]
    noise: Option<f64>,

    /// The seed of the random updates and flips [default: 1, or a snapshot's]
    #[arg(long, value_name = "N", value_parser = values::count)]
    noise_seed: Option<u64>,
}

impl NoiseArguments {
    /// Returns the settings that were given, which replace those of a snapshot.
    pub fn choices(&self) -> NoiseChoices {
        let Self { update_probability, noise, noise_seed } = *self;
        NoiseChoices { update_probability, flip_probability: noise, seed: noise_seed }
    }
}

#[derive(Args)]
pub struct LongRunArguments {
    /// Save the run here now and then, when a signal stops it, and at the end
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,

    /// The time between checkpoints, such as 500ms, 30s, 10m or 2h [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = values::duration)]
    pub checkpoint_every: Option<Duration>,

    /// Write a table of the population over time to this file
    #[arg(long, value_name = "FILE.csv", value_parser = values::stats_path)]
    pub stats: Option<PathBuf>,

    /// More columns for --stats: the births and deaths in the generation before each row, and the cells in each state
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub columns: Vec<Column>,

    /// Save the board at each row of the statistics, as a NumPy array of (frames, rows, columns)
    #[arg(long, value_name = "FILE.npy", value_parser = values::stats_path)]
    pub frames: Option<PathBuf>,

    /// Draw the population against the generation
    #[arg(long, value_name = "FILE.svg", value_parser = values::svg_path)]
    pub plot: Option<PathBuf>,

    /// The generations between two rows of --stats, --plot and --frames [default: 1, or more if there would be over 100,000 rows]
    #[arg(long, value_name = "N", value_parser = values::positive)]
    pub every: Option<NonZeroU64>,
}

#[derive(Args)]
pub struct EngineArguments {
    /// The algorithm to use; every engine gives the same cells
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = values::engine())]
    pub engine: Entry,

    #[command(flatten)]
    pub machine: MachineArguments,
}

impl EngineArguments {
    /// Returns the command-line arguments that reproduce these options, leaving out defaults.
    pub fn words(&self) -> Vec<String> {
        let engine =
            (self.engine != swarlife_engines::auto()).then(|| self.engine.name().to_owned());
        [option_words([("--engine", engine)]), self.machine.words()].concat()
    }

    /// Returns the engine settings from [`MachineArguments::settings`], after checking that the
    /// chosen engine can run on the chosen device.
    pub fn settings(&self) -> anyhow::Result<Settings> {
        let (engine, device) = (self.engine, self.machine.device);
        if (engine.needs_a_gpu() && device == Device::Cpu)
            || (!engine.can_use_a_gpu() && device.names_a_gpu())
        {
            let name = engine.name();
            anyhow::bail!(UsageError::new(format!(
                "--engine {name} cannot run on --device {device}"
            )));
        }
        Ok(self.machine.settings()?)
    }

    /// Returns a builder of simulations that is set up with the chosen engine, device, instruction
    /// set, threads and memory limit.
    pub fn builder(&self) -> anyhow::Result<Builder> {
        Ok(Builder::default().engine(self.engine).machine(&self.settings()?))
    }
}

#[derive(Args)]
pub struct MachineArguments {
    /// The GPU to use: auto, cpu (no GPU), cuda, wgpu, cuda:INDEX or wgpu:INDEX; `swarlife devices` lists them
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = values::device)]
    pub device: Device,

    /// The processor's vector instructions to use
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = values::isa())]
    pub isa: Isa,

    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = values::threads)]
    pub threads: Option<NonZeroUsize>,

    /// The most memory for sparse's tiles and HashLife's nodes, such as 4G [default: what is free]
    #[arg(long, value_name = "BYTES", value_parser = values::memory)]
    pub max_memory: Option<u64>,
}

impl MachineArguments {
    /// Returns the command-line arguments that reproduce these options, leaving out defaults.
    pub fn words(&self) -> Vec<String> {
        option_words([
            ("--device", (self.device != Device::Auto).then(|| self.device.to_string())),
            ("--isa", (self.isa != Isa::best()).then(|| self.isa.to_string())),
            ("--threads", self.threads.map(|threads| threads.to_string())),
            ("--max-memory", self.max_memory.map(|bytes| bytes.to_string())),
        ])
    }

    /// Returns engine settings with the chosen device, instruction set, threads and memory limit.
    /// The rule and the topology keep their defaults, since the options for the starting cells
    /// decide them. Fails if this processor lacks the instruction set.
    pub fn settings(&self) -> swarlife_core::Result<Settings> {
        let settings = Settings::default()
            .with_device(self.device)
            .with_isa(self.isa)
            .with_workers(self.threads.map_or_else(Workers::all, Workers::new))
            .with_max_memory(self.max_memory);
        settings.check_isa().map(|()| settings)
    }
}

#[derive(Args, Clone)]
pub struct OutputArguments {
    /// Write the board here; - is standard output, and a name ending in .gz is gzipped
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// The output's format [default: from the extension of -o, or else the input's format]
    #[arg(long, value_name = "FORMAT", value_parser = values::format())]
    pub to: Option<Format>,

    /// Write only this rectangle of the board and of --frames; X,Y is its top left corner
    #[arg(long, value_name = "X,Y,WxH", value_parser = values::crop, allow_hyphen_values = true)]
    pub crop: Option<Area>,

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

/// An error for options that are each valid but make no sense together. It ends the program with
/// exit code 2.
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
