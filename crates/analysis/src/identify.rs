//! Identifies a pattern as a still life, an oscillator, a spaceship, or one that settles into
//! several objects.

use crate::analyst::{Analyst, RunLimit, SettlingRun};
use crate::apgcode::apgcode;
use crate::cells::{self, Coord, check_stop, corners, displacement, step, union};
use crate::census::Census;
use crate::lifespan::since_last_meeting;
use crate::track::PeriodicGroup;
use std::collections::BTreeMap;
use std::fmt;
use swarlife_core::{Error, Observer, Pattern, Plane, Relay, Result};

/// The most cells that a pattern may have and still get an apgcode, counted as its greatest
/// population times its period.
const MOST_APGCODE_CELLS: u128 = 1 << 23;
/// The greatest width or height that a pattern may have and still get an apgcode.
const WIDEST_APGCODE: i64 = 1 << 16;
/// The number of first generations whose populations are used to estimate how large the pattern
/// could become if it is periodic.
const SAMPLED_GENERATIONS: u64 = 512;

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
    /// The smallest period of a pattern that repeats. An empty pattern has period 1. If a pattern
    /// settles into a cycle as a whole and gets no census, this and `displacement` describe that cycle.
    pub period: Option<u64>,
    /// The cells that a repeating pattern moves right and down in one period.
    pub displacement: Option<(i64, i64)>,
    /// The least and the greatest population of a repeating pattern in one period.
    pub populations: Option<(u128, u128)>,
    /// The name of a repeating pattern in the Catagolue database, unless it is empty or very large, or
    /// its rule has more than two states.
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
}

fn gcd(one: u64, other: u64) -> u64 {
    if other == 0 { one } else { gcd(other, one % other) }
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
        }
    }

    /// Returns a spaceship's speed, such as `c/4 diagonal`, `2c/5 orthogonal` or
    /// `(2,1)c/6 oblique`. Returns `None` for any other kind of pattern.
    pub fn speed(&self) -> Option<String> {
        let ((dx, dy), period) =
            self.displacement.zip(self.period).filter(|_| self.kind == Kind::Spaceship)?;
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

fn plane_of(cells: &[Coord]) -> Result<Plane> {
    let mut pattern = Pattern::default();
    cells.iter().try_for_each(|cell| pattern.add(cell.x, cell.y, 1))?;
    Ok(Plane::Pattern(pattern))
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
    /// It finds the lifespan, which is the first generation at which the pattern equals the groups
    /// run backwards. If that is 0 and the groups move together, the pattern is itself periodic.
    fn identify_settled(
        &mut self,
        start: &[Coord],
        groups: &[PeriodicGroup],
        now: u64,
        observer: &dyn Observer,
    ) -> Result<Identity> {
        let predicted = |generation: u64| {
            let ago = i64::try_from(now - generation).unwrap_or(i64::MAX);
            union(groups.iter().flat_map(|group| group.cells_at(-ago)))
        };
        // Once the groups are the whole pattern they stay so, which allows a binary search.
        // `earlier` is the latest known generation before the range, with its cells, from which
        // each probe starts.
        let mut least = since_last_meeting(groups, now, &self.tracker.outcomes, observer)?;
        let mut most = now;
        let mut earlier = (0, start.to_vec());
        while least < most {
            let middle = least.midpoint(most);
            let mut run = self.start(plane_of(&earlier.1)?)?;
            run.advance_to(middle - earlier.0, &Relay::to(observer).without_progress())?;
            let cells = run.cells()?;
            if cells == predicted(middle) {
                most = middle;
            } else {
                least = middle + 1;
                earlier = (middle, cells);
            }
        }
        if let Some((period, shift)) = common_period(groups).filter(|_| most == 0) {
            let populations = range_of_populations(groups, period);
            return self.identify_periodic(start, period, shift, populations, observer);
        }
        let mut census = Census::default();
        self.count_objects(groups, (&mut census, None), observer)?;
        Ok(Identity {
            lifespan: Some(most),
            final_population: Some(predicted(most).len() as u128),
            census: Some(census.counts),
            ..Identity::of_kind(Kind::Settles)
        })
    }
}

/// Returns the period and the displacement of all the periodic sets of cells in `groups`, taken as
/// one pattern. Returns `None` if there are no groups, if they drift apart, or if the period is
/// over 2^20.
fn common_period(groups: &[PeriodicGroup]) -> Option<(u64, Coord)> {
    let mut periods = groups.iter().map(|group| group.track.period() as u64);
    let period = periods
        .try_fold(1, |all, one| Some(all / gcd(all, one) * one).filter(|&all| all <= 1 << 20))?;
    let mut shifts = groups
        .iter()
        .map(|group| group.track.displacement * (period as i64 / group.track.period()));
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
