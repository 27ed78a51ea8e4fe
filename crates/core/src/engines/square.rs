//! Advances one square of 32x32 cells by a few generations, using the rule's logic circuit. This is
//! the base case of algorithms that work on quadtrees, such as HashLife.
//!
//! Start at [`SquareStepper::centre_after`]. The function `advance` explains how the rows are laid
//! out in vector registers.

use crate::circuit::{
    Across, Blocks, Circuit, CircuitJob, CompiledRule, KernelCache, Line, lined_up, with_circuit,
};
use crate::simd::{Word, WordJob};
use crate::{Result, Settings};

/// A square of 16 rows of 16 cells. Each row has its leftmost cell in the least significant bit.
pub type Square = [u16; 16];

/// A kernel that advances 32x32 cells entirely in vector registers, and returns the middle 16x16.
pub struct SquareStepper(KernelCache<Box<AdvanceSquareFn>>);

/// A function that advances 32 rows of 32 cells by some generations. Only the middle 16x16 cells of
/// its result are valid.
type AdvanceSquareFn = dyn Fn(&mut [u32; 32], u32) + Send + Sync;

impl SquareStepper {
    /// Creates a stepper for the rule and the instruction set in `settings`. Fails if this
    /// processor lacks that instruction set.
    pub fn new(settings: &Settings) -> Result<Self> {
        settings.check_isa()?;
        settings.isa.run(NewKernelCache(settings)).map(Self)
    }

    /// Counts some more 32x32 squares as advanced. Enough of them repay a search for fewer logic
    /// gates for the rule.
    #[doc(hidden)]
    pub fn add_work(&mut self, squares: usize) {
        self.0.add_work(256.0 * squares as f64);
    }

    /// Returns the middle 16x16 cells of four adjacent squares after `generations`. The squares are
    /// in the order north-west, north-east, south-west, south-east.
    ///
    /// Panics if `generations` is above 8, since cells outside the four would then matter.
    #[inline]
    pub fn centre_after(&self, [nw, ne, sw, se]: [&Square; 4], generations: u32) -> Square {
        assert!(generations <= 8);
        let mut rows = [0; 32];
        for y in 0..16 {
            rows[y] = u32::from(nw[y]) | u32::from(ne[y]) << 16;
            rows[y + 16] = u32::from(sw[y]) | u32::from(se[y]) << 16;
        }
        if generations > 0 {
            self.0.get()(&mut rows, generations);
        }
        std::array::from_fn(|y| (rows[y + 8] >> 8) as u16)
    }
}

/// A callback that creates the cache of kernels once the SIMD type is chosen.
struct NewKernelCache<'a>(&'a Settings);

impl WordJob for NewKernelCache<'_> {
    type Output = Result<KernelCache<Box<AdvanceSquareFn>>>;

    fn run<W: Word>(self) -> Self::Output {
        KernelCache::new(&self.0.any_rule(), build_kernel::<W>)
    }
}

/// Builds the function that advances a square under `rule`, on words of type `W`.
fn build_kernel<W: Word>(rule: &CompiledRule) -> Box<AdvanceSquareFn> {
    if let Some(rule) = rule.precompiled {
        return with_circuit::<W, _>(rule, BuildKernel);
    }
    let blocks = rule.blocks::<W>(Across::Row);
    Box::new(move |rows, generations| {
        W::enabled(
            #[inline(always)]
            || {
                advance(
                    rows,
                    generations,
                    #[inline(always)]
                    |above, words, below| step_any_rule(&blocks, above, words, below),
                )
            },
        );
    })
}

/// A callback that builds the function that advances a square, once the rule's precompiled logic
/// circuit is chosen.
struct BuildKernel;

impl<W: Word> CircuitJob<W> for BuildKernel {
    type Output = Box<AdvanceSquareFn>;

    fn run<C: Circuit<W>>(self, circuit: C) -> Self::Output {
        Box::new(move |rows, generations| {
            W::enabled(
                #[inline(always)]
                || {
                    let mut circuit = circuit.clone();
                    advance(
                        rows,
                        generations,
                        #[inline(always)]
                        |above, words, below| step(&mut circuit, above, words, below),
                    )
                },
            );
        })
    }
}

/// Advances 32 rows of 32 cells by `generations`, and writes rows 8 to 23 back.
///
/// `step(above, words, below)` must advance `words` by one generation, given the words of the rows
/// just above the first and just below the last.
///
/// The rows are dealt out to the words in turn, like cards, two to each 64-bit part. A row's
/// neighbours above and below are then at the same position in the adjacent words. Wrong cells
/// shift in at the square's edges, but cannot reach the middle within 8 generations.
#[inline(always)]
fn advance<W: Word>(
    rows: &mut [u32; 32],
    generations: u32,
    mut step: impl FnMut(W, &mut [W; 8], W),
) {
    let count = 16 / W::PARTS;
    let mut words = [W::splat(0); 8];
    for (index, word) in words[..count].iter_mut().enumerate() {
        *word = W::from_fn(|part| {
            u64::from(rows[(2 * part * count + index) % 32])
                | u64::from(rows[((2 * part + 1) * count + index) % 32]) << 32
        });
    }
    let previous_part = W::from_fn(|part| W::part_name((part + W::PARTS - 1) % W::PARTS));
    let next_part = W::from_fn(|part| W::part_name((part + 1) % W::PARTS));
    for _ in 0..generations {
        let (first, last) = (words[0], words[count - 1]);
        let above = last.shift_left(32) | last.permute(previous_part).shift_right(32);
        let below = first.shift_right(32) | first.permute(next_part).shift_left(32);
        step(above, &mut words, below);
    }
    for y in 8..24 {
        rows[y] = (words[y % count].parts()[y / count / 2] >> (y / count % 2 * 32)) as u32;
    }
}

/// Advances the rows in `words` by one generation with the rule's logic gates `circuit`, two words
/// at a time. `above` and `below` hold the rows next to the first and the last word in use.
#[inline(always)]
fn step<W: Word, C: Circuit<W>>(circuit: &mut C, above: W, words: &mut [W; 8], below: W) {
    let count = 16 / W::PARTS;
    let (mut a, mut b) = (Line::along::<C>(above), Line::along::<C>(words[0]));
    for index in (0..count).step_by(2) {
        let (c, d) = (
            Line::along::<C>(words[index + 1]),
            Line::along::<C>(if index + 2 < count { words[index + 2] } else { below }),
        );
        words[index] = circuit.first(a, b, c, b.centre);
        words[index + 1] = circuit.second(b, c, d, c.centre);
        (a, b) = (c, d);
    }
}

/// Advances the rows in `words` by one generation under a rule that is not outer-totalistic.
/// `above` and `below` hold the rows next to the first and the last word in use.
#[inline(always)]
fn step_any_rule<W: Word>(blocks: &Blocks<W>, above: W, words: &mut [W; 8], below: W) {
    let count = 16 / W::PARTS;
    let mut lines = [lined_up(above); 10];
    for (line, &row) in lines[1..].iter_mut().zip(&words[..count]) {
        *line = lined_up(row);
    }
    lines[count + 1] = lined_up(below);
    blocks.run(&lines[..count + 2], &mut words[..count]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::on_every_word;
    use crate::testing::{self, Case};
    use proptest::prelude::*;

    #[derive(Clone)]
    struct CheckCentre<'a>(&'a Case);

    impl WordJob for CheckCentre<'_> {
        type Output = ();

        fn run<W: Word>(self) {
            let square = |board: &crate::Board, x: usize, top: usize| {
                std::array::from_fn(|y| (board.row_words(top + y)[0] >> x) as u16)
            };
            let quarters =
                [(0, 0), (16, 0), (0, 16), (16, 16)].map(|(x, y)| square(&self.0.start(), x, y));
            let stepper =
                SquareStepper(WordJob::run::<W>(NewKernelCache(&self.0.settings())).unwrap());
            assert_eq!(
                stepper.centre_after(quarters.each_ref(), self.0.generations as u32),
                square(&self.0.expected(), 8, 8)
            );
        }
    }

    proptest! {
        #![proptest_config(testing::config(100))]

        #[test]
        fn the_centre_matches_the_reference(case in testing::cases(Just(32), Just(32), 0..=8u64)) {
            on_every_word(CheckCentre(&case));
        }
    }
}
