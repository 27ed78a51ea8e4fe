//! Runs patterns on the infinite plane until they have settled.
//!
//! An engine advances the pattern, and the [`Analyst`] checks its population at growing intervals.
//! When the population suggests that it has settled, [`groups()`] tries to prove that.

use crate::apgcode::Symmetries;
use crate::cells::{self, Coord, area_of, corners, ensure_memory_for};
use crate::census::Census;
use crate::clusters::clusters;
use crate::groups::groups;
use crate::growth::{self, Growth};
use crate::quick::FastPath;
use crate::separation::objects;
use crate::track::{PeriodicGroup, Tracker};
use std::sync::Arc;
use swarlife_core::{
    Area, Board, Error, Observer, Pattern, Plane, PlaneEngine, Relay, Result, Settings, SparsePlane,
};
use swarlife_engines::Entry;

/// The default limit on generations. Nearly every known methuselah, and every soup that settles,
/// does so within it.
const DEFAULT_GENERATIONS: u64 = 1 << 17;

/// The generation at which a census first looks for guns and puffers. Few soups take so long, so the search
/// costs little.
const FIRST_LOOK_FOR_GROWTH: u64 = 16_384;
/// The most cells in a soup on the infinite plane that skips the automatic choice of an engine. Such a soup
/// has settled before `auto` would have finished comparing engines.
const SMALL_SOUP: usize = 128 * 128;

/// Identifies patterns and counts their objects, under one rule and with one engine. It caches the
/// objects that it has met, so reusing it for many patterns saves time.
pub struct Analyst {
    pub(crate) settings: Settings,
    pub(crate) engine: Entry,
    pub(crate) tracker: Tracker,
    pub(crate) symmetries: Symmetries,
    /// Whether small patterns may be run on the fast path's engine, in place of `engine`.
    pub(crate) allows_fast_path: bool,
    /// The engine and the cache of the fast path, once they have been needed.
    pub(crate) fast_path: Option<Box<FastPath>>,
}

/// The generation and the population at which to give up waiting for a pattern to settle.
#[derive(Clone, Copy)]
pub(crate) struct RunLimit {
    pub generations: u64,
    pub population: u128,
}

impl RunLimit {
    /// Returns a limit of `generations`, with no limit on the population. For `None` it returns the
    /// default generations, and also limits the population to 16 times `first_population` plus
    /// 200,000, since an exploding pattern would otherwise fill the memory.
    pub fn new(generations: Option<u64>, first_population: u128) -> Self {
        let population = first_population.saturating_mul(16).saturating_add(200_000);
        match generations {
            Some(generations) => Self { generations, population: u128::MAX },
            None => Self { generations: DEFAULT_GENERATIONS, population },
        }
    }
}

/// A pattern that an engine is advancing, and the schedule of attempts to prove that it has
/// settled.
pub(crate) struct SettlingRun {
    pub engine: Box<dyn PlaneEngine>,
    pub generation: u64,
    pub population: u128,
    /// The populations at the last two checks, the older first.
    recent_populations: [u128; 2],
    /// The greatest population at any check up to the last time that a thorough attempt to prove
    /// that the pattern has settled was due.
    old_peak: u128,
    /// The greatest population at any check since a thorough attempt to prove that the pattern has
    /// settled was last due.
    new_peak: u128,
    /// The generation at which the population should next be checked.
    pub next_check: u64,
    /// The first generation at which a steady population may start another attempt to prove that
    /// the pattern has settled.
    next_attempt: u64,
    /// The generation at which a thorough attempt to prove that the pattern has settled is next
    /// due. Such an attempt needs no steady population, and looks for longer periods.
    next_thorough_attempt: u64,
    /// The generation and the population at the last look for guns and puffers, or at the start.
    last_look_for_growth: (u64, u128),
}

impl SettlingRun {
    /// Advances the pattern to `generation`. Fails with [`Error::Stopped`] if `observer` stops it
    /// before that.
    pub fn advance_to(&mut self, generation: u64, observer: &dyn Observer) -> Result<()> {
        self.generation += self.engine.advance_observed(generation - self.generation, observer)?;
        self.population = self.engine.population()?;
        Error::stopped_unless(self.generation == generation)
    }

    /// Returns the live cells at the current generation, as a sorted list.
    pub fn cells(&mut self) -> Result<Vec<Coord>> {
        ensure_memory_for(self.population)?;
        cells::of_pattern(&self.engine.cells()?.into_pattern()?)
    }
}

/// Adds the objects whose apgcodes are `found` to `census`, as left by the soup `seed`.
fn add_found(mut found: Vec<Arc<str>>, census: &mut Census, seed: Option<u64>) {
    // Equal apgcodes mostly share their text, so sorting by its address gathers them cheaply.
    found.sort_unstable_by_key(|code| code.as_ptr());
    for alike in found.chunk_by(Arc::ptr_eq) {
        census.add(&alike[0], alike.len() as u64, seed);
    }
}

/// Moves a pattern that lies within 64 cells of the origin to the middle of a tile of the sparse
/// engine, and returns any other pattern unchanged. That engine's tiles and regions meet at the
/// origin, where a small soup would start in four of each.
fn away_from_seams(cells: Plane) -> Result<Plane> {
    const MIDDLE_OF_A_TILE: i64 = SparsePlane::MIDDLE_OF_A_TILE;
    let Plane::Pattern(pattern) = &cells else { return Ok(cells) };
    if pattern.blocks().any(|(place, _)| !matches!(place, (-1 | 0, -1 | 0))) {
        return Ok(cells);
    }
    let mut moved = Pattern::default();
    for ((column, row), block) in pattern.blocks() {
        moved.add_rows(64 * column + MIDDLE_OF_A_TILE, 64 * row + MIDDLE_OF_A_TILE, block)?;
    }
    Ok(Plane::Pattern(moved))
}

#[allow(missing_docs, reason = "it has no users outside the workspace")]
impl Analyst {
    /// Creates an identifier of patterns and their objects, which runs them with `engine` under the
    /// rule of `settings`. Fails if that has B0 or more than two states.
    pub fn new(engine: Entry, settings: &Settings) -> Result<Self> {
        settings.check_no_b0("a search for objects")?;
        let outcomes = settings.any_rule().two_state_table()?;
        Ok(Self {
            settings: settings.clone(),
            engine,
            symmetries: Symmetries::of(&outcomes),
            tracker: Tracker::new(outcomes),
            allows_fast_path: engine == swarlife_engines::auto() && settings.max_memory.is_none(),
            fast_path: None,
        })
    }

    /// Starts the engine on `cells`, at generation 0.
    pub(crate) fn start(&self, cells: Plane) -> Result<SettlingRun> {
        self.start_with(self.engine, cells)
    }

    /// Starts `engine` on `cells`, at generation 0.
    fn start_with(&self, engine: Entry, cells: Plane) -> Result<SettlingRun> {
        let population = cells.population();
        Ok(SettlingRun {
            last_look_for_growth: (0, population),
            engine: engine.start_on_plane(cells, &self.settings)?,
            generation: 0,
            population,
            recent_populations: [u128::MAX; 2],
            old_peak: 0,
            new_peak: 0,
            next_check: 0,
            next_attempt: 0,
            next_thorough_attempt: 2048,
        })
    }

    /// Schedules the next check of `run`, and returns the pattern's separate periodic parts if it
    /// can now be proved to have settled into such parts. `is_last` says that the run has reached
    /// its limit on generations.
    ///
    /// A proof costs as much as hundreds of generations. So it is attempted only if the population
    /// has stopped changing, or else thoroughly: each time the generation has doubled without much
    /// growth, and at the last check.
    pub(crate) fn try_prove_settled(
        &mut self,
        run: &mut SettlingRun,
        is_last: bool,
        observer: &dyn Observer,
    ) -> Result<Option<Vec<PeriodicGroup>>> {
        let SettlingRun { generation, population, .. } = *run;
        // 12 and 120 are multiples of the commonest periods, so a settled pattern usually has the
        // same population at every check.
        let spacing =
            (generation / 16).max(1).next_multiple_of(if generation < 1920 { 12 } else { 120 });
        run.next_check = generation.saturating_add(spacing);
        let is_steady = run.recent_populations == [population; 2] && generation >= run.next_attempt;
        run.recent_populations = [run.recent_populations[1], population];
        run.new_peak = run.new_peak.max(population);
        let mut is_thorough = is_last;
        if generation >= run.next_thorough_attempt {
            // A pattern whose peak has grown by more than an eighth is taken to be still growing.
            is_thorough |= run.new_peak <= run.old_peak.saturating_add(run.old_peak / 8);
            run.old_peak = run.old_peak.max(run.new_peak);
            run.new_peak = 0;
            run.next_thorough_attempt = generation.saturating_mul(2);
        }
        if !(is_steady || is_thorough) || (is_last && population > 1 << 24) {
            return Ok(None);
        }
        run.next_attempt = generation.saturating_add(generation / 8);
        self.prove(&run.cells()?, generation / if is_thorough { 4 } else { 16 }, observer)
    }

    /// Returns the separate periodic parts of the sorted list `cells`, if it can be proved to consist of such
    /// parts with moderate effort. The proof looks for periods up to `longest_period`, and at least up to 32.
    pub(crate) fn prove(
        &mut self,
        cells: &[Coord],
        longest_period: u64,
        observer: &dyn Observer,
    ) -> Result<Option<Vec<PeriodicGroup>>> {
        let longest_period = longest_period.max(32);
        self.tracker.effort_left = 64 * cells.len() as u64 + 256 * longest_period.min(1 << 16);
        groups(cells, longest_period, &mut self.tracker, observer)
    }

    /// Returns the guns and puffers that `run` consists of, if it can now be proved to. The proof is attempted
    /// only if the population has grown: from generation `first` on each time the generation has doubled, and
    /// when `is_last` says that the run has reached its limit.
    pub(crate) fn try_prove_growth(
        &mut self,
        run: &mut SettlingRun,
        (first, is_last): (u64, bool),
        observer: &dyn Observer,
    ) -> Result<Option<Growth>> {
        let (generation, (last_look, last_population)) = (run.generation, run.last_look_for_growth);
        if !is_last && generation < first.max(last_look.saturating_mul(2)) {
            return Ok(None);
        }
        run.last_look_for_growth = (generation, run.population);
        if run.population <= last_population || run.population > growth::MOST_CELLS {
            return Ok(None);
        }
        let effort = generation.saturating_mul(512).clamp(1 << 20, 1 << 25);
        self.prove_growth(&run.cells()?, (generation / 2).min(1 << 16), effort, observer)
    }

    /// Returns the cells that the sorted list `start` becomes after `generations`. Fails with
    /// [`Error::Stopped`] if `observer` asks to stop.
    pub(crate) fn cells_after(
        &mut self,
        start: &[Coord],
        generations: u64,
        observer: &dyn Observer,
    ) -> Result<Vec<Coord>> {
        cells::check_stop(observer)?;
        if let Some(cells) = self.advance_quickly(start, generations)? {
            return Ok(cells);
        }
        let mut run = self.start(cells::plane_of(start)?)?;
        run.advance_to(generations, &Relay::to(observer).without_progress())?;
        run.cells()
    }

    /// Splits each periodic set of cells in `groups` into objects, and appends their apgcodes to `found`.
    pub(crate) fn list_objects(
        &mut self,
        groups: &[PeriodicGroup],
        found: &mut Vec<Arc<str>>,
        observer: &dyn Observer,
    ) -> Result<()> {
        for group in groups {
            found.extend_from_slice(objects(
                &group.track,
                &self.symmetries,
                &mut self.tracker,
                observer,
            )?);
        }
        Ok(())
    }

    /// Splits each periodic set of cells in `groups` into objects, and adds those to `census` as
    /// left by the soup `seed`. Fails with [`Error::Stopped`], with nothing added, if `observer`
    /// asks to stop.
    pub(crate) fn count_objects(
        &mut self,
        groups: &[PeriodicGroup],
        (census, seed): (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<()> {
        let mut found = Vec::new();
        self.list_objects(groups, &mut found, observer)?;
        add_found(found, census, seed);
        Ok(())
    }

    /// Runs `cells` on the infinite plane until they settle, and adds their objects to `census`.
    ///
    /// A pattern that has not settled within `limit` generations is recorded as unsettled. `seed`
    /// identifies the soup, if it is one. Fails with [`Error::Stopped`], with nothing added, if
    /// `observer` stops the run.
    pub fn add_pattern(
        &mut self,
        cells: Plane,
        limit: Option<u64>,
        tally: (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<()> {
        self.add_slowly(self.engine, cells, limit, tally, observer).map(drop)
    }

    /// Does what [`Analyst::add_pattern`] does for the cells of `soup`, on the fast path if it can. Returns a
    /// generation that is not before the soup's lifespan, or `None` if it has not settled or grows for ever.
    pub fn add_soup(
        &mut self,
        soup: &Board,
        limit: Option<u64>,
        (census, seed): (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<Option<u64>> {
        let is_small = soup.width().saturating_mul(soup.height()) <= SMALL_SOUP;
        if is_small {
            cells::check_stop(observer)?;
            let (words, mut found) =
                (soup.live_words().collect::<Vec<_>>(), Vec::with_capacity(64));
            let generations = limit.unwrap_or(DEFAULT_GENERATIONS);
            if let Some(bound) = self.objects_quickly(&words, generations, &mut found, observer)? {
                add_found(found, census, seed);
                census.add_world(true, seed);
                return Ok(Some(bound));
            }
        }
        let is_auto = self.engine == swarlife_engines::auto();
        let engine = if is_small && is_auto { swarlife_engines::sparse() } else { self.engine };
        let cells = Plane::Pattern(Pattern::from_board(soup, 0, 0)?);
        self.add_slowly(engine, cells, limit, (census, seed), observer)
    }

    /// Does what [`Analyst::add_soup`] does, with `engine` and the general proofs alone.
    fn add_slowly(
        &mut self,
        engine: Entry,
        cells: Plane,
        limit: Option<u64>,
        (census, seed): (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<Option<u64>> {
        let mut run = self.start_with(engine, away_from_seams(cells)?)?;
        let limit = RunLimit::new(limit, run.population);
        loop {
            let is_last = run.generation == limit.generations;
            if let Some(groups) = self.try_prove_settled(&mut run, is_last, observer)? {
                self.count_objects(&groups, (census, seed), observer)?;
                census.add_world(true, seed);
                return Ok(Some(run.generation));
            }
            if let Some(growth) =
                self.try_prove_growth(&mut run, (FIRST_LOOK_FOR_GROWTH, is_last), observer)?
            {
                self.count_objects(&growth.debris, (census, seed), observer)?;
                for emitter in &growth.emitters {
                    census.add(&emitter.yl_code(&self.tracker.outcomes), 1, seed);
                }
                census.add_world(true, seed);
                return Ok(None);
            }
            if is_last || run.population > limit.population {
                census.add_world(false, seed);
                return Ok(None);
            }
            run.advance_to(run.next_check.min(limit.generations), observer)?;
        }
    }

    /// Returns the bounding box of `pattern` without its small, isolated spaceships, such as
    /// escaping gliders. Returns `None` if there is nothing else.
    pub fn core_of(&mut self, pattern: &Pattern) -> Result<Option<Area>> {
        const LARGEST_SHIP: usize = 64;
        const LONGEST_PERIOD: u64 = 16;
        let mut core = Vec::new();
        for cells in clusters(&cells::of_pattern(pattern)?) {
            let is_ship = cells.len() <= LARGEST_SHIP
                && self.tracker.track_of(&cells, LONGEST_PERIOD, &())?.is_some_and(|it| it.moves());
            if !is_ship {
                core.extend(corners(cells));
            }
        }
        Ok((!core.is_empty()).then(|| area_of(corners(core))))
    }
}
