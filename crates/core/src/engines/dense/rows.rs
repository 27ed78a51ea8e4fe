//! Advances a board one generation at a time, in its plain layout.

use super::kernel::DenseKernel;
use super::noisy_rows::{PlacedNoise, RowMasks};
use super::row_kernel::TwoRows;
use crate::cells::board::clear_padding;
use crate::engines::row_by_row::{BandRows, BandStepper, RowByRow};
use crate::simd::Word;
use crate::{Board, Noise, Result};

/// An adapter that advances a band of rows with a kernel, two rows at a time.
pub(super) struct KernelStepper<'a, W> {
    pub kernel: &'a dyn DenseKernel<W>,
    pub noise: PlacedNoise<'a>,
}

/// The rows of scratch space that a band needs without noise: two for input, two for output that cannot
/// be written in place, and six for the saved sums of three adjacent cells.
const SCRATCH_ROWS: usize = 10;

/// Allocates the buffers for advancing `board` row by row, in bands of `band_height` rows.
pub(super) fn new_bands(board: &Board, band_height: usize, noise: Noise) -> Result<RowByRow> {
    let for_noise = if noise.has_effect() { RowMasks::scratch_rows(board.height()) } else { 0 };
    RowByRow::new(board, band_height, SCRATCH_ROWS + for_noise)
}

impl<W: Word> BandStepper for KernelStepper<'_, W> {
    fn step(&self, mut band: BandRows<'_>, scratch: &mut [u64]) {
        let (width, padded_len) = (band.width, band.padded_len());
        let stride = width.div_ceil(64);
        let whole_words = stride.next_multiple_of(W::PARTS);
        let (scratch, for_noise) = scratch.split_at_mut(SCRATCH_ROWS * padded_len);
        let (top, has_noise) = (band.top, self.noise.source.has_effect());
        let mut masks = RowMasks::new(self.noise, top..top + band.height, for_noise, padded_len);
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
            let in_place = rows.len() == 2 * whole_words && !has_noise;
            let (first, second) = if in_place { &mut *rows } else { &mut spare[..2 * whole_words] }
                .split_at_mut(whole_words);
            self.kernel.step_two_rows(TwoRows {
                new: [c, d],
                lines,
                next: [first, second],
                upcoming,
            });
            let pairs = rows.chunks_exact_mut(stride).zip(spare.chunks_exact(whole_words));
            for (index, (row, computed)) in pairs.enumerate() {
                if has_noise {
                    masks.finish_row::<W>(top + y as usize + index, row, computed);
                } else if !in_place {
                    row.copy_from_slice(&computed[..stride]);
                }
                clear_padding(row, width);
            }
        }
    }
}
