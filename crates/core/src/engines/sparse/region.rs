//! A *region* is a square of up to 8x8 tiles. One thread owns it for a step, so its tiles can be
//! allocated and freed without locks.

use super::axis::TileAxis;
use super::{REGION, SIDE};
use std::sync::atomic::{AtomicBool, AtomicU64};

/// The number of tiles in a full region, the square in which tiles are grouped.
pub(super) const TILES: usize = REGION * REGION;

/// The number of the placeholder region (square of tiles), which stands for every region that does
/// not exist. It is always empty.
pub(super) const VOID: u32 = 0;
/// The index in [`Region::neighbours`] of the region itself.
pub(super) const MIDDLE: usize = 4;

/// The cells of one tile, as one `u64` a row with the leftmost cell in bit 0. All bits beyond the
/// tile's width and height are 0.
#[derive(Clone, PartialEq)]
#[repr(align(64))]
pub(super) struct TileRows(pub [u64; SIDE.next_multiple_of(8)]);

impl TileRows {
    pub const EMPTY: Self = Self([0; _]);

    /// Returns a bit mask of the rows that have live cells, and a bit mask of the columns that do.
    pub fn live_masks(&self) -> (u64, u64) {
        let rows = self.0.iter().rev().fold(0, |live, &row| live << 1 | u64::from(row != 0));
        (rows, self.0.iter().fold(0, |any, row| any | row))
    }
}

/// The identifier of a tile, which packs the number of its region (a square of 8x8 tiles) and its
/// index in that region.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct TileId(u32);

impl TileId {
    /// The greatest number of regions (squares of 8x8 tiles) whose tiles can all have identifiers.
    pub const MAX_REGIONS: usize = u32::MAX as usize / TILES;

    #[inline(always)]
    pub fn new(region: u32, index: usize) -> Self {
        Self(region * TILES as u32 + index as u32)
    }

    /// Returns the identifiers of the tiles whose bits are set in `tile_mask`, in the square of 8x8
    /// tiles numbered `region`.
    #[inline(always)]
    pub fn each(region: u32, tile_mask: u64) -> impl Iterator<Item = Self> {
        set_bits(tile_mask).map(move |index| Self::new(region, index))
    }

    /// Returns the number of the tile's region (a square of 8x8 tiles), which is its index in the
    /// list of all regions.
    #[inline(always)]
    pub fn region(self) -> usize {
        self.0 as usize / TILES
    }

    /// Returns the tile's index in its square of 8x8 tiles, which is 8y + x.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % TILES
    }
}

/// Returns the positions of the set bits of `bits`, from the lowest.
#[inline(always)]
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// A column or a row of tiles, described relative to a region (a square of 8x8 tiles) that it is in
/// or next to.
#[derive(Clone, Copy)]
#[repr(align(4))]
pub(super) struct TileSpan {
    /// The square of 8x8 tiles that contains this column or row: 0 for the previous one, 1 for this
    /// one, 2 for the next.
    pub side: u8,
    /// The number of this column or row in the square of 8x8 tiles that contains it.
    pub index: u8,
    /// The width of the column or the height of the row, in cells.
    pub cells: u8,
    /// Whether this column or row lies beyond the world's edge, so that its tiles do not exist.
    pub is_beyond_wall: bool,
}

/// Returns the columns or rows of tiles that `region`, a square of 8x8 tiles, has along `axis`,
/// preceded by the last of the previous region and followed by the first of the next.
fn tile_spans(axis: TileAxis, region: i64) -> [TileSpan; REGION + 2] {
    let (first, count) = (region * REGION as i64, axis.tiles_in_region(region));
    std::array::from_fn(|slot| {
        let tile = axis.neighbour(first, slot as i64 - 1);
        TileSpan {
            side: u8::from(slot > 0) + u8::from(slot > count),
            index: tile.unwrap_or(0).rem_euclid(REGION as i64) as u8,
            cells: tile.map_or(SIDE, |tile| axis.cell_range(tile).1) as u8,
            is_beyond_wall: tile.is_none(),
        }
    })
}

/// A square of up to 8x8 tiles, with links to its neighbours and a record of which rows are
/// *awake*, and so must be computed next.
///
/// While tiles are computed, all threads read every region, and wake tiles through its atomic
/// fields.
#[repr(C, align(64))]
pub(super) struct Region {
    /// The numbers of the 3x3 regions (squares of tiles) centred on this one, row by row from the
    /// north-west. A missing region is [`VOID`].
    pub neighbours: [u32; 9],
    /// The region's columns of tiles, with a neighbour's column at each end.
    pub columns: [TileSpan; REGION + 2],
    /// The region's rows of tiles, with a neighbour's row at each end.
    pub rows: [TileSpan; REGION + 2],
    /// A mask of the tiles whose six-cell borders cross an edge of the world beyond which all is
    /// dead.
    pub at_wall: u64,
    /// The cells of each tile. `None` is an empty tile, which takes no memory.
    pub tiles: [Option<Box<TileRows>>; TILES],
    /// A mask of the tiles that are not empty.
    pub occupied: u64,
    /// A mask of the tiles whose old rows have been saved for cycle detection.
    pub saved: u64,
    /// A mask of the tiles that lie within the world.
    pub existing: u64,
    /// The column and row of this square of tiles in the world, counted in such squares.
    pub position: (i64, i64),
    /// Whether this square of tiles is in the list of those that the next step computes, or is
    /// about to be added to it.
    pub is_listed: AtomicBool,
    /// The rows that the next six-generation step must compute. Only the thread that is responsible
    /// for these tiles writes this.
    pub awake: AwakeRows,
    /// The rows that other threads have marked as needing to be computed. They are merged into
    /// `awake` at the end of the step.
    pub remote_wakes: AwakeRows,
}

/// The rows that must be computed, in a square of 8x8 tiles.
#[repr(C)]
pub(super) struct AwakeRows {
    /// A mask of the tiles that have any rows to compute.
    pub tiles: AtomicU64,
    /// A mask of the rows to compute in each tile.
    pub rows: [AtomicU64; TILES],
}

impl AwakeRows {
    fn new() -> Self {
        Self { tiles: 0.into(), rows: [const { AtomicU64::new(0) }; _] }
    }

    /// Marks the rows in the mask `rows` of the tile at `index` as needing to be computed.
    pub fn add(&mut self, index: usize, rows: u64) {
        *self.tiles.get_mut() |= 1 << index;
        *self.rows[index].get_mut() |= rows;
    }
}

impl Region {
    /// Returns an empty square of tiles at `position`, which is counted in such squares. It is not
    /// yet linked to any neighbours.
    pub fn new(across: TileAxis, down: TileAxis, position: (i64, i64)) -> Self {
        // The product of a mask of columns and a mask of rows, whose bits are spaced 8 apart, is
        // the mask of the tiles where they cross.
        let tile_mask = |is_in: &dyn Fn(TileAxis, i64, usize) -> bool| {
            let line = |axis: TileAxis, region: i64, spacing: usize| -> u64 {
                let indices = (0..REGION).filter(|&index| is_in(axis, region, index));
                indices.map(|index| 1 << (spacing * index)).sum()
            };
            line(across, position.0, 1) * line(down, position.1, REGION)
        };
        let exists = |axis: TileAxis, region, index| index < axis.tiles_in_region(region);
        let is_clear = |axis: TileAxis, region, index| {
            exists(axis, region, index)
                && axis.wall_mask(region * REGION as i64 + index as i64) == u64::MAX
        };
        Self {
            neighbours: [VOID; 9],
            columns: tile_spans(across, position.0),
            rows: tile_spans(down, position.1),
            at_wall: !tile_mask(&is_clear),
            tiles: [const { None }; _],
            occupied: 0,
            saved: 0,
            existing: tile_mask(&exists),
            position,
            is_listed: false.into(),
            awake: AwakeRows::new(),
            remote_wakes: AwakeRows::new(),
        }
    }

    /// Returns whether this square of tiles is part of the world, rather than removed or the
    /// placeholder.
    pub fn is_in_use(&self) -> bool {
        self.neighbours[MIDDLE] != VOID
    }

    /// Returns the three columns and the three rows of tiles that are centred on the tile at
    /// `index`.
    #[inline(always)]
    pub fn spans_around(&self, index: usize) -> [[TileSpan; 3]; 2] {
        let (x, y) = (index % REGION, index / REGION % REGION);
        let (columns, rows) = (&self.columns, &self.rows);
        [[columns[x], columns[x + 1], columns[x + 2]], [rows[y], rows[y + 1], rows[y + 2]]]
    }

    /// Returns the tile where `column` and `row` cross, which may be in a neighbouring region
    /// (square of 8x8 tiles). If that region does not exist, the tile is one of [`VOID`]'s.
    #[inline(always)]
    pub fn tile_at(&self, column: TileSpan, row: TileSpan) -> TileId {
        let region = self.neighbours[usize::from(3 * row.side + column.side)];
        TileId::new(region, REGION * usize::from(row.index) + usize::from(column.index))
    }
}
