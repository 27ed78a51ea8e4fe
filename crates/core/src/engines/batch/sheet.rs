//! A *sheet* is a grid with one word for each cell, where each bit belongs to a different board.
//! It is surrounded by *ghost* words, which stand for the cells beyond the edges.
//!
//! The kernel writes each new row over the old row above it. So the rows slide up by one in every
//! generation, and are moved back down once the spare rows at the top are used up.

use crate::engines::dense::kernel::DenseKernel;
use crate::simd::Word;
use crate::system::memory::AlignedWords;
use crate::{Result, Topology};
use std::marker::PhantomData;

/// The number of spare row pairs above a board, into which it slides by one row each generation as
/// it is updated in place. More would take space in the cache, and fewer would take more time for
/// moving the rows back.
const SPARE_PAIRS: usize = 12;

/// Returns the index of the `u64` for board number `lane` in a block of 64 SIMD words that is
/// viewed as a slice of `u64`s. Transposing the block turns that `u64` into the board's bit of each
/// word.
pub(super) fn lane_offset<W: Word>(lane: usize) -> usize {
    lane % 64 * W::PARTS + lane / 64
}

/// The size in cells of the boards that are advanced together, which determines where each cell's
/// word is. Rows are stored in pairs, with the words of the two rows alternating, as the kernel
/// requires.
#[derive(Clone, Copy)]
pub(super) struct SheetShape {
    pub width: usize,
    pub height: usize,
}

impl SheetShape {
    /// Returns the number of words in a pair of rows, including those for the cells just beyond the
    /// left and right edges.
    fn pair_words(self) -> usize {
        2 * (self.width + 2)
    }

    /// Returns the index of the word at `column` and `row`, both of which count from the border
    /// just outside the board.
    fn index(self, column: usize, row: usize) -> usize {
        row / 2 * self.pair_words() + 2 * column + row % 2
    }

    /// Returns the number of row pairs that hold a board and the rows just above and below it, if
    /// the row above is row `top` (0 or 1) of the first pair.
    fn pairs(self, top: usize) -> usize {
        // The kernel does not advance the last pair, so one more is needed after an odd row.
        (top + self.height).div_ceil(2) + 1
    }
}

/// The topology, as lists that say how to fill the *ghost* words, which stand for the cells just
/// outside the board.
///
/// Word indices count from the start of the pair that holds the upper ghosts. Those may be in
/// either row of the pair, so each list has a version for row 0 and one for row 1.
pub(super) struct Ghosts {
    /// The cells just outside the board that copy a cell inside it, as (destination, source)
    /// indices.
    copies: [Vec<(u32, u32)>; 2],
    /// The indices of the cells just outside the board that are always dead.
    dead: [Vec<u32>; 2],
}

impl Ghosts {
    pub fn new(shape: SheetShape, topology: Topology) -> Self {
        let (width, height) = (shape.width as i64, shape.height as i64);
        let above_and_below =
            [-1, height].into_iter().flat_map(|y| (-1..=width).map(move |x| (x, y)));
        let ring = above_and_below.chain((0..height).flat_map(|y| [(-1, y), (width, y)]));
        let (mut copies, mut dead): ([Vec<_>; 2], [Vec<_>; 2]) = Default::default();
        for ((x, y), top) in ring.flat_map(|place| [(place, 0), (place, 1)]) {
            let index =
                |x: i64, y: i64| shape.index((x + 1) as usize, (y + 1) as usize + top) as u32;
            match topology.cell_seen_at(x, y, width, height) {
                Some(seen) => copies[top].push((index(x, y), index(seen.0 as i64, seen.1 as i64))),
                None => dead[top].push(index(x, y)),
            }
        }
        Self { copies, dead }
    }
}

/// A grid of words that holds one board in each bit position.
pub(super) struct Sheet<W> {
    memory: AlignedWords,
    shape: SheetShape,
    /// The row of `memory` that now holds the cells just above the board. It falls by one each
    /// generation.
    top: usize,
    word: PhantomData<W>,
}

impl<W: Word> Sheet<W> {
    /// Allocates a grid of words with an empty board in each bit position. Fails if there is not
    /// enough memory, or its words could not be indexed by a `u32`.
    pub fn new(shape: SheetShape) -> Result<Self> {
        let words = (SPARE_PAIRS + shape.pairs(1)) as u128 * 2 * (shape.width as u128 + 2);
        let purpose = format!("a batch of {}x{} boards", shape.width, shape.height);
        if words > u32::MAX.into() {
            return Err(crate::Error::out_of_memory(
                &purpose,
                words * size_of::<W>() as u128,
                None,
            ));
        }
        let memory = AlignedWords::zeroed(words * W::PARTS as u128, &purpose)?;
        Ok(Self { memory, shape, top: 2 * SPARE_PAIRS, word: PhantomData })
    }

    #[inline(always)]
    fn words(&mut self) -> &mut [W] {
        let memory = self.memory.get();
        let whole = memory.len() / W::PARTS * W::PARTS;
        bytemuck::cast_slice_mut(&mut memory[..whole])
    }

    /// Returns a slice whose elements at even indices are the cells of row `y`. The odd ones belong
    /// to another row.
    #[inline(always)]
    pub fn row(&mut self, y: usize) -> &mut [W] {
        let (start, length) = (self.shape.index(1, self.top + 1 + y), 2 * self.shape.width);
        &mut self.words()[start..][..length]
    }

    /// Replaces the contents of `cells` with the word of each cell, row by row.
    #[inline(always)]
    pub fn copy_cells(&mut self, cells: &mut Vec<W>) {
        let SheetShape { width, height } = self.shape;
        cells.resize(width * height, W::splat(0));
        for (y, row) in cells.chunks_exact_mut(width).enumerate() {
            for (cell, [word, _]) in row.iter_mut().zip(self.row(y).as_chunks().0) {
                *cell = *word;
            }
        }
    }

    /// Fills in the cells just outside the edges, and advances every board by one generation.
    #[inline(always)]
    pub fn step(&mut self, ghosts: &Ghosts, kernel: &dyn DenseKernel<W>) {
        let (shape, pair_words) = (self.shape, self.shape.pair_words());
        if self.top == 0 {
            self.words().copy_within(..shape.pairs(0) * pair_words, SPARE_PAIRS * pair_words);
            self.top = 2 * SPARE_PAIRS;
        }
        let (first_pair, top) = (self.top / 2, self.top % 2);
        let words = &mut self.words()[first_pair * pair_words..][..shape.pairs(top) * pair_words];
        for &(ghost, source) in &ghosts.copies[top] {
            words[ghost as usize] = words[source as usize];
        }
        for &ghost in &ghosts.dead[top] {
            words[ghost as usize] = W::splat(0);
        }
        kernel.step_pairs(words.as_chunks_mut().0, shape.width + 2);
        self.top -= 1;
    }
}
