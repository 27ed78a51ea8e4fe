//! The AVX-512 word.
#![expect(unsafe_code, reason = "intrinsics")]

use super::macros::{logic_operators, transpose_by_unpacking};
use super::{Vectors, Word, WordJob};
use bytemuck::{Pod, Zeroable};
use std::arch::x86_64::*;

pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("popcnt")
}

/// Runs `job` with AVX-512's SIMD type. Returns the job as `Err` if the processor lacks AVX-512.
pub(super) fn try_run<J: WordJob>(job: J) -> Result<J::Output, J> {
    if is_available() { Ok(job.run::<Avx512>()) } else { Err(job) }
}

/// A 512-bit AVX-512 register.
///
/// Other code can get at this type only through [`try_run`], which first checks for AVX-512. The
/// safety comments below rely on that check.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Avx512(__m512i);

logic_operators!(Avx512, _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512);

impl Word for Avx512 {
    const VECTORS: Option<Vectors> = Some(Vectors::Avx512);
    const HAS_TERNARY: bool = true;

    #[inline(always)]
    fn enabled<R>(code: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,popcnt")]
        fn with_features<R>(code: impl FnOnce() -> R) -> R {
            code()
        }
        // SAFETY: AVX-512 was checked.
        unsafe { with_features(code) }
    }

    #[inline(always)]
    fn splat(part: u64) -> Self {
        // SAFETY: AVX-512 was checked.
        Self(unsafe { _mm512_set1_epi64(part as i64) })
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        // SAFETY: AVX-512 was checked.
        Self(unsafe { _mm512_andnot_si512(other.0, self.0) })
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        // SAFETY: AVX-512 was checked.
        Self(unsafe { _mm512_sllv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        // SAFETY: AVX-512 was checked.
        Self(unsafe { _mm512_srlv_epi64(self.0, Self::splat(bits.into()).0) })
    }

    #[inline(always)]
    fn multiply_low_halves(self, other: Self) -> Self {
        // SAFETY: AVX-512 was checked.
        Self(unsafe { _mm512_mul_epu32(self.0, other.0) })
    }

    #[inline(always)]
    fn nonzero_parts(self) -> u8 {
        // SAFETY: AVX-512 was checked.
        unsafe { _mm512_test_epi64_mask(self.0, self.0) }
    }

    #[inline(always)]
    fn permute(self, order: Self) -> Self {
        // SAFETY: AVX-512 was checked.
        Self(unsafe { _mm512_permutexvar_epi64(order.0, self.0) })
    }

    #[inline(always)]
    fn ternary<const TABLE: i32>(x: Self, y: Self, z: Self) -> Self {
        // SAFETY: AVX-512 was checked.
        Self(unsafe { _mm512_ternarylogic_epi64::<TABLE>(x.0, y.0, z.0) })
    }

    #[inline(always)]
    fn transpose_bytes(words: [Self; 8]) -> [Self; 8] {
        // SAFETY: AVX-512 was checked.
        unsafe {
            transpose_by_unpacking!(
                words,
                _mm512_unpacklo_epi8,
                _mm512_unpackhi_epi8,
                _mm512_unpacklo_epi64,
                _mm512_unpackhi_epi64
            )
        }
    }
}
