//! The innermost loops: the only code that is compiled once for each rule.

use super::row_kernel::{self, TwoRows};
use super::window::RowPair;
use crate::circuit::{Circuit, CircuitJob, Line};
use crate::simd::Word;

/// The inner loops that apply a rule's logic gates to rows of cells, behind a trait that hides
/// which gates they are.
pub(crate) trait DenseKernel<W: Word>: Send + Sync {
    /// Advances rows by one generation, in place. They are in the interleaved layout, in which a
    /// cell's left and right neighbours are the same bit of the adjacent words.
    ///
    /// `pairs` holds consecutive [`RowPair`]s of `pair_len` elements each. Every pair but the last
    /// is overwritten, and each new row lands one row above the old one; see [`step_pair`].
    fn step_pairs(&self, pairs: &mut [[W; 2]], pair_len: usize);

    /// Advances two rows by one generation in the board's own layout, with adjacent cells in
    /// adjacent bits; see [`row_kernel::step_two_rows`].
    fn step_two_rows(&self, rows: TwoRows<'_>);
}

impl<W: Word, C: Circuit<W>> DenseKernel<W> for C {
    fn step_pairs(&self, pairs: &mut [[W; 2]], pair_len: usize) {
        W::enabled(
            #[inline(always)]
            || {
                let mut circuit = self.clone();
                let mut pairs = pairs.chunks_exact_mut(pair_len);
                let Some(mut upper) = pairs.next() else { return };
                for lower in pairs {
                    step_pair(&mut circuit, upper, lower);
                    upper = lower;
                }
            },
        );
    }

    fn step_two_rows(&self, rows: TwoRows<'_>) {
        W::enabled(
            #[inline(always)]
            || row_kernel::step_two_rows::<W, C>(self.clone(), rows),
        );
    }
}

/// Reads four rows, and overwrites the upper two with the next generation of the middle two.
///
/// Left and right neighbours are simply the adjacent words, so there is nothing here but the
/// circuit. The first and last word of each row are ghosts, and are only read.
#[inline(always)]
fn step_pair<W: Word, C: Circuit<W>>(circuit: &mut C, upper: &mut RowPair<W>, lower: &RowPair<W>) {
    let lower = &lower[..upper.len()];
    let mut a = lines::<W, C>(upper, lower, 0);
    let mut b = lines::<W, C>(upper, lower, 1);
    let (mut upper, mut lower) = (&mut upper[1..], &lower[1..]);
    while upper.len() > 2 * C::UNROLL {
        for x in (0..2 * C::UNROLL).step_by(2) {
            // Each word is finished before the next line is begun, or AVX2 runs out of registers.
            let c = lines::<W, C>(upper, lower, x + 1);
            step_first(circuit, [a, b, c], &mut upper[x], &lower[x]);
            let d = lines::<W, C>(upper, lower, x + 2);
            step_second(circuit, [b, c, d], &mut upper[x + 1], &lower[x + 1]);
            (a, b) = (c, d);
        }
        (upper, lower) = (&mut upper[2 * C::UNROLL..], &lower[2 * C::UNROLL..]);
    }
    for x in 1..upper.len() {
        let c = lines::<W, C>(upper, lower, x);
        step_first(circuit, [a, b, c], &mut upper[x - 1], &lower[x - 1]);
        (a, b) = (b, c);
    }
}

/// Sums the cells at word `x` of four rows into two vertical lines of three cells: one for the
/// upper three rows, and one for the lower three.
#[inline(always)]
fn lines<W: Word, C: Circuit<W>>(upper: &RowPair<W>, lower: &RowPair<W>, x: usize) -> [Line<W>; 2] {
    C::lines([upper[x][0], upper[x][1], lower[x][0], lower[x][1]])
}

/// Computes the next generation of the middle two of four rows at one word, and stores it in
/// `upper`. `b` holds that word's column sums, and `a` and `c` those of its left and right
/// neighbours.
#[inline(always)]
fn step_first<W: Word>(
    circuit: &mut impl Circuit<W>,
    [a, b, c]: [[Line<W>; 2]; 3],
    upper: &mut [W; 2],
    lower: &[W; 2],
) {
    let top = circuit.first(a[0], b[0], c[0], W::load_now(&upper[1]));
    W::store_now(&mut upper[0], top);
    W::store_now(&mut upper[1], circuit.first(a[1], b[1], c[1], W::load_now(&lower[0])));
}

/// Computes the word to the right of the one that [`step_first`] computed, and stores it in
/// `upper`. `c` holds this word's column sums. The two functions have `b` and `c` in common, so
/// they share gates.
#[inline(always)]
fn step_second<W: Word>(
    circuit: &mut impl Circuit<W>,
    [b, c, d]: [[Line<W>; 2]; 3],
    upper: &mut [W; 2],
    lower: &[W; 2],
) {
    let top = circuit.second(b[0], c[0], d[0], W::load_now(&upper[1]));
    W::store_now(&mut upper[0], top);
    W::store_now(&mut upper[1], circuit.second(b[1], c[1], d[1], W::load_now(&lower[0])));
}

/// A callback that boxes a rule's logic circuit, of any type, as a [`DenseKernel`].
pub(super) struct BoxKernel;

impl<W: Word> CircuitJob<W> for BoxKernel {
    type Output = Box<dyn DenseKernel<W>>;

    fn run<C: Circuit<W>>(self, circuit: C) -> Self::Output {
        Box::new(circuit)
    }
}
