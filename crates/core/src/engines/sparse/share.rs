//! One thread's share of a step: the awake regions whose numbers are in some range.
//!
//! A step has two halves, and all threads finish the first before any begins the second. In
//! [`StepShare::compute`], tiles are only read. In [`StepShare::commit`], each share writes only
//! the tiles that it owns.

use super::STEP;
use super::cycle::SavedTile;
use super::kernel::TileKernel;
use super::region::{Region, TileId, TileRows, VOID, set_bits};
use super::task::{ChangeList, Task};
use super::tiles::{ReachedRows, TileMap};
use crate::prefetch;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The number of tiles that are sorted at a time by how many rows they must compute. The kernel
/// computes several tiles side by side, so those with similar numbers belong together. Sorting in
/// chunks keeps neighbouring tiles close in the list and in the cache.
const SORT_CHUNK: usize = 128;
/// How many changed tiles ahead to prefetch, while new rows are written back to the tiles.
const PREFETCH_DISTANCE: usize = 8;
/// The greatest number of empty tile buffers that each parallel task keeps for reuse.
const MAX_SPARE_TILES: usize = 64;

/// An entry in a list of the regions (squares of 8x8 tiles) that have rows to compute.
#[derive(Clone, Copy)]
pub(super) struct AwakeRegion {
    /// The index of this square of tiles in the list of all of them.
    pub region: u32,
    /// A mask of the tiles that have rows to compute.
    pub tiles: u64,
}

/// The part of a six-generation step that one thread does, with its buffers and results. It is
/// aligned so that two threads never write to one cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct StepShare {
    /// The numbers of the regions (squares of 8x8 tiles) that only this thread may write during the
    /// step.
    pub owned_regions: Range<usize>,
    /// This thread's regions (squares of 8x8 tiles) that have rows to compute.
    pub awake: Vec<AwakeRegion>,
    /// The numbers of the idle regions (squares of 8x8 tiles), of any thread, in which this thread
    /// was the first to mark rows for computing.
    pub woken: Vec<u32>,
    /// The rows that must be computed next but could not be marked, because their square of 8x8
    /// tiles does not exist yet.
    pub missing: Vec<ReachedRows>,
    /// The new rows, which wait here until every thread has finished reading the old ones.
    pub changes: ChangeList,
    /// The old rows of the tiles that changed for the first time since the generation that cycle
    /// detection compares with.
    pub saved: Vec<SavedTile>,
    /// The number of rows that the kernel read for this thread's tiles, including the neighbouring
    /// rows above and below.
    pub rows_read: usize,
    /// The number of empty tiles that gained live cells when new rows were last written back, minus
    /// the number of tiles that became empty.
    pub net_allocated: isize,
    tasks: Vec<Task>,
    /// A pool of empty tile buffers, which saves allocations, since tiles fill and empty all the
    /// time.
    #[expect(clippy::vec_box, reason = "the boxes are what is kept")]
    spare: Vec<Box<TileRows>>,
}

/// Reads `value` and sets it to zero. This is much faster than `swap` but is not atomic, so no
/// other thread may write the value.
fn take_unshared(value: &AtomicU64) -> u64 {
    let old = value.load(Relaxed);
    value.store(0, Relaxed);
    old
}

impl StepShare {
    /// Does the first half of a six-generation step: computes the rows that can change into
    /// `changes`, and marks the rows that those changes can affect for the next step.
    pub fn compute(&mut self, tiles: &TileMap, kernel: &dyn TileKernel) {
        self.tasks.clear();
        for &AwakeRegion { region, .. } in &self.awake {
            let awake = &tiles.regions[region as usize].awake;
            let task = |tile: TileId| Task::new(tile, take_unshared(&awake.rows[tile.index()]));
            self.tasks.extend(TileId::each(region, take_unshared(&awake.tiles)).map(task));
        }
        self.rows_read = self.tasks.chunks_mut(SORT_CHUNK).map(sort_by_window).sum();
        self.changes.clear();
        kernel.run(tiles, &self.tasks, STEP, &mut self.changes);

        for change in &self.changes.list {
            tiles.for_each_in_reach(
                change.tile,
                (change.rows, change.columns),
                #[inline(always)]
                |tile, reach| {
                    let (number, index) = (tile.region(), tile.index());
                    if number == VOID as usize {
                        return self.missing.push(reach);
                    }
                    let Region { awake, remote_wakes, is_listed, .. } = &tiles.regions[number];
                    // Only the owner writes `awake`, so it needs no atomic read-modify-write.
                    if self.owned_regions.contains(&number) {
                        let rows = &awake.rows[index];
                        rows.store(rows.load(Relaxed) | reach.rows, Relaxed);
                        awake.tiles.store(awake.tiles.load(Relaxed) | 1 << index, Relaxed);
                    } else if remote_wakes.rows[index].fetch_or(reach.rows, Relaxed) == 0 {
                        remote_wakes.tiles.fetch_or(1 << index, Relaxed);
                    }
                    if !is_listed.load(Relaxed) && !is_listed.swap(true, Relaxed) {
                        self.woken.push(number as u32);
                    }
                },
            );
        }
    }

    /// Does the second half of a six-generation step: writes the new rows into the tiles, and
    /// leaves in `awake` the regions (squares of 8x8 tiles) that the next step must compute.
    ///
    /// `regions` starts at the first region that this share owns. If `is_watched`, a tile's old
    /// rows are saved for cycle detection before it first changes.
    pub fn commit(&mut self, regions: &mut [Region], is_watched: bool) {
        let first = self.owned_regions.start;
        self.net_allocated = 0;
        for (position, change) in self.changes.list.iter().enumerate() {
            if let Some(later) = self.changes.list.get(position + PREFETCH_DISTANCE)
                && let Some(rows) = &regions[later.tile.region() - first].tiles[later.tile.index()]
            {
                prefetch(&rows.0[later.rows.trailing_zeros() as usize]);
                prefetch(&rows.0[later.rows.ilog2() as usize]);
                prefetch(&self.changes.words[later.start]);
            }
            let (region, index) = (&mut regions[change.tile.region() - first], change.tile.index());
            if is_watched && region.saved >> index & 1 == 0 {
                region.saved |= 1 << index;
                self.saved.push((change.tile, region.tiles[index].clone()));
            }
            let rows = region.tiles[index].get_or_insert_with(|| {
                region.occupied |= 1 << index;
                self.net_allocated += 1;
                self.spare.pop().unwrap_or_else(|| Box::new(TileRows::EMPTY))
            });
            if self.changes.apply(change, rows) {
                region.occupied ^= 1 << index;
                self.net_allocated -= 1;
                if let Some(empty) = region.tiles[index].take()
                    && self.spare.len() < MAX_SPARE_TILES
                {
                    self.spare.push(empty);
                }
            }
        }
        self.awake.retain_mut(|listed| {
            let Region { awake, remote_wakes, is_listed, .. } =
                &mut regions[listed.region as usize - first];
            if *remote_wakes.tiles.get_mut() != 0 {
                for index in set_bits(take_unshared(&remote_wakes.tiles)) {
                    awake.add(index, take_unshared(&remote_wakes.rows[index]));
                }
            }
            listed.tiles = *awake.tiles.get_mut();
            *is_listed.get_mut() = listed.tiles != 0;
            listed.tiles != 0
        });
        self.awake.sort_by_key(|listed| listed.region);
    }
}

/// Sorts up to [`SORT_CHUNK`] ranges of tile rows by the number of rows that computing them reads,
/// with a counting sort. Returns the total number of those rows.
fn sort_by_window(tasks: &mut [Task]) -> usize {
    // So few tasks go through the kernel in one batch anyway, so they are left unsorted.
    if tasks.len() <= 4 {
        return tasks.iter().map(|task| usize::from(task.window)).sum();
    }
    let mut unsorted = [Task::default(); SORT_CHUNK];
    let mut next_slot = [0u8; 32];
    let mut total = 0;
    let bucket = |task: &Task| usize::from(task.window) / 4 % 32;
    for (copy, task) in unsorted.iter_mut().zip(&*tasks) {
        *copy = *task;
        total += usize::from(task.window);
        next_slot[bucket(task)] += 1;
    }
    // Turn each bucket's count into the index of its first slot.
    let mut before = 0;
    next_slot[..=16].iter_mut().for_each(|count| before += std::mem::replace(count, before));
    for task in &unsorted[..tasks.len()] {
        tasks[usize::from(next_slot[bucket(task)])] = *task;
        next_slot[bucket(task)] += 1;
    }
    total
}
