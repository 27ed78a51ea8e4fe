//! Tiles on a tube. Its bounded axis counts from its edge, and the pattern from its middle.

use super::axis::Axis;
use super::region::Rows;
use super::tiles::Tiles;
use crate::{Pattern, Result, Tube};

#[derive(Clone, Copy)]
struct Direction {
    axis: Axis,
    /// The pattern's coordinate for the axis's cell 0.
    first: i64,
    /// That of the world, which a wrapped axis may repeat several times.
    length: i64,
}

impl Direction {
    fn copies(self) -> i64 {
        if let Axis::Wrapped(cells) = self.axis { cells as i64 / self.length } else { 1 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct TubeTiling([Direction; 2]);

impl TubeTiling {
    pub fn new(tube: Tube) -> Self {
        let girth = tube.girth.get() as usize;
        Self(tube.extents().map(|extent| match extent {
            None => Direction { axis: Axis::Infinite, first: 0, length: i64::MAX },
            Some(extent) => {
                let axis = if tube.is_joined { Axis::wrapped(girth) } else { Axis::Walled(girth) };
                Direction { axis, first: *extent.start(), length: girth as i64 }
            }
        }))
    }

    /// How many times the tiles hold each cell.
    pub fn copies(self) -> u64 {
        (self.0[0].copies() * self.0[1].copies()) as u64
    }

    /// The pattern must fit.
    pub fn import(self, pattern: &Pattern, max_memory: Option<u64>) -> Result<Tiles> {
        let [across, down] = self.0;
        let mut tiles = Tiles::new(across.axis, down.axis, max_memory);
        let places = |direction: Direction, place: i64| {
            (0..direction.copies()).map(move |copy| {
                direction.axis.locate(place - direction.first + copy * direction.length)
            })
        };
        for (left, y, bits) in pattern.words() {
            for x in (0..64).filter(|bit| bits >> bit & 1 == 1).map(|bit| left + bit) {
                for ((column, x), (row, y)) in
                    places(across, x).flat_map(|x| places(down, y).map(move |y| (x, y)))
                {
                    let tile = tiles.at((column, row))?;
                    tiles.rows_mut(tile)?.0[y] |= 1 << x;
                }
            }
        }
        Ok(tiles)
    }

    /// Adds the cells of a tile whose corner is at these of the axes' cells, without any repeats.
    pub fn export(self, (left, top): (i64, i64), rows: &Rows, pattern: &mut Pattern) -> Result<()> {
        let [across, down] = self.0;
        let within = |direction: Direction, start: i64| {
            direction.length.saturating_sub(start).clamp(0, super::SIDE as i64)
        };
        let rows = rows.0.map(|row| row & ((1 << within(across, left)) - 1));
        pattern.add_rows(left + across.first, top + down.first, &rows[..within(down, top) as usize])
    }
}
