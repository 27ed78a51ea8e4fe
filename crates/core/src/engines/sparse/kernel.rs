//! Advances the awake rows of tiles, one tile in each part of a word.

use super::STEP;
use super::region::{Rank, Region, Rows};
use super::task::{Change, Changes, Task};
use super::tiles::Tiles;
use crate::circuit::{Across, Blocks, Circuit, CircuitJob, Effort, Line, lined_up, with_circuit};
use crate::simd::{MOST_PARTS, Word, WordJob, transpose_parts};
use crate::{Settings, prefetch};
use bytemuck::{Pod, Zeroable};
use std::cell::Cell;

/// The kernel for one rule and instruction set.
pub(super) trait Kernel: Send + Sync {
    /// Adds to `changes` what one to six generations do to the rows of `tasks`.
    fn run(&self, tiles: &Tiles, tasks: &[Task], generations: usize, changes: &mut Changes);
}

pub(super) fn for_settings(settings: &Settings) -> Box<dyn Kernel> {
    settings.isa.run(Build(settings))
}

pub(super) struct Build<'a>(pub &'a Settings);

impl WordJob for Build<'_> {
    type Output = Box<dyn Kernel>;

    fn run<W: Word>(self) -> Self::Output {
        let rule = self.0.any_rule();
        if let Some(rule) = rule.as_outer_totalistic() {
            return with_circuit::<W, _>(rule, self);
        }
        let blocks = Blocks::new(&rule.table(), Across::Row, Effort::Quick);
        Box::new(Batches::<W>(Box::new(move |rows, generations| {
            W::enabled(
                #[inline(always)]
                || step_rows_of_any_rule(&blocks, rows.as_flattened_mut(), generations),
            );
        })))
    }
}

impl<W: Word> CircuitJob<W> for Build<'_> {
    type Output = Box<dyn Kernel>;

    fn run<C: Circuit<W>>(self, circuit: C) -> Self::Output {
        Box::new(Batches::<W>(Box::new(move |rows, generations| {
            W::enabled(
                #[inline(always)]
                || step_rows(circuit.clone(), rows, generations),
            );
        })))
    }
}

/// Each generation is two rows shorter than the last, and is written one row higher.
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

/// Everything around [`step_rows`], which does not depend on the rule.
struct Batches<W>(Box<StepRows<W>>);

type StepRows<W> = dyn Fn(&mut [[W; 2]], usize) + Send + Sync;

/// One tile's rows with their halos. The tile's row 0 is at [`ORIGIN`].
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Haloed([u64; 80]);

const ORIGIN: usize = 8;

/// The memory of a [`Bench`], for words of any width.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Room {
    haloed: [Haloed; MOST_PARTS],
    words: [[u64; 64 * MOST_PARTS]; 2],
}

thread_local! {
    /// It is kept between calls, since clearing it takes as long as a few tiles do.
    static ROOM: Cell<Option<Box<Room>>> = const { Cell::new(None) };
}

/// One batch, which has a tile in each part of a word.
struct Bench<'a, W> {
    haloed: &'a mut [Haloed; MOST_PARTS],
    /// The rows as they were, and as they are advanced.
    old: &'a mut [W; 64],
    new: &'a mut [W; 64],
    /// All parts go through as many rows as the tallest needs, each from its own first row.
    len: usize,
    firsts: [usize; MOST_PARTS],
    /// A bit for each column of a part's tile, and for each row.
    columns: [u64; MOST_PARTS],
    rows: [u64; MOST_PARTS],
}

impl<W: Word> Kernel for Batches<W> {
    fn run(&self, tiles: &Tiles, tasks: &[Task], generations: usize, changes: &mut Changes) {
        let mut room = ROOM.take().unwrap_or_else(|| Box::new(Room::zeroed()));
        let Room { haloed, words } = &mut *room;
        let [old, new] =
            words.each_mut().map(|words| &mut bytemuck::cast_slice_mut(words).as_chunks_mut().0[0]);
        W::enabled(
            #[inline(always)]
            || {
                let mut bench = Bench {
                    haloed,
                    old,
                    new,
                    len: 0,
                    firsts: [0; _],
                    columns: [0; _],
                    rows: [0; _],
                };
                for (index, batch) in tasks.chunks(W::PARTS).enumerate() {
                    // A few tiles' rows are not worth it, since they are in the cache already.
                    if tasks.len() > 64 {
                        for task in tasks.iter().skip((index + 2) * W::PARTS).take(W::PARTS) {
                            prefetch_rows(tiles, task);
                        }
                    }
                    if bench.load(tiles, batch) {
                        self.step_within_walls(tiles, batch, &mut bench, generations);
                    } else {
                        self.0(bench.new[..bench.len].as_chunks_mut().0, generations);
                    }
                    if generations < STEP {
                        bench.new.copy_within(STEP - generations.., 0);
                    }
                    bench.record(batch, changes);
                }
            },
        );
        ROOM.set(Some(room));
    }
}

impl<W: Word> Batches<W> {
    /// Kills whatever is born beyond the edge of a plane, after each generation.
    #[inline(always)]
    fn step_within_walls(
        &self,
        tiles: &Tiles,
        tasks: &[Task],
        bench: &mut Bench<'_, W>,
        generations: usize,
    ) {
        let (firsts, words) = (bench.firsts, &mut bench.new[..bench.len]);
        let place = |part: usize| tiles.place(tasks.get(part).unwrap_or(&tasks[0]).tile);
        let columns = W::from_fn(|part| tiles.across.inside(place(part).0));
        let rows = W::from_fn(|part| tiles.down.inside(place(part).1) >> firsts[part]);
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

impl<W: Word> Bench<'_, W> {
    /// Returns whether any of the tiles is at a wall.
    #[inline(always)]
    fn load(&mut self, tiles: &Tiles, tasks: &[Task]) -> bool {
        let tallest = tasks.iter().fold(0, |most, task| most.max(usize::from(task.window)));
        let (len, mut walled) = (tallest.next_multiple_of(W::PARTS).min(64), 0);
        for (part, task) in tasks.iter().enumerate().take(W::PARTS) {
            let region = &tiles.regions[task.tile.region()];
            let ranks @ [columns, rows] = region.ranks_around(task.tile.index());
            let first = usize::from(task.first).min(64 - len);
            walled |= region.walled >> task.tile.index();
            gather::<W>(tiles, region, ranks, first, len, &mut self.haloed[part]);
            (self.firsts[part], self.columns[part], self.rows[part]) =
                (first, (1 << columns[1].cells) - 1, (1 << rows[1].cells) - 1);
        }
        for start in (0..len).step_by(W::PARTS) {
            let mut square = [W::splat(0); MOST_PARTS];
            for (part, word) in square[..W::PARTS].iter_mut().enumerate() {
                let row = ORIGIN - STEP + (self.firsts[part] + start) % 64;
                *word = W::load(&self.haloed[part].0[row..]);
            }
            let words = &transpose_parts(square)[..W::PARTS];
            self.old[start..][..W::PARTS].copy_from_slice(words);
            self.new[start..][..W::PARTS].copy_from_slice(words);
        }
        self.len = len;
        walled & 1 == 1
    }

    /// Compares the new rows with the old, and keeps those of the tiles that differ.
    #[inline(always)]
    fn record(&self, tasks: &[Task], changes: &mut Changes) {
        let finished = (self.len - 2 * STEP).next_multiple_of(W::PARTS).min(56);
        if changes.words.len() < changes.words_used + W::PARTS * 56 {
            changes.words.resize(changes.words_used + 8 * W::PARTS * 56, 0);
        }
        let inside = W::load(&self.columns).shift_left(STEP as u32);
        let (mut rows, mut columns, mut bit) = (W::splat(0), W::splat(0), W::splat(1));
        for (&new, &old) in self.new.iter().zip(&self.old[STEP..self.len - STEP]) {
            let difference = (new ^ old) & inside;
            (rows, columns) = (rows | bit.and_not(difference.zero_parts()), columns | difference);
            bit = bit.shift_left(1);
        }

        // A part without changes is written where the next one will overwrite it, which spares a branch.
        let (mut starts, mut found, mut count) =
            ([0; MOST_PARTS], [Change::default(); MOST_PARTS], 0);
        for (part, start) in starts[..W::PARTS].iter_mut().enumerate() {
            *start = changes.words_used;
            let Some(&Task { tile, .. }) = tasks.get(part) else { continue };
            let changed = rows.parts()[part] & self.rows[part] >> self.firsts[part];
            found[count % MOST_PARTS] = Change {
                tile,
                rows: changed << self.firsts[part],
                columns: columns.parts()[part] >> STEP,
                start: *start + changed.trailing_zeros() as usize,
            };
            count += usize::from(changed != 0);
            changes.words_used += finished * usize::from(changed != 0);
        }
        let listed = changes.list.len() + count;
        changes.list.extend_from_slice(&found[..W::PARTS]);
        changes.list.truncate(listed);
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

#[inline(always)]
fn prefetch_rows(tiles: &Tiles, task: &Task) {
    let region = &tiles.regions[task.tile.region()];
    let [columns, rows] = region.ranks_around(task.tile.index());
    let beside = Beside { tiles, region, columns };
    let starts = [beside.rows(0, rows[1]), beside.rows(1, rows[1]), beside.rows(2, rows[1])];
    let first = usize::from(task.first).saturating_sub(STEP);
    for row in (first..=first + usize::from(task.window)).step_by(8) {
        starts.iter().for_each(|rows| prefetch(rows.as_ptr().wrapping_add(row.min(55))));
    }
}

/// Joins a tile's rows with the edges of its neighbours', for the `len` rows from `first - STEP`.
#[inline(always)]
fn gather<W: Word>(
    tiles: &Tiles,
    region: &Region,
    [columns, rows]: [[Rank; 3]; 2],
    first: usize,
    len: usize,
    haloed: &mut Haloed,
) {
    const STORED: usize = Rows::EMPTY.0.len();
    let beside = Beside { tiles, region, columns };
    // The number of rows is the same throughout a batch, so the end of the loop is predicted.
    let count = len.min(STORED);
    let (start, height) =
        (first.saturating_sub(STEP).min(STORED - count), usize::from(rows[1].cells));
    beside.join::<W>(rows[1], start, &mut haloed.0[ORIGIN + start..][..count]);
    if first < STEP {
        beside.join::<W>(rows[0], usize::from(rows[0].cells) - 8, &mut haloed.0[..8]);
    }
    if first + len - STEP > height {
        beside.join::<W>(rows[2], 0, &mut haloed.0[ORIGIN + height..][..8]);
    }
}

/// Three neighbouring columns of tiles.
struct Beside<'a> {
    tiles: &'a Tiles,
    region: &'a Region,
    columns: [Rank; 3],
}

impl Beside<'_> {
    #[inline(always)]
    fn rows(&self, side: usize, row: Rank) -> &[u64] {
        &self.tiles.rows(self.region.tile_at(self.columns[side], row)).0
    }

    /// Fills `output` with rows of the middle tile from `start` on, each between the edges of the other two.
    #[inline(always)]
    fn join<W: Word>(&self, row: Rank, start: usize, output: &mut [u64]) {
        let range = start..start + output.len();
        let (left, middle, right) = (
            self.rows(0, row)[range.clone()].chunks_exact(W::PARTS),
            self.rows(1, row)[range.clone()].chunks_exact(W::PARTS),
            self.rows(2, row)[range].chunks_exact(W::PARTS),
        );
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
