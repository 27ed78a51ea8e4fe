//! The sparse engine for a board: a bounded plane or a torus.

use super::field::Field;
use super::import::{import_board, read_cells};
use super::kernel::{self, TileKernelCache};
use super::{Activity, STEP};
use crate::{Board, Engine, Error, Halt, Isa, Observer, Result, Sampler, Settings, Workers};

/// The engine for a board on which little moves. It computes only what can change, and jumps ahead
/// once the whole board repeats.
///
/// In addition to the board, it needs memory for the 52x52 tiles that have live cells.
pub struct Sparse {
    board: Board,
    pub(super) field: Field,
    settings: Settings,
    /// Whether `board` shows the present generation. It is updated only when it is asked for.
    pub(super) is_board_current: bool,
    /// For each square of 8x8 tiles, a mask of the tiles that may have live cells on `board`. The
    /// next update must rewrite them, even if they have emptied since.
    tiles_on_board: Vec<u64>,
}

impl Sparse {
    /// Creates an engine that owns `board`. Fails on a rule with B0, on any topology other than the
    /// plane and the torus, or if memory is short.
    pub fn new(board: Board, settings: &Settings) -> Result<Self> {
        Self::try_new(board, settings).map_err(|(_, error)| error)
    }

    /// Creates an engine as [`Sparse::new`] does, but returns the board with the error on failure.
    pub fn try_new(board: Board, settings: &Settings) -> Result<Self, (Board, Error)> {
        match kernel::for_settings(settings) {
            Ok(kernel) => Self::with_kernel(board, settings, kernel),
            Err(error) => Err((board, error)),
        }
    }

    /// Creates an engine that uses `kernel`, so that tests can choose the word type.
    pub(super) fn with_kernel(
        board: Board,
        settings: &Settings,
        kernel: TileKernelCache,
    ) -> Result<Self, (Board, Error)> {
        match import_board(&board, settings) {
            Ok(tiles) => Ok(Self {
                board,
                tiles_on_board: tiles.regions.iter().map(|region| region.occupied).collect(),
                field: Field::new(tiles, kernel, settings.workers.clone()),
                settings: settings.clone(),
                is_board_current: true,
            }),
            Err(error) => Err((board, error)),
        }
    }

    /// Returns how busy the board was in the last step of six generations.
    pub fn activity(&self) -> Activity {
        let all = (self.board.width().div_ceil(super::SIDE)
            * self.board.height().div_ceil(super::SIDE)) as f64;
        Activity {
            awake: self.field.rows_read as f64 / 64.0 / all,
            occupied: self.field.tiles.allocated as f64 / all,
        }
    }

    /// Advances by `generations`, or until `observer` asks to stop or an error occurs. Returns the
    /// number of generations done, with the error if there was one.
    ///
    /// This is [`Engine::try_advance`] without population samples.
    pub fn advance_while_able(
        &mut self,
        generations: u64,
        observer: &dyn Observer,
    ) -> (u64, Result<()>) {
        let (done, outcome) = self.field.advance(generations, observer);
        self.is_board_current &= done == 0;
        (done, outcome)
    }
}

impl Engine for Sparse {
    fn name(&self) -> &str {
        "sparse"
    }

    crate::advance_through_try_advance!();

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        let advance =
            |engine: &mut Self, generations| engine.advance_while_able(generations, observer);
        Halt::check(
            sampler.drive(self, generations, advance, |engine| Ok(engine.population().into())),
        )
    }

    fn board(&mut self) -> &Board {
        if !self.is_board_current {
            self.is_board_current = true;
            let board = &mut self.board;
            // A bounded field never removes a region, so the old masks still refer to the same
            // regions.
            let mut wanted = self.field.tiles_in_reach();
            let before = std::mem::replace(&mut self.tiles_on_board, wanted.clone());
            wanted.iter_mut().zip(before).for_each(|(wanted, before)| *wanted |= before);
            let outcome = self.field.for_each_tile(&wanted, |tiles, tile, rows| {
                let [(left, width), (top, height)] = tiles.cell_ranges(tile);
                for (y, &row) in (top as usize..board.height()).zip(&rows.0[..height]) {
                    // Writing only what differs keeps the system from backing empty pages with
                    // memory.
                    let old = read_cells(board.row_words(y), left as usize, width);
                    if old != row {
                        let difference = u128::from(old ^ row) << (left % 64);
                        board.edit_row_words(y, |words| {
                            let halves = [difference as u64, (difference >> 64) as u64];
                            for (word, half) in words[left as usize / 64..].iter_mut().zip(halves) {
                                *word ^= half;
                            }
                        });
                    }
                }
                Ok(())
            });
            debug_assert!(outcome.is_ok(), "only the visitor can fail");
        }
        &self.board
    }

    fn population(&mut self) -> u64 {
        // The tile of a tiny torus holds several copies of it, so the board is counted instead.
        let is_repeated = self.board.width().min(self.board.height()) < 2 * STEP;
        if !is_repeated && let Ok(population) = self.field.population() {
            return population;
        }
        self.board().population(&Workers::one())
    }

    fn into_board(mut self: Box<Self>) -> Board {
        self.board();
        self.board
    }

    fn isa(&self) -> Isa {
        self.settings.isa
    }

    fn threads(&self) -> usize {
        self.settings.workers.count()
    }

    fn has_skipped_cells(&self) -> bool {
        true
    }
}
