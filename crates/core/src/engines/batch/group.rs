//! A *group* is as many boards as a word has bits, held in up to two sheets.
//!
//! The first sheet is the one that is normally advanced. The second holds copies, to compare with
//! or to store later. Board i of a group is in *lane* i: bit `i % 64` of part `i / 64` of a word.

use super::counting::{BitPositionCounts, CellCounts};
use super::noise::GroupNoise;
use super::sheet::{Ghosts, Sheet, SheetShape};
use super::transfer::BitLayout;
use crate::circuit::RulePerBit;
use crate::engines::dense::kernel::DenseKernel;
use crate::engines::dense::kernels::{DenseKernelCache, build_kernel};
use crate::noise::NoiseSource;
use crate::simd::{MOST_PARTS, Word, WordJob};
use crate::{Board, Isa, Result, Rule, Settings};
use std::ops::Range;

/// The choice between two sets of boards: the one that is normally advanced, and the one that holds
/// copies.
#[derive(Clone, Copy)]
pub(super) enum SheetId {
    First,
    Second,
}

/// A bit mask with one bit for each of the boards that are advanced together.
pub(super) type LaneMask = [u64; MOST_PARTS];

/// Two sets of boards that are advanced and compared in bulk. Each set, called a sheet, has one
/// board in each bit position of a grid of SIMD words. The trait hides the type of the words.
pub(super) trait BoardGroup: Send {
    /// Returns the number of boards that each of the two sets holds.
    fn capacity(&self) -> usize;

    /// Copies `boards` into the set `sheet_id`, one to each bit position from 0 on. Any further
    /// positions get empty boards.
    fn load(&mut self, sheet_id: SheetId, boards: &mut dyn Iterator<Item = &Board>) -> Result<()>;

    /// Overwrites each of `boards` with the board in the set `sheet_id` whose index it is paired
    /// with.
    fn store(&mut self, sheet_id: SheetId, boards: &mut dyn Iterator<Item = (usize, &mut Board)>);

    /// Copies `boards` into the set that is advanced, from the form that
    /// [`Batch::advance_packed`](super::Batch::advance_packed) describes.
    fn load_packed(&mut self, boards: &[u64]);

    /// Overwrites `boards`, which are as for [`BoardGroup::load_packed`], with the boards that are advanced.
    fn store_packed(&mut self, boards: &mut [u64]);

    /// Advances every board in the set `sheet_id` by `generations`.
    fn step(&mut self, sheet_id: SheetId, generations: u64);

    /// Copies the boards whose indices are in `lanes` from the first set to the second.
    fn copy_to_second(&mut self, lanes: Range<usize>) -> Result<()>;

    /// Returns a mask with a bit for each board that differs between the two sets.
    fn differences(&mut self) -> LaneMask;

    /// Gives each board its own rule, from bit position 0 on. The rules must count eight neighbours.
    fn set_rules(&mut self, rules: &mut dyn Iterator<Item = Rule>);

    /// Gives each of the boards that are advanced its own noise, from bit position 0 on, and sets the number
    /// of the generation that they are at.
    fn set_noise(&mut self, sources: Vec<NoiseSource>, generation: u64);

    /// Saves the cells of the boards that are advanced, for [`BoardGroup::count_cells`] to compare with.
    fn remember_cells(&mut self);

    /// Returns the numbers of live cells and of changed cells of each board that is advanced. Changes are
    /// counted since the last call of this method or of [`BoardGroup::remember_cells`], which must be at
    /// most one generation ago.
    fn count_cells(&mut self) -> Vec<CellCounts>;
}

/// Returns the number of boards that are advanced together under `isa`, which is the number of bits
/// in its SIMD word.
pub(super) fn capacity(isa: Isa) -> usize {
    struct Capacity;

    impl WordJob for Capacity {
        type Output = usize;

        fn run<W: Word>(self) -> usize {
            64 * W::PARTS
        }
    }
    isa.run(Capacity)
}

/// A callback that allocates a [`BoardGroup`] for the SIMD type of the chosen instruction set.
pub(super) struct NewGroup<'a> {
    pub width: usize,
    pub height: usize,
    pub settings: &'a Settings,
}

impl WordJob for NewGroup<'_> {
    type Output = Result<Box<dyn BoardGroup>>;

    fn run<W: Word>(self) -> Self::Output {
        let Self { width, height, settings } = self;
        let shape = SheetShape { width, height };
        Ok(Box::new(Sheets::<W> {
            sheets: vec![Sheet::new(shape)?],
            shape,
            ghosts: Ghosts::new(shape, settings.topology),
            kernels: DenseKernelCache::new(&settings.any_rule(), build_kernel)?,
            own_rules: None,
            noise: None,
            previous: Vec::new(),
        }))
    }
}

/// The implementation of [`BoardGroup`] for words of type `W`.
struct Sheets<W> {
    /// The one or two sets of boards. The second is allocated when it is first needed.
    sheets: Vec<Sheet<W>>,
    shape: SheetShape,
    ghosts: Ghosts,
    kernels: DenseKernelCache<W>,
    /// The circuit that is used in place of `kernels` if each board has its own rule.
    own_rules: Option<RulePerBit<W>>,
    /// The noise of the boards, if they have any, and the number of the generation that they are at.
    noise: Option<(GroupNoise, u64)>,
    /// The cells of the first set at an earlier generation, row by row.
    previous: Vec<W>,
}

impl<W: Word> Sheets<W> {
    /// Allocates the set of boards `sheet_id` if it does not exist yet.
    fn allocate(&mut self, sheet_id: SheetId) -> Result<()> {
        if self.sheets.len() <= sheet_id as usize {
            self.sheets.push(Sheet::new(self.shape)?);
        }
        Ok(())
    }
}

impl<W: Word> BoardGroup for Sheets<W> {
    fn capacity(&self) -> usize {
        64 * W::PARTS
    }

    fn load(&mut self, sheet_id: SheetId, boards: &mut dyn Iterator<Item = &Board>) -> Result<()> {
        self.allocate(sheet_id)?;
        let (sheet, layout) =
            (&mut self.sheets[sheet_id as usize], BitLayout::of_board(self.shape));
        layout.load(sheet, boards.map(Board::words).collect());
        Ok(())
    }

    fn store(&mut self, sheet_id: SheetId, boards: &mut dyn Iterator<Item = (usize, &mut Board)>) {
        let (sheet, layout) =
            (&mut self.sheets[sheet_id as usize], BitLayout::of_board(self.shape));
        layout.store(sheet, boards.map(|(lane, board)| (lane, board.words_mut())));
    }

    fn load_packed(&mut self, boards: &[u64]) {
        let layout = BitLayout::packed(self.shape);
        layout.load(&mut self.sheets[0], boards.chunks_exact(layout.words()).collect());
    }

    fn store_packed(&mut self, boards: &mut [u64]) {
        let layout = BitLayout::packed(self.shape);
        layout.store(&mut self.sheets[0], boards.chunks_exact_mut(layout.words()).enumerate());
    }

    fn step(&mut self, sheet_id: SheetId, generations: u64) {
        let cells = self.shape.width * self.shape.height * self.capacity();
        let sheet = &mut self.sheets[sheet_id as usize];
        let kernel: &dyn DenseKernel<W> = match &self.own_rules {
            Some(rules) => rules,
            None => {
                self.kernels.add_work(cells as f64 * generations as f64);
                &**self.kernels.get()
            }
        };
        W::enabled(
            #[inline(always)]
            || {
                for _ in 0..generations {
                    if self.noise.as_ref().is_some_and(|(noise, _)| noise.skips_updates()) {
                        sheet.copy_cells(&mut self.previous);
                    }
                    sheet.step(&self.ghosts, kernel);
                    if let Some((noise, generation)) = &mut self.noise {
                        noise.apply(sheet, self.shape, &self.previous, *generation);
                        *generation = generation.wrapping_add(1);
                    }
                }
            },
        );
    }

    fn set_rules(&mut self, rules: &mut dyn Iterator<Item = Rule>) {
        self.own_rules = Some(RulePerBit::new(rules));
    }

    fn set_noise(&mut self, sources: Vec<NoiseSource>, generation: u64) {
        let has_effect = sources.iter().any(NoiseSource::has_effect);
        self.noise = has_effect.then(|| (GroupNoise::new(sources), generation));
    }

    fn remember_cells(&mut self) {
        W::enabled(
            #[inline(always)]
            || self.sheets[0].copy_cells(&mut self.previous),
        );
    }

    fn count_cells(&mut self) -> Vec<CellCounts> {
        W::enabled(
            #[inline(always)]
            || {
                let width = self.shape.width;
                let mut live = BitPositionCounts::<W>::new(self.previous.len());
                let mut changed = BitPositionCounts::<W>::new(self.previous.len());
                for (y, before) in self.previous.chunks_exact_mut(width).enumerate() {
                    let (now, rest_now) = self.sheets[0].row(y).as_chunks::<32>();
                    let (before, rest_before) = before.as_chunks_mut::<16>();
                    for (now, before) in now.iter().zip(before) {
                        live.add_sixteen(
                            #[inline(always)]
                            |x| now[2 * x],
                        );
                        changed.add_sixteen(
                            #[inline(always)]
                            |x| now[2 * x] ^ std::mem::replace(&mut before[x], now[2 * x]),
                        );
                    }
                    for (&now, before) in rest_now.iter().step_by(2).zip(rest_before) {
                        live.carry(0, now);
                        changed.carry(0, now ^ std::mem::replace(before, now));
                    }
                }
                let both = live.totals().zip(changed.totals());
                both.map(|(population, changed)| CellCounts { population, changed }).collect()
            },
        )
    }

    fn copy_to_second(&mut self, lanes: Range<usize>) -> Result<()> {
        self.allocate(SheetId::Second)?;
        let mut mask = LaneMask::default();
        lanes.for_each(|lane| mask[lane / 64] |= 1 << (lane % 64));
        let [first, second] = &mut self.sheets[..] else { return Ok(()) };
        W::enabled(
            #[inline(always)]
            || {
                let mask = W::load(&mask);
                for y in 0..self.shape.height {
                    for ([from, _], [to, _]) in
                        first.row(y).as_chunks().0.iter().zip(second.row(y).as_chunks_mut().0)
                    {
                        *to = (*from & mask) | to.and_not(mask);
                    }
                }
            },
        );
        Ok(())
    }

    fn differences(&mut self) -> LaneMask {
        let mut lanes = LaneMask::default();
        let [first, second] = &mut self.sheets[..] else { return lanes };
        W::enabled(
            #[inline(always)]
            || {
                let mut differences = W::splat(0);
                for y in 0..self.shape.height {
                    for ([one, _], [other, _]) in
                        first.row(y).as_chunks().0.iter().zip(second.row(y).as_chunks().0)
                    {
                        differences = differences | (*one ^ *other);
                    }
                }
                lanes[..W::PARTS].copy_from_slice(differences.parts());
            },
        );
        lanes
    }
}
