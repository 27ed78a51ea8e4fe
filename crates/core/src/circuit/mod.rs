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
//! Each circuit is written once, over [`Logic`]. Run on a machine word, it computes cells. Run on
//! the [`recorder`]'s wires, it lists its own [`gates`], from which a GPU's kernel is printed.
//!
//! Those are the circuits that are compiled into the program. For any other rule, [`synthesis`] finds one
//! at run time, which is then [`compiled`] or interpreted.

mod built_in;
mod compiled;
mod four_or_six;
mod gates;
mod life;
mod logic;
mod recorder;
mod simplify;
mod synthesis;
mod table;
#[cfg(test)]
mod tests;

#[cfg(test)]
pub(crate) use built_in::BUILT_IN_RULES;
pub(crate) use compiled::{Across, Blocks, MachineKernel, Vectors};
pub use gates::{Gate, GateList, RuleCircuit};
pub(crate) use synthesis::{Effort, Truth, truth_of};

use crate::{Neighbourhood, Rule};
use logic::Logic;

/// The sum of three cells in a line, from 0 to 3. What a circuit does not read is never computed.
#[derive(Clone, Copy)]
pub(crate) struct Line<W> {
    /// The sum is 1 or 3.
    pub ones: W,
    /// The sum is 2 or 3.
    pub twos: W,
    /// The middle cell.
    pub centre: W,
}

impl<W: crate::simd::Word> Line<W> {
    /// The lines that run along each part of `row`, with dead cells beyond its ends.
    #[inline(always)]
    pub fn along<C: Circuit<W>>(row: W) -> Self {
        C::lines([row.shift_left(1), row, row.shift_right(1), row])[0]
    }
}

/// The cells of a row within each part, between their neighbours to the west and the east.
#[inline(always)]
pub(crate) fn lined_up<W: crate::simd::Word>(row: W) -> [W; 3] {
    [row.shift_left(1), row, row.shift_right(1)]
}

impl<W: Logic> Line<W> {
    /// The two lines in four cells, by full adders that share their first half: eight gates.
    #[inline(always)]
    fn sums([first, second, third, fourth]: [W; 4]) -> [Self; 2] {
        let (upper, lower) = (add(first, second, third), add(fourth, second, third));
        [
            Self { ones: upper.0, twos: upper.1, centre: second },
            Self { ones: lower.0, twos: lower.1, centre: third },
        ]
    }
}

/// A full adder: the sum and the carry. Two of its five gates read only `y` and `z`.
#[inline(always)]
fn add<W: Logic>(x: W, y: W, z: W) -> (W, W) {
    if W::HAS_TERNARY {
        // The carry reads the sum instead of `x`. A gate overwrites one of its inputs, so that spares a copy of `x`.
        let sum = W::ternary::<0x96>(x, y, z);
        (sum, W::ternary::<0x8E>(sum, y, z))
    } else {
        ((y ^ z) ^ x, (y & z) | ((y ^ z) & x))
    }
}

/// A rule, in gates.
pub(crate) trait Circuit<W: Logic>: Clone + Send + Sync + 'static {
    /// Pairs of cells for each round of the kernel's loop. Two gain 2%, and take longer to compile.
    const UNROLL: usize = 1;

    /// The two lines in four cells.
    #[inline(always)]
    fn lines(cells: [W; 4]) -> [Line<W>; 2] {
        Line::sums(cells)
    }

    /// The next state of `me`, the centre of `b`.
    ///
    /// `me` is passed apart so that the kernel can load it again, rather than hold it in a register.
    fn first(&mut self, a: Line<W>, b: Line<W>, c: Line<W>, me: W) -> W;

    /// The next state of `me`, the centre of `c`.
    #[inline(always)]
    fn second(&mut self, b: Line<W>, c: Line<W>, d: Line<W>, me: W) -> W {
        self.first(d, b, c, me)
    }
}

/// Code to be run with whichever circuit suits a rule.
pub(crate) trait CircuitJob<W: Logic> {
    type Output;

    fn run<C: Circuit<W>>(self, circuit: C) -> Self::Output;
}

/// Whether the rule has a circuit of its own in the program, which no search at run time would beat.
pub(crate) fn is_built_in(rule: Rule) -> bool {
    rule == Rule::LIFE || built_in::BUILT_IN_RULES.contains(&rule.to_string().as_str())
}

/// Runs `job` with the smallest circuit there is for `rule`.
pub(crate) fn with_circuit<W: Logic, J: CircuitJob<W>>(rule: Rule, job: J) -> J::Output {
    match rule.neighbourhood() {
        Neighbourhood::Moore if rule == Rule::LIFE => job.run(life::Life),
        Neighbourhood::Moore => {
            built_in::try_run(rule, job).unwrap_or_else(|job| job.run(table::Table::new(rule)))
        }
        Neighbourhood::VonNeumann => {
            job.run(four_or_six::FourOrSix::<W, false>(table::Table::new(rule)))
        }
        Neighbourhood::Hexagonal => {
            job.run(four_or_six::FourOrSix::<W, true>(table::Table::new(rule)))
        }
    }
}
