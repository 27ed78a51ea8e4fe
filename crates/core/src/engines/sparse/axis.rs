//! How one direction of the world, horizontal or vertical, is cut into tiles.

use super::{REGION, SIDE, STEP};

/// The length and the kind of edges of the world in one direction, which fix where tiles lie.
#[derive(Clone, Copy, Debug)]
pub(super) enum TileAxis {
    /// An axis without ends. Every tile has [`SIDE`] cells, and tile 0 starts at cell 0.
    Infinite,
    /// An axis of this many cells between two *walls*, beyond which all cells are dead.
    Walled(usize),
    /// An axis of this many cells whose ends are joined. The tiles share the cells evenly, since
    /// each must be deep enough to supply the cells that its neighbours read.
    Wrapped(usize),
}

impl TileAxis {
    /// The minimum length, in cells, of an axis whose ends are joined. The kernel reads this many
    /// rows of a neighbouring tile at once.
    const MIN_WRAPPED: usize = 8;

    /// Returns a wrapped axis for a torus that is `cells` long. A torus that is too short for a
    /// tile is repeated several times along the axis, and the copies all evolve alike.
    pub fn wrapped(cells: usize) -> Self {
        Self::Wrapped(cells * Self::MIN_WRAPPED.div_ceil(cells))
    }

    /// Returns the number of tiles along the axis, or `None` if the axis is infinite.
    pub fn tile_count(self) -> Option<i64> {
        match self {
            Self::Infinite => None,
            Self::Walled(cells) | Self::Wrapped(cells) => Some(cells.div_ceil(SIDE) as i64),
        }
    }

    /// Returns the coordinate of the first cell of `tile`, and the tile's length in cells.
    pub fn cell_range(self, tile: i64) -> (i64, usize) {
        match self {
            Self::Infinite => (tile * SIDE as i64, SIDE),
            Self::Walled(cells) => (tile * SIDE as i64, SIDE.min(cells - tile as usize * SIDE)),
            Self::Wrapped(cells) => {
                // The first `extra` tiles have one cell more than the others.
                let count = cells.div_ceil(SIDE);
                let (length, extra) = (cells / count, (cells % count) as i64);
                (tile * length as i64 + tile.min(extra), length + usize::from(tile < extra))
            }
        }
    }

    /// Returns the tile that contains `cell`, and the cell's offset in that tile.
    pub fn locate(self, cell: i64) -> (i64, usize) {
        // This is a binary search. No tile is longer than `SIDE`, so `low` never starts past the
        // answer. On an infinite axis it starts at the answer.
        let mut low = cell.div_euclid(SIDE as i64);
        let mut high = self.tile_count().map_or(i64::MIN, |tiles| tiles - 1);
        while low < high {
            let middle = (low + high + 1) / 2;
            (low, high) =
                if self.cell_range(middle).0 <= cell { (middle, high) } else { (low, middle - 1) };
        }
        (low, (cell - self.cell_range(low).0) as usize)
    }

    /// Returns the tile that is `offset` tiles from `tile`, or `None` if that is beyond the world's
    /// edge.
    pub fn neighbour(self, tile: i64, offset: i64) -> Option<i64> {
        self.wrap_or_clip(tile + offset, self.tile_count())
    }

    /// Returns the region (a square of 8x8 tiles) that is `offset` regions from `region`, or `None`
    /// if that is beyond the world's edge.
    pub fn region_beside(self, region: i64, offset: i64) -> Option<i64> {
        let regions = self.tile_count().map(|tiles| (tiles - 1) / REGION as i64 + 1);
        self.wrap_or_clip(region + offset, regions)
    }

    /// Returns how many tiles `region`, a square of tiles, has along this axis: [`REGION`], or
    /// fewer in the last region.
    pub fn tiles_in_region(self, region: i64) -> usize {
        self.tile_count()
            .map_or(REGION, |tiles| REGION.min((tiles - region * REGION as i64) as usize))
    }

    /// Brings `index` into `0..count` if the axis's ends are joined. If they are not, it returns
    /// `None` for an index outside that range. `count` is `None` for an infinite axis, where every
    /// index is valid.
    fn wrap_or_clip(self, index: i64, count: Option<i64>) -> Option<i64> {
        match (self, count) {
            (Self::Wrapped(_), Some(count)) => Some(index.rem_euclid(count)),
            (_, Some(count)) => Some(index).filter(|index| (0..count).contains(index)),
            (_, None) => Some(index),
        }
    }

    /// Returns a mask of the cells that lie inside the world, among the 64 that begin [`STEP`]
    /// cells before `tile`. On an axis that is infinite or has joined ends, all bits are set.
    pub fn wall_mask(self, tile: i64) -> u64 {
        let Self::Walled(cells) = self else { return u64::MAX };
        let to_wall = (STEP + cells - tile as usize * SIDE).min(64);
        (u64::MAX >> (64 - to_wall)) & (u64::MAX << if tile == 0 { STEP } else { 0 })
    }
}
