//! Two sheets of boards, behind a trait that hides the type of their words.
//!
//! Board i of a group is in *lane* i: bit `i % 64` of part `i / 64`.

use super::sheet::{Ghosts, Shape, Sheet};
use crate::engines::dense::kernels::Kernels;
use crate::simd::{MOST_PARTS, Word, WordJob, transpose_bits};
use crate::{Board, Isa, Result, Settings};
use std::ops::Range;

#[derive(Clone, Copy)]
pub(super) enum Side {
    First,
    Second,
}

/// A bit for each lane.
pub(super) type Lanes = [u64; MOST_PARTS];

pub(super) trait Group: Send {
    fn capacity(&self) -> usize;

    /// Any further lanes get empty boards.
    fn load(&mut self, side: Side, boards: &mut dyn Iterator<Item = &Board>) -> Result<()>;

    /// Each board comes with its lane.
    fn store(&mut self, side: Side, boards: &mut dyn Iterator<Item = (usize, &mut Board)>);

    fn step(&mut self, side: Side, generations: u64);

    /// Copies these lanes from the first sheet to the second.
    fn keep(&mut self, lanes: Range<usize>) -> Result<()>;

    /// The lanes in which the two sheets differ.
    fn differences(&mut self) -> Lanes;
}

pub(super) fn capacity(isa: Isa) -> usize {
    struct Capacity;

    impl WordJob for Capacity {
        type Output = usize;

        fn run<W: Word>(self) -> usize {
            64 * W::PARTS
        }
    }
    isa.run(Capacity)
}

pub(super) struct NewGroup<'a>(pub (usize, usize), pub &'a Settings);

impl WordJob for NewGroup<'_> {
    type Output = Result<Box<dyn Group>>;

    fn run<W: Word>(self) -> Self::Output {
        let (shape, settings) = (Shape { width: self.0.0, height: self.0.1 }, self.1);
        Ok(Box::new(Sheets::<W> {
            sheets: vec![Sheet::new(shape)?],
            shape,
            ghosts: Ghosts::new(shape, settings.topology),
            kernels: Kernels::new(settings.any_rule()),
        }))
    }
}

struct Sheets<W> {
    /// The second is made when it is first needed.
    sheets: Vec<Sheet<W>>,
    shape: Shape,
    ghosts: Ghosts,
    kernels: Kernels<W>,
}

impl<W: Word> Sheets<W> {
    fn ensure(&mut self, side: Side) -> Result<()> {
        if self.sheets.len() <= side as usize {
            self.sheets.push(Sheet::new(self.shape)?);
        }
        Ok(())
    }
}

/// The place of a lane among 64 words, counted in parts.
fn place<W: Word>(lane: usize) -> usize {
    lane % 64 * W::PARTS + lane / 64
}

impl<W: Word> Group for Sheets<W> {
    fn capacity(&self) -> usize {
        64 * W::PARTS
    }

    /// It takes one `u64` from each board, and transposes those into a word for each of 64 cells.
    fn load(&mut self, side: Side, boards: &mut dyn Iterator<Item = &Board>) -> Result<()> {
        self.ensure(side)?;
        let boards: Vec<&[u64]> = boards.map(Board::words).collect();
        let (sheet, stride) = (&mut self.sheets[side as usize], self.shape.width.div_ceil(64));
        W::enabled(
            #[inline(always)]
            || {
                for index in 0..stride * self.shape.height {
                    let mut block = [W::splat(0); 64];
                    let parts: &mut [u64] = bytemuck::cast_slice_mut(&mut block);
                    for (lane, words) in boards.iter().enumerate() {
                        parts[place::<W>(lane)] = words[index];
                    }
                    transpose_bits(&mut block);
                    let cells =
                        sheet.row(index / stride)[128 * (index % stride)..].iter_mut().step_by(2);
                    cells.zip(&block).for_each(|(cell, word)| *cell = *word);
                }
            },
        );
        Ok(())
    }

    fn store(&mut self, side: Side, boards: &mut dyn Iterator<Item = (usize, &mut Board)>) {
        let mut boards: Vec<_> =
            boards.map(|(lane, board)| (place::<W>(lane), board.words_mut())).collect();
        let (sheet, stride) = (&mut self.sheets[side as usize], self.shape.width.div_ceil(64));
        W::enabled(
            #[inline(always)]
            || {
                for index in 0..stride * self.shape.height {
                    let mut block = [W::splat(0); 64];
                    let cells =
                        sheet.row(index / stride)[128 * (index % stride)..].iter().step_by(2);
                    block.iter_mut().zip(cells).for_each(|(word, cell)| *word = *cell);
                    transpose_bits(&mut block);
                    let parts: &[u64] = bytemuck::cast_slice(&block);
                    for (place, words) in &mut boards {
                        words[index] = parts[*place];
                    }
                }
            },
        );
    }

    fn step(&mut self, side: Side, generations: u64) {
        let cells = self.shape.width * self.shape.height * self.capacity();
        let (sheet, kernel) = (
            &mut self.sheets[side as usize],
            self.kernels.for_updates(cells as f64 * generations as f64),
        );
        W::enabled(
            #[inline(always)]
            || {
                for _ in 0..generations {
                    sheet.step(&self.ghosts, kernel);
                }
            },
        );
    }

    fn keep(&mut self, lanes: Range<usize>) -> Result<()> {
        self.ensure(Side::Second)?;
        let mut mask = Lanes::default();
        lanes.for_each(|lane| mask[lane / 64] |= 1 << (lane % 64));
        let [first, second] = &mut self.sheets[..] else { return Ok(()) };
        W::enabled(
            #[inline(always)]
            || {
                let mask = W::load(&mask);
                for y in 0..self.shape.height {
                    for ([from, _], [to, _]) in
                        first.row(y).as_chunks().0.iter().zip(second.row(y).as_chunks_mut().0)
                    {
                        *to = (*from & mask) | to.and_not(mask);
                    }
                }
            },
        );
        Ok(())
    }

    fn differences(&mut self) -> Lanes {
        let mut lanes = Lanes::default();
        let [first, second] = &mut self.sheets[..] else { return lanes };
        W::enabled(
            #[inline(always)]
            || {
                let mut differences = W::splat(0);
                for y in 0..self.shape.height {
                    for ([one, _], [other, _]) in
                        first.row(y).as_chunks().0.iter().zip(second.row(y).as_chunks().0)
                    {
                        differences = differences | (*one ^ *other);
                    }
                }
                lanes[..W::PARTS].copy_from_slice(differences.parts());
            },
        );
        lanes
    }
}
