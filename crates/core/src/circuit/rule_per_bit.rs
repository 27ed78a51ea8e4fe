//! A circuit that runs a different outer-totalistic rule in each bit position of a word.

use super::table::{SUMS, block_sum, coefficients};
use super::{Circuit, Line};
use crate::Rule;
use crate::simd::{MOST_PARTS, Word};

/// A logic circuit that gives each bit position of a word its own rule on eight neighbours.
///
/// The next state is a polynomial in the binary digits of the 3x3 block's sum, as in
/// [`OutcomeTable`](super::table::OutcomeTable). Here each coefficient is a mask with a bit for each rule.
#[derive(Clone)]
pub(crate) struct RulePerBit<W> {
    /// Each coefficient's value for a dead cell, and the bits in which that for a live cell differs.
    coefficients: [[W; 2]; SUMS],
}

impl<W: Word> RulePerBit<W> {
    /// Creates the circuit that runs `rules` in the bit positions from 0 on.
    pub fn new(rules: impl Iterator<Item = Rule>) -> Self {
        let mut masks = [[[0; MOST_PARTS]; 2]; SUMS];
        for (bit, rule) in rules.enumerate() {
            for ([dead, difference], both) in masks.iter_mut().zip(coefficients(rule)) {
                dead[bit / 64] |= u64::from(both & 1) << (bit % 64);
                difference[bit / 64] |= u64::from((both ^ both >> 1) & 1) << (bit % 64);
            }
        }
        Self { coefficients: masks.map(|both| both.map(|mask| W::load(&mask))) }
    }

    /// Returns the XOR of terms number `digits` and `digits + 1` of the polynomial that gives the next
    /// state of the cell `me`, without the higher digits that the two terms have in common.
    #[inline(always)]
    fn two_terms(&self, digits: usize, ones: W, me: W) -> W {
        let ([a, b], [c, d]) = (self.coefficients[digits], self.coefficients[digits + 1]);
        a ^ (me & b) ^ (ones & (c ^ (me & d)))
    }
}

impl<W: Word + 'static> Circuit<W> for RulePerBit<W> {
    #[inline(always)]
    fn first(&mut self, a: Line<W>, b: Line<W>, c: Line<W>, me: W) -> W {
        let [ones, twos, fours, eights] = block_sum(a, b, c);
        let below_four = self.two_terms(0, ones, me) ^ (twos & self.two_terms(2, ones, me));
        let from_four = self.two_terms(4, ones, me) ^ (twos & self.two_terms(6, ones, me));
        below_four ^ (fours & from_four) ^ (eights & self.two_terms(8, ones, me))
    }
}
