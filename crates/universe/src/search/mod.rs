//! Soup searches: censuses of many soups, on every core.
//!
//! The soups are handed to the threads in *shares* of consecutive seeds, and the results are added up in
//! order, so that they do not depend on the threads. [`record`] keeps a search in a file.

mod record;

pub use record::SearchRecord;

use crate::error::on_the_plane;
use crate::file_claims::Claim;
use crate::printing::name_of;
use crate::{Builder, Census, Error, Result, Soups, safe_files};
use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use swarlife_analysis::Analyst;
use swarlife_core::{Board, Observer, Relay};
use swarlife_formats::Cells;

/// The total number of cells in the soups that a thread takes at a time.
const CELLS_IN_A_SHARE: usize = 1 << 15;
/// The most soups that wait to have their exact lifespans found.
const MOST_CANDIDATES: usize = 1 << 14;
/// The time between saves of a search's file. A kill loses about this much work.
const BETWEEN_SAVES: Duration = Duration::from_secs(2);

/// Some soups of consecutive seeds, which one thread runs.
struct Share<'a> {
    seeds: RangeInclusive<u64>,
    cells: ShareCells<'a>,
}

/// The source of the soups that one thread runs.
enum ShareCells<'a> {
    /// The family that makes a soup for each seed.
    Family(&'a Soups),
    /// The caller's own boards, one for each seed.
    Given(std::vec::IntoIter<Board>),
}

/// A soup that may be among the longest-lived. Finding its exact lifespan takes several runs, so that is put
/// off until few such soups are left.
struct Candidate {
    /// A generation that is not before the soup's lifespan.
    bound: u64,
    seed: u64,
    soup: Board,
}

/// The state of a census of many soups while it runs.
struct Search {
    /// The choices of rule, world and engine for each soup.
    builder: Builder,
    limit: Option<u64>,
    /// Whether the soups lie on the infinite plane.
    is_infinite: bool,
    /// The counters of objects that no thread is using. Each caches the objects that it has met.
    idle: Mutex<Vec<Analyst>>,
    /// The first soup, from which more counters of objects can be made.
    model: Mutex<crate::Universe>,
}

impl Search {
    /// Prepares to run soups like `first` in the world of `builder`. Fails if that world allows no census.
    /// If there are `several` soups, each gets one thread.
    fn new(builder: Builder, first: Board, several: bool, limit: Option<u64>) -> Result<Self> {
        let builder = if several { builder.threads(NonZeroUsize::MIN) } else { builder };
        let builder = builder.noise(Default::default()).without_size();
        let model = builder.clone().cells(Cells::Board(first))?;
        let analyst = model.analyst(builder.engine)?;
        model.is_supported_by(builder.engine)?;
        let is_infinite = model.bounds().is_none();
        Ok(Self {
            builder,
            limit,
            is_infinite,
            idle: Mutex::new(vec![analyst]),
            model: model.into(),
        })
    }

    /// Calls `work` with a counter of objects that no other thread is using.
    fn with_analyst<T>(&self, work: impl FnOnce(&mut Analyst) -> Result<T>) -> Result<T> {
        let kept = self.idle.lock().ok().and_then(|mut idle| idle.pop());
        let new = || self.model.lock().map_err(|_| Error::CellsLost)?.analyst(self.builder.engine);
        let mut analyst = kept.map_or_else(new, Ok)?;
        let outcome = work(&mut analyst);
        if let Ok(mut idle) = self.idle.lock() {
            idle.push(analyst);
        }
        outcome
    }

    /// Runs the soups of `share`, and adds their objects to `census` and those that settle to `candidates`.
    /// The soups before an error or a stop still count.
    fn run_share(
        &self,
        share: Share<'_>,
        (census, candidates): (&mut Census, &mut Vec<Candidate>),
        observer: &dyn Observer,
    ) -> Result<()> {
        let mut cells = share.cells;
        self.with_analyst(|analyst| {
            for seed in share.seeds {
                let soup = match &mut cells {
                    ShareCells::Family(soups) => soups.board(seed)?,
                    ShareCells::Given(given) => given.next().ok_or(Error::CellsLost)?,
                };
                let tally = (&mut *census, Some(seed));
                if !self.is_infinite {
                    let mut universe = self.builder.clone().cells(Cells::Board(soup))?;
                    universe.add_to_census(analyst, self.limit, tally, observer)?;
                } else if let Some(bound) =
                    analyst.add_soup(&soup, self.limit, tally, observer).map_err(on_the_plane)?
                {
                    candidates.push(Candidate { bound, seed, soup });
                }
            }
            Ok(())
        })
    }

    /// Finds the exact lifespans of those `candidates` that may be among the longest-lived soups of `census`,
    /// and adds them to it. That leaves no candidates.
    fn rank(&self, candidates: &mut Vec<Candidate>, census: &mut Census) -> Result<()> {
        candidates.sort_by_key(|it| (Reverse(it.bound), it.seed));
        self.with_analyst(|analyst| {
            for Candidate { bound, seed, soup } in candidates.drain(..) {
                if !could_be_listed(census, bound, seed) {
                    break;
                }
                let mut one = Census::default();
                one.longest_lived.push((analyst.lifespan_of_soup(&soup, bound, &())?, seed));
                census.append(one);
            }
            Ok(())
        })
    }

    /// Runs `shares` on the threads of `workers`, and adds them to `census`. Every few seconds, and at the
    /// end, `save` is called with the census and the ranges of seeds that were added since its last call.
    fn run<'a>(
        &self,
        (shares, workers): (impl Iterator<Item = Result<Share<'a>>>, &swarlife_core::Workers),
        census: &mut Census,
        observer: &dyn Observer,
        mut save: impl FnMut(&Census, Vec<RangeInclusive<u64>>) -> Result<()>,
    ) -> Result<()> {
        let relay = Relay::to(observer).without_progress();
        let work = |share: Result<Share<'a>>| {
            let (mut census, mut candidates) = (Census::default(), Vec::new());
            let first = share.as_ref().map_or(0, |share| *share.seeds.start());
            let outcome =
                share.and_then(|it| self.run_share(it, (&mut census, &mut candidates), &relay));
            (first, census, candidates, outcome)
        };
        let (mut candidates, mut done, mut next_save) =
            (Vec::new(), Vec::new(), Instant::now() + BETWEEN_SAVES);
        let mut candidate_cells = 0;
        // A soup that never settles takes as long as thousands that do, so the other threads are allowed to
        // get far ahead of it.
        let outcome = workers.for_each_in_order(
            shares,
            64 * workers.count(),
            work,
            |(first, own, settled, outcome)| {
                observer.progressed(own.worlds as f64);
                done.extend(own.worlds.checked_sub(1).map(|others| first..=first + others));
                census.append(own);
                for candidate in
                    settled.into_iter().filter(|it| could_be_listed(census, it.bound, it.seed))
                {
                    candidate_cells += candidate.soup.width() * candidate.soup.height();
                    candidates.push(candidate);
                }
                let is_save_due = Instant::now() >= next_save;
                if is_save_due || candidates.len() > MOST_CANDIDATES || candidate_cells > 1 << 28 {
                    self.rank(&mut candidates, census)?;
                    candidate_cells = 0;
                }
                if is_save_due {
                    save(census, std::mem::take(&mut done))?;
                    next_save = Instant::now() + BETWEEN_SAVES;
                }
                outcome
            },
        );
        self.rank(&mut candidates, census)?;
        save(census, done)?;
        outcome.or_else(|error| if matches!(error, Error::Stopped) { Ok(()) } else { Err(error) })
    }
}

/// Returns whether a soup with this `lifespan` and `seed` would be among the longest-lived ones of `census`.
fn could_be_listed(census: &Census, lifespan: u64, seed: u64) -> bool {
    let last = census.longest_lived.get(Census::LONGEST_LIVED - 1);
    last.is_none_or(|&(least, its_seed)| (lifespan, its_seed) > (least, seed))
}

/// Returns the number of soups of this width and height that a thread takes at a time.
fn share_size((width, height): (usize, usize)) -> usize {
    (CELLS_IN_A_SHARE / width.saturating_mul(height).max(1)).clamp(1, 256)
}

/// Cuts the ranges of `seeds` into the runs of soups that a thread takes at a time.
fn shares_of(
    soups: &Soups,
    seeds: Vec<RangeInclusive<u64>>,
) -> impl Iterator<Item = Result<Share<'_>>> {
    let size = share_size(soups.size());
    seeds.into_iter().flat_map(move |range| {
        let last = *range.end();
        let seeds = move |first: u64| first..=last.min(first.saturating_add(size as u64 - 1));
        range
            .step_by(size)
            .map(move |first| Ok(Share { seeds: seeds(first), cells: ShareCells::Family(soups) }))
    })
}

impl Builder {
    /// Adds up the [census](crate::Universe::census) of the [soup](Self::soup) of each seed, on every core.
    /// The result does not depend on the threads.
    ///
    /// Progress is reported to `observer` as a number of soups. If it stops the run, the census
    /// covers only the first seeds.
    pub fn census_of_soups(
        self,
        density: f64,
        seeds: RangeInclusive<u64>,
        limit: Option<u64>,
        observer: &dyn Observer,
    ) -> Result<Census> {
        let (width, height) =
            self.board_size().ok_or_else(|| Error::Invalid("a soup needs a size".to_owned()))?;
        let soups = Soups::random(width, height, density)?;
        Ok(self.search(&soups, seeds, limit, None, observer)?.census)
    }

    /// Does what [`Builder::census_of_soups`] does for any family of `soups`, and returns the census with all
    /// that is needed to make its soups again. Unless [`infinite`](Self::infinite) has been chosen, each soup
    /// is its own bounded board.
    ///
    /// If a `file` is given, the record is saved there every few seconds. If that file already holds a part of
    /// the same search, the search goes on from there. It fails, and changes nothing, if the file holds another.
    pub fn search(
        self,
        soups: &Soups,
        seeds: RangeInclusive<u64>,
        limit: Option<u64>,
        file: Option<&Path>,
        observer: &dyn Observer,
    ) -> Result<SearchRecord> {
        let workers = self.settings.workers.clone();
        let search =
            Search::new(self, soups.board(*seeds.start())?, seeds.start() < seeds.end(), limit)?;
        let mut record = SearchRecord::new(
            &*search.model.lock().map_err(|_| Error::CellsLost)?,
            Some(soups.clone()),
            limit,
        );
        let _claim = file.map(claim).transpose()?;
        if let Some(path) = file {
            record = record.continued_from(path, &seeds)?;
            save_claimed(&record, path)?;
        }
        let shares = shares_of(soups, record.missing_seeds(seeds));
        let mut census = record.census.clone();
        search.run((shares, &workers), &mut census, observer, |census, done| {
            record.census.clone_from(census);
            record.add_seeds(done)?;
            file.map_or(Ok(()), |path| save_claimed(&record, path))
        })?;
        Ok(record)
    }

    /// Does what [`Builder::search`] does for the caller's own `boards`, without a file. A board's seed is its
    /// index. The search fails at the first error among `boards`, or if there are none.
    pub fn search_boards(
        self,
        boards: impl IntoIterator<Item = Result<Board>>,
        limit: Option<u64>,
        observer: &dyn Observer,
    ) -> Result<SearchRecord> {
        let (mut boards, workers) = (boards.into_iter().peekable(), self.settings.workers.clone());
        let first =
            boards.next().ok_or_else(|| Error::Invalid("there are no boards".to_owned()))??;
        let size = share_size((first.width(), first.height()));
        let search = Search::new(self, first.try_clone()?, boards.peek().is_some(), limit)?;
        let mut record =
            SearchRecord::new(&*search.model.lock().map_err(|_| Error::CellsLost)?, None, limit);
        let (mut boards, mut next_seed) = ([Ok(first)].into_iter().chain(boards).peekable(), 0);
        let shares = std::iter::from_fn(|| {
            boards.peek()?;
            Some(boards.by_ref().take(size).collect::<Result<Vec<_>>>().map(|given| {
                let first = next_seed;
                next_seed += given.len() as u64;
                Share { seeds: first..=next_seed - 1, cells: ShareCells::Given(given.into_iter()) }
            }))
        });
        let mut census = Census::default();
        search.run((shares, &workers), &mut census, observer, |_, done| record.add_seeds(done))?;
        record.census = census;
        Ok(record)
    }
}

/// Saves `record` at `path`, which this process has marked as in use, whole or not at all.
fn save_claimed(record: &SearchRecord, path: &Path) -> Result<()> {
    safe_files::replace(&safe_files::end_of_links(path), false, |file, _| record.write(file))
        .map_err(|cause| Error::Write { name: name_of(path), cause })
}

/// Marks the file at `path` as in use. Fails if another running search has done so, or if the path leads to
/// a pipe or a device, which cannot be saved again and again.
fn claim(path: &Path) -> Result<Claim> {
    let claim = |file: Option<PathBuf>| {
        let file = file.ok_or_else(|| std::io::Error::other("a search needs an ordinary file"))?;
        Claim::take(&file).ok_or_else(safe_files::in_use)
    };
    (safe_files::replaceable_file(path).and_then(claim))
        .map_err(|cause| Error::Write { name: name_of(path), cause })
}
