//! [`Builder`], which collects the choices of rule, world and engine, and then makes a universe.

use crate::printing::name_of;
use crate::rule_search::complete_read_options;
use crate::states::{check_states, put_in_pattern, put_on_board};
use crate::universe::check_tube;
use crate::{Error, Result, Universe};
use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use swarlife_core::{
    AnyRule, Board, Device, Isa, Noise, Pattern, Settings, Soup, Topology, Tube, Workers,
};
use swarlife_engines::Entry;
use swarlife_formats::{Cells, CellsView, Format, Metadata, ReadOptions};

/// A set of choices for a new simulation: its rule, size, topology, engine and device. One of
/// [`open`](Self::open), [`read`](Self::read), [`named`](Self::named), [`soup`](Self::soup),
/// [`points`](Self::points) and [`cells`](Self::cells) then makes the [`Universe`].
///
/// Whatever is not chosen comes from the file. Otherwise the default is Life on a plane, with the
/// `auto` engine on every core, and on a GPU if that is faster.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    world: ReadOptions,
    rule: Option<AnyRule>,
    generation: Option<u64>,
    noise: NoiseChoices,
    pub(crate) engine: Entry,
    pub(crate) settings: Settings,
}

/// The settings of random updates and flips that a user has given. Each that is `None` keeps the value
/// that a snapshot has, or else the default.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct NoiseChoices {
    pub update_probability: Option<f64>,
    pub flip_probability: Option<f64>,
    pub seed: Option<u64>,
}

impl NoiseChoices {
    /// Returns `noise` with the given settings in place of its own. Fails if a probability is not from 0
    /// to 1.
    pub fn applied_to(self, noise: Noise) -> Result<Noise> {
        Ok(noise
            .with_seed(self.seed.unwrap_or(noise.seed()))
            .with_update_probability(self.update_probability.unwrap_or(noise.update_probability()))?
            .with_flip_probability(self.flip_probability.unwrap_or(noise.flip_probability()))?)
    }
}

impl Universe {
    /// Returns a [`Builder`], with which to choose a rule, a size, a topology, an engine or a
    /// device, or to make a universe from cells that are not in a file.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Reads a file in any format, with the rule and the size and topology that it gives.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::builder().open(path)
    }
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            world: ReadOptions::default(),
            rule: None,
            generation: None,
            noise: NoiseChoices::default(),
            engine: swarlife_engines::auto(),
            settings: Settings::default().with_device(Device::Auto),
        }
    }
}

impl Builder {
    /// Sets the rule, which overrides a file's own.
    pub fn rule(self, rule: AnyRule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// Adds a folder in which to look for `Name.rule` when a pattern file's rule is called `Name`.
    ///
    /// The search starts in the pattern file itself and in its own folder. Then come the folders that
    /// are added here, in order, those in the environment variable `SWARLIFE_RULES`, and last the
    /// built-in names.
    pub fn rule_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.world.rule_folders.push(folder.into());
        self
    }

    /// Reads a file under a History rule, such as LifeHistory, with all seven states. Otherwise such a
    /// file is read under the two-state rule, if it can be.
    pub fn keep_marks(mut self) -> Self {
        self.world.keep_marks = true;
        self
    }

    /// Chooses a world that is bounded in one direction and infinite in the other. Its coordinates
    /// are those of the infinite plane. As with a rule's suffix, a file's own rule is then not
    /// used.
    pub fn tube(mut self, tube: Tube) -> Self {
        let mut world = self.world.given_rule().unwrap_or_default();
        world.bounds = None;
        world.tube = Some(tube);
        self.world.world_rule = Some(world);
        self
    }

    /// Chooses a bounded board of this size. A file's pattern is centred on the board.
    pub fn size(mut self, width: usize, height: usize) -> Self {
        self.world.size = Some((width, height));
        self
    }

    /// Sets how the board's edges are joined.
    pub fn topology(mut self, topology: Topology) -> Self {
        self.world.topology = Some(topology);
        self.world.infinite = false;
        self
    }

    /// Chooses the infinite plane, even for cells that come with bounds. A board's cells are
    /// centred on the origin.
    pub fn infinite(mut self) -> Self {
        self.world.infinite = true;
        self
    }

    /// Sets all the options for reading a file at once. Besides the world, they cover its format,
    /// its live characters, where its pattern goes and whether it is clipped. They replace any size,
    /// topology, rule folders and [`keep_marks`](Self::keep_marks) that were chosen earlier.
    pub fn read_options(self, world: ReadOptions) -> Self {
        Self { world, ..self }
    }

    /// Sets the number of the first generation, in place of 0 or of a file's own.
    pub fn generation(self, generation: u64) -> Self {
        Self { generation: Some(generation), ..self }
    }

    /// Sets the random updates and flips, in place of a snapshot's own. They need a bounded board, and a
    /// rule with two states and range 1.
    pub fn noise(self, noise: Noise) -> Self {
        self.noise_choices(NoiseChoices {
            update_probability: Some(noise.update_probability()),
            flip_probability: Some(noise.flip_probability()),
            seed: Some(noise.seed()),
        })
    }

    /// Sets some of the settings of random updates and flips, and leaves the others as a snapshot has them.
    #[doc(hidden)]
    pub fn noise_choices(self, noise: NoiseChoices) -> Self {
        Self { noise, ..self }
    }

    /// Sets the engine, such as `"hashlife".parse()?`. All engines give the same cells.
    pub fn engine(self, engine: Entry) -> Self {
        Self { engine, ..self }
    }

    /// Sets which GPU, if any, the engine may use.
    pub fn device(self, device: Device) -> Self {
        Self { settings: self.settings.with_device(device), ..self }
    }

    /// Sets the greatest number of threads to use.
    pub fn threads(self, count: NonZeroUsize) -> Self {
        self.workers(Workers::new(count))
    }

    /// Sets the thread pool. Sharing one pool among universes saves starting one for each.
    pub fn workers(self, workers: Workers) -> Self {
        Self { settings: self.settings.with_workers(workers), ..self }
    }

    /// Sets the instruction set, such as AVX2, that the engine uses.
    pub fn isa(self, isa: Isa) -> Self {
        Self { settings: self.settings.with_isa(isa), ..self }
    }

    /// Limits the bytes that an engine may use for the structures that grow with a pattern: tiles,
    /// nodes and sets of cells.
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { settings: self.settings.with_max_memory(Some(bytes)), ..self }
    }

    /// Copies the device, threads, instruction set and memory limit from `settings`. Its rule and
    /// topology are ignored.
    pub fn machine(self, settings: &Settings) -> Self {
        Self { settings: settings.clone(), ..self }
    }

    /// Reads a file in any format, gzipped or not.
    pub fn open(mut self, path: impl AsRef<Path>) -> Result<Universe> {
        let path = path.as_ref();
        let file =
            File::open(path).map_err(|cause| Error::Open { path: path.to_owned(), cause })?;
        self.world.format_hint = self.world.format_hint.or(Format::from_path(path));
        self.read_from(file, &name_of(path), Some(path))
    }

    /// Reads the content of a file from `source`, such as `rle.as_bytes()`. Errors and warnings
    /// refer to the source as `name`.
    pub fn read(self, source: impl Read, name: &str) -> Result<Universe> {
        self.read_from(source, name, None)
    }

    /// Does what [`Builder::read`] does, for content that may come from the file at `path`.
    fn read_from(self, source: impl Read, name: &str, path: Option<&Path>) -> Result<Universe> {
        let document = swarlife_formats::read(source, &complete_read_options(self.options(), path))
            .map_err(|cause| Error::Read { name: name.to_owned(), cause })?;
        let mut universe = self.finish(document.cells, document.metadata, Some(document.format))?;
        let named = |message: &String| format!("{name}: {message}");
        universe.warnings.extend(document.warnings.iter().map(named));
        universe.notes.extend(document.notes.iter().map(named));
        Ok(universe)
    }

    /// Makes a universe with a random board. Fails unless a [`size`](Self::size) has been chosen.
    /// The live cells are in state 1, however many states the rule has.
    pub fn soup(self, soup: Soup) -> Result<Universe> {
        let (width, height) =
            self.board_size().ok_or_else(|| Error::Invalid("a soup needs a size".to_owned()))?;
        let board = soup.board(width, height, &self.settings.workers)?;
        self.cells(Cells::Board(board))
    }

    /// Makes a universe whose live cells are at these x and y coordinates. With a
    /// [`size`](Self::size) they are on a board, and count from its top left corner. Otherwise they
    /// are on the infinite plane.
    pub fn points(self, points: impl IntoIterator<Item = (i64, i64)>) -> Result<Universe> {
        self.points_with_states(points.into_iter().map(|(x, y)| (x, y, 1)))
    }

    /// Makes a universe from the x, the y and the state of each cell, as [`points`](Self::points) does
    /// for cells in state 1. If a cell is listed twice, the later state counts.
    pub fn points_with_states(
        self,
        points: impl IntoIterator<Item = (i64, i64, u8)>,
    ) -> Result<Universe> {
        let Some((width, height)) = self.board_size().filter(|_| !self.is_unbounded()) else {
            let mut pattern = Pattern::default();
            for (x, y, state) in points {
                put_in_pattern(&mut pattern, x, y, state)?;
            }
            return self.cells(Cells::Pattern(pattern));
        };
        let mut board = Board::new(width, height)?;
        for (x, y, state) in points {
            if (0..width as i64).contains(&x) && (0..height as i64).contains(&y) {
                put_on_board(&mut board, x as usize, y as usize, state)?;
            } else if !self.world.clip {
                return Err(Error::Invalid(format!(
                    "the cell at x = {x}, y = {y} is outside the {width}x{height} board"
                )));
            }
        }
        self.cells(Cells::Board(board))
    }

    /// Makes a universe that takes over a board, or cells on the infinite plane, without copying
    /// them. Fails if a cell is in a state that the rule lacks.
    pub fn cells(self, cells: Cells) -> Result<Universe> {
        let given = self.options().given_rule().unwrap_or_default();
        let topology = given.bounds.map(|it| it.topology).or(self.world.topology);
        let mut metadata = Metadata::default();
        metadata.set_world(&given);
        metadata.topology = topology.unwrap_or_default();
        metadata.tube = if self.world.infinite { None } else { given.tube };
        let is_unbounded = self.is_unbounded();
        let cells = match (cells, self.board_size()) {
            (Cells::Board(board), _) if is_unbounded => {
                let area = CellsView::Board(&board).area();
                Cells::Pattern(Pattern::from_board(&board, area.left, area.top)?)
            }
            (Cells::Board(board), size)
                if size.is_none_or(|size| size == (board.width(), board.height())) =>
            {
                metadata.topology.check_size(board.width(), board.height())?;
                Cells::Board(board)
            }
            (cells @ (Cells::Pattern(_) | Cells::Tree(_)), size)
                if is_unbounded || (size.is_none() && topology.is_none()) =>
            {
                cells
            }
            _ => {
                return Err(Error::Invalid(
                    "these cells are not a board of the chosen size".to_owned(),
                ));
            }
        };
        self.finish(cells, metadata, None)
    }

    /// Forgets the chosen size, so that a board of any size is taken as it is. A rule's suffix still counts.
    #[doc(hidden)]
    pub fn without_size(mut self) -> Self {
        self.world.size = None;
        self
    }

    /// Returns whether the chosen world is infinite in one or both directions.
    fn is_unbounded(&self) -> bool {
        self.world.infinite || self.world.given_rule().is_some_and(|given| given.tube.is_some())
    }

    /// Returns the width and height from the rule's suffix, such as `:T100,80`, or else those that
    /// were chosen.
    pub(crate) fn board_size(&self) -> Option<(usize, usize)> {
        let suffix = self.world.given_rule().and_then(|given| given.bounds);
        suffix.map(|bounds| (bounds.width, bounds.height)).or(self.world.size)
    }

    /// Returns the options for reading a file, with the chosen rule merged into them.
    fn options(&self) -> ReadOptions {
        let mut options = self.world.clone();
        if let Some(rule) = &self.rule {
            let mut world = options.given_rule().unwrap_or_default();
            world.rule = rule.clone();
            options.world_rule = Some(world);
        }
        options
    }

    /// Makes the universe, after checking the instruction set, the cells' states, and that the cells lie
    /// between the world's edges if it is infinite in only one direction.
    fn finish(
        self,
        cells: Cells,
        mut metadata: Metadata,
        format: Option<Format>,
    ) -> Result<Universe> {
        self.settings.check_isa()?;
        metadata.generation = self.generation.unwrap_or(metadata.generation);
        metadata.noise = self.noise.applied_to(metadata.noise)?;
        let mut settings = metadata.applied_to(self.settings);
        settings.noise = metadata.noise;
        if metadata.noise.has_effect() {
            let Cells::Board(board) = &cells else {
                return Err(Error::Invalid(
                    "noise needs a bounded board, and cannot run in an infinite world".into(),
                ));
            };
            settings.check_board(board.width(), board.height())?;
        }
        check_tube(&metadata, &cells)?;
        check_states(cells.view(), &metadata.any_rule())?;
        Ok(Universe::new(cells, metadata, format, self.engine, settings))
    }
}
