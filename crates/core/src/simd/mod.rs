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
#[cfg(test)]
pub(crate) use portable::Portable;
#[cfg(test)]
pub(crate) use tests::on_every_word;
pub(crate) use transpose::{swap_blocks, transpose_bits, transpose_parts};

use crate::circuit::Vectors;
use bytemuck::Pod;
use std::ops::{BitAnd, BitOr, BitXor};

/// The most [`Word::PARTS`] of any word.
pub(crate) const MOST_PARTS: usize = 8;

/// Code to be run with whichever word the processor has.
pub(crate) trait WordJob {
    type Output;

    fn run<W: Word>(self) -> Self::Output;
}

/// A vector of 64-bit *parts*.
///
/// The operations become single instructions only where they are inlined into [`Word::enabled`].
/// That is why everything between the two is `#[inline(always)]`.
pub(crate) trait Word:
    Pod + Send + Sync + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    const PARTS: usize = size_of::<Self>() / 8;
    /// Whether [`Word::ternary`] costs no more than a gate of two inputs.
    const HAS_TERNARY: bool = false;

    /// The registers that hold it, if machine code can be made for them.
    const VECTORS: Option<Vectors> = None;

    /// Runs `code` in a function that is compiled with this word's instructions.
    fn enabled<R>(code: impl FnOnce() -> R) -> R;

    /// `part` in every part.
    fn splat(part: u64) -> Self;

    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;

    /// Shifts each part on its own, by less than 64.
    fn shift_left(self, bits: u32) -> Self;

    /// Shifts each part on its own, by less than 64.
    fn shift_right(self, bits: u32) -> Self;

    /// Part i of the result is the part that part i of `order` names, in the form of [`Word::part_name`].
    fn permute(self, order: Self) -> Self;

    /// How [`Word::permute`] names a part.
    #[inline(always)]
    fn part_name(part: usize) -> u64 {
        part as u64
    }

    /// Any gate of three inputs: the output is bit `4x + 2y + z` of `TABLE`.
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

    /// In each part, swaps byte j of word i with byte i of word j.
    #[inline(always)]
    fn transpose_bytes(mut words: [Self; 8]) -> [Self; 8] {
        swap_blocks(&mut words, 8);
        words
    }

    /// A load that stays where it is written, on processors that are short of registers. Left
    /// alone, the compiler would keep an earlier load of the same word, and then spill it.
    #[inline(always)]
    fn load_now(word: &Self) -> Self {
        *word
    }

    /// A store that stays where it is written, likewise, and so frees its register.
    #[inline(always)]
    fn store_now(word: &mut Self, value: Self) {
        *word = value;
    }

    /// All ones in each part that is 0, and 0 in the others.
    #[inline(always)]
    fn zero_parts(self) -> Self {
        Self::from_fn(|part| u64::from(self.parts()[part % Self::PARTS] == 0).wrapping_neg())
    }

    /// All ones or all zeros.
    #[inline(always)]
    fn filled(bit: bool) -> Self {
        Self::splat(u64::from(bit).wrapping_neg())
    }

    /// The word at the start of `parts`, which need not be aligned.
    #[inline(always)]
    fn load(parts: &[u64]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&parts[..Self::PARTS]))
    }

    #[inline(always)]
    fn parts(&self) -> &[u64] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    fn from_fn(part: impl Fn(usize) -> u64) -> Self {
        let mut parts = [0; MOST_PARTS];
        for (index, value) in parts.iter_mut().enumerate() {
            *value = part(index);
        }
        Self::load(&parts)
    }
}
