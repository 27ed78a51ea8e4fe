//! The inner loop for the board's own layout.
//!
//! Here a circuit's lines lie along the rows, and cost six more instructions a word for the
//! shifts. Each row's lines are kept for the next two rows, which also lets it be overwritten.

use crate::circuit::{Circuit, Line};
use crate::prefetch;
use crate::simd::Word;

/// The buffers for one call of [`step_two_rows`].
pub(crate) struct TwoRows<'a> {
    /// The padded rows `c` and `d`.
    pub new: [&'a [u64]; 2],
    /// For each word, three words for each of the lines `a` and `b`. Replaced by `c` and `d`.
    pub lines: &'a mut [u64],
    /// The next generation of the rows `b` and `c`, in whole words.
    pub next: [&'a mut [u64]; 2],
    /// Two rows that will be read soon.
    pub upcoming: *const u64,
}

/// Given the lines of the rows `a` and `b` and the cells of `c` and `d`, advances `b` and `c`.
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

/// The cells that start at `padded[1]`, between their left and right neighbours. A circuit takes
/// four cells for two lines; only one is wanted here, so the fourth is arbitrary.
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

/// Puts `line` in `kept`, and returns the line that was there.
#[inline(always)]
fn exchange<W: Word>(kept: &mut [u64], line: Line<W>) -> Line<W> {
    let (ones, twos, centre) =
        (W::load(kept), W::load(&kept[W::PARTS..]), W::load(&kept[2 * W::PARTS..]));
    kept.copy_from_slice(bytemuck::cast_slice(&[line.ones, line.twos, line.centre]));
    Line { ones, twos, centre }
}
