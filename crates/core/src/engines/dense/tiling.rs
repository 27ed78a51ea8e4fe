//! A board cut into tiles, and the sharing of them among threads.

use super::Request;
use super::access::{Rectangle, share};
use super::kernel::Kernel;
use super::pass::Pass;
use super::plan::Plan;
use super::tile::Tile;
use super::window::Window;
use crate::simd::Word;
use crate::system::memory::Words;
use crate::{Board, Result, Sampler, Topology, Workers};
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, PoisonError};

/// Threads fall asleep whenever the caller has control, and waking them can take as long as a short pass. So
/// passes go on without the caller for about this many cell updates a thread, which take some 20 ms.
const UPDATES_IN_A_STRETCH: f64 = 3e9;

/// A board cut up by a plan, with all the memory that its passes need.
pub(super) struct Tiling<W> {
    plan: Plan,
    /// Strip by strip, each from the top.
    tiles: Vec<Tile<W>>,
    /// The halos of all tiles, in order.
    halos: Words,
    /// One for each thread that can be busy.
    windows: Vec<Window<W>>,
}

impl<W: Word> Tiling<W> {
    pub fn new(board: &Board, topology: Topology, plan: Plan) -> Result<Self> {
        let bands: Vec<_> =
            (0..plan.bands).map(|band| share(board.height(), plan.bands, band)).collect();
        let mut tiles = Vec::new();
        for owned in (0..plan.strips).map(|strip| share(board.stride(), plan.strips, strip)) {
            tiles.extend(
                bands
                    .chunks(plan.pieces)
                    .map(|rows| Tile::new(board, topology, &plan, owned.clone(), rows)),
            );
        }
        let halo_len = tiles.iter().map(|tile| tile.halo_len as u128).sum();
        let halos =
            Words::zeroed(halo_len, || "the space for the borders between tiles".to_owned())?;
        let longest_row = tiles.iter().map(|tile| tile.row_len).max().unwrap_or(1);
        let windows = (0..plan.threads.min(tiles.len()))
            .map(|_| Window::new(plan.depth + plan.batch + 1, longest_row));
        Ok(Self { windows: windows.collect::<Result<_>>()?, plan, tiles, halos })
    }

    /// Advances until `generations` are done or the observer stops it, and returns how many were.
    pub fn advance(
        &mut self,
        board: &mut Board,
        kernel: &dyn Kernel<W>,
        request: &Request<'_>,
        sampler: &mut Sampler<'_>,
    ) -> u64 {
        let (workers, generations, observer) =
            (&request.settings.workers, request.generations, request.observer);
        let (depth, threads) = (self.plan.depth as u64, self.windows.len());
        let updates_in_a_pass = (64 * board.words().len() / threads) as f64 * depth as f64;
        let longest_stretch =
            depth * ((UPDATES_IN_A_STRETCH / updates_in_a_pass) as u64).clamp(1, 64);
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            let stretch = longest_stretch.min(generations - done);
            let samples: Vec<u64> = sampler.upcoming(stretch).collect();
            let (mut advanced, mut populations) = (0, Vec::new());
            let mut passes = || {
                while advanced == 0 || (advanced < stretch && !observer.should_stop()) {
                    let end = stretch.min(advanced + depth);
                    let due =
                        samples[populations.len()..].iter().take_while(|&&sample| sample <= end);
                    let due = due.map(|sample| (sample - advanced) as usize).collect();
                    populations.extend(self.pass(
                        board,
                        kernel,
                        request,
                        (end - advanced) as usize,
                        due,
                    ));
                    advanced = end;
                }
            };
            if threads > 1 {
                workers.enter(passes)
            } else {
                passes()
            }
            sampler.advanced(advanced, populations);
            done += advanced;
        }
        done
    }

    /// Gives the population at each of `samples`.
    fn pass(
        &mut self,
        board: &mut Board,
        kernel: &dyn Kernel<W>,
        request: &Request<'_>,
        depth: usize,
        samples: Vec<usize>,
    ) -> Vec<u128> {
        let workers = &request.settings.workers;
        let pass = Pass {
            kernel,
            observer: request.observer,
            depth,
            batch: self.plan.batch,
            progress_per_word: depth as f64 / board.words().len() as f64,
            samples: samples.into_iter().map(|sample| (sample, AtomicU64::new(0))).collect(),
            counted_rows: request.counted_rows.clone(),
        };

        let to_save = with_halos(&self.tiles, &mut self.halos);
        share_out(workers, &mut self.windows, to_save, |(tile, halos), _| {
            tile.save_halos(board, halos)
        });

        let mut cells = Rectangle::cut(board, self.plan.strips, self.plan.bands);
        let to_run = with_halos(&self.tiles, &mut self.halos)
            .map(|(tile, halos)| (tile, tile.open(halos, &mut cells)));
        share_out(workers, &mut self.windows, to_run, |(tile, pieces), window| {
            pass.run(tile, pieces, window)
        });
        pass.samples.into_iter().map(|(_, sum)| sum.into_inner().into()).collect()
    }
}

fn with_halos<'a, W>(
    tiles: &'a [Tile<W>],
    mut halos: &'a mut [u64],
) -> impl Iterator<Item = (&'a Tile<W>, &'a mut [u64])> {
    tiles.iter().map_while(move |tile| Some((tile, halos.split_off_mut(..tile.halo_len)?)))
}

/// Does `work` on every task. Each thread has its own window, and takes tasks as it gets free.
fn share_out<W: Word, T: Send>(
    workers: &Workers,
    windows: &mut [Window<W>],
    tasks: impl Iterator<Item = T>,
    work: impl Fn(T, &mut Window<W>) + Sync,
) {
    let queue = Mutex::new(tasks.collect::<Vec<_>>().into_iter());
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    workers.map(windows, |window| {
        while let Some(task) = next() {
            work(task, window);
        }
    });
}
