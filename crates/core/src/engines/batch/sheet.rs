//! One word for each cell, inside a ring of *ghost* words that stand for the cells beyond the edges.
//!
//! The kernel writes each new row over the old row above it. So the rows slide up by one in every
//! generation, and are moved back down once the spare rows at the top are used up.

use crate::engines::dense::kernel::Kernel;
use crate::simd::Word;
use crate::system::memory::AlignedWords;
use crate::{Result, Topology};
use std::marker::PhantomData;

/// Pairs of spare rows. More would take room in the cache, and fewer more time for moving.
const SPARE_PAIRS: usize = 12;

/// Where the words of a sheet are. Rows are stored two by two, word beside word, as the kernel wants.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub width: usize,
    pub height: usize,
}

impl Shape {
    /// The words in a pair of rows.
    fn pair_words(self) -> usize {
        2 * (self.width + 2)
    }

    /// The index of the word in `column` of `row`, both of which count the ghosts.
    fn index(self, column: usize, row: usize) -> usize {
        row / 2 * self.pair_words() + 2 * column + row % 2
    }

    /// The pairs that hold a board and its ghosts, if the upper ghosts are in row `top` of the first.
    fn pairs(self, top: usize) -> usize {
        // The kernel does not advance the last pair, so one more is needed after an odd row.
        (top + self.height).div_ceil(2) + 1
    }
}

/// What to copy into each ghost, counted from the pair that holds the upper ghosts.
pub(super) struct Ghosts {
    /// There is a list for each of the pair's two rows that they may be in. Without a source, a ghost is dead.
    copies: [Vec<(u32, u32)>; 2],
    dead: [Vec<u32>; 2],
}

impl Ghosts {
    pub fn new(shape: Shape, topology: Topology) -> Self {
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

pub(super) struct Sheet<W> {
    memory: AlignedWords,
    shape: Shape,
    /// The row that holds the upper ghosts.
    top: usize,
    word: PhantomData<W>,
}

impl<W: Word> Sheet<W> {
    pub fn new(shape: Shape) -> Result<Self> {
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

    /// The cells of a row are every second word of this.
    #[inline(always)]
    pub fn row(&mut self, y: usize) -> &mut [W] {
        let (start, length) = (self.shape.index(1, self.top + 1 + y), 2 * self.shape.width);
        &mut self.words()[start..][..length]
    }

    #[inline(always)]
    pub fn step(&mut self, ghosts: &Ghosts, kernel: &dyn Kernel<W>) {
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
