//! Advances one tile: a rectangle of cells with a halo, in a buffer of its own.
//!
//! A generation works in place. Each new row overwrites an old one that no sum needs any more, and each new
//! cell lands `reach + 1` columns left of the old one, so that the sums read only rightwards. The halo is
//! used up on the way.

use super::rows::{deinterleave, fill_ghosts, interleave, shifted};
use super::sums::{SumRows, TakenRows, rows_of_buffers};
use super::world::{Beyond, World};
use crate::engines::ageing::{advance_ages, masks_of};
use crate::rule::range::decision::Decision;
use crate::rule::range::terms::{ROWS_ABOVE, SumPlan};
use crate::simd::Word;
use crate::{BitPlanes, MOST_PLANES, RangeRule, planes_for, prefetch};
use std::ops::Range;

/// The number of rows between two checks of whether a tile should be given up.
const ROWS_BETWEEN_CHECKS: usize = 64;

/// How many rows ahead a board's words are prefetched. A tile's rows lie too far apart in memory for the
/// processor to foresee them.
const PREFETCHED_ROWS: usize = 4;

/// The generations that tiles are advanced by.
pub(super) struct Generations<'a> {
    pub rule: &'a RangeRule,
    pub count: usize,
    /// The birth and survival tests that successive generations apply in turn.
    pub decisions: &'a [Decision],
    /// A function that returns whether the work should be given up.
    pub should_give_up: &'a (dyn Fn() -> bool + Sync),
}

impl Generations<'_> {
    /// Returns how many columns of a tile are halo, on both sides together.
    pub fn halo_columns(&self) -> usize {
        self.count * (2 * self.rule.reach() + 1)
    }
}

/// A rectangle of cells to compute, which is cut into one band of rows for each `u64` of a SIMD word.
pub(super) struct TileArea {
    /// The x and y, on the board that is read, of the top left cell.
    pub origin: (i64, i64),
    /// The number of rows in each band.
    pub band_height: usize,
    /// The number of words in a row with its halo, which is a power of two.
    pub n: usize,
}

/// A rectangle of cells that is copied out of a board, with the buffers for advancing it. Cells that are
/// adjacent in a row are stored in different words, as [`super::rows`] describes.
pub(super) struct Tile<'a, W> {
    generations: &'a Generations<'a>,
    world: World<'a>,
    plan: &'a SumPlan,
    n: usize,
    /// The number of words in a row, including the padding that repeats its start (the ghost words).
    row_len: usize,
    planes: usize,
    /// The number of words from a row to the next. A row has each bit plane of the states, and then a mask for
    /// each set of states that count alike (a signal).
    stride: usize,
    band_height: usize,
    cells: &'a mut [W],
    /// The rows of `cells` that hold the current generation.
    rows: Range<usize>,
    /// The x and y, on the board that is read, of the current generation's top left cell.
    origin: (i64, i64),
    /// A mask of the columns that lie on the board, and a mask of those whose x is odd. Each is a row with `n`
    /// words of padding, and stays where it was when the tile was loaded.
    column_masks: [&'a mut [W]; 2],
    /// Scratch memory for four rows without padding, which holds intermediate results while a row is computed.
    spare: &'a mut [W],
}

/// Returns two lengths in words for a tile whose rows have `n` words of cells: that of a row with its padding,
/// and the stride from a row to the next.
fn row_lengths(rule: &RangeRule, n: usize) -> (usize, usize) {
    let row_len = n + n.min(2 * rule.reach() + 2);
    // With two states, the only possible signal is the only plane.
    let signals = if rule.states() == 2 { 0 } else { rule.plan().signals.len() };
    (row_len, row_len * (planes_for(rule.states()) + signals))
}

/// Returns the number of words in a tile's rows, including those that the generations move into.
fn words_of_cells(generations: &Generations<'_>, area: &TileArea) -> usize {
    let more_rows = generations.count * (2 * generations.rule.reach() + ROWS_ABOVE);
    (area.band_height + more_rows) * row_lengths(generations.rule, area.n).1
}

/// Returns the number of SIMD words of memory that [`advance_tile`] needs.
pub(super) fn words_needed(generations: &Generations<'_>, area: &TileArea) -> usize {
    let plan = generations.rule.plan();
    let sums: usize = plan.sums.iter().flat_map(|terms| rows_of_buffers(plan, terms)).sum();
    words_of_cells(generations, area) + (8 + sums) * area.n
}

/// Computes the cells of `area` in `memory`, and returns them for [`Tile::store`]. Returns `None` if the
/// work was given up. `U` must divide the number of words in a row.
#[inline(always)]
pub(super) fn advance_tile<'a, W: Word, const U: usize>(
    generations: &'a Generations<'a>,
    world: World<'a>,
    area: &TileArea,
    mut memory: &'a mut [W],
) -> Option<Tile<'a, W>> {
    let (rule, n) = (generations.rule, area.n);
    let (reach, count) = (rule.reach(), generations.count);
    let (row_len, stride) = row_lengths(rule, n);
    let [cells, inner, odd, spare] = [words_of_cells(generations, area), 2 * n, 2 * n, 4 * n]
        .map(|words| memory.split_off_mut(..words).unwrap_or_default());
    let mut tile = Tile {
        generations,
        world,
        plan: rule.plan(),
        n,
        row_len,
        planes: planes_for(rule.states()),
        stride,
        band_height: area.band_height,
        rows: count * ROWS_ABOVE..count * (ROWS_ABOVE + 2 * reach) + area.band_height,
        origin: (
            area.origin.0 - (count * (reach + 1)) as i64,
            area.origin.1 - (count * reach) as i64,
        ),
        cells,
        column_masks: [inner, odd],
        spare,
    };
    let mut terms = rule.plan().sums.iter();
    let mut sums = [(); 2].map(|()| Some(SumRows::new(rule.plan(), terms.next()?, n, &mut memory)));
    tile.load();
    for generation in 0..count {
        tile.step::<U>(generation, &mut sums)?;
    }
    Some(tile)
}

impl<W: Word> Tile<'_, W> {
    /// Returns the y, on the board that is read, of the current generation's row `index` in `band`. The bands
    /// are the horizontal strips of the tile, one for each `u64` of a SIMD word.
    #[inline(always)]
    fn y_of(&self, band: usize, index: usize) -> i64 {
        self.origin.1 + (band * self.band_height + index) as i64
    }

    /// Copies the tile's cells and halo from the board.
    #[inline(always)]
    fn load(&mut self) {
        let (n, world, left) = (self.n, self.world, self.origin.0);
        let is_needed = [world.beyond == Beyond::Walls, self.plan.sums.len() > 1];
        let readers = [World::inner_columns, World::odd_columns];
        for (mask, read) in (0..2).filter(|&mask| is_needed[mask]).map(|it| (it, readers[it])) {
            let plain: &mut [u64] = bytemuck::cast_slice_mut(&mut self.spare[..n]);
            for (index, word) in plain.iter_mut().enumerate() {
                *word = read(&world, left + 64 * (index % n) as i64);
            }
            interleave(self.spare, &mut self.column_masks[mask][..n]);
            fill_ghosts(self.column_masks[mask], n);
        }
        for (index, row) in self.rows.clone().enumerate() {
            for plane in 0..self.planes {
                let board =
                    if plane == 0 { world.board } else { &world.board.higher_planes()[plane - 1] };
                for band in 0..W::PARTS {
                    if let Some(y) = world.row_at(self.y_of(band, index + PREFETCHED_ROWS)) {
                        prefetch_words(board.row_words(y), (left >> 6).max(0) as usize, n);
                    }
                    let y = world.row_at(self.y_of(band, index));
                    let plain = &mut bytemuck::cast_slice_mut(self.spare)[band * n..][..n];
                    world.read_row(y.map_or(&[], |y| board.row_words(y)), left, plain);
                }
                interleave(
                    self.spare,
                    &mut self.cells[row * self.stride + plane * self.row_len..][..n],
                );
            }
            self.complete_row(row);
        }
    }

    /// Completes a `row` whose bit planes have been written, by computing its masks of the states that count as
    /// neighbours, and its padding.
    #[inline(always)]
    fn complete_row(&mut self, row: usize) {
        let (n, row_len) = (self.n, self.row_len);
        let words = &mut self.cells[row * self.stride..][..self.stride];
        let (planes, signals) = words.split_at_mut(self.planes * row_len);
        for plane in 0..self.planes {
            fill_ghosts(&mut planes[plane * row_len..][..row_len], n);
        }
        if signals.is_empty() {
            return;
        }
        signals.fill(W::zeroed());
        for (signal, cells) in self.plan.signals.iter().zip(signals.chunks_mut(row_len)) {
            for &state in &signal.states {
                let masks = masks_of::<W, MOST_PLANES>(state);
                for (x, cells) in cells.iter_mut().enumerate() {
                    let mut matching = planes[x];
                    for plane in 1..self.planes {
                        matching = matching.and_not(planes[plane * row_len + x] ^ masks[plane]);
                    }
                    *cells = *cells | matching;
                }
            }
        }
    }

    /// Advances the tile by one generation, of which `generation` have been done before. Returns `None` if
    /// the work was given up.
    ///
    /// Only a triangular rule has the second of `sums`, which is for the cells where x + y is odd.
    #[inline(always)]
    fn step<const U: usize>(
        &mut self,
        generation: usize,
        sums: &mut [Option<SumRows<'_, W, U>>; 2],
    ) -> Option<()> {
        let (n, stride, reach) = (self.n, self.stride, self.generations.rule.reach());
        let decision = &self.generations.decisions[generation % self.generations.decisions.len()];
        let first_signal = if self.planes == 1 { 0 } else { self.planes * self.row_len };
        // The last generation needs no walls, since the cells beyond them are not stored.
        let has_walls =
            self.world.beyond == Beyond::Walls && generation + 1 < self.generations.count;
        let moved = (generation + 1) * (reach + 1);
        let old_rows = self.rows.clone();
        self.rows = old_rows.start - ROWS_ABOVE..old_rows.end - ROWS_ABOVE - 2 * reach;
        self.origin = (self.origin.0 + reach as i64 + 1, self.origin.1 + reach as i64);
        for sums in sums.iter_mut().flatten() {
            sums.reset();
        }

        for taken in 0..old_rows.len() {
            if (taken + 1) % ROWS_BETWEEN_CHECKS == 0 && (self.generations.should_give_up)() {
                return None;
            }
            let words = &self.cells[old_rows.start * stride + first_signal..];
            let rows = TakenRows { words, newest: taken * stride, stride, row_len: self.row_len };
            for sums in sums.iter_mut().flatten() {
                sums.take_row(&rows);
            }
            let Some(index) = taken.checked_sub(2 * reach) else { continue };

            let (new_row, old_row) = (self.rows.start + index, old_rows.start + index + reach);
            let top = self.y_of(0, index);
            let (world, band_height) = (self.world, self.band_height as i64);
            let (above, old) = self.cells.split_at_mut(old_row * stride);
            let new = &mut above[new_row * stride..][..stride];
            let (spare, rest) = self.spare.split_at_mut(n);
            let (mask_spare, rest) = rest.split_at_mut(n);
            let (odd_outcomes, outcomes) = rest.split_at_mut(n);
            let outcomes = if self.planes == 1 { &mut new[..n] } else { outcomes };

            let alive = shifted(old, reach + 1, spare);
            for (parity, sums) in sums.iter().flatten().enumerate() {
                sums.decide(decision, alive, if parity == 0 { outcomes } else { odd_outcomes });
            }
            if sums[1].is_some() {
                let rows = bands_where::<W>(|band| world.is_row_odd(top + band * band_height));
                let columns = shifted(self.column_masks[1], moved, mask_spare);
                for x in 0..n {
                    outcomes[x] =
                        outcomes[x] ^ ((outcomes[x] ^ odd_outcomes[x]) & (columns[x] ^ rows));
                }
            }
            if has_walls {
                let rows =
                    bands_where::<W>(|band| world.row_at(top + band * band_height).is_some());
                let columns = shifted(self.column_masks[0], moved, mask_spare);
                for (outcome, columns) in outcomes.iter_mut().zip(columns) {
                    *outcome = *outcome & *columns & rows;
                }
            }
            if self.planes > 1 {
                self.age_row(old_row, new_row);
            }
            self.complete_row(new_row);
        }
        Some(())
    }

    /// Writes the planes of `new_row` under a rule with decaying states, from those of `old_row` and the
    /// outcomes in the last spare row.
    #[inline(always)]
    fn age_row(&mut self, old_row: usize, new_row: usize) {
        let (n, row_len, planes, rule) = (self.n, self.row_len, self.planes, self.generations.rule);
        let (above, old) = self.cells.split_at_mut(old_row * self.stride);
        let new = &mut above[new_row * self.stride..];
        let (spare, outcomes) = self.spare.split_at_mut(3 * n);
        for first in (0..planes).map(|plane| plane * row_len) {
            new[first..][..n].copy_from_slice(shifted(
                &old[first..],
                rule.reach() + 1,
                &mut spare[..n],
            ));
        }
        let last = masks_of::<W, MOST_PLANES>((rule.states() - 1) as u8);
        let mut cells = last;
        for x in 0..n {
            for plane in 0..planes {
                cells[plane] = new[plane * row_len + x];
            }
            advance_ages(&mut cells[..planes], &last[..planes], outcomes[x]);
            for plane in 0..planes {
                new[plane * row_len + x] = cells[plane];
            }
        }
    }

    /// Writes the tile's cells to the `columns` of `planes`, which has the same rows of each bit plane,
    /// `stride` words apart. The rest of the last word that is written in each row becomes garbage.
    #[inline(always)]
    pub fn store(&mut self, planes: &mut [&mut [u64]], stride: usize, columns: Range<usize>) {
        let (n, shift) = (self.n, columns.start % 64);
        let words = columns.start / 64..columns.end.div_ceil(64);
        for (index, row) in self.rows.clone().enumerate() {
            for (plane, rows) in planes.iter_mut().enumerate() {
                let cells = &mut self.cells[row * self.stride + plane * self.row_len..][..n];
                deinterleave(cells, self.spare);
                let plain: &[u64] = bytemuck::cast_slice(self.spare);
                for band in 0..W::PARTS {
                    let first = (band * self.band_height + index) * stride;
                    prefetch_words(rows, first + PREFETCHED_ROWS * stride + words.start, n);
                    let Some(row) = rows.get_mut(first + words.start..first + words.end) else {
                        break;
                    };
                    // The word after a band's own is garbage, and lands beyond `columns`.
                    let cells = &plain[band * n..][..=n];
                    row[0] = row[0] & ((1 << shift) - 1) | cells[0] << shift;
                    for (to, (before, bits)) in
                        row[1..].iter_mut().zip(cells.iter().zip(&cells[1..]))
                    {
                        *to = bits << shift | before >> 1 >> (63 - shift);
                    }
                }
            }
        }
    }
}

/// Returns a word that is all ones in the bands for whose number `holds` is true.
#[inline(always)]
fn bands_where<W: Word>(holds: impl Fn(i64) -> bool) -> W {
    W::from_fn(|band| u64::from(band < W::PARTS && holds(band as i64)).wrapping_neg())
}

/// Prefetches the `count` words from number `first` of `words`, and the word after them.
#[inline(always)]
fn prefetch_words(words: &[u64], first: usize, count: usize) {
    for line in 0..=count / 8 {
        prefetch(words.as_ptr().wrapping_add(first + 8 * line));
    }
}
