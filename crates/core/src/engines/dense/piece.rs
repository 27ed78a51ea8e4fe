//! A *piece* is a rectangle of the board, with the halo of cells that can affect it in one pass.
//!
//! This is the plain-layout side of a tile: it supplies the old rows and takes back the new ones.
//! A [`Strip`] describes the columns, and a [`StripPiece`] the rows. In this file, a word is a
//! `u64`.

use super::access::RectangleMut;
use crate::cells::board::last_word_mask;
use crate::prefetch;
use crate::{Board, Topology};
use std::ops::Range;

/// A range of the board's columns, with the halo to their left and right. Positions are in `u64`s
/// unless stated otherwise.
pub(super) struct Strip {
    /// The words of each board row that this strip updates.
    owned: Range<usize>,
    /// The number of halo words to the left of the owned words.
    left: usize,
    /// The number of words in a row of the strip, halo included.
    pub len: usize,
    /// The *margins*: the words of a row that are not plain copies of owned words. Each has its
    /// index in the strip's row, and the runs of board cells that it is assembled from.
    margins: Vec<(usize, Vec<BitRun>)>,
    /// Whether other strips overwrite the margins during a pass, so that they must be saved first.
    margins_change: bool,
    /// The mask of the bits in the last owned word that are cells, and not padding.
    last_mask: u64,
    /// Whether the strip is a whole torus row that needs no halo, because its ends can be joined.
    pub wraps: bool,
    /// The number of cells from the start of the strip to a plane's right edge. `None` on a torus,
    /// or if the strip does not reach that edge.
    pub right_edge: Option<usize>,
}

/// A run of consecutive cells to copy from a board row into a margin word, as
/// `(board_row[word] >> from << to) & mask`.
struct BitRun {
    word: usize,
    from: u32,
    to: u32,
    mask: u64,
}

impl Strip {
    /// Creates the strip that updates the words `owned` of each row, with a halo at least `depth`
    /// cells deep. Its rows will be split evenly among `parts` parts of a SIMD word.
    pub fn new(
        board: &Board,
        topology: Topology,
        owned: Range<usize>,
        depth: usize,
        parts: usize,
    ) -> Self {
        let (width, stride) = (board.width(), board.stride());
        let is_torus = topology == Topology::Torus;
        let whole = owned.len() == stride;
        let wraps = is_torus && whole && width.is_multiple_of(64 * parts);
        let (left, end) = match (wraps, is_torus) {
            (true, _) => (0, stride),
            (_, true) => (depth.div_ceil(64), (width.min(64 * owned.end) + depth).div_ceil(64)),
            _ => (depth.div_ceil(64).min(owned.start), stride.min(owned.end + depth.div_ceil(64))),
        };
        // A torus's last word is a margin too if it needs cells added to it.
        let direct = if is_torus { owned.end.min(width / 64) } else { owned.end } - owned.start;
        let len = left + end - owned.start;
        let first_column = 64 * (owned.start as i64 - left as i64);
        let runs = |place: usize| {
            let x = (first_column + 64 * place as i64).rem_euclid(width as i64) as usize;
            if is_torus {
                wrapping_runs(x, width)
            } else {
                vec![BitRun { word: x / 64, from: 0, to: 0, mask: u64::MAX }]
            }
        };
        let margin_places = (0..left).chain(left + direct..len);
        Self {
            margins: margin_places.map(|place| (place, runs(place))).collect(),
            margins_change: !whole,
            last_mask: if owned.end == stride { last_word_mask(width) } else { u64::MAX },
            right_edge: (!is_torus && end == stride).then(|| width - 64 * (owned.start - left)),
            owned,
            left,
            len,
            wraps,
        }
    }

    /// Returns the columns that the strip updates, in cells from the start of its left halo.
    pub fn owned_cells(&self) -> Range<usize> {
        64 * self.left
            ..64 * (self.left + self.owned.len()) - self.last_mask.leading_zeros() as usize
    }

    /// Returns the number of margin words to save for each row before a pass.
    fn saved_margins(&self) -> usize {
        if self.margins_change { self.margins.len() } else { 0 }
    }

    /// Fills `words` with one row of the strip, given the row's `owned` words and its margin words
    /// from left to right.
    #[inline(always)]
    fn assemble(&self, owned: &[u64], margins: impl Iterator<Item = u64>, words: &mut [u64]) {
        words[self.left..][..owned.len()].copy_from_slice(owned);
        for ((place, _), word) in self.margins.iter().zip(margins) {
            words[*place] = word;
        }
    }

    /// Returns the strip's margin words, from left to right, for a whole `row` of the board.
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

/// A range of the rows of a strip, with the halo above and below them. A piece's rows are numbered
/// from its first owned row, so the halo above has negative numbers.
pub(super) struct StripPiece {
    /// The rows that this piece owns, in board coordinates.
    rows: Range<usize>,
    /// The number of halo rows above the piece. It is the depth of the pass, or less near a plane's
    /// edge.
    above: usize,
    /// The number of halo rows below the piece, which a plane's edge limits in the same way.
    below: usize,
}

impl StripPiece {
    pub fn new(board: &Board, topology: Topology, rows: Range<usize>, depth: usize) -> Self {
        let (above, below) = match topology {
            Topology::Torus => (depth, depth),
            _ => (depth.min(rows.start), depth.min(board.height() - rows.end)),
        };
        Self { rows, above, below }
    }

    /// Returns the intersection of the board rows `rows` with this piece, numbered from the piece's
    /// first row.
    pub fn rows_within(&self, rows: &Range<usize>) -> Range<isize> {
        let own = |y: usize| (y.clamp(self.rows.start, self.rows.end) - self.rows.start) as isize;
        own(rows.start)..own(rows.end)
    }

    /// Returns the number of words that [`StripPiece::save_halo`] fills.
    pub fn halo_len(&self, strip: &Strip) -> usize {
        (self.above + self.below) * strip.len + self.rows.len() * strip.saved_margins()
    }

    /// Copies into `halo` the cells that this piece reads and other pieces may overwrite: the rows
    /// above, the rows below, and then the margins of its own rows.
    pub fn save_halo(&self, strip: &Strip, board: &Board, halo: &mut [u64]) {
        let (rows, margins) = halo.split_at_mut((self.above + self.below) * strip.len);
        let (top, bottom) = (self.rows.start as i64, self.rows.end as i64);
        let outside = (top - self.above as i64..top).chain(bottom..bottom + self.below as i64);
        for (y, words) in outside.zip(rows.chunks_exact_mut(strip.len)) {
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

/// A piece during a pass, with exclusive access to its rectangle of the board, and its saved halo.
pub(super) struct OpenPiece<'a> {
    pub piece: &'a StripPiece,
    pub strip: &'a Strip,
    pub cells: RectangleMut<'a>,
    pub halo: &'a [u64],
}

impl OpenPiece<'_> {
    /// Fills `words` with row `y` of the piece as it was before the pass, margins included. For a
    /// row beyond the halo, which cannot affect the result, `words` is left as it is.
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

    /// Writes the owned part of `words` to the board as row `y` of the piece. Returns the number of
    /// words written, which is 0 if the piece does not own that row.
    #[inline(always)]
    pub fn write(&mut self, y: isize, words: &[u64]) -> usize {
        let Some(row) = self.cells.row(y) else { return 0 };
        let new = &words[self.strip.left..][..row.len()];
        row.copy_from_slice(new);
        row[new.len() - 1] = new[new.len() - 1] & self.strip.last_mask;
        new.len()
    }

    /// Prefetches row `y` of the piece into the cache, if the piece owns that row.
    #[inline(always)]
    pub fn prefetch(&mut self, y: isize) {
        if let Some(row) = self.cells.row(y) {
            row.chunks(8).for_each(|line| prefetch(line.as_ptr()));
        }
    }
}
