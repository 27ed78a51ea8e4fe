//! Any rule at all, given at run time.
//!
//! The next state is a function of the cell and the four binary digits of its 3x3 block's sum.
//! Any such function is an XOR of products of the digits, each times a coefficient that is one of
//! four things: 0, 1, the cell, or its opposite. Picking a coefficient from an array of those four
//! costs a load instead of gates, and loads have capacity to spare.

use super::{Circuit, Line, Logic, add};
use crate::Rule;

/// The sums are 0 to 9.
const SUMS: usize = 10;

#[derive(Clone)]
pub(super) struct Table<W> {
    /// 0, the opposite of the cell, the cell, and 1. They must be in memory to be indexed, and
    /// the box keeps them from dragging the coefficients out of their registers too.
    choices: Box<[W; 4]>,
    /// For the product of the digits that are set in each index: bit 0 is the coefficient's value
    /// for a dead cell, and bit 1 for a live one.
    coefficients: [u8; SUMS],
}

impl<W: Logic> Table<W> {
    pub fn new(rule: Rule) -> Self {
        let outcome = |sum: usize| {
            u8::from(rule.next_state(false, sum))
                | u8::from(sum > 0 && rule.next_state(true, sum - 1)) << 1
        };
        // A coefficient is the XOR of the outcomes for all sums whose digits are among its own.
        let coefficient = |digits: usize| {
            (0..SUMS).filter(|sum| sum & !digits == 0).fold(0, |both, sum| both ^ outcome(sum))
        };
        Self {
            choices: Box::new([false, false, true, true].map(W::filled)),
            coefficients: std::array::from_fn(coefficient),
        }
    }

    /// The terms `digits` and `digits + 1`, without the digits that they have in common.
    #[inline(always)]
    fn two_terms(&self, digits: usize, ones: W) -> W {
        self.choices[usize::from(self.coefficients[digits] & 3)]
            ^ (ones & self.choices[usize::from(self.coefficients[digits + 1] & 3)])
    }

    /// The outcome for the sum with these binary digits.
    #[inline(always)]
    pub fn look_up(&mut self, [ones, twos, fours, eights]: [W; 4], me: W) -> W {
        (self.choices[1], self.choices[2]) = (me ^ W::filled(true), me);
        let below_four = self.two_terms(0, ones) ^ (twos & self.two_terms(2, ones));
        let from_four = self.two_terms(4, ones) ^ (twos & self.two_terms(6, ones));
        below_four ^ (fours & from_four) ^ (eights & self.two_terms(8, ones))
    }
}

impl<W: Logic> Circuit<W> for Table<W> {
    #[inline(always)]
    fn first(&mut self, a: Line<W>, b: Line<W>, c: Line<W>, me: W) -> W {
        // `b + c` comes first, because two cells share it.
        let (common_ones, carry) = (b.ones ^ c.ones, b.ones & c.ones);
        let (common_twos, common_fours) = add(carry, b.twos, c.twos);
        let (twos, carry) = add(common_ones & a.ones, a.twos, common_twos);
        self.look_up([common_ones ^ a.ones, twos, common_fours ^ carry, common_fours & carry], me)
    }
}
