//! Tiles that step, sleep and wake.
//!
//! Once a field has begun to advance, every region within a step's reach of a live cell exists.

use super::STEP;
use super::cycle::CycleWatch;
use super::kernel::Kernel;
use super::populations::Populations;
use super::region::TileId;
use super::share::{Listed, Share};
use super::tiles::{Reach, Tiles};
use crate::{Observer, Result, Workers};

/// Fewer tiles than this take less time than handing them to another thread does.
const LEAST_SHARE: usize = 96;
/// Several shares a thread even out tiles, and cores, that differ in speed.
const SHARES_PER_THREAD: usize = 4;

pub(super) struct Field {
    pub tiles: Tiles,
    pub kernel: Box<dyn Kernel>,
    pub workers: Workers,
    /// In the order of their numbers.
    awake: Vec<Listed>,
    awake_tiles: usize,
    /// Whether nothing is known about what changed, so that everything alive must wake.
    is_fresh: bool,
    /// Only meaningful during a step. They are kept so that their buffers need not be made again.
    shares: Vec<Share>,
    /// Tests make it small, so that small worlds have many shares.
    pub least_share: usize,
    /// The generations, fewer than a step, that the tiles are behind. Only whole steps are ever
    /// stored, since any other would wake every oscillator.
    pub behind: usize,
    /// The rows that the last step read, as a measure of its cost.
    pub rows_read: usize,
    /// The number of regions at which the idle ones are next removed.
    next_sweep: usize,
    /// None until the population is first asked for.
    pub populations: Option<Populations>,
}

impl Field {
    pub fn new(tiles: Tiles, kernel: Box<dyn Kernel>, workers: Workers) -> Self {
        Self {
            tiles,
            kernel,
            workers,
            awake: Vec::new(),
            awake_tiles: 0,
            is_fresh: true,
            shares: Vec::new(),
            least_share: LEAST_SHARE,
            behind: 0,
            rows_read: 0,
            next_sweep: 0,
            populations: None,
        }
    }

    /// Returns the generations that were done, with the error that ended them early if one did.
    pub fn advance(&mut self, generations: u64, observer: &dyn Observer) -> (u64, Result<()>) {
        if let Err(error) = self.wake_if_fresh() {
            return (0, Err(error));
        }
        let total = u128::from(generations) + self.behind as u128;
        let wanted = (total / STEP as u128) as u64;
        let mut left = wanted;
        let mut watch = CycleWatch::default();
        let mut outcome = Ok(());
        while outcome.is_ok() && left > 0 && !observer.should_stop() {
            // The pool is entered only when there is work for it, so small patterns never start it.
            let enough = 2 * self.least_share;
            outcome = if self.awake_tiles >= enough {
                self.workers
                    .clone()
                    .enter(|| self.take_steps(&mut left, usize::MAX, &mut watch, observer))
            } else {
                self.take_steps(&mut left, enough, &mut watch, observer)
            };
        }
        watch.forget(&mut self.tiles);
        if outcome.is_err() {
            // Memory is short, and saving the cells needs some.
            self.shares = Vec::new();
        }
        if left == 0 && outcome.is_ok() {
            self.behind = (total % STEP as u128) as usize;
            return (generations, outcome);
        }
        let behind = if left == wanted { 0 } else { std::mem::take(&mut self.behind) };
        (
            ((u128::from(wanted - left) * STEP as u128).saturating_sub(behind as u128)) as u64,
            outcome,
        )
    }

    /// Steps until none are `left`, or `most_awake` tiles are awake.
    fn take_steps(
        &mut self,
        left: &mut u64,
        most_awake: usize,
        watch: &mut CycleWatch,
        observer: &dyn Observer,
    ) -> Result<()> {
        while *left > 0 && self.awake_tiles < most_awake && !observer.should_stop() {
            let before = *left;
            self.step(watch)?;
            *left -= 1;
            if self.awake.is_empty() {
                (*left, self.rows_read) = (0, 0);
            } else if let Some(period) = watch.after_step(&mut self.tiles, *left, self.awake_tiles)
            {
                *left %= period;
            }
            observer.progressed((before - *left) as f64 * STEP as f64);
        }
        Ok(())
    }

    /// If it fails, the cells are as they were.
    fn step(&mut self, watch: &mut CycleWatch) -> Result<()> {
        // An awake tile's new rows wait in its share, and it may have had none before.
        self.tiles.ensure_room(2 * self.awake_tiles)?;
        let count = self.share_out();
        let (tiles, kernel, shares) = (&mut self.tiles, &*self.kernel, &mut self.shares[..count]);
        self.workers.for_each(shares, |share| share.compute(tiles, kernel));

        let woken = hand_over_woken_regions(tiles, shares);
        if woken.is_err() {
            shares.iter_mut().for_each(|share| share.changes.clear());
        }
        let (mut rest, is_watched) = (&mut tiles.regions[..], watch.is_marked());
        if let [share] = shares {
            share.commit(rest, is_watched);
        } else {
            let with_regions = shares.iter_mut().map(|share| {
                let count = share.numbers.len().min(rest.len());
                (share, rest.split_off_mut(..count).unwrap_or_default())
            });
            let commit =
                |(share, regions): &mut (&mut Share, &mut [_])| share.commit(regions, is_watched);
            self.workers.for_each(&mut with_regions.collect::<Vec<_>>(), commit);
        }

        self.awake.clear();
        self.rows_read = 0;
        for share in shares {
            self.awake.append(&mut share.awake);
            self.rows_read += share.rows_read;
            tiles.stored = tiles.stored.wrapping_add_signed(share.gained);
            watch.keep(&mut share.saved);
        }
        self.note_awake_tiles();
        self.is_fresh = woken.is_err();
        self.sweep_if_due(watch);
        woken
    }

    /// Gives each share about as many awake tiles, and returns the number of shares.
    fn share_out(&mut self) -> usize {
        let count = match self.awake_tiles / self.least_share {
            wanted @ 2.. if self.workers.count() > 1 => wanted.min(self.most_shares()),
            _ => 1,
        };
        self.shares.resize_with(self.shares.len().max(count), Share::default);
        let (mut rest, mut given, mut start) = (&self.awake[..], 0, 0);
        for (place, share) in (1..).zip(&mut self.shares[..count]) {
            let due = self.awake_tiles * place / count;
            while given < due
                && let Some(listed) = rest.split_off_first()
            {
                given += listed.tiles.count_ones() as usize;
                share.awake.push(*listed);
            }
            let end = rest.first().map_or(usize::MAX, |next| next.region as usize);
            (share.numbers, start) = (start..end, end);
        }
        count
    }

    fn most_shares(&self) -> usize {
        // Each share may wake a thread, and steps are too short for threads to take turns at a core.
        let for_scarce_cores =
            self.workers.scarce_cores().filter(|_| self.least_share == LEAST_SHARE);
        for_scarce_cores.unwrap_or(SHARES_PER_THREAD * self.workers.count())
    }

    fn note_awake_tiles(&mut self) {
        self.awake_tiles = self.awake.iter().map(|listed| listed.tiles.count_ones() as usize).sum();
        // Only awake tiles need counting again. One that sleeps has the same six populations as before.
        if let Some(populations) = &mut self.populations {
            self.awake
                .iter()
                .for_each(|listed| populations.mark_stale(listed.region, listed.tiles));
        }
    }

    fn sweep_if_due(&mut self, watch: &mut CycleWatch) {
        let tiles = &mut self.tiles;
        if tiles.is_unbounded() && tiles.region_count() >= self.next_sweep {
            watch.forget(tiles);
            tiles.remove_idle_regions();
            // A sweep looks at every region that was ever made, so the next waits for an eighth more of them.
            self.next_sweep = tiles.region_count() + tiles.regions.len() / 8 + 8;
        }
    }

    /// Wakes every row that is within reach of a live cell.
    fn wake_if_fresh(&mut self) -> Result<()> {
        if !self.is_fresh {
            return Ok(());
        }
        let (tiles, mut reaches) = (&mut self.tiles, Vec::new());
        for tile in tiles.occupied().collect::<Vec<TileId>>() {
            tiles.for_each_in_reach(tile, tiles.rows(tile).outline(), |_, reach| {
                reaches.push(reach)
            });
            reaches.drain(..).try_for_each(|reach| wake(tiles, reach).map(drop))?;
        }
        let listed = (0..)
            .zip(&mut tiles.regions)
            .map(|(region, it)| Listed { region, tiles: *it.awake.tiles.get_mut() });
        self.awake = listed.filter(|listed| listed.tiles != 0).collect();
        self.note_awake_tiles();
        self.is_fresh = false;
        Ok(())
    }
}

/// Makes the region if need be, and returns its number if it was asleep.
fn wake(tiles: &mut Tiles, reach: Reach) -> Result<Option<u32>> {
    let tile = tiles.make(reach)?;
    let region = &mut tiles.regions[tile.region()];
    region.awake.add(tile.index(), reach.rows);
    Ok((!std::mem::replace(region.is_listed.get_mut(), true)).then_some(tile.region() as u32))
}

/// Between the halves of a step, makes the regions that were missing, and gives those that woke to their shares.
/// It is seldom much work, since a glider takes hundreds of steps to cross a region.
fn hand_over_woken_regions(tiles: &mut Tiles, shares: &mut [Share]) -> Result<()> {
    let mut outcome = Ok(());
    for index in 0..shares.len() {
        while let Some(reach) = shares[index].missing.pop() {
            outcome = outcome
                .and_then(|()| wake(tiles, reach))
                .map(|woken| shares[index].woken.extend(woken));
        }
        while let Some(region) = shares[index].woken.pop() {
            let owner = shares.partition_point(|share| share.numbers.end <= region as usize);
            shares[owner].awake.push(Listed { region, tiles: 0 });
        }
    }
    outcome
}
