//! Arithmetic on a row of numbers, one for each cell, whose binary digits are stored in separate words.
//!
//! A row is stored in *chunks* of `U` words of cells. Each chunk has all its digits together, from the
//! lowest, so that a carry can stay in registers while the number of digits is known only at run time.

use super::rows::rotated;
use crate::rule::range::terms::GROUP_SIZE;
use crate::simd::Word;

/// The `B` binary digits of one word of cells, from the lowest.
type Number<W, const B: usize> = [W; B];

/// Returns the sum bit and the carry of three bits.
#[inline(always)]
fn full_adder<W: Word>(a: W, b: W, c: W) -> (W, W) {
    let differ = a ^ b;
    (differ ^ c, (a & b) | (differ & c))
}

/// Returns the difference bit and the borrow of `a` minus `b` minus `c`.
#[inline(always)]
fn full_subtractor<W: Word>(a: W, b: W, c: W) -> (W, W) {
    let differ = b ^ c;
    (a ^ differ, differ.and_not(a) | (b & c))
}

/// Adds `entering` to `number` and subtracts `leaving`, each of which is one bit.
#[inline(always)]
fn slide<W: Word, const B: usize>(number: &mut Number<W, B>, entering: W, leaving: W) {
    // Counting up flips digits as far as the first 0, and counting down as far as the first 1.
    let mut flips = entering ^ leaving;
    for digit in number {
        (*digit, flips) = (*digit ^ flips, flips & (*digit ^ leaving));
    }
}

/// Returns, for each cell, its own value in `number` plus the value in `other` of the cell that is `lanes` bits
/// higher in the word, and so that many 64ths of the row further right.
#[inline(always)]
fn plus_rotated<W: Word, const B: usize>(
    mut number: Number<W, B>,
    other: &Number<W, B>,
    lanes: usize,
) -> Number<W, B> {
    let mut carry = W::splat(0);
    for digit in 0..B {
        (number[digit], carry) = full_adder(number[digit], rotated(other[digit], lanes), carry);
    }
    number
}

/// Counts the live cells in each horizontal run of `len` cells that starts at a cell of `row[0]`. The cells of
/// `row[0]` are spaced evenly along the row, so the counts serve as the first values of the sliding sums.
#[inline(always)]
fn count_from_lane_starts<W: Word, const B: usize>(row: &[W], len: usize) -> Number<W, B> {
    let (whole_lanes, rest) = (len >> row.len().trailing_zeros(), len & (row.len() - 1));
    let mut in_rest = [W::splat(0); B];
    for word in &row[..rest] {
        slide(&mut in_rest, *word, W::splat(0));
    }
    if whole_lanes == 0 {
        return in_rest;
    }
    let mut in_a_lane = in_rest;
    for word in &row[rest..] {
        slide(&mut in_a_lane, *word, W::splat(0));
    }
    // The lanes are added up by doubling, along the binary digits of their number.
    let mut count = in_a_lane;
    for digit in (0..whole_lanes.ilog2()).rev() {
        count = plus_rotated(count, &count, whole_lanes >> (digit + 1));
        if whole_lanes >> digit & 1 == 1 {
            count = plus_rotated(in_a_lane, &count, 1);
        }
    }
    if rest == 0 { count } else { plus_rotated(count, &in_rest, whole_lanes) }
}

/// Slides a window of `len` cells along a row, and sets `counts` to the number of live cells at each position.
/// `entering` and `leaving` are shifted copies of the row: at each position they hold the window's last cell,
/// and the cell just before its first.
#[inline(always)]
pub(super) fn count_along_row<W: Word, const U: usize, const B: usize>(
    counts: &mut [[W; U]],
    [entering, leaving]: [&[W]; 2],
    len: usize,
) {
    let mut count = count_from_lane_starts::<W, B>(leaving, len);
    let changes = entering.as_chunks::<U>().0.iter().zip(leaving.as_chunks::<U>().0);
    for (chunk, (entering, leaving)) in counts.as_chunks_mut::<B>().0.iter_mut().zip(changes) {
        for word in 0..U {
            slide(&mut count, entering[word], leaving[word]);
            for digit in 0..B {
                chunk[digit][word] = count[digit];
            }
        }
    }
}

/// Adds the live cells in one run along a row to `sums`, and subtracts those in another. Each run is given
/// as for [`count_along_row`], and has fewer than 2^(`B` - 1) cells. A sum has `sum_bits` digits, which
/// must be at least `B` - 1.
///
/// This does the work of [`count_along_row`] and [`add_difference`] with fewer gates, because it keeps a
/// single signed count, in registers. A square needs nothing else.
#[inline(always)]
pub(super) fn add_difference_of_rows<W: Word, const U: usize, const B: usize>(
    sums: &mut [[W; U]],
    sum_bits: usize,
    [(added, added_len), (subtracted, subtracted_len)]: [([&[W]; 2], usize); 2],
) {
    let mut count = count_from_lane_starts::<W, B>(added[1], added_len);
    let other = count_from_lane_starts::<W, B>(subtracted[1], subtracted_len);
    let mut borrow = W::splat(0);
    for digit in 0..B {
        (count[digit], borrow) = full_subtractor(count[digit], other[digit], borrow);
    }
    let chunks = added[0].len() / U;
    let [a, b, c, d] = [added[0], added[1], subtracted[0], subtracted[1]];
    let ends = [
        &a.as_chunks::<U>().0[..chunks],
        &b.as_chunks::<U>().0[..chunks],
        &c.as_chunks::<U>().0[..chunks],
        &d.as_chunks::<U>().0[..chunks],
    ];
    for chunk in 0..chunks {
        let (low, high) = sums[chunk * sum_bits..][..sum_bits].split_at_mut(B - 1);
        let (mut carries, mut signs) = ([W::splat(0); U], [W::splat(0); U]);
        for word in 0..U {
            slide(&mut count, ends[0][chunk][word], ends[1][chunk][word]);
            slide(&mut count, ends[3][chunk][word], ends[2][chunk][word]);
            for digit in 0..B - 1 {
                (low[digit][word], carries[word]) =
                    full_adder(count[digit], low[digit][word], carries[word]);
            }
            signs[word] = count[B - 1];
        }
        carry_or_borrow(high, carries, signs);
    }
}

/// Moves `counts`, the numbers of live cells in diagonal runs, down by one row. `entering` has the lowest
/// cell of each run, and `leaving` the cell just beyond its highest.
#[inline(always)]
pub(super) fn count_along_diagonal<W: Word, const U: usize, const B: usize>(
    counts: &mut [[W; U]],
    [entering, leaving]: [&[W]; 2],
    rises_to_the_right: bool,
) {
    let (counts, n) = (counts.as_chunks_mut::<B>().0, entering.len());
    // Each count comes from its neighbour in the row above, and the first from the next lane around.
    let (last, lanes) = if rises_to_the_right { (0, 1) } else { (n - 1, 63) };
    let mut count = [W::splat(0); B];
    for digit in 0..B {
        count[digit] = rotated(counts[last / U][digit][last % U], lanes);
    }
    for step in 0..n {
        let x = if rises_to_the_right { n - 1 - step } else { step };
        slide(&mut count, entering[x], leaving[x]);
        for digit in 0..B {
            std::mem::swap(&mut counts[x / U][digit][x % U], &mut count[digit]);
        }
    }
}

/// Sets `counts`, which has three digits, to the number of `rows` in which each cell is alive.
#[inline(always)]
pub(super) fn count_cells<W: Word, const U: usize>(
    counts: &mut [[W; U]],
    rows: [&[W]; GROUP_SIZE],
) {
    let n = rows[0].len();
    let counts = &mut counts.as_chunks_mut::<3>().0[..n / U];
    // This lets the compiler leave out the checks of the indices below.
    for row in rows {
        assert!(row.len() == n);
    }
    for x in 0..n {
        let (left, left_twos) = full_adder(rows[0][x], rows[1][x], rows[2][x]);
        let (right, right_twos) = full_adder(rows[3][x], rows[4][x], rows[5][x]);
        let (ones, more_twos) = full_adder(left, right, rows[6][x]);
        let (twos, fours) = full_adder(left_twos, right_twos, more_twos);
        let chunk = &mut counts[x / U];
        [chunk[0][x % U], chunk[1][x % U], chunk[2][x % U]] = [ones, twos, fours];
    }
}

/// Adds `added` to the `digits` of one chunk and subtracts `subtracted`, which has as many digits as
/// `added`. The result wraps around.
#[inline(always)]
pub(super) fn add_difference<W: Word, const U: usize>(
    digits: &mut [[W; U]],
    added: &[[W; U]],
    subtracted: &[[W; U]],
) {
    let (low, high) = digits.split_at_mut(added.len().min(digits.len()));
    let (mut carry, mut borrow) = ([W::splat(0); U], [W::splat(0); U]);
    for (digit, (added, subtracted)) in low.iter_mut().zip(added.iter().zip(subtracted)) {
        for word in 0..U {
            let difference;
            (difference, borrow[word]) =
                full_subtractor(added[word], subtracted[word], borrow[word]);
            (digit[word], carry[word]) = full_adder(difference, carry[word], digit[word]);
        }
    }
    carry_or_borrow(high, carry, borrow);
}

/// Adds `carry` to the `digits` of one chunk and subtracts `borrow`, as [`slide`] does for one word.
#[inline(always)]
fn carry_or_borrow<W: Word, const U: usize>(digits: &mut [[W; U]], carry: [W; U], borrow: [W; U]) {
    let mut flips = carry;
    for word in 0..U {
        flips[word] = flips[word] ^ borrow[word];
    }
    for digit in digits {
        for word in 0..U {
            let old = digit[word];
            digit[word] = old ^ flips[word];
            flips[word] = flips[word] & (old ^ borrow[word]);
        }
    }
}
