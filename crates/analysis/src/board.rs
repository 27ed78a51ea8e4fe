//! The objects on a bounded board. It has settled once the whole board repeats.

use crate::analyst::{Analyst, Limit};
use crate::cells::{self, Cell, ensure_room};
use crate::census::Census;
use crate::clusters::{CONTACT, Sets};
use crate::groups::{Group, groups};
use swarlife_core::{Board, Engine, Error, Observer, Result, Topology};
use swarlife_engines::advance_until_cycle;

/// The parts of an object are taken to touch within so many generations.
const MOST_WATCHED: u64 = 64;
const LONGEST_PERIOD: u64 = 4096;

fn cells_of(board: &Board) -> Vec<Cell> {
    let words = |y: usize| {
        (0..).step_by(64).zip(board.row_words(y)).map(move |(x, &bits)| (x, y as i64, bits))
    };
    cells::of_words((0..board.height()).flat_map(words))
}

#[allow(missing_docs, reason = "it has no users outside the workspace")]
impl Analyst {
    /// Adds what a board leaves to `census`. False, with nothing added, if the observer stopped it.
    pub fn add_board(
        &mut self,
        board: Board,
        limit: Option<u64>,
        (census, seed): (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<bool> {
        let topology = self.settings.topology;
        if !matches!(topology, Topology::Plane | Topology::Torus) {
            return Err(Error::Invalid(
                "objects are only counted on a plane, a plain torus or the infinite plane"
                    .to_owned(),
            ));
        }
        self.settings.check_no_b0("a census")?;
        let size = Cell { y: board.height() as i64, x: board.width() as i64 };
        let (mut engine, limit) =
            (self.engine.start(board, &self.settings)?, Limit::new(limit, 0).generations);
        let search = advance_until_cycle(&mut *engine, &self.settings, limit, observer)?;
        let Some(period) = search.period else {
            (search.generations == limit).then(|| census.add_world(false, seed));
            return Ok(search.generations == limit);
        };
        census.add_world(true, seed);
        let is_inside = |group: &Group| {
            let [least, most] = group.track.corners.map(|corner| corner + group.origin);
            topology == Topology::Torus
                || (least.x.min(least.y) >= 0 && most.x < size.x && most.y < size.y)
        };
        for cells in self.clusters_in_time(&mut *engine, size, period.min(MOST_WATCHED))? {
            let longest_period = period.clamp(32, LONGEST_PERIOD);
            self.tracker.effort_left = 16 * longest_period * (cells.len() as u64 + 64);
            match groups(&cells, longest_period, &mut self.tracker)
                .filter(|groups| groups.iter().all(is_inside))
            {
                Some(groups) => self.count(&groups, census, seed),
                None => census.add(Census::NOT_ALONE, 1, seed),
            }
        }
        Ok(true)
    }

    /// The cells of now, in the parts that are not in contact in so many generations. A part that lies across the
    /// edge of a torus comes in one piece.
    fn clusters_in_time(
        &self,
        engine: &mut dyn Engine,
        size: Cell,
        generations: u64,
    ) -> Result<Vec<Vec<Cell>>> {
        let now = engine.try_board()?.try_clone()?;
        let mut envelope = now.try_clone()?;
        for _ in 1..generations {
            engine.advance(1)?;
            let board = engine.try_board()?;
            for y in 0..board.height() {
                envelope.edit_row_words(y, |row| {
                    row.iter_mut().zip(board.row_words(y)).for_each(|(word, new)| *word |= new)
                });
            }
        }
        ensure_room(envelope.population(&self.settings.workers).into())?;
        let cells = cells_of(&envelope);
        let (mut sets, is_torus) =
            (Sets::new(cells.len()), self.settings.topology == Topology::Torus);
        let marks: Vec<_> = cells.iter().copied().zip(0..).collect();
        sets.join_in_contact(&marks);
        if is_torus {
            let is_near_an_edge = |(cell, _): &(Cell, usize)| {
                cell.x.min(cell.y) < CONTACT || (size.x - cell.x).min(size.y - cell.y) <= CONTACT
            };
            let shifts =
                [(0, 0), (0, size.x), (size.y, 0), (size.y, size.x)].map(|(y, x)| Cell { y, x });
            let copies = |(cell, member): (Cell, usize)| shifts.map(|shift| (cell + shift, member));
            let mut seams: Vec<_> =
                marks.into_iter().filter(is_near_an_edge).flat_map(copies).collect();
            seams.sort_unstable();
            sets.join_in_contact(&seams);
        }
        let alive = cells
            .into_iter()
            .enumerate()
            .filter(|(_, cell)| now.get(cell.x as usize, cell.y as usize));
        let mut parts = sets.gather(alive);
        parts.iter_mut().filter(|_| is_torus).for_each(|cells| unwrap(cells, size));
        Ok(parts)
    }
}

/// Cuts the torus open at the widest gap between the cells, in each direction.
fn unwrap(cells: &mut [Cell], size: Cell) {
    let [least, most] = cells::corners(cells.iter().copied());
    if 2 * (most.x - least.x) < size.x && 2 * (most.y - least.y) < size.y {
        return;
    }
    let cut = |along: fn(&Cell) -> i64| {
        let mut places: Vec<i64> = cells.iter().map(along).collect();
        places.sort_unstable();
        places.insert(0, places[places.len() - 1] - along(&size));
        places.windows(2).max_by_key(|pair| pair[1] - pair[0]).map_or(0, |pair| pair[1])
    };
    let (left, top) = (cut(|cell| cell.x), cut(|cell| cell.y));
    for Cell { y, x } in cells.iter_mut() {
        (*x, *y) = ((*x - left).rem_euclid(size.x), (*y - top).rem_euclid(size.y));
    }
    cells.sort_unstable();
}
