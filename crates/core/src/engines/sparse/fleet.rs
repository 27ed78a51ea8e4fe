//! Takes lone spaceships out of the tiles, so that they need not be computed, and puts them back
//! before anything can touch them.
//!
//! Time is divided into *legs* of [`LEG_STEPS`] steps. At the start of a leg, each tile that holds
//! only a spaceship gives it up to the [`Fleet`], and every ship *claims* the tiles along its path
//! for that leg. The result is exact because of two rules:
//!
//! - A ship goes back into the tiles as soon as a tile that it claims has a live cell. Until then
//!   every cell in the tiles is further away than it could spread in a step.
//! - Of two ships whose paths cross, one goes back. Ships that keep pace with each other are exempt,
//!   since each was clear of the other for a whole period when it was taken out.
//!
//! This file keeps the ships and their claims. [`traffic`](super::traffic) moves them.

use super::{REGION, SIDE, STEP};
use crate::engines::spaceships::{CellBox, Spaceship};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The number of steps in a leg. In longer legs ships are planned for less often, but they claim
/// more tiles, and so are put back more often.
pub(super) const LEG_STEPS: usize = 32;
/// The clear cells that a ship needs around it: those that other cells can cross in a step, and the
/// two that keep them from sharing a neighbour with the ship.
const CLEARANCE: i64 = STEP as i64 + 2;

/// The column and row of a region in the world, counted in regions.
pub(super) type RegionPosition = (i64, i64);

/// The tiles of one region that must stay empty for one ship.
struct Claim {
    region: RegionPosition,
    /// The ship's index in [`Fleet::ships`].
    ship: usize,
    /// A mask of the claimed tiles.
    tiles: u64,
}

/// The spaceships that are out of the tiles, with their claims for the current leg.
#[derive(Default)]
pub(super) struct Fleet {
    /// Each ship as it was at the start of the leg, or `None` if it has been put back since.
    ships: Vec<Option<Spaceship>>,
    /// The number of steps that have been taken in this leg.
    pub steps: usize,
    /// The claims of all ships, sorted by region.
    claims: Vec<Claim>,
    /// The range of `claims` that belongs to each region.
    claims_by_region: FxHashMap<RegionPosition, Range<usize>>,
}

impl Fleet {
    /// Returns whether the leg began without any ships.
    pub fn is_empty(&self) -> bool {
        self.ships.is_empty()
    }

    /// Returns the number of ships at the start of the leg, which are numbered from 0.
    pub fn len(&self) -> usize {
        self.ships.len()
    }

    /// Returns ship number `index` as it is after the last step, or `None` if it has been put back.
    pub fn ship(&self, index: usize) -> Option<Spaceship> {
        Some(self.ships[index].as_ref()?.after(STEP * self.steps))
    }

    /// Returns every ship as it is `generations` after the last step.
    pub fn ships_after(&self, generations: usize) -> impl Iterator<Item = Spaceship> {
        self.ships.iter().flatten().map(move |ship| ship.after(STEP * self.steps + generations))
    }

    /// Forgets ship number `index`, whose cells have been put back into the tiles.
    pub fn remove(&mut self, index: usize) {
        self.ships[index] = None;
    }

    /// Starts a leg with the ships that are still out and with `new_ships`, and makes their claims.
    /// Returns the numbers of the ships that must be put back because their paths cross another's.
    pub fn start_leg(&mut self, new_ships: Vec<Spaceship>) -> Vec<usize> {
        let ships: Vec<Spaceship> = self.ships_after(0).chain(new_ships).collect();
        let paths: Vec<CellBox> =
            ships.iter().map(|ship| ship.path(STEP * LEG_STEPS).widened(CLEARANCE)).collect();
        self.claims.clear();
        for (ship, path) in paths.iter().enumerate() {
            for (row, row_mask) in tile_masks(path.first.y, path.last.y, REGION) {
                for (column, column_mask) in tile_masks(path.first.x, path.last.x, 1) {
                    let tiles = row_mask * column_mask;
                    self.claims.push(Claim { region: (column, row), ship, tiles });
                }
            }
        }
        self.claims.sort_unstable_by_key(|claim| claim.region);

        self.claims_by_region.clear();
        let (mut start, mut crossing) = (0, Vec::new());
        for claims in self.claims.chunk_by(|one, other| one.region == other.region) {
            self.claims_by_region.insert(claims[0].region, start..start + claims.len());
            start += claims.len();
            for (index, one) in claims.iter().enumerate() {
                let crosses = |other: &Claim| {
                    one.tiles & other.tiles != 0
                        && paths[one.ship].overlaps(paths[other.ship])
                        && !ships[one.ship].keeps_pace_with(&ships[other.ship])
                };
                if claims[..index].iter().any(crosses) {
                    crossing.push(one.ship);
                }
            }
        }
        self.ships = ships.into_iter().map(Some).collect();
        self.steps = 0;
        crossing
    }

    /// Returns the regions in which some ship has claimed tiles.
    pub fn claimed_regions(&self) -> impl Iterator<Item = RegionPosition> {
        self.claims_by_region.keys().copied()
    }

    /// Appends to `found` the number of each ship that claims one of the tiles in the mask
    /// `occupied`, in `region`.
    pub fn find_disturbed(&self, region: RegionPosition, occupied: u64, found: &mut Vec<usize>) {
        let Some(range) = self.claims_by_region.get(&region) else { return };
        for claim in &self.claims[range.clone()] {
            if claim.tiles & occupied != 0 && self.ships[claim.ship].is_some() {
                found.push(claim.ship);
            }
        }
    }
}

/// Returns each region along one axis that holds any of the cells from `first` to `last`, with a mask
/// of its tiles that do. The bits of neighbouring tiles are `spacing` apart.
fn tile_masks(first: i64, last: i64, spacing: usize) -> impl Iterator<Item = (i64, u64)> {
    const TILES: i64 = REGION as i64;
    let [first, last] = [first, last].map(|cell| cell.div_euclid(SIDE as i64));
    (first.div_euclid(TILES)..=last.div_euclid(TILES)).map(move |region| {
        let tiles = (first - TILES * region).max(0)..=(last - TILES * region).min(TILES - 1);
        (region, tiles.map(|tile| 1 << (spacing * tile as usize)).sum())
    })
}
