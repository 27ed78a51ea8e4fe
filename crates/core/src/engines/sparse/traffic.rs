//! Moves spaceships between a field's tiles and its [`fleet`](super::fleet), whose documentation
//! says when that is safe.

use super::SIDE;
use super::cycle::CycleWatch;
use super::field::Field;
use super::fleet::LEG_STEPS;
use super::region::TileId;
use crate::Result;
use crate::cells::sorted::Coord;
use crate::engines::spaceships::{CellBox, Spaceship};

impl Field {
    /// Moves the fleet on by the step that the tiles have just taken. Afterwards no ship can meet
    /// anything during the next step.
    ///
    /// If it fails for lack of memory, no cell is lost, but all ships must be put back before the
    /// field goes on.
    pub fn move_ships(&mut self, watch: &mut CycleWatch) -> Result<()> {
        if self.catalogue.is_none() {
            return Ok(());
        }
        self.fleet.steps += 1;
        let mut disturbed = Vec::new();
        if !self.fleet.is_empty() {
            // A region that has gained cells is awake.
            for listed in &self.awake {
                let region = &self.tiles.regions[listed.region as usize];
                self.fleet.find_disturbed(region.position, region.occupied, &mut disturbed);
            }
        }
        if !disturbed.is_empty() {
            self.put_back(disturbed, watch)?;
        }
        if self.fleet.steps < LEG_STEPS {
            return Ok(());
        }
        let new_ships = self.take_out_lone_ships(watch);
        let mut disturbed = self.fleet.start_leg(new_ships);
        for region in self.fleet.claimed_regions() {
            self.fleet.find_disturbed(region, self.tiles.occupied_at(region), &mut disturbed);
        }
        self.put_back(disturbed, watch)
    }

    /// Empties each awake tile that holds only a spaceship, and returns those ships.
    fn take_out_lone_ships(&mut self, watch: &mut CycleWatch) -> Vec<Spaceship> {
        let mut ships = Vec::new();
        for index in 0..self.awake.len() {
            let listed = self.awake[index];
            let occupied = self.tiles.regions[listed.region as usize].occupied;
            for tile in TileId::each(listed.region, listed.tiles & occupied) {
                // The regions around live cells exist already, so waking them needs no memory.
                if let Some(ship) = self.lone_ship_in(tile)
                    && self.wake_around(tile).is_ok()
                {
                    watch.save(&mut self.tiles, tile);
                    self.tiles.clear(tile);
                    ships.push(ship);
                }
            }
        }
        ships
    }

    /// Returns the spaceship that is the whole content of `tile`, if there is one. For a whole period
    /// it must stay a cell away from the tile's edges, so that it cannot touch a ship that is taken
    /// out of the next tile.
    fn lone_ship_in(&mut self, tile: TileId) -> Option<Spaceship> {
        let cells = self.tiles.rows(tile);
        let (rows, columns) = cells.live_masks();
        let (top, left) = (rows.trailing_zeros(), columns.trailing_zeros());
        if rows == 0 || (rows >> top | columns >> left) >= 1 << 8 {
            return None;
        }
        let eight_rows = cells.0[top as usize..].iter().take(8);
        let shape = eight_rows.rev().fold(0, |shape, row| shape << 8 | row >> left);
        let [(x, _), (y, _)] = self.tiles.cell_ranges(tile);
        let first = Coord { x, y };
        let whole_tile = CellBox { first, last: first + Coord { x: 1, y: 1 } * (SIDE as i64 - 1) };
        let corner = first + Coord { x: left.into(), y: top.into() };
        let ship = self.catalogue.as_mut()?.recognise(shape, corner)?;
        whole_tile.contains(ship.path(0).widened(1)).then_some(ship)
    }

    /// Puts the ships with these `numbers` back into the tiles, and then any ships that those
    /// disturb in turn.
    pub fn put_back(&mut self, mut numbers: Vec<usize>, watch: &mut CycleWatch) -> Result<()> {
        while let Some(number) = numbers.pop() {
            let Some(ship) = self.fleet.ship(number) else { continue };
            // All memory is taken first, so that the ship moves whole or not at all.
            let mut places = Vec::with_capacity(ship.cells().len());
            for cell in ship.cells() {
                let (column, x) = self.tiles.across.locate(cell.x);
                let (row, y) = self.tiles.down.locate(cell.y);
                let tile = self.tiles.ensure_tile((column, row))?;
                watch.save(&mut self.tiles, tile);
                self.tiles.rows_mut(tile)?;
                places.push((tile, x, y));
            }
            for &(tile, x, y) in &places {
                self.tiles.rows_mut(tile)?.0[y] |= 1 << x;
            }
            self.fleet.remove(number);
            places.dedup_by_key(|&mut (tile, ..)| tile);
            for (tile, ..) in places {
                self.wake_around(tile)?;
                let region = &self.tiles.regions[tile.region()];
                self.fleet.find_disturbed(region.position, region.occupied, &mut numbers);
            }
        }
        self.relist_awake_regions();
        Ok(())
    }
}
