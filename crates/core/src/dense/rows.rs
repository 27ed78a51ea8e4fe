//! One generation at a time, on the board's own layout.
//!
//! Here a circuit's lines lie along the rows, and cost six more instructions a word for the
//! shifts. Each row's lines are kept for the next two rows, which also lets it be overwritten.

use super::access::prefetch;
use super::kernel::Kernel;
use crate::board::clear_padding;
use crate::circuit::{Circuit, Line};
use crate::simd::Word;
use crate::sweep::{Band, BandStepper};

pub(super) struct RowStepper<'a, W>(pub &'a dyn Kernel<W>);

/// The buffers for one call of [`step_two_rows`].
pub(super) struct TwoRows<'a> {
    /// The padded rows `c` and `d`.
    new: [&'a [u64]; 2],
    /// For each word, three words for each of the lines `a` and `b`. Replaced by `c` and `d`.
    lines: &'a mut [u64],
    /// The next generation of the rows `b` and `c`, in whole words.
    next: [&'a mut [u64]; 2],
    /// Two rows that will be read soon.
    upcoming: *const u64,
}

impl<W: Word> BandStepper for RowStepper<'_, W> {
    /// Two new rows, two finished ones and six for the lines.
    const SCRATCH_ROWS: usize = 10;

    fn step(&self, mut band: Band<'_>, scratch: &mut [u64]) {
        let (width, padded_len) = (band.width, band.padded_len());
        let stride = width.div_ceil(64);
        let whole_words = stride.next_multiple_of(W::PARTS);
        let (lines, rest) = scratch.split_at_mut(6 * padded_len);
        let (spare, new) = rest.split_at_mut(2 * padded_len - 1);
        // One word early, so that the cells after the padding start on a cache line.
        let (c, d) = new[..2 * padded_len].split_at_mut(padded_len);
        // The first round only fills `lines`.
        for y in (-2..band.height as isize).step_by(2) {
            band.read(y + 1, c);
            band.read(y + 2, d);
            let finished = if y < 0 { 0 } else { (band.height - y as usize).min(2) };
            let rest = band.rows_from(y.max(0) as usize);
            let upcoming = rest.as_ptr().wrapping_add(3 * stride + 256);
            let rows = &mut rest[..finished * stride];
            let in_place = rows.len() == 2 * whole_words;
            let (first, second) = if in_place { &mut *rows } else { &mut spare[..2 * whole_words] }
                .split_at_mut(whole_words);
            self.0.step_two_rows(TwoRows { new: [c, d], lines, next: [first, second], upcoming });
            for (row, computed) in
                rows.chunks_exact_mut(stride).zip(spare.chunks_exact(whole_words))
            {
                if !in_place {
                    row.copy_from_slice(&computed[..stride]);
                }
                clear_padding(row, width);
            }
        }
    }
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
fn with_sides<W: Word>(padded: &[u64]) -> [W; 4] {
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
