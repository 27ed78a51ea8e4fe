//! A general circuit for any outer-totalistic rule, which takes the rule as data at run time.
//!
//! The next state is a function of the cell and the four binary digits of its 3x3 block's sum.
//! Any such function is an XOR of products of the digits, each times a coefficient that is one of
//! four things: 0, 1, the cell, or its opposite. Picking a coefficient from an array of those four
//! costs a load instead of gates, and loads have capacity to spare.

use super::{Circuit, Line, Logic, full_adder};
use crate::Rule;

/// The number of possible sums of a 3x3 block, which are 0 to 9.
pub(super) const SUMS: usize = 10;

/// A rule's outcome for each sum of a cell and its neighbours, stored as the coefficients of a
/// polynomial in the sum's binary digits. It is also the general circuit for eight neighbours.
#[derive(Clone)]
pub(super) struct OutcomeTable<W> {
    /// The four values that a coefficient can have: 0, the opposite of the cell, the cell, and 1.
    /// They must be in memory to be indexed. The box keeps the compiler from moving `coefficients`
    /// out of registers along with them.
    choices: Box<[W; 4]>,
    /// The coefficient of each product of digits, as an index into `choices`. Entry i is for the
    /// product of the digits that are set in i. Its bit 0 is the coefficient's value for a dead
    /// cell, and its bit 1 the value for a live cell.
    coefficients: [u8; SUMS],
}

/// Returns the coefficients of the polynomial that gives a cell's next state under `rule` from the binary
/// digits of its 3x3 block's sum. The polynomial is an XOR of products of digits, and entry i is for the
/// product of the digits that are set in i. Its bit 0 is for a dead cell, and its bit 1 for a live one.
pub(super) fn coefficients(rule: Rule) -> [u8; SUMS] {
    let outcomes: [u8; SUMS] = std::array::from_fn(|sum| {
        u8::from(rule.next_state(false, sum))
            | u8::from(sum > 0 && rule.next_state(true, sum - 1)) << 1
    });
    // A coefficient is the XOR of the outcomes for all sums whose digits are among its own.
    std::array::from_fn(|digits| {
        (0..SUMS).filter(|sum| sum & !digits == 0).fold(0, |both, sum| both ^ outcomes[sum])
    })
}

/// Returns the four binary digits, from the lowest, of the sum of the 3x3 block whose rows or columns are
/// `a`, `b` and `c`.
#[inline(always)]
pub(super) fn block_sum<W: Logic>(a: Line<W>, b: Line<W>, c: Line<W>) -> [W; 4] {
    // `b + c` comes first, because two cells share it.
    let (common_ones, carry) = (b.ones ^ c.ones, b.ones & c.ones);
    let (common_twos, common_fours) = full_adder(carry, b.twos, c.twos);
    let (twos, carry) = full_adder(common_ones & a.ones, a.twos, common_twos);
    [common_ones ^ a.ones, twos, common_fours ^ carry, common_fours & carry]
}

impl<W: Logic> OutcomeTable<W> {
    pub fn new(rule: Rule) -> Self {
        Self {
            choices: Box::new([false, false, true, true].map(W::filled)),
            coefficients: coefficients(rule),
        }
    }

    /// Returns the XOR of terms number `digits` and `digits + 1` of the polynomial that gives a
    /// cell's next state, where `digits` is even. The caller multiplies in the higher digits, which
    /// the two terms have in common.
    #[inline(always)]
    fn two_terms(&self, digits: usize, ones: W) -> W {
        self.choices[usize::from(self.coefficients[digits] & 3)]
            ^ (ones & self.choices[usize::from(self.coefficients[digits + 1] & 3)])
    }

    /// Returns the next state of the cell `me`, given the binary digits of the sum of that cell and
    /// its neighbours.
    #[inline(always)]
    pub fn look_up(&mut self, [ones, twos, fours, eights]: [W; 4], me: W) -> W {
        self.choices[1] = me ^ W::filled(true);
        self.choices[2] = me;
        let below_four = self.two_terms(0, ones) ^ (twos & self.two_terms(2, ones));
        let from_four = self.two_terms(4, ones) ^ (twos & self.two_terms(6, ones));
        below_four ^ (fours & from_four) ^ (eights & self.two_terms(8, ones))
    }
}

impl<W: Logic> Circuit<W> for OutcomeTable<W> {
    #[inline(always)]
    fn first(&mut self, a: Line<W>, b: Line<W>, c: Line<W>, me: W) -> W {
        self.look_up(block_sum(a, b, c), me)
    }
}
