//! [`World`], the native object inside each instance of Python's class `Universe`.

use crate::arrays::BoardArray;
use crate::buffer::FallibleBuffer;
use crate::choices::{self, MachineChoices, WorldChoices};
use crate::errors::{Result, invalid};
use crate::objects::{IdentityFields, SoupChoices};
use crate::rules::Rule;
use crate::waiting::{ProgressCallback, RunObserver, warn, watched};
use numpy::PyUntypedArray;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use swarlife::{
    Area, Builder, Cells, CellsView, Format, Observer, Sampler, Scale, Soup, Universe, WorldRule,
};
use swarlife_pictures::raster::Animation;
use swarlife_universe::world_names::topology_name;

/// An area as Python passes it: x, y, width and height.
type Rectangle = (i64, i64, u64, u64);

fn area((left, top, width, height): Rectangle) -> Area {
    Area { left, top, width, height }
}

/// Returns the scale for `ratio`, which holds the pixels per cell and the cells per pixel, of which
/// one is 1. Without a ratio, the picture is fitted to `pixels`.
fn scale(ratio: Option<(NonZeroU64, NonZeroU64)>, pixels: NonZeroU64) -> Scale {
    match ratio {
        None => Scale::Fit(pixels),
        Some((zoom, NonZeroU64::MIN)) => Scale::PixelsPerCell(zoom),
        Some((_, cells)) => Scale::CellsPerPixel(cells),
    }
}

/// A [`Universe`] that Python can hold. PyO3's borrow check keeps two threads from using it at
/// once, and the mutex is only there to make it `Sync`.
#[pyclass(module = "swarlife._native")]
pub struct World(Mutex<Universe>);

impl From<Universe> for World {
    fn from(universe: Universe) -> Self {
        Self(Mutex::new(universe))
    }
}

impl World {
    /// Returns the universe. Fails if it is on a GPU that this process cannot use after a fork.
    fn get(&mut self) -> Result<&mut Universe> {
        let universe = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        if universe.device().is_some() {
            choices::ensure_gpus_are_usable()?;
        }
        Ok(universe)
    }

    /// Fails with a `ValueError` if files in `format` cannot hold the states of the universe's rule.
    fn check_format(&mut self, format: Format) -> Result<()> {
        format.check_holds(&self.get()?.rule()).map_err(|error| invalid(error.to_string()))
    }

    /// Calls `make` without the GIL, checks that the engine runs the new universe, and issues its
    /// warnings.
    fn build(
        py: Python<'_>,
        builder: Builder,
        make: impl FnOnce(Builder) -> Result<Universe> + Send,
    ) -> Result<Self> {
        let universe = py.detach(|| make(builder))?;
        universe.is_supported_by(universe.entry()).map_err(swarlife::Error::from)?;
        warn(py, universe.warnings())?;
        Ok(universe.into())
    }

    /// Calls `work` without the GIL. Nothing can interrupt `work`, so it must not make a long
    /// advance.
    fn without_gil<T: Send>(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut Universe) -> swarlife::Result<T> + Send,
    ) -> Result<T> {
        let universe = self.get()?;
        Ok(py.detach(|| work(universe))?)
    }

    /// Calls `work`, which advances by about `generations`, so that Ctrl-C can stop it and its
    /// progress is reported.
    fn interruptibly<T: Send>(
        &mut self,
        py: Python<'_>,
        generations: u64,
        progress: &ProgressCallback<'_>,
        work: impl FnOnce(&mut Universe, &RunObserver) -> Result<T> + Send,
    ) -> Result<T> {
        let universe = self.get()?;
        let cells = universe.bounds().map_or(f64::MAX, |it| it.width as f64 * it.height as f64);
        watched(py, cells * generations as f64, progress, |watch| work(universe, watch))
    }
}

#[pymethods]
impl World {
    #[staticmethod]
    fn of_array(
        array: &Bound<'_, PyUntypedArray>,
        world: WorldChoices,
        machine: MachineChoices,
        generation: u64,
    ) -> Result<Self> {
        let boards = BoardArray::new(array, "cells")?;
        let options = world.read_options(None)?;
        let rule = options.given_rule().unwrap_or_default().rule;
        let builder = world.builder_with(&machine, options)?.generation(generation);
        Self::build(array.py(), builder, |builder| {
            Ok(builder.cells(Cells::Board(boards.read_board("cells", 0, &rule)?))?)
        })
    }

    /// Copies the cells of `other`, without moving them, into a universe with the rule, size and
    /// topology in `world`.
    ///
    /// The copy starts at generation 0, unless it `continues` the other. It then starts where noise, or a
    /// rule with B0 on the infinite plane, goes on as it would have.
    #[staticmethod]
    fn of_world(
        py: Python<'_>,
        other: &mut Self,
        world: WorldChoices,
        machine: MachineChoices,
        continues: bool,
    ) -> Result<Self> {
        let other = other.get()?;
        let options = world.read_options(None)?;
        let rule = options.given_rule().unwrap_or_default().rule;
        let blinks = other.bounds().is_none() && rule.has_b0() && rule == other.rule();
        let generation = match other.generation() {
            generation if continues && blinks => generation % 2,
            generation if continues && other.bounds().is_some() => generation,
            _ => 0,
        };
        Self::build(py, world.builder_with(&machine, options)?.generation(generation), |builder| {
            Ok(builder.cells(other.view()?.try_clone()?)?)
        })
    }

    #[staticmethod]
    fn of_file(
        py: Python<'_>,
        path: PathBuf,
        world: WorldChoices,
        machine: MachineChoices,
    ) -> Result<Self> {
        let builder = world.builder_with(&machine, world.read_options(Some(&path))?)?;
        Self::build(py, builder, |builder| Ok(builder.open(path)?))
    }

    #[staticmethod]
    fn of_bytes(
        py: Python<'_>,
        content: &[u8],
        world: WorldChoices,
        machine: MachineChoices,
    ) -> Result<Self> {
        Self::build(py, world.builder(&machine)?, |builder| Ok(builder.read(content, "text")?))
    }

    #[staticmethod]
    fn of_name(
        py: Python<'_>,
        name: &str,
        world: WorldChoices,
        machine: MachineChoices,
    ) -> Result<Self> {
        Self::build(py, world.builder(&machine)?, |builder| Ok(builder.named(name)?))
    }

    #[staticmethod]
    fn of_soup(
        py: Python<'_>,
        soups: SoupChoices,
        seed: u64,
        world: WorldChoices,
        machine: MachineChoices,
    ) -> Result<Self> {
        let soups = soups.resolve()?;
        Self::build(py, world.builder(&machine)?, |builder| {
            if soups.prefix().is_none() && soups.symmetry() == Default::default() {
                return Ok(builder.soup(Soup::new(seed).with_density(soups.density())?)?);
            }
            Ok(builder.without_size().cells(Cells::Board(soups.board(seed)?))?)
        })
    }

    #[staticmethod]
    fn of_nothing(py: Python<'_>, world: WorldChoices, machine: MachineChoices) -> Result<Self> {
        Self::build(py, world.builder(&machine)?, |builder| Ok(builder.points([])?))
    }

    /// Returns the universe's rule, topology and size, and the engine and device that ran last.
    #[expect(clippy::type_complexity, reason = "Python unpacks it")]
    fn facts(
        &mut self,
    ) -> Result<(String, &'static str, Option<(usize, usize)>, String, Option<String>)> {
        let it = self.get()?;
        let (bounds, device) = (it.bounds(), it.device().map(|info| info.device.to_string()));
        let topology = topology_name(bounds, it.metadata());
        Ok((
            it.rule().to_string(),
            topology,
            bounds.map(|it| (it.width, it.height)),
            it.engine_name().to_owned(),
            device,
        ))
    }

    /// Returns the universe's rule, without a suffix.
    fn rule(&mut self) -> Result<Rule> {
        let mut world = WorldRule::default();
        world.rule = self.get()?.rule();
        Ok(Rule(world))
    }

    /// Returns `rule` with the suffix for this world, which also gives its shifts and twists.
    fn with_suffix(&mut self, rule: &Rule) -> Result<Rule> {
        let universe = self.get()?;
        let mut world = universe.metadata().world(universe.bounds());
        world.rule = rule.0.rule.clone();
        Ok(Rule(world))
    }

    /// Returns the update probability, the probability of a flip, and the seed of the noise.
    fn noise(&mut self) -> Result<(f64, f64, u64)> {
        let noise = self.get()?.noise();
        Ok((noise.update_probability(), noise.flip_probability(), noise.seed()))
    }

    fn state(&mut self, x: i64, y: i64) -> Result<u8> {
        Ok(self.get()?.state(x, y)?)
    }

    fn set_state(&mut self, x: i64, y: i64, state: u8) -> Result<()> {
        Ok(self.get()?.set_state(x, y, state)?)
    }

    fn difference(&mut self, py: Python<'_>, other: &mut Self) -> Result<Self> {
        let other = other.get()?;
        self.without_gil(py, |it| it.difference(other)).map(Self::from)
    }

    fn states(&mut self) -> Result<usize> {
        Ok(self.get()?.rule().states())
    }

    fn cells_by_state(&mut self, py: Python<'_>) -> Result<Vec<u128>> {
        self.without_gil(py, Universe::cells_by_state)
    }

    fn generation(&mut self) -> Result<u64> {
        Ok(self.get()?.generation())
    }

    fn population(&mut self, py: Python<'_>) -> Result<u128> {
        self.without_gil(py, Universe::population)
    }

    fn digest(&mut self, py: Python<'_>) -> Result<String> {
        self.without_gil(py, |it| Ok(it.digest()?.to_string()))
    }

    fn bounding_box(&mut self, py: Python<'_>) -> Result<Option<Rectangle>> {
        Ok(self
            .without_gil(py, Universe::bounding_box)?
            .map(|it| (it.left, it.top, it.width, it.height)))
    }

    fn advance(
        &mut self,
        py: Python<'_>,
        generations: u64,
        progress: ProgressCallback<'_>,
    ) -> Result<()> {
        self.interruptibly(py, generations, &progress, |it, watch| {
            Ok(it.advance_observed(generations, watch).map(drop)?)
        })
    }

    /// Advances by `generations`, and returns the population at the start and after every `every`
    /// generations.
    fn populations(
        &mut self,
        py: Python<'_>,
        generations: u64,
        every: NonZeroU64,
        progress: ProgressCallback<'_>,
    ) -> Result<Vec<u128>> {
        let count = u128::from(generations / every) + 1;
        let purpose = || format!("{count} populations");
        // Python's list of them takes several times as much as the vector.
        swarlife_core::ensure_memory(80 * count, purpose)?;
        let mut populations = swarlife_core::try_with_capacity(count, purpose)?;
        self.interruptibly(py, generations, &progress, |it, watch| {
            let mut record = |_, population| populations.push(population);
            it.advance_sampled(generations, &mut Sampler::new(0, 0, every, &mut record), watch)?;
            Ok(populations)
        })
    }

    /// Advances by one generation, and returns the numbers of births and deaths.
    fn changes(&mut self, py: Python<'_>) -> Result<(u128, u128)> {
        self.without_gil(py, Universe::advance_counting_changes).map(|it| (it.births, it.deaths))
    }

    /// Searches a copy of the board for a cycle. Returns the generations that the search took, and
    /// the transient and period if it found a cycle.
    fn find_cycle(&mut self, py: Python<'_>, limit: u64) -> Result<(u64, Option<(u64, u64)>)> {
        self.interruptibly(py, u64::MAX, &None, |it, watch| {
            let settings = it.settings().clone();
            let first = it.generation();
            let CellsView::Board(board) = it.view()? else {
                return Err(invalid("a search for a cycle needs a bounded board; on the infinite plane, use identify()"));
            };
            let (auto, limit) = (swarlife::engines::auto(), limit.min(u64::MAX - first));
            let (_, generation, cycle) = swarlife::engines::find_cycle(auto, board, &settings, limit, watch)?;
            Ok((generation, cycle.map(|cycle| (first + cycle.transient, cycle.period))))
        })
    }

    /// Fills `out` with the cells of the rectangle whose top left corner is (`x`, `y`).
    fn window(&mut self, x: i64, y: i64, out: &Bound<'_, PyUntypedArray>) -> Result<()> {
        let mut to = BoardArray::writable(out, "out")?;
        to.check_holds("dtype", &self.get()?.rule())?;
        if to.cells() == 0.0 {
            return Ok(());
        }
        self.without_gil(out.py(), |it| {
            match it.view()? {
                CellsView::Board(board)
                    if (x, y, board.width(), board.height()) == (0, 0, to.width, to.height) =>
                {
                    to.write_board(0, board)
                }
                _ => {
                    to.write_board(0, &it.window(area((x, y, to.width as u64, to.height as u64)))?)
                }
            }
            Ok(())
        })
    }

    fn save(&mut self, py: Python<'_>, path: PathBuf, format: Option<&str>) -> Result<()> {
        let format = format.map(choices::format).transpose()?;
        if let Some(format) = format.or_else(|| Format::from_path(&path)) {
            self.check_format(format)?;
        }
        self.without_gil(py, |it| match format {
            Some(format) => it.save_as(path, format),
            None => it.save(path),
        })
    }

    fn write<'py>(&mut self, py: Python<'py>, format: &str) -> Result<Bound<'py, PyBytes>> {
        let (format, mut content) = (choices::format(format)?, FallibleBuffer::default());
        self.check_format(format)?;
        self.without_gil(py, |it| it.write(&mut content, format))?;
        content.to_python(py)
    }

    fn copy(&mut self, py: Python<'_>) -> Result<Self> {
        self.without_gil(py, Universe::try_clone).map(Self::from)
    }

    fn moved(&mut self, py: Python<'_>, dx: i64, dy: i64) -> Result<Self> {
        self.without_gil(py, |it| it.moved(dx, dy)).map(Self::from)
    }

    fn turned(&mut self, py: Python<'_>, quarters: i64) -> Result<Self> {
        self.without_gil(py, |it| it.turned(quarters)).map(Self::from)
    }

    fn flipped(&mut self, py: Python<'_>, left_right: bool) -> Result<Self> {
        self.without_gil(
            py,
            if left_right { Universe::flipped_left_right } else { Universe::flipped_top_bottom },
        )
        .map(Self::from)
    }

    fn pasted(&mut self, py: Python<'_>, other: &mut Self, dx: i64, dy: i64) -> Result<Self> {
        let other = other.get()?;
        self.without_gil(py, |it| it.pasted(other, dx, dy)).map(Self::from)
    }

    fn png<'py>(
        &mut self,
        py: Python<'py>,
        window: Rectangle,
        ratio: Option<(NonZeroU64, NonZeroU64)>,
        pixels: NonZeroU64,
    ) -> Result<Bound<'py, PyBytes>> {
        let mut content = FallibleBuffer::default();
        let picture =
            self.without_gil(py, |it| it.picture_of(area(window), scale(ratio, pixels)))?;
        py.detach(|| picture.write_png(&mut content))?;
        content.to_python(py)
    }

    fn identify(&mut self, py: Python<'_>, limit: Option<u64>) -> Result<IdentityFields> {
        self.interruptibly(py, u64::MAX, &None, |it, watch| {
            Ok(IdentityFields::new(it.identify(limit, watch)?, &it.rule()))
        })
    }

    fn census(&mut self, py: Python<'_>, limit: Option<u64>) -> Result<BTreeMap<String, u64>> {
        let census =
            self.interruptibly(py, u64::MAX, &None, |it, watch| Ok(it.census(limit, watch)?))?;
        if census.unsettled > 0 {
            return Err(invalid("it has not settled within the limit"));
        }
        Ok(census.counts)
    }

    fn core(&mut self, py: Python<'_>) -> Result<Option<Rectangle>> {
        Ok(self.without_gil(py, Universe::core)?.map(|it| (it.left, it.top, it.width, it.height)))
    }

    /// Returns the bytes of a GIF. For each number in `steps`, the universe is advanced by that
    /// many generations and a frame is drawn.
    fn gif<'py>(
        &mut self,
        py: Python<'py>,
        window: Rectangle,
        ratio: Option<(NonZeroU64, NonZeroU64)>,
        pixels: NonZeroU64,
        steps: Vec<u64>,
        fps: u8,
    ) -> Result<Bound<'py, PyBytes>> {
        let frame = scale(ratio, pixels).frame(area(window))?;
        self.interruptibly(py, u64::MAX, &None, |it, watch| {
            let mut content = FallibleBuffer::default();
            let mut animation = Animation::new(&mut content, frame, fps)?;
            for step in steps.into_iter().take_while(|_| !watch.should_stop()) {
                it.advance_observed(step, watch)?;
                animation.add(it.image(frame.view)?)?;
            }
            animation.finish()?;
            Ok(content)
        })?
        .to_python(py)
    }
}
