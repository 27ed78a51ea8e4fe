//! A board that is small enough to stay in the cache whole, in the shift-free [`layout`](super::layout).
//!
//! It is converted once for a call, and needs no halos. Each part of a word holds a band of the rows,
//! and each bit a lane of `n` cells. Before every generation, the cells just outside each band and lane are
//! fetched from the next one, by a permutation or a shift.
//!
//! The last band and the last lane need not be full. What lies beyond the board there is computed too,
//! but is never used, since the row and the column next to the board are set afresh each time.

use super::kernel::Kernel;
use super::layout::{Converter, LONGEST_ROW};
use super::plan::Problem;
use crate::cells::board::clear_padding;
use crate::simd::Word;
use crate::system::memory::AlignedWords;
use crate::{Board, Observer, Result, Sampler, Topology};

/// Cell updates between two questions to the observer.
const UPDATES_BETWEEN_LOOKS: usize = 1 << 24;

pub(super) struct Whole<W> {
    memory: AlignedWords,
    converter: Box<Converter<W>>,
    shape: Shape,
}

#[derive(Clone, Copy)]
struct Shape {
    width: usize,
    height: usize,
    wraps: bool,
    /// The words in a row, and the rows in a band.
    n: usize,
    rows: usize,
}

impl Shape {
    fn new(problem: &Problem) -> Self {
        let &Problem { width, height, topology, parts, .. } = problem;
        Self {
            width,
            height,
            wraps: topology == Topology::Torus,
            n: width.div_ceil(64),
            rows: height.div_ceil(parts),
        }
    }

    /// The pairs of rows, with a ghost row above the band, one below, and what fills the last pair.
    fn pairs(self) -> usize {
        self.rows.div_ceil(2) + 1
    }
}

/// The time for each generation and for the conversions of a call, in the planner's unit. None if
/// the board does not suit.
pub(super) fn costs(problem: &Problem) -> Option<(f64, f64)> {
    let shape @ Shape { n, rows, .. } = Shape::new(problem);
    let bytes = shape.pairs().checked_mul(2 * (n + 2) * 8 * problem.parts)?;
    let suits = matches!(problem.topology, Topology::Plane | Topology::Torus)
        && problem.counts_every_row
        && n <= LONGEST_ROW
        && bytes <= problem.caches.level_2;
    let converting = if n == 1 { 8.0 } else { super::plan::converting_a_row(n) };
    suits.then_some(((rows + 1) as f64 * (1.2 * n as f64 + 2.0) + 8.0, rows as f64 * converting))
}

impl<W: Word> Whole<W> {
    pub fn new(problem: &Problem) -> Result<Self> {
        let shape = Shape::new(problem);
        let words = shape.pairs() * 2 * (shape.n + 2) * W::PARTS;
        Ok(Self {
            memory: AlignedWords::zeroed(words as u128, "a small board")?,
            converter: Box::new(Converter::new()),
            shape,
        })
    }

    pub fn advance(
        &mut self,
        board: &mut Board,
        kernel: &dyn Kernel<W>,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> u64 {
        let shape = self.shape;
        let words = shape.pairs() * 2 * (shape.n + 2) * W::PARTS;
        let mut rows =
            Rows { pairs: bytemuck::cast_slice_mut(&mut self.memory.get()[..words]), shape };
        let between_looks = (UPDATES_BETWEEN_LOOKS / (shape.width * shape.height)).max(1) as u64;
        let advance = |rows: &mut Rows<'_, W>, generations: u64| {
            let mut done = 0;
            while done < generations && !observer.should_stop() {
                let count = between_looks.min(generations - done);
                W::enabled(
                    #[inline(always)]
                    || rows.advance(kernel, count),
                );
                observer.progressed(count as f64);
                done += count;
            }
            (done, Ok(()))
        };
        let population = |rows: &mut Rows<'_, W>| {
            Ok(W::enabled(
                #[inline(always)]
                || rows.population(),
            )
            .into())
        };
        W::enabled(
            #[inline(always)]
            || rows.load(board, &mut self.converter),
        );
        let (done, _) = sampler.drive(&mut rows, generations, advance, population);
        W::enabled(
            #[inline(always)]
            || rows.store(board, &mut self.converter),
        );
        done
    }
}

/// Between generations, row y of each band is in row y here, which is where the kernel leaves it.
struct Rows<'a, W> {
    pairs: &'a mut [[W; 2]],
    shape: Shape,
}

impl<W: Word> Rows<'_, W> {
    /// The pair that holds row `y`, with a ghost word at each end.
    #[inline(always)]
    fn pair(&mut self, y: usize) -> &mut [[W; 2]] {
        &mut self.pairs[y / 2 * (self.shape.n + 2)..][..self.shape.n + 2]
    }

    #[inline(always)]
    fn load(&mut self, board: &Board, converter: &mut Converter<W>) {
        let Shape { n, rows, height, .. } = self.shape;
        for y in 0..rows {
            for (part, words) in converter.flat.chunks_mut(n).take(W::PARTS).enumerate() {
                words.copy_from_slice(board.row_words((part * rows + y).min(height - 1)));
            }
            match n {
                1 => self.pair(y)[1][y % 2] = W::load(&converter.flat),
                _ => converter.interleave(&mut self.pair(y)[1..=n], y % 2),
            }
        }
    }

    #[inline(always)]
    fn store(&mut self, board: &mut Board, converter: &mut Converter<W>) {
        let Shape { n, rows, width, .. } = self.shape;
        for y in 0..rows {
            match n {
                1 => converter.flat[..W::PARTS].copy_from_slice(self.pair(y)[1][y % 2].parts()),
                _ => converter.deinterleave(&self.pair(y)[1..=n], y % 2),
            }
            for (row, words) in
                board.words_mut().chunks_mut(n).skip(y).step_by(rows).zip(converter.flat.chunks(n))
            {
                row.copy_from_slice(words);
                clear_padding(row, width);
            }
        }
    }

    #[inline(always)]
    fn population(&mut self) -> u64 {
        let Shape { n, rows, width, height, .. } = self.shape;
        let mut population = 0;
        for x in 0..n {
            let lanes = u64::MAX >> (64 - (width - x).div_ceil(n));
            for y in 0..rows {
                let word = self.pair(y)[1 + x][y % 2];
                for (part, bits) in word.parts().iter().enumerate() {
                    population += u64::from(part * rows + y < height)
                        * u64::from((bits & lanes).count_ones());
                }
            }
        }
        population
    }

    #[inline(always)]
    fn advance(&mut self, kernel: &dyn Kernel<W>, generations: u64) {
        let Shape { n, rows, width, height, wraps } = self.shape;
        let (pair_len, if_wraps) = (n + 2, W::filled(wraps));
        let only_part = |only: usize| W::from_fn(|part| if part == only { u64::MAX } else { 0 });
        let from_part =
            |name: &dyn Fn(usize) -> usize| W::from_fn(|part| W::part_name(name(part) % W::PARTS));
        // Where the board's last row and last column are.
        let (last_part, last_row) = ((height - 1) / rows, (height - 1) % rows);
        let (last_lane, last_word) = (((width - 1) / n) as u32, (width - 1) % n);
        let (top_part, bottom_part) = (only_part(0), only_part(last_part));
        let (previous, next) =
            (from_part(&|part| part + W::PARTS - 1), from_part(&|part| part + 1));
        let (first, last) = (from_part(&|_| 0), from_part(&|_| last_part));
        let (first_bit, last_bit) = (W::splat(1) & if_wraps, W::splat(1 << last_lane));
        let at = |x: usize, y: usize| (y / 2 * pair_len + x, y % 2);
        for _ in 0..generations {
            let pairs = &mut *self.pairs;
            for x in 1..=n {
                let word = |(index, side): (usize, usize)| pairs[index][side];
                let (top, bottom, end) =
                    (word(at(x, 0)), word(at(x, rows - 1)), word(at(x, last_row)));
                // Each row moves down by one, which makes room for the ghost above.
                let mut carried = bottom.permute(previous).and_not(top_part)
                    | (end.permute(last) & top_part & if_wraps);
                for pair in pairs[x..].iter_mut().step_by(pair_len) {
                    (*pair, carried) = ([carried, pair[0]], pair[1]);
                }
                let (below, after_end) = (at(x, rows + 1), at(x, last_row + 2));
                pairs[below.0][below.1] = top.permute(next);
                let ghost = &mut pairs[after_end.0][after_end.1];
                *ghost = ghost.and_not(bottom_part) | (top.permute(first) & bottom_part & if_wraps);
            }
            for pair in pairs.chunks_exact_mut(pair_len) {
                for side in [0, 1] {
                    let (start, end) = (pair[1][side], pair[1 + last_word][side]);
                    pair[0][side] =
                        pair[n][side].shift_left(1) | (end.shift_right(last_lane) & first_bit);
                    pair[n + 1][side] = start.shift_right(1);
                    let ghost = &mut pair[2 + last_word][side];
                    *ghost = ghost.and_not(last_bit) | (start & first_bit).shift_left(last_lane);
                }
            }
            kernel.step_pairs(pairs, pair_len);
        }
    }
}
