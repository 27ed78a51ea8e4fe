//! Chooses each cell of a board independently with a given probability, at a cost that does not
//! depend on how many digits the probability has.
//!
//! A cell is chosen if either of two cheap methods chooses it:
//!
//! 1. Each cell draws a number of six bits, which gives the probability rounded down to sixty-fourths.
//!    The bits come in *planes*, one word for 64 cells, so the comparison is a few logic gates.
//! 2. The small remainder comes from *points* that are scattered over each block of 64x64 cells. Their
//!    number has a Poisson distribution, and that makes the cells exactly independent.
//!
//! A small probability needs only the points. For one above a half, the cells that are left out are
//! drawn instead.

use super::philox::{Philox, generate_one};
use crate::simd::{MOST_PARTS, Word};
use std::ops::Range;
use std::sync::Arc;

/// The width and height of the blocks of cells whose random choices are drawn together.
pub(crate) const BLOCK_SIDE: usize = 64;
/// The fewest sixty-fourths of probability for which every cell draws a number. Below that,
/// scattering points is quicker.
const FEWEST_SIXTY_FOURTHS: u64 = 4;
/// The highest probability at which listing the chosen cells is quicker than making a mask of them.
const HIGHEST_RARE_PROBABILITY: f64 = 1e-3;
/// The number of terms of the Poisson distribution that are added up. That distribution gives the number of
/// random cells to choose in a block of 64x64, which is at most 265 on average. So later terms are far below the
/// precision of a float.
const POISSON_TERMS: usize = 512;
/// The low byte of the generator's counter when it draws a block's number of points. The values below
/// it draw the cells' six-bit numbers, and those above it draw the points.
const COUNT_INDEX: u64 = 3;

/// A probability, split into the whole sixty-fourths that are decided by a random number for each
/// cell, and the remainder that is decided by scattering random points over a block of cells.
struct SplitProbability {
    probability: f64,
    /// Whether the probability is over a half, so that the other fields describe 1 minus it.
    is_complement: bool,
    sixty_fourths: u64,
    /// The cumulative distribution of the number of points in a block, times 2^53.
    count_thresholds: Vec<u64>,
}

impl SplitProbability {
    /// Splits `probability`. Only the four basic operations are used, because a library's logarithm
    /// may round differently on another machine.
    fn new(probability: f64) -> Self {
        let is_complement = probability > 0.5;
        let smaller = if is_complement { 1.0 - probability } else { probability };
        let sixty_fourths = (64.0 * smaller) as u64;
        let sixty_fourths = if sixty_fourths < FEWEST_SIXTY_FOURTHS { 0 } else { sixty_fourths };
        let rounded = sixty_fourths as f64 / 64.0;
        let remainder = (smaller - rounded) / (1.0 - rounded);
        // The mean number of points on a cell is -ln(1 - remainder), which this series gives.
        let series = (1..=16).rev().fold(0.0, |sum, k| remainder * (1.0 / f64::from(k) + sum));
        let mean = (BLOCK_SIDE * BLOCK_SIDE) as f64 * series;
        let (mut term, mut total, mut sums) = (1.0, 1.0, vec![1.0]);
        for count in 1..POISSON_TERMS {
            term *= mean / count as f64;
            if total + term == total {
                break;
            }
            total += term;
            sums.push(total);
        }
        let threshold = |sum: f64| (sum / total * (1u64 << 53) as f64).ceil() as u64;
        let count_thresholds = sums.into_iter().map(threshold).collect();
        Self { probability, is_complement, sixty_fourths, count_thresholds }
    }

    /// Returns the number of points to scatter over a block, given 64 `random` bits.
    #[inline(always)]
    fn count(&self, random: u64) -> usize {
        let is_reached = |&threshold: &u64| threshold <= random >> 11;
        // With rare noise most blocks have no points, which one comparison shows.
        if !is_reached(&self.count_thresholds[0]) {
            return 0;
        }
        self.count_thresholds.partition_point(is_reached)
    }
}

/// A random set of cells for each generation, which holds each cell independently with one probability.
///
/// The board is divided into blocks of 64x64 cells, from its top left corner. A `column` is the x of
/// a block divided by 64, and a `stripe` is its y divided by 64.
#[derive(Clone)]
pub(crate) struct RandomCells {
    key: u64,
    split: Arc<SplitProbability>,
}

/// Returns the random number generator's counter for this `generation`, with `row` and `column_and_index`
/// as its last two numbers.
#[inline(always)]
fn counter<W: Word>(generation: u64, row: W, column_and_index: W) -> [W; 4] {
    [W::splat(generation), W::splat(generation >> 32), row, column_and_index]
}

impl RandomCells {
    /// Creates the set for `seed`. Sets that differ in `purpose` or `probability` are independent. If
    /// `earlier` has the same probability, its table is shared.
    pub(super) fn new(probability: f64, seed: u64, purpose: u64, earlier: &Option<Self>) -> Self {
        let bits = probability.to_bits();
        let split = match earlier {
            Some(earlier) if earlier.split.probability == probability => earlier.split.clone(),
            _ => Arc::new(SplitProbability::new(probability)),
        };
        Self { key: generate_one(seed, [bits, bits >> 32, purpose, 0])[0], split }
    }

    /// Returns whether so few cells are chosen that [`Self::list`] should be used.
    pub fn is_rare(&self) -> bool {
        self.split.probability <= HIGHEST_RARE_PROBABILITY
    }

    /// Sets the `rows` of `block` to the chosen cells of one block of 64x64, with the leftmost cell in
    /// the lowest bit. Its other rows are left with arbitrary contents.
    #[inline(always)]
    pub fn fill_block<W: Word>(
        &self,
        generation: u64,
        (column, stripe): (usize, usize),
        rows: Range<usize>,
        block: &mut [u64; BLOCK_SIDE],
    ) {
        let philox = Philox::<W>::new(self.key);
        let column = (column as u64) << 8;
        // The count takes long to arrive, so it is started before the work that does not need it.
        let place = [generation, generation >> 32, stripe as u64, column | COUNT_INDEX];
        let count = self.split.count(generate_one(self.key, place)[0]);
        let sixty_fourths = self.split.sixty_fourths;
        if sixty_fourths == 0 {
            block.fill(0);
        } else {
            let part_numbers = W::from_fn(|part| part as u64);
            let mut digits = [part_numbers; 6];
            for (place, digit) in digits.iter_mut().enumerate() {
                *digit = W::filled(sixty_fourths >> place & 1 == 1);
            }
            for first in (rows.start / W::PARTS * W::PARTS..rows.end).step_by(W::PARTS) {
                let y = W::splat((BLOCK_SIDE * stripe + first) as u64) | part_numbers;
                let high = counter(generation, y, W::splat(column | 2));
                // The four low bits of a cell's number cannot matter if the probability has none.
                let chosen = if sixty_fourths.is_multiple_of(16) {
                    carry_of_sum(philox.generate([high]).as_flattened(), &digits[4..])
                } else {
                    let low = counter(generation, y, W::splat(column));
                    let middle = counter(generation, y, W::splat(column | 1));
                    carry_of_sum(philox.generate([low, middle, high]).as_flattened(), &digits)
                };
                block[first..][..W::PARTS].copy_from_slice(chosen.parts());
            }
        }
        scatter(&philox, generation, (column, stripe), count, |cell| {
            block[cell / 64] |= 1 << (cell % 64);
        });
        if self.split.is_complement {
            block.iter_mut().for_each(|row| *row = !*row);
        }
    }

    /// Appends the x and y of each chosen cell in some blocks of 64x64 to `cells`, once each. The blocks
    /// are the `columns` of one `stripe`. The set must be [rare](Self::is_rare).
    #[inline(always)]
    pub fn list<W: Word>(
        &self,
        generation: u64,
        (columns, stripe): (Range<usize>, usize),
        cells: &mut Vec<(usize, usize)>,
    ) {
        debug_assert!(self.is_rare());
        let philox = Philox::<W>::new(self.key);
        let offsets = W::from_fn(|part| (part as u64) << 8 | COUNT_INDEX);
        for first in (columns.start / W::PARTS * W::PARTS..columns.end).step_by(W::PARTS) {
            let places = W::splat((first as u64) << 8) | offsets;
            let [[random, _]] =
                philox.generate([counter(generation, W::splat(stripe as u64), places)]);
            for (column, &random) in (first..).zip(random.parts()) {
                let count = self.split.count(random);
                if count == 0 || !columns.contains(&column) {
                    continue;
                }
                let earlier = cells.len();
                scatter(&philox, generation, ((column as u64) << 8, stripe), count, |cell| {
                    let cell = (BLOCK_SIDE * column + cell % 64, BLOCK_SIDE * stripe + cell / 64);
                    if !cells[earlier..].contains(&cell) {
                        cells.push(cell);
                    }
                });
            }
        }
    }
}

/// Adds two binary numbers in each bit position, given their digits from the lowest, and returns the
/// carry out of the highest digit.
#[inline(always)]
fn carry_of_sum<W: Word>(one: &[W], other: &[W]) -> W {
    let mut carry = W::splat(0);
    for (&one, &other) in one.iter().zip(other) {
        carry = (one & other) | (carry & (one | other));
    }
    carry
}

/// Draws `count` random cells of a block of 64x64, perhaps with repeats, and calls `visit` with 64y + x
/// for each. `stripe` is the block's row among the blocks, and `column` is 256 times its column, which leaves
/// the low byte to number the draws.
#[inline(always)]
fn scatter<W: Word>(
    philox: &Philox<W>,
    generation: u64,
    (column, stripe): (u64, usize),
    count: usize,
    mut visit: impl FnMut(usize),
) {
    /// The number of 16-bit points in the 128 bits of one counter.
    const POINTS: usize = 8;
    /// The number of words of counters that are worked on at once.
    const WORDS: usize = 3;
    for first in (0..count).step_by(POINTS * W::PARTS * WORDS) {
        let mut counters = [[W::splat(0); 4]; WORDS];
        for (word, counter_word) in counters.iter_mut().enumerate() {
            let index = COUNT_INDEX + 1 + (first / POINTS + word * W::PARTS) as u64;
            let places = W::from_fn(|part| column | (index + part as u64));
            *counter_word = counter(generation, W::splat(stripe as u64), places);
        }
        let mut points = [[[0; 8]; 2]; WORDS * MOST_PARTS];
        for (points, [low, high]) in points.chunks_mut(W::PARTS).zip(philox.generate(counters)) {
            for (part, both) in points.iter_mut().enumerate() {
                *both = [low.parts()[part].to_le_bytes(), high.parts()[part].to_le_bytes()];
            }
        }
        let points = points.as_flattened().as_flattened().as_chunks().0;
        for &point in &points[..(count - first).min(POINTS * W::PARTS * WORDS)] {
            visit(usize::from(u16::from_le_bytes(point)) % (BLOCK_SIDE * BLOCK_SIDE));
        }
    }
}
