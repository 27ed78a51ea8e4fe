//! Keeps the neighbourhood sums of one row of a tile, and moves them down a row at a time.

use super::arithmetic::{
    add_difference, add_difference_of_rows, count_along_diagonal, count_along_row, count_cells,
};
use super::compare::decide;
use super::rows::shifted;
use crate::rule::range::decision::Decision;
use crate::rule::range::terms::{
    GROUP_SIZE, Offset, Recurrence, RowRun, RunningSum, SumPlan, Term,
};
use crate::simd::Word;

/// The most binary digits in the count of one [`Term`], which is a part of a neighbourhood's edge.
const MOST_TERM_BITS: usize = 10;

/// A view of a tile's cells, from its top row down to the row that is being added to the running sums.
pub(super) struct TakenRows<'a, W> {
    /// The tile's words, from its top row down to the row that is being added.
    pub words: &'a [W],
    /// The index in `words` of the row that is being added.
    pub newest: usize,
    /// The number of words from a row of the tile to the next.
    pub stride: usize,
    /// The number of words in one mask of a row. A row has a mask for each set of states that count alike.
    pub row_len: usize,
}

impl<'a, W: Word> TakenRows<'a, W> {
    /// Returns the row of the cells that lie at `offset` from each neighbourhood. Above the tile that is
    /// a part of `zeros`. `spare` has the length of a row, and may be needed to hold the result.
    #[inline(always)]
    fn at(&self, offset: Offset, zeros: &'a [W], spare: &'a mut [W]) -> &'a [W] {
        match self.newest.checked_sub(offset.rows_up * self.stride) {
            Some(row) => {
                shifted(&self.words[row + offset.signal * self.row_len..], offset.column, spare)
            }
            None => &zeros[..spare.len()],
        }
    }

    /// Returns the row of the last cells of `run`, and the row of the cells just before it. `spare` has the
    /// length of two rows.
    #[inline(always)]
    fn ends_of(&self, run: RowRun, zeros: &'a [W], spare: &'a mut [W]) -> [&'a [W]; 2] {
        let (first, second) = spare.split_at_mut(spare.len() / 2);
        let last = Offset { column: run.before.column + run.len, ..run.before };
        [self.at(last, zeros, first), self.at(run.before, zeros, second)]
    }
}

/// The running sums of one neighbourhood over a row of `n` words, in chunks of `U` words.
pub(super) struct SumRows<'a, W, const U: usize> {
    plan: &'a SumPlan,
    terms: &'a RunningSum,
    n: usize,
    /// The sums of the latest row.
    sums: &'a mut [[W; U]],
    /// The sums of the row before or the slopes, if the recurrence needs either.
    other: &'a mut [[W; U]],
    /// The counts of each diagonal run in turn, which are kept from row to row.
    diagonals: &'a mut [[W; U]],
    /// The numbers of live cells in the two parts of the neighbourhood's edge that are being applied: one is
    /// added to the sums, and the other is subtracted.
    counts: [&'a mut [[W; U]]; 2],
    /// Scratch memory for the shifted rows that are read while a part of the edge is counted.
    spare: &'a mut [W],
    zeros: &'a [[W; U]],
}

/// Returns the number of binary digits in all the diagonal runs of `terms`.
fn diagonal_bits(terms: &RunningSum) -> usize {
    let is_diagonal = |term: &&Option<Term>| matches!(term, Some(Term::Diagonal { .. }));
    terms.pairs.iter().map(|pair| pair.bits * pair.terms.iter().filter(is_diagonal).count()).sum()
}

/// Returns how many rows of words each buffer of a [`SumRows`] takes, in the order of its fields.
pub(super) fn rows_of_buffers(plan: &SumPlan, terms: &RunningSum) -> [usize; 7] {
    let (bits, counts) = (plan.bits, MOST_TERM_BITS);
    [bits, bits, diagonal_bits(terms), counts, counts, GROUP_SIZE, bits.max(counts)]
}

/// Turns the run-time number `bits` into a constant, by calling `function::<W, U, bits>`. If the literal
/// `more` is given, it is added to that constant.
macro_rules! with_bits {
    ($bits:expr, $function:ident $arguments:tt $(, $more:literal)?) => {
        match $bits {
            3 => $function::<W, U, { 3 $(+ $more)? }> $arguments,
            4 => $function::<W, U, { 4 $(+ $more)? }> $arguments,
            5 => $function::<W, U, { 5 $(+ $more)? }> $arguments,
            8 => $function::<W, U, { 8 $(+ $more)? }> $arguments,
            _ => $function::<W, U, { MOST_TERM_BITS $(+ $more)? }> $arguments,
        }
    };
}

impl<'a, W: Word, const U: usize> SumRows<'a, W, U> {
    /// Takes buffers for rows of `n` words from the start of `memory`.
    pub fn new(
        plan: &'a SumPlan,
        terms: &'a RunningSum,
        n: usize,
        memory: &mut &'a mut [W],
    ) -> Self {
        let [sums, other, diagonals, first, second, spare, zeros] = rows_of_buffers(plan, terms)
            .map(|rows| memory.split_off_mut(..rows * n).unwrap_or_default().as_chunks_mut().0);
        zeros.fill([W::zeroed(); U]);
        let spare = spare.as_flattened_mut();
        Self { plan, terms, n, sums, other, diagonals, counts: [first, second], spare, zeros }
    }

    /// Sets the sums to those of empty space, as they are above a tile.
    #[inline(always)]
    pub fn reset(&mut self) {
        for chunk in 0..self.n / U {
            for digit in 0..self.plan.bits {
                let word = W::filled(self.plan.empty_sum >> digit & 1 == 1);
                self.sums[chunk * self.plan.bits + digit] = [word; U];
            }
        }
        match self.terms.recurrence {
            Recurrence::RowAbove => {}
            Recurrence::TwoRowsAbove => self.other.copy_from_slice(self.sums),
            Recurrence::Slope => self.other.fill([W::zeroed(); U]),
        }
        self.diagonals.fill([W::zeroed(); U]);
    }

    /// Moves the neighbourhoods down by one row, so that their lowest row is the newest of `rows`.
    #[inline(always)]
    pub fn take_row(&mut self, rows: &TakenRows<'_, W>) {
        let (n, sum_bits, zeros) = (self.n, self.plan.bits, self.zeros);
        if self.terms.recurrence == Recurrence::TwoRowsAbove {
            std::mem::swap(&mut self.sums, &mut self.other);
        }
        let has_slopes = self.terms.recurrence == Recurrence::Slope;
        let totals = if has_slopes { &mut *self.other } else { &mut *self.sums };
        let mut diagonals = &mut *self.diagonals;
        for pair in &self.terms.pairs {
            if let [Some(Term::Row(added)), Some(Term::Row(subtracted))] = pair.terms
                && pair.shift == 0
                && pair.bits <= sum_bits
            {
                let (first, second) = self.spare.split_at_mut(2 * n);
                let runs = [
                    (rows.ends_of(added, zeros.as_flattened(), first), added.len),
                    (
                        rows.ends_of(subtracted, zeros.as_flattened(), &mut second[..2 * n]),
                        subtracted.len,
                    ),
                ];
                with_bits!(pair.bits, add_difference_of_rows(totals, sum_bits, runs), 1);
                continue;
            }
            let mut counted = [zeros; 2];
            for (side, counts) in self.counts.iter_mut().enumerate() {
                let Some(term) = &pair.terms[side] else { continue };
                let counts = match term {
                    Term::Diagonal { .. } => {
                        diagonals.split_off_mut(..n / U * pair.bits).unwrap_or_default()
                    }
                    _ => &mut **counts,
                };
                count(term, pair.bits, counts, rows, zeros.as_flattened(), &mut self.spare[..], n);
                counted[side] = counts;
            }
            for chunk in 0..n / U {
                add_difference(
                    &mut totals[chunk * sum_bits..][pair.shift..sum_bits],
                    &counted[0][chunk * pair.bits..][..pair.bits],
                    &counted[1][chunk * pair.bits..][..pair.bits],
                );
            }
        }
        if has_slopes {
            for first in (0..n / U).map(|chunk| chunk * sum_bits) {
                let slopes = &self.other[first..][..sum_bits];
                add_difference(&mut self.sums[first..][..sum_bits], slopes, zeros);
            }
        }
    }

    /// Sets `outcomes` to the cells that pass the birth and survival test `decision`, given which are `alive`
    /// now.
    #[inline(always)]
    pub fn decide(&self, decision: &Decision, alive: &[W], outcomes: &mut [W]) {
        let sums = (&*self.sums, self.plan.bits);
        if U > 1 && self.n >= 2 * U {
            decide::<W, U, 2>(decision, sums, alive, outcomes);
        } else {
            decide::<W, U, 1>(decision, sums, alive, outcomes);
        }
    }
}

/// Counts the live cells in `term`, a part of the neighbourhood's edge, for each cell of a row of `n` words.
/// Each number in `counts` has so many `bits`. `spare` has space for [`GROUP_SIZE`] rows of cells.
#[inline(always)]
fn count<W: Word, const U: usize>(
    term: &Term,
    bits: usize,
    counts: &mut [[W; U]],
    rows: &TakenRows<'_, W>,
    zeros: &[W],
    mut spare: &mut [W],
    n: usize,
) {
    match *term {
        Term::Cells(ref offsets) => {
            let mut cells = [&zeros[..n]; GROUP_SIZE];
            for (cells, &offset) in cells.iter_mut().zip(offsets) {
                *cells = rows.at(offset, zeros, spare.split_off_mut(..n).unwrap_or_default());
            }
            count_cells(counts, cells);
        }
        Term::Row(run) => {
            let ends = rows.ends_of(run, zeros, &mut spare[..2 * n]);
            with_bits!(bits, count_along_row(counts, ends, run.len));
        }
        Term::Diagonal { lowest, beyond } => {
            let (first, second) = spare[..2 * n].split_at_mut(n);
            let ends = [rows.at(lowest, zeros, first), rows.at(beyond, zeros, second)];
            with_bits!(bits, count_along_diagonal(counts, ends, beyond.column > lowest.column));
        }
    }
}
