//! Machine code in memory, and the calls into it. Its pages are never writable and executable at once.
#![expect(unsafe_code, reason = "it calls code that was made at run time")]

use super::plan::{Base, Plan};
use super::x86::Vectors;
use crate::simd::Word;
use memmap2::{Mmap, MmapMut};
use std::mem::MaybeUninit;

/// The words on the stack for each of the two sets of carried values, and for scratch.
const ROOM: usize = 192;

pub(crate) struct Executable {
    memory: Mmap,
    /// Where each loop starts.
    starts: Vec<usize>,
    vectors: Vectors,
}

impl Executable {
    /// None if a plan needs too much room, or if executable memory is denied or not wanted.
    pub(super) fn new(vectors: Vectors, plans: &[Plan]) -> Option<Self> {
        if std::env::var_os("SWARLIFE_NO_MACHINE_CODE").is_some() {
            return None;
        }
        let (mut code, mut starts) = (Vec::new(), Vec::new());
        for plan in plans {
            let allocation = vectors.allocate(plan);
            let is_beyond =
                |&(base, slot): &(Base, usize)| base == Base::CarriedOut && slot >= ROOM;
            if allocation.scratch > ROOM || plan.writes.iter().any(is_beyond) {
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

    /// # Safety
    ///
    /// Every place that the loop's plan names must be within the pointers' memory, in each of the rounds, and
    /// those that it reads must be initialised. `rounds` must not be 0.
    #[inline(always)]
    unsafe fn call<W: Word>(&self, index: usize, pointers: [*mut W; 5], rounds: usize) {
        assert_eq!(W::VECTORS, Some(self.vectors));
        #[cfg(target_arch = "x86_64")]
        {
            type Loop<W> = unsafe extern "sysv64" fn(*mut W, *mut W, *mut W, *mut W, *mut W, usize);
            let [first, second, carried_in, carried_out, scratch] = pointers;
            // SAFETY: a function of this type starts there, and a `W` exists only where its instructions do.
            // The caller answers for the memory.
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

    /// For the code of `plan::for_one_cell`.
    #[inline]
    pub(super) fn run_one_cell<W: Word>(&self, lines: &[[W; 3]], next: &mut [W]) {
        assert!(self.starts.len() == 1 && lines.len() >= next.len() + 2);
        let mut scratch = [MaybeUninit::<W>::uninit(); ROOM];
        scratch[0].write(W::filled(true));
        let (unused, scratch) = (std::ptr::null_mut(), scratch.as_mut_ptr().cast());
        if !next.is_empty() {
            // SAFETY: round i only reads lines i to i + 2, and writes `next[i]`. It carries nothing, and it reads
            // no scratch but the first word until it has written it.
            W::enabled(|| unsafe {
                self.call(
                    0,
                    [
                        lines.as_ptr().cast::<W>().cast_mut(),
                        next.as_mut_ptr(),
                        unused,
                        unused,
                        scratch,
                    ],
                    next.len(),
                )
            });
        }
    }

    /// For the code of `plan::for_pairs`.
    #[inline]
    pub(super) fn run_pairs<W: Word>(&self, pairs: &mut [[W; 2]], pair_len: usize) {
        assert!(self.starts.len() == 3 && pair_len > 2);
        let mut room = [MaybeUninit::<W>::uninit(); 3 * ROOM];
        room[0].write(W::filled(true));
        let (scratch, count, words) =
            (room.as_mut_ptr().cast::<W>(), pairs.len() / pair_len, pairs.as_mut_ptr().cast::<W>());
        let (carried, rounds) =
            ([1, 2].map(|set| scratch.wrapping_add(set * ROOM)), (pair_len - 2) / 2);
        W::enabled(|| {
            for pair in 1..count {
                let [upper, lower] =
                    [pair - 1, pair].map(|pair| words.wrapping_add(2 * pair_len * pair));
                // SAFETY: the first loop reads two columns, and fills a set of carried values. Each round of the second
                // reads that set and four columns, fills the other set, and moves on by two. The third reads three
                // columns. So the last column that any touches is the pair's last.
                unsafe {
                    self.call(0, [upper, lower, carried[1], carried[0], scratch], 1);
                    if rounds > 0 {
                        self.call(1, [upper, lower, carried[0], carried[1], scratch], rounds);
                    }
                    if pair_len % 2 == 1 {
                        let [upper, lower] = [upper, lower].map(|pair| pair.add(4 * rounds));
                        self.call(
                            2,
                            [upper, lower, carried[rounds % 2], carried[1 - rounds % 2], scratch],
                            1,
                        );
                    }
                }
            }
        });
    }
}
