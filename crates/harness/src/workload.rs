//! Workloads, the tasks that are timed: some cells, a rule and topology, and a number of
//! generations.

use crate::errors::invalid;
use crate::sweep::{Sweep, SweepPoint};
use std::sync::Arc;
use swarlife_core::{Area, Result, Settings, Soup, Topology, Workers};
use swarlife_formats::{Bounds, Cells, Metadata, ReadOptions};
use swarlife_universe::printing::grouped;
use swarlife_universe::world_names::world_name;

/// The acorn as RLE: seven cells that take 5,206 generations to settle.
const ACORN: &str = "x = 7, y = 3\nbo$3bo$2o2b3o!";
/// Paul Callahan's 5x5 pattern, which becomes a switch engine that lays blocks for ever.
const BLOCK_LAYER: &str = "x = 5, y = 5\n3obo$o$3b2o$b2obo$obobo!";

/// A task that every engine or program in a benchmark is given: the initial cells, the rule and
/// topology, and the number of generations to advance.
#[derive(Clone)]
pub struct Workload {
    pub(crate) name: String,
    pub(crate) start: InitialCells,
    /// The rule, the topology and the number of the first generation.
    pub(crate) metadata: Metadata,
    pub(crate) generations: u64,
    /// The task's place in a series that varies one parameter, or `None` if it is not in one.
    pub(crate) sweep_point: Option<SweepPoint>,
}

/// The source of the cells that a benchmark task starts from.
#[derive(Clone)]
pub(crate) enum InitialCells {
    /// A random board of this width and height, which is generated anew for each run.
    Soup { size: (usize, usize), density: f64, seed: u64 },
    /// A built-in pattern: its name, its RLE, and the side of its square board, or `None` for the
    /// infinite plane.
    Known(&'static str, &'static str, Option<usize>),
    /// Cells that the caller supplied, which are copied for each run.
    Given(Arc<Cells>),
}

impl Workload {
    /// Returns the standard benchmark tasks: `cache`, `ram`, `settle`, `sparse` and `future`.
    /// Between them they favour every algorithm.
    pub fn standard() -> Vec<Self> {
        let mut settle = Self::soup("settle", (2048, 2048), 0.5, 1, 16_384);
        settle.metadata.topology = Topology::Torus;
        vec![
            Self::soup("cache", (2048, 2048), 0.5, 1, 512),
            Self::soup("ram", (32_768, 32_768), 0.5, 1, 64),
            settle,
            Self::new("sparse", InitialCells::Known("an acorn", ACORN, Some(32_768)), 16_384),
            Self::new("future", InitialCells::Known("a block layer", BLOCK_LAYER, None), 1 << 40),
        ]
    }

    pub(crate) fn new(name: &str, start: InitialCells, generations: u64) -> Self {
        Self {
            name: name.to_owned(),
            start,
            metadata: Metadata::default(),
            generations,
            sweep_point: None,
        }
    }

    /// Creates a benchmark task that starts from a random board, under Life on a plane. `size` is
    /// the width and height, and `density` is the share of live cells, from 0 to 1.
    pub fn soup(
        name: &str,
        size: (usize, usize),
        density: f64,
        seed: u64,
        generations: u64,
    ) -> Self {
        Self::new(name, InitialCells::Soup { size, density, seed }, generations)
    }

    /// Creates a benchmark task that starts from `cells`, under Life on a plane.
    pub fn from_cells(name: &str, cells: Cells, generations: u64) -> Self {
        Self::new(name, InitialCells::Given(cells.into()), generations)
    }

    /// Returns this task with the rule, topology and first generation of `metadata`.
    pub fn with_metadata(self, metadata: Metadata) -> Self {
        Self { metadata, ..self }
    }

    /// Returns the name that reports use for this benchmark task.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the number of generations to advance.
    pub fn generations(&self) -> u64 {
        self.generations
    }

    /// Returns a copy of `settings` with this task's rule and topology, and with its instruction
    /// set or threads if the benchmark varies those.
    pub fn settings(&self, settings: &Settings) -> Settings {
        let mut settings = self.metadata.applied_to(settings.clone());
        if let Some(sweep_point) = &self.sweep_point {
            settings.isa = sweep_point.isa.unwrap_or(settings.isa);
            settings.workers = sweep_point.workers.clone().unwrap_or(settings.workers);
        }
        settings
    }

    /// Returns a fresh copy of the cells that this benchmark task starts from.
    pub fn cells(&self, workers: &Workers) -> Result<Cells> {
        Ok(match &self.start {
            &InitialCells::Soup { size: (width, height), density, seed } => {
                Cells::Board(Soup::new(seed).with_density(density)?.board(width, height, workers)?)
            }
            InitialCells::Known(_, rle, side) => {
                let mut options = ReadOptions::default();
                options.size = side.map(|side| (side, side));
                options.clip = true;
                swarlife_formats::read(rle.as_bytes(), &options).map_err(invalid)?.cells
            }
            InitialCells::Given(cells) => cells.view().try_clone()?,
        })
    }

    /// Returns the generation at which every contender starts. It is 0, unless the rule has B0 and the
    /// world is unbounded. There, the same cells have another meaning in an odd generation.
    pub(crate) fn first_generation(&self) -> u64 {
        let may_blink = self.bounds().is_none() && self.metadata.any_rule().has_b0();
        if may_blink { self.metadata.generation % 2 } else { 0 }
    }

    /// Returns whether both tasks are in a series that varies the same parameter.
    pub(crate) fn is_swept_with(&self, other: &Self) -> bool {
        matches!((&self.sweep_point, &other.sweep_point), (Some(a), Some(b)) if a.sweep == b.sweep)
    }

    /// Returns the size and topology of the board, or `None` if the world is unbounded.
    pub(crate) fn bounds(&self) -> Option<Bounds> {
        let topology = self.metadata.topology;
        let (width, height) = match self.start {
            InitialCells::Soup { size, .. } => size,
            InitialCells::Known(.., side) => (side?, side?),
            InitialCells::Given(ref cells) => return cells.view().bounds(topology),
        };
        Some(Bounds { width, height, topology })
    }

    /// Returns this benchmark task on a smaller board of `size`, whose cells resemble this board's.
    pub(crate) fn shrunk_to(&self, size: (usize, usize)) -> Result<Self> {
        let start = match self.start {
            InitialCells::Soup { density, seed, .. } => InitialCells::Soup { size, density, seed },
            InitialCells::Given(ref cells) => {
                let area = Area { left: 0, top: 0, width: size.0 as u64, height: size.1 as u64 };
                InitialCells::Given(Cells::Board(cells.view().window(area)?).into())
            }
            InitialCells::Known(name, rle, _) => InitialCells::Known(name, rle, Some(size.0)),
        };
        Ok(Self { start, ..self.clone() })
    }

    /// Returns a benchmark task of one generation on a plane of `size`, whose cells resemble this board's.
    /// Timing it tells whether the whole board would fit the time allowed.
    pub(crate) fn corner(&self, size: (usize, usize)) -> Result<Self> {
        let mut corner = Self { generations: 1, ..self.shrunk_to(size)? };
        corner.metadata.topology = Topology::Plane;
        Ok(corner)
    }

    /// Returns the number of cells on the board, or 1 if the world is unbounded.
    pub(crate) fn board_cells(&self) -> f64 {
        self.bounds().map_or(1.0, |board| board.width as f64 * board.height as f64)
    }

    /// Describes the benchmark task, as in
    /// `a 50% soup on a 2048x2048 plane, B3/S23, 512 generations`.
    pub(crate) fn description(&self) -> String {
        self.description_without(None)
    }

    /// Describes the benchmark task, leaving out the parameter that `sweep` varies.
    pub(crate) fn description_without(&self, sweep: Option<Sweep>) -> String {
        let cells = match &self.start {
            InitialCells::Soup { density, seed, .. } => {
                let seed = if *seed == 1 { String::new() } else { format!(" (seed {seed})") };
                let share = if sweep == Some(Sweep::Density) {
                    String::new()
                } else {
                    format!("{}% ", (100.0 * density) as f32)
                };
                format!("a {share}soup{seed}")
            }
            InitialCells::Known(name, ..) => (*name).to_owned(),
            InitialCells::Given(cells) => {
                format!("{} live cells", grouped(cells.view().population(&Workers::one())))
            }
        };
        let article = if self.bounds().is_some() { "a" } else { "the" };
        let world = match sweep {
            Some(Sweep::Size) => format!("a {}", self.metadata.topology.name()),
            Some(Sweep::Shape) => "a board".to_owned(),
            _ => format!("{article} {}", world_name(self.bounds())),
        };
        let rule = if matches!(sweep, Some(Sweep::Rule | Sweep::Range)) {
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
