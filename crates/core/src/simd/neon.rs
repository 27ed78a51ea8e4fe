//! The NEON word.
#![expect(unsafe_code, reason = "intrinsics")]

use super::macros::{logic_operators, transpose_by_unpacking};
use super::{Word, WordJob};
use bytemuck::{Pod, Zeroable};
use std::arch::aarch64::*;

/// Returns whether the target has NEON. Every ordinary aarch64 target does, so there is nothing to
/// detect or enable at run time.
pub(super) fn is_available() -> bool {
    cfg!(target_feature = "neon")
}

/// Runs `job` with NEON's SIMD type. Returns the job as `Err` if the target lacks NEON.
pub(super) fn try_run<J: WordJob>(job: J) -> Result<J::Output, J> {
    if is_available() { Ok(job.run::<Neon>()) } else { Err(job) }
}

/// A 128-bit NEON register.
///
/// Other code can get at this type only through [`try_run`], which first checks for NEON. The
/// safety comments below rely on that check.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Neon(uint8x16_t);

logic_operators!(Neon, vandq_u8, vorrq_u8, veorq_u8);

impl Neon {
    /// Shifts each `u64` of the vector left by `bits`, or right if `bits` is negative.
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

    /// Returns the indices of the eight bytes of the register's `u64` number `part`, because NEON
    /// permutes bytes.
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
