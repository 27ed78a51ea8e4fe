//! Runs a synthesised circuit at the speed of vectors.
//!
//! On x86 it becomes machine code in three steps: a [`plan`] lays it out as the body of a loop, [`registers`]
//! gives each value a place, and [`x86`] spells the instructions. The code is tried on every neighbourhood
//! before it is used. On other processors, or if the system denies executable memory, an [`interpreter`] runs.

mod executable;
mod interpreter;
mod plan;
mod registers;
#[cfg(test)]
mod tests;
mod x86;

pub(crate) use x86::Vectors;

use super::synthesis::{Effort, Truth, synthesis_of, truth_of};
use crate::simd::Word;
use executable::Executable;
use interpreter::Interpreter;
use std::marker::PhantomData;

/// Which way the three cells of a line lie.
#[derive(Clone, Copy)]
pub(crate) enum Across {
    Row,
    Column,
}

impl Across {
    /// The table for cells that are numbered line by line.
    fn table(self, by_rows: &Truth) -> Truth {
        match self {
            Self::Row => *by_rows,
            Self::Column => rearranged(by_rows, |line, place| 3 * place + line),
        }
    }
}

/// The table of a rule that reads cell `source(line, place)` where `table` reads cell `3 * line + place`.
fn rearranged(table: &Truth, source: fn(usize, usize) -> usize) -> Truth {
    truth_of(|cells| {
        let block: usize =
            (0..9).map(|cell| (cells >> source(cell / 3, cell % 3) & 1) << cell).sum();
        table[block / 64] >> (block % 64) & 1 == 1
    })
}

/// Part `index` of the 512 neighbourhoods, as a word for one of their cells, or for their outcomes.
fn cases<W: Word>(truth: &Truth, index: usize) -> W {
    W::load(&truth[index * W::PARTS..])
}

fn cell_of_cases<W: Word>(cell: usize, index: usize) -> W {
    cases(&truth_of(|cells| cells >> cell & 1 == 1), index)
}

/// A rule for cells whose neighbours have been lined up in words.
pub(crate) enum Blocks<W> {
    Code(Executable),
    Interpreted(Interpreter, PhantomData<W>),
}

impl<W: Word> Blocks<W> {
    pub fn new(table: &Truth, across: Across, effort: Effort) -> Self {
        Self::with_vectors(&across.table(table), effort, W::VECTORS)
    }

    fn with_vectors(table: &Truth, effort: Effort, vectors: Option<Vectors>) -> Self {
        let plans = [plan::for_one_cell(&synthesis_of(table, effort))];
        let code = vectors.and_then(|vectors| Executable::new(vectors, &plans));
        let compiled = code.map(Self::Code).filter(|blocks| blocks.computes(table));
        compiled.unwrap_or_else(|| Self::Interpreted(Interpreter::new(&plans[0]), PhantomData))
    }

    fn computes(&self, table: &Truth) -> bool {
        (0..8 / W::PARTS).all(|index| {
            let (lines, mut next) = (
                [0, 3, 6]
                    .map(|line| [0, 1, 2].map(|place| cell_of_cases::<W>(line + place, index))),
                [W::splat(0)],
            );
            self.run(&lines, &mut next);
            next[0].parts() == cases::<W>(table, index).parts()
        })
    }

    /// Sets `next[i]` to the next state of the middle of `lines[i + 1]`. There must be two more lines than that.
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
    /// None where machine code cannot be had.
    pub fn new(by_rows: &Truth, effort: Effort) -> Option<Self> {
        let (vectors, table) = (W::VECTORS?, Across::Column.table(by_rows));
        let mirrors = [|line, place| 3 * (2 - line) + place, |line, place| 3 * line + 2 - place];
        let symmetries =
            mirrors.map(|mirror: fn(usize, usize) -> usize| rearranged(&table, mirror) == table);
        let plans = plan::for_pairs(&synthesis_of(&table, effort), symmetries);
        Some(Self(Executable::new(vectors, &plans)?, PhantomData))
            .filter(|kernel| kernel.computes(&table))
    }

    /// Puts every neighbourhood in each place that the loop treats in a way of its own.
    fn computes(&self, table: &Truth) -> bool {
        const COLUMNS: usize = 7;
        let places = (0..COLUMNS - 2).flat_map(|x| [(x, 0), (x, 1)]);
        places.flat_map(|place| (0..8 / W::PARTS).map(move |index| (place, index))).all(
            |((left, top), index)| {
                let mut pairs = [[W::splat(0x9E37_79B9_7F4A_7C15); 2]; 2 * COLUMNS];
                for (cell, (x, y)) in (0..9).map(|cell| (cell, (left + cell / 3, top + cell % 3))) {
                    pairs[y / 2 * COLUMNS + x][y % 2] = cell_of_cases(cell, index);
                }
                self.step_pairs(&mut pairs, COLUMNS);
                pairs[left + 1][top].parts() == cases::<W>(table, index).parts()
            },
        )
    }

    /// As the dense engine's `Kernel::step_pairs`.
    #[inline]
    pub fn step_pairs(&self, pairs: &mut [[W; 2]], pair_len: usize) {
        self.0.run_pairs(pairs, pair_len);
    }
}
