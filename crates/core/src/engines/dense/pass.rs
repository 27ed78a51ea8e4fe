//! Takes one tile through a window.

use super::kernel::Kernel;
use super::layout::Converter;
use super::piece::OpenPiece;
use super::tally::Tally;
use super::tile::Tile;
use super::window::{Ring, Window};
use crate::Observer;
use crate::simd::Word;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// What all tiles of a pass have in common.
pub(super) struct Pass<'a, W> {
    pub kernel: &'a dyn Kernel<W>,
    pub observer: &'a dyn Observer,
    /// Generations.
    pub depth: usize,
    /// Pairs of rows that each generation does in one turn.
    pub batch: usize,
    /// The progress, in generations of the whole board, that one finished `u64` stands for.
    pub progress_per_word: f64,
    /// The generations to count, in order, each with the population that tiles have added up so far.
    pub samples: Vec<(usize, AtomicU64)>,
    pub counted_rows: Range<usize>,
}

impl<W: Word> Pass<'_, W> {
    pub fn run(&self, tile: &Tile<W>, pieces: Vec<OpenPiece<'_>>, window: &mut Window<W>) {
        let mut run = TileRun {
            pass: self,
            tile,
            pieces,
            ring: window.ring(tile.row_len),
            converter: Converter::new(),
            tally: (!self.samples.is_empty()).then(|| tile.tally(&self.counted_rows)),
            populations: vec![None; self.samples.last().map_or(0, |(last, _)| last + 1)],
        };
        self.samples.iter().for_each(|&(generation, _)| run.populations[generation] = Some(0));
        W::enabled(
            #[inline(always)]
            || run.go(),
        );
        for (generation, sum) in &self.samples {
            sum.fetch_add(run.populations[*generation].unwrap_or(0), Relaxed);
        }
    }
}

/// One tile, while a thread takes it through a pass.
struct TileRun<'a, 'board, W> {
    pass: &'a Pass<'a, W>,
    tile: &'a Tile<W>,
    pieces: Vec<OpenPiece<'board>>,
    ring: Ring<'a, W>,
    converter: Converter<W>,
    tally: Option<Tally<W>>,
    /// By generation: the tile's live cells so far, if they are wanted.
    populations: Vec<Option<u64>>,
}

impl<W: Word> TileRun<'_, '_, W> {
    /// Loads a batch of rows, gives each generation its turn, and stores the batch that comes out.
    #[inline(always)]
    fn go(&mut self) {
        let Pass { depth, batch, .. } = *self.pass;
        let pairs = self.tile.height.div_ceil(2) + depth;
        for start in (0..pairs).step_by(batch) {
            let end = pairs.min(start + batch);
            let finished = start.saturating_sub(depth)..end.saturating_sub(depth);
            for generation in 0..end.min(depth + 1) {
                // Each generation is a row shorter at both ends, and trails by one pair.
                let turn =
                    self.relevant(generation, start.saturating_sub(generation)..end - generation);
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
                if let Some(Some(population)) = self.populations.get_mut(generation)
                    && let Some(tally) = &self.tally
                {
                    *population += tally.count(&mut self.ring, turn, first_row);
                }

                // The last turns each prefetch one row: in alternation, one that is about to be stored
                // and one that the next batch will load. The wait for memory then overlaps the kernel.
                let turns_left = depth - generation;
                if turns_left < 4 * batch {
                    let first = if turns_left % 2 == 0 {
                        2 * finished.start as isize
                    } else {
                        self.first_row(0) + 2 * end as isize
                    };
                    self.pieces
                        .iter_mut()
                        .for_each(|piece| piece.prefetch(first + turns_left as isize / 2));
                }
            }
            self.store(finished);
        }
    }

    /// The row of a piece that is first in the ring at `generation`.
    #[inline(always)]
    fn first_row(&self, generation: usize) -> isize {
        generation as isize - self.pass.depth as isize
    }

    /// Leaves out the pairs that are wholly beyond the edges of a plane.
    #[inline(always)]
    fn relevant(&self, generation: usize, pairs: Range<usize>) -> Range<usize> {
        let place = |y: isize| (y - self.first_row(generation)).max(0) as usize;
        let rows = &self.tile.relevant_rows;
        pairs.start.max(place(rows.start) / 2)..pairs.end.min(place(rows.end).div_ceil(2))
    }

    #[inline(always)]
    fn step(&mut self, mut pairs: Range<usize>) {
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

    /// Keeps the rows next to a plane dead. What lies beyond them then cannot matter.
    #[inline(always)]
    fn clear_dead_rows(&mut self, generation: usize, pairs: &Range<usize>) {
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

    #[inline(always)]
    fn load(&mut self, pairs: Range<usize>) {
        let (top, piece_len) = (self.first_row(0), self.tile.row_len * self.tile.parts_per_piece);
        for number in pairs {
            let pair = self.ring.pair(number);
            for side in 0..2 {
                for (index, piece) in self.pieces.iter_mut().enumerate() {
                    piece.read(
                        top + (2 * number + side) as isize,
                        &mut self.converter.flat[index * piece_len..],
                    );
                }
                self.converter.interleave(&mut pair[1..=self.tile.row_len], side);
            }
            self.tile.ends.refresh(pair);
        }
    }

    #[inline(always)]
    fn store(&mut self, pairs: Range<usize>) {
        let piece_len = self.tile.row_len * self.tile.parts_per_piece;
        let mut words = 0;
        for number in pairs {
            let pair = &self.ring.pair(number)[1..=self.tile.row_len];
            for side in 0..2 {
                self.converter.deinterleave(pair, side);
                for (index, piece) in self.pieces.iter_mut().enumerate() {
                    words += piece.write(
                        (2 * number + side) as isize,
                        &self.converter.flat[index * piece_len..],
                    );
                }
            }
        }
        self.pass.observer.progressed(words as f64 * self.pass.progress_per_word);
    }
}
