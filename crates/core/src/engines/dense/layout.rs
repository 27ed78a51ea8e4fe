//! The interleaved layout, which needs no bit shifts, and the conversion to and from it.
//!
//! Take `n` consecutive `u64`s of a row: 64n cells. Cut them into 64 *lanes* of n cells, and let
//! bit j of word i hold cell i of lane j:
//!
//! ```text
//!     plain, n = 3:   word 0 = cells 0 1 2 3 ...    word 1 = 64 65 66 ...    word 2 = 128 129 ...
//!     interleaved:    word 0 = cells 0 3 6 9 ...    word 1 =  1  4  7 ...    word 2 =   2   5 ...
//! ```
//!
//! A cell's left and right neighbours are now the same bit of the adjacent words. The conversion
//! is the transposition of a 64 x n bit matrix, done in every part of a vector at once.

use crate::simd::{MOST_PARTS, Word, swap_blocks, transpose_parts};

/// The most SIMD words that a row can have while the inner loop works on it. At this length, fixing
/// up the row's ends takes about 1% of its time.
pub(super) const LONGEST_ROW: usize = 256;

/// A row in the board's own bit order, as SIMD words, with one more word that a read near its end
/// may touch.
type PlainRow<W> = [W; LONGEST_ROW + 1];

/// One row in the board's own bit order for each `u64` of a SIMD word, one after another, with
/// spare space for loads and stores that run past the end.
type FlatRows = [u64; (LONGEST_ROW + 1) * MOST_PARTS];

/// Scratch buffers for converting one row at a time between the plain layout, in which adjacent
/// cells are adjacent bits, and the interleaved one, in which they are the same bit of adjacent
/// words.
pub(super) struct RowConverter<W> {
    /// The row in the board's own bit order: the input of `interleave`, and the output of
    /// `deinterleave`. For a row of n SIMD words, the `u64`s from `p * n` go to `u64` number p of
    /// the words.
    pub flat: FlatRows,
    /// The contents of `flat`, regrouped so that its run number p is in `u64` number p of the SIMD
    /// words.
    plain: PlainRow<W>,
    /// A 64x64 bit matrix, halfway through its transposition.
    bytes: [[W; 8]; 8],
}

impl<W: Word> RowConverter<W> {
    pub fn new() -> Self {
        Self { flat: [0; _], plain: [W::zeroed(); _], bytes: [[W::zeroed(); 8]; 8] }
    }

    /// Reorders the cells in `flat` so that neighbours are the same bit of adjacent words, and
    /// stores them as row `side` (0 or 1) of `pair`. `pair` must not include the extra word at each
    /// end.
    #[inline(always)]
    pub fn interleave(&mut self, pair: &mut [[W; 2]], side: usize) {
        gather_parts(&self.flat, pair.len(), &mut self.plain);
        interleave(&self.plain, pair, side, &mut self.bytes);
    }

    /// Converts row `side` (0 or 1) of `pair` back to the board's own bit order, and stores it in
    /// `flat`.
    #[inline(always)]
    pub fn deinterleave(&mut self, pair: &[[W; 2]], side: usize) {
        deinterleave(pair, side, &mut self.plain, &mut self.bytes);
        scatter_parts(&self.plain, pair.len(), &mut self.flat);
    }
}

/// Puts `flat[p * n + i]` in `u64` number p of the SIMD word `plain[i]`.
#[inline(always)]
fn gather_parts<W: Word>(flat: &FlatRows, n: usize, plain: &mut PlainRow<W>) {
    for (start, block) in
        (0..n.min(LONGEST_ROW)).step_by(W::PARTS).zip(plain.chunks_exact_mut(W::PARTS))
    {
        let mut words = [W::splat(0); MOST_PARTS];
        for (part, word) in words[..W::PARTS].iter_mut().enumerate() {
            *word = W::load(&flat[part * n.min(LONGEST_ROW) + start..]);
        }
        block.copy_from_slice(&transpose_parts(words)[..W::PARTS]);
    }
}

/// Puts `u64` number p of the SIMD word `plain[i]` in `flat[p * n + i]`. This is the inverse of
/// [`gather_parts`].
#[inline(always)]
fn scatter_parts<W: Word>(plain: &PlainRow<W>, n: usize, flat: &mut FlatRows) {
    // The last block of a part may run over into the next part. The blocks go backwards, so that
    // the excess is overwritten later. Within a block the parts go forwards, for the same reason.
    for start in (0..n.min(LONGEST_ROW).div_ceil(W::PARTS)).rev().map(|block| block * W::PARTS) {
        let mut words = [W::splat(0); MOST_PARTS];
        words[..W::PARTS].copy_from_slice(&plain[start..][..W::PARTS]);
        for (part, word) in transpose_parts(words)[..W::PARTS].iter().enumerate() {
            flat[part * n.min(LONGEST_ROW) + start..][..W::PARTS].copy_from_slice(word.parts());
        }
    }
}

/// Reorders the cells in `plain[..n]` so that neighbours are the same bit of adjacent words, and
/// stores them as row `side` of `pair`, whose length is n. `bytes` is scratch space.
#[inline(always)]
fn interleave<W: Word>(
    plain: &PlainRow<W>,
    pair: &mut [[W; 2]],
    side: usize,
    bytes: &mut [[W; 8]; 8],
) {
    let n = pair.len();
    for (square, pair) in pair.chunks_mut(64).enumerate() {
        // A 64x64 transposition is one of 8x8 bytes, then one of 8x8 bits within each byte.
        #[expect(clippy::needless_range_loop, reason = "it is the inner index of a transposition")]
        for first_lane in 0..8 {
            let mut lanes = [W::splat(0); 8];
            for (index, lane) in lanes.iter_mut().enumerate() {
                *lane = read_bits(plain, n, (first_lane + 8 * index) * n + 64 * square);
            }
            for (group, word) in W::transpose_bytes(lanes).into_iter().enumerate() {
                bytes[group][first_lane] = word;
            }
        }
        for (words, group) in pair.chunks_mut(8).zip(&*bytes) {
            let mut bits = *group;
            swap_blocks(&mut bits, 1);
            for (index, word) in bits.into_iter().enumerate() {
                if let Some(both) = words.get_mut(index) {
                    both[side & 1] = word;
                }
            }
        }
    }
}

/// Returns the 64 cells that begin at cell `start` of a row of `n` words. The row is transposed as
/// 64 runs of `n` cells. Cells past the end of their run are harmless, because the transposition
/// puts them in words that are never read.
#[inline(always)]
fn read_bits<W: Word>(plain: &PlainRow<W>, n: usize, start: usize) -> W {
    let (word, bit) = (start / 64 % LONGEST_ROW, (start % 64) as u32);
    if n.is_multiple_of(64) {
        return plain[word];
    }
    plain[word].shift_right(bit) | plain[word + 1].shift_left(1).shift_left(63 - bit)
}

/// Converts row `side` of `pair`, whose length is n, to the board's own bit order in `plain[..n]`.
/// This is the inverse of [`interleave`]. `bytes` is scratch space.
#[inline(always)]
fn deinterleave<W: Word>(
    pair: &[[W; 2]],
    side: usize,
    plain: &mut PlainRow<W>,
    bytes: &mut [[W; 8]; 8],
) {
    let n = pair.len();
    let squares = n.div_ceil(64);
    for (square, pair) in pair.chunks(64).enumerate() {
        for (group, output) in bytes.iter_mut().enumerate() {
            let mut bits = [W::splat(0); 8];
            if 8 * group < pair.len() {
                for (index, word) in bits.iter_mut().enumerate() {
                    if let Some(both) = pair.get(8 * group + index) {
                        *word = both[side & 1];
                    }
                }
                swap_blocks(&mut bits, 1);
            }
            *output = bits;
        }
        for first_lane in 0..8 {
            let mut groups = [W::splat(0); 8];
            for (word, group) in groups.iter_mut().zip(&*bytes) {
                *word = group[first_lane];
            }
            for (index, lane) in W::transpose_bytes(groups).into_iter().enumerate() {
                plain[((first_lane + 8 * index) * squares + square) % LONGEST_ROW] = lane;
            }
        }
    }
    if !n.is_multiple_of(64) {
        pack_lanes(plain, n);
    }
}

/// Packs 64 runs of `n` bits, each of which starts at a word boundary, end to end into the first
/// `n` words of `row`.
#[inline(always)]
fn pack_lanes<W: Word>(row: &mut PlainRow<W>, n: usize) {
    let (mut partial, mut bits, mut read, mut written) = (W::splat(0), 0, 0, 0);
    let (whole_words, rest) = (n / 64, (n % 64) as u32);
    for _ in 0..64 {
        for _ in 0..whole_words {
            let word = row[read % LONGEST_ROW];
            row[written % LONGEST_ROW] = partial | word.shift_left(bits);
            partial = word.shift_right(1).shift_right(63 - bits);
            (read, written) = (read + 1, written + 1);
        }
        let word = row[read % LONGEST_ROW];
        partial = partial | word.shift_left(bits);
        if bits + rest >= 64 {
            row[written % LONGEST_ROW] = partial;
            written += 1;
            partial = word.shift_right(64 - bits);
        }
        (read, bits) = (read + 1, (bits + rest) % 64);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cells::soup::mix;
    use crate::simd::{WordJob, on_every_word};

    #[derive(Clone)]
    struct CheckEveryLength;

    impl WordJob for CheckEveryLength {
        type Output = ();

        fn run<W: Word>(self) {
            let plain: PlainRow<W> =
                std::array::from_fn(|word| W::from_fn(|part| mix((8 * word + part + 1) as u64)));
            let mut scratch = [[plain[0]; 8]; 8];
            for n in 1..=LONGEST_ROW {
                let mut pair = vec![[W::splat(0); 2]; n];
                interleave(&plain, &mut pair, 1, &mut scratch);
                for (part, x) in (0..W::PARTS).flat_map(|part| (0..64 * n).map(move |x| (part, x)))
                {
                    assert_eq!(
                        pair[x % n][1].parts()[part] >> (x / n) & 1,
                        plain[x / 64].parts()[part] >> (x % 64) & 1
                    );
                }
                let mut back = [W::filled(true); LONGEST_ROW + 1];
                deinterleave(&pair, 1, &mut back, &mut scratch);
                assert!((0..n).all(|word| back[word].parts() == plain[word].parts()), "n = {n}");
            }
        }
    }

    #[test]
    fn every_cell_goes_to_its_place_and_back() {
        on_every_word(CheckEveryLength);
    }
}
