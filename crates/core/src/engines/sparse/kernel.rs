//! Advances the awake rows of tiles, one tile in each part of a word.

use super::STEP;
use super::tiles::{Rows, Tile, Tiles};
use crate::Settings;
use crate::circuit::{Across, Blocks, Circuit, CircuitJob, Effort, Line, lined_up, with_circuit};
use crate::simd::{MOST_PARTS, Word, WordJob, transpose_parts};

/// One tile's share of a step.
pub(super) struct Task {
    pub tile: u32,
    /// The rows to compute.
    pub awake_rows: u64,
    /// The tile's new rows, and the rows and the columns in which they differ from its old ones.
    pub rows: Box<Rows>,
    pub changed_rows: u64,
    pub changed_columns: u64,
}

impl Task {
    pub fn new() -> Self {
        Self {
            tile: 0,
            awake_rows: 0,
            rows: Box::new(Rows::EMPTY),
            changed_rows: 0,
            changed_columns: 0,
        }
    }
}

/// The rows, halo included, that are read for these awake rows: a multiple of 8, up to 64.
#[inline(always)]
pub(super) fn window_len(awake_rows: u64) -> usize {
    (64 - (awake_rows.leading_zeros() + awake_rows.trailing_zeros()) as usize + 2 * STEP)
        .next_multiple_of(8)
}

/// The kernel for one rule and instruction set.
pub(super) trait Kernel: Send + Sync {
    /// Fills in the results of `tasks`, after one to six generations.
    fn run(&self, tiles: &Tiles, tasks: &mut [Task], generations: usize);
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
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Haloed([u64; 80]);

const ORIGIN: usize = 8;

impl<W: Word> Kernel for Batches<W> {
    fn run(&self, tiles: &Tiles, tasks: &mut [Task], generations: usize) {
        W::enabled(
            #[inline(always)]
            || {
                let (mut haloed, mut words) = ([Haloed([0; _]); MOST_PARTS], [W::splat(0); 64]);
                for batch in tasks.chunks_mut(W::PARTS) {
                    self.run_batch(tiles, batch, generations, &mut haloed, &mut words);
                }
            },
        );
    }
}

impl<W: Word> Batches<W> {
    #[inline(always)]
    fn run_batch(
        &self,
        tiles: &Tiles,
        tasks: &mut [Task],
        generations: usize,
        haloed: &mut [Haloed; MOST_PARTS],
        words: &mut [W; 64],
    ) {
        // All parts go through as many rows as the tallest needs, each from its own first row.
        let len = tasks.iter().map(|task| window_len(task.awake_rows)).max().unwrap_or(64).min(64);
        let (mut firsts, mut is_walled) = ([0; MOST_PARTS], false);
        for ((task, first), haloed) in tasks.iter().zip(&mut firsts).zip(haloed.iter_mut()) {
            *first = (task.awake_rows.trailing_zeros() as usize).min(64 - len);
            is_walled |= tiles.all[task.tile as usize].is_walled;
            gather::<W>(&tiles.all, task.tile, *first, len, haloed);
        }
        for (start, block) in (0..len).step_by(W::PARTS).zip(words.chunks_exact_mut(W::PARTS)) {
            let mut square = [W::splat(0); MOST_PARTS];
            for part in 0..W::PARTS {
                square[part] =
                    W::load(&haloed[part].0[ORIGIN - STEP + (firsts[part] + start) % 64..]);
            }
            block.copy_from_slice(&transpose_parts(square)[..W::PARTS]);
        }

        if is_walled {
            self.step_within_walls(tiles, tasks, &firsts, &mut words[..len], generations);
        } else {
            self.0(words[..len].as_chunks_mut().0, generations);
        }
        if generations < STEP {
            words.copy_within(STEP - generations.., 0);
        }

        let finished = len - 2 * STEP;
        for (start, block) in (0..finished).step_by(W::PARTS).zip(words.chunks_exact(W::PARTS)) {
            let mut square = [W::splat(0); MOST_PARTS];
            square[..W::PARTS].copy_from_slice(block);
            for (word, haloed) in transpose_parts(square)[..W::PARTS].iter().zip(haloed.iter_mut())
            {
                haloed.0[start % 64..][..W::PARTS]
                    .copy_from_slice(word.shift_right(STEP as u32).parts());
            }
        }
        for ((task, first), haloed) in tasks.iter_mut().zip(firsts).zip(haloed.iter()) {
            finish::<W>(&tiles.all[task.tile as usize], task, first, &haloed.0[..finished]);
        }
    }

    /// Kills whatever is born beyond the edge of a plane, after each generation.
    #[inline(always)]
    fn step_within_walls(
        &self,
        tiles: &Tiles,
        tasks: &[Task],
        firsts: &[usize; MOST_PARTS],
        words: &mut [W],
        generations: usize,
    ) {
        let place = |part: usize| tiles.places[tasks.get(part).unwrap_or(&tasks[0]).tile as usize];
        let columns = W::from_fn(|part| tiles.across.inside(place(part).0));
        let rows = W::from_fn(|part| tiles.down.inside(place(part).1) >> firsts[part]);
        let mut masks = [columns; 64];
        for (row, mask) in masks[..words.len()].iter_mut().enumerate() {
            let inside = rows.shift_right(row as u32);
            *mask =
                columns & W::from_fn(|part| (inside.parts()[part % W::PARTS] & 1).wrapping_neg());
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

/// Joins a tile's rows with the edges of its neighbours', for the `len` rows from `first - STEP`.
#[inline(always)]
fn gather<W: Word>(tiles: &[Tile], number: u32, first: usize, len: usize, haloed: &mut Haloed) {
    let Tile { around, width, height, .. } = tiles[number as usize];
    let (width, height) = (u32::from(width), usize::from(height));
    let three = |row: usize| {
        [
            &tiles[around[3 * row] as usize],
            &tiles[around[3 * row + 1] as usize],
            &tiles[around[3 * row + 2] as usize],
        ]
    };
    let end = first + len - STEP;
    if first < STEP {
        // A missing tile counts as full height. So does any tile with another below it.
        let north = three(0);
        let height = north.iter().map(|tile| tile.height).min().unwrap_or(0);
        join_eight::<W>(north, width, usize::from(height) - 8, &mut haloed.0[..ORIGIN]);
    }
    for start in (first.saturating_sub(STEP) / 8 * 8..end.min(height)).step_by(8) {
        join_eight::<W>(three(1), width, start, &mut haloed.0[ORIGIN + start..]);
    }
    if end > height {
        join_eight::<W>(three(2), width, 0, &mut haloed.0[ORIGIN + height..]);
    }
}

#[inline(always)]
fn join_eight<W: Word>(
    [left, middle, right]: [&Tile; 3],
    width: u32,
    start: usize,
    output: &mut [u64],
) {
    let (left_rows, middle_rows, right_rows) = (
        &left.rows.0[start..start + 8],
        &middle.rows.0[start..start + 8],
        &right.rows.0[start..start + 8],
    );
    for row in (0..8).step_by(W::PARTS) {
        let word = W::load(&left_rows[row..]).shift_right(u32::from(left.width) - STEP as u32)
            | W::load(&middle_rows[row..]).shift_left(STEP as u32)
            | W::load(&right_rows[row..]).shift_left(width + STEP as u32);
        output[row..row + W::PARTS].copy_from_slice(word.parts());
    }
}

/// Makes the task's result from the tile's old rows and the `computed` ones, which start at `first`.
#[inline(always)]
fn finish<W: Word>(tile: &Tile, task: &mut Task, first: usize, computed: &[u64]) {
    let cells = W::splat(u64::MAX >> (64 - tile.width));
    let (old, new) = (&tile.rows.0, &mut task.rows.0);
    for start in (0..old.len()).step_by(W::PARTS) {
        // Masked only so that this stays a few vector moves, rather than become a call to `memcpy`.
        new[start..][..W::PARTS].copy_from_slice((W::load(&old[start..]) & cells).parts());
    }
    let count = computed.len().min(usize::from(tile.height).saturating_sub(first));
    let (mut rows, mut columns) = (0, 0);
    for (row, ((new, old), word)) in
        new[first..][..count].iter_mut().zip(&old[first..]).zip(computed).enumerate()
    {
        *new = word & cells.parts()[0];
        rows |= u64::from(*new != *old) << row;
        columns |= *new ^ *old;
    }
    (task.changed_rows, task.changed_columns) = (rows << first, columns);
}
