//! Counts the objects on a bounded board, which has settled once the whole board repeats.
//!
//! The board is first divided into *regions*, whose cells never come near each other in the whole
//! period. A region that is clear of the walls, or does not reach around the torus, runs the same
//! on the infinite plane. Only the other regions need a closer look.

use crate::analyst::{Analyst, RunLimit};
use crate::cells::{self, Coord, check_stop, corners, ensure_memory_for, step, wrapped};
use crate::census::Census;
use crate::clusters::{CONTACT_DISTANCE, DisjointSets};
use crate::envelope::envelope;
use crate::torus::parts_on_the_plane;
use crate::track::PeriodicGroup;
use swarlife_core::{Board, Error, Observer, Result, Topology};
use swarlife_engines::advance_until_cycle;

/// The longest period that is looked for in one object on a board.
const LONGEST_PERIOD: u64 = 4096;

#[allow(missing_docs, reason = "it has no users outside the workspace")]
impl Analyst {
    /// Runs `board` until it repeats, and adds its objects to `census`.
    ///
    /// A board that has not repeated within `limit` generations is recorded as unsettled. `seed`
    /// identifies the soup, if it is one. Fails with [`Error::Stopped`], with nothing added, if
    /// `observer` stops the run. It also fails on a topology other than a plane or a plain torus.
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
        let size = Coord { y: board.height() as i64, x: board.width() as i64 };
        let mut engine = self.engine.start(board, &self.settings)?;
        let limit = RunLimit::new(limit, 0).generations;
        let search = advance_until_cycle(&mut *engine, &self.settings, limit, observer)?;
        let Some(period) = search.period else {
            Error::stopped_unless(search.generations == limit)?;
            census.add_world(false, seed);
            return Ok(());
        };
        let is_torus = topology == Topology::Torus;
        let now = engine.try_board()?.try_clone()?;
        let envelope = envelope(&mut *engine, period, is_torus, &self.tracker.outcomes, observer)?;
        ensure_memory_for(envelope.population(&self.settings.workers).into())?;
        let (mut groups, mut not_alone) = (Vec::new(), 0);
        for region in regions(cells::of_words(envelope.live_words()), size, is_torus) {
            let mut is_all_named = true;
            for part in self.parts_of(&region, &now, size, observer)? {
                if let Some(cells) = part
                    && let Some(track) = self.tracker.track_of(&cells, LONGEST_PERIOD, observer)?
                {
                    groups.push(PeriodicGroup { origin: cells[0], track });
                } else {
                    is_all_named = false;
                }
            }
            not_alone += u64::from(!is_all_named);
        }
        self.count_objects(&groups, (census, seed), observer)?;
        if not_alone > 0 {
            census.add(Census::NOT_ALONE, not_alone, seed);
        }
        census.add_world(true, seed);
        Ok(())
    }

    /// Returns the live cells of the board `now` that are in `region`, as sorted lists that each run
    /// the same on the infinite plane. `None` stands for cells that would not.
    fn parts_of(
        &self,
        region: &[Coord],
        now: &Board,
        size: Coord,
        observer: &dyn Observer,
    ) -> Result<Vec<Option<Vec<Coord>>>> {
        let is_alive = |cell: &Coord| now.get(cell.x as usize, cell.y as usize);
        let mut cells: Vec<Coord> = region.iter().copied().filter(is_alive).collect();
        if self.settings.topology == Topology::Plane {
            let is_alone = !region.iter().any(|&cell| distance_to_edge(cell, size) == 0)
                || self.stays_on_the_board(&cells, size, observer)?;
            return Ok(vec![is_alone.then_some(cells)]);
        }
        let Some(corner) = corner_on_torus(region, size) else {
            return parts_on_the_plane(&cells, size, &self.tracker.outcomes, observer);
        };
        cells.iter_mut().for_each(|cell| *cell = wrapped(*cell - corner, size));
        cells.sort_unstable();
        Ok(vec![Some(cells)])
    }

    /// Returns whether `start`, which must be periodic alone on a board of `size` with walls, would
    /// stay on that board without the walls.
    fn stays_on_the_board(
        &self,
        start: &[Coord],
        size: Coord,
        observer: &dyn Observer,
    ) -> Result<bool> {
        let mut cells = step(start, &self.tracker.outcomes);
        while cells != start && cells.iter().all(|&cell| distance_to_edge(cell, size) >= 0) {
            check_stop(observer)?;
            cells = step(&cells, &self.tracker.outcomes);
        }
        Ok(cells == start)
    }
}

/// Returns the number of cells between `cell` and the nearest edge of a board of `size`. It is
/// negative for a cell outside the board.
fn distance_to_edge(cell: Coord, size: Coord) -> i64 {
    cell.x.min(cell.y).min(size.x - 1 - cell.x).min(size.y - 1 - cell.y)
}

/// Splits `envelope`, the sorted cells that are alive at some time, into regions too far apart to
/// affect each other on a board of `size`.
fn regions(envelope: Vec<Coord>, size: Coord, is_torus: bool) -> Vec<Vec<Coord>> {
    let mut sets = DisjointSets::new(envelope.len());
    let marks: Vec<_> = envelope.iter().copied().zip(0..).collect();
    sets.join_in_contact(&marks);
    if is_torus {
        // Copies of the cells near the edges, shifted by the board's size, meet across the seams.
        let is_near_an_edge =
            |&(cell, _): &(Coord, usize)| distance_to_edge(cell, size) < CONTACT_DISTANCE;
        let shifts =
            [(0, 0), (0, size.x), (size.y, 0), (size.y, size.x)].map(|(y, x)| Coord { y, x });
        let copies = |(cell, member): (Coord, usize)| shifts.map(|shift| (cell + shift, member));
        let mut seams: Vec<_> =
            marks.into_iter().filter(is_near_an_edge).flat_map(copies).collect();
        seams.sort_unstable();
        sets.join_in_contact(&seams);
    }
    sets.gather(envelope.into_iter().enumerate())
}

/// Returns the top left corner of `region` on a torus of `size`, across whose edges it may lie.
/// Returns `None` if it reaches so far around the torus that it may affect itself.
fn corner_on_torus(region: &[Coord], size: Coord) -> Option<Coord> {
    let [least, most] = corners(region.iter().copied());
    let start = |along: fn(&Coord) -> i64| {
        if along(&least) + along(&size) - along(&most) > CONTACT_DISTANCE {
            return Some(along(&least));
        }
        let mut places: Vec<i64> = region.iter().map(along).collect();
        places.sort_unstable();
        places.windows(2).find(|pair| pair[1] - pair[0] > CONTACT_DISTANCE).map(|pair| pair[1])
    };
    Some(Coord { y: start(|cell| cell.y)?, x: start(|cell| cell.x)? })
}
