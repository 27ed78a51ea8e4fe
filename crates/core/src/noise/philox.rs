//! Philox4x32-10, the counter-based random number generator of Salmon, Moraes, Dror and Shaw
//! ("Parallel random numbers: as easy as 1, 2, 3", 2011).
//!
//! Philox maps a counter of four 32-bit numbers, under a key of two, to four random 32-bit numbers.
//! Its only multiplications are of 32 by 32 bits, which every vector unit has. Here each `u64` of a
//! SIMD word works on its own counter, and holds a 32-bit number in its low half.

use crate::simd::{Portable, Word};

const MULTIPLIERS: [u64; 2] = [0xD251_1F53, 0xCD9E_8D57];
/// The amounts by which the two halves of the key grow from one round to the next.
const KEY_INCREMENTS: [u32; 2] = [0x9E37_79B9, 0xBB67_AE85];
const ROUNDS: usize = 10;

/// The Philox generator for one key, which computes one counter in each `u64` of a SIMD word.
pub(super) struct Philox<W> {
    round_keys: [[W; 2]; ROUNDS],
}

impl<W: Word> Philox<W> {
    /// Creates the generator whose key is the low and then the high half of `key`.
    #[inline(always)]
    pub fn new(key: u64) -> Self {
        let mut round_keys = [[W::splat(0); 2]; ROUNDS];
        let mut halves = [key as u32, (key >> 32) as u32];
        for round_key in &mut round_keys {
            for side in 0..2 {
                round_key[side] = W::splat(halves[side].into());
                halves[side] = halves[side].wrapping_add(KEY_INCREMENTS[side]);
            }
        }
        Self { round_keys }
    }

    /// Returns the 128 random bits for each of `counters`, as their low and high 64 bits. The high
    /// halves of the counters' `u64`s are ignored.
    ///
    /// Each round must wait for the multiplication in the round before, so working on several
    /// counters at once keeps the processor busier.
    #[inline(always)]
    pub fn generate<const N: usize>(&self, mut counters: [[W; 4]; N]) -> [[W; 2]; N] {
        // In a loop, the compiler would keep the counters in memory.
        let [k0, k1, k2, k3, k4, k5, k6, k7, k8, k9] = &self.round_keys;
        round(&mut counters, k0);
        round(&mut counters, k1);
        round(&mut counters, k2);
        round(&mut counters, k3);
        round(&mut counters, k4);
        round(&mut counters, k5);
        round(&mut counters, k6);
        round(&mut counters, k7);
        round(&mut counters, k8);
        round(&mut counters, k9);
        let low_half = W::splat(u32::MAX.into());
        let mut outputs = [[low_half; 2]; N];
        for (output, [a, b, c, d]) in outputs.iter_mut().zip(counters) {
            *output = [(a & low_half) | b.shift_left(32), (c & low_half) | d.shift_left(32)];
        }
        outputs
    }
}

/// Applies one of Philox's ten rounds, with its two `keys`, to each of `counters`.
#[inline(always)]
fn round<W: Word, const N: usize>(counters: &mut [[W; 4]; N], keys: &[W; 2]) {
    let [first_key, second_key] = [W::load_now(&keys[0]), W::load_now(&keys[1])];
    for [a, b, c, d] in counters {
        let first = a.multiply_low_halves(W::splat(MULTIPLIERS[0]));
        let second = c.multiply_low_halves(W::splat(MULTIPLIERS[1]));
        *a = second.shift_right(32) ^ (*b ^ first_key);
        *c = first.shift_right(32) ^ (*d ^ second_key);
        *b = second;
        *d = first;
    }
}

/// Returns Philox's 128 random bits for one `counter` under `key`, as their low and high 64 bits.
#[inline(always)]
pub(super) fn generate_one(key: u64, counter: [u64; 4]) -> [u64; 2] {
    let [output] = Philox::<Portable<1>>::new(key).generate([counter.map(Word::splat)]);
    output.map(|word| word.parts()[0])
}
