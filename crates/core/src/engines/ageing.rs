//! The decay of cells through their higher states, as in Generations, on whole words of bit planes.
#![expect(
    clippy::needless_range_loop,
    reason = "iterators would not be inlined into the SIMD code"
)]

use crate::plane_bits;
use crate::simd::Word;

/// Returns the words of each plane when every cell is in `state`.
#[inline(always)]
pub(super) fn masks_of<W: Word, const PLANES: usize>(state: u8) -> [W; PLANES] {
    let mut masks = [W::zeroed(); PLANES];
    for plane in 0..PLANES {
        masks[plane] = W::filled(plane_bits(state) >> plane & 1 == 1);
    }
    masks
}

/// Advances `cells`, which has a word of each plane, and returns the mask of those that are now in state 1.
///
/// `outcome` says which cells would be born or survive, and `last` has the [`masks_of`] the last state. The
/// higher planes are a binary counter of a cell's age.
#[inline(always)]
pub(super) fn advance_ages<W: Word>(cells: &mut [W], last: &[W], outcome: W) -> W {
    // No state is above the last, so a cell that has all the bits of that state is in it.
    let (mut is_dying, mut is_before_last) = (W::splat(0), W::splat(0));
    for plane in 1..cells.len() {
        is_dying = is_dying | cells[plane];
        is_before_last = is_before_last | last[plane].and_not(cells[plane]);
    }
    let lives = outcome.and_not(is_dying);
    let ages = cells[0].and_not(lives) & is_before_last;
    let mut carry = ages;
    for digit in &mut cells[1..] {
        (*digit, carry) = ((*digit ^ carry) & ages, *digit & carry);
    }
    cells[0] = lives | ages;
    lives
}
