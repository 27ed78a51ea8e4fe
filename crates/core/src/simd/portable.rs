//! A word in plain Rust.

use super::Word;
use bytemuck::{Pod, Zeroable};
use std::ops::{BitAnd, BitOr, BitXor};

/// A stand-in for a SIMD vector, made of `PARTS` ordinary integers. Two of them fill the vector
/// register that most processors have.
///
/// `TERNARY` sets [`Word::HAS_TERNARY`]. The tests use it with eight parts, to run the AVX-512
/// circuits and layouts on any machine.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Portable<const PARTS: usize, const TERNARY: bool = false>([u64; PARTS]);

impl<const PARTS: usize, const TERNARY: bool> Portable<PARTS, TERNARY> {
    /// Applies `operation` to each `u64` of `self` and the matching one of `other`.
    #[inline(always)]
    fn combine(mut self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        for part in 0..PARTS {
            self.0[part] = operation(self.0[part], other.0[part]);
        }
        self
    }
}

impl<const PARTS: usize, const TERNARY: bool> Word for Portable<PARTS, TERNARY> {
    const HAS_TERNARY: bool = TERNARY;

    #[inline(always)]
    fn enabled<R>(code: impl FnOnce() -> R) -> R {
        code()
    }

    #[inline(always)]
    fn splat(part: u64) -> Self {
        Self([part; PARTS])
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        self.combine(other, |x, y| x & !y)
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        self.combine(self, |x, _| x << bits)
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        self.combine(self, |x, _| x >> bits)
    }

    #[inline(always)]
    fn permute(self, order: Self) -> Self {
        self.combine(order, |_, name| self.0[name as usize % PARTS])
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident) => {
        impl<const PARTS: usize, const TERNARY: bool> $operator for Portable<PARTS, TERNARY> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.combine(other, u64::$method)
            }
        }
    };
}
operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);
