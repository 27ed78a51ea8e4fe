//! One thread's share of a step: the awake regions within a range of numbers.
//!
//! A step has two halves, and all threads finish the first before any begins the second. In the first,
//! every tile is only read. In the second, each share writes only its own.

use super::STEP;
use super::cycle::Saved;
use super::kernel::Kernel;
use super::region::{Region, Rows, TileId, VOID, ones};
use super::task::{Changes, Task};
use super::tiles::{Reach, Tiles};
use crate::prefetch;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Tiles go through the kernel side by side, so those of like height are put together. That is done this many
/// at a time, which keeps neighbours close in the list and in the cache.
const SORTED_AT_ONCE: usize = 128;
/// The changes that are sent for before they are needed.
const COMMITTED_AHEAD: usize = 8;
const MOST_SPARE_TILES: usize = 64;

/// An awake region.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub region: u32,
    pub tiles: u64,
}

/// It is aligned so that two threads never write to one cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Share {
    pub numbers: Range<usize>,
    pub awake: Vec<Listed>,
    /// The sleeping regions, in any share, that this one was the first to wake.
    pub woken: Vec<u32>,
    /// What it would have woken if the region had existed.
    pub missing: Vec<Reach>,
    pub changes: Changes,
    /// For the cycle watch.
    pub saved: Vec<Saved>,
    pub rows_read: usize,
    /// The tiles that have gained rows, less those that have lost them.
    pub gained: isize,
    tasks: Vec<Task>,
    /// Empty, and kept because tiles come and go all the time.
    #[expect(clippy::vec_box, reason = "the boxes are what is kept")]
    spare: Vec<Box<Rows>>,
}

/// Much quicker than `swap`, for a value that no other thread writes.
fn take(value: &AtomicU64) -> u64 {
    let old = value.load(Relaxed);
    value.store(0, Relaxed);
    old
}

impl Share {
    /// The first half: computes the awake rows, and wakes what is within reach of their changes.
    pub fn compute(&mut self, tiles: &Tiles, kernel: &dyn Kernel) {
        self.tasks.clear();
        for &Listed { region, .. } in &self.awake {
            let awake = &tiles.regions[region as usize].awake;
            let task = |tile: TileId| Task::new(tile, take(&awake.rows[tile.index()]));
            self.tasks.extend(TileId::each(region, take(&awake.tiles)).map(task));
        }
        self.rows_read = self.tasks.chunks_mut(SORTED_AT_ONCE).map(sort_by_window).sum();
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
                    let Region { awake, called, is_listed, .. } = &tiles.regions[number];
                    if self.numbers.contains(&number) {
                        awake.rows[index]
                            .store(awake.rows[index].load(Relaxed) | reach.rows, Relaxed);
                        awake.tiles.store(awake.tiles.load(Relaxed) | 1 << index, Relaxed);
                    } else if called.rows[index].fetch_or(reach.rows, Relaxed) == 0 {
                        called.tiles.fetch_or(1 << index, Relaxed);
                    }
                    if !is_listed.load(Relaxed) && !is_listed.swap(true, Relaxed) {
                        self.woken.push(number as u32);
                    }
                },
            );
        }
    }

    /// The second half: gives its tiles their new rows, and lists the regions that are still awake.
    pub fn commit(&mut self, regions: &mut [Region], is_watched: bool) {
        let first = self.numbers.start;
        self.gained = 0;
        for (place, change) in self.changes.list.iter().enumerate() {
            if let Some(later) = self.changes.list.get(place + COMMITTED_AHEAD)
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
                (region.occupied, self.gained) = (region.occupied | 1 << index, self.gained + 1);
                self.spare.pop().unwrap_or_else(|| Box::new(Rows::EMPTY))
            });
            if self.changes.apply(change, rows) {
                (region.occupied, self.gained) = (region.occupied ^ 1 << index, self.gained - 1);
                let has_room = self.spare.len() < MOST_SPARE_TILES;
                self.spare.extend(region.tiles[index].take().filter(|_| has_room));
            }
        }
        self.awake.retain_mut(|listed| {
            let Region { awake, called, is_listed, .. } =
                &mut regions[listed.region as usize - first];
            if *called.tiles.get_mut() != 0 {
                for index in ones(take(&called.tiles)) {
                    awake.add(index, take(&called.rows[index]));
                }
            }
            listed.tiles = *awake.tiles.get_mut();
            *is_listed.get_mut() = listed.tiles != 0;
            listed.tiles != 0
        });
        self.awake.sort_by_key(|listed| listed.region);
    }
}

/// A counting sort. It returns the sum of the windows.
fn sort_by_window(tasks: &mut [Task]) -> usize {
    // So few go through the kernel in one batch anyway.
    if tasks.len() <= 4 {
        return tasks.iter().map(|task| usize::from(task.window)).sum();
    }
    let (mut unsorted, mut next_place, mut total) =
        ([Task::default(); SORTED_AT_ONCE], [0u8; 32], 0);
    let class = |task: &Task| usize::from(task.window) / 4 % 32;
    for (copy, task) in unsorted.iter_mut().zip(&*tasks) {
        (*copy, total) = (*task, total + usize::from(task.window));
        next_place[class(task)] += 1;
    }
    let mut before = 0;
    next_place[..=16].iter_mut().for_each(|count| before += std::mem::replace(count, before));
    for task in &unsorted[..tasks.len()] {
        tasks[usize::from(next_place[class(task)])] = *task;
        next_place[class(task)] += 1;
    }
    total
}
