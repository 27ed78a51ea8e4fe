//! Advances a board one generation at a time, in its plain layout.

use super::kernel::DenseKernel;
use super::row_kernel::TwoRows;
use crate::cells::board::clear_padding;
use crate::engines::row_by_row::{BandRows, BandStepper};
use crate::simd::Word;

/// An adapter that advances a band of rows with a kernel, two rows at a time.
pub(super) struct KernelStepper<'a, W>(pub &'a dyn DenseKernel<W>);

impl<W: Word> BandStepper for KernelStepper<'_, W> {
    /// Ten rows: two for input, two for output that cannot be written in place, and six for the
    /// saved sums of three adjacent cells.
    const SCRATCH_ROWS: usize = 10;

    fn step(&self, mut band: BandRows<'_>, scratch: &mut [u64]) {
        let (width, padded_len) = (band.width, band.padded_len());
        let stride = width.div_ceil(64);
        let whole_words = stride.next_multiple_of(W::PARTS);
        let (lines, rest) = scratch.split_at_mut(6 * padded_len);
        let (spare, new) = rest.split_at_mut(2 * padded_len - 1);
        // `new` starts one word early, so that the cells after the padding start on a cache line.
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
