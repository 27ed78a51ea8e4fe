//! Maps generated machine code into memory, and calls it. Its pages are never writable and
//! executable at once, and each call first checks the code's [`Footprint`] against its buffers.
#![expect(unsafe_code, reason = "it calls code that was made at run time")]

use super::footprint::{Footprint, MAX_SLOTS};
use super::plan::{Base, LoopPlan};
use crate::simd::{Vectors, Word};
use memmap2::{Mmap, MmapMut};
use std::mem::MaybeUninit;

const MISFIT: &str = "generated code does not fit its buffers";

/// The machine code for one or more loops, in executable memory.
pub(crate) struct Executable {
    memory: Mmap,
    /// The byte offset in `memory` at which each loop starts, and the memory that the loop touches.
    loops: Vec<(usize, Footprint)>,
    vectors: Vectors,
}

impl Executable {
    /// Compiles each of `plans`, the logic gates of a loop's body, into machine code for the
    /// register set `vectors`.
    ///
    /// Returns `None` if [`Footprint::of`] refuses a loop, as it does one that needs too much
    /// stack. Also returns `None` if a plan needs an instruction that `vectors` lacks, if the
    /// system denies executable memory, or if `SWARLIFE_NO_MACHINE_CODE` is set.
    pub(super) fn new(vectors: Vectors, plans: &[LoopPlan]) -> Option<Self> {
        if std::env::var_os("SWARLIFE_NO_MACHINE_CODE").is_some() {
            return None;
        }
        let mut code = Vec::new();
        let mut loops = Vec::new();
        for plan in plans {
            let instructions = vectors.allocate(plan);
            // A loop starts on a cache line. The padding is `int3`.
            code.resize(code.len().next_multiple_of(64), 0xCC);
            loops.push((code.len(), Footprint::of(&instructions, plan.strides)?));
            code.extend(vectors.assemble(&instructions, plan.strides)?);
        }
        let mut memory = MmapMut::map_anon(code.len()).ok()?;
        memory.copy_from_slice(&code);
        Some(Self { memory: memory.make_exec().ok()?, loops, vectors })
    }

    /// Runs generated loop number `index` for `rounds` iterations, with `pointers` in the order of
    /// [`Base`].
    ///
    /// # Safety
    ///
    /// In every round, the loop's [`Footprint`] must lie within the pointers' memory. The words
    /// that it reads must be initialised, and those that it writes must be writable. `rounds` must
    /// not be 0.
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
                    self.memory[self.loops[index].0..].as_ptr(),
                );
                function(first, second, carried_in, carried_out, scratch, rounds);
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = (&self.memory, &self.loops, index, pointers, rounds);
    }

    /// Runs the generated loop that sets each `next[i]` to the next state of the middle one of the
    /// three adjacent cells in `lines[i + 1]`. The loop must have been planned by
    /// `plan::for_one_cell`.
    ///
    /// Panics, before any code runs, if the loop would write to `lines` or reach outside either
    /// slice.
    #[inline]
    pub(super) fn run_one_cell<W: Word>(&self, lines: &[[W; 3]], next: &mut [W]) {
        let [(_, only)] = &self.loops[..] else { panic!("{MISFIT}") };
        assert!(!only.writes_first && only.reach[Base::CarriedOut as usize] == 0, "{MISFIT}");
        assert!(only.fits(next.len(), [3 * lines.len(), next.len()], 0), "{MISFIT}");
        let mut scratch = [MaybeUninit::<W>::uninit(); MAX_SLOTS];
        scratch[0].write(W::filled(true));
        let unused = std::ptr::null_mut();
        let lines = lines.as_ptr().cast::<W>().cast_mut();
        let pointers = [lines, next.as_mut_ptr(), unused, unused, scratch.as_mut_ptr().cast()];
        if !next.is_empty() {
            // SAFETY: the checks above show that the loop stays within `lines` and `next`, only
            // reads `lines`, and uses neither null pointer. `Footprint::of` checked that it stays
            // within `scratch`, and reads no word there but the first until it has written it.
            W::enabled(|| unsafe { self.call(0, pointers, next.len()) });
        }
    }

    /// Runs the three loops planned by `plan::for_pairs` on each pair of rows in `pairs` but the
    /// last, which advances them by one generation. Each pair is `pair_len` columns long.
    ///
    /// Panics, before any code runs, if a loop would reach outside a pair, or read a carried value
    /// that has not been written.
    #[inline]
    pub(super) fn run_pairs<W: Word>(&self, pairs: &mut [[W; 2]], pair_len: usize) {
        assert!(pair_len > 2);
        let [(_, prologue), (_, main), (_, epilogue)] = &self.loops[..] else { panic!("{MISFIT}") };
        let rounds = (pair_len - 2) / 2;
        let filled = prologue.carries.min(main.carries);
        assert!(prologue.fits(1, [2 * pair_len; 2], 0), "{MISFIT}");
        assert!(main.fits(rounds, [2 * pair_len; 2], filled), "{MISFIT}");
        assert!(epilogue.fits(pair_len % 2, [2 * pair_len - 4 * rounds; 2], filled), "{MISFIT}");
        let mut stack = [MaybeUninit::<W>::uninit(); 3 * MAX_SLOTS];
        stack[0].write(W::filled(true));
        let scratch = stack.as_mut_ptr().cast::<W>();
        let carried = [1, 2].map(|set| scratch.wrapping_add(set * MAX_SLOTS));
        let count = pairs.len() / pair_len;
        let words = pairs.as_mut_ptr().cast::<W>();
        W::enabled(|| {
            for pair in 1..count {
                let [upper, lower] =
                    [pair - 1, pair].map(|pair| words.wrapping_add(2 * pair_len * pair));
                // SAFETY: `upper` and `lower` are whole pairs within `pairs`. The checks above show
                // that each loop stays within them, and reads only carried values that the round
                // before it wrote. `Footprint::of` checked the other uses of `stack`.
                unsafe {
                    self.call(0, [upper, lower, carried[1], carried[0], scratch], 1);
                    if rounds > 0 {
                        self.call(1, [upper, lower, carried[0], carried[1], scratch], rounds);
                    }
                    if pair_len % 2 == 1 {
                        let [upper, lower] = [upper, lower].map(|pair| pair.add(4 * rounds));
                        let (latest, spare) = (carried[rounds % 2], carried[1 - rounds % 2]);
                        self.call(2, [upper, lower, latest, spare, scratch], 1);
                    }
                }
            }
        });
    }
}
