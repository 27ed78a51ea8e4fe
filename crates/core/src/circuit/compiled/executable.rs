//! Maps generated machine code into memory, and calls it. Its pages are never writable and
//! executable at once.
#![expect(unsafe_code, reason = "it calls code that was made at run time")]

use super::plan::{Base, LoopPlan};
use crate::simd::{Vectors, Word};
use memmap2::{Mmap, MmapMut};
use std::mem::MaybeUninit;

/// The length in words of each buffer that a call puts on the stack: the scratch buffer, and each
/// of the two sets of values that are carried between rounds.
const MAX_SLOTS: usize = 192;

/// The machine code for one or more loops, in executable memory.
pub(crate) struct Executable {
    memory: Mmap,
    /// The byte offset in `memory` at which each loop starts.
    starts: Vec<usize>,
    vectors: Vectors,
}

impl Executable {
    /// Compiles each of `plans` into a loop for `vectors`.
    ///
    /// Returns `None` if a plan needs more than `MAX_SLOTS` scratch or carried words or an
    /// instruction that `vectors` lacks, if the system denies executable memory, or if
    /// `SWARLIFE_NO_MACHINE_CODE` is set.
    pub(super) fn new(vectors: Vectors, plans: &[LoopPlan]) -> Option<Self> {
        if std::env::var_os("SWARLIFE_NO_MACHINE_CODE").is_some() {
            return None;
        }
        let mut code = Vec::new();
        let mut starts = Vec::new();
        for plan in plans {
            let allocation = vectors.allocate(plan);
            let is_beyond =
                |&(base, slot): &(Base, usize)| base == Base::CarriedOut && slot >= MAX_SLOTS;
            if allocation.scratch > MAX_SLOTS || plan.writes.iter().any(is_beyond) {
                return None;
            }
            // A loop starts on a cache line. The padding is `int3`.
            code.resize(code.len().next_multiple_of(64), 0xCC);
            starts.push(code.len());
            code.extend(vectors.assemble(&allocation.instructions, plan.strides)?);
        }
        let mut memory = MmapMut::map_anon(code.len()).ok()?;
        memory.copy_from_slice(&code);
        Some(Self { memory: memory.make_exec().ok()?, starts, vectors })
    }

    /// Runs loop number `index` for `rounds` rounds, with `pointers` in the order of [`Base`].
    ///
    /// # Safety
    ///
    /// In every round, each address in the loop's plan must lie within its pointer's memory, and
    /// the words that the loop reads must be initialised. `rounds` must not be 0.
    #[inline(always)]
    unsafe fn call<W: Word>(&self, index: usize, pointers: [*mut W; 5], rounds: usize) {
        assert_eq!(W::VECTORS, Some(self.vectors));
        #[cfg(target_arch = "x86_64")]
        {
            type Loop<W> = unsafe extern "sysv64" fn(*mut W, *mut W, *mut W, *mut W, *mut W, usize);
            let [first, second, carried_in, carried_out, scratch] = pointers;
            // SAFETY: a function of this type starts there, and a `W` exists only where the
            // processor has its instructions. The caller is responsible for the memory.
            unsafe {
                let function = std::mem::transmute::<*const u8, Loop<W>>(
                    self.memory[self.starts[index]..].as_ptr(),
                );
                function(first, second, carried_in, carried_out, scratch, rounds);
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = (&self.memory, &self.starts, index, pointers, rounds);
    }

    /// Runs the loop planned by `plan::for_one_cell`, which sets each `next[i]` to the next state
    /// of the middle cell of `lines[i + 1]`.
    #[inline]
    pub(super) fn run_one_cell<W: Word>(&self, lines: &[[W; 3]], next: &mut [W]) {
        assert!(self.starts.len() == 1 && lines.len() >= next.len() + 2);
        let mut scratch = [MaybeUninit::<W>::uninit(); MAX_SLOTS];
        scratch[0].write(W::filled(true));
        let unused = std::ptr::null_mut();
        let lines = lines.as_ptr().cast::<W>().cast_mut();
        let pointers = [lines, next.as_mut_ptr(), unused, unused, scratch.as_mut_ptr().cast()];
        if !next.is_empty() {
            // SAFETY: round i only reads lines i to i + 2, and writes `next[i]`. The loop carries
            // nothing, and it reads no scratch word but the first until it has written it.
            W::enabled(|| unsafe { self.call(0, pointers, next.len()) });
        }
    }

    /// Runs the three loops planned by `plan::for_pairs` on each pair of rows in `pairs` but the
    /// last, which advances them by one generation. Each pair is `pair_len` columns long.
    #[inline]
    pub(super) fn run_pairs<W: Word>(&self, pairs: &mut [[W; 2]], pair_len: usize) {
        assert!(self.starts.len() == 3 && pair_len > 2);
        let mut stack = [MaybeUninit::<W>::uninit(); 3 * MAX_SLOTS];
        stack[0].write(W::filled(true));
        let scratch = stack.as_mut_ptr().cast::<W>();
        let carried = [1, 2].map(|set| scratch.wrapping_add(set * MAX_SLOTS));
        let count = pairs.len() / pair_len;
        let words = pairs.as_mut_ptr().cast::<W>();
        let rounds = (pair_len - 2) / 2;
        W::enabled(|| {
            for pair in 1..count {
                let [upper, lower] =
                    [pair - 1, pair].map(|pair| words.wrapping_add(2 * pair_len * pair));
                // SAFETY: the first loop reads two columns, and fills a set of carried values. Each
                // round of the second reads that set and four columns, fills the other set, and
                // moves on by two. The third reads three columns. So no loop goes past the pair's
                // last column.
                unsafe {
                    self.call(0, [upper, lower, carried[1], carried[0], scratch], 1);
                    if rounds > 0 {
                        self.call(1, [upper, lower, carried[0], carried[1], scratch], rounds);
                    }
                    if pair_len % 2 == 1 {
                        let [upper, lower] = [upper, lower].map(|pair| pair.add(4 * rounds));
                        let (filled, spare) = (carried[rounds % 2], carried[1 - rounds % 2]);
                        self.call(2, [upper, lower, filled, spare, scratch], 1);
                    }
                }
            }
        });
    }
}
