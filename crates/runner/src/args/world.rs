//! The options that say which cells to start from, and in which world.

use super::values::{self, NamedTopology, option_words};
use super::{GivenRule, RuleSearchArguments, UsageError};
use clap::{ArgGroup, Args};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use swarlife_core::Topology;
use swarlife_formats::{Format, WorldRule};
use swarlife_universe::Symmetry;

#[derive(Args, Clone, Default)]
#[command(group = ArgGroup::new("random").multiple(true).conflicts_with_all(["input", "from", "at", "clip", "live", "skip_lines", "cell_width"]))]
pub struct WorldArguments {
    /// A file in any format, - for standard input, a name such as glider, or an apgcode such as xq4_153
    pub input: Option<PathBuf>,

    /// Start from a random board, with this share of live cells [default: 0.5]
    #[arg(long, value_name = "DENSITY", num_args = 0..=1, default_missing_value = "0.5", value_parser = values::density)]
    #[arg(group = "random", allow_negative_numbers = true)]
    pub soup: Option<f64>,

    /// The number that selects the random board [default: 1]
    #[arg(long, value_name = "N", requires = "random")]
    pub seed: Option<u64>,

    /// Make a symmetric soup on the infinite plane, from copies of a random square of --size (by default 16)
    #[arg(long, value_name = "NAME", group = "random", value_parser = values::symmetry(), ignore_case = true)]
    pub symmetry: Option<Symmetry>,

    /// Use Catagolue's 16x16 soup for this prefix and seed, on the infinite plane
    #[arg(long, value_name = "TEXT", group = "random")]
    pub soup_prefix: Option<String>,

    /// The board's width and height; one number is a square
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<(usize, usize)>,

    /// The rule, such as B36/S23, HighLife, B2-a/S12, 345/2/4, WireWorld, FILE.rule or B3/S23:T100,80 [default: the file's, or B3/S23]
    #[arg(long)]
    pub rule: Option<GivenRule>,

    #[command(flatten)]
    pub rule_search: RuleSearchArguments,

    /// How the edges are joined; a plane has walls [default: from the rule's suffix, or plane if there is a size, or infinite]
    #[arg(long, value_name = "NAME", value_parser = values::topology())]
    pub topology: Option<NamedTopology>,

    /// Put the pattern's top left corner at this cell, counted from the board's top left corner [default: centred]
    #[arg(long, value_name = "X,Y", value_parser = values::point, allow_hyphen_values = true)]
    pub at: Option<(i64, i64)>,

    /// Drop cells that fall outside the board, instead of refusing them
    #[arg(long)]
    pub clip: bool,

    /// The input's format, if its content does not show it; xy and rowcol read lists of coordinates
    #[arg(long, value_name = "FORMAT", value_parser = values::input_format(), hide_possible_values = true)]
    pub from: Option<Format>,

    /// The characters that are live cells in a text grid, where all others are dead; for a picture, white or black
    #[arg(long, value_name = "CHARACTERS")]
    pub live: Option<String>,

    /// Drop this many lines from the top of a text file
    #[arg(long, value_name = "N")]
    pub skip_lines: Option<u64>,

    /// The number of characters that make one cell, in a grid that is drawn with spaces or with wide cells
    #[arg(long, value_name = "N")]
    pub cell_width: Option<NonZeroUsize>,
}

impl WorldArguments {
    /// Returns the command-line arguments that reproduce these options, leaving out those not
    /// given.
    pub fn words(&self) -> Vec<String> {
        let options = option_words([
            ("--soup", self.soup.map(|density| density.to_string())),
            ("--seed", self.seed.map(|seed| seed.to_string())),
            ("--symmetry", self.symmetry.map(|symmetry| symmetry.to_string())),
            ("--soup-prefix", self.soup_prefix.clone()),
            ("--size", self.size.map(|(width, height)| format!("{width}x{height}"))),
            ("--rule", self.rule.as_ref().map(|rule| rule.text().to_owned())),
            ("--topology", self.topology.map(|named| named.name().to_owned())),
            ("--at", self.at.map(|(x, y)| format!("{x},{y}"))),
            ("--from", self.from.map(|format| format.to_string())),
            ("--live", self.live.clone()),
            ("--skip-lines", self.skip_lines.map(|lines| lines.to_string())),
            ("--cell-width", self.cell_width.map(|width| width.to_string())),
        ]);
        let input = self.input.iter().map(|path| path.to_string_lossy().into_owned());
        let clip = self.clip.then(|| "--clip".to_owned());
        input.chain(options).chain(self.rule_search.words()).chain(clip).collect()
    }

    /// Returns the path of the input, or `None` for a soup or standard input.
    pub fn input_path(&self) -> Option<&Path> {
        self.input.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Returns the rule of `--rule`, if that was given. Fails if it cannot be found or understood.
    pub fn given_rule(&self) -> Result<Option<&WorldRule>, UsageError> {
        self.rule.as_ref().map(|rule| rule.find(&self.rule_search, self.input_path())).transpose()
    }

    /// Returns the seed of the soup, which is 1 unless `--seed` was given.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }

    /// Returns whether the cells are a soup of any kind, and do not come from a file.
    pub fn is_soup(&self) -> bool {
        self.soup.is_some() || self.is_search_soup()
    }

    /// Returns whether the cells are a symmetric or a hashed soup, as soup searches use.
    pub fn is_search_soup(&self) -> bool {
        self.symmetry.is_some() || self.soup_prefix.is_some()
    }

    /// Returns whether `--topology infinite` was given, or is the default of a symmetric or hashed soup.
    pub fn is_infinite(&self) -> bool {
        let has_suffix = || matches!(self.given_rule(), Ok(Some(rule)) if rule.has_suffix());
        self.topology
            .map_or_else(|| self.is_search_soup() && !has_suffix(), |named| named.0.is_none())
    }

    /// Returns whether the suffix of `--rule` (as in `B3/S23:T0,80`) has a side of 0, so that the
    /// world is infinite in that direction.
    pub fn has_tube(&self) -> bool {
        matches!(self.given_rule(), Ok(Some(rule)) if rule.tube.is_some())
    }

    /// Returns the topology that `--topology` names, or `None` if it is absent or `infinite`.
    pub fn bounded_topology(&self) -> Option<Topology> {
        self.topology.and_then(|named| named.0)
    }
}
