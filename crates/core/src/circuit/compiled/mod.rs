//! Runs a synthesised circuit on vector registers.
//!
//! On x86 the circuit becomes machine code in three steps: [`plan`] or [`sums`] lays it out as the body
//! of a loop, [`registers`] allocates registers for its values, and [`x86`] encodes the instructions.
//! [`executable`] maps the code and calls it. The code is tested on every neighbourhood before it
//! is used. On other processors, or if the system denies executable memory, the [`interpreter`]
//! runs instead.

mod executable;
mod footprint;
mod interpreter;
mod plan;
mod registers;
mod sums;
#[cfg(test)]
mod tests;
mod x86;

use super::GateList;
use super::synthesis::{Effort, synthesis_of};
use crate::rule::truth::{Truth, truth_of};
use crate::simd::{Vectors, Word};
use executable::Executable;
use interpreter::Interpreter;
use std::marker::PhantomData;
use std::sync::LazyLock;

/// Whether a 3x3 neighbourhood is split into its three rows or its three columns. Either kind is
/// called a line.
#[derive(Clone, Copy)]
pub(crate) enum Across {
    Row,
    Column,
}

impl Across {
    /// Converts a truth table whose nine cells are numbered row by row into one whose cells are
    /// numbered in this direction: by rows or by columns.
    fn table(self, by_rows: &Truth) -> Truth {
        match self {
            Self::Row => *by_rows,
            Self::Column => rearranged(by_rows, |line, place| 3 * place + line),
        }
    }
}

/// Permutes the inputs of a truth table. The result reads cell `source(line, place)` where `table`
/// reads cell `3 * line + place`.
fn rearranged(table: &Truth, source: fn(usize, usize) -> usize) -> Truth {
    truth_of(|cells| {
        let block: usize =
            (0..9).map(|cell| (cells >> source(cell / 3, cell % 3) & 1) << cell).sum();
        table[block / 64] >> (block % 64) & 1 == 1
    })
}

/// Returns word number `index` of the 512 bits of `truth`. Each bit position is one test case.
fn cases_word<W: Word>(truth: &Truth, index: usize) -> W {
    W::load(&truth[index * W::PARTS..])
}

/// Returns the state of input `cell` (0 to 8) in each of the neighbourhoods that word number
/// `index` of a truth table covers.
fn cell_word<W: Word>(cell: usize, index: usize) -> W {
    static CELLS: LazyLock<[Truth; 9]> =
        LazyLock::new(|| std::array::from_fn(|cell| truth_of(|cells| cells >> cell & 1 == 1)));
    cases_word(&CELLS[cell], index)
}

/// Logic gates, found at run time for one rule, that compute next states from 3x3 blocks of words
/// in which the caller has lined up each cell with its neighbours. They run as machine code where
/// possible, and are otherwise interpreted.
pub(crate) enum Blocks<W> {
    Code(Executable),
    Interpreted(Interpreter, PhantomData<W>),
}

impl<W: Word> Blocks<W> {
    /// Finds and compiles logic gates for the rule whose truth table, numbered row by row, is
    /// `table`. `across` says whether the triples of cells passed to [`run`](Self::run) lie along
    /// rows or columns.
    pub fn new(table: &Truth, across: Across, effort: Effort) -> Self {
        Self::with_vectors(&across.table(table), effort, W::VECTORS)
    }

    /// Finds logic gates that compute `table`, and compiles them for the register set `vectors`.
    /// The table's cells are numbered in the order in which `run` is given them. Falls back to the
    /// interpreter if `vectors` is `None`, or if the code is unavailable or fails its test.
    fn with_vectors(table: &Truth, effort: Effort, vectors: Option<Vectors>) -> Self {
        let plans = [plan::for_one_cell(&synthesis_of(table, effort))];
        if let Some(code) = vectors.and_then(|vectors| Executable::new(vectors, &plans)) {
            let blocks = Self::Code(code);
            if blocks.computes(table) {
                return blocks;
            }
        }
        Self::Interpreted(Interpreter::new(&plans[0]), PhantomData)
    }

    /// Returns whether the gates agree with the truth table `table` on all 512 neighbourhoods.
    fn computes(&self, table: &Truth) -> bool {
        (0..8 / W::PARTS).all(|index| {
            let line = |line: usize| [0, 1, 2].map(|at| cell_word::<W>(3 * line + at, index));
            let mut next = [W::splat(0)];
            self.run(&[0, 1, 2].map(line), &mut next);
            next[0].parts() == cases_word::<W>(table, index).parts()
        })
    }

    /// Sets each `next[i]` to the next state of the middle one of the three adjacent cells in
    /// `lines[i + 1]`. Panics unless `lines` has exactly two more elements than `next`.
    #[inline]
    pub fn run(&self, lines: &[[W; 3]], next: &mut [W]) {
        assert_eq!(lines.len(), next.len() + 2);
        match self {
            Self::Code(code) => code.run_one_cell(lines, next),
            Self::Interpreted(interpreter, _) => interpreter.run(lines, next),
        }
    }
}

/// The dense engine's loop over pairs of rows, as machine code.
pub(crate) struct MachineKernel<W>(Executable, PhantomData<W>);

impl<W: Word> MachineKernel<W> {
    /// Finds and compiles logic gates for the rule whose truth table, numbered row by row, is
    /// `by_rows`. Returns `None` if machine code is unavailable for `W` or on this system, if the
    /// circuit is too large, or if the code fails its test.
    pub fn new(by_rows: &Truth, effort: Effort) -> Option<Self> {
        let vectors = W::VECTORS?;
        let table = Across::Column.table(by_rows);
        let mirrors = [|line, place| 3 * (2 - line) + place, |line, place| 3 * line + 2 - place];
        let symmetries =
            mirrors.map(|mirror: fn(usize, usize) -> usize| rearranged(&table, mirror) == table);
        let plans = plan::for_pairs(&synthesis_of(&table, effort), symmetries);
        let kernel = Self(Executable::new(vectors, &plans)?, PhantomData);
        kernel.computes(&table).then_some(kernel)
    }

    /// Compiles `circuit`, which was annealed for the rule whose truth table is `table`. Returns
    /// `None` as [`MachineKernel::new`] does.
    pub fn of_sums(table: &Truth, circuit: &GateList) -> Option<Self> {
        let plans = sums::for_pairs(circuit, W::HAS_TERNARY);
        let kernel = Self(Executable::new(W::VECTORS?, &plans)?, PhantomData);
        kernel.computes(table).then_some(kernel)
    }

    /// Returns whether the code agrees with `table` on every neighbourhood, in each row and column
    /// position that the loops treat differently.
    fn computes(&self, table: &Truth) -> bool {
        const COLUMNS: usize = 7;
        let mut corners = (0..COLUMNS - 2).flat_map(|x| [(x, 0), (x, 1)]);
        corners.all(|(left, top)| {
            (0..8 / W::PARTS).all(|index| {
                let mut pairs = [[W::splat(0x9E37_79B9_7F4A_7C15); 2]; 2 * COLUMNS];
                for cell in 0..9 {
                    let (x, y) = (left + cell / 3, top + cell % 3);
                    pairs[y / 2 * COLUMNS + x][y % 2] = cell_word(cell, index);
                }
                self.step_pairs(&mut pairs, COLUMNS);
                pairs[left + 1][top].parts() == cases_word::<W>(table, index).parts()
            })
        })
    }

    /// Advances rows by one generation in place, as the dense engine's `DenseKernel::step_pairs` does.
    ///
    /// `pairs` holds pairs of rows, each `pair_len` columns long. Every pair but the last is
    /// overwritten with the next generation of its own lower row and of the row below that. The
    /// first and last columns are only read.
    #[inline]
    pub fn step_pairs(&self, pairs: &mut [[W; 2]], pair_len: usize) {
        self.0.run_pairs(pairs, pair_len);
    }
}
