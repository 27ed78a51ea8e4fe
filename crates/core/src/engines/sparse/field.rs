//! The main loop of the sparse engine, which advances tiles in steps of six generations.
//!
//! [`Field::step`] divides the awake regions into shares, computes the shares in parallel, creates
//! any missing regions on one thread, and then commits the shares in parallel.
//!
//! Once a field has begun to advance, every region within a step's reach of a live cell exists.

use super::cycle::CycleWatch;
use super::fleet::Fleet;
use super::kernel::TileKernelCache;
use super::populations::Populations;
use super::region::TileId;
use super::share::{AwakeRegion, StepShare};
use super::tiles::{ReachedRows, TileMap};
use super::{SIDE, STEP};
use crate::engines::spaceships::ShipCatalogue;
use crate::{Observer, Result, Workers};

/// The minimum number of tiles to compute in each of the parallel tasks that a step is divided
/// into. Fewer take less time to compute than to hand to another thread.
const MIN_SHARE: usize = 96;
/// The greatest number of parallel tasks in a step, for each thread. Having several balances the
/// load when tiles or cores differ in speed.
const SHARES_PER_THREAD: usize = 4;

/// A world of tiles, with everything needed to advance it. Both sparse engines are built on it.
pub(super) struct Field {
    pub tiles: TileMap,
    pub kernel: TileKernelCache,
    pub workers: Workers,
    /// The regions that the next step must compute, sorted by number.
    pub awake: Vec<AwakeRegion>,
    /// The number of awake tiles in all those regions.
    awake_tiles: usize,
    /// Whether every row near a live cell must be computed, because what last changed is unknown.
    /// That is so at the start, and after a step that failed to create a region of tiles.
    must_wake_all: bool,
    /// The parallel tasks that the current six-generation step is divided into. They are kept
    /// between steps only to reuse their buffers.
    shares: Vec<StepShare>,
    /// The minimum number of tiles to compute in each parallel task. It is [`MIN_SHARE`] except in
    /// tests, which lower it so that small worlds have many tasks.
    pub min_share: usize,
    /// The number of generations, from 0 to 5, by which the stored tiles lag behind the present.
    /// Only whole steps of six are stored, since after any other count every oscillator would seem
    /// to have changed.
    pub behind: usize,
    /// The number of rows that the last six-generation step read, as a measure of its cost.
    pub rows_read: usize,
    /// The number of regions (squares of 8x8 tiles) at which the empty ones are next removed.
    next_sweep: usize,
    /// The cache of tile populations. It is `None` until the population is first asked for.
    pub populations: Option<Populations>,
    /// The spaceships that have been taken out of the tiles.
    pub fleet: Fleet,
    /// The shapes that are known to be spaceships, or `None` if this world keeps them in its tiles.
    pub catalogue: Option<ShipCatalogue>,
}

impl Field {
    pub fn new(tiles: TileMap, kernel: TileKernelCache, workers: Workers) -> Self {
        Self {
            tiles,
            kernel,
            workers,
            awake: Vec::new(),
            awake_tiles: 0,
            must_wake_all: true,
            shares: Vec::new(),
            min_share: MIN_SHARE,
            behind: 0,
            rows_read: 0,
            next_sweep: 0,
            populations: None,
            fleet: Fleet::default(),
            catalogue: None,
        }
    }

    /// Advances by `generations`, or until `observer` asks to stop or memory runs out. Returns the
    /// number of generations done, with the error that ended the run early if there was one.
    pub fn advance(&mut self, generations: u64, observer: &dyn Observer) -> (u64, Result<()>) {
        if let Err(error) = self.wake_all_if_needed() {
            return (0, Err(error));
        }
        let total = u128::from(generations) + self.behind as u128;
        let wanted_steps = (total / STEP as u128) as u64;
        let mut steps_left = wanted_steps;
        let mut watch = CycleWatch::default();
        let mut outcome = Ok(());
        while outcome.is_ok() && steps_left > 0 && !observer.should_stop() {
            // The thread pool is entered only when there is work for it, so small patterns never
            // start it.
            let enough = 2 * self.min_share;
            outcome = if self.awake_tiles >= enough {
                let workers = self.workers.clone();
                workers.enter(|| self.take_steps(&mut steps_left, usize::MAX, &mut watch, observer))
            } else {
                self.take_steps(&mut steps_left, enough, &mut watch, observer)
            };
        }
        watch.unmark(&mut self.tiles);
        if outcome.is_err() {
            // Free the shares' buffers: memory is short, and saving the cells needs some.
            self.shares = Vec::new();
        }
        if steps_left == 0 && outcome.is_ok() {
            self.behind = (total % STEP as u128) as usize;
            return (generations, outcome);
        }
        // The run ended early. If it took any step, it ends on that step, and the generations by
        // which the tiles lagged were counted by an earlier call.
        let behind = if steps_left == wanted_steps { 0 } else { std::mem::take(&mut self.behind) };
        let stepped = u128::from(wanted_steps - steps_left) * STEP as u128;
        (stepped.saturating_sub(behind as u128) as u64, outcome)
    }

    /// Takes steps of six generations until `steps_left` is 0, at least `max_awake` tiles need
    /// computing, or `observer` asks to stop. It skips steps once the world has stopped changing or
    /// repeats.
    fn take_steps(
        &mut self,
        steps_left: &mut u64,
        max_awake: usize,
        watch: &mut CycleWatch,
        observer: &dyn Observer,
    ) -> Result<()> {
        while *steps_left > 0 && self.awake_tiles < max_awake && !observer.should_stop() {
            let before = *steps_left;
            self.step(watch)?;
            *steps_left -= 1;
            if let Err(error) = self.move_ships(watch) {
                self.must_wake_all = true;
                return Err(error);
            }
            if self.awake.is_empty() && self.fleet.is_empty() {
                *steps_left = 0;
                self.rows_read = 0;
            } else if let Some(period) =
                watch.on_step(&mut self.tiles, &self.fleet, *steps_left, self.awake_tiles)
            {
                *steps_left %= period;
            }
            observer.progressed((before - *steps_left) as f64 * STEP as f64);
        }
        Ok(())
    }

    /// Advances the tiles that can change by one step of six generations. If it fails, the cells
    /// are unchanged.
    fn step(&mut self, watch: &mut CycleWatch) -> Result<()> {
        // An awake tile may need memory twice: for its new rows while they wait in its share, and
        // for its own rows if it was empty.
        self.tiles.check_memory(2 * self.awake_tiles)?;
        let count = self.assign_shares();
        self.kernel.add_work((self.rows_read * SIDE * STEP) as f64);
        let kernel = &**self.kernel.get();
        let (tiles, shares) = (&mut self.tiles, &mut self.shares[..count]);
        self.workers.for_each(shares, |share| share.compute(tiles, kernel));

        let woken = hand_over_woken_regions(tiles, shares);
        if woken.is_err() {
            shares.iter_mut().for_each(|share| share.changes.clear());
        }
        let mut rest = &mut tiles.regions[..];
        let is_watched = watch.is_marked();
        if let [share] = shares {
            share.commit(rest, is_watched);
        } else {
            let with_regions = shares.iter_mut().map(|share| {
                let count = share.owned_regions.len().min(rest.len());
                (share, rest.split_off_mut(..count).unwrap_or_default())
            });
            let commit = |(share, regions): &mut (&mut StepShare, &mut [_])| {
                share.commit(regions, is_watched)
            };
            self.workers.for_each(&mut with_regions.collect::<Vec<_>>(), commit);
        }

        self.awake.clear();
        self.rows_read = 0;
        for share in shares {
            self.awake.append(&mut share.awake);
            self.rows_read += share.rows_read;
            tiles.allocated = tiles.allocated.wrapping_add_signed(share.net_allocated);
            watch.add_saved(&mut share.saved);
        }
        self.count_awake_tiles();
        self.must_wake_all = woken.is_err();
        self.sweep_if_due(watch);
        woken
    }

    /// Divides the regions (squares of 8x8 tiles) that need computing into parallel tasks of about
    /// equal work, and returns the number of tasks.
    fn assign_shares(&mut self) -> usize {
        let count = match self.awake_tiles / self.min_share {
            count @ 2.. if self.workers.count() > 1 => count.min(self.max_shares()),
            _ => 1,
        };
        self.shares.resize_with(self.shares.len().max(count), StepShare::default);
        let (mut rest, mut given, mut start) = (&self.awake[..], 0, 0);
        for (ordinal, share) in (1..).zip(&mut self.shares[..count]) {
            let due = self.awake_tiles * ordinal / count;
            while given < due
                && let Some(listed) = rest.split_off_first()
            {
                given += listed.tiles.count_ones() as usize;
                share.awake.push(*listed);
            }
            let end = rest.first().map_or(usize::MAX, |next| next.region as usize);
            share.owned_regions = start..end;
            start = end;
        }
        count
    }

    /// Returns the greatest number of parallel tasks into which a six-generation step may be
    /// divided.
    fn max_shares(&self) -> usize {
        // With more threads than cores, there is one share a core: each share may wake a thread,
        // and steps are too short for threads to take turns. Tests that lower `min_share` are
        // exempt.
        let for_scarce_cores = self.workers.scarce_cores().filter(|_| self.min_share == MIN_SHARE);
        for_scarce_cores.unwrap_or(SHARES_PER_THREAD * self.workers.count())
    }

    /// Sets `awake_tiles` to the number of tiles that the next step must compute, and invalidates
    /// those tiles' cached populations.
    fn count_awake_tiles(&mut self) {
        self.awake_tiles = self.awake.iter().map(|listed| listed.tiles.count_ones() as usize).sum();
        // Only awake tiles need counting again. A sleeping tile keeps its six populations.
        if let Some(populations) = &mut self.populations {
            for listed in &self.awake {
                populations.mark_stale(listed.region, listed.tiles);
            }
        }
    }

    /// Removes an unbounded world's regions (squares of 8x8 tiles) that are far from any activity,
    /// if enough have been created since this was last done.
    fn sweep_if_due(&mut self, watch: &mut CycleWatch) {
        let tiles = &mut self.tiles;
        if tiles.is_unbounded() && tiles.region_count() >= self.next_sweep {
            watch.unmark(tiles);
            tiles.remove_idle_regions();
            // A sweep visits every region slot, even removed ones, so the next waits until the
            // regions in use have grown by an eighth of that number.
            self.next_sweep = tiles.region_count() + tiles.regions.len() / 8 + 8;
        }
    }

    /// Marks every row within six cells of a live cell as needing to be computed, if
    /// `must_wake_all` is set.
    fn wake_all_if_needed(&mut self) -> Result<()> {
        if !self.must_wake_all {
            return Ok(());
        }
        self.put_back((0..self.fleet.len()).collect(), &mut CycleWatch::default())?;
        for tile in self.tiles.occupied().collect::<Vec<TileId>>() {
            self.wake_around(tile)?;
        }
        self.relist_awake_regions();
        self.must_wake_all = false;
        Ok(())
    }

    /// Wakes every row that is within a step's reach of a live cell of `tile`. The caller must call
    /// [`Field::relist_awake_regions`] before the next step.
    pub fn wake_around(&mut self, tile: TileId) -> Result<()> {
        let mut reaches = [None; 9];
        let mut slots = reaches.iter_mut();
        self.tiles.for_each_in_reach(tile, self.tiles.rows(tile).live_masks(), |_, reach| {
            slots.next().into_iter().for_each(|slot| *slot = Some(reach));
        });
        for reach in reaches.into_iter().flatten() {
            let woken = wake(&mut self.tiles, reach)?;
            self.awake.extend(woken.map(|region| AwakeRegion { region, tiles: 0 }));
        }
        Ok(())
    }

    /// Brings the list of awake regions up to date, after tiles have been woken between steps.
    pub fn relist_awake_regions(&mut self) {
        for listed in &mut self.awake {
            listed.tiles = *self.tiles.regions[listed.region as usize].awake.tiles.get_mut();
        }
        self.awake.sort_by_key(|listed| listed.region);
        self.count_awake_tiles();
    }
}

/// Marks the rows in `reach` as needing to be computed, and creates their region of 8x8 tiles if it
/// is missing. Returns the region's number if it had no such rows until now.
fn wake(tiles: &mut TileMap, reach: ReachedRows) -> Result<Option<u32>> {
    let tile = tiles.ensure_reached_tile(reach)?;
    let region = &mut tiles.regions[tile.region()];
    region.awake.add(tile.index(), reach.rows);
    let was_listed = std::mem::replace(region.is_listed.get_mut(), true);
    Ok((!was_listed).then_some(tile.region() as u32))
}

/// Creates the regions (squares of 8x8 tiles) that the parallel tasks in `shares` found missing,
/// and gives each region that newly needs computing to the task that is responsible for it. If a
/// region cannot be created, the others are still handed over.
///
/// This runs on one thread, between the two halves of a step. It is seldom much work, since a
/// glider takes hundreds of steps to cross a region.
fn hand_over_woken_regions(tiles: &mut TileMap, shares: &mut [StepShare]) -> Result<()> {
    let mut outcome = Ok(());
    for index in 0..shares.len() {
        while let Some(reach) = shares[index].missing.pop() {
            // After an error, the remaining entries are only discarded.
            outcome = outcome.and_then(|()| {
                shares[index].woken.extend(wake(tiles, reach)?);
                Ok(())
            });
        }
        while let Some(region) = shares[index].woken.pop() {
            let owner = shares.partition_point(|share| share.owned_regions.end <= region as usize);
            shares[owner].awake.push(AwakeRegion { region, tiles: 0 });
        }
    }
    outcome
}
