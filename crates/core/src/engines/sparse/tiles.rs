//! The regions that exist, how they find each other, and the memory that their tiles take.

use super::STEP;
use super::axis::Axis;
use super::region::{REGION, Rank, Region, Rows, TileId, VOID, ones};
use crate::{Error, Result, ensure_memory};
use rustc_hash::FxHashMap;

/// With what the allocator adds.
const TILE_BYTES: u64 = size_of::<Rows>() as u64 + 64;
const REGION_BYTES: u64 = size_of::<Region>() as u64 + 64;

pub(super) struct Tiles {
    pub across: Axis,
    pub down: Axis,
    pub regions: Vec<Region>,
    /// The tiles that have rows.
    pub stored: usize,
    numbers: FxHashMap<(i64, i64), u32>,
    /// Regions that were removed, to be used again.
    free: Vec<u32>,
    max_memory: Option<u64>,
    /// The machine is known to have room for this much.
    granted_bytes: u64,
}

/// Some rows of a tile that is next to another, or is that one itself.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// The other's region, and the tile's column and row as that sees them.
    from: u32,
    column: Rank,
    row: Rank,
    pub rows: u64,
}

fn purpose() -> String {
    "the growing pattern".to_owned()
}

impl Tiles {
    pub fn new(across: Axis, down: Axis, max_memory: Option<u64>) -> Self {
        Self {
            across,
            down,
            regions: vec![Region::new(across, down, (0, 0))],
            stored: 0,
            numbers: FxHashMap::default(),
            free: Vec::new(),
            max_memory,
            granted_bytes: 0,
        }
    }

    pub fn is_unbounded(&self) -> bool {
        self.across.tiles().is_none() || self.down.tiles().is_none()
    }

    pub fn region_count(&self) -> usize {
        self.numbers.len()
    }

    /// The tiles that have cells.
    pub fn occupied(&self) -> impl Iterator<Item = TileId> {
        (0..).zip(&self.regions).flat_map(|(number, region)| TileId::each(number, region.occupied))
    }

    #[inline(always)]
    pub fn rows(&self, tile: TileId) -> &Rows {
        self.regions[tile.region()].tiles[tile.index()].as_deref().unwrap_or(&Rows::EMPTY)
    }

    /// Makes them if the tile has none.
    pub fn rows_mut(&mut self, tile: TileId) -> Result<&mut Rows> {
        if self.regions[tile.region()].tiles[tile.index()].is_none() {
            self.ensure_room(1)?;
            self.stored += 1;
        }
        let region = &mut self.regions[tile.region()];
        region.occupied |= 1 << tile.index();
        Ok(region.tiles[tile.index()].get_or_insert_with(|| Box::new(Rows::EMPTY)))
    }

    /// A tile's column and row.
    pub fn place(&self, tile: TileId) -> (i64, i64) {
        let ((column, row), index) = (self.regions[tile.region()].place, tile.index());
        let side = REGION as i64;
        (side * column + index as i64 % side, side * row + index as i64 / side)
    }

    /// Its left cell and its width, and its top cell and its height.
    pub fn spans(&self, tile: TileId) -> [(i64, usize); 2] {
        let (column, row) = self.place(tile);
        [self.across.span(column), self.down.span(row)]
    }

    /// The tile in a column and a row. Its region is made if need be.
    pub fn at(&mut self, (column, row): (i64, i64)) -> Result<TileId> {
        let side = REGION as i64;
        let region = self.region_at((column.div_euclid(side), row.div_euclid(side)))?;
        Ok(TileId::new(region, (side * row.rem_euclid(side) + column.rem_euclid(side)) as usize))
    }

    /// Calls `visit` with all that is within a step's reach of some rows and columns of a tile, and with the
    /// tile that it lies in, whose region is [`VOID`] if that has not been made.
    #[inline(always)]
    pub fn for_each_in_reach(
        &self,
        tile: TileId,
        (rows, columns): (u64, u64),
        mut visit: impl FnMut(TileId, Reach),
    ) {
        const EDGE: u64 = (1 << STEP) - 1;
        if rows == 0 {
            return;
        }
        let (from, region) = (tile.region() as u32, &self.regions[tile.region()]);
        let [across, down] = region.ranks_around(tile.index());
        // Row r is bit r + STEP here. Only the first and last awake rows matter to the kernel.
        let reach = (u64::MAX << rows.trailing_zeros())
            & (u64::MAX >> (rows.leading_zeros() - 2 * STEP as u32));
        let all_of = |rank: Rank| u64::MAX >> (64 - rank.cells);
        let by_row = [
            (reach & EDGE) << down[0].cells.saturating_sub(STEP as u8),
            reach >> STEP & all_of(down[1]),
            reach >> STEP >> down[1].cells & all_of(down[2]),
        ];
        let by_column = [columns & EDGE, 1, columns >> across[1].cells.saturating_sub(STEP as u8)];
        // The directions go in one set, since a branch for each would often be mispredicted.
        let set = |reached: [u64; 3], ranks: [Rank; 3], spacing: usize| -> u64 {
            let is_in = |side: usize| (reached[side] != 0) & !ranks[side].is_beyond_wall;
            (0..3).map(|side| u64::from(is_in(side)) << (spacing * side)).sum()
        };
        for direction in ones(set(by_column, across, 1) * set(by_row, down, 4)) {
            let (column, row) = (across[direction % 4], down[direction / 4]);
            visit(
                region.tile_at(column, row),
                Reach { from, column, row, rows: by_row[direction / 4] },
            );
        }
    }

    /// The tile that `reach` lies in. Its region is made if need be.
    pub fn make(&mut self, Reach { from, column, row, .. }: Reach) -> Result<TileId> {
        let (region, direction) =
            (&self.regions[from as usize], usize::from(3 * row.side + column.side));
        if region.around[direction] == VOID
            && let Some(place) = self.place_beside(region.place, direction)
        {
            self.region_at(place)?;
        }
        Ok(self.regions[from as usize].tile_at(column, row))
    }

    fn place_beside(&self, (column, row): (i64, i64), direction: usize) -> Option<(i64, i64)> {
        self.across
            .region_beside(column, direction as i64 % 3 - 1)
            .zip(self.down.region_beside(row, direction as i64 / 3 - 1))
    }

    fn region_at(&mut self, place: (i64, i64)) -> Result<u32> {
        if let Some(&number) = self.numbers.get(&place) {
            return Ok(number);
        }
        let region = Region::new(self.across, self.down, place);
        let number = match self.free.pop() {
            Some(number) => {
                self.regions[number as usize] = region;
                number
            }
            None => {
                self.reserve_region()?;
                self.regions.push(region);
                self.regions.len() as u32 - 1
            }
        };
        self.numbers.insert(place, number);
        for direction in 0..9 {
            if let Some(&other) =
                self.place_beside(place, direction).and_then(|place| self.numbers.get(&place))
            {
                self.regions[number as usize].around[direction] = other;
                self.regions[other as usize].around[8 - direction] = number;
            }
        }
        Ok(number)
    }

    fn reserve_region(&mut self) -> Result<()> {
        self.ensure_room(0)?;
        let count = self.regions.len();
        if count == self.regions.capacity() {
            let more = (count / 2 + 1).min(TileId::MOST_REGIONS - count);
            // For a moment the regions are in memory twice.
            let bytes = (count + more) as u128 * u128::from(REGION_BYTES);
            ensure_memory(bytes, purpose)?;
            let reserved = self.regions.try_reserve_exact(more).and(self.numbers.try_reserve(more));
            if more == 0 || reserved.is_err() {
                return Err(Error::out_of_memory(purpose(), bytes, None));
            }
        }
        Ok(())
    }

    /// Checks that there is room for the rows of so many more tiles. The machine is asked only now and then.
    pub fn ensure_room(&mut self, tiles: usize) -> Result<()> {
        let needed =
            (self.stored + tiles) as u64 * TILE_BYTES + self.regions.len() as u64 * REGION_BYTES;
        if self.max_memory.is_some_and(|limit| needed > limit) {
            return Err(Error::out_of_memory(
                purpose(),
                u128::from(needed / 4 * 5),
                self.max_memory,
            ));
        }
        if needed > self.granted_bytes {
            // A run that has no board must always be able to copy its cells out, to end or to be saved.
            let copy =
                if self.is_unbounded() { self.stored as u64 * TILE_BYTES / 4 * 5 } else { 0 };
            ensure_memory((needed / 4 * 5 - self.granted_bytes + copy).into(), purpose)?;
            self.granted_bytes = needed / 4 * 5;
        }
        Ok(())
    }

    /// Removes the regions that are asleep, and have no cells in them or next to them.
    pub fn remove_idle_regions(&mut self) {
        for number in 1..self.regions.len() {
            let region = &mut self.regions[number];
            let (around, is_asleep) = (region.around, !*region.is_listed.get_mut());
            if region.is_in_use()
                && is_asleep
                && around.iter().all(|&other| self.regions[other as usize].occupied == 0)
            {
                for (direction, other) in around.into_iter().enumerate() {
                    self.regions[other as usize].around[8 - direction] = VOID;
                }
                self.regions[number].around = [VOID; 9];
                self.numbers.remove(&self.regions[number].place);
                self.free.push(number as u32);
            }
        }
    }
}
