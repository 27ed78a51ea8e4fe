//! Takes lone spaceships out of a bitmap, follows them by arithmetic, and puts them back in time.

use super::STEP;
use super::bitmap::Bitmap;
use crate::cells::sorted::{Coord, Outcomes};
use crate::engines::spaceships::{CellBox, ShipCatalogue, SmallShape, Spaceship};

/// The greatest distance at which two cells have a neighbour in common.
const CONTACT: i64 = 2;
/// The margin around a spaceship's path that must be empty, since other cells may spread during a step.
const CLEARANCE: i64 = CONTACT + STEP;
/// The number of lone shapes that are remembered, to see whether one comes again.
const REMEMBERED_SHAPES: usize = 16;

/// The spaceships that have been taken out of a bitmap, because nothing else is near them.
pub(super) struct LoneShips {
    catalogue: ShipCatalogue,
    /// Each spaceship, with a rectangle that holds it during the next step.
    flying: Vec<(Spaceship, CellBox)>,
    /// The latest lone shapes that the catalogue did not know, and how many there have been. Most shapes
    /// come only once, so the catalogue studies one only when it comes again.
    strangers: ([SmallShape; REMEMBERED_SHAPES], usize),
}

impl LoneShips {
    pub fn new(outcomes: Outcomes) -> Self {
        Self {
            catalogue: ShipCatalogue::new(outcomes),
            flying: Vec::new(),
            strangers: Default::default(),
        }
    }

    pub fn clear(&mut self) {
        self.flying.clear();
        self.strangers = Default::default();
    }

    pub fn iter(&self) -> impl Iterator<Item = &Spaceship> {
        self.flying.iter().map(|(ship, _)| ship)
    }

    /// Advances every spaceship by one step of eight generations.
    pub fn advance(&mut self) {
        for (ship, path) in &mut self.flying {
            ship.advance(STEP as usize);
            *path = ship.path(STEP as usize);
        }
    }

    /// Removes from `bitmap` each spaceship that is alone around one of `changes`, and removes that change.
    pub fn take_from(&mut self, bitmap: &mut Bitmap, changes: &mut Vec<CellBox>) {
        changes.retain(|&change| {
            let size = change.size();
            let Some(ship) =
                (size.x.max(size.y) <= 8).then(|| self.lone_ship(bitmap, change)).flatten()
            else {
                return true;
            };
            ship.cells().for_each(|cell| bitmap.toggle(cell, 1));
            let path = ship.path(STEP as usize);
            self.flying.push((ship, path));
            false
        });
    }

    /// Returns the spaceship that makes up all the cells of `bitmap` in and far around `change`, if one does.
    fn lone_ship(&mut self, bitmap: &Bitmap, change: CellBox) -> Option<Spaceship> {
        // The margin leaves room for the ship's path, so that it is not put back at once.
        let area = change.widened(CLEARANCE + 3);
        let columns = bitmap.rows_of(area).fold(0, |all, row| all | row);
        let left = columns.trailing_zeros();
        if columns == 0 || columns >> left > 0xFF {
            return None;
        }
        let top = bitmap.rows_of(area).position(|row| row != 0)?;
        let bottom = bitmap.rows_of(area).rposition(|row| row != 0)?;
        let corner = area.first + Coord { x: left.into(), y: top as i64 };
        let cells = CellBox {
            first: corner,
            last: area.first + Coord { x: columns.ilog2().into(), y: bottom as i64 },
        };
        if bottom - top >= 8 || !change.widened(CONTACT).contains(cells) {
            return None;
        }
        let shape = bitmap.rows_of(cells).rev().fold(0, |shape, row| shape << 8 | row);
        let (shapes, count) = &mut self.strangers;
        if !self.catalogue.knows(shape) && !shapes.contains(&shape) {
            shapes[*count % REMEMBERED_SHAPES] = shape;
            *count += 1;
            return None;
        }
        self.catalogue.recognise(shape, corner)
    }

    /// Puts each spaceship that anything may touch during the next step back into `bitmap`, and adds it to
    /// `changes` and to `extent`, which holds the bitmap's live cells. Returns `false` if one does not fit.
    pub fn return_to(
        &mut self,
        bitmap: &mut Bitmap,
        extent: &mut CellBox,
        changes: &mut Vec<CellBox>,
    ) -> bool {
        let mut index = 0;
        while let Some((_, path)) = self.flying.get(index) {
            let (near, nearest) = (path.widened(CLEARANCE), path.widened(CONTACT));
            let meets_a_ship =
                self.flying[..index].iter().any(|(_, other)| other.overlaps(nearest));
            let meets_cells = || {
                let is_large = near.size().x.max(near.size().y) > 64;
                near.overlaps(*extent)
                    && (is_large || bitmap.rows_of(near).fold(0, |all, it| all | it) != 0)
            };
            if !meets_a_ship && !meets_cells() {
                index += 1;
                continue;
            }
            let (ship, _) = self.flying.swap_remove(index);
            let recent_path = ship.path(0).widened(CONTACT);
            if !Bitmap::USABLE.contains(recent_path) {
                return false;
            }
            ship.cells().for_each(|cell| bitmap.toggle(cell, 1));
            *extent = extent.union(recent_path);
            changes.push(recent_path);
            // The ships that were checked already may be near this one.
            index = 0;
        }
        true
    }

    /// Returns whether no spaceship will ever come near another, or near the rectangle `extent`.
    pub fn are_leaving(&self, extent: CellBox) -> bool {
        let at_rest = (extent, Coord::default(), 1);
        self.flying.iter().enumerate().all(|(index, (ship, _))| {
            let mut others =
                self.flying[..index].iter().map(|(other, _)| other.motion()).chain([at_rest]);
            others.all(|other| are_parting(ship.motion(), other))
        })
    }
}

/// Returns whether two moving rectangles are out of contact along an axis on which they do not approach each
/// other. Each comes with a displacement, and the period in which it moves by that.
fn are_parting(one: (CellBox, Coord, i64), other: (CellBox, Coord, i64)) -> bool {
    [|cell: Coord| cell.x, |cell: Coord| cell.y].into_iter().any(|along| {
        [(one, other), (other, one)].into_iter().any(|(behind, ahead)| {
            along(behind.0.last) + CONTACT < along(ahead.0.first)
                && along(behind.1) * ahead.2 <= along(ahead.1) * behind.2
        })
    })
}
