//! A board that lives on a GPU, and the launches that advance and count it.

use crate::card::Card;
use crate::driver::{Driver, Launch};
use crate::kernel::{COUNTERS, CopyKernel, Kernel, StepArguments, StepKernel};
use crate::pace::{MOST_LAUNCHES, Pace};
use crate::plan::Plan;
use crate::tiles::{Seam, Tiles};
use crate::transfer::Staging;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;
use swarlife_core::{Board, Error, Result, Sampler};

pub struct Resident<D: Driver> {
    pub card: Arc<Card<D>>,
    /// The kernel for most launches. The others differ in their generations, and in counting.
    pub kernel: StepKernel,
    pub tiles: Tiles,
    seams: Vec<Seam>,
    margin: usize,
    /// For each tile, the buffer that a launch reads and the one that it writes. Then they swap.
    buffers: Vec<[D::Buffer; 2]>,
    state: State,
    counters: D::Buffer,
    staging: Staging<D>,
    pace: Pace,
}

#[derive(Clone, Copy)]
struct State {
    /// Which of each tile's buffers has the cells.
    current: usize,
    /// The generations that the margins are still good for.
    margin_left: usize,
}

/// Launches that are being gathered.
struct Batch<'a, D: Driver> {
    board: &'a Resident<D>,
    /// After the launches so far.
    state: State,
    launches: Vec<Launch<'a, D>>,
    /// By their generations, and whether they count.
    programs: HashMap<(u32, bool), Arc<D::Compiled>>,
    counters_used: usize,
    /// For each population that is wanted, the first of its counters on the first tile.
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
        let staging_words = Staging::<D>::words(plan, &tiles);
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
        let resident = Self {
            counters: allocate(counter_words)?,
            staging: Staging::new(allocate(staging_words)?, staging_words),
            pace: Pace::new(tiles.all.len(), block_counts),
            seams: tiles.seams(),
            margin: plan.margin,
            state: State { current: 0, margin_left: 0 },
            card,
            kernel,
            tiles,
            buffers,
        };
        for (tile, [buffer, _]) in resident.tiles.all.iter().zip(&resident.buffers) {
            resident.staging.upload(&resident.card, board, tile, buffer)?;
        }
        Ok(resident)
    }

    /// After an error, `board` is a mixture of old and new rows.
    pub fn download(&self, board: &mut Board) -> Result<()> {
        self.tiles.all.iter().zip(&self.buffers).try_for_each(|(tile, buffers)| {
            self.staging.download(&self.card, board, tile, &buffers[self.state.current])
        })
    }

    pub fn population(&self) -> Result<u128> {
        // A launch counts the cells that it is given. Its result is not wanted here.
        let mut batch = Batch::new(self);
        batch.samples.push(0);
        batch.step(1, true)?;
        Ok(batch.run()?[0])
    }

    /// Does one batch, of at least one and at most `most` generations. Gives the generations, and
    /// the populations that `sampler` wants from now up to just before their end.
    pub fn advance_a_while(
        &mut self,
        most: u64,
        sampler: &Sampler<'_>,
    ) -> Result<(u64, Vec<u128>)> {
        let (depth, mut wanted) = (self.kernel.generations, sampler.upcoming(most - 1).peekable());
        let (mut batch, mut done) = (Batch::new(self), 0);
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
        if most - done >= depth.into() {
            self.pace.record(start.elapsed());
        }
        self.state = state;
        Ok((done, populations))
    }
}

fn counters_of_a_launch(kernel: &StepKernel) -> usize {
    (kernel.counting_depth() * COUNTERS) as usize
}

impl<'a, D: Driver> Batch<'a, D> {
    fn new(board: &'a Resident<D>) -> Self {
        let (launches, programs, samples) = Default::default();
        Self { board, state: board.state, launches, programs, counters_used: 0, samples }
    }

    fn keep_margins_good_for(&mut self, generations: u32) -> Result<()> {
        let Resident { card, kernel, seams, buffers, margin, .. } = self.board;
        if self.state.margin_left < generations as usize {
            self.state.margin_left = *margin;
            for &Seam { target, source, arguments } in seams {
                let (to, other) = (kernel.shape.packing(), (source != target).then_some(source));
                let tiles = other.into_iter().chain([target]);
                self.launches.push(Launch {
                    program: card
                        .program(Kernel::Copy(CopyKernel { from: other.map(|_| to), to }))?,
                    buffers: tiles.map(|tile| &buffers[tile][self.state.current]).collect(),
                    arguments: arguments.words(),
                    blocks: arguments.blocks(),
                });
            }
        }
        self.state.margin_left -= generations as usize;
        Ok(())
    }

    /// Adds one round.
    fn step(&mut self, generations: u32, counts: bool) -> Result<()> {
        let Resident { card, kernel, tiles, buffers, counters, pace, .. } = self.board;
        let program = match self.programs.get(&(generations, counts)) {
            Some(program) => program.clone(),
            None => {
                card.program(Kernel::Step(StepKernel { generations, counts, ..kernel.clone() }))?
            }
        };
        let current = self.state.current;
        for (tile, pair) in tiles.all.iter().zip(buffers) {
            let (arguments, blocks) = tile.step(kernel.shape, pace.blocks());
            let arguments =
                StepArguments { first_counter: self.counters_used, ..arguments }.words();
            let mut buffers = vec![&pair[current], &pair[1 - current]];
            if counts {
                buffers.push(counters);
                self.counters_used += counters_of_a_launch(kernel);
            }
            self.launches.push(Launch { program: program.clone(), buffers, arguments, blocks });
        }
        self.programs.insert((generations, counts), program);
        self.state.current = 1 - current;
        Ok(())
    }

    /// Gives the populations of its samples.
    fn run(self) -> Result<Vec<u128>> {
        let Resident { card, kernel, tiles, counters, pace, .. } = self.board;
        let mut counts = vec![0; self.counters_used];
        card.call(|driver| {
            if !counts.is_empty() {
                driver.write(counters, &counts)?;
            }
            self.launches
                .chunks(pace.launches_in_a_submission())
                .try_for_each(|it| driver.run(it))?;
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
