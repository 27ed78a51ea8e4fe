//! Identifies a pattern by comparing all its cells with those of earlier generations, which works for
//! any number of states and any range.
//!
//! Each generation is compared with the first, and with the latest whose number is a power of two, as in
//! Brent's method. So memory does not grow with the length of the run.

use crate::analyst::RunLimit;
use crate::{Identity, Kind};
use std::collections::BTreeMap;
use swarlife_core::{Area, Error, Observer, Pattern, Plane, PlaneEngine, Relay, Result, Settings};
use swarlife_engines::Entry;

/// The cells of one generation.
struct Phase {
    generation: u64,
    population: u128,
    /// The bounding box.
    area: Area,
    cells: Pattern,
    /// Whether the rule is triangular, so that a copy evolves alike only at an even distance.
    is_triangular: bool,
}

/// Returns a copy of `pattern` that is moved right by `dx` and down by `dy`.
fn moved(pattern: &Pattern, dx: i64, dy: i64) -> Result<Pattern> {
    let mut copy = Pattern::default();
    for (x, y, words) in pattern.plane_words() {
        copy.add_plane_words(x + dx, y + dy, &words)?;
    }
    Ok(copy)
}

impl Phase {
    /// Returns how far right and down these cells are from the `earlier` ones, or `None` if they differ
    /// in more than their place.
    fn displacement_from(&self, earlier: &Self) -> Result<Option<(i64, i64)>> {
        let extent = |phase: &Self| (phase.population, phase.area.width, phase.area.height);
        let (dx, dy) = (self.area.left - earlier.area.left, self.area.top - earlier.area.top);
        let is_copy = match (dx, dy) {
            _ if extent(self) != extent(earlier) => false,
            _ if self.is_triangular && (dx ^ dy) & 1 == 1 => false,
            (0, 0) => self.cells == earlier.cells,
            _ => self.cells == moved(&earlier.cells, dx, dy)?,
        };
        Ok(is_copy.then_some((dx, dy)))
    }
}

/// A pattern that an engine is advancing.
struct Run {
    engine: Box<dyn PlaneEngine>,
    generation: u64,
    population: u128,
    is_triangular: bool,
}

impl Run {
    /// Advances by `generations`. Fails with [`Error::Stopped`] if `observer` stops the engine.
    fn advance(&mut self, generations: u64, observer: &dyn Observer) -> Result<()> {
        Error::stopped_unless(!observer.should_stop())?;
        let done = self.engine.advance_observed(generations, observer)?;
        self.generation += done;
        self.population = self.engine.population()?;
        Error::stopped_unless(done == generations)
    }

    fn phase(&mut self) -> Result<Phase> {
        let cells = self.engine.cells()?.into_pattern()?;
        let area = cells.bounding_box().unwrap_or_default();
        let &mut Self { generation, population, is_triangular, .. } = self;
        Ok(Phase { generation, population, area, cells, is_triangular })
    }
}

/// A search for a repeat of one pattern.
struct Search<'a> {
    pattern: &'a Pattern,
    engine: Entry,
    settings: &'a Settings,
    observer: &'a dyn Observer,
}

impl Search<'_> {
    /// Starts the engine on a copy of the pattern.
    fn start(&self) -> Result<Run> {
        let cells = Plane::Pattern(self.pattern.try_clone()?);
        let population = cells.population();
        let engine = self.engine.start_on_plane(cells, self.settings)?;
        let rule = self.settings.any_rule();
        let is_triangular = rule.as_larger_than_life().is_some_and(|rule| rule.is_triangular());
        Ok(Run { engine, generation: 0, population, is_triangular })
    }

    /// Advances `run` until it repeats or dies out, and records some of its populations in `growth`.
    /// Returns `None` at `limit`.
    fn run_until_known(
        &self,
        run: &mut Run,
        limit: RunLimit,
        growth: &mut Vec<(u64, u128)>,
    ) -> Result<Option<Identity>> {
        let first = run.phase()?;
        if first.population == 0 {
            return Ok(Some(Identity { kind: Kind::Empty, ..periodic(1, (0, 0), (0, 0)) }));
        }
        let mut populations = (first.population, first.population);
        let mut recent: Option<Phase> = None;
        while run.generation < limit.generations && run.population <= limit.population {
            run.advance(1, self.observer)?;
            let (generation, population) = (run.generation, run.population);
            if population == 0 {
                return Ok(Some(settled(run)));
            }
            populations = (populations.0.min(population), populations.1.max(population));
            if generation / 4 >= growth[growth.len() - 1].0.max(16) {
                growth.push((generation, population));
            }
            let may_repeat = population == first.population
                || recent.as_ref().is_some_and(|recent| recent.population == population);
            if !may_repeat && !generation.is_power_of_two() {
                continue;
            }
            let now = run.phase()?;
            if let Some(displacement) = now.displacement_from(&first)? {
                return Ok(Some(periodic(generation, displacement, populations)));
            }
            if let Some(recent) = &recent
                && let displacement @ Some(_) = now.displacement_from(recent)?
            {
                let period = generation - recent.generation;
                let settled = self.find_lifespan(period)?;
                return Ok(Some(Identity { period: Some(period), displacement, ..settled }));
            }
            if generation.is_power_of_two() {
                recent = Some(now);
            }
        }
        Ok(None)
    }

    /// Returns the identity of the pattern, which is known to fall into a cycle of this `period`. Two
    /// runs that are a period apart first agree where that cycle starts.
    fn find_lifespan(&self, period: u64) -> Result<Identity> {
        let observer = &Relay::to(self.observer).without_progress();
        let (mut behind, mut ahead) = (self.start()?, self.start()?);
        ahead.advance(period, observer)?;
        while ahead.population != behind.population
            || ahead.phase()?.displacement_from(&behind.phase()?)?.is_none()
        {
            behind.advance(1, observer)?;
            ahead.advance(1, observer)?;
        }
        Ok(settled(&behind))
    }
}

/// Returns the identity of a pattern that repeats from its start. `populations` are its least and
/// greatest.
fn periodic(period: u64, displacement: (i64, i64), populations: (u128, u128)) -> Identity {
    let kind = match (period, displacement) {
        (1, (0, 0)) => Kind::StillLife,
        (_, (0, 0)) => Kind::Oscillator,
        _ => Kind::Spaceship,
    };
    Identity {
        period: Some(period),
        displacement: Some(displacement),
        populations: Some(populations),
        ..Identity::of_kind(kind)
    }
}

/// Returns the identity of a pattern whose `run` has just died out or entered its cycle.
fn settled(run: &Run) -> Identity {
    Identity {
        lifespan: Some(run.generation),
        final_population: Some(run.population),
        census: (run.population == 0).then(BTreeMap::new),
        ..Identity::of_kind(Kind::Settles)
    }
}

/// Runs `pattern` with `engine` on the infinite plane until it dies out or repeats as a whole, and returns
/// what it is. The rule of `settings` may have any number of states, but not B0.
///
/// The kind is [`Kind::Unknown`] if neither is seen within `limit` generations, or if `observer` stops the
/// run. `None` means the default limits on generations and population.
pub fn identify_as_a_whole(
    pattern: &Pattern,
    engine: Entry,
    settings: &Settings,
    limit: Option<u64>,
    observer: &dyn Observer,
) -> Result<Identity> {
    settings.check_no_b0("a search for a period")?;
    let search = Search { pattern, engine, settings, observer };
    let mut run = search.start()?;
    let limit = RunLimit::new(limit, run.population);
    let mut growth = vec![(0, run.population)];
    let found = search.run_until_known(&mut run, limit, &mut growth);
    Ok(Error::unless_stopped(found)?.flatten().unwrap_or_else(|| {
        growth.retain(|&(generation, _)| generation < run.generation);
        growth.push((run.generation, run.population));
        Identity { growth, ..Identity::of_kind(Kind::Unknown) }
    }))
}
