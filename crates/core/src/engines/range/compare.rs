//! Compares a row of sums with a rule's thresholds, to decide which cells live.
//!
//! A number is at least a bound if, from the lowest digit up, each digit is ANDed into the result where the
//! bound has a 1, and ORed where it has a 0. The bound is known only at run time, so each digit costs a
//! branch. `C` chunks of `U` words share that cost.

use crate::rule::range::decision::Decision;
use crate::simd::Word;

/// Sets each word of `words` to `gate` of itself and the matching word of `others`.
macro_rules! combine {
    ($words:expr, $others:expr, $gate:expr) => {
        for chunk in 0..C {
            let others: &[W; U] = $others(chunk);
            for word in 0..U {
                $words[chunk][word] = $gate($words[chunk][word], others[word]);
            }
        }
    };
}

/// Returns the mask of the cells whose sum is at least `bound`, which must not be 0. `sums` has the digits
/// of each chunk.
#[inline(always)]
fn at_least<W: Word, const U: usize, const C: usize>(
    sums: [&[[W; U]]; C],
    bound: u64,
) -> [[W; U]; C] {
    // The digits below the bound's lowest 1 cannot matter.
    let (bits, mut digit) = (sums[0].len(), bound.trailing_zeros() as usize);
    let mut result = [sums[0][digit]; C];
    for chunk in 0..C {
        result[chunk] = sums[chunk][digit];
    }
    digit += 1;
    while digit < bits {
        while digit < bits && bound >> digit & 1 == 1 {
            combine!(result, |chunk: usize| &sums[chunk][digit], W::bitand);
            digit += 1;
        }
        while digit < bits && bound >> digit & 1 == 0 {
            combine!(result, |chunk: usize| &sums[chunk][digit], W::bitor);
            digit += 1;
        }
    }
    result
}

/// Sets `outcomes` to the cells that pass the birth and survival test `decision`, given their `sums` of so many
/// `bits` and which of them are `alive` now. The number of words in the row must be a multiple of `C` x `U`.
#[inline(always)]
pub(super) fn decide<W: Word, const U: usize, const C: usize>(
    decision: &Decision,
    (sums, bits): (&[[W; U]], usize),
    alive: &[W],
    outcomes: &mut [W],
) {
    let alive = alive.as_chunks::<U>().0.as_chunks::<C>().0;
    let outcomes = outcomes.as_chunks_mut::<U>().0.as_chunks_mut::<C>().0;
    for (group, (outcomes, alive)) in outcomes.iter_mut().zip(alive).enumerate() {
        let mut digits = [&sums[..bits]; C];
        for chunk in 0..C {
            digits[chunk] = &sums[(group * C + chunk) * bits..][..bits];
        }
        let mut lives = [[W::filled(decision.lowest[0]); U]; C];
        if decision.lowest[0] != decision.lowest[1] {
            combine!(lives, |chunk: usize| &alive[chunk], W::bitxor);
        }
        for threshold in &decision.thresholds {
            let mut flips = at_least(digits, threshold.sum);
            if !threshold.flips[0] {
                combine!(flips, |chunk: usize| &alive[chunk], W::bitand);
            } else if !threshold.flips[1] {
                combine!(flips, |chunk: usize| &alive[chunk], W::and_not);
            }
            combine!(lives, |chunk: usize| &flips[chunk], W::bitxor);
        }
        *outcomes = lives;
    }
}
