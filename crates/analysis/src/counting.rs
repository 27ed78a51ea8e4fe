//! Adds the objects of a pattern or a soup on the infinite plane to a census, by the fast path or the slow one.

use crate::analyst::{Analyst, DEFAULT_GENERATIONS, RunLimit};
use crate::cells;
use crate::census::Census;
use crate::track::PeriodicGroup;
use std::sync::Arc;
use swarlife_core::{Board, Observer, Pattern, Plane, Result, SparsePlane};
use swarlife_engines::Entry;

/// The generation at which a census first looks for guns and puffers. Few soups take so long, so the search
/// costs little.
const FIRST_LOOK_FOR_GROWTH: u64 = 16_384;
/// The most cells in a soup on the infinite plane that skips the automatic choice of an engine. Such a soup
/// has settled before `auto` would have finished comparing engines.
const SMALL_SOUP: usize = 128 * 128;

/// Adds the objects whose apgcodes are `found` to `census`, as left by the soup `seed`.
fn add_found(mut found: Vec<Arc<str>>, census: &mut Census, seed: Option<u64>) {
    // Equal apgcodes mostly share their text, so sorting by its address gathers them cheaply.
    found.sort_unstable_by_key(|code| code.as_ptr());
    for alike in found.chunk_by(Arc::ptr_eq) {
        census.add(&alike[0], alike.len() as u64, seed);
    }
}

/// Moves a pattern that lies within 64 cells of the origin to the middle of a tile of the sparse
/// engine, and returns any other pattern unchanged. That engine's tiles and regions meet at the
/// origin, where a small soup would start in four of each.
fn away_from_seams(cells: Plane) -> Result<Plane> {
    const MIDDLE_OF_A_TILE: i64 = SparsePlane::MIDDLE_OF_A_TILE;
    let Plane::Pattern(pattern) = &cells else { return Ok(cells) };
    if pattern.blocks().any(|(place, _)| !matches!(place, (-1 | 0, -1 | 0))) {
        return Ok(cells);
    }
    let mut moved = Pattern::default();
    for ((column, row), block) in pattern.blocks() {
        moved.add_rows(64 * column + MIDDLE_OF_A_TILE, 64 * row + MIDDLE_OF_A_TILE, block)?;
    }
    Ok(Plane::Pattern(moved))
}

impl Analyst {
    /// Splits each periodic set of cells in `groups` into objects, and adds those to `census` as
    /// left by the soup `seed`. Fails with `Error::Stopped`, with nothing added, if `observer`
    /// asks to stop.
    pub(crate) fn count_objects(
        &mut self,
        groups: &[PeriodicGroup],
        (census, seed): (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<()> {
        let mut found = Vec::new();
        self.list_objects(groups, &mut found, observer)?;
        add_found(found, census, seed);
        Ok(())
    }

    /// Runs `cells` on the infinite plane until they settle, and adds their objects to `census`.
    ///
    /// A pattern that has not settled within `limit` generations is recorded as unsettled. `seed`
    /// identifies the soup, if it is one. Fails with `Error::Stopped`, with nothing added, if
    /// `observer` stops the run.
    pub fn add_pattern(
        &mut self,
        cells: Plane,
        limit: Option<u64>,
        tally: (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<()> {
        self.add_slowly(self.engine, cells, limit, tally, observer).map(drop)
    }

    /// Does what [`Analyst::add_pattern`] does for the cells of `soup`, on the fast path if it can. Returns a
    /// generation that is not before the soup's lifespan, or `None` if it has not settled or grows for ever.
    pub fn add_soup(
        &mut self,
        soup: &Board,
        limit: Option<u64>,
        (census, seed): (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<Option<u64>> {
        let is_small = soup.width().saturating_mul(soup.height()) <= SMALL_SOUP;
        if is_small {
            cells::check_stop(observer)?;
            let (words, mut found) =
                (soup.live_words().collect::<Vec<_>>(), Vec::with_capacity(64));
            let generations = limit.unwrap_or(DEFAULT_GENERATIONS);
            if let Some(bound) = self.objects_quickly(&words, generations, &mut found, observer)? {
                add_found(found, census, seed);
                census.add_world(true, seed);
                return Ok(Some(bound));
            }
        }
        let is_auto = self.engine == swarlife_engines::auto();
        let engine = if is_small && is_auto { swarlife_engines::sparse() } else { self.engine };
        let cells = Plane::Pattern(Pattern::from_board(soup, 0, 0)?);
        self.add_slowly(engine, cells, limit, (census, seed), observer)
    }

    /// Does what [`Analyst::add_soup`] does, with `engine` and the general proofs alone.
    fn add_slowly(
        &mut self,
        engine: Entry,
        cells: Plane,
        limit: Option<u64>,
        (census, seed): (&mut Census, Option<u64>),
        observer: &dyn Observer,
    ) -> Result<Option<u64>> {
        let mut run = self.start_with(engine, away_from_seams(cells)?)?;
        let limit = RunLimit::new(limit, run.population);
        loop {
            let is_last = run.generation == limit.generations;
            if let Some(groups) = self.try_prove_settled(&mut run, is_last, observer)? {
                self.count_objects(&groups, (census, seed), observer)?;
                census.add_world(true, seed);
                return Ok(Some(run.generation));
            }
            if let Some(growth) =
                self.try_prove_growth(&mut run, (FIRST_LOOK_FOR_GROWTH, is_last), observer)?
            {
                self.count_objects(&growth.debris, (census, seed), observer)?;
                for emitter in &growth.emitters {
                    census.add(&emitter.yl_code(&self.tracker.outcomes), 1, seed);
                }
                census.add_world(true, seed);
                return Ok(None);
            }
            if is_last || run.population > limit.population {
                census.add_world(false, seed);
                return Ok(None);
            }
            run.advance_to(run.next_check.min(limit.generations), observer)?;
        }
    }
}
