//! The AVX2 word.
#![expect(unsafe_code, reason = "intrinsics and volatile access")]

use super::macros::{logic_operators, transpose_by_unpacking};
use super::{Vectors, Word, WordJob};
use bytemuck::{Pod, Zeroable};
use std::arch::x86_64::*;

pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt")
}

/// Runs `job` with AVX2's SIMD type. Returns the job as `Err` if the processor lacks AVX2.
pub(super) fn try_run<J: WordJob>(job: J) -> Result<J::Output, J> {
    if is_available() { Ok(job.run::<Avx2>()) } else { Err(job) }
}

/// A 256-bit AVX2 register.
///
/// Other code can get at this type only through [`try_run`], which first checks for AVX2. The
/// safety comments below rely on that check.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Avx2(__m256i);

logic_operators!(Avx2, _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);

impl Word for Avx2 {
    const VECTORS: Option<Vectors> = Some(Vectors::Avx2);

    #[inline(always)]
    fn enabled<R>(code: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,popcnt")]
        fn with_features<R>(code: impl FnOnce() -> R) -> R {
            code()
        }
        // SAFETY: AVX2 was checked.
        unsafe { with_features(code) }
    }

    #[inline(always)]
    fn splat(part: u64) -> Self {
        // SAFETY: AVX2 was checked.
        Self(unsafe { _mm256_set1_epi64x(part as i64) })
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: AVX2 was checked.
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        // SAFETY: AVX2 was checked.
        Self(unsafe { _mm256_sllv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        // SAFETY: AVX2 was checked.
        Self(unsafe { _mm256_srlv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn multiply_low_halves(self, other: Self) -> Self {
        // SAFETY: AVX2 was checked.
        Self(unsafe { _mm256_mul_epu32(self.0, other.0) })
    }

    #[inline(always)]
    fn nonzero_parts(self) -> u8 {
        // SAFETY: AVX2 was checked.
        let zeros = unsafe {
            _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(
                self.0,
                _mm256_setzero_si256(),
            )))
        };
        zeros as u8 ^ 0b1111
    }

    #[inline(always)]
    fn permute(self, order: Self) -> Self {
        // SAFETY: AVX2 was checked.
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, order.0) })
    }

    #[inline(always)]
    fn load_now(word: &Self) -> Self {
        // SAFETY: a reference is valid and aligned.
        unsafe { std::ptr::read_volatile(word) }
    }

    #[inline(always)]
    fn store_now(word: &mut Self, value: Self) {
        // SAFETY: a mutable reference is valid, aligned and exclusive.
        unsafe { std::ptr::write_volatile(word, value) }
    }

    /// Returns the indices of the two 32-bit halves of the register's `u64` number `part`, because
    /// those are all that AVX2 can permute by an order that is not a constant.
    #[inline(always)]
    fn part_name(part: usize) -> u64 {
        let low_half = 2 * part as u64;
        low_half | (low_half + 1) << 32
    }

    #[inline(always)]
    fn transpose_bytes(words: [Self; 8]) -> [Self; 8] {
        // SAFETY: AVX2 was checked.
        unsafe {
            transpose_by_unpacking!(
                words,
                _mm256_unpacklo_epi8,
                _mm256_unpackhi_epi8,
                _mm256_unpacklo_epi64,
                _mm256_unpackhi_epi64
            )
        }
    }
}
