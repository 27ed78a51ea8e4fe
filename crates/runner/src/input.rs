//! Loading the starting cells that the world options describe, from a file, by name or as a random soup.

use crate::args::{UsageError, WorldArguments};
use crate::report::messages::{say, say_notes};
use anyhow::{Context, Result, bail};
use std::io::{ErrorKind, IsTerminal, Read};
use std::path::Path;
use swarlife_core::{Soup, Topology};
use swarlife_formats::{Bounds, Cells, Format, Metadata, ReadOptions};
use swarlife_universe::printing::name_of;
use swarlife_universe::{Builder, KnownPattern, Soups, Universe};

/// A loaded simulation that is ready to be advanced, with what is known about its input.
pub struct Input<S> {
    pub simulation: S,
    pub metadata: Metadata,
    /// The format of the input file, or `None` for a soup.
    pub format: Option<Format>,
    /// Notes for the user on how the file was interpreted.
    pub notes: Vec<String>,
}

/// The source of the starting cells, according to the command line.
pub enum Source<'a> {
    /// A random board. The bounds are those of the soup, even if it lies on the infinite plane.
    Soup(Soup, Bounds, Metadata),
    /// A symmetric or a hashed soup, which cannot be made a few rows at a time.
    SearchSoup(Soups),
    /// A known pattern's name or an apgcode, which is not the name of a file.
    Named(&'a str, ReadOptions),
    /// A file to read, or standard input if the path is `None`.
    File(Option<&'a Path>, ReadOptions),
}

impl<'a> Source<'a> {
    /// Works out the source without reading it. Fails if the options conflict or name no input.
    pub fn new(arguments: &'a WorldArguments) -> Result<Self> {
        check_for_conflicts(arguments)?;
        match (arguments.soup, arguments.input.as_deref()) {
            _ if arguments.is_search_soup() => Ok(Self::SearchSoup(soups(arguments)?)),
            (Some(density), _) => soup(arguments, density),
            (None, None) if std::io::stdin().is_terminal() => {
                bail!(UsageError::new(
                    "give a file to read, a name such as glider, or --soup with --size"
                ))
            }
            (None, _) => match arguments.input_path().map(|path| (path, path.symlink_metadata())) {
                Some((path, Err(cause))) if arguments.from.is_none() => {
                    Ok(Self::Named(pattern_name(path, &cause)?, read_options(arguments)?))
                }
                _ => Ok(Self::File(arguments.input_path(), read_options(arguments)?)),
            },
        }
    }
}

/// Returns `path` as the name of a pattern, since no file could be found there because of `cause`. If it
/// is no such name either, the error suggests a similar one.
fn pattern_name<'a>(path: &'a Path, cause: &std::io::Error) -> Result<&'a str> {
    if let Some(name) = path.to_str().filter(|name| KnownPattern::text_of(name).is_some()) {
        return Ok(name);
    }
    let is_a_word = cause.kind() == ErrorKind::NotFound && path.components().count() == 1;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let advice = match KnownPattern::nearest(&stem).filter(|_| is_a_word) {
        Some(name) => format!("; did you mean the built-in pattern {}?", name.replace(' ', "-")),
        None if is_a_word && path.extension().is_none() => {
            "; `swarlife patterns` lists the names of the built-in patterns".to_owned()
        }
        None => String::new(),
    };
    bail!("cannot open {}: {cause}{advice}", name_of(path))
}

/// Asks the user to type a pattern, and returns what was typed. A terminal signals the end of its input
/// only once for each Ctrl-D, so the text is collected before any reader looks ahead in it.
fn typed_text() -> Result<Vec<u8>> {
    let key = if cfg!(windows) { "Ctrl-Z and Enter" } else { "Ctrl-D" };
    say(format_args!(
        "Type or paste a pattern, such as rows of . and *. Then press {key} on an empty line."
    ));
    let mut text = Vec::new();
    std::io::stdin().read_to_end(&mut text).context("cannot read standard input")?;
    Ok(text)
}

/// Makes a simulation without live cells, in the rule and world that the command line describes.
pub fn blank(arguments: &WorldArguments, builder: Builder) -> Result<Universe> {
    check_for_conflicts(arguments)?;
    Ok(builder.read_options(read_options(arguments)?).points([])?)
}

/// Makes the simulation whose cells, rule and board the command line describes. Prints any warnings
/// about the input, and also the notes on it unless `quiet` is set.
pub fn load(arguments: &WorldArguments, builder: Builder, quiet: bool) -> Result<Universe> {
    let universe = match Source::new(arguments)? {
        Source::Soup(soup, ..) => builder.read_options(read_options(arguments)?).soup(soup),
        Source::SearchSoup(soups) => {
            let board = soups.board(arguments.seed())?;
            builder.read_options(read_options(arguments)?).without_size().cells(Cells::Board(board))
        }
        Source::File(Some(path), options) => builder.read_options(options).open(path),
        Source::Named(name, options) => builder.read_options(options).named(name),
        Source::File(None, options) if std::io::stdin().is_terminal() => {
            builder.read_options(options).read(&typed_text()?[..], "standard input")
        }
        Source::File(None, options) => {
            builder.read_options(options).read(std::io::stdin().lock(), "standard input")
        }
    }?;
    universe.warnings().iter().for_each(|warning| say(format_args!("warning: {warning}")));
    say_notes(universe.notes(), quiet);
    Ok(universe)
}

/// Checks the command-line options for the rule and the board and applies them to `builder`,
/// without making any cells. The caller can then make soups of many seeds from it.
pub fn for_soups(arguments: &WorldArguments, builder: Builder) -> Result<Builder> {
    Source::new(arguments)?;
    Ok(builder.read_options(read_options(arguments)?))
}

/// Returns the family of soups that the options describe. Fails if their size or density does not suit their
/// prefix or their symmetry.
pub fn soups(arguments: &WorldArguments) -> Result<Soups> {
    let suffix = arguments
        .given_rule()?
        .and_then(|rule| rule.bounds)
        .filter(|_| arguments.symmetry.is_none());
    let size = arguments.size.or(suffix.map(|bounds| (bounds.width, bounds.height)));
    let ((width, height), density) = (size.unwrap_or((16, 16)), arguments.soup.unwrap_or(0.5));
    let soups = match &arguments.soup_prefix {
        Some(prefix) if (width, height, density) == (16, 16, 0.5) => Soups::hashed(prefix),
        Some(_) => {
            bail!(UsageError::new("the soups of --soup-prefix are 16x16, with a density of 0.5"))
        }
        None => Soups::random(width, height, density)?,
    };
    let symmetric = soups.with_symmetry(arguments.symmetry.unwrap_or_default());
    Ok(symmetric.map_err(|error| UsageError::new(error.to_string()))?)
}

/// Fails if `--rule` is wrong, or if `--size`, `--topology` and the rule's suffix contradict each
/// other.
fn check_for_conflicts(arguments: &WorldArguments) -> Result<(), UsageError> {
    let suffix = arguments.given_rule()?.and_then(|rule| rule.bounds);
    // The size of a symmetric soup is that of its random part, and not that of its board.
    let size = arguments.size.filter(|_| arguments.symmetry.is_none());
    let conflict = match (suffix, size, arguments.topology) {
        (Some(bounds), Some(size), _) if size != (bounds.width, bounds.height) => {
            format!("--size disagrees with the rule's suffix :{bounds}")
        }
        (Some(bounds), _, Some(named)) if named.name() != bounds.topology.name() => {
            format!("--topology disagrees with the rule's suffix :{bounds}")
        }
        (_, Some(_), Some(named)) if named.0.is_none() && !arguments.is_soup() => {
            "--topology infinite takes a --size only for a soup".to_owned()
        }
        (_, _, Some(_)) if arguments.has_tube() => {
            "--topology disagrees with the 0 in the rule's suffix".to_owned()
        }
        (_, Some(_), _) if arguments.has_tube() && !arguments.is_soup() => {
            "with a 0 in the rule's suffix, --size is only for a soup".to_owned()
        }
        _ => return Ok(()),
    };
    Err(UsageError::new(conflict))
}

/// Returns the random board of this density that the options describe. Fails if they give no size.
fn soup(arguments: &WorldArguments, density: f64) -> Result<Source<'static>> {
    let suffix = arguments.given_rule()?.and_then(|rule| rule.bounds);
    let size = suffix.map(|bounds| (bounds.width, bounds.height)).or(arguments.size);
    let (width, height) = size.ok_or_else(|| {
        UsageError::new("--soup needs a size, such as --size 4096 or --size 1920x1080")
    })?;
    let mut metadata = Metadata::default();
    metadata.set_world(&arguments.given_rule()?.cloned().unwrap_or_default());
    metadata.topology = suffix
        .map(|bounds| bounds.topology)
        .or(arguments.bounded_topology())
        .unwrap_or(Topology::Plane);
    metadata.topology.check_size(width, height)?;
    let soup = Soup::new(arguments.seed()).with_density(density)?;
    Ok(Source::Soup(soup, Bounds { width, height, topology: metadata.topology }, metadata))
}

/// Converts the command-line options for the input, rule and board to those of the file reader.
fn read_options(arguments: &WorldArguments) -> Result<ReadOptions> {
    let mut options = arguments.rule_search.read_options(arguments.input_path());
    options.format = arguments.from;
    options.world_rule = arguments.given_rule()?.cloned();
    options.size = arguments.size;
    options.topology = arguments.bounded_topology();
    options.infinite = arguments.is_infinite();
    options.at = arguments.at;
    options.clip = arguments.clip;
    options.live = arguments.live.clone();
    options.skip_lines = arguments.skip_lines.unwrap_or(0);
    options.cell_width = arguments.cell_width;
    Ok(options)
}
