//! What `render` and `watch` share: a world that is advanced and looked at.

use anyhow::Result;
use swarlife_core::{Area, Density, Observer, Sampler, Settings, Viewport, Workers};
use swarlife_formats::{Bounds, Cells, CellsView, Metadata};
use swarlife_runner::args::{EngineArguments, WorldArguments};
use swarlife_runner::local::{Local, OneProcess};
use swarlife_runner::world::World;
use swarlife_runner::{Backend, Simulation};

pub struct Scene {
    pub simulation: Local,
    /// Its generation goes up with the simulation.
    pub metadata: Metadata,
    pub workers: Workers,
}

impl Scene {
    pub fn load(world: &WorldArguments, engine: &EngineArguments) -> Result<Self> {
        let settings = engine.settings()?;
        let World { cells, metadata, .. } = World::load(world, &settings.workers)?;
        Self::start(cells, metadata, engine, settings)
    }

    pub fn start(
        cells: Cells,
        metadata: Metadata,
        engine: &EngineArguments,
        settings: Settings,
    ) -> Result<Self> {
        let settings = settings.with_rule(metadata.rule).with_topology(metadata.topology);
        let simulation = OneProcess.start(cells, engine.engine, &settings)?;
        Ok(Self { simulation, metadata, workers: settings.workers })
    }

    pub fn advance(&mut self, generations: u64, observer: &dyn Observer) -> Result<()> {
        let generations = generations.min(u64::MAX - self.metadata.generation);
        self.metadata.generation +=
            self.simulation.advance(generations, &mut Sampler::never(), observer)?;
        Ok(())
    }

    /// The board, counted from its own corner, or else the bounding box.
    pub fn area(&mut self) -> Result<Area> {
        match self.simulation.bounds() {
            Some(Bounds { width, height, .. }) => {
                Ok(Area { left: 0, top: 0, width: width as u64, height: height as u64 })
            }
            None => self.simulation.with_cells(|cells| cells.area()),
        }
    }

    pub fn density(&mut self, view: Viewport) -> Result<Vec<f32>> {
        self.simulation.with_cells(|cells| density(cells, view, &self.workers))
    }
}

/// The live cells in each pixel. One that a board's edge cuts counts as if it went on alike.
pub fn density(cells: CellsView<'_>, view: Viewport, workers: &Workers) -> Vec<f32> {
    let board = match cells {
        CellsView::Board(board) => board,
        CellsView::Pattern(pattern) => return Density::of_pattern(pattern, view).into_counts(),
        CellsView::Tree(tree) => return Density::of_tree(tree, view).into_counts(),
    };
    let weights = |start: i64, pixels: usize, length: usize| -> Vec<f32> {
        let side = i128::from(view.side);
        let edge = |pixel: i128| (i128::from(start) + pixel * side).clamp(0, length as i128);
        (0..pixels as i128)
            .map(|at| side as f32 / (edge(at + 1) - edge(at)).max(1) as f32)
            .collect()
    };
    let across = weights(view.left, view.columns, board.width());
    let mut counts = Density::of_board(board, view, workers).into_counts();
    for (row, down) in
        counts.chunks_mut(view.columns.max(1)).zip(weights(view.top, view.rows, board.height()))
    {
        row.iter_mut().zip(&across).for_each(|(count, across)| *count *= across * down);
    }
    counts
}
