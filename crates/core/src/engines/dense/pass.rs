//! Advances one tile by all the generations of a pass, streaming its rows through a window.
//!
//! The work goes in rounds. A round loads a batch of row pairs from the board, gives each
//! generation a *turn* at advancing a batch, and stores the batch that has reached the last
//! generation. Start reading at `TileRun::stream_rows`.

use super::kernel::DenseKernel;
use super::layout::RowConverter;
use super::noisy_rows::PlacedNoise;
use super::piece::OpenPiece;
use super::rare_flips::TileFlips;
use super::tally::TileTally;
use super::tile::DenseTile;
use super::window::{PairRing, TileWindow};
use crate::Observer;
use crate::simd::Word;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The settings and the population counters that all tiles share during one pass: a trip through
/// the board that advances it by several generations.
pub(super) struct PassContext<'a, W> {
    pub kernel: &'a dyn DenseKernel<W>,
    pub observer: &'a dyn Observer,
    /// The random flips, placed at the generation at which this trip through the board starts.
    pub noise: PlacedNoise<'a>,
    /// The number of generations that this trip through the board advances.
    pub depth: usize,
    /// The number of row pairs that are advanced by one generation before work moves on to the next
    /// generation.
    pub batch: usize,
    /// The progress to report for each `u64` that is stored, in generations of the whole board.
    pub progress_per_word: f64,
    /// The generations whose population is wanted, in ascending order, counted from the start of
    /// this trip through the board. Each comes with the sum of the finished tiles' populations.
    pub samples: Vec<(usize, AtomicU64)>,
    /// The rows of the board whose live cells count towards a population.
    pub counted_rows: Range<usize>,
}

impl<W: Word> PassContext<'_, W> {
    /// Advances `pieces`, the rectangles of the board that make up `tile`, in place by `depth`
    /// generations, and adds their populations to `samples`. `window` is the calling thread's
    /// scratch buffer.
    pub fn run(&self, tile: &DenseTile<W>, pieces: Vec<OpenPiece<'_>>, window: &mut TileWindow<W>) {
        let mut run = TileRun::new(self, tile, pieces, window);
        for &(generation, _) in &self.samples {
            run.populations[generation] = Some(0);
        }
        W::enabled(
            #[inline(always)]
            || run.stream_rows(),
        );
        for (generation, sum) in &self.samples {
            sum.fetch_add(run.populations[*generation].unwrap_or(0), Relaxed);
        }
    }
}

/// The working state of one tile while a thread advances it by several generations.
pub(super) struct TileRun<'a, 'board, W> {
    pass: &'a PassContext<'a, W>,
    tile: &'a DenseTile<W>,
    pieces: Vec<OpenPiece<'board>>,
    pub ring: PairRing<'a, W>,
    converter: RowConverter<W>,
    /// The counter of the tile's live cells, or `None` if no population is wanted in these
    /// generations.
    tally: Option<TileTally<W>>,
    /// The live cells counted so far in this tile, indexed by generation. `None` for a generation
    /// that is not sampled.
    populations: Vec<Option<u64>>,
    /// The random flips in this tile, or `None` without noise.
    flips: Option<TileFlips<'a>>,
}

impl<'a, 'board, W: Word> TileRun<'a, 'board, W> {
    pub fn new(
        pass: &'a PassContext<'a, W>,
        tile: &'a DenseTile<W>,
        pieces: Vec<OpenPiece<'board>>,
        window: &'a mut TileWindow<W>,
    ) -> Self {
        Self {
            pass,
            tile,
            flips: TileFlips::new(pass.noise, pass.depth, pieces.len()),
            pieces,
            ring: window.ring(tile.row_len),
            converter: RowConverter::new(),
            tally: (!pass.samples.is_empty()).then(|| tile.tally(&pass.counted_rows)),
            populations: vec![None; pass.samples.last().map_or(0, |(last, _)| last + 1)],
        }
    }

    /// Swaps the buffer of rows and the rectangles of the board with those of another bit plane.
    #[inline(always)]
    pub fn swap_plane(&mut self, ring: &mut PairRing<'a, W>, pieces: &mut Vec<OpenPiece<'board>>) {
        std::mem::swap(&mut self.ring, ring);
        std::mem::swap(&mut self.pieces, pieces);
    }

    /// Streams the whole tile through the cache-sized ring buffer. Each iteration loads a batch of
    /// rows, advances one batch at each generation, and stores the batch that has reached the last
    /// generation.
    #[inline(always)]
    fn stream_rows(&mut self) {
        let PassContext { depth, batch, .. } = *self.pass;
        let pairs = self.tile.height.div_ceil(2) + depth;
        for start in (0..pairs).step_by(batch) {
            let end = pairs.min(start + batch);
            let finished = start.saturating_sub(depth)..end.saturating_sub(depth);
            for generation in 0..end.min(depth + 1) {
                // Each generation is a row shorter at both ends, and trails by one pair.
                let due = start.saturating_sub(generation)..end - generation;
                let turn = self.clip_to_board(generation, due);
                if turn.is_empty() {
                    continue;
                }
                if generation == 0 {
                    self.load(turn.clone());
                } else {
                    self.step(turn.clone());
                }
                self.clear_dead_rows(generation, &turn);
                let first_row = self.first_row(generation);
                if let (Some(flips), Some(step)) = (&mut self.flips, generation.checked_sub(1)) {
                    flips.apply(self.tile, &self.pieces, &mut self.ring, step, (first_row, &turn));
                }
                if let Some(Some(population)) = self.populations.get_mut(generation)
                    && let Some(tally) = &self.tally
                {
                    *population += tally.count(&mut self.ring, turn, first_row);
                }

                // The last turns each prefetch one row: in alternation, one that is about to be
                // stored and one that the next batch will load. The wait for memory then overlaps
                // the kernel.
                let turns_left = depth - generation;
                if turns_left < 4 * batch {
                    let first = if turns_left % 2 == 0 {
                        2 * finished.start as isize
                    } else {
                        self.first_row(0) + 2 * end as isize
                    };
                    for piece in &mut self.pieces {
                        piece.prefetch(first + turns_left as isize / 2);
                    }
                }
            }
            self.store(finished);
        }
    }

    /// Returns the row that the first pair of rows starts with at `generation`, counted from the
    /// top of each of the tile's rectangles. Negative rows lie above the rectangle.
    #[inline(always)]
    fn first_row(&self, generation: usize) -> isize {
        generation as isize - self.pass.depth as isize
    }

    /// Returns the range `pairs` without the row pairs that, at `generation`, lie wholly beyond the
    /// dead rows that border a plane.
    #[inline(always)]
    pub fn clip_to_board(&self, generation: usize, pairs: Range<usize>) -> Range<usize> {
        let place = |y: isize| (y - self.first_row(generation)).max(0) as usize;
        let rows = &self.tile.relevant_rows;
        pairs.start.max(place(rows.start) / 2)..pairs.end.min(place(rows.end).div_ceil(2))
    }

    /// Advances the row pairs numbered `pairs` by one generation, and refreshes the words that hold
    /// the neighbours beyond their ends.
    #[inline(always)]
    pub fn step(&mut self, mut pairs: Range<usize>) {
        let (pair_len, ends) = (self.ring.pair_len, self.tile.ends);
        while !pairs.is_empty() {
            let run = self.ring.take_run(&mut pairs);
            self.pass.kernel.step_pairs(run, pair_len);
            let stepped = run.len() - pair_len;
            for pair in run[..stepped].chunks_exact_mut(pair_len) {
                ends.refresh(pair);
            }
        }
    }

    /// Clears the rows just above and below a plane, where they fall within `pairs` at
    /// `generation`. While they stay dead, what lies beyond them cannot affect the board.
    #[inline(always)]
    pub fn clear_dead_rows(&mut self, generation: usize, pairs: &Range<usize>) {
        for &(y, parts) in &self.tile.dead_rows {
            if let Ok(place) = usize::try_from(y - self.first_row(generation))
                && pairs.contains(&(place / 2))
            {
                for both in self.ring.pair(place / 2) {
                    both[place % 2] = both[place % 2].and_not(parts);
                }
            }
        }
    }

    /// Reads the row pairs numbered `pairs` from the board and from the saved cells around the
    /// tile, and puts them in the ring buffer in the kernel's bit order.
    #[inline(always)]
    pub fn load(&mut self, pairs: Range<usize>) {
        let top = self.first_row(0);
        let piece_len = self.tile.row_len * self.tile.parts_per_piece;
        for number in pairs {
            let pair = self.ring.pair(number);
            for side in 0..2 {
                let y = top + (2 * number + side) as isize;
                for (index, piece) in self.pieces.iter_mut().enumerate() {
                    piece.read(y, &mut self.converter.flat[index * piece_len..]);
                }
                self.converter.interleave(&mut pair[1..=self.tile.row_len], side);
            }
            self.tile.ends.refresh(pair);
        }
    }

    /// Converts the finished row pairs numbered `pairs` to the board's own bit order, writes them
    /// to the board, and reports the progress.
    #[inline(always)]
    pub fn store(&mut self, pairs: Range<usize>) {
        let piece_len = self.tile.row_len * self.tile.parts_per_piece;
        let mut words = 0;
        for number in pairs {
            let pair = &self.ring.pair(number)[1..=self.tile.row_len];
            for side in 0..2 {
                self.converter.deinterleave(pair, side);
                let y = (2 * number + side) as isize;
                for (index, piece) in self.pieces.iter_mut().enumerate() {
                    words += piece.write(y, &self.converter.flat[index * piece_len..]);
                }
            }
        }
        self.pass.observer.progressed(words as f64 * self.pass.progress_per_word);
    }
}
