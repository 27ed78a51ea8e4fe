//! The list of an ensemble's boards. Its rows are ordered by rule, then by density, then by seed.

use super::args::EnsembleArguments;
use super::record::HashedStart;
use super::rows::{RowKey, csv_field};
use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};
use std::cell::RefCell;
use std::fs::File;
use std::hash::Hasher;
use std::path::{Path, PathBuf};
use swarlife_core::{AnyRule, Board, Observer, Soup, Topology, Workers};
use swarlife_formats::{Bounds, StackReader, WorldRule};
use swarlife_runner::args::{UsageError, rule_file};
use swarlife_runner::signals;
use swarlife_universe::printing::{grouped, name_of};
use swarlife_universe::{Ensemble, Fate, Start};
use twox_hash::XxHash3_64;

/// The most boards that one `ensemble` command may run, each of which gets a CSV row. A file of
/// this many would take some 30 TB.
const MOST_ROWS: u64 = 1 << 40;

/// The checked list of the boards that `ensemble` runs, which maps the number of each CSV row to a
/// starting board.
pub struct EnsemblePlan {
    ensemble: Ensemble,
    pub bounds: Bounds,
    /// The most generations to advance each board, or `None` for a search for cycles with no limit.
    pub generations: Option<u64>,
    pub until_cycle: bool,
    /// The rules, each with its name.
    pub rules: Vec<(AnyRule, String)>,
    /// The densities of the soups, or a single `None` if the boards come from an array.
    pub densities: Vec<Option<f64>>,
    /// The `rule,density` text that starts a row, for each combination of the two.
    labels: Vec<String>,
    /// The seed of the first soup. For an array it is 0, and a board's index serves as its seed.
    first_seed: u64,
    /// The number of boards for each rule and density.
    pub seeds: u64,
    /// The number of boards to run in all, each of which gets a CSV row.
    pub rows: u64,
    /// The NumPy array of starting boards, or `None` for soups.
    input: Option<PathBuf>,
    /// The number of boards at the start of the array that have been read, and the running hash of
    /// their digests.
    input_read: RefCell<(u64, XxHash3_64)>,
}

/// An open array of starting boards, and the index of the board that it gives next.
type ArrayCursor = (StackReader<'static>, u64);

/// Opens a NumPy array of boards. A pipe is refused, since the array is read once for each rule.
///
/// Every board is run under all the `rules`, so it may hold only the states that they all have.
fn open_array(path: &Path, rules: &[(AnyRule, String)]) -> Result<StackReader<'static>> {
    let name = name_of(path);
    if path == Path::new("-")
        || path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
    {
        bail!(UsageError::new(
            "the boards are read once for each rule, so they must be in a file, and not in a pipe"
        ));
    }
    let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
    let with_fewest = rules.iter().map(|(rule, _)| rule).min_by_key(|rule| rule.states());
    StackReader::for_rule(file, &with_fewest.cloned().unwrap_or_default()).context(name)
}

impl EnsemblePlan {
    pub fn new(arguments: &EnsembleArguments) -> Result<Self> {
        let input = arguments.input.as_deref();
        let given = arguments.rule.iter().map(|rule| rule.find(&arguments.rule_search, input));
        let given = given.collect::<Result<Vec<_>, _>>()?;
        let named = |rule: &AnyRule| (rule.clone(), rule.to_string());
        let mut rules: Vec<_> = given.iter().map(|world| named(&world.rule)).collect();
        rules.resize_with(rules.len().max(1), || named(&AnyRule::default()));
        let settings = arguments.engine.settings()?;
        let array = input.map(|path| open_array(path, &rules)).transpose()?;
        let (first_seed, last_seed) = match (&array, &arguments.seeds) {
            (Some(array), _) => (0, array.boards() as u64 - 1),
            (_, Some(seeds)) => seeds.clone().into_inner(),
            _ => bail!(UsageError::new(
                "give the soups' --seeds, such as --seeds 1..1000, or an array of boards"
            )),
        };
        let bounds = bounds(arguments, &given, array.as_ref().map(StackReader::size))?;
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
        rules.iter().try_for_each(|(rule, _)| ensemble.check(rule))?;
        let bytes = 8 * bounds.width.div_ceil(64) as u128 * bounds.height as u128;
        swarlife_core::ensure_memory(bytes, || {
            format!("a {}x{} board", bounds.width, bounds.height)
        })?;
        let label = |rule: &str, density: &Option<f64>| {
            format!("{},{}", csv_field(rule), density.map_or(String::new(), |it| it.to_string()))
        };
        Ok(Self {
            ensemble,
            bounds,
            generations,
            until_cycle: arguments.until_cycle,
            labels: rules
                .iter()
                .flat_map(|(_, rule)| densities.iter().map(move |it| label(rule, it)))
                .collect(),
            rules,
            densities,
            first_seed,
            seeds: seeds as u64,
            rows: rows as u64,
            input: arguments.input.clone(),
            input_read: RefCell::default(),
        })
    }

    /// Returns the number of cells in one board.
    pub fn cells(&self) -> f64 {
        self.bounds.width as f64 * self.bounds.height as f64
    }

    /// Returns the rule, density and seed that identify row number `row`, counted from 0.
    pub fn key(&self, row: u64) -> RowKey<'_> {
        RowKey {
            label: &self.labels[(row / self.seeds) as usize],
            seed: self.first_seed + row % self.seeds,
        }
    }

    /// Returns the settings that affect a board's CSV row but are not written in it, by their names
    /// in the hidden progress file. A new option belongs here, and must be left out when it has its
    /// default, so that older files still match.
    pub fn settings(&self) -> Map<String, Value> {
        let settings = [
            ("world", Some(self.bounds.to_string().into())),
            ("generations", self.generations.map(Value::from)),
            ("until_cycle", self.until_cycle.then_some(true.into())),
        ];
        settings.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
    }

    /// Returns the length and hash of each rule's file, with `None` for a rule that has no file.
    /// The list is empty if no rule has one.
    pub fn rule_files(&self) -> Vec<Option<HashedStart>> {
        let hashed = |text: &str| {
            HashedStart::new((text.len() as u64, XxHash3_64::oneshot(text.as_bytes())))
        };
        let files: Vec<_> =
            self.rules.iter().map(|(rule, _)| rule_file(rule).map(hashed)).collect();
        if files.iter().any(Option::is_some) { files } else { Vec::new() }
    }

    /// Returns the text by which release 030f179 marked this command's CSV file as unfinished.
    pub fn old_marker(&self) -> String {
        let input = self
            .input
            .as_deref()
            .and_then(|path| path.metadata().ok())
            .map(|found| (found.len(), found.modified().ok()));
        format!("{} {:?} {} {input:?}\n", self.bounds, self.generations, self.until_cycle)
    }

    /// Returns the number of starting boards that have been read from the array, and their hash.
    /// Returns `None` for soups.
    pub fn input_read(&self) -> Option<(u64, u64)> {
        let (boards, hasher) = &*self.input_read.borrow();
        self.input.as_ref().map(|_| (*boards, hasher.finish()))
    }

    /// Reads the first `boards` boards of the array, or all if it has fewer, so that
    /// [`Self::input_read`] covers them. Does nothing for soups.
    pub fn read_input(&self, boards: u64) -> Result<()> {
        let boards = boards.min(self.seeds);
        if let Some(path) = self.input.as_ref().filter(|_| boards > self.input_read.borrow().0) {
            self.input_board(path, &mut None, boards - 1)?;
        }
        Ok(())
    }

    /// Returns board number `index` of the array at `path`. It reads on from `cursor` if that is
    /// not yet past the board, and otherwise opens the array anew.
    fn input_board(
        &self,
        path: &Path,
        cursor: &mut Option<ArrayCursor>,
        index: u64,
    ) -> Result<Board> {
        let (array, next) = match cursor {
            Some(open) if open.1 <= index => open,
            _ => cursor.insert((open_array(path, &self.rules)?, 0)),
        };
        loop {
            let board = array.next().context("the array of boards has changed")?;
            let board = board.with_context(|| name_of(path))?;
            let (hashed, hasher) = &mut *self.input_read.borrow_mut();
            if *hashed == *next {
                hasher.write(&board.digest(&Workers::one()).to_bits().to_le_bytes());
                *hashed += 1;
            }
            *next += 1;
            if *next > index {
                return Ok(board);
            }
        }
    }

    /// Runs the boards whose CSV rows have the numbers `rows`, and calls `deliver` with each result
    /// in order. Fails if a signal stops the run, or if a starting board cannot be read.
    pub fn run(
        &self,
        rows: impl Iterator<Item = u64>,
        observer: &dyn Observer,
        deliver: impl FnMut(Fate) -> Result<()>,
    ) -> Result<()> {
        let (mut cursor, mut failure) = (None, None);
        let mut start_of = |row: u64| -> Result<Start> {
            let (group, seed) = ((row / self.seeds) as usize, self.key(row).seed);
            let rule = self.rules[group / self.densities.len()].0.clone();
            let Some(path) = &self.input else {
                let density = self.densities[group % self.densities.len()].unwrap_or_default();
                return Ok(Start::soup(rule, Soup::new(seed).with_density(density)?));
            };
            Ok(Start::board(rule, self.input_board(path, &mut cursor, seed)?))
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

/// Returns the size and topology of the boards. Fails unless the options, the rules' suffixes (such
/// as `:T64,64`) and any array agree on one bounded board.
fn bounds(
    arguments: &EnsembleArguments,
    rules: &[&WorldRule],
    array_size: Option<(usize, usize)>,
) -> Result<Bounds, UsageError> {
    let suffixes: Vec<Bounds> = rules.iter().filter_map(|given| given.bounds).collect();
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
