//! The tiles that exist, and how they find each other.

use super::SIDE;
use super::axis::Axis;
use crate::{Error, Result, ensure_memory};
use rustc_hash::FxHashMap;

/// A tile's rows, from bit 0. Everything beyond its width and height is 0.
#[derive(Clone, PartialEq)]
#[repr(align(64))]
pub(super) struct Rows(pub [u64; SIDE.next_multiple_of(8)]);

impl Rows {
    pub const EMPTY: Self = Self([0; _]);
}

/// The number of the tile that stands for all that do not exist. It is always empty.
pub(super) const VOID: u32 = 0;
/// The place of a tile itself among [`Tile::around`].
pub(super) const MIDDLE: usize = 4;

pub(super) struct Tile {
    /// Boxed, so that a step's results can be swapped in without a copy.
    pub rows: Box<Rows>,
    /// The tile itself and its neighbours, row by row from the north-west.
    pub around: [u32; 9],
    pub width: u8,
    pub height: u8,
    /// Whether its halo crosses the edge of a plane.
    pub is_walled: bool,
    /// Whether the cycle watch has its old rows.
    pub is_saved: bool,
    /// The rows that the next step must compute. None while it sleeps.
    pub awake_rows: u64,
}

pub(super) struct Tiles {
    pub across: Axis,
    pub down: Axis,
    pub all: Vec<Tile>,
    /// Each tile's column and row. They are apart because steps seldom need them.
    pub places: Vec<(i64, i64)>,
    numbers: FxHashMap<(i64, i64), u32>,
    /// Tiles that were removed, to be used again.
    free: Vec<u32>,
    max_memory: Option<u64>,
}

impl Tiles {
    /// What a tile can cost: its rows, a second copy while it is awake, and its records.
    pub const BYTES_EACH: u64 = 2 * (size_of::<Rows>() as u64 + 64) + 200;

    pub fn new(across: Axis, down: Axis, max_memory: Option<u64>) -> Self {
        let void = Tile {
            rows: Box::new(Rows::EMPTY),
            around: [VOID; 9],
            width: SIDE as u8,
            height: SIDE as u8,
            is_walled: false,
            is_saved: false,
            awake_rows: 0,
        };
        Self {
            across,
            down,
            all: vec![void],
            places: vec![(0, 0)],
            numbers: FxHashMap::default(),
            free: Vec::new(),
            max_memory,
        }
    }

    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    /// The numbers of the tiles that exist.
    pub fn numbers(&self) -> impl Iterator<Item = u32> + use<'_> {
        (1..self.all.len() as u32)
            .filter(|&number| self.all[number as usize].around[MIDDLE] != VOID)
    }

    /// The top left cell of a tile.
    pub fn corner(&self, number: u32) -> (i64, i64) {
        let (column, row) = self.places[number as usize];
        (self.across.span(column).0, self.down.span(row).0)
    }

    fn place_beside(&self, (column, row): (i64, i64), direction: usize) -> Option<(i64, i64)> {
        self.across
            .neighbour(column, direction as i64 % 3 - 1)
            .zip(self.down.neighbour(row, direction as i64 / 3 - 1))
    }

    /// A tile's neighbour, which is made if need be. It is [`VOID`] beyond a wall.
    #[inline]
    pub fn neighbour(&mut self, number: u32, direction: usize) -> Result<u32> {
        match self.all[number as usize].around[direction] {
            VOID => self
                .place_beside(self.places[number as usize], direction)
                .map_or(Ok(VOID), |place| self.at(place)),
            known => Ok(known),
        }
    }

    /// The tile at a place, which is made if need be.
    pub fn at(&mut self, place: (i64, i64)) -> Result<u32> {
        if let Some(&number) = self.numbers.get(&place) {
            return Ok(number);
        }
        let number = self.free.pop().map_or_else(|| self.grow(), Ok)?;
        self.numbers.insert(place, number);
        self.places[number as usize] = place;
        let tile = &mut self.all[number as usize];
        (tile.width, tile.height) =
            (self.across.span(place.0).1 as u8, self.down.span(place.1).1 as u8);
        tile.is_walled = self.across.inside(place.0) & self.down.inside(place.1) != u64::MAX;
        for direction in 0..9 {
            if let Some(&other) =
                self.place_beside(place, direction).and_then(|place| self.numbers.get(&place))
            {
                self.all[number as usize].around[direction] = other;
                self.all[other as usize].around[8 - direction] = number;
            }
        }
        Ok(number)
    }

    /// Removes a tile that is empty and asleep.
    pub fn remove(&mut self, number: u32) {
        let around = std::mem::replace(&mut self.all[number as usize].around, [VOID; 9]);
        for (direction, other) in around.into_iter().enumerate() {
            self.all[other as usize].around[8 - direction] = VOID;
        }
        self.numbers.remove(&self.places[number as usize]);
        self.free.push(number);
    }

    /// Makes a batch of free tiles, and returns one. The free memory is checked once for the batch.
    fn grow(&mut self) -> Result<u32> {
        let purpose = || "the growing pattern".to_owned();
        let needed = |tiles: usize| tiles as u128 * u128::from(Self::BYTES_EACH);
        let count = self.all.len();
        let most =
            self.max_memory.map_or(u64::MAX, |limit| limit / Self::BYTES_EACH).min(u32::MAX.into())
                as usize;
        let more = (count / 4 + 16).min(most.saturating_sub(count));
        if more == 0 {
            return Err(Error::out_of_memory(
                purpose(),
                needed(count + count / 4),
                self.max_memory,
            ));
        }
        let reserved = self
            .all
            .try_reserve_exact(more)
            .and(self.places.try_reserve_exact(more))
            .and(self.numbers.try_reserve(more))
            .and(self.free.try_reserve(count + more));
        reserved.map_err(|_| Error::out_of_memory(purpose(), needed(more), None))?;
        ensure_memory(needed(more), purpose)?;
        for _ in 0..more {
            self.all.push(Tile { rows: Box::new(Rows::EMPTY), ..self.all[VOID as usize] });
            self.places.push((0, 0));
        }
        self.free.extend((count as u32 + 1..(count + more) as u32).rev());
        Ok(count as u32)
    }
}
