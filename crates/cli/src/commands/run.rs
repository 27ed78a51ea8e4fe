//! `swarlife run`: load, advance, write, report.

use crate::args::RunArguments;
use crate::delivery::Delivery;
use crate::progress::Progress;
use crate::signals;
use crate::summary::Summary;
use crate::world::World;
use anyhow::{Context, Result, bail};
use std::time::Instant;
use swarlife_core::{Error, Settings};
use swarlife_formats::{Bounds, Cells, CellsView};

pub fn run(arguments: &RunArguments) -> Result<()> {
    signals::install()?;
    let (workers, isa) = (arguments.engine.workers(), arguments.engine.isa);
    if !isa.is_available() {
        bail!(Error::IsaUnavailable(isa));
    }
    let delivery = Delivery::check(&arguments.output, arguments.world.soup.is_none())?;
    let World { cells, mut metadata, format } = World::load(&arguments.world, &workers)?;
    let format = delivery.format(format)?;
    let first = metadata.generation;
    metadata.generation = first
        .checked_add(arguments.generations)
        .context("the last generation would be beyond 2^64 - 1")?;

    let Cells::Board(board) = cells else {
        bail!("this pattern has no bounds of its own; give it a board with --size")
    };
    let bounds =
        Bounds { width: board.width(), height: board.height(), topology: metadata.topology };
    let settings = Settings::default()
        .with_rule(metadata.rule)
        .with_topology(metadata.topology)
        .with_isa(isa)
        .with_workers(workers);
    let start = Instant::now();
    let mut engine = arguments.engine.engine.start(board, &settings)?;
    Progress::show(first..metadata.generation, arguments.output.quiet, |progress| {
        engine.advance_observed(arguments.generations, progress)
    })?;
    let (name, isa, threads) = (engine.name().to_owned(), engine.isa(), engine.threads());
    let board = engine.into_board();
    let seconds = start.elapsed().as_secs_f64();

    delivery.write(format, CellsView::Board(&board), &metadata)?;
    delivery.report(|| Summary {
        width: Some(bounds.width),
        height: Some(bounds.height),
        rule: metadata.rule.to_string(),
        topology: bounds.topology.name(),
        bounds: Some(bounds.to_string()),
        engine: name,
        isa: isa.name(),
        threads,
        generation: metadata.generation,
        population: board.population(&settings.workers),
        digest: board.digest(&settings.workers).to_string(),
        seconds,
        cell_updates_per_second: bounds.width as f64
            * bounds.height as f64
            * arguments.generations as f64
            / seconds.max(1e-9),
        period: None,
    })
}
