//! The tiles of the sparse engine for many states, and their step.

use crate::{Error, Result, StateRule, Workers, ensure_memory};
use rustc_hash::FxHashMap;

/// The width and height of a tile, in cells.
pub(super) const SIDE: usize = 32;
/// The memory that a tile takes, including an allowance for the lists that it is in while it is awake.
const TILE_BYTES: u64 = 3 * size_of::<TileStates>() as u64;
/// The fewest awake tiles that are worth handing to another thread.
const LEAST_SHARE: usize = 48;

/// The states of a tile's cells, row by row.
pub(super) type TileStates = [[u8; SIDE]; SIDE];
/// A set of a tile's cells, as a mask for each row.
type CellMask = [u32; SIDE];
/// The column and the row of a tile. Tile (0, 0) starts at the cell (0, 0).
type TilePlace = (i64, i64);

/// The extent of a world along one axis.
#[derive(Clone, Copy)]
pub(super) enum Axis {
    Endless,
    /// The cells from 0 up to this length exist. If the flag is set, the two ends are joined.
    Bounded(i64, bool),
}

impl Axis {
    /// Returns the tile and the index in it of the cell that appears at `coordinate`, or `None` beyond a wall.
    fn locate(self, coordinate: i64) -> Option<(i64, usize)> {
        let cell = match self {
            Self::Bounded(length, true) => coordinate.rem_euclid(length),
            Self::Bounded(length, false) if !(0..length).contains(&coordinate) => return None,
            _ => coordinate,
        };
        Some((cell.div_euclid(SIDE as i64), cell.rem_euclid(SIDE as i64) as usize))
    }

    /// Describes `tile` along this axis.
    fn span(self, tile: i64) -> TileSpan {
        let first = tile * SIDE as i64;
        let len = match self {
            Self::Endless => SIDE,
            Self::Bounded(length, _) => (length - first).min(SIDE as i64) as usize,
        };
        TileSpan { len, beside: [self.locate(first - 1), self.locate(first + len as i64)] }
    }
}

/// The extent of one tile along one axis.
#[derive(Clone, Copy)]
struct TileSpan {
    /// The number of the tile's cells that lie in the world.
    len: usize,
    /// The tile and the index in it of the cell just before, and of the cell just after.
    beside: [Option<(i64, usize)>; 2],
}

/// The cells of one tile that a generation has changed.
struct TileChange {
    place: TilePlace,
    changed: CellMask,
    /// The new states of the changed cells, in reading order.
    states: Vec<u8>,
}

/// A world of tiles in which only the cells next to a change are computed.
pub(super) struct StateField {
    rule: StateRule,
    axes: [Axis; 2],
    workers: Workers,
    /// The limit on the memory of the tiles, in bytes.
    max_memory: Option<u64>,
    /// The tiles that have live cells, each with the number of those.
    tiles: FxHashMap<TilePlace, (Box<TileStates>, u16)>,
    /// The cells that the next generation must compute.
    awake: FxHashMap<TilePlace, CellMask>,
    /// The number of tiles for which the system is known to have memory.
    granted_tiles: usize,
    pub population: u128,
}

impl StateField {
    pub fn new(
        rule: StateRule,
        axes: [Axis; 2],
        workers: Workers,
        max_memory: Option<u64>,
    ) -> Self {
        let (tiles, awake) = Default::default();
        Self { rule, axes, workers, max_memory, tiles, awake, granted_tiles: 0, population: 0 }
    }

    /// Returns the x and y of the top left cell of each tile that has live cells, with its states.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = (i64, i64, &TileStates)> {
        self.tiles
            .iter()
            .map(|(&(x, y), (states, _))| (x * SIDE as i64, y * SIDE as i64, &**states))
    }

    /// Returns the numbers of the tiles and of the cells that the next generation must compute.
    pub fn work(&self) -> (usize, u64) {
        let cells = self.awake.values().flatten().map(|row| u64::from(row.count_ones())).sum();
        (self.awake.len(), cells)
    }

    pub fn is_asleep(&self) -> bool {
        self.awake.is_empty()
    }

    /// Sets the cells from (`x`, `y`) rightwards to `states`. They must have been in state 0, and any that
    /// are outside the world must stay so.
    pub fn add_row(&mut self, x: i64, y: i64, states: &[u8]) -> Result<()> {
        let side = SIDE as i64;
        let cells: Vec<(i64, u8)> =
            (x..).zip(states.iter().copied()).filter(|it| it.1 != 0).collect();
        for run in cells.chunk_by(|one, other| one.0.div_euclid(side) == other.0.div_euclid(side)) {
            let mut changed = [0; SIDE];
            changed[y.rem_euclid(side) as usize] =
                run.iter().map(|it| 1 << it.0.rem_euclid(side)).sum();
            let place = (run[0].0.div_euclid(side), y.div_euclid(side));
            self.check_memory(1)?;
            self.commit(&TileChange {
                place,
                changed,
                states: run.iter().map(|it| it.1).collect(),
            });
        }
        Ok(())
    }

    /// Checks that there is memory for so many `more` tiles, and for a copy of all the cells.
    fn check_memory(&mut self, more: usize) -> Result<()> {
        let (tiles, purpose) = (self.tiles.len() + more, || "the growing pattern".to_owned());
        let needed = tiles as u64 * TILE_BYTES;
        if self.max_memory.is_some_and(|limit| needed > limit) {
            return Err(Error::out_of_memory(purpose(), needed.into(), self.max_memory));
        }
        if tiles > self.granted_tiles {
            ensure_memory(needed.into(), purpose)?;
            self.granted_tiles = tiles / 4 * 5 + 16;
        }
        Ok(())
    }

    /// Advances by one generation. If it fails for lack of memory, the cells are unchanged.
    pub fn step(&mut self) -> Result<()> {
        self.check_memory(self.awake.len())?;
        let awake: Vec<(TilePlace, CellMask)> = self.awake.drain().collect();
        let share = awake.len().div_ceil(4 * self.workers.count()).max(LEAST_SHARE);
        let changes = self.workers.map(awake.chunks(share), |share| {
            share
                .iter()
                .filter_map(|(place, cells)| self.compute(*place, cells))
                .collect::<Vec<_>>()
        });
        changes.iter().flatten().for_each(|change| self.commit(change));
        Ok(())
    }

    fn states_of(&self, place: TilePlace) -> &TileStates {
        self.tiles.get(&place).map_or(&[[0; SIDE]; SIDE], |(states, _)| states)
    }

    /// Computes the `awake` cells of the tile at `place`, and returns those that change, if any do.
    fn compute(&self, place: TilePlace, awake: &CellMask) -> Option<TileChange> {
        let [across, down] = [self.axes[0].span(place.0), self.axes[1].span(place.1)];
        // These are the tile's cells with one more on each side. Only those beside an awake cell are filled.
        let mut padded = [[0; SIDE + 2]; SIDE + 2];
        let own_rows = (0..down.len).map(|y| Some((place.1, y)));
        let rows = [down.beside[0]].into_iter().chain(own_rows).chain([down.beside[1]]);
        let mut tiles: [Option<(i64, &TileStates)>; 3] = [None; 3];
        for (index, row) in rows.enumerate() {
            let near = awake[index.saturating_sub(2)..SIDE.min(index + 1)]
                .iter()
                .fold(0, |any, it| any | it);
            let Some((tile_row, y)) = row.filter(|_| near != 0) else { continue };
            let mut row_of = |slot: usize, column: i64| match tiles[slot] {
                Some((known, states)) if known == tile_row => &states[y],
                _ => &tiles[slot].insert((tile_row, self.states_of((column, tile_row)))).1[y],
            };
            padded[index][1..=SIDE].copy_from_slice(row_of(2, place.0));
            for (side, (bit, x)) in
                [(0, 0), (across.len - 1, across.len + 1)].into_iter().enumerate()
            {
                if let Some((column, cell)) = across.beside[side].filter(|_| near >> bit & 1 == 1) {
                    padded[index][x] = row_of(side, column)[cell];
                }
            }
        }

        let mut change = TileChange { place, changed: [0; SIDE], states: Vec::new() };
        for (y, mut cells) in awake.iter().copied().enumerate() {
            let [a, b, c] = [&padded[y], &padded[y + 1], &padded[y + 2]];
            while cells != 0 {
                let x = cells.trailing_zeros() as usize % SIDE;
                let block =
                    [a[x], a[x + 1], a[x + 2], b[x], b[x + 1], b[x + 2], c[x], c[x + 1], c[x + 2]];
                let next = self.rule.next_state(block);
                if next != block[4] {
                    change.changed[y] |= 1 << x;
                    change.states.push(next);
                }
                cells &= cells - 1;
            }
        }
        (!change.states.is_empty()).then_some(change)
    }

    /// Writes `change` into its tile, and wakes the cells next to it.
    fn commit(&mut self, change: &TileChange) {
        let empty = || (Box::new([[0; SIDE]; SIDE]), 0);
        let (states, population) = self.tiles.entry(change.place).or_insert_with(empty);
        self.population -= u128::from(*population);
        let mut new_states = change.states.iter().copied();
        for (row, mut cells) in states.iter_mut().zip(change.changed) {
            while cells != 0 {
                let new = new_states.next().unwrap_or(0);
                let old = std::mem::replace(&mut row[cells.trailing_zeros() as usize], new);
                *population = *population + u16::from(new != 0) - u16::from(old != 0);
                cells &= cells - 1;
            }
        }
        self.population += u128::from(*population);
        if *population == 0 {
            self.tiles.remove(&change.place);
        }
        self.wake_around(change.place, &change.changed);
    }

    /// Wakes the cells that are at most one step from the `changed` cells of the tile at `place`.
    fn wake_around(&mut self, place: TilePlace, changed: &CellMask) {
        let [across, down] = [self.axes[0].span(place.0), self.axes[1].span(place.1)];
        // In `near`, the tile's cell (x, y) is bit x + 1 of row y + 1.
        let mut near = [0u64; SIDE + 2];
        for (y, &row) in changed.iter().enumerate().filter(|&(_, &row)| row != 0) {
            let row = u64::from(row);
            near[y..y + 3].iter_mut().for_each(|near| *near |= row | row << 1 | row << 2);
        }
        // Each part of an axis has its first index in `near`, its length, and the cell at which it starts.
        let parts = |span: TileSpan, own: i64| {
            [
                (0, 1, span.beside[0]),
                (1, span.len, Some((own, 0))),
                (span.len + 1, 1, span.beside[1]),
            ]
        };
        for (top, height, row) in parts(down, place.1) {
            let rows = &near[top..top + height];
            let any = rows.iter().fold(0, |any, row| any | row);
            for (left, width, column) in parts(across, place.0) {
                let within = |row: u64| (row >> left & ((1 << width) - 1)) as u32;
                if let Some(((column, x), (row, y))) = column.zip(row).filter(|_| within(any) != 0)
                {
                    let awake = self.awake.entry((column, row)).or_insert([0; SIDE]);
                    awake[y..]
                        .iter_mut()
                        .zip(rows)
                        .for_each(|(awake, &row)| *awake |= within(row) << x);
                }
            }
        }
    }
}
