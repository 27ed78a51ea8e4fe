//! Runs patterns on the infinite plane until they have settled.

use crate::apgcode::Symmetries;
use crate::cells::{self, Cell, area_of, corners, ensure_room};
use crate::census::Census;
use crate::clusters::clusters;
use crate::groups::{Group, groups};
use crate::separation::objects;
use crate::track::{Fate, Tracker};
use swarlife_core::{Area, Observer, Pattern, Plane, PlaneEngine, Result, Settings};
use swarlife_engines::Entry;

/// Nearly every known methuselah, and every soup that settles, does so within this.
const DEFAULT_GENERATIONS: u64 = 1 << 17;

/// One rule and engine, with the objects that have been met so far.
pub struct Analyst {
    pub(crate) settings: Settings,
    pub(crate) engine: Entry,
    pub(crate) tracker: Tracker,
    pub(crate) symmetries: Symmetries,
}

/// When to give up.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub generations: u64,
    pub population: u128,
}

impl Limit {
    /// Without a number of generations it also gives up on an explosion, which would otherwise fill the memory.
    pub fn new(generations: Option<u64>, first_population: u128) -> Self {
        let population = first_population.saturating_mul(16).saturating_add(200_000);
        generations.map_or(Self { generations: DEFAULT_GENERATIONS, population }, |generations| {
            Self { generations, population: u128::MAX }
        })
    }
}

/// A pattern on its way, and the schedule of attempts to prove that it has settled.
pub(crate) struct Run {
    pub engine: Box<dyn PlaneEngine>,
    pub generation: u64,
    pub population: u128,
    /// At the last two looks.
    earlier: [u128; 2],
    /// The greatest population at a look before the last thorough attempt, and since.
    peaks: [u128; 2],
    pub next_look: u64,
    next_attempt: u64,
    next_thorough_attempt: u64,
}

impl Run {
    /// False if the observer stopped it.
    pub fn advance_to(&mut self, generation: u64, observer: &dyn Observer) -> Result<bool> {
        self.generation += self.engine.advance_observed(generation - self.generation, observer)?;
        self.population = self.engine.population()?;
        Ok(self.generation == generation)
    }

    pub fn cells(&mut self) -> Result<Vec<Cell>> {
        ensure_room(self.population)?;
        cells::of_pattern(&self.engine.cells()?.into_pattern()?)
    }
}

/// The sparse engine's tiles and regions meet at the origin, where a small soup would start in four of each.
fn away_from_seams(cells: Plane) -> Result<Plane> {
    const MIDDLE_OF_A_TILE: i64 = 182;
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
    pub fn new(engine: Entry, settings: &Settings) -> Self {
        let outcomes = settings.any_rule().outcomes();
        Self {
            settings: settings.clone(),
            engine,
            symmetries: Symmetries::of(&outcomes),
            tracker: Tracker::new(outcomes),
        }
    }

    pub(crate) fn start(&self, cells: Plane) -> Result<Run> {
        let population = cells.population();
        Ok(Run {
            engine: self.engine.start_on_plane(cells, &self.settings)?,
            generation: 0,
            population,
            earlier: [u128::MAX; 2],
            peaks: [0; 2],
            next_look: 0,
            next_attempt: 0,
            next_thorough_attempt: 2048,
        })
    }

    /// Gives the groups if the run can now be shown to have settled. A proof costs as much as hundreds of
    /// generations, so it is attempted only if the population has stopped changing, and now and then in any case.
    pub(crate) fn look(&mut self, run: &mut Run, is_last: bool) -> Result<Option<Vec<Group>>> {
        let Run { generation, population, .. } = *run;
        // These are multiples of the commonest periods.
        let spacing =
            (generation / 16).max(1).next_multiple_of(if generation < 1920 { 12 } else { 120 });
        run.next_look = generation.saturating_add(spacing);
        let is_steady = run.earlier == [population; 2] && generation >= run.next_attempt;
        (run.earlier, run.peaks[1]) = ([run.earlier[1], population], run.peaks[1].max(population));
        let mut is_thorough = is_last;
        if generation >= run.next_thorough_attempt {
            // One that is still growing has not settled.
            is_thorough |= run.peaks[1] <= run.peaks[0].saturating_add(run.peaks[0] / 8);
            (run.peaks, run.next_thorough_attempt) =
                ([run.peaks[0].max(run.peaks[1]), 0], generation.saturating_mul(2));
        }
        if !(is_steady || is_thorough) || (is_last && population > 1 << 24) {
            return Ok(None);
        }
        run.next_attempt = generation.saturating_add(generation / 8);
        let longest_period =
            (generation / 16).max(if is_thorough { generation / 4 } else { 0 }).max(32);
        self.tracker.effort_left = (population as u64)
            .saturating_mul(64)
            .saturating_add(256 * longest_period.min(1 << 16));
        Ok(groups(&run.cells()?, longest_period, &mut self.tracker))
    }

    pub(crate) fn count(&mut self, groups: &[Group], census: &mut Census, seed: Option<u64>) {
        for group in groups {
            objects(&group.track, &self.symmetries, &mut self.tracker)
                .iter()
                .for_each(|code| census.add(code, 1, seed));
        }
    }

    /// Adds what a pattern leaves to `census`. False, with nothing added, if the observer stopped it.
    pub fn add_pattern(
        &mut self,
        cells: Plane,
        limit: Option<u64>,
        (census, seed): (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<bool> {
        let mut run = self.start(away_from_seams(cells)?)?;
        let limit = Limit::new(limit, run.population);
        loop {
            let is_last = run.generation == limit.generations;
            let groups = self.look(&mut run, is_last)?;
            if groups.is_some() || is_last || run.population > limit.population {
                census.add_world(groups.is_some(), seed);
                self.count(&groups.unwrap_or_default(), census, seed);
                return Ok(true);
            }
            if !run.advance_to(run.next_look.min(limit.generations), observer)? {
                return Ok(false);
            }
        }
    }

    /// The bounding box of all but the small spaceships that fly alone. None if there is nothing else.
    pub fn core_of(&mut self, pattern: &Pattern) -> Result<Option<Area>> {
        const LARGEST_SHIP: usize = 64;
        const LONGEST_PERIOD: u64 = 16;
        let mut core = clusters(&cells::of_pattern(pattern)?);
        core.retain(|cells| {
            self.tracker.effort_left = u64::MAX;
            let fate =
                (cells.len() <= LARGEST_SHIP).then(|| self.tracker.follow(cells, LONGEST_PERIOD));
            !matches!(fate.flatten(), Some(Fate::Periodic(track)) if track.moves())
        });
        Ok((!core.is_empty()).then(|| area_of(corners(core.into_iter().flatten()))))
    }
}
