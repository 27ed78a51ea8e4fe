//! Which board each row of an ensemble is: by rule, then by density, then by seed.

use super::EnsembleArguments;
use super::rows::Key;
use anyhow::{Context, Result, bail};
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use swarlife_core::{AnyRule, Observer, Soup, Topology};
use swarlife_formats::{Bounds, StackReader};
use swarlife_runner::args::UsageError;
use swarlife_runner::signals;
use swarlife_universe::shared::words::{grouped, name_of};
use swarlife_universe::{Ensemble, Fate, Start};

/// Their file would take some 30 TB.
const MOST_ROWS: u64 = 1 << 40;

pub struct Plan {
    ensemble: Ensemble,
    pub bounds: Bounds,
    /// None for a search with no limit.
    pub generations: Option<u64>,
    pub until_cycle: bool,
    /// Each with its name.
    pub rules: Vec<(AnyRule, String)>,
    /// An array of boards has one of None.
    pub densities: Vec<Option<f64>>,
    /// How each rule and density starts its rows.
    labels: Vec<String>,
    /// An array's boards count from 0.
    first_seed: u64,
    pub seeds: u64,
    pub rows: u64,
    input: Option<PathBuf>,
}

fn open_array(path: &Path) -> Result<StackReader<'static>> {
    let name = name_of(path);
    if path == Path::new("-")
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
    {
        bail!(UsageError::new(
            "the boards are read once for each rule, so they must be in a file, and not in a pipe"
        ));
    }
    StackReader::new(File::open(path).with_context(|| format!("cannot open {name}"))?).context(name)
}

impl Plan {
    pub fn new(arguments: &EnsembleArguments) -> Result<Self> {
        let settings = arguments.engine.settings()?;
        let array = arguments.input.as_deref().map(open_array).transpose()?;
        let (first_seed, last_seed) = match (&array, &arguments.seeds) {
            (Some(array), _) => (0, array.boards() as u64 - 1),
            (_, Some(seeds)) => seeds.clone().into_inner(),
            _ => bail!(UsageError::new(
                "give the soups' --seeds, such as --seeds 1..1000, or an array of boards"
            )),
        };
        let bounds = bounds(arguments, array.as_ref().map(StackReader::size))?;
        let mut rules: Vec<AnyRule> =
            arguments.rule.iter().map(|given| given.rule.clone()).collect();
        rules.resize_with(rules.len().max(1), AnyRule::default);
        let mut densities: Vec<_> = arguments.soup.iter().copied().map(Some).collect();
        densities.resize(densities.len().max(1), array.is_none().then_some(0.5));
        let seeds = u128::from(last_seed - first_seed) + 1;
        let rows = seeds * (rules.len() * densities.len()) as u128;
        if rows > MOST_ROWS.into() {
            bail!(UsageError::new(format!(
                "that would be {} rows, and the most is 2^40; use fewer seeds",
                grouped(rows)
            )));
        }

        let generations = arguments.generations.or((!arguments.until_cycle).then_some(1));
        let ensemble = Ensemble::new(bounds.width, bounds.height, generations.unwrap_or(u64::MAX));
        let ensemble =
            ensemble.topology(bounds.topology).engine(arguments.engine.engine).machine(&settings);
        let ensemble = if arguments.until_cycle { ensemble.until_cycle() } else { ensemble };
        rules.iter().try_for_each(|rule| ensemble.check(rule))?;
        let bytes = 8 * bounds.width.div_ceil(64) as u128 * bounds.height as u128;
        swarlife_core::ensure_memory(bytes, || {
            format!("a {}x{} board", bounds.width, bounds.height)
        })?;
        let label = |rule: &AnyRule, density: &Option<f64>| {
            format!("{rule},{}", density.map_or(String::new(), |it| it.to_string()))
        };
        Ok(Self {
            ensemble,
            bounds,
            generations,
            until_cycle: arguments.until_cycle,
            labels: rules
                .iter()
                .flat_map(|rule| densities.iter().map(move |it| label(rule, it)))
                .collect(),
            rules: rules.into_iter().map(|rule| (rule.clone(), rule.to_string())).collect(),
            densities,
            first_seed,
            seeds: seeds as u64,
            rows: rows as u64,
            input: arguments.input.clone(),
        })
    }

    pub fn cells(&self) -> f64 {
        self.bounds.width as f64 * self.bounds.height as f64
    }

    pub fn key(&self, row: u64) -> Key<'_> {
        Key {
            label: &self.labels[(row / self.seeds) as usize],
            seed: self.first_seed + row % self.seeds,
        }
    }

    /// All that decides a row and is not written in it.
    pub fn description(&self) -> String {
        let input = self
            .input
            .as_deref()
            .and_then(|path| path.metadata().ok())
            .map(|found| (found.len(), found.modified().ok()));
        format!("{} {:?} {} {input:?}\n", self.bounds, self.generations, self.until_cycle)
    }

    /// Gives `deliver` the fates of these rows, or fails.
    pub fn run(
        &self,
        rows: Range<u64>,
        observer: &dyn Observer,
        deliver: impl FnMut(Fate) -> Result<()>,
    ) -> Result<()> {
        let (mut array, mut failure) = (None, None);
        let mut start_of = |row: u64| -> Result<Start> {
            let (group, seed) = ((row / self.seeds) as usize, self.key(row).seed);
            let rule = self.rules[group / self.densities.len()].0.clone();
            let Some(path) = &self.input else {
                let density = self.densities[group % self.densities.len()].unwrap_or_default();
                return Ok(Start::soup(rule, Soup::new(seed).with_density(density)?));
            };
            let skipped = if array.is_none() || seed == 0 {
                array
                    .insert(open_array(path)?)
                    .by_ref()
                    .take(seed as usize)
                    .try_for_each(|it| it.map(drop))
            } else {
                Ok(())
            };
            let board = skipped.and_then(|()| array.as_mut().and_then(Iterator::next).transpose());
            Ok(Start::board(
                rule,
                board.with_context(|| name_of(path))?.context("the array of boards has changed")?,
            ))
        };
        // The boards before a damaged one still get their rows.
        let starts =
            rows.map_while(|row| start_of(row).map_err(|error| failure = Some(error)).ok()).fuse();
        let is_done = self.ensemble.run(starts, observer, deliver)?;
        if !is_done {
            signals::check()?;
        }
        failure.map_or(Ok(()), Err)
    }
}

/// The one world that the options, the rules' suffixes and any array agree on.
fn bounds(
    arguments: &EnsembleArguments,
    array_size: Option<(usize, usize)>,
) -> Result<Bounds, UsageError> {
    let suffixes: Vec<Bounds> = arguments.rule.iter().filter_map(|given| given.bounds).collect();
    let mut sizes = array_size
        .into_iter()
        .chain(arguments.size)
        .chain(suffixes.iter().map(|it| (it.width, it.height)));
    let (width, height) =
        sizes.next().ok_or_else(|| UsageError::new("the soups need a size, such as --size 32"))?;
    if let Some(other) = sizes.find(|&other| other != (width, height)) {
        return Err(UsageError::new(format!(
            "the boards cannot be both {width}x{height} and {}x{}",
            other.0, other.1
        )));
    }
    let infinite =
        || UsageError::new("an ensemble's boards are bounded, so its topology cannot be infinite");
    if arguments.rule.iter().any(|given| given.tube.is_some()) {
        return Err(infinite());
    }
    let named = arguments.topology.map(|named| named.0.ok_or_else(infinite)).transpose()?;
    let topology = suffixes.first().map(|it| it.topology).or(named).unwrap_or(Topology::Plane);
    if suffixes.iter().any(|it| it.topology != topology)
        || named.is_some_and(|it| it.name() != topology.name())
    {
        return Err(UsageError::new(
            "--topology and the rules' suffixes must all give one topology",
        ));
    }
    Ok(Bounds { width, height, topology })
}
