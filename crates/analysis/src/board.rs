//! Counts the objects on a bounded board, which has settled once the whole board repeats.

use crate::analyst::{Analyst, RunLimit};
use crate::cells::{self, Coord, ensure_memory_for};
use crate::census::Census;
use crate::clusters::{CONTACT_DISTANCE, DisjointSets};
use crate::groups::{PeriodicGroup, groups};
use swarlife_core::{Board, Engine, Error, Observer, Result, Topology};
use swarlife_engines::advance_until_cycle;

/// The most generations for which a settled board is watched to see which cells belong together.
/// The parts of an object are assumed to touch within this time.
const MOST_WATCHED_GENERATIONS: u64 = 64;
/// The longest period that is looked for in one object on a board.
const LONGEST_PERIOD: u64 = 4096;

#[allow(missing_docs, reason = "it has no users outside the workspace")]
impl Analyst {
    /// Runs `board` until it repeats, and adds its objects to `census`.
    ///
    /// A board that has not repeated within `limit` generations is recorded as unsettled. `seed`
    /// identifies the soup, if it is one. Fails with [`Error::Stopped`], with nothing added, if
    /// `observer` stops the run. It also fails on a topology other than a plane or a plain torus, and on a rule with B0.
    pub fn add_board(
        &mut self,
        board: Board,
        limit: Option<u64>,
        (census, seed): (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<()> {
        let topology = self.settings.topology;
        if !matches!(topology, Topology::Plane | Topology::Torus) {
            return Err(Error::Invalid(
                "objects are only counted on a plane, a plain torus or the infinite plane"
                    .to_owned(),
            ));
        }
        self.settings.check_no_b0("a census")?;
        let size = Coord { y: board.height() as i64, x: board.width() as i64 };
        let mut engine = self.engine.start(board, &self.settings)?;
        let limit = RunLimit::new(limit, 0).generations;
        let search = advance_until_cycle(&mut *engine, &self.settings, limit, observer)?;
        let Some(period) = search.period else {
            Error::stopped_unless(search.generations == limit)?;
            census.add_world(false, seed);
            return Ok(());
        };
        census.add_world(true, seed);
        let is_inside = |group: &PeriodicGroup| {
            let [least, most] = group.track.corners.map(|corner| corner + group.origin);
            topology == Topology::Torus
                || (least.x.min(least.y) >= 0 && most.x < size.x && most.y < size.y)
        };
        let watched = period.min(MOST_WATCHED_GENERATIONS);
        for cells in self.clusters_in_time(&mut *engine, size, watched)? {
            let longest_period = period.clamp(32, LONGEST_PERIOD);
            self.tracker.effort_left = 16 * longest_period * (cells.len() as u64 + 64);
            match groups(&cells, longest_period, &mut self.tracker)
                .filter(|groups| groups.iter().all(is_inside))
            {
                Some(groups) => self.count_objects(&groups, census, seed),
                None => census.add(Census::NOT_ALONE, 1, seed),
            }
        }
        Ok(())
    }

    /// Splits the board's current live cells into clusters whose paths do not come into contact
    /// during `generations` generations. This advances `engine`. A cluster that lies across the
    /// edge of a torus is returned in one piece.
    fn clusters_in_time(
        &self,
        engine: &mut dyn Engine,
        size: Coord,
        generations: u64,
    ) -> Result<Vec<Vec<Coord>>> {
        let now = engine.try_board()?.try_clone()?;
        // The envelope is every cell that is alive in any of those generations.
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
        ensure_memory_for(envelope.population(&self.settings.workers).into())?;
        let cells = cells::of_words(envelope.live_words());
        let mut sets = DisjointSets::new(cells.len());
        let is_torus = self.settings.topology == Topology::Torus;
        let marks: Vec<_> = cells.iter().copied().zip(0..).collect();
        sets.join_in_contact(&marks);
        if is_torus {
            // Copies of the cells near the edges, shifted by the board's size, meet across the
            // seams.
            let is_near_an_edge = |(cell, _): &(Coord, usize)| {
                cell.x.min(cell.y) < CONTACT_DISTANCE
                    || (size.x - cell.x).min(size.y - cell.y) <= CONTACT_DISTANCE
            };
            let shifts =
                [(0, 0), (0, size.x), (size.y, 0), (size.y, size.x)].map(|(y, x)| Coord { y, x });
            let copies =
                |(cell, member): (Coord, usize)| shifts.map(|shift| (cell + shift, member));
            let mut seams: Vec<_> =
                marks.into_iter().filter(is_near_an_edge).flat_map(copies).collect();
            seams.sort_unstable();
            sets.join_in_contact(&seams);
        }
        let is_alive = |(_, cell): &(usize, Coord)| now.get(cell.x as usize, cell.y as usize);
        let alive = cells.into_iter().enumerate().filter(is_alive);
        let mut parts = sets.gather(alive);
        if is_torus {
            parts.iter_mut().for_each(|cells| unwrap_torus(cells, size));
        }
        Ok(parts)
    }
}

/// Shifts `cells` around a torus of `size` so that they do not straddle its edges, and keeps them
/// sorted. In each direction the torus is cut open at the widest gap between the cells.
fn unwrap_torus(cells: &mut [Coord], size: Coord) {
    let [least, most] = cells::corners(cells.iter().copied());
    if 2 * (most.x - least.x) < size.x && 2 * (most.y - least.y) < size.y {
        return;
    }
    let cut = |along: fn(&Coord) -> i64| {
        let mut places: Vec<i64> = cells.iter().map(along).collect();
        places.sort_unstable();
        places.insert(0, places[places.len() - 1] - along(&size));
        places.windows(2).max_by_key(|pair| pair[1] - pair[0]).map_or(0, |pair| pair[1])
    };
    let (left, top) = (cut(|cell| cell.x), cut(|cell| cell.y));
    for Coord { y, x } in cells.iter_mut() {
        *x = (*x - left).rem_euclid(size.x);
        *y = (*y - top).rem_euclid(size.y);
    }
    cells.sort_unstable();
}
