//! The NEON word.
#![expect(unsafe_code, reason = "intrinsics")]

use super::macros::{logic_operators, transpose_by_unpacking};
use super::{Word, WordJob};
use bytemuck::{Pod, Zeroable};
use std::arch::aarch64::*;

/// NEON is part of every ordinary aarch64 target, so there is nothing to enable at run time.
pub(super) fn is_available() -> bool {
    cfg!(target_feature = "neon")
}

/// Runs `job`, or gives it back if the target lacks NEON.
pub(super) fn try_run<J: WordJob>(job: J) -> Result<J::Output, J> {
    if is_available() { Ok(job.run::<Neon>()) } else { Err(job) }
}

/// Only [`try_run`] lets this type out, which is what "checked" means below.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Neon(uint8x16_t);

logic_operators!(Neon, vandq_u8, vorrq_u8, veorq_u8);

impl Neon {
    /// A negative count shifts right.
    #[inline(always)]
    fn shift(self, bits: i64) -> Self {
        // SAFETY: NEON was checked.
        Self(unsafe {
            vreinterpretq_u8_u64(vshlq_u64(vreinterpretq_u64_u8(self.0), vdupq_n_s64(bits)))
        })
    }
}

impl Word for Neon {
    #[inline(always)]
    fn enabled<R>(code: impl FnOnce() -> R) -> R {
        code()
    }

    #[inline(always)]
    fn splat(part: u64) -> Self {
        bytemuck::cast([part; 2])
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: NEON was checked.
        Self(unsafe { vbicq_u8(self.0, other.0) })
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        self.shift(bits.into())
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        self.shift(-i64::from(bits))
    }

    #[inline(always)]
    fn permute(self, order: Self) -> Self {
        // SAFETY: NEON was checked.
        Self(unsafe { vqtbl1q_u8(self.0, order.0) })
    }

    /// NEON permutes bytes, so a part is named by the numbers of its eight.
    #[inline(always)]
    fn part_name(part: usize) -> u64 {
        0x0706_0504_0302_0100 + 0x0808_0808_0808_0808 * part as u64
    }

    #[inline(always)]
    fn transpose_bytes(words: [Self; 8]) -> [Self; 8] {
        // SAFETY: NEON was checked.
        unsafe {
            let low_parts = |x, y| vcombine_u8(vget_low_u8(x), vget_low_u8(y));
            let high_parts = |x, y| vcombine_u8(vget_high_u8(x), vget_high_u8(y));
            transpose_by_unpacking!(words, vzip1q_u8, vzip2q_u8, low_parts, high_parts)
        }
    }
}
