//! How one direction of the world is cut into tiles.

use super::SIDE;
use super::region::REGION;

#[derive(Clone, Copy, Debug)]
pub(super) enum Axis {
    Infinite,
    /// This many cells, and dead ones beyond.
    Walled(usize),
    /// This many cells, in a circle. The tiles share them evenly, since each must be deep enough
    /// to be its neighbours' halo.
    Wrapped(usize),
}

impl Axis {
    /// The least length of a wrapped axis: the rows that are read from a tile at once.
    const LEAST_WRAPPED: usize = 8;

    /// A torus that is too small for a tile is repeated several times over. The copies all stay alike.
    pub fn wrapped(cells: usize) -> Self {
        Self::Wrapped(cells * Self::LEAST_WRAPPED.div_ceil(cells))
    }

    /// The number of tiles, unless it is infinite.
    pub fn tiles(self) -> Option<i64> {
        match self {
            Self::Infinite => None,
            Self::Walled(cells) | Self::Wrapped(cells) => Some(cells.div_ceil(SIDE) as i64),
        }
    }

    /// A tile's first cell, and how many it has.
    pub fn span(self, tile: i64) -> (i64, usize) {
        match self {
            Self::Infinite => (tile * SIDE as i64, SIDE),
            Self::Walled(cells) => (tile * SIDE as i64, SIDE.min(cells - tile as usize * SIDE)),
            Self::Wrapped(cells) => {
                let (least, longer) = (cells / cells.div_ceil(SIDE), cells % cells.div_ceil(SIDE));
                (
                    tile * least as i64 + tile.min(longer as i64),
                    least + usize::from(tile < longer as i64),
                )
            }
        }
    }

    /// The tile that has a cell, and the cell's place in it.
    pub fn locate(self, cell: i64) -> (i64, usize) {
        // Tiles that share a circle evenly have at most `SIDE` cells, so this is never past the right one.
        let (mut least, mut most) =
            (cell.div_euclid(SIDE as i64), self.tiles().map_or(i64::MIN, |tiles| tiles - 1));
        while least < most {
            let middle = (least + most + 1) / 2;
            (least, most) =
                if self.span(middle).0 <= cell { (middle, most) } else { (least, middle - 1) };
        }
        (least, (cell - self.span(least).0) as usize)
    }

    /// The tile `step` tiles on, if there is one.
    pub fn neighbour(self, tile: i64, step: i64) -> Option<i64> {
        self.within(tile + step, self.tiles())
    }

    /// The same for regions.
    pub fn region_beside(self, region: i64, step: i64) -> Option<i64> {
        self.within(region + step, self.tiles().map(|tiles| (tiles - 1) / REGION as i64 + 1))
    }

    pub fn tiles_in_region(self, region: i64) -> usize {
        self.tiles().map_or(REGION, |tiles| REGION.min((tiles - region * REGION as i64) as usize))
    }

    fn within(self, place: i64, count: Option<i64>) -> Option<i64> {
        match (self, count) {
            (Self::Wrapped(_), Some(count)) => Some(place.rem_euclid(count)),
            (_, Some(count)) => Some(place).filter(|place| (0..count).contains(place)),
            (_, None) => Some(place),
        }
    }

    /// Of the 64 cells from the start of a tile's halo, those that are within the walls.
    pub fn inside(self, tile: i64) -> u64 {
        let Self::Walled(cells) = self else { return u64::MAX };
        let to_wall = (super::STEP + cells - tile as usize * SIDE).min(64);
        (u64::MAX >> (64 - to_wall)) & (u64::MAX << if tile == 0 { super::STEP } else { 0 })
    }
}
