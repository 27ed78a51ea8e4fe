//! What is timed: some cells, a world, and a number of generations.

use crate::sweep::Variant;
use crate::{Contender, Sweep, invalid};
use std::sync::Arc;
use swarlife_core::{Board, Result, Settings, Soup, Topology, Workers};
use swarlife_formats::{Bounds, Cells, Metadata, ReadOptions};
use swarlife_universe::Universe;
use swarlife_universe::shared::copy_of;
use swarlife_universe::shared::words::{grouped, world_name};

const ACORN: &str = "x = 7, y = 3\nbo$3bo$2o2b3o!";
/// Paul Callahan's 5x5 pattern, which becomes a switch engine that lays blocks for ever.
const BLOCK_LAYER: &str = "x = 5, y = 5\n3obo$o$3b2o$b2obo$obobo!";

/// A task that every contender gets alike.
#[derive(Clone)]
pub struct Workload {
    pub(crate) name: String,
    pub(crate) start: Start,
    pub(crate) metadata: Metadata,
    pub(crate) generations: u64,
    pub(crate) variant: Option<Variant>,
}

#[derive(Clone)]
pub(crate) enum Start {
    Soup {
        size: (usize, usize),
        density: f64,
        seed: u64,
    },
    /// A name, RLE, and the side of the board if there is one.
    Known(&'static str, &'static str, Option<usize>),
    Given(Arc<Cells>),
}

impl Workload {
    /// `cache`, `ram`, `settle`, `sparse` and `future`, which between them favour every algorithm.
    pub fn standard() -> Vec<Self> {
        let mut settle = Self::soup("settle", (2048, 2048), 0.5, 1, 16_384);
        settle.metadata.topology = Topology::Torus;
        vec![
            Self::soup("cache", (2048, 2048), 0.5, 1, 512),
            Self::soup("ram", (32_768, 32_768), 0.5, 1, 64),
            settle,
            Self::new("sparse", Start::Known("an acorn", ACORN, Some(32_768)), 16_384),
            Self::new("future", Start::Known("a block layer", BLOCK_LAYER, None), 1 << 40),
        ]
    }

    pub(crate) fn new(name: &str, start: Start, generations: u64) -> Self {
        Self {
            name: name.to_owned(),
            start,
            metadata: Metadata::default(),
            generations,
            variant: None,
        }
    }

    /// A random board of this width and height, under Life on a plane.
    pub fn soup(
        name: &str,
        size: (usize, usize),
        density: f64,
        seed: u64,
        generations: u64,
    ) -> Self {
        Self::new(name, Start::Soup { size, density, seed }, generations)
    }

    /// These cells, under Life on a plane.
    pub fn from_cells(name: &str, cells: Cells, generations: u64) -> Self {
        Self::new(name, Start::Given(cells.into()), generations)
    }

    /// The same with the rule, topology and first generation of `metadata`.
    pub fn with_metadata(self, metadata: Metadata) -> Self {
        Self { metadata, ..self }
    }

    /// Its name in tables.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The generations to advance.
    pub fn generations(&self) -> u64 {
        self.generations
    }

    /// `settings` with its rule and topology, and whatever a sweep has changed.
    pub fn settings(&self, settings: &Settings) -> Settings {
        let mut settings = self.metadata.applied_to(settings.clone());
        if let Some(variant) = &self.variant {
            settings.isa = variant.isa.unwrap_or(settings.isa);
            settings.workers = variant.workers.clone().unwrap_or(settings.workers);
        }
        settings
    }

    /// A fresh copy of the cells that it starts from.
    pub fn cells(&self, workers: &Workers) -> Result<Cells> {
        Ok(match &self.start {
            &Start::Soup { size: (width, height), density, seed } => {
                Cells::Board(Soup::new(seed).with_density(density)?.board(width, height, workers)?)
            }
            Start::Known(_, rle, side) => {
                let mut options = ReadOptions::default();
                options.size = side.map(|side| (side, side));
                swarlife_formats::read(rle.as_bytes(), &options).map_err(invalid)?.cells
            }
            Start::Given(cells) => copy_of(cells.view())?,
        })
    }

    /// A fresh universe, whose engine has not started.
    pub(crate) fn universe(
        &self,
        contender: &Contender,
        settings: &Settings,
    ) -> anyhow::Result<Universe> {
        let mut builder = contender.builder(settings).rule(self.metadata.any_rule());
        builder = self.metadata.tube.into_iter().fold(builder, |builder, tube| builder.tube(tube));
        if let Some(bounds) = self.bounds() {
            builder = builder.topology(bounds.topology);
        }
        Ok(builder.cells(self.cells(&settings.workers)?)?)
    }

    pub(crate) fn is_swept_with(&self, other: &Self) -> bool {
        self.variant.as_ref().zip(other.variant.as_ref()).is_some_and(|(a, b)| a.sweep == b.sweep)
    }

    pub(crate) fn bounds(&self) -> Option<Bounds> {
        let topology = self.metadata.topology;
        match self.start {
            Start::Soup { size: (width, height), .. } => Some(Bounds { width, height, topology }),
            Start::Known(.., side) => {
                side.map(|side| Bounds { width: side, height: side, topology })
            }
            Start::Given(ref cells) => cells.view().bounds(topology),
        }
    }

    /// One generation of a board like its top left corner, to tell whether the whole is within reach.
    pub(crate) fn corner(&self, size: (usize, usize)) -> Result<Self> {
        let start = match self.start {
            Start::Soup { density, seed, .. } => Start::Soup { size, density, seed },
            _ => {
                let mut corner = Board::new(size.0, size.1)?;
                if let Start::Given(cells) = &self.start
                    && let Cells::Board(board) = &**cells
                {
                    (0..size.1).for_each(|y| {
                        corner.row_mut(y).copy_from_bitslice(&board.row(y)[..size.0])
                    });
                }
                Start::Given(Cells::Board(corner).into())
            }
        };
        let mut corner = Self { start, generations: 1, ..self.clone() };
        corner.metadata.topology = Topology::Plane;
        Ok(corner)
    }

    /// Such as `a 50% soup on a 2048x2048 plane, B3/S23, 512 generations`.
    pub(crate) fn description(&self) -> String {
        self.description_without(None)
    }

    /// The same without what a sweep varies.
    pub(crate) fn description_without(&self, sweep: Option<Sweep>) -> String {
        let cells = match &self.start {
            Start::Soup { density, seed, .. } => {
                let seed = if *seed == 1 { String::new() } else { format!(" (seed {seed})") };
                let share = if sweep == Some(Sweep::Density) {
                    String::new()
                } else {
                    format!("{}% ", (100.0 * density) as f32)
                };
                format!("a {share}soup{seed}")
            }
            Start::Known(name, ..) => (*name).to_owned(),
            Start::Given(cells) => {
                format!("{} live cells", grouped(cells.view().population(&Workers::one())))
            }
        };
        let article = if self.bounds().is_some() { "a" } else { "the" };
        let world = match sweep {
            Some(Sweep::Size) => format!("a {}", self.metadata.topology.name()),
            Some(Sweep::Shape) => "a board".to_owned(),
            _ => format!("{article} {}", world_name(self.bounds())),
        };
        let rule = if sweep == Some(Sweep::Rule) {
            String::new()
        } else {
            format!("{}, ", self.metadata.world(None))
        };
        let generations = match self.generations {
            1 => "1 generation".to_owned(),
            count if count.is_power_of_two() && count > 1 << 20 => {
                format!("2^{} generations", count.ilog2())
            }
            count => format!("{} generations", grouped(count)),
        };
        format!("{cells} on {world}, {rule}{generations}")
    }
}
