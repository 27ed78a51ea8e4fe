//! The operations that circuits are made of.

use crate::simd::Word;
use std::ops::{BitAnd, BitOr, BitXor};

/// A value that logic gates can operate on: a machine [`Word`], or a wire that records the gates
/// applied to it. The methods mean the same as those of [`Word`].
pub(crate) trait Logic:
    Copy + Send + Sync + 'static + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    const HAS_TERNARY: bool;

    fn filled(bit: bool) -> Self;

    fn and_not(self, other: Self) -> Self;

    fn ternary<const TABLE: i32>(x: Self, y: Self, z: Self) -> Self;
}

impl<W: Word> Logic for W {
    const HAS_TERNARY: bool = <W as Word>::HAS_TERNARY;

    #[inline(always)]
    fn filled(bit: bool) -> Self {
        Word::filled(bit)
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        Word::and_not(self, other)
    }

    #[inline(always)]
    fn ternary<const TABLE: i32>(x: Self, y: Self, z: Self) -> Self {
        Word::ternary::<TABLE>(x, y, z)
    }
}
