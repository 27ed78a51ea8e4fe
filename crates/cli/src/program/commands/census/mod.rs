//! `swarlife census`: counts the objects that remain when a world, or many soups, have settled.

mod report;

pub use report::write_counts;

use anyhow::{Result, bail};
use clap::Args;
use report::CensusReport;
use std::fs::File;
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Instant;
use swarlife_formats::StackReader;
use swarlife_runner::args::values::{self, NamedTopology};
use swarlife_runner::args::{EngineArguments, UsageError, WorldArguments};
use swarlife_runner::output::Destination;
use swarlife_runner::report::messages::{say, say_notes};
use swarlife_runner::report::progress::ProgressTracker;
use swarlife_runner::{input, is_same_data, signals};
use swarlife_universe::printing::{counted, name_of};
use swarlife_universe::{Error, SearchRecord};

#[derive(Args)]
pub struct CensusArguments {
    /// Add up the soups of these seeds, with both ends included
    #[arg(long, value_name = "A..B", value_parser = values::seeds, allow_hyphen_values = true, requires = "random", conflicts_with = "seed")]
    seeds: Option<RangeInclusive<u64>>,

    /// Give up on a world after this many generations [default: 131072, or when it explodes]
    #[arg(short = 'n', long = "generations", value_name = "LIMIT", value_parser = values::count, allow_negative_numbers = true)]
    limit: Option<u64>,

    /// Save the census of the soups here every few seconds; the same command goes on from this file
    #[arg(short, long, value_name = "FILE.csv", value_parser = values::stats_path)]
    output: Option<PathBuf>,

    /// Save the soups of rare objects, and the longest-lived ones, in this folder
    #[arg(long, value_name = "DIR")]
    save_soups: Option<PathBuf>,

    /// Add up the censuses that -o has saved in these files, and run no soups
    #[arg(long, value_name = "FILE.csv", num_args = 1.., conflicts_with_all = ["input", "random", "seeds", "limit", "rule", "topology", "size"])]
    merge: Vec<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    /// Print no progress or notes on standard error, only warnings and errors
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten, next_help_heading = "World")]
    world: WorldArguments,

    #[command(flatten, next_help_heading = "Engine")]
    engine: EngineArguments,
}

impl CensusArguments {
    /// Returns the options for the starting cells, rule and board with this command's default for soups:
    /// they lie on the infinite plane, as Catagolue's do, unless `--topology` or the rule's suffix
    /// says otherwise.
    fn world_of_soups(&self) -> Result<WorldArguments> {
        let mut world = self.world.clone();
        let has_suffix = world.given_rule()?.is_some_and(|rule| rule.has_suffix());
        if world.topology.is_none() && !has_suffix {
            world.topology = Some(NamedTopology(None));
        }
        Ok(world)
    }

    /// Returns the file of `-o`, unless that is standard output.
    fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    /// Runs the soups of `seeds`. Returns their record, and how many of them were not yet in the file of `-o`.
    fn search(&self, seeds: RangeInclusive<u64>) -> Result<(SearchRecord, u64)> {
        let world = self.world_of_soups()?;
        let builder = input::for_soups(&world, self.engine.builder()?)?;
        let (soups, file) = (input::soups(&world)?, self.output_file());
        let earlier =
            file.and_then(|path| SearchRecord::open(path).ok()).map_or(0, |it| it.census.worlds);
        let count = (seeds.end() - seeds.start()).saturating_add(1);
        let record = ProgressTracker::show_counting(
            "soup",
            earlier..count.max(earlier),
            self.quiet,
            |progress| builder.search(&soups, seeds, self.limit, file, progress),
        )?;
        if let Some(path) = file.filter(|_| earlier > 0) {
            let note =
                format!("{} had {} already", name_of(path), counted(earlier as usize, "soup"));
            say_notes(&[note], self.quiet);
        }
        let new = record.census.worlds - earlier;
        Ok((record, new))
    }

    /// Runs each board of the array `boards`, which is in the file at `path`, as a soup.
    fn search_array(&self, path: &Path, boards: StackReader<'_>) -> Result<SearchRecord> {
        if self.save_soups.is_some() {
            bail!(UsageError::new(
                "--save-soups is for --soup; the seed of a board in an array is its index"
            ));
        }
        if self.world.size.is_some_and(|size| size != boards.size()) {
            let (width, height) = boards.size();
            bail!(UsageError::new(format!(
                "the boards of {} are {width}x{height}, and --size cannot change that",
                name_of(path)
            )));
        }
        if let Some(output) = self.output_file() {
            SearchRecord::check_nothing_is_lost(output, None)?;
        }
        let builder = input::for_soups(&self.world_of_soups()?, self.engine.builder()?)?;
        let count = boards.boards() as u64;
        let boards = boards
            .map(|it| it.map_err(|cause| Error::Invalid(format!("{}: {cause}", name_of(path)))));
        Ok(ProgressTracker::show_counting("soup", 0..count, self.quiet, |progress| {
            builder.search_boards(boards, self.limit, progress)
        })?)
    }

    /// Saves `record` to the file of `-o`, if there is one.
    fn save(&self, record: &SearchRecord) -> Result<()> {
        Ok(self.output_file().map_or(Ok(()), |path| record.save(path))?)
    }

    /// Runs or merges the soups that the options ask for, and saves their record. Returns it with the number of
    /// soups that were run, or `None` if the options ask for a single pattern.
    fn many_soups(&self) -> Result<Option<(SearchRecord, u64)>> {
        if !self.merge.is_empty() {
            let record = SearchRecord::merge_files(&self.merge)?;
            return self.save(&record).map(|()| Some((record, 0)));
        }
        let wants_a_record = self.output.is_some() || self.save_soups.is_some();
        let one_seed = (self.world.is_soup() && wants_a_record).then(|| self.world.seed());
        if let Some(seeds) = self.seeds.clone().or(one_seed.map(|seed| seed..=seed)) {
            return self.search(seeds).map(Some);
        }
        let array = self.world.input_path().filter(|path| path.is_file());
        let boards = array.and_then(|path| StackReader::new(File::open(path).ok()?).ok());
        if let Some((path, boards)) = array.zip(boards) {
            let record = self.search_array(path, boards)?;
            let count = record.census.worlds;
            return self.save(&record).map(|()| Some((record, count)));
        }
        if wants_a_record {
            bail!(UsageError::new(
                "-o and --save-soups are for soups; --json prints the census of one pattern"
            ));
        }
        Ok(None)
    }

    /// Prints `report` as text or as JSON.
    fn print(&self, report: &CensusReport<'_>) -> Result<()> {
        let mut out = io::stdout().lock();
        match self.json {
            true => Ok(writeln!(out, "{}", serde_json::to_string(report)?)?),
            false => Ok(report.write_text(&mut out)?),
        }
    }

    /// Counts and prints the objects of one pattern, whose run began at `start`. Fails if it does not settle.
    fn one_pattern(&self, start: Instant) -> Result<()> {
        let world = if self.world.is_soup() { self.world_of_soups()? } else { self.world.clone() };
        let mut universe = input::load(&world, self.engine.builder()?, self.quiet)?;
        let census =
            ProgressTracker::show(0..self.limit.unwrap_or(u64::MAX), self.quiet, |progress| {
                universe.census(self.limit, progress)
            })?;
        if census.unsettled > 0 {
            bail!(
                "the pattern has not settled within the limit, so there are no objects to count; -n raises the limit"
            );
        }
        let rule = universe.rule().to_string();
        self.print(&CensusReport::of_pattern(&census, &rule, start.elapsed().as_secs_f64()))?;
        Ok(signals::check()?)
    }
}

/// Runs the `census` command, and prints the counts as a table or as JSON.
pub fn census(arguments: &CensusArguments) -> Result<()> {
    let (start, file) = (Instant::now(), arguments.output_file());
    if arguments.json && arguments.output.is_some() && file.is_none() {
        bail!(UsageError::new("--json and -o - cannot share standard output; give -o a file"));
    }
    if file.zip(arguments.world.input_path()).is_some_and(|(file, input)| is_same_data(file, input))
    {
        bail!(UsageError::new("-o would replace the input"));
    }
    file.map(Destination::check).transpose()?;
    if let Some(folder) = arguments.save_soups.as_deref().filter(|it| it.exists() && !it.is_dir()) {
        bail!(UsageError::new(format!(
            "--save-soups needs a folder, and {} is none",
            name_of(folder)
        )));
    }
    // After a signal, the soups that are done are still saved and shown.
    let deferred = signals::defer();
    let Some((record, new_soups)) = arguments.many_soups()? else {
        drop(deferred);
        return arguments.one_pattern(start);
    };
    let report = CensusReport::of_search(&record, new_soups, start.elapsed().as_secs_f64());
    if let Some(folder) = &arguments.save_soups {
        let files = counted(record.save_soups(folder)?, "soup");
        say_notes(&[format!("saved {files} in {}", name_of(folder))], arguments.quiet);
    }
    if signals::received().is_some() {
        let advice = if file.is_some() && record.soups.is_some() {
            "; the same command goes on from there"
        } else {
            ""
        };
        let soups = counted(record.census.worlds as usize, "soup");
        say(format_args!("interrupted: this is the census of the first {soups}{advice}"));
    }
    match arguments.output.is_some() && file.is_none() {
        true => record.write(io::stdout().lock())?,
        false => arguments.print(&report)?,
    }
    Ok(signals::check()?)
}
