//! Takes all bit planes of a board through the tiles of a two-state pass.
//!
//! Each plane has a window of its own, and one more window has the cells that count as neighbours. The
//! kernel advances that one as it would a two-state board, which leaves the outcomes in it. The planes
//! then take their [`steps`](super::steps), which also give the counted cells of the new generation. Only
//! the counted cells need ghost words and dead borders.

use super::steps::PlaneSteps;
use crate::engines::dense::access::RectangleMut;
use crate::engines::dense::kernel::DenseKernel;
use crate::engines::dense::pass::{PassContext, TileRun};
use crate::engines::dense::piece::OpenPiece;
use crate::engines::dense::plan::TilingPlan;
use crate::engines::dense::request::AdvanceRequest;
use crate::engines::dense::tile::DenseTile;
use crate::engines::dense::tiling::{Tiling, run_tasks, with_halos};
use crate::engines::dense::window::TileWindow;
use crate::simd::Word;
use crate::system::memory::Words;
use crate::{BitPlanes, Board, Result, Topology};

/// A board's division into tiles, with the memory that is needed to advance all of its planes.
pub(super) struct PlaneTiling<W> {
    plan: TilingPlan,
    tiles: Vec<DenseTile<W>>,
    /// For each plane, the saved cells around every tile.
    halos: Vec<Words>,
    /// For each thread, a window for the counted cells and then one for each plane.
    windows: Vec<Vec<TileWindow<W>>>,
}

impl<W: Word> PlaneTiling<W> {
    /// Cuts `board` into tiles as `plan` says, and allocates their working buffers.
    pub fn new(board: &Board, topology: Topology, plan: TilingPlan) -> Result<Self> {
        let tiles = Tiling::cut(board, topology, &plan);
        let halos =
            board.planes().map(|_| Tiling::new_halos(&tiles)).collect::<Result<Vec<_>>>()?;
        let of_a_thread =
            |_| (0..=halos.len()).map(|_| Tiling::new_window(&tiles, &plan)).collect();
        let windows = (0..plan.threads.min(tiles.len())).map(of_a_thread).collect::<Result<_>>()?;
        Ok(Self { plan, tiles, halos, windows })
    }

    /// Advances `board` until the requested generations are done or the observer stops the run. Returns
    /// the number of generations done.
    pub fn advance(
        &mut self,
        board: &mut Board,
        kernel: &dyn DenseKernel<W>,
        steps: &dyn PlaneSteps<W>,
        request: &AdvanceRequest<'_>,
    ) -> u64 {
        let &AdvanceRequest { settings, generations, observer, .. } = request;
        let mut done = 0;
        while done < generations && !observer.should_stop() {
            let depth = (generations - done).min(self.plan.depth as u64) as usize;
            let pass = PassContext {
                noise: request.noise,
                kernel,
                observer,
                depth,
                batch: self.plan.batch,
                progress_per_word: depth as f64 / (board.words().len() * self.halos.len()) as f64,
                samples: Vec::new(),
                counted_rows: 0..0,
            };
            let to_save = board.planes().zip(&mut self.halos).flat_map(|(plane, halos)| {
                with_halos(&self.tiles, halos).map(move |(tile, halos)| (plane, tile, halos))
            });
            run_tasks(&settings.workers, &mut self.windows, to_save, |(plane, tile, halos), _| {
                tile.save_halos(plane, halos)
            });

            let mut planes = std::mem::take(board.higher_planes_mut());
            let mut to_run: Vec<_> = self.tiles.iter().map(|tile| (tile, Vec::new())).collect();
            for (plane, halos) in [&mut *board].into_iter().chain(&mut planes).zip(&mut self.halos)
            {
                let mut cells = RectangleMut::cut(plane, self.plan.strips, self.plan.bands);
                for ((tile, halos), (_, opened)) in with_halos(&self.tiles, halos).zip(&mut to_run)
                {
                    opened.push(tile.open(halos, &mut cells));
                }
            }
            run_tasks(
                &settings.workers,
                &mut self.windows,
                to_run.into_iter(),
                |(tile, opened), windows| run_tile(&pass, steps, tile, opened, windows),
            );
            *board.higher_planes_mut() = planes;
            done += depth as u64;
        }
        done
    }
}

/// Advances `tile` by the generations of `pass`. `opened` has its rectangles in each plane.
fn run_tile<W: Word>(
    pass: &PassContext<'_, W>,
    steps: &dyn PlaneSteps<W>,
    tile: &DenseTile<W>,
    mut opened: Vec<Vec<OpenPiece<'_>>>,
    windows: &mut [TileWindow<W>],
) {
    let (first, rest) = windows.split_first_mut().expect("a thread has windows");
    let mut run = TileRun::new(pass, tile, Vec::new(), first);
    let mut rings: Vec<_> = rest.iter_mut().map(|window| window.ring(tile.row_len)).collect();
    W::enabled(
        #[inline(always)]
        || {
            let pairs = tile.height.div_ceil(2) + pass.depth;
            for start in (0..pairs).step_by(pass.batch) {
                let end = pairs.min(start + pass.batch);
                for generation in 0..end.min(pass.depth + 1) {
                    let due = start.saturating_sub(generation)..end - generation;
                    let turn = run.clip_to_board(generation, due);
                    if generation == 0 {
                        for (ring, pieces) in rings.iter_mut().zip(&mut opened) {
                            run.swap_plane(ring, pieces);
                            run.load(turn.clone());
                            run.swap_plane(ring, pieces);
                        }
                    } else {
                        run.step(turn.clone());
                    }
                    for number in turn.clone() {
                        let counted = run.ring.pair(number);
                        if generation == 0 {
                            steps.find_counted(&mut rings, number, counted);
                        } else {
                            steps.advance(&mut rings, number, counted);
                        }
                        tile.ends.refresh(counted);
                    }
                    run.clear_dead_rows(generation, &turn);
                }
                for (ring, pieces) in rings.iter_mut().zip(&mut opened) {
                    run.swap_plane(ring, pieces);
                    run.store(start.saturating_sub(pass.depth)..end.saturating_sub(pass.depth));
                    run.swap_plane(ring, pieces);
                }
            }
        },
    );
}
