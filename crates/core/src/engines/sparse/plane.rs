//! Sleeping tiles on the infinite plane.

use super::SIDE;
use super::axis::Axis;
use super::field::Field;
use super::kernel;
use super::tiles::Tiles;
use super::tube::TubeTiling;
use crate::{Halt, Isa, Observer, Pattern, Plane, PlaneEngine, Result, Sampler, Settings};

/// [`Sparse`](crate::Sparse) on the infinite plane. Tiles come and go with the pattern, so its
/// memory follows the live cells and not their bounding box.
pub struct SparsePlane {
    pub(super) field: Field,
    isa: Isa,
    tube: Option<TubeTiling>,
}

impl SparsePlane {
    /// Copies `pattern`. Fails on a rule with B0. Of the world in `settings`, only a tube is used.
    pub fn new(pattern: &Pattern, settings: &Settings) -> Result<Self> {
        settings.check_isa()?;
        settings.check_no_b0("the infinite plane")?;
        settings.tube.map(|tube| tube.check_holds(pattern.bounding_box())).transpose()?;
        let tube = settings.tube.map(TubeTiling::new);
        let tiles = match tube {
            Some(tube) => tube.import(pattern, settings.max_memory)?,
            None => import(pattern, settings.max_memory)?,
        };
        let field = Field::new(tiles, kernel::for_settings(settings), settings.workers.clone());
        Ok(Self { field, isa: settings.isa, tube })
    }

    /// [`PlaneEngine::try_advance`] without samples, as a count and an outcome.
    pub fn advance_while_able(
        &mut self,
        generations: u64,
        observer: &dyn Observer,
    ) -> (u64, Result<()>) {
        self.field.advance(generations, observer)
    }
}

fn import(pattern: &Pattern, max_memory: Option<u64>) -> Result<Tiles> {
    const SIDE_CELLS: i64 = SIDE as i64;
    let mut tiles = Tiles::new(Axis::Infinite, Axis::Infinite, max_memory);
    for ((block_column, block_row), block) in pattern.blocks() {
        let (left, top) = (64 * block_column, 64 * block_row);
        for row in top.div_euclid(SIDE_CELLS)..=(top + 63).div_euclid(SIDE_CELLS) {
            let (first, end) = (top.max(row * SIDE_CELLS), (top + 64).min((row + 1) * SIDE_CELLS));
            let words = &block[(first - top) as usize..(end - top) as usize];
            for column in left.div_euclid(SIDE_CELLS)..=(left + 63).div_euclid(SIDE_CELLS) {
                let part = |word: u64| {
                    (u128::from(word) << 64 >> (64 + column * SIDE_CELLS - left)) as u64
                        & ((1 << SIDE) - 1)
                };
                if words.iter().any(|&word| part(word) != 0) {
                    let tile = tiles.at((column, row))?;
                    let rows = &mut tiles.rows_mut(tile)?.0[(first - row * SIDE_CELLS) as usize..];
                    rows.iter_mut().zip(words).for_each(|(row, &word)| *row |= part(word));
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
        Halt::check(sampler.drive(self, generations, advance, Self::population))
    }

    fn cells(&mut self) -> Result<Plane> {
        let mut pattern = Pattern::default();
        // A block has half as many cells again as a tile. Growing to that many would for a moment take twice the memory.
        pattern.reserve_blocks(self.field.tiles.stored as u64 * 3 / 4)?;
        self.field.for_each_tile(&self.field.tiles_in_reach(), |tiles, tile, rows| {
            let [(left, _), (top, _)] = tiles.spans(tile);
            match self.tube {
                Some(tube) => tube.export((left, top), rows, &mut pattern),
                None => pattern.add_rows(left, top, &rows.0[..SIDE]),
            }
        })?;
        Ok(Plane::Pattern(pattern))
    }

    fn population(&mut self) -> Result<u128> {
        Ok((self.field.population()? / self.tube.map_or(1, TubeTiling::copies)).into())
    }

    fn isa(&self) -> Isa {
        self.isa
    }

    fn threads(&self) -> usize {
        self.field.workers.count()
    }
}
