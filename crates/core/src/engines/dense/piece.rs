//! A *piece* is a rectangle of the board, with the halo of cells that can affect it in one pass.
//!
//! This is the plain-layout side of a tile: it supplies the old rows and takes back the new ones.
//! A [`Strip`] describes the columns, and a [`StripPiece`] the rows. In this file, a word is a
//! `u64`.

use super::access::RectangleMut;
use super::unrolled::{Unrolled, is_twisted};
use crate::cells::board::last_word_mask;
use crate::prefetch;
use crate::{Board, Topology};
use std::ops::Range;

/// A range of the board's columns, with its *halo*: the columns to the left and right that can
/// affect it. Positions are in `u64`s unless stated otherwise.
pub(super) struct Strip {
    /// The words of each board row that lie in this range of columns, and are updated with it.
    owned: Range<usize>,
    /// The number of words of neighbouring cells that a row has to the left of the words that it
    /// updates.
    left: usize,
    /// The number of words in a row, including the neighbouring cells on both sides.
    pub len: usize,
    /// The *margins*: the words of a row that are not plain copies of the board words being
    /// updated, such as those with the neighbouring cells. Each has its index in the strip's row,
    /// and the runs of board cells that it is assembled from.
    margins: Vec<(usize, Vec<BitRun>)>,
    /// Whether the margins come from cells that may be overwritten during a pass, in other strips
    /// or other rows, so that they must be saved first.
    margins_change: bool,
    topology: Topology,
    /// The mask of the bits that are cells, and not padding, in the last word that is updated.
    last_mask: u64,
    /// Whether these columns are the whole width of a torus, and need no copies of neighbouring
    /// cells because a row's ends can be joined.
    pub wraps: bool,
    /// The number of cells from the start of a row, neighbouring cells included, to a plane's right
    /// edge. `None` if the edges are joined, or if the row does not reach that edge.
    pub right_edge: Option<usize>,
    /// The runs of a plane's or a torus's columns that make up a row, neighbouring cells included. Each
    /// is paired with the cell of the row at which it starts.
    pub board_columns: Vec<(usize, Range<usize>)>,
}

/// A run of consecutive cells to copy from a board row into a word at the side of a tile, as
/// `(board_row[word] >> from << to) & mask`.
struct BitRun {
    word: usize,
    from: u32,
    to: u32,
    mask: u64,
}

impl Strip {
    /// Creates the range of columns that updates the words `owned` of each row, and reads at least
    /// `depth` more cells on each side. Its rows will be split evenly among `parts` of the `u64`s
    /// of a SIMD word.
    pub fn new(
        board: &Board,
        topology: Topology,
        owned: Range<usize>,
        depth: usize,
        parts: usize,
    ) -> Self {
        let (width, stride) = (board.width(), board.stride());
        let is_joined = topology != Topology::Plane;
        let whole = owned.len() == stride;
        let wraps = topology == Topology::Torus && whole && width.is_multiple_of(64 * parts);
        let (left, end) = match (wraps, is_joined) {
            (true, _) => (0, stride),
            (_, true) => (depth.div_ceil(64), (width.min(64 * owned.end) + depth).div_ceil(64)),
            _ => (depth.div_ceil(64).min(owned.start), stride.min(owned.end + depth.div_ceil(64))),
        };
        // Where edges are joined, the last word is a margin too if it needs cells added to it.
        let direct = if is_joined { owned.end.min(width / 64) } else { owned.end } - owned.start;
        let len = left + end - owned.start;
        let first_column = 64 * (owned.start as i64 - left as i64);
        let runs = |place: usize| {
            let x = (first_column + 64 * place as i64).rem_euclid(width as i64) as usize;
            if is_joined {
                wrapping_runs(x, width)
            } else {
                vec![BitRun { word: x / 64, from: 0, to: 0, mask: u64::MAX }]
            }
        };
        let (mut board_columns, mut cell) = (Vec::new(), 0);
        while cell < 64 * len && (is_joined || cell == 0) {
            let x = (first_column + cell as i64).rem_euclid(width as i64) as usize;
            let end = width.min(x + 64 * len - cell);
            board_columns.push((cell, x..end));
            cell += end - x;
        }
        let margin_places = (0..left).chain(left + direct..len);
        Self {
            margins: margin_places.map(|place| (place, runs(place))).collect(),
            margins_change: !whole || is_twisted(topology),
            topology,
            last_mask: if owned.end == stride { last_word_mask(width) } else { u64::MAX },
            right_edge: (!is_joined && end == stride).then(|| width - 64 * (owned.start - left)),
            board_columns,
            owned,
            left,
            len,
            wraps,
        }
    }

    /// Returns the columns that are updated, in cells from the first of the neighbouring columns on
    /// their left.
    pub fn owned_cells(&self) -> Range<usize> {
        64 * self.left
            ..64 * (self.left + self.owned.len()) - self.last_mask.leading_zeros() as usize
    }

    /// Returns the number of words at the sides of each row that must be saved before any tile
    /// overwrites the board.
    fn saved_margins(&self) -> usize {
        if self.margins_change { self.margins.len() } else { 0 }
    }

    /// Fills `words` with one row of these columns, given the `owned` words that they update and,
    /// from left to right, the `margins` that go on either side.
    #[inline(always)]
    fn assemble(&self, owned: &[u64], margins: impl Iterator<Item = u64>, words: &mut [u64]) {
        words[self.left..][..owned.len()].copy_from_slice(owned);
        for ((place, _), word) in self.margins.iter().zip(margins) {
            words[*place] = word;
        }
    }

    /// Returns the words that go on either side of these columns, from left to right, taken from a
    /// whole `row` of the board.
    #[inline(always)]
    fn margins_of(&self, row: &[u64]) -> impl Iterator<Item = u64> {
        self.margins.iter().map(|(_, runs)| {
            runs.iter().fold(0, |word, run| word | (row[run.word] >> run.from << run.to & run.mask))
        })
    }
}

/// Returns the runs that make up the 64 cells from column `x` of a torus row that is `width` cells
/// wide, wrapping round as often as needed.
fn wrapping_runs(mut x: usize, width: usize) -> Vec<BitRun> {
    let (mut runs, mut to) = (Vec::new(), 0);
    while to < 64 {
        let cells = (64 - to).min(64 - x % 64).min(width - x);
        runs.push(BitRun {
            word: x / 64,
            from: (x % 64) as u32,
            to: to as u32,
            mask: last_word_mask(cells) << to,
        });
        to += cells;
        x = (x + cells) % width;
    }
    runs
}

/// A rectangle of the board, given as a range of rows within a range of columns, with the rows
/// above and below that can affect it. Rows are numbered from the rectangle's top, so those above
/// it have negative numbers.
pub(super) struct StripPiece {
    /// The rows of this rectangle, in board coordinates.
    rows: Range<usize>,
    /// The number of rows above the rectangle that are read. It is the number of generations that
    /// are advanced at a time, or less near a plane's edge.
    above: usize,
    /// The number of rows below the rectangle that are read, which is also less near a plane's
    /// edge.
    below: usize,
}

impl StripPiece {
    pub fn new(board: &Board, topology: Topology, rows: Range<usize>, depth: usize) -> Self {
        let (above, below) = match topology {
            Topology::Plane => (depth.min(rows.start), depth.min(board.height() - rows.end)),
            _ => (depth, depth),
        };
        Self { rows, above, below }
    }

    /// Returns the board row at which this rectangle starts.
    pub fn top(&self) -> usize {
        self.rows.start
    }

    /// Returns the rows of this rectangle together with those above and below it that are read, numbered
    /// from its top.
    pub fn rows_with_halo(&self) -> Range<isize> {
        -(self.above as isize)..(self.rows.len() + self.below) as isize
    }

    /// Returns those of the board rows `rows` that lie in this rectangle, numbered from its top.
    pub fn rows_within(&self, rows: &Range<usize>) -> Range<isize> {
        let own = |y: usize| (y.clamp(self.rows.start, self.rows.end) - self.rows.start) as isize;
        own(rows.start)..own(rows.end)
    }

    /// Returns the number of words that [`StripPiece::save_halo`] fills with the cells around this
    /// rectangle.
    pub fn halo_len(&self, strip: &Strip) -> usize {
        (self.above + self.below) * strip.len + self.rows.len() * strip.saved_margins()
    }

    /// Copies into `halo` the cells around this rectangle, which it reads and its neighbours may
    /// overwrite: the rows above, the rows below, and then the words at the sides of its own rows.
    pub fn save_halo(&self, strip: &Strip, board: &Board, halo: &mut [u64]) {
        let (rows, margins) = halo.split_at_mut((self.above + self.below) * strip.len);
        let (top, bottom) = (self.rows.start as i64, self.rows.end as i64);
        let outside = [top - self.above as i64..top, bottom..bottom + self.below as i64];
        if is_twisted(strip.topology) {
            let unrolled = Unrolled { board, topology: strip.topology };
            let column = |place| 64 * ((strip.owned.start + place) as i64 - strip.left as i64);
            for place in 0..strip.len {
                let mut words = rows[place..].iter_mut().step_by(strip.len);
                for rows in outside.clone() {
                    unrolled.read_rows(column(place), rows, &mut words);
                }
            }
            for (index, &(place, _)) in strip.margins.iter().enumerate() {
                let words = margins[index..].iter_mut().step_by(strip.margins.len());
                unrolled.read_rows(column(place), top..bottom, words);
            }
            return;
        }
        for (y, words) in outside.into_iter().flatten().zip(rows.chunks_exact_mut(strip.len)) {
            let row = board.row_words(y.rem_euclid(board.height() as i64) as usize);
            strip.assemble(&row[strip.owned.clone()], strip.margins_of(row), words);
        }
        for (y, words) in
            self.rows.clone().zip(margins.chunks_exact_mut(strip.saved_margins().max(1)))
        {
            for (word, margin) in words.iter_mut().zip(strip.margins_of(board.row_words(y))) {
                *word = margin;
            }
        }
    }
}

/// A rectangle of the board while it is being advanced, with exclusive access to its cells and a
/// saved copy of the cells around it.
pub(super) struct OpenPiece<'a> {
    pub piece: &'a StripPiece,
    pub strip: &'a Strip,
    pub cells: RectangleMut<'a>,
    pub halo: &'a [u64],
}

impl OpenPiece<'_> {
    /// Fills `words` with the old contents of row `y` of the rectangle, including the neighbouring
    /// cells at its sides. For a row too far above or below to affect the result, `words` is left
    /// as it is.
    #[inline(always)]
    pub fn read(&mut self, y: isize, words: &mut [u64]) {
        let (strip, &StripPiece { ref rows, above, below }) = (self.strip, self.piece);
        let height = rows.len() as isize;
        match self.cells.row(y) {
            Some(row) if strip.margins_change => {
                let saved =
                    &self.halo[(above + below) * strip.len + y as usize * strip.margins.len()..];
                strip.assemble(row, saved.iter().copied(), words);
            }
            Some(row) => strip.assemble(row, strip.margins_of(row), words),
            None if (-(above as isize)..height + below as isize).contains(&y) => {
                let saved_row = (above as isize + if y < 0 { y } else { y - height }) as usize;
                words[..strip.len]
                    .copy_from_slice(&self.halo[saved_row * strip.len..][..strip.len]);
            }
            None => {}
        }
    }

    /// Writes `words`, without the neighbouring cells at the sides, to the board as row `y` of the
    /// rectangle. Returns the number of words written, which is 0 if that row is outside the
    /// rectangle.
    #[inline(always)]
    pub fn write(&mut self, y: isize, words: &[u64]) -> usize {
        let Some(row) = self.cells.row(y) else { return 0 };
        let new = &words[self.strip.left..][..row.len()];
        row.copy_from_slice(new);
        row[new.len() - 1] = new[new.len() - 1] & self.strip.last_mask;
        new.len()
    }

    /// Prefetches row `y` of this rectangle of the board into the cache, unless that row is outside
    /// the rectangle.
    #[inline(always)]
    pub fn prefetch(&mut self, y: isize) {
        if let Some(row) = self.cells.row(y) {
            row.chunks(8).for_each(|line| prefetch(line.as_ptr()));
        }
    }
}
