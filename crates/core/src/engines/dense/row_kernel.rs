//! The inner loop for the board's plain layout.
//!
//! Here a circuit's lines (sums of three adjacent cells) lie along the rows, and cost six more
//! instructions a word for the shifts. Each row's lines are kept for the next two rows, which also
//! lets the row be overwritten in place.

use crate::circuit::{Circuit, Line};
use crate::prefetch;
use crate::simd::Word;

/// The buffers for one call of [`step_two_rows`], which works on four consecutive rows named `a`,
/// `b`, `c` and `d` from the top.
pub(crate) struct TwoRows<'a> {
    /// The cells of the rows `c` and `d`, padded on both sides with the cells beyond the edges.
    pub new: [&'a [u64]; 2],
    /// The saved sums of each three adjacent cells in the rows `a` and `b`: three words for each
    /// row, at each word of the row. The call replaces them with those of `c` and `d`.
    pub lines: &'a mut [u64],
    /// The output: the next generation of the rows `b` and `c`, each a whole number of SIMD words
    /// long.
    pub next: [&'a mut [u64]; 2],
    /// The address from which to prefetch two rows' worth of memory. It is never dereferenced.
    pub upcoming: *const u64,
}

/// Computes the next generation of the middle two of four rows, from the saved three-cell sums of
/// the upper two and the cells of the lower two.
#[inline(always)]
pub(super) fn step_two_rows<W: Word, C: Circuit<W>>(mut circuit: C, rows: TwoRows<'_>) {
    let TwoRows { new: [row_c, row_d], lines, next: [next_b, next_c], mut upcoming } = rows;
    let outputs = next_b.chunks_exact_mut(W::PARTS).zip(next_c.chunks_exact_mut(W::PARTS));
    for (index, ((next_b, next_c), kept)) in
        outputs.zip(lines.chunks_exact_mut(6 * W::PARTS)).enumerate()
    {
        let (kept_a, kept_b) = kept.split_at_mut(3 * W::PARTS);
        let c = C::lines(with_sides::<W>(&row_c[index * W::PARTS..]))[0];
        let d = C::lines(with_sides::<W>(&row_d[index * W::PARTS..]))[0];
        let (a, b) = (exchange(kept_a, c), exchange(kept_b, d));
        next_b.copy_from_slice(circuit.first(a, b, c, b.centre).parts());
        next_c.copy_from_slice(circuit.second(b, c, d, c.centre).parts());
        prefetch(upcoming);
        upcoming = upcoming.wrapping_add(2 * W::PARTS);
    }
}

/// Returns `[west, cells, east, _]`: the word of cells that starts at `padded[1]`, between the
/// words of their left and right neighbours. A circuit takes four cells to sum two lines. Only one
/// line is wanted here, so the fourth word is arbitrary.
#[inline(always)]
pub(super) fn with_sides<W: Word>(padded: &[u64]) -> [W; 4] {
    let padded = &padded[..W::PARTS + 2];
    let (before, cells, after) = (W::load(padded), W::load(&padded[1..]), W::load(&padded[2..]));
    [
        cells.shift_left(1) | before.shift_right(63),
        cells,
        cells.shift_right(1) | after.shift_left(63),
        cells,
    ]
}

/// Puts `line`, a summary of three adjacent cells, in `kept`, and returns the summary that was
/// there.
#[inline(always)]
fn exchange<W: Word>(kept: &mut [u64], line: Line<W>) -> Line<W> {
    let (ones, twos, centre) =
        (W::load(kept), W::load(&kept[W::PARTS..]), W::load(&kept[2 * W::PARTS..]));
    kept.copy_from_slice(bytemuck::cast_slice(&[line.ones, line.twos, line.centre]));
    Line { ones, twos, centre }
}
