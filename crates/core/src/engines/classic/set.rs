//! The classic set of live cells. It is kept sorted, so that a generation is a merge of adjacent
//! rows and needs no hashing.

use crate::cells::sorted::{Coord, Outcomes, append_words, step_into};
use crate::engines::repeat;
use crate::{Board, Engine, Error, Halt, Observer, Pattern, Plane, PlaneEngine, Result, Sampler};
use crate::{Settings, Topology, ensure_memory};

/// The live cells of a pattern in sorted order, with the rule that advances them.
struct SortedCells {
    cells: Vec<Coord>,
    /// The scratch buffer in which the next list of cells is built.
    next: Vec<Coord>,
    outcomes: Outcomes,
    max_memory: Option<u64>,
}

impl SortedCells {
    /// Collects the `population` live cells in `words`. Each word is `(x, y, bits)` for the 64
    /// cells from (x, y) rightwards, and the words must come row by row, from left to right. Fails
    /// on a rule with B0, or if there is not enough memory.
    fn new(
        words: impl Iterator<Item = (i64, i64, u64)>,
        population: u128,
        settings: &Settings,
    ) -> Result<Self> {
        settings.check_no_b0("the set engine")?;
        let outcomes = settings.any_rule().two_state_table()?;
        let mut cells = Vec::new();
        reserve(&mut cells, population, settings.max_memory)?;
        append_words(&mut cells, words);
        Ok(Self { cells, next: Vec::new(), outcomes, max_memory: settings.max_memory })
    }

    /// Advances the cells by one generation on the infinite plane. If memory runs out, the cells
    /// are left as they were.
    fn step(&mut self) -> Result<()> {
        self.next.clear();
        step_into(&self.cells, &self.outcomes, &mut self.next, |next, count| {
            reserve(next, count as u128, self.max_memory)
        })?;
        std::mem::swap(&mut self.cells, &mut self.next);
        Ok(())
    }

    /// Adds a border of cells around a torus of this size, copied from the opposite edges, so that
    /// a step on the infinite plane computes the torus correctly.
    fn add_torus_border(&mut self, width: i64, height: i64) -> Result<()> {
        let rows = || self.cells.chunk_by(|a, b| a.y == b.y).map(|row| (row[0].y, row));
        let above = rows().next_back().filter(|&(y, _)| y == height - 1).map(|(_, row)| (-1, row));
        let below = rows().next().filter(|&(y, _)| y == 0).map(|(_, row)| (height, row));
        self.next.clear();
        for (y, row) in above.into_iter().chain(rows()).chain(below) {
            reserve(&mut self.next, row.len() as u128 + 2, self.max_memory)?;
            if row[row.len() - 1].x == width - 1 {
                self.next.push(Coord { y, x: -1 });
            }
            self.next.extend(row.iter().map(|&cell| Coord { y, ..cell }));
            if row[0].x == 0 {
                self.next.push(Coord { y, x: width });
            }
        }
        std::mem::swap(&mut self.cells, &mut self.next);
        Ok(())
    }
}

/// Makes space in `cells` for `more` further cells. Fails if two lists of the new size would exceed
/// `max_memory` bytes, or the allocation fails.
fn reserve(cells: &mut Vec<Coord>, more: u128, max_memory: Option<u64>) -> Result<()> {
    if more <= (cells.capacity() - cells.len()) as u128 {
        return Ok(());
    }
    let more = more.max(cells.len() as u128 / 2);
    let purpose = "the set of live cells";
    let bytes = |count: u128| count.saturating_mul(size_of::<Coord>() as u128);
    // The old and the new generation each have a list, so each may take half of the limit.
    let needed = bytes(more.saturating_add(cells.len() as u128)).saturating_mul(2);
    if max_memory.is_some_and(|limit| needed > limit.into()) {
        return Err(Error::out_of_memory(purpose, needed, max_memory));
    }
    ensure_memory(bytes(more), || purpose.to_owned())?;
    cells.try_reserve_exact(more as usize).map_err(|_| Error::out_of_memory(purpose, needed, None))
}

/// An engine for a plane or a torus that keeps a sorted list of the live cells, so that its time is
/// proportional to the population.
pub struct LiveSet {
    set: SortedCells,
    /// The cells as a board, which is brought up to date only when it is asked for.
    board: Board,
    /// The live cells of `board`, if `set` has advanced past it. `None` if `board` is up to date.
    stale: Option<Vec<Coord>>,
    wraps: bool,
}

impl LiveSet {
    /// Creates an engine that owns `board`. Fails on a topology other than a plane or a plain
    /// torus, on a rule with B0, or if there is not enough memory.
    pub fn new(board: Board, settings: &Settings) -> Result<Self> {
        if !matches!(settings.topology, Topology::Plane | Topology::Torus) {
            let message = "the set engine runs only on a plane or a plain torus";
            return Err(Error::Invalid(message.to_owned()));
        }
        let set = SortedCells::new(
            board.live_words(),
            board.population(&settings.workers).into(),
            settings,
        )?;
        Ok(Self { set, board, stale: None, wraps: settings.topology == Topology::Torus })
    }

    /// Advances until `generations` are done, `observer` stops the run, or memory runs out. Returns
    /// the number of generations done, and the error if there was one.
    fn advance_while_able(
        &mut self,
        generations: u64,
        observer: &dyn Observer,
    ) -> (u64, Result<()>) {
        let (width, height) = (self.board.width() as i64, self.board.height() as i64);
        let set = &mut self.set;
        repeat(generations, observer, || {
            if self.stale.is_none() {
                let mut stale = Vec::new();
                reserve(&mut stale, set.cells.len() as u128, set.max_memory)?;
                stale.extend(&set.cells);
                self.stale = Some(stale);
            }
            let wrapped = if self.wraps { set.add_torus_border(width, height) } else { Ok(()) };
            let outcome = wrapped.and_then(|()| set.step());
            set.cells.retain(|Coord { y, x }| (0..width).contains(x) && (0..height).contains(y));
            outcome
        })
    }
}

impl Engine for LiveSet {
    fn name(&self) -> &str {
        "set"
    }

    crate::advance_through_try_advance!();

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        let advance =
            |engine: &mut Self, generations| engine.advance_while_able(generations, observer);
        Halt::check(
            sampler.drive(self, generations, advance, |engine| Ok(engine.population().into())),
        )
    }

    fn board(&mut self) -> &Board {
        // Clearing a huge board cell by cell leaves most of its pages untouched.
        if let Some(stale) = self.stale.take() {
            for &Coord { y, x } in &stale {
                self.board.edit_row_words(y as usize, |row| row[x as usize / 64] = 0);
            }
            self.set
                .cells
                .iter()
                .for_each(|&Coord { y, x }| self.board.add(x as usize, y as usize, 1));
        }
        &self.board
    }

    fn population(&mut self) -> u64 {
        self.set.cells.len() as u64
    }

    fn into_board(mut self: Box<Self>) -> Board {
        self.board();
        self.board
    }

    fn has_skipped_cells(&self) -> bool {
        true
    }
}

/// An engine for the infinite plane that keeps a sorted list of the live cells, as [`LiveSet`] does
/// for a board.
pub struct LiveSetPlane(SortedCells);

impl LiveSetPlane {
    /// Creates an engine with a copy of `pattern`. Fails on a rule with B0, if `settings` gives the
    /// plane edges (a tube), or if there is not enough memory.
    pub fn new(pattern: &Pattern, settings: &Settings) -> Result<Self> {
        settings.check_no_tube("the set engine")?;
        SortedCells::new(pattern.words(), pattern.population().into(), settings).map(Self)
    }
}

impl PlaneEngine for LiveSetPlane {
    fn name(&self) -> &str {
        "set"
    }

    crate::advance_through_try_advance!();

    fn try_advance(
        &mut self,
        generations: u64,
        sampler: &mut Sampler<'_>,
        observer: &dyn Observer,
    ) -> Result<u64, Halt> {
        let advance =
            |engine: &mut Self, generations| repeat(generations, observer, || engine.0.step());
        Halt::check(sampler.drive(self, generations, advance, Self::population))
    }

    fn population(&mut self) -> Result<u128> {
        Ok(self.0.cells.len() as u128)
    }

    fn cells(&mut self) -> Result<Plane> {
        let mut pattern = Pattern::default();
        self.0.cells.iter().try_for_each(|&Coord { y, x }| pattern.add(x, y, 1))?;
        Ok(Plane::Pattern(pattern))
    }
}
