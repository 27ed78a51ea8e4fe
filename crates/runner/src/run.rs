//! `swarlife run`: load, advance, write, report.

use crate::args::{RunArguments, UsageError};
use crate::delivery::Delivery;
use crate::messages::{grouped, say};
use crate::progress::Progress;
use crate::signals;
use crate::summary::Summary;
use crate::world::World;
use anyhow::{Context, Result, anyhow, bail};
use std::ops::Range;
use std::time::Instant;
use swarlife_core::{Board, Error, Plane, Rule, Settings, Topology};
use swarlife_engines::advance_until_cycle;
use swarlife_formats::{Bounds, Cells, CellsView, Format, Metadata};

pub fn run(arguments: &RunArguments) -> Result<()> {
    signals::install()?;
    let engine = &arguments.engine;
    let settings = Settings::default()
        .with_isa(engine.isa)
        .with_workers(engine.workers())
        .with_max_memory(engine.max_memory);
    settings.check_isa()?;
    let delivery = Delivery::check(&arguments.output, arguments.world.soup.is_none())?;
    let World { cells, metadata, format } = World::load(&arguments.world, &settings.workers)?;
    let first = metadata.generation;
    let last = first
        .checked_add(arguments.generations(first))
        .context("the last generation would be beyond 2^64 - 1")?;
    let run = Run {
        arguments,
        settings: settings.with_rule(metadata.rule).with_topology(metadata.topology),
        generations: first..last,
        format: delivery.format(format)?,
        delivery,
        metadata,
    };
    if run.delivery.wants_board() {
        warn_of_losses(format, run.format, &run.metadata, arguments);
    }
    let outcome = match cells {
        Cells::Board(board) => run.on_board(board),
        Cells::Pattern(pattern) => run.on_plane(Plane::Pattern(pattern)),
        Cells::Tree(tree) => run.on_plane(Plane::Tree(tree)),
    };
    outcome.map_err(|error| match error.downcast_ref() {
        Some(Error::OutOfMemory { available: available @ Some(_), .. })
            if *available == engine.max_memory =>
        {
            anyhow!("{error}; that is the limit of --max-memory, and it may need much more")
        }
        _ => error,
    })
}

/// What a user gave as an option they know of. What came in the file would go unnoticed.
fn warn_of_losses(
    input: Option<Format>,
    output: Format,
    metadata: &Metadata,
    arguments: &RunArguments,
) {
    let keeps_world = |format| matches!(format, Format::Rle | Format::Macrocell);
    let loses_rule =
        metadata.rule != Rule::LIFE && arguments.world.rule.is_none() && output != Format::Life105;
    let loses_edges = metadata.topology != Topology::Plane
        && arguments.world.rule.is_none()
        && arguments.world.topology.is_none();
    if input.is_some() && !keeps_world(output) && (loses_rule || loses_edges) {
        say(format_args!(
            "warning: {output} cannot hold the file's rule and topology ({}, {}); rle can",
            metadata.rule,
            metadata.topology.name()
        ));
    }
}

/// Everything about a run but its cells.
struct Run<'a> {
    arguments: &'a RunArguments,
    settings: Settings,
    generations: Range<u64>,
    delivery: Delivery<'a>,
    format: Format,
    metadata: Metadata,
}

impl Run<'_> {
    fn count(&self) -> u64 {
        self.generations.end - self.generations.start
    }

    fn on_board(mut self, board: Board) -> Result<()> {
        let bounds = Bounds {
            width: board.width(),
            height: board.height(),
            topology: self.metadata.topology,
        };
        let start = Instant::now();
        let mut engine = self.arguments.engine.engine.start(board, &self.settings)?;
        let (done, period) =
            Progress::show(self.generations.clone(), self.arguments.output.quiet, |progress| {
                if self.arguments.until_cycle {
                    advance_until_cycle(&mut *engine, &self.settings, self.count(), progress)
                        .map(|search| (search.generations, search.period))
                } else {
                    engine.advance_observed(self.count(), progress).map(|done| (done, None))
                }
            })?;
        let (name, isa, threads, rate_is_effective) =
            (engine.name().to_owned(), engine.isa(), engine.threads(), engine.has_skipped_cells());
        let board = engine.into_board();
        let seconds = start.elapsed().as_secs_f64();

        self.metadata.generation += done;
        self.delivery.write(self.format, CellsView::Board(&board), &self.metadata)?;
        if self.arguments.until_cycle && !self.arguments.output.quiet && !self.arguments.output.json
        {
            let generation = grouped(self.metadata.generation);
            say(match period {
                Some(period) => format!(
                    "a cycle of period {} was seen at generation {generation}",
                    grouped(period)
                ),
                None => format!("no cycle was seen by generation {generation}"),
            });
        }
        self.delivery.report(|| {
            Ok(Summary {
                width: Some(bounds.width),
                height: Some(bounds.height),
                rule: self.metadata.rule.to_string(),
                topology: bounds.topology.name(),
                bounds: Some(bounds.to_string()),
                engine: name,
                isa: isa.name(),
                threads,
                generation: self.metadata.generation,
                population: board.population(&self.settings.workers).into(),
                digest: board.digest(&self.settings.workers).to_string(),
                seconds,
                cell_updates_per_second: rate(
                    bounds.width as u64,
                    bounds.height as u64,
                    done,
                    seconds,
                ),
                rate_is_effective,
                period,
            })
        })
    }

    fn on_plane(mut self, cells: Plane) -> Result<()> {
        if self.arguments.until_cycle {
            bail!(UsageError::new(
                "--until-cycle needs a bounded board; give this pattern one with --size"
            ));
        }
        let start = Instant::now();
        let mut engine = self.arguments.engine.engine.start_on_plane(cells, &self.settings)?;
        let done =
            Progress::show(self.generations.clone(), self.arguments.output.quiet, |progress| {
                engine.advance_observed(self.count(), progress)
            })?;
        let (name, isa, threads, cells) =
            (engine.name().to_owned(), engine.isa(), engine.threads(), engine.cells()?);
        drop(engine);
        let seconds = start.elapsed().as_secs_f64();

        self.metadata.generation += done;
        self.delivery.write(self.format, (&cells).into(), &self.metadata)?;
        self.delivery.report(|| {
            let area = cells.bounding_box().unwrap_or_default();
            Ok(Summary {
                width: None,
                height: None,
                rule: self.metadata.rule.to_string(),
                topology: "infinite",
                bounds: None,
                engine: name,
                isa: isa.name(),
                threads,
                generation: self.metadata.generation,
                population: cells.population(),
                digest: cells.digest()?.to_string(),
                seconds,
                cell_updates_per_second: rate(area.width, area.height, done, seconds),
                rate_is_effective: true,
                period: None,
            })
        })
    }
}

fn rate(width: u64, height: u64, generations: u64, seconds: f64) -> f64 {
    width as f64 * height as f64 * generations as f64 / seconds.max(1e-9)
}
