//! Sleeping tiles on a plane or a torus.

use super::axis::Axis;
use super::field::Field;
use super::kernel::{self, Kernel};
use super::tiles::Tiles;
use super::{Activity, STEP};
use crate::{
    Board, Engine, Error, Halt, Isa, Observer, Result, Sampler, Settings, Topology, Workers,
};

/// The engine for a board on which little moves. It computes only what can change, and jumps
/// ahead once the whole board repeats.
///
/// It needs memory for the tiles that have cells, beside the board.
pub struct Sparse {
    board: Board,
    pub(super) field: Field,
    settings: Settings,
    pub(super) is_board_current: bool,
    /// For each region, the tiles that may have cells on the board.
    shown: Vec<u64>,
}

impl Sparse {
    /// Takes over `board`. Fails on a rule with B0, and on topologies but the plane and the torus.
    pub fn new(board: Board, settings: &Settings) -> Result<Self> {
        Self::try_new(board, settings).map_err(|(_, error)| error)
    }

    /// Like [`Sparse::new`], but gives the board back on failure.
    pub fn try_new(board: Board, settings: &Settings) -> Result<Self, (Board, Error)> {
        Self::with_kernel(board, settings, kernel::for_settings(settings))
    }

    pub(super) fn with_kernel(
        board: Board,
        settings: &Settings,
        kernel: Box<dyn Kernel>,
    ) -> Result<Self, (Board, Error)> {
        match axes(&board, settings).and_then(|(across, down)| {
            import(&board, Tiles::new(across, down, settings.max_memory))
        }) {
            Ok(tiles) => Ok(Self {
                board,
                shown: tiles.regions.iter().map(|region| region.occupied).collect(),
                field: Field::new(tiles, kernel, settings.workers.clone()),
                settings: settings.clone(),
                is_board_current: true,
            }),
            Err(error) => Err((board, error)),
        }
    }

    /// How busy the board was in the last six generations.
    pub fn activity(&self) -> Activity {
        let all = (self.board.width().div_ceil(super::SIDE)
            * self.board.height().div_ceil(super::SIDE)) as f64;
        Activity {
            awake: self.field.rows_read as f64 / 64.0 / all,
            occupied: self.field.tiles.stored as f64 / all,
        }
    }

    /// [`Engine::try_advance`] without samples, as a count and an outcome.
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

pub(super) fn axes(board: &Board, settings: &Settings) -> Result<(Axis, Axis)> {
    settings.check_isa()?;
    settings.check_no_b0("the sparse engine")?;
    match settings.topology {
        Topology::Plane => Ok((Axis::Walled(board.width()), Axis::Walled(board.height()))),
        Topology::Torus => Ok((Axis::wrapped(board.width()), Axis::wrapped(board.height()))),
        _ => Err(Error::Invalid(
            "the sparse engine supports only the plane, the plain torus and the infinite plane"
                .to_owned(),
        )),
    }
}

fn import(board: &Board, mut tiles: Tiles) -> Result<Tiles> {
    let mut any = vec![0; board.stride()];
    for row in 0..tiles.down.tiles().unwrap_or(0) {
        // Most of a large board may be empty, so a whole band is looked over first.
        let (top, height) = tiles.down.span(row);
        any.fill(0);
        for y in top as usize..(top as usize + height).min(board.height()) {
            any.iter_mut().zip(board.row_words(y)).for_each(|(any, word)| *any |= word);
        }
        for column in 0..tiles.across.tiles().unwrap_or(0) {
            let (left, width) = tiles.across.span(column);
            if cells_from(&any, left as usize, width) != 0 {
                copy_tile(board, &mut tiles, (column, row))?;
            }
        }
    }
    Ok(tiles)
}

/// A torus of fewer than eight cells a side repeats to fill its tile.
pub(super) fn copy_tile(board: &Board, tiles: &mut Tiles, place: (i64, i64)) -> Result<()> {
    let tile = tiles.at(place)?;
    let [(left, width), (top, height)] = tiles.spans(tile);
    for (y, row) in (top as usize..).zip(&mut tiles.rows_mut(tile)?.0[..height]) {
        *row = cells_from(
            board.row_words(if y < board.height() { y } else { y % board.height() }),
            left as usize,
            width,
        );
        for x in board.width()..width {
            *row |= (*row >> (x - board.width()) & 1) << x;
        }
    }
    Ok(())
}

#[inline]
fn cells_from(row: &[u64], x: usize, count: usize) -> u64 {
    let both =
        u128::from(row[x / 64]) | u128::from(row.get(x / 64 + 1).copied().unwrap_or(0)) << 64;
    (both >> (x % 64)) as u64 & (u64::MAX >> (64 - count))
}

impl Engine for Sparse {
    fn name(&self) -> &str {
        "sparse"
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        Ok(self.try_advance(generations, &mut Sampler::never(), observer)?)
    }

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
        if !std::mem::replace(&mut self.is_board_current, true) {
            let board = &mut self.board;
            // A bounded field never removes a region, so their numbers stay.
            let mut wanted = self.field.tiles_in_reach();
            let before = std::mem::replace(&mut self.shown, wanted.clone());
            wanted.iter_mut().zip(before).for_each(|(wanted, before)| *wanted |= before);
            let outcome = self.field.for_each_tile(&wanted, |tiles, tile, rows| {
                let [(left, width), (top, height)] = tiles.spans(tile);
                for (y, &row) in (top as usize..board.height()).zip(&rows.0[..height]) {
                    // Writing only what differs leaves untouched pages untouched.
                    let old = cells_from(board.row_words(y), left as usize, width);
                    if old != row {
                        let difference = u128::from(old ^ row) << (left % 64);
                        board.edit_row_words(y, |words| {
                            let halves = [difference as u64, (difference >> 64) as u64];
                            words[left as usize / 64..]
                                .iter_mut()
                                .zip(halves)
                                .for_each(|(word, half)| *word ^= half);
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
        // The tile of a tiny torus holds several copies of it.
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
