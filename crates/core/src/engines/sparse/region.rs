//! A square of up to 8x8 tiles. One thread has it for a step, so its tiles come and go without locks.

use super::SIDE;
use super::axis::Axis;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// Tiles along a region's side. A set of a region's tiles is then a `u64`, with (x, y) in bit 8y + x.
pub(super) const REGION: usize = 8;
pub(super) const TILES: usize = REGION * REGION;

/// The number of the region that stands for all that do not exist. It is always empty.
pub(super) const VOID: u32 = 0;
/// The place of a region itself among [`Region::around`].
pub(super) const MIDDLE: usize = 4;

/// A tile's rows, from bit 0. Everything beyond its width and height is 0.
#[derive(Clone, PartialEq)]
#[repr(align(64))]
pub(super) struct Rows(pub [u64; SIDE.next_multiple_of(8)]);

impl Rows {
    pub const EMPTY: Self = Self([0; _]);

    /// The rows and the columns that have live cells.
    pub fn outline(&self) -> (u64, u64) {
        let rows = self.0.iter().rev().fold(0, |live, &row| live << 1 | u64::from(row != 0));
        (rows, self.0.iter().fold(0, |any, row| any | row))
    }
}

/// A region's number, and a tile's index in it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct TileId(u32);

impl TileId {
    pub const MOST_REGIONS: usize = u32::MAX as usize / TILES;

    #[inline(always)]
    pub fn new(region: u32, index: usize) -> Self {
        Self(region * TILES as u32 + index as u32)
    }

    /// Those of a set of a region's tiles.
    #[inline(always)]
    pub fn each(region: u32, set: u64) -> impl Iterator<Item = Self> {
        ones(set).map(move |index| Self::new(region, index))
    }

    #[inline(always)]
    pub fn region(self) -> usize {
        self.0 as usize / TILES
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % TILES
    }
}

/// The places of the bits that are set.
#[inline(always)]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// A column or a row of tiles, as a region sees it.
#[derive(Clone, Copy)]
#[repr(align(4))]
pub(super) struct Rank {
    /// The region that has it: 0 for the one before, 1 for this, 2 for the next.
    pub side: u8,
    /// Its place in that region.
    pub index: u8,
    /// Its width or height.
    pub cells: u8,
    pub is_beyond_wall: bool,
}

/// A region's columns or rows, with one more at each end.
fn ranks(axis: Axis, region: i64) -> [Rank; REGION + 2] {
    let (first, count) = (region * REGION as i64, axis.tiles_in_region(region));
    std::array::from_fn(|place| {
        let tile = axis.neighbour(first, place as i64 - 1);
        Rank {
            side: u8::from(place > 0) + u8::from(place > count),
            index: tile.unwrap_or(0).rem_euclid(REGION as i64) as u8,
            cells: tile.map_or(SIDE, |tile| axis.span(tile).1) as u8,
            is_beyond_wall: tile.is_none(),
        }
    })
}

/// While tiles are computed, all threads read every region, and wake tiles through its atomic fields.
#[repr(C, align(64))]
pub(super) struct Region {
    /// The region itself and its neighbours, row by row from the north-west.
    pub around: [u32; 9],
    pub columns: [Rank; REGION + 2],
    pub rows: [Rank; REGION + 2],
    /// The tiles whose halos cross the edge of a plane.
    pub walled: u64,
    /// None for an empty tile.
    pub tiles: [Option<Box<Rows>>; TILES],
    /// The tiles that are not empty.
    pub occupied: u64,
    /// Those whose old rows the cycle watch has.
    pub saved: u64,
    /// Those that lie within the world.
    pub existing: u64,
    pub place: (i64, i64),
    /// Whether it is in the field's list of awake regions, or on its way there.
    pub is_listed: AtomicBool,
    /// What the next step must compute. Only the thread that has the region writes this.
    pub awake: Awake,
    /// What other threads have woken, until the end of the step.
    pub called: Awake,
}

#[repr(C)]
pub(super) struct Awake {
    pub tiles: AtomicU64,
    pub rows: [AtomicU64; TILES],
}

impl Awake {
    fn none() -> Self {
        Self { tiles: 0.into(), rows: [const { AtomicU64::new(0) }; _] }
    }

    pub fn add(&mut self, index: usize, rows: u64) {
        *self.tiles.get_mut() |= 1 << index;
        *self.rows[index].get_mut() |= rows;
    }
}

impl Region {
    /// It is empty, and has no neighbours yet.
    pub fn new(across: Axis, down: Axis, place: (i64, i64)) -> Self {
        let set = |is_in: &dyn Fn(Axis, i64, usize) -> bool| {
            let line = |axis: Axis, region: i64, spacing: usize| -> u64 {
                let indices = (0..REGION).filter(|&index| is_in(axis, region, index));
                indices.map(|index| 1 << (spacing * index)).sum()
            };
            line(across, place.0, 1) * line(down, place.1, REGION)
        };
        let exists = |axis: Axis, region, index| index < axis.tiles_in_region(region);
        let is_clear = |axis: Axis, region, index| {
            exists(axis, region, index)
                && axis.inside(region * REGION as i64 + index as i64) == u64::MAX
        };
        Self {
            around: [VOID; 9],
            columns: ranks(across, place.0),
            rows: ranks(down, place.1),
            walled: !set(&is_clear),
            tiles: [const { None }; _],
            occupied: 0,
            saved: 0,
            existing: set(&exists),
            place,
            is_listed: false.into(),
            awake: Awake::none(),
            called: Awake::none(),
        }
    }

    pub fn is_in_use(&self) -> bool {
        self.around[MIDDLE] != VOID
    }

    /// The three columns and the three rows that a tile is in the middle of.
    #[inline(always)]
    pub fn ranks_around(&self, index: usize) -> [[Rank; 3]; 2] {
        let (x, y) = (index % REGION, index / REGION % REGION);
        let (columns, rows) = (&self.columns, &self.rows);
        [[columns[x], columns[x + 1], columns[x + 2]], [rows[y], rows[y + 1], rows[y + 2]]]
    }

    /// Its region is [`VOID`] if there is none there.
    #[inline(always)]
    pub fn tile_at(&self, column: Rank, row: Rank) -> TileId {
        let region = self.around[usize::from(3 * row.side + column.side)];
        TileId::new(region, REGION * usize::from(row.index) + usize::from(column.index))
    }
}
