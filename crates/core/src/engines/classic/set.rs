//! The classic set of live cells. It is kept sorted, so that a generation is a merge of adjacent
//! rows and needs no hashing.

use crate::engines::repeat;
use crate::{Board, Engine, Error, Halt, Observer, Pattern, Plane, PlaneEngine, Result, Sampler};
use crate::{Settings, Topology, ensure_memory};

/// The position of a live cell as `(y, x)`, so that positions sort row by row.
type CellYx = (i64, i64);

/// The live cells of a pattern in sorted order, with the rule that advances them.
struct SortedCells {
    cells: Vec<CellYx>,
    /// The scratch buffer in which the next list of cells is built.
    next: Vec<CellYx>,
    /// The next state of the centre of each 3x3 block. An index has cell (x, y) in bit 3x + y, so
    /// that a shift by three bits moves the block along a row.
    outcomes: [bool; 512],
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
        let by_rows = settings.any_rule().outcomes();
        let mut cells = Vec::new();
        reserve(&mut cells, population, settings.max_memory)?;
        for (x, y, mut bits) in words {
            while bits != 0 {
                cells.push((y, x + i64::from(bits.trailing_zeros())));
                bits &= bits - 1;
            }
        }
        let transposed = |block: usize| -> usize {
            (0..9).map(|bit| (block >> bit & 1) << (bit % 3 * 3 + bit / 3)).sum()
        };
        let outcomes = std::array::from_fn(|block| by_rows[transposed(block)]);
        Ok(Self { cells, next: Vec::new(), outcomes, max_memory: settings.max_memory })
    }

    /// Advances the cells by one generation on the infinite plane. If memory runs out, the cells
    /// are left as they were.
    fn step(&mut self) -> Result<()> {
        self.next.clear();
        let mut rest = &self.cells[..];
        // The live cells of the rows `y - 1`, `y` and `y + 1`.
        let mut rows = [&[][..]; 3];
        let mut y = 0;
        loop {
            y = match rest.first() {
                _ if !(rows[1].is_empty() && rows[2].is_empty()) => y + 1,
                Some(&(next, _)) => next - 1,
                None => break,
            };
            let below;
            (below, rest) = rest.split_at(rest.iter().take_while(|cell| cell.0 == y + 1).count());
            rows = [rows[1], rows[2], below];
            let most = 3 * rows.iter().map(|row| row.len()).sum::<usize>();
            reserve(&mut self.next, most as u128, self.max_memory)?;
            step_row(rows, y, &self.outcomes, &mut self.next);
        }
        std::mem::swap(&mut self.cells, &mut self.next);
        Ok(())
    }

    /// Adds a border of cells around a torus of this size, copied from the opposite edges, so that
    /// a step on the infinite plane computes the torus correctly.
    fn add_torus_border(&mut self, width: i64, height: i64) -> Result<()> {
        let rows = || self.cells.chunk_by(|a, b| a.0 == b.0).map(|row| (row[0].0, row));
        let above = rows().next_back().filter(|&(y, _)| y == height - 1).map(|(_, row)| (-1, row));
        let below = rows().next().filter(|&(y, _)| y == 0).map(|(_, row)| (height, row));
        self.next.clear();
        for (y, row) in above.into_iter().chain(rows()).chain(below) {
            reserve(&mut self.next, row.len() as u128 + 2, self.max_memory)?;
            if row[row.len() - 1].1 == width - 1 {
                self.next.push((y, -1));
            }
            self.next.extend(row.iter().map(|&(_, x)| (y, x)));
            if row[0].1 == 0 {
                self.next.push((y, width));
            }
        }
        std::mem::swap(&mut self.cells, &mut self.next);
        Ok(())
    }
}

/// Appends to `next` the live cells of row `y` in the next generation, given the live cells of the
/// rows above, at and below it. A 3x3 block slides along the rows, and jumps ahead whenever it is
/// empty.
fn step_row(mut rows: [&[CellYx]; 3], y: i64, outcomes: &[bool; 512], next: &mut Vec<CellYx>) {
    let head = |row: &[CellYx]| row.first().map_or(i64::MAX, |&(_, x)| x);
    let (mut block, mut x) = (0, 0);
    loop {
        block >>= 3;
        x = if block == 0 { head(rows[0]).min(head(rows[1])).min(head(rows[2])) } else { x + 1 };
        if x == i64::MAX {
            return;
        }
        for (bit, row) in (6..).zip(&mut rows) {
            let is_live = usize::from(head(row) == x);
            (block, *row) = (block | is_live << bit, &row[is_live..]);
        }
        // Every cell is pushed, and a dead one is taken off again. That is quicker than a branch,
        // which the processor could not predict.
        next.push((y, x - 1));
        next.truncate(next.len() - usize::from(!outcomes[block % 512]));
    }
}

/// Makes space in `cells` for `more` further cells. Fails if two lists of the new size would exceed
/// `max_memory` bytes, or the allocation fails.
fn reserve(cells: &mut Vec<CellYx>, more: u128, max_memory: Option<u64>) -> Result<()> {
    if more <= (cells.capacity() - cells.len()) as u128 {
        return Ok(());
    }
    let more = more.max(cells.len() as u128 / 2);
    let purpose = "the set of live cells";
    let bytes = |count: u128| count.saturating_mul(size_of::<CellYx>() as u128);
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
    stale: Option<Vec<CellYx>>,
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
        let rows = (0..).zip(board.words().chunks(board.stride()));
        let words =
            rows.flat_map(|(y, row)| (0..).zip(row).map(move |(at, &bits)| (64 * at, y, bits)));
        let set = SortedCells::new(words, board.population(&settings.workers).into(), settings)?;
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
            set.cells.retain(|(y, x)| (0..width).contains(x) && (0..height).contains(y));
            outcome
        })
    }
}

impl Engine for LiveSet {
    fn name(&self) -> &str {
        "set"
    }

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        Ok(self.try_advance(generations, &mut Sampler::never(), observer)?)
    }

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
            for &(y, x) in &stale {
                self.board.edit_row_words(y as usize, |row| row[x as usize / 64] = 0);
            }
            self.set.cells.iter().for_each(|&(y, x)| self.board.add(x as usize, y as usize, 1));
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

    fn advance_observed(&mut self, generations: u64, observer: &dyn Observer) -> Result<u64> {
        Ok(self.try_advance(generations, &mut Sampler::never(), observer)?)
    }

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
        self.0.cells.iter().try_for_each(|&(y, x)| pattern.add(x, y, 1))?;
        Ok(Plane::Pattern(pattern))
    }
}
