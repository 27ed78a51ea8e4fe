//! Plans how to compute the sum of a large neighbourhood from a few small *terms*.
//!
//! A cell's sum is that of the cell above it, plus the cells that enter the neighbourhood at its lower
//! edge, minus those that leave at its upper edge:
//!
//! ```text
//!     - - - - -         . . - . .
//!     . . . . .         . - . - .
//!     . . . . .         - . . . -
//!     . . . . .         + . . . +
//!     . . . . .         . + . + .
//!     + + + + +         . . + . .
//! ```
//!
//! A straight run of such cells is a running sum too, which slides along the run's direction at the cost
//! of two cells. So a square needs two terms and a diamond four, whatever their range. The cells that are
//! in no run are added in groups of seven. Start reading at [`SumPlan::of`].

use super::RangeDefinition;
use std::collections::{BTreeMap, BTreeSet};

/// The most cells in a [`Term::Cells`], whose sum then has three bits.
pub(crate) const GROUP_SIZE: usize = 7;
/// The fewest cells in a line for which a running sum is cheaper than adding each.
const SHORTEST_RUN: usize = 5;
/// The most rows above a neighbourhood that are read to update its running sum. The update starts from the
/// sums of earlier rows, which counted the cells there.
pub(crate) const ROWS_ABOVE: usize = 3;

/// The place, relative to a neighbourhood, of a cell that is read to update the neighbourhood's running sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Offset {
    /// The index in [`SumPlan::signals`] of the states that count there.
    pub signal: usize,
    /// The number of rows above the neighbourhood's lowest row.
    pub rows_up: usize,
    /// The column, where 1 is the neighbourhood's leftmost. A running sum may read one column beyond
    /// each side.
    pub column: usize,
}

impl Offset {
    /// Returns the place that is `count` steps away, if each goes so many rows up and columns right.
    fn moved(self, (up, right): (isize, isize), count: isize) -> Self {
        let rows_up = self.rows_up.wrapping_add_signed(up * count);
        Self { rows_up, column: self.column.wrapping_add_signed(right * count), ..self }
    }
}

/// The `len` cells to the right of the cell `before`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RowRun {
    pub before: Offset,
    pub len: usize,
}

/// A part of a neighbourhood's edge, whose live cells are counted together. The count is added to the running
/// sum or subtracted from it.
#[derive(Debug, PartialEq)]
pub(crate) enum Term {
    /// Up to [`GROUP_SIZE`] cells in any places.
    Cells(Vec<Offset>),
    /// Consecutive cells of one row.
    Row(RowRun),
    /// The cells of a diagonal, from `lowest` up to but not including `beyond`.
    Diagonal { lowest: Offset, beyond: Offset },
}

/// Two parts of a neighbourhood's edge, one to add and one to subtract, which go through one adder together.
/// Either may be missing.
pub(crate) struct TermPair {
    /// The power of two by which the difference is multiplied.
    pub shift: usize,
    /// The number of bits in which each term is counted: 3, 4, 5, 8 or 10.
    pub bits: usize,
    pub terms: [Option<Term>; 2],
}

/// The way in which a cell's sum follows from the sums above it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Recurrence {
    /// A cell's sum is that of the cell above it, corrected at the neighbourhood's edges. This suits most
    /// shapes.
    RowAbove,
    /// A cell's sum is that of the cell two rows above it, corrected at the edges. This suits a checkerboard.
    TwoRowsAbove,
    /// A cell's sum is that of the cell above it plus a slope, which is itself a running sum. This suits
    /// weights that rise and fall evenly.
    Slope,
}

impl Recurrence {
    /// Returns how a cell's weight in the terms follows from the neighbourhood: it is the sum of these
    /// factors times the neighbourhood's weights at that cell, one row below it, and two rows below it.
    fn factors(self) -> [i32; 3] {
        match self {
            Self::RowAbove => [1, -1, 0],
            Self::TwoRowsAbove => [1, 0, -1],
            Self::Slope => [1, -2, 1],
        }
    }
}

/// The recipe for one neighbourhood's sum: the earlier sum to start from, and the cells to add and subtract.
pub(crate) struct RunningSum {
    pub recurrence: Recurrence,
    pub pairs: Vec<TermPair>,
}

/// A set of states that count alike. Most rules have only one, which holds state 1.
#[derive(PartialEq)]
pub(crate) struct Signal {
    pub states: Vec<u8>,
    /// The number by which a cell in one of `states` multiplies the weight of its place.
    factor: i64,
}

/// Everything that an engine needs to compute the sums of a rule. They are stored with a constant
/// added, so that none is negative.
pub(crate) struct SumPlan {
    /// The number of bits in a stored sum. The arithmetic wraps around at that width.
    pub bits: usize,
    /// The stored sum of a cell in empty space.
    pub empty_sum: u64,
    pub signals: Vec<Signal>,
    /// The sum of the neighbourhood, and for a triangular rule also that of its upside-down twin.
    pub sums: Vec<RunningSum>,
}

impl SumPlan {
    /// Works out the cheapest way to compute the neighbourhood sums of `rule`.
    pub(super) fn of(rule: &RangeDefinition) -> Self {
        let bits = rule.sum_bits();
        let (signals, reach) = (signals_of(rule), rule.shape.reach());
        let directions: &[i64] = if rule.shape.is_triangular { &[1, -1] } else { &[1] };
        let sums = directions.iter().map(|downwards| {
            let row =
                |up: i64| rule.shape.row(downwards * (reach - up)).map(|it| it as i32).collect();
            running_sum(&(0..=2 * reach).map(row).collect::<Vec<_>>(), &signals, bits)
        });
        Self {
            bits,
            empty_sum: (rule.uniform_sum(0) - rule.base_sum()) as u64,
            sums: sums.collect(),
            signals,
        }
    }
}

/// Returns a signal for each binary digit of the states' weights. A signal holds the states whose weight
/// differs from state 0's in that digit, so empty space is in no signal. Equal signals are merged.
fn signals_of(rule: &RangeDefinition) -> Vec<Signal> {
    let mut signals: Vec<Signal> = Vec::new();
    for digit in [1, 2, 4, 8] {
        let of_empty_space = rule.weight_of_state(0) & digit;
        let differs = |state: &usize| rule.weight_of_state(*state) & digit != of_empty_space;
        let states: Vec<u8> = (1..rule.states).filter(differs).map(|state| state as u8).collect();
        let factor = if of_empty_space == 0 { digit } else { -digit };
        match signals.iter_mut().find(|signal| signal.states == states) {
            Some(signal) => signal.factor += factor,
            None if states.is_empty() => {}
            None => signals.push(Signal { states, factor }),
        }
    }
    signals
}

/// Calls `visit(rows_up, column, weight)` for each cell whose weight in the terms of `recurrence` is not 0.
/// `rows` has the neighbourhood's weights, from its lowest row up.
fn visit_edges(
    rows: &[Vec<i32>],
    recurrence: Recurrence,
    mut visit: impl FnMut(usize, usize, i32),
) {
    let (zeros, [f0, f1, f2]) = (vec![0; rows[0].len()], recurrence.factors());
    for up in 0..rows.len() + 2 {
        let [a, b, c] = [0, 1, 2].map(|below| rows.get(up.wrapping_sub(below)).unwrap_or(&zeros));
        // The factors add up to 0, so three equal rows have no edge.
        if a == b && b == c {
            continue;
        }
        for (column, ((a, b), c)) in (1..).zip(a.iter().zip(b).zip(c)) {
            let weight = f0 * a + f1 * b + f2 * c;
            if weight != 0 {
                visit(up, column, weight);
            }
        }
    }
}

/// Chooses a recurrence for the neighbourhood with these `rows` of weights, from its lowest row up, and
/// lists its terms. Those that cannot change a sum of `sum_bits` bits are left out.
fn running_sum(rows: &[Vec<i32>], signals: &[Signal], sum_bits: usize) -> RunningSum {
    let cost = |recurrence: &Recurrence| {
        let mut cells = if *recurrence == Recurrence::Slope { sum_bits } else { 0 };
        visit_edges(rows, *recurrence, |_, _, weight| cells += weight.abs().count_ones() as usize);
        cells
    };
    let all = [Recurrence::RowAbove, Recurrence::TwoRowsAbove, Recurrence::Slope];
    let recurrence = all.into_iter().min_by_key(cost).unwrap_or(Recurrence::RowAbove);

    // For each binary digit of the weights, these are the cells to add and the cells to subtract.
    let mut layers = vec![[BTreeSet::new(), BTreeSet::new()]; sum_bits];
    visit_edges(rows, recurrence, |rows_up, column, weight| {
        for (signal, Signal { factor, .. }) in signals.iter().enumerate() {
            let weight = i64::from(weight) * factor;
            for shift in (0..sum_bits).filter(|shift| weight.abs() >> shift & 1 == 1) {
                layers[shift][usize::from(weight < 0)].insert(Offset { signal, rows_up, column });
            }
        }
    });

    let mut pairs = Vec::new();
    for (shift, layer) in layers.into_iter().enumerate() {
        let mut by_bits: BTreeMap<usize, [Vec<Term>; 2]> = BTreeMap::new();
        for (sign, cells) in layer.into_iter().enumerate() {
            for (size, term) in terms_of(cells) {
                let bits = [3, 4, 5, 8].into_iter().find(|bits| size >> bits == 0).unwrap_or(10);
                by_bits.entry(bits).or_default()[sign].push(term);
            }
        }
        for (bits, mut terms) in by_bits {
            while terms.iter().any(|terms| !terms.is_empty()) {
                pairs.push(TermPair { shift, bits, terms: terms.each_mut().map(Vec::pop) });
            }
        }
    }
    RunningSum { recurrence, pairs }
}

/// Splits `cells` into runs and groups, and returns each with its number of cells.
fn terms_of(mut cells: BTreeSet<Offset>) -> Vec<(usize, Term)> {
    let mut terms = Vec::new();
    for step in [(0, 1), (1, 1), (1, -1)] {
        // Every step leads to a later cell in this order, so each run is met at its start.
        for first in cells.clone() {
            let len = (0..).take_while(|&count| cells.contains(&first.moved(step, count))).count();
            if len < SHORTEST_RUN {
                continue;
            }
            for count in 0..len as isize {
                cells.remove(&first.moved(step, count));
            }
            let term = match step {
                (0, _) => Term::Row(RowRun { before: first.moved(step, -1), len }),
                _ => Term::Diagonal { lowest: first, beyond: first.moved(step, len as isize) },
            };
            terms.push((len, term));
        }
    }
    let rest: Vec<Offset> = cells.into_iter().collect();
    terms.extend(rest.chunks(GROUP_SIZE).map(|group| (group.len(), Term::Cells(group.to_vec()))));
    terms
}

#[cfg(test)]
mod tests {
    use crate::AnyRule;

    #[test]
    fn the_terms_grow_no_faster_than_the_range() {
        let pairs = |range: usize, letter: char| {
            let rule: AnyRule = format!("R{range},C0,S1,B1,N{letter}").parse().unwrap();
            rule.as_larger_than_life().unwrap().plan().sums[0].pairs.len()
        };
        assert_eq!([pairs(5, 'M'), pairs(500, 'M'), pairs(5, 'N'), pairs(500, 'N')], [1, 1, 2, 2]);
        for letter in "C2BD+X*#HA3L".chars() {
            assert!(pairs(200, letter) <= 200, "{letter}: {}", pairs(200, letter));
        }
        assert!(pairs(50, 'G') <= 100);
    }
}
