//! An engine for one small pattern on the infinite plane, such as a soup, with next to no overhead.
//!
//! The cells lie in the middle of a fixed [`bitmap`]. In each *step* of eight generations, the engine
//! computes only the rectangles around the cells that differed from two generations before. Everything
//! else repeats with period 1 or 2, and so is the same after the step. The [`kernel`] stacks those
//! rectangles into one column, so that no part of a vector is left empty.
//!
//! A small spaceship that is far from all other cells is taken out of the bitmap and followed by
//! arithmetic, in [`ships`]. It is put back before anything can touch it, so the cells are always exact.

mod bitmap;
mod kernel;
mod ships;
#[cfg(test)]
mod tests;

use crate::cells::sorted::Coord;
use crate::engines::spaceships::CellBox;
use crate::{Result, Settings};
use bitmap::{Bitmap, SIDE};
use kernel::{ColumnKernel, NewKernel, Panel};
use ships::LoneShips;

/// The generations in one step, which is also how far a change can spread in it.
const STEP: i64 = 8;
/// The most rectangles of changing cells. A pattern with more is better left to the sparse engine.
const MOST_CHANGES: usize = 96;

/// An engine for a pattern on the infinite plane that stays within about 1,000 cells across, apart from
/// small spaceships. It advances eight generations at a time, on one thread.
pub struct SmallPlane {
    bitmap: Bitmap,
    kernel: Box<dyn ColumnKernel>,
    /// The offset from the bitmap's coordinates to the caller's.
    origin: Coord,
    /// Rectangles that hold every cell of the bitmap that differs from two generations ago.
    changes: Vec<CellBox>,
    /// A rectangle that holds every live cell of the bitmap, and is clear of its edges.
    extent: CellBox,
    ships: LoneShips,
    /// The rectangles that are computed in the current step.
    panels: Vec<Panel>,
}

impl SmallPlane {
    /// The number of generations that [`SmallPlane::step`] advances.
    pub const STEP: u64 = STEP as u64;

    /// Creates an empty plane. Fails unless the rule has two states and range 1, and lacks B0.
    pub fn new(settings: &Settings) -> Result<Self> {
        settings.check_no_b0("the infinite plane")?;
        let middle = Coord { x: SIDE / 2, y: SIDE / 2 };
        Ok(Self {
            bitmap: Bitmap::new(),
            kernel: settings.isa.run(NewKernel(settings))?,
            origin: Coord::default(),
            changes: Vec::new(),
            extent: CellBox { first: middle, last: middle },
            ships: LoneShips::new(settings.any_rule().two_state_table()?),
            panels: Vec::new(),
        })
    }

    /// Replaces the cells with `words`, each of which is an x, a y, and the 64 cells from there to the right.
    /// Returns `false`, and leaves the plane empty, if they do not fit.
    #[must_use]
    pub fn load(&mut self, words: &[(i64, i64, u64)]) -> bool {
        self.bitmap.clear(self.extent);
        self.ships.clear();
        self.changes.clear();
        let ends = words.iter().filter(|(.., bits)| *bits != 0).flat_map(|&(x, y, bits)| {
            [bits.trailing_zeros(), bits.ilog2()].map(|bit| Coord { x: x + i64::from(bit), y })
        });
        let Some(bounds) = CellBox::around(ends) else { return true };
        let CellBox { first, last } = bounds;
        self.origin = Coord {
            x: first.x.midpoint(last.x) - SIDE / 2,
            y: first.y.midpoint(last.y) - SIDE / 2,
        };
        let bounds = bounds.moved(self.origin * -1);
        if !Bitmap::USABLE.contains(bounds) {
            return false;
        }
        for &(x, y, bits) in words.iter().filter(|(.., bits)| *bits != 0) {
            let skipped = bits.trailing_zeros();
            self.bitmap
                .toggle(Coord { x: x + i64::from(skipped), y } - self.origin, bits >> skipped);
        }
        self.extent = bounds;
        self.changes.push(bounds);
        true
    }

    /// Advances by [`SmallPlane::STEP`] generations. Returns `false` if the pattern has become too large,
    /// after which only [`SmallPlane::load`] may be called.
    #[must_use]
    pub fn step(&mut self) -> bool {
        self.ships.take_from(&mut self.bitmap, &mut self.changes);
        if !self.ships.return_to(&mut self.bitmap, &mut self.extent, &mut self.changes) {
            return false;
        }
        self.ships.advance();
        self.panels.clear();
        if self.changes.is_empty() {
            return true;
        }
        merge(&mut self.changes);
        for needed in self.changes.drain(..).map(|change| change.widened(STEP)) {
            if !Bitmap::USABLE.contains(needed) {
                return false;
            }
            self.extent = self.extent.union(needed);
            Panel::cover(needed, &mut self.panels);
        }
        self.kernel.step(&mut self.bitmap, &self.panels, &mut self.changes);
        self.changes.len() <= MOST_CHANGES
    }

    /// Returns the corners of a rectangle that holds every cell that differs from two generations ago,
    /// apart from lone spaceships. Returns `None` if there is no such cell.
    pub fn changing_area(&self) -> Option<[Coord; 2]> {
        let area = self.changes.iter().copied().reduce(CellBox::union)?.moved(self.origin);
        Some([area.first, area.last])
    }

    /// Returns whether the last step had to compute any cells.
    pub fn was_busy(&self) -> bool {
        !self.panels.is_empty()
    }

    /// Returns whether the cells are known to be objects of period 1 or 2, and lone spaceships that will
    /// never come near those or each other.
    pub fn has_settled(&self) -> bool {
        self.changes.is_empty() && self.ships.are_leaving(self.extent)
    }

    /// Returns the live cells, as a sorted list.
    pub fn cells(&self) -> Vec<Coord> {
        let mut cells = self.bitmap.cells(self.extent);
        cells.extend(self.ships.iter().flat_map(|ship| ship.cells()));
        cells.iter_mut().for_each(|cell| *cell = *cell + self.origin);
        cells.sort_unstable();
        cells
    }

    /// Takes a plane that [has settled](Self::has_settled) apart, and leaves it empty. `visit` is called
    /// with each lone spaceship, and with each cluster of other cells that never comes within two cells of
    /// another. A shape is given as its rows from the top, with the leftmost cell in the lowest bit.
    ///
    /// Returns `false` if a cluster is more than about 50 cells wide. Only some shapes are then visited.
    #[must_use]
    pub fn take_apart(&mut self, visit: &mut dyn FnMut(&[u64])) -> bool {
        for ship in self.ships.iter() {
            visit(&ship.shape().to_le_bytes().map(u64::from));
        }
        self.ships.clear();
        self.panels.clear();
        Panel::cover(self.extent, &mut self.panels);
        self.kernel.take_clusters(&mut self.bitmap, &self.panels, self.extent, visit)
    }
}

/// Replaces any two of `changes` with the rectangle around both, if that takes no longer to compute.
fn merge(changes: &mut Vec<CellBox>) {
    let mut index = 1;
    while index < changes.len() {
        let own = changes[index];
        let cost = Panel::rows_for_change;
        let pays = |other: &CellBox| cost(own.union(*other)) <= cost(own) + cost(*other);
        match changes[..index].iter().position(pays) {
            Some(other) => {
                // The larger rectangle is compared with all the earlier ones again.
                changes[index] = own.union(changes[other]);
                changes.remove(other);
                index -= 1;
            }
            None => index += 1,
        }
    }
}
