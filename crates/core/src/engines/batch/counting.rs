//! Counts the cells of every board that is advanced together with others, without unpacking the boards.

use super::group::lane_offset;
use crate::simd::{Word, transpose_bits};

/// A separate count for each bit position of a word, kept as one word for each binary digit.
pub(super) struct BitPositionCounts<W> {
    digits: [W; 64],
    /// The number of digits that the largest count can need.
    length: usize,
}

/// Adds the words `a` and `b` to `digit`, and returns the carry to the next digit.
#[inline(always)]
fn add_two<W: Word>(digit: &mut W, a: W, b: W) -> W {
    let (either, old) = (a ^ b, *digit);
    *digit = either ^ old;
    (a & b) | (either & old)
}

impl<W: Word> BitPositionCounts<W> {
    /// Creates counts of 0, which can reach `most`.
    #[inline(always)]
    pub fn new(most: usize) -> Self {
        Self { digits: [W::splat(0); 64], length: most.ilog2() as usize + 1 }
    }

    /// Adds the bits of `word(0)` to `word(count - 1)`. Sixteen words at a time go through a tree of
    /// full adders, so that only one word is carried into the high digits.
    #[inline(always)]
    pub fn add(&mut self, count: usize, word: impl Fn(usize) -> W) {
        let [mut ones, mut twos, mut fours, mut eights, ..] = self.digits;
        for start in (0..count / 16).map(|index| 16 * index) {
            let mut carries = [ones; 4];
            for (index, carry) in carries.iter_mut().enumerate() {
                let at = start + 4 * index;
                let first = add_two(&mut ones, word(at), word(at + 1));
                let second = add_two(&mut ones, word(at + 2), word(at + 3));
                *carry = add_two(&mut twos, first, second);
            }
            let first = add_two(&mut fours, carries[0], carries[1]);
            let second = add_two(&mut fours, carries[2], carries[3]);
            self.carry(4, add_two(&mut eights, first, second));
        }
        self.digits[..4].copy_from_slice(&[ones, twos, fours, eights]);
        for index in count / 16 * 16..count {
            self.carry(0, word(index));
        }
    }

    /// Adds `word` to the counts at the binary digit `place`.
    #[inline(always)]
    fn carry(&mut self, place: usize, mut word: W) {
        for digit in &mut self.digits[place..self.length] {
            (*digit, word) = (*digit ^ word, *digit & word);
        }
    }

    /// Returns the count of each bit position, from 0 on.
    #[inline(always)]
    pub fn totals(mut self) -> impl Iterator<Item = u64> {
        transpose_bits(&mut self.digits);
        (0..64 * W::PARTS)
            .map(move |lane| bytemuck::cast_slice::<W, u64>(&self.digits)[lane_offset::<W>(lane)])
    }
}
