//! Prints a census, as text or as JSON.

use serde::Serialize;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use swarlife_universe::printing::{grouped, printable};
use swarlife_universe::shell_quoting::shell_line;
use swarlife_universe::{Census, SearchRecord, Soups};

/// The most seeds that the text shows for one object, or in one list.
const MOST_SHOWN_SEEDS: usize = 5;

/// One of the soups that took longest to settle.
#[derive(Serialize)]
struct LongLived {
    seed: u64,
    lifespan: u64,
}

/// The result of counting the objects that settled patterns leave, as `--json` prints it.
#[derive(Serialize)]
pub struct CensusReport<'a> {
    /// The rule, without a suffix.
    rule: &'a str,
    /// The number of patterns or soups that were run.
    worlds: u64,
    /// The number of patterns or soups that did not settle, and whose objects are not counted.
    unsettled: u64,
    unsettled_seeds: &'a [u64],
    objects: u64,
    seconds: f64,
    /// The number of objects of each kind, by apgcode (Catagolue's name for an object).
    census: &'a BTreeMap<String, u64>,
    /// The first seed that produced each kind of object, by apgcode.
    seeds: &'a BTreeMap<String, u64>,
    /// The first ten seeds that produced each kind of object, by apgcode.
    sample_seeds: &'a BTreeMap<String, Vec<u64>>,
    longest_lived: Vec<LongLived>,
    /// The ranges of the seeds that were counted, each as its first and last seed.
    seed_ranges: Vec<[u64; 2]>,
    symmetry: Option<&'static str>,
    soup_prefix: Option<&'a str>,
    /// The shell command that writes the first soup of the rarest object to a file.
    soup_command: Option<String>,
    /// The soups that were run in a second, or `None` if none were run.
    #[serde(skip)]
    rate: Option<f64>,
}

/// Returns the shell command that writes the one of `soups` with this `seed` to `soup.rle`, under `rule`.
fn soup_command(soups: &Soups, rule: &str, seed: u64) -> String {
    let mut words = vec!["swarlife".to_owned(), "run".to_owned()];
    match (soups.prefix(), soups.size()) {
        (Some(prefix), _) => words.push(format!("--soup-prefix={prefix}")),
        (None, (width, height)) => words.extend([
            "--soup".to_owned(),
            soups.density().to_string(),
            "--size".to_owned(),
            format!("{width}x{height}"),
        ]),
    }
    let options = [
        (soups.symmetry() != Default::default())
            .then(|| ["--symmetry".to_owned(), soups.symmetry().to_string()]),
        (rule != "B3/S23").then(|| ["--rule".to_owned(), rule.to_owned()]),
        (!rule.contains(':')).then(|| ["--topology", "infinite"].map(str::to_owned)),
        Some(["--seed".to_owned(), seed.to_string()]),
    ];
    words.extend(options.into_iter().flatten().flatten());
    shell_line(&words.into_iter().map(OsString::from).collect::<Vec<_>>()) + " -n 0 -o soup.rle"
}

impl<'a> CensusReport<'a> {
    /// Describes the `census` of one pattern under `rule`, which took `seconds`.
    pub fn of_pattern(census: &'a Census, rule: &'a str, seconds: f64) -> Self {
        Self {
            rule,
            worlds: census.worlds,
            unsettled: census.unsettled,
            unsettled_seeds: &census.unsettled_seeds,
            objects: census.total_objects().try_into().unwrap_or(u64::MAX),
            seconds,
            census: &census.counts,
            seeds: &census.seeds,
            sample_seeds: &census.sample_seeds,
            longest_lived: census
                .longest_lived
                .iter()
                .map(|&(lifespan, seed)| LongLived { seed, lifespan })
                .collect(),
            seed_ranges: Vec::new(),
            symmetry: None,
            soup_prefix: None,
            soup_command: None,
            rate: None,
        }
    }

    /// Describes the search of `record`, of which this process ran `new_soups` in `seconds`.
    pub fn of_search(record: &'a SearchRecord, new_soups: u64, seconds: f64) -> Self {
        let (census, soups) = (&record.census, record.soups.as_ref());
        let rarest = census.counts.iter().min_by_key(|&(_, count)| count);
        let seed =
            rarest.and_then(|(code, _)| census.seeds.get(code)).or(census.unsettled_seeds.first());
        Self {
            seed_ranges: record.seeds.iter().map(|range| [*range.start(), *range.end()]).collect(),
            symmetry: soups.map(|soups| soups.symmetry().name()),
            soup_prefix: soups.and_then(Soups::prefix),
            soup_command: soups
                .zip(seed)
                .map(|(soups, &seed)| soup_command(soups, &record.rule, seed)),
            rate: (new_soups > 0).then(|| new_soups as f64 / seconds),
            ..Self::of_pattern(census, record.rule.split(':').next().unwrap_or_default(), seconds)
        }
    }

    /// Writes the report as text.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "rule        {}", printable(self.rule))?;
        if !self.seed_ranges.is_empty() {
            let symmetry = self
                .symmetry
                .filter(|&name| name != "C1")
                .map(|name| format!(" of symmetry {name}"));
            let rate = self.rate.map(|rate| format!(", at {} a second", grouped(rate as u64)));
            let details = symmetry.unwrap_or_default() + &rate.unwrap_or_default();
            writeln!(out, "soups       {}{details}", grouped(self.worlds))?;
        }
        if self.unsettled > 0 {
            let (count, seeds) = (grouped(self.unsettled), first_seeds(self.unsettled_seeds));
            writeln!(out, "unsettled   {count}, not counted; the first seeds are {seeds}")?;
        }
        writeln!(out, "objects     {}", grouped(self.objects))?;
        write_counts(out, self.census, self.sample_seeds, self.rule == "B3/S23")?;
        if !self.longest_lived.is_empty() {
            writeln!(out, "\nThe longest-lived soups:\n\nlifespan  seed")?;
        }
        for LongLived { seed, lifespan } in &self.longest_lived {
            writeln!(out, "{:>8}  {seed}", grouped(*lifespan))?;
        }
        match &self.soup_command {
            Some(command) => writeln!(
                out,
                "\nTo get a soup back, put its seed in this command:\n  {}",
                printable(command)
            ),
            None => Ok(()),
        }
    }
}

/// Returns the first few of `seeds`, separated by commas.
fn first_seeds(seeds: &[u64]) -> String {
    seeds.iter().take(MOST_SHOWN_SEEDS).map(u64::to_string).collect::<Vec<_>>().join(", ")
}

/// Writes a table of objects, with the commonest first. `counts` and `seeds` map each object's apgcode to its
/// count and to the first seeds that produced it.
///
/// Common names are shown only if the rule `is_life`. Empty columns are left out, and nothing is written if
/// there are no objects.
pub fn write_counts(
    out: &mut dyn Write,
    counts: &BTreeMap<String, u64>,
    seeds: &BTreeMap<String, Vec<u64>>,
    is_life: bool,
) -> io::Result<()> {
    let mut objects: Vec<_> = counts.iter().collect();
    objects.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let row = |(code, &count): (&String, &u64)| {
        let name = Census::name_in_life(code).filter(|_| is_life);
        let seeds = seeds
            .get(code)
            .map_or(String::new(), |seeds| first_seeds(&seeds[..seeds.len().min(3)]));
        [grouped(count), seeds, name.unwrap_or_default().to_owned(), printable(code)]
    };
    let mut rows: Vec<_> = objects.into_iter().map(row).collect();
    let is_used = |column: &usize| rows.iter().any(|row| !row[*column].is_empty());
    let columns: Vec<usize> = (0..4).filter(is_used).collect();
    if columns.is_empty() {
        return Ok(());
    }
    rows.insert(0, ["count", "first seeds", "name", "apgcode"].map(str::to_owned));
    let widths =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    writeln!(out)?;
    for row in &rows {
        let cell = |&column: &usize| match column {
            0 => format!("{:>1$}", row[column], widths[column]),
            1 | 2 => format!("{:1$}", row[column], widths[column]),
            _ => row[column].clone(),
        };
        writeln!(out, "{}", columns.iter().map(cell).collect::<Vec<_>>().join("  "))?;
    }
    Ok(())
}
