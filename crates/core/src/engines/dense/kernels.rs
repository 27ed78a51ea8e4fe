//! Chooses and builds the kernel for a rule.
//!
//! A rule starts with a kernel that is quick to build. Once a job has proved long enough to repay
//! a thorough search for a smaller circuit, the kernel is built again.

use super::kernel::{BoxKernel, DenseKernel};
use super::row_kernel::{TwoRows, with_sides};
use crate::AnyRule;
use crate::circuit::{Across, Blocks, Effort, MachineKernel, is_built_in, with_circuit};
use crate::simd::Word;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// The number of cell updates that repays a thorough circuit search, for a rule that is not
/// outer-totalistic.
const UPDATES_WORTH_A_SEARCH: f64 = 1e9;
/// The number of cell updates that repays a thorough circuit search for an outer-totalistic rule.
/// It is higher because such a rule has a fair table-driven circuit without any search.
const UPDATES_WORTH_REPLACING_TABLE: f64 = 5e9;

/// The kernel for one rule, built on first use and replaced by a faster one after enough work.
pub(crate) struct KernelCache<W> {
    rule: AnyRule,
    kernel: Option<Box<dyn DenseKernel<W>>>,
    /// The cell updates that remain until the kernel is rebuilt with a thorough search. Infinite if
    /// that has been done, or would gain nothing.
    updates_until_search: f64,
    pub time_spent_compiling: Duration,
}

impl<W: Word> KernelCache<W> {
    pub fn new(rule: AnyRule) -> Self {
        let updates_until_search = match rule.as_outer_totalistic() {
            Some(rule) if is_built_in(rule) || W::VECTORS.is_none() => f64::INFINITY,
            Some(_) => UPDATES_WORTH_REPLACING_TABLE,
            None => UPDATES_WORTH_A_SEARCH,
        };
        Self { rule, kernel: None, updates_until_search, time_spent_compiling: Duration::ZERO }
    }

    /// Records that `updates` more cell updates are about to be done, and returns the kernel to do
    /// them with. Builds the kernel if there is none yet, or if the total now repays a better one.
    pub fn for_updates(&mut self, updates: f64) -> &dyn DenseKernel<W> {
        self.updates_until_search -= updates;
        let effort = if self.updates_until_search < 0.0 { Effort::Thorough } else { Effort::Quick };
        if effort == Effort::Thorough {
            self.kernel = None;
            self.updates_until_search = f64::INFINITY;
        }
        &**self.kernel.get_or_insert_with(|| {
            let start = Instant::now();
            let kernel = build_kernel(&self.rule, effort);
            self.time_spent_compiling += start.elapsed();
            kernel
        })
    }
}

/// Builds a kernel for `rule`. An outer-totalistic rule uses a circuit that is compiled into the
/// program, unless `effort` is thorough and machine code can be generated. Any other rule gets a
/// circuit that is synthesised now.
fn build_kernel<W: Word>(rule: &AnyRule, effort: Effort) -> Box<dyn DenseKernel<W>> {
    let precompiled = rule.as_outer_totalistic().map(|rule| with_circuit::<W, _>(rule, BoxKernel));
    let wants_code = precompiled.is_none() || effort == Effort::Thorough;
    let code = if wants_code { MachineKernel::new(&rule.table(), effort) } else { None };
    match (code, precompiled) {
        (None, Some(kernel)) => kernel,
        (code, for_rows) => {
            let blocks = Default::default();
            Box::new(SynthesisedKernel { rule: rule.clone(), effort, code, for_rows, blocks })
        }
    }
}

/// A kernel whose circuit is synthesised at run time.
struct SynthesisedKernel<W> {
    rule: AnyRule,
    effort: Effort,
    /// The generated machine code for `step_pairs`, or `None` if it cannot be generated here.
    code: Option<MachineKernel<W>>,
    /// The precompiled kernel that `step_two_rows` uses, if the rule has one. Row by row, it is
    /// faster than any synthesised circuit.
    for_rows: Option<Box<dyn DenseKernel<W>>>,
    /// The fallback circuits that evaluate a list of 3x3 blocks, indexed by [`Across`]: one for
    /// horizontal lines of three cells, and one for vertical lines. They are built on first use,
    /// because most jobs need neither.
    blocks: [OnceLock<Blocks<W>>; 2],
}

/// The number of three-cell lines that `step_two_rows` gathers for one call of the circuit.
const CHUNK_LINES: usize = 64;

impl<W: Word> SynthesisedKernel<W> {
    /// Returns the fallback circuit for lines that lie in the direction `across`, building it on
    /// first use.
    fn blocks(&self, across: Across) -> &Blocks<W> {
        self.blocks[across as usize]
            .get_or_init(|| Blocks::new(&self.rule.table(), across, self.effort))
    }

    /// Overwrites the pair of rows `upper` with the next generation of the middle two of the four
    /// rows, using the fallback circuit. `lines` and `next` are scratch buffers.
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

    /// Advances two rows in the plain layout, with the precompiled kernel if there is one.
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
