//! Macros that are shared by the word types that wrap a vector register.

/// Implements `&`, `|` and `^` for a word that wraps one register, given the three intrinsics.
macro_rules! logic_operators {
    ($word:ident, $and:ident, $or:ident, $xor:ident) => {
        logic_operators!(@one $word, BitAnd, bitand, $and);
        logic_operators!(@one $word, BitOr, bitor, $or);
        logic_operators!(@one $word, BitXor, bitxor, $xor);
    };
    (@one $word:ident, $operator:ident, $method:ident, $intrinsic:ident) => {
        impl std::ops::$operator for $word {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: the word's type is only ever used on a processor that has its
                // instructions.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }
    };
}
pub(super) use logic_operators;

/// Implements [`Word::transpose_bytes`](super::Word::transpose_bytes) in 32 instructions rather
/// than 72. It takes the four intrinsics that interleave the bytes, and the 64-bit parts, of the
/// low or high halves of two 128-bit lanes.
///
/// Three perfect shuffles transpose the 8x16 bytes of each lane. The last round sorts the two 8x8
/// matrices back into their own parts.
macro_rules! transpose_by_unpacking {
    ($words:expr, $low_bytes:ident, $high_bytes:ident, $low_parts:ident, $high_parts:ident) => {{
        let mut words = $words;
        for _ in 0..3 {
            let old = words;
            for row in 0..4 {
                words[2 * row].0 = $low_bytes(old[row].0, old[row + 4].0);
                words[2 * row + 1].0 = $high_bytes(old[row].0, old[row + 4].0);
            }
        }
        let old = words;
        for row in 0..4 {
            words[2 * row].0 = $low_parts(old[row].0, old[row + 4].0);
            words[2 * row + 1].0 = $high_parts(old[row].0, old[row + 4].0);
        }
        words
    }};
}
pub(super) use transpose_by_unpacking;
