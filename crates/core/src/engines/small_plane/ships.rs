//! Takes lone spaceships out of a bitmap, follows them by arithmetic, and puts them back in time.

use super::STEP;
use super::bitmap::{Bitmap, spread};
use crate::cells::sorted::{Coord, Outcomes};
use crate::engines::spaceships::{CellBox, ShipCatalogue, SmallShape, Spaceship};

/// The greatest distance at which two cells have a neighbour in common.
const CONTACT: i64 = 2;
/// The margin around a spaceship's path that must be empty, since other cells may spread during a step.
const CLEARANCE: i64 = CONTACT + STEP;
/// The margin that must be empty around a spaceship before it is erased from the bitmap and followed by
/// arithmetic. A spaceship is drawn again when other cells come near, so a narrower margin would gain nothing.
const ISOLATION: i64 = CLEARANCE + 3;
/// The number of small, isolated groups of cells that are remembered as possible spaceships. A group is only
/// tested when its shape appears a second time.
const REMEMBERED_SHAPES: usize = 16;

/// The greatest width and height of a *convoy*: spaceships that fly side by side, and are erased from the
/// bitmap together.
const LARGEST_CONVOY: i64 = 64 - 2 * ISOLATION;
/// The number of steps in which groups of spaceships that fly side by side are looked for twice. They are
/// rare, and slower to find than single spaceships.
const STEPS_BETWEEN_CONVOYS: u64 = 16;

/// The spaceships that have been erased from a bitmap because nothing else is near them. Their positions are
/// computed from their speeds.
pub(super) struct LoneShips {
    catalogue: ShipCatalogue,
    /// Each spaceship, with a rectangle that holds it during the next step.
    flying: Vec<(Spaceship, CellBox)>,
    /// A ring buffer of the latest isolated shapes that were not in the catalogue of spaceships, and the number
    /// that were ever put in it. Most shapes appear only once, so a shape is tested for being a spaceship only
    /// when it appears again.
    strangers: ([SmallShape; REMEMBERED_SHAPES], usize),
    /// The number of steps so far.
    steps: u64,
}

impl LoneShips {
    pub fn new(outcomes: Outcomes) -> Self {
        Self {
            catalogue: ShipCatalogue::new(outcomes),
            flying: Vec::new(),
            strangers: Default::default(),
            steps: 0,
        }
    }

    pub fn clear(&mut self) {
        self.flying.clear();
        self.steps = 2;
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

    /// Removes from `bitmap` the spaceships that are alone around one of `changes`, and removes their changes.
    pub fn take_from(&mut self, bitmap: &mut Bitmap, changes: &mut Vec<CellBox>) {
        self.steps += 1;
        let largest = if self.steps % STEPS_BETWEEN_CONVOYS < 2 { LARGEST_CONVOY } else { 8 };
        let mut index = 0;
        while let Some(&change) = changes.get(index) {
            index += 1;
            let first = self.flying.len();
            let Some(cells) = lone_cells(bitmap, change, largest) else { continue };
            if self.add_ships(bitmap, cells).is_none() {
                self.flying.truncate(first);
                continue;
            }
            for (ship, _) in &self.flying[first..] {
                ship.cells().for_each(|cell| bitmap.toggle(cell, 1));
            }
            changes.retain(|&change| !cells.widened(CONTACT).contains(change));
            index = 0;
        }
    }

    /// Adds the cells of `bitmap` in the rectangle `cells` to the spaceships. Returns `None`, having added only
    /// some, unless they are all spaceships that fly side by side without touching.
    fn add_ships(&mut self, bitmap: &Bitmap, cells: CellBox) -> Option<()> {
        let mut rows = [0; LARGEST_CONVOY as usize];
        rows.iter_mut().zip(bitmap.rows_of(cells)).for_each(|(row, bits)| *row = bits);
        let first = self.flying.len();
        while let Some(top) = rows.iter().position(|&row| row != 0) {
            let (left, shape) = take_small_cluster(&mut rows[top..])?;
            let (shapes, count) = &mut self.strangers;
            if !self.catalogue.knows(shape) && !shapes.contains(&shape) {
                shapes[*count % REMEMBERED_SHAPES] = shape;
                *count += 1;
                return None;
            }
            let ship = self
                .catalogue
                .recognise(shape, cells.first + Coord { x: left.into(), y: top as i64 })?;
            self.flying[first..]
                .iter()
                .all(|(other, _)| fly_in_formation(&ship, other))
                .then_some(())?;
            let path = ship.path(STEP as usize);
            self.flying.push((ship, path));
        }
        Some(())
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
        while let Some((ship, path)) = self.flying.get(index) {
            let (near, nearest) = (path.widened(CLEARANCE), path.widened(CONTACT));
            let meets_a_ship = self.flying[..index].iter().any(|(other, its_path)| {
                its_path.overlaps(nearest) && !fly_in_formation(ship, other)
            });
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
            let is_parting = |other| are_parting(ship.motion(), other);
            let mut others = self.flying[..index].iter();
            is_parting(at_rest)
                && others
                    .all(|(other, _)| is_parting(other.motion()) || fly_in_formation(ship, other))
        })
    }
}

/// Returns the bounding box of the live cells of `bitmap` around `change`, if it is at most `largest` cells
/// wide and high, and there are no other cells far around it.
#[inline]
fn lone_cells(bitmap: &Bitmap, change: CellBox, largest: i64) -> Option<CellBox> {
    let is_small = |area: CellBox| area.size().x.max(area.size().y) <= largest;
    let mut known = change;
    while is_small(known) {
        let area = known.widened(ISOLATION);
        let columns = bitmap.rows_of(area).fold(0, |all, row| all | row);
        let (left, right) = (columns.trailing_zeros(), columns.checked_ilog2()?);
        if i64::from(right - left) >= largest {
            return None;
        }
        let top = bitmap.rows_of(area).position(|row| row != 0)?;
        let bottom = bitmap.rows_of(area).rposition(|row| row != 0)?;
        let place = |x: u32, y: usize| area.first + Coord { x: x.into(), y: y as i64 };
        let cells = CellBox { first: place(left, top), last: place(right, bottom) };
        if known.widened(CONTACT).contains(cells) {
            return Some(cells)
                .filter(|&cells| is_small(cells) && cells.widened(CONTACT).contains(change));
        }
        known = known.union(cells);
    }
    None
}

/// Removes from `rows` the cluster of the first row's leftmost cell, and returns its leftmost column and its
/// shape. Returns `None` if the cluster does not fit in 8x8 cells.
fn take_small_cluster(rows: &mut [u64]) -> Option<(u32, SmallShape)> {
    // The cluster's rows have two empty ones above them, and room below to notice a ninth row.
    let mut found = [0; 14];
    found[2] = 1 << rows[0].trailing_zeros();
    rows[0] ^= found[2];
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (y, row) in rows.iter_mut().take(10).enumerate() {
            let new = *row & spread(found[y..y + 5].iter().fold(0, |all, row| all | row));
            *row ^= new;
            found[y + 2] |= new;
            has_grown |= new != 0;
        }
    }
    let columns = found.iter().fold(0, |all, row| all | row);
    let left = columns.trailing_zeros();
    let shape = found[2..10].iter().rev().fold(0, |shape, row| shape << 8 | row >> left);
    (columns >> left <= 0xFF && found[10] | found[11] == 0).then_some((left, shape))
}

/// Returns whether two spaceships move alike, and never come into contact.
fn fly_in_formation(one: &Spaceship, other: &Spaceship) -> bool {
    let is_apart = |offset: Coord| offset.x.abs().max(offset.y.abs()) > CONTACT;
    one.keeps_pace_with(other)
        && (0..one.motion().2 as usize).all(|age| {
            let (one, other) = (one.after(age), other.after(age));
            one.cells().all(|own| other.cells().all(|cell| is_apart(cell - own)))
        })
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
