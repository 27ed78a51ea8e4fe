//! Small patterns as sorted lists of live cells. Stepping a few dozen cells in this form takes less
//! time than starting an engine.

pub(crate) use swarlife_core::sorted::{Coord, Outcomes, of_words, step};
use swarlife_core::{Area, Error, Observer, Pattern, Plane, Result, ensure_memory};

/// Fails unless there is enough memory to analyse this number of live cells.
pub(crate) fn ensure_memory_for(cells: u128) -> Result<()> {
    ensure_memory(cells.saturating_mul(160), || format!("the analysis of {cells} cells"))
}

/// Fails unless there is enough memory to collect this number of cells in a list and to sort it.
pub(crate) fn ensure_memory_for_a_list(cells: usize) -> Result<()> {
    ensure_memory(64 * cells as u128, || format!("the analysis of a list of {cells} cells"))
}

/// Fails with [`Error::Stopped`] if `observer` asks to stop.
pub(crate) fn check_stop(observer: &dyn Observer) -> Result<()> {
    Error::stopped_unless(!observer.should_stop())
}

/// Returns the live cells of `pattern` as a sorted list. Fails if there is too little memory to
/// analyse them, or if they lie more than 2^60 cells from the origin.
pub(crate) fn of_pattern(pattern: &Pattern) -> Result<Vec<Coord>> {
    /// The largest coordinate allowed, which leaves room for sums and differences in an `i64`.
    const REACH: i64 = 1 << 60;
    ensure_memory_for(pattern.population().into())?;
    if pattern.blocks().any(|((column, row), _)| 64 * column.abs().max(row.abs()) > REACH) {
        return Err(Error::Invalid(
            "objects are only found within 2^60 cells of the origin".to_owned(),
        ));
    }
    Ok(of_words(pattern.words()))
}

/// Returns a pattern whose live cells are `cells`.
pub(crate) fn plane_of(cells: &[Coord]) -> Result<Plane> {
    let mut pattern = Pattern::default();
    cells.iter().try_for_each(|cell| pattern.add(cell.x, cell.y, 1))?;
    Ok(Plane::Pattern(pattern))
}

/// Returns the top left and bottom right corners of the bounding box of `cells`, both inclusive.
/// Both are the origin if there are no cells.
pub(crate) fn corners(cells: impl IntoIterator<Item = Coord>) -> [Coord; 2] {
    let widen = |[least, most]: [Coord; 2], [cell, _]: [Coord; 2]| {
        [
            Coord { y: least.y.min(cell.y), x: least.x.min(cell.x) },
            Coord { y: most.y.max(cell.y), x: most.x.max(cell.x) },
        ]
    };
    cells.into_iter().map(|cell| [cell; 2]).reduce(widen).unwrap_or_default()
}

/// Returns the cell of a torus of `size` that appears at `place`.
pub(crate) fn wrapped(place: Coord, size: Coord) -> Coord {
    // Most places are on the board already, and need no division.
    let wrap = |at: i64, side| if (0..side).contains(&at) { at } else { at.rem_euclid(side) };
    Coord { y: wrap(place.y, size.y), x: wrap(place.x, size.x) }
}

/// Converts the inclusive corners of a bounding box to an [`Area`].
pub(crate) fn area_of([least, most]: [Coord; 2]) -> Area {
    Area {
        left: least.x,
        top: least.y,
        width: most.x.abs_diff(least.x) + 1,
        height: most.y.abs_diff(least.y) + 1,
    }
}

/// Returns the offset from `start` to `cells` if `cells` is a shifted copy of `start`, or `None` if
/// it is not or both are empty. Both lists must be sorted.
pub(crate) fn displacement(start: &[Coord], cells: &[Coord]) -> Option<Coord> {
    let shift = *cells.first()? - *start.first()?;
    (cells.len() == start.len() && start.iter().zip(cells).all(|(&old, &new)| old + shift == new))
        .then_some(shift)
}

/// Collects `cells` into a sorted list without duplicates.
pub(crate) fn union(cells: impl IntoIterator<Item = Coord>) -> Vec<Coord> {
    let mut all: Vec<Coord> = cells.into_iter().collect();
    all.sort();
    all.dedup();
    all
}
