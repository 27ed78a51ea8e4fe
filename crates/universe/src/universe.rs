//! [`Universe`], and the passing of its cells to an engine and back.
//!
//! The cells are held either by the universe or by a running engine, and [`CellStorage`] says
//! which. [`Universe::start`] gives them to an engine, [`Universe::view`] borrows them from
//! whichever has them, and [`Universe::stop`] takes them back. Start reading at
//! [`Universe::advance_sampled`].

use crate::error::on_the_plane;
use crate::{Error, Result};
use std::fmt;
use swarlife_core::{
    AnyRule, Board, DeviceInfo, Engine, Halt, Isa, Noise, Observer, Plane, PlaneEngine, Sampler,
    Settings,
};
use swarlife_engines::{Entry, Unsupported};
use swarlife_formats::{Bounds, Cells, CellsView, Format, Metadata};

/// Cells in a world, bounded or infinite, with a rule and an engine to advance them.
///
/// On a board, x and y count from the top left cell. On the infinite plane they are Golly's. In both,
/// y grows downwards.
///
/// Under a rule with more than two states, a cell counts as *live* if its state is not 0.
///
/// Looking at the cells takes `&mut self` and can fail, because an engine keeps them in a form of its
/// own, perhaps on a GPU.
pub struct Universe {
    storage: CellStorage,
    bounds: Option<Bounds>,
    pub(crate) metadata: Metadata,
    format: Option<Format>,
    pub(crate) warnings: Vec<String>,
    pub(crate) notes: Vec<String>,
    pub(crate) entry: Entry,
    pub(crate) settings: Settings,
    pub(crate) last_run: EngineFacts,
}

/// The place where a universe's cells are kept at the moment.
enum CellStorage {
    /// No engine is running, and the universe holds the cells itself.
    Plain(Cells),
    /// An engine for bounded boards holds the cells.
    OnBoard(Box<dyn Engine>),
    /// An engine for the infinite plane holds the cells. The second field caches a copy of them,
    /// from the first time that they are read after an advance until the next advance.
    OnPlane(Box<dyn PlaneEngine>, Option<Plane>),
    /// The engine failed, and the cells could not be recovered.
    Lost,
}

/// The facts that an engine reports about itself, which are kept after it has stopped.
pub(crate) struct EngineFacts {
    pub name: String,
    pub device: Option<DeviceInfo>,
    pub isa: Isa,
    pub threads: usize,
    pub has_skipped_cells: bool,
}

/// Checks that the cells lie between the edges of the world, if it is infinite in only one
/// direction.
pub(crate) fn check_tube(metadata: &Metadata, cells: &Cells) -> Result<()> {
    let Some(tube) = metadata.tube else { return Ok(()) };
    let area = cells.view().area();
    Ok(tube.check_holds((area.width > 0).then_some(area))?)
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
            storage: CellStorage::Plain(cells),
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

    /// Returns the engine that was asked for, which may be `auto`, as its entry in the table of
    /// engines.
    #[doc(hidden)]
    pub fn entry(&self) -> Entry {
        self.entry
    }

    /// Returns the settings that are given to the universe's engine.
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

    /// Returns the board's size and topology, or `None` on the infinite plane.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bounds
    }

    /// Returns the rule under which the cells are advanced.
    pub fn rule(&self) -> AnyRule {
        self.metadata.any_rule()
    }

    /// Returns the random updates and flips with which the cells are advanced.
    pub fn noise(&self) -> Noise {
        self.metadata.noise
    }

    /// Returns the number of the current generation.
    pub fn generation(&self) -> u64 {
        self.metadata.generation
    }

    /// Returns the information that is saved with the cells in a file, such as comments.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// Returns the format of the file that the universe was read from, if there was one.
    pub fn format(&self) -> Option<Format> {
        self.format
    }

    /// Returns the warnings that arose while the universe was made, such as that its file looks cut
    /// off. They should be shown to the user.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Returns notes on how the universe's file was understood, where that is not obvious. One
    /// example is that a title was skipped.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Returns the name of the engine that ran last. For `auto`, that is the engine that it chose.
    pub fn engine_name(&self) -> &str {
        &self.last_run.name
    }

    /// Returns the GPU that the engine last ran on, or `None` for the CPU.
    pub fn device(&self) -> Option<&DeviceInfo> {
        self.last_run.device.as_ref()
    }

    /// Returns the instruction set that the engine last used.
    pub fn isa(&self) -> Isa {
        self.last_run.isa
    }

    /// Returns whether the universe still has its cells. They can be lost in an error such as a
    /// GPU's failure.
    pub fn has_cells(&self) -> bool {
        !matches!(self.storage, CellStorage::Lost)
    }

    /// Checks that an engine runs this rule with this topology.
    pub fn is_supported_by(&self, engine: Entry) -> Result<(), Unsupported> {
        match self.bounds {
            Some(_) => engine.supports(&self.settings),
            None => engine.supports_the_plane(&self.settings),
        }
    }

    /// Stops the current engine, and chooses `engine` for later advances.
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
    /// After an error, [`Universe::generation`] tells how far the run came. The cells can still be
    /// looked at and saved, if the universe [has them](Universe::has_cells).
    pub fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        self.advance_sampled(generations, &mut Sampler::never(), observer)
    }

    /// Advances like [`Universe::advance_observed`], and gives `sampler` the populations that it
    /// asks for on the way. That is much quicker than stopping the engine to ask for each.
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
        let (outcome, explain): (_, fn(_) -> Error) = match &mut self.storage {
            CellStorage::OnBoard(engine) => {
                (engine.try_advance(generations, sampler, observer), Error::from)
            }
            CellStorage::OnPlane(engine, copy) => {
                *copy = None;
                (engine.try_advance(generations, sampler, observer), on_the_plane)
            }
            _ => return Err(Error::CellsLost),
        };
        self.record_engine_facts();
        match outcome {
            Ok(done) | Err(Halt { generations: Some(done), .. }) => {
                self.metadata.generation = self.generation().saturating_add(done);
            }
            Err(_) => self.storage = CellStorage::Lost,
        }
        outcome.map_err(|halt| explain(halt.error))
    }

    /// Starts the engine and gives it the cells. The first advance would do so anyway, but this
    /// call reports a failure early. If the engine finds no memory or no GPU here, the cells are
    /// lost.
    pub fn start(&mut self) -> Result<()> {
        let entry = self.entry;
        match self.storage {
            CellStorage::Plain(_) => self.is_supported_by(entry)?,
            CellStorage::Lost => return Err(Error::CellsLost),
            _ => return Ok(()),
        }
        Ok(self.start_with(
            |board, settings| entry.start(board, settings),
            |cells, settings| entry.start_on_plane(cells, settings),
        )?)
    }

    /// Starts an engine with `on_board` or `on_plane`, whichever suits the world, unless one is
    /// already running. The engine need not be in the table of engines.
    #[doc(hidden)]
    pub fn start_with(
        &mut self,
        on_board: impl FnOnce(Board, &Settings) -> swarlife_core::Result<Box<dyn Engine>>,
        on_plane: impl FnOnce(Plane, &Settings) -> swarlife_core::Result<Box<dyn PlaneEngine>>,
    ) -> swarlife_core::Result<()> {
        self.settings.generation = self.generation();
        let settings = &self.settings;
        self.storage = match std::mem::replace(&mut self.storage, CellStorage::Lost) {
            CellStorage::Plain(cells) => match cells.into_plane() {
                Ok(plane) => CellStorage::OnPlane(on_plane(plane, settings)?, None),
                Err(board) => CellStorage::OnBoard(on_board(board, settings)?),
            },
            other => other,
        };
        self.record_engine_facts();
        Ok(())
    }

    /// Takes the cells back from the engine, and frees everything else that the engine holds. A
    /// later advance starts the engine again.
    pub fn stop(&mut self) -> Result<()> {
        // Reading the cells is the step that can fail, so it is done while the engine is in place.
        self.view()?;
        self.storage = match std::mem::replace(&mut self.storage, CellStorage::Lost) {
            CellStorage::OnBoard(engine) => {
                CellStorage::Plain(Cells::Board(engine.try_into_board()?))
            }
            CellStorage::OnPlane(_, Some(cells)) => CellStorage::Plain(cells.into()),
            other => other,
        };
        Ok(())
    }

    /// Stops the engine, and borrows the cells in order to change them.
    pub(crate) fn cells_mut(&mut self) -> Result<&mut Cells> {
        self.stop()?;
        match &mut self.storage {
            CellStorage::Plain(cells) => Ok(cells),
            _ => Err(Error::CellsLost),
        }
    }

    /// Borrows the current cells, in whichever form they are stored. A board is not copied.
    pub fn view(&mut self) -> Result<CellsView<'_>> {
        if let CellStorage::OnBoard(engine) = &mut self.storage
            && let Err(error) = engine.try_board()
        {
            self.storage = CellStorage::Lost;
            return Err(error.into());
        }
        Ok(match &mut self.storage {
            CellStorage::Plain(cells) => cells.view(),
            CellStorage::OnBoard(engine) => CellsView::Board(engine.try_board()?),
            CellStorage::OnPlane(engine, copy) => match copy {
                Some(cells) => (&*cells).into(),
                None => (&*copy.insert(engine.cells().map_err(on_the_plane)?)).into(),
            },
            CellStorage::Lost => return Err(Error::CellsLost),
        })
    }

    /// Returns the number of live cells.
    pub fn population(&mut self) -> Result<u128> {
        match &mut self.storage {
            CellStorage::Plain(cells) => Ok(cells.view().population(&self.settings.workers)),
            CellStorage::OnBoard(engine) => Ok(engine.try_population()?.into()),
            CellStorage::OnPlane(engine, _) => engine.population().map_err(on_the_plane),
            CellStorage::Lost => Err(Error::CellsLost),
        }
    }

    /// Updates `last_run` from the running engine, if there is one.
    fn record_engine_facts(&mut self) {
        let (name, device, isa, threads, has_skipped_cells) = match &self.storage {
            CellStorage::OnBoard(it) => {
                (it.name(), it.device().cloned(), it.isa(), it.threads(), it.has_skipped_cells())
            }
            CellStorage::OnPlane(it, _) => (it.name(), None, it.isa(), it.threads(), true),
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
