//! The choice of a kernel for a rule. It is made again, with more effort, once a job has proved long enough.

use super::kernel::{BoxKernel, Kernel};
use super::row_kernel::{TwoRows, with_sides};
use crate::AnyRule;
use crate::circuit::{Across, Blocks, Effort, MachineKernel, is_built_in, with_circuit};
use crate::simd::Word;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// The cell updates that repay a thorough search. A rule that only counts has a fair circuit without one.
const WORTH_A_SEARCH: f64 = 1e9;
const WORTH_REPLACING_THE_TABLE: f64 = 5e9;

pub(crate) struct Kernels<W> {
    rule: AnyRule,
    kernel: Option<Box<dyn Kernel<W>>>,
    /// The work after which the kernel is to be replaced.
    until_search: f64,
    pub time_spent_compiling: Duration,
}

impl<W: Word> Kernels<W> {
    pub fn new(rule: AnyRule) -> Self {
        let until_search = match rule.as_outer_totalistic() {
            Some(rule) if is_built_in(rule) || W::VECTORS.is_none() => f64::INFINITY,
            Some(_) => WORTH_REPLACING_THE_TABLE,
            None => WORTH_A_SEARCH,
        };
        Self { rule, kernel: None, until_search, time_spent_compiling: Duration::ZERO }
    }

    /// The kernel for this many more cell updates.
    pub fn for_updates(&mut self, updates: f64) -> &dyn Kernel<W> {
        self.until_search -= updates;
        let effort = if self.until_search < 0.0 { Effort::Thorough } else { Effort::Quick };
        if effort == Effort::Thorough {
            (self.kernel, self.until_search) = (None, f64::INFINITY);
        }
        &**self.kernel.get_or_insert_with(|| {
            let start = Instant::now();
            let kernel = kernel(&self.rule, effort);
            self.time_spent_compiling += start.elapsed();
            kernel
        })
    }
}

pub(super) fn kernel<W: Word>(rule: &AnyRule, effort: Effort) -> Box<dyn Kernel<W>> {
    let in_program =
        rule.as_outer_totalistic().map(|rule| with_circuit(rule, BoxKernel::<W>::default()));
    let wants_code = in_program.is_none() || effort == Effort::Thorough;
    match (wants_code.then(|| MachineKernel::new(&rule.table(), effort)).flatten(), in_program) {
        (None, Some(kernel)) => kernel,
        (code, for_rows) => Box::new(Synthesised {
            rule: rule.clone(),
            effort,
            code,
            for_rows,
            blocks: Default::default(),
        }),
    }
}

struct Synthesised<W> {
    rule: AnyRule,
    effort: Effort,
    code: Option<MachineKernel<W>>,
    /// Row by row, a circuit that is in the program is quicker than any made here.
    for_rows: Option<Box<dyn Kernel<W>>>,
    /// For lines that are rows, and for lines that are columns. Most jobs need neither.
    blocks: [OnceLock<Blocks<W>>; 2],
}

/// The cells that are lined up at a time.
const AT_ONCE: usize = 64;

impl<W: Word> Synthesised<W> {
    fn blocks(&self, across: Across) -> &Blocks<W> {
        self.blocks[across as usize]
            .get_or_init(|| Blocks::new(&self.rule.table(), across, self.effort))
    }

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

impl<W: Word> Kernel<W> for Synthesised<W> {
    fn step_pairs(&self, pairs: &mut [[W; 2]], pair_len: usize) {
        if let Some(code) = &self.code {
            return code.step_pairs(pairs, pair_len);
        }
        let (mut lines, mut next) =
            (vec![[W::splat(0); 3]; pair_len], vec![W::splat(0); pair_len - 2]);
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

    /// Each word's four lines go in a list after those of the word before. Half of the results mix two
    /// words, and are dropped.
    fn step_two_rows(&self, rows: TwoRows<'_>) {
        if let Some(kernel) = &self.for_rows {
            return kernel.step_two_rows(rows);
        }
        let TwoRows { new, lines: kept, next: [next_b, next_c], .. } = rows;
        let (blocks, words) = (self.blocks(Across::Row), next_b.len() / W::PARTS);
        W::enabled(
            #[inline(always)]
            || {
                let (mut lines, mut next) = ([[W::splat(0); 3]; AT_ONCE], [W::splat(0); AT_ONCE]);
                for first in (0..words).step_by(AT_ONCE / 4) {
                    let count = (words - first).min(AT_ONCE / 4);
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
