//! The machine words that kernels are written over, and the choice among them at run time.
//!
//! A kernel is written once, over [`Word`]. The word types for particular processors are private
//! to their modules, and the only way to get at one is [`Isa::run`], which checks the processor
//! first. So wherever such a type is in use its instructions exist, and its methods can be safe.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod isa;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
mod macros;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod portable;
#[cfg(test)]
mod tests;
mod transpose;

pub use isa::Isa;
pub(crate) use portable::Portable;
#[cfg(test)]
pub(crate) use tests::on_every_word;
pub(crate) use transpose::{swap_blocks, transpose_bits, transpose_parts};

use bytemuck::Pod;
use std::ops::{BitAnd, BitOr, BitXor};

/// The largest number of `u64`s in any SIMD type: the maximum of [`Word::PARTS`].
pub(crate) const MOST_PARTS: usize = 8;

/// The vector register sets for which machine code can be generated at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "no word names them there"))]
pub(crate) enum Vectors {
    /// AVX2's sixteen registers of 256 bits.
    Avx2,
    /// AVX-512's thirty-two registers of 512 bits, with gates of three inputs.
    Avx512,
}

/// A callback that is generic over the SIMD type, which a closure cannot be. [`Isa::run`] calls it
/// with a type that the processor supports.
pub(crate) trait WordJob {
    type Output;

    fn run<W: Word>(self) -> Self::Output;
}

/// A SIMD vector of 64-bit integers, which are called its *parts*.
///
/// The operations become single instructions only where they are inlined into [`Word::enabled`].
/// That is why every function between the two is `#[inline(always)]`.
pub(crate) trait Word:
    Pod + Send + Sync + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    /// The number of `u64`s in the vector.
    const PARTS: usize = size_of::<Self>() / 8;
    /// Whether [`Word::ternary`] costs no more than a gate of two inputs.
    const HAS_TERNARY: bool = false;

    /// The register set that holds this word, or `None` if machine code cannot be generated for it
    /// at run time.
    const VECTORS: Option<Vectors> = None;

    /// Runs `code` in a function that is compiled with this SIMD type's instruction set enabled.
    fn enabled<R>(code: impl FnOnce() -> R) -> R;

    /// Returns a vector that has `part` in each of its `u64`s.
    fn splat(part: u64) -> Self;

    /// Returns `self & !other`.
    fn and_not(self, other: Self) -> Self;

    /// Shifts each `u64` of the vector left on its own. `bits` must be less than 64.
    fn shift_left(self, bits: u32) -> Self;

    /// Shifts each `u64` of the vector right on its own. `bits` must be less than 64.
    fn shift_right(self, bits: u32) -> Self;

    /// Multiplies the low 32 bits of each `u64` of the vector by those of the matching one of `other`,
    /// and returns the 64-bit products.
    #[inline(always)]
    fn multiply_low_halves(mut self, other: Self) -> Self {
        let parts: &mut [u64] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut self));
        for (part, &factor) in parts.iter_mut().zip(other.parts()) {
            *part = u64::from(*part as u32) * u64::from(factor as u32);
        }
        self
    }

    /// Rearranges the vector's `u64`s: number i of the result is the one in `self` that number i of
    /// `order` selects. Each selector must come from [`Word::part_name`].
    fn permute(self, order: Self) -> Self;

    /// Returns the selector that makes [`Word::permute`] pick `u64` number `part` of a vector.
    #[inline(always)]
    fn part_name(part: usize) -> u64 {
        part as u64
    }

    /// Applies any gate of three inputs to each bit position: the output is bit `4x + 2y + z` of
    /// the truth table `TABLE`.
    #[inline(always)]
    fn ternary<const TABLE: i32>(x: Self, y: Self, z: Self) -> Self {
        let mut output = Self::splat(0);
        for row in 0..8 {
            if TABLE >> row & 1 == 1 {
                output = output
                    | ((x ^ Self::filled(row & 4 == 0))
                        & (y ^ Self::filled(row & 2 == 0))
                        & (z ^ Self::filled(row & 1 == 0)));
            }
        }
        output
    }

    /// Transposes an 8x8 matrix of bytes at each `u64` position of the vectors: swaps byte j of
    /// word i with byte i of word j.
    #[inline(always)]
    fn transpose_bytes(mut words: [Self; 8]) -> [Self; 8] {
        swap_blocks(&mut words, 8);
        words
    }

    /// Loads `word`. On processors that are short of registers the load is volatile, so that it
    /// stays where it is written. Otherwise the compiler would keep an earlier load of the same
    /// word, and then spill it.
    #[inline(always)]
    fn load_now(word: &Self) -> Self {
        *word
    }

    /// Stores `value` in `word`. On processors that are short of registers the store is volatile,
    /// so that it stays where it is written and frees its register.
    #[inline(always)]
    fn store_now(word: &mut Self, value: Self) {
        *word = value;
    }

    /// Returns a mask that is all ones in each `u64` where `self` is 0, and 0 in the others.
    #[inline(always)]
    fn zero_parts(self) -> Self {
        Self::from_fn(|part| u64::from(self.parts()[part % Self::PARTS] == 0).wrapping_neg())
    }

    /// Returns a number whose bit i is set if `u64` number i of the vector is not 0.
    #[inline(always)]
    fn nonzero_parts(self) -> u8 {
        self.parts().iter().rev().fold(0, |bits, &part| bits << 1 | u8::from(part != 0))
    }

    /// Returns a word in which every bit is `bit`.
    #[inline(always)]
    fn filled(bit: bool) -> Self {
        Self::splat(u64::from(bit).wrapping_neg())
    }

    /// Loads a word from the start of `parts`, which need not be aligned. Panics if `parts` is
    /// shorter than a word.
    #[inline(always)]
    fn load(parts: &[u64]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&parts[..Self::PARTS]))
    }

    #[inline(always)]
    fn parts(&self) -> &[u64] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    /// Returns the vector whose `u64` number i is `part(i)`. The function is called for every index
    /// below [`MOST_PARTS`], even if the vector is shorter.
    #[inline(always)]
    fn from_fn(part: impl Fn(usize) -> u64) -> Self {
        let mut parts = [0; MOST_PARTS];
        for (index, value) in parts.iter_mut().enumerate() {
            *value = part(index);
        }
        Self::load(&parts)
    }
}
