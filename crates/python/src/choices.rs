//! Converts Python's keyword arguments to the library's settings, and checks that they agree.

use crate::errors::{Result, invalid, invalid_argument};
use crate::rules::{RuleArgument, RuleSearch};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::Path;
use std::str::FromStr;
use std::sync::{LazyLock, Mutex};
use swarlife::engines::Entry;
use swarlife::formats::WorldRule;
use swarlife::{Builder, Device, Format, ReadOptions, Settings, Topology, Workers};
use swarlife_universe::NoiseChoices;

/// The arguments `engine`, `device`, `threads` and `max_memory`, in that order.
#[derive(FromPyObject, Default)]
pub struct MachineChoices(Option<String>, Option<String>, Option<NonZeroUsize>, Option<u64>);

/// The arguments `update_probability`, `noise` and `noise_seed`, in that order.
#[derive(FromPyObject, Default)]
pub struct NoiseArguments(Option<f64>, Option<f64>, Option<u64>);

impl NoiseArguments {
    /// Returns the settings that were given, which replace those of a snapshot.
    pub fn choices(&self) -> NoiseChoices {
        NoiseChoices { update_probability: self.0, flip_probability: self.1, seed: self.2 }
    }
}

/// The arguments that choose a rule and the board's size and topology. The fields match those of
/// the Python class `swarlife._choices.WorldChoices`.
#[derive(FromPyObject)]
pub struct WorldChoices {
    rule: Option<RuleArgument>,
    search: RuleSearch,
    topology: Option<String>,
    size: Option<(usize, usize)>,
    at: Option<(i64, i64)>,
    clip: bool,
    format: Option<String>,
    live: Option<String>,
    skip_lines: u64,
    cell_width: Option<NonZeroUsize>,
    noise: NoiseArguments,
}

/// Parses the value `text` of a keyword argument. An error is a `ValueError` that names `argument`.
fn parse<T: FromStr<Err: Display>>(argument: &str, text: &str) -> Result<T> {
    text.parse().map_err(|error| invalid_argument(argument, error))
}

/// Returns the member of `all` whose name is `text`. An error names `argument`, and lists the names
/// that it accepts.
fn find_by_name<T: Copy>(
    argument: &str,
    text: &str,
    all: &[T],
    name: impl Fn(T) -> &'static str,
) -> Result<T> {
    let names = || all.iter().map(|&it| format!("'{}'", name(it))).collect::<Vec<_>>().join(", ");
    all.iter()
        .copied()
        .find(|&it| name(it) == text)
        .ok_or_else(|| invalid(format!("{argument} must be one of {}, not {text:?}", names())))
}

/// Returns the file format that has this name.
pub fn format(name: &str) -> Result<Format> {
    find_by_name("format", name, &[Format::ALL, Format::READ_ONLY].concat(), Format::name)
}

/// Returns the topology that has this name, or `None` for the infinite plane.
fn topology(name: &str) -> Result<Option<Topology>> {
    let [a, b, c, d, e] = Topology::NAMED.map(Some);
    find_by_name("topology", name, &[a, b, c, d, e, None], |it| {
        it.map_or("infinite", Topology::name)
    })
}

/// Returns the topology for boards of this size, from its `name` or from the rule's suffix, such as
/// `:T100,80`. Fails if the two disagree, except that a suffix overrides the name `plane`.
fn bounded_topology(
    rule: &WorldRule,
    name: &str,
    (width, height): (usize, usize),
) -> Result<Topology> {
    let named = topology(name)?
        .ok_or_else(|| invalid("topology cannot be 'infinite' here; use a Universe"))?;
    match rule.bounds {
        None if rule.tube.is_some() => {
            Err(invalid("a rule's suffix cannot have a 0 here; use a Universe"))
        }
        None => Ok(named),
        Some(bounds) if (bounds.width, bounds.height) != (width, height) => Err(invalid(format!(
            "the rule's suffix :{bounds} does not suit a board that is {width} wide and {height} high"
        ))),
        Some(bounds) if named == Topology::Plane || named.name() == bounds.topology.name() => {
            Ok(bounds.topology)
        }
        Some(bounds) => {
            Err(invalid(format!("topology='{name}' disagrees with the rule's suffix :{bounds}")))
        }
    }
}

/// Returns the topology for boards of this `size` under all of `rules`, as [`bounded_topology`] does for one.
/// Fails if their suffixes disagree.
pub fn common_topology(rules: &[WorldRule], name: &str, size: (usize, usize)) -> Result<Topology> {
    let first = bounded_topology(rules.first().unwrap_or(&WorldRule::default()), name, size)?;
    for pair in
        rules.windows(2).filter(|it| (it[0].bounds, it[0].tube) != (it[1].bounds, it[1].tube))
    {
        if bounded_topology(&pair[1], name, size)? != first {
            return Err(invalid("the rules' suffixes must all give one topology"));
        }
    }
    Ok(first)
}

/// Raises `RuntimeError` if this process was forked from one that had loaded a GPU's driver.
pub fn ensure_gpus_are_usable() -> PyResult<()> {
    swarlife::engines::ensure_not_forked()
        .map_err(|error| PyRuntimeError::new_err(error.to_string()))
}

/// Returns default settings with a thread pool that all calls in this process share, because
/// starting threads takes longer than running a small board.
fn shared_settings() -> Settings {
    static FIRST: LazyLock<Settings> = LazyLock::new(Settings::default);
    static SHARED: Mutex<Option<(u32, Workers)>> = Mutex::new(None);
    // Never wait for the lock, since after a fork the thread that holds it may not exist.
    let Ok(mut shared) = SHARED.try_lock() else { return FIRST.clone() };
    let process = std::process::id();
    shared.take_if(|(owner, _)| *owner != process);
    FIRST.clone().with_workers(shared.get_or_insert_with(|| (process, Workers::all())).1.clone())
}

impl MachineChoices {
    /// Checks the arguments, and returns the engine and the settings that they ask for.
    pub fn resolve(&self) -> Result<(Entry, Settings)> {
        const MOST_THREADS: usize = 4096;
        let Self(engine, device, threads, max_memory) = self;
        let engine = engine
            .as_deref()
            .map_or(Ok(swarlife::engines::auto()), |name| parse("engine", name))?;
        let device = device.as_deref().map_or(Ok(Device::Auto), |name| parse("device", name))?;
        if (engine.needs_a_gpu() && device == Device::Cpu)
            || (!engine.can_use_a_gpu() && device.names_a_gpu())
        {
            return Err(invalid(format!(
                "engine='{}' cannot run on device='{device}'",
                engine.name()
            )));
        }
        if engine.needs_a_gpu() || device.names_a_gpu() {
            ensure_gpus_are_usable()?;
        }
        let settings = shared_settings().with_device(device).with_max_memory(*max_memory);
        match *threads {
            Some(threads) if threads.get() > MOST_THREADS => {
                Err(invalid(format!("threads must be from 1 to {MOST_THREADS}")))
            }
            Some(threads) => Ok((engine, settings.with_workers(Workers::new(threads)))),
            None => Ok((engine, settings)),
        }
    }
}

impl WorldChoices {
    /// Checks the arguments, and returns a builder for the universe that they describe.
    pub fn builder(&self, machine: &MachineChoices) -> Result<Builder> {
        self.builder_with(machine, self.read_options(None)?)
    }

    /// Does what [`Self::builder`] does, given the `options` that [`Self::read_options`] has returned.
    pub fn builder_with(&self, machine: &MachineChoices, options: ReadOptions) -> Result<Builder> {
        let (engine, settings) = machine.resolve()?;
        let builder = Builder::default().engine(engine).machine(&settings);
        Ok(builder.read_options(options).noise_choices(self.noise.choices()))
    }

    /// Checks the arguments, and returns them as options for reading. The name of a rule is first looked
    /// for beside `pattern_file`.
    pub fn read_options(&self, pattern_file: Option<&Path>) -> Result<ReadOptions> {
        let mut options = self.search.read_options();
        options.world_rule =
            self.rule.as_ref().map(|rule| rule.resolve(&self.search, pattern_file)).transpose()?;
        let named = self.topology.as_deref().map(topology).transpose()?;
        options.topology = named.flatten();
        options.infinite = named == Some(None);
        if let Some(rule) = &options.world_rule
            && let Some(bounds) = rule.bounds
        {
            let size = self.size.unwrap_or((bounds.width, bounds.height));
            bounded_topology(rule, self.topology.as_deref().unwrap_or("plane"), size)?;
        }
        options.size = self.size;
        options.at = self.at;
        options.clip = self.clip;
        options.format = self.format.as_deref().map(format).transpose()?;
        options.live = self.live.clone();
        options.skip_lines = self.skip_lines;
        options.cell_width = self.cell_width;
        Ok(options)
    }
}
