//! Works out which memory a generated loop touches, so that each call can be bounds-checked.

use super::plan::{Base, ONES};
use super::registers::Instruction::{self, Binary, Load, Store, Ternary};
use super::registers::Location::Memory;

/// The length in words of each buffer that a call of generated code puts on the stack: the scratch
/// buffer, and each of the two sets of values that one loop iteration passes to the next. It also
/// limits every offset and stride, which keeps them within the 32 bits that an instruction has for
/// them.
pub(super) const MAX_SLOTS: usize = 192;

/// The memory that one iteration of a generated loop reads and writes. It is taken from the
/// instructions rather than from the plan, so that it includes spills.
pub(super) struct Footprint {
    /// The number of words that must be valid at each pointer, indexed by [`Base`].
    pub reach: [usize; 5],
    /// Whether the generated loop stores through its first pointer argument, `First`.
    pub writes_first: bool,
    /// The number of words that each loop iteration initialises for the next one, at the start of
    /// the `CarriedOut` buffer.
    pub carries: usize,
    /// The number of words by which the loop's first two pointer arguments advance after each
    /// iteration.
    strides: [usize; 2],
}

impl Footprint {
    /// Measures the loop whose body is `instructions`. Returns `None` if an offset or a stride is
    /// not below [`MAX_SLOTS`], or if the loop reads a `Scratch` or `CarriedOut` word that it has
    /// not yet written.
    pub fn of(instructions: &[Instruction], strides: [usize; 2]) -> Option<Self> {
        let mut reach = [0; 5];
        let mut written = vec![ONES];
        for &instruction in instructions {
            let (base, offset) = match instruction {
                Store(at, _) => {
                    written.push(at);
                    at
                }
                Load(_, Memory(at)) | Binary { y: Memory(at), .. } => at,
                Ternary { z: Memory(at), .. } => at,
                Load(..) | Binary { .. } | Ternary { .. } => continue,
            };
            let starts_empty = matches!(base, Base::Scratch | Base::CarriedOut);
            if offset >= MAX_SLOTS || starts_empty && !written.contains(&(base, offset)) {
                return None;
            }
            reach[base as usize] = reach[base as usize].max(offset + 1);
        }
        let writes_first = written.iter().any(|&(base, _)| base == Base::First);
        let carries = (0..).take_while(|&at| written.contains(&(Base::CarriedOut, at))).count();
        let footprint = Self { reach, writes_first, carries, strides };
        strides.iter().all(|&stride| stride < MAX_SLOTS).then_some(footprint)
    }

    /// Returns whether `rounds` iterations of the loop stay within buffers of `lengths` words at
    /// its first two pointers, and read at most `carried` words left by the iteration before. Zero
    /// iterations always fit.
    #[inline]
    pub fn fits(&self, rounds: usize, lengths: [usize; 2], carried: usize) -> bool {
        let end =
            |i: usize| self.strides[i].saturating_mul(rounds - 1).saturating_add(self.reach[i]);
        let uses = self.reach[Base::CarriedIn as usize];
        rounds == 0 || end(0) <= lengths[0] && end(1) <= lengths[1] && uses <= carried
    }
}
