//! Cuts a board into tiles, and runs passes over them on the thread pool.

use super::access::{RectangleMut, even_share};
use super::kernel::DenseKernel;
use super::pass::PassContext;
use super::plan::TilingPlan;
use super::request::AdvanceRequest;
use super::tile::DenseTile;
use super::window::TileWindow;
use crate::simd::Word;
use crate::system::memory::Words;
use crate::{Board, Result, Sampler, Topology, Workers};
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, PoisonError};

/// The approximate number of cell updates that each thread does in a *stretch*: a series of passes
/// through the board that runs inside the thread pool without returning to the calling thread. They
/// take some 20 ms.
///
/// The pool's threads fall asleep whenever the caller has control, and waking them can take as long
/// as a short pass.
const UPDATES_IN_A_STRETCH: f64 = 3e9;

/// A board's division into tiles, with all the memory that is needed to advance them.
pub(super) struct Tiling<W> {
    plan: TilingPlan,
    /// The tiles, column by column from the left, and from the top down within each column.
    tiles: Vec<DenseTile<W>>,
    /// The saved cells around every tile, one tile after another in the order of `tiles`.
    halos: Words,
    /// The scratch buffers that a tile's rows stream through, one for each thread that can be busy.
    windows: Vec<TileWindow<W>>,
}

impl<W: Word> Tiling<W> {
    /// Cuts `board` into tiles as `plan` says, and allocates their working buffers.
    pub fn new(board: &Board, topology: Topology, plan: TilingPlan) -> Result<Self> {
        let tiles = Self::cut(board, topology, &plan);
        let windows = (0..plan.threads.min(tiles.len())).map(|_| Self::new_window(&tiles, &plan));
        Ok(Self {
            windows: windows.collect::<Result<_>>()?,
            halos: Self::new_halos(&tiles)?,
            plan,
            tiles,
        })
    }

    /// Returns the tiles into which `plan` cuts `board`.
    pub fn cut(board: &Board, topology: Topology, plan: &TilingPlan) -> Vec<DenseTile<W>> {
        let bands: Vec<_> =
            (0..plan.bands).map(|band| even_share(board.height(), plan.bands, band)).collect();
        let mut tiles = Vec::new();
        for owned in (0..plan.strips).map(|strip| even_share(board.stride(), plan.strips, strip)) {
            for rows in bands.chunks(plan.pieces) {
                tiles.push(DenseTile::new(board, topology, plan, owned.clone(), rows));
            }
        }
        tiles
    }

    /// Allocates the buffer in which the cells around all of `tiles` are saved.
    pub fn new_halos(tiles: &[DenseTile<W>]) -> Result<Words> {
        let halo_len = tiles.iter().map(|tile| tile.halo_len as u128).sum();
        Words::zeroed(halo_len, || "the space for the borders between tiles".to_owned())
    }

    /// Allocates a scratch buffer through which the rows of any of `tiles` can stream.
    pub fn new_window(tiles: &[DenseTile<W>], plan: &TilingPlan) -> Result<TileWindow<W>> {
        let longest_row = tiles.iter().map(|tile| tile.row_len).max().unwrap_or(1);
        TileWindow::new(plan.depth + plan.batch + 1, longest_row)
    }

    /// Advances `board` until the requested generations are done or the observer stops the run.
    /// Returns the number of generations done.
    pub fn advance(
        &mut self,
        board: &mut Board,
        kernel: &dyn DenseKernel<W>,
        request: &AdvanceRequest<'_>,
        sampler: &mut Sampler<'_>,
    ) -> u64 {
        let &AdvanceRequest { settings, generations, observer, .. } = request;
        let depth = self.plan.depth as u64;
        let threads = self.windows.len();
        let updates_in_a_pass = (64 * board.words().len() / threads) as f64 * depth as f64;
        let longest_stretch =
            depth * ((UPDATES_IN_A_STRETCH / updates_in_a_pass) as u64).clamp(1, 64);
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            let stretch = longest_stretch.min(generations - done);
            let samples: Vec<u64> = sampler.upcoming(stretch).collect();
            let mut advanced = 0;
            let mut populations = Vec::new();
            let mut passes = || {
                while advanced == 0 || (advanced < stretch && !observer.should_stop()) {
                    let end = stretch.min(advanced + depth);
                    let due =
                        samples[populations.len()..].iter().take_while(|&&sample| sample <= end);
                    let due = due.map(|sample| (sample - advanced) as usize).collect();
                    let pass_depth = (end - advanced) as usize;
                    let noise = request.noise.after(done + advanced);
                    let counted_rows = request.counted_rows.clone();
                    let request = AdvanceRequest { noise, counted_rows, ..*request };
                    populations.extend(self.pass(board, kernel, &request, pass_depth, due));
                    advanced = end;
                }
            };
            if threads > 1 {
                settings.workers.enter(passes)
            } else {
                passes()
            }
            sampler.advanced(advanced, populations);
            done += advanced;
        }
        done
    }

    /// Runs one pass through the board: saves the cells around every tile, and then advances every
    /// tile by `depth` generations. Returns the population at each of `samples`, which are
    /// generations counted from the start of the pass.
    fn pass(
        &mut self,
        board: &mut Board,
        kernel: &dyn DenseKernel<W>,
        request: &AdvanceRequest<'_>,
        depth: usize,
        samples: Vec<usize>,
    ) -> Vec<u128> {
        let workers = &request.settings.workers;
        let pass = PassContext {
            kernel,
            observer: request.observer,
            noise: request.noise,
            depth,
            batch: self.plan.batch,
            progress_per_word: depth as f64 / board.words().len() as f64,
            samples: samples.into_iter().map(|sample| (sample, AtomicU64::new(0))).collect(),
            counted_rows: request.counted_rows.clone(),
        };

        let to_save = with_halos(&self.tiles, &mut self.halos);
        run_tasks(workers, &mut self.windows, to_save, |(tile, halos), _| {
            tile.save_halos(board, halos)
        });

        let mut cells = RectangleMut::cut(board, self.plan.strips, self.plan.bands);
        let to_run = with_halos(&self.tiles, &mut self.halos)
            .map(|(tile, halos)| (tile, tile.open(halos, &mut cells)));
        run_tasks(workers, &mut self.windows, to_run, |(tile, pieces), window| {
            pass.run(tile, pieces, window)
        });
        pass.samples.into_iter().map(|(_, sum)| sum.into_inner().into()).collect()
    }
}

/// Pairs each tile with its own slice of `halos`, the buffer for the cells around the tiles.
pub(super) fn with_halos<'a, W>(
    tiles: &'a [DenseTile<W>],
    mut halos: &'a mut [u64],
) -> impl Iterator<Item = (&'a DenseTile<W>, &'a mut [u64])> {
    tiles.iter().map_while(move |tile| Some((tile, halos.split_off_mut(..tile.halo_len)?)))
}

/// Runs `work` on every task, in parallel. Each thread uses its own scratch buffer, and takes the
/// next task from a shared queue when it is free.
pub(super) fn run_tasks<Scratch: Send, T: Send>(
    workers: &Workers,
    windows: &mut [Scratch],
    tasks: impl Iterator<Item = T>,
    work: impl Fn(T, &mut Scratch) + Sync,
) {
    let queue = Mutex::new(tasks.collect::<Vec<_>>().into_iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    workers.map(windows, |window| {
        while let Some(task) = next() {
            work(task, window);
        }
    });
}
