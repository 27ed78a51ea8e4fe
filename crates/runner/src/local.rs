//! Cells that are all in this process.

use crate::args::WorldArguments;
use crate::output::Destination;
use crate::world::World;
use crate::{Backend, Census, Method, Simulation};
use anyhow::{Result, bail};
use swarlife_core::{
    Board, Digest, Engine, Observer, Pattern, Plane, PlaneEngine, Sampler, Settings,
};
use swarlife_engines::Entry;
use swarlife_formats::{Bounds, Cells, CellsView, Format, Metadata};

pub struct OneProcess;

impl Backend for OneProcess {
    type Cells = Cells;
    type Simulation = Local;

    fn load(&self, world: &WorldArguments, settings: &Settings) -> Result<World> {
        World::load(world, &settings.workers)
    }

    fn start(&self, cells: Cells, engine: Entry, settings: &Settings) -> Result<Local> {
        let supports = |engine: Entry| match cells {
            Cells::Board(_) => engine.supports(settings),
            _ => engine.supports_the_plane(settings),
        };
        supports(engine)?;
        if let Some(reason) = supports(swarlife_engines::gpu())
            .err()
            .filter(|_| settings.device.names_a_gpu() && engine.can_use_a_gpu())
        {
            crate::messages::say(format_args!("warning: {reason}; using the CPU"));
        }
        let cells = match cells {
            Cells::Board(board) => {
                return Ok(Local::on_board(board, settings, |board| {
                    engine.start(board, settings)
                })?);
            }
            Cells::Pattern(pattern) => Plane::Pattern(pattern),
            Cells::Tree(tree) => Plane::Tree(tree),
        };
        Ok(Local::on_plane(engine.start_on_plane(cells, settings)?, settings))
    }
}

pub struct Local {
    state: State,
    bounds: Option<Bounds>,
    settings: Settings,
}

enum State {
    Board(Box<dyn Engine>),
    Plane(Box<dyn PlaneEngine>),
    Stopped(Cells, Method),
}

impl Local {
    pub fn on_board(
        board: Board,
        settings: &Settings,
        start: impl FnOnce(Board) -> swarlife_core::Result<Box<dyn Engine>>,
    ) -> swarlife_core::Result<Self> {
        let bounds = CellsView::Board(&board).bounds(settings.topology);
        Ok(Self { state: State::Board(start(board)?), bounds, settings: settings.clone() })
    }

    pub fn on_plane(engine: Box<dyn PlaneEngine>, settings: &Settings) -> Self {
        Self { state: State::Plane(engine), bounds: None, settings: settings.clone() }
    }

    /// Shows `look` the cells as they are now.
    pub fn with_cells<R>(&mut self, look: impl FnOnce(CellsView<'_>) -> R) -> Result<R> {
        Ok(match &mut self.state {
            State::Board(engine) => look(CellsView::Board(engine.try_board()?)),
            State::Plane(engine) => look((&engine.cells()?).into()),
            State::Stopped(cells, _) => look(cells.view()),
        })
    }
}

impl Simulation for Local {
    fn bounds(&self) -> Option<Bounds> {
        self.bounds
    }

    fn advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        Ok(match &mut self.state {
            State::Board(engine) => engine.advance_sampled(generations, sampler, observer)?,
            State::Plane(engine) => engine.advance_sampled(generations, sampler, observer)?,
            State::Stopped(..) => bail!("the engine has stopped"),
        })
    }

    fn smallest_period(&mut self, multiple: u64) -> Result<Option<u64>> {
        let State::Board(engine) = &mut self.state else { return Ok(None) };
        Ok(swarlife_engines::smallest_period(engine.try_board()?, &self.settings, multiple)?)
    }

    fn stop(&mut self) -> Result<()> {
        let method = self.method();
        let cells = match &mut self.state {
            State::Stopped(..) => return Ok(()),
            State::Plane(engine) => engine.cells()?.into(),
            // A GPU that fails must stay in place, or the stand-in below would pass for the cells.
            State::Board(engine) => {
                engine.try_board().map(|_| Cells::Pattern(Pattern::default()))?
            }
        };
        let running = std::mem::replace(&mut self.state, State::Stopped(cells, method.clone()));
        if let State::Board(engine) = running {
            self.state = State::Stopped(Cells::Board(engine.try_into_board()?), method);
        }
        Ok(())
    }

    fn method(&self) -> Method {
        let (name, isa, threads, has_skipped_cells) = match &self.state {
            State::Board(engine) => {
                (engine.name(), engine.isa(), engine.threads(), engine.has_skipped_cells())
            }
            State::Plane(engine) => (engine.name(), engine.isa(), engine.threads(), true),
            State::Stopped(_, method) => return method.clone(),
        };
        let device = match &self.state {
            State::Board(engine) => engine.device().cloned(),
            _ => None,
        };
        Method { engine: name.to_owned(), device, isa, threads, ranks: None, has_skipped_cells }
    }

    fn digest(&mut self) -> Result<Digest> {
        let workers = self.settings.workers.clone();
        Ok(self.with_cells(|cells| cells.digest(&workers))??)
    }

    fn census(&mut self) -> Result<Census> {
        let workers = self.settings.workers.clone();
        self.with_cells(|cells| Census {
            population: cells.population(&workers),
            area: cells.area(),
        })
    }

    fn write(&mut self, to: &Destination, format: Format, metadata: &Metadata) -> Result<()> {
        self.with_cells(|cells| {
            to.write(|out| swarlife_formats::write(out, format, cells, metadata))
        })?
    }
}
