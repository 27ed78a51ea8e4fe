//! The universe itself, and the life of its engine.

use crate::error::on_the_plane;
use crate::{Error, Result};
use std::fmt;
use swarlife_core::{
    AnyRule, Board, DeviceInfo, Engine, Isa, Observer, Plane, PlaneEngine, Sampler, Settings,
};
use swarlife_engines::{Entry, Unsupported};
use swarlife_formats::{Bounds, Cells, CellsView, Format, Metadata};

/// Cells in a world, bounded or infinite, with a rule and an engine to advance them.
///
/// On a board, x and y count from the top left cell. On the infinite plane they are Golly's. In both,
/// y grows downwards.
///
/// Looking at the cells takes `&mut self` and can fail, because an engine keeps them in a form of its
/// own, perhaps on a GPU.
pub struct Universe {
    state: State,
    bounds: Option<Bounds>,
    pub(crate) metadata: Metadata,
    format: Option<Format>,
    pub(crate) warnings: Vec<String>,
    pub(crate) notes: Vec<String>,
    pub(crate) entry: Entry,
    pub(crate) settings: Settings,
    pub(crate) last_run: EngineFacts,
}

enum State {
    /// No engine has the cells.
    Plain(Cells),
    OnBoard(Box<dyn Engine>),
    /// With a copy of its cells, from the first look after an advance until the next advance.
    OnPlane(Box<dyn PlaneEngine>, Option<Plane>),
    Lost,
}

/// What an engine says of itself, which is still wanted once it has stopped.
pub(crate) struct EngineFacts {
    pub name: String,
    pub device: Option<DeviceInfo>,
    pub isa: Isa,
    pub threads: usize,
    pub has_skipped_cells: bool,
}

/// Checks that the cells lie between the edges of any tube.
pub(crate) fn check_tube(metadata: &Metadata, cells: &Cells) -> Result<()> {
    let area = || Some(cells.view().area()).filter(|area| area.width > 0);
    Ok(metadata.tube.map_or(Ok(()), |tube| tube.check_holds(area()))?)
}

impl Universe {
    pub(crate) fn new(
        cells: Cells,
        metadata: Metadata,
        format: Option<Format>,
        entry: Entry,
        settings: Settings,
    ) -> Self {
        let last_run = EngineFacts {
            name: entry.name().to_owned(),
            device: None,
            isa: settings.isa,
            threads: 1,
            has_skipped_cells: false,
        };
        let bounds = cells.view().bounds(metadata.topology);
        let mut universe = Self {
            state: State::Plain(cells),
            bounds,
            metadata,
            format,
            warnings: Vec::new(),
            notes: Vec::new(),
            entry,
            settings,
            last_run,
        };
        if entry == swarlife_engines::auto()
            && universe.settings.device.names_a_gpu()
            && let Err(reason) = universe.is_supported_by(swarlife_engines::gpu())
        {
            universe.warnings.push(format!("{reason}; using the CPU"));
        }
        universe
    }

    /// Returns the entry of the engine that was asked for, which may be `auto`.
    #[doc(hidden)]
    pub fn entry(&self) -> Entry {
        self.entry
    }

    /// Returns the settings that its engine is given.
    #[doc(hidden)]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Returns a universe with the same rule, generation and engine, but with `cells`, which must
    /// suit its topology.
    #[doc(hidden)]
    pub fn with_other_cells(&self, cells: Cells) -> Self {
        Self::new(cells, self.metadata.clone(), self.format, self.entry, self.settings.clone())
    }

    /// The board's size and topology. None on the infinite plane.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bounds
    }

    /// The rule.
    pub fn rule(&self) -> AnyRule {
        self.metadata.any_rule()
    }

    /// The generation that the cells are at.
    pub fn generation(&self) -> u64 {
        self.metadata.generation
    }

    /// What goes with the cells in a file, such as its comments.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The format that it was read from, if it came from a file.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// What its user should be told about how it was made, such as that a file looks cut off.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// How its file was understood, where that is not obvious: such as that a title was skipped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The engine that ran last. For `auto`, that is the one that it chose.
    pub fn engine_name(&self) -> &str {
        &self.last_run.name
    }

    /// The GPU that it ran on last, or none for the CPU.
    pub fn device(&self) -> Option<&DeviceInfo> {
        self.last_run.device.as_ref()
    }

    /// The vector instructions that it ran on last.
    pub fn isa(&self) -> Isa {
        self.last_run.isa
    }

    /// False after an error that took the cells with it, such as a GPU's failure.
    pub fn has_cells(&self) -> bool {
        !matches!(self.state, State::Lost)
    }

    /// Checks that an engine runs this rule in this world.
    pub fn is_supported_by(&self, engine: Entry) -> Result<(), Unsupported> {
        match self.bounds {
            Some(_) => engine.supports(&self.settings),
            None => engine.supports_the_plane(&self.settings),
        }
    }

    /// Goes on with another engine.
    pub fn set_engine(&mut self, engine: Entry) -> Result<()> {
        self.is_supported_by(engine)?;
        self.stop()?;
        self.entry = engine;
        Ok(())
    }

    /// Advances by `generations`.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_observed(generations, &()).map(drop)
    }

    /// Advances by `generations`, or by fewer if `observer` stops it, and returns how many.
    /// [`Monitor`](crate::Monitor) and [`Deadline`](crate::Deadline) are observers.
    ///
    /// After an error, [`Universe::generation`] tells how far it came. The cells can still be
    /// looked at and saved, if it [has them](Universe::has_cells).
    pub fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        self.advance_sampled(generations, &mut Sampler::never(), observer)
    }

    /// Like [`Universe::advance_observed`], and gives `sampler` the populations that it asks for.
    /// That is much quicker than stopping to ask for each.
    pub fn advance_sampled(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64> {
        if self.generation().checked_add(generations).is_none() {
            return Err(Error::OutOfReach(
                "the last generation would be beyond 2^64 - 1".to_owned(),
            ));
        }
        self.start()?;
        let (outcome, explain): (_, fn(_) -> Error) = match &mut self.state {
            State::OnBoard(engine) => {
                (engine.try_advance(generations, sampler, observer), Error::from)
            }
            State::OnPlane(engine, copy) => {
                *copy = None;
                (engine.try_advance(generations, sampler, observer), on_the_plane)
            }
            _ => return Err(Error::CellsLost),
        };
        self.note_the_engine();
        match outcome.as_ref().map_or_else(|halt| halt.generations, |&done| Some(done)) {
            Some(done) => self.metadata.generation = self.generation().saturating_add(done),
            None => self.state = State::Lost,
        }
        outcome.map_err(|halt| explain(halt.error))
    }

    /// Gives the cells to the engine now. The first advance would do so, but this tells early
    /// whether it can be done. An engine that finds no memory or no GPU here loses the cells.
    pub fn start(&mut self) -> Result<()> {
        let entry = self.entry;
        match self.state {
            State::Plain(_) => self.is_supported_by(entry)?,
            State::Lost => return Err(Error::CellsLost),
            _ => return Ok(()),
        }
        Ok(self.start_with(
            |board, settings| entry.start(board, settings),
            |cells, settings| entry.start_on_plane(cells, settings),
        )?)
    }

    /// Starts whichever of two engines suits the world, if none is running. They need not be in the
    /// table of engines.
    #[doc(hidden)]
    pub fn start_with(
        &mut self,
        on_board: impl FnOnce(Board, &Settings) -> swarlife_core::Result<Box<dyn Engine>>,
        on_plane: impl FnOnce(Plane, &Settings) -> swarlife_core::Result<Box<dyn PlaneEngine>>,
    ) -> swarlife_core::Result<()> {
        let settings = &self.settings;
        self.state = match std::mem::replace(&mut self.state, State::Lost) {
            State::Plain(cells) => match cells.into_plane() {
                Ok(plane) => State::OnPlane(on_plane(plane, settings)?, None),
                Err(board) => State::OnBoard(on_board(board, settings)?),
            },
            other => other,
        };
        self.note_the_engine();
        Ok(())
    }

    /// Takes the cells back from the engine, and frees all else that it holds. A later advance
    /// starts it again.
    pub fn stop(&mut self) -> Result<()> {
        // This is the step that can fail, and then it leaves the engine in place.
        self.view()?;
        self.state = match std::mem::replace(&mut self.state, State::Lost) {
            State::OnBoard(engine) => State::Plain(Cells::Board(engine.try_into_board()?)),
            State::OnPlane(_, Some(cells)) => State::Plain(cells.into()),
            other => other,
        };
        Ok(())
    }

    /// The cells as they are now, in whichever form they have. A board is not copied.
    pub fn view(&mut self) -> Result<CellsView<'_>> {
        if let State::OnBoard(engine) = &mut self.state
            && let Err(error) = engine.try_board()
        {
            self.state = State::Lost;
            return Err(error.into());
        }
        Ok(match &mut self.state {
            State::Plain(cells) => cells.view(),
            State::OnBoard(engine) => CellsView::Board(engine.try_board()?),
            State::OnPlane(engine, copy) => match copy {
                Some(cells) => (&*cells).into(),
                None => (&*copy.insert(engine.cells().map_err(on_the_plane)?)).into(),
            },
            State::Lost => return Err(Error::CellsLost),
        })
    }

    /// The number of live cells.
    pub fn population(&mut self) -> Result<u128> {
        match &mut self.state {
            State::Plain(cells) => Ok(cells.view().population(&self.settings.workers)),
            State::OnBoard(engine) => Ok(engine.try_population()?.into()),
            State::OnPlane(engine, _) => engine.population().map_err(on_the_plane),
            State::Lost => Err(Error::CellsLost),
        }
    }

    fn note_the_engine(&mut self) {
        let (name, device, isa, threads, has_skipped_cells) = match &self.state {
            State::OnBoard(it) => {
                (it.name(), it.device().cloned(), it.isa(), it.threads(), it.has_skipped_cells())
            }
            State::OnPlane(it, _) => (it.name(), None, it.isa(), it.threads(), true),
            _ => return,
        };
        self.last_run =
            EngineFacts { name: name.to_owned(), device, isa, threads, has_skipped_cells };
    }
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let world = crate::world_names::world_name(self.bounds);
        write!(f, "Universe({world}, {}, generation {})", self.rule(), self.generation())
    }
}
