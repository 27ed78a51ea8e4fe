//! The choices that are made before there are cells.

use crate::printing::name_of;
use crate::universe::check_tube;
use crate::{Error, Result, Universe};
use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::Path;
use swarlife_core::{
    AnyRule, Board, Device, Isa, Pattern, Settings, Soup, Topology, Tube, Workers,
};
use swarlife_engines::Entry;
use swarlife_formats::{Cells, CellsView, Format, Metadata, ReadOptions};

/// Chooses a rule, a world, an engine and a device. One of [`open`](Self::open),
/// [`read`](Self::read), [`soup`](Self::soup), [`points`](Self::points) and
/// [`cells`](Self::cells) then makes the [`Universe`].
///
/// What is not chosen comes from the file, or else is Life on a plane, with `auto` on every core
/// and on a GPU if that pays.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    world: ReadOptions,
    rule: Option<AnyRule>,
    generation: Option<u64>,
    pub(crate) engine: Entry,
    pub(crate) settings: Settings,
}

impl Universe {
    /// For choosing a rule, a world, an engine or a device, and for cells that are not in a file.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Reads a file in any format, with the rule and the world that it gives.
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
            engine: swarlife_engines::auto(),
            settings: Settings::default().with_device(Device::Auto),
        }
    }
}

impl Builder {
    /// The rule, in place of a file's own.
    pub fn rule(self, rule: AnyRule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// A world that is bounded one way and infinite the other. Its cells count as on the infinite plane.
    /// As with a rule's suffix, a file's own rule is then not used.
    pub fn tube(mut self, tube: Tube) -> Self {
        let mut world = self.world.given_rule().unwrap_or_default();
        (world.bounds, world.tube) = (None, Some(tube));
        self.world.world_rule = Some(world);
        self
    }

    /// A bounded board of this size. A file's pattern is centred on it.
    pub fn size(mut self, width: usize, height: usize) -> Self {
        self.world.size = Some((width, height));
        self
    }

    /// How the board's edges are joined.
    pub fn topology(mut self, topology: Topology) -> Self {
        (self.world.topology, self.world.infinite) = (Some(topology), false);
        self
    }

    /// The infinite plane, even for cells that come with bounds. A board is centred on the origin.
    pub fn infinite(mut self) -> Self {
        self.world.infinite = true;
        self
    }

    /// All that can be said about a file at once: also its format, its live characters, where its
    /// pattern goes and whether it is clipped. It replaces the size and topology so far.
    pub fn read_options(self, world: ReadOptions) -> Self {
        Self { world, ..self }
    }

    /// The number of the first generation, in place of 0 or of a file's own.
    pub fn generation(self, generation: u64) -> Self {
        Self { generation: Some(generation), ..self }
    }

    /// The engine, such as `"hashlife".parse()?`. All give the same cells.
    pub fn engine(self, engine: Entry) -> Self {
        Self { engine, ..self }
    }

    /// The GPU that the engine may use.
    pub fn device(self, device: Device) -> Self {
        Self { settings: self.settings.with_device(device), ..self }
    }

    /// The most threads to use.
    pub fn threads(self, count: NonZeroUsize) -> Self {
        self.workers(Workers::new(count))
    }

    /// A pool of threads that is shared with other universes, which saves starting one for each.
    pub fn workers(self, workers: Workers) -> Self {
        Self { settings: self.settings.with_workers(workers), ..self }
    }

    /// The vector instructions.
    pub fn isa(self, isa: Isa) -> Self {
        Self { settings: self.settings.with_isa(isa), ..self }
    }

    /// The most bytes for what grows with a pattern: tiles, nodes and sets.
    pub fn max_memory(self, bytes: u64) -> Self {
        Self { settings: self.settings.with_max_memory(Some(bytes)), ..self }
    }

    /// The device, threads, instructions and limit on memory of `settings`, but not its rule and topology.
    pub fn machine(self, settings: &Settings) -> Self {
        Self { settings: settings.clone(), ..self }
    }

    /// Reads a file in any format, gzipped or not.
    pub fn open(mut self, path: impl AsRef<Path>) -> Result<Universe> {
        let path = path.as_ref();
        let file =
            File::open(path).map_err(|cause| Error::Open { path: path.to_owned(), cause })?;
        self.world.format_hint = self.world.format_hint.or(Format::from_path(path));
        self.read(file, &name_of(path))
    }

    /// Reads the content of a file, such as `rle.as_bytes()`. Messages call it `name`.
    pub fn read(self, source: impl Read, name: &str) -> Result<Universe> {
        let document = swarlife_formats::read(source, &self.options())
            .map_err(|cause| Error::Read { name: name.to_owned(), cause })?;
        let mut universe = self.finish(document.cells, document.metadata, Some(document.format))?;
        let named = |message: &String| format!("{name}: {message}");
        universe.warnings.extend(document.warnings.iter().map(named));
        universe.notes.extend(document.notes.iter().map(named));
        Ok(universe)
    }

    /// A random board. It needs a [`size`](Self::size).
    pub fn soup(self, soup: Soup) -> Result<Universe> {
        let (width, height) =
            self.board_size().ok_or_else(|| Error::Invalid("a soup needs a size".to_owned()))?;
        let board = soup.board(width, height, &self.settings.workers)?;
        self.cells(Cells::Board(board))
    }

    /// Live cells by their x and y: on a board if there is a [`size`](Self::size), counted from its
    /// top left corner, and else on the infinite plane.
    pub fn points(self, points: impl IntoIterator<Item = (i64, i64)>) -> Result<Universe> {
        let Some((width, height)) = self.board_size().filter(|_| !self.is_unbounded()) else {
            let mut pattern = Pattern::default();
            points
                .into_iter()
                .try_for_each(|(x, y)| pattern.add(x, y, 1))
                .map_err(crate::error::on_the_plane)?;
            return self.cells(Cells::Pattern(pattern));
        };
        let mut board = Board::new(width, height)?;
        for (x, y) in points {
            if (0..width as i64).contains(&x) && (0..height as i64).contains(&y) {
                board.set(x as usize, y as usize, true);
            } else if !self.world.clip {
                return Err(Error::Invalid(format!(
                    "the cell at x = {x}, y = {y} is outside the {width}x{height} board"
                )));
            }
        }
        self.cells(Cells::Board(board))
    }

    /// Takes over a board, or cells on the infinite plane, with no copy.
    pub fn cells(self, cells: Cells) -> Result<Universe> {
        let given = self.options().given_rule().unwrap_or_default();
        let topology = given.bounds.map(|it| it.topology).or(self.world.topology);
        let mut metadata = Metadata::default();
        metadata.set_world(&given);
        (metadata.topology, metadata.tube) =
            (topology.unwrap_or_default(), given.tube.filter(|_| !self.world.infinite));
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

    /// Whether it is the infinite plane or a tube.
    fn is_unbounded(&self) -> bool {
        self.world.infinite || self.world.given_rule().is_some_and(|given| given.tube.is_some())
    }

    pub(crate) fn board_size(&self) -> Option<(usize, usize)> {
        let suffix = self.world.given_rule().and_then(|given| given.bounds);
        suffix.map(|bounds| (bounds.width, bounds.height)).or(self.world.size)
    }

    /// The options about the world, with the rule among them.
    fn options(&self) -> ReadOptions {
        let mut options = self.world.clone();
        options.takes_any_world = true;
        if let Some(rule) = &self.rule {
            let mut world = options.given_rule().unwrap_or_default();
            world.rule = rule.clone();
            options.world_rule = Some(world);
        }
        options
    }

    fn finish(
        self,
        cells: Cells,
        mut metadata: Metadata,
        format: Option<Format>,
    ) -> Result<Universe> {
        self.settings.check_isa()?;
        metadata.generation = self.generation.unwrap_or(metadata.generation);
        let settings = metadata.applied_to(self.settings);
        check_tube(&metadata, &cells)?;
        Ok(Universe::new(cells, metadata, format, self.engine, settings))
    }
}
