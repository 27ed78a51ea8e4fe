//! Rules as logic circuits, which decide every bit of a word at once.
//!
//! A 3x3 neighbourhood is three parallel *lines* of three cells. Each line is summed once and
//! used by three cells. Cells are then decided in adjacent pairs, which have two lines in common:
//!
//! ```text
//!     a b c d
//!     . . . .        x sees the lines a, b and c
//!     . x y .        y sees the lines b, c and d
//!     . . . .
//! ```
//!
//! A circuit does not know whether its lines are columns or rows. Gates that two cells share are
//! simply written twice, and the compiler merges them.
//!
//! Each circuit is written once, generic over [`Logic`]. Run on a machine word, it computes cells.
//! Run on the [`recorder`]'s wires, it lists its own [`gates`], from which a GPU kernel is printed.
//!
//! Such circuits are compiled into the program. For any other rule a circuit is found at run time, by
//! [`annealing`] if the rule counts its eight neighbours, and otherwise by [`synthesis`]. It is then
//! [`compiled`] to machine code or interpreted. [`compiled_rule`] chooses
//! between the two kinds for every engine.
//!
//! Start reading at [`Circuit`], and then see [`life`] for an example.

mod annealing;
mod built_in;
mod compiled;
mod compiled_rule;
mod four_or_six;
mod gates;
mod life;
mod logic;
mod recent;
mod recorder;
mod rule_per_bit;
mod simplify;
mod synthesis;
mod table;
#[cfg(test)]
mod tests;

pub use annealing::anneal;
#[cfg(test)]
pub(crate) use built_in::BUILT_IN_RULES;
pub(crate) use compiled::{Across, Blocks, MachineKernel};
pub(crate) use compiled_rule::{CompiledRule, KernelCache};
pub use gates::{Gate, GateList};
pub use recorder::RuleCircuit;
pub(crate) use rule_per_bit::RulePerBit;

use crate::{Neighbourhood, Rule};
use logic::Logic;
use table::OutcomeTable;

/// Three adjacent cells, summarised as the two binary digits of their sum (0 to 3) and the middle
/// cell. Each bit position of `W` holds a separate line.
///
/// A field that a circuit does not read is optimised away, and so is never computed.
#[derive(Clone, Copy)]
pub(crate) struct Line<W> {
    /// The low digit of the sum, which is set if the sum is 1 or 3.
    pub ones: W,
    /// The high digit of the sum, which is set if the sum is 2 or 3.
    pub twos: W,
    /// The middle cell.
    pub centre: W,
}

impl<W: crate::simd::Word> Line<W> {
    /// Summarises each cell of `row` with its left and right neighbours, in the form that the logic
    /// circuit `C` reads. Each 64-bit part of `row` is a separate row, with dead cells beyond its
    /// ends.
    #[inline(always)]
    pub fn along<C: Circuit<W>>(row: W) -> Self {
        C::lines([row.shift_left(1), row, row.shift_right(1), row])[0]
    }
}

/// Returns `[west, row, east]`, where `west` and `east` hold each cell's neighbours in that cell's
/// own bit position. Each 64-bit part of `row` is a separate row, with dead cells beyond its ends.
#[inline(always)]
pub(crate) fn lined_up<W: crate::simd::Word>(row: W) -> [W; 3] {
    [row.shift_left(1), row, row.shift_right(1)]
}

impl<W: Logic> Line<W> {
    /// Sums the first three and the last three of four adjacent cells. The two full adders share
    /// their first half, so this takes eight gates.
    #[inline(always)]
    fn sums([first, second, third, fourth]: [W; 4]) -> [Self; 2] {
        let upper = full_adder(first, second, third);
        let lower = full_adder(fourth, second, third);
        [
            Self { ones: upper.0, twos: upper.1, centre: second },
            Self { ones: lower.0, twos: lower.1, centre: third },
        ]
    }
}

/// Adds three bits, and returns the sum and the carry.
///
/// Without three-input gates this takes five gates. Two of them read only `y` and `z`, so calls
/// that have those arguments in common share them.
#[inline(always)]
fn full_adder<W: Logic>(x: W, y: W, z: W) -> (W, W) {
    if W::HAS_TERNARY {
        // The carry reads the sum instead of `x`. A three-input instruction overwrites one of its
        // inputs, so this saves a copy of `x`.
        let sum = W::ternary::<0x96>(x, y, z);
        (sum, W::ternary::<0x8E>(sum, y, z))
    } else {
        ((y ^ z) ^ x, (y & z) | ((y ^ z) & x))
    }
}

/// A rule expressed as logic gates, which computes the next state of every bit of a `W` at once.
pub(crate) trait Circuit<W: Logic>: Clone + Send + Sync + 'static {
    /// How many pairs of cells the dense kernel computes in each iteration of its loop. Unrolling
    /// by two gains 2%, but takes longer to compile.
    const UNROLL: usize = 1;

    /// Summarises four adjacent cells as two overlapping triples: the first three cells, and the
    /// last three.
    #[inline(always)]
    fn lines(cells: [W; 4]) -> [Line<W>; 2] {
        Line::sums(cells)
    }

    /// Returns the next state of the cell `me`, whose 3x3 neighbourhood is the three rows or
    /// columns `a`, `b` and `c`.
    ///
    /// `me` is a separate argument so that the kernel can load it again, rather than hold it in a
    /// register.
    fn first(&mut self, a: Line<W>, b: Line<W>, c: Line<W>, me: W) -> W;

    /// Returns the next state of the cell `me`, whose 3x3 neighbourhood is the three rows or
    /// columns `b`, `c` and `d`.
    ///
    /// By default this mirrors [`first`](Self::first), so that the two cells of a pair share the
    /// gates that read only `b` and `c`.
    #[inline(always)]
    fn second(&mut self, b: Line<W>, c: Line<W>, d: Line<W>, me: W) -> W {
        self.first(d, b, c, me)
    }
}

/// A callback that is generic over the type of a rule's logic circuit, which a closure cannot be.
/// [`with_circuit`] calls it with the circuit that suits a rule.
pub(crate) trait CircuitJob<W: Logic> {
    type Output;

    fn run<C: Circuit<W>>(self, circuit: C) -> Self::Output;
}

/// Returns whether a logic circuit for exactly this rule is compiled into the program. No search at
/// run time would beat such a circuit.
fn is_built_in(rule: Rule) -> bool {
    rule == Rule::LIFE || built_in::BUILT_IN_RULES.contains(&rule.to_string().as_str())
}

/// Runs `job` with the smallest logic circuit in the program that computes `rule`: the rule's own
/// if it has one, and otherwise a general circuit that looks up the neighbour count in a table.
pub(crate) fn with_circuit<W: Logic, J: CircuitJob<W>>(rule: Rule, job: J) -> J::Output {
    match rule.neighbourhood() {
        Neighbourhood::Moore if rule == Rule::LIFE => job.run(life::Life),
        Neighbourhood::Moore => {
            built_in::try_run(rule, job).unwrap_or_else(|job| job.run(OutcomeTable::new(rule)))
        }
        Neighbourhood::VonNeumann => {
            job.run(four_or_six::FourOrSix::<W, false>(OutcomeTable::new(rule)))
        }
        Neighbourhood::Hexagonal => {
            job.run(four_or_six::FourOrSix::<W, true>(OutcomeTable::new(rule)))
        }
    }
}
