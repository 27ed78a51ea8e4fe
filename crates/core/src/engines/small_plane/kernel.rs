//! Advances some rectangles of a bitmap together, as one tall column that is 64 cells wide.
//!
//! Each rectangle is copied with a margin of eight cells, and the copies are stacked. Wrong cells spread
//! inwards from the edges and the joints, but cannot cross the margin in eight generations. The column is
//! cut into one run of rows for each `u64` of a SIMD word, so a row's neighbours are in the adjacent words.

use super::STEP;
use super::bitmap::Bitmap;
use crate::cells::sorted::Coord;
use crate::circuit::{
    Across, Circuit, CircuitJob, CompiledRule, KernelCache, Line, lined_up, with_circuit,
};
use crate::engines::spaceships::CellBox;
use crate::simd::{MOST_PARTS, Word, WordJob, transpose_parts};
use crate::{Result, Settings};

/// The width of the cells in a word that are right after a step.
const PANEL_WIDTH: i64 = 64 - 2 * STEP;
/// The bits of those cells.
const PANEL_BITS: u64 = u64::MAX << (2 * STEP) >> STEP;
/// The most rows in a rectangle that is computed, so that a `u128` has a bit for each.
const TALLEST_PANEL: i64 = 128;
/// The fewest rows without a change that divide the changes in one rectangle into two.
const DIVIDING_ROWS: u32 = 20;

/// A rectangle of the bitmap that is computed in a step. It is 48 cells wide.
#[derive(Clone, Copy)]
pub(super) struct Panel {
    /// The top left corner of the rectangle together with its margin.
    corner: Coord,
    /// The number of rows without the margin, which is a multiple of 4.
    rows: usize,
}

impl Panel {
    /// Appends rectangles that cover `area` to `panels`.
    #[inline]
    pub fn cover(area: CellBox, panels: &mut Vec<Self>) {
        let (mut top, size) = (area.first.y, area.size());
        while top <= area.last.y {
            let rows = ((area.last.y + 1 - top).min(TALLEST_PANEL) as usize).next_multiple_of(4);
            for across in 0..(size.x as u64).div_ceil(PANEL_WIDTH as u64) as i64 {
                let corner = Coord { x: area.first.x + PANEL_WIDTH * across - STEP, y: top - STEP };
                panels.push(Self { corner, rows });
            }
            top += TALLEST_PANEL;
        }
    }

    /// Returns about how many rows must be computed in a step, if the cells in `change` have changed.
    #[inline]
    pub fn rows_for_change(change: CellBox) -> u64 {
        let size = change.widened(STEP).size();
        (size.x as u64).div_ceil(PANEL_WIDTH as u64) * (size.y + 2 * STEP) as u64
    }

    /// Returns the number of rows together with the margin.
    fn height(self) -> usize {
        self.rows + 2 * STEP as usize
    }
}

/// The loops that advance rectangles of a bitmap, behind a trait that hides their SIMD type.
pub(super) trait ColumnKernel: Send {
    /// Advances `panels` of `bitmap` by eight generations. Appends rectangles to `changes` that hold every
    /// cell of the panels that differs from two generations before.
    fn step(&mut self, bitmap: &mut Bitmap, panels: &[Panel], changes: &mut Vec<CellBox>);

    /// Does what [`Bitmap::take_clusters`] does, for the cells of `bitmap` that are alive now or in the next
    /// generation, and then clears `bitmap`. `panels` must cover `area`, which holds all of those cells.
    fn take_clusters(
        &mut self,
        bitmap: &mut Bitmap,
        panels: &[Panel],
        area: CellBox,
        visit: &mut dyn FnMut(&[u64]),
    ) -> bool;
}

/// A function that advances a column of rows by some generations. The rows are in all but the last of the
/// words, whose number must be even. Each `u64` of the words holds its own run of rows.
type AdvanceColumn<W> = Box<dyn Fn(&mut [W], u32) + Send + Sync>;

/// The buffers and the rule's circuit for advancing rectangles of a bitmap with words of type `W`.
struct Column<W> {
    kernels: KernelCache<AdvanceColumn<W>>,
    /// The stacked rectangles, row by row.
    rows: Vec<u64>,
    /// The cells of `rows` that differ from two generations before.
    differences: Vec<u64>,
    /// The column as SIMD words, and a copy of it from an earlier generation.
    words: [Vec<W>; 2],
    /// An empty bitmap, in which the cells of two generations can be combined.
    envelope: Bitmap,
}

/// A callback that creates the loops once the SIMD type is chosen.
pub(super) struct NewKernel<'a>(pub &'a Settings);

impl WordJob for NewKernel<'_> {
    type Output = Result<Box<dyn ColumnKernel>>;

    fn run<W: Word>(self) -> Self::Output {
        Ok(Box::new(Column::<W> {
            kernels: KernelCache::new(&self.0.any_rule(), build_kernel)?,
            rows: Vec::new(),
            differences: Vec::new(),
            words: Default::default(),
            envelope: Bitmap::new(),
        }))
    }
}

impl<W: Word> Column<W> {
    /// Copies `panels` of `bitmap` to `self.rows` and to the first list of words. Returns the number of
    /// words that they fill.
    #[inline(always)]
    fn gather(&mut self, bitmap: &mut Bitmap, panels: &[Panel]) -> usize {
        let total: usize = panels.iter().map(|panel| panel.height()).sum();
        let length = total.div_ceil(W::PARTS).next_multiple_of(2).max(W::PARTS);
        if self.words[0].len() <= length {
            self.words.iter_mut().for_each(|words| words.resize(length + 1, W::splat(0)));
            for rows in [&mut self.rows, &mut self.differences] {
                rows.resize((length + 1) * W::PARTS, 0);
            }
        }
        let mut start = 0;
        for panel in panels {
            // The last word may run over into the next rectangle, which is written later.
            let rows = panel.height().next_multiple_of(W::PARTS);
            let (left, right, shift) = bitmap.columns(panel.corner, rows);
            let columns = left.chunks_exact(W::PARTS).zip(right.chunks_exact(W::PARTS));
            for (to, (left, right)) in self.rows[start..].chunks_exact_mut(W::PARTS).zip(columns) {
                let right = W::load(right).shift_left(1).shift_left(63 - shift);
                to.copy_from_slice((W::load(left).shift_right(shift) | right).parts());
            }
            start += panel.height();
        }
        for start in block_starts::<W>(length) {
            let mut block = [W::splat(0); MOST_PARTS];
            for (part, word) in block[..W::PARTS].iter_mut().enumerate() {
                *word = W::load(&self.rows[part * length + start..]);
            }
            self.words[0][start..][..W::PARTS].copy_from_slice(&transpose_parts(block)[..W::PARTS]);
        }
        length
    }
}

/// Returns the starts of blocks of as many words as a word has `u64`s, which cover `length` words. The last
/// block may overlap the one before.
#[inline(always)]
fn block_starts<W: Word>(length: usize) -> impl Iterator<Item = usize> {
    (0..length.div_ceil(W::PARTS)).map(move |block| (block * W::PARTS).min(length - W::PARTS))
}

/// Writes the `length` words that `word` gives by their indices to `rows`, in the order of the column.
#[inline(always)]
fn unstack<W: Word>(length: usize, word: impl Fn(usize) -> W, rows: &mut [u64]) {
    for start in block_starts::<W>(length) {
        let mut block = [W::splat(0); MOST_PARTS];
        for (index, slot) in block[..W::PARTS].iter_mut().enumerate() {
            *slot = word(start + index);
        }
        for (part, word) in transpose_parts(block)[..W::PARTS].iter().enumerate() {
            rows[part * length + start..][..W::PARTS].copy_from_slice(word.parts());
        }
    }
}

/// Replaces the cells of `panel` in `bitmap` with the middle bits of `rows`.
#[inline(always)]
fn write_back(bitmap: &mut Bitmap, panel: Panel, rows: &[u64]) {
    let (left, right, shift) = bitmap.columns(panel.corner + Coord { x: 0, y: STEP }, panel.rows);
    let (left_mask, right_mask) = (PANEL_BITS << shift, PANEL_BITS >> 1 >> (63 - shift));
    let columns = left.as_chunks_mut::<4>().0.iter_mut().zip(right.as_chunks_mut::<4>().0);
    for ((left, right), rows) in columns.zip(rows.as_chunks::<4>().0) {
        let (old_left, old_right, rows) = (*left, *right, *rows);
        for y in 0..4 {
            left[y] = old_left[y] ^ ((old_left[y] ^ rows[y] << shift) & left_mask);
        }
        for y in 0..4 {
            right[y] = old_right[y] ^ ((old_right[y] ^ rows[y] >> 1 >> (63 - shift)) & right_mask);
        }
    }
}

/// Appends rectangles around the set bits of `differences`, which are the rows of `panel`, to `changes`.
/// `differences` must go on for a word beyond those rows.
#[inline(always)]
fn list_changes<W: Word>(panel: Panel, differences: &[u64], changes: &mut Vec<CellBox>) {
    let mut changed_rows = 0u128;
    for word in differences[..panel.rows.next_multiple_of(W::PARTS)].chunks_exact(W::PARTS).rev() {
        changed_rows = changed_rows << W::PARTS | u128::from(W::load(word).nonzero_parts());
    }
    changed_rows &= u128::MAX >> (128 - panel.rows);
    while changed_rows != 0 {
        let top = changed_rows.trailing_zeros();
        // Smearing each changed row downwards closes the small gaps.
        let mut smeared = changed_rows >> top;
        for distance in [1, 2, 4, 8, DIVIDING_ROWS - 16] {
            smeared |= smeared << distance;
        }
        let run = changed_rows & (u128::MAX >> (128 - smeared.trailing_ones()) << top);
        let bottom = run.ilog2();
        changed_rows ^= run;
        let columns =
            differences[top as usize..=bottom as usize].iter().fold(0, |all, it| all | it);
        let place = |x: u32, y: u32| panel.corner + Coord { x: x.into(), y: STEP + i64::from(y) };
        changes.push(CellBox {
            first: place(columns.trailing_zeros(), top),
            last: place(columns.ilog2(), bottom),
        });
    }
}

impl<W: Word> ColumnKernel for Column<W> {
    fn step(&mut self, bitmap: &mut Bitmap, panels: &[Panel], changes: &mut Vec<CellBox>) {
        W::enabled(
            #[inline(always)]
            || {
                let length = self.gather(bitmap, panels);
                self.kernels.add_work((length * W::PARTS * 64 * STEP as usize) as f64);
                let ([now, earlier], advance) = (&mut self.words, self.kernels.get());
                let (now, earlier) = (&mut now[..=length], &mut earlier[..=length]);
                advance(now, STEP as u32 - 2);
                earlier.copy_from_slice(now);
                advance(now, 2);
                let inside = W::splat(PANEL_BITS);
                unstack(
                    length,
                    #[inline(always)]
                    |at| now[at],
                    &mut self.rows,
                );
                unstack(
                    length,
                    #[inline(always)]
                    |at| (now[at] ^ earlier[at]) & inside,
                    &mut self.differences,
                );
                let mut start = STEP as usize;
                for &panel in panels {
                    write_back(bitmap, panel, &self.rows[start..]);
                    list_changes::<W>(panel, &self.differences[start..], changes);
                    start += panel.height();
                }
            },
        );
    }

    fn take_clusters(
        &mut self,
        bitmap: &mut Bitmap,
        panels: &[Panel],
        area: CellBox,
        visit: &mut dyn FnMut(&[u64]),
    ) -> bool {
        W::enabled(
            #[inline(always)]
            || {
                let length = self.gather(bitmap, panels);
                let [next, now] = &mut self.words;
                now[..length].copy_from_slice(&next[..length]);
                self.kernels.get()(&mut next[..=length], 1);
                unstack(
                    length,
                    #[inline(always)]
                    |at| now[at] | next[at],
                    &mut self.rows,
                );
                let mut start = STEP as usize;
                for &panel in panels {
                    write_back(&mut self.envelope, panel, &self.rows[start..]);
                    start += panel.height();
                }
                let is_whole = bitmap.take_clusters(&mut self.envelope, area, visit);
                if !is_whole {
                    self.envelope.clear(area);
                }
                bitmap.clear(area);
                is_whole
            },
        )
    }
}

/// Sets the spare last element of `words` to the rows below the others, and returns the rows above them.
/// Those are the first and the last word, moved by one `u64`.
#[inline(always)]
fn join_ends<W: Word>(words: &mut [W]) -> W {
    let last = words.len() - 1;
    let from_part = |step: usize| W::from_fn(|part| W::part_name((part + step) % W::PARTS));
    words[last] = words[0].permute(from_part(1));
    words[last - 1].permute(from_part(W::PARTS - 1))
}

/// Builds the function that advances a column under `rule`.
fn build_kernel<W: Word>(rule: &CompiledRule) -> AdvanceColumn<W> {
    if let Some(rule) = rule.precompiled {
        return with_circuit::<W, _>(rule, BuildKernel);
    }
    let blocks = rule.blocks::<W>(Across::Row);
    Box::new(move |words, generations| {
        W::enabled(
            #[inline(always)]
            || {
                let mut lines = vec![[W::splat(0); 3]; words.len() + 1];
                for _ in 0..generations {
                    lines[0] = lined_up(join_ends(words));
                    for (line, &word) in lines[1..].iter_mut().zip(&*words) {
                        *line = lined_up(word);
                    }
                    blocks.run(&lines, &mut words[..lines.len() - 2]);
                }
            },
        );
    })
}

/// A callback that builds the function that advances a column, once the rule's precompiled logic circuit is
/// chosen.
struct BuildKernel;

impl<W: Word> CircuitJob<W> for BuildKernel {
    type Output = AdvanceColumn<W>;

    fn run<C: Circuit<W>>(self, circuit: C) -> Self::Output {
        Box::new(move |words, generations| {
            W::enabled(
                #[inline(always)]
                || {
                    let mut circuit = circuit.clone();
                    for _ in 0..generations {
                        let mut a = Line::along::<C>(join_ends(words));
                        let mut b = Line::along::<C>(words[0]);
                        let mut rest = &mut *words;
                        while let [first, second, third, ..] = rest {
                            let c = Line::along::<C>(*second);
                            *first = circuit.first(a, b, c, W::load_now(first));
                            let d = Line::along::<C>(*third);
                            *second = circuit.second(b, c, d, W::load_now(second));
                            (a, b) = (c, d);
                            rest = &mut rest[2..];
                        }
                    }
                },
            );
        })
    }
}
