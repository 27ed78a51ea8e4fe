//! Recognises small spaceships in any rule, and predicts their cells at any later generation.
//!
//! Nothing here knows the glider. A [`ShipCatalogue`] runs each small shape that it is shown for a
//! few generations, and remembers whether the shape came back in another place. An engine can then
//! take a lone spaceship out of its world, and follow it as a [`Spaceship`] for next to no cost.

use crate::cells::sorted::{self, Coord, Outcomes};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The longest period that is recognised. The common spaceships of Life all have period 4.
const LONGEST_PERIOD: usize = 12;
/// The most shapes that a catalogue remembers. Any further ones are taken not to be spaceships.
const MOST_SHAPES: usize = 4096;

/// A shape of up to 8x8 cells that touches its top and left edges. Cell (x, y) is bit 8y + x.
pub(crate) type SmallShape = u64;

/// A rectangle of cells, given by its first and last cell, which are both inside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CellBox {
    pub first: Coord,
    pub last: Coord,
}

impl CellBox {
    /// Returns the smallest box that holds `cells`, or `None` if there are no cells.
    pub fn around(cells: impl Iterator<Item = Coord>) -> Option<Self> {
        cells.map(|cell| Self { first: cell, last: cell }).reduce(Self::union)
    }

    /// Returns the smallest box that holds both boxes.
    pub fn union(self, other: Self) -> Self {
        Self {
            first: Coord { x: self.first.x.min(other.first.x), y: self.first.y.min(other.first.y) },
            last: Coord { x: self.last.x.max(other.last.x), y: self.last.y.max(other.last.y) },
        }
    }

    pub fn moved(self, offset: Coord) -> Self {
        Self { first: self.first + offset, last: self.last + offset }
    }

    /// Returns the width and the height of the box.
    pub fn size(self) -> Coord {
        self.last - self.first + Coord { x: 1, y: 1 }
    }

    /// Returns the box with `margin` more cells on each side.
    pub fn widened(self, margin: i64) -> Self {
        let margin = Coord { x: margin, y: margin };
        Self { first: self.first - margin, last: self.last + margin }
    }

    /// Returns whether the two boxes have a cell in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.first.x.max(other.first.x) <= self.last.x.min(other.last.x)
            && self.first.y.max(other.first.y) <= self.last.y.min(other.last.y)
    }

    /// Returns whether every cell of `other` is in this box.
    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }
}

/// One period of a spaceship's flight, relative to the top left corner of its first generation.
#[derive(Debug, PartialEq)]
struct Flight {
    /// The live cells in each generation of the period.
    phases: Vec<Vec<Coord>>,
    /// How far the spaceship moves in a period.
    displacement: Coord,
    /// The cells of the first generation.
    shape: SmallShape,
    /// The box that holds all of `phases`.
    extent: CellBox,
}

impl Flight {
    /// Runs `shape` on its own, and returns its flight if it comes back in another place.
    fn of(shape: SmallShape, outcomes: &Outcomes) -> Option<Self> {
        let rows = (0..8).map(|y| (0, y, shape >> (8 * y) & 0xFF));
        let mut phases = vec![sorted::of_words(rows)];
        loop {
            let next = sorted::step(&phases[phases.len() - 1], outcomes);
            let displacement = *next.first()? - *phases[0].first()?;
            if next.iter().copied().eq(phases[0].iter().map(|&cell| cell + displacement)) {
                let extent = CellBox::around(phases.iter().flatten().copied())?;
                return (displacement != Coord::default()).then_some(Self {
                    phases,
                    displacement,
                    shape,
                    extent,
                });
            }
            if phases.len() == LONGEST_PERIOD {
                return None;
            }
            phases.push(next);
        }
    }
}

/// A spaceship at a certain place and in a certain phase.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spaceship {
    /// The corner that the cells of the current period are relative to.
    origin: Coord,
    /// The generations since the current period began.
    phase: usize,
    flight: Arc<Flight>,
}

impl Spaceship {
    /// Returns the spaceship as it will be after `generations`, if nothing disturbs it.
    pub fn after(&self, generations: usize) -> Self {
        let mut later = self.clone();
        later.advance(generations);
        later
    }

    /// Moves the spaceship on by `generations`.
    pub fn advance(&mut self, generations: usize) {
        let (age, period) = (self.phase + generations, self.flight.phases.len());
        self.origin = self.origin + self.flight.displacement * (age / period) as i64;
        self.phase = age % period;
    }

    /// Returns the shape that the spaceship had when it was recognised.
    pub fn shape(&self) -> SmallShape {
        self.flight.shape
    }

    /// Returns a box that holds the spaceship for ever if it moves steadily along with it, and the ship's
    /// displacement and period.
    pub fn motion(&self) -> (CellBox, Coord, i64) {
        let (displacement, now) = (self.flight.displacement, self.flight.extent.moved(self.origin));
        let steady = now.moved(displacement * -1).union(now.moved(displacement));
        (steady, displacement, self.flight.phases.len() as i64)
    }

    /// Returns the spaceship's live cells.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Coord> {
        self.flight.phases[self.phase].iter().map(|&cell| self.origin + cell)
    }

    /// Returns a box that holds the spaceship for the next `generations`, and for a whole period
    /// after that.
    pub fn path(&self, generations: usize) -> CellBox {
        let periods = (self.phase + generations) / self.flight.phases.len() + 1;
        let now = self.flight.extent.moved(self.origin);
        now.union(now.moved(self.flight.displacement * periods as i64))
    }

    /// Returns whether both spaceships have the same period and displacement. If two such ships stay
    /// clear of each other for one period, they do so for ever.
    pub fn keeps_pace_with(&self, other: &Self) -> bool {
        self.flight.displacement == other.flight.displacement
            && self.flight.phases.len() == other.flight.phases.len()
    }
}

/// A cache of which small shapes are spaceships under one rule.
pub(crate) struct ShipCatalogue {
    outcomes: Outcomes,
    known: FxHashMap<SmallShape, Option<Arc<Flight>>>,
}

impl ShipCatalogue {
    /// Creates an empty catalogue for the rule with these outcomes, which must not have B0.
    pub fn new(outcomes: Outcomes) -> Self {
        Self { outcomes, known: FxHashMap::default() }
    }

    /// Returns whether `shape` has been studied already, so that recognising it takes no time.
    pub fn knows(&self, shape: SmallShape) -> bool {
        self.known.contains_key(&shape)
    }

    /// Returns the spaceship that `shape` is when its top left corner is at `corner`, or `None` if
    /// the shape is not known to be one.
    pub fn recognise(&mut self, shape: SmallShape, corner: Coord) -> Option<Spaceship> {
        if self.known.len() < MOST_SHAPES {
            let learn = || Flight::of(shape, &self.outcomes).map(Arc::new);
            self.known.entry(shape).or_insert_with(learn);
        }
        let flight = self.known.get(&shape)?.clone()?;
        Some(Spaceship { origin: corner, phase: 0, flight })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::AnyRule;

    #[test]
    fn only_shapes_that_move_are_spaceships_and_their_future_is_right() {
        let life = AnyRule::default().two_state_table().unwrap();
        let mut catalogue = ShipCatalogue::new(life);
        let corner = Coord { x: -40, y: 7 };
        let (block, blinker, r_pentomino, one_cell) = (0x0303, 0x07, 0x02_0306, 0x01);
        for shape in [block, blinker, r_pentomino, one_cell] {
            assert_eq!(catalogue.recognise(shape, corner), None);
        }
        let (glider, lightweight) = (0x07_0402, 0x0F11_0112);
        for shape in [glider, lightweight] {
            let ship = catalogue.recognise(shape, corner).unwrap();
            let mut cells: Vec<_> = ship.cells().collect();
            for generation in 1..30 {
                cells = sorted::step(&cells, &life);
                assert!(ship.after(generation).cells().eq(cells.iter().copied()));
                let now = CellBox::around(cells.iter().copied()).unwrap();
                assert!(ship.path(generation).contains(now));
            }
        }
    }
}
