//! Copies cells between a pattern and the tiles of a *tube*: a world that is infinite in one
//! direction, and walled or wrapped in the other.
//!
//! The tiles count the bounded direction from its edge, and the pattern counts it from its middle.

use super::axis::TileAxis;
use super::region::TileRows;
use super::tiles::TileMap;
use crate::{Pattern, Result, Tube};

/// One axis of a world that is infinite in only one direction, with the mapping between the
/// pattern's coordinates and the tiles'.
#[derive(Clone, Copy)]
struct TubeAxis {
    axis: TileAxis,
    /// The pattern's coordinate for cell 0 of `axis`.
    first: i64,
    /// The length of the world in cells, or `i64::MAX` if it is infinite. A wrapped `axis` may hold
    /// several copies of that length.
    length: i64,
}

impl TubeAxis {
    /// Returns how many copies of the world lie along the axis. There is more than one only if its
    /// ends are joined and it is too short for a tile.
    fn copies(self) -> i64 {
        if let TileAxis::Wrapped(cells) = self.axis { cells as i64 / self.length } else { 1 }
    }
}

/// The layout of tiles on a world that is infinite in only one direction: its horizontal axis, and
/// then its vertical one.
#[derive(Clone, Copy)]
pub(super) struct TubeTiling([TubeAxis; 2]);

impl TubeTiling {
    pub fn new(tube: Tube) -> Self {
        let girth = tube.girth.get() as usize;
        Self(tube.extents().map(|extent| match extent {
            None => TubeAxis { axis: TileAxis::Infinite, first: 0, length: i64::MAX },
            Some(extent) => {
                let axis =
                    if tube.is_joined { TileAxis::wrapped(girth) } else { TileAxis::Walled(girth) };
                TubeAxis { axis, first: *extent.start(), length: girth as i64 }
            }
        }))
    }

    /// Returns how many times the tiles hold each cell. A very narrow world with joined edges is
    /// stored several times side by side.
    pub fn copies(self) -> u64 {
        (self.0[0].copies() * self.0[1].copies()) as u64
    }

    /// Returns tiles that hold the cells of `pattern`, which must fit between the world's two
    /// edges. Fails if they need more than `max_memory` bytes, or more than is available.
    pub fn import(self, pattern: &Pattern, max_memory: Option<u64>) -> Result<TileMap> {
        let [across, down] = self.0;
        let mut tiles = TileMap::new(across.axis, down.axis, max_memory);
        let locate_copies = |side: TubeAxis, coordinate: i64| {
            (0..side.copies())
                .map(move |copy| side.axis.locate(coordinate - side.first + copy * side.length))
        };
        for (left, y, bits) in pattern.words() {
            for x in (0..64).filter(|bit| bits >> bit & 1 == 1).map(|bit| left + bit) {
                for ((column, x), (row, y)) in locate_copies(across, x)
                    .flat_map(|x| locate_copies(down, y).map(move |y| (x, y)))
                {
                    let tile = tiles.ensure_tile((column, row))?;
                    tiles.rows_mut(tile)?.0[y] |= 1 << x;
                }
            }
        }
        Ok(tiles)
    }

    /// Adds one tile's `rows` to `pattern`, without the extra copies in which a very narrow world
    /// with joined edges is stored. `left` and `top` locate the tile's corner in the tiles'
    /// coordinates.
    pub fn export(
        self,
        (left, top): (i64, i64),
        rows: &TileRows,
        pattern: &mut Pattern,
    ) -> Result<()> {
        let [across, down] = self.0;
        // `kept` is the number of the tile's columns or rows that lie in the first copy of the
        // world.
        let kept = |side: TubeAxis, start: i64| {
            side.length.saturating_sub(start).clamp(0, super::SIDE as i64)
        };
        let rows = rows.0.map(|row| row & ((1 << kept(across, left)) - 1));
        pattern.add_rows(left + across.first, top + down.first, &rows[..kept(down, top) as usize])
    }
}
