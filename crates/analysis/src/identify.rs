//! Identifies a pattern as a still life, an oscillator, a spaceship, a gun, a puffer, or one that settles
//! into several objects.

use crate::analyst::{Analyst, RunLimit, SettlingRun};
use crate::apgcode::apgcode;
use crate::cells::{self, Coord, check_stop, corners, displacement, plane_of, step};
use crate::census::Census;
use crate::growth::Emitter;
use crate::track::PeriodicGroup;
use std::collections::BTreeMap;
use std::fmt;
use swarlife_core::{Error, Observer, Pattern, Result};

/// The most cells that a pattern may have and still get an apgcode, counted as its greatest
/// population times its period.
const MOST_APGCODE_CELLS: u128 = 1 << 23;
/// The greatest width or height that a pattern may have and still get an apgcode.
const WIDEST_APGCODE: i64 = 1 << 16;
/// The number of first generations whose populations are used to estimate how large the pattern
/// could become if it is periodic.
const SAMPLED_GENERATIONS: u64 = 512;
/// The generation at which a pattern is first examined for being a gun or a puffer.
const FIRST_LOOK_FOR_GROWTH: u64 = 2048;

/// The class of a pattern's behaviour on the infinite plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A pattern with no live cells.
    Empty,
    /// A pattern that never changes.
    StillLife,
    /// A pattern that repeats in the same place, with a period of 2 or more.
    Oscillator,
    /// A pattern that repeats in another place.
    Spaceship,
    /// A pattern that does not repeat, but dies out or turns into periodic objects that never meet.
    Settles,
    /// A pattern that was not shown to be of any other kind within the limit.
    Unknown,
    /// A pattern that is or becomes one that repeats in the same place, and emits spaceships for ever.
    Gun,
    /// A pattern that is or becomes one that repeats in another place, and leaves objects for ever. If
    /// those are spaceships, it is also called a rake.
    Puffer,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Empty => "empty",
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Settles => "settles",
            Self::Unknown => "unknown",
            Self::Gun => "gun",
            Self::Puffer => "puffer",
        })
    }
}

/// The result of identifying a pattern. Generations count from the pattern's start, and a field
/// that does not apply to its kind is `None` or empty.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// The class of the pattern, which decides which of the other fields apply.
    pub kind: Kind,
    /// The smallest period of a pattern that repeats, or of a gun or a puffer. An empty pattern has period 1. If a pattern
    /// settles into a cycle as a whole and gets no census, this and `displacement` describe that cycle.
    pub period: Option<u64>,
    /// The cells that a repeating pattern or a puffer moves right and down in one period.
    pub displacement: Option<(i64, i64)>,
    /// The least and the greatest population of a repeating pattern in one period.
    pub populations: Option<(u128, u128)>,
    /// The name of a repeating pattern in the Catagolue database, unless it is empty or very large, or
    /// its rule has more than two states. A single gun or puffer has a `yl` code, which describes only
    /// its growth.
    pub apgcode: Option<String>,
    /// The first generation from which only periodic objects remain, none of which will meet.
    pub lifespan: Option<u64>,
    /// The population at generation `lifespan`.
    pub final_population: Option<u128>,
    /// The number of objects of each kind that a settling pattern leaves, keyed by apgcode. Under a
    /// rule with more than two states, it is given only for a pattern that dies out, and is then empty.
    pub census: Option<BTreeMap<String, u64>>,
    /// Some generations of a pattern of unknown kind, each with its population, up to the last that
    /// was reached.
    pub growth: Vec<(u64, u128)>,
    /// The number of objects of each kind that a gun or a puffer makes in one period, keyed by apgcode.
    pub emits: Option<BTreeMap<String, u64>>,
}

fn gcd(one: u64, other: u64) -> u64 {
    if other == 0 { one } else { gcd(other, one % other) }
}

/// Returns the least common multiple of two positive numbers, or `u64::MAX` if it is larger than that.
pub(crate) fn lcm(one: u64, other: u64) -> u64 {
    (one / gcd(one, other)).saturating_mul(other)
}

impl Identity {
    /// Returns an identity of `kind` with no other field set.
    pub(crate) fn of_kind(kind: Kind) -> Self {
        Self {
            kind,
            period: None,
            displacement: None,
            populations: None,
            apgcode: None,
            lifespan: None,
            final_population: None,
            census: None,
            growth: Vec::new(),
            emits: None,
        }
    }

    /// Returns a spaceship's or a puffer's speed, such as `c/4 diagonal`, `2c/5 orthogonal` or
    /// `(2,1)c/6 oblique`. Returns `None` for any other kind of pattern.
    pub fn speed(&self) -> Option<String> {
        let ((dx, dy), period) = self
            .displacement
            .zip(self.period)
            .filter(|_| matches!(self.kind, Kind::Spaceship | Kind::Puffer))?;
        let (far, near) =
            (dx.unsigned_abs().max(dy.unsigned_abs()), dx.unsigned_abs().min(dy.unsigned_abs()));
        let divisor = gcd(gcd(far, near), period);
        let (far, near, period) = (far / divisor, near / divisor, period / divisor);
        let cells = if far == 1 { String::new() } else { far.to_string() };
        let over = if period == 1 { String::new() } else { format!("/{period}") };
        Some(match near {
            0 => format!("{cells}c{over} orthogonal"),
            _ if near == far => format!("{cells}c{over} diagonal"),
            _ => format!("({far},{near})c{over} oblique"),
        })
    }
}

#[allow(missing_docs, reason = "it has no users outside the workspace")]
impl Analyst {
    /// Runs `pattern` on the infinite plane until it repeats or settles, and returns what it is.
    ///
    /// The kind is [`Kind::Unknown`] if neither is shown within `limit` generations, or if
    /// `observer` stops the run. `None` means the default limits on generations and population.
    pub fn identify(
        &mut self,
        pattern: &Pattern,
        limit: Option<u64>,
        observer: &dyn Observer,
    ) -> Result<Identity> {
        let start = cells::of_pattern(pattern)?;
        if start.is_empty() {
            return self.identify_periodic(&start, 1, Coord::default(), (0, 0), observer);
        }
        let mut run = self.start(plane_of(&start)?)?;
        let mut growth = vec![(0, run.population)];
        let found = self.run_until_known(&start, &mut run, limit, &mut growth, observer);
        Ok(Error::unless_stopped(found)?.flatten().unwrap_or_else(|| {
            growth.retain(|&(generation, _)| generation < run.generation);
            growth.push((run.generation, run.population));
            Identity { growth, ..Identity::of_kind(Kind::Unknown) }
        }))
    }

    /// Advances `run`, which began as `start`, until its identity is known, and records some of its
    /// populations in `growth`. Returns `None` at `limit`, and fails if `observer` asks to stop.
    fn run_until_known(
        &mut self,
        start: &[Coord],
        run: &mut SettlingRun,
        limit: Option<u64>,
        growth: &mut Vec<(u64, u128)>,
        observer: &dyn Observer,
    ) -> Result<Option<Identity>> {
        let first = run.population;
        let limit = RunLimit::new(limit, first);
        let mut populations = (first, first);
        let mut plausible_peak = u128::MAX;
        loop {
            let is_last = run.generation == limit.generations;
            if (run.generation >= run.next_check || is_last)
                && let Some(groups) = self.try_prove_settled(run, is_last, observer)?
            {
                return self.identify_settled(start, &groups, run.generation, observer).map(Some);
            }
            if let Some(found) =
                self.try_prove_growth(run, (FIRST_LOOK_FOR_GROWTH, is_last), observer)?
            {
                // Emitters that move apart are no one gun or puffer, however long they are run.
                return self.identify_emitters(&found.emitters, observer);
            }
            // The pattern may repeat at any generation, so it takes single steps until it has grown
            // far beyond its early populations. After that it jumps from check to check.
            if run.generation == SAMPLED_GENERATIONS {
                plausible_peak = 2 * populations.1 + 1000;
            }
            let next = if populations.1 > plausible_peak {
                run.next_check
            } else {
                run.generation.saturating_add(1)
            };
            if is_last || run.population > limit.population {
                return Ok(None);
            }
            run.advance_to(next.min(limit.generations), observer)?;
            if populations.1 <= plausible_peak
                && run.population == first
                && let Some(shift) = displacement(start, &run.cells()?)
            {
                return self
                    .identify_periodic(start, run.generation, shift, populations, observer)
                    .map(Some);
            }
            populations = (populations.0.min(run.population), populations.1.max(run.population));
            if run.generation / 4 >= growth[growth.len() - 1].0.max(16) {
                growth.push((run.generation, run.population));
            }
        }
    }

    /// Returns the identity of the pattern `start`, which is known to repeat after `period`
    /// generations, moved by `shift`. `populations` are its least and greatest in a period.
    fn identify_periodic(
        &self,
        start: &[Coord],
        period: u64,
        shift: Coord,
        populations: (u128, u128),
        observer: &dyn Observer,
    ) -> Result<Identity> {
        let kind = match (period, shift == Coord::default()) {
            _ if start.is_empty() => Kind::Empty,
            (_, false) => Kind::Spaceship,
            (1, _) => Kind::StillLife,
            _ => Kind::Oscillator,
        };
        let [least, most] = corners(start.iter().copied());
        let has_apgcode = (1..=MOST_APGCODE_CELLS)
            .contains(&populations.1.saturating_mul(period.into()))
            && (most.x - least.x).max(most.y - least.y) < WIDEST_APGCODE;
        let apgcode = has_apgcode.then(|| {
            let phases = std::iter::successors(Some(start.to_vec()), |cells| {
                Some(step(cells, &self.tracker.outcomes))
            });
            let phases = phases.take(period as usize).map(|it| check_stop(observer).map(|()| it));
            let phases: Vec<_> = phases.collect::<Result<_>>()?;
            apgcode(&phases, kind == Kind::Spaceship, &self.symmetries, observer)
        });
        Ok(Identity {
            period: Some(period),
            displacement: Some((shift.x, shift.y)),
            populations: Some(populations),
            apgcode: apgcode.transpose()?,
            ..Identity::of_kind(kind)
        })
    }

    /// Returns the identity of the pattern `start`, which has become the separate periodic parts
    /// `groups` by generation `now`.
    ///
    /// If its lifespan is 0 and the groups move together, the pattern is itself periodic.
    fn identify_settled(
        &mut self,
        start: &[Coord],
        groups: &[PeriodicGroup],
        now: u64,
        observer: &dyn Observer,
    ) -> Result<Identity> {
        let (lifespan, final_population) = self.lifespan(start, groups, now, observer)?;
        let motions = groups.iter().map(|group| (group.track.period(), group.track.displacement));
        if let Some((period, shift)) = common_period(motions).filter(|_| lifespan == 0) {
            let populations = range_of_populations(groups, period);
            return self.identify_periodic(start, period, shift, populations, observer);
        }
        let mut census = Census::default();
        self.count_objects(groups, (&mut census, None), observer)?;
        Ok(Identity {
            lifespan: Some(lifespan),
            final_population: Some(final_population),
            census: Some(census.counts),
            ..Identity::of_kind(Kind::Settles)
        })
    }

    /// Returns the identity of a pattern that consists of `emitters` (guns or puffers) and periodic debris.
    /// Returns `None` if the emitters drift apart.
    fn identify_emitters(
        &mut self,
        emitters: &[Emitter],
        observer: &dyn Observer,
    ) -> Result<Option<Identity>> {
        let motions = emitters.iter().map(|emitter| (emitter.period, emitter.displacement));
        let Some((period, shift)) = common_period(motions) else { return Ok(None) };
        let mut emitted = Census::default();
        for emitter in emitters {
            let mut found = Vec::new();
            self.list_objects(&emitter.output, &mut found, observer)?;
            found.iter().for_each(|code| emitted.add(code, period / emitter.period as u64, None));
        }
        let is_puffer = shift != Coord::default();
        Ok(Some(Identity {
            period: Some(period),
            displacement: is_puffer.then_some((shift.x, shift.y)),
            apgcode: (emitters.len() == 1).then(|| emitters[0].yl_code(&self.tracker.outcomes)),
            emits: Some(emitted.counts),
            ..Identity::of_kind(if is_puffer { Kind::Puffer } else { Kind::Gun })
        }))
    }
}

/// Returns the period and the displacement of a pattern whose parts have these periods and displacements.
/// Returns `None` if there are no parts, if they drift apart, or if the period is over 2^20.
fn common_period(motions: impl Iterator<Item = (i64, Coord)> + Clone) -> Option<(u64, Coord)> {
    let period = motions.clone().fold(1, |all, (period, _)| lcm(all, period as u64));
    let period = Some(period).filter(|&period| period <= 1 << 20)?;
    let mut shifts = motions.map(|(own, displacement)| displacement * (period as i64 / own));
    let shift = shifts.next()?;
    shifts.all(|other| other == shift).then_some((period, shift))
}

/// Returns the least and the greatest total population of `groups` over `period` generations.
fn range_of_populations(groups: &[PeriodicGroup], period: u64) -> (u128, u128) {
    let mut by_period = BTreeMap::<usize, Vec<u128>>::new();
    for phases in groups.iter().map(|group| &group.track.phases) {
        let sums = by_period.entry(phases.len()).or_insert_with(|| vec![0; phases.len()]);
        sums.iter_mut().zip(phases).for_each(|(sum, cells)| *sum += cells.len() as u128);
    }
    let populations =
        (0..period as usize).map(|at| by_period.values().map(|sums| sums[at % sums.len()]).sum());
    populations.fold((u128::MAX, 0), |(least, most), population: u128| {
        (least.min(population), most.max(population))
    })
}
