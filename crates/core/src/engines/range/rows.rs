//! The layout of a tile's rows.
//!
//! Each `u64` of a SIMD word belongs to a different band of the tile. Within it, a row of 64n cells is cut
//! into 64 *lanes* of n cells, and bit j of word i holds cell i of lane j. So the cell k to the right of
//! another is the same bit of a word k further on, unless it lies in a later lane. A row is treated as a
//! ring, whose last lane is followed by its first.
//!
//! n is a power of two. That makes the conversion short even for the rows of a tiny pattern.

use crate::simd::{MOST_PARTS, Word, transpose_parts};

/// Rotates the bits of each `u64` in `word` towards bit 0 by `lanes` places, which must be from 1 to 63. Each
/// bit stands for one 64th of a row (a lane), so the cells move left by that many lanes.
#[inline(always)]
pub(super) fn rotated<W: Word>(word: W, lanes: usize) -> W {
    word.shift_right(lanes as u32) | word.shift_left(64 - lanes as u32)
}

/// Pads `row` after its first `n` words with the cells that lie `n` to the right of those at its start. These
/// *ghost* words let [`shifted`] return a plain slice. There must be at most `n` of them.
#[inline(always)]
pub(super) fn fill_ghosts<W: Word>(row: &mut [W], n: usize) {
    let (cells, ghosts) = row.split_at_mut(n);
    for (ghost, word) in ghosts.iter_mut().zip(cells) {
        *ghost = rotated(*word, 1);
    }
}

/// Returns `row` moved left by `cells`. `spare` has the row's length without its padding, and holds the result
/// if that is not a slice of `row`.
#[inline(always)]
pub(super) fn shifted<'a, W: Word>(row: &'a [W], cells: usize, spare: &'a mut [W]) -> &'a [W] {
    let n = spare.len();
    let (words, lanes) = (&row[cells & (n - 1)..][..n], cells >> n.trailing_zeros());
    if lanes == 0 {
        return words;
    }
    for (to, word) in spare.iter_mut().zip(words) {
        *to = rotated(*word, lanes);
    }
    spare
}

/// Returns where word number `index` of a plain row of `n` words must be put, so that the
/// calls of [`exchange_digit`] in [`interleave`] leave the words in order.
#[inline(always)]
fn place_of_plain_word(index: usize, n: usize) -> usize {
    // This rotates the bits of the index left by six places.
    const TURNS: [u32; 8] = [0, 0, 0, 0, 2, 1, 0, 6];
    let digits = n.trailing_zeros();
    let turn = TURNS[digits.min(7) as usize];
    (index << turn | index >> (digits - turn)) & (n - 1)
}

/// Fills `row` from `plain`, which has the row of each band in turn, in a board's own bit order. Each of
/// those has as many `u64`s as `row` has words.
///
/// A cell's position is a binary number: six digits choose a bit, and the others a word. Interleaving
/// rotates those digits, which takes six exchanges of a digit of one kind with a digit of the other.
#[inline(always)]
pub(super) fn interleave<W: Word>(plain: &[W], row: &mut [W]) {
    let n = row.len();
    if n < W::PARTS {
        let plain: &[u64] = bytemuck::cast_slice(plain);
        for (index, word) in row.iter_mut().enumerate() {
            *word = W::from_fn(|band| plain[band % W::PARTS * n + index]);
        }
    }
    for block in 0..n / W::PARTS {
        let mut words = [W::zeroed(); MOST_PARTS];
        for band in 0..W::PARTS {
            words[band] = plain[band * (n / W::PARTS) + block];
        }
        let words = transpose_parts(words);
        for index in 0..W::PARTS {
            row[place_of_plain_word(block * W::PARTS + index, n)] = words[index];
        }
    }
    exchange_digit::<W, 5>(row);
    exchange_digit::<W, 4>(row);
    exchange_digit::<W, 3>(row);
    exchange_digit::<W, 2>(row);
    exchange_digit::<W, 1>(row);
    exchange_digit::<W, 0>(row);
}

/// Undoes [`interleave`], and leaves garbage in `row`.
#[inline(always)]
pub(super) fn deinterleave<W: Word>(row: &mut [W], plain: &mut [W]) {
    exchange_digit::<W, 0>(row);
    exchange_digit::<W, 1>(row);
    exchange_digit::<W, 2>(row);
    exchange_digit::<W, 3>(row);
    exchange_digit::<W, 4>(row);
    exchange_digit::<W, 5>(row);
    let n = row.len();
    if n < W::PARTS {
        let plain: &mut [u64] = bytemuck::cast_slice_mut(plain);
        for (index, word) in row.iter().enumerate() {
            for band in 0..W::PARTS {
                plain[band * n + index] = word.parts()[band];
            }
        }
    }
    for block in 0..n / W::PARTS {
        let mut words = [W::zeroed(); MOST_PARTS];
        for index in 0..W::PARTS {
            words[index] = row[place_of_plain_word(block * W::PARTS + index, n)];
        }
        let words = transpose_parts(words);
        for band in 0..W::PARTS {
            plain[band * (n / W::PARTS) + block] = words[band];
        }
    }
}

/// Moves each cell of `row` so that binary digit `DIGIT` of its bit's number changes places with one digit
/// of its word's number.
#[inline(always)]
fn exchange_digit<W: Word, const DIGIT: u32>(row: &mut [W]) {
    let Some(word_digit) = DIGIT.checked_rem(row.len().trailing_zeros()) else { return };
    let (bits, words) = (1 << DIGIT, 1 << word_digit);
    let low_halves = W::splat(u64::MAX / ((1 << bits) + 1));
    for pair in 0..row.len() / 2 {
        let first = pair + (pair & !(words - 1));
        let (one, other) = (row[first], row[first + words]);
        let changes = (one.shift_right(bits) ^ other) & low_halves;
        row[first] = one ^ changes.shift_left(bits);
        row[first + words] = other ^ changes;
    }
}
