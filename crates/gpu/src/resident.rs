//! A board that lives on a GPU, and the launches that advance and count it.

use crate::card::Card;
use crate::driver::{Driver, Launch};
use crate::kernel::{COUNTERS, CopyKernel, Kernel, StepArguments, StepKernel};
use crate::pace::{MOST_LAUNCHES, Pace};
use crate::plan::Plan;
use crate::receipts::Receipts;
use crate::tiles::{Seam, Tile, Tiles};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};
use swarlife_core::{Board, Error, Result, Sampler};

/// A board whose cells are held in a GPU's memory, as tiles.
pub struct Resident<D: Driver> {
    pub card: Arc<Card<D>>,
    /// The kernel for most launches. The others differ in their generations, and in counting.
    pub kernel: StepKernel,
    pub tiles: Tiles,
    seams: Vec<Seam>,
    margin: usize,
    /// For each tile, the buffer that a launch reads and the one that it writes. They swap roles
    /// after every launch.
    buffers: Vec<[D::Buffer; 2]>,
    state: BufferState,
    counters: D::Buffer,
    pub receipts: Receipts<D>,
    /// The buffer through which rows go to and from the host, and its size.
    pub staging: D::Buffer,
    pub staging_words: usize,
    /// The time that has gone into building lists of launches, nearly all of which is for compiling
    /// their kernels.
    pub time_spent_compiling: Duration,
    pace: Pace,
}

/// The part of a board's state that changes with every launch on all its tiles.
#[derive(Clone, Copy)]
struct BufferState {
    /// The index of the buffer that holds the cells, in each tile's pair.
    current: usize,
    /// The number of generations that can be computed before the tiles' copies of their neighbours'
    /// edges must be filled again.
    margin_left: usize,
}

/// A list of launches that is built up and then run as one batch.
struct LaunchBatch<'a, D: Driver> {
    board: &'a Resident<D>,
    /// The rows whose cells make up a population.
    counted_rows: Range<usize>,
    /// The state that the board will have after the launches so far.
    state: BufferState,
    launches: Vec<Launch<'a, D>>,
    /// The kernels used so far, keyed by their generations and by whether they count cells.
    programs: HashMap<(u32, bool), Arc<D::Compiled>>,
    counters_used: usize,
    /// For each population that is wanted, the first of the GPU counters that add up to it on the
    /// first tile.
    samples: Vec<usize>,
}

impl<D: Driver> Resident<D> {
    /// Copies `board` to the GPU.
    pub fn new(
        card: Arc<Card<D>>,
        plan: &Plan,
        tiles: Tiles,
        kernel: StepKernel,
        board: &Board,
    ) -> Result<Self> {
        let counter_words = MOST_LAUNCHES.max(tiles.all.len()) * counters_of_a_launch(&kernel);
        // The staging buffer holds from one row to all rows of a tile. No tile is larger than the first.
        let row_words = 2 * tiles.all[0].own_words().len();
        let staging_words =
            plan.staging_words.clamp(row_words, row_words * tiles.all[0].down.owned.len());
        let tile_words: usize = tiles.all.iter().map(|tile| 2 * tile.buffer_words()).sum();
        let needed = 4 * (tile_words + counter_words + staging_words) as u128;
        let too_large = |available| {
            let purpose = format!("a {}x{} board on {}", board.width(), board.height(), card.info);
            Error::out_of_memory(purpose, needed, available)
        };
        if let Some(free) = card.call(D::free_memory)?.filter(|&free| needed > free.into()) {
            return Err(too_large(Some(free)));
        }
        let allocate =
            |words| card.call(|driver| driver.allocate(words))?.ok_or_else(|| too_large(None));
        let buffers = (tiles.all.iter())
            .map(|tile| Ok([allocate(tile.buffer_words())?, allocate(tile.buffer_words())?]))
            .collect::<Result<_>>()?;

        let program = card.program(Kernel::Step(kernel.clone()))?;
        let mut block_counts = match plan.blocks {
            Some(blocks) => vec![blocks],
            None => card.call(|driver| driver.block_counts(&program))?,
        };
        // On a small board many of them come to the same launch.
        block_counts.dedup_by_key(|&mut blocks| tiles.all[0].step(plan.shape, blocks).1);
        let mut resident = Self {
            counters: allocate(counter_words)?,
            receipts: Receipts::new(allocate(Receipts::<D>::WORDS)?),
            staging: allocate(staging_words)?,
            staging_words,
            time_spent_compiling: Duration::ZERO,
            pace: Pace::new(tiles.all.len(), block_counts),
            seams: tiles.seams(),
            margin: plan.margin,
            state: BufferState { current: 0, margin_left: 0 },
            card,
            kernel,
            tiles,
            buffers,
        };
        resident.upload(board, 0..board.height())?;
        Ok(resident)
    }

    /// Returns each tile with the buffer that now has its cells.
    pub fn current_tiles(&self) -> impl Iterator<Item = (&Tile, &D::Buffer)> {
        self.tiles.all.iter().zip(self.buffers.iter().map(|pair| &pair[self.state.current]))
    }

    /// Marks the tiles' copies of their neighbours' edges as stale, so that they are filled again
    /// before the next generation. Call this when rows are about to change.
    pub fn forget_margins(&mut self) {
        self.state.margin_left = 0;
    }

    /// Counts the live cells in `rows`.
    pub fn population(&self, rows: Range<usize>) -> Result<u128> {
        // A launch counts the cells that it is given. Its result is not wanted here.
        let mut batch = LaunchBatch::new(self, rows);
        batch.samples.push(0);
        batch.step(1, true)?;
        Ok(batch.run()?[0])
    }

    /// Runs one batch of kernel launches, of at least one and at most `most` generations. Returns
    /// the generations done, and the populations that `sampler` wants from now up to just before
    /// the last of them ends.
    pub fn advance_a_while(
        &mut self,
        most: u64,
        counted_rows: Range<usize>,
        sampler: &Sampler<'_>,
    ) -> Result<(u64, Vec<u128>)> {
        let (depth, mut wanted) = (self.kernel.generations, sampler.upcoming(most - 1).peekable());
        let gathering = Instant::now();
        let (mut batch, mut done) = (LaunchBatch::new(self, counted_rows), 0);
        for _ in 0..self.pace.rounds() {
            let until_sample = wanted.peek().map_or(u64::MAX, |generation| generation - done);
            let counts = until_sample < depth.into();
            let generations = if counts { self.kernel.counting_depth() } else { depth };
            let generations = if most - done < generations.into() { 1 } else { generations };
            let end = done + u64::from(generations);
            while let Some(generation) = wanted.next_if(|&generation| generation < end) {
                batch
                    .samples
                    .push(batch.counters_used + (generation - done) as usize * COUNTERS as usize);
            }
            batch.keep_margins_good_for(generations)?;
            batch.step(generations, counts)?;
            done = end;
            if done == most {
                break;
            }
        }
        let (state, start) = (batch.state, Instant::now());
        let populations = batch.run()?;
        self.pace.record(start.elapsed(), done as f64 / f64::from(depth));
        self.time_spent_compiling += start - gathering;
        self.state = state;
        Ok((done, populations))
    }
}

fn counters_of_a_launch(kernel: &StepKernel) -> usize {
    (kernel.counting_depth() * COUNTERS) as usize
}

impl<'a, D: Driver> LaunchBatch<'a, D> {
    fn new(board: &'a Resident<D>, counted_rows: Range<usize>) -> Self {
        let (launches, programs, samples) = Default::default();
        Self {
            board,
            counted_rows,
            state: board.state,
            launches,
            programs,
            counters_used: 0,
            samples,
        }
    }

    /// Adds launches that refill the tiles' copies of their neighbours' edges, if they would not
    /// last for `generations` more.
    fn keep_margins_good_for(&mut self, generations: u32) -> Result<()> {
        let Resident { card, kernel, seams, buffers, margin, receipts, .. } = self.board;
        if self.state.margin_left < generations as usize {
            self.state.margin_left = *margin;
            for &Seam { target, source, arguments } in seams {
                let (to, other) = (kernel.shape.packing(), (source != target).then_some(source));
                let tiles = other.into_iter().chain([target]);
                let copy = CopyKernel { from: other.map(|_| to), to };
                self.launches.push(receipts.launch(
                    card.program(Kernel::Copy(copy))?,
                    tiles.map(|tile| &buffers[tile][self.state.current]).collect(),
                    arguments.words(),
                    arguments.blocks(),
                ));
            }
        }
        self.state.margin_left -= generations as usize;
        Ok(())
    }

    /// Adds a launch on every tile that advances it by `generations`.
    fn step(&mut self, generations: u32, counts: bool) -> Result<()> {
        let Resident { card, kernel, tiles, buffers, counters, pace, receipts, .. } = self.board;
        let program = match self.programs.get(&(generations, counts)) {
            Some(program) => program.clone(),
            None => {
                card.program(Kernel::Step(StepKernel { generations, counts, ..kernel.clone() }))?
            }
        };
        let current = self.state.current;
        for (tile, pair) in tiles.all.iter().zip(buffers) {
            let (arguments, blocks) =
                tile.narrowed_to(&self.counted_rows).step(kernel.shape, pace.blocks());
            let arguments =
                StepArguments { first_counter: self.counters_used, ..arguments }.words();
            let mut buffers = vec![&pair[current], &pair[1 - current]];
            if counts {
                buffers.push(counters);
                self.counters_used += counters_of_a_launch(kernel);
            }
            self.launches.push(receipts.launch(program.clone(), buffers, arguments, blocks));
        }
        self.programs.insert((generations, counts), program);
        self.state.current = 1 - current;
        Ok(())
    }

    /// Runs the launches, and returns each population that they were asked to count.
    fn run(self) -> Result<Vec<u128>> {
        let Resident { card, kernel, tiles, counters, pace, receipts, .. } = self.board;
        let mut counts = vec![0; self.counters_used];
        card.call(|driver| {
            if !counts.is_empty() {
                driver.write(counters, &counts)?;
            }
            receipts.run(driver, &self.launches, pace.launches_in_a_submission())?;
            if counts.is_empty() { Ok(()) } else { driver.read(counters, &mut counts) }
        })?;
        let population = |&first: &usize| {
            let on_each_tile =
                counts[first..].chunks(counters_of_a_launch(kernel)).take(tiles.all.len());
            on_each_tile
                .flat_map(|counts| &counts[..COUNTERS as usize])
                .copied()
                .map(u128::from)
                .sum()
        };
        Ok(self.samples.iter().map(population).collect())
    }
}
