//! Counts the cells of every board that is advanced together with others, without unpacking the boards.

use super::sheet::lane_offset;
use crate::Board;
use crate::simd::{Word, transpose_bits};

/// The numbers of live cells and of changed cells of one board at one generation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CellCounts {
    /// The number of cells whose state is not 0.
    pub population: u64,
    /// The number of cells whose state differs from that of the generation before. It is 0 at the
    /// start of a run.
    pub changed: u64,
}

impl CellCounts {
    /// Returns the counts of `board`, given the generation `before` it. The two must be of one size.
    #[doc(hidden)]
    pub fn of(board: &Board, before: &Board) -> Self {
        Self {
            population: board.population(&crate::Workers::one()),
            changed: board.count_differences(before),
        }
    }
}

/// A separate count for each bit position of a word, kept as one word for each binary digit.
pub(super) struct BitPositionCounts<W> {
    digits: [W; 64],
    /// The number of digits that the largest count can need.
    length: usize,
    /// Carries of weight 16 that wait to be added together, and their number.
    sixteens: ([W; 16], usize),
}

/// Adds the words `a` and `b` to `digit`, and returns the carry to the next digit.
#[inline(always)]
fn add_two<W: Word>(digit: &mut W, a: W, b: W) -> W {
    let (either, old) = (a ^ b, *digit);
    *digit = either ^ old;
    (a & b) | (either & old)
}

/// Adds the bits of `word(0)` to `word(15)` to four binary `digits` through a tree of full adders, and
/// returns the carry out of the highest.
#[inline(always)]
fn add_by_tree<W: Word>(digits: &mut [W], mut word: impl FnMut(usize) -> W) -> W {
    let [mut ones, mut twos, mut fours, mut eights] = [digits[0], digits[1], digits[2], digits[3]];
    let mut carries = [ones; 4];
    for (index, carry) in carries.iter_mut().enumerate() {
        let first = add_two(&mut ones, word(4 * index), word(4 * index + 1));
        let second = add_two(&mut ones, word(4 * index + 2), word(4 * index + 3));
        *carry = add_two(&mut twos, first, second);
    }
    let first = add_two(&mut fours, carries[0], carries[1]);
    let second = add_two(&mut fours, carries[2], carries[3]);
    let carry = add_two(&mut eights, first, second);
    digits.copy_from_slice(&[ones, twos, fours, eights]);
    carry
}

impl<W: Word> BitPositionCounts<W> {
    /// Creates counts of 0, which can reach `most`.
    #[inline(always)]
    pub fn new(most: usize) -> Self {
        let zero = W::splat(0);
        Self { digits: [zero; 64], length: most.ilog2() as usize + 1, sixteens: ([zero; 16], 0) }
    }

    /// Adds the bits of `word(0)` to `word(15)`.
    #[inline(always)]
    pub fn add_sixteen(&mut self, word: impl FnMut(usize) -> W) {
        let (waiting, count) = &mut self.sixteens;
        waiting[*count % 16] = add_by_tree(&mut self.digits[..4], word);
        *count += 1;
        if *count == 16 {
            *count = 0;
            let carry = add_by_tree(&mut self.digits[4..8], |index| waiting[index]);
            self.carry(8, carry);
        }
    }

    /// Adds `word` to the counts at the binary digit `place`.
    #[inline(always)]
    pub fn carry(&mut self, place: usize, mut word: W) {
        for digit in &mut self.digits[place..self.length] {
            (*digit, word) = (*digit ^ word, *digit & word);
        }
    }

    /// Returns the count of each bit position, from 0 on.
    #[inline(always)]
    pub fn totals(mut self) -> impl Iterator<Item = u64> {
        for index in 0..self.sixteens.1 {
            self.carry(4, self.sixteens.0[index]);
        }
        transpose_bits(&mut self.digits);
        (0..64 * W::PARTS)
            .map(move |lane| bytemuck::cast_slice::<W, u64>(&self.digits)[lane_offset::<W>(lane)])
    }
}
