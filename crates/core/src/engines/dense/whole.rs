//! Advances a board that is small enough to stay in the cache whole, in the interleaved
//! [`layout`](super::layout).
//!
//! The board is converted once for a call, and needs no halos. Each part of a word holds a band of
//! the rows, and each bit a lane of `n` consecutive cells. Before every generation, the *ghost*
//! cells just outside each band and lane are fetched from the adjacent one, by a permutation or a
//! shift.
//!
//! The last band and the last lane need not be full. What lies beyond the board there is computed
//! too, but is never used, since the row and the column next to the board are set afresh each time.

use super::kernel::DenseKernel;
use super::layout::RowConverter;
use crate::cells::board::clear_padding;
use crate::simd::Word;
use crate::system::memory::AlignedWords;
use crate::{Board, Observer, Result, Sampler, Topology};

/// The number of cell updates between two checks of whether the observer wants to stop.
const UPDATES_BETWEEN_POLLS: usize = 1 << 24;

/// The buffers for advancing a small board without tiles, in a bit order that needs no shifts.
pub(super) struct WholeBoard<W> {
    memory: AlignedWords,
    converter: Box<RowConverter<W>>,
    shape: WholeShape,
}

/// The dimensions of a small board, and of its copy in the inner loop's bit order.
#[derive(Clone, Copy)]
pub(super) struct WholeShape {
    width: usize,
    height: usize,
    /// Whether the board is a torus.
    wraps: bool,
    /// The number of words in a row, which is also the number of consecutive cells that share one
    /// bit position.
    pub n: usize,
    /// The number of rows in each of the horizontal bands that the board is cut into. Each `u64` of
    /// a SIMD word holds one band.
    pub rows: usize,
}

impl WholeShape {
    /// Lays out a board of `width` by `height` cells in SIMD words of `parts` `u64`s.
    pub fn new(width: usize, height: usize, topology: Topology, parts: usize) -> Self {
        let wraps = topology == Topology::Torus;
        Self { width, height, wraps, n: width.div_ceil(64), rows: height.div_ceil(parts) }
    }

    /// Returns the number of row pairs that hold one horizontal band of the board, with the row
    /// above it and the row below.
    pub fn pairs(self) -> usize {
        self.rows.div_ceil(2) + 1
    }
}

impl<W: Word> WholeBoard<W> {
    /// Allocates the buffers for `board`. `topology` must be a plane or a torus.
    pub fn new(board: &Board, topology: Topology) -> Result<Self> {
        let shape = WholeShape::new(board.width(), board.height(), topology, W::PARTS);
        let words = shape.pairs() * 2 * (shape.n + 2) * W::PARTS;
        Ok(Self {
            memory: AlignedWords::zeroed(words as u128, "a small board")?,
            converter: Box::new(RowConverter::new()),
            shape,
        })
    }

    /// Converts `board` to the inner loop's bit order, advances it until `generations` are done or
    /// `observer` stops the run, and converts it back. Returns the number of generations done.
    pub fn advance(
        &mut self,
        board: &mut Board,
        kernel: &dyn DenseKernel<W>,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> u64 {
        let shape = self.shape;
        let words = shape.pairs() * 2 * (shape.n + 2) * W::PARTS;
        let mut rows =
            WholeRows { pairs: bytemuck::cast_slice_mut(&mut self.memory.get()[..words]), shape };
        let between_polls = (UPDATES_BETWEEN_POLLS / (shape.width * shape.height)).max(1) as u64;
        let advance = |rows: &mut WholeRows<'_, W>, generations: u64| {
            let mut done = 0;
            while done < generations && !observer.should_stop() {
                let count = between_polls.min(generations - done);
                W::enabled(
                    #[inline(always)]
                    || rows.advance(kernel, count),
                );
                observer.progressed(count as f64);
                done += count;
            }
            (done, Ok(()))
        };
        let population = |rows: &mut WholeRows<'_, W>| {
            let count = W::enabled(
                #[inline(always)]
                || rows.population(),
            );
            Ok(count.into())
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

/// A small board's cells in the inner loop's bit order, with one horizontal band of the board in
/// each `u64` of a SIMD word. Between generations, row y of each band is in row y of `pairs`, which
/// is where the kernel leaves it.
struct WholeRows<'a, W> {
    pairs: &'a mut [[W; 2]],
    shape: WholeShape,
}

impl<W: Word> WholeRows<'_, W> {
    /// Returns the pair of rows that holds row `y` of each horizontal band of the board, with an
    /// extra word at each end for the neighbouring cells.
    #[inline(always)]
    fn pair(&mut self, y: usize) -> &mut [[W; 2]] {
        &mut self.pairs[y / 2 * (self.shape.n + 2)..][..self.shape.n + 2]
    }

    /// Fills the rows from `board`, converting them to the inner loop's bit order.
    #[inline(always)]
    fn load(&mut self, board: &Board, converter: &mut RowConverter<W>) {
        let WholeShape { n, rows, height, .. } = self.shape;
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

    /// Converts the rows back to the board's own bit order, and writes them to `board`.
    #[inline(always)]
    fn store(&mut self, board: &mut Board, converter: &mut RowConverter<W>) {
        let WholeShape { n, rows, width, .. } = self.shape;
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

    /// Returns the number of live cells, leaving out the padding beyond the board.
    #[inline(always)]
    fn population(&mut self) -> u64 {
        let WholeShape { n, rows, width, height, .. } = self.shape;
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

    /// Advances the rows by `generations`, filling in the neighbouring rows and columns before each
    /// one.
    #[inline(always)]
    fn advance(&mut self, kernel: &dyn DenseKernel<W>, generations: u64) {
        let WholeShape { n, rows, width, height, wraps } = self.shape;
        let pair_len = n + 2;
        let if_wraps = W::filled(wraps);
        let only_part = |only: usize| W::from_fn(|part| if part == only { u64::MAX } else { 0 });
        let from_part =
            |name: &dyn Fn(usize) -> usize| W::from_fn(|part| W::part_name(name(part) % W::PARTS));
        // Where the board's last row and last column are.
        let (last_part, last_row) = ((height - 1) / rows, (height - 1) % rows);
        let (last_lane, last_word) = (((width - 1) / n) as u32, (width - 1) % n);
        let (top_part, bottom_part) = (only_part(0), only_part(last_part));
        // Permutations that fetch the previous band, the next, the first and the last.
        let previous = from_part(&|part| part + W::PARTS - 1);
        let next = from_part(&|part| part + 1);
        let (first, last) = (from_part(&|_| 0), from_part(&|_| last_part));
        let (first_bit, last_bit) = (W::splat(1) & if_wraps, W::splat(1 << last_lane));
        let at = |x: usize, y: usize| (y / 2 * pair_len + x, y % 2);
        for _ in 0..generations {
            let pairs = &mut *self.pairs;
            // Set the ghost rows above and below each band.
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
            // Set the ghost columns to the left and right of each lane.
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
