//! Builds the dense engine's kernel from a rule's circuit.

use super::kernel::{BoxKernel, DenseKernel};
use super::row_kernel::{TwoRows, with_sides};
use crate::circuit::{Across, Blocks, CompiledRule, KernelCache, MachineKernel, with_circuit};
use crate::simd::Word;
use std::sync::OnceLock;

/// The dense kernel for one rule on words of type `W`.
pub(crate) type DenseKernelCache<W> = KernelCache<Box<dyn DenseKernel<W>>>;

/// Builds the inner loops that run `rule`: as generated machine code if it has any, and otherwise
/// as precompiled or interpreted logic gates.
pub(crate) fn build_kernel<W: Word>(rule: &CompiledRule) -> Box<dyn DenseKernel<W>> {
    let precompiled = rule.precompiled.map(|rule| with_circuit::<W, _>(rule, BoxKernel));
    match (rule.machine_kernel(), precompiled) {
        (None, Some(kernel)) => kernel,
        (code, for_rows) => Box::new(SynthesisedKernel {
            rule: rule.clone(),
            code,
            for_rows,
            blocks: Default::default(),
        }),
    }
}

/// The inner loops for a rule whose logic gates are found at run time.
struct SynthesisedKernel<W> {
    rule: CompiledRule,
    /// The generated machine code for `step_pairs`, or `None` if it cannot be generated here.
    code: Option<MachineKernel<W>>,
    /// The precompiled kernel that `step_two_rows` uses, if the rule has one. Row by row, it is
    /// faster than any synthesised circuit.
    for_rows: Option<Box<dyn DenseKernel<W>>>,
    /// The logic gates that evaluate a list of 3x3 blocks where there is no other code for the
    /// rule, indexed by [`Across`]: one set for blocks given by rows, and one for blocks given by
    /// columns. They are built on first use, because most jobs need neither.
    blocks: [OnceLock<Blocks<W>>; 2],
}

/// The number of triples of adjacent cells that `step_two_rows` gathers for one evaluation of the
/// rule's logic gates.
const CHUNK_LINES: usize = 64;

impl<W: Word> SynthesisedKernel<W> {
    /// Returns the logic gates for 3x3 blocks that are given by rows or by columns, as `across`
    /// says, building them on first use.
    fn blocks(&self, across: Across) -> &Blocks<W> {
        self.blocks[across as usize].get_or_init(|| self.rule.blocks(across))
    }

    /// Overwrites the pair of rows `upper` with the next generation of the middle two of the four
    /// rows, when no machine code was generated for that loop. `lines` and `next` are scratch
    /// buffers.
    #[inline(always)]
    fn step_pair_without_code(
        &self,
        upper: &mut [[W; 2]],
        lower: &[[W; 2]],
        lines: &mut [[W; 3]],
        next: &mut [W],
    ) {
        for side in 0..2 {
            // The first result overwrites a row that the second does not read.
            for (line, (&[a, b], &[c, d])) in lines.iter_mut().zip(upper.iter().zip(lower)) {
                *line = if side == 0 { [a, b, c] } else { [b, c, d] };
            }
            self.blocks(Across::Column).run(lines, next);
            upper[1..].iter_mut().zip(&*next).for_each(|(pair, word)| pair[side] = *word);
        }
    }
}

impl<W: Word> DenseKernel<W> for SynthesisedKernel<W> {
    fn step_pairs(&self, pairs: &mut [[W; 2]], pair_len: usize) {
        if let Some(code) = &self.code {
            return code.step_pairs(pairs, pair_len);
        }
        let mut lines = vec![[W::splat(0); 3]; pair_len];
        let mut next = vec![W::splat(0); pair_len - 2];
        let mut pairs = pairs.chunks_exact_mut(pair_len);
        let Some(mut upper) = pairs.next() else { return };
        W::enabled(
            #[inline(always)]
            || {
                for lower in pairs {
                    self.step_pair_without_code(upper, lower, &mut lines, &mut next);
                    upper = lower;
                }
            },
        );
    }

    /// Advances two rows in the board's own bit order, with the precompiled kernel if there is one.
    ///
    /// Otherwise the four lines of each word are listed after those of the word before, and the
    /// fallback circuit runs down the list. Half of its results mix lines of two words, and are
    /// dropped.
    fn step_two_rows(&self, rows: TwoRows<'_>) {
        if let Some(kernel) = &self.for_rows {
            return kernel.step_two_rows(rows);
        }
        let TwoRows { new, lines: kept, next: [next_b, next_c], .. } = rows;
        let blocks = self.blocks(Across::Row);
        let words = next_b.len() / W::PARTS;
        W::enabled(
            #[inline(always)]
            || {
                let (mut lines, mut next) =
                    ([[W::splat(0); 3]; CHUNK_LINES], [W::splat(0); CHUNK_LINES]);
                for first in (0..words).step_by(CHUNK_LINES / 4) {
                    let count = (words - first).min(CHUNK_LINES / 4);
                    for (start, four) in (first * W::PARTS..)
                        .step_by(W::PARTS)
                        .zip(&mut lines.as_chunks_mut::<4>().0[..count])
                    {
                        let kept: &mut [u8] =
                            bytemuck::cast_slice_mut(&mut kept[6 * start..][..6 * W::PARTS]);
                        bytemuck::cast_slice_mut(&mut four[..2]).copy_from_slice(kept);
                        for (line, row) in four[2..].iter_mut().zip(new) {
                            let [west, centre, east, _] = with_sides::<W>(&row[start..]);
                            *line = [west, centre, east];
                        }
                        kept.copy_from_slice(bytemuck::cast_slice(&four[2..]));
                    }
                    blocks.run(&lines[..4 * count], &mut next[..4 * count - 2]);
                    for (start, four) in (first * W::PARTS..)
                        .step_by(W::PARTS)
                        .zip(&next.as_chunks::<4>().0[..count])
                    {
                        next_b[start..][..W::PARTS].copy_from_slice(four[0].parts());
                        next_c[start..][..W::PARTS].copy_from_slice(four[1].parts());
                    }
                }
            },
        );
    }
}
