//! The list of an ensemble's boards. They are in *groups*, each of which has one size, rule, density and
//! noise, and a board for each seed.

use super::args::EnsembleArguments;
use super::input::InputBoards;
use super::record::HashedStart;
use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};
use std::collections::BTreeSet;
use std::num::NonZeroU64;
use swarlife_core::{AnyRule, Observer, Topology, ensure_memory};
use swarlife_formats::{Bounds, WorldRule};
use swarlife_runner::args::{UsageError, rule_file};
use swarlife_runner::signals;
use swarlife_universe::printing::{counted, grouped};
use swarlife_universe::rule_search::read_rule_list;
use swarlife_universe::sweep::{BoardRange, DEFAULT_SURVEY_LIMIT, Sweep, combine_noises};
use swarlife_universe::time_series::{TimeSeries, logarithmic_times};
use swarlife_universe::world_names::world_name;
use swarlife_universe::{Ensemble, Fate};
use twox_hash::XxHash3_64;

/// The most boards that one `ensemble` command may run, each of which gets a CSV row. A file of
/// this many would take some 30 TB.
const MOST_ROWS: u64 = 1 << 40;
/// The most generations that a time series has between its start and its end, unless the user asks for more.
const USUAL_TIMES: u64 = 10_000;
/// The most generations that a time series may have. Each running board keeps its counts for all of them.
const MOST_TIMES: u64 = 100_000;

/// The checked list of the boards that `ensemble` runs.
pub struct EnsemblePlan {
    ensemble: Ensemble,
    pub sweep: Sweep,
    /// The topology of all boards, and the first of their sizes.
    pub bounds: Bounds,
    /// The most generations to advance each board, or `None` for a search for cycles with no limit.
    pub generations: Option<u64>,
    pub until_cycle: bool,
    /// The generations of the time series. The list is empty if none is wanted.
    pub times: Vec<u64>,
    /// Whether the tables have each of the columns `size`, `update_probability` and `noise`.
    pub optional_columns: [bool; 3],
    /// The seed of the first soup. For an array it is 0, and a board's index serves as its seed.
    first_seed: u64,
    /// The number of boards for each combination of size, rule, density and noise.
    pub seeds: u64,
    /// The number of boards to run in all, each of which gets a CSV row.
    pub rows: u64,
    /// The NumPy array of starting boards, or `None` for soups.
    pub input: Option<InputBoards>,
}

impl EnsemblePlan {
    pub fn new(arguments: &EnsembleArguments) -> Result<Self> {
        let given = given_rules(arguments)?;
        let mut rules: Vec<_> = given.iter().map(|world| world.rule.clone()).collect();
        rules.resize(rules.len().max(1), AnyRule::default());
        let settings = arguments.engine.settings()?;
        let input =
            arguments.input.as_deref().map(|it| InputBoards::open(it, &rules)).transpose()?;
        let (first_seed, last_seed) = match (&input, &arguments.seeds) {
            (Some(array), _) => (0, array.count - 1),
            (_, Some(seeds)) => seeds.clone().into_inner(),
            _ => bail!(UsageError::new(
                "give the soups' --seeds, such as --seeds 1..1000, or an array of boards"
            )),
        };
        let bounds = bounds(arguments, &given, input.as_ref().map(|array| array.size))?;
        let (mut sizes, mut densities) = (arguments.sizes.clone(), Vec::new());
        sizes.resize(sizes.len().max(1), (bounds.width, bounds.height));
        densities.extend(arguments.soup.iter().copied().map(Some));
        densities.resize(densities.len().max(1), input.is_none().then_some(0.5));
        let EnsembleArguments { update_probability, noise, noise_seed, .. } = arguments;
        let noises = combine_noises(update_probability, noise, *noise_seed)?;
        if arguments.until_cycle {
            let refusal = |error| UsageError::new(format!("--until-cycle: {error}"));
            noises.iter().try_for_each(|it| it.check_allows_cycles()).map_err(refusal)?;
        }
        let has_independent_soups = arguments.independent_soups;
        let sweep = Sweep { sizes, rules, densities, noises, has_independent_soups };
        let seeds = u128::from(last_seed - first_seed) + 1;
        let rows = seeds.saturating_mul(sweep.group_count() as u128);
        if rows > MOST_ROWS.into() {
            bail!(UsageError::new(format!(
                "that would be {} rows, and the most is 2^40; use fewer seeds",
                grouped(rows)
            )));
        }

        let generations = arguments.generations.or(match arguments.until_cycle {
            true => arguments.rules.as_ref().map(|_| DEFAULT_SURVEY_LIMIT),
            false => Some(1),
        });
        let last = generations.unwrap_or(u64::MAX);
        let times = times(arguments, last)?;
        let ensemble = Ensemble::new(bounds.width, bounds.height, last).count_at(times.clone());
        let ensemble =
            ensemble.topology(bounds.topology).engine(arguments.engine.engine).machine(&settings);
        let ensemble = if arguments.until_cycle { ensemble.until_cycle() } else { ensemble };
        ensemble.check_times().map_err(|error| UsageError::new(format!("--times: {error}")))?;
        sweep.check(&ensemble)?;
        for &(width, height) in &sweep.sizes {
            let bytes = 8 * width.div_ceil(64) as u128 * height as u128;
            ensure_memory(bytes, || format!("a {width}x{height} board"))?;
        }
        let bytes_for_a_group = 200 + times.len() * TimeSeries::BYTES_PER_TIME;
        ensure_memory(sweep.group_count() as u128 * bytes_for_a_group as u128, || {
            format!("keeping the means of {}", counted(sweep.group_count(), "group"))
        })?;
        Ok(Self {
            ensemble,
            sweep,
            bounds,
            generations,
            until_cycle: arguments.until_cycle,
            times,
            optional_columns: [arguments.sizes.len(), update_probability.len(), noise.len()]
                .map(|it| it > 0),
            first_seed,
            seeds: seeds as u64,
            rows: rows as u64,
            input,
        })
    }

    /// Returns the number of cells in one board of the combination of settings numbered `group`.
    pub fn cells(&self, group: usize) -> f64 {
        let (width, height) = self.sweep.group(group).size;
        width as f64 * height as f64
    }

    /// Returns the seed of the board that has this `index` among those with the same settings.
    pub fn seed(&self, index: u64) -> u64 {
        self.first_seed + index
    }

    /// Returns the name and the value of each column that tells the combination of settings numbered `group`
    /// from the others. A value that does not apply is empty.
    pub fn columns(&self, group: usize) -> Vec<(&'static str, String)> {
        let ([has_size, has_update, has_noise], group) =
            (self.optional_columns, self.sweep.group(group));
        let size = match group.size {
            (width, height) if width == height => width.to_string(),
            (width, height) => format!("{width}x{height}"),
        };
        let columns = [
            has_size.then_some(("size", size)),
            Some(("rule", group.rule.to_string())),
            Some(("density", group.density.map_or(String::new(), |it| it.to_string()))),
            has_update
                .then(|| ("update_probability", group.noise.update_probability().to_string())),
            has_noise.then(|| ("noise", group.noise.flip_probability().to_string())),
        ];
        columns.into_iter().flatten().collect()
    }

    /// Returns the CSV fields with which each row of the combination of settings numbered `group` starts.
    pub fn label(&self, group: usize) -> String {
        self.columns(group).iter().map(|(_, value)| csv_field(value)).collect::<Vec<_>>().join(",")
    }

    /// Returns the CSV heading of the fields of [`Self::label`].
    pub fn label_heading(&self) -> String {
        self.columns(0).iter().map(|(name, _)| *name).collect::<Vec<_>>().join(",")
    }

    /// Describes the boards' world and how long they are run, for the heading of a table or chart.
    pub fn describe(&self) -> String {
        let generations = self.generations.map(|count| counted(count as usize, "generation"));
        let length = match (generations, self.until_cycle) {
            (Some(generations), false) => generations,
            (Some(generations), true) => format!("until a cycle or {generations}"),
            (None, _) => "until a cycle".to_owned(),
        };
        match self.sweep.sizes.len() {
            1 => format!("{}, {length}", world_name(Some(self.bounds))),
            _ => format!("{}, {length}", self.bounds.topology.name()),
        }
    }

    /// Returns the seed of the noise, or `None` if no board has any.
    pub fn noise_seed(&self) -> Option<u64> {
        self.sweep.noises.iter().find(|noise| noise.has_effect()).map(|noise| noise.seed())
    }

    /// Returns the settings that affect a board's CSV row but are not written in it, by their names
    /// in the hidden progress file. A new option belongs here, and must be left out when it has its
    /// default, so that older files still match.
    pub fn settings(&self) -> Map<String, Value> {
        let noise_seed = Some(self.sweep.noises[0].seed()).filter(|&seed| seed != 1);
        let settings = [
            ("world", Some(self.bounds.to_string().into())),
            ("generations", self.generations.map(Value::from)),
            ("until_cycle", self.until_cycle.then_some(true.into())),
            ("noise_seed", noise_seed.map(Value::from)),
            ("independent_soups", self.sweep.has_independent_soups.then_some(true.into())),
        ];
        settings.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    /// Returns the length and hash of each rule's file, with `None` for a rule that has no file.
    /// The list is empty if no rule has one.
    pub fn rule_files(&self) -> Vec<Option<HashedStart>> {
        let hashed = |text: &str| {
            HashedStart::new((text.len() as u64, XxHash3_64::oneshot(text.as_bytes())))
        };
        let files = self.sweep.rules.iter().map(|rule| rule_file(rule).map(hashed));
        if files.clone().any(|file| file.is_some()) { files.collect() } else { Vec::new() }
    }

    /// Returns the text by which release 030f179 marked this command's CSV file as unfinished.
    pub fn old_marker(&self) -> String {
        let input = (self.input.as_ref())
            .and_then(|array| array.path.metadata().ok())
            .map(|found| (found.len(), found.modified().ok()));
        format!("{} {:?} {} {input:?}\n", self.bounds, self.generations, self.until_cycle)
    }

    /// Reads the first `boards` of the array, if there is one, and returns the number and the hash of all
    /// that have been read so far. Returns `None` for soups.
    pub fn hash_input(&self, boards: u64) -> Result<Option<HashedStart>> {
        let Some(array) = &self.input else { return Ok(None) };
        array.read_first(boards)?;
        Ok(Some(HashedStart::new(array.hash_of_read())))
    }

    /// Runs the boards of `ranges`, and calls `deliver` in order with each one's group, its index there and
    /// its result. Fails if a signal stops the run, or if a starting board cannot be read.
    pub fn run(
        &self,
        ranges: &[BoardRange],
        observer: &dyn Observer,
        deliver: impl FnMut(usize, u64, Fate) -> Result<()>,
    ) -> Result<()> {
        let mut cursor = None;
        let board_of = |index, _: &AnyRule| {
            self.input.as_ref().context("there is no array of boards")?.board(&mut cursor, index)
        };
        let seed_of = |index| self.seed(index);
        if !self.sweep.run(&self.ensemble, ranges, seed_of, board_of, observer, deliver)? {
            signals::check()?;
        }
        Ok(())
    }
}

/// Returns the rules of `--rule` or `--rules`. The list is empty if neither was given.
fn given_rules(arguments: &EnsembleArguments) -> Result<Vec<WorldRule>> {
    let (search, input) = (&arguments.rule_search, arguments.input.as_deref());
    match &arguments.rules {
        Some(list) => Ok(read_rule_list(list, search.read_options(input))?),
        None => arguments.rule.iter().map(|rule| Ok(rule.find(search, input)?.clone())).collect(),
    }
}

/// Returns the generations of the time series of a run that ends at `last`, or none if it has no series.
fn times(arguments: &EnsembleArguments, last: u64) -> Result<Vec<u64>, UsageError> {
    if arguments.stats.is_none() && arguments.stats_plot.is_none() {
        return Ok(Vec::new());
    }
    if let Some(per_decade) = arguments.per_decade {
        return Ok(logarithmic_times(last, per_decade));
    }
    if !arguments.times.is_empty() {
        return Ok(BTreeSet::from_iter(arguments.times.iter().copied()).into_iter().collect());
    }
    let usual = (0..).map(|power| 10u64.pow(power)).find(|every| last / every <= USUAL_TIMES);
    let every = arguments.every.map(NonZeroU64::get).or(usual).unwrap_or(1);
    if last / every > MOST_TIMES {
        return Err(UsageError::new(format!(
            "a time series can have {} generations, and this one would have {}; use a larger --every, or --per-decade",
            grouped(MOST_TIMES),
            grouped(last / every)
        )));
    }
    Ok((0..last).step_by(every as usize).chain([last]).collect())
}

/// Returns the topology of the boards, and their first size. Fails unless the options, the rules' suffixes (such
/// as `:T64,64`) and any array agree on one bounded board.
fn bounds(
    arguments: &EnsembleArguments,
    rules: &[WorldRule],
    array_size: Option<(usize, usize)>,
) -> Result<Bounds, UsageError> {
    let suffixes: Vec<Bounds> = rules.iter().filter_map(|given| given.bounds).collect();
    let mut sizes = array_size
        .into_iter()
        .chain(arguments.size)
        .chain(arguments.sizes.iter().copied().take(if suffixes.is_empty() {
            1
        } else {
            usize::MAX
        }))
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
    if rules.iter().any(|given| given.tube.is_some()) {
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

/// Returns `text` as one field of a CSV row. It is quoted if it has a comma or a quotation mark, as
/// the name in a rule file may.
fn csv_field(text: &str) -> String {
    if text.contains([',', '"']) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text.into()
    }
}
