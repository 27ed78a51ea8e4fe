//! What a pattern is.

use crate::analyst::{Analyst, Limit, Run};
use crate::apgcode::apgcode;
use crate::cells::{self, Cell, corners, displacement, step, union};
use crate::census::Census;
use crate::groups::Group;
use crate::lifespan::since_last_meeting;
use std::collections::BTreeMap;
use std::fmt;
use swarlife_core::{Observer, Pattern, Plane, Result, StopOnly};

/// An apgcode is left out if its phases together would have more cells than this, or a wider bounding box.
const MOST_SPELLED_CELLS: u128 = 1 << 23;
const WIDEST_SPELLED: i64 = 1 << 16;
/// The populations of so many generations show what a pattern that comes back may reach.
const GENERATIONS_OF_A_SAMPLE: u64 = 512;

/// What a pattern is on the infinite plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// It has no cells.
    Empty,
    /// It never changes.
    StillLife,
    /// It comes back in the same place.
    Oscillator,
    /// It comes back elsewhere.
    Spaceship,
    /// It does not come back, but turns into periodic objects that never meet, or into nothing.
    Settles,
    /// None of these was shown within the limit.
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

/// What was found out about a pattern. Generations count from its start.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// It decides which of the other fields apply.
    pub kind: Kind,
    /// The smallest period of a pattern that comes back. That of an empty one is 1.
    pub period: Option<u64>,
    /// How far right and down it moves in a period.
    pub displacement: Option<(i64, i64)>,
    /// Its least and its greatest population in a period.
    pub populations: Option<(u128, u128)>,
    /// Its name in Catagolue, unless it is empty or very large.
    pub apgcode: Option<String>,
    /// The first generation from which only periodic objects remain, none of which will meet.
    pub lifespan: Option<u64>,
    /// The population at that generation.
    pub final_population: Option<u128>,
    /// How many there are of each of those objects, by apgcode.
    pub census: Option<BTreeMap<String, u64>>,
    /// For one that is unknown, some generations with their populations, up to the last that was reached.
    pub growth: Vec<(u64, u128)>,
}

fn common_divisor(one: u64, other: u64) -> u64 {
    if other == 0 { one } else { common_divisor(other, one % other) }
}

impl Identity {
    fn of_kind(kind: Kind) -> Self {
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

    /// A spaceship's speed, such as `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6 oblique`.
    pub fn speed(&self) -> Option<String> {
        let ((dx, dy), period) =
            self.displacement.zip(self.period).filter(|_| self.kind == Kind::Spaceship)?;
        let (far, near) =
            (dx.unsigned_abs().max(dy.unsigned_abs()), dx.unsigned_abs().min(dy.unsigned_abs()));
        let divisor = common_divisor(common_divisor(far, near), period);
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

fn plane_of(cells: &[Cell]) -> Result<Plane> {
    let mut pattern = Pattern::default();
    cells.iter().try_for_each(|cell| pattern.add(cell.x, cell.y, 1))?;
    Ok(Plane::Pattern(pattern))
}

#[allow(missing_docs, reason = "it has no users outside the workspace")]
impl Analyst {
    /// An observer that stops it acts as a limit does.
    pub fn identify(
        &mut self,
        pattern: &Pattern,
        limit: Option<u64>,
        observer: &dyn Observer,
    ) -> Result<Identity> {
        let start = cells::of_pattern(pattern)?;
        if start.is_empty() {
            return Ok(self.periodic(&start, 1, Cell::default(), (0, 0)));
        }
        let mut run = self.start(plane_of(&start)?)?;
        let (first, limit) = (run.population, Limit::new(limit, run.population));
        let (mut populations, mut plausible, mut growth) =
            ((first, first), u128::MAX, vec![(0, first)]);
        loop {
            let is_last = run.generation == limit.generations;
            if (run.generation >= run.next_look || is_last)
                && let Some(groups) = self.look(&mut run, is_last)?
            {
                return self.settled(&start, &groups, run.generation, observer);
            }
            // Any generation may be the one at which it comes back, until it has grown far beyond its beginnings.
            if run.generation == GENERATIONS_OF_A_SAMPLE {
                plausible = 2 * populations.1 + 1000;
            }
            let next = if populations.1 > plausible {
                run.next_look
            } else {
                run.generation.saturating_add(1)
            };
            if is_last
                || run.population > limit.population
                || !run.advance_to(next.min(limit.generations), observer)?
            {
                growth.retain(|&(generation, _)| generation < run.generation);
                growth.push((run.generation, run.population));
                return Ok(Identity { growth, ..Identity::of_kind(Kind::Unknown) });
            }
            if populations.1 <= plausible
                && run.population == first
                && let Some(shift) = displacement(&start, &run.cells()?)
            {
                return Ok(self.periodic(&start, run.generation, shift, populations));
            }
            populations = (populations.0.min(run.population), populations.1.max(run.population));
            if run.generation / 4 >= growth[growth.len() - 1].0.max(16) {
                growth.push((run.generation, run.population));
            }
        }
    }

    fn periodic(
        &self,
        start: &[Cell],
        period: u64,
        shift: Cell,
        populations: (u128, u128),
    ) -> Identity {
        let kind = match (period, shift == Cell::default()) {
            _ if start.is_empty() => Kind::Empty,
            (_, false) => Kind::Spaceship,
            (1, _) => Kind::StillLife,
            _ => Kind::Oscillator,
        };
        let [least, most] = corners(start.iter().copied());
        let can_be_spelled = (1..=MOST_SPELLED_CELLS)
            .contains(&populations.1.saturating_mul(period.into()))
            && (most.x - least.x).max(most.y - least.y) < WIDEST_SPELLED;
        let apgcode = can_be_spelled.then(|| {
            let phases = std::iter::successors(Some(start.to_vec()), |cells| {
                Some(step(cells, &self.tracker.outcomes))
            });
            apgcode(
                &phases.take(period as usize).collect::<Vec<_>>(),
                kind == Kind::Spaceship,
                &self.symmetries,
            )
        });
        Identity {
            period: Some(period),
            displacement: Some((shift.x, shift.y)),
            populations: Some(populations),
            apgcode,
            ..Identity::of_kind(kind)
        }
    }

    /// `groups` are what `start` has become by generation `now`.
    fn settled(
        &mut self,
        start: &[Cell],
        groups: &[Group],
        now: u64,
        observer: &dyn Observer,
    ) -> Result<Identity> {
        let predicted = |generation: u64| {
            let ago = i64::try_from(now - generation).unwrap_or(i64::MAX);
            union(groups.iter().flat_map(|group| group.cells_at(-ago)))
        };
        // Once the groups are the whole pattern they stay so, which allows a binary search. It keeps the cells from before its range.
        let (mut least, mut most) = (since_last_meeting(groups, now, &self.tracker.outcomes), now);
        let mut earlier = (0, start.to_vec());
        while least < most {
            let (middle, mut run): (_, Run) =
                (least.midpoint(most), self.start(plane_of(&earlier.1)?)?);
            if !run.advance_to(middle - earlier.0, &StopOnly(observer))? {
                return Ok(Identity {
                    growth: vec![(0, start.len() as u128)],
                    ..Identity::of_kind(Kind::Unknown)
                });
            }
            let cells = run.cells()?;
            if cells == predicted(middle) {
                most = middle;
            } else {
                (least, earlier) = (middle + 1, (middle, cells));
            }
        }
        if let Some((period, shift)) = common_period(groups).filter(|_| most == 0) {
            return Ok(self.periodic(start, period, shift, range_of_populations(groups, period)));
        }
        let mut census = Census::default();
        self.count(groups, &mut census, None);
        Ok(Identity {
            lifespan: Some(most),
            final_population: Some(predicted(most).len() as u128),
            census: Some(census.counts),
            ..Identity::of_kind(Kind::Settles)
        })
    }
}

/// The period and the displacement of all the groups together. None if they drift apart, or take over a million generations.
fn common_period(groups: &[Group]) -> Option<(u64, Cell)> {
    let mut periods = groups.iter().map(|group| group.track.period() as u64);
    let period = periods.try_fold(1, |all, one| {
        Some(all / common_divisor(all, one) * one).filter(|&all| all <= 1 << 20)
    })?;
    let mut shifts = groups
        .iter()
        .map(|group| group.track.displacement * (period as i64 / group.track.period()));
    let shift = shifts.next()?;
    shifts.all(|other| other == shift).then_some((period, shift))
}

fn range_of_populations(groups: &[Group], period: u64) -> (u128, u128) {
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
