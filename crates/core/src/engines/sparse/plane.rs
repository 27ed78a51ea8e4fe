//! The sparse engine for the infinite plane and for tubes.

use super::SIDE;
use super::axis::TileAxis;
use super::field::Field;
use super::kernel;
use super::tiles::TileMap;
use super::tube::TubeTiling;
use crate::engines::spaceships::ShipCatalogue;
use crate::{Halt, Isa, Observer, Pattern, Plane, PlaneEngine, Result, Sampler, Settings};

/// The [`Sparse`](crate::Sparse) engine for the infinite plane. Tiles are allocated and freed as
/// the pattern moves, so its memory follows the live cells and not their bounding box.
pub struct SparsePlane {
    pub(super) field: Field,
    isa: Isa,
    /// The layout of the tiles if the world is infinite in only one direction, or `None` on the
    /// whole plane.
    tube: Option<TubeTiling>,
}

impl SparsePlane {
    /// The x and the y of a cell in the middle of a tile that lies well inside its region of 8x8
    /// tiles. A small pattern is cheapest to run there, since tiles and regions meet at the origin.
    #[doc(hidden)]
    pub const MIDDLE_OF_A_TILE: i64 = ((super::REGION - 1) * super::SIDE / 2) as i64;

    /// Creates an engine with a copy of `pattern`. The topology in `settings` is ignored, but its
    /// `tube`, which bounds the plane in one direction, is used if it has one.
    ///
    /// Fails on a rule with B0, on a pattern that does not fit in the tube, or if memory is short.
    pub fn new(pattern: &Pattern, settings: &Settings) -> Result<Self> {
        settings.check_isa()?;
        settings.check_no_b0("the infinite plane")?;
        if let Some(tube) = settings.tube {
            tube.check_holds(pattern.bounding_box())?;
        }
        let tube = settings.tube.map(TubeTiling::new);
        let tiles = match tube {
            Some(tube) => tube.import(pattern, settings.max_memory)?,
            None => import(pattern, settings.max_memory)?,
        };
        let mut field =
            Field::new(tiles, kernel::for_settings(settings)?, settings.workers.clone());
        if tube.is_none() {
            field.catalogue = Some(ShipCatalogue::new(settings.any_rule().two_state_table()?));
        }
        Ok(Self { field, isa: settings.isa, tube })
    }

    /// Advances by `generations`, or until `observer` asks to stop or an error occurs. Returns the
    /// number of generations done, with the error if there was one.
    ///
    /// This is [`PlaneEngine::try_advance`] without population samples.
    pub fn advance_while_able(
        &mut self,
        generations: u64,
        observer: &dyn Observer,
    ) -> (u64, Result<()>) {
        self.field.advance(generations, observer)
    }
}

/// Returns tiles on the infinite plane that hold the cells of `pattern`, by cutting its 64x64
/// blocks along the tiles' edges. Fails if they need more than `max_memory` bytes, or more than is
/// available.
fn import(pattern: &Pattern, max_memory: Option<u64>) -> Result<TileMap> {
    const SIDE_CELLS: i64 = SIDE as i64;
    let mut tiles = TileMap::new(TileAxis::Infinite, TileAxis::Infinite, max_memory);
    for ((block_column, block_row), block) in pattern.blocks() {
        let (left, top) = (64 * block_column, 64 * block_row);
        for row in top.div_euclid(SIDE_CELLS)..=(top + 63).div_euclid(SIDE_CELLS) {
            let first = top.max(row * SIDE_CELLS);
            let end = (top + 64).min((row + 1) * SIDE_CELLS);
            let words = &block[(first - top) as usize..(end - top) as usize];
            for column in left.div_euclid(SIDE_CELLS)..=(left + 63).div_euclid(SIDE_CELLS) {
                let in_tile = |word: u64| {
                    (u128::from(word) << 64 >> (64 + column * SIDE_CELLS - left)) as u64
                        & ((1 << SIDE) - 1)
                };
                if words.iter().any(|&word| in_tile(word) != 0) {
                    let tile = tiles.ensure_tile((column, row))?;
                    let rows = &mut tiles.rows_mut(tile)?.0[(first - row * SIDE_CELLS) as usize..];
                    rows.iter_mut().zip(words).for_each(|(row, &word)| *row |= in_tile(word));
                }
            }
        }
    }
    Ok(tiles)
}

impl PlaneEngine for SparsePlane {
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
        Halt::check(sampler.drive(self, generations, advance, Self::population))
    }

    fn cells(&mut self) -> Result<Plane> {
        let mut pattern = Pattern::default();
        // A block has 1.5 times the cells of a tile. Reserving the blocks first avoids a
        // reallocation, which would briefly take twice the memory.
        pattern.reserve_blocks(self.field.tiles.allocated as u64 * 3 / 4)?;
        self.field.for_each_tile(&self.field.tiles_in_reach(), |tiles, tile, rows| {
            let [(left, _), (top, _)] = tiles.cell_ranges(tile);
            match self.tube {
                Some(tube) => tube.export((left, top), rows, &mut pattern),
                None => pattern.add_rows(left, top, &rows.0[..SIDE]),
            }
        })?;
        for ship in self.field.fleet.ships_after(self.field.behind) {
            ship.cells().try_for_each(|cell| pattern.add(cell.x, cell.y, 1))?;
        }
        Ok(Plane::Pattern(pattern))
    }

    fn population(&mut self) -> Result<u128> {
        let in_tiles = self.field.population()? / self.tube.map_or(1, TubeTiling::copies);
        let ships = self.field.fleet.ships_after(self.field.behind);
        Ok(u128::from(in_tiles) + ships.map(|ship| ship.cells().len() as u128).sum::<u128>())
    }

    fn isa(&self) -> Isa {
        self.isa
    }

    fn threads(&self) -> usize {
        self.field.workers.count()
    }
}
