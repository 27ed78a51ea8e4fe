//! From the world options to cells: a file or a soup.

use crate::args::{UsageError, WorldArguments};
use crate::messages::{name_of, say};
use anyhow::{Context, Result, bail};
use std::fs::File;
use std::io::IsTerminal;
use std::path::Path;
use swarlife_core::{Pattern, Soup, Topology, Workers};
use swarlife_formats::{Cells, CellsView, Format, Metadata, ReadOptions};

/// Cells, ready to be advanced.
pub struct World {
    pub cells: Cells,
    pub metadata: Metadata,
    /// None for a soup.
    pub format: Option<Format>,
}

impl World {
    pub fn load(arguments: &WorldArguments, workers: &Workers) -> Result<Self> {
        check_for_conflicts(arguments)?;
        match (arguments.soup, arguments.input.as_deref()) {
            (Some(density), _) => soup(arguments, density, workers),
            (None, None) if std::io::stdin().is_terminal() => {
                bail!(UsageError::new("give a file to read, or --soup with --size"))
            }
            (None, input) => read(arguments, input.filter(|path| *path != Path::new("-"))),
        }
    }
}

fn check_for_conflicts(arguments: &WorldArguments) -> Result<(), UsageError> {
    let suffix = arguments.rule.and_then(|rule| rule.bounds);
    let conflict = match (suffix, arguments.size, arguments.topology) {
        (Some(bounds), Some(size), _) if size != (bounds.width, bounds.height) => {
            format!("--size disagrees with the rule's suffix :{bounds}")
        }
        (Some(bounds), _, Some(named)) if named.name() != bounds.topology.name() => {
            format!("--topology disagrees with the rule's suffix :{bounds}")
        }
        (_, Some(_), Some(named)) if named.0.is_none() && arguments.soup.is_none() => {
            "--topology infinite takes a --size only for a soup".to_owned()
        }
        _ => return Ok(()),
    };
    Err(UsageError::new(conflict))
}

fn soup(arguments: &WorldArguments, density: f64, workers: &Workers) -> Result<World> {
    let suffix = arguments.rule.and_then(|rule| rule.bounds);
    let size = suffix.map(|bounds| (bounds.width, bounds.height)).or(arguments.size);
    let (width, height) = size.ok_or_else(|| {
        UsageError::new("--soup needs a size, such as --size 4096 or --size 1920x1080")
    })?;
    let mut metadata = Metadata::default();
    metadata.rule = arguments.rule.map(|given| given.rule).unwrap_or_default();
    metadata.topology = suffix
        .map(|bounds| bounds.topology)
        .or(arguments.bounded_topology())
        .unwrap_or(Topology::Plane);
    metadata.topology.check_size(width, height)?;
    let board = Soup::new(arguments.seed.unwrap_or(1))
        .with_density(density)?
        .board(width, height, workers)?;
    let area = CellsView::Board(&board).area();
    let cells = if arguments.is_infinite() {
        Cells::Pattern(Pattern::from_board(&board, area.left, area.top)?)
    } else {
        Cells::Board(board)
    };
    Ok(World { cells, metadata, format: None })
}

/// No path means standard input.
fn read(arguments: &WorldArguments, path: Option<&Path>) -> Result<World> {
    let mut options = ReadOptions::default();
    options.format = arguments.from;
    options.format_hint = path.and_then(Format::from_path);
    options.rule = arguments.rule;
    options.size = arguments.size;
    options.topology = arguments.bounded_topology();
    options.infinite = arguments.is_infinite();
    options.at = arguments.at;
    options.clip = arguments.clip;
    options.live = arguments.live.clone();

    let name = path.map_or("standard input".to_owned(), name_of);
    let document = match path {
        Some(path) => swarlife_formats::read(
            File::open(path).with_context(|| format!("cannot open {name}"))?,
            &options,
        ),
        None => swarlife_formats::read(std::io::stdin().lock(), &options),
    };
    let document = document.with_context(|| name.clone())?;
    for warning in &document.warnings {
        say(format_args!("warning: {name}: {warning}"));
    }
    Ok(World { cells: document.cells, metadata: document.metadata, format: Some(document.format) })
}
