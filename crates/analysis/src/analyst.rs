//! Runs patterns on the infinite plane until they have settled.
//!
//! An engine advances the pattern, and the [`Analyst`] checks its population at growing intervals.
//! When the population suggests that it has settled, [`groups()`] tries to prove that.

use crate::apgcode::Symmetries;
use crate::cells::{self, Coord, area_of, corners, ensure_memory_for};
use crate::clusters::clusters;
use crate::groups::groups;
use crate::separation::objects;
use crate::track::{PeriodicGroup, Tracker};
use rustc_hash::FxHashMap;
use std::sync::Arc;
use swarlife_core::{
    Area, Error, Observer, Pattern, Plane, PlaneEngine, Result, Settings, SmallPlane,
};
use swarlife_engines::Entry;

/// The default limit on generations. Nearly every known methuselah, and every soup that settles,
/// does so within it.
pub(crate) const DEFAULT_GENERATIONS: u64 = 1 << 17;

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

/// The engine and the cache of the fast path of a census.
pub(crate) struct FastPath {
    pub plane: SmallPlane,
    /// The apgcodes of the objects in each piece of settled cells that has been met, keyed by its rows.
    pub pieces: FxHashMap<Box<[u64]>, Box<[Arc<str>]>>,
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
    pub last_look_for_growth: (u64, u128),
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
    pub(crate) fn start_with(&self, engine: Entry, cells: Plane) -> Result<SettlingRun> {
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
