//! The map of all tiles: it allocates regions, links them to their neighbours, and accounts for
//! their memory.

use super::axis::TileAxis;
use super::region::{Region, TileId, TileRows, TileSpan, VOID, set_bits};
use super::{REGION, STEP};
use crate::{Error, Result, ensure_memory};
use rustc_hash::FxHashMap;

/// The memory that one non-empty tile takes, including the allocator's overhead.
const TILE_BYTES: u64 = size_of::<TileRows>() as u64 + 64;
/// The memory that one square of 8x8 tiles takes without its tiles' rows, including an allowance
/// for overhead.
const REGION_BYTES: u64 = size_of::<Region>() as u64 + 64;

/// All the tiles of a world, grouped in *regions* of 8x8 tiles that are created on demand.
pub(super) struct TileMap {
    /// The horizontal axis.
    pub across: TileAxis,
    /// The vertical axis.
    pub down: TileAxis,
    /// The regions (squares of 8x8 tiles), indexed by number. This includes the placeholder
    /// [`VOID`] and removed regions.
    pub regions: Vec<Region>,
    /// The number of tiles whose rows are allocated.
    pub allocated: usize,
    /// The number of the region (square of 8x8 tiles) at each position, which is a column and a row
    /// of regions.
    numbers: FxHashMap<(i64, i64), u32>,
    /// The numbers of removed regions (squares of 8x8 tiles), which are reused before `regions`
    /// grows.
    free: Vec<u32>,
    /// The limit on the memory of tiles and regions, in bytes. `None` means no limit.
    max_memory: Option<u64>,
    /// The number of bytes that the system is known to have available for tiles and regions.
    granted_bytes: u64,
}

/// The rows of one tile that a change can affect within six generations. The change is in that tile
/// or in a neighbour. The tile is named relative to the change's region of 8x8 tiles, since its own
/// may not exist yet.
#[derive(Clone, Copy)]
pub(super) struct ReachedRows {
    /// The number of the square of 8x8 tiles in which the change is. `column` and `row` are
    /// relative to it.
    from: u32,
    column: TileSpan,
    row: TileSpan,
    /// A mask of the affected rows.
    pub rows: u64,
}

/// Returns the words that an out-of-memory error uses for what needed the memory.
fn purpose() -> String {
    "the growing pattern".to_owned()
}

impl TileMap {
    pub fn new(across: TileAxis, down: TileAxis, max_memory: Option<u64>) -> Self {
        Self {
            across,
            down,
            regions: vec![Region::new(across, down, (0, 0))],
            allocated: 0,
            numbers: FxHashMap::default(),
            free: Vec::new(),
            max_memory,
            granted_bytes: 0,
        }
    }

    pub fn is_unbounded(&self) -> bool {
        self.across.tile_count().is_none() || self.down.tile_count().is_none()
    }

    /// Returns the number of regions (squares of 8x8 tiles) that are in use.
    pub fn region_count(&self) -> usize {
        self.numbers.len()
    }

    /// Returns the tiles that have live cells.
    pub fn occupied(&self) -> impl Iterator<Item = TileId> {
        (0..).zip(&self.regions).flat_map(|(number, region)| TileId::each(number, region.occupied))
    }

    /// Returns the cells of `tile`, which are all dead if it has no rows allocated.
    #[inline(always)]
    pub fn rows(&self, tile: TileId) -> &TileRows {
        self.regions[tile.region()].tiles[tile.index()].as_deref().unwrap_or(&TileRows::EMPTY)
    }

    /// Returns the cells of `tile` for writing, and marks it as occupied. Allocates the rows if the
    /// tile has none, which fails if memory is short.
    pub fn rows_mut(&mut self, tile: TileId) -> Result<&mut TileRows> {
        if self.regions[tile.region()].tiles[tile.index()].is_none() {
            self.check_memory(1)?;
            self.allocated += 1;
        }
        let region = &mut self.regions[tile.region()];
        region.occupied |= 1 << tile.index();
        Ok(region.tiles[tile.index()].get_or_insert_with(|| Box::new(TileRows::EMPTY)))
    }

    /// Removes all cells from `tile`, and frees its rows.
    pub fn clear(&mut self, tile: TileId) {
        let region = &mut self.regions[tile.region()];
        region.occupied &= !(1 << tile.index());
        self.allocated -= usize::from(region.tiles[tile.index()].take().is_some());
    }

    /// Returns the mask of the tiles that have live cells in the region at `position`, which need not
    /// exist.
    pub fn occupied_at(&self, position: (i64, i64)) -> u64 {
        self.numbers.get(&position).map_or(0, |&number| self.regions[number as usize].occupied)
    }

    /// Returns the column and the row of `tile` in the world, counted in tiles.
    pub fn position(&self, tile: TileId) -> (i64, i64) {
        let ((column, row), index) = (self.regions[tile.region()].position, tile.index());
        let side = REGION as i64;
        (side * column + index as i64 % side, side * row + index as i64 / side)
    }

    /// Returns the cells that `tile` covers, as `[(left, width), (top, height)]`.
    pub fn cell_ranges(&self, tile: TileId) -> [(i64, usize); 2] {
        let (column, row) = self.position(tile);
        [self.across.cell_range(column), self.down.cell_range(row)]
    }

    /// Returns the tile at a column and a row of the world, and creates its square of 8x8 tiles if
    /// that is missing.
    pub fn ensure_tile(&mut self, (column, row): (i64, i64)) -> Result<TileId> {
        let side = REGION as i64;
        let region = self.ensure_region((column.div_euclid(side), row.div_euclid(side)))?;
        Ok(TileId::new(region, (side * row.rem_euclid(side) + column.rem_euclid(side)) as usize))
    }

    /// Calls `visit` for each tile that a change in `tile` can affect within six generations,
    /// including `tile` itself. `rows` and `columns` are masks of where the change is.
    ///
    /// `visit` receives the affected tile and its affected rows. The tile's region is [`VOID`] if
    /// the real one has not been created.
    #[inline(always)]
    pub fn for_each_in_reach(
        &self,
        tile: TileId,
        (rows, columns): (u64, u64),
        mut visit: impl FnMut(TileId, ReachedRows),
    ) {
        const EDGE: u64 = (1 << STEP) - 1;
        if rows == 0 {
            return;
        }
        let (from, region) = (tile.region() as u32, &self.regions[tile.region()]);
        let [across, down] = region.spans_around(tile.index());
        // In `reach`, row r is bit r + STEP. It has no gaps, since only the first and last awake
        // rows matter to the kernel.
        let reach = (u64::MAX << rows.trailing_zeros())
            & (u64::MAX >> (rows.leading_zeros() - 2 * STEP as u32));
        let all_of = |span: TileSpan| u64::MAX >> (64 - span.cells);
        let by_row = [
            (reach & EDGE) << down[0].cells.saturating_sub(STEP as u8),
            reach >> STEP & all_of(down[1]),
            reach >> STEP >> down[1].cells & all_of(down[2]),
        ];
        let by_column = [columns & EDGE, 1, columns >> across[1].cells.saturating_sub(STEP as u8)];
        // All directions go in one mask, since a branch for each would often be mispredicted.
        let side_mask = |reached: [u64; 3], spans: [TileSpan; 3], spacing: usize| -> u64 {
            let is_in = |side: usize| (reached[side] != 0) & !spans[side].is_beyond_wall;
            (0..3).map(|side| u64::from(is_in(side)) << (spacing * side)).sum()
        };
        for direction in set_bits(side_mask(by_column, across, 1) * side_mask(by_row, down, 4)) {
            let (column, row) = (across[direction % 4], down[direction / 4]);
            visit(
                region.tile_at(column, row),
                ReachedRows { from, column, row, rows: by_row[direction / 4] },
            );
        }
    }

    /// Returns the tile that the rows in `reach` lie in, and creates its square of 8x8 tiles if
    /// that is missing.
    pub fn ensure_reached_tile(&mut self, reach: ReachedRows) -> Result<TileId> {
        let ReachedRows { from, column, row, .. } = reach;
        let region = &self.regions[from as usize];
        let direction = usize::from(3 * row.side + column.side);
        if region.neighbours[direction] == VOID
            && let Some(position) = self.position_beside(region.position, direction)
        {
            self.ensure_region(position)?;
        }
        Ok(self.regions[from as usize].tile_at(column, row))
    }

    /// Returns the position of the square of 8x8 tiles next to the given one, or `None` beyond the
    /// world's edge. `direction` is an index into [`Region::neighbours`].
    fn position_beside(&self, (column, row): (i64, i64), direction: usize) -> Option<(i64, i64)> {
        self.across
            .region_beside(column, direction as i64 % 3 - 1)
            .zip(self.down.region_beside(row, direction as i64 / 3 - 1))
    }

    /// Returns the number of the region (square of 8x8 tiles) at `position`. If there is none, it
    /// creates one and links it to its neighbours.
    fn ensure_region(&mut self, position: (i64, i64)) -> Result<u32> {
        if let Some(&number) = self.numbers.get(&position) {
            return Ok(number);
        }
        let region = Region::new(self.across, self.down, position);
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
        self.numbers.insert(position, number);
        for direction in 0..9 {
            if let Some(&other) = self
                .position_beside(position, direction)
                .and_then(|position| self.numbers.get(&position))
            {
                self.regions[number as usize].neighbours[direction] = other;
                self.regions[other as usize].neighbours[8 - direction] = number;
            }
        }
        Ok(number)
    }

    /// Makes sure that one more region (square of 8x8 tiles) can be added, or fails if memory or
    /// region numbers run out.
    fn reserve_region(&mut self) -> Result<()> {
        self.check_memory(0)?;
        let count = self.regions.len();
        if count == self.regions.capacity() {
            let more = (count / 2 + 1).min(TileId::MAX_REGIONS - count);
            // While the vector is reallocated, the regions are in memory twice.
            let bytes = (count + more) as u128 * u128::from(REGION_BYTES);
            ensure_memory(bytes, purpose)?;
            let reserved = self.regions.try_reserve_exact(more).and(self.numbers.try_reserve(more));
            if more == 0 || reserved.is_err() {
                return Err(Error::out_of_memory(purpose(), bytes, None));
            }
        }
        Ok(())
    }

    /// Checks that the rows of `tiles` more tiles would fit in the memory limit and in the system's
    /// memory. The system is asked for a quarter more than is needed, so that it is seldom asked.
    pub fn check_memory(&mut self, tiles: usize) -> Result<()> {
        let needed =
            (self.allocated + tiles) as u64 * TILE_BYTES + self.regions.len() as u64 * REGION_BYTES;
        let with_headroom = needed / 4 * 5;
        if self.max_memory.is_some_and(|limit| needed > limit) {
            return Err(Error::out_of_memory(purpose(), with_headroom.into(), self.max_memory));
        }
        if needed > self.granted_bytes {
            // An unbounded world has no board to write to, so memory must be left for copying its
            // cells out when the run ends or is saved.
            let copy =
                if self.is_unbounded() { self.allocated as u64 * TILE_BYTES / 4 * 5 } else { 0 };
            ensure_memory((with_headroom - self.granted_bytes + copy).into(), purpose)?;
            self.granted_bytes = with_headroom;
        }
        Ok(())
    }

    /// Removes the regions (squares of 8x8 tiles) that have nothing to compute, and no live cells
    /// in them or in any neighbouring region.
    pub fn remove_idle_regions(&mut self) {
        for number in 1..self.regions.len() {
            let region = &mut self.regions[number];
            let (neighbours, is_asleep) = (region.neighbours, !*region.is_listed.get_mut());
            if region.is_in_use()
                && is_asleep
                && neighbours.iter().all(|&other| self.regions[other as usize].occupied == 0)
            {
                for (direction, other) in neighbours.into_iter().enumerate() {
                    self.regions[other as usize].neighbours[8 - direction] = VOID;
                }
                self.regions[number].neighbours = [VOID; 9];
                self.numbers.remove(&self.regions[number].position);
                self.free.push(number as u32);
            }
        }
    }
}
