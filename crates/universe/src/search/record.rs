//! [`SearchRecord`], the census of a soup search with its settings, and the CSV file that stores it.
//! `docs/objects.md` describes the file.

use crate::printing::{name_of, printable};
use crate::saving::replace_file;
use crate::{Census, Error, Result, Soups, Universe};
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::Path;
use swarlife_core::AnyRule;

/// The version of the file's format.
const VERSION: u64 = 1;

/// The census of a soup search, with everything that is needed to make its soups again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SearchRecord {
    /// The rule. It has a suffix such as `:T16,16` unless the soups lay on the infinite plane.
    pub rule: String,
    /// The family of the soups, or `None` if they were the caller's own boards.
    pub soups: Option<Soups>,
    /// The most generations for a soup, or `None` for the default limit.
    pub limit: Option<u64>,
    /// The seeds of the soups that were counted, as rising ranges with gaps between them.
    pub seeds: Vec<RangeInclusive<u64>>,
    /// The objects that the soups left.
    pub census: Census,
}

/// A row of a search's CSV file. The first four columns describe an object. The others describe the search,
/// and are filled in only one row. Later releases read this, so its fields must keep their names and meanings.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct CensusRow {
    apgcode: String,
    count: u64,
    name: String,
    sample_seeds: String,
    version: Option<u64>,
    rule: String,
    size: String,
    density: Option<f64>,
    symmetry: String,
    soup_prefix: String,
    /// The kind of the soups: `random`, `hashed`, or `given` for the caller's own.
    kind: String,
    limit: Option<u64>,
    seeds: String,
    soups: Option<u64>,
    unsettled: Option<u64>,
    unsettled_seeds: String,
    longest_lived: String,
    /// The sum of all the rows' counts, which shows whether a row has been lost.
    objects: Option<u128>,
}

/// Joins the texts of `items` with spaces.
fn spaced<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

/// Parses a list of numbers with spaces between them, from the column called `column`.
fn numbers(column: &str, text: &str) -> Result<Vec<u64>, String> {
    let number =
        |word: &str| word.parse().map_err(|_| format!("{column} has {word:?} for a whole number"));
    text.split_whitespace().map(number).collect()
}

/// Parses a list of pairs of numbers such as `1..5 8..9`, where `separator` is within each pair.
fn pairs(column: &str, text: &str, separator: &str) -> Result<Vec<(u64, u64)>, String> {
    let pair = |word: &str| match numbers(column, &word.replace(separator, " "))?[..] {
        [first, second] => Ok((first, second)),
        _ => Err(format!("{column} has {word:?} for two numbers around {separator:?}")),
    };
    text.split_whitespace().map(pair).collect()
}

/// Returns whether each of the ranges of seeds `parts` lies within one of the ranges `whole`.
fn are_within(parts: &[RangeInclusive<u64>], whole: &[RangeInclusive<u64>]) -> bool {
    parts
        .iter()
        .all(|part| whole.iter().any(|it| it.contains(part.start()) && it.contains(part.end())))
}

impl SearchRecord {
    /// Creates the record of a search that has counted no soups, in the world of `model`.
    pub(super) fn new(model: &Universe, soups: Option<Soups>, limit: Option<u64>) -> Self {
        let rule = model.metadata.world(model.bounds()).to_string();
        Self { rule, soups, limit, seeds: Vec::new(), census: Census::default() }
    }

    /// Returns whether the search was under Life, so that its objects have their usual names.
    pub fn is_life(&self) -> bool {
        self.rule.split(':').next() == Some(&AnyRule::default().to_string())
    }

    /// Returns the seeds as text, such as `1..100 201..300`.
    pub fn seeds_text(&self) -> String {
        spaced(self.seeds.iter().map(|range| format!("{}..{}", range.start(), range.end())))
    }

    /// Adds the soups of `other` to this record. Fails, and changes nothing, if the two have a seed in common,
    /// or differ in their rule, their family of soups or their limit.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        self.check_same_search(&other)?;
        self.add_seeds(other.seeds)?;
        self.census.append(other.census);
        Ok(())
    }

    /// Opens the files at `paths`, and [merges](Self::merge) their records. Fails if there are none.
    pub fn merge_files(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let (first, others) = paths
            .split_first()
            .ok_or_else(|| Error::Invalid("there are no files to merge".into()))?;
        let mut all = Self::open(first)?;
        for path in others {
            all.merge(Self::open(path)?).map_err(|cause| {
                Error::Invalid(format!(
                    "cannot merge {} with the files before it: {cause}",
                    name_of(path.as_ref())
                ))
            })?;
        }
        Ok(all)
    }

    /// Fails, and names the difference, unless `other` has the same rule, family of soups and limit.
    fn check_same_search(&self, other: &Self) -> Result<()> {
        if self.soups.is_none() || other.soups.is_none() {
            return Err(Error::Invalid(
                "a census of an array does not say which soups it has counted".into(),
            ));
        }
        let settings = |record: &Self| {
            let CensusRow { rule, size, density, symmetry, soup_prefix, kind, limit, .. } =
                record.settings_row();
            let limit = limit.map_or("the default".to_owned(), |limit| limit.to_string());
            [
                ("rules", rule),
                ("kinds of soup", kind),
                ("prefixes", format!("{soup_prefix:?}")),
                ("sizes", size),
                ("densities", spaced(density)),
                ("symmetries", symmetry),
                ("limits", limit),
            ]
        };
        match settings(self).into_iter().zip(settings(other)).find(|(own, other)| own != other) {
            Some(((name, own), (_, other))) => {
                Err(Error::Invalid(printable(&format!("the {name} differ: {own} and {other}"))))
            }
            None => Ok(()),
        }
    }

    /// Adds the ranges `more` to the seeds. Fails, and changes nothing, if a seed would be there twice.
    pub(super) fn add_seeds(&mut self, more: Vec<RangeInclusive<u64>>) -> Result<()> {
        let mut all = [self.seeds.clone(), more].concat();
        all.sort_by_key(|range| *range.start());
        let mut joined: Vec<RangeInclusive<u64>> = Vec::new();
        for range in all {
            match joined.last_mut() {
                Some(last) if range.start() <= last.end() => {
                    let (first, last) = (range.start(), range.end().min(last.end()));
                    return Err(Error::Invalid(format!(
                        "the seeds {first}..{last} overlap, and would count twice"
                    )));
                }
                Some(last) if range.start() - 1 == *last.end() => {
                    *last = *last.start()..=*range.end()
                }
                _ => joined.push(range),
            }
        }
        self.seeds = joined;
        Ok(())
    }

    /// Returns the ranges of `wanted` that have not been counted. All that have been must lie within it.
    pub(super) fn missing_seeds(&self, wanted: RangeInclusive<u64>) -> Vec<RangeInclusive<u64>> {
        let (mut missing, mut next) = (Vec::new(), Some(*wanted.start()));
        for range in &self.seeds {
            missing
                .extend(next.zip(range.start().checked_sub(1)).map(|(first, last)| first..=last));
            next = range.end().checked_add(1);
        }
        missing.extend(next.map(|first| first..=*wanted.end()));
        missing
    }

    /// Returns the record in the file at `path` if there is one, and otherwise this empty record. Fails if the
    /// file holds anything but a part of this search over the seeds `wanted`.
    pub(super) fn continued_from(self, path: &Path, wanted: &RangeInclusive<u64>) -> Result<Self> {
        if !path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
            return Ok(self);
        }
        let refusal = |cause: String| {
            Error::Invalid(format!(
                "cannot go on from {}: {cause}; choose another file, or remove that one",
                name_of(path)
            ))
        };
        let earlier = Self::open(path).map_err(|error| refusal(error.to_string()))?;
        earlier.check_same_search(&self).map_err(|error| refusal(error.to_string()))?;
        if !are_within(&earlier.seeds, std::slice::from_ref(wanted)) {
            return Err(refusal(format!(
                "it has the seeds {}, which are not all asked for",
                earlier.seeds_text()
            )));
        }
        Ok(earlier)
    }

    /// Returns a row of the CSV file with the columns that describe the search, and no object.
    fn settings_row(&self) -> CensusRow {
        let (soups, census) = (self.soups.as_ref(), &self.census);
        let prefix = soups.and_then(Soups::prefix);
        let kind = if prefix.is_some() {
            "hashed"
        } else if soups.is_some() {
            "random"
        } else {
            "given"
        };
        CensusRow {
            version: Some(VERSION),
            rule: self.rule.clone(),
            size: spaced(soups.map(Soups::size).map(|(width, height)| format!("{width}x{height}"))),
            density: soups.map(Soups::density),
            symmetry: spaced(soups.map(Soups::symmetry)),
            soup_prefix: spaced(prefix),
            kind: kind.to_owned(),
            limit: self.limit,
            seeds: self.seeds_text(),
            soups: Some(census.worlds),
            unsettled: Some(census.unsettled),
            unsettled_seeds: spaced(&census.unsettled_seeds),
            longest_lived: spaced(
                census.longest_lived.iter().map(|(lifespan, seed)| format!("{lifespan}@{seed}")),
            ),
            objects: Some(census.total_objects()),
            ..CensusRow::default()
        }
    }

    /// Writes the record as CSV, with a row for each object from the commonest.
    pub fn write(&self, out: impl Write) -> std::io::Result<()> {
        let mut objects: Vec<_> = self.census.counts.iter().collect();
        objects.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let (mut out, mut settings) = (csv::Writer::from_writer(out), Some(self.settings_row()));
        let is_life = self.is_life();
        for (code, &count) in objects {
            out.serialize(CensusRow {
                apgcode: code.clone(),
                count,
                name: spaced(Census::name_in_life(code).filter(|_| is_life)),
                sample_seeds: spaced(self.census.sample_seeds.get(code).into_iter().flatten()),
                ..settings.take().unwrap_or_default()
            })?;
        }
        settings.map_or(Ok(()), |row| out.serialize(row))?;
        out.flush()
    }

    /// Saves the record as a CSV file. An existing file is replaced whole or not at all.
    ///
    /// Fails if the file holds a search with soups that this record has not counted, since that would be lost.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        Self::check_nothing_is_lost(path.as_ref(), Some(self))?;
        replace_file(path.as_ref(), |out| self.write(out))
    }

    /// Fails if the file at `path` holds a search of numbered soups, unless `replacement` includes them all.
    #[doc(hidden)]
    pub fn check_nothing_is_lost(path: &Path, replacement: Option<&Self>) -> Result<()> {
        let old = path.is_file().then(|| Self::open(path).ok()).flatten();
        let Some(old) = old.filter(|it| it.soups.is_some()) else { return Ok(()) };
        let includes_old =
            |new: &Self| new.check_same_search(&old).is_ok() && are_within(&old.seeds, &new.seeds);
        if replacement.is_some_and(includes_old) {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "{} holds another search; choose another file, or remove that one",
            name_of(path)
        )))
    }

    /// Reads a record that [`SearchRecord::save`] has written. Its rows may be in any order.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes =
            std::fs::read(path).map_err(|cause| Error::Open { path: path.into(), cause })?;
        Self::parse(&encoding_rs::UTF_8.decode(&bytes).0)
            .map_err(|cause| Error::Invalid(format!("{}: {}", name_of(path), printable(&cause))))
    }

    /// Parses the text of a CSV file. An error says what is wrong with it.
    fn parse(text: &str) -> Result<Self, String> {
        let (mut census, mut searches) = (Census::default(), Vec::new());
        let mut reader =
            csv::ReaderBuilder::new().flexible(true).from_reader(text.trim().as_bytes());
        let names = reader.headers().map_err(|error| error.to_string())?.clone();
        let columns = ["apgcode", "count", "sample_seeds", "seeds"];
        if !columns.iter().all(|it| names.iter().any(|name| name == *it)) {
            return Err(format!(
                "this is no census, which has the columns {}, separated by commas",
                columns.join(", ")
            ));
        }
        for fields in reader.records() {
            let fields = fields.map_err(|error| error.to_string())?;
            if fields.iter().all(|field| field.trim().is_empty()) {
                continue;
            }
            let row: CensusRow = fields.deserialize(Some(&names)).map_err(|it| it.to_string())?;
            if row.count > 0 {
                // A spreadsheet's row of totals must not pass for an object.
                if !(row.apgcode.starts_with(['x', 'y', 'z']) && row.apgcode.contains('_')) {
                    let line = fields.position().map_or(0, csv::Position::line);
                    return Err(format!("line {line}: {:?} is no apgcode", row.apgcode));
                }
                census.add(&row.apgcode, row.count, numbers("sample_seeds", &row.sample_seeds)?);
            }
            if row.version.is_some() {
                searches.push(row);
            }
        }
        let [row] = &searches[..] else {
            return Err(format!(
                "a census has one row that describes its search, and this has {}",
                searches.len()
            ));
        };
        if row.version != Some(VERSION) {
            return Err(format!(
                "it has version {}, and needs another release",
                spaced(row.version)
            ));
        }
        let found = census.total_objects();
        if let Some(total) = row.objects.filter(|&total| total != found) {
            return Err(format!(
                "its rows count {found} objects, but its column objects says {total}, so a row is missing or changed"
            ));
        }
        let soups = match (row.kind.as_str(), &pairs("size", &row.size, "x")?[..], row.density) {
            ("given", ..) => None,
            ("hashed", ..) => Some(Ok(Soups::hashed(&row.soup_prefix))),
            ("random", &[(width, height)], Some(density)) => {
                Some(Soups::random(width as usize, height as usize, density))
            }
            _ => return Err("its columns kind, size and density describe no soups".into()),
        };
        let soups = soups.map(|soups| soups?.with_symmetry(row.symmetry.parse()?));
        census.worlds = row.soups.unwrap_or(0);
        census.unsettled = row.unsettled.unwrap_or(0);
        census.unsettled_seeds = numbers("unsettled_seeds", &row.unsettled_seeds)?;
        census.longest_lived = pairs("longest_lived", &row.longest_lived, "@")?;
        let soups = soups.transpose().map_err(|error| error.to_string())?;
        let mut record =
            Self { rule: row.rule.clone(), soups, limit: row.limit, seeds: Vec::new(), census };
        let seeds = pairs("seeds", &row.seeds, "..")?;
        let count = |&(first, last): &(u64, u64)| Some(u128::from(last.checked_sub(first)?) + 1);
        if seeds.iter().map(count).sum::<Option<u128>>() != Some(record.census.worlds.into()) {
            return Err("its columns seeds and soups disagree".into());
        }
        record
            .add_seeds(seeds.into_iter().map(|(first, last)| first..=last).collect())
            .map_err(|it| it.to_string())?;
        Ok(record)
    }

    /// Returns the soup that has this `seed`, in the search's rule and world. Fails if the soups were the
    /// caller's own boards.
    pub fn soup(&self, seed: u64) -> Result<Universe> {
        let soups = self.soups.as_ref().ok_or_else(|| {
            Error::Invalid(
                "the soups of an array cannot be made again; a seed is an index into it".into(),
            )
        })?;
        let world: swarlife_formats::WorldRule =
            self.rule.parse().map_err(|it| Error::Invalid(format!("{it}")))?;
        let mut options = swarlife_formats::ReadOptions::default();
        options.infinite = world.bounds.is_none();
        options.world_rule = Some(world);
        Universe::builder()
            .read_options(options)
            .cells(swarlife_formats::Cells::Board(soups.board(seed)?))
    }

    /// Saves the soups that are worth a look as RLE files in `folder`, and returns their number. They are the
    /// samples of each rare object, the longest-lived soups, and the first unsettled ones. An object is rare
    /// if there are at most ten of it, or at most one in a thousand soups.
    pub fn save_soups(&self, folder: impl AsRef<Path>) -> Result<usize> {
        /// The most characters of an apgcode in the name of a file.
        const LONGEST_LABEL: usize = 100;
        let (folder, census) = (folder.as_ref(), &self.census);
        std::fs::create_dir_all(folder)
            .map_err(|cause| Error::Write { name: name_of(folder), cause })?;
        let is_rare = |code: &str| {
            census.counts.get(code).is_some_and(|&it| it <= (census.worlds / 1000).max(10))
        };
        let mut soups: Vec<(String, u64)> = Vec::new();
        for (code, seeds) in census.sample_seeds.iter().filter(|(code, _)| is_rare(code)) {
            // A record may come from anyone, so its apgcodes must not lead out of the folder.
            let label = code.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '_');
            let label: String = label.take(LONGEST_LABEL).collect();
            soups.extend(seeds.iter().map(|&seed| (label.clone(), seed)));
        }
        soups.extend(
            census
                .longest_lived
                .iter()
                .map(|&(lifespan, seed)| (format!("lifespan_{lifespan}"), seed)),
        );
        soups.extend(census.unsettled_seeds.iter().map(|&seed| ("unsettled".to_owned(), seed)));
        for (label, seed) in &soups {
            self.soup(*seed)?.save(folder.join(format!("{label}-seed{seed}.rle")))?;
        }
        Ok(soups.len())
    }
}
