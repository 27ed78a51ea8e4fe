//! The kernel, which advances the awake rows of tiles.
//!
//! Tiles are computed in *batches*, with one tile in each 64-bit part of a SIMD word. For each
//! batch, the kernel joins the tiles' rows with their halos, transposes them so that a word holds
//! one row of every tile, runs the rule's circuit, and records the rows that changed. Start reading
//! at the `run` method of [`BatchKernel`].

use super::STEP;
use super::region::{Region, TileRows, TileSpan};
use super::task::{ChangeList, Task, TileChange};
use super::tiles::TileMap;
use crate::circuit::{
    Across, Blocks, Circuit, CircuitJob, KernelCache, Line, lined_up, with_circuit,
};
use crate::simd::{MOST_PARTS, Word, WordJob, transpose_parts};
use crate::{Result, Settings, prefetch};
use bytemuck::{Pod, Zeroable};
use std::cell::Cell;

/// The code that advances tiles, specialised for one rule and one instruction set.
pub(super) trait TileKernel: Send + Sync {
    /// Advances the ranges of tile rows in `tasks` by `generations`, from 1 to 6, and appends the
    /// differences to `changes`. The tiles themselves are only read.
    fn run(&self, tiles: &TileMap, tasks: &[Task], generations: usize, changes: &mut ChangeList);
}

/// The sparse kernel for one rule.
pub(super) type TileKernelCache = KernelCache<Box<dyn TileKernel>>;

/// Returns the kernel for the rule and the instruction set in `settings`. Fails if the rule is not a
/// two-state rule.
pub(super) fn for_settings(settings: &Settings) -> Result<TileKernelCache> {
    settings.isa.run(KernelBuilder(settings))
}

/// A callback that prepares the kernel for some settings, once the SIMD type is chosen.
pub(super) struct KernelBuilder<'a>(pub &'a Settings);

impl WordJob for KernelBuilder<'_> {
    type Output = Result<TileKernelCache>;

    fn run<W: Word>(self) -> Self::Output {
        KernelCache::new(&self.0.any_rule(), |rule| {
            if let Some(rule) = rule.precompiled {
                return with_circuit::<W, _>(rule, WithCircuit);
            }
            let blocks = rule.blocks(Across::Row);
            Box::new(BatchKernel::<W>(Box::new(move |rows, generations| {
                W::enabled(
                    #[inline(always)]
                    || step_rows_of_any_rule(&blocks, rows.as_flattened_mut(), generations),
                );
            })))
        })
    }
}

/// A callback that builds the kernel once the rule's precompiled logic circuit is chosen.
struct WithCircuit;

impl<W: Word> CircuitJob<W> for WithCircuit {
    type Output = Box<dyn TileKernel>;

    fn run<C: Circuit<W>>(self, circuit: C) -> Self::Output {
        Box::new(BatchKernel::<W>(Box::new(move |rows, generations| {
            W::enabled(
                #[inline(always)]
                || step_rows(circuit.clone(), rows, generations),
            );
        })))
    }
}

/// Advances `rows`, which come in pairs, in place with the rule's logic gates `circuit`. Each
/// generation is two rows shorter than the last, and is written one row higher.
#[inline(always)]
fn step_rows<W: Word, C: Circuit<W>>(mut circuit: C, rows: &mut [[W; 2]], generations: usize) {
    for generation in 0..generations {
        let end = rows.len() - generation;
        let rows = &mut rows[..end];
        let (mut a, mut b) = (Line::along::<C>(rows[0][0]), Line::along::<C>(rows[0][1]));
        for index in 1..rows.len() {
            let (c, d) = (Line::along::<C>(rows[index][0]), Line::along::<C>(rows[index][1]));
            rows[index - 1] = [circuit.first(a, b, c, b.centre), circuit.second(b, c, d, c.centre)];
            (a, b) = (c, d);
        }
    }
}

/// Advances `rows` in place under a rule that need not be outer-totalistic. Each generation is two
/// rows shorter than the last, and is written one row higher.
#[inline(always)]
fn step_rows_of_any_rule<W: Word>(blocks: &Blocks<W>, rows: &mut [W], generations: usize) {
    let mut lines = [[W::splat(0); 3]; 64];
    for generation in 0..generations {
        let end = rows.len() - 2 * generation;
        for (line, &row) in lines.iter_mut().zip(&rows[..end]) {
            *line = lined_up(row);
        }
        blocks.run(&lines[..end], &mut rows[..end - 2]);
    }
}

/// The kernel for words of type `W`. Only the boxed function depends on the rule, so the code that
/// loads and compares rows is compiled once for each word type.
struct BatchKernel<W>(Box<StepRows<W>>);

/// A function that advances pairs of rows in place by some generations, as [`step_rows`] does.
type StepRows<W> = dyn Fn(&mut [[W; 2]], usize) + Send + Sync;

/// One tile's rows, with the neighbouring tiles' nearest cells on all four sides. The tile's row 0
/// is at index [`ORIGIN`], and its column 0 is in bit [`STEP`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct HaloedRows([u64; 80]);

/// The index in [`HaloedRows`] of the tile's row 0. The rows before it come from the tile above.
const ORIGIN: usize = 8;

/// The scratch buffers that a [`TileBatch`] borrows, large enough for words of any width.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct TileScratch {
    haloed: [HaloedRows; MOST_PARTS],
    words: [[u64; 64 * MOST_PARTS]; 2],
}

thread_local! {
    /// This thread's scratch buffers. They are kept between calls, since zeroing new ones takes as
    /// long as computing a few tiles.
    static SCRATCH: Cell<Option<Box<TileScratch>>> = const { Cell::new(None) };
}

/// The working state for the tiles that are advanced together, one in each `u64` of a SIMD word.
struct TileBatch<'a, W> {
    /// The rows of each tile in the batch, with the cells around it, before they are transposed.
    haloed: &'a mut [HaloedRows; MOST_PARTS],
    /// The rows before the step. Each word holds one row of every tile.
    old: &'a mut [W; 64],
    /// The rows that are advanced in place. They start as a copy of `old`.
    new: &'a mut [W; 64],
    /// The number of words in use in `old` and `new`. All tiles go through as many rows as the one
    /// that needs the most.
    len: usize,
    /// For each tile in the batch, the first row that is computed.
    first_rows: [usize; MOST_PARTS],
    /// For each tile in the batch, a mask of all the columns that it has.
    columns: [u64; MOST_PARTS],
    /// For each tile in the batch, a mask of all the rows that it has.
    rows: [u64; MOST_PARTS],
}

impl<W: Word> TileKernel for BatchKernel<W> {
    fn run(&self, tiles: &TileMap, tasks: &[Task], generations: usize, changes: &mut ChangeList) {
        let mut scratch = SCRATCH.take().unwrap_or_else(|| Box::new(TileScratch::zeroed()));
        let TileScratch { haloed, words } = &mut *scratch;
        let [old, new] =
            words.each_mut().map(|words| &mut bytemuck::cast_slice_mut(words).as_chunks_mut().0[0]);
        W::enabled(
            #[inline(always)]
            || {
                let mut batch = TileBatch {
                    haloed,
                    old,
                    new,
                    len: 0,
                    first_rows: [0; _],
                    columns: [0; _],
                    rows: [0; _],
                };
                for (index, chunk) in tasks.chunks(W::PARTS).enumerate() {
                    // Prefetching does not pay for a few tiles, which are in the cache already.
                    if tasks.len() > 64 {
                        for task in tasks.iter().skip((index + 2) * W::PARTS).take(W::PARTS) {
                            prefetch_rows(tiles, task);
                        }
                    }
                    if batch.load(tiles, chunk) {
                        self.step_within_walls(tiles, chunk, &mut batch, generations);
                    } else {
                        self.0(batch.new[..batch.len].as_chunks_mut().0, generations);
                    }
                    // Each generation moves the rows up by one. Move them the rest of the way to
                    // where a whole step would leave them.
                    if generations < STEP {
                        batch.new.copy_within(STEP - generations.., 0);
                    }
                    batch.record_changes(chunk, changes);
                }
            },
        );
        SCRATCH.set(Some(scratch));
    }
}

impl<W: Word> BatchKernel<W> {
    /// Advances the tiles in `batch` one generation at a time, and after each clears the cells that
    /// were born beyond the world's edge.
    #[inline(always)]
    fn step_within_walls(
        &self,
        tiles: &TileMap,
        tasks: &[Task],
        batch: &mut TileBatch<'_, W>,
        generations: usize,
    ) {
        let (first_rows, words) = (batch.first_rows, &mut batch.new[..batch.len]);
        let position = |part: usize| tiles.position(tasks.get(part).unwrap_or(&tasks[0]).tile);
        let columns = W::from_fn(|part| tiles.across.wall_mask(position(part).0));
        let rows = W::from_fn(|part| tiles.down.wall_mask(position(part).1) >> first_rows[part]);
        let mut masks = [columns; 64];
        for (row, mask) in masks[..words.len()].iter_mut().enumerate() {
            *mask = columns.and_not((rows.shift_right(row as u32) & W::splat(1)).zero_parts());
        }
        for generation in 0..generations {
            let end = words.len() - 2 * generation;
            self.0(words[..end].as_chunks_mut().0, 1);
            for (word, mask) in words[..end - 2].iter_mut().zip(&masks[generation + 1..]) {
                *word = *word & *mask;
            }
        }
    }
}

impl<W: Word> TileBatch<'_, W> {
    /// Loads the tile rows in `tasks`, and the cells around them, into `old` and `new`. Returns
    /// whether any of those cells lie beyond an edge of the world that is not joined.
    #[inline(always)]
    fn load(&mut self, tiles: &TileMap, tasks: &[Task]) -> bool {
        let tallest = tasks.iter().fold(0, |most, task| most.max(usize::from(task.window)));
        let len = tallest.next_multiple_of(W::PARTS).min(64);
        let mut at_wall = 0;
        for (part, task) in tasks.iter().enumerate().take(W::PARTS) {
            let region = &tiles.regions[task.tile.region()];
            let spans @ [columns, rows] = region.spans_around(task.tile.index());
            let first = usize::from(task.first).min(64 - len);
            at_wall |= region.at_wall >> task.tile.index();
            gather::<W>(tiles, region, spans, first, len, &mut self.haloed[part]);
            self.first_rows[part] = first;
            self.columns[part] = (1 << columns[1].cells) - 1;
            self.rows[part] = (1 << rows[1].cells) - 1;
        }
        for start in (0..len).step_by(W::PARTS) {
            let mut square = [W::splat(0); MOST_PARTS];
            for (part, word) in square[..W::PARTS].iter_mut().enumerate() {
                let row = ORIGIN - STEP + (self.first_rows[part] + start) % 64;
                *word = W::load(&self.haloed[part].0[row..]);
            }
            let words = &transpose_parts(square)[..W::PARTS];
            self.old[start..][..W::PARTS].copy_from_slice(words);
            self.new[start..][..W::PARTS].copy_from_slice(words);
        }
        self.len = len;
        at_wall & 1 == 1
    }

    /// Compares the new rows with the old, and appends the tiles that differ to `changes`.
    #[inline(always)]
    fn record_changes(&self, tasks: &[Task], changes: &mut ChangeList) {
        let finished = (self.len - 2 * STEP).next_multiple_of(W::PARTS).min(56);
        if changes.words.len() < changes.words_used + W::PARTS * 56 {
            changes.words.resize(changes.words_used + 8 * W::PARTS * 56, 0);
        }
        // Find the rows and the columns that changed in each part.
        let inside = W::load(&self.columns).shift_left(STEP as u32);
        let (mut rows, mut columns, mut bit) = (W::splat(0), W::splat(0), W::splat(1));
        for (&new, &old) in self.new.iter().zip(&self.old[STEP..self.len - STEP]) {
            let difference = (new ^ old) & inside;
            rows = rows | bit.and_not(difference.zero_parts());
            columns = columns | difference;
            bit = bit.shift_left(1);
        }

        // A part without changes is written where the next will overwrite it, which avoids a
        // branch.
        let mut starts = [0; MOST_PARTS];
        let mut found = [TileChange::default(); MOST_PARTS];
        let mut count = 0;
        for (part, start) in starts[..W::PARTS].iter_mut().enumerate() {
            *start = changes.words_used;
            let Some(&Task { tile, .. }) = tasks.get(part) else { continue };
            let changed = rows.parts()[part] & self.rows[part] >> self.first_rows[part];
            found[count % MOST_PARTS] = TileChange {
                tile,
                rows: changed << self.first_rows[part],
                columns: columns.parts()[part] >> STEP,
                start: *start + changed.trailing_zeros() as usize,
            };
            count += usize::from(changed != 0);
            changes.words_used += finished * usize::from(changed != 0);
        }
        let listed = changes.list.len() + count;
        changes.list.extend_from_slice(&found[..W::PARTS]);
        changes.list.truncate(listed);
        // Strip the halo from the new rows, and transpose them back to one run of rows a tile.
        for row in (0..finished).step_by(W::PARTS) {
            let mut square = [W::splat(0); MOST_PARTS];
            for (word, &new) in square.iter_mut().zip(&self.new[row..][..W::PARTS]) {
                *word = (new & inside).shift_right(STEP as u32);
            }
            for (word, start) in transpose_parts(square)[..W::PARTS].iter().zip(starts) {
                changes.words[start + row..][..W::PARTS].copy_from_slice(word.parts());
            }
        }
    }
}

/// Prefetches the rows that `task` will read from its tile and from the tiles left and right of it.
#[inline(always)]
fn prefetch_rows(tiles: &TileMap, task: &Task) {
    let region = &tiles.regions[task.tile.region()];
    let [columns, rows] = region.spans_around(task.tile.index());
    let triple = ColumnTriple { tiles, region, columns };
    let starts = [triple.rows(0, rows[1]), triple.rows(1, rows[1]), triple.rows(2, rows[1])];
    let first = usize::from(task.first).saturating_sub(STEP);
    for row in (first..=first + usize::from(task.window)).step_by(8) {
        starts.iter().for_each(|rows| prefetch(rows.as_ptr().wrapping_add(row.min(55))));
    }
}

/// Fills `haloed` with `len` rows from row `first - STEP`, for the tile in the middle of `columns`
/// and `rows`. The cells around the tile come from its eight neighbours.
#[inline(always)]
fn gather<W: Word>(
    tiles: &TileMap,
    region: &Region,
    [columns, rows]: [[TileSpan; 3]; 2],
    first: usize,
    len: usize,
    haloed: &mut HaloedRows,
) {
    const STORED: usize = TileRows::EMPTY.0.len();
    let triple = ColumnTriple { tiles, region, columns };
    // `count` is the same throughout a batch, so the branch that ends the loop is predicted.
    let count = len.min(STORED);
    let start = first.saturating_sub(STEP).min(STORED - count);
    let height = usize::from(rows[1].cells);
    triple.join_rows::<W>(rows[1], start, &mut haloed.0[ORIGIN + start..][..count]);
    if first < STEP {
        triple.join_rows::<W>(rows[0], usize::from(rows[0].cells) - 8, &mut haloed.0[..8]);
    }
    if first + len - STEP > height {
        triple.join_rows::<W>(rows[2], 0, &mut haloed.0[ORIGIN + height..][..8]);
    }
}

/// Three adjacent columns of tiles. The outer two supply the cells to the left and right of the
/// middle one.
struct ColumnTriple<'a> {
    tiles: &'a TileMap,
    region: &'a Region,
    columns: [TileSpan; 3],
}

impl ColumnTriple<'_> {
    /// Returns the cells of the tile in `row` and in the left (`side` 0), middle (1) or right (2)
    /// column.
    #[inline(always)]
    fn rows(&self, side: usize, row: TileSpan) -> &[u64] {
        &self.tiles.rows(self.region.tile_at(self.columns[side], row)).0
    }

    /// Fills `output` with the rows of the middle tile of `row`, from row `start` on. Each has the
    /// nearest cells of the left and right tiles joined to it.
    #[inline(always)]
    fn join_rows<W: Word>(&self, row: TileSpan, start: usize, output: &mut [u64]) {
        let range = start..start + output.len();
        let chunks = |side: usize| self.rows(side, row)[range.clone()].chunks_exact(W::PARTS);
        let (left, middle, right) = (chunks(0), chunks(1), chunks(2));
        let [left_width, width, _] = self.columns.map(|column| u32::from(column.cells));
        for (((output, left), middle), right) in
            output.chunks_exact_mut(W::PARTS).zip(left).zip(middle).zip(right)
        {
            let word = W::load(left).shift_right(left_width - STEP as u32)
                | W::load(middle).shift_left(STEP as u32)
                | W::load(right).shift_left(width + STEP as u32);
            output.copy_from_slice(word.parts());
        }
    }
}
