//! Transpositions, built from a word's operations.

use super::{MOST_PARTS, Word};

/// Transposes 8x8 matrices of `unit`-bit elements, whose rows are the eight words.
///
/// It swaps the two off-diagonal 4x4 blocks, then the 2x2 blocks within each, then the elements.
#[inline(always)]
pub(crate) fn swap_blocks<W: Word>(words: &mut [W; 8], unit: u32) {
    swap_across::<W>(words, 4, unit, [0, 1, 2, 3]);
    swap_across::<W>(words, 2, unit, [0, 1, 4, 5]);
    swap_across::<W>(words, 1, unit, [0, 2, 4, 6]);
}

/// Performs one stage of [`swap_blocks`]: swaps the off-diagonal blocks of `distance` elements
/// between each of `upper_rows` and the row that is `distance` below it.
#[inline(always)]
fn swap_across<W: Word>(words: &mut [W; 8], distance: usize, unit: u32, upper_rows: [usize; 4]) {
    let bits = unit * distance as u32;
    let low_blocks = W::splat(u64::MAX / ((1 << bits) + 1));
    for row in upper_rows {
        let difference = (words[row].shift_right(bits) ^ words[row + distance]) & low_blocks;
        words[row + distance] = words[row + distance] ^ difference;
        words[row] = words[row] ^ difference.shift_left(bits);
    }
}

/// Transposes a 64x64 matrix of bits at each `u64` position of the vectors: swaps bit j of word i
/// with bit i of word j.
///
/// It transposes 8x8 bytes, and then 8x8 bits within each byte.
#[inline(always)]
pub(crate) fn transpose_bits<W: Word>(words: &mut [W; 64]) {
    for first in 0..8 {
        let mut spaced = [W::splat(0); 8];
        for (index, word) in spaced.iter_mut().enumerate() {
            *word = words[first + 8 * index];
        }
        for (index, word) in W::transpose_bytes(spaced).into_iter().enumerate() {
            words[first + 8 * index] = word;
        }
    }
    for eight in words.as_chunks_mut().0 {
        swap_blocks(eight, 1);
    }
}

/// Swaps `u64` number j of vector i with `u64` number i of vector j, among the first `W::PARTS`
/// vectors.
#[inline(always)]
pub(crate) fn transpose_parts<W: Word>(words: [W; MOST_PARTS]) -> [W; MOST_PARTS] {
    swap_parts(swap_parts(swap_parts(words, 1), 2), 4)
}

/// Performs one stage of [`transpose_parts`]: swaps the off-diagonal blocks of `distance` `u64`s
/// between vectors that are `distance` apart.
///
/// Everything here but the words is constant, so the compiler reduces it to one shuffle a word.
#[inline(always)]
fn swap_parts<W: Word>(mut words: [W; MOST_PARTS], distance: usize) -> [W; MOST_PARTS] {
    if distance < W::PARTS {
        let partners = W::from_fn(|part| W::part_name(part ^ distance));
        let upper = W::from_fn(|part| if part & distance == 0 { 0 } else { u64::MAX });
        for row in 0..W::PARTS {
            if row & distance == 0 {
                let (x, y) = (words[row], words[row | distance]);
                words[row] = x.and_not(upper) | (y.permute(partners) & upper);
                words[row | distance] = x.permute(partners).and_not(upper) | (y & upper);
            }
        }
    }
    words
}
