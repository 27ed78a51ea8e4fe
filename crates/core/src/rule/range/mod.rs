//! Larger than Life: rules that count the cells out to some range.
//!
//! Start at [`RangeRule`]. `spelling` parses and prints it, and `shape` defines its neighbourhoods. For the
//! engines, a cell's *sum* is the weighted total of its neighbourhood: `terms` says how to compute that
//! cheaply, and `decision` turns it into the next state.

pub(crate) mod decision;
pub(crate) mod shape;
mod spelling;
pub(crate) mod terms;

pub(super) use spelling::{is_spelled_in, parse};

use crate::{Error, Result, Topology};
use shape::Shape;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};
use terms::SumPlan;

/// A set of neighbour counts, as intervals in rising order that do not touch.
pub(crate) type Counts = Vec<RangeInclusive<i64>>;

/// A Larger than Life rule, which counts the live cells out to a range of up to 500. It may have up to 256
/// states, of which those above 1 decay as in a Generations rule.
///
/// To get one, parse an [`AnyRule`](crate::AnyRule). It prints in its canonical form, and is cheap to clone.
///
/// ```
/// let rule: swarlife_core::AnyRule = "5,34,45,34,58".parse()?;
/// assert_eq!((rule.to_string().as_str(), rule.reach()), ("R5,C0,M1,S34..58,B34..45,NM", 5));
/// # Ok::<(), swarlife_core::Error>(())
/// ```
#[derive(Clone)]
pub struct RangeRule(Arc<RangeDefinition>);

/// Everything that is known about a Larger than Life rule.
pub(crate) struct RangeDefinition {
    /// The canonical spelling, which determines all the other fields.
    name: String,
    pub states: usize,
    pub shape: Shape,
    /// Whether the rule has `M1`, so that a cell counts as its own neighbour.
    pub counts_centre: bool,
    pub birth: Counts,
    pub survival: Counts,
    /// The weight of each state. If this is empty, only state 1 counts.
    pub state_weights: Vec<i64>,
    /// The sum of the shape's negative weights, and the sum of its positive ones.
    weight_totals: [i64; 2],
    /// The way in which the engines compute the sums, once it has been worked out.
    plan: OnceLock<SumPlan>,
}

impl RangeDefinition {
    /// Returns the number by which a cell in `state` multiplies the weight of its place.
    fn weight_of_state(&self, state: usize) -> i64 {
        self.state_weights.get(state).copied().unwrap_or((state == 1).into())
    }

    /// Returns the sum of a cell whose whole neighbourhood is in `state`.
    fn uniform_sum(&self, state: usize) -> i64 {
        (self.weight_totals[0] + self.weight_totals[1]) * self.weight_of_state(state)
    }

    /// Returns bounds on the sum that any cell can have.
    fn possible_sums(&self) -> RangeInclusive<i64> {
        let heaviest = self.state_weights.iter().copied().max().unwrap_or(1);
        self.weight_totals[0] * heaviest..=self.weight_totals[1] * heaviest
    }

    /// Returns the number of bits in which the engines store a sum.
    fn sum_bits(&self) -> usize {
        let (least, most) = self.possible_sums().into_inner();
        (most - least).max(1).ilog2() as usize + 1
    }

    /// Returns each sum at which a birth or a survival starts or stops.
    fn turning_sums(&self) -> impl Iterator<Item = i64> {
        let excesses = [(&self.birth, 0), (&self.survival, self.excess_of_a_live_cell())];
        excesses.into_iter().flat_map(|(counts, excess)| {
            counts.iter().flat_map(move |it| [it.start() + excess, it.end() + 1 + excess])
        })
    }

    /// Returns the constant that the engines subtract from every sum before they store it. Every possible
    /// sum is then at least 0, and fits in [`Self::sum_bits`] bits.
    ///
    /// Comparing a sum with a threshold costs a gate for each binary digit but the threshold's trailing
    /// zeros. So the constant is the one that gives the thresholds the most trailing zeros.
    fn base_sum(&self) -> i64 {
        let (least, most) = self.possible_sums().into_inner();
        let lowest = (most + 1 - (1 << self.sum_bits())).max(least - 63);
        let zeros = |base: &i64| -> u32 {
            self.turning_sums().map(|sum| (sum - base).trailing_zeros().min(8)).sum()
        };
        (lowest..=least).max_by_key(zeros).unwrap_or(least)
    }

    /// Returns the amount by which a live cell's sum exceeds the count that `survival` refers to.
    ///
    /// A [`Shape`] such as the square includes the cell itself even if the rule does not count it, because
    /// a shape without a hole is cheaper to sum.
    fn excess_of_a_live_cell(&self) -> i64 {
        match self.shape.letter {
            'W' => 0,
            'G' => -i64::from(self.counts_centre),
            _ => self.shape.weight(0, 0) - i64::from(self.counts_centre),
        }
    }

    /// Returns whether a cell with this `sum` is in state 1 next. It is now in state 1 if `is_alive` is
    /// true, and otherwise in state 0.
    fn lives(&self, is_alive: bool, sum: i64) -> bool {
        let (counts, count) = match is_alive {
            true => (&self.survival, sum - self.excess_of_a_live_cell()),
            false => (&self.birth, sum),
        };
        counts.iter().any(|interval| interval.contains(&count))
    }
}

impl RangeRule {
    /// Returns the number of states that a cell can have.
    pub fn states(&self) -> usize {
        self.0.states
    }

    /// Returns the greatest distance along either axis at which a cell counts as a neighbour. That is the
    /// rule's range, or twice as much for the triangular neighbourhood.
    pub fn reach(&self) -> usize {
        self.0.shape.reach() as usize
    }

    /// Returns whether the neighbourhood is upside down for the cells where x + y is odd.
    pub fn is_triangular(&self) -> bool {
        self.0.shape.is_triangular
    }

    /// Returns whether a cell in empty space is born.
    pub(crate) fn has_b0(&self) -> bool {
        self.0.lives(false, self.0.uniform_sum(0))
    }

    /// Checks that the rule can run on a board of this size and topology.
    pub(crate) fn check_board(
        &self,
        width: usize,
        height: usize,
        topology: Topology,
    ) -> Result<()> {
        if !matches!(topology, Topology::Plane | Topology::Torus) {
            return Err(Error::Invalid(
                "a Larger than Life rule runs on no bounded board but a plane or a plain torus"
                    .into(),
            ));
        }
        let least = 2 * self.reach();
        if width.min(height) < least {
            return Err(Error::Invalid(format!(
                "a board of {width}x{height} is too small for a rule that reaches {} cells: each side must be at least {least}",
                self.reach()
            )));
        }
        Ok(())
    }

    pub(crate) fn definition(&self) -> &RangeDefinition {
        &self.0
    }

    /// Returns the way in which the engines compute the sums.
    pub(crate) fn plan(&self) -> &SumPlan {
        self.0.plan.get_or_init(|| SumPlan::of(&self.0))
    }
}

impl PartialEq for RangeRule {
    fn eq(&self, other: &Self) -> bool {
        self.0.name == other.0.name
    }
}

impl Eq for RangeRule {}

impl Hash for RangeRule {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.name.hash(hasher);
    }
}

impl fmt::Display for RangeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.name)
    }
}

impl fmt::Debug for RangeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RangeRule({self})")
    }
}
